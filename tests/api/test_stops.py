"""Work that can't be done right stops the session, says why, and leaves a way on."""

import numpy as np
import pytest

from daemon_process import wait_for
from layouts import cube
from rest_client import ApiError
from stream_client import Stream
from support import model_source, pick, refused, state_bytes

CHURN = """
uint churn(uint x, int turns) {
    for (int i = 0; i < turns; i++) x = (x ^ (x >> 7)) * 747796405u + 1u;
    return x;
}
"""
PAST_THE_CAP = 70_000
NAN, INFINITY = 0x7FC00000, 0x7F800000


def churned(values, turns):
    results = []
    for x in map(int, values):
        for _ in range(turns):
            x = ((x ^ (x >> 7)) * 747796405 + 1) % 2**32
        results.append(x)
    return results


def churn_model(code, **header):
    params = {"turns": {"type": "int", "default": 1, "min": 0, "max": PAST_THE_CAP}}
    return model_source(CHURN + code, params=params, fields={"position": "vec3", "x": "uint"}, **header)


LOOP_IN_UPDATE = churn_model("""
    void init(inout Particle p) { p.x = p.id; }
    void update(inout Particle p) { p.x = churn(p.x, params.turns); }
""")


def assert_stops(session, code):
    """The next step must be refused, and leave the session paused where it was. Returns the error."""
    step, state = session.get()["step"], state_bytes(session)
    with refused(code) as error:
        session.step(3)
    after = session.get()
    assert (after["status"], after["step"], after["error"]["code"]) == ("paused", step, code)
    assert state_bytes(session) == state
    return error


def assert_goes_on(session):
    step = session.get()["step"]
    assert pick(session.step(), "status", "step", "error") == ("paused", step + 1, None)


def test_70000_coincident_particles(create, rng, on_gpu):
    count = 70_000
    session = create("census.glsl", count=count)
    session.upload(position=np.full((count, 3), 2.5))
    if on_gpu:
        session.step()
        assert np.all(session.field("n") == count - 1)
        np.testing.assert_array_equal(session.field("ids")[:, 0], count * (count - 1) // 2 - np.arange(count))
    else:
        assert assert_stops(session, "too_many_pairs")["pairs"] > session.get()["max_pairs"]
    session.upload(position=cube(rng, count) * 3)
    assert_goes_on(session)


@pytest.mark.parametrize("way_on", [{"params": {"radius": 0.5}}, {"max_pairs": 1e8}], ids=["radius", "budget"])
def test_the_pair_budget(create, way_on):
    session = create("census.glsl", count=2000, max_pairs=1e6)
    session.step(2)
    session.set_params(radius=1e4)
    assert assert_stops(session, "too_many_pairs")["pairs"] == pytest.approx(2000**2, rel=0.9)
    session.patch(**way_on)
    assert_goes_on(session)


def test_a_running_session_pauses_before_the_step_that_is_over_budget(create):
    def collapsing(**settings):
        return create("census.glsl", count=2000, params={"stretch": 0.5}, **settings)

    session = collapsing(max_pairs=1e6, paused=False, rate="max")
    assert wait_for(lambda: session.get()["error"])["code"] == "too_many_pairs"
    stopped = session.get()
    assert stopped["status"] == "paused" and 0 < stopped["step"] < 12
    unlimited = collapsing()
    unlimited.step(stopped["step"])
    assert state_bytes(session) == state_bytes(unlimited)


def test_a_long_loop_in_update(create, on_gpu):
    session = create(source=LOOP_IN_UPDATE)
    session.step(2)
    session.set_params(turns=PAST_THE_CAP)
    if on_gpu:
        session.step()
        turns = 2 + PAST_THE_CAP
    else:
        assert_stops(session, "loop_cut")
        turns = 2
    session.set_params(turns=5)
    assert_goes_on(session)
    assert session.field("x").tolist() == churned(range(8), turns + 5)


def test_a_loop_that_fits_one_step_also_works_when_steps_are_fused(create):
    session = create(source=LOOP_IN_UPDATE, params={"turns": 3000})
    session.step(150)
    assert session.field("x")[:2].tolist() == churned(range(2), 3000 * 150)


def test_a_long_walk_over_neighbours(create, on_gpu):
    """Spends llvmpipe's loop budget as 70,000 coincident particles would, at a small part of the cost."""
    code = """
        void init(inout Particle p) {}
        void interact(Particle p, Particle q, inout Sums s) { s.x = churn(q.id, params.turns); }
        void update(inout Particle p, Sums s) { p.x = s.x; }
    """
    source = churn_model(code, neighbours={"radius": 1, "sums": {"x": "uint"}})
    session = create(source=source, count=300, params={"turns": 300})
    if not on_gpu:
        assert_stops(session, "loop_cut")
        session.set_params(turns=100)
    assert_goes_on(session)
    terms = churned(range(300), session.get("/params")["turns"])
    assert session.field("x").tolist() == [(sum(terms) - own) % 2**32 for own in terms]


def test_a_long_loop_in_prepare(create, on_gpu):
    code = """
        void init(inout Particle p) {}
        void prepare(inout PerStep v) { v.x = churn(1u, params.turns); }
        void update(inout Particle p) { p.x = per_step.x; }
    """
    session = create(source=churn_model(code, per_step={"x": "uint"}))
    session.set_params(turns=PAST_THE_CAP)
    if not on_gpu:
        assert_stops(session, "loop_cut")
        session.set_params(turns=60_000)
    assert_goes_on(session)
    assert session.field("x").tolist() == churned([1], session.get("/params")["turns"]) * 8


def test_a_long_loop_in_init(create, on_gpu):
    code = "void init(inout Particle p) { p.x = churn(p.id, params.turns); }\nvoid update(inout Particle p) {}"
    try:
        session = create(source=churn_model(code), params={"turns": PAST_THE_CAP})
        error = session.get()["error"]
    except ApiError as refusal:
        error = refusal.reply.json()["error"]
    if on_gpu:
        assert error is None
        assert session.field("x").tolist() == churned(range(8), PAST_THE_CAP)
    else:
        assert error and error["code"] == "loop_cut"


def test_a_long_loop_in_a_measure(create, on_gpu):
    code = "void init(inout Particle p) {}\nvoid update(inout Particle p) {}"
    session = create(source=churn_model(code, measures={"top": {"max": "float(churn(p.id, params.turns) >> 8)"}}))
    session.set_params(turns=PAST_THE_CAP)
    expected = max(churned(range(8), PAST_THE_CAP)) >> 8 if on_gpu else None
    assert session.get("/stats")["measures"] == {"top": expected}


def fuse_model(neighbours):
    """A particle's charge is bad only after the step that its fuse names, so a check that comes late misses it."""
    code = f"""
        void init(inout Particle p) {{ p.position.x = float(sim.count - p.id); }}
        void update(inout Particle p{", Sums s" if neighbours else ""}) {{
            p.ticks += 1u;
            p.charge.y = p.ticks == p.fuse ? uintBitsToFloat(params.bits) : 1.0;
        }}
    """
    header = {
        "params": {"bits": {"type": "uint", "default": NAN}},
        "fields": {"position": "vec3", "ticks": "uint", "fuse": "uint", "charge": "vec2"},
    }
    if neighbours:
        code += "void interact(Particle p, Particle q, inout Sums s) { s.n = 1; }"
        header["neighbours"] = {"radius": 1.5, "sums": {"n": "int"}}
    return model_source(code, count=1000, **header)


@pytest.fixture(params=[False, True], ids=["alone", "with-neighbours"])
def fused(request, create):
    session = create(source=fuse_model(request.param))
    fuse = np.zeros(1000)
    fuse[[900, 77, 400]] = 137
    fuse[3] = 139
    session.upload(fuse=fuse)
    return session


def assert_failed_at_137(session):
    after = session.get()
    assert pick(after, "status", "step") == ("failed", 137)
    assert pick(after["error"], "code", "step", "field", "particle") == ("not_finite", 137, "charge", 77)
    assert np.all(session.field("ticks") == 137)
    assert np.flatnonzero(~np.isfinite(session.field("charge")[:, 1])).tolist() == [77, 400, 900]


def test_not_finite_then_upload(fused):
    for _ in range(2):
        with refused("not_finite", step=137, field="charge", particle=77):
            fused.step(500)
        assert_failed_at_137(fused)
    fused.upload(charge=np.zeros((1000, 2)))
    assert_goes_on(fused)
    with refused("not_finite", step=139, particle=3):
        fused.step(500)


def test_not_finite_while_watched_then_reset(fused):
    with Stream(fused, format="u16", fps=240) as stream:
        fused.patch(paused=False, rate=1000, params={"bits": INFINITY})
        while stream.event("session")["session"]["status"] != "failed":
            pass
    assert_failed_at_137(fused)
    assert pick(fused.reset(), "step", "error") == (0, None)
    assert fused.step_until(136)["step"] == 136


def test_a_position_that_overflows(create):
    session = create("census.glsl", count=65, params={"stretch": 2.0**16})
    # Particle i starts at i, and 2^128 is the first power of two that a float can't hold.
    with refused("not_finite", step=8, field="position", particle=1):
        session.step(100)
