#!/usr/bin/env python3
"""Loads a daemon on loopback for a while, and checks that it answers sanely and gives everything back."""

import argparse
import os
import random
import signal
import sys
import tempfile
import threading
import time
from collections import Counter
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from pathlib import Path

import numpy as np

from daemon_process import Daemon, wait_for
from rest_client import ApiError, Client, Session
from stream_client import Stream, StreamClosed

SESSIONS, VIEWERS, COUNT = 32, 100, 64
CREATES_A_MINUTE = 50
MODELS = ("attractors", "boids")
FORMATS = ("f32", "u16", "packed", "u16", "f32", "jpeg")
# What a killed worker explains, from just before the kill until its session has been restarted.
OUTAGE_CODES = {"worker_failed", "overloaded", "interrupted"}
MEMORY_SLACK = 4 << 20


class Soak:
    def __init__(self, daemon: Daemon) -> None:
        self.daemon = daemon
        self.client = Client(daemon.port, daemon.token())
        self.stopping = threading.Event()
        self.counts: Counter[str] = Counter()
        self.surprises: list[str] = []
        self.outages = [0] * SESSIONS  # Odd during one.
        self.sessions: list[Session] = []

    @contextmanager
    def any_session(self) -> Iterator[Session]:
        index = random.randrange(SESSIONS)
        before = self.outages[index]
        try:
            yield self.sessions[index]
        except (ApiError, StreamClosed) as error:
            code = error.reply.json()["error"]["code"] if isinstance(error, ApiError) else error.code
            if code not in OUTAGE_CODES | {1011} or (before % 2 == 0 and before == self.outages[index]):
                raise
            self.counts["refusals during an outage"] += 1

    def view(self) -> None:
        """Stays for up to a minute. One in ten stops reading."""
        options = {"format": random.choice(FORMATS), "fps": 2}
        if options["format"] == "jpeg":
            options |= {"width": 64, "height": 48}
        end = time.monotonic() + random.uniform(1, 60)
        with self.any_session() as session, Stream(session, **options) as stream:
            if random.random() < 0.1:
                self.stopping.wait(end - time.monotonic())
            while time.monotonic() < end and not self.stopping.is_set():
                if stream.has_data(0.5):
                    stream.receive()
                    self.counts["messages"] += 1

    def tune(self) -> None:
        with self.any_session() as session:
            session.patch(dt=random.uniform(0.005, 0.015))
            session.set_params(**{"speed" if session.get()["model"] == "boids" else "softening": random.uniform(1, 3)})

    def upload(self) -> None:
        with self.any_session() as session:
            session.upload(position=np.random.default_rng().normal(size=(COUNT, 3)))
            format = random.choice(["npz", "csv", "ply"])
            session.request("PUT", f"/state.{format}", session.request("GET", f"/state.{format}").body)
        self.client.put_file("scratch", random.randbytes(100_000))

    def kill(self) -> None:
        index = random.randrange(SESSIONS)
        session = self.sessions[index]
        self.outages[index] += 1
        for worker in self.daemon.workers():
            with suppress(OSError):  # A brief session's may have ended.
                if Path(f"/proc/{worker}/cmdline").read_text().endswith(f"/{session.name}\0"):
                    os.kill(worker, signal.SIGKILL)
        wait_for(lambda: session.get()["status"] == "failed")
        session.request("POST", "/restart")
        session.patch(paused=False)
        self.outages[index] += 1

    def churn(self) -> None:
        with self.client.create(f"brief-{random.getrandbits(64)}", MODELS[0], count=COUNT) as session:
            session.step(3)
            with Stream(session) as stream:
                stream.frame()

    def repeat(self, action: Callable[[], None], period: float, times: float = float("inf")) -> None:
        start, done = time.monotonic(), 0
        while done < times and not self.stopping.wait(start + done * period - time.monotonic()):
            try:
                action()
            except Exception as error:
                self.surprises.append(f"{action.__name__}: {error!r}")
            done += 1
            self.counts[action.__name__] += 1

    def run(self, minutes: float) -> None:
        """It ends once the time has passed and all the creates are done."""
        self.stopping.clear()
        settings = {"count": COUNT, "paused": False, "rate": 5}
        self.sessions = [self.client.create(f"lasting-{i}", MODELS[i % 2], **settings) for i in range(SESSIONS)]
        with ThreadPoolExecutor(VIEWERS + 3) as pool:
            for action, period in [(self.view, 1)] * VIEWERS + [(self.tune, 0.2), (self.upload, 3), (self.kill, 10)]:
                pool.submit(self.repeat, action, period)
            try:
                self.repeat(self.churn, 60 / CREATES_A_MINUTE, minutes * CREATES_A_MINUTE)
            finally:
                self.stopping.set()
        for session in self.sessions:
            session.delete()
        self.client.request("DELETE", "/v1/files/scratch")
        wait_for(lambda: not self.daemon.workers())

    def resident_bytes(self) -> int:
        status = Path(f"/proc/{self.daemon.process.pid}/status").read_text()
        return sum(int(status.partition(key)[2].split()[0]) for key in ("RssAnon:", "RssShmem:")) << 10


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--minutes", type=float, default=20)
    minutes = parser.parse_args().minutes
    with tempfile.TemporaryDirectory() as folder, Daemon(Path(folder)) as daemon:
        soak = Soak(daemon)
        soak.client.put_file("scratch", b"The first write opens a timer.")
        before = soak.resident_bytes(), daemon.descriptors()
        soak.run(minutes)
        with suppress(TimeoutError):
            wait_for(lambda: daemon.descriptors() <= before[1] and soak.resident_bytes() <= before[0] + MEMORY_SLACK)
        after = soak.resident_bytes(), daemon.descriptors()
        left = [str(path) for part in ("sessions", "recordings") for path in (daemon.state_dir / part).iterdir()]
    print(", ".join(f"{name} {count}" for name, count in sorted(soak.counts.items())))
    print(f"Memory {before[0] / 1e6:.1f} MB, then {after[0] / 1e6:.1f}. Descriptors {before[1]}, then {after[1]}.")
    for problem in soak.surprises[:20] + left:
        print(problem)
    passed = not soak.surprises and not left and after[0] <= before[0] + MEMORY_SLACK and after[1] <= before[1]
    print("Passed." if passed else f"Failed, with {len(soak.surprises)} unexplained answers.")
    return int(not passed)


if __name__ == "__main__":
    sys.exit(main())
