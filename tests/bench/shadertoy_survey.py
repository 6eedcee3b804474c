#!/usr/bin/env python3
"""Runs each Shadertoy or GLSL Sandbox shader in a folder through the public API, and counts how many run."""

import argparse
import sys
import tempfile
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass
from http.client import HTTPConnection
from pathlib import Path

import numpy as np

sys.path.insert(0, str(Path(__file__).resolve().parent.parent))

from daemon_process import BINARY, Daemon
from rest_client import ApiError, Client, Session, to_pixels

REFUSALS = ("Shoal doesn't", "no_file", "too_large")
# Levels of 255 by which a pixel, or the mean of a square of pixels, may be off.
TOLERANCE = 8
SQUARE = 8
# Seconds for each request.
PATIENCE = 300


@dataclass
class Result:
    name: str
    outcome: str
    seconds: float
    message: str = ""
    frame: np.ndarray | None = None


class PatientClient(Client):
    """llvmpipe takes minutes to compile some shaders."""

    def connect(self) -> HTTPConnection:
        return HTTPConnection("127.0.0.1", self.port, timeout=PATIENCE)


def classify(error: dict[str, str]) -> str:
    if any(refusal in error["code"] + error["message"] for refusal in REFUSALS):
        return "refused"
    return "compile error" if error["code"] == "bad_model" else error["code"]


def play(api: Client, path: Path, name: str, options: argparse.Namespace) -> Result:
    start = time.monotonic()
    outcome, message, frame = "ran", "", None
    try:
        api.request("PUT", f"/v1/models/{name}", path.read_bytes())
        session = api.create(name, name, size=options.size, dt=options.dt)
        if error := session.get()["error"]:
            outcome, message = classify(error), error["message"]
        else:
            session.step(options.steps)
            frame = session.frame()
    except ApiError as refusal:
        error = refusal.reply.json()["error"]
        outcome, message = classify(error), error["message"]
    except TimeoutError:
        outcome = "timeout"
    seconds = time.monotonic() - start
    with suppress(ApiError):
        Session(api, name).delete()
    with suppress(ApiError):
        api.request("DELETE", f"/v1/models/{name}")
    return Result(path.stem, outcome, seconds, message, frame)


def likeness(frame: np.ndarray, reference: np.ndarray) -> str:
    """Noise made from a hash differs between devices pixel by pixel, but not in the mean."""
    difference = frame.astype(float) - reference[..., :3]
    height, width = (size // SQUARE for size in frame.shape[:2])
    squares = difference[: height * SQUARE, : width * SQUARE].reshape(height, SQUARE, width, SQUARE, 3).mean((1, 3))
    if (abs(difference).max(2) <= TOLERANCE).mean() >= 0.99:
        return "same"
    return "alike" if (abs(squares).max(2) <= TOLERANCE).mean() >= 0.95 else "different"


def report(title: str, outcomes: list[str]) -> None:
    shares = (f"{name} {count} ({count / len(outcomes):.1%})" for name, count in Counter(outcomes).most_common())
    print(f"{title} {len(outcomes)}: {', '.join(shares)}")


def compare(frames: dict[str, np.ndarray], folder: Path) -> None:
    references = {name: folder / f"{name}.png" for name in frames}
    verdicts = {
        name: likeness(frames[name], to_pixels(path.read_bytes())) for name, path in references.items() if path.exists()
    }
    for verdict in "alike", "different":
        print(f"{verdict}:", *(name for name in verdicts if verdicts[name] == verdict))
    report("Compared", list(verdicts.values()))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.ArgumentDefaultsHelpFormatter)
    parser.add_argument("folder", type=Path, help="holds one shader a file")
    parser.add_argument("--shoal", type=Path, default=BINARY, help="the binary")
    parser.add_argument("--jobs", type=int, default=1, choices=range(1, 17), metavar="N", help="shaders at a time")
    parser.add_argument("--size", type=lambda text: list(map(int, text.split("x"))), default="256x144", help="pixels")
    parser.add_argument("--steps", type=int, default=5, help="steps before the frame is taken")
    parser.add_argument("--dt", type=float, default=0.5, help="seconds a step")
    parser.add_argument("--out", type=Path, help="an NPZ file to save the frames in")
    parser.add_argument("--reference", type=Path, help="a folder of PNG files to compare the frames with")
    options = parser.parse_args()

    paths = sorted(path for path in options.folder.iterdir() if path.is_file())
    if not paths:
        parser.error(f"{options.folder} holds no file")
    results = []
    with tempfile.TemporaryDirectory() as state, Daemon(Path(state), binary=options.shoal.absolute()) as daemon:
        api = PatientClient(daemon.port, daemon.token())
        print(api.default_device()["name"], flush=True)
        with ThreadPoolExecutor(options.jobs) as pool:
            for result in pool.map(lambda i: play(api, paths[i], f"shader-{i}", options), range(len(paths))):
                results.append(result)
                if result.frame is None:
                    print(f"{result.name}: {result.outcome} after {result.seconds:.1f} s. {result.message}", flush=True)

    frames = {result.name: result.frame for result in results if result.frame is not None}
    if options.out:
        np.savez_compressed(options.out, **frames)
    report("Shaders", [result.outcome for result in results])
    seconds = [result.seconds for result in results]
    print(f"From upload to frame: median {np.median(seconds):.1f} s, longest {max(seconds):.1f} s")
    if options.reference:
        compare(frames, options.reference)


if __name__ == "__main__":
    main()
