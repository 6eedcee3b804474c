"""Pictures in colours of the client's choice, in place of the header's."""

import numpy as np
import pytest

from stream_client import Stream, StreamClosed
from support import IDLE_CODE, image_source, model_source, refused

SIZE = {"width": 120, "height": 40}
FIELDS = {"position": "vec3", "flow": "vec3", "rank": "int"}
VIEW = {"draw": "spheres", "size": 2, "camera": {"eye": [0, 0, 30], "target": [0, 0, 0], "fov": 8}}
ROW = """
void init(inout Particle p) {
    p.position.x = 4.0 * float(p.id) - 4.0;
    p.flow = vec3[](vec3(0, -12, 0), vec3(0, 3, 0), vec3(4, 0, 3))[p.id];
    p.rank = 20 - 10 * int(p.id);
}
void update(inout Particle p) {}
"""
PAINT_RED = "void vertex(Particle p, inout Vertex v) { v.color = vec3(1, 0, 0); }\n"
SHADE_RED = "vec3 shade(Surface s) { return vec3(1, 0, 0); }\n"


def row(code="", **view):
    return model_source(ROW + code, count=3, fields=FIELDS, view=VIEW | view)


def assert_same(picture, expected):
    assert expected.max() > 100
    assert np.abs(picture.astype(int) - expected).max() <= 2


def test_a_choice_looks_as_the_same_header_would_and_overrides_the_hooks(create):
    session, model = create(source=row(PAINT_RED + SHADE_RED)), create(source=row())
    before = session.frame(**SIZE)
    for choice in {"color": "flow", "colormap": "direction"}, {"color": "rank", "colormap": "ice", "range": [5, 15]}:
        model.put_source(row(**choice))
        assert_same(session.frame(**choice, **SIZE), model.frame(**SIZE))
    assert_same(model.frame(colormap="ember", **SIZE), session.frame(**choice | {"colormap": "ember"}, **SIZE))
    assert_same(session.frame(**SIZE), before)


def test_a_stream_is_steered_and_tells_the_fitted_range(create):
    session = create(source=row(color="rank", range=[-1, 1]))
    with Stream(session, format="jpeg", color="flow.y", **SIZE) as stream:
        assert stream.frame().header["scene"]["range"] == [-12, 3]
        for color, ends, brightest in ("flow", [3, 12], 0), ("id", [0, 2], 2), ("flow.y", [-12, 3], 1):
            stream.tell(color=color)
            frame = stream.frame()
            assert frame.header["scene"]["range"] == ends
            assert frame.pixels()[20, [22, 60, 98], 0].argmax() == brightest
        stream.tell(color=None)
        assert stream.frame().header["scene"]["range"] == [-1, 1]
        stream.tell(color="flow")
        stream.frame()
        session.put_source(model_source(IDLE_CODE))
        with pytest.raises(StreamClosed, match=r"1012 .*coloured by"):
            stream.frame()


def test_texels_take_any_image_of_their_size(create):
    code = "vec4 place(vec2 at) { return vec4(at, 0, 1); }\nvec4 warm(vec2 at) { return vec4(7.0 * at.x); }"
    images = {"other": {"size": [2, 2]}, "position": {}, "heat": {"channels": 1}}
    passes = [{"pixels": "place", "into": "position"}, {"pixels": "warm", "into": "heat"}]
    source = image_source(code, size=[4, 1], images=images, passes=passes, view={"texels": True})
    session = create(source=source)
    session.step(1)
    with Stream(session, format="jpeg", color="heat", **SIZE) as stream:
        assert stream.frame().header["scene"]["range"] == [3.5, 24.5]
    with refused("no_field", field="color"):
        session.frame(color="other")


def test_a_choice_that_does_not_suit_the_model_is_refused(create):
    session = create(source=row())
    with refused("no_field", field="color", suggestion="flow"):
        session.frame(color="flwo.x")
    for field, options in (
        *(("color", {"color": color}) for color in ("flow.w", "flow.", "flow.xy", "rank.x")),
        ("color", {"colormap": "ice"}),
        ("colormap", {"color": "flow.x", "colormap": "rgb"}),
        ("colormap", {"color": "rank", "colormap": "direction"}),
        ("range", {"color": "rank", "range": [1, 1]}),
    ):
        with refused("bad_value", field=field):
            session.frame(**options)
    with refused("no_field", field="color"), Stream(session, format="jpeg", color="heat"):
        pass
    with refused("bad_value", field="color"), Stream(session, format="u16", color="rank"):
        pass
