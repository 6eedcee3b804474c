"""How sessions and clients fare beside one another, and what a daemon costs when nothing runs."""

import os
import socket
import time
from concurrent.futures import ProcessPoolExecutor
from contextlib import ExitStack
from pathlib import Path

import numpy as np

from daemon_process import Daemon
from stream_client import Stream
from workloads import Bench, Result, cube, steps_per_second

WINDOW_SECONDS = 2
READERS = 8


def beside_heavy(bench: Bench, heavy_count: int, **options: str) -> Result:
    """The frame rate of 2^14 boids, while another flock steps as fast as it can."""
    with bench.client.create("heavy", "boids", count=heavy_count, params={"speed": 0}) as heavy:
        heavy.patch(paused=False, rate="max")
        result = bench.streaming(bench.size(1 << 14), **options)
        result.notes["heavy_steps/s_alone"] = steps_per_second(heavy, 0.5)
    return result


def cpu_seconds(pids: set[int]) -> float:
    threads = (path for pid in pids for path in Path(f"/proc/{pid}/task").glob("*/schedstat"))
    return sum(int(path.read_text().split()[0]) for path in threads) / 1e9


def idle_load(bench: Bench, daemon: Daemon) -> Result:
    """The percentage of a core that the daemon and its worker take, with a paused session that has a viewer."""
    with bench.flock(cube(bench.size(1 << 16))) as session, Stream(session, format="u16") as stream:
        stream.frame(session.step(10)["step"])
        time.sleep(0.5)
        pids = {daemon.process.pid, *daemon.workers()}
        before = cpu_seconds(pids)
        time.sleep(WINDOW_SECONDS)
        return Result(100 * (cpu_seconds(pids) - before) / WINDOW_SECONDS, {})


def read_repeatedly(port: int, token: str) -> list[float]:
    """The seconds that each answer took. Python's HTTP client would be slower than the daemon."""
    request = (
        f"GET /v1/sessions/s0 HTTP/1.1\r\nHost: 127.0.0.1:{port}\r\nAuthorization: Bearer {token}\r\n\r\n".encode()
    )
    delays = []
    with socket.create_connection(("127.0.0.1", port)) as connection, connection.makefile("rb") as answers:
        end = time.perf_counter() + WINDOW_SECONDS
        while (start := time.perf_counter()) < end:
            connection.sendall(request)
            if b" 200 " not in answers.readline():
                raise ValueError("the daemon refused a read")
            headers = dict(line.lower().split(b":", 1) for line in iter(answers.readline, b"\r\n"))
            answers.read(int(headers[b"content-length"]))
            delays.append(time.perf_counter() - start)
    return delays


def read_rate(bench: Bench, daemon: Daemon) -> Result:
    """Two sessions run meanwhile. They and the daemon keep to two cores."""
    cores = os.sched_getaffinity(daemon.process.pid)
    with ExitStack() as stack:
        os.sched_setaffinity(daemon.process.pid, sorted(cores)[:2])
        stack.callback(os.sched_setaffinity, daemon.process.pid, cores)
        for name in "s0", "s1":
            stack.enter_context(bench.client.create(name, "boids", count=bench.size(1 << 14), paused=False))
        with ProcessPoolExecutor(READERS) as pool:
            delays = np.concatenate([*pool.map(read_repeatedly, [daemon.port] * READERS, [daemon.token()] * READERS)])
    return Result(len(delays) / WINDOW_SECONDS, {"p99_ms": float(np.percentile(delays, 99)) * 1e3})
