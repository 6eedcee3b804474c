"""Every built-in model gives the same bytes however its steps are taken."""

import pytest

from daemon_process import REPOSITORY
from stream_client import Stream
from test_exactness import outcome

NAMES = sorted(path.stem for path in (REPOSITORY / "kernels" / "models").glob("*.glsl"))
STEPS = 60


def small_settings(client, name, on_gpu):
    header = next(model["header"] for model in client.get("/v1/models")["models"] if model["name"] == name)
    sizes = {"count": 32 * (2049 if on_gpu else 7), "size": [48, 40] if on_gpu else [20, 12]}
    return {"seed": 5, "measure_every": 16} | {key: sizes[key] for key in sizes if key in header}


@pytest.mark.parametrize("name", NAMES)
def test_one_call_equals_many_watched_ones_with_round_trips(api, create, on_gpu, name):
    session = create(name, **small_settings(api, name, on_gpu))
    session.step(STEPS)
    unbroken = outcome(session)

    session.reset()
    with Stream(
        session, format="jpeg" if session.get("/model")["header"]["view"]["draw"] == "image" else "u16", fps=240
    ) as stream:
        for steps in 1, 1, 2, 13, 16, 3:
            stream.frame(session.step(steps)["step"])
            session.get("/stats")
            if steps > 2:
                session.upload(**session.fields())
    session.step_until(STEPS)
    assert outcome(session) == unbroken
