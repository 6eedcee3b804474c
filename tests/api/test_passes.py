"""Several passes a step: their order, repeats and lookups, and what is left when a later one stops."""

import numpy as np
import pytest

from searches import ADD_X, SEARCHES, assert_state, neighbours_total
from support import model_source, pick, refused, state_bytes
from test_random import assert_independent
from test_stops import CHURN, PAST_THE_CAP, assert_stops

COUNT = 301
RELAY = """
void init(inout Particle p) { p.position = vec3(p.id % 7u, p.id % 11u, p.id % 5u); p.x = p.id; }
void shift(inout Particle p) {
    p.position.x = float((uint(p.position.x) + p.x % 3u) % 7u);
    p.x = 3u * p.x + uint(sim.repeat) + sim.step;
}
void gather(inout Particle p, Sums s) { p.x += s.total + load_particle(p.id / 2u).x; }
void peek(inout Particle p) { p.x ^= load_particle(p.id + 7u).x; }
void add_one(Particle p, Particle q, inout Sums s) { s.total = 1u; }
void spread(inout Particle p, Sums s) { p.position.y = float((uint(p.position.y) + s.total) % 11u); }
void spoil(inout Particle p) {
    if (sim.step != params.when) return;
    p.position *= params.squeeze;
    p.x = churn(p.x, params.turns);
    if (p.id % 100u == 42u) p.heat = uintBitsToFloat(params.heat);
}
"""
PARAMS = {
    "shifts": {"type": "int", "default": 2, "min": 0, "max": 256},
    "when": {"type": "uint", "default": 5},
    "squeeze": {"type": "float", "default": 1},
    "turns": {"type": "int", "default": 0},
    "heat": {"type": "uint", "default": 0},
}
HARMLESS = {name: entry["default"] for name, entry in PARAMS.items()}
PASSES = [
    {"particles": "shift", "repeat": "shifts"},
    {"particles": "gather", "interact": "add_x", "repeat": 2},
    {"particles": "peek"},
    {"particles": "spoil"},
    {"particles": "spread", "interact": "add_one"},
]


def first_passes(state, step, shifts=2):
    position, x = state["position"].copy(), state["x"].copy()
    for repeat in range(shifts):
        position[:, 0] = (position[:, 0] + x % 3) % 7
        x = 3 * x + np.uint32(repeat + step)
    for _ in range(2):
        x = x + neighbours_total(position, x) + x[np.arange(COUNT) // 2]
    return {"position": position, "x": x ^ np.pad(x[7:], (0, 7))}


def relay(state, steps, shifts=2):
    for step in steps:
        state = first_passes(state, step, shifts)
        company = neighbours_total(state["position"], np.ones(COUNT, np.uint32))
        state["position"][:, 1] = (state["position"][:, 1] + company) % 11
    return state


@pytest.fixture(scope="module", params=SEARCHES)
def shared_relay(request, create_shared):
    source = model_source(
        CHURN + ADD_X + RELAY,
        fields={"position": "vec3", "x": "uint", "heat": "float"},
        params=PARAMS,
        neighbours=SEARCHES[request.param],
        passes=PASSES,
        measures={"low_bits": {"sum": "p.x % 256u"}},
    )
    return create_shared(source=source, count=COUNT, measure_every=2, max_pairs=50_000)


@pytest.fixture
def session(shared_relay):
    shared_relay.patch(params=HARMLESS)
    shared_relay.reset()
    return shared_relay


@pytest.mark.parametrize("shifts", [0, 1, 2, 3])
def test_each_pass_reads_what_the_one_before_left(session, shifts):
    session.set_params(shifts=shifts)
    start = session.fields()
    session.step(7)
    assert_state(session, relay(start, range(7), shifts))


def test_an_upload_between_steps_reaches_every_pass(session, rng):
    session.step(2)
    session.upload(position=rng.permutation(session.field("position")))
    start = session.fields()
    session.step(2)
    assert_state(session, relay(start, range(2, 4)))


def test_timings_name_each_pass(session):
    session.step(3)
    assert session.get("/stats")["pass_ms"].keys() >= {entry["particles"] + "()" for entry in PASSES}


@pytest.mark.parametrize("code", ["too_many_pairs", "loop_cut"])
def test_a_stop_in_a_later_pass_discards_the_whole_step(session, code, on_gpu):
    start = session.fields()
    session.set_params(**{"squeeze": 0} if code == "too_many_pairs" else {"turns": PAST_THE_CAP})
    if on_gpu and code == "loop_cut":
        assert session.step(9)["step"] == 9
        return
    with refused(code, step=5):
        session.step(9)
    assert_state(session, relay(start, range(5)))
    assert_stops(session, code)
    session.set_params(**HARMLESS)
    session.step_until(9)
    assert_state(session, relay(start, range(9)))
    history = session.get("/stats")["history"]
    assert history["step"] == [0, 2, 4, 6, 8]
    assert history["measures"]["low_bits"] == [np.sum(relay(start, range(n))["x"] % 256) for n in history["step"]]


def test_a_nan_leaves_the_state_as_its_pass_did(session):
    start = session.fields()
    session.set_params(heat=0x7FC00000)
    with refused("not_finite", field="heat", particle=42, step=6):
        session.step(9)
    assert pick(session.get(), "status", "step") == ("failed", 6)
    stopped = first_passes(relay(start, range(5)), 5)
    assert_state(session, stopped)
    assert np.flatnonzero(np.isnan(session.field("heat"))).tolist() == [42, 142, 242]
    session.upload(heat=np.zeros(COUNT))
    session.step(2)
    assert_state(session, relay(stopped, range(6, 8)))


def test_a_lone_pass_that_looks_up_others_sees_whole_steps(create):
    code = """
    void init(inout Particle p) { p.position.x = float(p.id); }
    void pass_on(inout Particle p) { p.position = load_particle((p.id + 1u) % sim.count).position; }
    """
    session = create(source=model_source(code, passes=[{"particles": "pass_on"}]), count=COUNT)
    session.step(100)
    np.testing.assert_array_equal(session.field("position")[:, 0], (np.arange(COUNT) + 100) % COUNT)


def test_each_pass_and_repeat_draws_its_own_numbers(create):
    code = """
    void init(inout Particle p) {}
    void draw(inout Particle p) { p.drawn = vec4(random(), p.drawn.xyz); }
    """
    passes = [{"particles": "draw"}, {"particles": "draw", "repeat": 2}]
    source = model_source(code, fields={"position": "vec3", "drawn": "vec4"}, passes=passes)
    session = create(source=source, count=4099)
    session.step(2)
    assert_independent(*session.field("drawn").T)


def test_an_empty_list_of_passes_changes_nothing(create):
    session = create(source=model_source("void init(inout Particle p) { p.position.x = random(); }", passes=[]))
    start = state_bytes(session)
    assert session.step(50)["step"] == 50
    assert state_bytes(session) == start


def test_an_early_pass_that_starts_to_move_particles(create):
    """The engine skips the sort behind such a pass, until it sees one move."""
    code = """
        void init(inout Particle p) { p.position = vec3(p.id % 7u, p.id % 11u, p.id % 5u); p.x = p.id; }
        void leap(inout Particle p, Sums s) {
            p.x += s.total;
            if (sim.step == 3u && p.id == 42u) p.position.y = 10.0 - p.position.y;
        }
        void add(inout Particle p, Sums s) { p.x += s.total; }
    """
    passes = [{"particles": name, "interact": "add_x"} for name in ("leap", "add")]
    fields = {"position": "vec3", "x": "uint"}
    source = model_source(code + ADD_X, count=COUNT, fields=fields, neighbours=SEARCHES["grid"], passes=passes)
    session = create(source=source)
    position, x = session.field("position").copy(), session.field("x")
    for step in range(6):
        x = x + neighbours_total(position, x)
        if step == 3:
            position[42, 1] = 10 - position[42, 1]
        x = x + neighbours_total(position, x)
    session.step(6)
    assert_state(session, {"position": position, "x": x})
