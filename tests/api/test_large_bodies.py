"""Bodies near the limits, and ones that never end."""

import socket

import numpy as np
import pytest

from daemon_process import wait_for
from support import model_source, refused


def test_the_longest_list_parameter_goes_in_and_comes_out(api):
    api.put_model("long", model_source(params={"list": {"type": "vec4[1000]", "default": []}}))
    values = (np.random.default_rng(1).normal(size=(1000, 4)) * 1e-20).tolist()
    with api.create("long", "long", params={"list": values}) as session:
        assert session.get("/params") == {"list": values}
        assert session.set_params(list=values[::-1]) == {"list": values[::-1]}
    api.request("DELETE", "/v1/models/long")


def test_an_abandoned_upload_is_let_go_at_once(daemon, create):
    session = create("attractors", count=8)
    before = daemon.descriptors()
    for size in [10, 3_000_000] * 5:
        head = f"PUT {session.path}/fields/life.npy HTTP/1.1\r\nHost: localhost\r\nContent-Length: {size + 1}\r\n"
        with socket.create_connection(("127.0.0.1", daemon.port), timeout=30) as client:
            client.sendall(f"{head}Authorization: Bearer {daemon.token()}\r\n\r\n".encode() + bytes(size))
            client.shutdown(socket.SHUT_WR)
            assert client.recv(1) == b""
    assert wait_for(lambda: daemon.descriptors() <= before)


@pytest.mark.parametrize("fragment", ["void init{", "void init "])
def test_a_megabyte_of_unfinished_functions_is_refused(api, fragment):
    with refused("bad_model"):
        api.put_model("unfinished", model_source(fragment * 100_000))
