"""What the API makes of PLY files."""

import itertools

import numpy as np
import pytest

from ply_files import ENCODINGS, TYPES, columns, parse_mesh, ply, torus
from support import model_source, refused

SERIAL = itertools.count()
SQUARE = [[0, 0, 0], [2, 0, 0], [2, 2, 0], [0, 2, 0]]
CORNERS = columns("x y z", SQUARE)
QUAD = {"vertex_indices": np.int32([[0, 1, 2, 3]])}
TEXT = ply(vertex=CORNERS, face=QUAD)
BINARY = ply("binary_little_endian", vertex=CORNERS, face=QUAD)


@pytest.fixture(scope="module")
def fetch(api, create_shared):
    """Gives a session new source that names the file, which is quicker than a new session."""
    session = create_shared(source=model_source())

    def through_session(content):
        name = f"mesh-{next(SERIAL)}.ply"
        api.put_file(name, content)
        try:
            session.put_source(model_source(view={"mesh": name}))
        finally:
            api.request("DELETE", f"/v1/files/{name}")
        return session.request("GET", "/mesh").body

    return through_session


def face_normals(mesh):
    a, b, c = mesh.corners("position").astype(float).transpose(1, 0, 2)
    return np.cross(b - a, c - a) / 2


def test_every_encoding_gives_the_same_mesh(fetch):
    shape = torus(12, 8)
    bodies = {fetch(ply(encoding, **shape)) for encoding in ENCODINGS}
    assert len(bodies) == 1
    mesh = parse_mesh(bodies.pop())
    rows = np.column_stack(list(shape["vertex"].values()))[shape["face"]["vertex_indices"][:, [0, 1, 2, 0, 2, 3]]]
    found = np.concatenate([3 * mesh.corners("position"), mesh.corners("normal"), mesh.corners("uv")], axis=2)
    np.testing.assert_allclose(found, rows.reshape(-1, 3, 8), atol=1e-6)
    assert (len(mesh.vertices), mesh.colored, mesh.vertices["color"].min()) == (13 * 9, 0, 255)


@pytest.mark.parametrize("encoding", ENCODINGS)
def test_every_type_among_things_to_ignore(fetch, encoding):
    """Each signed type holds a negative value, and each unsigned one a value with its top bit set."""
    names = dict(zip(["nx", "red", "x", "green", "y", "z", "s", "t"], TYPES, strict=True))
    values = {
        "x": [-300, 100, 100],
        "y": [-70000, -70000, -69800],
        "z": [2**31, 2**31, 2**31 + 100],
        "s": [0.25, -1, 2],
    }
    values |= {"t": [0.5, 0, 1], "nx": [-3] * 3, "red": [200, 0, 255], "green": [65535, 257, 0]}
    vertex = {name: np.array(values[name], dtype) for name, dtype in names.items()}
    vertex |= columns("ny nz blue quality", [[4, 0, 0.2, np.nan]] * 3) | {"neighbours": np.ones((3, 2), "u2")}
    face = {"flags": np.int8([-1]), "vertex_index": np.uint16([[0, 1, 2]]), "weights": np.zeros((1, 5))}
    other = {"a": np.ones((2, 3), "f4"), "b": np.int32([1, 2])}
    mesh = parse_mesh(fetch(ply(encoding, material=other, face=face, vertex=vertex, edge=other)))
    np.testing.assert_allclose(mesh.vertices["position"] * 8, [[-4, -2, -1], [4, -2, -1], [4, 2, 1]])
    np.testing.assert_allclose(mesh.vertices["normal"], [[-0.6, 0.8, 0]] * 3)
    assert mesh.vertices["uv"].tolist() == [[0.25, 0.5], [-1, 0], [2, 1]]
    assert mesh.vertices["color"].tolist() == [[200, 255, 51, 255], [0, 1, 51, 255], [255, 0, 51, 255]]


def test_files_as_other_programs_save_them(fetch):
    comments = "comment Créé par Blender: end_header\nobj_info num_cols 512\ncomment\nelement face".encode()
    header, _, body = BINARY.partition(b"end_header\n")
    variants = [
        b"\xef\xbb\xbf" + TEXT.replace(b"element face", comments).replace(b"\n", b" \r\n") + b"\r\n\x1a",
        TEXT.replace(b"float", b"float32").replace(b"uchar int", b"uint8 int32").replace(b" ", b"\t ").rstrip(),
        TEXT.replace(b"\n2 0 0", b"\n\n+0.2E1 -0. 0.00000000000000000000").replace(b"\n", b"\r"),
        (header + b"end_header\n").replace(b"\n", b"\r\n") + body + b"\n",
    ]
    assert {fetch(variant) for variant in variants} == {fetch(BINARY)}


def test_a_far_mesh_is_centred_by_the_vertices_that_it_uses(fetch):
    positions = np.r_[np.array(SQUARE) * (1e-3, 4e-3, 0) + (5e6, -4e6, 30), [[0, 0, 0]]]
    mesh = parse_mesh(fetch(ply(vertex=columns("x y z", positions, "f8"), face=QUAD)))
    expected = (np.array(SQUARE) - (1, 1, 0)) * (0.125, 0.5, 0)
    np.testing.assert_allclose(mesh.vertices["position"], expected, atol=1e-6)
    np.testing.assert_allclose(mesh.vertices["uv"], 0.5 + expected[:, [2, 1]] * (-1, 1), atol=1e-6)


def test_missing_normals_are_smooth_however_the_faces_were_cut(fetch):
    corners = np.array(list(itertools.product((-1, 1), repeat=3)))
    sides = np.int32([[0, 1, 3, 2], [4, 6, 7, 5], [0, 4, 5, 1], [2, 3, 7, 6], [0, 2, 6, 4], [1, 5, 7, 3]])
    useless = columns("nx ny nz", [[0, 0, 0], [np.nan] * 3] * 4)
    for normals in {}, useless:
        mesh = parse_mesh(fetch(ply(vertex=columns("x y z", corners) | normals, face={"vertex_indices": sides})))
        np.testing.assert_allclose(mesh.vertices["normal"], mesh.vertices["position"] * 2 / 3**0.5, atol=1e-6)
    sheet = parse_mesh(fetch(ply(vertex=CORNERS, face={"vertex_indices": np.int32([[0, 1, 2], [2, 1, 0]])})))
    assert sheet.vertices["normal"].tolist() == [[0, 0, 1]] * 3


@pytest.mark.parametrize("names", ["u v", "texture_u texture_v", "uv1 uv2"])
def test_other_names_of_uvs(fetch, names):
    uvs = [[0, 1], [0.5, 0.25], [3, 0], [-1, 2]]
    assert parse_mesh(fetch(ply(vertex=CORNERS | columns(names, uvs), face=QUAD))).vertices["uv"].tolist() == uvs


def test_faces_give_their_corners_uvs_and_colours(fetch):
    uvs = np.float32([[0, 0, 1, 0, 1, 1], [0, 0, 1, 1, 0, 1], [0, 0, 0.5, 0.5, 0.25, 0.75]])
    face = {"vertex_indices": np.int32([[0, 1, 2], [0, 2, 3], [0, 2, 3]]), "texcoord": uvs}
    mesh = parse_mesh(fetch(ply(vertex=CORNERS, face=face)))
    assert (mesh.corners("uv").reshape(3, 6).tolist(), len(mesh.vertices)) == (uvs.tolist(), 6)
    colors = [[255, 0, 0], [0, 9, 0], [0, 0, 7]]
    mesh = parse_mesh(fetch(ply(vertex=CORNERS, face=face | columns("red green blue", colors, "u1"))))
    assert (mesh.corners("color")[..., :3].tolist(), mesh.colored) == ([[color] * 3 for color in colors], 1)


def test_concave_faces_are_covered_once(fetch, rng):
    """Triangles that stray outside their face, or overlap, have more area in all than the face."""
    angles = np.linspace(0, 2 * np.pi, 41)[:-1]
    stars = rng.uniform(0.2, 1, (30, 40, 1)) * np.c_[np.cos(angles), np.sin(angles)]
    frame = [[0, 0], [3, 0], [3, 3], [0, 3], [0, 0], [1, 1], [1, 2], [2, 2], [2, 1], [1, 1]]
    comb = [[0, 0], [1, 0], [2, 0], [3, 0], [3, 2], [2, 2], [2, 1], [1, 1], [1, 2], [0, 2]]
    drilled = np.array(
        [np.roll(shape, shift, 0)[::way] for shape in (frame, comb) for shift in range(10) for way in (1, -1)]
    )
    for outlines, axes in (stars, "x y z"), (drilled, "z x y"):
        count, corners, _ = outlines.shape
        vertex = columns(axes, np.c_[outlines.reshape(-1, 2), np.zeros(count * corners)], "f8")
        face = {"vertex_indices": np.arange(count * corners, dtype="i4").reshape(count, corners)}
        mesh = parse_mesh(fetch(ply(vertex=vertex, face=face)))
        x, y = outlines.transpose(2, 0, 1) / np.ptp(outlines, axis=(0, 1)).max()
        areas = abs((x * np.roll(y, 1, 1) - y * np.roll(x, 1, 1)).sum(axis=1)) / 2
        np.testing.assert_allclose(
            np.linalg.norm(face_normals(mesh), axis=1).reshape(count, -1).sum(axis=1), areas, 1e-5
        )


def test_faces_of_mixed_sizes(fetch):
    mesh = parse_mesh(fetch(TEXT.replace(b"face 1", b"face 4") + b"2 0 1\n0\n3 3 1 0\n"))
    assert mesh.triangles.tolist() == [[0, 1, 2], [0, 2, 3], [3, 1, 0]]


def test_a_broken_file_is_refused_with_the_place(fetch):
    for content, words in [
        (TEXT.replace(b"2 3\n", b"2 4\n"), "face 0 (line 14), property vertex_indices: there is no vertex 4"),
        (BINARY[:-2], "face 0, property vertex_indices: the file ends here"),
        (b"solid cube\n", "not a PLY file"),
    ]:
        with refused("bad_ply") as error:
            fetch(content)
        assert error["message"].startswith(f'the file "{error["files"][0]}": ')
        assert words in error["message"]
