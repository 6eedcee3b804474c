"""Each session has a process of its own, which takes nothing else down and outlives nothing."""

import os
import signal
from contextlib import closing

import pytest

from contract import CheckedClient
from daemon_process import TIMEOUT, Daemon, live_processes, wait_for
from stream_client import Stream
from support import ENDLESS, RAMP, await_step, is_worker, refused


@pytest.fixture
def with_worker(daemon, create):
    """A session, and the id of its worker."""
    before = daemon.workers()
    session = create("attractors", count=64)
    (worker,) = daemon.workers() - before
    return session, worker


def test_a_killed_worker_fails_only_its_session(create, with_worker, background):
    session, worker = with_worker
    bystander = create("tally.glsl")
    call = background(session.step, ENDLESS)
    await_step(session, 1)
    with Stream(session) as stream:
        stream.frame()
        os.kill(worker, signal.SIGKILL)
        assert stream.close_code() == 1011
    for request in call.result, session.step, session.reset, lambda: session.field("life"):
        with refused("worker_failed"):
            request()
    shown = session.get()
    assert (shown["status"], shown["error"]["code"]) == ("failed", "worker_failed")
    assert bystander.step(5)["step"] == 5
    session.delete()


def test_a_frozen_worker_holds_up_nothing_else_and_can_be_deleted(api, create, with_worker):
    session, worker = with_worker
    os.kill(worker, signal.SIGSTOP)
    assert session.get() in api.get("/v1/sessions")["sessions"]
    assert create("tally.glsl").step()["step"] == 1
    session.delete()
    wait_for(lambda: worker not in live_processes())


def test_a_worker_dies_with_calls_waiting_behind_a_delete(api, with_worker):
    session, worker = with_worker
    session.request("PUT", "/recording", {"outputs": []})
    os.kill(worker, signal.SIGSTOP)
    with closing(api.connect()) as deleting, closing(api.connect()) as stepping:
        for connection, method, route in (deleting, "DELETE", ""), (stepping, "POST", "/step"):
            connection.request(method, session.path + route, headers=api.headers)
            session.get()
        os.kill(worker, signal.SIGKILL)
        assert deleting.getresponse().status == 204
        with refused("worker_failed"):
            api.read_reply("POST", f"{session.path}/step", stepping.getresponse())


def test_a_deleted_sessions_worker_is_reaped(with_worker):
    session, worker = with_worker
    assert os.path.exists(f"/proc/{worker}")
    session.delete()
    wait_for(lambda: not os.path.exists(f"/proc/{worker}"))


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGINT, signal.SIGKILL], ids=lambda number: number.name)
def test_no_worker_outlives_the_daemon(tmp_path, background, number):
    with Daemon(tmp_path) as own:
        client = CheckedClient(own.port, own.token())
        idle, busy = (client.create(name, "attractors", count=64) for name in ("idle", "busy"))
        background(busy.step, ENDLESS)
        await_step(busy, 1)
        workers = own.workers()
        assert len(workers) == 2
        with Stream(idle):
            own.process.send_signal(number)
            assert own.process.wait(TIMEOUT) == (-number if number == signal.SIGKILL else 0)
        wait_for(lambda: not workers & live_processes().keys())


def test_a_request_that_arrives_with_the_stop_is_refused(tmp_path):
    with Daemon(tmp_path) as own:
        client = CheckedClient(own.port, own.token())
        with closing(client.connect()) as connection:
            client.request("GET", "/healthz", connection=connection)
            own.process.send_signal(signal.SIGSTOP)
            os.waitid(os.P_PID, own.process.pid, os.WSTOPPED)
            own.process.terminate()
            connection.request("PUT", "/v1/models/late", RAMP.encode(), client.headers)
            own.process.send_signal(signal.SIGCONT)
            assert own.process.wait(TIMEOUT) == 0
            with refused("overloaded"):
                client.read_reply("PUT", "/v1/models/late", connection.getresponse())


def await_worker(daemon, before):
    return wait_for(lambda: next(filter(is_worker, daemon.workers() - before), None))


def test_a_create_that_never_finishes_can_be_deleted(daemon, api, background):
    """The worker is stopped as it starts. It may win that race and finish, and then this tries again."""
    for _ in range(50):
        before = daemon.workers()
        call = background(api.create, "stuck", "boids", count=8)
        os.kill(await_worker(daemon, before), signal.SIGSTOP)
        listed = any(session["name"] == "stuck" for session in api.get("/v1/sessions")["sessions"])
        api.request("DELETE", "/v1/sessions/stuck")
        if not listed and call.exception():
            with refused("interrupted"):
                call.result()
            return
    pytest.fail("every create finished before its worker was stopped")
