"""The measurements of the `packed` format, and of subsets."""

from statistics import median
from typing import Any

import numpy as np

from rest_client import Client, Session
from stream_client import Stream
from workloads import Result, seconds

FRAMES = 9


def time_frames(session: Session, **options: Any) -> tuple[float, dict[str, Any]]:
    """The device's time for a frame. Each viewer gets a new one, and waits `first_frame_ms` for it in all."""
    times, waits, frames = [], [], []

    def watch() -> None:
        with Stream(session, **options) as stream:
            frames.append(stream.frame())

    for _ in range(FRAMES):
        waits.append(seconds(watch) * 1e3)
        times.append(session.get("/stats")["pack_ms"][options["format"]])
    header, size = frames[-1].header, len(frames[-1].payload)
    notes = {"count": header["count"], "bits/point": 8 * size / header["count"], "first_frame_ms": median(waits)}
    return median(times), notes | {"escapes": header["escapes"]["count"], "max_error": header["max_error"]}


def uploaded(client: Client, position: np.ndarray) -> Result:
    """In no order, which is the worst case for the sort."""
    with client.create("bench", "attractors", count=len(position)) as session:
        session.upload(position=position)
        return Result(*time_frames(session, format="packed"))


def after(client: Client, model: str, steps: int, options: dict[str, Any] | None = None, **settings: Any) -> Result:
    with client.create("bench", model, **settings) as session:
        session.step(steps)
        return Result(*time_frames(session, **{"format": "packed"} | (options or {})))


def bits_a_point(timed: Result) -> Result:
    return Result(timed.notes["bits/point"], {key: timed.notes[key] for key in ("count", "escapes", "max_error")})
