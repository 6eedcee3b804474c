"""What the table of options feeds besides the parser: the environment, the man page and completion."""

import os
import re

import pytest

from contract import CheckedClient
from daemon_process import BINARY, REPOSITORY, Daemon
from support import run, shoal


def options_of(command):
    return re.findall(r"^  (--[\w-]+)", shoal(command, "--help").stdout, re.MULTILINE)


def variable_of(option):
    return "SHOAL_" + option[2:].upper().replace("-", "_")


def test_options_come_from_the_environment_and_flags_win(tmp_path):
    env = {"SHOAL_NO_AUTH": "true", "SHOAL_DEMO": "0", "SHOAL_DEVICE": "", "SHOAL_LISTEN": "nowhere"}
    with Daemon(tmp_path, env=env) as own:
        assert CheckedClient(own.port, None).get("/v1/sessions") == {"sessions": []}
        assert re.findall(r"comes from (\w+)", own.stderr.read_text()) == ["SHOAL_NO_AUTH"]


@pytest.mark.parametrize(
    ("variables", "cause"),
    [
        ({"SHOAL_LISTEN": "nowhere"}, "SHOAL_LISTEN=nowhere"),
        ({"SHOAL_REPLAY_SECONDS": "long"}, "SHOAL_REPLAY_SECONDS=long"),
        ({"SHOAL_NO_AUTH": "off"}, "SHOAL_NO_AUTH must be 1 or 0"),
    ],
    ids=str,
)
def test_a_bad_variable_is_named(tmp_path, variables, cause):
    result = shoal("serve", env=os.environ | {"SHOAL_LISTEN": "127.0.0.1:0", "SHOAL_STATE_DIR": tmp_path} | variables)
    assert (result.returncode, result.stdout) == (2, "")
    assert cause in result.stderr


def test_the_man_page_has_every_option_and_variable():
    page = shoal("manual").stdout.replace("\\-", "-")
    assert "@" not in page
    assert f"Shoal {shoal('--version').stdout.split()[-1]}" in page
    for command in "serve", "run", "devices", "check":
        section = page.split(f".SS shoal {command}\n")[1].split("\n.S")[0]
        assert re.findall(r"\\fB(--[\w-]+)", section) == options_of(command)
    assert all(variable_of(option) in page for option in options_of("serve"))


def complete(line):
    """Runs the command that the completion file gives bash, as bash would. A | marks the cursor."""
    script = 'complete() { $4; }; . "$1"'
    env = {"PATH": f"{BINARY.parent}:{os.environ['PATH']}", "COMP_LINE": line.replace("|", "")}
    env["COMP_POINT"] = str(line.index("|"))
    return run(
        "bash", "-c", script, "-", REPOSITORY / "deploy" / "completion.bash", env=os.environ | env
    ).stdout.split()


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("shoal s|", ["serve"]),
        ("shoal  --v|", ["--version"]),
        ("shoal serve --de| --no-auth", ["--device", "--demo"]),
        ("shoal run éé.json --device |", ["gpu", "cpu"]),
        ("shoal run éé.json --device=g|", ["gpu"]),
        ("shoal serve --state-dir |", []),
        ("shoal run |", []),
        ("shoal run --up|", []),
        ("shoal swim --|", []),
    ],
)
def test_completion(line, words):
    assert complete(line) == words


def test_completion_offers_every_option():
    assert complete("shoal serve |") == [*options_of("serve"), "--help"]
