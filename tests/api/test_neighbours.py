"""The neighbour search finds exactly the right set, whatever the input."""

import numpy as np
import pytest

from layouts import LAYOUTS, cube
from reference import all_pairs
from support import model_source

COUNT = 1531
FLOAT_MAX = np.finfo(np.float32).max


@pytest.fixture(scope="module")
def census(create_shared):
    return create_shared("census.glsl", count=COUNT)


def expected_census(position, pairs):
    def combine(operation, dtype, start, values):
        result = np.full(pairs.count, start, dtype)
        operation.at(result, pairs.i, values.astype(dtype))
        return result

    return {
        "n": pairs.sizes(),
        "ids": np.stack([combine(np.add, np.uint32, 0, pairs.j**power) for power in (1, 2)], axis=1),
        "lowest": combine(np.minimum, np.uint32, 2**32 - 1, pairs.j),
        "highest": combine(np.maximum, np.int32, -(2**31), pairs.j),
        "leftmost": combine(np.minimum, np.float32, FLOAT_MAX, position[pairs.j, 0]),
    }


def assert_census(session, position, radius):
    """Holds the session's last step against the pairs of `position`."""
    must, may = all_pairs(position, radius)
    actual = session.fields()
    assert np.all((must.sizes() <= actual["n"]) & (actual["n"] <= may.sizes()))
    certain = must.sizes() == may.sizes()
    assert certain.mean() > 0.5, "this input leaves too much to rounding"
    for name, values in expected_census(position, must).items():
        np.testing.assert_array_equal(actual[name][certain], values[certain], err_msg=name)


def assert_finds_neighbours(session, position, radius):
    position = position.astype(np.float32)
    session.set_params(radius=radius)
    session.upload(position=position)
    session.step()
    assert_census(session, position, radius)


@pytest.mark.parametrize("count", [1, 2, 63, 64, 65, 257, 4099])
def test_counts(create, rng, count):
    assert_finds_neighbours(create("census.glsl", count=count), cube(rng, count), 1)


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("radius", [2.0**-39, 1, 2.0**39])
def test_layouts_at_every_scale(census, rng, layout, radius):
    assert_finds_neighbours(census, LAYOUTS[layout](rng, COUNT) * radius, radius)


@pytest.mark.parametrize("seed", range(30))
def test_random_mixtures(census, seed):
    rng = np.random.default_rng(seed)
    radius = 10 ** rng.uniform(-12, 12)
    parts = []
    for size in rng.multinomial(COUNT, rng.dirichlet([3, 3, 3])):
        layout = LAYOUTS[rng.choice(list(LAYOUTS))]
        shift = rng.normal(size=3) * 10 ** rng.uniform(-1, 8) * rng.integers(2, size=3)
        parts.append(layout(rng, size) * rng.uniform(0.5, 1.5) + shift)
    assert_finds_neighbours(census, rng.permutation(np.concatenate(parts)) * radius, radius)


@pytest.mark.parametrize("radius", [1e-12, 0.1, 3, 1e12])
def test_pairs_just_inside_and_just_outside(census, rng, radius):
    anchors = rng.uniform(-8, 8, (COUNT // 2 + 1, 3))
    # Mostly along the axes, where a cell that is a little too small loses pairs first.
    directions = np.eye(3)[rng.integers(3, size=len(anchors))] + rng.normal(size=anchors.shape) ** 5 / 100
    directions /= np.linalg.norm(directions, axis=1, keepdims=True)
    partners = anchors + directions * (1 + rng.choice([-3e-6, 3e-6], (len(anchors), 1)))
    assert_finds_neighbours(census, np.concatenate([anchors, partners])[:COUNT] * radius, radius)


@pytest.mark.parametrize("radius", [1e-12, 1, 1e12])
@pytest.mark.parametrize("far", [1e30, FLOAT_MAX])
def test_huge_coordinates(census, rng, far, radius):
    sides = rng.choice([-1.0, 0.0, 1.0], (COUNT, 3))
    assert_finds_neighbours(census, np.where(sides == 0, cube(rng, COUNT) * radius, sides * far), radius)


def test_a_radius_that_spans_everything(census, rng):
    assert_finds_neighbours(census, cube(rng, COUNT), 1e6)


@pytest.mark.parametrize("stretch", [-2, 0.5])
def test_particles_that_leap_within_one_call(create, rng, stretch):
    """A grid fitted to one step's positions is useless for the next."""
    session = create("census.glsl", count=COUNT, params={"stretch": stretch})
    last = LAYOUTS["sheet-xy"](rng, COUNT).astype(np.float32)
    # Twelve steps turn the axes back to where they were, and scaling by powers of two is exact.
    session.upload(position=last / np.float32(stretch**12))
    session.step(13)
    assert_census(session, last, 1)


def test_a_large_lattice(create, rng, on_gpu):
    """Too many for all pairs, but on a lattice each point's neighbours are known."""
    shape = (203, 101, 157) if on_gpu else (53, 41, 37)
    sites = rng.permutation(np.indices(shape).reshape(3, -1).T)
    session = create("census.glsl", count=len(sites), params={"radius": 1.25})
    session.upload(position=sites - 20)
    session.step(2)
    faces = (sites == 0).sum(axis=1) + (sites == np.array(shape) - 1).sum(axis=1)
    np.testing.assert_array_equal(session.field("n"), 6 - faces)


def test_interact_sees_values_from_before_the_step_and_fresh_sums(create):
    code = """
        void init(inout Particle p) { p.position.x = float(p.id); p.level = int(p.id); }
        void interact(Particle p, Particle q, inout Sums s) { s.gap = 2 * s.gap + q.level - 3 * p.level; }
        void update(inout Particle p, Sums s) { p.level = s.gap; }
    """
    fields = {"position": "vec3", "level": "int"}
    session = create(source=model_source(code, fields=fields, neighbors={"radius": 1.5, "sums": {"gap": "int"}}))
    chain = np.eye(8, k=1, dtype=int) + np.eye(8, k=-1, dtype=int)
    step = chain - 3 * np.diag(chain.sum(axis=1))
    session.step(4)
    np.testing.assert_array_equal(session.field("level"), np.linalg.matrix_power(step, 4) @ np.arange(8))
