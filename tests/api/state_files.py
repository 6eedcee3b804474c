"""What the tests of state files share."""

import io

import numpy as np

from rest_client import to_query
from support import model_source

FIELDS = {"position": "vec3", "velocity": "vec3", "mass": "float", "kind": "int", "cell": "uvec2"}
# Its init leaves a mark, so that a field that an upload lacks can be told from one that it has.
SPECKS = model_source(
    "void init(inout Particle p) { p.mass = 7.0; }\nvoid update(inout Particle p) {}\n", fields=FIELDS, count=5
)


def random_state(rng, count=5):
    return {
        "position": rng.normal(size=(count, 3)).astype("f4"),
        "velocity": (rng.normal(size=(count, 3)) * 10.0 ** rng.integers(-30, 30, (count, 3))).astype("f4"),
        "mass": rng.random(count, "f4"),
        "kind": rng.integers(-(2**31), 2**31, count, "i4"),
        "cell": rng.integers(0, 2**32, (count, 2), "u4"),
    }


def to_npz(save=np.savez, **arrays):
    file = io.BytesIO()
    save(file, **arrays)
    return file.getvalue()


def put_state(session, file, **options):
    """The content decides the format, so one route serves for all."""
    body = file.encode() if isinstance(file, str) else file
    return session.request("PUT", f"/state.npz?{to_query(options)}", body).json()


def get_state(session, format, **options):
    return session.request("GET", f"/state.{format}?{to_query(options)}").body


def arrays(session, **options):
    return dict(np.load(io.BytesIO(get_state(session, "npz", **options))))


def assert_same_bits(found, expected):
    for name, values in expected.items():
        assert (name, found[name].dtype, found[name].shape) == (name, values.dtype, values.shape)
        assert found[name].tobytes() == values.tobytes(), f"{name}: {found[name]} != {values}"
