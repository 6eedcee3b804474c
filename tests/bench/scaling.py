"""The cost of a step against the number of particles, and a plot of it."""

import re
import sys
from math import ceil, floor, log10
from pathlib import Path
from typing import Any

from workloads import Bench, Result

POWERS = {"boids": range(10, 27, 2), "attractors": range(10, 29, 2)}
COLORS = {"boids": "#1f6fc5", "attractors": "#c8551b"}
WIDTH, HEIGHT, LEFT, RIGHT, TOP, BOTTOM = 720, 400, 64, 100, 40, 44


def cost(bench: Bench, model: str, count: int) -> Result:
    """From the model's own start, which for boids is a ball with 32 neighbours each. They creep, to keep that."""
    boids = model == "boids"
    steps = min(100, 2**29 // count) if boids else min(2000, 2**35 // count)
    with bench.client.create("bench", model, count=count, params={"speed": 0.01} if boids else {}) as session:
        return bench.time_onwards(session, steps)


def plot(path: Path, device: str, results: list[dict[str, Any]]) -> None:
    series: dict[str, dict[int, float]] = {}
    for row in results:
        if row["value"] and (named := re.fullmatch(r"size (\w+) 2\^(\d+)", row["name"])):
            series.setdefault(named[1], {})[int(named[2])] = row["value"]
    if not series:
        sys.exit("there is nothing to plot: no row named size has run")
    powers = sorted({power for costs in series.values() for power in costs})
    logs = [log10(ms) for costs in series.values() for ms in costs.values()]
    low, high = floor(min(logs)), ceil(max(logs))

    def x(power: int) -> float:
        return round(LEFT + (WIDTH - LEFT - RIGHT) * (power - powers[0]) / max(powers[-1] - powers[0], 1), 1)

    def y(log: float) -> float:
        return round(HEIGHT - BOTTOM - (HEIGHT - TOP - BOTTOM) * (log - low) / (high - low), 1)

    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {WIDTH} {HEIGHT}"',
        'font-family="sans-serif" font-size="13">',
        f'<rect width="{WIDTH}" height="{HEIGHT}" fill="white"/>',
        f'<text x="{LEFT}" y="22">ms a step, on {device}</text>',
        f'<text x="{(WIDTH + LEFT - RIGHT) / 2}" y="{HEIGHT - 6}" text-anchor="middle">particles</text>',
    ]
    for log in range(low, high + 1):
        parts.append(f'<path d="M{LEFT} {y(log)}H{WIDTH - RIGHT}" stroke="#ddd"/>')
        parts.append(f'<text x="{LEFT - 8}" y="{y(log) + 4}" text-anchor="end">{10.0**log:g}</text>')
    for power in powers:
        label = f'2<tspan dy="-5" font-size="10">{power}</tspan>'
        parts.append(f'<text x="{x(power)}" y="{HEIGHT - BOTTOM + 20}" text-anchor="middle">{label}</text>')
    for model, costs in series.items():
        points, color = [(x(power), y(log10(ms))) for power, ms in sorted(costs.items())], COLORS[model]
        line = " ".join(f"{across},{down}" for across, down in points)
        parts.append(f'<polyline points="{line}" fill="none" stroke="{color}" stroke-width="2"/>')
        parts += [f'<circle cx="{across}" cy="{down}" r="3" fill="{color}"/>' for across, down in points]
        parts.append(f'<text x="{points[-1][0] + 10}" y="{points[-1][1] + 4}" fill="{color}">{model}</text>')
    path.write_text("\n".join([*parts, "</svg>\n"]))
