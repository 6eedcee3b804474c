"""The manual's examples run as written, and its tables agree with the API's description."""

import os
import re
import sys

import numpy as np
from jsonschema import Draft202012Validator

from contract import MODEL_HEADER, SPEC
from daemon_process import REPOSITORY
from rest_client import to_pixels
from support import run, shoal

API = (REPOSITORY / "docs" / "api.md").read_text()
MODELS = (REPOSITORY / "docs" / "models.md").read_text()


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page, re.MULTILINE | re.DOTALL)


def run_example(daemon, folder, commands):
    """Runs `commands` after the manual's first block, which sets the shell variables."""
    variables = blocks(API, "sh")[0]
    for written, own in ("http://127.0.0.1:8470", daemon.url), ("$HOME/.local/state/shoal", str(daemon.state_dir)):
        assert written in variables
        variables = variables.replace(written, own)
    result = run("sh", "-ec", variables + commands, cwd=folder, env=os.environ | {"no_proxy": "127.0.0.1"})
    assert result.returncode == 0, result.stdout + result.stderr


def test_the_api_examples(daemon, tmp_path):
    run_example(daemon, tmp_path, "".join(blocks(API, "sh")[1:]))
    assert np.load(tmp_path / "position.npy").shape == (4096, 3)
    rings, stripes, negative = (
        to_pixels((tmp_path / name).read_bytes()).astype(int) for name in ("rings.png", "stripes.jpg", "negative.png")
    )
    assert rings.shape == (180, 320, 3)
    assert rings.std(axis=0).min() > 50 > 2 > stripes.std(axis=0).max()
    assert abs(negative + rings - 255).max() <= 1


def test_the_examples_of_saving_and_recording(daemon, api, tmp_path):
    saving, recording = ((REPOSITORY / "docs" / name).read_text() for name in ("saving.md", "recording.md"))
    run_example(daemon, tmp_path, "".join(blocks(saving, "sh") + blocks(recording, "sh")))
    assert run(sys.executable, "-c", blocks(saving, "python")[0], cwd=tmp_path).stdout == "50 (256, 3)\n"
    assert shoal(*re.search(r"`shoal (run [^`]+)`", saving)[1].split(), cwd=tmp_path).returncode == 0
    assert (tmp_path / "branch" / "run-0000" / "step-000100.npz").exists()
    take = api.get("/v1/recordings")["recordings"][-1]
    assert len(api.get(f"/v1/recordings/{take['id']}")["files"]) == 5 + 3 + 1


def test_the_model_example(daemon, create, tmp_path):
    (tmp_path / "crowd.glsl").write_text(blocks(MODELS, "glsl")[0])
    check = re.search(r"`shoal (check [^`]+)`", MODELS)[1]
    assert shoal(*check.split(), cwd=tmp_path).returncode == 0
    run_example(daemon, tmp_path, re.search(r"`(\$?curl [^`]+)`", MODELS)[1])
    session = create("crowd")
    session.step(20)
    assert session.field("crowd").mean() > 1
    assert session.get("/stats")["measures"]["energy"] > 0


def test_the_table_of_error_codes():
    listed = [re.findall(r"`(\w+)`", codes) for codes in re.findall(r"^\| \d{3} \|(.*)", API, re.MULTILINE)]
    schemas = [entry["content"]["application/json"]["schema"] for entry in SPEC["components"]["responses"].values()]
    assert listed == [schema["properties"]["error"]["properties"]["code"]["enum"] for schema in schemas]


def test_the_served_description_is_the_one_in_proto(api):
    assert api.get("/openapi.json") == SPEC
    for schema in MODEL_HEADER.schema, *SPEC["components"]["schemas"].values():
        Draft202012Validator.check_schema(schema)
