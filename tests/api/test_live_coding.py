"""PUT .../source: new code between two steps, with the state kept."""

import os
import signal
from concurrent.futures import wait
from contextlib import suppress

import numpy as np
import pytest

from bitmaps import saved
from daemon_process import wait_for
from rest_client import ApiError
from stream_client import Stream, StreamClosed
from support import (
    ENDLESS,
    RAMP,
    await_step,
    image_source,
    is_worker,
    model_source,
    pick,
    refused,
    state_bytes,
    unchanged,
)

FIELDS = {"position": "vec3", "ticks": "uint"}
GAIN = {"gain": {"type": "float", "default": 1}}


def counter(by=1, init="", **header):
    """Each step adds `by` to the field ticks."""
    code = f"void init(inout Particle p) {{ p.position = random_in_ball(); {init} }}\n"
    code += f"void update(inout Particle p) {{ p.ticks += {by}u; }}\n"
    return model_source(code, **{"fields": FIELDS, "params": GAIN} | header)


def test_fields_that_still_exist_are_kept_exactly(api, create):
    fields = FIELDS | {"gone": "vec2", "retyped": "float"}
    session, sibling = (create(source=counter(init="p.retyped = 1.5;", fields=fields), count=67) for _ in range(2))
    before, position = session.step(5), session.field("position")
    fields = {"added": "vec4", "ticks": "uint", "retyped": "int", "position": "vec3"}
    source = counter(100, "p.added = vec4(p.id); p.retyped = 7; p.ticks = 9u;", fields=fields, count=3, dt=0.5)
    after = session.put_source(source)
    assert sorted(after.pop("renewed")) == ["fields.added", "fields.retyped"]
    assert after == session.get()
    assert pick(after, "step", "time", "count", "dt", "model") == pick(before, "step", "time", "count", "dt", "model")
    assert before["source_hash"] != after["source_hash"] == api.put_file("same.glsl", source.encode()).json()["hash"]
    assert session.request("GET", "/source").body == source.encode()
    session.step(2)
    added = np.arange(67.0).repeat(4).reshape(67, 4)
    np.testing.assert_equal(session.fields(), {"added": added, "ticks": 205, "retyped": 7, "position": position})
    with refused("no_field"):
        session.field("gone")
    sibling.step(7)
    assert (sibling.field("ticks") == 7).all()
    assert sibling.request("GET", "/source").body == api.request("GET", f"/v1/models/{after['model']}").body


def test_the_same_source_changes_no_bit_of_any_built_in_models_run(api, create):
    for model in api.get("/v1/models")["models"]:
        if not model["builtin"]:
            continue
        header = model["header"]
        settings = {key: value for key, value in {"count": 256, "size": [24, 16]}.items() if key in header}
        with api.create("twice", model["name"], pointer={"x": 0.4, "y": 0.5}, measure_every=2, **settings) as session:
            runs = []
            for swaps in False, True:
                session.reset()
                session.step(3)
                if swaps:
                    assert session.put_source(session.request("GET", "/source").body.decode())["step"] == 3
                session.step(4)
                runs.append((state_bytes(session), session.get("/stats")["history"]))
            assert runs[0] == runs[1], model["name"]


def test_tuned_parameters_stay_and_others_follow_the_source(create):
    def params(default, **ranges):
        names = "posted", "patched", "untouched", "narrowed"
        return {name: {"type": "float", "default": default} | ranges.get(name, {}) for name in names}

    session = create(source=counter(params=params(1) | GAIN), params={"posted": 1, "gain": 3})
    session.set_params(patched=5, narrowed=9)
    shown = session.put_source(counter(params=params(2, narrowed={"max": 8})))
    assert shown["renewed"] == ["params.narrowed"]
    assert shown["params"] == {"posted": 1, "patched": 5, "untouched": 2, "narrowed": 2}
    code = "p.position = vec3(params.patched, params.narrowed, params.gain);"
    shown = session.put_source(counter(init=code, params=params(4) | GAIN))
    assert shown["params"] == {"posted": 1, "patched": 5, "untouched": 4, "narrowed": 4, "gain": 1}
    session.reset()
    assert session.field("position")[0].tolist() == [5, 4, 1]


def test_between_particles_and_images_with_streams_open(create):
    session = create(source=counter(), count=5)
    with Stream(session, fields="ticks,position") as points:
        points.frame()
        shown = session.put_source(model_source())
        assert points.event("change") == {"event": "change", "step": 0, "source": {"hash": shown["source_hash"]}}
        assert [entry["name"] for entry in points.frame().header["fields"]] == ["position"]
        assert pick(session.put_source(RAMP), "count", "size") == (0, [48, 20])
        with pytest.raises(StreamClosed, match=r"1012 .*no positions"):
            points.frame()
    with Stream(session, format="jpeg") as pictures:
        assert pictures.frame().pixels().mean() > 50
        assert session.put_source(image_source("vec4 pixel(vec2 at) { return vec4(0); }", size=[4, 4]))["renewed"] == []
        assert pictures.frame().pixels().shape == (20, 48, 3)
        assert not session.frame().any()
        assert pick(session.put_source(counter(view={"draw": "none"})), "count", "size", "alive") == (8, None, 8)
        with pytest.raises(StreamClosed, match=r"1012 .*no picture"):
            pictures.frame()


def textured(file, by=1, state=None):
    return image_source(
        f"vec4 grow(vec2 at) {{ return texture(images.state, at) + {by}.0 * texture(images.tint, at); }}",
        images={"tint": {"file": file}, "state": state or {}},
        arrays={"bins": "int[3]"},
        passes=[{"pixels": "grow", "into": "state"}],
    )


def test_images_arrays_and_files(api, create):
    for name, level in ("dark.png", 51), ("light.png", 255):
        api.put_file(name, saved(np.full((2, 3), level, np.uint8)))
    session = create(source=textured("dark.png"))
    api.request("DELETE", "/v1/files/dark.png")
    session.step(5)
    session.upload(bins=np.array([1, -2, 3]))
    before = state_bytes(session)
    assert session.put_source(textured("dark.png", 10))["renewed"] == ["fields.tint"]
    assert state_bytes(session) == before
    session.step()
    assert session.put_source(textured("light.png", 10))["renewed"] == ["fields.tint"]
    session.step()
    np.testing.assert_allclose(session.field("state")[..., 0], 5 * 0.2 + 2 + 10, rtol=1e-6)
    session.upload(tint=np.ones((1, 1, 4)))
    assert session.put_source(textured("light.png", state={"size": [2, 2]}))["renewed"] == ["fields.state"]
    assert not session.field("state").any()


def test_uploads_of_step_0_last_as_long_as_their_fields(create):
    session = create(source=counter(fields=FIELDS | {"heat": "float"}))
    session.upload(ticks=np.arange(8), heat=np.ones(8))
    session.step(3)
    session.put_source(counter(init="p.heat = 4;", fields={"heat": "int"} | FIELDS))
    session.reset()
    assert (session.field("ticks").tolist(), session.field("heat").tolist()) == (list(range(8)), [4] * 8)
    session.put_source(counter(init="p.ticks = 9u;", population={"start": 2}))
    assert pick(session.reset(), "status", "alive") == ("paused", 2)
    assert session.field("ticks").tolist() == [9, 9]


def with_image(**image):
    return counter(init="p.position = texture(images.a, vec2(0)).xyz;", images={"a": image})


FAILURES = {
    "empty": ("", "bad_model", {}),
    "header": ("\n" + counter().replace('"count":', '"count"'), "bad_model", {"line": 2}),
    "code": (counter().replace("p.ticks", "p.tocks"), "bad_model", {"line": 3}),
    "too-large": (counter() + " " * 2**20, "too_large", {}),
    "dt": (counter(dt=0.001, max_dt=0.001), "bad_value", {"field": "dt"}),
    "count": (counter(strands={"length": 3}, count=9), "bad_value", {"field": "count"}),
    "missing-file": (with_image(file="absent.png"), "no_file", {"files": ["absent.png"]}),
    "bad-file": (with_image(file="letter.txt"), "bad_image", {"files": ["letter.txt"]}),
    "no-room": (counter(images={name: {"size": [2048] * 3} for name in "abcd"}), "does_not_fit", {}),
    "init": (
        counter(init="p.heat = 1.0 / (params.gain - 2.0);", fields=FIELDS | {"heat": "float"}),
        "not_finite",
        {"field": "heat"},
    ),
}


@pytest.fixture(scope="module")
def veteran(api, create_shared):
    api.put_file("letter.txt", b"Dear Sir")
    session = create_shared(source=counter(), params={"gain": 2})
    session.step(3)
    return session


def assert_old_code_runs(session):
    assert session.request("GET", "/source").body == counter().encode()
    step = session.step(2)["step"]
    assert (session.field("ticks") == step).all()


@pytest.mark.parametrize("case", FAILURES)
def test_a_failure_changes_nothing(veteran, case):
    source, code, details = FAILURES[case]
    with unchanged(veteran), refused(code) as error:
        veteran.put_source(source)
    found = error | error.get("diagnostics", [{}])[0]
    assert {key: found[key] for key in details} == details
    assert_old_code_runs(veteran)


def test_a_cut_render_changes_nothing(create, on_gpu):
    session = create(source=RAMP, size=[2, 2])
    loop = "float x = 0.0; for (int i = 0; i < 50000 * int(sim.size.x); i++) x = fract(x + 0.3 * at.x);"
    source = image_source(f"vec4 pixel(vec2 at) {{ {loop} return vec4(0, 0, 1, x); }}")
    if on_gpu:
        session.put_source(source)
    else:
        with unchanged(session), refused("loop_cut"):
            session.put_source(source)
    assert session.frame()[0, 0, 2] == (255 if on_gpu else 0)


def test_a_failed_session_takes_new_code(create):
    source = counter().replace("p.ticks +=", "p.position /= params.gain - 1.0; p.ticks +=")
    session = create(source=source)
    with refused("not_finite"):
        session.step()
    assert session.put_source(counter())["status"] == "failed"
    assert session.reset()["status"] == "paused"
    assert_old_code_runs(session)


def test_a_step_call_goes_on_with_the_new_code(create, background):
    session = create(source=counter(0))
    call = background(session.step, ENDLESS)
    await_step(session, 1)
    swapped = session.put_source(counter())
    assert swapped["status"] == "running"
    await_step(session, swapped["step"] + 1)
    step = session.patch(paused=True)["step"]
    with refused("interrupted", step=step):
        call.result()
    assert (session.field("ticks") == step - swapped["step"]).all()


@pytest.fixture
def stalled_swap(daemon, background):
    """Starts a swap and stops its compiler, trying until it wins that race. Gives the call and the process."""

    def start(session, source):
        original = session.request("GET", "/source").body.decode()
        for _ in range(50):
            before = daemon.workers()
            call = background(session.put_source, source)
            while not call.done():
                for compiler in filter(is_worker, daemon.workers() - before):
                    with suppress(ProcessLookupError):
                        os.kill(compiler, signal.SIGSTOP)
                    if not wait([call], 0.2).done and compiler in daemon.workers():
                        return call, compiler
            session.put_source(original)
        pytest.fail("every compile finished before it was stopped")

    return start


def test_the_session_steps_during_a_compile_and_outlives_its_crash(veteran, stalled_swap):
    call, compiler = stalled_swap(veteran, counter(5))
    assert_old_code_runs(veteran)
    with unchanged(veteran), refused("worker_failed"):
        os.kill(compiler, signal.SIGKILL)
        call.result()
    assert_old_code_runs(veteran)


def test_newer_source_or_a_delete_ends_a_compile(daemon, create, stalled_swap):
    session = create(source=counter())
    for end in lambda: session.put_source(counter(7)), session.delete:
        call, compiler = stalled_swap(session, counter(5))
        end()
        with refused("interrupted"):
            call.result()
        wait_for(lambda compiler=compiler: compiler not in daemon.workers())


def test_requests_that_were_checked_against_the_old_code(daemon, create, background, stalled_swap):
    """They wait behind the swap at a stopped worker, while the daemon still shows the old model."""
    before = daemon.workers()
    session = create(source=counter())
    (worker,) = daemon.workers() - before
    swap, compiler = stalled_swap(session, model_source(max_dt=0.1))
    os.kill(worker, signal.SIGSTOP)
    os.kill(compiler, signal.SIGCONT)
    wait_for(lambda: compiler not in daemon.workers())
    late = {
        "unknown_key": background(session.set_params, gain=3),
        "bad_value": background(session.patch, dt=0.5),
        "no_field": background(session.upload, ticks=np.arange(8)),
    }
    assert not wait(late.values(), 0.2).done
    os.kill(worker, signal.SIGCONT)
    for code, call in late.items():
        with refused(code):
            call.result()
    assert swap.result() == session.get() | {"renewed": []}


def test_overlapping_swaps_leave_the_code_that_is_shown(create, background):
    session = create(source=counter())
    calls = {by: background(session.put_source, counter(by)) for by in range(2, 8)}
    for call in calls.values():
        error = call.exception()
        assert error is None or (isinstance(error, ApiError) and error.reply.json()["error"]["code"] == "interrupted")
    session.step()
    by = session.field("ticks")[0]
    assert session.request("GET", "/source").body == counter(by).encode()
    assert calls[by].result()["source_hash"] == session.get()["source_hash"]


COMMENTED = """/*{
  "description": "Größe, 速度, скорость",
  "size": [8, 4]
}*/
// Цвет точки: 点の色 /* é \\ü
#include "noise.glsl" // 噪声
/* Ωμέγα —
   عمق */
vec4 pixel(vec2 at) {
    return vec4(at / sim.size, value_noise(at.x), 1.0); // 🐟
}
"""
SAVED_AS = {
    "crlf": COMMENTED.replace("\n", "\r\n").encode(),
    "byte-order-mark": COMMENTED.encode("utf-8-sig"),
    "legacy-comments": COMMENTED.replace("Größe, 速度, скорость", "").encode("cp1251", "replace"),
}


@pytest.mark.parametrize("form", SAVED_AS)
def test_a_file_works_however_it_was_saved(create, form):
    session, file = create(source=COMMENTED), SAVED_AS[form]
    picture = session.field("picture")
    session.request("PUT", "/source", file)
    assert session.request("GET", "/source").body == file
    np.testing.assert_array_equal(session.field("picture"), picture)
    for good, bad, line in (b"[8, 4]", b"[8, 0]", 3), (b"at.x", b"at.q", 10):
        with refused("bad_model") as error:
            session.request("PUT", "/source", file.replace(good, bad))
        assert error["diagnostics"][0]["line"] == line
