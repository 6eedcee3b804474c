"""Passes along strands, against a twin in numpy."""

import numpy as np
import pytest

from searches import ADD_X, SEARCHES, assert_state, neighbours_total
from stream_client import Stream
from support import model_source, refused

CHAIN = """
void init(inout Particle p) {
    p.position = vec3(p.strand % 9u, p.vertex, p.strand / 9u);
    p.x = 1000u * p.strand + p.vertex;
}
uint carried;
void walk(inout Particle p, inout Particle before) {
    carried = p.vertex == 0u ? p.strand : carried + p.x;
    p.x += 3u * before.x + before.vertex + carried + load_particle(p.id + 1u).x;
    p.position.x = float(p.x % 9u);
    before.x ^= p.id;
    if (p.id == params.spoilt) before.position.z = uintBitsToFloat(0x7fc00000u);
}
"""
NOBODY = 2**32 - 1


def chain_source(length, search):
    if search:
        code = ADD_X + "void mark(inout Particle p, Sums s) { p.x += s.total + p.vertex * p.strand; }"
        header = {"neighbours": SEARCHES[search]}
    else:
        code, header = "void mark(inout Particle p) { p.x += p.vertex * p.strand; }", {}
    return model_source(
        CHAIN + code,
        count=length,
        fields={"position": "vec3", "x": "uint"},
        params={"spoilt": {"type": "uint", "default": NOBODY}},
        strands={"length": length},
        passes=[{"strands": "walk", "repeat": 2}, {"particles": "mark"} | ({"interact": "add_x"} if search else {})],
        measures={"tips": {"sum": f"p.vertex == {length - 1}u ? p.strand : 0u"}},
        **header,
    )


def reference_step(state, length, search):
    position, x = state["position"].copy(), state["x"].reshape(-1, length).copy()
    strand, vertex = np.indices(x.shape, np.uint32)
    for _ in range(2):
        following = np.append(x.flat[1:], np.uint32(0)).reshape(x.shape)
        carried = strand[:, 0]
        for i in range(length):
            before = max(i - 1, 0)
            carried = carried + x[:, i] if i else carried
            x[:, i] += 3 * x[:, before] + np.uint32(before) + carried + following[:, i]
            position[i::length, 0] = x[:, i] % 9
            if i:
                x[:, before] ^= strand[:, i] * np.uint32(length) + vertex[:, i]
    total = neighbours_total(position, x.ravel()) if search else 0
    return {"position": position, "x": (x + vertex * strand).ravel() + total}


SHAPES = [(2, 131, None), (1023, 3, None), (7, 67, "grid"), (33, 5, "lists")]


@pytest.fixture(scope="module", params=SHAPES, ids=str)
def shared_chains(request, create_shared):
    length, strands, search = request.param
    return create_shared(source=chain_source(length, search), count=length * strands), *request.param


@pytest.fixture
def chains(shared_chains):
    shared_chains[0].set_params(spoilt=NOBODY)
    shared_chains[0].reset()
    return shared_chains


def test_a_pass_walks_from_root_to_tip(chains, rng):
    session, length, strands, search = chains
    state = session.fields()
    np.testing.assert_array_equal(state["x"], np.add.outer(1000 * np.arange(strands), np.arange(length)).ravel())
    for steps in 1, 3:
        session.step(steps)
        for _ in range(steps):
            state = reference_step(state, length, search)
        assert_state(session, state)
        state["x"] = rng.permutation(state["x"])
        session.upload(x=state["x"])
    assert session.get("/stats")["measures"] == {"tips": sum(range(strands))}


def test_streams_carry_whole_strands(chains):
    session, length, strands, _ = chains
    session.step(2)
    session.upload(x=np.arange(strands * length))
    x, position = session.field("x").reshape(strands, length), session.field("position").reshape(strands, length, 3)
    for most in 1, length, 3 * length + 1, strands * length:
        with Stream(session, fields="x", max_points=most) as stream:
            frame = stream.frame()
            picked = np.flatnonzero(np.isin(x[:, 0], frame.field("x")[::length]))
            assert len(picked) == np.clip(most // length, 1, strands)
            np.testing.assert_array_equal(frame.field("x"), x[picked].ravel())
            np.testing.assert_array_equal(frame.positions(), position[picked].reshape(-1, 3))


def test_a_nan_written_to_the_vertex_before(chains):
    session, length, strands, _ = chains
    last_root = (strands - 1) * length
    session.set_params(spoilt=last_root)
    session.step(2)
    session.set_params(spoilt=last_root + length - 1)
    with refused("not_finite", field="position", particle=last_root + length - 2, step=3):
        session.step(5)


def test_the_count_is_a_multiple_of_the_length(create):
    with refused("bad_value", field="count") as error:
        create(source=chain_source(1023, None), count=2000)
    assert "2046" in error["message"]
