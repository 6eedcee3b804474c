"""The header says which parameters a viewer can drag."""

import pytest

from contract import MODEL_HEADER
from support import image_source, model_source, refused

PARAMS = {
    "spot": {"type": "vec3", "default": [0, 0, 0]},
    "balls": {"type": "vec4[4]", "default": [], "min": -9, "max": 9},
    "reach": {"type": "float", "default": 1},
    "cell": {"type": "ivec3", "default": [0, 0, 0]},
}


def complaint(api, source):
    with refused("bad_model") as error:
        api.request("PUT", "/v1/models/handled", source.encode())
    return error["diagnostics"][0]["message"]


def test_handles_are_kept_in_the_header(api):
    handles = {"spot": {"radius": "reach"}, "balls": {"radius": "w", "new": [1, 2, 3, 0.5]}}
    header = api.put_model("handled", model_source(params=PARAMS, view={"handles": handles})).json()["header"]
    assert header["view"]["handles"] == handles
    MODEL_HEADER.validate(header)


@pytest.mark.parametrize(
    ("handles", "cause"),
    [
        (["spot"], "view.handles must be an object"),
        ({"spto": {}}, "spot"),
        ({"reach": {}}, "vec3"),
        ({"cell": {}}, "vec3"),
        ({"spot": True}, "view.handles.spot must be an object"),
        ({"spot": {"radios": 1}}, "radius"),
        ({"spot": {"radius": -1}}, "view.handles.spot.radius"),
        ({"spot": {"radius": "w"}}, "no parameter"),
        ({"spot": {"radius": "balls"}}, "float parameter"),
        ({"spot": {"new": [0, 0, 0]}}, "list"),
        ({"balls": {"new": [0, 0, 0]}}, "view.handles.balls.new"),
        ({"balls": {"new": [0, 0, 0, 10]}}, "9"),
    ],
)
def test_bad_handles(api, handles, cause):
    assert cause in complaint(api, model_source(params=PARAMS, view={"handles": handles}))


def test_an_image_has_no_handles(api):
    source = image_source("vec4 pixel(vec2 at) { return vec4(1); }", params=PARAMS, view={"handles": {"spot": {}}})
    assert "draws particles" in complaint(api, source)
