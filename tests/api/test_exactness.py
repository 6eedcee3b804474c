"""A run depends on its model, seed, starting state and changes, and on nothing else."""

import numpy as np
import pytest

from stream_client import Stream
from support import await_step, pick, state_bytes

STEPS = 1000


def outcome(session):
    stats = session.get("/stats")
    return state_bytes(session), pick(stats, "step", "time", "measures", "history")


@pytest.fixture(scope="module", params=["boids", "attractors"])
def settings(request, on_gpu):
    return {"model": request.param, "count": 70_001 if on_gpu else 331, "seed": 5, "measure_every": 64}


@pytest.fixture(scope="module")
def unbroken(create_shared, settings):
    session = create_shared(**settings)
    session.step(STEPS)
    return outcome(session)


def in_many_calls(session, background):
    for steps in [1] * 20 + [2, 3, 7, 31, 1, 64, 127, 256, 5]:
        session.step(steps)


def at_a_paced_rate(session, background):
    session.patch(paused=False, rate=100)
    await_step(session, 30)


def watched(session, background):
    with Stream(session, format="u16", fps=240) as coarse, Stream(session, max_points=100, fps=240) as exact:
        viewers = [background(stream.frame, STEPS) for stream in (coarse, exact)]
        session.step(STEPS)
        for viewer in viewers:
            viewer.result()


def with_reads_meanwhile(session, background):
    session.step(13)
    session.get("/stats")
    call = background(session.step_until, STEPS)
    while not call.done():
        session.get("/stats")
        session.field("position")
    call.result()


def with_round_trips(session, background):
    for step in 0, 437, 640:
        session.step_until(step)
        session.upload(**session.fields())


def after_a_reset(session, background):
    session.step(77)
    session.upload(position=session.field("position") * 50)
    session.step(3)
    session.reset()


@pytest.mark.parametrize(
    "way", [in_many_calls, at_a_paced_rate, watched, with_reads_meanwhile, with_round_trips, after_a_reset]
)
def test_1000_steps_give_the_same_bytes(create, background, settings, unbroken, way):
    session = create(**settings)
    way(session, background)
    session.step_until(STEPS)
    assert outcome(session) == unbroken


def test_a_step_depends_on_the_state_alone(create, settings):
    """One session reaches the state by stepping, and the other gets it after a quite different past."""
    first, second = create(**settings), create(**settings)
    second.upload(position=second.field("position")[::-1] * 40 + 1000)
    first.step(50)
    second.step(50)
    second.upload(**first.fields())
    first.step(50)
    second.step(50)
    assert state_bytes(first) == state_bytes(second)


def test_live_changes_replay_from_their_events(create, settings):
    live, replay = create(**settings), create(**settings)
    name = "radius" if settings["model"] == "boids" else "softening"
    changes = [{"params": {name: 1.5}}, {"dt": 0.07}, {"params": {name: 0.7}, "dt": 0.011}]
    with Stream(live, max_points=1) as stream:
        stream.frame()
        live.patch(paused=False, rate=300)
        for change in changes:
            await_step(live, live.get()["step"] + 5)
            live.patch(**change)
        live.patch(paused=True)
        stream.frame(live.step(10)["step"])
    for event in stream.events:
        if event["event"] == "change":
            replay.step_until(event["step"])
            replay.patch(**{key: event[key] for key in ("params", "dt") if key in event})
    replay.step_until(live.get()["step"])
    assert outcome(replay) == outcome(live)


def test_seeds_give_different_runs(create, settings):
    first, second = (create(**settings | {"seed": seed}).field("position") for seed in (0, 2**31))
    assert np.all(np.any(first != second, axis=1))
