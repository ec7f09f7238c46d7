#!/usr/bin/env python3
"""Draws Kokkos's time over Einkorn's as an SVG bar chart, with one panel for each file that compare.py saved."""

from __future__ import annotations

import argparse
import json
import math
from collections.abc import Iterator
from dataclasses import dataclass
from html import escape
from pathlib import Path

from results import Row

LABEL_WIDTH, PANEL_WIDTH, VALUE_WIDTH, ROW_HEIGHT, TOP, BOTTOM = 240, 330, 60, 22, 64, 52
STYLE = (
    "text{font:12px sans-serif;fill:#24292f} .title{font-weight:bold} .note{fill:#57606a} "
    ".win{fill:#0072b2} .loss{fill:#d55e00} .grid{stroke:#d8dee4} .level{stroke:#57606a}"
)


@dataclass
class Panel:
    title: str
    bars: dict[str, float]  # the ratio, by label


def load(path: Path) -> Panel:
    results = json.loads(path.read_text())
    rows = [Row(row["name"], row["threads"], row["size"], row["sides"]) for row in results["rows"]]
    threads = {row.threads for row in rows}
    bars = {}
    for row in rows:
        label = row.name + (f", {row.size:.3g}" if row.size else "") + (f", {row.threads} threads" * (len(threads) > 1))
        if ratio := row.over_einkorn("kokkos"):
            bars[label] = ratio
    if not bars:
        raise ValueError("no row has both Kokkos's time and Einkorn's")
    one_count = results["processor"] == "cpu" and len(threads) == 1
    return Panel(results["hardware"] + f", {min(threads)} threads" * one_count, bars)


def text(x: float, y: float, words: str, style: str = "", anchor: str = "start") -> str:
    return f'<text x="{x:.1f}" y="{y:.1f}" class="{style}" text-anchor="{anchor}">{escape(words)}</text>'


def upright(x: float, top: float, bottom: float, style: str) -> str:
    return f'<line x1="{x:.1f}" x2="{x:.1f}" y1="{top}" y2="{bottom}" class="{style}"/>'


def draw_panel(panel: Panel, left: int, labels: list[str], powers: range) -> Iterator[str]:
    """Bars grow from 1× on a logarithmic axis that spans `powers` of two."""

    def x_of(ratio: float) -> float:
        return left + (math.log2(ratio) - powers[0]) / (len(powers) - 1) * (PANEL_WIDTH - VALUE_WIDTH)

    bottom = TOP + ROW_HEIGHT * len(labels)
    yield text(left, TOP - 12, panel.title, "title")
    for power in powers:
        yield upright(x_of(2**power), TOP, bottom, "grid" if power else "level")
        yield text(x_of(2**power), bottom + 16, f"{2**power}×" if power >= 0 else f"1/{2**-power}", "note", "middle")
    for label, ratio in panel.bars.items():
        top = TOP + ROW_HEIGHT * labels.index(label)
        start, end = sorted((x_of(1), x_of(ratio)))
        style = "win" if ratio >= 1 else "loss"
        yield f'<rect x="{start:.1f}" y="{top + 5}" width="{max(end - start, 1):.1f}" height="12" class="{style}"/>'
        yield text(end + 5, top + 15, f"{ratio:.2f}×")


def draw(panels: list[Panel]) -> Iterator[str]:
    fullest_first = sorted(panels, key=lambda panel: -len(panel.bars))
    labels = list(dict.fromkeys(label for panel in fullest_first for label in panel.bars))
    exponents = [0.0, 1.0, *(math.log2(ratio) for panel in panels for ratio in panel.bars.values())]
    powers = range(math.floor(min(exponents)), math.ceil(max(exponents)) + 1)
    width, height = LABEL_WIDTH + PANEL_WIDTH * len(panels), TOP + ROW_HEIGHT * len(labels) + BOTTOM

    yield f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" viewBox="0 0 {width} {height}">'
    yield f'<style>{STYLE}</style><rect width="100%" height="100%" fill="white"/>'
    yield text(12, 22, "Einkorn's speed-up over Kokkos", "title")
    yield text(12, height - 12, "Kokkos's time divided by Einkorn's.", "note")
    for index, label in enumerate(labels):
        yield text(LABEL_WIDTH - 12, TOP + ROW_HEIGHT * index + 15, label, anchor="end")
    for index, panel in enumerate(panels):
        yield from draw_panel(panel, LABEL_WIDTH + PANEL_WIDTH * index, labels, powers)
    yield "</svg>\n"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("results", type=Path, nargs="+", help="files from compare.py --json")
    parser.add_argument("-o", "--output", type=Path, required=True, help="the SVG file to write")
    options = parser.parse_args()
    panels = []
    for path in options.results:
        try:
            panels.append(load(path))
        except (OSError, ValueError, KeyError, TypeError) as error:
            parser.error(f"cannot draw {path}, which should come from compare.py --json: {error}")
    try:
        options.output.write_text("\n".join(draw(panels)), encoding="utf-8")
    except OSError as error:
        parser.error(str(error))


if __name__ == "__main__":
    main()
