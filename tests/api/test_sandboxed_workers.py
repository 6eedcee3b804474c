"""What a worker could reach if a shader took it over. A stand-in for ffmpeg, which a worker starts, tries it out."""

import json
import sys
from pathlib import Path

import pytest

from batches import Batch
from saving import folder_of, serving
from support import RAMP, refused

PROBE = """#!{python} -IS
import ctypes, fcntl, json, os, resource, socket, struct, sys

def tried(action):
    try:
        action()
        return True
    except PermissionError:
        return False

def system_call(number, *arguments):
    if ctypes.CDLL(None, use_errno=True).syscall(number, *arguments) < 0:
        raise PermissionError

def access_list(*modes):
    return struct.pack("<I" + 3 * "HHi", 2, 1, modes[0], -1, 4, modes[1], -1, 32, modes[2], -1)

folder = os.path.dirname(os.readlink("/dev/fd/3"))
daemon = int(open(f"/proc/{{os.getppid()}}/stat").read().rpartition(")")[2].split()[1])
paths = json.loads(os.environ["PROBED"])
actions = {{f"read {{name}}": lambda path=path: os.close(os.open(path, os.O_RDONLY)) for name, path in paths.items()}}
actions |= {{f"write {{name}}": lambda path=path: open(path + ".new", "w") for name, path in paths.items()}}
actions |= {{f"chmod {{name}}": lambda path=path: os.chmod(path, 0o700) for name, path in paths.items()}}
actions |= {{
    "fchmodat2": lambda: system_call(452, -100, paths["home"].encode(), 0o600, 0),
    "access list": lambda: os.setxattr(paths["home"], "system.posix_acl_access", access_list(6, 0, 0)),
    "signal on input": lambda: fcntl.fcntl(os.pipe()[0], fcntl.F_SETOWN, daemon),
    "limits": lambda: resource.prlimit(daemon, resource.RLIMIT_CORE, resource.getrlimit(resource.RLIMIT_CORE)),
    "network": lambda: socket.socket(socket.AF_INET),
    "local socket": lambda: socket.socket(socket.AF_UNIX),
    "signal": lambda: os.kill(daemon, 0),
    "environment": lambda: open(f"/proc/{{daemon}}/environ").read(),
    "descriptors": lambda: os.readlink(f"/proc/{{daemon}}/fd/0"),
    "libraries": lambda: open(os.__file__).read(),
}}
allowed = [name for name, action in actions.items() if tried(action)]
json.dump({{"allowed": allowed, "environment": dict(os.environ)}}, open(folder + "/probe.json", "w"))
sys.exit("this is no encoder")
"""
TOKEN = "a-token-that-no-worker-may-see"


@pytest.fixture
def probing(tmp_path):
    """Gives the environment in which the probe tries these paths, and a file in the home folder."""
    for folder in "bin", "home":
        (tmp_path / folder).mkdir()
    (tmp_path / "home" / "secret").touch()
    (tmp_path / "bin" / "ffmpeg").write_text(PROBE.format(python=Path(sys.executable).resolve()))
    (tmp_path / "bin" / "ffmpeg").chmod(0o755)

    def environment(**paths):
        probed = json.dumps(paths | {"home": tmp_path / "home" / "secret"}, default=str)
        places = {"PATH": str(tmp_path / "bin"), "HOME": str(tmp_path / "home")}
        too_wide = {"LD_LIBRARY_PATH": "/", "__GL_SHADER_DISK_CACHE_PATH": str(tmp_path)}
        return places | too_wide | {"PROBED": probed, "SHOAL_TOKEN": TOKEN}

    return environment


def assert_confined(folder):
    found = json.loads((folder / "probe.json").read_text())
    assert found["allowed"] == ["libraries"]
    assert TOKEN not in json.dumps(found)


def test_a_sessions_worker(tmp_path, probing):
    state = tmp_path / "state"
    paths = {"token": state / "token", "log": state / "sessions/1-other/log", "model": state / "models/ramp"}
    paths |= {"recording": state / "recordings/other/1/measures.csv", "sessions": state / "sessions"}
    with serving(tmp_path, env=probing(**paths)) as (daemon, client):
        client.put_model("ramp", RAMP)
        client.create("other", "ramp").request("PUT", "/recording", {"outputs": []})
        assert folder_of(daemon, "other") / "log" == paths["log"]
        session = client.create("film", "ramp")
        folder = session.request("PUT", "/recording", {"outputs": [{"format": "mp4"}]}).json()["folder"]
        with refused("storage") as error:
            session.request("DELETE", "/recording")
        assert "this is no encoder" in error["message"]
    assert_confined(Path(folder))


def test_a_jobs_worker(tmp_path, probing):
    job = {"model": "a.glsl", "steps": 0, "outputs": [{"format": "mp4"}], "attachments": {"a.glsl": {"text": RAMP}}}
    batch = Batch(tmp_path, job)
    assert "this is no encoder" in batch.run(status=1, env=probing())
    assert_confined(batch.out / "run-0000")
