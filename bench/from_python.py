#!/usr/bin/env python3
"""Times a stencil step and a reduction from Python, beside NumPy, Numba and CuPy, and a launch beside C's.

    PYTHONPATH=build/python bench/from_python.py [--size 4096]

A peer that is not installed is left out. Each result is checked against NumPy's. A time is the best of several rounds.
"""

from __future__ import annotations

import argparse
import contextlib
import ctypes
import functools
import importlib
import math
import time
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Callable

import einkorn
import numpy as np

RATE = 0.2
ROUNDS = 3  # at least
SMALL, LAUNCHES = 4, 2000


@dataclass
class Side:
    name: str
    step: Callable[[Any, Any], object]
    distance: Callable[[Any, Any], Any]
    upload: Callable[[Any], Any] = np.array
    download: Callable[[Any], Any] = np.asarray
    wait: Callable[[], object] = einkorn.fence
    block: Callable[[], Any] = contextlib.nullcontext
    steps: int = 10  # in a round


def optional(name: str) -> Any:
    try:
        return importlib.import_module(name)
    except ImportError:
        print(f"{name} is not installed.")
        return None


def array_step(new: Any, u: Any) -> None:
    middle = u[1:-1, 1:-1]
    new[1:-1, 1:-1] = middle + RATE * (u[:-2, 1:-1] + u[2:, 1:-1] + u[1:-1, :-2] + u[1:-1, 2:] - 4 * middle)


def array_distance(a: Any, b: Any) -> float:
    difference = (a - b).ravel()
    return float(difference @ difference)


def einkorn_side(kernels: einkorn.Library, n: int, name: str, **rest: Any) -> Side:
    inner, whole = (range(1, n - 1),) * 2, (n, n)
    return Side(
        name, lambda new, u: kernels.step(inner, new, u, RATE), functools.partial(kernels.distance, whole), **rest
    )


def numba_side(numba: Any) -> Side:
    def step(new: Any, u: Any) -> None:
        for i in numba.prange(1, u.shape[0] - 1):
            for j in range(1, u.shape[1] - 1):
                new[i, j] = u[i, j] + RATE * (u[i - 1, j] + u[i + 1, j] + u[i, j - 1] + u[i, j + 1] - 4 * u[i, j])

    def distance(a: Any, b: Any) -> float:
        total = 0.0
        for i in numba.prange(a.shape[0]):
            for j in range(a.shape[1]):
                total += (a[i, j] - b[i, j]) ** 2
        return total

    jit = numba.njit(parallel=True, fastmath=True)
    return Side("Numba, parallel and fastmath", jit(step), jit(distance))


def cupy_kernel_side(cupy: Any, **rest: Any) -> Side:
    source = """extern "C" __global__ void step(double *__restrict__ to, const double *__restrict__ u, int n, double r) {
      const int i = 1 + blockIdx.y * blockDim.y + threadIdx.y, j = 1 + blockIdx.x * blockDim.x + threadIdx.x;
      const long k = (long)i * n + j;
      if (i < n - 1 && j < n - 1) to[k] = u[k] + r * (u[k - n] + u[k + n] + u[k - 1] + u[k + 1] - 4 * u[k]);
    }"""
    raw = cupy.RawKernel(source, "step")
    reduction = cupy.ReductionKernel("T x, T y", "T total", "(x - y) * (x - y)", "a + b", "total = a", "0", "distance")

    def step(new: Any, u: Any) -> None:
        n = len(u)
        raw((math.ceil(n / 64), math.ceil(n / 4)), (64, 4), (new, u, np.int32(n), np.float64(RATE)))

    return Side("CuPy, RawKernel and ReductionKernel", step, lambda a, b: float(reduction(a, b)), **rest)


def best(run: Callable[[], object], wait: Callable[[], object], seconds: float) -> float:
    """The time of the quickest round. They go on for `seconds` after the first, which may have compiled."""
    times: list[float] = []
    while len(times) < ROUNDS or sum(times[1:]) < seconds:
        began = time.perf_counter()
        run()
        wait()
        times.append(time.perf_counter() - began)
    return min(times)


def measure(side: Side, start: Any, expected: Any, change: float) -> None:
    u, new = side.upload(start), side.upload(start)
    side.step(new, u)
    if not (array_distance(side.download(new), expected) < 1e-20 and math.isclose(side.distance(new, u), change)):
        raise SystemExit(f"{side.name} disagrees with NumPy.")

    def steps() -> None:
        with side.block():
            for _ in range(side.steps // 2):
                side.step(new, u)
                side.step(u, new)

    step = best(steps, side.wait, 0.5) / side.steps
    distance = best(lambda: [side.distance(new, u) for _ in range(side.steps)], side.wait, 0.25) / side.steps
    print(f"| {side.name} | {1e3 * step:.3f} | {1e3 * distance:.3f} |", flush=True)


def sides(kernels: einkorn.Library, n: int, numba: Any, cupy: Any) -> Iterator[Side]:
    yield Side("NumPy", array_step, array_distance, steps=2)
    if numba:
        yield numba_side(numba)
    yield einkorn_side(kernels, n, "Einkorn on NumPy's arrays")
    yield einkorn_side(kernels, n, "The same, fused", block=einkorn.fuse)
    if cupy:
        moves = {"upload": cupy.asarray, "download": cupy.asnumpy, "wait": cupy.cuda.Device().synchronize}
        yield Side("CuPy, array expressions", array_step, array_distance, **moves)
        yield cupy_kernel_side(cupy, **moves)
        yield einkorn_side(kernels, n, "Einkorn on CuPy's arrays", **moves)
        yield einkorn_side(kernels, n, "The same, fused", block=einkorn.fuse, **moves)


def launch_costs(kernels: einkorn.Library, name: str, on_host: bool, make: Callable[[], Any]) -> None:
    from_c = kernels.cdll.launch_from_c
    from_c.restype = ctypes.c_double
    a, b, inner, whole = make(), make(), (range(1, SMALL - 1),) * 2, (SMALL, SMALL)

    def steps() -> None:
        for _ in range(LAUNCHES):
            kernels.step(inner, b, a, RATE)

    def distances() -> None:
        for _ in range(LAUNCHES):
            kernels.distance(whole, a, b)

    cells = []
    for reduce, run in enumerate((steps, distances)):
        python = best(run, einkorn.fence, 0.1)
        c = min(from_c(on_host, reduce, SMALL, LAUNCHES) for _ in range(2 * ROUNDS))
        cells += [f"{1e6 * seconds / LAUNCHES:.2f}" for seconds in (python, c)]
    print(f"| {name} | {' | '.join(cells)} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--size", type=int, default=4096, help="the side of the grid")
    n = parser.parse_args().size
    kernels = einkorn.compile(Path(__file__).with_suffix(".h"))
    queue = einkorn.default_queue()
    has_gpu = queue.name.startswith("cuda")
    numba, torch, cupy = optional("numba"), optional("torch"), optional("cupy") if has_gpu else None
    print(f"{queue.name}, and {einkorn.Queue('cpu').concurrency} CPU threads.", end=" ")
    print(", ".join(f"{each.__name__} {each.__version__}" for each in (np, numba, torch, cupy) if each))

    print("\n| A launch, in µs | Step | From C | Reduction | From C |\n|---|--:|--:|--:|--:|")
    shape = (SMALL, SMALL)
    launch_costs(kernels, "NumPy", True, lambda: np.zeros(shape))
    launch_costs(kernels, f"Einkorn's arrays on {queue.name}", not queue.is_device, lambda: einkorn.zeros(shape))
    if torch:
        launch_costs(kernels, "PyTorch on the CPU", True, lambda: torch.zeros(shape, dtype=torch.double))
    if torch and has_gpu:
        launch_costs(kernels, "PyTorch on the GPU", False, lambda: torch.zeros(shape, dtype=torch.double).cuda())
    if cupy:
        launch_costs(kernels, "CuPy", False, lambda: cupy.zeros(shape))
        with cupy.cuda.Stream(non_blocking=True):
            launch_costs(kernels, "CuPy, on a stream", False, lambda: cupy.zeros(shape))

    print(f"\n| {n} by {n} doubles, in ms | Stencil step | Reduction |\n|---|--:|--:|")
    start = np.random.default_rng(1).random((n, n))
    expected = start.copy()
    array_step(expected, start)
    change = array_distance(expected, start)
    for side in sides(kernels, n, numba, cupy):
        measure(side, start, expected, change)


if __name__ == "__main__":
    main()
