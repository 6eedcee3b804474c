"""What the stream's frames hold."""

import numpy as np
import pytest

from layouts import LAYOUTS
from stream_client import Stream
from support import pick

COUNT = 4099


@pytest.fixture(scope="module")
def session(create_shared):
    return create_shared("tally.glsl", count=COUNT)


def first_frame(session, **options):
    with Stream(session, **options) as stream:
        return stream.frame()


def assert_u16_holds(frame, position):
    escapes = frame.escapes()
    marked = frame.values("<u2", 3) == 65535
    np.testing.assert_array_equal(escapes["index"], np.flatnonzero(marked.all(axis=1)))
    np.testing.assert_array_equal(escapes["position"], position[escapes["index"]])
    assert np.abs(frame.positions() - position).max() <= frame.header["max_error"]


@pytest.mark.parametrize("count", [1, 63, 65, 100_003])
def test_both_formats_are_in_id_order(create, count):
    flock = create("boids", count=count)
    time = flock.step(2)["time"]
    position = flock.field("position")
    exact, coarse = first_frame(flock), first_frame(flock, format="u16")
    for frame, name in (exact, "f32"), (coarse, "u16"):
        assert pick(frame.header, "seq", "step", "time", "format", "count", "total") == (1, 2, time, name, count, count)
    assert bytes(exact.payload) == position.tobytes()
    assert_u16_holds(coarse, position)
    assert len(coarse.payload) <= 6 * count + 2 + 16 * len(coarse.escapes())
    assert len(coarse.escapes()) <= count / 100
    assert coarse.header["max_error"] < 1e-3


@pytest.mark.parametrize("layout", LAYOUTS)
def test_u16_keeps_its_error_bound(session, rng, layout):
    for scale, shift in (1, 0), (1e-20, 0), (1e15, 0), (1, -3e4):
        session.upload(position=LAYOUTS[layout](rng, COUNT) * scale + shift)
        assert_u16_holds(first_frame(session, format="u16"), session.field("position"))


@pytest.mark.parametrize("places", [[0], [1e30], [-3e38, 3e38]], ids=str)
def test_u16_with_a_box_of_no_or_enormous_size(session, rng, places):
    session.upload(position=rng.choice(places, (COUNT, 3)))
    assert_u16_holds(first_frame(session, format="u16"), session.field("position"))


def test_far_flung_points_dont_cost_the_rest_their_precision(session, rng):
    position = rng.uniform(-1, 1, (COUNT, 3)).astype(np.float32)
    flung = [0, 64, 2000, COUNT - 1]
    position[flung] = [[1e4, 0, 0], [0, -1e30, 0], [3e38, 3e38, -3e38], [0, 0, -500]]
    session.upload(position=position)
    frame = first_frame(session, format="u16")
    assert_u16_holds(frame, position)
    assert set(flung) <= set(frame.escapes()["index"])
    assert len(frame.escapes()) < COUNT / 100
    assert frame.header["max_error"] < 4 / 65535


@pytest.mark.parametrize("name", ["f32", "u16"])
def test_further_fields_are_exact(session, rng, name):
    session.upload(position=LAYOUTS["strays"](rng, COUNT), balance=rng.integers(-(2**31), 2**31, COUNT))
    session.step()
    wanted = ["pair", "balance", "position", "ticks"]
    frame = first_frame(session, format=name, fields=",".join(wanted))
    assert [entry["name"] for entry in frame.header["fields"]] == wanted
    for field in wanted:
        expected = session.field(field)
        assert frame.field(field).dtype == expected.dtype
        np.testing.assert_array_equal(frame.field(field), expected)


@pytest.mark.parametrize("max_points", [1, 100, 1025, COUNT - 1, COUNT, 10**6])
def test_max_points_picks_one_particle_of_each_run(session, rng, max_points):
    run = -(-COUNT // max_points)
    picks = []
    for name in "f32", "u16":
        position = LAYOUTS["strays"](rng, COUNT).astype(np.float32)
        session.upload(position=position, balance=np.arange(COUNT))
        frame = first_frame(session, format=name, max_points=max_points, fields="balance")
        ids = frame.field("balance")
        assert frame.header["total"] == COUNT
        np.testing.assert_array_equal(ids // run, np.arange(-(-COUNT // run)))
        assert ids.max() < COUNT
        assert np.abs(frame.positions() - position[ids]).max() <= frame.header.get("max_error", 0)
        picks.append(ids)
    np.testing.assert_array_equal(*picks)


def test_frames_of_a_running_session_show_one_whole_step(create):
    running = create("tally.glsl", count=COUNT, paused=False, rate=5000)
    with Stream(running, fields="ticks") as stream:
        last = -1
        for seq in range(1, 16):
            frame = stream.frame()
            step = frame.header["step"]
            assert (frame.header["seq"], frame.header["time"]) == (seq, step * 0.25)
            assert step > last
            assert np.all(frame.field("ticks") == step) and np.all(frame.positions()[:, 1] == step)
            last = step
