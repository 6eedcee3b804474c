"""The built-in models whose pictures are functions of time and the camera, against float64."""

import numpy as np
import pytest

from imaging import centres, frame
from reference import length, unit
from support import pick


def offsets(session):
    """Each pixel's offset from the picture's centre."""
    size = session.get()["size"]
    return centres(*size) - np.array(size) / 2


def assert_grey(session, expected, tolerance):
    np.testing.assert_allclose(session.field("picture")[..., :3], np.dstack([expected] * 3), atol=tolerance)
    np.testing.assert_allclose(frame(session), np.dstack([expected] * 3), atol=tolerance + 0.6 / 255)


@pytest.mark.parametrize("size", [[64, 41], [33, 90]])
def test_sphere_follows_the_camera(create, size):
    session = create("sphere", size=size)
    across = offsets(session) / size[0]
    height2 = 0.2**2 - length(across) ** 2
    normal = np.dstack([across, np.sqrt(height2.clip(0))]) / 0.2
    for eye in session.get()["camera"]["eye"], [0, 0, 3], [5, 0, 0], [1, -2, -3]:
        session.patch(camera={"eye": eye})
        assert_grey(session, np.where(height2[..., 0] < 0, 1, (normal @ unit(np.array(eye))) ** 2), 1e-4)


def rose(session):
    (lights, radius, glow), t = pick(session.get("/params"), "lights", "radius", "glow"), session.get()["time"]
    a = 2 * np.pi * np.arange(lights) / lights
    places = radius * np.sin(3 * a + t) * (np.sin(a + t) + 1j * np.cos(a + t))
    at = offsets(session) @ [1, 1j] * 10 / min(session.get()["size"])
    return np.minimum(1, (np.minimum(1, glow / np.maximum(np.abs(at[..., None] - places), 0.001)) ** 3).sum(axis=-1))


def test_rose_through_time(create):
    session = create("rose", size=[161, 100])
    assert pick(session.get("/params"), "lights", "radius", "glow") == (10, 4, 0.1)
    assert_grey(session, rose(session), 2e-3)
    for dt in 1 / 60, 98765.4:
        session.patch(dt=dt)
        session.step(7)
        assert_grey(session, rose(session), 2e-3)


def test_rose_with_other_lights(create):
    session = create("rose", size=[15, 21])
    session.step(20)
    for params in (
        {"lights": 1, "glow": 1.5},
        {"lights": 6, "glow": 0.5, "radius": 3},
        {"lights": 7},
        {"lights": 1000, "glow": 0.1},
        {"lights": 9999, "glow": 0.02},
        {"lights": 10000},
        {"lights": 3, "glow": 0.0005, "radius": 0},
    ):
        session.set_params(**params)
        assert rose(session).max() > 0.05
        assert_grey(session, rose(session), 2e-3)


def starfield(u, t, params, rng=None):
    """The colours. With `rng`, the angle and each fold are off by about as much as in float32."""

    def rounded(values, error):
        return values + error * rng.normal(size=values.shape) if rng else values

    depths, brightness, glow, halo = pick(params, "depths", "brightness", "glow", "halo")
    ux, uy, r = u[..., 0], u[..., 1], length(u)[..., 0]
    turn = t / 2 + 2.2 * (0.25 + 0.05 * np.sin(0.1 * t)) / (r + 0.07)
    turn = rounded(turn, 3e-7 * (1 + turn))
    big_s, big_c, s = np.cos(turn), np.tan(turn), 0.035 * np.arange(depths)[:, None, None]
    x, y = s * (ux * big_c + uy * big_s) + 0.22, s * (uy * big_c - ux * big_s) + 0.9
    p = np.stack([x, y, s - 1.9 - 0.1 * np.sin(1.13 * turn)])
    for _ in range(8):
        p = rounded(p, 2e-7)
        p = np.abs(p) / (p**2).sum(axis=0) - 0.659
    a, c = brightness * (p**2).sum(axis=(0, 1)), 0.175 * np.linalg.norm(p[:, -1], axis=0)

    def f(edge):
        share = np.minimum(r / edge, 1)
        return 1 - 3 * share**2 + 2 * share**3

    g = a * (1.8 + np.sin(13 * r + 0.5 - 0.2 * turn)) + glow * f(1)
    b = a * (1.5 + np.sin(13.5 * r + 2.2 - 0.3 * turn)) + glow * f(1)
    return np.dstack([c, 0.35 * (g + c), b]).clip(0, 1) + halo * f(0.6)[..., None]


def test_starfield(create, rng):
    session = create("starfield", size=[49, 27], dt=2.9)
    u = offsets(session) / 49
    for change in {}, {"grey": False}, {"brightness": 0.0005, "glow": 0.15, "halo": 0}, {"depths": 7}:
        session.set_params(**change)
        t, params = session.get()["time"], session.get("/params")
        # The folds magnify rounding at some pixels. Disturbed runs of the reference show by how much.
        runs = np.array([starfield(u, t, params, noise) for noise in (None, rng, rng, rng)])
        if params["grey"]:
            runs = (runs @ [0.499, 0.487, 0.014])[..., None]
        tolerance = 2e-4 + 10 * np.ptp(runs, axis=0)
        assert np.median(tolerance) < 2e-3
        assert (np.abs(session.field("picture")[..., :3] - runs[0]) < tolerance).mean() > 0.998
        session.step(2)


def ring(radius):
    """In each eighth of a circle, the pixel nearest to it in each row."""
    eighth = [(round(np.sqrt(radius**2 - y**2)), y) for y in range(radius + 1)]
    quarter = [point for x, y in eighth if y <= x for point in ((x, y), (y, x))]
    return np.array([(sx * x, sy * y) for x, y in quarter for sx in (1, -1) for sy in (1, -1)])


def assert_circles_are_drawn(session):
    size, (color, background) = session.get()["size"], pick(session.get("/params"), "color", "background")
    expected = np.tile(np.float32(background), (*size[::-1], 1))
    for centre, radius in zip(session.field("position")[:, :2], session.field("radius"), strict=True):
        pixels = centre.astype(int) + ring(int(radius))
        x, y = pixels[((pixels >= 0) & (pixels < size)).all(axis=1)].T
        expected[y, x] = color
    np.testing.assert_array_equal(session.field("picture")[..., :3], expected)


def test_circles_with_their_defaults(create):
    session = create("circles")
    assert pick(session.get(), "count", "size") == (320, [1024, 1024])
    start = session.fields()
    assert (start["radius"].min(), start["radius"].max()) == (10, 40)
    assert 95 < length(start["velocity"]).max() <= 100
    assert np.histogram2d(*start["origin"].T, bins=2, range=[[0, 1024]] * 2)[0].min() > 55
    assert_circles_are_drawn(session)


def test_circles_move_and_wrap(create):
    session = create("circles", size=[201, 150], count=60, seed=3, dt=0.25)
    session.upload(radius=np.arange(60))
    origin, velocity = (session.field(name).astype(np.float64) for name in ("origin", "velocity"))
    for dt in 0.25, 4096:
        session.patch(dt=dt)
        centre = (origin + velocity * session.step(9)["time"]) % [201, 150]
        np.testing.assert_allclose(session.field("position")[:, :2], centre, atol=1e-4)
        assert_circles_are_drawn(session)
        session.set_params(color=[0, 0.5, 0.25], background=[1, 0.75, 1])
        assert_circles_are_drawn(session)


def test_a_circle_is_a_closed_ring(create):
    session = create("circles", size=[90, 90], count=1, params={"color": [1, 1, 1], "background": [0, 0, 0]})
    session.upload(position=np.array([[45, 45, 0]]))
    for radius in range(10, 41):
        session.upload(radius=np.array([radius]))
        pixels = np.argwhere(session.field("picture")[..., 0])
        assert np.abs(length(pixels - 45) - radius).max() < 0.5
        turn = pixels[np.argsort(np.arctan2(*(pixels - 45).T))]
        assert np.abs(turn - np.roll(turn, 1, axis=0)).max() == 1
