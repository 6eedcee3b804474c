"""The time that the server takes to draw a picture, and to show new source."""

import time
from statistics import median
from typing import Any

from stream_client import Stream
from workloads import Bench, Result

PICTURES = 7


def draw_time(bench: Bench, model: str, steps: int, solid: bool = False, **settings: Any) -> Result:
    """Device time at 1920 x 1080, by its own timestamps. `solid` draws a glowing model's points as lit balls."""
    width, height = (round(side / bench.shrink**0.5) for side in (1920, 1080))
    if solid:
        source = bench.client.request("GET", f"/v1/models/{model}").body.decode()
        model = bench.client.put_model("solid", source.replace('"additive"', '"solid"')).json()["name"]
    with bench.client.create("bench", model, **settings) as session:
        session.step(steps if bench.shrink == 1 else 10)
        passes = []
        for _ in range(PICTURES):
            session.request("GET", f"/frame.jpg?width={width}&height={height}")
            passes.append(session.get("/stats")["draw_ms"])
        notes = {"count": session.get()["alive"]} | {name: median(p[name] for p in passes) for name in passes[0]}
    return Result(median(sum(p.values()) for p in passes), notes)


def swap_time(bench: Bench, model: str, form: str, **settings: Any) -> Result:
    """From sending source that no cache has seen to holding its first frame."""
    source, times = bench.client.request("GET", f"/v1/models/{model}").body.decode(), []
    with bench.client.create("bench", model, **settings) as session, Stream(session, format=form) as stream:
        stream.frame()
        for _ in range(3):
            start = time.perf_counter()
            session.put_source(f"{source}\nconst float unseen = {time.time()};\n")
            stream.event("change")
            stream.frame()
            times.append((time.perf_counter() - start) * 1e3)
    return Result(median(times), {"max": max(times)})
