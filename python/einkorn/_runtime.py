"""Settings, queues, fusion and the profile. The library starts at its first use, and runs until Python exits."""

from __future__ import annotations

import atexit
import contextlib
import os
import sys

from . import _core
from ._core import Queue
from ._errors import ArgumentError, Error

_settings: dict[str, str] = {}


def init(backend: str | None = None, **settings: str | int | bool | os.PathLike[str]) -> None:
    """Start with these settings, which win over the EINKORN_ variables: init("sim", threads=4, profile=True).

    The back end is where Einkorn's own arrays go, and which of the CPU's runs launches on host arrays. Call this before
    the first launch or array, or not at all. Later it raises Error, unless it changes nothing.
    """
    given = settings if backend is None else {"backend": backend, **settings}
    texts = {
        name.replace("_", "-"): ("on" if value else "off") if isinstance(value, bool) else str(value)
        for name, value in given.items()
    }
    _core.start(tuple(os.fsencode(f"--einkorn-{name}={text}") for name, text in texts.items()))
    _settings.update(texts)


def setting(name: str) -> str:
    """A setting as init or the environment gave it, or ""."""
    return _settings.get(name) or os.environ.get("EINKORN_" + name.upper().replace("-", "_"), "")


def queue_for(on: Queue | str | None) -> Queue:
    if isinstance(on, Queue):
        return on
    if on is not None and not isinstance(on, str):
        raise ArgumentError(f"`on` is a Queue, or a name such as 'cpu' or 'cuda:0', not {on!r}.")
    return _core.named_queue(on)


def default_queue() -> Queue:
    """The queue of the back end that was chosen at the start: a GPU's if one works."""
    return queue_for(None)


def device_count(backend: str = "cuda") -> int:
    """How many devices a back end has, or 0 if it cannot start."""
    return _core.device_count(backend)


def fence() -> None:
    """Wait for all of Einkorn's work, held work included, and raise any error in it."""
    _core.fence_all()


class fuse(_core.Fusion, contextlib.ContextDecorator):
    """Hold this thread's launches back, so that they can share a kernel, a fork and join, or the cache.

    Within the block, only Einkorn may touch the arrays that its kernels are given. Call fence() before NumPy, CuPy or
    PyTorch reads or writes one there. Slicing does not count, and temporary arrays are kept alive. Blocks nest.
    """


class region(_core.Region, contextlib.ContextDecorator):
    """Name a part of the program, for the profile, the trace and Nsight. It also serves as a decorator."""

    def __init__(self, name: str) -> None:
        self.name = name


def profile() -> str:
    """Wait for all work, and give the profile so far. It needs init(profile=True) or EINKORN_PROFILE=1."""
    fence()
    return _core.profile_text()


@atexit.register
def _finish() -> None:
    """Other threads may still be launching, so the library is not finalized."""
    try:
        if _core.is_started():
            fence()
    except Error as error:
        print(f"einkorn: {error}", file=sys.stderr)
