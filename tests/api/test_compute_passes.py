"""Raw compute passes, with arrays, shared memory and stores."""

import numpy as np
import pytest

from imaging import SIZE, image_model
from support import model_source


def test_a_histogram_by_atomics(create, rng):
    code = """
    void init(inout Particle p) {}
    void tally(uint i) {
        Particle p = load_particle(i);
        atomicAdd(new_arrays.bins[int(p.position.x)], 1u);
        atomicMax(new_arrays.greatest[0], int(p.position.y));
    }
    void look(inout Particle p) { p.position.z = float(arrays.bins[int(p.position.x)]); }"""
    passes = [{"compute": "tally", "into": "arrays"}, {"particles": "look"}]
    source = model_source(code, arrays={"greatest": "int[1]", "bins": "uint[17]"}, passes=passes)
    session = create(source=source, count=3001)
    position = rng.integers(0, [17, 1000, 1], (3001, 3))
    session.upload(position=position)
    bins = np.bincount(position[:, 0])
    for step in 1, 2, 5:
        session.step_until(step)
        np.testing.assert_array_equal(session.field("bins"), step * bins)
        np.testing.assert_array_equal(session.field("position")[:, 2], step * bins[position[:, 0]])
    assert session.field("greatest").tolist() == [position[:, 1].max()]
    session.reset()
    assert not session.field("bins").any()


def test_arrays_are_read_as_they_were_and_keep_what_is_not_written(create, rng):
    code = "void shift(uint i) { new_arrays.line[i + 1u] = arrays.line[i]; }"
    session = create(
        source=image_model(
            code,
            params={"reach": {"type": "int", "default": 0, "min": 0, "max": 999}},
            arrays={"before": "float[3]", "line": "vec4[1000]", "after": "ivec2[5]"},
            passes=[{"compute": "shift", "threads": "reach", "into": "arrays"}],
        )
    )
    expected = {
        "before": rng.random(3, np.float32),
        "line": rng.random((1000, 4), np.float32),
        "after": rng.integers(-9, 9, (5, 2)),
    }
    session.upload(**expected)
    for reach in 0, 1, 130, 999:
        session.set_params(reach=reach)
        session.step()
        expected["line"][1 : reach + 1] = expected["line"][:reach].copy()
        np.testing.assert_equal({name: session.field(name) for name in expected}, expected)


@pytest.mark.parametrize("group", [1, 48, 1024])
def test_shared_memory(create, group):
    code = f"""
    shared uint board[{group}];
    void mirror(uint thread) {{
        board[gl_LocalInvocationID.x] = thread;
        barrier();
        new_arrays.seen[thread] = uvec2(board[{group - 1}u - gl_LocalInvocationID.x], 1u + thread / {group}u);
    }}"""
    passes = [{"compute": "mirror", "threads": 1100, "group": group, "into": "arrays"}]
    session = create(source=image_model(code, arrays={"seen": "uvec2[2100]"}, passes=passes))
    session.step()
    threads = np.arange(-(-1100 // group) * group).reshape(-1, group)
    expected = np.zeros((2100, 2))
    expected[: threads.size] = np.column_stack([threads[:, ::-1].ravel(), 1 + threads.ravel() // group])
    np.testing.assert_array_equal(session.field("seen"), expected)


def test_more_groups_than_one_dispatch_holds(create):
    code = "void mark(uint thread) { new_arrays.marks[thread] += thread; }"
    passes = [{"compute": "mark", "threads": 70_001, "group": 1, "into": "arrays"}]
    session = create(source=image_model(code, arrays={"marks": "uint[70002]"}, passes=passes))
    session.step()
    assert session.field("marks").tolist() == [*range(70_001), 0]


def test_store_particle(create):
    code = """
    void init(inout Particle p) { p.position.x = float(p.id); }
    void mirror(uint i) {
        if (i % 3u != 0u) store_particle(i, load_particle(sim.count - 1u - i));
        store_particle(sim.count + i, load_particle(1u));
    }
    void sign_name(inout Particle p) { p.name = p.id; }"""
    passes = [{"compute": "mirror", "into": "particles"}, {"particles": "sign_name"}]
    session = create(source=model_source(code, fields={"position": "vec3", "name": "uint"}, passes=passes), count=200)
    ids = expected = np.arange(200)
    for _ in range(3):
        session.step()
        expected = np.where(ids % 3, expected[::-1], expected)
        np.testing.assert_array_equal(session.field("position")[:, 0], expected)
        np.testing.assert_array_equal(session.field("name"), ids)


def test_store_pixel(create, rng):
    code = """
    void shift(uint x) {
        store_pixel(ivec2(x, sim.step + 1u), texelFetch(images.sheet, ivec2(x / 2u, sim.step), 0));
        store_pixel(ivec2(-1 - int(x), 0), vec4(9));
    }
    void poke(uint z) { store_pixel(ivec3(1, sim.step, z), vec4(z + 1u)); }"""
    images = {"sheet": {"channels": 3}, "volume": {"size": [2, 3, 4], "channels": 1}}
    passes = [{"compute": "shift", "threads": 50, "into": "sheet"}, {"compute": "poke", "threads": 6, "into": "volume"}]
    session = create(source=image_model(code, images=images, passes=passes))
    sheet, volume = rng.random((*SIZE[::-1], 3), np.float32), np.zeros((4, 3, 2))
    session.upload(sheet=sheet)
    for step in range(3):
        session.step()
        sheet[step + 1] = sheet[step, np.arange(SIZE[0]) // 2]
        volume[:, step, 1] = [1, 2, 3, 4]
        np.testing.assert_equal([session.field("sheet"), session.field("volume")], [sheet, volume])
