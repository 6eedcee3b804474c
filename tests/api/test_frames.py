"""A model's picture as a file and as a stream, and the settings that it follows."""

import numpy as np
import pytest

from bitmaps import opened
from stream_client import Stream
from support import RAMP, image_source, model_source, pick, refused, unchanged

FOLLOWER = image_source(
    """vec4 show(vec2 at) {
        float last = 0.0;
        for (int i = 0; i < params.loops; i++) last = fract(last + at.x);
        vec3 inputs = vec3(sim.pointer.position.x, sim.camera.eye.x, texelFetch(images.keys, ivec2(65, 0), 0).r);
        return vec4(at.y < 1.0 ? inputs : vec3(params.red, sim.dt, texture(images.tint, at).r), last);
    }""",
    params={"red": {"type": "float", "default": 0}, "loops": {"type": "int", "default": 0}},
    images={"keys": {"keyboard": True}, "tint": {"channels": 1}, "picture": {}},
    render=[{"pixels": "show", "into": "picture"}],
    dt=0.2,
)


def ramp(width, height, time=0.0):
    x, y = np.meshgrid(np.arange(width) + 0.5, np.arange(height)[::-1] + 0.5)
    return 255 * np.dstack([x / width, y / height, np.full_like(x, time)])


@pytest.fixture(scope="module")
def session(create_shared):
    return create_shared(source=RAMP, size=[161, 90])


@pytest.fixture(scope="module")
def particles(create_shared):
    return create_shared("tally.glsl")


@pytest.mark.parametrize(("extension", "format", "error"), [("png", "PNG", 0.6), ("jpg", "JPEG", 4)])
def test_a_frame_shows_its_step(session, extension, format, error):
    shown = session.step(7)
    reply = session.request("GET", f"/frame.{extension}")
    image = opened(reply.body)
    assert (image.format, image.mode, reply.headers["Shoal-Step"]) == (format, "RGB", str(shown["step"]))
    np.testing.assert_allclose(image, ramp(161, 90, shown["time"]), atol=error)


@pytest.mark.parametrize(
    ("options", "size"),
    [
        ({"width": 80}, (80, 45)),
        ({"height": 180}, (322, 180)),
        ({"width": 30, "height": 70}, (30, 70)),
        ({"width": 1}, (1, 1)),
    ],
)
def test_scaled_frames(session, options, size):
    np.testing.assert_allclose(session.frame(**options), ramp(*size, session.get()["time"]), atol=3)


def test_keeping_the_aspect_stops_at_the_largest_side(create):
    assert create(source=RAMP, size=[1, 2048]).frame(width=100).shape == (8192, 4, 3)


@pytest.mark.parametrize(
    ("query", "code"),
    [
        ("width=0", "bad_value"),
        ("height=8193", "bad_value"),
        ("width=1.5", "bad_value"),
        ("width=wide", "bad_value"),
        ("widht=8", "unknown_key"),
        ("width=8&width=9", "bad_request"),
    ],
)
def test_bad_sizes_of_frames(session, query, code):
    with refused(code):
        session.request("GET", f"/frame.png?{query}")
    with refused(code):
        session.request("GET", f"/stream?format=jpeg&{query}")


def test_what_a_model_lacks_is_named(session, particles):
    with refused("no_field") as error:
        Stream(session)
    assert "format=jpeg" in error["message"]
    with refused("bad_value", field="max_points"):
        Stream(session, format="jpeg", max_points=5)
    with refused("bad_value", field="width"):
        Stream(particles, width=5)


def test_the_jpeg_stream_follows_the_run(session):
    with Stream(session, format="jpeg") as whole, Stream(session, format="jpeg", height=45) as small:
        for steps in 0, 3:
            shown = session.step(steps)
            np.testing.assert_allclose(whole.frame(shown["step"]).pixels(), ramp(161, 90, shown["time"]), atol=6)
            frame = small.frame(shown["step"])
            assert pick(frame.header, "format", "width", "height", "time") == ("jpeg", 81, 45, shown["time"])
            np.testing.assert_allclose(frame.pixels(), ramp(81, 45, shown["time"]), atol=6)


def test_a_paused_picture_follows_each_change(create):
    session = create(source=FOLLOWER)
    assert session.get("/model")["inputs"] == ["pointer", "keys", "camera"]
    changes = [
        (lambda: session.set_params(red=1), [[255, 51, 0], [0, 0, 0]]),
        (lambda: session.patch(dt=0.4), [[255, 102, 0], [0, 0, 0]]),
        (lambda: session.upload(tint=np.full((1, 1), 0.6)), [[255, 102, 153], [0, 0, 0]]),
        (lambda: session.patch(pointer={"x": 0.8}), [[255, 102, 153], [204, 0, 0]]),
        (lambda: session.patch(camera={"eye": [0.2, 0, 5]}), [[255, 102, 153], [204, 51, 0]]),
        (lambda: session.patch(keys=[65]), [[255, 102, 153], [204, 51, 255]]),
    ]
    with Stream(session, format="jpeg", quality=100) as stream:
        stream.frame()
        for change, expected in changes:
            change()
            assert session.frame()[[0, -1], 0].tolist() == expected
            image = opened(bytes(stream.frame().payload))
            image.draft("L", image.size)
            np.testing.assert_allclose(image, session.frame() @ [0.299, 0.587, 0.114], atol=2)
    assert session.get()["step"] == 0


def test_input_that_a_model_ignores_brings_events_and_no_frame(session):
    assert session.get("/model")["inputs"] == []
    with Stream(session, format="jpeg") as stream:
        step = stream.frame().header["step"]
        session.patch(pointer={"x": 0.25, "down": True}, keys=[37, 38])
        shown = session.patch(pointer={"y": -2})
        assert pick(shown, "pointer", "keys") == ({"x": 0.25, "y": -2, "down": True}, [37, 38])
        assert stream.event("change")["keys"] == [37, 38]
        assert stream.event("change") == {"event": "change", "step": step, "pointer": shown["pointer"]}
        stream.event("session")
        assert not stream.has_data(0.1)


def test_an_uploaded_picture_stays_until_the_next_render(create):
    session = create(source=RAMP)
    session.upload(picture=np.ones((20, 48, 4)))
    assert (session.frame() == 255).all()
    session.patch(dt=0.5)
    np.testing.assert_allclose(session.frame(), ramp(48, 20), atol=0.6)


def test_a_cut_render_pauses_until_a_patch_recovers(create, on_gpu):
    session = create(source=FOLLOWER, size=[2, 2])
    shown = session.patch(params={"loops": 100_000, "red": 1})
    assert shown["status"] == "paused"
    assert shown["error"] is None if on_gpu else shown["error"]["code"] == "loop_cut"
    assert session.patch(params={"loops": 3})["error"] is None
    assert (session.step()["step"], session.frame()[0, 0, 0]) == (1, 255)


def test_count_and_size_go_with_what_the_model_has(create, session, particles):
    assert pick(session.get(), "count", "size", "alive") == (0, [161, 90], 0)
    assert pick(particles.get(), "size", "alive") == (None, particles.get()["count"])
    with refused("bad_value", field="count"):
        create(source=RAMP, count=5)
    with refused("bad_value", field="size"):
        create("tally.glsl", size=[4, 4])
    with refused("bad_value", field="count") as error:
        create(source=model_source(strands={"length": 4}), count=11)
    assert "is 12" in error["message"]


@pytest.mark.parametrize("size", [[0, 4], [4, 16385], [4], [4, 4, 4], [4.5, 4], 4, "4x4", None])
def test_bad_sizes_of_sessions(create, size):
    with refused("bad_value", field="size"):
        create(source=RAMP, size=size)


@pytest.mark.parametrize(
    ("change", "code", "field"),
    [
        ({"size": [4, 4]}, "unknown_key", "size"),
        ({"files": {}}, "unknown_key", "files"),
        ({"pointer": [0.5, 0.5]}, "bad_value", "pointer"),
        ({"pointer": {"x": 320}}, "bad_value", "pointer.x"),
        ({"pointer": {"x": 0.5, "down": 1}}, "bad_value", "pointer.down"),
        ({"pointer": {"z": 0}}, "unknown_key", "pointer.z"),
        ({"keys": 65}, "bad_value", "keys"),
        ({"keys": [65, 256]}, "bad_value", "keys[1]"),
        ({"keys": ["A"], "dt": 0.5}, "bad_value", "keys[0]"),
    ],
)
def test_bad_changes(session, change, code, field):
    with unchanged(session), refused(code, field=field):
        session.patch(**change)


def test_an_image_with_the_nearest_filter_stays_crisp(create):
    code = "vec4 pixel(vec2 at) { return vec4(mod(at.x + at.y, 2.0)); }"
    images, render = {"picture": {"filter": "nearest"}}, [{"pixels": "pixel"}]
    session = create(source=image_source(code, size=[2, 2], images=images, render=render))
    assert np.array_equal(session.frame(width=8)[..., 0], np.kron([[0, 255], [255, 0]], np.ones((4, 4))))
