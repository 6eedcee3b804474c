"""Fields as NPY, both ways."""

import io

import numpy as np
import pytest

from rest_client import to_npy
from support import model_source, refused, unchanged

COUNT = 67
POSITION = np.arange(COUNT * 3.0).reshape(COUNT, 3) % 101
GOOD = to_npy(POSITION)


@pytest.fixture(scope="module")
def session(create_shared):
    return create_shared("tally.glsl")


def with_last(value, like=POSITION, dtype=float):
    array = like.astype(dtype)
    array.flat[-1] = value
    return array


def test_every_type_of_field(create, rng):
    shapes = {}
    for scalar, prefix, dtype in ("float", "", "<f4"), ("int", "i", "<i4"), ("uint", "u", "<u4"):
        shapes[scalar] = dtype, (COUNT,)
        shapes |= {f"{prefix}vec{k}": (dtype, (COUNT, k)) for k in (2, 3, 4)}
    increments = "".join(f"p.a_{kind} += {kind}(1);" for kind in shapes)
    code = f"void init(inout Particle p) {{}}\nvoid update(inout Particle p) {{ {increments} }}"
    fields = {f"a_{kind}": kind for kind in shapes} | {"position": "vec3"}
    session = create(source=model_source(code, fields=fields), count=COUNT)
    assert not any(values.any() for values in session.fields().values())
    start = {f"a_{kind}": rng.integers(-9999, 9999, shape).astype(dtype) for kind, (dtype, shape) in shapes.items()}
    session.upload(**start)
    session.step(3)
    for name, values in start.items():
        actual = session.field(name)
        assert (actual.dtype, actual.shape) == (values.dtype, values.shape)
        np.testing.assert_array_equal(actual, values + values.dtype.type(3))


@pytest.mark.parametrize("order", "CF")
@pytest.mark.parametrize("endian", "<>")
@pytest.mark.parametrize("dtype", ["f2", "f4", "f8", "i1", "i2", "i4", "i8", "u1", "u2", "u4", "u8"])
def test_every_layout_of_upload(session, dtype, endian, order):
    values = POSITION - (0 if dtype[0] == "u" else 50) + (0.25 if dtype[0] == "f" else 0)
    session.upload(position=np.zeros((COUNT, 3)))
    session.upload(position=np.array(values, endian + dtype, order=order))
    np.testing.assert_array_equal(session.field("position"), values)


@pytest.mark.parametrize("version", [(2, 0), (3, 0)])
def test_later_npy_versions(session, version):
    file = io.BytesIO()
    np.lib.format.write_array(file, POSITION + version[0], version)
    session.request("PUT", "/fields/position.npy", file.getvalue())
    np.testing.assert_array_equal(session.field("position"), POSITION + version[0])


def test_extreme_values_keep_their_bits(session):
    fields = {
        "pair": np.resize(np.array([-0.0, 1e-45, -1e-39, 3.4028234e38, 0.1], np.float32), (COUNT, 2)),
        "balance": np.resize(np.array([-(2**31), 2**31 - 1, -1, 2**24 + 1], np.int32), COUNT),
        "ticks": np.resize(np.array([2**32 - 1, 0x7FC00001, 1], np.uint32), COUNT),
    }
    session.upload(**fields)
    for name, values in fields.items():
        assert session.field(name).tobytes() == values.tobytes()


def test_an_upload_touches_one_field_and_keeps_the_step(create):
    session = create("boids", count=COUNT)
    session.step(9)
    expected = session.fields() | {"position": POSITION}
    assert session.request("PUT", "/fields/position.npy", GOOD).json()["step"] == 9
    np.testing.assert_equal(session.fields(), expected)
    assert session.request("GET", "/fields/phase.npy").headers["Shoal-Step"] == "9"


def test_a_large_field_in_a_chunked_upload(create, rng):
    position = rng.random((1_000_003, 3), np.float32)
    session = create("tally.glsl", count=len(position))
    session.request("PUT", "/fields/position.npy", io.BytesIO(to_npy(position)))
    assert session.field("position").tobytes() == position.tobytes()


BAD_ARRAYS = {
    "too-few": ("position", POSITION[:-1], "67"),
    "too-many": ("position", np.zeros((68, 3)), "67"),
    "too-narrow": ("position", POSITION[:, :2], "3"),
    "transposed": ("position", POSITION.T, "67"),
    "flat": ("position", POSITION.ravel(), "67"),
    "three-axes": ("position", POSITION.reshape(COUNT, 3, 1), "shape"),
    "scalar": ("ticks", np.array(1), "shape"),
    "nan": ("position", with_last(np.nan), "66"),
    "float32-nan": ("position", with_last(np.nan, dtype="f4"), "66"),
    "half-infinity": ("position", with_last(-np.inf, dtype="f2"), "66"),
    "past-float32": ("position", with_last(1e39), "66"),
    "negative-uint": ("ticks", with_last(-1, POSITION[:, 0], "i4"), "66"),
    "past-uint": ("ticks", with_last(2**32, POSITION[:, 0], "i8"), "66"),
    "past-int": ("balance", with_last(2**31, POSITION[:, 0], "u4"), "66"),
    "fraction": ("balance", with_last(0.5, POSITION[:, 0]), "66"),
    "complex": ("position", POSITION.astype(complex), "type"),
    "text": ("position", POSITION.astype("U5"), "type"),
    "objects": ("position", POSITION.astype(object), "type"),
}


@pytest.mark.parametrize("case", BAD_ARRAYS)
def test_bad_arrays(session, case):
    field, array, cause = BAD_ARRAYS[case]
    with unchanged(session), refused("bad_array") as error:
        session.upload(**{field: array})
    assert cause in error["message"]


BAD_FILES = {
    "empty": b"",
    "csv": b"1,2,3\n" * COUNT,
    "only-magic": GOOD[:8],
    "cut-in-header": GOOD[:40],
    "cut-in-data": GOOD[:-1],
    "extra-data": GOOD + bytes(8),
    "future-version": GOOD[:6] + b"\x09" + GOOD[7:],
    "header-past-the-end": GOOD[:8] + b"\xff\xff" + GOOD[10:],
    "no-shape": GOOD.replace(b"shape", b"shade"),
    "negative-shape": GOOD.replace(b"(67, 3)", b"(-7, 3)"),
    "records": to_npy(np.zeros(COUNT, "f4,f4,f4")),
}


@pytest.mark.parametrize("case", BAD_FILES)
def test_bad_files(session, case):
    with unchanged(session), refused("bad_array"):
        session.request("PUT", "/fields/position.npy", BAD_FILES[case])


def test_an_upload_over_the_limit(session):
    with unchanged(session), refused("too_large"):
        session.request("PUT", "/fields/position.npy", GOOD + bytes(2**24))


@pytest.mark.parametrize(("method", "body"), [("GET", None), ("PUT", GOOD)], ids=["get", "put"])
def test_an_unknown_field(session, method, body):
    with refused("no_field", suggestion="position"):
        session.request(method, "/fields/positon.npy", body)
