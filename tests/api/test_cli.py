"""The command line."""

import json
import os
import re

import pytest

from contract import CheckedClient
from daemon_process import REPOSITORY, Daemon, wait_for
from rest_client import Session
from support import await_step, model_source, run, shoal


def test_version(api, daemon):
    result = shoal("--version")
    assert result.returncode == 0
    assert result.stdout.split()[-1] == daemon.version == api.get("/healthz")["version"]


@pytest.mark.parametrize(
    ("command", "mention"),
    [([], "serve"), (["serve"], "--listen"), (["check"], "--device"), (["devices"], "--json"), (["run"], "--shard")],
)
def test_help(command, mention):
    result = shoal(*command, "--help")
    assert result.returncode == 0
    assert mention in result.stdout


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ([], "serve"),
        (["swim"], "swim"),
        (["devices", "--jsno"], "--jsno"),
        (["check"], "MODEL"),
        (["check", "absent.glsl"], "absent.glsl"),
        (["run", "--out", "out"], "JOB"),
        (["run", "job.json"], "--out"),
        (["run", "absent.json", "--out", "out"], "absent.json"),
        (["run", "job.json", "--out", "out", "--shard", "4/4"], "4/4"),
        (["run", "job.json", "--out", "out", "--jobs", "many"], "--jobs"),
        (["serve", "--listen"], "--listen"),
        (["serve", "--listen", "127.0.0.1"], "127.0.0.1"),
        (["serve", "--listen", "127.0.0.1:65536"], "65536"),
        (["serve", "--listen", "127.0.0.1:0", "--device", "99"], "99"),
        (["serve", "--listen", "0.0.0.0:0", "--no-auth"], "loopback"),
    ],
    ids=str,
)
def test_bad_usage(tmp_path, arguments, cause):
    result = shoal(*arguments, cwd=tmp_path, env=os.environ | {"XDG_STATE_HOME": str(tmp_path)})
    assert (result.returncode, result.stdout) == (2, "")
    assert cause in result.stderr


def test_a_port_in_use(daemon, tmp_path):
    result = shoal("serve", "--listen", f"127.0.0.1:{daemon.port}", "--state-dir", tmp_path)
    assert result.returncode == 1
    assert str(daemon.port) in result.stderr


def test_devices(api):
    listing = api.get("/v1/devices")
    assert json.loads(shoal("devices", "--json").stdout) == listing
    devices = listing["devices"]
    assert [device["index"] for device in devices] == list(range(len(devices)))
    gpus = [device for device in devices if device["kind"] == "gpu"]
    assert [device for device in devices if device["default"]] == (gpus or devices)[:1]
    table = shoal("devices").stdout
    assert all(device["name"] in table for device in devices)


def test_gpus_that_are_not_allotted_are_hidden():
    result = shoal("devices", "--json", env=os.environ | {"CUDA_VISIBLE_DEVICES": ""})
    assert result.returncode in (0, 1)  # It is a failure if that leaves no device at all.
    assert "NVIDIA" not in result.stdout


def test_asking_for_a_gpu(tmp_path, on_gpu):
    if on_gpu:
        with Daemon(tmp_path, "--device", "gpu") as own:
            assert CheckedClient(own.port, own.token()).default_device()["kind"] == "gpu"
    else:
        result = shoal("serve", "--listen", "127.0.0.1:0", "--state-dir", tmp_path, "--device", "gpu")
        assert result.returncode != 0
        assert "gpu" in result.stderr.lower()


def test_check_passes_a_good_model():
    assert shoal("check", REPOSITORY / "kernels" / "models" / "boids.glsl").returncode == 0


@pytest.mark.parametrize(
    ("source", "line"),
    [(model_source(count=-1), 1), (model_source() + "\nfloat broken() { return nothing; }\n", 5)],
    ids=["header", "code"],
)
def test_check_points_at_the_line(tmp_path, source, line):
    (tmp_path / "mine.glsl").write_text(source)
    result = shoal("check", "mine.glsl", cwd=tmp_path)
    assert result.returncode == 2
    assert re.search(rf"^mine\.glsl:{line}: \S", result.stdout + result.stderr, re.MULTILINE)


def test_what_the_daemon_prints_works_as_pasted(tmp_path):
    folder = tmp_path / "it's a folder"
    folder.mkdir()
    with Daemon(folder) as own:
        command = wait_for(lambda: re.search(r"curl -.*\n", own.stdout.read_text()))[0]
        result = run("sh", "-c", command)
        assert result.returncode == 0
        assert "error" not in json.loads(result.stdout)
        assert f"{own.url}/#token={own.token()}" in own.stdout.read_text()
        assert CheckedClient(own.port, own.token()).default_device()["name"] in own.stdout.read_text()
        assert own.token() not in own.stderr.read_text()


def test_demo(tmp_path):
    with Daemon(tmp_path, "--demo") as own:
        client = CheckedClient(own.port, own.token())
        (demo,) = wait_for(lambda: client.get("/v1/sessions")["sessions"])
        assert (demo["name"], demo["model"], demo["status"]) == ("demo", "boids", "running")
        await_step(Session(client, "demo"), 2)
