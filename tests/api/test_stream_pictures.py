"""What `jpeg` and `vp8` frames show, and how a viewer steers them."""

import json
import time

import numpy as np
import pytest
from PIL import JpegImagePlugin

from bitmaps import opened
from contract import CheckedClient
from imaging import subsampled
from rest_client import Session
from stream_client import BINARY, Stream
from support import IDLE_CODE, RAMP, frames_until_quiet, image_source, model_source, pick, refused

both_formats = pytest.mark.parametrize("format", ["jpeg", "vp8"])
SMALL = {"width": 96, "height": 64}
FRONT = {"eye": [0, 0, 9], "target": [0, 0, 0], "fov": 40}
SIDE = {"eye": [7, 3, 0], "target": [0, 0.5, 0], "fov": 50}
BALLS = model_source(
    "void init(inout Particle p) { p.position = 2.5 * random_in_ball(); }\n"
    "void update(inout Particle p) { p.position.x += 0.001; }\n",
    count=12,
    view={"draw": "spheres", "size": 1.2, "color": "position", "colormap": "direction", "camera": FRONT},
)
BARS = image_source(
    "vec4 pixel(vec2 at) { return vec4((ivec3(at.x / 16.0) >> ivec3(0, 1, 2)) & 1, 1.0); }", size=[128, 16]
)


@pytest.fixture(scope="module")
def balls(create_shared):
    return create_shared(source=BALLS)


@pytest.fixture(scope="module")
def drift(create_shared):
    return create_shared("drift.glsl")


def error_of(frame, reference):
    return np.abs(frame.pixels() - reference.astype(float)).mean()


def frame_with(stream, **expected):
    while pick((frame := stream.frame()).header, *expected) != tuple(expected.values()):
        pass
    return frame


@both_formats
@pytest.mark.parametrize("size", [(160, 96), (161, 97), (75, 43), (1, 1), (2, 3), (4096, 17)], ids=str)
def test_frames_of_any_size_show_what_the_png_does(drift, format, size):
    options = dict(zip(("width", "height"), size, strict=True))
    with Stream(drift, format=format, **options) as stream:
        frame = stream.frame()
        reference = drift.frame(**options)
        assert pick(frame.header, "width", "height", "key") == (*size, True)
        assert frame.pixels().shape == reference.shape
        assert error_of(frame, subsampled(reference)) < (2.5 if min(size) > 50 else 6)
        assert np.abs(frame.pixels() - subsampled(reference)).max() < 25


def test_a_picture_that_goes_through_the_device_in_bands(drift):
    size = {"width": 4091, "height": 1027}
    with Stream(drift, format="jpeg", quality=95, **size) as stream:
        assert np.abs(stream.frame().pixels() - drift.frame(**size).astype(np.int16)).max() < 8


def test_the_matrix_and_ranges_are_as_stated(create):
    """The figures are BT.601's for black, red, green, yellow, blue, magenta, cyan and white."""
    bars = create(source=BARS)
    with Stream(bars, format="vp8") as video, Stream(bars, format="jpeg", quality=100) as stills:
        y, cb, cr = video.frame().planes
        np.testing.assert_allclose(y[8, 8::16], [16, 81, 145, 210, 41, 106, 170, 235], atol=1)
        np.testing.assert_allclose(cb[4, 4::8], [128, 90, 54, 16, 240, 202, 166, 128], atol=1)
        np.testing.assert_allclose(cr[4, 4::8], [128, 240, 34, 146, 110, 222, 16, 128], atol=1)
        frame = stills.frame()
        assert JpegImagePlugin.get_sampling(opened(bytes(frame.payload))) == 2
        np.testing.assert_allclose(frame.pixels()[8, 8::16], bars.frame()[8, 8::16], atol=2)


def test_an_image_too_large_for_vp8_is_scaled_down(create):
    with Stream(create(source=RAMP, size=[8192, 4]), format="vp8") as stream:
        assert stream.frame().pixels().shape == (2, 4096, 3)


@both_formats
def test_a_viewer_steers_its_own_camera_while_paused(daemon, balls, format):
    guest = Session(CheckedClient(daemon.port, daemon.token("view-token")), balls.name)
    before = balls.get()
    front, side = balls.frame(**SMALL), balls.frame(camera=SIDE, **SMALL)
    with Stream(balls, format=format, **SMALL) as other, Stream(guest, format=format, **SMALL) as stream:
        for frame in other.frame(), stream.frame():
            assert frame.header["camera"] == FRONT and frame.header["scene"]["form"] == "spheres"
            assert error_of(frame, front) < 4 < error_of(frame, side) / 2
        frames_until_quiet(other)
        stream.tell(camera=SIDE)
        assert error_of(frame_with(stream, camera=SIDE), side) < 4
        stream.tell(camera={"fov": 20})
        frame_with(stream, camera=SIDE | {"fov": 20})
        stream.tell(camera=None)
        assert error_of(frame_with(stream, camera=FRONT), front) < 4
        assert not other.has_data(0)
    assert balls.get() == before


@both_formats
def test_viewers_without_a_camera_follow_the_sessions(balls, format):
    with Stream(balls, format=format, **SMALL) as follower, Stream(balls, format=format, camera=FRONT, **SMALL) as own:
        follower.frame()
        assert own.frame().header["camera"] == FRONT
        try:
            balls.patch(camera=SIDE)
            frame = frame_with(follower, camera=SIDE)
            assert error_of(frame, balls.frame(**SMALL)) < 4
            assert frame.header["key"] == (format == "jpeg")
            assert own.frame().header["camera"] == FRONT
        finally:
            balls.patch(camera=FRONT)


def test_the_look_is_the_viewers_own(balls):
    with Stream(balls, format="jpeg", size=0.5, **SMALL) as stream:
        small = stream.frame().pixels()
        assert np.abs(small - balls.frame(size=0.5, **SMALL).astype(float)).mean() < 4
        stream.tell(size=None)
        plain = stream.frame().pixels()
        stream.tell(brightness=0.2)
        dim = stream.frame().pixels()
    assert (small.max(axis=2) > 80).sum() < (plain.max(axis=2) > 80).sum() / 2
    assert dim.mean() < 0.8 * plain.mean()


@both_formats
def test_the_size_changes_without_reconnecting(drift, format):
    with Stream(drift, format=format) as stream:
        stream.frame()
        for change, size in ({"width": 81}, (81, 49)), ({"height": 200}, (81, 200)), ({"width": None}, (333, 200)):
            stream.tell(**change)
            frame = frame_with(stream, width=size[0], height=size[1])
            assert frame.header["key"]
            assert error_of(frame, drift.frame(width=size[0], height=size[1])) < 4


def test_quality_changes_without_reconnecting(balls):
    with Stream(balls, format="jpeg", quality=10, **SMALL) as stream:
        coarse = len(stream.frame().payload)
        stream.tell(quality=98)
        assert len(stream.frame().payload) > 2 * coarse
    assert len(balls.request("GET", "/frame.jpg?width=96&quality=10").body) < 2 * coarse


def measured_bitrate(stream):
    """Over a second, after half a second in which the encoder adapts."""
    start, bits = stream.frame().header["sent_ms"], 0
    while (elapsed := (frame := stream.frame()).header["sent_ms"] - start) < 1500:
        assert not frame.header["key"]
        bits += 8 * len(frame.payload) * (elapsed > 500)
    return bits


def test_vp8_keeps_its_bitrate(create):
    session = create("drift.glsl", params={"noise": 0.15}, paused=False)
    with Stream(session, format="vp8", bitrate=1_200_000, fps=30) as stream:
        assert 600_000 < measured_bitrate(stream) < 1_800_000
        stream.tell(bitrate=200_000)
        assert measured_bitrate(stream) < 400_000


def test_vp8_is_sharpened_once_after_a_pause(create):
    session = create("drift.glsl", params={"noise": 0.4}, paused=False)
    with Stream(session, format="vp8", bitrate=50_000) as stream:
        for _ in range(10):
            stream.frame()
        last = session.step()["step"]
        reference = subsampled(session.frame())
        assert error_of(stream.frame(last), reference) > 8
        while error_of(frame := stream.frame(last), reference) > 8:
            pass
        assert error_of(frame, reference) < 2.5 and not frame.header["key"]
        assert frames_until_quiet(stream, 0.4) == []


@both_formats
def test_a_key_frame_comes_when_asked_for(create, format):
    session = create("drift.glsl")
    with Stream(session, format=format) as stream:
        stream.frame()
        stream.frame(session.step()["step"])
        stream.tell(key=True)
        assert frame_with(stream, key=True).header["step"] == 1


@both_formats
def test_a_flood_of_moves_costs_a_render_a_period_and_one_encoder(balls, format):
    with Stream(balls, format=format, fps=10, **SMALL) as stream:
        stream.frame()
        before, start = balls.get("/stats")["pictures"], time.monotonic()
        for i in range(500):
            stream.tell(camera=(camera := SIDE | {"eye": [7, 3, i]}))
            time.sleep(0.001)
        frame_with(stream, camera=camera)
        after = balls.get("/stats")["pictures"]
        assert 2 <= after["drawn"] - before["drawn"] <= 10 * (time.monotonic() - start) + 2
        assert pick(after, "key_frames", "encoders") == pick(before, "key_frames", "encoders")


def test_pace_and_window_change_and_pings_are_answered(create):
    with Stream(create("tally.glsl", paused=False), fps=0.01) as stream:
        first = stream.frame().header
        assert first["sent_ms"] >= first["cost_ms"] > 0
        stream.tell(fps=None, window=3, ping=1.5)
        pong = stream.event("pong")
        assert pong["ping"] == 1.5 and pong["sent_ms"] >= first["sent_ms"]
        assert [stream.frame().header["seq"] for _ in range(2)] == [2, 3]
        assert frames_until_quiet(stream) == []
        stream.tell(window=None)
        assert stream.frame().header["seq"] == 4


@pytest.mark.parametrize(
    ("options", "field"),
    [
        ({"format": "h264"}, "format"),
        ({"format": "vp8", "width": 4097}, "width"),
        ({"format": "vp8", "bitrate": 10**12}, "bitrate"),
        ({"format": "vp8", "quality": 50}, "quality"),
        ({"format": "jpeg", "bitrate": 10**6}, "bitrate"),
        ({"format": "jpeg", "quality": 0}, "quality"),
        ({"format": "jpeg", "size": -1}, "size"),
        ({"format": "jpeg", "camera": "0,0,5"}, "camera"),
        ({"format": "jpeg", "camera": {"eye": [0, 0, 0]}}, "camera"),
        ({"format": "jpeg", "camera": {"fov": 180}}, "camera.fov"),
        ({"format": "u16", "camera": SIDE}, "camera"),
    ],
    ids=str,
)
def test_bad_options(balls, options, field):
    with refused("bad_value", field=field):
        Stream(balls, **options)


def test_bad_messages_are_named_and_cost_the_others_nothing(balls):
    cases = [
        ("vp8", {"camera": {"eye": [1, 2, 3], "target": [1, 2, 3]}}, "eye on its target"),
        ("vp8", {"camera": {"eye": [1e300, 0, 0]}}, "camera.eye"),
        ("vp8", {"camra": None}, 'did you mean "camera"'),
        ("vp8", {"height": 5000}, "height must be a whole number from 1 to 4096"),
        ("vp8", {"fps": 1e9}, "fps"),
        ("vp8", {"quality": 5}, "quality doesn't apply"),
        ("vp8", {"key": 1}, "key"),
        ("vp8", {"ack": None}, "ack"),
        ("vp8", {"width": "\N{FISH}" * 40}, "width"),
        ("vp8", {"format": "jpeg"}, "format"),
        ("vp8", [], "object"),
        ("f32", {"camera": SIDE}, "camera doesn't apply"),
        ("f32", {"key": True}, "key doesn't apply"),
    ]
    messages = [(format, (json.dumps(value, ensure_ascii=False).encode(),), text) for format, value, text in cases]
    messages += [("vp8", (b'{"camera": \xff',), "invalid JSON"), ("vp8", (b'{"key": true}', BINARY), "binary")]
    with Stream(balls, format="vp8", **SMALL) as other:
        other.frame()
        frames_until_quiet(other)
        for format, message, reason in messages:
            with Stream(balls, format=format, **(SMALL if format == "vp8" else {})) as stream:
                stream.frame()
                stream.send(*message)
                closed = stream.closing()
                assert closed.code == 1008 and reason in closed.reason
        assert not other.has_data(0)


def test_a_picture_that_doesnt_fit_the_device_closes_only_its_stream(balls, on_gpu):
    with Stream(balls, format="jpeg", **SMALL) as other, Stream(balls, format="jpeg", **SMALL) as stream:
        other.frame()
        stream.tell(width=8192, height=8192)
        if on_gpu:
            assert opened(bytes(frame_with(stream, width=8192).payload)).size == (8192, 8192)
        else:
            closed = stream.closing()
            assert closed.code == 1013 and "8192 x 8192 doesn't fit" in closed.reason
            with refused("does_not_fit"):
                balls.frame(width=8192)
        other.tell(camera=SIDE)
        assert error_of(frame_with(other, camera=SIDE), balls.frame(camera=SIDE, **SMALL)) < 4


def test_new_source_changes_the_pictures_or_ends_them(create):
    session = create("drift.glsl", size=[240, 240], params={"noise": 1}, paused=False)
    with Stream(session, format="vp8", width=160) as video, Stream(session, format="jpeg", width=160) as stills:
        video.frame()
        session.put_source(BALLS)
        for stream in video, stills:
            assert frame_with(stream, height=90, key=True).header["scene"]["form"] == "spheres"
        session.put_source(model_source(IDLE_CODE, view={"draw": "none"}))
        assert (video.close_code(), stills.close_code()) == (1012, 1012)
