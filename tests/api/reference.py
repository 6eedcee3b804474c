"""The built-in models in float64, from their equations. Only the hash and the noise follow the kernels."""

from dataclasses import dataclass

import numpy as np

EPSILON = 2.0**-23


def hash32(x):
    x = np.atleast_1d(x).astype(np.uint32) + np.uint32(0x9E3779B9)
    for shift, factor in (16, 0x21F0AAAD), (15, 0x735A2D97):
        x = (x ^ (x >> np.uint32(shift))) * np.uint32(factor)
    return x ^ (x >> np.uint32(15))


def fraction(bits):
    return (bits >> np.uint32(8)) / 2.0**24


def random_fixed(seed, keys):
    return fraction(hash32(hash32(seed) ^ hash32(keys)))


def value_noise(x):
    knot = np.floor(x).astype(np.int64)
    left, right = (2 * fraction(hash32(k)) - 1 for k in (knot, knot + 1))
    t = x - knot
    return left + (right - left) * (3 * t**2 - 2 * t**3)


def length(vectors):
    return np.linalg.norm(vectors, axis=-1, keepdims=True)


def unit(vectors):
    return vectors / np.where(length(vectors) > 0, length(vectors), 1)


def widened(fields):
    return {name: values.astype(np.float64) for name, values in fields.items()}


@dataclass
class Pairs:
    """Particle `j[k]` is a neighbour of particle `i[k]`."""

    count: int
    i: np.ndarray
    j: np.ndarray

    def sizes(self):
        return np.bincount(self.i, minlength=self.count)

    def total(self, vectors):
        return np.stack([np.bincount(self.i, column, self.count) for column in vectors.T], axis=1).astype(float)


def all_pairs(position, radius):
    """Tests every pair, and returns those that must count as neighbours and those that may.

    The two differ by the pairs whose distance is so near the radius that float32 can round it to either side. Two
    particles exactly one radius apart along an axis involve no rounding, and are never neighbours.
    """
    x, radius = position.astype(np.float64), float(np.float32(radius))
    band = 4 * EPSILON * radius
    found = []
    for first in range(0, len(x), 64):
        squared = sum((axis[first : first + 64, None] - axis) ** 2 for axis in x.T)
        found.append(np.argwhere(squared <= (radius + band) ** 2) + np.array([first, 0]))
    i, j = np.concatenate(found).T
    offset = x[i] - x[j]
    distance = length(offset)[:, 0]
    may = (i != j) & (np.abs(offset).max(axis=1) < radius)
    must = may & (distance < radius - band)
    return Pairs(len(x), i[must], j[must]), Pairs(len(x), i[may], j[may])


def boids_step(state, pairs, params, dt, time):
    """Returns the next state, and for each field the error that float32 arithmetic may leave in it."""
    x, direction = state["position"], state["direction"]
    others = pairs.sizes()[:, None]
    offset = x[pairs.i] - x[pairs.j]
    separation = pairs.total(unit(offset) * (1 - length(offset) / params["radius"]))
    alignment = pairs.total(direction[pairs.j]) / (others + 1)
    weight = others + params["target_weight"]
    centre = (params["target_weight"] * np.array(params["target"]) + pairs.total(x[pairs.j])) / np.maximum(weight, 1e-9)
    to_centre = np.where(weight > 0, centre - x, 0)
    steer = params["separation"] * separation + params["alignment"] * alignment + params["cohesion"] * unit(to_centre)
    k = np.exp(-params["turn_rate"] * dt)
    direction = (1 - k) * steer + k * unit(direction)
    noise = value_noise(time / 100 + state["noise_offset"])[:, None]
    stride = params["speed"] * (1 + params["speed_variation"] * noise) * dt
    after = state | {
        "position": x + direction * stride,
        "direction": direction,
        "phase": (state["phase"] + 4 * dt) % (2 * np.pi),
    }

    # Cohesion is a unit vector, so its error grows as the centre comes close.
    cohesion_error = np.minimum(2, 8 * EPSILON * params["radius"] * (others > 0) / (length(to_centre) + 1e-300))
    steer_error = 8 * EPSILON * (others + 1) * params["separation"] + params["cohesion"] * cohesion_error
    direction_error = 8 * EPSILON * (1 + length(steer)) + (1 - k) * steer_error
    # The noise has a slope of up to 3, and its argument is rounded.
    stride_error = params["speed"] * dt * 3 * EPSILON * (np.abs(state["noise_offset"])[:, None] + time / 100 + 2)
    position_error = EPSILON * np.abs(after["position"]) + stride * direction_error + stride_error * length(direction)
    return after, {"position": position_error, "direction": direction_error, "phase": 16 * EPSILON, "noise_offset": 0}


def boids_measures(state, pairs, params):
    heading = unit(state["direction"])
    return {
        "polarisation": np.linalg.norm(heading.mean(axis=0)),
        "milling": np.linalg.norm(np.cross(unit(state["position"] - params["target"]), heading).mean(axis=0)),
        "neighbours": pairs.sizes().mean(),
    }


def attractors_at(time, params, seed):
    """Rows of x, y, z and mass."""
    if params["points"]:
        return np.array(params["points"], float)
    i, tau = np.arange(params["attractor_count"]), 0.9046 - time / 78643
    x = 50 * np.sin(150 * tau * (i + 4))
    y = 50 * np.cos(78 * tau * (i + 7))
    z = 100 * np.sin(106 * tau * (i + 3)) * np.cos(9.1 * tau * (i + 5))
    return np.stack([x, y, z, 0.5 + 0.5 * random_fixed(seed, i)], axis=1)


def attractors_step(state, params, dt, time, seed):
    x = state["position"] + state["velocity"] * dt
    life = state["life"] - params["decay"] * dt
    v = state["velocity"]
    for *place, mass in attractors_at(time, params, seed):
        d = np.array(place) - x
        v = v + dt**2 * mass * unit(d) / (length(d) ** 2 + params["softening"])
    dead = life <= 0
    moved = dead[:, None] | (length(x) > (params["respawn_radius"] or np.inf))
    return {"position": np.where(moved, -0.01 * x, x), "velocity": np.where(moved, 0.01 * v, v), "life": life + dead}
