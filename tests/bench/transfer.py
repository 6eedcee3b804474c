"""The rates of state files in and out, and the memory that they take.

Memory is sampled during a session's first transfer, which also pays for its buffers and programs. Sampling slows the
processes, so the time is that of a second transfer.
"""

import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager, suppress
from functools import partial
from pathlib import Path
from threading import Event
from typing import Any

import numpy as np

from daemon_process import Daemon
from rest_client import Client, Session
from workloads import Result, seconds

MODEL = "attractors"
PARTICLE_BYTES = 32  # With its id.
SHARED = "/memfd:shoal"


def mapped_shared_bytes(process: Path) -> int:
    ranges = (line.split()[0].split("-") for line in (process / "maps").read_text().splitlines() if SHARED in line)
    return sum(int(end, 16) - int(start, 16) for start, end in ranges)


def used_bytes(pids: set[int]) -> int:
    """The processes' resident memory, with each file in shared memory counted once, whether it is mapped or not."""
    own, shared = 0, {}
    for process in (Path(f"/proc/{pid}") for pid in pids):
        mapped = mapped_shared_bytes(process)
        resident = int((process / "status").read_text().partition("VmRSS:")[2].split()[0]) << 10
        own += resident - max(mapped, mapped_shared_bytes(process))
        for descriptor in (process / "fd").iterdir():
            with suppress(OSError):  # It may close while we look.
                if str(descriptor.readlink()).startswith(SHARED):
                    status = descriptor.stat()
                    shared[status.st_ino] = status.st_size
    return own + sum(shared.values())


@contextmanager
def watched(daemon: Daemon) -> Iterator[list[int]]:
    """Yields a list that fills with samples of the memory in use, of which the first is from before."""
    pids, done = daemon.workers() | {daemon.process.pid}, Event()
    samples = [used_bytes(pids)]

    def watch() -> None:
        while not done.wait(0.002):
            samples.append(used_bytes(pids))

    with ThreadPoolExecutor(1) as pool:
        watching = pool.submit(watch)
        try:
            yield samples
        finally:
            done.set()
        watching.result()


def download(session: Session, format: str) -> tuple[np.ndarray, float]:
    """The file, and the seconds that it took without those of Python's allocator."""
    path = f"{session.path}/state.{format}"
    with closing(session.client.connect()) as connection:
        start = time.perf_counter()
        connection.request("GET", path, headers=session.client.headers)
        response = connection.getresponse()
        waited = time.perf_counter() - start
        if response.status != 200:
            session.client.read_reply("GET", path, response)
        file = np.ones(response.length, np.uint8)
        return file, waited + seconds(response.readinto, file)


def result(count: int, file: np.ndarray, duration: float, samples: list[int]) -> Result:
    """`of_data` compares the extra memory with the file or the state, whichever is larger."""
    extra = max(samples) - samples[0]
    notes: dict[str, Any] = {"count": count, "file_MB": len(file) / 1e6, "ms": duration * 1e3, "extra_MB": extra / 1e6}
    return Result(len(file) / duration / 1e6, notes | {"of_data": extra / max(len(file), count * PARTICLE_BYTES)})


def export_rate(daemon: Daemon, client: Client, format: str, count: int) -> Result:
    with client.create("bench", MODEL, count=count) as session:
        session.step(10)
        with watched(daemon) as samples:
            download(session, format)
        file, duration = download(session, format)
    return result(count, file, duration, samples)


def import_rate(daemon: Daemon, client: Client, format: str, count: int) -> Result:
    with client.create("bench", MODEL, count=count) as session:
        session.step(10)
        file, _ = download(session, format)
    with client.create("bench", MODEL, count=count) as session:
        upload = partial(session.request, "PUT", f"/state.{format}", file.data)
        with watched(daemon) as samples:
            upload()
        duration = seconds(upload)
    return result(count, file, duration, samples)
