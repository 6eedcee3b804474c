"""Streams of pictures, of attractor particles that have spread into a noisy cloud."""

import math
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from statistics import median
from typing import Any

import numpy as np

from daemon_process import wait_for
from rest_client import Session
from stream_client import Stream
from workloads import WARM_UP, Bench, Result, steps_per_second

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


def last_timings(session: Session) -> dict[str, float]:
    return {key: value for key, value in session.get("/stats")["pictures"].items() if key.endswith("_ms")}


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
        timings = last_timings(session)
    notes = {"steps/s": (last["step"] - first["step"]) / elapsed, "Mbit/s": 8 * payload / elapsed / 1e6}
    return Result(len(costs) / elapsed, notes | {"cost_ms": median(costs), "worst": max(costs)} | timings)


def audience(bench: Bench, format: str, viewers: int, own_cameras: bool) -> Result:
    """The slowest viewer's rate, when all ask for 720 lines at 30 frames a second."""

    def read(index: int, stream: Stream) -> None:
        while stream.frame():  # It raises once the session is deleted.
            counts[index] += 1

    with ExitStack() as streams, ThreadPoolExecutor(viewers) as pool, running_cloud(bench) as session:
        with Stream(session, format="jpeg") as stream:
            camera = stream.frame().header["camera"]
        options = {"format": format, "fps": 30} | sized(bench, 720)
        cameras = [{"camera": turned(camera, i / 10)} if own_cameras else {} for i in range(viewers)]
        start = time.perf_counter()
        watching = [streams.enter_context(Stream(session, decode=False, **options, **own)) for own in cameras]
        counts = [0] * viewers
        for index, stream in enumerate(watching):
            pool.submit(read, index, stream)
        wait_for(lambda: min(counts))
        joined = time.perf_counter() - start
        before, start = list(counts), time.perf_counter()
        steps = steps_per_second(session, SECONDS)
        rates = (np.array(counts) - before) / (time.perf_counter() - start)
        timings = last_timings(session)
    return Result(float(rates.min()), {"steps/s": steps, "in_all": float(rates.sum()), "joining_s": joined} | timings)
