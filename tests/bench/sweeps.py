#!/usr/bin/env python3
"""Times `shoal run`: what a run, a schedule entry, an attachment and a checkpoint cost."""

import argparse
import base64
import json
import resource
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

sys.path.insert(0, str(Path(__file__).resolve().parent.parent))

from daemon_process import BINARY
from rest_client import to_npy
from workloads import Result, cube, seconds

STILL = '/*{"count": 64, "fields": {"position": "vec3"}, "view": {"draw": "none"}}*/\n' + "".join(
    f"void {name}(inout Particle p) {{}}\n" for name in ("init", "update")
)


def still(steps: int, attachments: dict[str, Any] | None = None, **keys: Any) -> dict[str, Any]:
    return {"model": "still", "steps": steps, "attachments": {"still": {"text": STILL}} | (attachments or {})} | keys


def seeds(runs: int) -> dict[str, Any]:
    return {"seed": {"from": 1, "to": runs}}


def schedule(entries: int) -> dict[str, Any]:
    return still(entries, schedule=[{"step": step, "dt": 1 + step % 2} for step in range(entries)])


def attachment(count: int) -> dict[str, Any]:
    return still(0, {"start.npy": {"base64": base64.b64encode(to_npy(cube(count))).decode()}}, state="start.npy")


def cpu_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def measure(binary: Path, job: dict[str, Any], *options: str) -> Result:
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "job.json").write_text(json.dumps(job))
        command = [binary, "run", "job.json", "--out", "out", *options]
        before = cpu_seconds()
        taken = seconds(lambda: subprocess.run(command, cwd=folder, check=True, stdout=subprocess.DEVNULL))
    return Result(taken, {"cpu_seconds": cpu_seconds() - before})


def flock_sweep(binary: Path, shrink: int) -> Result:
    runs, steps = (1000, 1000) if shrink == 1 else (8, 100)
    result = measure(binary, {"model": "boids", "count": 4096, "steps": steps, "sweep": seeds(runs)})
    return Result(result.value, {"runs": runs, "steps": steps} | result.notes)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--shoal", type=Path, default=BINARY, metavar="BIN", help="the program to measure")
    parser.add_argument("--only", default="", metavar="TEXT", help="run the rows whose names hold this")
    parser.add_argument("--runs", type=int, default=1000, help="in a sweep")
    parser.add_argument("--steps", type=int, default=200_000, help="of the long run, which should take a minute")
    parser.add_argument("--count", type=int, default=1 << 20, help="of the long run's boids")
    options = parser.parse_args()
    runs = options.runs
    flock = {"model": "boids", "count": 1024, "steps": 100, "sweep": seeds(runs)}
    long = {"model": "boids", "count": options.count, "steps": options.steps}
    rows = [
        ("one empty run", lambda: still(0)),
        (f"{runs} empty runs", lambda: still(0, sweep=seeds(runs))),
        (f"{runs} runs of 1,024 boids, 100 steps", lambda: flock),
        (f"{runs} runs of 1,024 boids, 100 steps, one at a time", lambda: flock, "--jobs", "1"),
        *((f"schedule of 10^{power} entries", lambda power=power: schedule(10**power)) for power in (4, 5)),
        *((f"attachment of 2^{bits} positions", lambda bits=bits: attachment(1 << bits)) for bits in (20, 23)),
        ("long run", lambda: long),
        ("long run without checkpoints", lambda: long, "--checkpoint-every", "1e9"),
    ]
    for name, job, *arguments in rows:
        if options.only in name:
            result = measure(options.shoal.absolute(), job(), *arguments)
            print(f"{name:<46} {result.value:8.2f} s {result.notes['cpu_seconds']:8.2f} s of CPU", flush=True)


if __name__ == "__main__":
    main()
