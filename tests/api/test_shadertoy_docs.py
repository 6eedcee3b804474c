"""The examples of docs/shadertoy.md run as written, and so does the survey that it describes."""

import shutil
import sys

import numpy as np
from PIL import Image

from daemon_process import BINARY, REPOSITORY
from rest_client import to_pixels
from shadertoy_exports import main_image, shader, tab
from support import MODELS, run
from test_docs import blocks, run_example


def test_the_examples(daemon, tmp_path):
    run_example(daemon, tmp_path, "".join(blocks((REPOSITORY / "docs" / "shadertoy.md").read_text(), "sh")))
    waves, mirror = (to_pixels((tmp_path / name).read_bytes()) for name in ("waves.png", "mirror.png"))
    y, x = (np.mgrid[179:-1:-1, :320] + 0.5) / [[[180]], [[320]]]
    np.testing.assert_allclose(waves, 127.5 + 127.5 * np.sin(1 + 9 * (x * y)[..., None] + [0, 2, 4]), atol=1)
    np.testing.assert_allclose(mirror, waves[:, ::-1], atol=1)


def test_the_survey_counts_each_outcome(tmp_path):
    shaders, pictures = tmp_path / "shaders", tmp_path / "pictures"
    shaders.mkdir()
    pictures.mkdir()
    shutil.copy(MODELS / "webgl1_rules.glsl", shaders / "green.glsl")
    (shaders / "black.glsl").write_text(main_image(""))
    (shaders / "broken.glsl").write_text(main_image("colour = misspelt;"))
    (shaders / "loud.json").write_text(shader(tab("Sound", "")))
    for name in "green", "black":
        Image.new("RGB", (16, 8), (0, 255, 0)).save(pictures / f"{name}.png")
    survey = REPOSITORY / "tests" / "bench" / "shadertoy_survey.py"
    result = run(sys.executable, survey, shaders, "--shoal", BINARY, "--size", "16x8", "--reference", pictures)
    assert "Shaders 4: ran 2 (50.0%), compile error 1 (25.0%), refused 1 (25.0%)" in result.stdout, result.stderr
    assert "different: black\nCompared 2: different 1 (50.0%), same 1 (50.0%)" in result.stdout
