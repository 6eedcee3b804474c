"""Slow and idle clients give way to the others, and leave nothing behind."""

import resource
import socket
import time
from contextlib import ExitStack, closing, suppress

import numpy as np
import pytest

from daemon_process import TIMEOUT, wait_for
from rest_client import ApiError, to_npy
from saving import TALLY, serving
from stream_client import Stream
from support import refused

CONNECTIONS, VIEWERS, PATIENCE = 1000, 512, 10


@pytest.fixture(scope="module", autouse=True)
def descriptors():
    hard = resource.getrlimit(resource.RLIMIT_NOFILE)[1]
    resource.setrlimit(resource.RLIMIT_NOFILE, (min(hard, 8192), hard))


def begun(daemon, text):
    connection = socket.create_connection(("127.0.0.1", daemon.port), timeout=TIMEOUT)
    connection.sendall(text.encode())
    return connection


def head(daemon, request, size=0):
    headers = f"Host: localhost\r\nAuthorization: Bearer {daemon.token()}\r\nContent-Length: {size}\r\n"
    return f"{request} HTTP/1.1\r\n{headers}\r\n"


def has_ended(connection):
    with suppress(ConnectionResetError):
        while connection.recv(1 << 20):
            pass
    return True


def test_strangers_who_fill_every_connection_displace_only_one_another(daemon, api):
    with ExitStack() as stack, closing(api.connect()) as kept:
        api.request("GET", "/v1/sessions", connection=kept)
        port = kept.sock.getsockname()[1]
        strangers = [stack.enter_context(begun(daemon, "GET /healthz HT")) for _ in range(CONNECTIONS + 300)]
        assert api.get("/healthz")["status"] == "ok"
        assert has_ended(strangers[0])
        api.request("GET", "/v1/sessions", connection=kept)
        assert kept.sock.getsockname()[1] == port


@pytest.mark.unsanitized
def test_stalled_transfers_and_viewers_give_way(tmp_path):
    """One test, because both take the same wait."""
    with serving(tmp_path, "--transfer-memory", "32") as (daemon, client), ExitStack() as stack:
        client.put_model("tally", TALLY)
        large, small = client.create("large", "tally", count=2_000_000), client.create("small", "tally", paused=False)
        with refused("too_large") as error:
            client.put_file("big", bytes(33 << 20))
        assert "--transfer-memory" in error["message"]

        stalled = stack.enter_context(begun(daemon, head(daemon, f"GET {large.path}/fields/position.npy")))
        assert stalled.recv(12) == b"HTTP/1.1 200"
        viewers = [stack.enter_context(Stream(small, window=1)) for _ in range(VIEWERS)]
        started = time.monotonic()
        ones = to_npy(np.ones((2_000_000, 3), "f4"))
        for request in lambda: large.field("position"), lambda: large.request("PUT", "/fields/position.npy", ones):
            with refused("overloaded"):
                request()
        with refused("too_many"):
            Stream(small)
        assert len(large.field("ticks")) == 2_000_000

        time.sleep(max(started + PATIENCE + 0.5 - time.monotonic(), 0))
        large.request("PUT", "/fields/position.npy", ones)
        assert has_ended(stalled)
        with Stream(small) as late:
            late.frame()
        viewers[0].closing()


def test_deleting_a_session_in_mid_request_leaks_nothing(tmp_path, background):
    with serving(tmp_path) as (daemon, client):
        client.put_model("tally", TALLY)
        before = daemon.descriptors()
        for _ in range(3):
            session = client.create("brief", "tally", count=100_000)
            session.request("PUT", "/recording", {"outputs": [{"format": "csv", "every": 1000}]})
            with Stream(session), begun(daemon, head(daemon, f"PUT {session.path}/state.csv", 99) + "x,y"):
                for route in "state.csv", "checkpoint", "frame.png", "log":
                    begun(daemon, head(daemon, f"GET {session.path}/{route}")).close()
                calls = [background(session.step, 10**9), background(session.put_source, TALLY + "\n")]
                calls += [
                    background(session.request, "POST", "/restart"),
                    background(session.upload, ticks=range(100_000)),
                ]
                session.delete()
            for call in calls:
                with suppress(ApiError):
                    call.result()
        for recording in client.get("/v1/recordings")["recordings"]:
            client.request("DELETE", f"/v1/recordings/{recording['id']}")
        wait_for(lambda: daemon.descriptors() <= before and not daemon.workers())
        wait_for(
            lambda: (
                not [
                    path for part in ("sessions", "recordings", "trash") for path in (daemon.state_dir / part).iterdir()
                ]
            )
        )
