"""Images and per-pixel passes, as docs/images.md describes them."""

import numpy as np
import pytest

from imaging import SIZE, centres, frame, image_model, sample
from stream_client import Stream
from support import model_source, refused, state_bytes, unchanged
from test_random import assert_independent, assert_uniform

SHAPE = tuple(SIZE[::-1])
STAGES = ["compute", "fragment"]
GAIN = {"gain": {"type": "float", "default": 1}}
COARSE = {"coarse": {"type": "bool", "default": False}}


@pytest.mark.parametrize("size", [[1, 1], [1, 67], [130, 3], [16384, 1], [2, 16384]])
def test_the_shortest_model_at_odd_sizes(create, size):
    code = "vec4 pixel(vec2 at) { return vec4(at / sim.size, 0.25, at.x - at.y); }"
    session = create(source=image_model(code), size=size)
    at = centres(*size)
    expected = np.dstack([at / size, np.full(size[::-1], 0.25), at @ [1, -1]])
    np.testing.assert_allclose(session.field("picture"), expected, rtol=1e-6)
    np.testing.assert_allclose(frame(session), expected[..., :3], atol=0.6 / 255)


def drifting(stage, precision="float", **header):
    """Each pixel mixes two neighbours, which it would get wrong if it saw this pass's writes."""
    code = """
    vec4 at(vec2 pixel) { return texture(images.state, pixel / sim.size); }
    vec4 drift(vec2 pixel) { return 0.5 * at(pixel - vec2(1, 0)) + 0.5 * at(pixel + vec2(0, 2)).yzwx; }"""
    images = {"state": {"precision": precision, "filter": "nearest", "wrap": "repeat"}}
    return image_model(code, images=images, passes=[{"pixels": "drift", "stage": stage}], **header)


def drift(state):
    return 0.5 * np.roll(state.astype(np.float64), 1, 1) + 0.5 * np.roll(state, (-2, -1), (0, 2))


@pytest.mark.parametrize("stage", STAGES)
def test_feedback_in_float_and_half(create, rng, stage):
    session = create(source=drifting(stage, "coarse", params=COARSE))
    assert not session.field("state").any()
    session.upload(state=rng.uniform(1, 2, (*SHAPE, 4)))
    for coarse, rounding in (False, 2**-23), (True, 2**-10), (False, 2**-23):
        before = session.field("state")
        session.set_params(coarse=coarse)
        expected = session.field("state")
        np.testing.assert_allclose(expected, before, rtol=0, atol=2**-10 * coarse)
        for steps in 1, 2, 3:
            for _ in range(steps):
                expected = drift(expected)
            session.step(steps)
            state = session.field("state")
            np.testing.assert_allclose(state, expected, rtol=0, atol=steps * rounding)
            assert (state == state.astype(np.float16)).all() == coarse
            expected = state


def test_a_switch_to_half_is_refused_while_a_value_is_too_large(create):
    session = create(source=drifting("compute", "coarse", params=COARSE))
    state = np.zeros((*SHAPE, 4))
    state[-1, -1, 3] = -100_000
    session.upload(state=state)
    with unchanged(session), refused("bad_value") as error:
        session.set_params(coarse=True)
    assert "state" in error["message"]
    session.step()
    session.set_params(coarse=True)
    np.testing.assert_allclose(session.field("state"), drift(state), rtol=2**-10)


@pytest.mark.parametrize("stage", STAGES)
def test_channels_and_precisions(create, stage):
    formats = {f"{kind}{n}": (kind, n) for kind in ("float", "half", "byte") for n in range(1, 5)}
    images = {name: {"precision": kind, "channels": n, "size": [3, 2]} for name, (kind, n) in formats.items()}
    reads = ", ".join(f"texelFetch(images.{name}, ivec2(1), 0)" for name in formats)
    code = f"""
    vec4 fill(vec2 pixel) {{ return vec4(0.3, -2.7, 100.1, 0.61); }}
    vec4 look(vec2 pixel) {{ return vec4[]({reads})[int(pixel.x)]; }}"""
    passes = [{"pixels": "fill", "into": name, "stage": stage} for name in formats]
    passes.append({"pixels": "look", "into": "seen", "stage": stage})
    session = create(source=image_model(code, images=images | {"seen": {"size": [12, 1]}}, passes=passes))
    session.step()
    value = np.float32([0.3, -2.7, 100.1, 0.61])
    for (name, (kind, n)), seen in zip(formats.items(), session.field("seen")[0], strict=True):
        stored = session.field(name)
        assert (stored.shape, stored.dtype) == ((2, 3, n)[: 2 + (n > 1)], np.float32)
        held = stored.reshape(6, n)[4]
        np.testing.assert_allclose(seen, [*held, *[0, 0, 0, 1][n:]], rtol=1e-6, err_msg=name)
        if kind == "byte":
            np.testing.assert_allclose(held, value[:n].clip(0, 1), atol=0.6 / 255, err_msg=name)
        else:
            np.testing.assert_allclose(held, value[:n], rtol=2**-10 * (kind == "half"), err_msg=name)


@pytest.mark.parametrize("stage", STAGES)
def test_filters_and_wrapping(create, rng, stage):
    samplers = {f"{f}_{w}": {"filter": f, "wrap": w} for f in ("nearest", "linear") for w in ("clamp", "repeat")}
    reads = "".join(f"out{i} = texture(images.{name}, at);" for i, name in enumerate(samplers))
    code = f"""void look(vec2 pixel, out vec4 out0, out vec4 out1, out vec4 out2, out vec4 out3) {{
        vec2 at = 3.0 * pixel / sim.size - 1.0; {reads} }}"""
    targets = {f"from_{name}": {} for name in samplers}
    render = [{"pixels": "look", "into": list(targets), "stage": stage}]
    session = create(source=image_model(code, images=samplers | targets, render=render))
    texture, at = rng.random((3, 5, 4)), 3 * centres(*SIZE) / SIZE - 1.0
    session.upload(**dict.fromkeys(samplers, texture))
    for name, sampler in samplers.items():
        where = (np.floor(at * [5, 3]) + 0.5) / [5, 3] if sampler["filter"] == "nearest" else at
        expected = sample(texture, where, sampler["wrap"] == "repeat")
        np.testing.assert_allclose(session.field(f"from_{name}"), expected, atol=0.008, err_msg=name)


@pytest.mark.parametrize("stage", STAGES)
def test_mipmaps_follow_passes_and_uploads(create, rng, stage):
    code = """
    vec4 square(vec2 pixel) { vec4 v = texelFetch(images.state, ivec2(pixel), 0); return v * v; }
    vec4 look(vec2 pixel) {
        return vec4(textureLod(images.state, pixel / 4.0, 2.0).x, textureLod(images.state, vec2(0.5), 9.0).x, 0, 0);
    }
    vec4 shrink(vec2 pixel) { return texture(images.state, pixel / 4.0); }"""
    images = {"state": {"size": [16, 16], "channels": 1, "filter": "mipmap"}, "seen": {}, "small": {"channels": 1}}
    passes = [{"pixels": "square", "into": "state", "stage": stage}]
    render = [{"pixels": "look", "into": "seen", "stage": stage}, {"pixels": "shrink", "into": "small"}]
    session = create(source=image_model(code, size=[4, 4], images=images, passes=passes, render=render))
    session.upload(state=rng.random((16, 16)))
    for _ in range(3):
        blocks = session.field("state").reshape(4, 4, 4, 4).mean(axis=(1, 3))
        np.testing.assert_allclose(session.field("seen")[..., 0], blocks, atol=1e-3)
        np.testing.assert_allclose(session.field("seen")[..., 1], blocks.mean(), atol=1e-3)
        # Without a level, the one that suits the pixel's footprint is taken.
        np.testing.assert_allclose(session.field("small"), blocks, atol=0.01)
        session.step()


def test_3d_images(create):
    code = """
    vec4 fill(vec3 texel) { return vec4(texel.x + 10.0 * texel.y, texel.z, 0, 0); }
    vec4 rise(vec3 texel) { return 1.0 + texture(images.volume, (texel - vec3(0, 0, 1)) / vec3(5, 3, 11)); }"""
    volume = {"size": [5, 3, 11], "channels": 2, "filter": "nearest", "wrap": "repeat", "init": "fill"}
    session = create(source=image_model(code, images={"volume": volume}, passes=[{"pixels": "rise"}]))
    start = centres(5, 3, 11) @ [[1, 0], [10, 0], [0, 1]]
    np.testing.assert_array_equal(session.field("volume"), start)
    session.step(3)
    np.testing.assert_array_equal(session.field("volume"), np.roll(start, 3, 0) + 3)


def test_inits_run_in_order_and_again_at_a_reset(create):
    code = """
    vec4 one(vec2 pixel) { return vec4(params.gain * pixel.x); }
    vec4 two(vec2 pixel) { return texelFetch(images.z_first, ivec2(pixel), 0) + pixel.y; }
    vec4 spoil(vec2 pixel) { return vec4(-1); }
    void init(inout Particle p) { p.position.x = texelFetch(images.second, ivec2(p.id, 1), 0).x; }"""
    images = {"z_first": {"channels": 1, "init": "one"}, "second": {"channels": 1, "init": "two"}, "bare": {}}
    passes = [{"pixels": "spoil", "into": name} for name in images]
    session = create(source=model_source(code, size=SIZE, params=GAIN, images=images, passes=passes))
    for gain in 1, 3:
        expected = centres(*SIZE) @ [gain, 1]
        np.testing.assert_array_equal(session.field("second"), expected)
        np.testing.assert_array_equal(session.field("position")[:, 0], expected[1, :8])
        assert not session.field("bare").any()
        session.step()
        session.set_params(gain=3)
        session.reset()


@pytest.mark.parametrize("stage", STAGES)
def test_several_targets_and_repeats(create, stage):
    code = """
    vec4 fill(vec2 pixel) { return vec4(pixel.x); }
    void advance(vec2 pixel, out vec4 a, out vec4 b) {
        a = texelFetch(images.b, ivec2(pixel), 0);
        b = a + texelFetch(images.a, ivec2(pixel), 0) + float(sim.repeat);
    }
    vec4 halve(vec2 pixel) { return 0.5 * texelFetch(images.a, ivec2(pixel), 0); }"""
    passes = [
        {"pixels": "advance", "into": ["a", "b"], "repeat": "turns", "stage": stage},
        {"pixels": "halve", "into": "a", "repeat": 2, "stage": stage},
    ]
    params = {"turns": {"type": "int", "default": 1}}
    images = {"a": {"channels": 1, "init": "fill"}, "b": {"channels": 1}}
    session = create(source=image_model(code, params=params, images=images, passes=passes))
    a, b = centres(*SIZE)[..., 0], np.zeros(SHAPE)
    for turns in 1, 0, 2, 5:
        session.set_params(turns=turns)
        session.step(2)
        for _ in range(2):
            for repeat in range(turns):
                a, b = b, a + b + repeat
            a = a / 4
        np.testing.assert_allclose([session.field("a"), session.field("b")], [a, b], rtol=1e-6)
    with refused("bad_value", min=0, max=256):
        session.set_params(turns=257)


def test_random_numbers_in_both_stages(create):
    code = """
    vec4 roll(vec2 pixel) { return vec4(random(), random(), texelFetch(images.dice, ivec2(pixel), 0).x, 0); }
    vec4 volume(vec3 texel) { return vec4(random()); }"""
    images = {"dice": {"channels": 3}, "cube": {"size": [10, 10, 10], "channels": 1, "init": "volume"}}
    rolls = []
    for stage in STAGES:
        passes = [{"pixels": "roll", "into": "dice", "repeat": 2, "stage": stage}]
        session = create(source=image_model(code, images=images, passes=passes), size=[97, 53], seed=4)
        for _ in range(2):
            session.step()
            rolls.append(session.field("dice"))
    np.testing.assert_array_equal(rolls[:2], rolls[2:])
    first, cube = rolls[0][..., 0], session.field("cube")
    assert_uniform(first)
    draws = [*rolls[0].reshape(-1, 3).T, *rolls[1].reshape(-1, 3).T]
    assert_independent(*draws, *(np.roll(first, 1, axis).ravel() for axis in (0, 1)))
    assert_independent(cube.ravel(), *(np.roll(cube, 1, axis).ravel() for axis in range(3)))


@pytest.mark.parametrize("stage", [{}, {"stage": "fragment"}], ids=["any", "fragment"])
def test_derivatives(create, stage):
    code = """vec4 slopes(vec2 pixel) {
        float height = 3.0 * pixel.x - 5.0 * pixel.y;
        return vec4(dFdx(height), dFdy(height), fwidth(height), gl_FragCoord.x + 100.0 * gl_FragCoord.y);
    }"""
    seen = create(source=image_model(code, images={"seen": {}}, render=[{"pixels": "slopes"} | stage])).field("seen")
    np.testing.assert_allclose(seen[..., :3], np.tile([3, -5, 8], (*SHAPE, 1)), atol=1e-4)
    np.testing.assert_array_equal(seen[..., 3], centres(*SIZE) @ [1, 100])


def test_discard_keeps_the_pixel(create, rng):
    code = """vec4 sweep(vec2 pixel) {
        if (uint(pixel.x) != sim.step) discard;
        return vec4(sim.step);
    }"""
    session = create(source=image_model(code, images={"trail": {"channels": 1}}, passes=[{"pixels": "sweep"}]))
    expected = rng.random(SHAPE, np.float32)
    session.upload(trail=expected)
    for step in 1, 2, 5:
        session.step_until(step)
        expected[:, :step] = np.arange(step)
        np.testing.assert_array_equal(session.field("trail"), expected)


def test_render_passes_show_the_present_state(create):
    code = """
    vec4 count(vec2 pixel) { return vec4(texelFetch(images.state, ivec2(pixel), 0).x + 1.0, sim.step, sim.time, 0); }
    vec4 show(vec2 pixel) {
        return vec4(params.gain * texelFetch(images.state, ivec2(pixel), 0).x, sim.step, sim.time, sim.camera.fov);
    }"""
    passes, render = [{"pixels": "count", "into": "state"}], [{"pixels": "show", "into": "shown"}]
    images = {"state": {}, "shown": {}}
    session = create(source=image_model(code, dt=0.5, params=GAIN, images=images, passes=passes, render=render))

    def assert_shows(*expected):
        np.testing.assert_array_equal(session.field("shown")[..., : len(expected)], np.tile(expected, (*SHAPE, 1)))

    assert_shows(0, 0, 0)
    session.step(3)
    assert_shows(3, 3, 1.5)
    assert session.field("state")[0, 0].tolist() == [3, 2, 1, 0]
    session.set_params(gain=2)
    assert_shows(6, 3, 1.5)
    session.patch(camera={"eye": [1, 2, 3], "target": [0, 0, 0], "fov": 33}, dt=2)
    assert_shows(6, 3, 1.5, 33)
    session.upload(state=np.full((*SHAPE, 4), 10))
    assert_shows(20, 3, 1.5, 33)
    session.step()
    assert_shows(22, 4, 3.5, 33)
    session.reset()
    assert_shows(0, 0, 0, 33)


def test_a_render_pass_reads_per_step_values_of_the_present(create):
    code = """
    void prepare(inout PerStep v) { v.level = params.gain * sim.time; }
    vec4 pixel(vec2 at) { return vec4(per_step.level); }"""
    session = create(source=image_model(code, dt=1, params=GAIN, per_step={"level": "float"}))
    session.step(3)
    assert (session.field("picture") == 3).all()
    session.set_params(gain=2)
    assert (session.field("picture") == 6).all()


def test_the_picture_is_clamped_and_one_channel_is_grey(create):
    code = "vec4 ramp(vec2 pixel) { return vec4(pixel.x / 10.0 - 1.0); }"
    images = {"ramp": {"channels": 1, "init": "ramp"}, "other": {}}
    render = [{"pixels": "ramp", "into": "other"}]
    session = create(source=image_model(code, images=images, render=render, view={"image": "ramp"}))
    expected = (centres(*SIZE)[..., [0, 0, 0]] / 10 - 1).clip(0, 1)
    np.testing.assert_allclose(frame(session), expected, atol=0.6 / 255)


def test_particles_read_and_are_read_by_pixels(create):
    code = """
    void init(inout Particle p) { p.position.x = float(p.id); }
    vec4 copy(vec2 pixel) { return vec4(load_particle(uint(pixel.x)).position.x); }
    void move(inout Particle p) { p.position.x += texelFetch(images.line, ivec2(7u - p.id, 0), 0).x; }"""
    passes = [{"pixels": "copy"}, {"particles": "move"}]
    session = create(source=model_source(code, size=[10, 1], images={"line": {"channels": 1}}, passes=passes))
    session.step()
    assert session.field("line").tolist() == [[*range(8), 0, 0]]
    session.step(2)
    assert session.field("position")[:, 0].tolist() == [28] * 8


def test_a_run_does_not_depend_on_calls_or_viewers(create, background):
    """It has feedback, repeats, random numbers, mipmaps, scatter and a render pass."""
    code = """
    vec4 stir(vec2 pixel) {
        vec4 wide = textureLod(images.state, pixel / sim.size, 1.5), near = texture(images.state, pixel.yx / 31.0);
        return fract(1.7 * wide + near.yzwx + 0.1 * random() + sin(sim.time));
    }
    void sprinkle(uint thread) { scatter(ivec2(sim.size * vec2(random(), random())), vec4(random_normal())); }
    vec4 show(vec2 pixel) { return texture(images.state, pixel / sim.size) + random(); }"""
    passes = [
        {"pixels": "stir", "into": "state", "repeat": 3},
        {"compute": "sprinkle", "threads": 2000, "scatter": "state"},
    ]
    images = {"state": {"filter": "mipmap", "wrap": "repeat"}, "shown": {"precision": "half"}}
    session = create(
        source=image_model(code, images=images, passes=passes, render=[{"pixels": "show", "into": "shown"}])
    )
    session.step(150)
    unbroken = state_bytes(session)
    session.reset()
    for steps in 1, 1, 2, 3, 31, 64, 48:
        session.step(steps)
        session.patch(dt=0.01, pointer={"x": steps / 64})
        session.upload(state=session.field("state"))
        frame(session)
    assert state_bytes(session) == unbroken
    session.reset()
    with Stream(session, format="jpeg", fps=240) as stream:
        viewer = background(stream.frame, 150)
        session.step(150)
        viewer.result()
    assert state_bytes(session) == unbroken


def test_images_that_no_device_holds(create):
    images = {f"volume{i}": {"size": [2048] * 3} for i in range(4)}
    with refused("does_not_fit"):
        create(source=image_model("", images=images))
