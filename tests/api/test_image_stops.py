"""Per-pixel and compute work that can't be done right stops the session, and leaves a way on."""

import numpy as np
import pytest

from imaging import image_model
from support import pick, refused, state_bytes
from test_stops import CHURN, INFINITY, NAN, PAST_THE_CAP, assert_goes_on, churned


@pytest.mark.parametrize("stage", ["compute", "fragment"])
def test_a_cut_loop_discards_the_whole_step(create, on_gpu, stage):
    code = """
    vec4 count(vec2 pixel) { return texelFetch(images.clock, ivec2(pixel), 0) + 1.0; }
    void tally(uint thread) { new_arrays.total[0] += 1u; scatter(ivec2(0), vec4(1)); }
    vec4 work(vec2 pixel) {
        return vec4(churn(7u, sim.step >= 2u && pixel == vec2(8.5, 4.5) ? params.turns : 1) >> 8);
    }"""
    passes = [
        {"pixels": "count", "into": "clock", "repeat": 2, "stage": stage},
        {"compute": "tally", "threads": 1, "into": "arrays", "scatter": "clock"},
        {"pixels": "work", "into": "result", "stage": stage},
    ]
    header = {
        "params": {"turns": {"type": "int", "default": PAST_THE_CAP}},
        "images": {"clock": {"channels": 1}, "result": {"channels": 1}},
        "arrays": {"total": "uint[1]"},
    }
    session = create(source=image_model(CHURN + code, passes=passes, **header), size=[9, 5])
    if not on_gpu:
        session.step(2)
        before = state_bytes(session)
        session.reset()
        with refused("loop_cut"):
            session.step(5)
        assert pick(session.get(), "status", "step") == ("paused", 2)
        assert state_bytes(session) == before
        session.set_params(turns=1000)
    session.step_until(3)
    assert session.field("clock")[0, :2].tolist() == [9, 6] and session.field("total").tolist() == [3]
    assert session.field("result")[4, 8] == churned([7], session.get("/params")["turns"])[0] >> 8


def test_a_cut_loop_in_a_render_pass(create, on_gpu):
    code = "vec4 pixel(vec2 at) { return vec4(churn(7u, sim.step >= 2u ? params.turns : 1) >> 8); }"
    params = {"turns": {"type": "int", "default": PAST_THE_CAP}}
    session = create(source=image_model(CHURN + code, params=params), size=[2, 2])
    if not on_gpu:
        with refused("loop_cut"):
            session.step(5)
        assert pick(session.get(), "status", "step") == ("paused", 1)
        assert (session.field("picture") == churned([7], 1)[0] >> 8).all()
        session.set_params(turns=1000)
    session.step_until(2)
    assert (session.field("picture") == churned([7], session.get("/params")["turns"])[0] >> 8).all()


def fuse(precision, pass_):
    """One pixel gets the value of `bits`, in the fourth step only."""
    code = """
    vec4 value(bool here) { return vec4(1, here && sim.step == 3u ? uintBitsToFloat(params.bits) : 1.0, 1, 1); }
    vec4 burn(vec2 pixel) { return value(pixel == vec2(36.5, 22.5)); }"""
    if "compute" in pass_:
        code += (
            f"void poke(uint i) {{ {'scatter' if 'scatter' in pass_ else 'store_pixel'}(ivec2(i), value(i == 2u)); }}"
        )
    images = {"calm": {}, "charge": {"channels": 2, "precision": precision}}
    return image_model(code, params={"bits": {"type": "uint", "default": NAN}}, images=images, passes=[pass_])


BURN, POKE = {"pixels": "burn", "into": "charge"}, {"compute": "poke", "threads": 4}
TOO_MUCH_FOR_HALF = int(np.float32(1e6).view(np.uint32))


@pytest.mark.parametrize(
    ("source", "values"),
    [
        pytest.param(fuse("float", BURN | {"stage": "compute"}), [NAN, INFINITY], id="compute"),
        pytest.param(fuse("float", BURN | {"stage": "fragment"}), [NAN, INFINITY], id="fragment"),
        pytest.param(fuse("half", BURN), [NAN, TOO_MUCH_FOR_HALF], id="half"),
        pytest.param(fuse("float", POKE | {"into": "charge"}), [NAN, INFINITY], id="store"),
        pytest.param(fuse("float", POKE | {"scatter": "charge"}), [NAN, INFINITY], id="add"),
        pytest.param(fuse("float", POKE | {"scatter": "charge", "combine": "replace"}), [NAN], id="replace"),
    ],
)
def test_a_value_that_is_not_finite(create, source, values):
    session = create(source=source)
    for bits in values:
        session.set_params(bits=bits)
        with refused("not_finite", field="charge", step=4):
            session.step(10)
        assert pick(session.get(), "status", "step") == ("failed", 4)
        assert session.field("charge")[..., 0].any()
        session.reset()
    assert_goes_on(session)


def test_an_init_that_is_not_finite_fails_but_a_render_pass_does_not(create):
    code = """
    vec4 fill(vec2 pixel) { return vec4(uintBitsToFloat(params.bits)); }
    vec4 show(vec2 pixel) { return vec4(uintBitsToFloat(0x7fc00000u + params.bits)); }"""
    header = {"images": {"state": {"init": "fill"}, "shown": {}}, "render": [{"pixels": "show", "into": "shown"}]}
    session = create(source=image_model(code, params={"bits": {"type": "uint", "default": NAN}}, **header))
    assert session.get()["status"] == "failed"
    assert pick(session.get()["error"], "code", "field") == ("not_finite", "state")
    session.set_params(bits=0)
    session.reset()
    assert_goes_on(session)
    assert np.isnan(session.field("shown")).all()
