"""Fields that the stream sends in 8 bits."""

import numpy as np
import pytest

from layouts import LAYOUTS
from stream_client import Stream
from support import model_source, refused

COUNT = 20_011
FIELDS = {"heat": "float", "pair": "vec2", "rank": "int", "heading": "vec3", "tint": "vec4", "mask": "uvec2"}
SOURCE = model_source(fields={"position": "vec3"} | FIELDS)


@pytest.fixture(scope="module")
def session(create_shared):
    return create_shared(source=SOURCE, count=COUNT)


def coarse_frame(session, fields, **options):
    with Stream(session, fields=fields, field_bits=8, **options) as stream:
        return stream.frame()


def assert_u8_holds(frame, name, exact):
    """Returns which points were clamped."""
    entry = frame.entry(name)
    exact = exact.astype(float).reshape(len(exact), -1)
    origin, scale = np.array(entry["origin"]), np.array(entry["scale"])
    assert entry["type"] == "u8"
    assert origin.shape == scale.shape == exact.shape[1:]
    assert (entry["min"], entry["max"]) == (exact.min(axis=0).tolist(), exact.max(axis=0).tolist())
    decoded = frame.field(name).reshape(exact.shape)
    assert np.all(np.abs(decoded - np.clip(exact, origin, origin + 255 * scale)) <= 0.51 * scale)
    return np.flatnonzero((np.abs(decoded - exact) > 0.51 * scale).any(axis=1))


def send(session, name, values):
    """Returns the field's scale, and which points were clamped."""
    session.upload(**{name: values})
    frame = coarse_frame(session, name)
    return np.array(frame.entry(name)["scale"]), assert_u8_holds(frame, name, session.field(name)).tolist()


@pytest.mark.parametrize("count", [1, 2, 129, 16_385])
def test_floats_take_a_byte_and_integers_stay_exact(create, rng, count):
    session = create(source=SOURCE, count=count)
    session.upload(
        position=LAYOUTS["strays"](rng, count),
        heat=rng.random(count),
        pair=rng.random((count, 2)) * [1, 1000] + [-5, 0],
        rank=rng.integers(-(2**31), 2**31, count),
        heading=rng.random((count, 3)),
        tint=rng.random((count, 4)) * [1, 2, 3, 4],
        mask=rng.integers(2**32, size=(count, 2)),
    )
    exact = session.fields()
    for name in "f32", "u16":
        frame = coarse_frame(session, ",".join(FIELDS), format=name)
        assert np.abs(frame.positions() - exact["position"]).max() <= frame.header.get("max_error", 0)
        end = frame.entry("heat")["offset"]
        for field in FIELDS:
            assert frame.entry(field)["offset"] == end and end % 4 == 0
            if exact[field].dtype == np.float32:
                assert len(assert_u8_holds(frame, field, exact[field])) == 0
                end += -(-exact[field].size // 4) * 4
            else:
                assert frame.field(field).dtype == exact[field].dtype
                np.testing.assert_array_equal(frame.field(field), exact[field])
                end += exact[field].nbytes
        assert len(frame.payload) == end


def test_viewers_of_one_session_get_their_own_bits(session, rng):
    session.upload(heat=rng.random(COUNT))
    with Stream(session, fields="heat", field_bits=8) as coarse, Stream(session, fields="heat", field_bits=32) as exact:
        assert_u8_holds(coarse.frame(), "heat", session.field("heat"))
        assert exact.frame().field("heat").tobytes() == session.field("heat").tobytes()


def test_a_subset_is_fitted_and_sent_alone(session, rng):
    session.upload(rank=np.arange(COUNT), heading=rng.normal(size=(COUNT, 3)))
    frame = coarse_frame(session, "heading,rank", max_points=1001)
    assert_u8_holds(frame, "heading", session.field("heading")[frame.field("rank")])


@pytest.mark.parametrize(("low", "high"), [(0, 0), (7, 7), (0, 1e-20), (0, 1e-42), (1000, 1000.01), (-3e38, 3e38)])
def test_ranges_of_any_size(session, rng, low, high):
    scale, clamped = send(session, "heat", rng.uniform(low, high, COUNT))
    assert clamped == []
    assert scale == 0 if low == high else 0 < scale <= max((high - low) / 254, 1e-30)


def test_outliers_are_clamped_and_dont_cost_the_rest_their_precision(session, rng):
    heat = rng.uniform(-1, 1, COUNT)
    flung = [0, 64, 2000, COUNT - 1]
    heat[flung] = 1e4, -1e30, 3e38, -50
    scale, clamped = send(session, "heat", heat)
    assert clamped == flung
    assert scale < 2.3 / 255


@pytest.mark.parametrize("exceptions", [1, 5, 500])
def test_exceptions_to_one_value_are_kept(session, rng, exceptions):
    heat = np.full(COUNT, 2.0)
    heat[rng.choice(np.arange(1, COUNT), exceptions, replace=False)] = rng.uniform(2.5, 3, exceptions)
    assert send(session, "heat", heat)[1] == []
    if exceptions > 1:
        heat[0] = 1e30
        scale, clamped = send(session, "heat", heat)
        assert clamped == [0]
        assert scale < 1.2 / 255


def test_a_few_vectors_that_point_another_way_are_kept(session, rng):
    heading = rng.normal([1, 0, 0], 0.01, (COUNT, 3))
    heading[[5, 6, 7]] = [-1, 0, 0], [0, 1, 0], [0, 0, -1]
    assert send(session, "heading", heading)[1] == []


@pytest.mark.parametrize("every", [1, 2, 1000])
def test_values_that_arent_finite(create, every):
    code = f"""
        void init(inout Particle p) {{ p.position = random_in_ball(); p.value = vec3(random()); }}
        void update(inout Particle p) {{
            if (p.id % {every}u == 0u) p.value = uintBitsToFloat(uvec3(0x7FC00000u, 0x7F800000u, 0xFF800000u));
        }}
    """
    session = create(source=model_source(code, count=COUNT, fields={"position": "vec3", "value": "vec3"}))
    with refused("not_finite"):
        session.step()
    frame, exact = coarse_frame(session, "value", format="u16"), session.field("value")
    entry, finite = frame.entry("value"), np.isfinite(exact[:, 0])
    assert np.all(np.abs(frame.field("value")[finite] - exact[finite]) <= 0.51 / 255)
    assert np.all(frame.values("u1", 3, entry["offset"])[~finite] == [0, 255 if finite.any() else 0, 0])
    assert entry["max"] == exact[finite].max(axis=0, initial=0).tolist()
