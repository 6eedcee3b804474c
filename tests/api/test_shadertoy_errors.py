"""What can't run is refused by name, and mistakes are shown where the user made them."""

import json
import time

import pytest

from shadertoy_exports import buffer, main_image, shader, source, tab
from support import refused, shoal

FINE = main_image("")
IMAGE = tab("Image", FINE)


def rejection(api, text):
    with refused("bad_model") as error:
        api.put_model("rejected", text)
    return error


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (shader(IMAGE, tab("Sound", "")), "a sound pass"),
        (shader(IMAGE, tab("Cubemap", "")), "a cubemap pass"),
        (shader(tab("Image", FINE, None, source("video"))), "iChannel1 of Image is a video"),
        (shader(IMAGE, tab("C", FINE, source("cubemap"))), "iChannel0 of Buffer C is a cubemap"),
        (shader(tab("Image", FINE, source("webcam"))), "the webcam"),
        (shader(tab("Image", FINE, source("mic"))), "the microphone"),
        (shader(tab("Image", FINE, source("musicstream"))), "music"),
        (shader(tab("Image", "void mainVR(out vec4 a, vec2 b, vec3 c, vec3 d) {}")), "VR shaders"),
        ("vec2 mainSound(int at, float time) { return vec2(0); }", "sound shaders"),
        (shader(tab("A", FINE)), "no Image pass"),
        (shader(IMAGE, tab("A", FINE), tab("A", FINE)), "Buffer A twice"),
        (shader(IMAGE, IMAGE), "renderpass[1]"),
        (shader(IMAGE | {"code": 5}), 'no "code"'),
        (shader(tab("Image", FINE, source("buffer", 9))), "iChannel0 of Image"),
        (shader(tab("Image", FINE, source("texture"))), '"src"'),
        (shader(tab("Image", FINE, *[buffer("A")] * 5)), "from 0 to 3"),
        (json.dumps([json.loads(shader(IMAGE))] * 2), "holds 2 shaders"),
        ('{"Error": "Shader not found"}', "Shader not found"),
        ('{"size": [8, 8]}', "goes in a comment"),
        ('{"Shader": {\n"info": {,', "line 2: invalid JSON"),
        ("// A comment" + FINE.strip(), "curl -T"),
        ("#define A 1" + FINE.strip(), "curl -T"),
        (FINE + "\0", "NUL"),
        ("#if 0\n" + FINE + "#endif\n", "must define mainImage"),
        ('/*{"size": [8, 8],}*/\n' + FINE, "header: invalid JSON"),
        ("/*{ size: [8, 8] }*/\n" + FINE, "header: invalid JSON"),
    ],
    ids=lambda value: value if len(value) < 35 else "",
)
def test_refusals_name_their_cause(api, text, words):
    assert words in rejection(api, text)["message"]


@pytest.mark.parametrize(
    ("mistake", "words"),
    [
        ("float f() { return misspelt; }", "misspelt"),
        ("float f() { float a; return a +; }", "syntax"),
        ("float late = iTime * misspelt;", "misspelt"),
        ("float f() { return TWICE(misspelt); }", "misspelt"),
        ("float f() { return TWICE(1.0, 2.0); }", "takes 1 arguments, not 2"),
        ("float f() { return TWICE(1.0; }", "never closed"),
        ("float f() { return (1.0; }", "this ( is never closed"),
        ("float f() { return 1.0); }", "this ) closes nothing"),
        ("float f() {", "this { is never closed"),
        ("float\u00a0a;", "ASCII"),
        ("/* Open", "never closed"),
        ("#if 1", "no #endif"),
        ("#else", "no #if"),
        ("#if 1.5 > 1\n#endif", "whole numbers"),
        ("#define F(a b) a", "parameters"),
        ("#error Too  slow, sorry", "#error Too slow, sorry"),
        ('#include "noise.glsl"', "no #include"),
    ],
)
def test_a_mistake_is_on_its_own_line(api, mistake, words):
    before = "#define TWICE(x) (2.0 * \\\r\n (x)) /* Two\r\nlines */\r\n#line 500" + "\r\n" * 100
    error = rejection(api, FINE + before + mistake + "\r\n\r\nconst int end = 0;\r\n")
    first = error["diagnostics"][0]
    assert first.keys() == {"line", "message"}
    assert first["line"] == 105
    assert words in first["message"]
    assert "webgl_" not in json.dumps(error)


@pytest.mark.parametrize("mistake", ["float wrong = misspelt;", "#error Stop"])
@pytest.mark.parametrize("title", ["Common", "Buffer B", "Image"])
def test_a_mistake_in_an_export_names_its_pass(api, title, mistake):
    tabs = [tab("Common", "\n\n"), tab("A", FINE + "\n"), tab("B", FINE + "\n"), tab("Image", FINE + "\n")]
    next(entry for entry in tabs if entry["name"] == title)["code"] += mistake
    error = rejection(api, shader(*tabs))
    assert (error["diagnostics"][0]["pass"], error["diagnostics"][0]["line"]) == (title, 3)
    assert error["message"].startswith(f"{title}, line 3: ")


def test_the_command_line_names_the_pass(tmp_path):
    (tmp_path / "toy.json").write_text(shader(IMAGE, tab("D", FINE + "float wrong = misspelt;")))
    result = shoal("check", "toy.json", cwd=tmp_path)
    assert result.returncode == 2
    assert "Buffer D" in result.stderr + result.stdout


@pytest.mark.parametrize(
    ("code", "words"),
    [
        ("#define M0 a\n" + "".join(f"#define M{n + 1} M{n} M{n}\n" for n in range(60)) + "M60", "MiB"),
        ("#define F(x) x\n" + "F(" * 300 + ")" * 300, "nest"),
        ("#if 1\n" * 1000, "nest"),
        ("#if " + "(" * 500_000 + "\n#endif", "whole numbers"),
        ("struct S0 {int a;};" + "".join(f"struct S{n + 1} {{S{n} a;}};" for n in range(99)), "nest"),
        (
            "struct S0 {int a;};" + "".join(f"struct S{n + 1} {{S{n} a,b,c,d,e,f;}};" for n in range(15)) + "S15 s;",
            "parts",
        ),
        ("float " + "a" * 2000 + ";", "1024"),
    ],
    ids=["expansion", "arguments", "conditions", "parentheses", "struct depth", "struct size", "name"],
)
def test_what_passes_a_limit_is_refused_quickly(api, code, words):
    start = time.monotonic()
    assert words in rejection(api, FINE + code)["message"]
    assert time.monotonic() - start < 10
