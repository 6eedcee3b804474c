"""Starts and stops a daemon of one's own, for the API tests and the benchmark."""

import os
import re
import subprocess
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Self, TypeVar

REPOSITORY = Path(__file__).resolve().parent.parent
BINARY = Path(os.environ.get("SHOAL_BIN", REPOSITORY / "build" / "shoal")).absolute()
TIMEOUT = 60.0

T = TypeVar("T")


def wait_for(probe: Callable[[], T]) -> T:
    """Polls until `probe` returns something true, and returns that."""
    deadline = time.monotonic() + TIMEOUT
    while not (result := probe()):
        if time.monotonic() > deadline:
            raise TimeoutError(f"{probe} stayed false")
        time.sleep(0.01)
    return result


def live_processes() -> dict[int, int]:
    """Maps each process that hasn't ended to its parent."""
    parents = {}
    for stat in Path("/proc").glob("[0-9]*/stat"):
        with suppress(OSError, ValueError):  # It may end while we look.
            state, parent = stat.read_text().rpartition(")")[2].split()[:2]
            if state != "Z":
                parents[int(stat.parent.name)] = int(parent)
    return parents


class Daemon:
    """`shoal serve` on a free loopback port, with its state and its output in `folder`."""

    def __init__(self, folder: Path, *options: str, binary: Path = BINARY, env: dict[str, str] | None = None) -> None:
        self.state_dir = folder / "state"
        self.stdout = folder / "stdout"
        self.stderr = folder / "stderr"
        inherited = {key: value for key, value in os.environ.items() if not key.startswith("SHOAL_")}
        command = [binary, "serve", "--listen", "127.0.0.1:0", "--state-dir", self.state_dir, *options]
        with self.stdout.open("w") as stdout, self.stderr.open("w") as stderr:
            self.process = subprocess.Popen(command, stdout=stdout, stderr=stderr, env=inherited | (env or {}))
        try:
            self.version, self.port = self._await_greeting()
        except BaseException:
            self.stop()
            raise
        self.url = f"http://127.0.0.1:{self.port}"

    def _await_greeting(self) -> tuple[str, int]:
        wait_for(lambda: "\n" in self.stdout.read_text() or self.process.poll() is not None)
        greeting = re.match(r"Shoal (\S+) is listening on http://127\.0\.0\.1:(\d+)\n", self.stdout.read_text())
        if not greeting:
            raise RuntimeError(f"the daemon didn't start:\n{self.stdout.read_text()}{self.stderr.read_text()}")
        return greeting[1], int(greeting[2])

    def token(self, file: str = "token") -> str:
        return (self.state_dir / file).read_text().strip()

    def workers(self) -> set[int]:
        return {pid for pid, parent in live_processes().items() if parent == self.process.pid}

    def descriptors(self) -> int:
        return len(os.listdir(f"/proc/{self.process.pid}/fd"))

    def stop(self) -> int:
        """Sends SIGTERM, and returns the exit status."""
        self.process.terminate()
        try:
            return self.process.wait(TIMEOUT)
        finally:
            self.process.kill()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: type[BaseException] | None, *_: object) -> None:
        # A sanitizer reports through the exit status, so an unclean end must not pass.
        if self.process.returncode is None and (status := self.stop()) != 0 and kind is None:
            raise RuntimeError(f"the daemon ended with status {status}:\n{self.stderr.read_text()}")
