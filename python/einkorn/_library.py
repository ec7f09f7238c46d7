"""A shared library's kernels, by name."""

from __future__ import annotations

import ctypes
import functools
import math
import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any, Callable

from . import _core
from ._errors import ArgumentError, BoundsError, Error
from ._kernel import Kernel

# A global's symbol holds the name of its type, which is one identifier.
_GLOBAL_TYPES: dict[str, Any] = {
    **{name: getattr(ctypes, f"c_{name}") for name in ("double", "float", "int", "long", "short", "bool", "size_t")},
    **{f"{sign}int{bits}_t": getattr(ctypes, f"c_{sign}int{bits}") for sign in ("", "u") for bits in (8, 16, 32, 64)},
    "ek_index": ctypes.c_int64,
    "unsigned": ctypes.c_uint,
}

# The identity of each file when it was loaded. The loader never reads a path twice.
_loaded: dict[str, tuple[int, int, int]] = {}


class Library:
    """The kernels of one shared library, from compile or load: library.name, or library["name"].

    Iterating gives their names. `cdll` is the library as ctypes sees it, for its ordinary functions. A library stays
    loaded until Python exits, and can be pickled for another process.
    """

    def __init__(self, cdll: ctypes.CDLL, name: str, remake: Callable[[], Library]) -> None:
        rows = _core.kernels_in(cdll._handle)
        if rows is None:
            raise Error(
                f"{name} has a copy of Einkorn of its own, and a process can hold only one. "
                "Link it with the shared library, as `python -m einkorn --libs` does."
            )
        self.cdll = cdll
        self._name, self._remake = name, remake
        self._kernels: dict[str, list[Kernel]] = {}
        for row in rows:
            kernel = Kernel(self, *row)
            self._kernels.setdefault(kernel.name, []).append(kernel)
        # A launch then finds its kernel with no call of __getattr__.
        for kernel_name, (kernel, *others) in self._kernels.items():
            if not others and not hasattr(type(self), kernel_name):
                vars(self).setdefault(kernel_name, kernel)

    def __getitem__(self, name: str) -> Kernel:
        if name not in self._kernels:
            raise KeyError(f"{self._name} has no kernel {name!r}. It has: {', '.join(self) or 'none'}.")
        first, *others = self._kernels[name]
        # A header's kernel is listed by each file that includes it.
        for other in others:
            if (other.file, other.line, repr(other)) != (first.file, first.line, repr(first)):
                raise KeyError(
                    f"{self._name} has several kernels named {name!r}, as at {first.file}:{first.line} and "
                    f"{other.file}:{other.line}. Rename one."
                )
        return first

    def __getattr__(self, name: str) -> Kernel:
        if "_kernels" not in vars(self):
            raise AttributeError(name)
        try:
            return self[name]
        except KeyError as error:
            raise AttributeError(*error.args) from None

    def __iter__(self) -> Iterator[str]:
        return iter(self._kernels)

    def __len__(self) -> int:
        return len(self._kernels)

    def set_global(self, name: str, value: Any) -> None:
        """Set an EK_GLOBAL of a built-in real type. Each launch takes the value that it then has."""
        for c_name, c_type in _GLOBAL_TYPES.items():
            try:
                variable = c_type.in_dll(self.cdll, f"ek_global.{c_name}.{name}")
            except ValueError:
                continue
            stored = c_type(value).value
            fits = math.isinf(stored) == math.isinf(value) if isinstance(stored, float) else stored == value
            if not fits:
                raise BoundsError(f"the {c_name} {name} cannot hold {value!r}.")
            variable.value = stored
            return
        raise ArgumentError(f"{self._name} exports no EK_GLOBAL {name!r} of a built-in real type.")

    def __reduce__(self) -> tuple[Any, ...]:
        return self._remake, ()

    def __repr__(self) -> str:
        return f"<einkorn.Library {self._name}: {', '.join(self)}>"


def load(path: str | os.PathLike[str]) -> Library:
    """Open a shared library that was built with -fPIC against Einkorn's shared library.

    A bare file name is looked for in the current folder, and then where the system's loader looks.
    """
    name = os.fspath(path)
    if os.sep in name or os.path.exists(name):
        name = str(Path(name).absolute())
        status = os.stat(name)
        identity = status.st_ino, status.st_size, status.st_mtime_ns
        if _loaded.get(name, identity) != identity:
            raise Error(f"{name} has changed since it was loaded. Restart Python, or give the new build another name.")
        cdll = ctypes.CDLL(name)
        _loaded[name] = identity
    else:
        cdll = ctypes.CDLL(name)
    library = Library(cdll, name, functools.partial(load, name))
    if not len(library):
        raise Error(
            f"{name} has listed no kernels. Build it with the headers of Einkorn 1.1 or later, and link it with the "
            "shared library, as `python -m einkorn --cflags --libs` does."
        )
    return library
