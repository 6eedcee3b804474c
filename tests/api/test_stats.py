"""Measures, their history, and pass timings."""

import numpy as np
import pytest

from support import model_source


@pytest.mark.parametrize("count", [1, 65, 70_001])
def test_every_reduction(create, rng, count):
    code = """
        float height(Particle p) { return p.position.y; }
        void init(inout Particle p) {}
        void update(inout Particle p) {}
    """
    measures = {
        "total": {"sum": "p.position.x"},
        "middle": {"mean": "height(p)"},
        "least": {"min": "p.position.x"},
        "most": {"max": "-p.position.z"},
        "drift": {"mean": "p.position", "length": True},
        "flat_total": {"sum": "p.position.xz", "length": True},
    }
    session = create(source=model_source(code, measures=measures), count=count)
    session.upload(position=rng.uniform(1, 5, (count, 3)))
    x = session.field("position").astype(float)
    expected = {
        "total": x[:, 0].sum(),
        "middle": x[:, 1].mean(),
        "least": x[:, 0].min(),
        "most": -x[:, 2].min(),
        "drift": np.linalg.norm(x.mean(axis=0)),
        "flat_total": np.linalg.norm(x[:, ::2].sum(axis=0)),
    }
    assert session.get("/stats")["measures"] == pytest.approx(expected, rel=1e-5)


def test_a_measure_that_is_not_finite_is_null(create):
    session = create(source=model_source(measures={"odd": {"mean": "1.0 / p.position.x"}, "n": {"sum": "1.0"}}))
    assert session.step()["error"] is None
    stats = session.get("/stats")
    assert stats["measures"] == {"odd": None, "n": 8}
    assert stats["history"]["measures"] == {"odd": [None], "n": [8]}


def test_history_is_sampled_at_multiples_of_the_step(create):
    session = create("tally.glsl", measure_every=7)
    for steps in 3, 4, 15, 1:
        session.step(steps)
    stats = session.get("/stats")
    assert (stats["step"], stats["time"], stats["measures"]) == (23, 5.75, {"ticks": 23})
    steps = [0, 7, 14, 21]
    assert stats["history"] == {"step": steps, "time": [0, 1.75, 3.5, 5.25], "measures": {"ticks": steps}}


def test_history_keeps_the_last_4096_samples(create):
    session = create("tally.glsl", measure_every=1)
    session.step(4200)
    history = session.get("/stats")["history"]
    assert history["step"] == history["measures"]["ticks"] == list(range(105, 4201))


def test_history_shows_an_uploaded_start(create):
    session = create("tally.glsl")
    session.upload(ticks=np.full(67, 50))
    session.step(100)
    assert session.get("/stats")["history"]["measures"] == {"ticks": [50, 150]}


def test_passes_are_timed(create):
    session = create("boids", count=500)
    session.step(200)
    assert session.get("/stats")["pass_ms"]["step"] > 0
