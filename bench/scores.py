"""The ordinary suite's tables: a row for each kernel, and then how Einkorn fares against each other side."""

from __future__ import annotations

import statistics

from results import Row, Table, figure, shown

COPIES = ("host_copy", "device_copy")
ADVISED = "_advised"
"""Ends the name of a row that repeats a kernel with the profile's advice followed. Such a row is in no mean."""


class Scores:
    """Prints rows as they come. `sides` are the columns, and `held_aside` the kernels that are summed up apart."""

    def __init__(self, sides: list[str], held_aside: list[str]) -> None:
        self._others = [side for side in sides if side != "einkorn"]
        self._held_aside = held_aside
        self._rows: dict[str, Row] = {}
        headings = (heading for side in self._others for heading in (f"{side.capitalize()} µs", "Ratio"))
        self._table = Table("Kernel", "Einkorn µs", *headings, "Spread", "GB/s", "Of a copy")

    def _copy_bandwidth(self) -> float | None:
        """The best that any side's bulk copy reached."""
        copies = (self._rows[name] for name in COPIES if name in self._rows)
        return max((one["bytes"] / one["us"] / 1e3 for row in copies for one in row.sides.values()), default=None)

    def add(self, row: Row) -> None:
        self._rows[row.name] = row
        own, copy = row.sides.get("einkorn"), self._copy_bandwidth()
        bandwidth = own["bytes"] / own["us"] / 1e3 if own else None
        cells = []
        for side in self._others:
            cells += [figure(row.sides.get(side, {}).get("us")), shown(row.over_einkorn(side), "{:.2f}×")]
        self._table.add(
            row.name + " *" * (row.name in self._held_aside),
            figure(own["us"] if own else None),
            *cells,
            shown(max((one["spread"] for one in row.sides.values()), default=None), "{:.0%}"),
            figure(bandwidth),
            shown(bandwidth / copy if bandwidth and copy else None, "{:.0%}"),
        )

    def _ratios(self, side: str) -> dict[str, float]:
        return {name: ratio for name, row in self._rows.items() if (ratio := row.over_einkorn(side))}

    def _sum_up(self, title: str, names: list[str]) -> None:
        table = Table(title, "Kernels", "Geometric mean", "Best", "Worst", "Worst with advice", "Wins", "Losses")
        losses = []
        for side in self._others:
            measured = self._ratios(side)
            ratios = {name: measured[name] for name in names if name in measured}
            if not ratios:
                continue
            advised = min(measured.get(name + ADVISED, ratio) for name, ratio in ratios.items())
            lost = sorted((ratio, name) for name, ratio in ratios.items() if ratio < 1)
            figures = statistics.geometric_mean(ratios.values()), max(ratios.values()), min(ratios.values()), advised
            counts = len(ratios) - len(lost), len(lost)
            table.add(side.capitalize(), str(len(ratios)), *(f"{value:.2f}×" for value in figures), *map(str, counts))
            if lost:
                losses.append(f"Behind {side}: {', '.join(f'{name} {ratio:.2f}×' for ratio, name in lost)}")
        print("", *losses, sep="\n")

    def sum_up(self) -> None:
        kernels = [name for name in self._rows if name not in COPIES and not name.endswith(ADVISED)]
        for title, aside in ("Against", False), ("Held aside (*), against", True):
            names = [name for name in kernels if (name in self._held_aside) == aside]
            if names and self._others:
                self._sum_up(title, names)
