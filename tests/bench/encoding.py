"""Streams of pictures, of attractor particles that have spread into a noisy cloud."""

import math
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from statistics import median
from typing import Any

from rest_client import Session
from stream_client import Stream
from workloads import WARM_UP, Bench, Result, count_frames, steps_per_second

SECONDS = 2


@contextmanager
def running_cloud(bench: Bench) -> Iterator[Session]:
    with bench.client.create("bench", "attractors", count=bench.size(1 << 24)) as session:
        session.step(1500)
        session.frame("jpg", width=64)
        session.patch(paused=False, rate=60)
        yield session


def sized(bench: Bench, height: int) -> dict[str, int]:
    height = height if bench.shrink == 1 else height // 4
    return {"width": height * 16 // 9, "height": height}


def turned(camera: dict[str, Any], angle: float) -> dict[str, Any]:
    x, y, z = camera["eye"]
    return camera | {"eye": [x * math.cos(angle) - z * math.sin(angle), y, x * math.sin(angle) + z * math.cos(angle)]}


def frame_rate(bench: Bench, format: str, height: int, orbit: bool = False) -> Result:
    """The client decodes `vp8`. With `orbit` it moves its camera after each frame."""
    with running_cloud(bench) as session, Stream(session, format=format, **sized(bench, height)) as stream:
        for _ in range(3 * WARM_UP):
            first = last = stream.frame().header
        costs, payload = [], 0
        while (elapsed := (last["sent_ms"] - first["sent_ms"]) / 1e3) < SECONDS:
            if orbit:
                stream.tell(camera=turned(last["camera"], 0.01))
            frame = stream.frame()
            last, payload = frame.header, payload + len(frame.payload)
            costs.append(last["cost_ms"])
        timings = {key: value for key, value in session.get("/stats")["pictures"].items() if key.endswith("_ms")}
    notes = {"steps/s": (last["step"] - first["step"]) / elapsed, "Mbit/s": 8 * payload / elapsed / 1e6}
    return Result(len(costs) / elapsed, notes | {"cost_ms": median(costs), "worst": max(costs)} | timings)


def audience(bench: Bench, format: str, viewers: int, own_cameras: bool) -> Result:
    """The slowest viewer's rate, when all ask for 720 lines at 30 frames a second."""
    with ExitStack() as streams, ThreadPoolExecutor(viewers) as pool:
        with running_cloud(bench) as session:
            with Stream(session, format="jpeg") as stream:
                camera = stream.frame().header["camera"]
            options = {"format": format, "fps": 30} | sized(bench, 720)
            cameras = [{"camera": turned(camera, i / 10)} if own_cameras else {} for i in range(viewers)]
            watching = [streams.enter_context(Stream(session, decode=False, **options, **own)) for own in cameras]
            start = time.perf_counter()
            readers = [pool.submit(count_frames, stream) for stream in watching]
            steps = steps_per_second(session, SECONDS)
            elapsed, drawn = time.perf_counter() - start, session.get("/stats")["pictures"]["drawn"]
        rates = [reader.result() / elapsed for reader in readers]
    return Result(min(rates), {"steps/s": steps, "renders/s": drawn / elapsed, "fastest": max(rates)})
