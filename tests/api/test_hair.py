"""The hair model's invariants."""

import numpy as np
import pytest

from reference import length

STRANDS, VERTICES = 67, 32
CALM = [0, 0, 0]


@pytest.fixture(scope="module")
def shared_hair(create_shared):
    session = create_shared("hair", count=STRANDS * VERTICES)
    return session, session.get()


@pytest.fixture
def hair(shared_hair):
    session, start = shared_hair
    session.patch(params=start["params"], dt=start["dt"])
    session.reset()
    return session


def strands_of(session):
    return session.field("position").astype(float).reshape(STRANDS, VERTICES, 3)


def assert_whole_and_outside(session):
    params, x = session.get("/params"), strands_of(session)
    np.testing.assert_allclose(length(np.diff(x, axis=1)), params["hair_length"] / (VERTICES - 1), rtol=1e-3)
    for *centre, radius in [*params["head"], params["head_radius"]], *params["colliders"]:
        assert length(x - centre).min() >= radius


def test_defaults(api):
    header = next(model["header"] for model in api.get("/v1/models")["models"] if model["name"] == "hair")
    assert (header["count"], header["strands"], header["view"]["draw"]) == (4096 * 32, {"length": 32}, "strands")


@pytest.mark.parametrize("reach", [0.3, 2, 50])
def test_violent_shaking(hair, rng, reach):
    assert_whole_and_outside(hair)
    for _ in range(20):
        hair.set_params(head=list(rng.uniform(-reach, reach, 3)), head_turn=list(rng.uniform(-180, 180, 3)))
        hair.step(int(rng.integers(1, 4)))
        assert_whole_and_outside(hair)


def test_colliders_that_jump_through_the_hair_and_the_head(hair, rng):
    for _ in range(20):
        balls = np.column_stack([rng.uniform(-1.5, 1.5, (3, 3)) - [0, 0.5, 0], rng.uniform(0.1, 0.8, 3)])
        hair.set_params(colliders=balls.tolist())
        hair.step(2)
        assert_whole_and_outside(hair)
        np.testing.assert_allclose(length(strands_of(hair)[:, 0]), 1, rtol=0.01)


def test_a_collider_that_swallows_the_head(hair):
    for centre in [0.3, -0.2, 0], [0, 0, 0]:
        hair.set_params(colliders=[[*centre, 2]])
        hair.step()
        assert_whole_and_outside(hair)


def test_roots_follow_the_head(hair):
    x, y, z = strands_of(hair)[:, 0].T
    for turn, expected in ([90, 0, 0], (x, -z, y)), ([0, 90, 0], (z, y, -x)), ([0, 0, 90], (-y, x, z)):
        hair.set_params(head=[3, 4, 5], head_turn=turn)
        hair.step()
        np.testing.assert_allclose(strands_of(hair)[:, 0] - [3, 4, 5], np.transpose(expected), atol=1e-3)


def test_still_hair_comes_to_rest(hair):
    hair.set_params(wind=CALM, head=[0.2, 0.1, 0], head_turn=[10, 40, 0])
    hair.step(1500)
    before = strands_of(hair)
    hair.step(120)
    assert np.abs(strands_of(hair) - before).max() < 1e-3


def test_free_tips_hang_along_gravity_and_swing_with_the_wind(hair):
    hair.set_params(wind=CALM, colliders=[], gravity=[0, -40, -30], hair_length=6, damping=4)
    hair.step(900)
    x = strands_of(hair)
    np.testing.assert_allclose((x[:, -1] - x[:, -2]) * 31 / 6, [[0, -0.8, -0.6]] * STRANDS, atol=0.01)
    expected = {"lowest": x[..., 1].min(), "sway": length(x[..., ::2].mean(axis=(0, 1)))[0]}
    assert hair.get("/stats")["measures"] == pytest.approx(expected, rel=1e-4)
    hair.set_params(wind=[30, 0, 0])
    hair.step(200)
    assert strands_of(hair)[:, -1, 0].mean() > x[:, -1, 0].mean() + 1


def test_coincident_vertices_unfold(hair):
    hair.set_params(wind=CALM, gravity=CALM, comb=0)
    hair.upload(position=np.zeros((STRANDS * VERTICES, 3)))
    hair.step()
    assert_whole_and_outside(hair)
