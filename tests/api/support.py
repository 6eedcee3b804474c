"""Small helpers that several test files use."""

import json
import subprocess
from contextlib import contextmanager, suppress
from pathlib import Path

import pytest

from daemon_process import BINARY, TIMEOUT, wait_for
from rest_client import ApiError
from stream_client import Frame

MODELS = Path(__file__).parent / "models"
# More steps than any device finishes during a test.
ENDLESS = 10**12
# Long enough for a frame that shouldn't come to show up. On a slow machine it only makes a test less sharp.
QUIET = 0.3
IDLE_CODE = "void init(inout Particle p) {}\nvoid update(inout Particle p) {}\n"
RAMP = '/*{"size": [48, 20]}*/\nvec4 pixel(vec2 at) { return vec4(at / sim.size, fract(sim.time), 1.0); }\n'


def model_source(code=IDLE_CODE, **header):
    """A model file whose header takes exactly the first line."""
    return f"/*{json.dumps({'count': 8, 'fields': {'position': 'vec3'}} | header)}*/\n{code}"


def image_source(code, **header):
    """The same for a model without particles."""
    return f"/*{json.dumps({'size': [48, 20]} | header)}*/\n{code}"


@contextmanager
def refused(code, **expected):
    """Expects an API error with these keys. The dict that it yields holds the whole error afterwards."""
    error = {}
    with pytest.raises(ApiError) as raised:
        yield error
    error.update(raised.value.reply.json()["error"])
    expected["code"] = code
    assert {key: error.get(key) for key in expected} == expected, error


def pick(mapping, *keys):
    return tuple(mapping[key] for key in keys)


def state_bytes(session):
    return {name: values.tobytes() for name, values in session.fields().items()}


@contextmanager
def unchanged(session):
    before = session.get(), state_bytes(session)
    yield
    assert (session.get(), state_bytes(session)) == before


def await_step(session, step):
    wait_for(lambda: session.get()["step"] >= step)


def frames_until_quiet(stream, quiet=QUIET):
    """Their headers."""
    messages = []
    while stream.has_data(quiet):
        messages.append(stream.receive())
    return [message.header for message in messages if isinstance(message, Frame)]


def is_worker(pid):
    """Whether a child of the daemon runs its own program yet: until then the daemon itself waits for it."""
    with suppress(OSError):  # It may have ended.
        return Path(f"/proc/{pid}/comm").read_text() == "shoal-worker\n"
    return False


def run(*command, **options):
    return subprocess.run(command, capture_output=True, text=True, timeout=TIMEOUT, check=False, **options)


def shoal(*arguments, **options):
    return run(BINARY, *arguments, **options)
