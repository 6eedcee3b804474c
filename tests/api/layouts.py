"""Arrangements of points that are hard on a grid. Each takes a generator and a count, and is in units of the radius."""

from functools import partial

import numpy as np


def cube(rng, count):
    return (rng.random((count, 3)) - 0.5) * (count / 5) ** (1 / 3)


def clusters(rng, count, distance):
    centres = distance * np.array([[0, 0, 0], [1, 0, 0], [-1, -1, -1], [0, 1, -1]])
    return cube(rng, count) / len(centres) ** (1 / 3) + centres[rng.integers(len(centres), size=count)]


def sheet(rng, count, normal):
    extent = np.full(3, (count / 6) ** 0.5)
    extent[normal] = 1e-3
    return (rng.random((count, 3)) - 0.5) * extent


def line(rng, count, direction):
    return np.outer((rng.random(count) - 0.5) * count / 10, direction)


def lattice(rng, count):
    """At half the radius, so points lie on cell borders and many pairs are exactly one radius apart."""
    side = int(np.ceil(count ** (1 / 3)))
    return (rng.permutation(np.indices((side, side, side)).reshape(3, -1).T)[:count] - side // 2) / 2


def piles(rng, count):
    sites = cube(rng, count // 40 + 1) * 2
    return sites[rng.integers(len(sites), size=count)]


def strays(rng, count):
    """A cloud, with a tenth of its points flung in pairs over twenty orders of magnitude."""
    points = cube(rng, count)
    flung = rng.normal(size=(count // 20, 3)) * 10 ** rng.uniform(0, 20, (count // 20, 1))
    points[: 2 * len(flung)] = np.concatenate([flung, flung + rng.uniform(-0.7, 0.7, flung.shape)])
    return points


def dust(rng, count):
    """Sparse, so that most cells are empty, but with a partner near each point."""
    points = np.repeat(rng.uniform(-3000, 3000, (count // 2 + 1, 3)), 2, axis=0)[:count]
    return points + rng.uniform(-0.5, 0.5, points.shape)


LAYOUTS = {
    "cube": cube,
    "clusters-1e4": partial(clusters, distance=1e4),
    "clusters-1e6": partial(clusters, distance=1e6),
    "sheet-yz": partial(sheet, normal=0),
    "sheet-xz": partial(sheet, normal=1),
    "sheet-xy": partial(sheet, normal=2),
    "line-x": partial(line, direction=[1, 0, 0]),
    "line-z": partial(line, direction=[0, 0, 1]),
    "line-diagonal": partial(line, direction=[0.6, -0.6, 0.5]),
    "lattice": lattice,
    "piles": piles,
    "strays": strays,
    "dust": dust,
}
