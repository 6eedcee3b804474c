"""A client of the stream that proto/stream.md describes.

It reads the socket itself, because a WebSocket library reads ahead: such a client can't stall, and its copies would
cap the frame rate that the benchmark sees.
"""

import json
import os
import select
import struct
from dataclasses import dataclass
from http.client import HTTPConnection
from typing import Any, Self

import numpy as np

import packed_client
from daemon_process import TIMEOUT
from rest_client import Session, to_pixels, to_query
from vp8_decoder import Vp8Decoder, to_rgb

TEXT, BINARY, CLOSE, PING, PONG = 1, 2, 8, 9, 10
FINAL, MASKED = 0x80, 0x80
HANDSHAKE = {
    "Connection": "Upgrade",
    "Upgrade": "websocket",
    "Sec-WebSocket-Version": "13",
    "Sec-WebSocket-Key": "c2hvYWwgdGVzdCBub25jZQ==",
}
DTYPES = {"f32": "<f4", "i32": "<i4", "u32": "<u4", "u8": "u1"}
ESCAPE = np.dtype([("index", "<u4"), ("position", "<f4", 3)])


@dataclass
class Frame:
    header: dict[str, Any]
    payload: memoryview
    planes: list[np.ndarray] | None = None

    @classmethod
    def parse(cls, message: memoryview) -> Self:
        (length,) = struct.unpack_from("<I", message)
        if length % 4:
            raise ValueError(f"a header of {length} bytes isn't padded")
        return cls(json.loads(bytes(message[4 : 4 + length])), message[4 + length :])

    def values(self, dtype: str, components: int, offset: int = 0) -> np.ndarray:
        return np.frombuffer(self.payload, dtype, self.header["count"] * components, offset).reshape(-1, components)

    def escapes(self) -> np.ndarray:
        return np.frombuffer(self.payload, ESCAPE, self.header["escapes"]["count"], self.header["escapes"]["offset"])

    def positions(self) -> np.ndarray:
        if self.header["format"] == "f32":
            return self.values("<f4", 3)
        if self.header["format"] == "packed":
            return packed_client.decode(self.header, self.payload)[0]
        positions = np.array(self.header["origin"]) + np.array(self.header["scale"], float) * self.values("<u2", 3)
        positions[self.escapes()["index"]] = self.escapes()["position"]
        return positions

    def pixels(self) -> np.ndarray:
        return to_rgb(*self.planes) if self.planes else to_pixels(bytes(self.payload))

    def entry(self, name: str) -> dict[str, Any]:
        return next(entry for entry in self.header["fields"] if entry["name"] == name)

    def field(self, name: str) -> np.ndarray:
        """In the shape that a download has."""
        entry = self.entry(name)
        values = self.values(DTYPES[entry["type"]], entry["components"], entry["offset"])
        if entry["type"] == "u8":
            values = np.array(entry["origin"], float) + np.array(entry["scale"], float) * values
        return values[:, 0] if entry["components"] == 1 else values


class StreamClosed(Exception):
    def __init__(self, code: int | None, reason: str = "") -> None:
        super().__init__(f"close code {code} {reason}")
        self.code = code
        self.reason = reason


class Stream:
    """Frames share one buffer, so a frame's payload lasts only until the next read. Each `vp8` frame is decoded."""

    def __init__(
        self, session: Session, connection: HTTPConnection | None = None, decode: bool = True, **options: Any
    ) -> None:
        self._client = session.client
        self._connection = connection or self._client.connect()
        self._buffer = memoryview(bytearray())
        self._decoder = Vp8Decoder() if decode and options.get("format") == "vp8" else None
        self.events: list[dict[str, Any]] = []
        path = f"{session.path}/stream?{to_query(options)}"
        try:
            self._connection.request("GET", path, headers=self._client.headers | HANDSHAKE)
            self._response = self._connection.getresponse()
            self._client.read_reply("GET", path, self._response)
        except BaseException:
            self._connection.close()
            raise

    def _fill(self, target: memoryview) -> memoryview:
        if self._response.fp.readinto(target) != len(target):
            raise StreamClosed(None)
        return target

    def _read(self, size: int) -> memoryview:
        return self._fill(memoryview(bytearray(size)))

    def _read_message(self) -> tuple[int, memoryview]:
        kind = used = 0
        while True:
            flags, size = self._read(2)
            opcode = flags & 0x0F
            if size >= 126:
                size = int.from_bytes(self._read(2 if size == 126 else 8), "big")
            if opcode == CLOSE:
                body = bytes(self._read(size))
                raise StreamClosed(int.from_bytes(body[:2], "big"), body[2:].decode())
            if opcode == PING:
                self.send(bytes(self._read(size)), PONG)
                continue
            if used + size > len(self._buffer):
                self._buffer = memoryview(bytearray(self._buffer[:used]) + bytes(used + size))
            self._fill(self._buffer[used : used + size])
            kind, used = kind or opcode, used + size
            if flags & FINAL:
                return kind, self._buffer[:used]

    def receive(self) -> Frame | dict[str, Any]:
        """The next frame or event. Events are also kept in `events`."""
        kind, message = self._read_message()
        if kind == BINARY:
            frame = Frame.parse(message)
            self._client.inspect_message("FrameHeader", frame.header)
            if self._decoder:
                frame.planes = self._decoder.decode(bytes(frame.payload))
            return frame
        self.events.append(json.loads(bytes(message)))
        self._client.inspect_message("Event", self.events[-1])
        return self.events[-1]

    def frame(self, step: int | None = None) -> Frame:
        """The next frame, or the next one that shows `step`."""
        while True:
            message = self.receive()
            if isinstance(message, Frame) and step in (None, message.header["step"]):
                return message

    def event(self, kind: str) -> dict[str, Any]:
        while True:
            message = self.receive()
            if isinstance(message, dict) and message["event"] == kind:
                return message

    def has_data(self, within: float) -> bool:
        socket = self._connection.sock
        socket.setblocking(False)
        buffered = self._response.fp.peek(1)
        socket.settimeout(TIMEOUT)
        return bool(buffered or select.select([socket], [], [], within)[0])

    def closing(self) -> StreamClosed:
        """Reads on until the daemon closes the stream."""
        try:
            while True:
                self.receive()
        except StreamClosed as closed:
            return closed

    def close_code(self) -> int | None:
        return self.closing().code

    def send(self, data: bytes, opcode: int = TEXT) -> None:
        size = bytes([MASKED | len(data)]) if len(data) < 126 else struct.pack(">BH", MASKED | 126, len(data))
        mask = os.urandom(4)
        masked = bytes(byte ^ mask[i % 4] for i, byte in enumerate(data))
        self._connection.sock.sendall(bytes([FINAL | opcode]) + size + mask + masked)

    def tell(self, **message: Any) -> None:
        self.send(json.dumps(message).encode())

    def ack(self, seq: int) -> None:
        self.tell(ack=seq)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._connection.close()
        if self._decoder:
            self._decoder.close()
