"""Variables have the values that the code says, however steps are fused, and the preprocessor hides what it should."""

import numpy as np
import pytest

from support import IDLE_CODE, image_source, model_source, refused

INIT = "void init(inout Particle p) {}\n"


def step_both_ways(create, code, **header):
    whole, split = (create(source=model_source(INIT + code, dt=0.5, **header)) for _ in "ab")
    whole.step(30)
    for _ in range(30):
        split.step()
    assert np.array_equal(whole.field("position"), split.field("position"))
    return whole.field("position")


@pytest.mark.parametrize(
    "code",
    [
        "float dt = sim.dt, twice = 2.0 * dt;\nvoid update(inout Particle p) { p.position += twice; }",
        "vec3 f = vec3(0);\nvoid push() { f += 1.0; }\nvoid update(inout Particle p) { push(); p.position += f; }",
        "float sums[3];\nvoid update(inout Particle p) { sums[p.id % 3u] += 1.0; p.position += sums[p.id % 3u]; }",
        "void update(inout Particle p) { double s; s += 1.0; p.position += float(s); }",
        "void update(inout Particle p) { Particle q; q.position += 1.0; p.position += q.position; }",
        "void one(out float x) { x += 1.0; }\nvoid update(inout Particle p) { float x = 5.; one(x); p.position += x; }",
        "struct Two { float a, b; } two = Two(1.0, 2.0);\nvoid update(inout Particle p) { p.position += two.a++; }",
        "float a[2] = {1, 2}, b[] = float[](3, 4);\nvoid update(inout Particle p) { p.position += b[0] - a[1]; }",
    ],
)
def test_each_step_starts_its_variables_anew(create, code):
    assert (step_both_ways(create, code) == 30).all()


def test_a_global_may_come_from_per_step_values_and_random_numbers(create):
    code = """
    float w = per_step.w, r = random();
    void prepare(inout PerStep v) { v.w = float(sim.step); }
    void update(inout Particle p) { p.position.x += w; p.position.y = r; }
    """
    position = step_both_ways(create, code, per_step={"w": "float"})
    assert (position[:, 0] == sum(range(30))).all()
    assert len(set(position[:, 1])) == len(position)


def test_a_global_in_a_pixel_pass(create):
    session = create(source=image_source("vec2 R = sim.size;\nvec4 pixel(vec2 at) { return R.xyxy; }", size=[3, 2]))
    assert (session.field("picture") == [3, 2, 3, 2]).all()


def test_a_global_in_a_draw_hook(create):
    code = IDLE_CODE + "vec3 paint = params.paint;\nvec3 shade(Surface s) { return paint; }"
    params = {"paint": {"type": "vec3", "default": [0, 1, 0]}}
    session = create(source=model_source(code, params=params, view={"draw": "spheres", "size": 2}))
    assert np.allclose(session.frame(width=31, height=31)[15, 15], [0, 255, 0], atol=8)


def test_dead_branches_and_macros_are_seen_through(create):
    code = """
    #define STEP(name) void name(inout Particle p)
    #define GAIN 3.0
    #if 0
    uniform float time;
    void interact(Particle p, Particle q, inout Sums s) {}
    void vertex(Particle p, inout Vertex v) {}
    STEP(init) { p.position = vec3(1); {
    #else
    STEP(init) {
    #endif
        p.position = vec3(2);
    }
    STEP(update) {}
    """
    session = create(source=model_source(code, measures={"x": {"mean": "GAIN * p.position.x"}}))
    assert session.get("/model")["hooks"] is None
    assert session.get("/stats")["measures"]["x"] == 6


def test_what_only_the_driver_knows_is_left_to_it(create):
    code = """
    #define JOIN(a, b) a##b
    #ifdef GL_ARB_shader_group_vote
    #pragma optimize(on)
    void init(inout Particle p) { p.JOIN(pos, ition) = vec3(7); }
    #endif
    void update(inout Particle p) {}
    """
    assert (create(source=model_source(code)).field("position") == 7).all()


@pytest.mark.parametrize(
    ("code", "passes", "cause"),
    [
        ("void f(uint i) { atomicAdd(arrays.h[0], 1u); }", {"compute": "f", "into": "arrays"}, "new_arrays"),
        ("void update(inout Particle p) {}\nvoid f(uint i) {}", {"compute": "f", "into": "arrays"}, "never called"),
    ],
)
def test_code_that_would_do_nothing_is_refused(api, code, passes, cause):
    with refused("bad_model") as error:
        api.put_model("idle", model_source(INIT + code, arrays={"h": "uint[1]"}, passes=[passes]))
    assert error["diagnostics"][0]["line"] == 3
    assert cause in error["message"]
