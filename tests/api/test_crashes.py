"""A killed daemon, a full disk or a damaged file loses no change that was acknowledged."""

import random
import resource
import shutil
import time
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from http.client import HTTPException

import numpy as np
import pytest

from rest_client import Session
from saving import TALLY, everything, folder_of, kill, serving
from support import pick, refused, unchanged

COUNT = 20_000


@dataclass(frozen=True)
class Books:
    """What a tally must hold."""

    step: int = 0
    credit: int = 1
    balance: int = 0

    def after(self, steps):
        return replace(self, step=self.step + steps, balance=self.balance + steps * self.credit)


class Clerk:
    """Changes a tally until the daemon dies, and knows the states in which it may come back."""

    def __init__(self):
        self.random = random.Random(5)
        self.possible = [Books()]
        self.acknowledged = 0

    def change(self, session):
        (books,), number = self.possible, self.random.randrange(1, 100)
        kind = self.random.choices(["step", "params", "upload", "reset"], [10, 10, 2, 1])[0]
        if kind == "step":
            self.possible = [books.after(steps) for steps in range(number + 1)]
            session.step(number)
        elif kind == "params":
            self.possible = [books, replace(books, credit=number)]
            session.set_params(credit=number)
        elif kind == "reset":
            self.possible = [books, Books(credit=books.credit)]
            session.reset()
        elif books.step:  # An upload at step 0 would outlast resets.
            self.possible = [books, replace(books, balance=number)]
            session.upload(balance=np.full(COUNT, number, "i4"))
        del self.possible[:-1]
        self.acknowledged += 1

    def work(self, session):
        with suppress(OSError, HTTPException):
            while True:
                self.change(session)

    def audit(self, session):
        shown = session.get()
        (balance,) = set(session.field("balance").tolist())
        found = Books(shown["step"], shown["params"]["credit"], balance)
        assert found in self.possible
        assert pick(shown, "status", "warning") == ("paused", None)
        assert set(session.field("ticks").tolist()) == {found.step}
        self.possible = [found]


def test_fifty_kills(tmp_path, background):
    clerk, delays, in_checkpoint = Clerk(), random.Random(6), 0
    for round in range(51):
        with serving(tmp_path, "--replay-seconds", "0") as (daemon, client):
            if round == 0:
                client.put_model("tally", TALLY)
                client.create("tally", "tally", count=COUNT)
            session, folder = Session(client, "tally"), folder_of(daemon, "tally")
            clerk.audit(session)
            working = background(clerk.work, session)
            deadline = time.monotonic() + delays.uniform(0, 0.1)
            while time.monotonic() < deadline and not (round % 3 == 0 and any(folder.glob(".*.part"))):
                time.sleep(0.0002)
            kill(daemon)
            working.result()
            in_checkpoint += any(folder.glob(".*.part"))
    assert in_checkpoint >= 3
    assert clerk.acknowledged > 50
    assert 1 <= len(list(folder.glob("checkpoint-*"))) <= 3


@contextmanager
def files_limited_to(daemon, size):
    """A write past this size then fails as on a full disk."""
    pids = [daemon.process.pid, *daemon.workers()]
    for pid in pids:
        resource.prlimit(pid, resource.RLIMIT_FSIZE, (size, resource.RLIM_INFINITY))
    yield
    for pid in pids:
        with suppress(ProcessLookupError):
            resource.prlimit(pid, resource.RLIMIT_FSIZE, (resource.RLIM_INFINITY, resource.RLIM_INFINITY))


def test_a_full_disk_refuses_changes_and_keeps_the_last_checkpoint(tmp_path):
    with serving(tmp_path) as (daemon, client):
        client.put_model("tally", TALLY)
        client.create("tally", "tally", count=2000).step(5)
    folder = folder_of(daemon, "tally")
    (good,) = folder.glob("checkpoint-*")
    with serving(tmp_path) as (daemon, client):
        session = Session(client, "tally")
        with files_limited_to(daemon, (folder / "log").stat().st_size + 120):
            session.set_params(credit=2)
            with unchanged_settings(session), refused("storage"):
                session.set_params(credit=3)
            session.step(5)
        session.set_params(credit=4)
        session.step(5)
        before = everything(session)
        with files_limited_to(daemon, 20_000):
            assert daemon.stop() == 0
    assert "no checkpoint was written" in daemon.stderr.read_text()
    assert sorted(path.name for path in folder.iterdir()) == [good.name, "files", "log"]
    with serving(tmp_path) as (_, client):
        session = Session(client, "tally")
        assert everything(session) == before
        assert set(session.field("balance")) == {5 + 10 + 20}


@contextmanager
def unchanged_settings(session):
    before = session.get()
    yield
    assert session.get() == before


def test_a_refused_upload_leaves_nothing_behind(daemon, create):
    session = create("tally.glsl")
    folder = folder_of(daemon, session.name)
    before = sorted(folder.rglob("*")), (folder / "log").read_bytes()
    with unchanged(session), refused("bad_array"):
        session.upload(balance=np.zeros(3))
    assert (sorted(folder.rglob("*")), (folder / "log").read_bytes()) == before


def flip(path, at):
    content = bytearray(path.read_bytes())
    content[at] ^= 1
    path.write_bytes(content)


@pytest.fixture(scope="module")
def twice_saved(tmp_path_factory):
    """A state folder whose tally has checkpoints at steps 10 and 20, and was killed at step 40."""
    folder = tmp_path_factory.mktemp("saved")
    for credits in [2], [3], [4, 5]:
        with serving(folder) as (daemon, client):
            if credits == [2]:
                client.put_model("tally", TALLY)
                client.create("tally", "tally")
            for credit in credits:
                Session(client, "tally").set_params(credit=credit)
                Session(client, "tally").step(10)
            if len(credits) == 2:
                kill(daemon)
    return folder / "state"


def damage_newest(folder):
    path = max(folder.glob("checkpoint-*"))
    flip(path, path.read_bytes().index(b"position.npy") + 200)


def cut_both(folder):
    for path in folder.glob("checkpoint-*"):
        path.write_bytes(path.read_bytes()[:100])


def tear_the_end(folder):
    with (folder / "log").open("ab") as log:
        log.write(b'---------------- ---------------- {"change": {"par')


def damage_record(credit):
    return lambda folder: flip(folder / "log", (folder / "log").read_bytes().index(b'"credit": %d' % credit))


@pytest.mark.parametrize(
    ("damage", "step", "balance"),
    [
        (damage_newest, 40, 140),
        (cut_both, 40, 140),
        (tear_the_end, 40, 140),
        (damage_record(3), 40, 140),
        (damage_record(5), 20, 50),
    ],
    ids=["newest checkpoint", "both checkpoints", "torn append", "record before the checkpoint", "record after it"],
)
def test_a_damaged_file(tmp_path, twice_saved, damage, step, balance):
    shutil.copytree(twice_saved, tmp_path / "state")
    folder = tmp_path / "state" / "sessions" / "1-tally"
    damage(folder)
    checkpoints = set(folder.glob("checkpoint-*"))
    for more in 0, 1:
        with serving(tmp_path) as (daemon, client):
            session = Session(client, "tally")
            shown = session.get()
            assert (shown["step"], set(session.field("balance"))) == (step + more, {balance + 9 * more})
            assert ("damaged" in shown["warning"]) if step < 40 else shown["warning"] is None
            session.set_params(credit=9)
            session.step()
            kill(daemon)
        # As if the kill had come before the checkpoint that follows a damaged replay.
        for late in set(folder.glob("checkpoint-*")) - checkpoints:
            late.unlink()
