"""The random library, and the starting states that the built-in models draw from it."""

import numpy as np
import pytest

from reference import all_pairs, length, random_fixed, widened
from support import model_source

COUNT = 20011
SEED = 11
DICE = model_source(
    """
    void roll(inout Particle p) {
        p.first = random();
        p.second = random();
        p.normal = random_normal();
        p.sphere = random_on_sphere();
        p.position = random_in_ball();
        p.keyed = random_fixed(p.id / 2u);
    }
    void init(inout Particle p) { roll(p); }
    void update(inout Particle p) { roll(p); }
    """,
    fields={"position": "vec3", "sphere": "vec3"} | dict.fromkeys(["first", "second", "normal", "keyed"], "float"),
)


def assert_uniform(values, low=0, high=1):
    """A Kolmogorov-Smirnov test that a fair sample fails about once in 100,000 times."""
    ordered = (np.sort(values.ravel()) - low) / (high - low)
    assert ordered[0] >= -1e-6 and ordered[-1] <= 1 + 1e-6
    assert np.abs(ordered - np.linspace(0, 1, len(ordered))).max() < 2.5 / np.sqrt(len(ordered))


def assert_isotropic(vectors):
    # On a sphere, the height along any axis is uniform.
    for axis in *np.eye(3), np.ones(3) / np.sqrt(3):
        assert_uniform(vectors / length(vectors) @ axis, -1, 1)


def assert_fills_ball(vectors, radius):
    assert_isotropic(vectors)
    assert_uniform((length(vectors) / radius) ** 3)


def assert_independent(*samples):
    correlation = np.corrcoef(samples) - np.eye(len(samples))
    assert np.abs(correlation).max() < 5 / np.sqrt(len(samples[0]))


@pytest.fixture(scope="module")
def rolls(create_shared):
    """The fields after steps 0, 1 and 2."""
    session = create_shared(source=DICE, count=COUNT, seed=SEED)
    states = []
    for _ in range(3):
        states.append(widened(session.fields()))
        session.step()
    return states


@pytest.mark.parametrize("step", [0, 2])
def test_distributions(rolls, step):
    roll = rolls[step]
    assert_uniform(roll["first"])
    assert roll["first"].min() >= 0 and roll["first"].max() < 1
    assert_isotropic(roll["sphere"])
    np.testing.assert_allclose(length(roll["sphere"]), 1, atol=1e-5)
    assert_fills_ball(roll["position"], 1)
    # Half the squared length of two normal values is exponential.
    assert_uniform(np.exp(-(roll["normal"][:-1:2] ** 2 + roll["normal"][1::2] ** 2) / 2))
    assert abs(roll["normal"].mean()) < 5 / np.sqrt(COUNT)


def test_calls_steps_particles_and_seeds_are_independent(create, rolls):
    draws = [roll[name] for roll in rolls for name in ("first", "second", "normal")]
    next_seed = create(source=DICE, count=COUNT, seed=SEED + 1).field("first")
    assert_independent(*draws, np.roll(draws[0], 1), np.roll(draws[0], -1), next_seed)


def test_numbers_dont_depend_on_the_count(create, rolls):
    few = create(source=DICE, count=65, seed=SEED)
    few.step(2)
    for name, values in few.fields().items():
        np.testing.assert_array_equal(values, rolls[2][name][:65])


def test_random_fixed_depends_on_seed_and_key_alone(rolls):
    for roll in rolls:
        np.testing.assert_array_equal(roll["keyed"], random_fixed(SEED, np.arange(COUNT) // 2))


def test_start_of_attractors(create):
    start = widened(create("attractors", count=COUNT).fields())
    assert_fills_ball(start["position"], 10)
    assert_fills_ball(start["velocity"], 0.1)
    assert_uniform(start["life"])
    assert start["life"].min() > 0
    assert_independent(*start["position"].T, *start["velocity"].T, start["life"])


def test_start_of_boids(create):
    start = widened(create("boids", count=4096, params={"radius": 2}).fields())
    ball = 2 * (4096 / 32) ** (1 / 3)
    assert_fills_ball(start["position"], ball)
    inner = length(start["position"])[:, 0] < ball - 2
    assert all_pairs(start["position"], 2)[0].sizes()[inner].mean() == pytest.approx(32, abs=1.5)
    assert_isotropic(start["direction"])
    np.testing.assert_allclose(length(start["direction"]), 1, atol=1e-5)
    assert_uniform(start["noise_offset"], 0, 1000)
    assert_uniform(start["phase"], 0, 2 * np.pi)
