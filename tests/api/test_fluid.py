"""The fluid model against SPH over all pairs in float64, and at rest."""

import numpy as np
import pytest

from reference import all_pairs, length, unit, widened
from support import pick

COUNT, COLUMN = 288, np.array([6, 8, 6])


def spline(r, h):
    """Monaghan's cubic spline of smoothing length h, and its derivative."""
    q = r / h
    value = np.where(q < 1, 1 - 1.5 * q**2 + 0.75 * q**3, 0.25 * (2 - q) ** 3)
    slope = np.where(q < 1, -3 * q + 2.25 * q**2, -0.75 * (2 - q) ** 2)
    return value / (np.pi * h**3), slope / (np.pi * h**4)


def wall_share(x, corner, radius):
    near = np.clip(1 - np.minimum(x, corner - x) / radius, 0, 1)
    return 1 - np.prod(1 - 0.475 * near**4, axis=1)


def summed_density(x, params):
    radius, rest = pick(params, "radius", "rest_density")
    h, (pairs, _) = radius / 2, all_pairs(x, radius)
    weights, _ = spline(length(x[pairs.i] - x[pairs.j]), h)
    fluid = h**3 * (pairs.total(weights)[:, 0] + spline(0, h)[0])
    return rest * (fluid + wall_share(x, COLUMN * h * params["tank"], radius))


def reference_step(state, params, dt):
    x, v = pick(state, "position", "velocity")
    radius, rest = pick(params, "radius", "rest_density")
    h, (pairs, _) = radius / 2, all_pairs(x, radius)
    corner, mass = COLUMN * h * params["tank"], rest * h**3
    density = np.maximum(summed_density(x, params), rest)
    stress = (params["sound_speed"] ** 2 * (density - rest) / density**2)[:, None]
    d, u = x[pairs.i] - x[pairs.j], v[pairs.i] - v[pairs.j]
    viscous = 10 * params["viscosity"] / rest * np.sum(u * d, axis=1, keepdims=True) / (length(d) ** 2 + 0.01 * h**2)
    push = pairs.total(mass * (viscous - stress[pairs.i] - stress[pairs.j]) * spline(length(d), h)[1] * unit(d))
    nudges = 1e-7 * np.eye(3)
    slope = np.transpose([wall_share(x + e, corner, radius) - wall_share(x - e, corner, radius) for e in nudges]) / 2e-7
    v = v + (push - rest * stress * slope + params["gravity"]) * dt
    x = x + v * dt
    inside = np.clip(x, h / 2, corner - h / 2)
    return {"position": inside, "velocity": np.where(inside == x, v, 0), "density": density}


@pytest.fixture(scope="module")
def shared_fluid(create_shared):
    session = create_shared("fluid", count=COUNT)
    return session, session.get("/params")


@pytest.fixture
def fluid(shared_fluid):
    session, defaults = shared_fluid
    session.set_params(**defaults)
    session.reset()
    return session


@pytest.mark.parametrize(
    "changes",
    [{}, {"radius": 0.3, "rest_density": 7, "sound_speed": 40, "viscosity": 0.1, "gravity": [4, -20, 1]}],
    ids=["defaults", "others"],
)
def test_steps_match_all_pairs(fluid, changes):
    params = fluid.set_params(**changes)
    fluid.reset()
    for steps in 0, 30, 200:
        fluid.step_until(steps)
        expected = reference_step(widened(fluid.fields()), params, fluid.get()["dt"])
        fluid.step()
        for name, tolerance in ("position", 1e-6), ("velocity", 1e-4), ("density", 0):
            np.testing.assert_allclose(fluid.field(name), expected[name], rtol=1e-5, atol=tolerance, err_msg=name)


def test_the_dam_breaks_and_levels_out(fluid):
    assert fluid.get("/stats")["measures"]["front"] < 0.3
    fluid.step(600)
    x = fluid.field("position")
    assert fluid.get("/stats")["measures"]["front"] > 0.85
    assert np.mean(x[:, 0] > 0.45) > 0.3


def test_at_rest_the_density_is_within_3_percent(fluid):
    # Gravity presses these 8 layers together as it would the 16 of the deepest default tank.
    params = fluid.set_params(tank=[1, 2, 1], gravity=[0, -19.6, 0], viscosity=0.05)
    fluid.step(1000)
    state, measures = widened(fluid.fields()), fluid.get("/stats")["measures"]
    assert measures["kinetic_energy"] < 1e-3
    assert 0.005 < measures["compression"] == pytest.approx(state["density"].max() / 1000 - 1, abs=1e-6)
    np.testing.assert_allclose(state["density"], 1000, rtol=0.03)
    submerged = state["position"][:, 1] < 0.3
    np.testing.assert_allclose(summed_density(state["position"], params)[submerged], 1000, rtol=0.03)
    assert state["position"][:, 1].mean() == pytest.approx(0.2, rel=0.03)


def test_it_flows_round_a_collider(fluid):
    fluid.set_params(colliders=[[0.5, 0, 0.15, 0.1]])
    fluid.step(300)
    assert 0.1 < length(fluid.field("position") - [0.5, 0, 0.15]).min() < 0.13
