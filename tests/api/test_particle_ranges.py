"""The particle models stay finite at the ends of their parameters' ranges, and with all particles in one place."""

import numpy as np
import pytest

from test_picture_ranges import extreme


@pytest.mark.parametrize("model", ["grains", "fluid", "hair", "fountain"])
def test_extreme_parameters(create, rng, model):
    session = create(model, count=96)
    header = session.get("/model")["header"]
    for trial in range(16):
        params = {
            name: extreme(entry, rng) if trial and rng.random() < 0.7 else entry["default"]
            for name, entry in header["params"].items()
        }
        session.patch(params=params, dt=header["max_dt"] if trial % 3 else 1e-9)
        session.reset()
        session.step(2)
        if trial % 2 == 0:
            session.upload(position=np.zeros_like(session.field("position")))
        assert session.step(30)["error"] is None, params
