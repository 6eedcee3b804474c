"""The reaction model against float64."""

import numpy as np

from imaging import centres, frame
from reference import length

SIZE = [75, 46]


def gray_scott(chemicals, params, dt):
    u, v = np.moveaxis(chemicals.astype(np.float64), -1, 0)

    def laplacian(c):
        weights = np.array([[1, 4, 1], [4, -20, 4], [1, 4, 1]]) / 6
        return sum(weight * np.roll(c, np.subtract(at, 1), (0, 1)) for at, weight in np.ndenumerate(weights))

    for _ in range(params["iterations"]):
        du = params["diffusion_u"] * laplacian(u) - u * v**2 + params["feed"] * (1 - u)
        dv = params["diffusion_v"] * laplacian(v) + u * v**2 - (params["feed"] + params["kill"]) * v
        u, v = u + dt * du, v + dt * dv
    return np.dstack([u, v])


def test_steps_match(create, rng):
    session = create("reaction", size=SIZE)
    session.upload(chemicals=rng.random((*SIZE[::-1], 2)) * [1, 0.4])
    for params, dt in ({}, 1), ({"feed": 0.02, "kill": 0.05, "diffusion_u": 0.3, "iterations": 5}, 0.5):
        settings = session.patch(params=params, dt=dt)
        expected = session.field("chemicals")
        for _ in range(3):
            expected = gray_scott(expected, settings["params"], dt)
        session.step(3)
        np.testing.assert_allclose(session.field("chemicals"), expected, atol=2e-5)


def test_a_pattern_grows_and_lasts(create):
    session = create("reaction", size=[32, 32])
    session.step(200)
    covered = session.field("chemicals")[..., 1] > 0.2
    assert 0.25 < covered.mean() < 0.75
    brightness = frame(session).mean(axis=-1)
    assert brightness[covered].mean() > brightness[~covered].mean() + 0.15


def test_the_pointer_paints_unbroken_strokes(create):
    still = {"seeds": 0, "iterations": 1, "diffusion_u": 0, "diffusion_v": 0, "brush": 3.2}
    session = create("reaction", size=SIZE, params=still)
    session.patch(pointer={"x": 0.9, "y": 0.1})
    session.step()
    assert not session.field("chemicals")[..., 1].any()
    for pointer in {"x": 0.2, "y": 0.3, "down": True}, {"x": 0.7, "y": 0.8}, {"x": 0.1, "y": 0.9, "down": False}:
        session.patch(pointer=pointer)
        session.step()
    stroke = np.linspace([0.2, 0.3], [0.7, 0.8], 500) * SIZE
    distance = length(centres(*SIZE)[..., None, :] - stroke).min(axis=(-2, -1))
    clear = np.abs(distance - 3.2) > 0.01
    np.testing.assert_array_equal((session.field("chemicals")[..., 1] > 0)[clear], (distance < 3.2)[clear])
