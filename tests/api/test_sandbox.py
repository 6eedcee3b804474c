"""GLSL Sandbox shaders get from Shoal what they get from the site."""

import pytest

from support import MODELS, refused

SIZE = [12, 4]


def test_the_rules_of_webgl(create):
    session = create(source=(MODELS / "webgl1_rules.glsl").read_text(), size=SIZE)
    session.step(2)
    frame = session.frame()
    assert [column for column in range(SIZE[0]) if (frame[:, column] != (0, 255, 0)).any()] == []


def test_time_and_mouse(create):
    code = "uniform float time;\nuniform vec2 mouse;\nvoid main() { gl_FragData[0] = vec4(0.8 * mouse, time, 1); }"
    session = create(source=code, size=SIZE, dt=0.1)
    assert session.get("/model")["inputs"] == ["pointer"]
    assert (session.frame() == (102, 102, 0)).all()
    session.step(2)
    session.patch(pointer={"x": 0.25, "y": 1})
    assert (session.frame() == (51, 204, 51)).all()


@pytest.mark.parametrize("name", ["backbuffer", "texture"])
def test_any_sampler_is_the_frame_before_in_bytes(create, name):
    code = f"""uniform sampler2D {name}; uniform vec2 resolution, mouse; uniform float time;
        void main() {{
            gl_FragColor = texture2D({name}, (gl_FragCoord.xy - vec2(1.3, 0)) / resolution) + 10.3 / 255.0;
            if (gl_FragCoord.x < 1.0 && time > 0.0) discard;
        }}"""
    session = create(source=code, size=SIZE)
    session.step(4)
    assert session.frame()[0, :, 0].tolist() == [0, 10, 20, 30] + [50] * 8
    assert session.get("/model")["inputs"] == []


@pytest.mark.parametrize(
    "code",
    [
        """uniform vec2 resolution;
        #define iResolution resolution
        void mainImage(out vec4 colour, vec2 pixel) { colour = vec4(iResolution.x / 255.0); }
        void main() { mainImage(gl_FragColor, gl_FragCoord.xy); }""",
        """#define main() mainImage(out vec4 colour, vec2 pixel)
        #define gl_FragColor colour
        void main() { gl_FragColor = vec4(iResolution.x / 255.0); }""",
        """vec2 mouse() { return vec2(12.0 / 255.0); }
        float time = 1.0;
        void main() { gl_FragColor = mouse().xxxx * time; }""",
    ],
    ids=["from shadertoy", "to shadertoy", "own names"],
)
def test_shaders_that_mix_the_sites_names(create, code):
    assert (create(source=code, size=SIZE).frame() == 12).all()


def test_a_mistake_is_on_its_own_line(api):
    with refused("bad_model") as error:
        api.put_model("rejected", "uniform float time;\n\nvoid main() {\n    gl_FragColor = vec4(tyme);\n}\n")
    assert error["diagnostics"][0]["line"] == 4
    assert "tyme" in error["message"]
    assert "webgl_" not in error["message"]
