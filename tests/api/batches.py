"""Runs `shoal run` in a test's folder, and reads what it writes."""

import csv
import json
import os
import subprocess
from contextlib import contextmanager

import numpy as np
from jsonschema import Draft202012Validator

from daemon_process import BINARY, REPOSITORY, TIMEOUT
from support import model_source

JOB = Draft202012Validator(json.loads((REPOSITORY / "proto" / "job.schema.json").read_text()))
SCHEDULERS = ("SLURM_", "JOB_COMPLETION_INDEX")

# x is the sum of speed * dt, and y depends on every step's random numbers. A `poison` of 0 divides by zero.
WALK = model_source(
    """
void init(inout Particle p) { p.position = vec3(0.0, random(), float(p.id)); }
void update(inout Particle p) {
    p.position.x += params.speed * sim.dt / params.poison;
    p.position.y = 0.9 * p.position.y + random();
}
""",
    dt=1,
    params={
        "speed": {"type": "float", "default": 1, "min": -100, "max": 100},
        "poison": {"type": "float", "default": 1},
        "legs": {"type": "int", "default": 2},
        "wind": {"type": "vec3", "default": [0, 0, 0]},
    },
    measures={"x": {"mean": "p.position.x"}},
    view={"draw": "none"},
)


def walk(**keys):
    return {"model": "walk.glsl", "steps": 10, "attachments": {"walk.glsl": {"text": WALK}}} | keys


def read_csv(path):
    with path.open(newline="") as file:
        return list(csv.DictReader(file))


def column(rows, name):
    return [json.loads(row[name]) for row in rows]


def files_of(folder):
    return {str(path.relative_to(folder)): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


class Batch:
    """A job file in `folder`, and its output in `out` beside it."""

    def __init__(self, folder, job, out="out"):
        self.path = folder / f"{out}.json"
        self.out = folder / out
        self.job = job
        self.path.write_text(job if isinstance(job, str) else json.dumps(job))

    @contextmanager
    def started(self, *options, env=None, stderr=subprocess.PIPE):
        inherited = {key: value for key, value in os.environ.items() if not key.startswith(SCHEDULERS)}
        command = [BINARY, "run", self.path, "--out", self.out, *options]
        with subprocess.Popen(
            command, stdout=subprocess.PIPE, stderr=stderr, text=True, env=inherited | (env or {})
        ) as process:
            try:
                yield process
            finally:
                process.kill()

    def run(self, *options, status=0, env=None):
        """Returns what it printed on standard error."""
        with self.started(*options, env=env) as process:
            _, errors = process.communicate(timeout=TIMEOUT)
        assert process.returncode == status, errors
        if status == 0 and isinstance(self.job, dict):
            JOB.validate(self.job)
        return errors

    def results(self):
        return read_csv(self.out / "results.csv")

    def file(self, name, run=0):
        return self.out / f"run-{run:04}" / name

    def field(self, name, step, run=0):
        with np.load(self.file(f"step-{step:06}.npz", run)) as state:
            return state[name]
