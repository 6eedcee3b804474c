"""What users stored with release 0.3.0 opens whole. The files in format-1/ are never made anew."""

import shutil
from pathlib import Path

from rest_client import Session
from saving import STAMP, members, restore, serving
from support import pick, state_bytes

STORED = Path(__file__).parent / "format-1"


def assert_holds(session, file):
    expected = members((STORED / file).read_bytes())
    assert state_bytes(session) == {name: expected[name].tobytes() for name in state_bytes(session)}


def assert_goes_on(session):
    shown = session.get()
    assert pick(shown, "model", "status", "step", "time", "dt") == ("witness", "paused", 17, 7.25, 0.5)
    assert pick(shown, "params", "keys", "alive") == ({"credit": 7, "debit": 2}, [65], 12)
    assert session.get("/stats")["history"]["measures"] == {"balance": [0, 34, 242, 456, 674]}
    assert_holds(session, "checkpoint.npz")
    session.step(9)
    assert_holds(session, "nine-steps-later.npz")
    session.reset()
    assert_holds(session, "after-reset.npz")


def test_the_checkpoint(api):
    with restore(api, "stored", (STORED / "checkpoint.npz").read_bytes()) as session:
        assert_goes_on(session)


def test_the_state_folder(tmp_path):
    shutil.copytree(STORED / "state", tmp_path / "state")
    with serving(tmp_path) as (_, client):
        assert client.request("GET", "/v1/models/witness").body == (STORED / "state/models/witness").read_bytes()
        assert client.request("GET", "/v1/files/stamp.npy").body == STAMP
        session = Session(client, "witness")
        assert len(session.get("/log")["schedule"]) == 11
        assert_goes_on(session)
        frames = [file["name"] for file in session.request("DELETE", "/recording").json()["files"]]
        assert frames == ["measures.csv", *(f"step-{step:06}.npz" for step in (0, 8, 16, 24, 26))]
        assert pick(client.get("/v1/jobs/1"), "name", "status") == ("credits", "done")
        assert pick(client.request("POST", "/v1/jobs/1/open", {"run": 0, "name": "end"}).json(), "step") == (3,)
