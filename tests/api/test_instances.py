"""The instances model against float64."""

import numpy as np
import pytest

from imaging import sample
from reference import length, widened
from support import pick
from test_random import assert_fills_ball


def assert_step_matches(session):
    before, settings = widened(session.fields()), session.get()
    radius, wrap = pick(settings["params"], "radius", "wrap")
    session.step()
    after = session.fields()
    # Texture units round their weights to 8 bits.
    value = sample(before["noise"], np.abs(before["position"]) / radius, repeat=True)
    np.testing.assert_allclose(after["scale"], value**2, atol=0.02)
    x = before["position"] + 5 * before["velocity"] * settings["dt"]
    clear = np.abs(length(x)[:, 0] - radius) > 1e-4
    x = np.where(wrap and length(x) > radius, -before["position"], x)
    np.testing.assert_allclose(after["position"][clear], x[clear], atol=1e-4)
    for name in "velocity", "color":
        np.testing.assert_array_equal(after[name], before[name])


def test_the_start(create):
    session = create("instances")
    assert pick(session.get(), "count", "dt") == (8192, 0.02)
    start = widened(session.fields())
    assert_fills_ball(start["position"], 50)
    assert_fills_ball(start["velocity"], 1)
    assert (start["scale"] == 1).all()
    assert start["color"].min() >= 0 and start["color"].max() <= 1 and start["color"].std(axis=0).min() > 0.1
    noise = session.field("noise")
    assert noise.min() > 0 and noise.max() <= 1 and noise.std() > 0.1
    # It is as smooth across its edges as inside, and its channels differ.
    for axis in range(3):
        assert np.abs(noise - np.roll(noise, 1, axis)).max() < 0.15
        assert np.abs(noise[..., axis] - noise[..., axis - 1]).mean() > 0.1


@pytest.mark.parametrize("wrap", [True, False])
def test_steps_match(create, wrap):
    session = create("instances", count=2003, dt=0.5, params={"radius": 20, "wrap": wrap})
    assert_step_matches(session)
    session.step(50)
    assert_step_matches(session)
    if wrap:
        assert_fills_ball(session.field("position"), 20.0001)
        session.set_params(radius=5)
        session.step()
        assert length(session.field("position")).max() < 5.0001
    else:
        assert length(session.field("position")).max() > 100


def test_an_uploaded_texture_replaces_the_generated_one(create, rng):
    session = create("instances", count=2003)
    noise = rng.random((3, 5, 6, 3), np.float32)
    session.upload(noise=noise)
    assert_step_matches(session)
    session.reset()
    np.testing.assert_array_equal(session.field("noise"), noise)
