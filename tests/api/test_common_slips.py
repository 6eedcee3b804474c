"""Mistakes that come naturally get a message that names them, and never pass in silence."""

import pytest

from support import IDLE_CODE, model_source, refused, unchanged

NEIGHBOURS = {"neighbours": {"radius": 1, "sums": {"n": "int"}}}
INIT = "void init(inout Particle p) {}\n"
INTERACT = "void interact(Particle p, Particle q, inout Sums s) {}\n"
UPDATE_WITH_SUMS = "void update(inout Particle p, Sums s) {}\n"


@pytest.mark.parametrize(
    ("source", "line", "words"),
    [
        (model_source(INIT + "void update(inout Particle p) {\n    p.position.x = 1.0;\n"), 3, "never closed"),
        (model_source(IDLE_CODE + INTERACT), 4, 'no "neighbours"'),
        (model_source(IDLE_CODE + "void prepare(inout PerStep v) {}\n"), 4, 'no "per_step"'),
        (model_source(INIT + UPDATE_WITH_SUMS), 3, "without neighbours"),
        (model_source(INIT + INTERACT.replace("(", "(inout ") + UPDATE_WITH_SUMS, **NEIGHBOURS), 3, "(Particle p,"),
        (model_source("uniform float iTime;\n" + IDLE_CODE), 2, "params"),
        (model_source(measures={"centre": {"mean": "p.position"}}), 1, "without_length"),
        (model_source("// Starts.\n" + IDLE_CODE).replace("\n", ""), 1, "curl -T"),
        (model_source('#include "noise.glsl"\n' + IDLE_CODE).replace("\n", ""), 1, "curl -T"),
    ],
)
def test_slips_in_a_model(api, source, line, words):
    with refused("bad_model") as error:
        api.put_model("slip", source)
    assert error["diagnostics"][0]["line"] == line
    assert words in error["diagnostics"][0]["message"]


@pytest.mark.parametrize(
    "source",
    [
        "#version 450\n" + model_source(),
        model_source().replace("/*{", "/**\n{"),
        model_source(INIT + "#extension GL_ARB_shader_ballot : enable\nvoid update(inout Particle p) {}\n"),
        model_source(description="See #3 at https://example.test").replace("\n", " ") + "// The end.",
    ],
)
def test_habits_that_do_no_harm(api, source):
    assert api.put_model("habit", source).status == 201
    api.request("DELETE", "/v1/models/habit")


def test_a_condition_is_measured_as_a_share(api):
    api.put_model("share", model_source(measures={"early": {"mean": "p.id < 2u"}}))
    with api.create("share", "share") as session:
        assert session.get("/stats")["measures"] == {"early": 0.25}
    api.request("DELETE", "/v1/models/share")


def test_slips_in_a_request(api, create):
    session = create("boids", count=8)
    with unchanged(session):
        with refused("bad_request"):
            session.request("POST", "/step?steps=100")
        with refused("bad_request"):
            session.get("/fields/position.npy?step=3")
        with refused("bad_json"):
            session.request("PATCH", "/params")
        with refused("bad_value") as error:
            session.patch(rate=0)
        assert '"max"' in error["message"]
        for misplace in (lambda: session.patch(speed=3), lambda: api.create("other", "boids", speed=3)):
            with refused("unknown_key", field="speed", suggestion=None) as error:
                misplace()
            assert '"params"' in error["message"]
