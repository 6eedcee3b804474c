"""The built-in models with images stay finite at the ends of their parameters' ranges."""

import numpy as np
import pytest


def extreme(param, rng):
    if param["type"] == "bool":
        return bool(rng.integers(2))
    ends = [param["min"], param["max"]] + [0] * (param["min"] < 0)
    return rng.choice(ends, np.shape(param["default"])).tolist()


@pytest.mark.parametrize("model", ["bounce", "circles", "instances", "reaction", "rose", "sphere", "starfield"])
def test_extreme_parameters(create, rng, model):
    session = create(model, size=[9, 7], **({"count": 16} if model in ("circles", "instances") else {}))
    header = session.get("/model")["header"]
    for trial in range(16):
        params = {name: extreme(param, rng) for name, param in header["params"].items()}
        session.patch(params=params, dt=header["max_dt"] if trial % 2 else header["dt"])
        if trial % 3 == 0:
            session.reset()
        session.step(3)
        for name, values in session.fields().items():
            assert np.isfinite(values).all(), (name, params)
