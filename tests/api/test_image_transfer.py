"""Images and arrays going in and out: as NPY, as PNG and JPEG, and from stored files."""

import json
import re
import struct

import numpy as np
import pytest
from PIL import Image, ImageOps

from bitmaps import opened, plain_png, saved
from rest_client import to_npy
from stream_client import Stream
from support import image_source, model_source, pick, refused, run, unchanged

IMAGES = {
    "state": {},
    "free": {"size": [4, 3]},
    "turned": {"flip": True},
    "grey": {"channels": 1},
    "pair": {"channels": 2, "precision": "half"},
    "bytes": {"channels": 3, "precision": "byte"},
    "volume": {"size": [5, 4, 3], "channels": 3},
    "keys": {"keyboard": True},
}
ASSORTED = image_source(
    "vec4 count(vec2 at) { return texelFetch(images.state, ivec2(at), 0) + 1.0; }",
    images=IMAGES,
    arrays={"bins": "uint[7]", "spots": "vec2[5]"},
    passes=[{"pixels": "count", "into": "state"}],
)
PHOTO = np.random.default_rng(3).integers(0, 256, (13, 22, 4), np.uint8)
PNG, JPEG = saved(PHOTO), saved(PHOTO[..., :3], "JPEG")


@pytest.fixture(scope="module")
def session(create_shared):
    return create_shared(source=ASSORTED)


def levels(session, name, top=255):
    """An image as the whole numbers of its file, top row first."""
    values = session.field(name)[::-1].astype(float) * top
    np.testing.assert_allclose(values, values.round(), atol=0.01)
    return values.round()


def put(session, file, name="free", extension="png"):
    session.request("PUT", f"/fields/{name}.{extension}", file)


def test_shapes_and_types_of_downloads(create):
    assert {name: (values.dtype, values.shape) for name, values in create(source=ASSORTED).fields().items()} == {
        "state": ("f4", (20, 48, 4)),
        "free": ("f4", (3, 4, 4)),
        "turned": ("f4", (20, 48, 4)),
        "grey": ("f4", (20, 48)),
        "pair": ("f4", (20, 48, 2)),
        "bytes": ("f4", (20, 48, 3)),
        "volume": ("f4", (3, 4, 5, 3)),
        "keys": ("f4", (3, 256)),
        "bins": ("u4", (7,)),
        "spots": ("f4", (5, 2)),
    }


@pytest.mark.parametrize(("dtype", "order"), [("<f4", "C"), ("<f4", "F"), (">f8", "F"), ("u1", "C")])
def test_arrays_of_every_rank_come_back(session, rng, dtype, order):
    shapes = {
        "state": (20, 48, 4),
        "grey": (7, 9),
        "pair": (1, 3, 2),
        "volume": (2, 7, 3, 3),
        "bins": 7,
        "spots": (5, 2),
    }
    for name, shape in shapes.items():
        values = np.array(rng.integers(0, 256, shape), dtype, order=order)
        session.upload(**{name: values})
        np.testing.assert_array_equal(session.field(name), values)


def test_a_last_axis_of_one_may_be_there(session):
    session.upload(grey=PHOTO[..., :1])
    np.testing.assert_array_equal(session.field("grey"), PHOTO[..., 0])


def test_a_byte_image_takes_levels_or_fractions(session):
    for values in PHOTO[..., :3], PHOTO[..., :3] / 255:
        session.upload(bytes=np.zeros((1, 1, 3)))
        session.upload(bytes=values)
        np.testing.assert_array_equal(levels(session, "bytes"), PHOTO[::-1, :, :3])


def spoilt(shape, value, dtype="f4"):
    values = np.zeros(shape, dtype)
    values[1, 2] = value
    return values


BAD_ARRAYS = {
    "transposed": ("state", np.zeros((48, 20, 4)), "(20, 48, 4)"),
    "no-alpha": ("free", np.zeros((3, 4, 3)), "(height, width, 4)"),
    "flat": ("grey", np.zeros(12), "(height, width)"),
    "five-axes": ("volume", np.zeros((1, 1, 1, 3, 1)), "(depth, height, width, 3)"),
    "empty": ("free", np.zeros((0, 4, 4)), "1 to 16384"),
    "too-wide": ("grey", np.zeros((1, 16385)), "1 to 16384"),
    "too-deep": ("volume", np.zeros((2049, 1, 1, 3)), "1 to 2048"),
    "nan": ("free", spoilt((5, 5, 4), np.nan), "pixel (2, 1) of free"),
    "infinity": ("volume", spoilt((2, 3, 1, 3), np.inf), "pixel (0, 2, 1) of volume"),
    "past-half": ("pair", spoilt((5, 5, 2), 7e4), "65504"),
    "below-byte": ("bytes", spoilt((5, 5, 3), -0.5), "0 to 1"),
    "levels-as-int": ("bytes", spoilt((5, 5, 3), 255, "i4"), "uint8"),
    "short-array": ("bins", np.zeros(6), "(7,)"),
}


@pytest.mark.parametrize("case", BAD_ARRAYS)
def test_bad_arrays(session, case):
    name, values, cause = BAD_ARRAYS[case]
    with unchanged(session), refused("bad_array") as error:
        session.upload(**{name: values})
    assert cause in error["message"]


def test_the_keyboard_takes_no_upload(session):
    with unchanged(session), refused("bad_request"):
        session.upload(keys=session.field("keys"))


def converted(mode):
    return Image.fromarray(PHOTO[..., :3]).convert(mode)


KINDS = {
    "rgba": PNG,
    "rgb": saved(converted("RGB")),
    "rgb-with-a-clear-colour": saved(converted("RGB"), transparency=tuple(PHOTO[0, 0, :3])),
    "grey": saved(converted("L")),
    "grey-alpha": saved(Image.fromarray(PHOTO).convert("LA")),
    "one-bit": saved(converted("1")),
    "palette": saved(converted("P")),
    "small-palette-with-alpha": saved(converted("RGB").quantize(16), bits=4, transparency=bytes(range(0, 256, 16))),
    "interlaced": plain_png(PHOTO, interlaced=True),
    "jpeg": JPEG,
    "jpeg-full-colour": saved(converted("RGB"), "JPEG", subsampling=0),
    "jpeg-progressive": saved(converted("RGB"), "JPEG", progressive=True),
    "jpeg-grey": saved(converted("L"), "JPEG"),
}


@pytest.mark.parametrize("kind", KINDS)
def test_every_kind_of_file_reads_as_in_pillow(session, kind):
    put(session, KINDS[kind], extension="jpg" if "jpeg" in kind else "png")
    expected = np.asarray(opened(KINDS[kind]).convert("RGBA"))
    np.testing.assert_allclose(levels(session, "free"), expected, atol=2 if "jpeg" in kind else 0)


@pytest.mark.parametrize(("channels", "interlaced"), [(1, False), (2, True), (3, True), (4, False)])
def test_sixteen_bits_are_kept(session, rng, channels, interlaced):
    pixels = rng.integers(0, 2**16, (9, 11, channels), np.uint16)
    put(session, plain_png(pixels, interlaced))
    colour = pixels[..., :3] if channels > 2 else pixels[..., [0, 0, 0]]
    alpha = np.full((9, 11), 65535) if channels % 2 else pixels[..., -1]
    np.testing.assert_array_equal(levels(session, "free", 65535), np.dstack([colour, alpha]))


@pytest.mark.parametrize("orientation", range(1, 9))
def test_a_jpeg_is_turned_upright(session, orientation):
    exif = Image.Exif()
    exif[0x0112] = orientation
    file = saved(converted("RGB"), "JPEG", exif=exif, subsampling=0)
    upright = np.asarray(ImageOps.exif_transpose(opened(file)))
    for name, expected in ("free", upright), ("turned", upright[::-1]):
        put(session, file, name, "jpg")
        np.testing.assert_allclose(levels(session, name)[..., :3], expected, atol=2)


def test_fewer_channels_take_the_first(session):
    for name, expected in ("grey", PHOTO[..., 0]), ("bytes", PHOTO[..., :3]):
        put(session, PNG, name, "jpg")
        np.testing.assert_array_equal(levels(session, name), expected)


def jpeg_claiming(width, height):
    at = JPEG.index(b"\xff\xc0") + 5
    return JPEG[:at] + struct.pack(">HH", height, width) + JPEG[at + 4 :]


BAD_PICTURES = {
    "empty": ("free", b"", "none of them"),
    "html": ("free", b"<!doctype html><title>Not found</title>", "none of them"),
    "gif": ("free", saved(converted("P"), "GIF"), "none of them"),
    "png-cut-in-header": ("free", PNG[:20], "PNG"),
    "png-cut-in-data": ("free", PNG[:-100], "PNG"),
    "png-with-a-changed-byte": ("free", PNG[:200] + bytes([PNG[200] ^ 1]) + PNG[201:], "PNG"),
    "png-with-too-few-rows": ("free", plain_png(PHOTO, claimed_size=(22, 14)), "PNG"),
    "png-too-wide": ("free", plain_png(PHOTO, claimed_size=(2**24, 1)), "16384"),
    "png-too-large": ("free", plain_png(PHOTO, claimed_size=(16384, 16384)), "16384 x 16384"),
    "jpeg-cut-in-header": ("free", JPEG[:100], "JPEG"),
    "jpeg-cut-in-data": ("free", JPEG[:-50], "JPEG"),
    "jpeg-too-large": ("free", jpeg_claiming(65000, 65000), "65000 x 65000"),
    "jpeg-with-too-few-rows": ("free", jpeg_claiming(8000, 8000), "JPEG"),
    "cmyk": ("free", saved(converted("CMYK"), "JPEG"), "CMYK"),
    "another-size-than-the-state": ("state", PNG, "48 x 20"),
    "into-a-volume": ("volume", PNG, "2D"),
    "into-an-array": ("spots", PNG, "2D"),
}


@pytest.mark.parametrize("case", BAD_PICTURES)
def test_bad_pictures(session, case):
    name, file, cause = BAD_PICTURES[case]
    with unchanged(session), refused("bad_image") as error:
        put(session, file, name)
    assert cause in error["message"]


def test_reset_puts_back_the_uploads_of_step_0_only(create):
    session = create(source=ASSORTED)
    put(session, PNG)
    session.upload(state=np.full((20, 48, 4), 5), bins=np.arange(7))
    start = session.fields()
    session.step(2)
    session.upload(free=np.ones((2, 2, 4)), grey=np.ones((2, 2)), spots=np.ones((5, 2)))
    assert (session.field("state") == 7).all()
    session.reset()
    np.testing.assert_equal(session.fields(), start)


def test_a_reset_is_refused_while_an_upload_no_longer_fits_the_precision(create):
    params = {"small": {"type": "bool", "default": False}}
    session = create(source=image_source("", params=params, images={"a": {"precision": "small"}}))
    session.upload(a=spoilt((5, 5, 4), 7e4))
    session.step()
    session.upload(a=np.zeros((5, 5, 4)))
    session.set_params(small=True)
    with unchanged(session), refused("bad_array") as error:
        session.reset()
    assert "pixel (2, 1) of a" in error["message"]
    session.set_params(small=False)
    assert (session.reset()["status"], session.field("a").max()) == ("paused", 7e4)


def test_a_model_of_arrays_alone(create):
    header = {"arrays": {"sums": "int[3]"}, "passes": [{"compute": "add", "threads": 3, "into": "arrays"}]}
    session = create(source=f"/*{json.dumps(header)}*/ void add(uint i) {{ new_arrays.sums[i] += int(i); }}")
    session.upload(sums=np.array([5, -5, 0]))
    assert pick(session.step(4), "count", "size", "alive") == (0, None, 0)
    assert session.field("sums").tolist() == [5, -1, 8]
    with refused("no_picture"):
        session.frame()
    with refused("no_field"):
        Stream(session)


def test_ids_of_a_population_are_read_only(create):
    code = "void init(inout Particle p) {}\nvoid update(inout Particle p) { if (p.id % 3u == sim.step) die(); }"
    session = create(source=model_source(code, population={}), count=10)
    session.step()
    assert session.field("id").tolist() == [1, 2, 4, 5, 7, 8]
    with unchanged(session), refused("bad_request"):
        session.upload(id=np.arange(6))
    with unchanged(session), refused("bad_array") as error:
        session.upload(position=np.zeros((10, 3)))
    assert "(6, 3)" in error["message"]
    assert session.step(2)["alive"] == 0
    session.upload(position=np.zeros((0, 3)))
    assert session.field("position").shape == (0, 3)


def filed(**images):
    """Its picture is the sum of the images `a` and `b`."""
    return image_source(
        "vec4 add(vec2 at) { return texelFetch(images.a, ivec2(at), 0) + texelFetch(images.b, ivec2(at), 0); }",
        size=[22, 13],
        images={"a": {}, "b": {}, "picture": {}} | {name: {"file": file} for name, file in images.items()},
        render=[{"pixels": "add", "into": "picture"}],
    )


def test_a_session_keeps_the_files_that_it_starts_from(api, create):
    api.put_file("photo.png", PNG)
    api.put_file("other.npy", to_npy(np.full((13, 22, 4), 0.2)))
    plain = create(source=filed(a="photo.png"))
    chosen = create(source=filed(a="photo.png"), files={"a": "other.npy", "b": "other.npy"})
    api.put_file("photo.png", JPEG)
    api.request("DELETE", "/v1/files/other.npy")
    for session, expected in (plain, PHOTO[..., :3]), (chosen, 102):
        np.testing.assert_array_equal(session.frame(), expected)
        session.step()
        session.upload(a=np.zeros((1, 1, 4)))
        session.reset()
        np.testing.assert_array_equal(session.frame(), expected)


def test_missing_files_are_named_with_a_command_that_works(api, create, tmp_path):
    source = filed(a="wood.png", b="moss.jpg")
    with refused("no_file", files=["wood.png", "moss.jpg"]) as error:
        create(source=source)
    assert 'the image b needs the file "moss.jpg"' in error["message"]
    (tmp_path / "wood.png").write_bytes(PNG)
    (tmp_path / "moss.jpg").write_bytes(JPEG)
    command = re.search("curl .*", error["message"])[0]
    assert run("sh", "-c", f"no_proxy=127.0.0.1 {command}", cwd=tmp_path).returncode == 0
    np.testing.assert_array_equal(levels(create(source=source), "a"), PHOTO)


def test_a_file_that_is_no_image_refuses_the_session(api, create):
    api.put_file("notes.txt", b"wood, moss")
    before = api.get("/v1/sessions")
    with refused("bad_image", files=["notes.txt"]) as error:
        create(source=filed(a="notes.txt"))
    assert "notes.txt" in error["message"]
    assert api.get("/v1/sessions") == before


@pytest.mark.parametrize(
    ("files", "code", "details"),
    [
        ({"fre": "a.png"}, "unknown_key", {"suggestion": "free"}),
        ({"free": 3}, "bad_value", {"field": "files.free"}),
        ({"free": "../a.png"}, "bad_name", {"field": "files.free"}),
        ({"keys": "a.png"}, "bad_value", {"field": "files.keys"}),
        ({"free": "absent.png"}, "no_file", {"files": ["absent.png"]}),
        (["a.png"], "bad_value", {"field": "files"}),
    ],
)
def test_bad_choices_of_files(create, files, code, details):
    with refused(code, **details):
        create(source=ASSORTED, files=files)
