"""Downloads of whole states, read with numpy and by Shoal itself."""

import io
import re

import numpy as np
import pytest

from daemon_process import REPOSITORY
from ply_files import parse_vertices
from state_files import SPECKS, arrays, assert_same_bits, get_state, put_state, random_state, to_npz
from support import IDLE_CODE, RAMP, image_source, model_source, refused
from test_docs import blocks, run_example

READABLE = ("npz", "ply", "csv")


@pytest.fixture(scope="module")
def session(create_shared):
    return create_shared(source=SPECKS)


@pytest.fixture
def state(session, rng):
    state = random_state(rng)
    state["position"][0] = -0.0, 1e-45, np.finfo("f4").max
    put_state(session, to_npz(**state))
    return state | {"id": np.arange(5, dtype="u4")}


def table(session, **options):
    return np.genfromtxt(io.BytesIO(get_state(session, "csv", **options)), delimiter=",", names=True)


def vectors(rows, names):
    return np.column_stack([rows[name] for name in names.split()])


def test_numpy_reads_each_format(session, state):
    assert list(arrays(session)) == ["id", "position", "velocity", "mass", "kind", "cell"]
    assert_same_bits(arrays(session), state)
    names = {"position": "x y z", "velocity": "vx vy vz", "cell": "cell_x cell_y"}
    for rows in table(session), parse_vertices(get_state(session, "ply")):
        found = {name: vectors(rows, names.get(name, name)).squeeze().astype(state[name].dtype) for name in state}
        assert_same_bits(found, state)


@pytest.mark.parametrize("up", "yz")
@pytest.mark.parametrize("format", READABLE)
def test_a_file_reads_back_and_is_written_again_the_same(session, state, format, up):
    file = get_state(session, format, up=up)
    put_state(session, "x,y,z\n" + "0,0,0\n" * 5)
    assert put_state(session, file, up=up)["from_init"] == []
    assert_same_bits(arrays(session), state)
    assert get_state(session, format, up=up) == file


def test_z_up_turns_vectors_about_x(session, state):
    turned = {name: state[name][:, [0, 2, 1]] * np.array([1, -1, 1], "f4") for name in ("position", "velocity")}
    assert_same_bits(arrays(session, up="z"), state | turned)


def test_fields_narrow_a_file(session):
    assert list(arrays(session, fields="kind, mass")) == ["id", "mass", "kind"]
    assert table(session, fields="mass").dtype.names == ("id", "x", "y", "z", "mass")
    names = parse_vertices(get_state(session, "ply", fields="id")).dtype.names
    assert names == ("x", "y", "z", "id", "red", "green", "blue", "radius", "pscale")
    with refused("bad_value", field="fields", suggestion="mass"):
        get_state(session, "csv", fields="mas")
    with refused("bad_value", field="up"):
        get_state(session, "ply", up="x")


def test_ply_has_the_look_of_the_view(create, rng):
    """With neighbours, so that the particles don't lie in the order of their ids, and more than one pass takes."""
    code = """void init(inout Particle p) { p.position = 100.0 * random_in_ball(); p.heat = float(p.id % 3u) - 1.0; }
        void interact(Particle p, Particle q, inout Sums s) { s.n += 1.0; }
        void update(inout Particle p, Sums s) {}
        void vertex(Particle p, inout Vertex v) {
            v.size *= params.scale * float(p.id);
            if (p.heat == 0.0) v.color = vec3(2.0, 0.2, -1.0);
        }"""
    header = {
        "fields": {"position": "vec3", "heat": "float"},
        "params": {"scale": {"type": "float", "default": 1}},
        "neighbours": {"radius": 0.1, "sums": {"n": "float"}},
        "view": {"color": "heat", "range": [-1, 1], "size": 0.5},
    }
    session = create(source=model_source(code, **header), count=(1 << 18) + 5, params={"scale": 8})
    session.step()
    rows = parse_vertices(get_state(session, "ply"))
    stops = re.findall(r"0x(\w{6})", (REPOSITORY / "kernels" / "lib" / "colormaps.glsl").read_text())
    colors = np.array([list(bytes.fromhex(stop)) for stop in (stops[0], "ff3300", stops[7])])
    assert abs(vectors(rows, "red green blue") - colors[rows["id"] % 3]).max() <= 1
    np.testing.assert_array_equal(vectors(rows, "radius pscale").T, [2 * np.arange(len(rows))] * 2)


def test_a_population_has_its_own_ids_and_may_be_empty(create):
    session = create("fountain", count=256, params={"birth_rate": 100})
    empty = {format: get_state(session, format) for format in READABLE}
    assert arrays(session)["position"].shape == (0, 3)
    assert len(parse_vertices(empty["ply"])) == 0
    assert empty["csv"] == b"id,x,y,z,age,vx,vy,vz,size,color_x,color_y,color_z\n"
    session.step(600)
    living = session.fields()
    np.testing.assert_array_equal(table(session)["id"], session.field("id"))
    assert session.field("id")[0] > 0
    for format in READABLE:
        file = get_state(session, format)
        assert put_state(session, "x,y,z\n0,0,0")["alive"] == 1
        put_state(session, file)
        assert_same_bits(arrays(session), living)


def test_a_state_that_failed_can_be_downloaded(create):
    code = IDLE_CODE.replace(
        "update(inout Particle p) {}", "update(inout Particle p) { p.position.y = -1.0 / sim.time; }"
    )
    session = create(source=model_source(code))
    with refused("not_finite"):
        session.step()
    assert (table(session)["y"] == -np.inf).all()


def test_a_model_without_points_has_only_npz(create):
    session = create(source=RAMP)
    assert_same_bits(arrays(session), session.fields())
    for format in "ply", "csv", "vtp":
        with refused("bad_value") as error:
            get_state(session, format)
        assert "this model has no points" in error["message"]


def test_texels_are_points(create):
    images = {"position": {"init": "place"}, "other": {"size": [2, 2]}}
    code = "vec4 place(vec2 at) { return vec4(at, 3, 4); }"
    session = create(source=image_source(code, images=images, view={"texels": True}))
    expected = session.field("position").reshape(-1, 4)
    assert table(session).dtype.names == ("id", "x", "y", "z", "position_w")
    np.testing.assert_array_equal(vectors(parse_vertices(get_state(session, "ply")), "x y z position_w"), expected)


def test_the_manual_examples(daemon, tmp_path):
    run_example(daemon, tmp_path, "".join(blocks((REPOSITORY / "docs" / "data.md").read_text(), "sh")))
    np.testing.assert_array_equal(np.load(tmp_path / "start.npz")["position"], [[0, 1.5, 0], [2, 0.25, 0]])
    assert len(parse_vertices((tmp_path / "frame.ply").read_bytes())) == 2
