"""Einkorn from Python: C kernels that run on NumPy, CuPy and PyTorch arrays, wherever those live.

>>> import einkorn, numpy as np
>>> kernels = einkorn.compile('''
... EK_REDUCE(dot, (i), (ek_sum(double, total)), ek_in(double, 1, x), ek_in(double, 1, y)) {
...   *total += ek_at(x, i) * ek_at(y, i);
... }''')
>>> x = np.arange(4.0)
>>> kernels.dot(x.shape, x, x[::-1])
4.0

A launch takes its range, and then the kernel's parameters, and returns the reducers. docs/python.md is the manual.
"""

from ._array import Array, array, empty, zeros
from ._compile import compile
from ._core import Queue
from ._core import version as __version__
from ._errors import (
    ArgumentError,
    BoundsError,
    CompileError,
    CompileWarning,
    DeviceError,
    Error,
    KernelError,
    OutOfMemoryError,
)
from ._flags import cflags, cmake_dir, get_include, libs
from ._kernel import Bounds, Kernel, Loc
from ._library import Library, load
from ._policy import PerThread, Range, Teams
from ._runtime import default_queue, device_count, fence, fuse, init, profile, region

__all__ = [
    "ArgumentError",
    "Array",
    "Bounds",
    "BoundsError",
    "CompileError",
    "CompileWarning",
    "DeviceError",
    "Error",
    "Kernel",
    "KernelError",
    "Library",
    "Loc",
    "OutOfMemoryError",
    "PerThread",
    "Queue",
    "Range",
    "Teams",
    "__version__",
    "array",
    "cflags",
    "cmake_dir",
    "compile",
    "default_queue",
    "device_count",
    "empty",
    "fence",
    "fuse",
    "get_include",
    "init",
    "libs",
    "load",
    "profile",
    "region",
    "zeros",
]

# Tracebacks and help() then give the names that users write.
for _name in __all__:
    if isinstance(_value := globals()[_name], type) and _value is not Queue:
        _value.__module__ = __name__
