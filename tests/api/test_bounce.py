"""The bounce model against float64."""

import numpy as np
import pytest

from reference import length, unit
from stream_client import Stream

SIZE = [33, 31]


def spheres_at(params, time):
    """Each one's centre, radius and velocity."""
    for i, (*centre, radius) in enumerate(params["colliders"]):
        turn = params["sway"] * np.exp(1j * (params["sway_rate"] * time + 2.4 * i))
        rate = 1j * params["sway_rate"] * turn
        yield np.add(centre, [turn.real, 0, turn.imag]), radius, np.array([rate.real, 0, rate.imag])


def rebound(x, v, normal, depth, carried, params):
    closing = -((v - carried) * normal).sum(axis=-1, keepdims=True)
    impulse = (depth > 0) * closing.clip(0) * (1 + params["restitution"])
    slide = v - carried + closing * normal
    braking = np.minimum(length(slide), params["friction"] * impulse)
    return x + depth.clip(0) * normal, v + impulse * normal - braking * unit(slide)


def bounce_step(x, v, params, dt, time):
    """Also returns each particle's depth in each solid."""
    v = v + np.array(params["gravity"]) * dt
    x = x + v * dt
    depths = []
    for centre, radius, carried in spheres_at(params, time + dt):
        depths.append(radius + params["diameter"] / 2 - length(x - centre))
        x, v = rebound(x, v, unit(x - centre), depths[-1], carried, params)
    depths.append(params["diameter"] / 2 - x[..., 1:2])
    return *rebound(x, v, np.array([0, 1, 0]), depths[-1], 0, params), np.dstack(depths)


def state(session):
    return [session.field(name).astype(np.float64) for name in ("position", "velocity")]


@pytest.mark.parametrize("half", [False, True], ids=["float", "half"])
def test_steps_match(create, rng, half):
    session = create("bounce", size=SIZE, params={"recycle": 0, "half_precision": half})
    session.step(40)
    shape = (*SIZE[::-1], 3)
    for params in {}, {"colliders": [[1, 2, 0, 1.5]], "restitution": 1, "friction": 0.05, "gravity": [3, -2, 1]}:
        settings = session.patch(params=params)
        session.upload(position=rng.uniform([-3, -0.2, -1], [3, 4, 1], shape), velocity=rng.normal(0, 3, shape))
        *expected, depths = bounce_step(*state(session), settings["params"], settings["dt"], settings["time"])
        assert (depths > 0).sum(axis=(0, 1)).min() > 20
        session.step()
        clear = np.abs(depths).min(axis=-1) > 1e-4
        for values, wanted in zip(state(session), expected, strict=True):
            np.testing.assert_allclose(values[clear], wanted[clear], rtol=2**-10 * half, atol=3e-4)
            assert (values == values.astype(np.float16)).all() == half


@pytest.mark.parametrize("half", [False, True], ids=["float", "half"])
def test_the_rain_goes_on_and_stays_outside_the_scene(create, half):
    session = create("bounce", size=SIZE, params={"half_precision": half})
    settings = session.step(1000)
    x, v = state(session)
    assert x[..., 1].min() > 0.034 and length(x).max() < 60
    for centre, radius, _ in spheres_at(settings["params"], settings["time"]):
        assert length(x - centre).min() > radius + 0.03
    assert 0.2 < (x[..., 1] > 1).mean() < 0.8 and length(v).mean() > 2


def test_without_recycling_the_beads_come_to_rest(create):
    session = create("bounce", size=[8, 8], params={"recycle": 0, "colliders": []})
    session.step(1200)
    x, v = state(session)
    np.testing.assert_allclose(x[..., 1], 0.035, atol=1e-6)
    assert length(v).max() < 9.8 / 60


def test_the_texels_stream_as_points(create):
    session = create("bounce")
    session.step(3)
    assert session.field("position").shape == (128, 128, 3)
    with Stream(session, format="f32", fields="velocity") as stream:
        frame = stream.frame()
    np.testing.assert_array_equal(frame.positions(), session.field("position").reshape(-1, 3))
    np.testing.assert_array_equal(frame.field("velocity"), session.field("velocity").reshape(-1, 3))
