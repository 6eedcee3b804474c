"""The format `packed`, and the precision that it and `u16` keep where points lie far apart."""

import numpy as np
import pytest

from layouts import LAYOUTS
from packed_client import decode
from stream_client import Stream
from support import image_source, model_source, refused, state_bytes

COUNT = 20011
MILLION = 10**6


@pytest.fixture(scope="module")
def session(create_shared):
    return create_shared("tally.glsl", count=COUNT)


@pytest.fixture(scope="module")
def million(create_shared):
    return create_shared(source=model_source(), count=MILLION)


def first_frame(session, format="packed", **options):
    with Stream(session, format=format, **options) as stream:
        return stream.frame()


def checked_frame(session, format="packed", **options):
    """A frame with every particle once and within the stated error, and each particle's error, in id order."""
    frame = first_frame(session, format, fields="id", **options)
    ids = frame.field("id")
    true = session.field("position")[ids]
    assert (np.bincount(ids, minlength=frame.header["total"]) == 1).all()
    errors = np.zeros(true.shape)
    if format == "packed":
        positions, scales = decode(frame.header, frame.payload)
        errors[ids] = np.abs(positions - true)
        assert (errors[ids] <= 0.52 * scales).all()
    else:
        errors[ids] = np.abs(frame.positions() - true)
    assert errors.max() <= frame.header["max_error"]
    return frame, errors.max(axis=1)


def escaped_share(frame):
    return frame.header["escapes"]["count"] / frame.header["count"]


@pytest.mark.parametrize("count", [1, 2, 65, 4099])
def test_a_flock_of_any_size(create, count):
    flock = create("boids", count=count)
    flock.step(2)
    extent = np.ptp(flock.field("position"), axis=0).max()
    for bits in 8, 12, 16:
        frame, _ = checked_frame(flock, bits=bits)
        assert frame.header["max_error"] <= 0.65 * extent / 2**bits + 1e-30
        assert escaped_share(frame) == 0


@pytest.mark.parametrize("layout", LAYOUTS)
def test_the_error_bound_holds(session, rng, layout):
    for scale, shift, bits in (1, 0, 12), (1e-20, 0, 9), (1e15, 0, 16), (1, -3e4, 15):
        session.upload(position=LAYOUTS[layout](rng, COUNT) * scale + shift)
        frame, _ = checked_frame(session, bits=bits)
        assert escaped_share(frame) < (0.11 if layout == "strays" else 0.02)


@pytest.mark.parametrize("places", [[0], [1e30], [-3e38, 3e38], [1, 2, 5]], ids=str)
def test_points_that_coincide_are_exact(session, rng, places):
    session.upload(position=rng.choice(places, (COUNT, 3)))
    frame, errors = checked_frame(session)
    assert (errors.max(), escaped_share(frame)) == (0, 0)


@pytest.mark.parametrize("format, levels", [("packed", 4096), ("u16", 65535)])
@pytest.mark.parametrize("far", [3, COUNT // 100, COUNT // 10, COUNT // 5])
def test_far_flung_points_are_exact_and_cost_the_rest_nothing(session, rng, format, levels, far):
    position = rng.uniform(-1, 1, (COUNT, 3))
    flung = rng.choice(COUNT, far, replace=False)
    position[flung] = 1e6 * rng.normal(size=(far, 3))
    session.upload(position=position)
    frame, errors = checked_frame(session, format)
    assert frame.header["escapes"]["count"] == far
    assert errors[flung].max() == 0
    assert frame.header["max_error"] < 1.25 / levels


@pytest.mark.parametrize("distance", [1e2, 1e4, 1e6])
@pytest.mark.parametrize("share", [0.5, 0.05])
def test_no_levels_are_spent_between_two_clouds(session, rng, distance, share):
    session.upload(position=rng.uniform(-1, 1, (COUNT, 3)) + distance * (rng.random((COUNT, 1)) < share))
    frame, _ = checked_frame(session)
    assert frame.header["max_error"] < 2.5 / 4096
    assert escaped_share(frame) < 0.005


def test_attractors_that_never_respawn(create):
    session = create("attractors", count=4099, params={"respawn_radius": 0})
    session.step(16000)
    distance = np.abs(session.field("position")).max(axis=1)
    inner = distance < np.quantile(distance, 0.25)
    assert distance.max() > 20 * distance[inner].max()
    for format, worst in ("packed", 1 / 200), ("u16", 1 / 4000):
        frame, errors = checked_frame(session, format)
        assert escaped_share(frame) < 0.02
        assert frame.header["max_error"] < worst * np.median(distance)
        assert errors[inner].max() < distance[inner].max() / 400


SPREADS = {
    "cube": lambda rng, shape: rng.random(shape),
    "one place": lambda rng, shape: np.ones(shape),
    "heavy tails": lambda rng, shape: rng.standard_cauchy(shape),
    "mostly unborn": lambda rng, shape: rng.normal(size=shape) * (rng.random((shape[0], 1)) < 0.05),
}


@pytest.mark.parametrize("spread", SPREADS)
def test_a_million_points_take_at_most_20_bits_each(million, rng, spread):
    million.upload(position=SPREADS[spread](rng, (MILLION, 3)))
    frame, _ = checked_frame(million)
    assert 8 * frame.entry("id")["offset"] <= 20 * MILLION


def test_more_texels_than_one_dispatch_takes(create):
    source = image_source(
        "vec4 place(vec2 at) { return vec4(floor(at), 0, 0); }",
        size=[4096, 4097],
        images={"position": {"init": "place"}},
        view={"texels": True, "draw": "points"},
    )
    frame = first_frame(create(source=source), bits=8)
    assert (frame.header["count"], escaped_share(frame)) == (4096 * 4097, 0)
    cells = np.frombuffer(frame.payload[: frame.header["remainders"]["offset"]], np.uint8)
    assert np.count_nonzero(np.unpackbits(cells)) == 4096 * 4097


def test_fields_come_in_the_order_of_the_points(session, rng):
    session.upload(position=LAYOUTS["strays"](rng, COUNT), balance=rng.integers(-(2**31), 2**31, COUNT))
    frame = first_frame(session, fields="pair,id,balance,position")
    assert escaped_share(frame) > 0.05
    for name in "pair", "balance", "position":
        np.testing.assert_array_equal(frame.field(name), session.field(name)[frame.field("id")])


def test_eight_bit_fields_follow_their_points(create):
    flock = create("boids", count=4099)
    frame = first_frame(flock, fields="direction,id", field_bits=8)
    error = np.abs(frame.field("direction") - flock.field("direction")[frame.field("id")])
    assert (error <= 0.51 * np.array(frame.entry("direction")["scale"])).all()


def test_a_frame_without_fields_has_the_same_points(session, rng):
    session.upload(position=LAYOUTS["strays"](rng, COUNT))
    bare, full = first_frame(session).positions(), checked_frame(session)[0].positions()
    np.testing.assert_array_equal(bare[np.lexsort(bare.T)], full[np.lexsort(full.T)])


@pytest.mark.parametrize("every", [1, 7])
def test_positions_that_are_not_finite_escape(create, every):
    code = f"""void init(inout Particle p) {{ p.position = random_in_ball(); }}
    void update(inout Particle p) {{
        if (p.id % {every}u == 0u) p.position[p.id % 3u] = uintBitsToFloat(p.id % 2u == 0u ? 0x7fc00000u : 0xff800000u);
    }}"""
    failed = create(source=model_source(code), count=3000)
    with refused("not_finite"):
        failed.step()
    frame = first_frame(failed, fields="id")
    true = failed.field("position")[frame.field("id")]
    assert frame.header["escapes"]["count"] == len(range(0, 3000, every))
    assert frame.header["max_error"] < 1.25 / 4096
    np.testing.assert_allclose(frame.positions(), true, rtol=0, atol=frame.header["max_error"])


@pytest.mark.parametrize("model", ["boids", "grains", "fountain"])
def test_packing_changes_no_run(create, model):
    watched, alone = (create(model, count=3000) for _ in range(2))
    with Stream(watched, format="packed") as whole, Stream(watched, format="packed", max_points=50) as few:
        for step in range(5, 45, 5):
            watched.step_until(step)
            assert whole.frame(step).header["total"] == few.frame(step).header["total"]
    alone.step(40)
    assert state_bytes(watched) == state_bytes(alone)
    assert alone.get("/stats")["pack_ms"] == {}
    assert 0 < watched.get("/stats")["pack_ms"]["packed"] < 1000


def test_bad_bits_are_refused(session):
    for options in {"bits": 7}, {"bits": 17}, {"bits": 9.5}, {"bits": 12, "format": "u16"}:
        with refused("bad_value", field="bits"):
            first_frame(session, **options)


def test_strands_are_sent_to_u16(create):
    session = create(source=model_source())
    with Stream(session, format="packed") as stream:
        stream.frame()
        session.put_source(model_source(strands={"length": 4}))
        assert stream.close_code() == 1012
    with refused("bad_value", field="format") as error:
        first_frame(session)
    assert "u16" in error["message"]
