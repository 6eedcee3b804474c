"""Sessions, models and files outlive the daemon."""

import shutil

import pytest

from batches import Batch
from daemon_process import BINARY, Daemon, wait_for
from rest_client import Session
from saving import STAMP, TALLY, WITNESS, everything, folder_of, kill, meddle, members, own_witness, serving
from support import ENDLESS, await_step, pick, refused, shoal, state_bytes
from test_builtin_runs import NAMES, small_settings


def test_every_builtin_model_goes_on_exactly_and_equals_its_batch_run(tmp_path, on_gpu):
    with serving(tmp_path) as (_, client):
        settings = {name: small_settings(client, name, on_gpu) for name in NAMES}
        for name in NAMES:
            client.create(name, name, **settings[name]).step(400)
    with serving(tmp_path) as (_, client):
        for name in NAMES:
            session = Session(client, name)
            assert pick(session.get(), "step", "warning") == (400, None)
            session.step(600)
            resumed = everything(session)
            session.reset()
            session.step(1000)
            assert everything(session) == resumed, name
            job = Batch(tmp_path, {"model": name, "steps": 1000} | settings[name], name)
            assert shoal("run", job.path, "--out", tmp_path / name).returncode == 0
            batch = members((tmp_path / name / "run-0000" / "step-001000.npz").read_bytes())
            assert {field: batch[field].tobytes() for field in resumed[1]} == resumed[1], name
            session.delete()


@pytest.mark.parametrize("end", [Daemon.stop, kill], ids=["SIGTERM", "SIGKILL"])
def test_everything_returns_as_it_was(tmp_path, background, end):
    with serving(tmp_path) as (daemon, client):
        witness = own_witness(client)
        meddle(witness)
        client.put_model("tally", TALLY)
        client.put_model("dropped", TALLY)
        client.put_file("dropped", b"abc")
        running, called = client.create("running", "tally", paused=False, rate=500), client.create("called", "tally")
        client.create("dropped", "tally")
        for kind in "models", "files", "sessions":
            client.request("DELETE", f"/v1/{kind}/dropped")
        client.put_model("witness", WITNESS + "// The session keeps its own.\n")
        background(called.step, ENDLESS)
        await_step(called, 1)
        before = everything(witness), client.get("/v1/models"), client.get("/v1/files")
        witness.request("POST", "/fork", {"name": "twin"})
        step = running.patch(params={"credit": 3})["step"]
        end(daemon)
    with serving(tmp_path) as (daemon, client):
        witness, twin = Session(client, "witness"), Session(client, "twin")
        assert (everything(witness), client.get("/v1/models"), client.get("/v1/files")) == before
        assert client.request("GET", "/v1/files/stamp.npy").body == STAMP
        shown = client.get("/v1/sessions")["sessions"]
        assert [pick(one, "name", "status", "warning") for one in shown] == [
            ("witness", "paused", None),
            ("running", "running", None),
            ("called", "paused", None),
            ("twin", "paused", None),
        ]
        now = Session(client, "running").patch(paused=True)["step"]
        assert set(Session(client, "running").field("balance")) == {step + 3 * (now - step)}
        for either in witness, twin:
            either.step(5)
        assert everything(witness) == everything(twin)
        wait_for(lambda: not any((daemon.state_dir / "trash").iterdir()))
        assert len(list((daemon.state_dir / "sessions").iterdir())) == 4
        assert not [path for path in daemon.state_dir.rglob("*") if path.stat().st_mode & 0o77]


def test_on_another_build_it_is_paused_and_keeps_its_checkpoint(tmp_path):
    other = tmp_path / "other"
    if (BINARY.parent / "bin").is_dir():
        shutil.copytree(BINARY.parent, other)
        program, other = other / "bin" / "shoal", other / "shoal"
    else:
        program = shutil.copy(BINARY, other)
    with program.open("ab") as file:
        file.write(b"\0")

    with serving(tmp_path, "--demo") as (daemon, client):
        await_step(Session(client, "demo"), 2)
    (original,) = folder_of(daemon, "demo").glob("checkpoint-*")
    saved = original.read_bytes()
    for step in 0, 1, 2:
        with serving(tmp_path, "--demo", binary=other) as (_, client):
            session = Session(client, "demo")
            shown = session.get()
            assert shown["status"] == "paused"
            assert "the build was" in shown["warning"]
            assert "inexact" in shown["warning"]
            if step == 0:
                assert state_bytes(session) == {name: members(saved)[name].tobytes() for name in state_bytes(session)}
            session.step()
    assert not original.exists()
    assert [path.read_bytes() for path in original.parent.glob("original-*")] == [saved]


def test_two_daemons_cannot_share_a_folder(daemon, api):
    token = daemon.token()
    result = shoal("serve", "--listen", "127.0.0.1:0", "--state-dir", daemon.state_dir, env={"SHOAL_TOKEN": "other"})
    assert (result.returncode, daemon.token()) == (2, token)
    assert "another daemon is using the state folder" in result.stderr


def test_a_session_that_cannot_come_back_says_why_and_keeps_its_files(tmp_path):
    with serving(tmp_path) as (daemon, client):
        own_witness(client).step(3)
        kill(daemon)
    files = folder_of(daemon, "witness") / "files"
    files.rename(tmp_path / "away")
    with serving(tmp_path) as (_, client):
        session = Session(client, "witness")
        assert pick(session.get(), "status", "step", "model") == ("failed", 3, "witness")
        with refused("worker_failed") as error:
            session.step()
        assert "could not be brought back" in error["message"]
    (tmp_path / "away").rename(files)
    with serving(tmp_path) as (_, client):
        assert pick(Session(client, "witness").step(), "step", "warning") == (4, None)
