"""A bad request gets a 4xx that names the cause, and changes nothing."""

import pytest

from contract import operations
from support import refused, unchanged

# Settings that both POST and PATCH refuse, with what the error must hold.
BAD_SETTINGS = [
    ({"pasued": True}, "unknown_key", {"field": "pasued", "suggestion": "paused"}),
    ({"params": {"sped": 1}}, "unknown_key", {"field": "params.sped", "suggestion": "speed"}),
    ({"params": {"speed": 21}}, "bad_value", {"field": "params.speed", "min": 0, "max": 20}),
    ({"params": {"radius": 0}}, "bad_value", {"field": "params.radius", "min": 0.001, "max": 100}),
    ({"params": {"speed": 2, "radius": -1}}, "bad_value", {"field": "params.radius"}),
    ({"params": {"speed": "2"}}, "bad_value", {"field": "params.speed"}),
    ({"params": {"speed": True}}, "bad_value", {"field": "params.speed"}),
    ({"params": {"speed": None}}, "bad_value", {"field": "params.speed"}),
    ({"params": {"target": [1, 2]}}, "bad_value", {"field": "params.target"}),
    ({"params": {"target": 1}}, "bad_value", {"field": "params.target"}),
    ({"params": [1]}, "bad_value", {"field": "params"}),
    ({"dt": 0}, "bad_value", {"field": "dt"}),
    ({"dt": -1}, "bad_value", {"field": "dt"}),
    ({"dt": 2e6}, "bad_value", {"field": "dt", "max": 1e6}),
    ({"rate": 0}, "bad_value", {"field": "rate", "min": 0.01, "max": 1e6}),
    ({"rate": "fast"}, "bad_value", {"field": "rate"}),
    ({"paused": 1}, "bad_value", {"field": "paused"}),
    ({"max_pairs": -1}, "bad_value", {"field": "max_pairs"}),
    ({"camera": {"eye": [1, 2]}}, "bad_value", {"field": "camera.eye"}),
    ({"camera": {"fov": 180}}, "bad_value", {"field": "camera.fov"}),
    ({"camera": {"taget": [0, 0, 0]}}, "unknown_key", {"field": "camera.taget", "suggestion": "target"}),
]
BAD_CREATES = [
    ({"model": "boid"}, "no_model", {"suggestion": "boids"}),
    ({"model": 3}, "bad_value", {"field": "model"}),
    ({"count": 0}, "bad_value", {"field": "count", "min": 1}),
    ({"count": 1.5}, "bad_value", {"field": "count"}),
    ({"count": "many"}, "bad_value", {"field": "count"}),
    ({"seed": -1}, "bad_value", {"field": "seed", "min": 0, "max": 2**32 - 1}),
    ({"seed": 2**32}, "bad_value", {"field": "seed"}),
    ({"measure_every": 0}, "bad_value", {"field": "measure_every"}),
    ({"device": 99}, "bad_value", {"field": "device"}),
    ({"device": "abacus"}, "bad_value", {"field": "device"}),
    ({"model": "attractors", "dt": 2.5}, "bad_value", {"field": "dt", "max": 2}),
    *(({"name": name}, "bad_name", {}) for name in ["", "a b", "a/b", "..", "-a", "é", "n" * 65]),
]
BAD_JSON = [
    b"{",
    b"{'dt': 1}",
    b'{"dt": 1,}',
    b'{"dt": NaN}',
    b"{} {}",
    b'{"\xff": 1}',
    b'{"dt": 1, "dt": 2}',
    b"[" * 9000,
]


def label(value):
    return ascii(value)[:40]


@pytest.fixture(scope="module")
def shared(create_shared):
    return create_shared("boids", count=16)


@pytest.fixture
def session(api, shared):
    """Fails a test that changes the session, or the list of sessions."""
    sessions = api.get("/v1/sessions")
    with unchanged(shared):
        yield shared
    assert api.get("/v1/sessions") == sessions


@pytest.mark.parametrize(("settings", "code", "details"), BAD_SETTINGS + BAD_CREATES, ids=label)
def test_create(api, session, settings, code, details):
    with refused(code, **details):
        api.create(**{"name": "refused", "model": "boids"} | settings)


@pytest.mark.parametrize("missing", ["name", "model"])
def test_create_without_a_required_key(api, session, missing):
    body = {"name": "refused", "model": "boids"}
    del body[missing]
    with refused("bad_value", field=missing):
        api.request("POST", "/v1/sessions", body)


def test_a_count_that_doesnt_fit(api, session):
    with refused("does_not_fit", field="count") as error:
        api.create("refused", "boids", count=2_000_000_000)
    assert 2**20 <= error["max"] < 2_000_000_000


@pytest.mark.parametrize(("settings", "code", "details"), BAD_SETTINGS, ids=label)
def test_patch(session, settings, code, details):
    with refused(code, **details) as error:
        session.patch(**{"rate": 5, "dt": 0.5} | settings)
    assert details["field"].rpartition(".")[2] in error["message"]


@pytest.mark.parametrize("key", ["count", "seed", "step"])
def test_patch_of_what_is_fixed(session, key):
    with refused("unknown_key", field=key):
        session.patch(**{key: 1})


def test_patch_of_params(session):
    with refused("unknown_key", suggestion="speed"):
        session.set_params(radius=2, sped=2)
    with refused("bad_value", min=0, max=20):
        session.set_params(radius=2, speed=-0.001)
    with refused("bad_value"):
        session.set_params(target=[0, 0, 1e39])


@pytest.mark.parametrize(
    "body", [{"steps": -1}, {"steps": 1.5}, {"steps": "1"}, {"steps": 1e300}, {"until": -1}, {"steps": 1, "until": 1}]
)
def test_step(session, body):
    with refused("bad_value"):
        session.request("POST", "/step", body)


def test_step_with_a_typo(session):
    with refused("unknown_key", field="step", suggestion="steps"):
        session.request("POST", "/step", {"step": 5})


@pytest.mark.parametrize(
    ("body", "code"),
    [*((body, "bad_json") for body in BAD_JSON), (b"[]", "bad_value"), (b"{}" + b" " * 2**17, "too_large")],
    ids=label,
)
def test_bodies_that_are_no_json_object(api, session, body, code):
    routes = [("PATCH", session.path), ("PATCH", f"{session.path}/params"), ("POST", f"{session.path}/step")]
    for method, path in [("POST", "/v1/sessions"), *routes]:
        with refused(code):
            api.request(method, path, body)


def test_an_unknown_session_on_every_route(api, session):
    for method, path in operations("absent"):
        if "absent" in path and (method, path) != ("PUT", "/v1/sessions/absent/checkpoint"):
            with refused("no_session"):
                api.request(method, path, None if method in ("GET", "DELETE") else {})


def test_unknown_routes(api, session):
    for path in "/v2/sessions", "/v1", f"{session.path}/nothing", f"{session.path}/step/1", "/../openapi.json":
        with refused("no_route"):
            api.get(path)


def test_every_method_that_the_description_leaves_out(api, session):
    listed = set(operations(session.name))
    every = {(method, path) for method in ("GET", "PUT", "POST", "PATCH", "DELETE") for _, path in listed}
    for method, path in every - listed:
        with refused("bad_method"):
            api.request(method, path)


def test_whole_numbers_may_be_written_as_floats(create):
    session = create("attractors", count=1e2, seed=3.0, params={"attractor_count": 2.0})
    assert (session.get()["count"], session.step(1e1)["step"]) == (100, 10)
