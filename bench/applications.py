"""Whole applications: each is run fused, unfused, and in its peers' versions, which must all give the same answer."""

from __future__ import annotations

import math
import re
import subprocess
from dataclasses import dataclass
from pathlib import Path

from results import Row, Table, figure, shown
from sides import SILENCE_LIMIT_S, Measurement, SideFailed

ARGUMENTS = {
    "cpu": {
        "hydro_small": "--size 256 --runs 8",
        "hydro_large": "--size 2048 --steps 8 --runs 3",
        "diffuse_small": "--size 512 --steps 2 --runs 20",
        "diffuse_large": "--size 5000 --steps 1 --tolerance 1e-3 --runs 3",
    },
    "gpu": {
        "hydro_small": "--size 256 --runs 80",
        "hydro_large": "--size 4096 --steps 20 --runs 12",
        "diffuse_small": "--size 512 --steps 2 --runs 120",
        "diffuse_large": "--size 4096 --steps 1 --runs 20",
    },
}
"""A program reports its quickest run, so the earlier ones are its warm-up, in which a GPU's kernels tune themselves."""

AGREEMENT = {
    "hydro": {"steps": 0.0, "time": 1e-7, "error": 1e-6},
    "diffuse": {"iterations": 0.02, "contrast": 1e-5},
}
"""The lines that a peer must repeat, and how closely. The first counts the work that a time is divided by."""


@dataclass(frozen=True)
class Version:
    """One column of the table. `suffix` follows an application's name in that of its program."""

    folder: Path
    suffix: str
    env: dict[str, str]

    def path(self, name: str) -> Path:
        return self.folder.absolute() / (application(name) + self.suffix)

    def measure(self, name: str, processor: str, cells: int | None) -> Measurement:
        """The microseconds for each step or iteration, and the figures that the program printed."""
        path, arguments = self.path(name), ARGUMENTS[processor][name].split()
        if cells:
            arguments += ["--size", str(math.isqrt(cells))]
        try:
            done = subprocess.run([path, *arguments], env=self.env, stdout=subprocess.PIPE, text=True,
                                  timeout=SILENCE_LIMIT_S, check=False)
        except subprocess.TimeoutExpired:
            raise SideFailed(f"{path} took over {SILENCE_LIMIT_S} s for {name}") from None
        if done.returncode != 0:
            raise SideFailed(f"{path} ended with status {done.returncode} in {name}")
        lines = dict(re.findall(r"^(\w+(?: \w+)?)  +(\S+)", done.stdout, re.MULTILINE))
        if lines["back end"].lower().startswith("cuda") != (processor == "gpu"):
            raise SideFailed(f"{path} runs on {lines['back end']}. Name a folder of programs for the {processor}")
        work, *answers = AGREEMENT[application(name)]
        figures = {key: float(lines[key]) for key in ["cells", "seconds", work, *answers]}
        return {"us": 1e6 * figures["seconds"] / max(figures[work], 1), **figures}


def application(name: str) -> str:
    return name.split("_")[0]


def disagreements(row: Row) -> list[str]:
    """Fusing may change no digit. A peer rounds differently."""
    own = row.sides.get("einkorn")
    return [
        f"in {row.name}, {side} gives {key} {other[key]!r}, and einkorn {own[key]!r}"
        for side, other in row.sides.items()
        for key, tolerance in AGREEMENT[application(row.name)].items()
        if own and not math.isclose(other[key], own[key], rel_tol=0 if side == "unfused" else tolerance)
    ]


class Applications:
    """Prints rows as they come."""

    def __init__(self, sides: list[str]) -> None:
        self._others = [side for side in sides if side != "einkorn"]
        headings = (heading for side in self._others for heading in (f"{side.capitalize()} µs", "Ratio"))
        self._table = Table("Application", "Cells", "Einkorn µs", *headings)

    def add(self, row: Row) -> None:
        edge = next((one["cells"] for one in row.sides.values()), None)
        cells = [shown(edge, "{:,.0f}²"), figure(row.sides.get("einkorn", {}).get("us"))]
        for side in self._others:
            cells += [figure(row.sides.get(side, {}).get("us")), shown(row.over_einkorn(side), "{:.2f}×")]
        self._table.add(row.name, *cells)
