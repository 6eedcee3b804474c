"""What the tests of checkpoints, logs and restarts share."""

import io
from contextlib import contextmanager

import numpy as np

from contract import CheckedClient
from daemon_process import Daemon
from rest_client import Session, to_npy
from support import MODELS, pick, state_bytes

WITNESS = (MODELS / "witness.glsl").read_text()
TALLY = (MODELS / "tally.glsl").read_text()
STAMP = to_npy(np.arange(1, 9, dtype="f4").reshape(1, 2, 4))


def to_npz(**arrays):
    file = io.BytesIO()
    np.savez(file, **arrays)
    return file.getvalue()


def members(file):
    with np.load(io.BytesIO(file)) as archive:
        return dict(archive)


def checkpoint(session):
    return session.request("GET", "/checkpoint").body


def restore(client, name, file):
    client.request("PUT", f"/v1/sessions/{name}/checkpoint", file)
    return Session(client, name)


def everything(session):
    """All that a copy of a session must have in common with it."""
    shown = session.get()
    for key in "name", "steps_per_second", "gpu_bytes", "warning":
        del shown[key]
    return (
        shown,
        state_bytes(session),
        pick(session.get("/stats"), "measures", "history"),
        session.request("GET", "/source").body,
    )


def meddle(session):
    """Makes every kind of change to a witness, and ends at step 14 with a press that no step has seen."""
    session.request("PUT", "/state.npz", to_npz(position=np.arange(27.0).reshape(9, 3)))
    session.upload(sum=np.full((2, 4, 4), 0.5))
    session.step(5)
    session.set_params(credit=7)
    session.patch(dt=0.5, keys=[65], pointer={"x": 0.5, "y": 0.25, "down": True})
    session.step(4)
    session.upload(ticks=np.array([10, 20, 30]))
    session.put_source(WITNESS.replace("+= thread", "+= 2u * thread"))
    session.patch(keys=[], pointer={"x": 0.75, "down": False})
    session.step(5)
    session.patch(keys=[65], pointer={"x": 1, "y": 0.75, "down": True})


def own_witness(client, name="witness"):
    client.put_file("stamp.npy", STAMP)
    client.put_model("witness", WITNESS)
    return client.create(name, "witness", measure_every=4)


@contextmanager
def serving(folder, *options, **settings):
    with Daemon(folder, *options, **settings) as daemon:
        yield daemon, CheckedClient(daemon.port, daemon.token())


def kill(daemon):
    daemon.process.kill()
    daemon.process.wait()


def folder_of(daemon, name):
    (folder,) = (daemon.state_dir / "sessions").glob(f"*-{name}")
    return folder
