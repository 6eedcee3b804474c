"""The store of uploaded files."""

from contextlib import closing

import pytest

from contract import CheckedClient
from daemon_process import Daemon
from support import refused

MEDIA_NAME = "0123456789abcdef" * 4 + ".jpg"


def test_a_file_is_stored_replaced_and_deleted(api, rng):
    path, content = f"/v1/files/{MEDIA_NAME}", rng.bytes(3_000_001)
    first, second = api.put_file(MEDIA_NAME, b"abc"), api.put_file(MEDIA_NAME, content)
    assert first.json() == {"name": MEDIA_NAME, "bytes": 3, "hash": "06b05ab6733a618578af5f94892f3950"}
    assert (first.status, second.status, second.json()["bytes"]) == (201, 200, len(content))
    assert [file for file in api.get("/v1/files")["files"] if file["name"] == MEDIA_NAME] == [second.json()]
    assert api.request("GET", path).body == api.request("GET", path).body == content
    api.request("DELETE", path)
    for method in "GET", "DELETE":
        with refused("no_file"):
            api.request(method, path)


@pytest.mark.parametrize("name", ["a%20b", ".hidden", "n" * 129, "%C3%A9.png"])
def test_bad_names(api, name):
    with refused("bad_name"):
        api.put_file(name, b"abc")


def test_an_empty_body_keeps_the_old_file(api):
    api.put_file("kept.png", b"abc")
    with refused("bad_request"):
        api.put_file("kept.png", b"")
    assert api.request("GET", "/v1/files/kept.png").body == b"abc"
    with refused("no_file", suggestion="kept.png"):
        api.request("GET", "/v1/files/kept.jpg")


def test_a_file_over_the_limit_is_refused_before_it_is_sent(api):
    with closing(api.connect()) as connection, refused("too_large", max=2**31):
        connection.request("PUT", "/v1/files/huge", headers=api.headers | {"Content-Length": str(2**31 + 1)})
        api.read_reply("PUT", "/v1/files/huge", connection.getresponse())


def test_the_limits_on_all_files(tmp_path):
    folder = tmp_path / "state" / "files"
    folder.mkdir(parents=True)
    for i in range(255):
        (folder / f"f{i}").write_bytes(b"abc")
    with Daemon(tmp_path) as own:
        client = CheckedClient(own.port, own.token())
        client.put_file("last", b"abc")
        with refused("too_many"):
            client.put_file("another", b"abc")
        assert client.put_file("f3", b"abcd").status == 200
