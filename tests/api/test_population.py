"""Birth and death, against a twin in numpy."""

import numpy as np
import pytest

from searches import ADD_X, SEARCHES, assert_state, neighbours_total
from stream_client import Stream
from support import model_source, pick, refused, unchanged
from test_stops import assert_stops

CAPACITY, START = 333, 40
COLONY = """
uint births() { return params.births + living() / params.parents; }
void init(inout Particle p) {
    p.position = vec3(p.id % 7u, p.id % 11u, p.id % 5u);
    p.x = 5u * p.id + sim.step;
}
void age(inout Particle p) {
    p.position.x = float((uint(p.position.x) + p.id % 3u) % 7u) * params.width;
    p.position.yz *= params.width;
    if ((p.x + sim.step) % params.odds == 0u) die();
}
void finish(inout Particle p, uint total) {
    p.x += total + load_particle(p.id % 50u).id + living();
    if (p.x % 23u == 0u) die();
}
"""
PARAMS = {
    "births": {"type": "uint", "default": 9},
    "parents": {"type": "uint", "default": 8},
    "odds": {"type": "uint", "default": 13},
    "width": {"type": "float", "default": 1},
}
USUAL = {name: entry["default"] for name, entry in PARAMS.items()}


def colony_source(search):
    if search:
        code = ADD_X + "void meet(inout Particle p, Sums s) { finish(p, s.total); }"
        header = {"neighbours": SEARCHES[search]}
    else:
        code, header = "void meet(inout Particle p) { finish(p, 0u); }", {}
    return model_source(
        COLONY + code,
        fields={"position": "vec3", "x": "uint"},
        params=PARAMS,
        population={"births": "births", "start": START},
        passes=[{"particles": "age"}, {"particles": "meet"} | ({"interact": "add_x"} if search else {})],
        measures={"heads": {"sum": "1"}, "eldest": {"min": "p.id"}, "mean_id": {"mean": "p.id"}},
        **header,
    )


class Colony:
    """A session, and the state that it should have."""

    def __init__(self, session, search):
        self.session, self.search, self.step, self.born = session, search, 0, 0
        self.state = self.newborn(START)

    def newborn(self, count):
        ids = np.arange(self.born, self.born + count, dtype=np.uint32)
        self.born += count
        return {"id": ids, "position": (ids[:, None] % [7, 11, 5]).astype(float), "x": 5 * ids + np.uint32(self.step)}

    def advance(self, params):
        ids, position, x = pick(self.state, "id", "position", "x")
        position[:, 0] = (position[:, 0] + ids % 3) % 7
        dead = (x + np.uint32(self.step)) % params["odds"] == 0
        total = neighbours_total(position, x) if self.search and len(x) else 0
        x += total + np.pad(ids, (0, 50))[ids % 50] + np.uint32(len(x))
        dead |= x % 23 == 0
        young = self.newborn(min(params["births"] + len(x) // params["parents"], CAPACITY - np.sum(~dead)))
        self.state = {name: np.concatenate([values[~dead], young[name]]) for name, values in self.state.items()}
        self.step += 1

    def run(self, steps, **changes):
        params = self.session.set_params(**USUAL | changes)
        for _ in range(steps):
            self.advance(params)
        assert self.session.step(steps)["alive"] == len(self.state["id"])
        assert_state(self.session, self.state)


@pytest.fixture(scope="module", params=[None, "grid"])
def shared_colony(request, create_shared):
    settings = {"count": CAPACITY, "measure_every": 4, "max_pairs": 50_000}
    return create_shared(source=colony_source(request.param), **settings), request.param


@pytest.fixture
def colony(shared_colony):
    session, search = shared_colony
    session.set_params(**USUAL)
    assert session.reset()["alive"] == START
    return Colony(session, search)


def test_the_living_are_listed_in_order_of_birth(colony):
    assert_state(colony.session, colony.state)
    for steps in 1, 1, 2, 19:
        colony.run(steps)
    assert START < len(colony.state["id"]) < colony.born


def test_births_stop_at_the_capacity_and_use_no_ids(colony):
    colony.run(6, births=2**31)
    assert len(colony.state["id"]) == CAPACITY
    assert colony.state["id"][-1] == colony.born - 1 < 2 * CAPACITY


def test_all_can_die_and_life_starts_again(colony):
    session = colony.session
    colony.run(3)
    colony.run(9, odds=1, births=0, parents=1000)
    assert session.field("position").shape == (0, 3)
    assert session.get("/stats")["measures"] == {"heads": 0, "eldest": None, "mean_id": None}
    session.upload(position=np.zeros((0, 3)))
    for format in "f32", "u16":
        with Stream(session, format=format, fields="id,x", max_points=10) as stream:
            assert pick(stream.frame().header, "count", "total") == (0, 0)
    colony.run(5)


def test_measures_and_streams_leave_out_the_dead(colony):
    colony.run(10)
    ids = colony.state["id"]
    expected = {"heads": len(ids), "eldest": ids.min(), "mean_id": ids.mean()}
    assert colony.session.get("/stats")["measures"] == pytest.approx(expected)
    with Stream(colony.session, fields="id,x") as stream:
        frame = stream.frame()
        np.testing.assert_array_equal(frame.positions(), colony.state["position"])
        np.testing.assert_array_equal(frame.field("id"), ids)
        np.testing.assert_array_equal(frame.field("x"), colony.state["x"])
    with Stream(colony.session, fields="id", max_points=30) as stream:
        frame = stream.frame()
        rows = np.searchsorted(ids, frame.field("id"))
        assert 0 < len(rows) <= 30 and np.all(np.diff(rows) > 0)
        np.testing.assert_array_equal(frame.positions(), colony.state["position"][rows])
    colony.run(2)


def test_an_upload_has_a_row_for_each_living_particle(colony, rng):
    colony.run(7)
    with unchanged(colony.session):
        with refused("bad_array"):
            colony.session.upload(position=np.zeros((CAPACITY, 3)))
        with refused("bad_request"):
            colony.session.upload(id=colony.state["id"])
    colony.state["position"] = rng.permutation(colony.state["position"])
    colony.session.upload(position=colony.state["position"])
    colony.run(3)


def test_a_discarded_step_kills_nobody(colony):
    colony.run(3, births=CAPACITY)
    if colony.search:
        colony.session.set_params(width=0, odds=2)
        assert_stops(colony.session, "too_many_pairs")
    colony.run(3)


def test_a_nan_is_reported_by_id(colony):
    colony.run(30)
    colony.session.set_params(width=3e38)
    first = colony.state["id"][np.any(colony.state["position"][:, 1:] > 1, axis=1)][0]
    with refused("not_finite", field="position", step=31) as error:
        colony.session.step(4)
    assert error["particle"] in colony.state["id"] and 0 < error["particle"] <= first
    assert_state(colony.session, {"id": colony.state["id"]})


def test_new_code_goes_on_with_the_same_ids(colony):
    colony.run(11)
    assert colony.session.put_source(colony_source(colony.search) + "\n")["renewed"] == []
    colony.run(5)


def test_reset_puts_back_an_upload_of_step_0(create):
    colony = Colony(create(source=colony_source(None), count=CAPACITY), None)
    colony.session.upload(x=np.arange(START))
    colony.session.step(20)
    colony.session.reset()
    colony.state["x"] = np.arange(START, dtype=np.uint32)
    colony.run(4)


@pytest.mark.parametrize("count", [1, 4096, 70_001])
def test_without_births_all_start_alive(create, count):
    code = """
    void init(inout Particle p) {}
    void update(inout Particle p) { if (p.id % (sim.step + 2u) == 1u) die(); }
    """
    session = create(source=model_source(code, population={}), count=count)
    assert session.get()["alive"] == count
    session.step(4)
    ids = np.arange(count)
    np.testing.assert_array_equal(session.field("id"), ids[np.all(ids[:, None] % np.arange(2, 6) != 1, axis=1)])


def test_a_nan_in_a_newborn_stops_the_session(create):
    code = """
    uint births() { return 3u; }
    void init(inout Particle p) { p.position.x = uintBitsToFloat(p.id == 7u ? 0x7f800000u : 0u); }
    void update(inout Particle p) { if (p.id == 1u) die(); }
    """
    session = create(source=model_source(code, population={"births": "births"}), count=20)
    with refused("not_finite", field="position", particle=7, step=3):
        session.step(10)
    assert session.field("id").tolist() == [0, 2, 3, 4, 5, 6, 7, 8]
    session.upload(position=np.zeros((8, 3)))
    assert session.step()["alive"] == 11
