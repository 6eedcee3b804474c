"""A checkpoint or a fork holds all that a session needs to go on."""

import json

import numpy as np
import pytest

from rest_client import Session
from saving import STAMP, WITNESS, checkpoint, everything, meddle, members, restore, to_npz
from support import await_step, model_source, refused, state_bytes, unchanged


@pytest.fixture(scope="module")
def witness(api, create_shared):
    api.put_file("stamp.npy", STAMP)
    session = create_shared("witness.glsl", measure_every=4)
    meddle(session)
    api.request("DELETE", "/v1/files/stamp.npy")
    return session


@pytest.fixture(scope="module")
def saved(witness):
    return checkpoint(witness)


def edited(file, **changes):
    """A copy with these members replaced, or with None removed. `meta` updates the metadata."""
    arrays = members(file)
    meta = json.loads(arrays["shoal/meta"].tobytes())
    for key, value in changes.pop("meta", {}).items():
        meta[key] = meta[key] | value if isinstance(value, dict) else value
    changes["shoal/meta"] = np.frombuffer(json.dumps(meta).encode(), "u1")
    return to_npz(**{name: values for name, values in (arrays | changes).items() if values is not None})


def test_numpy_opens_it(witness, saved):
    arrays = members(saved)
    assert {name: arrays[name].tobytes() for name in state_bytes(witness)} == state_bytes(witness)
    meta = json.loads(arrays["shoal/meta"].tobytes())
    device = witness.client.default_device()
    assert (meta["format"], meta["run"]["step"], meta["settings"]["params"]) == (1, 14, {"credit": 7, "debit": 0})
    assert (meta["made_by"]["device"], meta["made_by"]["driver"]) == (device["name"], device["driver"])
    assert arrays["shoal/source"].tobytes() == witness.request("GET", "/source").body
    assert b"#include" not in arrays["shoal/source_with_includes"].tobytes()
    assert checkpoint(witness) == saved


def test_a_restored_session_and_a_fork_go_on_alike(api, witness, saved):
    witness.request("POST", "/fork", {"name": "forked"})
    with restore(api, "restored", saved) as restored, Session(api, "forked") as forked:
        assert everything(restored) == everything(forked) == everything(witness)
        assert restored.get()["warning"] is None
        witness.step(9)
        later = everything(witness)
        witness.reset()
        witness.put_source(WITNESS.replace('"default": 0', '"default": 3').replace('"default": 1', '"default": 2'))
        witness.step(3)
        for copy in restored, forked:
            copy.step(9)
            assert everything(copy) == later
            copy.reset()
            assert copy.get()["alive"] == 9
            copy.put_source(witness.request("GET", "/source").body.decode())
            assert copy.step(3)["params"] == {"credit": 7, "debit": 3}
            assert everything(copy) == everything(witness)
    assert witness.request("PUT", "/checkpoint", saved).status == 200
    assert checkpoint(witness) == saved


def test_a_fork_runs_if_its_parent_does(api, create):
    parent = create("tally.glsl", paused=False)
    await_step(parent, 2)
    reply = parent.request("POST", "/fork", {"name": "child"})
    with Session(api, "child") as child:
        assert (reply.status, reply.headers["Location"]) == (201, "../../sessions/child")
        await_step(child, reply.json()["step"] + 2)
        with refused("exists"):
            parent.request("POST", "/fork", {"name": "child"})
        assert child.field("ticks").min() >= 4


def test_damage_is_refused_and_changes_nothing(api, witness, saved):
    flipped = bytearray(saved)
    flipped[saved.index(members(saved)["position"].tobytes()) + 5] ^= 1
    cases = [
        (bytes(flipped), "CRC"),
        (saved[:-30], "cut short"),
        (b"x,y,z\n1,2,3\n", "not a checkpoint"),
        (to_npz(position=np.zeros((3, 3))), "state.npz"),
        (edited(saved, balance=None), "lacks balance"),
        (edited(saved, position=np.zeros((2, 3), "f4")), "shape"),
        (edited(saved, meta={"format": 2}), "format 2"),
        (edited(saved, meta={"run": {"living": 41}}), "run.living"),
        (edited(saved, meta={"settings": {"dt": 5}}), "dt"),
        (edited(saved, **{"shoal/files/stamp.npy": None}), "stamp.npy"),
    ]
    with unchanged(witness):
        for file, cause in cases:
            with refused("bad_checkpoint") as error:
                witness.request("PUT", "/checkpoint", file)
            assert cause in error["message"]
    with refused("bad_checkpoint"):
        restore(api, "never", cases[0][0])
    with refused("no_session"):
        api.get("/v1/sessions/never")


def test_one_from_elsewhere_keeps_its_library_and_says_so(api, saved):
    bundle = members(saved)["shoal/source_with_includes"].tobytes()
    other = bundle.replace(b"uint births()", b"float gone() { return 1.0; } uint births()")
    file = edited(
        saved, meta={"made_by": {"driver": "1.0"}}, **{"shoal/source_with_includes": np.frombuffer(other, "u1")}
    )
    with restore(api, "foreign", file) as session:
        assert session.request("GET", "/source").body == other
        assert "the driver was 1.0" in session.get()["warning"]
        assert "inexact" in session.step()["warning"]
        assert session.reset()["warning"] is None


def test_a_pointer_beyond_any_float_can_be_saved_again(api, saved):
    with restore(api, "far", edited(saved, meta={"run": {"input": {"before": [0, -1e308]}}})) as session:
        assert json.loads(members(checkpoint(session))["shoal/meta"].tobytes())["run"]["step"] == 14


def test_a_failed_session_is_saved_as_it_is(api, create):
    code = "void init(inout Particle p) {}\n"
    code += "void update(inout Particle p) { p.position.x = 1.0 / (2.0 - float(sim.step)); }"
    session = create(source=model_source(code))
    with refused("not_finite", step=3):
        session.step(9)
    with restore(api, "wreck", checkpoint(session)) as copy:
        assert everything(copy) == everything(session)


def test_a_state_sets_the_count_and_a_reset_takes_it_back(api, create):
    api.put_file("five.npz", to_npz(position=np.ones((5, 3))))
    session = create("tally.glsl", state="five.npz")
    start = state_bytes(session)
    assert session.step(3)["count"] == 5
    shown = session.request("PUT", "/state.npz", to_npz(balance=np.arange(100), ticks=np.zeros(100))).json()
    assert (shown["count"], shown["step"], sorted(shown["from_init"])) == (100, 3, ["pair", "position"])
    session.step(2)
    assert session.field("balance").tolist() == list(range(2, 102))
    assert session.field("position")[:, 0].tolist() == list(range(100))
    with restore(api, "recounted", checkpoint(session)) as copy:
        for either in session, copy:
            assert either.reset()["count"] == 5
            assert state_bytes(either) == start
    with refused("no_file") as error:
        create("tally.glsl", state="six.npz")
    assert "-T six.npz" in error["message"]
