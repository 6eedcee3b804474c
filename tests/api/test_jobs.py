"""Batch runs through the daemon."""

import io
import json
import os
import signal
from urllib.parse import quote

import numpy as np
import pytest

from batches import WALK, Batch, files_of, walk
from contract import CheckedClient
from daemon_process import Daemon, live_processes, wait_for
from rest_client import Client, Session
from support import ENDLESS, pick, refused


class Job:
    def __init__(self, client, job):
        self.client = client
        self.reply = client.request("POST", "/v1/jobs", job)
        self.path = f"/v1/jobs/{self.reply.json()['id']}"

    def get(self):
        return self.client.get(self.path)

    def reach(self, status):
        wait_for(lambda: self.get()["status"] not in {"queued", "running"} - {status})
        shown = self.get()
        assert shown["status"] == status, shown
        return shown

    def names(self):
        return [file["name"] for file in self.client.get(f"{self.path}/files")["files"]]

    def file(self, name):
        return self.client.request("GET", f"{self.path}/files/{quote(name, safe='')}")

    def delete(self):
        return self.client.request("DELETE", self.path)


@pytest.fixture
def submit(api):
    yield lambda job: Job(api, job)
    for job in api.get("/v1/jobs")["jobs"]:
        while api.request("DELETE", f"/v1/jobs/{job['id']}").status != 204:
            pass


def test_a_job_gives_what_shoal_run_gives(api, submit, tmp_path):
    spec = walk(name="two", sweep={"params.wind": [[0, 0, 0], [1, 2, 3]]})
    job = submit(spec)
    assert job.reply.status == 201
    assert pick(job.reply.json(), "name", "model", "error") == ("two", "walk.glsl", None)
    shown = job.reach("done")
    assert pick(shown, "runs", "progress", "seconds_left") == ({"total": 2, "done": 2, "failed": 0}, 1, None)
    assert pick(shown.pop("results")[1], "run", "params.wind", "final.x", "error") == (1, "[1, 2, 3]", 10, None)
    assert api.get("/v1/jobs") == {"jobs": [shown]}

    batch = Batch(tmp_path, spec)
    batch.run()
    expected = {name: content for name, content in files_of(batch.out).items() if name != ".lock"}
    assert {name: job.file(name).body for name in job.names()} == expected
    with_slash = Client(api.port, None, api.headers).request("GET", f"{job.path}/files/run-0001/measures.csv")
    assert with_slash.body == expected["run-0001/measures.csv"]
    assert "sandbox" in job.file("report.html").headers["Content-Security-Policy"]
    for name in "absent", "run-0000", ".lock", "../job.json", "run-0000/../../record.json", str(batch.path):
        with refused("no_file"):
            job.file(name)

    reply = api.request("POST", f"{job.path}/open", {"run": 1, "name": "opened"})
    with Session(api, "opened") as session:
        assert (reply.status, *pick(reply.json(), "step", "paused")) == (201, 10, True)
        assert reply.json()["params"]["wind"] == [1, 2, 3]
        assert session.field("position").tobytes() == batch.field("position", 10, run=1).tobytes()
    with refused("bad_value", field="run", max=1):
        api.request("POST", f"{job.path}/open", {"run": 2, "name": "opened"})


def test_the_queue_keeps_uploads_as_they_were(api, submit):
    api.put_model("walker", WALK)
    api.put_file("start.csv", b"x,y,z\n5,0,0\n")
    endless = submit(walk(steps=ENDLESS))
    dropped, waiting = submit(walk()), submit({"model": "walker", "state": "start.csv", "steps": 2})
    api.put_file("start.csv", b"x,y,z\n6,0,0\n")
    api.request("DELETE", "/v1/files/start.csv")
    api.request("DELETE", "/v1/models/walker")
    assert [job["status"] for job in api.get("/v1/jobs")["jobs"]] == ["running", "queued", "queued"]
    assert (waiting.names(), waiting.get()["results"]) == ([], [])
    with refused("no_file"):
        api.request("POST", f"{waiting.path}/open", {"run": 0, "name": "early"})

    wait_for(lambda: endless.get()["seconds_left"])
    assert [job.delete().json()["status"] for job in (dropped, endless)] == ["cancelled", "cancelled"]
    assert waiting.reach("done")["results"][0]["final.x"] == 7
    assert pick(endless.get(), "status", "seconds_left") == ("cancelled", None)
    assert "run-0000/measures.csv" in endless.names()
    assert dropped.names() == []
    assert endless.delete().status == 204
    with refused("no_job"):
        endless.get()


def test_a_failed_run_fails_the_job(submit):
    shown = submit(walk(sweep={"params.poison": [0, 1]})).reach("failed")
    assert shown["runs"] == {"total": 2, "done": 1, "failed": 1}
    assert shown["error"]["code"] == "not_finite"
    assert shown["error"]["message"] == f"run 0 failed: {shown['results'][0]['error']}"


@pytest.mark.parametrize(
    ("job", "code"),
    [
        (b"", "bad_json"),
        (walk(sweep={"dt": [1, -1]}), "bad_value"),
        (walk(model="boyds"), "no_model"),
        (walk(state="absent.csv"), "no_file"),
        (walk(attachments={"walk.glsl": {"text": WALK + "float f() { return g; }"}}), "bad_model"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_job_is_refused(api, daemon, submit, job, code):
    with refused(code):
        submit(job)
    assert api.get("/v1/jobs") == {"jobs": []}
    wait_for(lambda: not list(daemon.state_dir.glob("jobs/*/job.json")))


def test_a_job_cannot_name_a_path(submit, tmp_path):
    (tmp_path / "file").write_text(WALK)
    for path in str(tmp_path / "file"), "../../format":
        for keys in {"model": path}, {"state": path}, {"schedule": [{"step": 0, "source": path}]}:
            with refused("bad_name"):
                submit(walk(**keys))
        with refused("bad_name"):
            submit({"checkpoint": path, "steps": 1})


def test_jobs_outlive_the_daemon(tmp_path):
    steps = 4000
    schedule = [{"step": step, "params": {"speed": step % 3}} for step in range(steps)]
    spec = json.dumps(walk(steps=steps, schedule=schedule, outputs=[{"format": "npz", "every": 100}])).encode()

    def await_frame(own, step):
        wait_for((own.state_dir / "jobs" / "1" / "out" / "run-0000" / f"step-{step:06}.npz").exists)

    with Daemon(tmp_path) as own:
        long = Job(CheckedClient(own.port, own.token()), spec)
        await_frame(own, 100)
    with Daemon(tmp_path) as own:
        wait_for(lambda: "goes on from step" in own.stderr.read_text())
        short = Job(CheckedClient(own.port, own.token()), walk())
        children = own.workers()
        family = children | {pid for pid, parent in live_processes().items() if parent in children}
        os.kill(own.process.pid, signal.SIGKILL)
        own.process.wait()
        wait_for(lambda: not family & live_processes().keys())
    with Daemon(tmp_path) as own:
        client = CheckedClient(own.port, own.token())
        for job in long, short:
            job.client = client
            job.reach("done")
        last = np.load(io.BytesIO(long.file(f"run-0000/step-{steps:06}.npz").body))
        assert last["position"][0, 0] == sum(step % 3 for step in range(steps))
    with Daemon(tmp_path) as own:
        client = CheckedClient(own.port, own.token())
        assert Job(client, walk()).path == "/v1/jobs/3"
        assert [job["id"] for job in client.get("/v1/jobs")["jobs"]] == ["1", "2", "3"]
        assert client.get("/v1/jobs/1")["status"] == "done"
