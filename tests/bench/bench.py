#!/usr/bin/env python3
"""Starts a daemon, and measures it through the public API."""

import argparse
import json
import sys
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from importlib import import_module
from importlib.util import find_spec
from math import prod
from pathlib import Path
from typing import Any

sys.path.insert(0, str(Path(__file__).resolve().parent.parent))

import floors
import packing
import scaling
from daemon_process import BINARY, Daemon
from drawing import draw_time, swap_time
from encoding import audience, frame_rate
from keeping import checkpoint_cost, restart_seconds
from meshes import mesh_time
from rest_client import ApiError, Client
from sharing import beside_heavy, idle_load, read_rate
from sweeps import flock_sweep
from transfer import export_rate, import_rate
from workloads import Bench, Result, cube, sheet, two_clouds

SOFTWARE_SHRINK = 512
STEP = "ms/step"
LINE = "{:<30} {:>9} {:>7} {:>8} {:>7}  {:<10} {}"


@dataclass
class Row:
    """`warp` was recorded with NVIDIA Warp 1.17, fast maths and CUDA graphs. It, `target` and `floor` are for an H100
    80GB HBM3. `peer` names a function of warp_peer.py and its arguments, to measure in place of `warp`."""

    name: str
    unit: str
    measure: Callable[[], Result]
    warp: float | None = None
    target: str = ""
    floor: float | None = None
    peer: tuple[Any, ...] = ()


def packing_rows(bench: Bench) -> list[Row]:
    million, large = bench.size(1 << 20), bench.size(1 << 24)
    uploaded, after = partial(packing.uploaded, bench.client), partial(packing.after, bench.client)
    unbound = {"count": million, "params": {"respawn_radius": 0}}
    as_viewer, few = {"fields": "direction", "field_bits": 8}, {"max_points": bench.size(1 << 16)}
    return [
        Row("packed size 2^20", "bits/point", lambda: packing.bits_a_point(uploaded(cube(million))), target="<=20"),
        Row(
            "pack 2^20 in a cube",
            "ms",
            lambda: uploaded(cube(million)),
            target="<=0.5",
            floor=floors.floor(1 << 20, 14.25),
        ),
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


def peer_rows(bench: Bench) -> list[Row]:
    def boids(bits: int, warp: float, target: str) -> Row:
        count, floor = bench.size(1 << bits), floors.boids(1 << bits)
        return Row(f"boids 2^{bits}", STEP, lambda: bench.boids(cube(count)), warp, target, floor, ("boids", count))

    def grains(sides: tuple[int, int, int], warp: float, target: str) -> Row:
        name, floor = "grains {}x{}x{}".format(*sides), floors.grains(prod(sides))
        return Row(name, STEP, partial(bench.grains, *sides), warp, target, floor, ("grains", *sides))

    large = bench.size(1 << 24)
    single, fused = (
        partial(bench.single_steps, "attractors", large),
        partial(bench.builtin, "attractors", 2000, count=large),
    )
    peer = "attractors", large
    return [
        boids(14, 0.177, "<=0.035"),
        boids(20, 1.188, "<=0.235"),
        boids(24, 17.5, "<=3.5"),
        grains((32, 16, 32), 0.048, "<=0.020"),
        grains((128, 64, 128), 0.348, "<=0.085"),
        Row("attractors 2^24 single", STEP, single, 0.360, "<=0.33", floors.attractors(1 << 24, fused=False), peer),
        Row("attractors 2^24 fused", STEP, fused, None, "<=0.045", floors.attractors(1 << 24, fused=True)),
    ]


def size_rows(bench: Bench) -> list[Row]:
    return [
        Row(f"size {model} 2^{power}", STEP, partial(scaling.cost, bench, model, 1 << power))
        for model, powers in scaling.POWERS.items()
        for power in powers
        if 1 << power <= bench.size(1 << powers[-1])
    ]


def sharing_rows(bench: Bench, daemon: Daemon) -> list[Row]:
    sweep = partial(flock_sweep, Path(daemon.process.args[0]), bench.shrink)
    beside = partial(beside_heavy, bench, bench.size(1 << 24))
    return [
        Row("sweep 1000 x 4096 x 1000", "s", sweep, target="<3", floor=floors.boids(1000 * 4096)),
        Row("sharing as packed", "frames/s", partial(beside, format="packed"), target="60"),
        Row("sharing as u16", "frames/s", partial(beside, format="u16"), target="60"),
        Row("idle with a viewer", "% of core", partial(idle_load, bench, daemon), target="<1"),
        Row("REST reads on two cores", "a second", partial(read_rate, bench, daemon), target=">=20000"),
    ]


def rows(bench: Bench, daemon: Daemon) -> list[Row]:
    tiny, small, million, large = (bench.size(1 << bits) for bits in (14, 16, 20, 24))
    as_viewer = {"format": "u16", "fields": "direction", "field_bits": 8}
    return [
        *peer_rows(bench),
        Row("boids 1000003", STEP, lambda: bench.boids(cube(bench.size(1_000_003))), target="<=0.235"),
        # These three have other numbers of neighbours, and the cost may grow in proportion.
        Row("boids after 2000 steps", STEP, lambda: bench.settled("boids", million, 2000)),
        Row("boids with 8 neighbours", STEP, lambda: bench.shaped_boids(cube(million, 8))),
        Row("boids with 200 neighbours", STEP, lambda: bench.shaped_boids(cube(million, 200))),
        Row("boids in sheet yz", STEP, lambda: bench.shaped_boids(sheet(million, 0)), target="<=0.235"),
        Row("boids in sheet xz", STEP, lambda: bench.shaped_boids(sheet(million, 1)), target="<=0.235"),
        Row("boids in sheet xy", STEP, lambda: bench.shaped_boids(sheet(million, 2)), target="<=0.235"),
        Row("boids in two far clouds", STEP, lambda: bench.boids(two_clouds(million)), target="<=0.235"),
        Row("uploaded flock 2^20", STEP, lambda: bench.uploaded_model(cube(million)), target="<=0.235"),
        Row("grains 2^20 collapsing", STEP, lambda: bench.settled("grains", million, 10000)),
        Row(
            "hair 2^17 x 32",
            STEP,
            lambda: bench.builtin("hair", 200, count=bench.size(1 << 22)),
            target="<=0.12",
            floor=floors.floor(1 << 22, 48),
        ),
        Row("fluid 2^20", STEP, lambda: bench.builtin("fluid", 100, count=million)),
        Row("fountain 2^20", STEP, lambda: bench.settled("fountain", million, 500, params={"birth_rate": million / 4})),
        Row("instances 2^20", STEP, lambda: bench.builtin("instances", 500, count=million)),
        Row(
            "starfield 1920x1080",
            STEP,
            lambda: bench.picture("starfield", 1920, 1080),
            target="<=0.6",
            floor=floors.floor(1920 * 1080, 16, 100 * 8 * 7),
        ),
        Row(
            "rose 640x400, 1000 lights",
            STEP,
            lambda: bench.picture("rose", 640, 400, lights=1000),
            target="<=0.15",
            floor=floors.floor(640 * 400, 16, 1000 * 8),
        ),
        Row("reaction 1920x1080", STEP, lambda: bench.picture("reaction", 1920, 1080)),
        Row("circles 1024x1024", STEP, lambda: bench.picture("circles", 1024, 1024)),
        Row(
            "draw 2^24 glowing points",
            "ms",
            lambda: draw_time(bench, "attractors", 1500, count=large),
            target="<=0.8",
            floor=floors.floor(1 << 24, 16),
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
        *sharing_rows(bench, daemon),
        *size_rows(bench),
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


def run_row(bench: Bench, row: Row) -> dict[str, Any]:
    """A refusal, such as a count that doesn't fit this device, costs only its own row."""
    client, warp = bench.client, row.warp
    try:
        result = row.measure()
        value, notes = result.value, result.notes
        if row.peer and find_spec("warp"):
            warp = getattr(import_module("warp_peer"), row.peer[0])(bench, *row.peer[1:])
    except ApiError as error:
        value, notes = None, {"failed": str(error).strip()}
        for session in client.get("/v1/sessions")["sessions"]:
            client.request("DELETE", f"/v1/sessions/{session['name']}")
    print(
        LINE.format(row.name, show(value), show(warp), row.target, show(row.floor), row.unit, show(notes)), flush=True
    )
    return {
        "name": row.name,
        "value": value,
        "unit": row.unit,
        "warp": warp,
        "target": row.target,
        "floor": row.floor,
        "notes": notes,
    }


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--shoal", type=Path, default=BINARY, metavar="BIN", help="the program to measure")
    parser.add_argument("--only", default="", metavar="TEXT[,...]", help="run the rows whose names hold one of these")
    parser.add_argument("--json", type=Path, metavar="FILE", help="also write the results to this file")
    parser.add_argument("--plot", type=Path, metavar="FILE", help="draw the rows named size as an SVG")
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
        print(f"Shoal {daemon.version} on {device['name']}, {device['driver']}. Targets and floors are for an H100.")
        if find_spec("warp"):
            print(f"Warp runs beside it, on {import_module('warp_peer').wp.get_device().name}.")
        else:
            print("Warp isn't installed, so its column holds figures that were recorded on an H100.")
        if bench.shrink > 1:
            print(f"This is a software device, so counts are up to {bench.shrink} times smaller than the names say.")
        print(LINE.format("Workload", "Shoal", "Warp", "Target", "Floor", "Unit", "Notes"), flush=True)
        results = [run_row(bench, row) for row in chosen]
    if options.plot:
        scaling.plot(options.plot, device["name"], results)
    if options.json:
        options.json.write_text(json.dumps({"version": daemon.version, "device": device, "rows": results}, indent=2))
    return int(any(result["value"] is None for result in results))


if __name__ == "__main__":
    sys.exit(main())
