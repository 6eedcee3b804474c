"""The subset that `max_points` picks: the same in every format, stable, and without bias."""

import numpy as np
import pytest

from stream_client import Stream
from support import image_source, model_source

COUNT = 1 << 18
PLACED = "void init(inout Particle p) { p.position = vec3(p.id % 512u, p.id / 512u, 0); }\n"
IDLE = "void update(inout Particle p) {}"
KINDS = {
    "particles": model_source(PLACED + IDLE, count=COUNT),
    "population": model_source(PLACED + IDLE, count=COUNT, population={}),
    "texels": image_source(
        "vec4 place(vec2 at) { return vec4(floor(at), 0, 0); }",
        size=[512, 512],
        images={"position": {"init": "place"}},
        view={"texels": True, "draw": "points"},
    ),
}


@pytest.fixture(scope="module")
def sessions(create_shared):
    return {kind: create_shared(source=source) for kind, source in KINDS.items()}


def picked(session, most, format="f32"):
    with Stream(session, format=format, max_points=most, fields="id") as stream:
        frame = stream.frame()
    ids = frame.field("id").astype(int)
    np.testing.assert_allclose(frame.positions()[:, :2], np.stack([ids % 512, ids // 512], axis=1), atol=0.1)
    return np.sort(ids) if format == "packed" else ids


@pytest.mark.parametrize("most", [1, 4096, COUNT // 2])
def test_every_format_and_kind_of_model_picks_the_same(sessions, most):
    expected = picked(sessions["particles"], most)
    np.testing.assert_array_equal(expected // (COUNT // most), np.arange(most))
    for session in sessions.values():
        for format in "f32", "u16", "packed":
            np.testing.assert_array_equal(picked(session, most, format), expected)


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("run", [2, 3, 16, 64, 100])
def test_picks_favour_no_period_of_the_ids(sessions, kind, run):
    """A lattice of any period would show as a peak in the spectrum. For fair picks, each power is exponential."""
    chosen = np.zeros(COUNT)
    chosen[picked(sessions[kind], -(-COUNT // run))] = 1
    assert chosen.sum() == pytest.approx(COUNT / run, abs=1)
    power = np.abs(np.fft.rfft(chosen - chosen.mean(), 2 * COUNT)) ** 2 / chosen.sum()
    assert power.max() < np.log(COUNT) + 8


@pytest.mark.parametrize("neighbours", [False, True])
def test_a_particle_stays_picked_for_life(create, neighbours):
    code = """void init(inout Particle p) { p.position = 20.0 * random_in_ball(); }
    uint births() { return 700u; }
    void update(inout Particle p%s) { if (random() < 0.1) die(); }"""
    header = {"population": {"births": "births"}}
    if neighbours:
        code = code % ", Sums s" + "\nvoid interact(Particle p, Particle q, inout Sums s) { s.n += 1.0; }"
        header["neighbours"] = {"radius": 1, "sums": {"n": "float"}}
    session = create(source=model_source(code.replace("%s", ""), **header), count=10000)
    session.step(5)
    before = np.array([], int)
    with Stream(session, format="packed", max_points=500, fields="id") as stream:
        for step in range(6, 16):
            session.step()
            frame, living = stream.frame(step), session.field("id")
            ids = frame.field("id")
            assert np.isin(ids, living).all()
            assert np.isin(np.intersect1d(before, living), ids).all()
            assert len(ids) == pytest.approx(len(living) / 20, abs=60)
            true = session.field("position")[np.searchsorted(living, ids)]
            assert np.abs(frame.positions() - true).max() <= frame.header["max_error"]
            before = ids.copy()
