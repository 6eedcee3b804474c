"""The include library's noise, random numbers and colour maps, evaluated for each particle of a small model."""

import colorsys

import numpy as np
import pytest

from daemon_process import REPOSITORY
from reference import length, value_noise
from support import IDLE_CODE, RAMP, model_source
from test_random import assert_independent, assert_uniform

COUNT = 8191
LIBRARIES = sorted(path.name for path in (REPOSITORY / "kernels" / "lib").iterdir())


def includes(*libraries):
    return "".join(f'#include "{library}"\n' for library in libraries)


def evaluator(create, library, **outputs):
    """Each output is a type and an expression of `x`. The result maps points to the outputs there."""
    body = "".join(f"p.{name} = {expression};\n" for name, (_, expression) in outputs.items())
    code = f"void init(inout Particle p) {{}}\nvoid update(inout Particle p) {{ vec3 x = p.position;\n{body}}}"
    fields = {"position": "vec3"} | {name: kind for name, (kind, _) in outputs.items()}
    session = create(source=model_source(includes(library) + code, fields=fields), count=COUNT)

    def evaluate(points):
        session.upload(position=points)
        session.step()
        return {name: session.field(name).astype(np.float64) for name in outputs}

    return evaluate


def test_all_libraries_fit_in_one_model_and_its_hooks(create):
    hook = """void vertex(Particle p, inout Vertex v) {
        vec3 x = p.position;
        v.size = value_noise(x.x) + value_noise(x) + gradient_noise(x.xy) + fractal_noise(x, 3) + hash_float(p.id);
        v.color = viridis(x.x) + ember(x.y) + ice(x.z) + hsv(x.x, x.y, x.z) + hash_vec3(p.id);
        v.offset = unit(curl_noise(x));
    }"""
    session = create(source=model_source(includes(*LIBRARIES) + IDLE_CODE + hook))
    code = session.get("/model")["hooks"]["code"]
    assert "curl_noise" in code and "random(" not in code


def test_unused_libraries_leave_a_picture_as_it_is(create):
    header, code = RAMP.split("\n", 1)
    plain, laden = create(source=RAMP), create(source=f"{header}\n{includes(*LIBRARIES)}{code}")
    np.testing.assert_array_equal(laden.field("picture"), plain.field("picture"))


def test_noise_glsl_leaves_the_other_names_free(create, rng):
    code = """
    float value_noise(vec2 x) { return value_noise(x.x); }
    float gradient_noise(vec3 x) { return value_noise(x.xy); }
    void init(inout Particle p) {}
    void update(inout Particle p) { p.position.y = gradient_noise(p.position); }"""
    session = create(source=model_source(includes("noise.glsl") + code), count=100)
    session.upload(position=rng.uniform(-50, 50, (100, 3)))
    session.step()
    x, y, _ = session.field("position").T
    np.testing.assert_allclose(y, value_noise(x.astype(np.float64)), atol=1e-5)


KINDS = [f"{kind}{dimensions}" for kind in ("value", "gradient", "fractal") for dimensions in (2, 3)]
PERIOD = np.array([3, 5, 7])


@pytest.fixture(scope="module")
def noise(create_shared):
    outputs = {"curl2": ("vec2", "curl_noise(x.xy)"), "curl3": ("vec3", "curl_noise(x)")}
    for kind in KINDS:
        x, period = ("x.xy", "ivec2(3, 5)") if kind[-1] == "2" else ("x", "ivec3(3, 5, 7)")
        call = f"{kind[:-1]}_noise({x}{', 3' * kind.startswith('fractal')}"
        outputs |= {kind: ("float", f"{call})"), f"tiled_{kind}": ("float", f"{call}, {period})")}
    outputs["few_octaves"] = ("vec2", "vec2(fractal_noise(x, 0), fractal_noise(x, 1))")
    outputs["band"] = ("float", "value_noise(x.xy, ivec2(3, 0))")
    return evaluator(create_shared, "spatial_noise.glsl", **outputs)


@pytest.fixture
def points(rng):
    """On a grid fine enough to look random, and coarse enough that the tests' shifts are exact in float32."""
    return rng.integers(-(2**17), 2**17, (COUNT, 3)) / 2**12


def slopes(noise, points, step=2**-8):
    """Central differences of each output along x, y and z."""
    pairs = [(noise(points + step * axis), noise(points - step * axis)) for axis in np.eye(3)]
    return {name: [(ahead[name] - behind[name]) / (2 * step) for ahead, behind in pairs] for name in pairs[0][0]}


def test_noise_is_centred_and_in_range(noise, points):
    values = noise(points)
    for kind in KINDS:
        for sample in values[kind], values[f"tiled_{kind}"]:
            assert np.abs(sample).max() <= 1 and sample.std() > 0.1, kind
        assert abs(values[kind].mean()) < 0.03, kind
    np.testing.assert_array_equal(values["few_octaves"][:, 0], 0)
    np.testing.assert_allclose(values["few_octaves"][:, 1], values["gradient3"], atol=1e-6)


def test_noise_at_whole_numbers(noise):
    knots = np.stack(np.unravel_index(np.arange(COUNT), (91, 91, 1)), axis=1) - 45
    values = noise(knots)
    for dimensions in 2, 3:
        np.testing.assert_array_equal(values[f"gradient{dimensions}"], 0)
        sample = values[f"value{dimensions}"]
        assert_uniform(sample, -1, 1)
        assert_independent(sample, np.roll(sample, 1), np.roll(sample, 91), sample[::-1])


def test_value_noise_blends_its_corners(noise, points):
    cell, t = np.divmod(points, 1)
    fade = 6 * t**5 - 15 * t**4 + 10 * t**3
    expected = sum(
        np.where(corner, fade, 1 - fade).prod(axis=1) * noise(cell + corner)["value3"] for corner in np.ndindex(2, 2, 2)
    )
    np.testing.assert_allclose(noise(points)["value3"], expected, atol=1e-5)


def test_noise_has_no_seams(noise, points):
    # A third of the points lie on a cell's wall along each axis.
    points[np.arange(COUNT), np.arange(COUNT) % 3] //= 1
    for name, along in slopes(noise, points).items():
        assert np.abs(along).max() < (40 if "curl" in name else 6), name


def test_tiled_noise_repeats(noise, points):
    here = noise(points)
    for axis, shift in enumerate(np.diag(PERIOD)):
        there = noise(points - shift)
        for kind in KINDS:
            np.testing.assert_allclose(there[f"tiled_{kind}"], here[f"tiled_{kind}"], atol=1e-4, err_msg=kind)
            assert (np.abs(there[kind] - here[kind]).mean() > 0.05) == (axis < int(kind[-1])), kind
        assert np.allclose(there["band"], here["band"], atol=1e-5) == (axis != 1)


def test_curl_noise_has_no_sources(noise, points):
    flow, along = noise(points), slopes(noise, points)
    turned = np.stack([along["gradient2"][1], -along["gradient2"][0]], axis=1)
    np.testing.assert_allclose(flow["curl2"], turned, atol=2e-3)
    assert np.abs(sum(along["curl3"][axis][:, axis] for axis in range(3))).max() < 0.02
    for name in "curl2", "curl3":
        assert 0.7 < length(flow[name]).mean() < 1.5


@pytest.fixture(scope="module")
def dice(create_shared):
    return evaluator(
        create_shared,
        "random.glsl",
        between=("float", "random_between(-2.0, 5.0)"),
        box=("vec3", "random_in_box(vec3(1, 2, 3), vec3(2, 4, 6))"),
        below=("uvec3", "uvec3(random_below(1u), random_below(6u), random_below(4000000000u))"),
        wait=("float", "random_exponential()"),
        circle=("vec2", "random_on_circle()"),
        disc=("vec2", "random_in_disc()"),
        cone=("vec3", "random_in_cone(x, 0.5)"),
        ray=("vec3", "random_in_cone(x, 0.0)"),
        bits=("uvec3", "uvec3(hash_bits(p.id), hash_bits(uvec2(p.id, 1)), hash_bits(uvec3(1, 2, p.id)))"),
        hashed=("vec3", "vec3(hash_float(p.id), hash_float(uvec2(p.id, 1)), hash_float(uvec3(1, 2, p.id)))"),
        triple=("vec3", "hash_vec3(p.id)"),
    )


def test_distributions(dice):
    roll = dice(np.zeros((COUNT, 3)))
    assert_uniform(roll["between"], -2, 5)
    assert_uniform(roll["box"] / [1, 2, 3], 1, 2)
    assert_independent(*roll["box"].T, roll["between"])
    assert_uniform(np.exp(-roll["wait"]))
    np.testing.assert_allclose(length(roll["circle"]), 1, atol=1e-5)
    assert_uniform(length(roll["disc"]) ** 2)
    for name in "circle", "disc":
        assert_uniform(np.arctan2(*roll[name].T), -np.pi, np.pi)
    one, six, many = roll["below"].astype(np.int64).T
    assert not one.any()
    np.testing.assert_allclose(np.bincount(six), [COUNT / 6] * 6, rtol=0.15)
    assert_uniform(many, 0, 4e9)
    assert len(set(many % 256)) == 256


@pytest.mark.parametrize("axis", [(1, 0, 0), (0, -1, 0), (0.48, 0.6, -0.64)])
def test_cones(dice, axis):
    roll = dice(np.tile(axis, (COUNT, 1)))
    np.testing.assert_allclose(roll["ray"] - axis, 0, atol=1e-6)
    np.testing.assert_allclose(length(roll["cone"]), 1, atol=1e-5)
    assert_uniform(roll["cone"] @ axis, np.cos(0.5) - 1e-5, 1 + 1e-5)
    sideways = np.linalg.svd([axis])[2][1:]
    assert_uniform(np.arctan2(*sideways @ roll["cone"].T), -np.pi, np.pi)


def test_hashes_depend_on_their_keys_alone(dice):
    first, second = (dice(np.zeros((COUNT, 3))) for _ in range(2))
    for name in "bits", "hashed", "triple":
        np.testing.assert_array_equal(first[name], second[name])
    np.testing.assert_allclose(first["hashed"], first["bits"] / 2**32, atol=2**-24)
    columns = [*first["hashed"].T, *first["triple"].T]
    for column in columns:
        assert_uniform(column)
    assert_independent(*columns, *(np.roll(column, 1) for column in columns))


def test_colour_maps(create, rng):
    ramps = {name: ("vec3", f"{name}(x.x)") for name in ("viridis", "ember", "ice")}
    others = {"wheel": "hsv(x.x, x.y, x.z)", "light": "to_linear(x)", "back": "to_display(to_linear(x))"}
    evaluate = evaluator(create, "colormaps.glsl", **ramps, **{name: ("vec3", call) for name, call in others.items()})
    points = np.column_stack([np.linspace(-1, 2, COUNT), rng.random((COUNT, 2))])
    colors, t = evaluate(points), points[:, 0]
    np.testing.assert_allclose(colors["wheel"], [colorsys.hsv_to_rgb(h % 1, s, v) for h, s, v in points], atol=1e-5)
    np.testing.assert_allclose(colors["back"], points, atol=1e-4)

    def linear(display):
        return np.where(display < 0.04045, display / 12.92, ((np.abs(display) + 0.055) / 1.055) ** 2.4)

    np.testing.assert_allclose(colors["light"], linear(points), rtol=1e-4, atol=1e-6)
    ends = {"viridis": ("440154", "fde725"), "ember": ("3a1a86", "ffd470"), "ice": ("1c2a78", "f0fcff")}
    stops = np.linspace(0, 1, 8)
    for name, hexes in ends.items():
        np.testing.assert_allclose(255 * colors[name][[0, -1]], [list(bytes.fromhex(h)) for h in hexes], atol=0.05)
        # Between its stops a map is straight in linear light, and each stop is brighter than the last.
        light = linear(colors[name])
        for channel in light.T:
            np.testing.assert_allclose(channel, np.interp(t, stops, np.interp(stops, t, channel)), atol=1e-3)
        assert (np.diff(np.interp(stops, t, light @ [0.2126, 0.7152, 0.0722])) > 0).all()
