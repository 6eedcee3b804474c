"""Writes PLY files, and reads the meshes and states that the API gives."""

import struct
from dataclasses import dataclass

import numpy as np

ENCODINGS = ("ascii", "binary_little_endian", "binary_big_endian")
TYPES = {
    "i1": "char",
    "u1": "uchar",
    "i2": "short",
    "u2": "ushort",
    "i4": "int",
    "u4": "uint",
    "f4": "float",
    "f8": "double",
}
VERTEX = np.dtype([("position", "<f4", 3), ("normal", "<f4", 3), ("uv", "<f4", 2), ("color", "u1", 4)])

Element = dict[str, np.ndarray]


def columns(names: str, values: object, dtype: str = "f4") -> Element:
    return dict(zip(names.split(), np.asarray(values, dtype).T, strict=True))


def ply(encoding: str = "ascii", **elements: Element) -> bytes:
    """A property with two axes is a list."""
    header, body = ["ply", f"format {encoding} 1.0"], []
    for name, properties in elements.items():
        rows, flat = len(next(iter(properties.values()))), []
        header.append(f"element {name} {rows}")
        for key, values in properties.items():
            length = (
                np.full(rows, values.shape[-1], "u1" if values.shape[-1] < 256 else "u4") if values.ndim > 1 else None
            )
            prefix = "" if length is None else f"list {TYPES[length.dtype.str[1:]]} "
            header.append(f"property {prefix}{TYPES[values.dtype.str[1:]]} {key}")
            flat += [values] if length is None else [length, *values.T]
        if encoding == "ascii":
            line = " ".join("%.17g" if column.itemsize == 8 else "%.10g" for column in flat) + "\n"
            body.append(((line * rows) % tuple(np.column_stack(flat).ravel().tolist())).encode())
        else:
            order = ">" if "big" in encoding else "<"
            body.append(
                np.rec.fromarrays([column.astype(column.dtype.newbyteorder(order)) for column in flat]).tobytes()
            )
    return "\n".join([*header, "end_header\n"]).encode() + b"".join(body)


def parse_vertices(file: bytes) -> np.ndarray:
    """Of a little-endian file that has nothing else."""
    header, _, body = file.partition(b"end_header\n")
    lines, codes = [line.split() for line in header.decode().splitlines()], {name: code for code, name in TYPES.items()}
    rows = np.frombuffer(body, [(words[2], "<" + codes[words[1]]) for words in lines if words[0] == "property"])
    assert ["element", "vertex", str(len(rows))] in lines
    return rows


def torus(around: int, across: int) -> dict[str, Element]:
    """Of quads, with normals and UVs. It lies in the xy plane, and is 3 wide and 1 thick."""
    grid = np.indices((around + 1, across + 1)).reshape(2, -1).T
    uv = grid / (around, across)
    a, b = 2 * np.pi * uv.T
    normals = np.c_[np.cos(a) * np.cos(b), np.sin(a) * np.cos(b), np.sin(b)]
    positions = np.c_[np.cos(a), np.sin(a), 0 * a] + 0.5 * normals
    first = np.flatnonzero((uv < 1).all(axis=1))[:, None]
    return {
        "vertex": columns("x y z nx ny nz s t", np.c_[positions, normals, uv]),
        "face": {"vertex_indices": (first + np.array([0, across + 1, across + 2, 1])).astype("u4")},
    }


@dataclass
class Mesh:
    """As docs/meshes.md describes it."""

    vertices: np.ndarray
    triangles: np.ndarray
    girth: float
    colored: int

    def corners(self, key: str) -> np.ndarray:
        return self.vertices[key][self.triangles]


def parse_mesh(body: bytes) -> Mesh:
    vertices, triangles, girth, colored = struct.unpack_from("<IIfI", body)
    indices = np.frombuffer(body, "<u4", offset=16 + VERTEX.itemsize * vertices).reshape(triangles, 3)
    return Mesh(np.frombuffer(body, VERTEX, vertices, 16), indices, girth, colored)
