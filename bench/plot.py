#!/usr/bin/env python3
"""Draws cost and freshness against crowd size, as SVG on standard output."""

import argparse
import html
import json
import math
from collections.abc import Iterator
from pathlib import Path

from workloads import CROWD_SIZES, Results

PANELS = {
    "server_cpu_percent": "Server CPU, % of one core",
    "others_staleness_p99_ms": "Others' turns seen within, p99, ms",
}
COLOURS = ["#0b6e99", "#c8551b", "#4a7c2f"]
PANEL_WIDTH, HEIGHT = 380, 290
LEFT, RIGHT, TOP, BOTTOM = 55, 355, 35, 225

Curve = dict[int, float]


def text(x: float, y: float, words: object, anchor: str = "middle", colour: str = "#333") -> str:
    return (f'<text x="{x:.0f}" y="{y:.0f}" text-anchor="{anchor}" fill="{colour}">'
            f"{html.escape(str(words))}</text>")


def on_log_scale(value: float, low: float, high: float, start: float, end: float) -> float:
    return start + (end - start) * math.log(value / low) / math.log(high / low)


def curve_of(results: Results, figure: str) -> Curve:
    values = {size: results.get(f"crowd-{size}", {}).get(figure, 0) for size in CROWD_SIZES}
    return {size: value for size, value in values.items() if value > 0}


def panel(title: str, curves: list[Curve]) -> Iterator[str]:
    exponents = [math.log10(value) for curve in curves for value in curve.values()]
    if not exponents:
        raise SystemExit("There are no crowd figures to draw; run the crowd workloads first")
    decades = [10.0**power
               for power in range(math.floor(min(exponents)), math.floor(max(exponents)) + 2)]

    def x_of(size: int) -> float:
        return on_log_scale(size, CROWD_SIZES[0], CROWD_SIZES[-1], LEFT, RIGHT)

    def y_of(value: float) -> float:
        return on_log_scale(value, decades[0], decades[-1], BOTTOM, TOP)

    yield text(LEFT, TOP - 15, title, "start")
    yield text((LEFT + RIGHT) / 2, BOTTOM + 34, "walking avatars")
    for decade in decades:
        yield f'<path d="M{LEFT} {y_of(decade):.0f}H{RIGHT}" stroke="#ddd"/>'
        yield text(LEFT - 8, y_of(decade) + 4, f"{decade:,g}", "end")
    for size in CROWD_SIZES:
        yield text(x_of(size), BOTTOM + 17, f"{size:,}")
    for curve, colour in zip(curves, COLOURS):
        points = [(round(x_of(size)), round(y_of(value))) for size, value in curve.items()]
        route = " ".join(f"{x},{y}" for x, y in points)
        yield f'<polyline points="{route}" fill="none" stroke="{colour}" stroke-width="2"/>'
        yield from (f'<circle cx="{x}" cy="{y}" r="3" fill="{colour}"/>' for x, y in points)


def drawing(runs: dict[str, Results]) -> Iterator[str]:
    yield (f'<svg xmlns="http://www.w3.org/2000/svg" width="{PANEL_WIDTH * len(PANELS)}" '
           f'height="{HEIGHT}" font-family="sans-serif" font-size="12">')
    yield '<rect width="100%" height="100%" fill="#fff"/>'
    for place, (figure, title) in enumerate(PANELS.items()):
        yield f'<g transform="translate({place * PANEL_WIDTH})">'
        yield from panel(title, [curve_of(results, figure) for results in runs.values()])
        yield "</g>"
    for place, (label, colour) in enumerate(zip(runs, COLOURS)):
        yield text(LEFT + place * PANEL_WIDTH / 2, HEIGHT - 10, f"● {label}", "start", colour)
    yield "</svg>"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("runs", nargs="+", metavar="LABEL=FILE", help="results saved by run.py")
    pairs = [run.rpartition("=") for run in parser.parse_args().runs]
    if len(pairs) > len(COLOURS):
        parser.error(f"at most {len(COLOURS)} runs fit one drawing")
    runs = {label or file: json.loads(Path(file).read_text()) for label, _, file in pairs}
    print("\n".join(drawing(runs)))


if __name__ == "__main__":
    main()
