#!/usr/bin/env python3
"""Starts a daemon, and measures it through the public API."""

import argparse
import json
import sys
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

sys.path.insert(0, str(Path(__file__).resolve().parent.parent))

import packing
from daemon_process import BINARY, Daemon
from drawing import draw_time, swap_time
from encoding import audience, frame_rate
from keeping import checkpoint_cost, restart_seconds
from meshes import mesh_time
from rest_client import ApiError, Client
from transfer import export_rate, import_rate
from workloads import Bench, Result, cube, sheet, two_clouds

SOFTWARE_SHRINK = 512
LINE = "{:<30} {:>9} {:>7} {:>8}  {:<10} {}"


@dataclass
class Row:
    """`warp` is NVIDIA Warp 1.17 with fast maths and CUDA graphs. It and `target` are for an H100 80GB HBM3."""

    name: str
    unit: str
    measure: Callable[[], Result]
    warp: float | None = None
    target: str = ""


def packing_rows(bench: Bench) -> list[Row]:
    million, large = bench.size(1 << 20), bench.size(1 << 24)
    uploaded, after = partial(packing.uploaded, bench.client), partial(packing.after, bench.client)
    unbound = {"count": million, "params": {"respawn_radius": 0}}
    as_viewer, few = {"fields": "direction", "field_bits": 8}, {"max_points": bench.size(1 << 16)}
    return [
        Row("packed size 2^20", "bits/point", lambda: packing.bits_a_point(uploaded(cube(million))), target="<=20"),
        Row("pack 2^20 in a cube", "ms", lambda: uploaded(cube(million)), target="<=0.5"),
        Row("pack 2^20 in two far clouds", "ms", lambda: uploaded(two_clouds(million)), target="<=0.5"),
        Row("pack 2^20 in one place", "ms", lambda: uploaded(0 * cube(million)), target="<=0.5"),
        Row("pack 2^20 settled boids", "ms", lambda: after("boids", 2000, count=million), target="<=0.5"),
        Row("pack 2^20 boids, direction", "ms", lambda: after("boids", 10, as_viewer, count=million)),
        Row("pack 2^20 unbound attractors", "ms", lambda: after("attractors", 16000, **unbound), target="<=0.5"),
        Row("pack 2^24 in a cube", "ms", lambda: uploaded(cube(large)), target="<=8"),
        Row("pack 2^24 attractors", "ms", lambda: after("attractors", 2000, count=large), target="<=8"),
        Row("pack 2^16 of 2^24 fountain", "ms", lambda: after("fountain", 500, few, count=large)),
    ]


def encoding_rows(bench: Bench) -> list[Row]:
    unit = "frames/s"
    return [
        Row("video 2^24, jpeg 1080p", unit, lambda: frame_rate(bench, "jpeg", 1080), target="60"),
        Row("video 2^24, vp8 720p", unit, lambda: frame_rate(bench, "vp8", 720), target="60"),
        Row("video 2^24, vp8 720p orbiting", unit, lambda: frame_rate(bench, "vp8", 720, orbit=True), target="60"),
        Row("video 2^24, vp8 1080p", unit, lambda: frame_rate(bench, "vp8", 1080)),
        Row("video for 100 who share vp8", unit, lambda: audience(bench, "vp8", 100, False), target="30"),
        Row("video for 8 cameras, vp8", unit, lambda: audience(bench, "vp8", 8, True), target="30"),
        Row("video for 100 cameras, vp8", unit, lambda: audience(bench, "vp8", 100, True)),
    ]


def keeping_rows(bench: Bench, daemon: Daemon) -> list[Row]:
    binary, large = Path(daemon.process.args[0]), bench.size(1 << 24)
    return [
        Row("saving 2^20, cost", "%", partial(checkpoint_cost, binary, bench.size(1 << 20)), target="<2"),
        Row("saving 2^24, after SIGTERM", "s", partial(restart_seconds, binary, large, False)),
        Row("saving 2^24, after SIGKILL", "s", partial(restart_seconds, binary, large, True), target="<60"),
    ]


def transfer_rows(bench: Bench, daemon: Daemon) -> list[Row]:
    directions = ("out", export_rate, "npz ply csv vtp"), ("in", import_rate, "npz ply csv")
    return [
        Row(
            f"state {way} 2^{bits}, {format}",
            "MB/s",
            partial(rate, daemon, bench.client, format, bench.size(1 << bits)),
        )
        for way, rate, formats in directions
        for format in formats.split()
        for bits in (20, 24)
    ]


def rows(bench: Bench, daemon: Daemon) -> list[Row]:
    tiny, small, million, large = (bench.size(1 << bits) for bits in (14, 16, 20, 24))
    step = "ms/step"
    as_viewer = {"format": "u16", "fields": "direction", "field_bits": 8}
    return [
        Row("boids 2^14", step, lambda: bench.boids(cube(tiny)), 0.177, "<=0.035"),
        Row("boids 2^20", step, lambda: bench.boids(cube(million)), 1.188, "<=0.235"),
        Row("boids 2^24", step, lambda: bench.boids(cube(large)), 17.5, "<=3.5"),
        Row("boids 1000003", step, lambda: bench.boids(cube(bench.size(1_000_003))), target="<=0.235"),
        # These three have other numbers of neighbours, and the cost may grow in proportion.
        Row("boids after 2000 steps", step, lambda: bench.settled("boids", million, 2000)),
        Row("boids with 8 neighbours", step, lambda: bench.shaped_boids(cube(million, 8))),
        Row("boids with 200 neighbours", step, lambda: bench.shaped_boids(cube(million, 200))),
        Row("boids in sheet yz", step, lambda: bench.shaped_boids(sheet(million, 0)), target="<=0.235"),
        Row("boids in sheet xz", step, lambda: bench.shaped_boids(sheet(million, 1)), target="<=0.235"),
        Row("boids in sheet xy", step, lambda: bench.shaped_boids(sheet(million, 2)), target="<=0.235"),
        Row("boids in two far clouds", step, lambda: bench.boids(two_clouds(million)), target="<=0.235"),
        Row("uploaded flock 2^20", step, lambda: bench.uploaded_model(cube(million)), target="<=0.235"),
        Row("attractors 2^24 fused", step, lambda: bench.builtin("attractors", 2000, count=large), 0.360, "<=0.045"),
        Row("grains 32x16x32", step, lambda: bench.grains(32, 16, 32), 0.048, "<=0.020"),
        Row("grains 128x64x128", step, lambda: bench.grains(128, 64, 128), 0.348, "<=0.085"),
        Row("grains 2^20 collapsing", step, lambda: bench.settled("grains", million, 10000)),
        Row("hair 2^17 x 32", step, lambda: bench.builtin("hair", 200, count=bench.size(1 << 22)), target="<=0.12"),
        Row("fluid 2^20", step, lambda: bench.builtin("fluid", 100, count=million)),
        Row("fountain 2^20", step, lambda: bench.settled("fountain", million, 500, params={"birth_rate": million / 4})),
        Row("instances 2^20", step, lambda: bench.builtin("instances", 500, count=million)),
        Row("starfield 1920x1080", step, lambda: bench.picture("starfield", 1920, 1080), target="<=0.6"),
        Row("rose 640x400, 1000 lights", step, lambda: bench.picture("rose", 640, 400, lights=1000), target="<=0.15"),
        Row("reaction 1920x1080", step, lambda: bench.picture("reaction", 1920, 1080)),
        Row("circles 1024x1024", step, lambda: bench.picture("circles", 1024, 1024)),
        Row(
            "draw 2^24 glowing points", "ms", lambda: draw_time(bench, "attractors", 1500, count=large), target="<=0.8"
        ),
        Row("draw 2^24 solid points", "ms", lambda: draw_time(bench, "attractors", 1500, solid=True, count=large)),
        Row("draw 2^20 spheres", "ms", lambda: draw_time(bench, "fluid", 500, count=million)),
        Row("draw 2^14 fish", "ms", lambda: draw_time(bench, "boids", 1000, count=tiny)),
        Row("draw 2^12 strands", "ms", lambda: draw_time(bench, "hair", 300, count=bench.size(1 << 17))),
        Row("read 2^20 triangles, ASCII", "ms", lambda: mesh_time(bench, "ascii")),
        Row("read 2^20 triangles, binary", "ms", lambda: mesh_time(bench, "binary_little_endian")),
        Row("read 2^20 triangles, big-endian", "ms", lambda: mesh_time(bench, "binary_big_endian")),
        Row("new source to frame, boids", "ms", lambda: swap_time(bench, "boids", "u16", count=tiny), target="<300"),
        Row("new source to frame, starfield", "ms", lambda: swap_time(bench, "starfield", "jpeg"), target="<300"),
        *packing_rows(bench),
        Row("stream 2^20 as u16", "frames/s", lambda: bench.streaming(million, format="u16"), target="60"),
        Row("stream 2^20 as packed", "frames/s", lambda: bench.streaming(million, format="packed"), target="60"),
        Row("stream 2^20 as f32", "frames/s", lambda: bench.streaming(million, format="f32")),
        Row("stream 2^20 as the viewer does", "frames/s", lambda: bench.streaming(million, **as_viewer), target="60"),
        *encoding_rows(bench),
        Row("PATCH to frame (p99)", "ms", lambda: bench.patch_latency(small), target="<35"),
        Row("step rate with 100 viewers", "%", lambda: bench.crowd(small), target=">=90"),
        Row("create to first frame", "ms", lambda: bench.first_frame(tiny), target="<300"),
        Row("download 2^24 positions", "GB/s", lambda: bench.download(large), target=">=1"),
        Row("upload 2^24 positions", "GB/s", lambda: bench.upload(large)),
        *transfer_rows(bench, daemon),
        *keeping_rows(bench, daemon),
        Row("GPU memory 2^20", "B/boid", lambda: bench.memory(million), target="<200"),
        Row("GPU memory 2^24", "B/boid", lambda: bench.memory(large), target="<200"),
    ]


def show(value: Any) -> str:
    if isinstance(value, dict):
        return ", ".join(f"{k} [{show(v)}]" if isinstance(v, dict) else f"{k} {show(v)}" for k, v in value.items())
    if isinstance(value, float):
        return f"{value:.0f}" if value >= 100 else f"{value:.3g}"
    return "" if value is None else str(value)


def run_row(client: Client, row: Row) -> dict[str, Any]:
    """A refusal, such as a count that doesn't fit this device, costs only its own row."""
    try:
        result = row.measure()
        value, notes = result.value, result.notes
    except ApiError as error:
        value, notes = None, {"failed": str(error).strip()}
        for session in client.get("/v1/sessions")["sessions"]:
            client.request("DELETE", f"/v1/sessions/{session['name']}")
    print(LINE.format(row.name, show(value), show(row.warp), row.target, row.unit, show(notes)), flush=True)
    return {"name": row.name, "value": value, "unit": row.unit, "warp": row.warp, "target": row.target, "notes": notes}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--shoal", type=Path, default=BINARY, metavar="BIN", help="the program to measure")
    parser.add_argument("--only", default="", metavar="TEXT[,...]", help="run the rows whose names hold one of these")
    parser.add_argument("--json", type=Path, metavar="FILE", help="also write the results to this file")
    options = parser.parse_args()
    if not options.shoal.is_file():
        parser.error(f"{options.shoal} doesn't exist; run make first")

    with tempfile.TemporaryDirectory() as folder, Daemon(Path(folder), binary=options.shoal.absolute()) as daemon:
        client = Client(daemon.port, daemon.token())
        device = client.default_device()
        bench = Bench(client, 1 if device["kind"] == "gpu" else SOFTWARE_SHRINK)
        chosen = [row for row in rows(bench, daemon) if any(text in row.name for text in options.only.split(","))]
        if not chosen:
            parser.error(f"no row's name holds {options.only!r}")
        print(f"Shoal {daemon.version} on {device['name']}, {device['driver']}. Warp and the targets are for an H100.")
        if bench.shrink > 1:
            print(f"This is a software device, so counts are up to {bench.shrink} times smaller than the names say.")
        print(LINE.format("Workload", "Shoal", "Warp", "Target", "Unit", "Notes"), flush=True)
        results = [run_row(client, row) for row in chosen]
    if options.json:
        options.json.write_text(json.dumps({"version": daemon.version, "device": device, "rows": results}, indent=2))
    return int(any(result["value"] is None for result in results))


if __name__ == "__main__":
    sys.exit(main())
