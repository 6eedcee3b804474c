"""The fountain model: its births, and its flights in float64."""

import numpy as np
import pytest

from reference import length, unit, widened
from support import pick

CAPACITY, DT = 2000, 1 / 64


@pytest.fixture(scope="module")
def shared_fountain(create_shared):
    session = create_shared("fountain", count=CAPACITY, dt=DT)
    return session, session.get("/params")


@pytest.fixture
def fountain(shared_fountain):
    session, defaults = shared_fountain
    session.set_params(**defaults | {"birth_rate": 0, "burst_size": CAPACITY, "burst_period": 0})
    session.reset()
    return session


def test_births_by_rate_balance_deaths(fountain):
    fountain.set_params(birth_rate=160, burst_size=0, lifetime=1)
    assert [fountain.step(steps)["alive"] for steps in (2, 30, 32, 100)] == [5, 80, 160, 160]
    assert fountain.field("id").tolist() == list(range(250, 410))
    age = fountain.field("age")
    assert (age[0], age[-1]) == (1 - DT, 0)
    expected = {"sparks": 160, "age": age.mean(), "height": fountain.field("position")[:, 1].max()}
    assert fountain.get("/stats")["measures"] == pytest.approx(expected)


def test_bursts(fountain):
    fountain.set_params(burst_size=300, burst_period=0.5, lifetime=0.75)
    assert [fountain.step_until(step)["alive"] for step in (1, 32, 33, 48, 49)] == [300, 300, 600, 600, 300]


@pytest.mark.parametrize(("direction", "axis"), [([0, 1, 0], [0, 1, 0]), ([-0.3, 0, 0.4], [-0.6, 0, 0.8])])
def test_sparks_leave_the_emitter_in_a_cone(fountain, direction, axis):
    fountain.set_params(emitter=[5, 6, -7], direction=direction, spread=30, speed=10, speed_variation=0.25)
    fountain.step()
    position, velocity = pick(fountain.fields(), "position", "velocity")
    angle = np.degrees(np.arccos(unit(velocity) @ axis))
    assert angle.max() == pytest.approx(30, abs=0.2)
    assert (length(velocity).min(), length(velocity).max()) == pytest.approx((7.5, 10), abs=0.02)
    assert length(position - [5, 6, -7]).max() <= 10.01 * DT


def test_flights_and_bounces(fountain):
    params = fountain.set_params(emitter=[0, 1, 0], spread=180, gravity=[1, -5, 0], drag=0.8, friction=0.3)
    fountain.step()
    bounces = 0
    for _ in range(4):
        x, v = pick(widened(fountain.fields()), "position", "velocity")
        v = v * np.exp(-0.8 * DT) + np.multiply(params["gravity"], DT)
        x += v * DT
        hit = x[:, 1] < 0
        kick = -(1 + params["restitution"]) * v[hit, 1:2]
        v[hit, ::2] -= unit(v[hit, ::2]) * np.minimum(length(v[hit, ::2]), 0.3 * kick)
        v[hit, 1:2] += kick
        x[hit, 1] = 0
        bounces += hit.sum()
        fountain.step()
        np.testing.assert_allclose(fountain.field("position"), x, atol=1e-5)
        np.testing.assert_allclose(fountain.field("velocity"), v, atol=1e-4)
        fountain.step(5)
    assert bounces > 50


def test_sparks_fade_to_nothing(fountain):
    fountain.set_params(lifetime=1)
    young, older, last = (fountain.step_until(step) and fountain.fields() for step in (1, 32, 64))
    for name in "color", "size":
        assert np.all((young[name] > older[name]) & (older[name] > last[name]))
        assert np.all(last[name] < 0.2 * young[name])
    assert fountain.step()["alive"] == 0
