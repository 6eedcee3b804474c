"""`shoal run` and its output folder: interruptions, shards, and what it must not overwrite."""

import json
import os
import signal
from contextlib import ExitStack

import pytest

from batches import WALK, Batch, column, files_of, walk
from daemon_process import TIMEOUT, live_processes, wait_for
from support import ENDLESS, is_worker

# Each entry costs a round trip, so the run lasts long enough on any device.
LONG = walk(
    steps=1500,
    measure_every=7,
    schedule=[{"step": step, "params": {"speed": step % 5}} for step in range(1500)] + [{"step": 100, "reset": True}],
    outputs=[{"format": "vtp", "every": 50}, {"format": "ply", "fps": 0.01}],
)
SWEEP = walk(sweep={"params.speed": [1, 2], "seed": [1, 2]})


def finished(tmp_path_factory, job):
    batch = Batch(tmp_path_factory.mktemp("batch"), json.dumps(job))
    batch.run()
    return files_of(batch.out)


@pytest.fixture(scope="module")
def unbroken(tmp_path_factory):
    return finished(tmp_path_factory, LONG)


@pytest.fixture(scope="module")
def unsharded(tmp_path_factory):
    return finished(tmp_path_factory, SWEEP)


def workers_of(process):
    return [pid for pid, parent in live_processes().items() if parent == process.pid and is_worker(pid)]


def interrupt(batch, step, number, *options):
    with batch.started(*options) as process:
        wait_for(batch.file(f"step-{step:06}.vtp").exists)
        if number == signal.SIGKILL:
            wait_for(batch.file(".resume.npz").exists)
        workers = workers_of(process)
        # A scheduler signals every process of a job.
        for pid in [process.pid, *(workers if number == signal.SIGTERM else [])]:
            os.kill(pid, number)
        assert process.wait(TIMEOUT) in (128 + number, -signal.SIGKILL)
    wait_for(lambda: not live_processes().keys() & workers)


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL], ids=lambda number: number.name)
def test_it_goes_on_where_it_stopped(tmp_path, unbroken, number):
    batch = Batch(tmp_path, json.dumps(LONG))
    interrupt(batch, 150, number, *(["--checkpoint-every", "0.01"] if number == signal.SIGKILL else []))
    first_frame = batch.file("step-000000.vtp").stat()
    assert "run 0: goes on from step" in batch.run()
    assert files_of(batch.out) == unbroken
    assert batch.file("step-000000.vtp").stat().st_mtime_ns == first_frame.st_mtime_ns


def test_a_damaged_checkpoint_restarts_the_run(tmp_path, unbroken):
    batch = Batch(tmp_path, json.dumps(LONG))
    interrupt(batch, 50, signal.SIGINT)
    os.truncate(batch.file(".resume.npz"), 500)
    assert "run 0: starts again" in batch.run()
    assert files_of(batch.out) == unbroken


def test_a_dead_worker_fails_only_its_run(tmp_path):
    batch = Batch(tmp_path, walk(sweep={"steps": [ENDLESS, 3]}))
    with batch.started("--jobs", "1") as process:
        wait_for(batch.file("measures.csv").exists)
        os.kill(*workers_of(process), signal.SIGKILL)
        assert process.wait(TIMEOUT) == 1
    assert [(row["status"], row["final.x"]) for row in batch.results()] == [("failed", ""), ("done", "3")]


def test_only_unfinished_runs_are_run_again(tmp_path, unsharded):
    batch = Batch(tmp_path, SWEEP)
    batch.run()
    before = [batch.file("checkpoint.npz", run).stat().st_mtime_ns for run in range(4)]
    batch.file("result.json", 1).unlink()
    batch.file("step-000010.npz", 2).write_bytes(b"")  # As after a power cut.
    batch.run()
    same = [batch.file("checkpoint.npz", run).stat().st_mtime_ns == before[run] for run in range(4)]
    assert same == [True, False, False, True]
    assert files_of(batch.out) == unsharded


def test_shards_that_overlap_share_a_folder(tmp_path, unsharded):
    batch = Batch(tmp_path, SWEEP)
    with ExitStack() as stack:
        shards = "0/2", "1/2", "0/1"
        processes = [stack.enter_context(batch.started("--shard", shard, "--jobs", "1")) for shard in shards]
        assert [process.wait(TIMEOUT) for process in processes] == [0, 0, 0]
    assert files_of(batch.out) == unsharded


def test_a_run_in_other_hands_is_left_alone(tmp_path):
    batch = Batch(tmp_path, walk(sweep={"steps": [ENDLESS, 3]}))
    with batch.started("--shard", "0/2") as first:
        wait_for(batch.file("measures.csv").exists)
        witness = batch.file("witness")
        witness.touch()
        with batch.started("--jobs", "1") as second:
            wait_for(batch.file("result.json", 1).exists)
            assert witness.exists()
            assert (first.poll(), second.poll()) == (None, None)


def slurm(**values):
    return {f"SLURM_ARRAY_TASK_{key}": str(value) for key, value in values.items()}


def test_shards_come_from_the_scheduler(tmp_path, unsharded):
    batch = Batch(tmp_path, SWEEP)
    batch.run(env=slurm(ID=7, MIN=5, MAX=9, STEP=2, COUNT=3))
    assert column(batch.results(), "run") == [1]
    batch.run(env={"JOB_COMPLETION_INDEX": "0", "SHOAL_SHARDS": "3"})
    assert column(batch.results(), "run") == [0, 1, 3]
    batch.run("--shard", "2/3", env={"JOB_COMPLETION_INDEX": "0"})
    batch.run("--shard", "8/9")
    assert files_of(batch.out) == unsharded
    assert "--shard" in batch.run(status=2, env=slurm(ID=1, MIN=1, MAX=7, STEP=1, COUNT=3))
    assert "SHOAL_SHARDS" in batch.run(status=2, env={"JOB_COMPLETION_INDEX": "0"})


def test_another_jobs_output_is_never_overwritten(tmp_path):
    model, start = tmp_path / "walk.glsl", tmp_path / "start.csv"
    model.write_text(WALK)
    start.write_text("x,y,z\n1,2,3\n")
    job = {"model": "walk.glsl", "state": "start.csv", "steps": 2, "params": {"speed": 2, "legs": 3}}
    batch = Batch(tmp_path, job)
    batch.run()
    before = files_of(batch.file(""))

    def is_refused(other):
        return "a different job" in Batch(tmp_path, other).run(status=2)

    assert is_refused(job | {"seed": 1})
    assert is_refused(job | {"steps": 3})
    for path in model, start:
        text = path.read_text()
        path.write_text(text + "\n")
        assert is_refused(job)
        path.write_text(text)
    Batch(tmp_path, {"seed": 0, "rate": 5} | job | {"params": {"legs": 3, "speed": 2.0}}).run()
    assert files_of(batch.file("")) == before


def test_foreign_files_are_never_overwritten(tmp_path):
    batch = Batch(tmp_path, walk())
    batch.out.mkdir()
    (batch.out / "results.csv").write_text("mine")
    assert "results.csv" in batch.run(status=2)
    assert files_of(batch.out) == {"results.csv": b"mine"}
    (batch.out / "results.csv").rename(batch.out / "notes.csv")
    batch.run()
    assert (batch.out / "notes.csv").read_text() == "mine"
