"""What a library costs besides its kernels' time: building, a kernel's first launch, and memory."""

from __future__ import annotations

import ctypes
import json
import os
import shlex
import subprocess
import tempfile
import threading
import time
from pathlib import Path

from sides import Program, Side, SideFailed

SMALL_SIZE = 10_000


def build_seconds(build: Path, target: str) -> float:
    """Compiles a target's own files again, one at a time, with the commands of a CMake build, which stays as is."""
    try:
        entries = json.loads((build / "compile_commands.json").read_text())
    except (OSError, ValueError) as error:
        raise SideFailed(f"{build} is not a configured CMake build: {error}") from error
    entries = [entry for entry in entries if f"/{target}.dir/" in entry["command"]]
    if not entries:
        raise SideFailed(f"{build} does not build {target}")
    env = {**os.environ, "CCACHE_DISABLE": "1"}
    with tempfile.TemporaryDirectory() as scratch:
        start = time.perf_counter()
        for entry in entries:
            command = shlex.split(entry["command"])
            command[command.index("-o") + 1] = f"{scratch}/object.o"
            if subprocess.run(command, cwd=entry["directory"], env=env, check=False).returncode != 0:
                raise SideFailed(f"{entry['file']} does not compile")
        return time.perf_counter() - start


def first_launch_ms(program: Program, names: list[str]) -> dict[str, dict[str, float]]:
    """How much longer each workload's first repetition takes, with an empty kernel cache and then with a full one.

    A workload whose kernel an earlier one has already loaded shows no cost. No names stand for the standard ones.
    """
    result: dict[str, dict[str, float]] = {}
    with tempfile.TemporaryDirectory() as cache:
        for state in ("cold", "cached"):
            with Side(program.with_env(EINKORN_CACHE_DIR=cache, CUDA_CACHE_DISABLE="1")) as side:
                times = {name: side.measure(name, SMALL_SIZE) for name in names or side.standard if side.offers(name)}
            result[state] = {name: max(0.0, one["first_us"] - one["us"]) / 1e3 for name, one in times.items()}
    return result


class DeviceMemoryWatch:
    """Polls the memory in use on GPU 0. `peak_mb` is its greatest growth, so nothing else should be using that GPU."""

    def __init__(self) -> None:
        try:
            self._nvml = ctypes.CDLL("libnvidia-ml.so.1")
        except OSError as error:
            raise SideFailed(f"measuring GPU memory needs NVML: {error}") from error
        self._device = ctypes.c_void_p()
        if self._nvml.nvmlInit_v2() or self._nvml.nvmlDeviceGetHandleByIndex_v2(0, ctypes.byref(self._device)):
            raise SideFailed("NVML finds no GPU")
        self._before = self._used()
        self.peak_mb = 0.0
        self._done = threading.Event()
        self._thread = threading.Thread(target=self._poll)

    def __enter__(self) -> DeviceMemoryWatch:
        self._thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._done.set()
        self._thread.join()
        self._nvml.nvmlShutdown()

    def _used(self) -> int:
        total_free_used = (ctypes.c_ulonglong * 3)()
        self._nvml.nvmlDeviceGetMemoryInfo(self._device, total_free_used)
        return int(total_free_used[2])

    def _poll(self) -> None:
        while not self._done.wait(0.001):
            self.peak_mb = max(self.peak_mb, (self._used() - self._before) / 1e6)


def peak_memory_mb(program: Program, name: str, gpu: bool) -> dict[str, float]:
    """Of a process that runs only this workload, beside the bytes that it moves. Empty if the program lacks it."""
    if not gpu:
        return _host_memory_mb(program, name)
    with DeviceMemoryWatch() as watch:
        peaks = _host_memory_mb(program, name)
    return {**peaks, "device": watch.peak_mb} if peaks else {}


def _host_memory_mb(program: Program, name: str) -> dict[str, float]:
    with Side(program) as side:
        if not side.offers(name):
            return {}
        one = side.measure(name)
    return {"moved": one["bytes"] / 1e6, "host": one["peak_MB"]}
