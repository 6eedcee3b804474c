"""A blocking client of the REST API. Each request has its own connection, so threads can share a client."""

import io
import json
from contextlib import closing
from dataclasses import dataclass
from http.client import HTTPConnection, HTTPMessage, HTTPResponse
from typing import Any, Self
from urllib.parse import urlencode

import numpy as np

from daemon_process import TIMEOUT


def to_npy(array: np.ndarray) -> bytes:
    file = io.BytesIO()
    np.save(file, array)
    return file.getvalue()


def to_query(options: dict[str, Any]) -> str:
    return urlencode({key: json.dumps(value) if isinstance(value, dict) else value for key, value in options.items()})


def to_pixels(file: bytes) -> np.ndarray:
    """A PNG or JPEG as bytes of shape (height, width, 3), top row first."""
    from PIL import Image  # The benchmark runs without it.

    return np.asarray(Image.open(io.BytesIO(file)))


@dataclass
class Reply:
    status: int
    headers: HTTPMessage
    body: bytes

    def json(self) -> Any:
        return json.loads(self.body)

    def array(self) -> np.ndarray:
        return np.load(io.BytesIO(self.body))


class ApiError(Exception):
    def __init__(self, reply: Reply) -> None:
        super().__init__(f"{reply.status} {reply.body.decode(errors='replace')}")
        self.reply = reply


class Client:
    def __init__(self, port: int, token: str | None, headers: dict[str, str] | None = None) -> None:
        self.port = port
        self.headers = ({"Authorization": f"Bearer {token}"} if token else {}) | (headers or {})

    def inspect_reply(self, method: str, path: str, reply: Reply) -> None:
        """Sees every reply. The tests override it."""

    def inspect_message(self, kind: str, message: dict[str, Any]) -> None:
        """Sees every `Event` and `FrameHeader` of a stream. The tests override it."""

    def connect(self) -> HTTPConnection:
        return HTTPConnection("127.0.0.1", self.port, timeout=TIMEOUT)

    def read_reply(self, method: str, path: str, response: HTTPResponse) -> Reply:
        """Raises ApiError for a refusal. After an upgrade, it leaves `response.fp` at the first message."""
        reply = Reply(response.status, response.headers, b"" if response.status == 101 else response.read())
        self.inspect_reply(method, path, reply)
        if reply.status >= 400:
            raise ApiError(reply)
        return reply

    def request(self, method: str, path: str, body: Any = None, connection: HTTPConnection | None = None) -> Reply:
        """Sends a dict or a list as JSON, and anything else as it is."""
        if connection is None:
            with closing(self.connect()) as fresh:
                return self.request(method, path, body, fresh)
        connection.request(method, path, json.dumps(body) if isinstance(body, dict | list) else body, self.headers)
        return self.read_reply(method, path, connection.getresponse())

    def get(self, path: str) -> Any:
        return self.request("GET", path).json()

    def default_device(self) -> dict[str, Any]:
        return next(device for device in self.get("/v1/devices")["devices"] if device["default"])

    def put_model(self, name: str, source: str) -> Reply:
        return self.request("PUT", f"/v1/models/{name}", source.encode())

    def put_file(self, name: str, content: bytes) -> Reply:
        return self.request("PUT", f"/v1/files/{name}", content)

    def create(self, name: str, model: str, **settings: Any) -> "Session":
        """Unlike the API's, these sessions start paused unless told otherwise."""
        self.request("POST", "/v1/sessions", {"name": name, "model": model, "paused": True} | settings)
        return Session(self, name)


class Session:
    """A handle on a session. Leaving it as a context deletes the session."""

    def __init__(self, client: Client, name: str) -> None:
        self.client = client
        self.name = name
        self.path = f"/v1/sessions/{name}"

    def request(self, method: str, route: str = "", body: Any = None) -> Reply:
        return self.client.request(method, self.path + route, body)

    def get(self, route: str = "") -> Any:
        return self.request("GET", route).json()

    def patch(self, **settings: Any) -> dict[str, Any]:
        return self.request("PATCH", "", settings).json()

    def set_params(self, **params: Any) -> dict[str, Any]:
        return self.request("PATCH", "/params", params).json()

    def step(self, steps: int = 1) -> dict[str, Any]:
        return self.request("POST", "/step", {"steps": steps}).json()

    def step_until(self, step: int) -> dict[str, Any]:
        return self.request("POST", "/step", {"until": step}).json()

    def reset(self) -> dict[str, Any]:
        return self.request("POST", "/reset").json()

    def field(self, name: str) -> np.ndarray:
        return self.request("GET", f"/fields/{name}.npy").array()

    def download_into(self, name: str, buffer: bytearray) -> None:
        """Reads a field's NPY file, which must be exactly as long as the buffer."""
        path = f"{self.path}/fields/{name}.npy"
        with closing(self.client.connect()) as connection:
            connection.request("GET", path, headers=self.client.headers)
            response = connection.getresponse()
            if response.status != 200:
                self.client.read_reply("GET", path, response)
            if response.length != len(buffer) or response.readinto(buffer) != len(buffer):
                raise ValueError(f"{path} didn't give {len(buffer)} bytes")

    def fields(self) -> dict[str, np.ndarray]:
        """Every field, image and array."""
        header = self.get("/model")["header"]
        return {name: self.field(name) for key in ("fields", "images", "arrays") for name in header.get(key, ())}

    def frame(self, format: str = "png", **options: Any) -> np.ndarray:
        return to_pixels(self.request("GET", f"/frame.{format}?{to_query(options)}").body)

    def put_source(self, source: str) -> dict[str, Any]:
        return self.request("PUT", "/source", source.encode()).json()

    def upload(self, **fields: np.ndarray) -> None:
        for name, values in fields.items():
            self.request("PUT", f"/fields/{name}.npy", to_npy(values))

    def delete(self) -> None:
        self.request("DELETE")

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.delete()
