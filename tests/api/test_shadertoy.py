"""Shadertoy shaders get from Shoal what they get from the site."""

import io
import json

import numpy as np
import pytest
from PIL import Image

from rest_client import to_npy
from shadertoy_exports import buffer, main_image, shader, source, tab
from support import MODELS, refused, state_bytes

SIZE = [16, 8]
BLACK = tab("Image", main_image(""))
COUNT = main_image("colour = texelFetch(iChannel0, ivec2(pixel), 0) + 1.0;")
RULES = (MODELS / "webgl2_rules.glsl").read_text()


def probe(*values, inputs=()):
    """A shader whose Buffer A holds one of these in each column."""
    code = main_image(f"colour = vec4[]({', '.join(f'vec4({value})' for value in values)})[int(pixel.x)];")
    return shader(BLACK, tab("A", code, *inputs))


def probed(session, count):
    return session.field("buffer_a")[0, :count]


def png(pixels):
    file = io.BytesIO()
    Image.fromarray(pixels).save(file, "png")
    return file.getvalue()


@pytest.mark.parametrize(
    "text",
    [RULES, "\ufeff" + RULES.replace("\n", "\r\n"), RULES.replace("// Each column", "/*{ x = 1; }*/ // 各列")],
    ids=["plain", "bom and crlf", "odd comments"],
)
def test_the_rules_of_webgl(create, text):
    frame = create(source=text, size=SIZE).frame()
    assert [column for column in range(SIZE[0]) if (frame[:, column] != (0, 255, 0)).any()] == []


def test_a_bare_shader_shows_frame_n_at_step_n(create):
    session = create(source=main_image("colour = vec4(pixel / iResolution.xy, iTime + 0.2 * float(iFrame), 0);"))
    assert session.get()["size"] == [800, 450]
    assert session.get("/model")["inputs"] == []
    y, x = (np.mgrid[449:-1:-1, :800] + 0.5) / [[[450]], [[800]]]
    for step in 0, 3:
        session.step_until(step)
        expected = np.dstack([x, y, np.full_like(x, step / 60 + 0.2 * step)])
        np.testing.assert_allclose(session.frame(), 255 * expected, atol=0.6)
    assert (session.field("picture")[..., 3] == 1).all()


def test_the_uniforms(create):
    values = {
        "iResolution, iFrame": [16, 8, 1, 3],
        "iTime, iTimeDelta, iFrameRate, iSampleRate": [0.75, 0.25, 4, 44100],
        "iDate": [2025, 0, 1, 43200.75],
        "iMouse": [0, 0, 0, 0],
        "iChannelResolution[0], iChannelTime[0]": [16, 8, 1, 0],
        "iChannelResolution[1], gl_FragCoord.x": [256, 3, 1, 5.5],
        "iChannelResolution[2], HW_PERFORMANCE": [0, 0, 0, 1],
        # A channel with no input, and one whose buffer has no pass.
        "texture(iChannel2, vec2(0.5))": [0, 0, 0, 1],
        "texture(iChannel3, vec2(0.5))": [0, 0, 0, 1],
    }
    session = create(
        source=probe(*values, inputs=[buffer("A"), source("keyboard"), None, buffer("D")]), size=SIZE, dt=0.25
    )
    session.step(3)
    assert probed(session, len(values)).tolist() == list(values.values())


def test_a_shader_may_declare_what_the_site_declares(create):
    code = """#version 300 es
        uniform vec3 iResolution; uniform float iTime, never_set; uniform sampler2D iChannel0;
        float iFrameRate = 0.5;
        """ + main_image("colour = vec4(iResolution.x / 40.0, iGlobalTime + iTime + never_set, iFrameRate * 0.4, 1);")
    session = create(source=code, size=SIZE, dt=0.3)
    session.step()
    assert (session.frame() == (102, 153, 51)).all()


def test_a_failed_assertion_paints_its_pixel(create):
    code = main_image("int x = int(pixel.x); st_assert(x > 3, x); st_assert(x != 4); colour = vec4(0.2);")
    colours = [[255, 0, 0], [0, 255, 0], [0, 0, 255], [255, 255, 0], [255, 0, 0], [51, 51, 51]]
    assert create(source=code, size=SIZE).frame()[0, :6].tolist() == colours


def test_buffers_run_in_their_listed_order_and_see_the_latest_values(create):
    copy = main_image("colour = HERE(iChannel0);")
    text = shader(
        tab("Image", main_image("colour = HERE(iChannel0) / 255.0;"), buffer("C")),
        tab("D", copy, buffer("B")),
        tab("B", COUNT, buffer("B")),
        tab("C", copy, buffer("B")),
        tab("Common", "#define HERE(channel) texelFetch(channel, ivec2(pixel), 0) // No line break follows."),
    )
    session = create(source=text, size=SIZE)
    for step in 0, 5:
        session.step_until(step)
        assert [session.field(f"buffer_{letter}").mean() for letter in "bcd"] == [step + 1, step + 1, step]
        assert (session.frame() == step + 1).all()
    before = state_bytes(session)
    session.reset()
    for _ in range(5):
        session.step()
    assert state_bytes(session) == before


def test_discard_keeps_a_value_and_nan_stops_nothing(create):
    code = main_image(
        "if (float(iFrame) > pixel.x) discard; colour = texelFetch(iChannel0, ivec2(pixel), 0) + 1.0;"
        "colour.a = intBitsToFloat(0x7fc00000 + iFrame);"
    )
    session = create(source=shader(BLACK, tab("A", code, buffer("A"))), size=SIZE)
    session.step(3)
    assert probed(session, 6)[:, 0].tolist() == [1, 2, 3, 4, 4, 4]
    assert np.isnan(probed(session, 6)[:, 3]).all()


def test_each_channel_has_its_own_sampler(create):
    ramp = tab("B", main_image("colour = vec4(floor(pixel.x));"))
    reads = [f"textureLod(iChannel{channel}, vec2(u, 0.5), 9.0).x" for channel in range(4)]
    inputs = [
        buffer("B", filter="nearest"),
        buffer("B"),
        buffer("B", filter="nearest", wrap="repeat"),
        buffer("B", filter="mipmap"),
    ]
    code = main_image(f"float u = 2.25 / 16.0 + floor(pixel.x); colour = vec4({', '.join(reads)});")
    session = create(source=shader(BLACK, ramp, tab("A", code, *inputs)), size=SIZE)
    np.testing.assert_allclose(probed(session, 2), [[2, 1.75, 2, 7.5], [15, 15, 2, 7.5]], atol=0.01)


def test_the_mouse(create):
    session = create(source=probe("iMouse"), size=[800, 10])
    assert session.get("/model")["inputs"] == ["pointer"]
    for pointer, mouse in [
        ({"x": 0.9, "y": 0.9}, [0, 0, 0, 0]),
        ({"x": 0.35, "y": 0.25, "down": True}, [280, 2, 280, 2]),
        ({}, [280, 2, 280, -2]),
        ({"x": 0.5, "y": 0.7}, [400, 7, 280, -2]),
        ({"down": False}, [400, 7, -280, -2]),
        ({"x": 0.1}, [400, 7, -280, -2]),
    ]:
        session.patch(pointer=pointer)
        session.step()
        assert probed(session, 1).tolist() == [mouse], pointer


def test_the_keyboard(create):
    rows = ", ".join(f"texelFetch(iChannel0, ivec2(65, {row}), 0).x" for row in range(3))
    session = create(
        source=probe(f"{rows}, texture(iChannel0, vec2(65.1 / 256.0, 0.3)).x", inputs=[source("keyboard")]), size=SIZE
    )
    assert session.get("/model")["inputs"] == ["keys"]
    for keys, expected in ([65], [1, 1, 1, 1]), ([65, 66], [1, 0, 1, 1]), ([], [0, 0, 1, 0]), ([65], [1, 1, 0, 1]):
        session.patch(keys=keys)
        session.step()
        assert probed(session, 1).tolist() == [expected], keys


def test_textures_and_volumes(api, create, rng):
    name = "0123456789abcdef" * 4
    texture = {"kind": "texture", "id": 5, "src": f"/media/a/{name}.png"}
    inputs = [
        source(**texture),
        source(**texture, vflip="false"),
        source(**texture, srgb="true"),
        source("volume", 40, "/media/a/cloud.bin"),
    ]
    fetches = [f"texelFetch(iChannel{channel}, ivec2(1, 0), 0)" for channel in range(3)]
    sizes = "iChannelResolution[0].xy, iChannelResolution[3].xz"
    text = probe(*fetches, "texelFetch(iChannel3, ivec3(3, 2, 1), 0)", sizes, inputs=inputs)
    with refused("no_file") as error:
        create(source=text, size=SIZE)
    assert set(error["files"]) == {f"{name}.png", "cloud.npy"}
    assert "curl" in error["message"]

    picture, volume = rng.integers(30, 256, (2, 3, 4), np.uint8), rng.integers(0, 256, (2, 3, 4, 4), np.uint8)
    api.put_file(f"{name}.png", png(picture))
    api.put_file("cloud.npy", to_npy(volume))
    low, high = picture[1, 1] / 255, picture[0, 1] / 255
    linear = [*((low[:3] + 0.055) / 1.055) ** 2.4, low[3]]
    expected = [low, high, linear, volume[1, 2, 3] / 255, [3, 2, 4, 2]]
    np.testing.assert_allclose(probed(create(source=text, size=SIZE), 5), expected, atol=0.003)


def test_the_sites_grey_textures_have_one_channel_and_unused_ones_need_no_file(api, create):
    api.put_file("grey.png", png(np.full((2, 2), 51, np.uint8)))
    inputs = [source("texture", 17, "/media/a/grey.png"), source("texture", 5, "/media/a/unused.jpg")]
    session = create(
        source=probe("texture(iChannel0, vec2(0.5))", "iChannelResolution[0], 0", inputs=inputs), size=SIZE
    )
    np.testing.assert_allclose(probed(session, 2), [[0.2, 0, 0, 1], [2, 2, 1, 0]], atol=0.003)


def test_a_bare_shaders_channels_are_files(api, create, rng):
    code = "vec4 unused() { return texture(iChannel0, vec2(0)); }\n" + main_image(
        "colour = texture2D(iChannel2, 1.0 + pixel / iResolution.xy);"
    )
    with refused("no_file", files=["iChannel2"]):
        create(source=code, size=SIZE)
    picture = rng.integers(0, 256, (8, 16, 3), np.uint8)
    api.put_file("photo.png", png(picture))
    frame = create(source=code, size=SIZE, files={"iChannel2": "photo.png"}).frame()
    np.testing.assert_allclose(frame, picture, atol=1)


def test_the_editors_export(create):
    sampler = {"filter": "nearest", "wrap": "clamp", "vflip": True, "srgb": False}
    reads = [
        {"channel": 0, "type": "buffer", "id": "XsXGR8", "filepath": "/media/previz/buffer01.png", "sampler": sampler}
    ]
    passes = [
        {"type": "image", "name": "Image", "code": main_image("colour = texture(iChannel0, vec2(0)) / 5.0;"),
         "inputs": reads, "outputs": [{"channel": 0, "id": "4dfGRr"}]},
        {"type": "buffer", "name": "Buf B", "code": COUNT,
         "inputs": reads, "outputs": [{"channel": 0, "id": "XsXGR8"}]},
    ]  # fmt: skip
    exported = {"info": {"name": "Zähler <b>", "username": "somebody"}, "renderpass": passes}
    for text in json.dumps(exported), "\ufeff" + json.dumps([exported], indent=1, ensure_ascii=False):
        session = create(source=text, size=SIZE)
        session.step(2)
        assert (session.frame() == 153).all()
        assert session.get("/model")["header"]["description"] == "Zähler <b>, by somebody"


def test_new_source_keeps_the_buffers(create):
    session = create(source=shader(BLACK, tab("A", COUNT, buffer("A"))), size=SIZE)
    session.step(2)
    with refused("bad_model"):
        session.put_source(shader(BLACK, tab("A", main_image("colour = missing;"))))
    session.put_source(shader(BLACK, tab("A", COUNT.replace("1.0", "10.0"), buffer("A"))))
    session.step()
    assert (session.field("buffer_a") == 13).all()
