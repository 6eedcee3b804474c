"""Pictures of particles that the server draws, against a pinhole camera worked out here."""

import numpy as np
import pytest

from stream_client import Stream
from support import IDLE_CODE, model_source, state_bytes

WIDTH, HEIGHT = 161, 120
CAMERA = {"eye": [0, 0, 10], "target": [0, 0, 0], "fov": 40}
FOCAL = HEIGHT / 2 / np.tan(np.radians(20))
RED, GREEN, BLUE = np.eye(3)
SOLIDS = ["points", "spheres", "mesh"]


def source(code="", header=None, **view):
    fields = {"position": "vec3", "tint": "vec3"}
    view = {"color": "tint", "colormap": "rgb", "size": 1, "camera": CAMERA} | view
    return model_source(IDLE_CODE + code, fields=fields, view=view, **(header or {}))


@pytest.fixture
def place(create):
    def with_particles(position, tint, code="", header=None, **view):
        position = np.array(position, float)
        session = create(source=source(code, header, **view), count=len(position))
        session.upload(position=position, tint=np.broadcast_to(tint, position.shape))
        return session

    return with_particles


def picture(session):
    return session.frame(width=WIDTH, height=HEIGHT).astype(int)


def showing(pixels, color):
    """Where one channel clearly outweighs the others."""
    channel = np.argmax(color)
    return pixels[..., channel] > 20 + 1.5 * np.delete(pixels, channel, axis=2).max(axis=2)


def projected(point, eye=CAMERA["eye"]):
    """The row and column of a point, for a camera that looks at the origin."""
    back = np.array(eye) / np.linalg.norm(eye)
    right = np.cross([0, 1, 0], back) / np.hypot(back[0], back[2])
    x, y, z = np.array([right, np.cross(back, right), back]) @ (np.array(point) - eye)
    return np.array([HEIGHT / 2 + FOCAL * y / z, WIDTH / 2 - FOCAL * x / z])


def middle(mask):
    return np.argwhere(mask).mean(axis=0) + 0.5


@pytest.mark.parametrize("view", [{"draw": draw} for draw in SOLIDS] + [{"blend": "additive"}], ids=str)
def test_particles_appear_where_the_camera_sees_them(place, view):
    points = [[-2, 1.5, 1], [2.5, 0.5, -2], [0.5, -2, 0]]
    session = place(points, np.eye(3), size=0.6, **view)
    for eye in CAMERA["eye"], [-6, 5, -7]:
        session.patch(camera={"eye": eye})
        pixels = picture(session)
        for point, color in zip(points, np.eye(3), strict=True):
            assert np.linalg.norm(middle(showing(pixels, color)) - projected(point, eye)) < 1.5


@pytest.mark.parametrize("draw", SOLIDS)
def test_the_nearer_particle_hides_the_other_whatever_their_order(place, draw):
    session = place([[0, 0, 2], [0, 0, -2]], [RED, GREEN], draw=draw)
    for nearer, farther in (RED, GREEN), (GREEN, RED):
        pixels = picture(session)
        assert showing(pixels, nearer)[HEIGHT // 2, WIDTH // 2]
        assert not showing(pixels, farther).any()
        session.upload(position=session.field("position")[::-1])


@pytest.mark.parametrize(("centre", "diameter"), [([1, 1, 0], 0.25), ([2, -1, 0], 2), ([0, 0, 0], 9), ([2.2, 0, 9], 4)])
def test_a_sphere_covers_the_pixels_whose_rays_meet_it(create, centre, diameter):
    code = """
    void vertex(Particle p, inout Vertex v) { v.size = p.tint.x; }
    vec3 shade(Surface s) { return vec3(1, 0, 0); }
    """
    session = create(source=source(code, draw="spheres"), count=2)
    # The second is behind the camera.
    session.upload(position=np.array([centre, [0, 0, 14]]), tint=np.full((2, 3), diameter))
    rows, columns = np.indices((HEIGHT, WIDTH)) + 0.5
    rays = np.stack([columns - WIDTH / 2, HEIGHT / 2 - rows, np.full_like(rows, -FOCAL)], axis=2)
    offset = np.array(centre) - CAMERA["eye"]
    along = np.maximum(rays @ offset / np.linalg.norm(rays, axis=2), 1e-9)
    # How many pixels each ray passes outside the sphere by.
    miss = (np.sqrt(offset @ offset - along**2) - diameter / 2) * FOCAL / along
    drawn = picture(session)[..., 0] > 128
    assert (miss < -0.7).sum() > 4
    assert drawn[miss < -0.7].all()
    assert not drawn[miss > 0.7].any()


def test_spheres_that_overlap_meet_in_a_plane(place):
    pixels = picture(place([[-0.5, 0, 0], [0.5, 0, 0]], [RED, GREEN], draw="spheres", size=3))
    row = HEIGHT // 2
    assert showing(pixels, RED)[row, WIDTH // 2 - 20 : WIDTH // 2 - 1].all()
    assert showing(pixels, GREEN)[row, WIDTH // 2 + 2 : WIDTH // 2 + 20].all()


def test_glow_keeps_its_structure_over_decades_of_density(place, rng):
    counts, xs = [100, 1000, 10000, 100000], [-3, -1, 1, 3]
    position = np.concatenate([rng.normal([x, 0, 0], 0.25, (n, 3)) for n, x in zip(counts, xs, strict=True)])
    pixels = picture(place(position, 1, blend="additive", size=0.01))
    spots = [projected([x, 0, 0]).astype(int) for x in xs]
    levels = [pixels[row - 2 : row + 3, column - 2 : column + 3].mean() for row, column in spots]
    assert np.diff([pixels[5, 5].mean(), *levels]).min() > 3, levels


def test_glow_has_the_same_colour_from_few_points_and_from_many(place, rng):
    """Exposure follows the count. The sums of many overflow their first word again and again."""

    def color(count):
        position = rng.uniform(-1, 1, (count, 3))
        pixels = picture(place(position, [1, 0.6, 0.3], blend="additive", size=0.01))
        return pixels[HEIGHT // 2 - 8 : HEIGHT // 2 + 8, WIDTH // 2 - 8 : WIDTH // 2 + 8].mean(axis=(0, 1))

    few, many = color(5000), color(400_000)
    assert np.diff(few).max() < -25
    assert np.allclose(few, many, atol=8)


@pytest.mark.parametrize("draw", SOLIDS)
def test_particles_cast_shadows_on_the_floor(place, draw):
    camera = {"eye": [0, 8, 8], "target": [0, 0, 0], "fov": 40}
    session = place([[0, 1.5, 0]], RED, draw=draw, floor=0, size=1.5, camera=camera)
    shaded = picture(session)
    session.upload(position=np.array([[0, -5, 0]]))
    clear = picture(session)
    assert not showing(clear, RED).any(), "the floor hides what lies under it"
    shadow = (shaded[..., 2] < 0.7 * clear[..., 2]) & (shaded[..., 0] < shaded[..., 2])
    assert shadow.sum() > 50
    # The light comes from the upper left.
    assert middle(shadow)[1] > WIDTH / 2 + 10


def test_hooks_follow_parameters_and_time(place):
    code = """
    #define main not_this_one
    void vertex(Particle p, inout Vertex v) { v.offset.x += sim.time; v.size *= float(p.id); }
    vec3 shade(Surface s) { return params.paint; }
    vec4 prop(int i) { return i < params.balls_count ? params.balls[i] : vec4(0.0); }
    """
    params = {"paint": {"type": "vec3", "default": [0, 1, 0]}, "balls": {"type": "vec4[4]", "default": []}}
    session = place([[-3, -2, 0], [0, 1, 0]], RED, code, {"params": params, "dt": 0.5}, draw="spheres")
    assert np.linalg.norm(middle(showing(picture(session), GREEN)) - projected([0, 1, 0])) < 1
    session.step(4)
    session.set_params(paint=[0, 0, 1], balls=[[-2, -1, 0, 1]])
    pixels = picture(session)
    assert np.linalg.norm(middle(showing(pixels, BLUE) & (pixels[..., 2] > 200)) - projected([2, 1, 0])) < 1
    assert np.linalg.norm(middle(pixels.min(axis=2) > 45) - projected([-2, -1, 0])) < 4


def test_a_strand_joins_its_own_vertices_only(place):
    position = [[x, y, 0] for y in (-2, 2) for x in (-3, 0, 3)]
    red = showing(picture(place(position, RED, header={"strands": {"length": 3}, "count": 6}, size=0.3)), RED)
    for y in -2, 2:
        (row, first), (_, last) = (projected([x, y, 0]).astype(int) for x in (-2.9, 2.9))
        assert red[row, first:last].all()
    assert not red[HEIGHT // 2].any()


def test_texels_are_drawn_as_particles(create):
    view = {"draw": "spheres", "texels": True, "color": "tint", "colormap": "rgb", "size": 1, "camera": CAMERA}
    images = {"position": {"size": [2, 1], "channels": 3}, "tint": {"size": [2, 1], "channels": 3}}
    session = create(source=model_source("", fields={}, images=images, view=view).replace('"count": 8, ', ""))
    points = [[-2, 1, 0], [1, -2, 0]]
    session.upload(position=np.array([points]), tint=np.array([[RED, GREEN]]))
    pixels = picture(session)
    for point, color in zip(points, (RED, GREEN), strict=True):
        assert np.linalg.norm(middle(showing(pixels, color)) - projected(point)) < 1.5


@pytest.mark.parametrize("view", [{"draw": draw} for draw in SOLIDS] + [{"blend": "additive"}], ids=str)
def test_an_empty_population_gives_the_background(create, view):
    session = create(source=source(header={"population": {"start": 0}}, **view))
    session.patch(camera=None)
    assert picture(session).max() < 40


def test_without_a_camera_the_bulk_is_framed(place, rng):
    position = rng.uniform(-1, 1, (3000, 3)) + np.array([500, -200, 70])
    position[:5] *= 1e6
    session = place(position, RED, size=0.2)
    session.patch(camera=None)
    red = showing(picture(session), RED)
    assert np.linalg.norm(middle(red) - [HEIGHT / 2, WIDTH / 2]) < 8
    assert 0.15 < red.mean() < 0.6
    with Stream(session) as stream:
        scene = stream.frame().header["scene"]
    assert np.allclose(scene["centre"], [500, -200, 70], atol=0.1)
    assert 1.3 < scene["radius"] < 1.75


def test_sizes_can_alternate(place):
    session = place([[0, 0, 0]], RED, draw="spheres", size=3)
    sizes = [(WIDTH, HEIGHT), (1, 1), (3, 200), (200, 3), (64, 64), (33, 17)]
    first, second = ([session.frame(width=width, height=height) for width, height in sizes] for _ in "ab")
    for (width, height), a, b in zip(sizes, first, second, strict=True):
        assert a.shape == (height, width, 3)
        assert np.array_equal(a, b)
        assert a[height // 2, width // 2, 0] > 2 * int(a[height // 2, width // 2, 2])


@pytest.mark.parametrize(
    ("model", "count"),
    [("attractors", 2000), ("boids", 300), ("grains", 300), ("fluid", 300), ("hair", 640), ("fountain", 2000)],
)
def test_drawing_changes_neither_the_run_nor_the_next_picture(create, model, count):
    watched, alone = create(model, count=count), create(model, count=count)
    for steps in 1, 9, 20:
        watched.step(steps)
        pixels = picture(watched)
    alone.step(30)
    assert state_bytes(watched) == state_bytes(alone)
    assert np.array_equal(picture(alone), pixels)
    assert (pixels.max(axis=2) > 80).sum() > 10
    assert sum(watched.get("/stats")["draw_ms"].values()) > 0


def test_a_hook_may_leave_a_loop_in_its_middle(place):
    """Mesa 22 gives those that leave early the values of later iterations, unless the loop is rewritten."""
    code = """
    void vertex(Particle p, inout Vertex v) {
        float x = 0.0;
        while (true) {
            v.offset.x = x * 0.5;
            if (x >= float(p.id)) break;
            x += 1.0;
        }
    }
    """
    pixels = picture(place([[0, 2, 0], [0, 0, 0], [0, -2, 0]], np.eye(3), code, draw="spheres"))
    for i, color in enumerate(np.eye(3)):
        assert np.linalg.norm(middle(showing(pixels, color)) - projected([0.5 * i, 2 - 2 * i, 0])) < 1.5
