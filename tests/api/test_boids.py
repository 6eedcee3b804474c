"""The boids model against all pairs in float64."""

import numpy as np
import pytest

import reference
from layouts import LAYOUTS
from reference import all_pairs, widened

COUNT = 4099
DEFAULTS = {
    "radius": 1,
    "speed": 1,
    "speed_variation": 1,
    "turn_rate": 1,
    "separation": 1,
    "alignment": 1,
    "cohesion": 1,
    "target": [0, 0, 0],
    "target_weight": 1,
}


@pytest.fixture(scope="module")
def shared_flock(create_shared):
    session = create_shared("boids", count=COUNT, seed=3)
    return session, session.fields()


@pytest.fixture
def flock(shared_flock):
    session, start = shared_flock
    session.patch(params=DEFAULTS, dt=1 / 60)
    session.upload(**start)
    return session


def misfits(actual, expected, allowed):
    """For each boid, whether any of its values is off by more than is allowed."""
    errors = {name: np.abs(actual[name] - expected[name]) for name in actual}
    errors["phase"] = np.minimum(errors["phase"], np.abs(2 * np.pi - errors["phase"]))
    return np.column_stack([~(errors[name] <= allowed[name]) for name in errors]).any(axis=1)


def assert_step_matches(session):
    settings, before = session.get(), widened(session.fields())
    params = settings["params"]
    session.step()
    actual = session.fields()
    # A boid with a pair on the very edge of its radius may match either verdict on that pair.
    wrong = [
        misfits(actual, *reference.boids_step(before, pairs, params, settings["dt"], settings["time"]))
        for pairs in all_pairs(before["position"], params["radius"])
    ]
    assert np.flatnonzero(wrong[0] & wrong[1]).tolist() == []


def test_defaults(create):
    session = create("boids").get()
    assert (session["count"], session["dt"], session["params"]) == (16384, 1 / 60, DEFAULTS)


@pytest.mark.parametrize("count", [1, 63, 65, COUNT])
def test_steps_match_all_pairs(create, count):
    session = create("boids", count=count, seed=count)
    assert_step_matches(session)
    assert_step_matches(session)
    session.step(40)
    assert_step_matches(session)


def test_a_run_in_one_call_follows_the_reference(create):
    session = create("boids", count=65, dt=0.05)
    state = widened(session.fields())
    for step in range(20):
        pairs, _ = all_pairs(state["position"], 1)
        state, _ = reference.boids_step(state, pairs, DEFAULTS, 0.05, 0.05 * step)
    session.step(20)
    np.testing.assert_allclose(session.field("position"), state["position"], rtol=0, atol=2e-3)


@pytest.mark.parametrize("layout", LAYOUTS)
def test_awkward_layouts(flock, rng, layout):
    flock.upload(position=LAYOUTS[layout](rng, COUNT))
    assert_step_matches(flock)


def test_live_changes_of_radius(flock):
    for radius in 1.75, 0.3, 0.001, 1:
        flock.step(2)
        flock.set_params(radius=radius)
        assert_step_matches(flock)


@pytest.mark.parametrize(
    "params",
    [
        {"separation": 0.25, "alignment": 3, "cohesion": 7, "turn_rate": 15},
        {"target": [5, -2, 40], "target_weight": 12.5, "speed": 6, "speed_variation": 0.4},
        {"target_weight": 0, "radius": 0.4, "turn_rate": 20},
        {"turn_rate": 0, "speed_variation": 0},
    ],
    ids=["weights", "target", "free", "straight"],
)
def test_other_parameters(flock, params):
    flock.patch(params=params, dt=0.1)
    assert_step_matches(flock)


def test_the_noise_moves_with_time(flock):
    flock.patch(dt=30, params={"speed": 0})
    flock.step(3)
    flock.patch(dt=0.1, params={"speed": 5})
    assert_step_matches(flock)


def test_coincident_boids_without_a_direction_stay_put(create):
    session = create("boids", count=65)
    session.upload(position=np.zeros((65, 3)), direction=np.zeros((65, 3)))
    session.step(3)
    assert not session.field("position").any()
    assert not session.field("direction").any()


def test_coordinates_of_1e30(flock, rng):
    position = flock.field("position")
    position[:300] = rng.choice([-1e30, 0, 1e30], (300, 3))
    flock.upload(position=position)
    assert_step_matches(flock)
    assert_step_matches(flock)


def test_measures(flock):
    params = flock.set_params(target=[1, 0, -2], radius=1.25)
    swirl = np.cross([0, 1, 0], flock.field("position")) + np.array([2, 0, 0])
    flock.upload(direction=swirl)
    flock.step(3)
    state = widened(flock.fields())
    pairs, _ = all_pairs(state["position"], params["radius"])
    expected = reference.boids_measures(state, pairs, params)
    assert min(expected.values()) > 0.1
    assert flock.get("/stats")["measures"] == pytest.approx(expected, rel=1e-4)
