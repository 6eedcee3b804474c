"""Neighbour lists change the speed of a run, and nothing else about it."""

import numpy as np
import pytest

from support import model_source, refused, state_bytes

CODE = """
void init(inout Particle p) {
    p.position = params.spread * random_in_ball();
    p.velocity = params.speed * random_in_ball();
}
void interact(Particle p, Particle q, inout Sums s) {
    s.n = 1u;
    s.ids = q.id;
    s.pull = sin(7.0 * q.position);
}
void note(inout Particle p, Sums s) {
    p.n = s.n;
    p.ids = s.ids;
    p.pull = s.pull;
}
void drift(inout Particle p) {
    p.seen = p.position;
    // The kick makes the engine's guess at the lists' life wrong.
    float kick = sim.step % 23u == 22u && p.id % 50u == 0u ? 40.0 : 1.0;
    p.position += kick * p.velocity + 1e-4 * p.pull;
}
void update(inout Particle p, Sums s) {
    note(p, s);
    drift(p);
}
void shove(uint i) {
    Particle p = load_particle(i);
    drift(p);
    store_particle(i, p);
}
"""
ONE = [{"particles": "update", "interact": "interact"}]
SPLIT = [{"particles": "note", "interact": "interact"}, {"particles": "drift"}]
RAW = [{"particles": "note", "interact": "interact"}, {"compute": "shove", "into": "particles"}]


def source(passes=ONE, **lists):
    return model_source(
        CODE,
        params={name: {"type": "float", "default": 1} for name in ("radius", "spread", "speed")},
        fields=dict.fromkeys(("position", "velocity", "seen", "pull"), "vec3") | {"n": "uint", "ids": "uint"},
        neighbours={"radius": "radius", "sums": {"n": "uint", "ids": "uint", "pull": "vec3"}, "lists": lists},
        measures={"pull": {"sum": "s.pull.x"}},
        passes=passes,
    )


def assert_neighbours_are_right(session):
    """`seen` holds the positions that the last step searched."""
    seen, radius = session.field("seen").astype(float), session.get("/params")["radius"]
    distance = np.linalg.norm(seen[:, None] - seen, axis=2) + np.diag(np.full(len(seen), np.inf))
    clear = (abs(distance - radius) > 1e-5).all(axis=1)
    near = distance < radius
    assert clear.mean() > 0.9
    assert (session.field("n") == near.sum(axis=1))[clear].all()
    assert (session.field("ids") == near @ np.arange(len(seen)))[clear].all()
    return near.sum(axis=1)


@pytest.mark.parametrize("passes", [ONE, SPLIT, RAW], ids=["one", "split", "raw"])
def test_no_neighbour_is_missed_while_particles_move(create, passes):
    session = create(source=source(passes, length=40), count=701, params={"spread": 4.5, "speed": 0.01})
    for steps in 1, 9, 13, 1, 22, 1, 30:
        session.step(steps)
        assert assert_neighbours_are_right(session).mean() > 3


def test_a_change_of_radius_or_positions_takes_effect_at_once(create, rng):
    session = create(source=source(length=40), count=300, params={"spread": 4, "speed": 0})
    session.step(8)
    session.set_params(radius=1.4)
    session.step()
    assert_neighbours_are_right(session)
    session.upload(position=rng.uniform(-4, 4, (300, 3)))
    session.step()
    assert_neighbours_are_right(session)


def test_more_neighbours_than_a_list_holds(create):
    session = create(source=source(length=8), count=600, params={"spread": 2.5, "speed": 0.06})
    most = []
    for steps in 1, 20, 40, 200, 5:
        session.step(steps)
        most.append(assert_neighbours_are_right(session).max())
    assert most[0] > 30
    assert most[-1] < 8


@pytest.mark.parametrize("length", [8, 40])
def test_the_bits_depend_on_the_state_alone(create, length):
    whole, split = (create(source=source(length=length), count=500, params={"spread": 4, "speed": 0.04}) for _ in "ab")
    whole.step(200)
    for steps in 1, 2, 7, 31, 59, 100:
        split.step(steps)
        split.upload(position=split.field("position"))
    assert state_bytes(split) == state_bytes(whole)
    assert split.get("/stats")["history"] == whole.get("/stats")["history"]


def test_lists_do_not_go_with_a_population(api):
    header = {"population": {}, "neighbours": {"radius": 1, "sums": {"n": "float"}, "lists": {"length": 8}}}
    with refused("bad_model", field="neighbours.lists"):
        api.put_model("mortal", model_source(**header))
