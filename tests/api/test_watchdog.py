"""A worker that hangs or dies fails only its own session, which can be restarted."""

import os
import shutil
import signal

import pytest

from batches import Batch, read_csv, walk
from daemon_process import live_processes, wait_for
from rest_client import Session
from saving import everything, folder_of, meddle, own_witness, serving
from stream_client import Stream
from support import ENDLESS, await_step, is_worker, pick, refused

pytestmark = pytest.mark.unsanitized


@pytest.fixture(scope="module")
def strict(tmp_path_factory):
    with serving(tmp_path_factory.mktemp("strict"), "--watchdog", "3") as served:
        yield served


@pytest.fixture
def start(strict):
    """Gives a new session, and its worker."""
    daemon, client = strict
    names = []

    def start(name, **settings):
        before = daemon.workers()
        names.append(name)
        session = own_witness(client, name)
        session.patch(**settings)
        return session, wait_for(lambda: next(iter(daemon.workers() - before), None))

    yield start
    for name in names:
        Session(client, name).delete()


def test_a_hang_is_noticed_and_a_quiet_worker_is_not(strict, start):
    daemon, _ = strict
    quiet, _ = start("quiet", paused=False, rate=0.01)
    (running, first), (called, second) = start("running", paused=False), start("called")
    await_step(running, 2)
    for worker in first, second:
        os.kill(worker, signal.SIGSTOP)
    with refused("worker_failed") as error:
        called.step()
    assert "--watchdog of 3 s" in error["message"]
    assert "/restart" in error["message"]
    wait_for(lambda: running.get()["status"] == "failed")
    wait_for(lambda: not {first, second} & live_processes().keys())
    assert quiet.get()["status"] == "running"
    assert "session called: a step or a compile outlasted" in daemon.stderr.read_text()

    step = running.get()["step"]
    assert pick(running.request("POST", "/restart").json(), "status", "step", "error") == ("paused", step, None)
    assert called.request("POST", "/restart").json()["step"] == 0


@pytest.mark.parametrize(("number", "cause"), [(signal.SIGKILL, "out of memory"), (signal.SIGABRT, "crashed")])
def test_a_restart_goes_on_exactly(strict, start, number, cause):
    (session, worker), (twin, _) = start("crashing"), start("twin")
    for either in session, twin:
        meddle(either)
    os.kill(worker, number)
    assert cause in wait_for(lambda: session.get()["error"])["message"]
    session.request("POST", "/restart")
    for _ in range(2):
        assert everything(session) == everything(twin)
        for either in session, twin:
            either.step(5)


def test_a_restart_ends_calls_and_streams_but_not_a_recording(start, background):
    session, worker = start("busy")
    session.request("PUT", "/recording", {"outputs": [{"format": "npz", "every": 10**9}]})
    call = background(session.step, ENDLESS)
    await_step(session, 1)
    with Stream(session) as stream:
        stream.frame()
        os.kill(worker, signal.SIGSTOP)
        step = session.request("POST", "/restart").json()["step"]
        assert stream.close_code() == 1011
    with refused("interrupted", step=step):
        call.result()
    files = session.request("DELETE", "/recording").json()["files"]
    assert [file["name"] for file in files] == ["measures.csv", "step-000000.npz", f"step-{step:06}.npz"]


def test_a_restart_that_fails_is_not_tried_again_until_it_is_asked_for(strict, start, tmp_path):
    daemon, _ = strict
    session, _ = start("broken")
    session.step(3)
    files = folder_of(daemon, "broken") / "files"
    files.rename(tmp_path / "away")
    with refused("worker_failed") as error:
        session.request("POST", "/restart")
    assert "could not be brought back" in error["message"]
    wait_for(lambda: not daemon.workers())
    (tmp_path / "away").rename(files)
    assert pick(session.request("POST", "/restart").json(), "status", "step") == ("paused", 3)


def test_a_removed_folder_of_recordings_is_explained(strict, start):
    session, _ = start("tidied")
    shutil.rmtree(strict[0].state_dir / "recordings" / "tidied")
    with refused("storage") as error:
        session.request("PUT", "/recording", {"outputs": []})
    assert "/restart" in error["message"]
    session.request("POST", "/restart")
    assert session.request("PUT", "/recording", {"outputs": []}).status == 201


def test_a_hung_run_fails_and_the_others_go_on(tmp_path):
    batch = Batch(tmp_path, walk(sweep={"steps": [ENDLESS, 5]}, measure_every=10**6))
    with batch.started("--watchdog", "3", "--jobs", "1") as process:
        wait_for((batch.out / "run-0000" / "measures.csv").exists)
        (worker,) = (pid for pid, parent in live_processes().items() if parent == process.pid and is_worker(pid))
        os.kill(worker, signal.SIGSTOP)
        assert process.wait(60) == 1
    rows = read_csv(batch.out / "results.csv")
    assert [row["status"] for row in rows] == ["failed", "done"]
    assert "--watchdog" in rows[0]["error"]
