"""How each array library gives up its memory, and tells which stream it is working on.

None of them is imported here: a library whose array has come is loaded already.
"""

from __future__ import annotations

import operator
import sys
import threading
from typing import Any, Callable, NamedTuple

import numpy as np

from . import _core


class Producer(NamedTuple):
    """What core/operand.c needs for one type of array."""

    # Gives a DLPack capsule. With None, the buffer protocol is used.
    export: Callable[[Any], object] | None = None

    # Gives the handle of this thread's stream on a GPU, and an object that keeps it alive. Where this is None or gives
    # None, the array's work is ordered before the default stream's, and a launch ends with a fence.
    current_stream: Callable[[int], tuple[int, object] | None] | None = None

    # Names the array that a slice was cut from.
    base_attribute: str | None = None


def _export(array: Any) -> object:
    try:
        return array.__dlpack__(stream=None, max_version=(1, 0), copy=False)
    except TypeError:  # it speaks DLPack 0.x
        return array.__dlpack__()


def _cupy(cupy: Any) -> Producer:
    get_current_stream = cupy.cuda.get_current_stream
    per_thread = 2  # a handle that means another stream on each thread, and so can have no queue

    def current_stream(device: int) -> tuple[int, object] | None:
        stream = get_current_stream(device)
        if stream.ptr != per_thread:
            return stream.ptr, stream
        with cupy.cuda.Device(device):
            stream.synchronize()
        return None

    return Producer(operator.methodcaller("__dlpack__", stream=-1), current_stream, "base")


def _torch(torch: Any) -> Producer:
    # Tensor.__dlpack__ and torch.cuda.current_stream each take longer than the rest of a launch.
    to_dlpack = torch.utils.dlpack.to_dlpack

    def export(tensor: Any) -> object:
        if tensor.requires_grad:
            raise BufferError("it requires a gradient, which a kernel does not record. Pass tensor.detach().")
        if tensor.is_conj() or tensor.is_neg():
            raise BufferError("it is a lazy conjugate or negation. Pass tensor.resolve_conj().resolve_neg().")
        return to_dlpack(tensor)

    def current_stream(device: int) -> tuple[int, object]:
        return torch._C._cuda_getCurrentRawStream(device), None

    return Producer(export, current_stream, "_base")


def producer_for(kind: type) -> Producer:
    """Called once for each type."""
    masked, cupy, torch = map(sys.modules.get, ("numpy.ma", "cupy", "torch"))
    if masked and issubclass(kind, masked.MaskedArray):
        raise BufferError("a kernel would not see its mask. Pass its .data or .filled().")
    if issubclass(kind, np.ndarray):
        return Producer(base_attribute="base")
    if cupy and issubclass(kind, cupy.ndarray):
        return _cupy(cupy)
    if torch and issubclass(kind, torch.Tensor):
        return _torch(torch)
    return Producer(_export if hasattr(kind, "__dlpack__") else None)


_MOST_STREAMS = 64
_queues: dict[tuple[str, int], _core.Queue] = {}
_lock = threading.RLock()


def queue_on_stream(device: str, handle: int, stream: object) -> _core.Queue:
    """The queue on another library's stream. The oldest makes way when there are many, and waits for its work."""
    queue = _queues.get((device, handle))
    if queue is None:
        with _lock:
            if len(_queues) >= _MOST_STREAMS:
                del _queues[next(iter(_queues))]
            queue = _queues.setdefault((device, handle), _core.stream_queue(device, handle, stream))
    return queue
