"""Drives the benchmark programs. Each stays alive between workloads, so a GPU is started once per side."""

from __future__ import annotations

import math
import os
import select
import subprocess
from dataclasses import dataclass, replace
from pathlib import Path

Measurement = dict[str, float]
"""`us`, the median, and the key=value details of the program's line."""

SILENCE_LIMIT_S = 180
GPU_ONLY_WORKLOADS = ("yax_flat_2GB", "device_copy")


class SideFailed(Exception):
    """A program could not start, gave a wrong result, crashed or hung. Its own message is already on stderr."""


def usable_threads() -> int:
    """The processors in the affinity mask, or fewer under a cgroup quota."""
    threads = len(os.sched_getaffinity(0))
    try:
        quota, period = Path("/sys/fs/cgroup/cpu.max").read_text().split()
        return min(threads, math.ceil(int(quota) / int(period)))
    except (OSError, ValueError):  # no such file, or no quota
        return threads


def environment(processor: str, threads: int) -> dict[str, str]:
    """The same processor and thread count for every side, with the binding that Kokkos recommends."""
    backend = "cuda" if processor == "gpu" else "threads"
    defaults = {"EINKORN_BACKEND": backend, "OMP_PROC_BIND": "spread", "OMP_PLACES": "threads"}
    forced = {"OMP_NUM_THREADS": str(threads), "EINKORN_THREADS": str(threads)}
    if processor == "cpu":
        forced["CUDA_VISIBLE_DEVICES"] = ""
    return {**defaults, **os.environ, **forced}


def parse_line(line: str) -> tuple[str, Measurement]:
    name, median, *details = line.split()
    pairs = (detail.split("=") for detail in details if "=" in detail)
    return name, {"us": float(median), **{key: float(value) for key, value in pairs}}


@dataclass(frozen=True)
class Program:
    path: Path
    processor: str
    env: dict[str, str]
    sample_ms: float
    warm_ms: float = 0

    def with_env(self, **variables: str) -> Program:
        return replace(self, env={**self.env, **variables})

    def run_whole(self) -> dict[str, Measurement]:
        """For a program that only shares the start of each line: a name and microseconds."""
        done = subprocess.run([self.path], env=self.env, stdout=subprocess.PIPE, text=True, check=False)
        if done.returncode != 0:
            raise SideFailed(f"{self.path} ended with status {done.returncode}")
        lines = (line for line in done.stdout.splitlines() if line.split()[2:3] == ["us"])
        return dict(map(parse_line, lines))


class Side:
    """A running program. After a failure, the next request starts it again."""

    def __init__(self, program: Program) -> None:
        self.program = program
        self._start()

    def __enter__(self) -> Side:
        return self

    def __exit__(self, *_: object) -> None:
        try:
            self._process.communicate(timeout=10)
        except subprocess.TimeoutExpired:
            self._stop()

    def offers(self, name: str) -> bool:
        return name in self.standard or name in self.extra

    def measure(self, name: str, size: int | None = None) -> Measurement:
        if self._process.poll() is not None:
            self._start()
        assert self._process.stdin
        self._process.stdin.write(f"{name} {size or ''}\n".encode())
        return parse_line(self._read_line(f"in {name}"))[1]

    def _start(self) -> None:
        command = [str(self.program.path), "--stdin", "--sample-ms", str(self.program.sample_ms)]
        if self.program.warm_ms:
            command += ["--warm-ms", str(self.program.warm_ms)]
        self._process = subprocess.Popen(
            command, env=self.program.env, stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0
        )
        self.standard = self._read_line("at its start").split()
        self.extra = self._read_line("at its start").split()
        processor = "gpu" if any(map(self.offers, GPU_ONLY_WORKLOADS)) else "cpu"
        if processor != self.program.processor:
            self._stop()
            raise SideFailed(
                f"{self.program.path} runs on the {processor}. Name a program for the {self.program.processor}, "
                "with --kokkos, --einkorn or --baseline"
            )

    def _stop(self) -> None:
        self._process.kill()
        self._process.wait()

    def _read_line(self, where: str) -> str:
        output = self._process.stdout
        assert output
        if not select.select([output], [], [], SILENCE_LIMIT_S)[0]:
            self._stop()
            raise SideFailed(f"{self.program.path} was silent for {SILENCE_LIMIT_S} s {where}")
        line: bytes = output.readline()
        if not line:
            raise SideFailed(f"{self.program.path} ended with status {self._process.wait()} {where}")
        return line.decode()
