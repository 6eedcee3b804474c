"""POST .../step, and what other requests do while one is open."""

import json

import numpy as np
import pytest

from support import ENDLESS, await_step, pick, refused, unchanged


@pytest.fixture
def session(create):
    return create("tally.glsl")


@pytest.fixture
def call(session, background):
    """A step call that is under way."""
    future = background(session.step, ENDLESS)
    await_step(session, 1)
    return future


def test_steps_add_up(session):
    assert pick(session.step(7), "step", "time", "status", "paused") == (7, 1.75, "paused", True)
    assert session.request("POST", "/step").json()["step"] == 8
    assert session.request("POST", "/step", {}).json()["step"] == 9
    assert np.all(session.field("ticks") == 9)


def test_a_call_ignores_the_rate_and_leaves_a_running_session_paused(session):
    session.patch(paused=False, rate=0.01)
    assert pick(session.step_until(5000), "step", "status", "rate") == (5000, "paused", 0.01)


def test_until_is_safe_to_retry(session):
    assert session.step_until(30)["step"] == 30
    with unchanged(session):
        assert session.step_until(30)["step"] == 30
        with refused("past_step"):
            session.step_until(29)


def test_a_second_call_is_busy(session, call):
    with refused("busy"):
        session.step()
    assert session.get()["status"] == "running"
    assert not call.done()


def test_reads_meanwhile_show_one_whole_step(session, call):
    for _ in range(5):
        reply = session.request("GET", "/fields/ticks.npy")
        assert np.all(reply.array() == int(reply.headers["Shoal-Step"]) % 2**32)
        stats = session.get("/stats")
        assert stats["measures"]["ticks"] == pytest.approx(stats["step"] % 2**32, rel=1e-7)
    assert not call.done()


def test_patches_meanwhile_apply_whole(session, background):
    session.set_params(credit=0)
    call = background(session.step, ENDLESS)
    for amount in range(1, 10):
        await_step(session, session.get()["step"] + 1)
        assert session.set_params(credit=amount, debit=amount) == {"credit": amount, "debit": amount}
    assert not session.field("balance").any()
    assert not call.done()


def test_a_pause_interrupts(session, call):
    step = session.patch(paused=True)["step"]
    with refused("interrupted", step=step):
        call.result()
    assert np.all(session.field("ticks") == step % 2**32)
    assert session.step()["step"] == step + 1


def test_a_reset_interrupts(session, call):
    session.reset()
    with refused("interrupted") as error:
        call.result()
    assert error["step"] >= 1
    assert pick(session.get(), "step", "status") == (0, "paused")


def test_a_delete_interrupts(session, call):
    session.delete()
    with refused("interrupted") as error:
        call.result()
    assert error["step"] >= 1


def test_a_caller_that_leaves_doesnt_wedge_the_session(api, session):
    connection = api.connect()
    connection.request("POST", f"{session.path}/step", json.dumps({"steps": ENDLESS}), api.headers)
    await_step(session, 1)
    connection.close()
    step = session.patch(paused=True)["step"]
    assert session.step()["step"] == step + 1


def test_other_sessions_go_on_meanwhile(create, call):
    assert create("tally.glsl").step(100)["step"] == 100
    assert not call.done()
