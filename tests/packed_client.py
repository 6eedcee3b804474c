"""A decoder of the format that proto/packed.md describes."""

from typing import Any

import numpy as np


def read_bits(payload: memoryview, offset: int, count: int) -> np.ndarray:
    return np.unpackbits(np.frombuffer(payload, np.uint8, (count + 7) // 8, offset), bitorder="little")


def read_numbers(payload: memoryview, offset: int, count: int, width: int) -> np.ndarray:
    words = np.frombuffer(payload, "<u4", (count * width + 31) // 32 + 1, offset).astype(np.uint64)
    word, shift = np.divmod(np.arange(count, dtype=np.uint64) * np.uint64(width), np.uint64(32))
    pairs = words[:-1] | words[1:] << np.uint64(32)
    return (pairs[word] >> shift).astype(np.int64) & ((1 << width) - 1)


def read_levels(header: dict[str, Any], payload: memoryview, count: int) -> list[np.ndarray]:
    bits, cell_bits = header["bits"], header["cell_bits"]
    ones = np.flatnonzero(read_bits(payload, header["cells"]["offset"], count + (1 << sum(cell_bits))))
    cells = ones - np.arange(count)
    remainders = read_numbers(payload, header["remainders"]["offset"], count, 3 * bits - sum(cell_bits))
    levels = []
    for high in cell_bits:
        low = bits - high
        levels.append((cells & ((1 << high) - 1)) << low | remainders & ((1 << low) - 1))
        cells, remainders = cells >> high, remainders >> low
    return levels


def decode(header: dict[str, Any], payload: memoryview) -> tuple[np.ndarray, np.ndarray]:
    """The positions, and the scale of each coordinate's span, which is 0 for an escape."""
    escapes = header["escapes"]
    count = header["count"] - escapes["count"]
    positions, scales = np.zeros((2, header["count"], 3))
    positions[count:] = np.frombuffer(payload, "<f4", 3 * escapes["count"], escapes["offset"]).reshape(-1, 3)
    for axis, levels in enumerate(read_levels(header, payload, count) if count else []):
        first, origin, scale = np.array([[s["level"], s["origin"], s["scale"]] for s in header["spans"][axis]], float).T
        span = np.searchsorted(first, levels, "right") - 1
        positions[:count, axis] = origin[span] + scale[span] * (levels - first[span])
        scales[:count, axis] = scale[span]
    return positions, scales
