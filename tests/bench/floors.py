"""The least time that an H100 could take, in ms, from the bytes and the instructions that a workload needs."""

BYTES_A_MS = 3.0e9
# 132 processors of 128 lanes at 1.98 GHz.
INSTRUCTIONS_A_MS = 132 * 128 * 1.98e6
DISPATCH_MS = 0.004


def floor(items: float, moved: float, instructions: float = 0) -> float:
    """`moved` is the bytes read and written for each item. One dispatch is the least."""
    return max(items * moved / BYTES_A_MS, items * instructions / INSTRUCTIONS_A_MS, DISPATCH_MS)


def boids(count: int, neighbours: float = 32) -> float:
    """As if the neighbours were known: 18 instructions for each, and 100 for the update."""
    return floor(count, 64, 18 * neighbours + 100)


def grains(count: int) -> float:
    return floor(count, 48, 40 * 6 + 40)


def attractors(count: int, fused: bool) -> float:
    """14 instructions for each of four attractors, and 9 for the rest."""
    return floor(count, 0 if fused else 56, 65)
