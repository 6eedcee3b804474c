"""Runs deploy/nginx.conf in front of a daemon, on loopback and with a self-signed certificate."""

import os
import shutil
import socket
import ssl
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from http.client import HTTPSConnection
from pathlib import Path

from daemon_process import REPOSITORY, TIMEOUT, wait_for

TEMPORARY = "".join(f"{kind}_temp_path .;" for kind in ("client_body", "proxy", "fastcgi", "uwsgi", "scgi"))


@dataclass
class Nginx:
    port: int
    folder: Path  # Its logs are *.log.

    def connect(self) -> HTTPSConnection:
        context = ssl.create_default_context(cafile=self.folder / "certificate.pem")
        return HTTPSConnection("127.0.0.1", self.port, timeout=TIMEOUT, context=context)


def write_site(folder: Path, port: int, daemon_port: int) -> None:
    site = (REPOSITORY / "deploy" / "nginx.conf").read_text()
    for written, own in {
        "127.0.0.1:8470": f"127.0.0.1:{daemon_port}",
        "listen 443": f"listen 127.0.0.1:{port}",
        "/etc/ssl/certs/shoal.pem": "certificate.pem",
        "/etc/ssl/private/shoal.key": "key.pem",
        "/var/log/nginx/shoal.log": "access.log",
    }.items():
        assert written in site
        site = site.replace(written, own)
    main = "daemon off; master_process off; pid nginx.pid; error_log error.log; events {}"
    (folder / "nginx.conf").write_text(f"{main}\nhttp {{ {TEMPORARY}\n{site} }}\n")
    request = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 1 -subj /CN=localhost"
    files = "-addext subjectAltName=IP:127.0.0.1 -keyout key.pem -out certificate.pem"
    subprocess.run(f"{request} {files}".split(), cwd=folder, check=True, capture_output=True)


@contextmanager
def nginx_before(daemon_port: int, folder: Path) -> Iterator[Nginx]:
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    write_site(folder, port, daemon_port)
    program = shutil.which("nginx", path=f"{os.environ['PATH']}:/usr/sbin") or "nginx"
    with subprocess.Popen([program, "-p", folder, "-c", "nginx.conf", "-e", "error.log"]) as process:
        try:
            # It writes this file once it listens.
            wait_for(lambda: (folder / "nginx.pid").exists() or process.poll() is not None)
            if process.returncode is not None:
                raise RuntimeError(f"nginx didn't start:\n{(folder / 'error.log').read_text()}")
            yield Nginx(port, folder)
        finally:
            process.terminate()
