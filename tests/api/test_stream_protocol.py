"""When the stream sends what: pacing, events, refusals and closing."""

import asyncio
import time
from contextlib import ExitStack

import aiohttp
import numpy as np
import pytest

from contract import CheckedClient
from daemon_process import TIMEOUT, Daemon
from stream_client import BINARY, Frame, Stream
from support import QUIET, await_step, frames_until_quiet, pick, refused


@pytest.fixture
def session(create):
    return create("tally.glsl")


@pytest.fixture(scope="module")
def idle(create_shared):
    return create_shared("tally.glsl")


def test_a_paused_session_sends_its_state_once(idle):
    with Stream(idle) as stream:
        assert pick(stream.receive(), "event", "session") == ("session", idle.get())
        assert pick(stream.receive().header, "seq", "step", "format") == (1, 0, "f32")
        assert not stream.has_data(QUIET)


def test_steps_uploads_and_resets_each_bring_a_frame(session):
    with Stream(session) as stream:
        stream.frame()
        session.step(5)
        assert np.all(stream.frame(5).positions()[:, 1] == 5)
        session.upload(position=np.full((67, 3), 9))
        assert np.all(stream.frame(5).positions() == 9)
        session.reset()
        assert np.all(stream.frame(0).positions()[:, 1] == 0)


def test_the_window_holds_frames_back_until_they_are_acknowledged(session):
    session.patch(paused=False)
    with Stream(session, window=3) as stream:
        assert [stream.frame().header["seq"] for _ in range(3)] == [1, 2, 3]
        assert frames_until_quiet(stream) == []
        stream.ack(2)
        assert [stream.frame().header["seq"] for _ in range(2)] == [4, 5]
        last = session.step(10)["step"]
        assert frames_until_quiet(stream) == []
        stream.ack(5)
        assert stream.frame(last).header["seq"] in (6, 7)


def test_fps_caps_one_client_and_not_the_others(session):
    session.patch(paused=False, rate=200)
    start = time.monotonic()
    with Stream(session, fps=5) as slow, Stream(session, fps=0.01) as slowest:
        for _ in range(4):
            slow.frame()
        assert time.monotonic() - start > 0.4
        session.patch(paused=True)
        assert len(frames_until_quiet(slowest)) == 1


def test_a_stalled_client_slows_nobody_and_ends_up_with_the_latest_state(create):
    # Frames of 2.4 MB soon fill the socket's buffers.
    session = create("tally.glsl", count=200_000, paused=False)
    with Stream(session) as stalled, Stream(session) as live:
        for _ in range(40):
            live.frame()
        await_step(session, 60)
        last = session.step()["step"]
        sent_to_live = live.frame(last).header["seq"]
        frame = stalled.frame(last)
        assert frame.header["seq"] < sent_to_live - 10
        np.testing.assert_array_equal(frame.positions(), session.field("position"))


def test_clients_that_vanish_in_mid_frame_leave_the_rest_alone(create):
    session = create("tally.glsl", count=200_000, paused=False)
    with Stream(session, max_points=10) as staying:
        for points in range(199_990, 200_000):
            with Stream(session, max_points=points) as leaving:
                leaving.event("session")
                assert leaving.has_data(TIMEOUT)
        last = session.step()["step"]
        assert np.all(staying.frame(last).positions()[:, 1] == last)


def test_many_clients_with_different_options(idle):
    with ExitStack() as stack:
        streams = {points: stack.enter_context(Stream(idle, max_points=points)) for points in range(1, 41)}
        for points, stream in streams.items():
            assert points / 2 <= stream.frame().header["count"] <= points


def test_the_limit_on_viewers(tmp_path):
    with Daemon(tmp_path) as own, ExitStack() as stack:
        session = CheckedClient(own.port, own.token()).create("crowded", "attractors", count=1)
        for _ in range(512):
            assert stack.enter_context(Stream(session)).has_data(TIMEOUT)
        with refused("too_many"):
            Stream(session)
        assert session.step()["step"] == 1


def test_change_events_give_their_step(session):
    camera = {"eye": [1, 2, 3], "target": [0, 0, 0], "fov": 50}
    session.step(4)
    with Stream(session) as stream:
        stream.frame()
        session.set_params(credit=9)
        change = stream.event("change")
        assert (change["step"], change["params"]["credit"]) == (4, 9)
        assert stream.event("session")["session"]["params"]["credit"] == 9
        session.step(2)
        session.patch(dt=2, camera=camera)
        assert stream.event("change") == {"event": "change", "step": 6, "dt": 2, "camera": camera}
        with refused("bad_value"):
            session.set_params(credit=1000)
        uploads = []
        for value in 1, 2, 1:
            session.upload(ticks=np.full(67, value))
            uploads.append(stream.event("change")["upload"])
        assert uploads[0] == uploads[2] != uploads[1]
        assert uploads[0]["field"] == "ticks"
        session.reset()
        assert stream.event("change")["reset"] is True


def test_session_events_follow_status_and_settings(session):
    with Stream(session) as stream:
        stream.frame()
        for change, shown in [({"rate": 5}, ("paused", 5)), ({"paused": False}, ("running", 5))]:
            session.patch(**change)
            assert pick(stream.event("session")["session"], "status", "rate") == shown
        assert {event["event"] for event in stream.events} == {"session"}


def test_a_client_far_behind_on_changes_still_learns_the_last_values(create):
    session = create("tally.glsl", count=2_000_000)
    with Stream(session) as stream:
        stream.event("session")
        assert stream.has_data(TIMEOUT)  # The frame is too large for the socket, so events queue up behind it.
        for credit in range(-100, 1):
            session.set_params(credit=credit)
        while stream.event("session")["session"]["params"]["credit"] != 0:
            pass
    credits = [event["params"]["credit"] for event in stream.events if event["event"] == "change"]
    assert credits == sorted(credits)
    assert credits[-64:] == list(range(-63, 1))


@pytest.mark.parametrize(
    ("options", "code", "details"),
    [
        ({"format": "f64"}, "bad_value", {"field": "format"}),
        ({"fps": 0}, "bad_value", {"field": "fps", "min": 0.01, "max": 240}),
        ({"fps": "nan"}, "bad_value", {"field": "fps"}),
        ({"window": 65}, "bad_value", {"field": "window", "min": 1, "max": 64}),
        ({"window": "2x"}, "bad_value", {"field": "window"}),
        ({"max_points": 0}, "bad_value", {"field": "max_points"}),
        ({"field_bits": 16}, "bad_value", {"field": "field_bits"}),
        ({"field_bits": ""}, "bad_value", {"field": "field_bits"}),
        ({"fields": "pair,tiks"}, "no_field", {"suggestion": "ticks"}),
        ({"fromat": "u16"}, "unknown_key", {"suggestion": "format"}),
    ],
    ids=str,
)
def test_bad_options(idle, options, code, details):
    with refused(code, **details):
        Stream(idle, **options)


def test_a_plain_get_is_told_to_upgrade(idle):
    with refused("upgrade_required"):
        idle.get("/stream")


@pytest.mark.parametrize(
    ("message", "code"),
    [
        ((b"hello",), 1008),
        ((b'{"ack": 2}',), 1008),
        ((b'{"ack": "1"}',), 1008),
        ((b'{"paused": false}',), 1008),
        ((b'{"ack": 1}', BINARY), 1008),
        ((b'{"ack": 1}'.ljust(1025),), 1009),
    ],
    ids=["text", "unsent-frame", "string", "command", "binary", "long"],
)
def test_bad_messages_close_the_stream(idle, message, code):
    with Stream(idle, window=1) as stream:
        stream.frame()
        stream.send(*message)
        assert stream.close_code() == code


def test_deleting_the_session_closes_the_stream(session):
    with Stream(session) as stream:
        stream.frame()
        session.delete()
        assert stream.close_code() == 1001


def test_an_upgrade_on_a_kept_alive_connection(api, idle):
    connection = api.connect()
    api.request("GET", "/healthz", connection=connection)
    socket = connection.sock
    api.request("GET", idle.path, connection=connection)
    with Stream(idle, connection) as stream:
        assert connection.sock is socket
        assert stream.frame().header["count"] == 67


def test_a_stock_websocket_library_can_watch(api, daemon, create):
    session = create("tally.glsl", count=100_000)

    async def watch():
        async with (
            aiohttp.ClientSession(headers=api.headers) as http,
            http.ws_connect(f"{daemon.url}{session.path}/stream", compress=15) as socket,
        ):
            await socket.ping()
            return await socket.receive_json(), await socket.receive_bytes()

    event, message = asyncio.run(asyncio.wait_for(watch(), TIMEOUT))
    api.inspect_message("Event", event)
    np.testing.assert_array_equal(Frame.parse(memoryview(message)).positions(), session.field("position"))
