"""A session's log is a job that repeats it."""

import json

import pytest

from rest_client import Session
from saving import STAMP, checkpoint, meddle, members, to_npz
from support import await_step, shoal, state_bytes


@pytest.fixture
def repeated(tmp_path_factory):
    def check(session):
        """Runs the log, holds its last state against the session's, and gives the job."""
        folder = tmp_path_factory.mktemp("log")
        (folder / "job.json").write_bytes(session.request("GET", "/log").body)
        result = shoal("run", "job.json", "--out", "out", cwd=folder)
        assert result.returncode == 0, result.stderr
        last = members((folder / "out" / "run-0000" / "checkpoint.npz").read_bytes())
        ours = members(checkpoint(session))
        assert {name: last[name].tobytes() for name in state_bytes(session)} == state_bytes(session)
        theirs, ours = (json.loads(file["shoal/meta"].tobytes()) for file in (last, ours))
        for key in "run", "start":
            assert theirs[key] == ours[key]
        return json.loads((folder / "job.json").read_text())

    return check


def test_every_kind_of_change_also_across_resets_and_a_fork(api, create, repeated):
    api.put_file("stamp.npy", STAMP)
    session = create("witness.glsl", measure_every=4, params={"debit": 2})
    meddle(session)
    session.step(2)
    assert [entry["step"] for entry in repeated(session)["schedule"]] == [0, 0, 5, 5, 9, 9, 9, 14]

    session.request("POST", "/fork", {"name": "branch"})
    with Session(api, "branch") as branch:
        for either in session, branch:
            either.request("PUT", "/state.npz", to_npz(balance=range(50)))
            either.reset()
            either.upload(balance=range(9))
            either.step(3)
            either.set_params(credit=-4)
            either.reset()
            either.step(6)
        assert repeated(session)["steps"] == 6
        assert "checkpoint" in repeated(branch)


def test_a_state_keeps_the_options_that_it_was_read_with(create, repeated):
    session = create("tally.glsl")
    session.request("PUT", "/state.csv?decimal=comma&up=z&columns=a:x", b"a;y;z\n1,234;2;3\n")
    repeated(session)


def test_changes_to_a_running_flock(create, repeated):
    session = create("boids", count=200, seed=3, paused=False, rate="max")
    session.set_params(speed=5)
    await_step(session, 5)
    session.reset()
    for speed in 1, 2, 3:
        await_step(session, session.get()["step"] + 3)
        session.set_params(speed=speed)
    step = session.patch(paused=True)["step"]
    job = repeated(session)
    assert (job["steps"], job["params"]) == (step, {"speed": 5})
    assert [entry["params"]["speed"] for entry in job["schedule"]] == [1, 2, 3]
