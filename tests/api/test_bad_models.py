"""A bad model file is refused with diagnostics in its own line numbers."""

import pytest

from contract import MODEL_HEADER
from support import IDLE_CODE, model_source, refused

VALID = """/*{
  "count": 8,
  "params": {
    "gain": {"type": "float", "default": 1, "min": 0, "max": 2}
  },
  "fields": {"position": "vec3",
             "heat": "float"},
  "measures": {
    "warmth": {"mean": "p.heat"}
  }
}*/
#include "vector.glsl"
#include "noise.glsl"
/* A comment
   of two lines. */
void init(inout Particle p) { p.heat = 1.0; }

void update(inout Particle p) {
    p.heat *= params.gain;
}
"""


def with_field(name, kind="float"):
    return {"fields": {"position": "vec3", name: kind}}


def with_param(name="gain", **entry):
    return {"params": {name: {"type": "float", "default": 1} | entry}}


# Each header comes with a word that its diagnostics must hold.
AGAINST_THE_SCHEMA = [
    ({"feilds": {}}, "fields"),
    ({"count": 0}, "count"),
    ({"dt": 0}, "dt"),
    ({"rate": "slow"}, "rate"),
    ({"fields": {"place": "vec3"}}, "position"),
    ({"fields": {"position": "vec2"}}, "vec3"),
    ({"fields": {"position": "vec3"} | {f"f{i}": "float" for i in range(32)}}, "32"),
    (with_field("heat", "mat3"), "heat"),
    (with_field("heat", "bool"), "heat"),
    (with_field("heat", "float[2]"), "heat"),
    *((with_field(name), name[:20]) for name in ["id", "gl_heat", "shoal_heat", "2nd", "a b", "n" * 64]),
    ({"params": {"gain": {"type": "float"}}}, "default"),
    (with_param(type="float[0]", default=[]), "gain"),
    (with_param(type="float[1001]", default=[]), "gain"),
    (with_param(maximum=3), "maximum"),
    ({"neighbours": {"radius": 0, "sums": {"n": "int"}}}, "radius"),
    ({"neighbours": {"radius": 1, "sums": {"n": {"type": "int", "combine": "mean"}}}}, "combine"),
    ({key: {"radius": 1, "sums": {"n": "int"}} for key in ("neighbours", "neighbors")}, "neighbo"),
    ({"measures": {"odd": {"median": "1.0"}}}, "median"),
    ({"measures": {"odd": {"min": "1.0", "max": "1.0"}}}, "odd"),
    ({"view": {"colormap": "plaid"}}, "colormap"),
]
BEYOND_THE_SCHEMA = [
    *((with_field(name), name) for name in ["float", "sample", "filter", "input", "half", "buffer", "dmat2x3"]),
    (with_param("smooth"), "smooth"),
    (with_param(max=0.5), "gain"),
    (with_param(type="vec3"), "gain"),
    ({"dt": 2, "max_dt": 1}, "dt"),
    ({"fields": {"position": "vec3"} | {f"f{i}": "vec4" for i in range(16)}}, "64"),
    ({"neighbours": {"radius": "reach", "sums": {"n": "int"}}}, "reach"),
    (with_param(type="int") | {"neighbours": {"radius": "gain", "sums": {"n": "int"}}}, "float"),
    ({"view": {"color": "heat"}}, "heat"),
]


def diagnose(api, source):
    with refused("bad_model") as error:
        api.request("PUT", "/v1/models/flawed", source if isinstance(source, bytes) else source.encode())
    with refused("no_model"):
        api.request("GET", "/v1/models/flawed")
    return error["diagnostics"]


def text_of(diagnostics):
    return "\n".join(diagnostic["message"] for diagnostic in diagnostics)


def test_the_file_that_the_others_spoil_is_valid(api):
    assert api.put_model("unspoilt", VALID).status == 201


@pytest.mark.parametrize(
    ("good", "bad", "line"),
    [
        ('"count": 8,', '"count" 8,', 2),
        ('"count": 8', '"cuont": 8', 2),
        ('"default": 1', '"default": 3', 4),
        ('"heat": "float"', '"heat": "flaot"', 7),
        ('"p.heat"', '"p.haet"', 9),
        ("noise.glsl", "absent.glsl", 13),
        ("noise.glsl", "../models/boids.glsl", 13),
        ("p.heat = 1.0", "p.heat = vec3(1)", 16),
        ("params.gain;", "params.gian;", 19),
        ("params.gain;", "* 2;", 19),
    ],
)
@pytest.mark.parametrize("newline", ["\n", "\r\n"], ids=["lf", "crlf"])
def test_line_numbers(api, good, bad, line, newline):
    assert diagnose(api, VALID.replace(good, bad).replace("\n", newline))[0]["line"] == line


@pytest.mark.parametrize(("header", "cause"), AGAINST_THE_SCHEMA + BEYOND_THE_SCHEMA)
def test_bad_headers(api, header, cause):
    assert cause in text_of(diagnose(api, model_source(**header)))
    in_schema = MODEL_HEADER.is_valid({"fields": {"position": "vec3"}} | header)
    assert in_schema == ((header, cause) in BEYOND_THE_SCHEMA)


@pytest.mark.parametrize(
    ("source", "missing"),
    [
        (model_source("void update(inout Particle p) {}"), "init"),
        (model_source("void init(inout Particle p) {}"), "update"),
        (model_source(per_step={"n": "int"}), "prepare"),
        (
            model_source(
                "void init(inout Particle p) {}\nvoid update(inout Particle p, Sums s) {}",
                neighbours={"radius": 1, "sums": {"n": "int"}},
            ),
            "interact",
        ),
    ],
    ids=["init", "update", "prepare", "interact"],
)
def test_a_missing_function_is_named(api, source, missing):
    diagnostics = diagnose(api, source)
    assert missing in text_of(diagnostics)
    assert all(diagnostic["line"] <= source.count("\n") + 1 for diagnostic in diagnostics)


@pytest.mark.parametrize(
    "source",
    ["", IDLE_CODE, '/*{"fields": {', "/*[]*/", bytes(range(256)), VALID + "\0}", VALID + "/* open", VALID[:-2]],
    ids=["empty", "no-header", "open-header", "list", "binary", "nul", "open-comment", "open-brace"],
)
def test_files_that_are_no_model(api, source):
    assert diagnose(api, source)[0]["line"] <= VALID.count("\n") + 1


def test_a_file_over_the_limit(api):
    with refused("too_large"):
        api.put_model("flawed", VALID + " " * 2**20)


@pytest.mark.parametrize("name", ["a%20b", "-a", "n" * 65])
def test_bad_names(api, name):
    with refused("bad_name"):
        api.put_model(name, VALID)
