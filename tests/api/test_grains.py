"""The grains model against its force law over all pairs in float64."""

import numpy as np
import pytest

from reference import all_pairs, length, unit, widened

COUNT = 343
LAW = {
    "diameter": 1,
    "stiffness": 50000,
    "damping": 20,
    "shear": 10,
    "friction": 0.5,
    "wall_damping": 20,
    "wall_friction": 0.5,
    "gravity": [0, -9.8, 0],
    "colliders": [],
}
DEFAULTS = LAW | {"static_friction": 0.9, "static_speed": 0.1, "box": [200, 200, 200]}


def contact_force(normal, overlap, u, params, prefix=""):
    outward = np.sum(u * normal, axis=1, keepdims=True)
    push = np.maximum(0, params["stiffness"] * overlap - params[prefix + "damping"] * outward) * (overlap > 0)
    slide = u - outward * normal
    return push * normal - unit(slide) * np.minimum(params["shear"] * length(slide), params[prefix + "friction"] * push)


def reference_step(state, params, dt):
    """The contact law alone, without static friction."""
    x, v, diameter = state["position"], state["velocity"], params["diameter"]
    pairs, _ = all_pairs(x, diameter)
    d = x[pairs.i] - x[pairs.j]
    force = pairs.total(contact_force(unit(d), diameter - length(d), v[pairs.i] - v[pairs.j], params))
    walls = [(normal, x @ normal) for normal in np.eye(3)]
    walls += [(-normal, (params["box"] - x) @ normal) for normal in np.eye(3)]
    walls += [(unit(x - ball[:3]), length(x - ball[:3])[:, 0] - ball[3]) for ball in params["colliders"]]
    for normal, gap in walls:
        force += contact_force(normal, diameter / 2 - gap[:, None], v, params, "wall_")
    v = v + (force + params["gravity"]) * dt
    return {"position": x + v * dt, "velocity": v}


def assert_follows_the_law(session, steps=1, tolerance=1e-4):
    settings, state = session.get(), widened(session.fields())
    for _ in range(steps):
        state = reference_step(state, settings["params"], settings["dt"])
    session.step(steps)
    np.testing.assert_allclose(session.field("velocity"), state["velocity"], rtol=1e-5, atol=tolerance)
    np.testing.assert_allclose(session.field("position"), state["position"], rtol=2e-7, atol=tolerance / 20)


@pytest.fixture(scope="module")
def shared_grains(create_shared):
    return create_shared("grains", count=COUNT)


@pytest.fixture
def packed(shared_grains, rng):
    """A squeezed lattice of moving grains that touches all six walls."""
    lattice = np.indices((7, 7, 7)).reshape(3, -1).T + 0.5
    shared_grains.patch(params=DEFAULTS | {"box": [6.93] * 3}, dt=0.001)
    shared_grains.upload(
        position=0.99 * lattice + rng.uniform(-0.01, 0.01, (COUNT, 3)), velocity=rng.uniform(-1, 1, (COUNT, 3))
    )
    return shared_grains


def test_the_default_column_is_loose_and_inside_the_box(create):
    session = create("grains")
    settings, x = session.get(), session.field("position")
    assert (settings["count"], settings["dt"], settings["params"]) == (16384, 0.001, DEFAULTS)
    assert session.get("/stats")["measures"]["contacts"] < 0.01
    assert x.min() >= 0.5
    assert np.abs(x[:, ::2] - 100).max() < 20 < x[:, 1].max() < 40


@pytest.mark.parametrize("box", [[8, 40, 12], [40, 2, 40]])
def test_the_column_fits_other_boxes(create, box):
    session = create("grains", count=COUNT, params={"box": box})
    assert np.all(np.abs(session.field("position") - np.divide(box, 2)) <= np.divide(box, 2) - 0.5)
    assert session.get("/stats")["measures"]["contacts"] < 0.05


@pytest.mark.parametrize(
    "params",
    [
        {},
        {"wall_damping": 0, "wall_friction": 0},
        {"stiffness": 900, "damping": 70, "shear": 150, "friction": 0.2, "wall_damping": 3, "wall_friction": 1.5},
        {"diameter": 1.45, "stiffness": 2000, "gravity": [3, 1, -20]},
        {"colliders": [[3, 3, 3, 1.2], [0, 7, 2, 2]], "stiffness": 5000},
        {"box": [0.5, 7, 7], "stiffness": 100},
    ],
    ids=["defaults", "smooth walls", "coefficients", "large", "colliders", "narrow"],
)
def test_a_step_follows_the_law(packed, params):
    packed.set_params(**params)
    assert_follows_the_law(packed)


def test_static_friction_leaves_moving_grains_alone(packed):
    packed.step(30)
    state = packed.fields()
    packed.step(30)
    with_it = packed.field("velocity")
    packed.set_params(static_friction=0)
    packed.upload(**state)
    packed.step(30)
    np.testing.assert_array_equal(packed.field("velocity"), with_it)


def test_several_steps_from_rest(packed):
    packed.upload(velocity=np.zeros((COUNT, 3)))
    assert_follows_the_law(packed, steps=2, tolerance=2e-4)


def test_coincident_grains_only_rub(packed):
    packed.set_params(shear=0.5)
    packed.upload(position=np.full((COUNT, 3), 3))
    assert_follows_the_law(packed)


def test_a_lone_grain_slides_and_settles(create):
    session = create("grains", count=1)
    session.upload(position=np.array([[2, 0.55, 2]]), velocity=np.array([[1.5, 0, -0.5]]))
    assert_follows_the_law(session, steps=2000, tolerance=0.01)
    assert session.field("position")[0, 1] == pytest.approx(0.5 - 9.8 / 50000, abs=1e-6)


def test_static_friction_keeps_a_heap_from_creeping(create):
    session = create("grains", count=COUNT, params={"damping": 80, "wall_damping": 80}, dt=0.002)
    session.step(2500)
    assert session.get("/stats")["measures"]["height"] > 1.5
    heap, sinking = session.fields(), []
    assert np.mean(~heap["velocity"].any(axis=1)) > 0.25
    for static_friction in 0.9, 0:
        session.set_params(static_friction=static_friction)
        session.upload(**heap)
        session.step(300)
        sinking.append(np.median((heap["position"] - session.field("position"))[heap["position"][:, 1] > 1, 1]))
    assert abs(sinking[0]) < 1e-3 < 0.01 < sinking[1]


def test_measures(packed):
    state = widened(packed.fields())
    expected = {
        "kinetic_energy": np.mean(length(state["velocity"]) ** 2) / 2,
        "height": state["position"][:, 1].max(),
        "contacts": all_pairs(state["position"], 1)[0].sizes().mean(),
    }
    assert packed.get("/stats")["measures"] == pytest.approx(expected, rel=1e-5)
