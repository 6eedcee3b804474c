"""Many viewers of one session: what they share, and what a slow or stalled one costs."""

import os
import re
import select
import signal
import socket
import time
from contextlib import ExitStack
from pathlib import Path

import numpy as np
import pytest

from daemon_process import TIMEOUT, wait_for
from imaging import subsampled
from stream_client import Frame, Stream
from support import frames_until_quiet, refused

SIDE = {"eye": [7, 3, 0], "target": [0, 0, 0], "fov": 50}


def pictures(session):
    return session.get("/stats")["pictures"]


def narrow_connection(session):
    """With a small receive buffer, so that what its client doesn't read waits in the daemon."""
    connection = session.client.connect()
    connection.sock = socket.socket()
    connection.sock.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 16384)
    connection.sock.settimeout(connection.timeout)
    connection.sock.connect((connection.host, connection.port))
    return connection


def assert_shows_the_end(stream, session):
    """A frame that was decoded from the wrong ones before it would be far off, and stay so."""
    step, reference = session.get()["step"], subsampled(session.frame())
    while np.abs(stream.frame(step).pixels() - reference).mean() > 2.5:
        pass


@pytest.mark.parametrize("format", ["jpeg", "vp8"])
def test_viewers_share_a_render_until_one_moves_and_again_when_it_is_back(create, format):
    session = create("attractors", count=500)

    def renders_for_a_step():
        before, step = pictures(session)["drawn"], session.step()["step"]
        headers = [stream.frame(step).header for stream in streams]
        return pictures(session)["drawn"] - before, [header["key"] for header in headers[1:]]

    with ExitStack() as stack:
        # At this bitrate no frame is coarse, so none is drawn again.
        options = {"format": format, "width": 64} | ({"bitrate": 10**8} if format == "vp8" else {})
        streams = [stack.enter_context(Stream(session, **options, **extra)) for extra in ({}, {"size": 1.0}) * 4]
        assert len({bytes(stream.frame().payload) for stream in streams}) == 1
        assert pictures(session)["drawn"] == 1
        keys = [format == "jpeg"] * 7
        assert renders_for_a_step() == (1, keys)
        for x in range(1, 5):
            streams[0].tell(camera=SIDE | {"eye": [x, 3, 0]})
            header = streams[0].frame().header
            assert (header["camera"]["eye"][0], header["key"]) == (x, x == 1 or format == "jpeg")
        assert renders_for_a_step() == (2, keys)
        streams[0].tell(camera=None)
        streams[0].frame()
        time.sleep(0.3)
        renders_for_a_step()
        frames_until_quiet(streams[1], 0.1)
        assert renders_for_a_step()[0] == 1
        assert pictures(session)["encoders"] == (format == "vp8")
    wait_for(lambda: pictures(session)["encoders"] == 0)


def test_a_joiner_starts_at_a_key_frame_and_a_slow_viewer_costs_the_others_none(create):
    session = create("drift.glsl", params={"noise": 0.1}, paused=False)
    with Stream(session, format="vp8") as fast:
        assert [fast.frame().header["key"] for _ in range(10)] == [True] + [False] * 9
        with Stream(session, format="vp8", window=1) as slow:
            first = slow.frame().header
            assert first["key"]
            while not (header := fast.frame().header)["key"]:
                pass
            assert header["step"] == first["step"]
            slow_keys = []
            for seq in range(1, 5):
                assert not any(fast.frame().header["key"] for _ in range(20))
                slow.ack(seq)
                header = slow.frame().header
                slow_keys.append(header["key"])
            assert slow_keys[0] and not any(slow_keys[1:])
            assert header["step"] > first["step"] + 50
            session.step()
            slow.tell(window=None)
            for stream in fast, slow:
                assert_shows_the_end(stream, session)


def test_more_laggards_than_encoders_all_end_on_the_last_step(create):
    session = create("drift.glsl", params={"noise": 0.1}, paused=False)
    with ExitStack() as stack:
        fast, *slow = (stack.enter_context(Stream(session, format="vp8", window=w)) for w in [64] + [1] * 8)

        def keys_in(seconds, acknowledging):
            keys, end = 0, time.monotonic() + seconds
            while time.monotonic() < end:
                header = fast.frame().header
                fast.ack(header["seq"])
                keys += header["key"]
                for stream in acknowledging if header["seq"] % 20 == 0 else []:
                    while stream.has_data(0):
                        if isinstance(frame := stream.receive(), Frame):
                            stream.ack(frame.header["seq"])
                            break
            return keys

        keys_in(0.7, [])
        assert keys_in(2, slow) <= 2
        assert pictures(session)["encoders"] == 4
        session.step()
        for stream in fast, *slow:
            stream.tell(window=None)
            assert_shows_the_end(stream, session)


def test_a_slow_link_without_a_window_stays_close_behind(create):
    """Frames of 12 kB come at 60 a second, and are read at 25. The kernel would queue megabytes of them."""
    session = create("tally.glsl", count=1000, paused=False)
    with Stream(session, narrow_connection(session)) as stream:
        for _ in range(30):
            time.sleep(0.04)
            seq = stream.frame().header["seq"]
        assert stream.frame(session.step()["step"]).header["seq"] - seq < 12


def test_a_stalled_viewer_costs_no_renders(create):
    session = create("drift.glsl", params={"noise": 1}, paused=False)
    with Stream(session, narrow_connection(session), format="jpeg"):
        wait_for(lambda: session.get()["step"] > 40)
        assert 1 <= pictures(session)["drawn"] < 15


def footprint(pid):
    """Megabytes of memory, and descriptors."""
    status = Path(f"/proc/{pid}/status").read_text()
    kilobytes = sum(int(size) for size in re.findall(r"Rss(?:Anon|Shmem):\s*(\d+)", status))
    return kilobytes / 1000, len(os.listdir(f"/proc/{pid}/fd"))


def drain(sockets, size):
    """Reads until each has given that many bytes."""
    received, buffer = dict.fromkeys(sockets, 0), bytearray(1 << 20)
    while min(received.values()) < size:
        ready = select.select(sockets, [], [], TIMEOUT)[0]
        assert ready
        for each in ready:
            count = each.recv_into(buffer)
            assert count
            received[each] += count


@pytest.mark.parametrize(
    ("model", "settings", "options"),
    [
        ("tally.glsl", {"count": 10000}, {"format": "f32"}),
        ("drift.glsl", {"size": [320, 240], "params": {"noise": 1}}, {"format": "jpeg", "quality": 100}),
        ("drift.glsl", {"size": [320, 240], "params": {"noise": 1}}, {"format": "vp8", "bitrate": 10**8}),
    ],
    ids=["points", "jpeg", "vp8"],
)
@pytest.mark.unsanitized
def test_100_viewers_with_10_stalled_leave_memory_and_descriptors_flat(daemon, create, model, settings, options):
    others = daemon.workers()
    session = create(model, paused=False, **settings)
    processes = [daemon.process.pid, *(daemon.workers() - others)]
    with Stream(session, **options) as first:
        size = len(first.frame().payload)
    alone = np.array([footprint(pid) for pid in processes])
    with ExitStack() as stack:
        connections = [narrow_connection(session) if i < 10 else session.client.connect() for i in range(100)]
        for connection in connections:
            stack.enter_context(Stream(session, connection, fps=30, **options))
        live = [connection.sock for connection in connections[10:]]
        drain(live, 20 * size)
        early = np.array([footprint(pid) for pid in processes])
        drain(live, 40 * size)
        late = np.array([footprint(pid) for pid in processes])
        # On a busy machine, live vp8 viewers lag too, and get further encoders, each with a backlog.
        margin = np.array([2, 4]) + np.array([8, 20]) * max(pictures(session)["encoders"] - 1, 0)
    assert 40 * size > 2e6
    assert (late - early <= margin).all()
    assert (late - alone <= margin + np.array([[10, 130], [10, 0]])).all()
    wait_for(lambda: all(footprint(pid)[1] <= before for pid, before in zip(processes, alone[:, 1], strict=True)))


def test_each_of_128_viewers_can_have_its_own_stream(create):
    session = create("drift.glsl", paused=False)
    with ExitStack() as stack:
        streams = [stack.enter_context(Stream(session, format="vp8", width=16 + i, fps=2)) for i in range(128)]
        with refused("too_many") as error:
            Stream(session, format="jpeg")
        assert "128" in error["message"]
        with Stream(session, format="vp8", width=16, fps=2) as extra:
            extra.frame()
            extra.tell(width=500)
            closed = extra.closing()
            assert closed.code == 1013 and "128" in closed.reason
        step = session.step()["step"]
        assert [stream.frame(step).header["width"] for stream in streams] == list(range(16, 144))


@pytest.mark.parametrize("ending", ["delete", "kill"])
def test_a_session_ends_in_mid_encode(daemon, create, background, ending):
    others = daemon.workers()
    session = create("drift.glsl", size=[1280, 720], params={"noise": 1}, paused=False)
    (worker,) = daemon.workers() - others
    with Stream(session, format="vp8") as video, Stream(session, format="jpeg") as stills:
        video.frame()
        drawn = pictures(session)["drawn"]
        download = background(session.frame, width=3000)
        wait_for(lambda: pictures(session)["drawn"] > drawn)
        session.delete() if ending == "delete" else os.kill(worker, signal.SIGKILL)
        assert video.close_code() == stills.close_code() == (1001 if ending == "delete" else 1011)
        assert download.exception() is None or download.exception().reply.status in (404, 409, 500)


def test_requests_are_served_while_a_picture_is_encoded(create, background):
    session = create("drift.glsl", size=[2500, 2500], params={"noise": 1})
    download = background(session.request, "GET", "/frame.png")
    wait_for(lambda: pictures(session)["drawn"])
    assert pictures(session)["encode_ms"] == 0 and not download.done()
    session.step()
    assert download.result().headers["Shoal-Step"] == "0"
