"""Pictures of uploaded meshes and of textures, against scenes that can be worked out by hand."""

import io

import numpy as np
import pytest
from PIL import Image

from daemon_process import REPOSITORY
from ply_files import columns, ply, torus
from rest_client import to_pixels
from stream_client import Stream
from support import IDLE_CODE, RAMP, model_source, refused, unchanged
from test_docs import blocks, run_example

SIDE = 96
# The picture shows x and y from -1 to 1, almost without perspective.
AFAR = {"eye": [0, 0, 100], "target": [0, 0, 0], "fov": float(np.degrees(2 * np.arctan(0.01)))}
X, Y = np.meshgrid((np.arange(SIDE) + 0.5) / SIDE * 2 - 1, 1 - (np.arange(SIDE) + 0.5) / SIDE * 2)
UNLIT = "vec3 shade(Surface s) { return s.color; }\n"
QUARTERS = np.uint8([[[255, 0, 0], [0, 200, 0]], [[0, 60, 255], [128, 128, 40]]])
SQUARE = columns("x y z s t", [[0, 0, 0, 0, 0], [5, 0, 0, 1, 0], [5, 5, 0, 1, 1], [0, 5, 0, 0, 1]])
QUAD = {"vertex_indices": np.int32([[0, 1, 2, 3]])}


def png(pixels):
    file = io.BytesIO()
    Image.fromarray(pixels).save(file, "png")
    return file.getvalue()


@pytest.fixture(scope="module", autouse=True)
def files(api):
    api.put_file("square.ply", ply(vertex=SQUARE, face=QUAD))
    api.put_file("ring.ply", ply("binary_little_endian", **torus(48, 20)))
    api.put_file("quarters.png", png(QUARTERS.repeat(16, 0).repeat(16, 1)))


def scene(code="", init="", shade=UNLIT, images=None, header=None, **view):
    """One particle at the origin, as large as the picture."""
    return model_source(
        f"void init(inout Particle p) {{ {init} }}\nvoid update(inout Particle p) {{}}\n{shade}{code}",
        **{"count": 1, "view": {"size": 2, "camera": AFAR} | view}
        | ({"images": images} if images else {})
        | (header or {}),
    )


def look(session):
    return session.frame(width=SIDE, height=SIDE).astype(int)


def at(picture, x, y):
    return picture[int((1 - y) * SIDE / 2), int((1 + x) * SIDE / 2)]


def assert_quarters(picture, expected=QUARTERS, reach=(0.5, 0.5)):
    found = [[at(picture, x * reach[0], y * reach[1]) for x in (-1, 1)] for y in (1, -1)]
    np.testing.assert_allclose(found, expected, atol=8)


def assert_covers(picture, inside, outside):
    lit = picture.max(axis=2) > 64
    assert lit[inside].all()
    assert not lit[outside].any()


def assert_ring(picture):
    radius = np.hypot(X, Y)
    assert_covers(picture, abs(radius - 2 / 3) < 0.3, abs(radius - 2 / 3) > 0.37)


def described(session):
    with Stream(session) as stream:
        return stream.frame().header["scene"]


def test_a_mesh_has_its_outline_and_its_normals(create):
    picture = look(
        create(source=scene(mesh="ring.ply", shade="vec3 shade(Surface s) { return 0.6 + 0.4 * s.normal; }"))
    )
    assert_ring(picture)
    radius = np.hypot(X, Y)
    outwards = np.clip(3 * radius - 2, -1, 1)
    normals = np.dstack([outwards * X / radius, outwards * Y / radius, np.sqrt(1 - outwards**2)])
    assert abs(picture - 255 * (0.6 + 0.4 * normals))[abs(outwards) < 0.7].max() < 10


def test_every_particle_gets_a_copy(create):
    """There are more than one batch holds, and the last batch is not full."""
    init = "p.position = vec3((vec2(p.id % 4u, p.id / 4u) - 1.5) / 2.0, 0.0);"
    picture = look(create(source=scene(init=init, mesh="ring.ply", size=0.5), count=14))
    radius, present = np.hypot(X % 0.5 - 0.25, Y % 0.5 - 0.25), (Y < 0.5) | (X < 0)
    assert_covers(picture, present & (abs(radius - 1 / 6) < 0.055), ~present | (abs(radius - 1 / 6) > 0.11))


def test_the_colours_of_particle_mesh_and_texture_multiply(api, create):
    api.put_file("tinted.ply", ply(vertex=SQUARE | columns("red green blue", [[128, 255, 255]] * 4, "u1"), face=QUAD))
    session = create(source=scene(mesh="tinted.ply"))
    assert_quarters(look(session), [[[128, 255, 255]] * 2] * 2)
    tinted = {"header": {"fields": {"position": "vec3", "tint": "vec3"}}, "init": "p.tint = vec3(1, 0.75, 1);"}
    session.put_source(scene(mesh="tinted.ply", texture="quarters.png", color="tint", colormap="rgb", **tinted))
    assert_quarters(look(session), QUARTERS * (0.5, 0.75, 1))


@pytest.mark.parametrize(
    ("mesh", "eye", "reach"),
    [
        ("square.ply", [0, 0, 100], (0.5, 0.5)),
        ("cube", [-100, 0, 0], (0.5, 0.5)),
        ("sphere", [0, 0, 100], (0.5, 0.5)),
        ("fish", [100, 0, 0], (0.2, 0.08)),
    ],
)
def test_a_texture_is_the_right_way_up(create, mesh, eye, reach):
    session = create(source=scene(), files={"mesh": mesh, "texture": "quarters.png"}, camera={"eye": eye})
    assert_quarters(look(session), reach=reach)
    assert (to_pixels(session.request("GET", "/texture.png").body)[::16, ::16] == QUARTERS).all()


def test_a_fine_texture_averages_its_light(api, create):
    """Without mipmaps its stripes would beat against the pixels. Half of white's light is 188."""
    api.put_file("stripes.png", png(np.tile(np.uint8([0, 0, 255, 255]), (8, 2048))))
    session = create(source=scene(mesh="square.ply", texture="stripes.png", size=2.1))
    assert abs(look(session)[8:-8, 8:-8] - 188).max() < 8
    assert to_pixels(session.request("GET", "/texture.png").body).shape == (4, 4096, 3)


def test_an_image_as_the_texture_follows_uploads_and_resets(create):
    images = {"skin": {"file": "quarters.png", "precision": "byte", "srgb": True, "filter": "nearest"}}
    session = create(source=scene(images=images, texture="skin"))
    assert_quarters(look(session))
    session.step()
    before = described(session)["texture"]
    assert before == described(session)["texture"] == {"version": before["version"], "repeat": False, "nearest": True}
    session.request("PUT", "/fields/skin.png", png(QUARTERS[::-1]))
    assert_quarters(look(session), QUARTERS[::-1], reach=(0.05, 0.05))
    assert described(session)["texture"]["version"] != before["version"]
    session.reset()
    assert_quarters(look(session))


def test_a_texture_that_a_pass_writes(create):
    code = "vec4 brighten(vec2 at) { return texelFetch(images.skin, ivec2(at), 0) + (at.y > 8.0 ? 0.4 : 0.2); }"
    images = {"skin": {"size": [16, 16], "channels": 1}}
    passes = [{"particles": "update"}, {"pixels": "brighten", "into": "skin"}]
    session = create(source=scene(code, images=images, header={"passes": passes}, texture="skin"))
    for top, bottom in (102, 51), (204, 102), (255, 153):
        session.step()
        assert_quarters(look(session), [[[top] * 3] * 2, [[bottom] * 3] * 2])
        assert to_pixels(session.request("GET", "/texture.png").body)[::15, 0].tolist() == [[top] * 3, [bottom] * 3]


def test_points_stand_in_for_too_many_triangles(create):
    """The ring has 1,920 triangles, and 2^22 / 1,920 is 2,184."""
    session = create(source=scene(mesh="ring.ply", size=1.5), count=2049)
    shown = described(session)
    assert (shown["form"], shown["mesh"]["most"]) == ("points", 2048)
    assert shown["mesh"]["girth"] == pytest.approx((4 * np.pi / 18) ** 0.5, 0.01)
    assert_covers(look(session), np.hypot(X, Y) < 0.5, np.hypot(X, Y) > 0.75)
    with Stream(session, max_points=2048) as stream:
        assert stream.frame().header["scene"]["form"] == "mesh"


def test_new_source_changes_the_mesh(api, create):
    api.put_file("fleeting.ply", ply(**torus(48, 20)))
    session = create(source=scene(mesh="sphere"))
    for route, code in ("/mesh", "no_mesh"), ("/texture.png", "no_picture"):
        with refused(code):
            session.request("GET", route)
    session.put_source(scene(mesh="fleeting.ply"))
    api.request("DELETE", "/v1/files/fleeting.ply")
    session.put_source(scene(mesh="fleeting.ply", texture="quarters.png"))
    for view, code in ({"mesh": "absent.ply"}, "no_file"), ({"mesh": "quarters.png"}, "bad_ply"):
        with unchanged(session), refused(code):
            session.put_source(scene(**view))
    assert_ring(look(session))
    session.put_source(scene(mesh="square.ply", texture="quarters.png"))
    assert_quarters(look(session))


def test_a_session_keeps_its_choice_while_the_source_draws_particles(create):
    session = create(source=scene(draw="points"), files={"mesh": "ring.ply"})
    assert session.put_source(scene(mesh="cube"))["files"] == {"mesh": "ring.ply"}
    assert session.get("/model")["header"]["view"]["mesh"] == "ring.ply"
    assert_ring(look(session))
    assert session.put_source(RAMP)["files"] == {}


def test_an_image_named_mesh_comes_first(create):
    session = create(source=model_source(images={"mesh": {}}), files={"mesh": "quarters.png"})
    assert session.field("mesh").shape == (32, 32, 4)
    assert session.get("/model")["header"]["view"]["draw"] == "points"


def test_missing_files_are_named_with_how_to_upload_them(create):
    with refused("no_file", files=["skin.png", "absent.ply"]) as error:
        create(source=scene(images={"skin": {"file": "skin.png"}}, mesh="absent.ply", texture="skin"))
    assert 'the mesh needs the file "absent.ply"; upload them with: curl' in error["message"]
    with refused("no_file", files=["absent.jpg"]):
        create("boids", count=8, files={"texture": "absent.jpg"})


def test_bad_choices(api, create):
    with refused("bad_image", files=["ring.ply"]):
        create("boids", count=8, files={"texture": "ring.ply"})
    with refused("unknown_key", suggestion="texture"):
        create("boids", files={"textures": "quarters.png"})
    for model, files, words in [
        ("boids", {"mesh": "bunny"}, "include its extension"),
        ("instances", {"texture": "noise"}, "2D image"),
        ("reaction", {"mesh": "ring.ply"}, "draws particles"),
    ]:
        with refused("bad_value", field=f"files.{next(iter(files))}") as error:
            create(model, files=files)
        assert words in error["message"]
    for view in {"draw": "spheres", "texture": "a.png"}, {"texture": "skin"}, {"texture": "../a.png"}:
        with refused("bad_model", field="view.texture"):
            api.put_model("bad", model_source(IDLE_CODE, view=view))


def test_the_manual_examples(api, daemon, create, tmp_path):
    page = (REPOSITORY / "docs" / "meshes.md").read_text()
    (tmp_path / "bunny.ply").write_bytes(ply(**torus(12, 8)))
    (tmp_path / "fur.png").write_bytes(png(np.uint8([[[0, 255, 0]]])))
    run_example(daemon, tmp_path, blocks(page, "sh")[0])
    red, green, blue = to_pixels((tmp_path / "warren.png").read_bytes()).reshape(-1, 3).T
    assert (green > 80).mean() > 0.01 > (np.maximum(red, blue) > 80).mean()
    api.put_file("bunny.ply", ply(vertex=SQUARE, face=QUAD))
    session = create(source=blocks(page, "glsl")[0], camera={"eye": [1.8, 1.2, 3], "target": [1.8, 1.2, 0]})
    before = look(session)
    session.step(79)  # Half a period.
    orange = [(picture[..., 0] > 1.5 * picture[..., 2] + 10) for picture in (before, look(session))]
    assert orange[0].sum() > 100 > 4 * (orange[0] & orange[1]).sum()
