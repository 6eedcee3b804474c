"""A live session writes a job's outputs."""

import csv
import io
import os
import xml.etree.ElementTree as xml
from pathlib import Path

import numpy as np
import pytest

from daemon_process import Daemon
from rest_client import Session, to_query
from saving import TALLY, kill, members, serving
from support import refused


def record(session, *outputs):
    return session.request("PUT", "/recording", {"outputs": list(outputs)}).json()


def finish(session):
    """The files, by name."""
    recording = session.request("DELETE", "/recording").json()
    path = f"/v1/recordings/{recording['id']}/files/"
    files = {file["name"]: session.client.request("GET", path + file["name"]).body for file in recording["files"]}
    assert not recording["active"]
    assert sorted(os.listdir(recording["folder"])) == sorted(files)
    return files


def rows_of(file):
    return [tuple(map(float, row)) for row in list(csv.reader(io.StringIO(file.decode())))[1:]]


def test_tables_show_each_step_after_its_changes(api, create):
    session = create("tally.glsl", measure_every=4)
    session.step(3)
    outputs = [{"format": "npz", "every": 5}, {"format": "vtp", "fps": 0.8}, {"format": "npy", "fields": ["ticks"]}]
    recording = record(session, *outputs)
    assert session.get()["recording"] == recording["id"]
    with refused("busy"):
        record(session, {"format": "csv"})
    with refused("busy"):
        api.request("DELETE", f"/v1/recordings/{recording['id']}")
    session.step(7)
    session.upload(balance=np.full(67, -1))
    session.step(2)
    session.reset()
    session.step(5)
    files = finish(session)

    tables = {name: members(file) for name, file in files.items() if name.endswith(".npz")}
    assert {name: (table["ticks"][0], table["balance"][0]) for name, table in tables.items()} == {
        "step-000005.npz": (5, 5), "step-000010.npz": (10, -1), "step-000015.npz": (3, 3), "step-000017.npz": (5, 5),
    }  # fmt: skip
    assert np.load(io.BytesIO(files["step-ticks-000017.npy"])).tolist() == [5] * 67
    index = [
        (float(entry.get("timestep")), entry.get("file"))
        for entry in xml.fromstring(files["frame.pvd"]).iter("DataSet")
    ]
    assert index == [(0.75, "frame-000001.vtp"), (2, "frame-000002.vtp"), (3.25, "frame-000003.vtp")]
    assert rows_of(files["measures.csv"]) == [(4, 1, 4), (8, 2, 8), (12, 3, 0), (16, 4, 4), (17, 4.25, 5)]

    assert session.get()["recording"] is None
    session.delete()
    assert recording["id"] in [one["id"] for one in api.get("/v1/recordings")["recordings"]]
    for name in "..%2F..%2Ftoken", "..", ".hidden":
        with pytest.raises(Exception, match="404"):
            api.request("GET", f"/v1/recordings/{recording['id']}/files/{name}")
    api.request("DELETE", f"/v1/recordings/{recording['id']}")
    assert not Path(recording["folder"]).exists()


def test_each_frame_equals_a_download(create):
    session = create("attractors", count=500)
    tables, pictures = {"up": "z"}, {"width": 64, "height": 40}
    routes = {f"state.{format}": tables for format in ("npz", "ply", "csv", "vtp")}
    routes |= {f"frame.{format}": pictures for format in ("png", "jpg")}
    record(session, *({"format": route[-3:], "every": 2} | options for route, options in routes.items()))
    expected = {}
    for step in 0, 2, 4:
        session.step_until(step)
        for route, options in routes.items():
            expected[f"step-{step:06}.{route[-3:]}"] = session.request("GET", f"/{route}?{to_query(options)}").body
    assert {name: file for name, file in finish(session).items() if name.startswith("step-")} == expected


def test_bad_outputs(create):
    session = create("tally.glsl")
    for code, outputs, cause in [
        ("bad_value", [{"format": "pyl"}], "ply"),
        ("unknown_key", [{"format": "ply", "evrey": 2}], '"every"'),
        ("bad_value", [{"format": "ply", "every": 2, "fps": 24}], "not both"),
        ("bad_value", [{"format": "ply"}, {"format": "ply", "every": 2}], "the same files"),
        ("bad_name", [{"format": "ply", "name": "../up"}], "output name"),
    ]:
        with refused(code) as error:
            record(session, *outputs)
        assert cause in error["message"]
    with refused("no_recording"):
        session.request("DELETE", "/recording")


def test_a_recording_that_cannot_write_pauses_its_session(create):
    session = create("tally.glsl")
    folder = Path(record(session, {"format": "npz", "every": 2})["folder"])
    (folder / "step-000004.npz").mkdir()
    with refused("storage") as error:
        session.step(10**9)
    assert "step-000004.npz" in error["message"]
    assert session.get()["status"] == "paused"
    with refused("storage"):
        session.request("DELETE", "/recording")
    assert session.step()["recording"] is None


def test_deleting_the_session_completes_its_recording(create):
    session = create("tally.glsl")
    folder = Path(record(session, {"format": "vtp"})["folder"])
    session.step(3)
    session.delete()
    assert sorted(os.listdir(folder)) == ["measures.csv", "step-000003.vtp", "step.pvd"]


def test_without_ffmpeg_it_says_so_at_once(tmp_path):
    with serving(tmp_path, env={"PATH": str(tmp_path)}) as (_, client):
        with refused("no_ffmpeg") as error:
            record(client.create("film", "attractors", count=8), {"format": "mp4"})
        assert "install it" in error["message"]
        assert client.get("/v1/recordings") == {"recordings": []}


def test_it_goes_on_after_a_stop_and_a_kill(tmp_path):
    for end in Daemon.stop, kill:
        with serving(tmp_path) as (daemon, client):
            if end is Daemon.stop:
                client.put_model("tally", TALLY)
                record(client.create("tally", "tally", measure_every=5), {"format": "npz", "fps": 2})
            Session(client, "tally").step(7)
            end(daemon)
    with serving(tmp_path) as (_, client):
        Session(client, "tally").step(6)
        files = finish(Session(client, "tally"))
    assert [row[0] for row in rows_of(files.pop("measures.csv"))] == [0, 5, 10, 15, 20]
    assert {name: members(file)["ticks"][0] for name, file in files.items()} == {
        f"frame-{i + 1:06}.npz": 2 * i for i in range(11)
    }
