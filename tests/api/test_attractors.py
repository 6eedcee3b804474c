"""The attractors model against float64."""

import numpy as np
import pytest

from reference import attractors_step, widened

COUNT = 4099
DEFAULTS = {"attractor_count": 4, "softening": 10, "decay": 0.0001, "respawn_radius": 150, "points": []}


def assert_steps_match(session, steps=1, tolerance=3e-5):
    """The tolerance allows for a GPU's sine, which can misplace an attractor by 5e-5."""
    settings, expected = session.get(), widened(session.fields())
    for step in range(steps):
        time = settings["time"] + step * settings["dt"]
        expected = attractors_step(expected, settings["params"], settings["dt"], time, settings["seed"])
    session.step(steps)
    for name, values in session.fields().items():
        np.testing.assert_allclose(values, expected[name], rtol=tolerance, atol=tolerance, err_msg=name)


def test_defaults(create):
    session = create("attractors").get()
    assert (session["count"], session["dt"], session["params"]) == (262144, 1.25, DEFAULTS)


@pytest.mark.parametrize("count", [1, 63, 65, COUNT])
def test_steps_match(create, count):
    session = create("attractors", count=count, seed=count)
    assert_steps_match(session)
    assert_steps_match(session, steps=30, tolerance=2e-4)
    session.step(500)
    assert_steps_match(session)


@pytest.mark.parametrize(
    "params",
    [
        {"attractor_count": 0},
        {"attractor_count": 64, "softening": 200},
        {"points": [[3, 0, 0, 2], [-4, 1, 2, -0.5]], "softening": 3},
        {"decay": 0.1},
        {"respawn_radius": 8},
        {"respawn_radius": 8, "decay": 0.1},
    ],
    ids=["none", "most", "listed", "dying", "leaving", "dying-and-leaving"],
)
def test_live_changes_of_parameters(create, params):
    session = create("attractors", count=COUNT, seed=2**32 - 1)
    session.step(5)
    session.patch(params=params, dt=2)
    assert_steps_match(session)
    assert_steps_match(session, steps=3, tolerance=1e-4)


def test_a_particle_on_an_attractor_feels_nothing(create):
    session = create("attractors", count=1, params={"points": [[1, 2, 3, 1]]})
    session.upload(position=np.array([[1, 2, 3]]), velocity=np.zeros((1, 3)))
    session.step(10)
    assert session.field("position").tolist() == [[1, 2, 3]]


@pytest.mark.parametrize("respawn_radius", [0, 150])
def test_far_particles(create, rng, respawn_radius):
    session = create("attractors", count=65, params={"respawn_radius": respawn_radius})
    session.upload(position=rng.normal(size=(65, 3)) * np.logspace(0, 30, 65)[:, None])
    assert_steps_match(session, steps=2)
