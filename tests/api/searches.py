"""Headers for each way to find neighbours, and whole-number sums to check them with."""

import numpy as np

from reference import all_pairs

RADIUS = 1.5
GRID = {"radius": RADIUS, "sums": {"total": "uint"}}
SEARCHES = {"grid": GRID, "lists": GRID | {"lists": {"length": 12, "skin": 0.3}}}
ADD_X = "void add_x(Particle p, Particle q, inout Sums s) { s.total = q.x; }\n"


def neighbours_total(position, x):
    """What `ADD_X` sums to, modulo 2^32."""
    pairs, _ = all_pairs(position, RADIUS)
    total = np.zeros(len(x), np.uint32)
    np.add.at(total, pairs.i, x[pairs.j])
    return total


def assert_state(session, expected):
    for name, values in expected.items():
        np.testing.assert_array_equal(session.field(name), values, err_msg=name)
