"""The measurements. Each goes through the public API alone."""

import subprocess
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from pathlib import Path
from statistics import median
from typing import Any

import numpy as np

from rest_client import Client, Session, to_npy
from stream_client import Stream, StreamClosed

REPEATS = 3
# A GPU that has been idle runs at a third of its speed for a while, so short workloads are repeated for this long.
LEAST_SECONDS = 0.5
WARM_UP = 10
UNIT_BALL = 4 / 3 * np.pi


@dataclass
class Result:
    value: float
    notes: dict[str, Any]


def cube(count: int, neighbours: float = 32) -> np.ndarray:
    side = (count * UNIT_BALL / neighbours) ** (1 / 3)
    return (np.random.default_rng(1).random((count, 3), np.float32) - 0.5) * np.float32(side)


def sheet(count: int, normal: int) -> np.ndarray:
    """A tenth of a radius thick, with 32 neighbours each."""
    extent = np.full(3, (count * np.pi / 32) ** 0.5, np.float32)
    extent[normal] = 0.1
    return (np.random.default_rng(1).random((count, 3), np.float32) - 0.5) * extent


def two_clouds(count: int) -> np.ndarray:
    half = cube(count // 2)
    return np.concatenate([half, np.float32(1e4 / 3**0.5) - half])


def lattice(sides: tuple[int, int, int]) -> np.ndarray:
    """Grains that overlap by a hundredth of their diameter, give or take."""
    cells = np.indices(sides).reshape(3, -1).T
    return (cells + 0.5) * 0.99 + (np.random.default_rng(1).random(cells.shape) - 0.5) * 0.02


def seconds(call: Callable[..., object], *arguments: Any) -> float:
    start = time.perf_counter()
    call(*arguments)
    return time.perf_counter() - start


def repeated(measure: Callable[[], float]) -> list[float]:
    times, end = [], time.perf_counter() + LEAST_SECONDS
    while len(times) < REPEATS or time.perf_counter() < end:
        times.append(measure())
    return times


def used_gpu_bytes() -> int | None:
    """Over all NVIDIA cards, or None where there is no nvidia-smi."""
    with suppress(OSError, ValueError, subprocess.CalledProcessError):
        query = ["nvidia-smi", "--query-gpu=memory.used", "--format=csv,noheader,nounits"]
        return sum(map(int, subprocess.check_output(query, text=True).split())) << 20
    return None


def steps_per_second(session: Session, duration: float) -> float:
    first, start = session.get()["step"], time.perf_counter()
    time.sleep(duration)
    return (session.get()["step"] - first) / (time.perf_counter() - start)


def count_frames(stream: Stream) -> int:
    """Reads until the session is deleted."""
    frames = 0
    with suppress(StreamClosed, ConnectionError):
        while True:
            stream.frame()
            frames += 1
    return frames


class Bench:
    """`shrink` divides the particle counts, for a slow device."""

    def __init__(self, client: Client, shrink: int) -> None:
        self.client = client
        self.shrink = shrink

    def size(self, count: int) -> int:
        return max(count // self.shrink, 1024)

    def flock(self, position: np.ndarray, model: str = "boids", speed: float = 1) -> Session:
        params = {"speed": speed, "speed_variation": 0} if model == "boids" else {}
        session = self.client.create("bench", model, count=len(position), params=params)
        session.upload(position=position)
        return session

    def _step_result(self, session: Session, times: list[float], steps: int) -> Result:
        """What a call costs with no work in it is taken off."""
        stats = session.get("/stats")
        call = median(seconds(session.step_until, stats["step"]) for _ in range(9))
        notes = {"count": session.get()["count"], "steps": steps, "call_ms": call * 1e3}
        for name in {"neighbours", "contacts"} & stats["measures"].keys():
            notes[f"{name}_at_end"] = stats["measures"][name]
        return Result((median(times) - call) * 1e3 / steps, notes | {"pass_ms": stats["pass_ms"]})

    def _time_from_start(self, session: Session, steps: int) -> Result:
        def once() -> float:
            session.reset()
            session.step(WARM_UP)
            return seconds(session.step, steps)

        return self._step_result(session, repeated(once), steps)

    def time_onwards(self, session: Session, steps: int) -> Result:
        session.step(steps)
        return self._step_result(session, repeated(lambda: seconds(session.step, steps)), steps)

    def boids(self, position: np.ndarray, model: str = "boids", speed: float = 1) -> Result:
        """100 steps, as in the baseline: the flock contracts, so a longer run would be another workload."""
        with self.flock(position, model, speed) as session:
            return self._time_from_start(session, 100)

    def shaped_boids(self, position: np.ndarray) -> Result:
        """They creep, or the flock would lose the shape or density under test within a few steps."""
        return self.boids(position, speed=0.01)

    def uploaded_model(self, position: np.ndarray) -> Result:
        self.client.put_model("flock", Path(__file__).with_name("flock.glsl").read_text())
        return self.boids(position, "flock")

    def heap(self, *sides: int) -> Session:
        position = lattice(tuple(max(round(side / self.shrink ** (1 / 3)), 8) for side in sides))
        box = (position.max(axis=0) // 0.99 + 1) * [0.99, 2, 0.99]
        params = {"box": box.tolist(), "wall_damping": 0, "wall_friction": 0}
        session = self.client.create("bench", "grains", count=len(position), params=params)
        session.upload(position=position, velocity=np.random.default_rng(2).uniform(-1, 1, position.shape))
        return session

    def grains(self, *sides: int) -> Result:
        with self.heap(*sides) as session:
            return self._time_from_start(session, 100)

    def single_steps(self, model: str, count: int) -> Result:
        """The device's time for a dispatch of one step."""
        times = []
        with self.client.create("bench", model, count=count) as session:
            session.step(1000)
            for _ in range(25):
                session.step()
                times.append(session.get("/stats")["pass_ms"]["step"])
        return Result(median(times), {"count": count})

    def settled(self, model: str, count: int, steps: int, **settings: Any) -> Result:
        with self.client.create("bench", model, count=count, **settings) as session:
            session.step(steps)
            return self._step_result(session, [seconds(session.step, 100) for _ in range(REPEATS)], 100)

    def builtin(self, model: str, steps: int, **settings: Any) -> Result:
        with self.client.create("bench", model, **settings) as session:
            return self._time_from_start(session, steps)

    def picture(self, model: str, width: int, height: int, **params: Any) -> Result:
        size = [round(side / self.shrink**0.5) for side in (width, height)]
        result = self.builtin(model, 200, size=size, params=params)
        result.notes = {"size": size} | {key: value for key, value in result.notes.items() if key != "count"}
        return result

    def streaming(self, count: int, **options: Any) -> Result:
        with self.flock(cube(count)) as session, Stream(session, **options) as stream:
            session.patch(paused=False, rate=60)
            for _ in range(WARM_UP):
                first = last = stream.frame().header
            start, payload = time.perf_counter(), 0
            while (elapsed := time.perf_counter() - start) < 3:
                frame = stream.frame()
                last, payload = frame.header, payload + len(frame.payload)
        notes = {"count": count, "steps/s": (last["step"] - first["step"]) / elapsed, "MB/s": payload / elapsed / 1e6}
        return Result((last["seq"] - first["seq"]) / elapsed, notes)

    def patch_latency(self, count: int) -> Result:
        """From sending a PATCH to holding the first frame with a step that ran under it."""
        delays, rng = [], np.random.default_rng(1)
        with self.flock(cube(count)) as session, Stream(session, format="u16") as stream, ThreadPoolExecutor() as pool:

            def patch(speed: float) -> float:
                time.sleep(rng.uniform(0, 1 / 60))  # So that PATCHes fall anywhere between two frames.
                sent = time.perf_counter()
                session.set_params(speed=speed)
                return sent

            session.patch(paused=False, rate=60)
            for _ in range(WARM_UP):
                stream.frame()
            for i in range(150):
                sent = pool.submit(patch, 1.01 + i / 1000)
                applied = stream.event("change")["step"]
                while stream.frame().header["step"] <= applied:
                    pass
                delays.append((time.perf_counter() - sent.result()) * 1e3)
        return Result(float(np.percentile(delays, 99)), {"count": count, "median": median(delays), "max": max(delays)})

    def crowd(self, count: int) -> Result:
        """The step rate with 100 viewers, ten of which never read, as a share of the rate with none."""
        with ExitStack() as streams, ThreadPoolExecutor(90) as pool:
            # At speed 0 the flock keeps its shape, so every step costs the same.
            with self.client.create("bench", "boids", count=count, params={"speed": 0}) as session:
                session.patch(paused=False, rate="max")
                time.sleep(0.5)
                alone = steps_per_second(session, 2)
                viewers = [streams.enter_context(Stream(session, format="u16", fps=30)) for _ in range(100)]
                start = time.perf_counter()
                readers = [pool.submit(count_frames, viewer) for viewer in viewers[10:]]
                time.sleep(0.5)
                watched = steps_per_second(session, 2)
                elapsed = time.perf_counter() - start
            fps = median(reader.result() for reader in readers) / elapsed
        return Result(100 * watched / alone, {"count": count, "alone": alone, "watched": watched, "frames/s": fps})

    def first_frame(self, count: int) -> Result:
        times = []
        for _ in range(1 + REPEATS):
            start = time.perf_counter()
            with self.client.create("bench", "boids", count=count) as session, Stream(session) as stream:
                stream.frame()
                times.append((time.perf_counter() - start) * 1e3)
        return Result(median(times[1:]), {"count": count, "first_time": times[0]})

    def download(self, count: int) -> Result:
        """Into one buffer, so that the time is the daemon's and not that of Python's allocator."""
        with self.client.create("bench", "attractors", count=count) as session:
            session.step()
            buffer = bytearray(session.request("GET", "/fields/position.npy").body)
            times = [seconds(session.download_into, "position", buffer) for _ in range(REPEATS)]
        return Result(len(buffer) / median(times) / 1e9, {"count": count})

    def upload(self, count: int) -> Result:
        file = to_npy(cube(count))
        with self.client.create("bench", "attractors", count=count) as session:
            session.step()
            times = [seconds(session.request, "PUT", "/fields/position.npy", file) for _ in range(REPEATS)]
        return Result(len(file) / median(times) / 1e9, {"count": count})

    def memory(self, count: int) -> Result:
        time.sleep(0.5)  # The card takes a moment to free the last session's memory.
        before = used_gpu_bytes()
        with self.flock(cube(count)) as session:
            own = session.step(WARM_UP)["gpu_bytes"]
            after = used_gpu_bytes()
        notes = {} if before is None or after is None else {"nvidia-smi": (after - before) / count}
        return Result(own / count, {"count": count} | notes)
