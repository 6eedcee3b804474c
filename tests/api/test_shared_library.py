"""Rotations, colliders and emitters from the include library."""

import numpy as np
import pytest

from reference import length, unit
from support import model_source
from test_library import COUNT, evaluator, includes


def test_facing(create, rng):
    columns = {name: ("vec3", f"facing(x)[{i}]") for i, name in enumerate(["side", "up", "forward"])}
    direction = rng.normal(size=(COUNT, 3)) * 10.0 ** rng.integers(-12, 12, (COUNT, 3))
    direction[:4] = [0, 0, 0], [0, 2, 0], [0, -1e-30, 0], [1e30, 1e30, 0]
    turn = np.stack(list(evaluator(create, "rotation.glsl", **columns)(direction).values()), axis=2)
    np.testing.assert_allclose(turn[0], np.eye(3), atol=1e-6)
    np.testing.assert_allclose(turn[1:, :, 2], unit(direction[1:]), atol=1e-6)
    np.testing.assert_allclose(turn @ turn.transpose(0, 2, 1), np.broadcast_to(np.eye(3), turn.shape), atol=1e-5)
    np.testing.assert_allclose(np.linalg.det(turn), 1, atol=1e-5)
    assert np.all((turn[:, 1, 0] == 0) & (turn[:, 1, 1] >= 0))


def box_distance(x):
    beyond = np.abs(x - [0, 0.5, 1]) - [1, 1.5, 2]
    return length(np.maximum(beyond, 0))[:, 0] + np.minimum(beyond.max(axis=1), 0)


SOLIDS = {
    "sphere": ("vec4(1, 0, 0, 2)", lambda x: length(x - [1, 0, 0])[:, 0] - 2),
    "plane": ("vec4(0.6, 0.8, 0, -1)", lambda x: x @ [0.6, 0.8, 0] + 1),
    "box": ("vec3(-1), vec3(1, 2, 3)", box_distance),
}


@pytest.mark.parametrize("solid", SOLIDS)
def test_a_bounce_against_the_distance_to_the_solid(create, rng, solid):
    shape, distance = SOLIDS[solid]
    code = f"""
    void init(inout Particle p) {{}}
    void update(inout Particle p) {{
        bounce_off(p.position, p.velocity, {solid}_contact(p.position, 0.25, {shape}), 0.5, 0.4);
        push_out(p.position, sphere_contact(p.position, 9.0, vec4(0)));
    }}"""
    fields = {"position": "vec3", "velocity": "vec3"}
    session = create(source=model_source(includes("colliders.glsl") + code, fields=fields), count=1000)
    x, v = rng.uniform(-3, 3, (2, 1000, 3)).astype(np.float32).astype(float)
    x[0], v[0] = [1, 0, 0], 0
    session.upload(position=x, velocity=v)
    session.step()
    assert distance(session.field("position")).min() == pytest.approx(0.25, abs=1e-5)

    normal = unit(np.transpose([distance(x + e) - distance(x - e) for e in 1e-7 * np.eye(3)]))
    depth = np.maximum(0.25 - distance(x), 0)[:, None]
    outward = np.sum(v * normal, axis=1, keepdims=True)
    kick, slide = 1.5 * np.maximum(-outward, 0) * (depth > 0), v - outward * normal
    v += kick * normal - unit(slide) * np.minimum(length(slide), 0.4 * kick)
    np.testing.assert_allclose(session.field("position")[1:], (x + depth * normal)[1:], atol=1e-5)
    np.testing.assert_allclose(session.field("velocity"), v, atol=1e-4)


@pytest.fixture(scope="module")
def emitted(create_shared):
    """Particle i stands in for step `first` + i, because no test can wait for step 2^40."""
    code = """
    void init(inout Particle p) {
        sim.step = params.first.x + p.id;
        sim.step_high = params.first.y + uint(sim.step < p.id);
        p.births = uvec2(emit_rate(params.rate), emit_bursts(7u, params.period));
    }
    void update(inout Particle p) {}
    """
    params = {name: {"type": "float", "default": 0} for name in ("rate", "period")}
    params["first"] = {"type": "uvec2", "default": [0, 0]}
    source = model_source(includes("emit.glsl") + code, params=params, fields={"position": "vec3", "births": "uvec2"})
    session = create_shared(source=source, count=30_000, dt=0.01)

    def births(first, **params):
        session.set_params(first=[first % 2**32, first >> 32], **params)
        session.reset()
        return session.field("births").astype(np.int64).T

    return births


@pytest.mark.parametrize("first", [0, 2**32 - 15_000, 2**40])
def test_no_birth_is_lost_to_rounding(emitted, first):
    for rate in 0, 0.037, 100, 1234.5:
        totals = np.cumsum(emitted(first, rate=rate)[0])
        assert np.abs(totals - 0.01 * rate * np.arange(1, 30_001)).max() < (1.05 if first else 0.55)
    bursts = emitted(first, period=0.335)[1]
    assert set(bursts) == {0, 7}
    assert np.abs(np.cumsum(bursts / 7) - np.arange(1, 30_001) / 33.5).max() < 1.01


def test_bursts_start_at_once(emitted):
    assert np.flatnonzero(emitted(0, period=1)[1]).tolist() == list(range(0, 30_000, 100))
    assert np.flatnonzero(emitted(0, period=0)[1]).tolist() == [0]
    assert set(emitted(0, period=0.0025)[1][1:]) <= {21, 28, 35}
    assert not emitted(0, rate=-5)[0].any()
