"""One row of a comparison, and how it is printed."""

from __future__ import annotations

from dataclasses import dataclass, field

from sides import Measurement


@dataclass
class Row:
    name: str
    threads: int
    size: int | None  # as asked for; None is the workload's own
    sides: dict[str, Measurement] = field(default_factory=dict)

    def over_einkorn(self, side: str) -> float | None:
        """That side's time divided by Einkorn's."""
        if side not in self.sides or "einkorn" not in self.sides:
            return None
        return self.sides[side]["us"] / self.sides["einkorn"]["us"]

    def spread(self) -> float | None:
        return max((self.sides[side]["spread"] for side in ("einkorn", "kokkos") if side in self.sides), default=None)


def figure(value: float | None) -> str:
    """At least three significant digits."""
    if value is None:
        return ""
    return f"{value:,.{0 if value >= 100 else 1 if value >= 10 else 2 if value >= 1 else 3}f}"


def shown(value: float | None, pattern: str) -> str:
    return "" if value is None else pattern.format(value)


class Table:
    """Markdown, aligned, and printed a row at a time."""

    def __init__(self, *headings: str) -> None:
        self._widths = [24, *(max(9, len(heading)) for heading in headings[1:])]
        print()
        self.add(*headings)
        self.add("-" * self._widths[0], *("-" * (width - 1) + ":" for width in self._widths[1:]))

    def add(self, first: str, *rest: str) -> None:
        cells = [first.ljust(self._widths[0]), *map(str.rjust, rest, self._widths[1:])]
        print("| " + " | ".join(cells) + " |", flush=True)


class Comparison:
    """The main table. `varied` are the fields of a row that a sweep changes; `others` are further programs."""

    def __init__(self, varied: list[str], others: list[str]) -> None:
        self._varied = varied
        self._timed = ["kokkos", "einkorn", "baseline", *others]
        times = (f"{side.capitalize()} µs" for side in self._timed)
        self._table = Table("Workload", *map(str.capitalize, varied), *times, "Ratio", "Spread", "Over baseline")

    def add(self, row: Row) -> None:
        self._table.add(
            row.name,
            *(shown(getattr(row, name), "{:.3g}") for name in self._varied),
            *(figure(row.sides.get(side, {}).get("us")) for side in self._timed),
            shown(row.over_einkorn("kokkos"), "{:.2f}×"),
            shown(row.spread(), "{:.0%}"),
            shown(row.over_einkorn("baseline"), "{:.2f}×"),
        )
