"""A session's life: creating, changing, pacing, resetting and deleting it."""

import time

import numpy as np
import pytest

from daemon_process import wait_for
from rest_client import ApiError, Session
from support import await_step, model_source, pick, refused, state_bytes, unchanged


def test_defaults(api, on_gpu):
    reply = api.request("POST", "/v1/sessions", {"name": "plain", "model": "boids", "count": 64})
    with Session(api, "plain") as session:
        shown = reply.json()
        assert reply.status == 201
        assert pick(shown, "name", "model", "seed", "measure_every", "rate") == ("plain", "boids", 0, 100, 60)
        assert pick(shown, "status", "paused", "camera", "error") == ("running", False, None, None)
        assert shown["max_pairs"] == (2e10 if on_gpu else 2.5e8)
        assert shown["device"].items() <= api.default_device().items()
        assert shown["gpu_bytes"] >= 64 * 32
        await_step(session, 3)


def test_every_setting_can_be_given_at_the_start(api, create):
    settings = {
        "count": 5,
        "seed": 2**32 - 1,
        "measure_every": 7,
        "params": {"credit": -3, "debit": 100},
        "dt": 0.1,
        "rate": "max",
        "camera": {"eye": [1, 2, 3], "target": [0, 0.5, 0], "fov": 30},
        "max_pairs": 12345,
    }
    shown = create("tally.glsl", **settings).get()
    assert {key: shown[key] for key in settings} == settings
    assert pick(shown, "status", "step", "time", "steps_per_second") == ("paused", 0, 0, 0)
    assert shown in api.get("/v1/sessions")["sessions"]


def test_the_model_gives_the_defaults(create):
    camera = {"eye": [0, 0, 9], "target": [1, 1, 1], "fov": 20}
    shown = create(source=model_source(count=3, dt=0.5, rate=12.5, view={"camera": camera})).get()
    assert pick(shown, "count", "dt", "rate", "camera") == (3, 0.5, 12.5, camera)


def test_choosing_a_device(api, create):
    device = api.default_device()
    for choice in {device["index"], device["kind"], device["uuid"]} - {None}:
        assert create("tally.glsl", device=choice).get()["device"]["index"] == device["index"]


def test_a_patch_keeps_what_it_leaves_out(create):
    session = create("attractors", count=8)
    expected = session.get()
    expected["camera"]["fov"] = 70
    expected["params"]["decay"] = 0.01
    expected["rate"] = 0.01
    assert session.patch(camera={"fov": 70}, params={"decay": 0.01}, rate=0.01) == expected
    assert session.patch() == expected
    assert session.set_params(softening=0.1) == session.get("/params") == expected["params"] | {"softening": 0.1}


@pytest.mark.parametrize("name", ["a", "7.b_c-D", "n" * 64])
def test_a_deleted_name_is_free_again(api, name):
    with api.create(name, "attractors", count=1) as session, unchanged(session), refused("exists"):
        api.create(name, "boids")
    with refused("no_session"):
        session.get()
    with api.create(name, "attractors", count=2):
        assert session.get()["count"] == 2


def test_only_one_of_several_creates_gets_the_name(api, background):
    attempts = [background(api.create, "contested", "attractors", count=1) for _ in range(4)]
    errors = [attempt.exception() for attempt in attempts]
    Session(api, "contested").delete()
    assert [error.reply.json()["error"]["code"] for error in errors if isinstance(error, ApiError)] == ["exists"] * 3


def test_the_rate_caps_the_pace(create):
    session = create("tally.glsl", rate=20)
    time.sleep(0.5)  # Time spent paused must not be caught up on.
    start = time.monotonic()
    session.patch(paused=False)
    await_step(session, 10)
    assert session.patch(paused=True)["step"] <= 20 * (time.monotonic() - start) + 2


def test_the_top_rate_and_pausing(create):
    session = create("tally.glsl", rate=0.01, paused=False)
    session.patch(rate="max")
    await_step(session, 10_000)
    wait_for(lambda: session.get()["steps_per_second"] > 0)
    paused = session.patch(paused=True)
    assert pick(paused, "status", "paused", "steps_per_second") == ("paused", True, 0)
    time.sleep(0.1)
    assert session.get() == paused
    assert np.all(session.field("ticks") == paused["step"] % 2**32)


def test_time_adds_up_over_changes_of_dt(create):
    session = create("tally.glsl", dt=0.1)
    assert session.step(1000)["time"] == pytest.approx(100, rel=1e-12)
    session.patch(dt=4)
    assert session.step(3)["time"] == pytest.approx(112, rel=1e-12)


def test_reset_runs_init_with_the_current_settings(create):
    session = create("tally.glsl", seed=9)
    session.step(150)
    session.patch(params={"credit": 5}, dt=2, rate=7)
    assert pick(session.reset(), "step", "time", "dt", "rate", "status") == (0, 0, 2, 7, "paused")
    assert state_bytes(session) == state_bytes(create("tally.glsl", seed=9, params={"credit": 5}))
    assert session.get("/stats")["history"]["step"] == [0]


def test_reset_returns_to_what_was_uploaded_at_step_0(create, rng):
    session = create("tally.glsl")
    session.upload(position=rng.random((67, 3)), balance=np.arange(67))
    session.upload(position=rng.random((67, 3)))
    start = state_bytes(session)
    for _ in range(2):
        session.step(5)
        session.upload(position=np.zeros((67, 3)), pair=np.ones((67, 2)))
        session.reset()
        assert state_bytes(session) == start


def test_a_running_session_runs_on_after_a_reset(create):
    session = create("tally.glsl")
    session.step(100_000)
    session.patch(paused=False)
    assert session.reset()["status"] == "running"
    await_step(session, 3)
    assert session.get()["step"] < 100_000
