"""Slips with passes, populations, strands and draw hooks are named, on the line where they stand."""

import pytest

from test_bad_models import diagnose

VALID = """/*{
  "count": 12,
  "params": {"rounds": {"type": "int", "default": 2, "min": 0, "max": 8},
             "gain": {"type": "float", "default": 1}},
  "fields": {"position": "vec3", "heat": "float"},
  "neighbours": {"radius": 1, "sums": {"n": "float"}},
  "population": {"births": "hatch",
                 "start": 4},
  "passes": [
    {"particles": "warm", "interact": "meet"},
    {"particles": "cool",
     "repeat": "rounds"}
  ],
  "view": {"draw": "spheres"}
}*/
uint hatch() { return 1u; }
void init(inout Particle p) { p.heat = 1.0; }
void meet(Particle p, Particle q, inout Sums s) { s.n = q.heat; }
void warm(inout Particle p, Sums s) { p.heat += s.n; }
void cool(inout Particle p) { if (p.heat > 9.0) die(); }
float glow(float heat) { return 0.1 * heat; }
void vertex(Particle p, inout Vertex v) { v.color = vec3(glow(p.heat)); }
vec3 shade(Surface s) { return s.lit * params.gain; }
vec4 prop(int i) { return vec4(0.0); }
"""
POPULATION = '"population": {"births": "hatch",\n                 "start": 4}'

# What is right, what is written in its place, the line, and a word of the message.
SLIPS = [
    ('{"particles": "cool",', '{"particle": "cool",', 11, "particles"),
    ('{"particles": "cool",', '{"strands": "cool",', 11, "strands"),
    ('"interact": "meet"', '"interacts": "meet"', 10, "interact"),
    ('"interact": "meet"', '"interact": "meat"', 10, "meat"),
    (', "interact": "meet"', "", 6, "interact"),
    ('"cool"', '"col"', 11, "col"),
    ('"repeat": "rounds"', '"repeat": "round"', 12, "rounds"),
    ('"repeat": "rounds"', '"repeat": "gain"', 12, "int"),
    ('"repeat": "rounds"', '"repeat": 257', 12, "256"),
    ('"births": "hatch"', '"births": 5', 7, "births"),
    ('"births": "hatch"', '"births": "hach"', 7, "hach"),
    ('"start": 4', '"start": -1', 8, "start"),
    ('"count": 12,', '"count": 12, "strands": {"length": 4},', 2, "population"),
    (POPULATION, '"strands":\n{"length": 1}', 8, "length"),
    (POPULATION, '"strands":\n{"length": 5}', 2, "multiple"),
    (POPULATION, '"dt":\n0.1', 20, "population"),
    ('"spheres"', '"strands"', 14, "strands"),
    ("uint hatch()", "int hatch()", 16, "uint hatch"),
    ("p.heat = 1.0;", "die();", 17, "die"),
    ("p.heat = 1.0;", "p.heat = load_particle(0u).heat;", 17, "load_particle"),
    ("s.n = q.heat", "s.n = float(q.vertex)", 18, "vertex"),
    ("warm(inout Particle p, Sums s)", "warm(inout Particle p)", 19, "Sums"),
    ("cool(inout Particle p)", "cool(Particle p)", 20, "inout"),
    ("0.1 * heat", "2 * heat", 21, ""),
    ("0.1 * heat", "random() * heat", 21, "random"),
    ("inout Vertex v", "Vertex v", 22, "inout Vertex"),
    ("v.color", "v.colour", 22, "colour"),
    ("glow(p.heat)", "glow(p.haet)", 22, "haet"),
    ("vec3 shade", "vec4 shade", 23, "vec3 shade"),
    ("params.gain", "float(sim.step)", 23, "step"),
    ("return vec4(0.0)", "return vec3(0.0)", 24, ""),
]


def test_the_file_that_the_others_spoil_is_valid(create):
    assert create(source=VALID).get("/model")["hooks"]["functions"] == ["vertex", "shade", "prop"]


@pytest.mark.parametrize(("good", "bad", "line", "word"), SLIPS, ids=[slip[1] for slip in SLIPS])
def test_a_slip(api, good, bad, line, word):
    assert good in VALID
    first = diagnose(api, VALID.replace(good, bad))[0]
    assert (first["line"], word in first["message"]) == (line, True), first


def test_a_brace_that_is_left_open_before_prepare(api):
    source = """/*{"size": [4, 4], "per_step": {"gain": "float"}}*/
    vec4 pixel(vec2 at) { return gl_FragCoord;
    void prepare(inout PerStep v) { v.gain = 1.0; }
    }"""
    assert diagnose(api, source)[0]["line"] in (2, 3)
