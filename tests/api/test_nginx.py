"""The example in deploy/nginx.conf, over TLS."""

import numpy as np
import pytest

from contract import CheckedClient
from daemon_process import Daemon, wait_for
from nginx_process import nginx_before
from rest_client import ApiError, Client, Session
from stream_client import Stream
from support import refused


def through(nginx, token, kind=CheckedClient, origin=None):
    client = kind(nginx.port, token, {"Origin": origin or f"https://127.0.0.1:{nginx.port}"})
    client.connect = nginx.connect
    return client


def test_rest_and_the_stream_pass(daemon, create, tmp_path, rng):
    name = create("tally.glsl", count=200_000).name
    positions = rng.random((200_000, 3), np.float32)  # More than nginx takes by default.
    with nginx_before(daemon.port, tmp_path) as nginx:
        session = Session(through(nginx, daemon.token()), name)
        session.upload(position=positions)
        assert np.array_equal(session.field("position"), positions)
        with Stream(Session(through(nginx, None), name), format="f32", token=daemon.token()) as stream:
            assert bytes(stream.frame().payload) == positions.tobytes()
            session.step(3)
            assert stream.frame(3).header["count"] == 200_000
        with refused("foreign_origin"):
            through(nginx, daemon.token(), origin="https://127.0.0.1:1").get("/v1/sessions")
        with refused("unauthorized"):
            through(nginx, None).get("/v1/sessions")


def test_no_log_holds_the_token(tmp_path):
    with Daemon(tmp_path) as own, nginx_before(own.port, tmp_path) as nginx:
        own.stop()
        with pytest.raises(ApiError, match="502"):
            Stream(Session(through(nginx, None, Client), "any"), token=own.token())
        wait_for(lambda: "/stream" in (tmp_path / "access.log").read_text())
    assert not [log for log in tmp_path.glob("*.log") if own.token() in log.read_text()]
