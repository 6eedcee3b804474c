"""The workloads of boids, grains and attractors in NVIDIA Warp, to time beside Shoal's.

Each is first held against Shoal's own result. It keeps only what moves a particle: boids have no phase or speed noise,
grains no static friction or colliders, and attractors stand still.
"""

import time
from collections.abc import Callable
from functools import partial

import numpy as np
import warp as wp

from workloads import WARM_UP, Bench, cube

wp.config.quiet = True
wp.set_module_options({"fast_math": True, "enable_backward": False})

Vectors = wp.array(dtype=wp.vec3)
State = list[wp.array]
STEPS = 100
# Steps in a graph. It is even, so that the two copies of the state end as they began.
CYCLE = 10
ATTRACTORS = [[50, 0, 5, 0.6], [0, 40, 10, 0.7], [5, -20, 60, 0.8], [-30, 5, -70, 0.9]]


@wp.kernel
def steer(
    grid: wp.uint64, position: Vectors, direction: Vectors, new_position: Vectors, new_direction: Vectors
) -> None:
    thread = wp.tid()
    own = wp.hash_grid_point_id(grid, thread)
    here = position[own]
    away, offset, heading = wp.vec3(), wp.vec3(), wp.vec3()
    flock = wp.float32(1)
    for other in wp.hash_grid_query(grid, here, 1.0):
        apart = here - position[other]
        if wp.length_sq(apart) < 1.0 and other != own:
            away += wp.normalize(apart)
            offset += apart
            heading += direction[other]
            flock += 1.0
    wish = away - offset + heading / flock + wp.normalize(-here - offset)
    turned = wp.lerp(wish, wp.normalize(direction[own]), wp.exp(-1.0 / 60.0))
    # Writing in the grid's order makes the next step's reads adjacent.
    new_direction[thread] = turned
    new_position[thread] = here + turned / 60.0


@wp.kernel
def collide(
    grid: wp.uint64, box: wp.vec3, position: Vectors, velocity: Vectors, new_position: Vectors, new_velocity: Vectors
) -> None:
    own = wp.hash_grid_point_id(grid, wp.tid())
    here, speed = position[own], velocity[own]
    overlap = wp.max(wp.vec3(0.5) - here, wp.vec3()) - wp.max(here + wp.vec3(0.5) - box, wp.vec3())
    force = 50000.0 * overlap + wp.vec3(0.0, -9.8, 0.0)
    for other in wp.hash_grid_query(grid, here, 1.1):
        apart = here - position[other]
        if wp.length_sq(apart) < 1.0 and other != own:
            normal, relative = wp.normalize(apart), speed - velocity[other]
            parting = wp.dot(relative, normal)
            push = wp.max(50000.0 * (1.0 - wp.length(apart)) - 20.0 * parting, 0.0)
            slide = relative - parting * normal
            force += push * normal - slide * wp.min(10.0, 0.5 * push / (wp.length(slide) + 1e-15))
    new_velocity[own] = speed + 0.001 * force
    new_position[own] = here + 0.001 * (speed + 0.001 * force)


@wp.kernel
def attract(masses: wp.array(dtype=wp.vec4), position: Vectors, velocity: Vectors, life: wp.array(dtype=float)) -> None:
    own = wp.tid()
    speed = velocity[own]
    here, left = position[own] + speed, life[own] - 0.0001
    for i in range(4):
        towards = wp.vec3(masses[i][0], masses[i][1], masses[i][2]) - here
        speed += wp.normalize(towards) * masses[i][3] / (wp.length_sq(towards) + 10.0)
    if left <= 0.0:
        here, speed, left = -0.01 * here, 0.01 * speed, left + 1.0
    position[own] = here
    velocity[own] = speed
    life[own] = left


def copies_of(position: np.ndarray, motion: np.ndarray) -> list[State]:
    return [[wp.array(values, dtype=wp.vec3) for values in (position, motion)] for _ in range(2)]


def grid_around(position: np.ndarray) -> wp.HashGrid:
    return wp.HashGrid(*(int(side) + 8 for side in np.ptp(position, axis=0)))


def time_steps(step: Callable[[int], None], result: wp.array, expected: np.ndarray) -> float:
    """In ms a step. After the warm-up, `result` must hold the expected positions, in any order."""

    def run_cycle() -> None:
        for number in range(CYCLE):
            step(number)

    for number in range(WARM_UP):
        step(number)
    for found, wanted in zip(result.numpy().T, expected.T, strict=True):
        np.testing.assert_allclose(np.sort(found), np.sort(wanted), atol=0.005, err_msg="Warp computes something else")
    run = run_cycle
    if wp.get_device().is_cuda:
        with wp.ScopedCapture() as capture:
            run_cycle()
        run = partial(wp.capture_launch, capture.graph)
    wp.synchronize()
    start = time.perf_counter()
    for _ in range(STEPS // CYCLE):
        run()
    wp.synchronize()
    return (time.perf_counter() - start) * 1e3 / STEPS


def boids(bench: Bench, count: int) -> float:
    with bench.flock(cube(count)) as session:
        start = session.fields()
        session.step(WARM_UP)
        expected = session.field("position")
    copies, grid = copies_of(start["position"], start["direction"]), grid_around(expected)

    def step(number: int) -> None:
        source, target = copies[number % 2], copies[1 - number % 2]
        grid.build(source[0], 1.0)
        wp.launch(steer, count, [grid.id, *source, *target])

    return time_steps(step, copies[0][0], expected)


def grains(bench: Bench, *sides: int) -> float:
    """The grid is built once a cycle, with a skin of a tenth."""
    with bench.heap(*sides) as session:
        start, box = session.fields(), wp.vec3(*session.get("/params")["box"])
        session.step(WARM_UP)
        expected = session.field("position")
    copies, grid = copies_of(start["position"], start["velocity"]), grid_around(expected)

    def step(number: int) -> None:
        source, target = copies[number % 2], copies[1 - number % 2]
        if number == 0:
            grid.build(source[0], 1.1)
        wp.launch(collide, len(expected), [grid.id, box, *source, *target])

    return time_steps(step, copies[0][0], expected)


def attractors(bench: Bench, count: int) -> float:
    with bench.client.create("bench", "attractors", count=count, dt=1, params={"points": ATTRACTORS}) as session:
        start = session.fields()
        session.step(WARM_UP)
        expected = session.field("position")
    state = [wp.array(start[name], dtype=wp.vec3) for name in ("position", "velocity")] + [wp.array(start["life"])]
    masses = wp.array(ATTRACTORS, dtype=wp.vec4)
    return time_steps(lambda _: wp.launch(attract, count, [masses, *state]), state[0], expected)
