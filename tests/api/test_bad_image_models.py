"""Mistakes in a model with images are reported on their own lines, in words that name the cause."""

import pytest

from test_bad_models import diagnose

VALID = """/*{
  "size": [8, 8],
  "params": {"gain": {"type": "float", "default": 1}, "turns": {"type": "int", "default": 1, "min": 0, "max": 9}},
  "images": {
    "state": {"channels": 2, "precision": "half", "init": "fill"},
    "volume": {"size": [4, 4, 4], "filter": "nearest"},
    "shown": {"wrap": "repeat"}
  },
  "arrays": {"bins": "uint[4]"},
  "passes": [
    {"pixels": "advance", "into": "state", "repeat": "turns"},
    {"compute": "spray", "threads": 64, "group": 8, "scatter": "volume", "combine": "add"}
  ],
  "render": [
    {"pixels": "show", "into": ["shown"], "stage": "compute"}
  ],
  "view": {"image": "shown"}
}*/
vec4 fill(vec2 pixel) { return vec4(pixel, 0, 0); }
vec4 advance(vec2 pixel) { return params.gain * texture(images.state, pixel / sim.size); }
void spray(uint thread) { barrier(); scatter(ivec3(thread), vec4(arrays.bins[0])); }
vec4 show(vec2 pixel) { return texture(images.volume, vec3(pixel, 0)); }
"""


def test_the_file_that_the_others_spoil_is_valid(create):
    assert create(source=VALID).step()["step"] == 1


@pytest.mark.parametrize(
    ("good", "bad", "line", "cause"),
    [
        ("[8, 8]", "[8, 16385]", 2, "16384"),
        ('"channels": 2', '"channels": 5', 5, "channels"),
        ('"channels": 2', '"chanels": 2', 5, "channels"),
        ('"half"', '"double"', 5, "precision"),
        ('"half"', '"gain"', 5, "bool"),
        ('"init": "fill"', '"init": "flil"', 5, "flil"),
        ('"init": "fill"', '"srgb": true', 5, "srgb"),
        ("[4, 4, 4]", "[4, 4, 2049]", 6, "2048"),
        ('"nearest"', '"cubic"', 6, "filter"),
        ('"wrap": "repeat"', '"wrap": "repeat", "keyboard": true', 7, "keyboard"),
        ('"bins": "uint[4]"', '"bins": "vec3[4]"', 9, "bins"),
        ('"bins": "uint[4]"', '"bins": "uint[16777217]"', 9, "bins"),
        ('"bins": "uint[4]"', '"state": "uint[4]"', 9, "state"),
        ('"pixels": "advance"', '"pixels": "advnce"', 11, "advnce"),
        ('"pixels": "advance"', '"pixel": "advance"', 11, "pixels"),
        ('"into": "state"', '"into": "stat"', 11, "state"),
        ('"into": "state", ', "", 11, "into"),
        ('"into": "state"', '"into": ["state", "state"]', 11, "different"),
        ('"into": "state"', '"into": ["state", "volume"]', 11, "size"),
        ('"repeat": "turns"', '"repeat": "gain"', 11, "int"),
        ('"repeat": "turns"', '"repeat": 257', 11, "256"),
        ('"repeat": "turns"', '"scatter": "state"', 11, "scatter"),
        ('"threads": 64, ', "", 12, "threads"),
        ('"group": 8, ', "", 12, "group"),
        ('"group": 8', '"group": 1025', 12, "1024"),
        ('"scatter": "volume"', '"scatter": "volum"', 12, "volume"),
        ('"add"', '"max"', 12, "combine"),
        ('"pixels": "show"', '"particles": "show"', 15, "particles"),
        ('"stage": "compute"', '"stage": "vertex"', 15, "stage"),
        ('"image": "shown"', '"image": "volume"', 17, "2D"),
        ('"image": "shown"', '"texels": true', 17, "position"),
        ("vec4 fill(vec2", "vec3 fill(vec2", 19, ""),
        ("vec4 advance(vec2 pixel)", "vec4 advance(ivec2 pixel)", 20, "vec2"),
        ("images.state", "images.stat", 20, "stat"),
        ("return texture(images.volume", "scatter(ivec3(0), vec4(0)); return texture(images.volume", 22, "scatter"),
        ("return texture(images.volume", "if (pixel.x < 1.0) discard; return texture(images.volume", 22, "discard"),
    ],
)
def test_mistakes(api, good, bad, line, cause):
    assert good in VALID
    first = diagnose(api, VALID.replace(good, bad, 1))[0]
    assert first["line"] == line and cause in first["message"], first
