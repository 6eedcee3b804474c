"""One daemon serves all tests of a process. Each test deletes the sessions that it made."""

import itertools
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import cache

import numpy as np
import pytest

pytest.register_assert_rewrite("contract", "support")

from contract import CheckedClient  # noqa: E402
from daemon_process import Daemon  # noqa: E402
from rest_client import ApiError  # noqa: E402
from support import MODELS  # noqa: E402

SERIAL = itertools.count()


@pytest.fixture(scope="session")
def daemon(tmp_path_factory):
    with Daemon(tmp_path_factory.mktemp("daemon")) as running:
        yield running


@pytest.fixture(scope="session")
def api(daemon):
    return CheckedClient(daemon.port, daemon.token())


@pytest.fixture(scope="session")
def on_gpu(api):
    return api.default_device()["kind"] == "gpu"


@pytest.fixture(scope="session")
def upload_model(api):
    """Uploads a source once, and returns the model's name."""

    @cache
    def upload(source):
        return api.put_model(f"model-{next(SERIAL)}", source).json()["name"]

    return upload


def session_factory(api, upload_model):
    sessions = []

    def create(model=None, *, source=None, **settings):
        """A paused session of a built-in model, of a file in models/, or of `source`."""
        if model and model.endswith(".glsl"):
            source = (MODELS / model).read_text()
        sessions.append(api.create(f"session-{next(SERIAL)}", upload_model(source) if source else model, **settings))
        return sessions[-1]

    yield create
    for session in sessions:
        with suppress(ApiError):  # Some tests delete their own.
            session.delete()


@pytest.fixture
def create(api, upload_model):
    yield from session_factory(api, upload_model)


@pytest.fixture(scope="module")
def create_shared(api, upload_model):
    """For sessions that a file's tests share, because a worker takes long to start."""
    yield from session_factory(api, upload_model)


@pytest.fixture
def background():
    """Runs a call in another thread. Deleting a test's sessions ends any call that it leaves behind."""
    pool = ThreadPoolExecutor(16)
    yield pool.submit
    pool.shutdown(wait=False)


@pytest.fixture
def rng():
    return np.random.default_rng(7)
