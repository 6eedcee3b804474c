"""Every built-in model gives the same bytes however its steps are taken."""

import pytest

from daemon_process import REPOSITORY
from stream_client import Stream
from test_exactness import outcome

NAMES = sorted(path.stem for path in (REPOSITORY / "kernels" / "models").glob("*.glsl"))
STEPS = 60


@pytest.mark.parametrize("name", NAMES)
def test_one_call_equals_many_watched_ones_with_round_trips(api, create, on_gpu, name):
    header = next(model["header"] for model in api.get("/v1/models")["models"] if model["name"] == name)
    settings = {"count": 32 * (2049 if on_gpu else 7), "size": [48, 40]}
    session = create(name, seed=5, measure_every=16, **{key: settings[key] for key in settings if key in header})
    session.step(STEPS)
    unbroken = outcome(session)

    session.reset()
    with Stream(session, format="jpeg" if header["view"]["draw"] == "image" else "u16", fps=240) as stream:
        for steps in 1, 1, 2, 13, 16, 3:
            stream.frame(session.step(steps)["step"])
            session.get("/stats")
            if steps > 2:
                session.upload(**session.fields())
    session.step_until(STEPS)
    assert outcome(session) == unbroken
