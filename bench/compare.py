#!/usr/bin/env python3
"""Runs Einkorn, Kokkos and the plain baselines in turn, workload by workload, and prints how they compare.

The exit status is 1 if a program failed or gave a wrong result.
"""

from __future__ import annotations

import argparse
import difflib
import json
import os
import re
import shutil
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import asdict, replace
from functools import partial
from pathlib import Path
from typing import Any

import applications
import costs
from results import Comparison, Row, Table, figure
from scores import Scores
from sides import Measurement, Program, Side, SideFailed, environment, usable_threads

BUILD = Path(__file__).resolve().parent.parent / "build" / "bench"
LIBRARIES = ("kokkos", "einkorn")
SWEPT_SIZES = [10**power for power in range(3, 10)]
SWEPT_THREADS = [1, 2, 4, 8, 16]
MEMORY_WORKLOADS = ["launch_and_fence", "triad", "map_clear_insert_4M", "fill_and_sort_u32"]
SETTLE_S = 0.02  # lets the last side's workers stop spinning
ORDINARY_WARM_MS = {"cpu": 50, "gpu": 200}  # a GPU kernel tunes itself meanwhile
FOOTPRINT = 3  # a side's memory over the workload's bytes, at most: maps and sorts need more than their data


def positive(text: str) -> int:
    value = float(text)
    if not 1 <= value < 2**63:
        raise ValueError(text)
    return int(value)


def positive_list(text: str) -> list[int]:
    return sorted(map(positive, text.split(",")))


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("processor", choices=["cpu", "gpu"])
    add("workloads", nargs="*", default=[], help="default: all the standard ones")
    add("--ordinary", action="store_true", help="the ordinary suite, in place of the standard workloads")
    add("--applications", action="store_true",
        help="hydro and diffuse, in their place; --kokkos, --einkorn and --baseline then name folders")
    add("--mode", choices=["table", "sizes", "threads", "costs"], default="table",
        help="sizes sweeps 1e3 to 1e9; threads sweeps 1 to 16; costs is build time, first launch and memory")
    add("--extra", "--held-aside", action="store_true",
        help="also the workloads for other types, layouts and keys, or the ordinary kernels that are held aside")
    add("--fast-math", action="store_true", help="for --ordinary, also each peer's program whose name adds -fast")
    add("--plain", action="store_true", help="for --ordinary, also Einkorn's program whose name adds -plain")
    add("--sizes", type=positive_list, metavar="N,...", help="element counts, such as 1e3,1e6")
    add("--threads", type=positive_list, metavar="N,...", help="thread counts; default: every usable processor")
    add("--rounds", type=positive, default=1, help="turns that each side takes at a workload; the middle one counts")
    add("--sample-ms", type=positive, help="the length of one sample; default: 20, or 3 for --ordinary")
    add("--warm-ms", type=positive, help="each side's warm-up at a workload; --ordinary takes 50, or 200 on a GPU")
    add("--time-limit", type=positive, metavar="SECONDS", help="start no row after this long")
    add("--max-gb", type=positive, default=16, help="a size sweep stops before a side could need more memory")
    add("--json", type=Path, metavar="FILE", help="save the results, after every row")
    for flags in ["--kokkos"], ["--einkorn"], ["--baseline", "--limit"]:
        add(*flags, type=Path, metavar="PROGRAM", help=f"default: the one under {BUILD}, if it was built")
    add("--also", type=Path, action="append", default=[], metavar="PROGRAM",
        help="a further column: a program, such as an earlier build, that is run once and prints 'name time us' lines")
    for side in LIBRARIES:
        add(f"--{side}-build", type=Path, metavar="DIR", help="for costs: the CMake build whose compilation to time")
    options = parser.parse_intermixed_args()

    for path in filter(None, [options.kokkos, options.einkorn, options.baseline, *options.also]):
        if options.applications and not path.is_dir():
            parser.error(f"{path} is not a folder")
        if not options.applications and not (path.is_file() and os.access(path, os.X_OK)):
            parser.error(f"{path} is not a program")
    if options.json and not options.json.parent.is_dir():
        parser.error(f"there is no folder {options.json.parent} to save {options.json.name} in")
    usable = usable_threads()
    if not options.threads:
        options.threads = [n for n in SWEPT_THREADS if n <= usable] if options.mode == "threads" else [usable]
    if (options.fast_math or options.plain) and not options.ordinary:
        parser.error("--fast-math and --plain need --ordinary")
    sweeps = options.mode != "table" or options.also or len(options.threads) > 1 or len(options.sizes or []) > 1
    if options.ordinary and options.mode != "costs" and sweeps:
        parser.error("--ordinary takes one size and one thread count, and no --also")
    if options.applications and (sweeps or options.ordinary):
        parser.error("--applications takes one size and one thread count, and no --also, --mode or --ordinary")
    options.sample_ms = options.sample_ms or (3 if options.ordinary else 20)
    if options.ordinary and options.mode == "table":
        options.warm_ms = options.warm_ms or ORDINARY_WARM_MS[options.processor]
    if not options.sizes:
        options.sizes = SWEPT_SIZES if options.mode == "sizes" else [None]
    return options


def hardware(processor: str) -> str:
    if processor == "cpu":
        model = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
        return model[1] if model else os.uname().machine
    if not shutil.which("nvidia-smi"):
        return "GPU"
    query = ["nvidia-smi", "--id=0", "--query-gpu=name", "--format=csv,noheader"]
    return subprocess.run(query, capture_output=True, text=True, check=False).stdout.strip()


class Run:
    """One command's measurements, and the failures that it went on past."""

    def __init__(self, options: argparse.Namespace) -> None:
        self.options = options
        self.started = time.monotonic()
        self.failures: list[str] = []
        self.results: dict[str, Any] = {
            "processor": options.processor,
            "hardware": hardware(options.processor),
            "command": sys.argv,
            "failures": self.failures,
            "rows": [],
        }

    def save(self) -> None:
        if self.options.json:
            draft = Path(f"{self.options.json}.partial")
            draft.write_text(json.dumps(self.results, indent=1) + "\n")
            draft.replace(self.options.json)

    @contextmanager
    def surviving(self) -> Iterator[None]:
        try:
            yield
        except SideFailed as failure:
            self.failures.append(str(failure))

    def program(self, path: Path, threads: int) -> Program:
        processor = self.options.processor
        env = environment(processor, threads)
        return Program(path.absolute(), processor, env, self.options.sample_ms, self.options.warm_ms or 0)

    def programs(self, threads: int) -> dict[str, Program]:
        baseline = "baseline-cuda" if self.options.processor == "gpu" else "baseline-cpu"
        built = {"kokkos": "kokkos/kokkos-bench", "einkorn": "einkorn-bench", "baseline": f"baselines/{baseline}"}
        if self.options.ordinary:
            baseline = "baselines/ordinary-cuda" if self.options.processor == "gpu" else "baselines/ordinary-openmp"
            built = {"kokkos": "kokkos/ordinary-kokkos", "einkorn": "ordinary-einkorn", "baseline": baseline}
        paths = {side: getattr(self.options, side) or BUILD / path for side, path in built.items()}
        found = {side: self.program(path, threads) for side, path in paths.items() if path.exists()}
        if not found:
            raise SideFailed(f"{BUILD} holds no benchmark. Run make, or name programs with --einkorn and --kokkos")
        return found

    def ordinary_programs(self) -> dict[str, Program]:
        """The sides under the names of their columns, and the other builds that were asked for."""
        found = self.programs(self.options.threads[0])
        if "baseline" in found:
            found["cuda" if self.options.processor == "gpu" else "openmp"] = found.pop("baseline")
        for side, program in list(found.items()):
            build, wanted = ("plain", self.options.plain) if side == "einkorn" else ("fast", self.options.fast_math)
            if wanted:
                path = Path(f"{program.path}-{build}")
                if not path.exists():
                    raise SideFailed(f"there is no {path}. Build that target first")
                found[f"{side} {build}"] = replace(program, path=path)
        return found

    def versions(self) -> dict[str, applications.Version]:
        """The applications' columns, for the sides that were built."""
        options = self.options
        env = environment(options.processor, options.threads[0])
        own = options.einkorn or BUILD.parent / "examples"
        versions = {
            "einkorn": applications.Version(own, "", env),
            "unfused": applications.Version(own, "", {**env, "EINKORN_FUSE": "off"}),
            "kokkos": applications.Version(options.kokkos or BUILD / "kokkos", "-kokkos", env),
        }
        if options.processor == "gpu":
            versions["cuda"] = applications.Version(options.baseline or BUILD / "baselines", "-cuda", env)
        names = applications.ARGUMENTS[options.processor]
        found = {side: one for side, one in versions.items() if all(one.path(name).exists() for name in names)}
        if "einkorn" not in found:
            raise SideFailed(f"{own} lacks hydro or diffuse. Run make, or name their folder with --einkorn")
        return found

    def names(self, sides: list[Side]) -> list[str]:
        standard = [name for side in sides for name in side.standard]
        return self.chosen(standard, [name for side in sides for name in side.extra])

    def chosen(self, standard: list[str], extra: list[str]) -> list[str]:
        known = list(dict.fromkeys(standard + extra))
        for name in self.options.workloads:
            if name not in known:
                choices = difflib.get_close_matches(name, known) or known
                raise SideFailed(f"no side has a workload '{name}' on this processor. Try {', '.join(choices)}")
        return list(self.options.workloads) or [name for name in known if self.options.extra or name in standard]

    def out_of_time(self, name: str) -> bool:
        if self.options.time_limit and time.monotonic() - self.started > self.options.time_limit:
            self.failures.append(f"the time limit came before {name}")
            return True
        return False

    def measure(self, row: Row, sides: dict[str, Callable[[], Measurement]]) -> None:
        """The order reverses in each round, so that a drift in the machine's speed favours no side."""
        turns: dict[str, list[Measurement]] = {}
        order = list(sides)
        for _ in range(self.options.rounds):
            for name in order:
                time.sleep(SETTLE_S)
                with self.surviving():
                    one = sides[name]()
                    turns.setdefault(name, []).append(one)
            order.reverse()
        for name, taken in turns.items():
            row.sides[name] = sorted(taken, key=lambda one: one["us"])[len(taken) // 2]

    def rows(self, name: str, threads: int, sides: dict[str, Side]) -> Iterator[Row]:
        """One workload at each size that fits."""
        bytes_each = 0.0
        for size in self.options.sizes:
            if size and FOOTPRINT * bytes_each * size > self.options.max_gb * 1e9:
                return
            if self.out_of_time(name):
                return
            row = Row(name, threads, size)
            self.measure(row, {key: partial(one.measure, name, size) for key, one in sides.items() if one.offers(name)})
            bytes_each = max((one["bytes"] / one["size"] for one in row.sides.values()), default=bytes_each)
            yield row

    def compare(self) -> None:
        options = self.options
        varied = ["threads"] * (len(options.threads) > 1) + ["size"] * (options.sizes != [None])
        table = None
        for threads in options.threads:
            others: dict[str, dict[str, Measurement]] = {}
            for path in options.also:
                with self.surviving():
                    others[path.name] = self.program(path, threads).run_whole()
            with ExitStack() as stack:
                sides = {name: stack.enter_context(Side(program)) for name, program in self.programs(threads).items()}
                names = self.names(list(sides.values()))
                table = table or Comparison(varied, [path.name for path in options.also])
                for row in (row for name in names for row in self.rows(name, threads, sides)):
                    if row.size is None:
                        row.sides.update({other: got[row.name] for other, got in others.items() if row.name in got})
                    table.add(row)
                    self.results["rows"].append(asdict(row))
                    self.save()

    def compare_ordinary(self) -> None:
        with ExitStack() as stack:
            sides = {name: stack.enter_context(Side(program)) for name, program in self.ordinary_programs().items()}
            names = self.names(list(sides.values()))
            scores = Scores(list(sides), [name for side in sides.values() for name in side.extra])
            for row in (row for name in names for row in self.rows(name, self.options.threads[0], sides)):
                scores.add(row)
                self.results["rows"].append(asdict(row))
                self.save()
            scores.sum_up()

    def compare_applications(self) -> None:
        processor, size, versions = self.options.processor, self.options.sizes[0], self.versions()
        names = self.chosen(list(applications.ARGUMENTS[processor]), [])
        table = applications.Applications(list(versions))
        for name in names:
            if self.out_of_time(name):
                return
            row = Row(name, self.options.threads[0], size)
            self.measure(row, {side: partial(one.measure, name, processor, size) for side, one in versions.items()})
            self.failures += applications.disagreements(row)
            table.add(row)
            self.results["rows"].append(asdict(row))
            self.save()

    def build_times(self) -> None:
        builds = {side: build for side in LIBRARIES if (build := getattr(self.options, f"{side}_build"))}
        target = "ordinary-{}" if self.options.ordinary else "{}-bench"
        self.results["build_s"] = {side: costs.build_seconds(one, target.format(side)) for side, one in builds.items()}
        if builds:
            table = Table("Building the workloads", "Seconds")
            for side, seconds in self.results["build_s"].items():
                table.add(side, figure(seconds))

    def first_launches(self, programs: dict[str, Program]) -> None:
        found = self.results["first_launch_ms"] = {}
        table = Table("First launch, ms", "Cold median", "Cold worst", "Cached median", "Cached worst")
        for side, program in programs.items():
            with self.surviving():
                found[side] = costs.first_launch_ms(program, self.options.workloads)
                times = (list(by_name.values()) or [0.0] for by_name in found[side].values())
                table.add(side, *(figure(pick(some)) for some in times for pick in (statistics.median, max)))

    def memory(self, programs: dict[str, Program]) -> None:
        gpu = self.options.processor == "gpu"
        found = self.results["peak_MB"] = {}
        columns = [(side, space) for space in (["device", "host"] if gpu else ["host"]) for side in programs]
        table = Table("Peak memory, MB", "Moved", *(f"{side.capitalize()} {space}" for side, space in columns))
        for name in self.options.workloads or MEMORY_WORKLOADS:
            with self.surviving():
                peaks = found[name] = {side: costs.peak_memory_mb(one, name, gpu) for side, one in programs.items()}
                moved = next((peak["moved"] for peak in peaks.values() if peak), None)
                if moved is None:
                    raise SideFailed(f"no side has a workload '{name}' on this processor")
                table.add(name, figure(moved), *(figure(peaks[side].get(space)) for side, space in columns))

    def all_costs(self) -> None:
        with self.surviving():
            self.build_times()
        programs = {side: one for side, one in self.programs(self.options.threads[-1]).items() if side in LIBRARIES}
        self.first_launches(programs)
        if not self.options.ordinary:
            self.memory(programs)


def main() -> int:
    options = parse_arguments()
    run = Run(options)
    print(f"{run.results['hardware']}; CPU threads: {', '.join(map(str, options.threads))}")
    with run.surviving():
        if options.mode == "costs":
            run.all_costs()
        elif options.ordinary:
            run.compare_ordinary()
        elif options.applications:
            run.compare_applications()
        else:
            run.compare()
    if run.results["rows"] or options.mode == "costs":
        run.save()
    for failure in run.failures:
        print(f"compare.py: {failure}.", file=sys.stderr)
    return 1 if run.failures else 0


if __name__ == "__main__":
    sys.exit(main())
