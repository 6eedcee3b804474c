"""Storing models, and what a model file can say and read."""

import numpy as np
import pytest

from contract import MODEL_HEADER
from daemon_process import REPOSITORY
from reference import all_pairs, unit, value_noise, widened
from support import IDLE_CODE, model_source, pick, refused

SWARM = """/*{
  "count": 700, "dt": 0.02,
  "params": {"reach": {"type": "float", "default": 1.5, "min": 0.01, "max": 10},
             "gravity": {"type": "vec3", "default": [0, -2, 0]}},
  "fields": {"position": "vec3", "velocity": "vec3", "company": "float"},
  "neighbours": {"radius": "reach", "sums": {"shove": "vec3", "seen": "float"}},
  "view": {"draw": "points", "color": "company"}
}*/
void init(inout Particle p) { p.position = random_in_ball() * 5.0; }

void interact(Particle p, Particle q, inout Sums s) {
    s.seen += 1.0;
    s.shove -= q.position - p.position;
}

void update(inout Particle p, Sums s) {
    p.company = s.seen;
    p.velocity += sim.dt * (params.gravity + s.shove);
    p.position += sim.dt * p.velocity;
}
"""


def test_built_in_models(api):
    built_in = {model["name"]: model["header"] for model in api.get("/v1/models")["models"] if model["builtin"]}
    files = {file.stem: file for file in (REPOSITORY / "kernels" / "models").glob("*.glsl")}
    assert built_in.keys() == files.keys() >= {"attractors", "boids"}
    for name, header in built_in.items():
        MODEL_HEADER.validate(header)
        assert api.request("GET", f"/v1/models/{name}").body == files[name].read_bytes()


def test_built_in_models_stay(api):
    with refused("builtin"):
        api.put_model("boids", model_source())
    with refused("builtin"):
        api.request("DELETE", "/v1/models/boids")


def test_a_copy_of_a_built_in_model_gives_the_same_bytes(api, create):
    original = create("boids", count=200)
    copy = create(source=api.request("GET", "/v1/models/boids").body.decode(), count=200)
    original.step(20)
    copy.step(20)
    np.testing.assert_equal(copy.fields(), original.fields())


def test_put_replace_and_delete(api, create):
    def version(number):
        code = f"void init(inout Particle p) {{}}\nvoid update(inout Particle p) {{ p.position.x = {number}.0; }}"
        return model_source(code, description=f"version {number}")

    first = api.put_model("draft", version(1))
    assert first.status == 201
    assert first.json() in api.get("/v1/models")["models"]
    old = create("draft")
    assert api.put_model("draft", version(2)).status == 200
    with refused("bad_model"):
        api.put_model("draft", version("three"))
    assert api.request("GET", "/v1/models/draft").body.decode() == version(2)
    new = create("draft")
    api.request("DELETE", "/v1/models/draft")
    for method in "GET", "DELETE":
        with refused("no_model"):
            api.request(method, "/v1/models/draft")
    assert old.get("/model") == first.json()
    for number, session in (1, old), (2, new):
        session.reset()
        session.step()
        assert np.all(session.field("position")[:, 0] == number)


def test_defaults_are_filled_in(api):
    header = api.put_model("bare", '/*{"fields": {"position": "vec3"}}*/' + IDLE_CODE).json()["header"]
    assert pick(header, "count", "dt", "rate", "max_dt") == (4096, 0.01, 60, 1e6)


def test_a_users_own_neighbour_model(create):
    session = create(source=SWARM)
    session.step(5)
    x, v = pick(widened(session.fields()), "position", "velocity")
    pairs, doubtful_too = all_pairs(x, 1.5)
    certain = pairs.sizes() == doubtful_too.sizes()
    v += 0.02 * (pairs.total(x[pairs.i] - x[pairs.j]) + np.array([0, -2, 0]))
    session.step()
    for name, expected in {"company": pairs.sizes(), "velocity": v, "position": x + 0.02 * v}.items():
        np.testing.assert_allclose(session.field(name)[certain], expected[certain], rtol=0, atol=1e-5)


@pytest.mark.parametrize(
    "source",
    [
        SWARM.replace("\n", "\r\n"),
        "\ufeff" + SWARM,
        "\n  " + SWARM.rstrip() + " // no newline at the end",
        SWARM.replace("void update", '// Größe, 速度 🐟\n/* счётчик\n#include "absent.glsl" */\nvoid update'),
    ],
    ids=["crlf", "bom", "loose-ends", "other-scripts"],
)
def test_files_as_editors_write_them(api, create, source):
    session = create(source=source, count=50)
    session.step()
    assert np.all(session.field("velocity")[:, 1] != 0)
    assert api.request("GET", f"/v1/models/{session.get()['model']}").body == source.encode()


def test_every_type_of_parameter(create):
    values = {"bool": True, "float": -0.5, "int": -(2**31), "uint": 2**32 - 1}
    for size in 2, 3, 4:
        values[f"vec{size}"] = [0.25, -1, 3, 1e10][:size]
        values[f"ivec{size}"] = [-7, 2**31 - 1, 0, size][:size]
        values[f"uvec{size}"] = [2**31, 1, 2, size][:size]
    params = {f"a_{kind}": {"type": kind, "default": (np.array(value) * 0).tolist()} for kind, value in values.items()}
    params["a_bool"]["default"] = False
    stored = {kind: "int" if kind == "bool" else kind for kind in values}
    copies = "".join(f"p.a_{kind} = {stored[kind]}(params.a_{kind});" for kind in values)
    code = f"void init(inout Particle p) {{}}\nvoid update(inout Particle p) {{ {copies} }}"
    fields = {"position": "vec3"} | {f"a_{kind}": stored[kind] for kind in values}
    session = create(source=model_source(code, params=params, fields=fields))
    named = {f"a_{kind}": value for kind, value in values.items()}
    assert session.set_params(**named) == named
    session.step()
    assert {name: session.field(name)[-1].tolist() for name in named} == named
    for bad in {"a_bool": 1}, {"a_int": 0.5}, {"a_int": 2**31}, {"a_uint": -1}, {"a_ivec2": [1, 1.5]}:
        with refused("bad_value"):
            session.set_params(**bad)


def test_array_parameters_and_per_step_values(create):
    code = """
        void prepare(inout PerStep v) {
            for (int i = 0; i < params.gains_count; i++) v.total += params.gains[i];
            for (int i = 0; i < params.spots_count; i++) v.doubled[i] = 2.0 * params.spots[i];
            v.odd = sim.step % 2u == 1u;
        }
        void init(inout Particle p) { p.gained = per_step.total; }
        void update(inout Particle p) {
            p.position = per_step.doubled[p.id];
            if (per_step.odd) p.gained += per_step.total;
        }
    """
    params = {
        "gains": {"type": "float[3]", "default": [1, 2, 4], "min": 0, "max": 9},
        "spots": {"type": "vec3[4]", "default": [[1, 1, 1]] * 4},
    }
    per_step = {"total": "float", "doubled": "vec3[4]", "odd": "bool"}
    fields = {"position": "vec3", "gained": "float"}
    session = create(source=model_source(code, count=4, params=params, per_step=per_step, fields=fields))
    session.step(10)
    assert session.field("gained").tolist() == [7 + 5 * 7] * 4
    session.set_params(gains=[0.5], spots=[[1, 2, 3], [4, 5, 6]])
    session.step(4)
    assert session.field("gained").tolist() == [42 + 2 * 0.5] * 4
    assert session.field("position").tolist() == [[2, 4, 6], [8, 10, 12], [0, 0, 0], [0, 0, 0]]
    for bad in {"gains": [1, 1, 1, 1]}, {"gains": [1, 10]}, {"gains": 1}, {"spots": [1, 2, 3]}:
        with refused("bad_value"):
            session.set_params(**bad)


def test_what_sim_shows(create):
    code = """
        void init(inout Particle p) {}
        void update(inout Particle p) {
            p.whole = uvec4(p.id, sim.count, sim.step, sim.step_high);
            p.step_sum += sim.step;
            p.position = vec3(sim.dt, sim.time, float(sim.exact_time - 1000000.0lf));
        }
    """
    fields = {"position": "vec3", "whole": "uvec4", "step_sum": "uint"}
    session = create(source=model_source(code, count=3, dt=1000, fields=fields))
    session.step(1000)
    session.patch(dt=2**-10)
    session.step(4)
    assert session.field("whole").tolist() == [[i, 3, 1003, 0] for i in range(3)]
    assert session.field("step_sum").tolist() == [sum(range(1004))] * 3
    assert session.field("position").tolist() == [[2**-10, 1e6, 3 * 2**-10]] * 3


def test_the_included_library(create, rng):
    code = """
        #include "vector.glsl"
        #include "noise.glsl"
        #include "vector.glsl"
        void init(inout Particle p) {}
        void update(inout Particle p) { p.position = unit(p.position); p.x = value_noise(p.x); }
    """
    session = create(source=model_source(code, count=200, fields={"position": "vec3", "x": "float"}))
    sizes = np.append(np.logspace(-30, 37, 199), 0)[:, None]
    session.upload(position=rng.normal(size=(200, 3)) * sizes, x=rng.uniform(-50, 50, 200))
    before = widened(session.fields())
    session.step()
    np.testing.assert_allclose(session.field("position"), unit(before["position"]), rtol=0, atol=1e-6)
    np.testing.assert_allclose(session.field("x"), value_noise(before["x"]), rtol=0, atol=1e-6)


def test_the_most_fields_that_a_model_may_have(create):
    fields = {"position": "vec3", "last": "float"} | {f"f{i}": "vec2" for i in range(30)}
    code = """
        void init(inout Particle p) { p.position.x = float(p.id); p.f29 = vec2(1, p.id); }
        void interact(Particle p, Particle q, inout Sums s) { s.seen = q.f29; }
        void update(inout Particle p, Sums s) { p.f0 = s.seen; }
    """
    session = create(
        source=model_source(code, count=3, fields=fields, neighbours={"radius": 1.5, "sums": {"seen": "vec2"}})
    )
    session.step(2)
    assert session.field("f0").tolist() == [[1, 1], [2, 2], [1, 1]]


def test_everyday_names_dont_clash_with_the_engines(create):
    names = ["count", "index", "cell", "grid", "state", "seed", "hash", "particles", "radius", "load", "store"]
    code = (
        "".join(f"const float {name} = 1.0;\n" for name in names)
        + f"""
        void init(inout Particle p) {{}}
        void interact(Particle p, Particle q, inout Sums s) {{ s.step = {" + ".join(names)}; }}
        void update(inout Particle p, Sums s) {{ p.count = s.step * params.dt; }}
    """
    )
    header = {
        "fields": {"position": "vec3", "count": "float"},
        "params": {"dt": {"type": "float", "default": 2}},
        "neighbours": {"radius": 1, "sums": {"step": "float"}},
    }
    session = create(source=model_source(code, **header))
    session.step()
    assert np.all(session.field("count") == 7 * len(names) * 2)


def test_loops_of_every_shape_keep_each_particles_values(create):
    session = create("loop_shapes.glsl")
    session.step()
    expected = np.maximum(np.arange(64) % 8 + 1, 5)
    assert np.array_equal(np.hstack(list(session.fields().values())), np.tile(expected[:, None], 7))


def test_the_longest_per_step_array(api):
    """The parameter shares its name with a value and with a local variable."""
    code = """
        void init(inout Particle p) {}
        void prepare(inout PerStep a);
        void prepare(
            inout PerStep a) {
            for (uint i = sim.step; i < 1000u; i += 2u) a.a[i] += vec4(i + 1u);
            { float a = 1.0; }
        }
        void update(inout Particle p) { p.position = vec3(per_step.a[p.id].w, p.position.xy); }
    """
    api.put_model("table", model_source(code, per_step={"a": "vec4[1000]"}))
    with api.create("table", "table", count=1000) as session:
        session.step(9)
        index, step = np.arange(1000)[:, None], np.array([8, 7, 6])
        assert np.array_equal(session.field("position"), (index + 1) * ((index >= step) & (index % 2 == step % 2)))
    api.request("DELETE", "/v1/models/table")
