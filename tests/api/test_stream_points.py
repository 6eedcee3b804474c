"""Streams of points that are no fixed list of particles: a population, strands, and an image's texels."""

import numpy as np
import pytest

from stream_client import Stream
from support import image_source, model_source, pick, refused

NUMBERED = "void init(inout Particle p) { p.position = vec3(p.id, 1, 2); p.heat = float(p.id); }\n"
FIELDS = {"position": "vec3", "heat": "float"}
TEXELS = image_source(
    "vec4 place(vec2 at) { return vec4(at, 3, 4); }\nvec4 warm(vec2 at) { return vec4(at.x * at.y); }",
    images={"position": {"init": "place"}, "heat": {"channels": 1, "init": "warm"}, "small": {"size": [2, 2]}},
    view={"texels": True, "draw": "points"},
)


@pytest.fixture(scope="module")
def dying(create_shared):
    code = NUMBERED + "void update(inout Particle p) { if (p.id % 3u == sim.step) die(); }"
    return create_shared(source=model_source(code, fields=FIELDS, population={}), count=3000)


@pytest.mark.parametrize(
    "options", [{}, {"format": "u16", "field_bits": 8}, {"max_points": 100}, {"format": "packed"}], ids=str
)
def test_a_population_down_to_nobody_and_back(dying, options):
    dying.reset()
    with Stream(dying, fields="id,heat", **options) as stream:
        for step in 1, 2, 3:
            dying.step()
            frame, living = stream.frame(step), np.flatnonzero(np.arange(3000) % 3 >= step)
            ids = frame.field("id")
            assert frame.header["total"] == len(living)
            assert len(ids) == pytest.approx(
                len(living) * options.get("max_points", 3000) / 3000, abs=15 * ("max_points" in options)
            )
            in_order = np.sort(ids) if options.get("format") == "packed" else ids
            np.testing.assert_array_equal(in_order, np.intersect1d(ids, living))
            np.testing.assert_allclose(frame.positions()[:, 0], ids, atol=frame.header.get("max_error", 0))
            np.testing.assert_allclose(frame.field("heat"), ids, atol=6 if "field_bits" in options else 0)
        assert len(frame.payload) == 0
        dying.reset()
        assert stream.frame(0).header["total"] == 3000


def test_strands_are_picked_whole(create):
    source = model_source(NUMBERED + "void update(inout Particle p) {}", fields=FIELDS, strands={"length": 4})
    session = create(source=source, count=400)
    for most, strands in (43, 10), (1, 1), (1000, 100):
        with Stream(session, max_points=most, fields="id") as stream:
            frame = stream.frame()
            ids = frame.field("id").reshape(strands, 4)
            np.testing.assert_array_equal(ids, ids[:, :1] // 4 * 4 + np.arange(4))
            np.testing.assert_array_equal(frame.positions()[:, 0], ids.ravel())


def test_texels_are_points(create):
    session = create(source=TEXELS)
    position, heat = session.field("position").reshape(-1, 4), session.field("heat").ravel()
    for most in 960, 96:
        with Stream(session, fields="heat,id,position", max_points=most) as stream:
            frame = stream.frame()
            ids = frame.field("id")
            assert pick(frame.header, "count", "total") == (most, 960)
            np.testing.assert_array_equal(ids // (960 // most), np.arange(most))
            np.testing.assert_array_equal(frame.positions(), position[ids, :3])
            np.testing.assert_array_equal(frame.field("position"), position[ids])
            np.testing.assert_array_equal(frame.field("heat"), heat[ids])
    session.upload(heat=np.zeros((2, 2)))
    with Stream(session, fields="heat") as stream:
        assert stream.frame().header["fields"] == []
    with refused("no_field"):
        Stream(session, fields="small")
