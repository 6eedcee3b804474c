"""States that are larger than a storage block. A device that can't hold one refuses it, and runs a smaller one."""

import numpy as np
import pytest

from stream_client import Stream
from support import model_source, refused

# Each particle's values follow from its id, so the device itself can count those that are wrong.
SITES = """
vec3 site(uint id) { return vec3(id & 511u, id >> 9 & 511u, id >> 18); }
uvec4 label(uint id) { return id * uvec4(3, 5, 7, 11); }
void init(inout Particle p) { p.position = site(p.id); p.label = label(p.id); }
"""
ALONE = "void update(inout Particle p) { p.label += 1u; }"
TOGETHER = """
void interact(Particle p, Particle q, inout Sums s) { s.n = uint(q.label - label(q.id) == uvec4(sim.step)); }
void update(inout Particle p, Sums s) {
    bvec3 edge = bvec3(uvec3(equal(p.position, vec3(0))) + uvec3(equal(p.position, site(sim.count - 1u))));
    p.label += uint(s.n + uint(edge.x) + uint(edge.y) + uint(edge.z) == 6u);
}
"""
RUNS = {
    "alone": (1 << 28, ALONE, {}),
    "with-neighbours": (1 << 26, TOGETHER, {"neighbours": {"radius": 1.25, "sums": {"n": "uint"}}}),
}


@pytest.mark.parametrize("name", RUNS)
def test_every_particle_steps(api, create, name):
    device = api.default_device()
    count, code, header = RUNS[name]
    measures = {"right": {"sum": "p.position == site(p.id) && p.label == label(p.id) + sim.step"}}
    fields = {"position": "vec3", "label": "uvec4"}
    source = model_source(SITES + code, fields=fields, measures=measures, **header)
    if "NVIDIA" not in device["name"] or device["memory_bytes"] < 32 << 30:
        with refused("does_not_fit") as error:
            create(source=source, count=1 << 30)
        count = 1 << 19
        assert count < error["max"] < 1 << 30
    session = create(source=source, count=count)
    session.step(3)
    assert session.get("/stats")["measures"]["right"] == count
    with Stream(session, format="f32", max_points=4096, fields="id") as stream:
        frame = stream.frame()
    ids = frame.field("id")
    assert ids.max() > 0.99 * count
    np.testing.assert_array_equal(frame.positions(), np.stack([ids & 511, ids >> 9 & 511, ids >> 18], axis=1))
