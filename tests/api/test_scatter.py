"""Scatter into images, from particles and from compute passes."""

import numpy as np
import pytest

from imaging import SIZE, centres, image_model
from support import model_source

COUNT = 5003
SHAPE = (*SIZE[::-1], 4)
CALLERS = {
    "particles": "void spray(inout Particle p) { scatter(p.pixel, p.value); }",
    "compute": "void spray(uint i) { Particle p = load_particle(i); scatter(p.pixel, p.value); }",
}


def spraying(create, rng, caller, combine):
    """A session whose particles each scatter a value, some outside the image. Also returns the hits and values."""
    source = model_source(
        "void init(inout Particle p) {}\n" + CALLERS[caller],
        size=SIZE,
        fields={"position": "vec3", "pixel": "ivec2", "value": "vec4"},
        images={"target": {}},
        passes=[{caller: "spray", "scatter": "target", "combine": combine}],
    )
    session = create(source=source, count=COUNT)
    pixel = rng.integers(-4, np.add(SIZE, 4), (COUNT, 2))
    pixel[pixel[:, 0] == 5] = [7, 3]
    pixel[:4] = [[-(2**31), 0], [2**31 - 1, 2**31 - 1], [2**16, 1], [1, 2**30]]
    value = np.float32(rng.normal(size=(COUNT, 4)) * [1, 1e-4, 1e5, 1] - [0, 0, 0, 10])
    session.upload(pixel=pixel, value=value)
    inside = ((pixel >= 0) & (pixel < SIZE)).all(axis=1)
    return session, tuple(pixel[inside].T[::-1]), value[inside]


@pytest.mark.parametrize("caller", CALLERS)
def test_add(create, rng, caller):
    session, hits, values = spraying(create, rng, caller, "add")
    total = np.zeros(SHAPE)
    np.add.at(total, hits, values)
    session.step()
    first = session.field("target")
    np.testing.assert_allclose(first, total, rtol=2**-22, atol=200 * 2**-32)
    session.step(2)
    np.testing.assert_allclose(session.field("target"), 3 * total, rtol=2**-21, atol=600 * 2**-32)

    order = rng.permutation(COUNT)
    session.upload(target=np.zeros(SHAPE), **{name: session.field(name)[order] for name in ("pixel", "value")})
    session.step()
    np.testing.assert_array_equal(session.field("target"), first)


@pytest.mark.parametrize("caller", CALLERS)
def test_replace(create, rng, caller):
    session, hits, values = spraying(create, rng, caller, "replace")
    before = rng.random(SHAPE, np.float32)
    session.upload(target=before)
    for sign in 1, -1:
        greatest = np.full(SHAPE, -np.inf)
        np.maximum.at(greatest, hits, sign * values)
        session.step()
        np.testing.assert_array_equal(session.field("target"), np.where(np.isinf(greatest), before, greatest))
        session.upload(value=-session.field("value"))


def test_sums_are_exact(create):
    code = """void spray(uint thread) {
        scatter(ivec2(0), vec4(thread >= 4u ? 0.0 : thread < 2u ? 1e9 : -1e9, 1.0 / 4294967296.0, -0.75, 0));
        scatter(ivec2(0), vec4(1.0 / 1048576.0, 0, 0, 0));
    }"""
    passes = [{"compute": "spray", "threads": 100_000, "scatter": "total"}]
    session = create(source=image_model(code, size=[1, 1], images={"total": {}}, passes=passes))
    session.step()
    assert session.field("total").tolist() == [[[100_000 / 2**20, 100_000 / 2**32, -75_000, 0]]]


def test_a_pass_reads_the_image_as_it_was_and_repeats_see_each_other(create):
    code = """
    vec4 fill(vec3 texel) { return vec4(texel.x * texel.y, texel.z, 0, 0); }
    void lift(uint thread) {
        ivec3 texel = ivec3(thread % 3u, thread / 3u % 2u, thread / 6u);
        scatter(texel + ivec3(0, 0, 1), texelFetch(images.volume, texel, 0));
    }"""
    volume = {"size": [3, 2, 5], "channels": 2, "precision": "half", "init": "fill"}
    passes = [{"compute": "lift", "threads": 30, "scatter": "volume", "repeat": 3}]
    session = create(source=image_model(code, images={"volume": volume}, passes=passes))
    x, y, z = np.moveaxis(centres(3, 2, 5), -1, 0)
    expected = np.stack([x * y, z], axis=-1)
    for _ in range(3):
        expected[1:] = expected[1:] + expected[:-1]
    session.step()
    np.testing.assert_array_equal(session.field("volume"), expected)
