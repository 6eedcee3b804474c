"""Small runs with neighbours share a worker and step together. Each still writes what it would write alone."""

import os
import signal

import pytest

from batches import Batch, files_of
from daemon_process import TIMEOUT, wait_for
from support import model_source
from test_batch_folders import workers_of

# The crowd's noise shows any change in the order of its sums. It goes bad at step `doom`.
CROWD = model_source(
    """
void init(inout Particle p) { p.position = 3.0 * random_in_ball(); }
void prepare(inout PerStep v) { v.turn = sin(sim.time) + random(); }
void interact(Particle p, Particle q, inout Sums s) { s.push = sin(9.0 * (p.position - q.position)); s.n = 1; }
void update(inout Particle p, Sums s) {
    p.position += sim.dt * (per_step.turn * s.push + params.winds[params.winds_count - 1] * random());
    if (sim.step == params.doom && p.id == 7u) p.position.y = uintBitsToFloat(0x7f800000u);
}
""",
    count=131,
    dt=0.01,
    params={
        "doom": {"type": "uint", "default": 1000000000},
        "winds": {"type": "vec3[2]", "default": [[1, 2, 3]]},
        "radius": {"type": "float", "default": 1, "min": 0.1, "max": 100},
    },
    per_step={"turn": "float"},
    neighbours={"radius": "radius", "sums": {"push": "vec3", "n": "int"}},
    measures={"n": {"mean": "float(s.n)"}, "height": {"max": "p.position.y"}},
    view={"draw": "none"},
)


def crowd(**keys):
    attachments = {"crowd.glsl": {"text": CROWD}}
    return {"model": "crowd.glsl", "steps": 40, "measure_every": 7, "attachments": attachments} | keys


JOBS = {
    "settings": crowd(
        sweep={"params.radius": [0.5, 2], "dt": [0.01, 0.03], "seed": [1, 2], "steps": [25, 40]},
        schedule=[{"step": 11, "params": {"winds": [[0, 0, 0], [-1, 0, 0]]}}, {"step": 30, "reset": True}],
        outputs=[{"format": "npz", "every": 16}],
    ),
    "shapes": crowd(sweep={"count": [64, 131], "measure_every": [5, 7], "seed": [1, 2]}),
    "failures": crowd(max_pairs=9000, sweep={"params.doom": [0, 14, 20, 99], "params.radius": [1, 1.3, 50]}),
    "lists": {"model": "grains", "count": 200, "steps": 150, "sweep": {"params.gravity": [[0, -99, 0], [50, 0, 0]]}},
}


@pytest.mark.parametrize("name", JOBS)
def test_together_equals_alone(tmp_path, name):
    alone, together = (Batch(tmp_path, JOBS[name], out) for out in ("alone", "together"))
    alone.run("--jobs", "1", status=int(name == "failures"))
    together.run("--jobs", "6", status=int(name == "failures"))
    assert files_of(together.out) == files_of(alone.out)


@pytest.mark.parametrize("victim", ["job", "worker"])
def test_runs_that_share_a_worker_survive_its_end(tmp_path, victim):
    job = crowd(steps=600, outputs=[{"format": "npz", "every": 4}], sweep={"seed": [1, 2, 3]})
    unbroken, batch = Batch(tmp_path, job, "unbroken"), Batch(tmp_path, job)
    unbroken.run()
    with batch.started() as process:
        wait_for(batch.file("step-000008.npz", 2).exists)
        (worker,) = workers_of(process)
        os.kill(*(worker, signal.SIGKILL) if victim == "worker" else (process.pid, signal.SIGINT))
        assert process.wait(TIMEOUT) == (0 if victim == "worker" else 130)
    batch.run()
    assert files_of(batch.out) == files_of(unbroken.out)
