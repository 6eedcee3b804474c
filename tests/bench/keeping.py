"""What it costs to keep sessions on disk. Each measurement starts daemons of its own."""

import tempfile
import time
from pathlib import Path

from daemon_process import Daemon
from rest_client import Client, Session
from workloads import Result, seconds

MODEL = "attractors"
WINDOW_SECONDS = 4


def checkpoint_cost(binary: Path, count: int) -> Result:
    """The percentage of the step rate that is lost when checkpoints come as often as they ever do."""
    durations, steps = [], 0
    for replay_seconds in "1000000", "0":
        with (
            tempfile.TemporaryDirectory() as folder,
            Daemon(Path(folder), "--replay-seconds", replay_seconds, binary=binary) as daemon,
            Client(daemon.port, daemon.token()).create("bench", MODEL, count=count) as session,
        ):
            session.step(200)
            steps = steps or round(500 * WINDOW_SECONDS / seconds(session.step, 500))
            durations.append(seconds(session.step, steps))
    return Result(100 * (1 - durations[0] / durations[1]), {"count": count, "seconds": durations[1]})


def restart_seconds(binary: Path, count: int, killed: bool) -> Result:
    """From the daemon's start until it serves. Before a kill, the session works for WINDOW_SECONDS."""
    with tempfile.TemporaryDirectory() as folder:
        with Daemon(Path(folder), binary=binary) as daemon:
            session = Client(daemon.port, daemon.token()).create("bench", MODEL, count=count, paused=False, rate="max")
            time.sleep(WINDOW_SECONDS if killed else 0.1)
            step = session.patch(paused=True)["step"]
            if killed:
                daemon.process.kill()
            stopping = seconds(daemon.stop)
        start = time.perf_counter()
        with Daemon(Path(folder), binary=binary) as daemon:
            duration = time.perf_counter() - start
            with Session(Client(daemon.port, daemon.token()), "bench") as session:
                if session.get()["step"] != step:
                    raise ValueError(f"the session didn't come back at step {step}")
    return Result(duration, {"count": count, "stop_seconds": stopping})
