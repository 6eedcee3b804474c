"""Tokens, origins and hosts, on each route and on the stream, directly and through nginx."""

import re
import stat
from contextlib import contextmanager, nullcontext

import pytest

from contract import CheckedClient, operations
from daemon_process import Daemon
from nginx_process import nginx_before
from ply_files import ply, torus
from rest_client import Session
from stream_client import Stream
from support import RAMP, model_source, refused, unchanged

OPEN = {"/", "/healthz"}


@pytest.fixture(scope="module")
def session(create_shared):
    return create_shared("tally.glsl")


@contextmanager
def entered(daemon, way, folder):
    """Yields a maker of clients."""
    with nginx_before(daemon.port, folder) if way == "nginx" else nullcontext() as nginx:

        def client(token, headers=None):
            made = CheckedClient((nginx or daemon).port, token, headers)
            made.connect = (nginx or made).connect
            return made

        yield client


@pytest.fixture(scope="module", params=["direct", "nginx"])
def way(request):
    return request.param


@pytest.fixture(scope="module")
def door(daemon, way, tmp_path_factory):
    with entered(daemon, way, tmp_path_factory.mktemp("door")) as client:
        yield client


def watch(client, session, **options):
    with Stream(Session(client, session.name), **options) as stream:
        return stream.frame().header["seq"]


@pytest.mark.parametrize(
    "spoil",
    [lambda token: None, lambda token: token[:-1], lambda token: token + "0", lambda token: token[::-1]],
    ids=["missing", "shorter", "longer", "other"],
)
def test_everything_but_health_and_the_viewer_needs_the_token(daemon, door, session, spoil):
    token = spoil(daemon.token())
    stranger = door(token)
    with unchanged(session):
        for method, path in operations(session.name):
            if path in OPEN:
                assert stranger.request(method, path).status == 200
                continue
            with refused("unauthorized") as error:
                stranger.request(method, path)
            assert "Bearer" in error["message"] or "curl" in error["message"]
            assert daemon.token() not in error["message"]
    with refused("unauthorized"):
        watch(stranger, session)
    with refused("unauthorized"):
        watch(door(None), session, token=token or "")


def test_only_the_stream_takes_a_token_in_its_query(daemon, session):
    stranger = CheckedClient(daemon.port, None)
    assert watch(stranger, session, token=daemon.token()) == 1
    with refused("unauthorized"):
        stranger.get(f"/v1/sessions?token={daemon.token()}")
    with refused("unauthorized"):
        stranger.get(f"{session.path}/frame.png?token={daemon.token()}")


def test_the_view_token_only_reads(api, daemon, door, session, create):
    picture = create(source=RAMP)
    api.put_file("sample", b"anything")
    api.put_file("sample.ply", ply(**torus(4, 3)))
    meshes = create(source=model_source(images={"skin": {}}, view={"mesh": "sample.ply", "texture": "skin"}))
    guest = door(daemon.token("view-token"))
    with unchanged(session):
        for method, path in operations(session.name):
            if method != "GET":
                with refused("read_only"):
                    guest.request(method, path, {})
            elif "/frame." in path:
                assert guest.request(method, path.replace(session.name, picture.name)).status == 200
            elif path.endswith(("/mesh", "/texture.png")):
                assert guest.request(method, path.replace(session.name, meshes.name)).status == 200
            elif re.search("/recording$|/recordings/|/jobs/", path):
                with refused("no_job" if "/jobs/" in path else "no_recording"):
                    guest.request(method, path)
            elif not path.endswith("/stream"):
                assert guest.request(method, path).status == 200
    assert watch(guest, session) == 1
    assert guest.get("/v1/access") == {"access": "view", "view_token": daemon.token("view-token")}
    assert api.get("/v1/access") == {"access": "full", "view_token": daemon.token("view-token")}


@pytest.mark.parametrize(
    "origin", ["http://example.test", "http://127.0.0.1:1", "null", "{url}0", "{url}.example.test"]
)
def test_a_foreign_origin_is_refused_even_with_the_token(daemon, door, session, origin):
    page = door(daemon.token(), {"Origin": origin.format(url=daemon.url)})
    with unchanged(session):
        for method, path in operations(session.name):
            with refused("foreign_origin"):
                page.request(method, path)
    with refused("foreign_origin"):
        watch(page, session)


def test_the_own_origin_is_served_also_behind_a_proxy(daemon, session):
    for headers in {"Origin": daemon.url}, {"Origin": "https://example.test", "Host": "example.test"}:
        page = CheckedClient(daemon.port, daemon.token(), headers)
        assert page.get(session.path)["name"] == session.name
        assert watch(page, session) == 1


def test_tokens_are_private_and_outlast_a_restart(daemon, tmp_path):
    tokens = []
    for _ in range(2):
        with Daemon(tmp_path) as own:
            tokens.append((own.token(), own.token("view-token")))
    assert tokens[0] == tokens[1]
    assert len({*tokens[0], daemon.token()}) == 3
    assert min(map(len, tokens[0])) >= 22
    for name in "token", "view-token", "curlrc":
        assert stat.S_IMODE((own.state_dir / name).stat().st_mode) == 0o600


def test_a_token_from_the_environment(tmp_path):
    with Daemon(tmp_path) as first:
        made = first.token()
    chosen = "chosen-by-the-user-0123456789"
    with Daemon(tmp_path, env={"SHOAL_TOKEN": chosen}) as own:
        assert CheckedClient(own.port, chosen).get("/v1/sessions") == {"sessions": []}
        assert chosen in (own.state_dir / "curlrc").read_text()
        with refused("unauthorized"):
            CheckedClient(own.port, made).get("/v1/sessions")


def test_no_auth_serves_only_loopback_hosts(tmp_path, way):
    with Daemon(tmp_path, "--no-auth") as own, entered(own, way, tmp_path) as door:
        session = door(None).create("open", "attractors", count=1)
        for host in "localhost", "localhost:9000", f"127.0.0.1:{own.port}", "[::1]:8470":
            assert watch(door(None, {"Host": host}), session) == 1
        foreign = [({"Host": host}, "foreign_host") for host in ("example.test", "localhost.test", "127.0.0.1.test:80")]
        for headers, code in [*foreign, ({"Origin": "http://example.test"}, "foreign_origin")]:
            for method, path in operations(session.name):
                with refused(code):
                    door(None, headers).request(method, path)
            with refused(code):
                watch(door(None, headers), session)


def test_no_token_reaches_the_log(daemon, session):
    for token in daemon.token(), daemon.token("view-token"):
        watch(CheckedClient(daemon.port, None), session, token=token)
        assert token not in daemon.stderr.read_text()
