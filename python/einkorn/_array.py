"""Einkorn's own arrays, which put data on a device with no other GPU library."""

from __future__ import annotations

import math
import operator
from collections.abc import Sequence
from typing import Any, SupportsIndex, Union

import numpy as np
import numpy.typing as npt

from . import _core
from ._core import Queue
from ._errors import ArgumentError
from ._policy import Order, layout_for
from ._runtime import queue_for
from ._types import code_for, dtype_for

Shape = Union[SupportsIndex, Sequence[SupportsIndex]]

_DEFAULT_STREAMS = (None, 0, 1)
_NO_ORDERING = -1


class Array(_core.View):
    """An array in the memory of a queue's processor, from zeros, empty or array.

    It has slices and assignment, and leaves arithmetic to kernels. Other libraries share it through from_dlpack.
    """

    __slots__ = ("__weakref__", "_dtype")
    _dtype: np.dtype[Any]

    @property
    def dtype(self) -> np.dtype[Any]:
        """The type of the elements."""
        return self._dtype

    @property
    def ndim(self) -> int:
        """The rank."""
        return len(self.shape)

    @property
    def size(self) -> int:
        """The number of elements."""
        return math.prod(self.shape)

    @property
    def T(self) -> Array:
        """The same memory, with the dimensions reversed."""
        return self._cut(0, self.shape[::-1], self.strides[::-1])

    def numpy(self) -> npt.NDArray[Any]:
        """A copy in a new NumPy array. It waits for the work on this one."""
        copy = np.empty(self.shape, self._dtype, "F" if self.ndim and self.strides[0] < self.strides[-1] else "C")
        _core.copy(copy, self)
        return copy

    def item(self) -> Any:
        """The only element, as Python's own number."""
        return self.numpy().item()

    def _cut(self, offset: int, shape: Sequence[int], strides: Sequence[int]) -> Array:
        size = self._dtype.itemsize
        part = self._part(offset // size, shape, [stride // size for stride in strides])
        part._dtype = self._dtype
        return part

    def _select(self, key: Any) -> Array:
        """NumPy works out the slice, on an array with this one's strides whose elements are never read."""
        keys = key if isinstance(key, tuple) else (key,)
        basic = [k if k is None or k is ... or isinstance(k, slice) else _integer_index(k) for k in keys]
        model = np.lib.stride_tricks.as_strided(np.empty(1, np.uint8), self.shape, self.strides)
        part = model[(*basic, *([] if ... in basic else [...]))]
        return self._cut(part.ctypes.data - model.ctypes.data if part.size else 0, part.shape, part.strides)

    def __getitem__(self, key: Any) -> Any:
        """A slice that shares the memory. An integer for every dimension gives that element's value, and waits."""
        part = self._select(key)
        keeps_array = part.ndim or key is ... or (isinstance(key, tuple) and ... in key)
        return part if keeps_array else part.numpy()[()]

    def __setitem__(self, key: Any, value: Any) -> None:
        """Fill a slice with a number, or copy any library's array into it."""
        part = self._select(key)
        if _is_foreign(value) and _core.examine(value) != (code_for(self._dtype), self._dtype.itemsize, part.shape):
            value = array(value, on="cpu").numpy()  # NumPy converts and broadcasts
        if not _is_foreign(value):
            value = np.asarray(value, self._dtype, order="K")
            if not value.ndim:
                return _core.fill(part, value.tobytes())
            value = np.broadcast_to(value if value.flags.aligned else value.copy(), part.shape)
        return _core.copy(part, value)

    def __len__(self) -> int:
        if not self.shape:
            raise TypeError("an array of rank 0 has no length.")
        return self.shape[0]

    def __bool__(self) -> bool:
        return bool(self.numpy())

    def __float__(self) -> float:
        return float(self.item())

    def __int__(self) -> int:
        return int(self.item())

    def __complex__(self) -> complex:
        return complex(self.item())

    def __index__(self) -> int:
        if self.ndim:
            raise TypeError("only an array of rank 0 can serve as an integer.")
        return operator.index(self.item())

    def __array__(self, dtype: npt.DTypeLike | None = None, copy: bool | None = None) -> npt.NDArray[Any]:
        """Always a copy, so that a program means the same on every processor."""
        if copy is False:
            raise ValueError("this makes a copy. To share an array on the CPU, use numpy.from_dlpack.")
        return np.asarray(self.numpy(), dtype)

    def __dlpack__(
        self,
        *,
        stream: int | None = None,
        max_version: tuple[int, int] | None = None,
        dl_device: tuple[int, int] | None = None,
        copy: bool | None = None,
    ) -> object:
        """A capsule that shares the memory, ready for work on the consumer's `stream`."""
        if copy or (dl_device is not None and tuple(dl_device) != self.__dlpack_device__()):
            raise BufferError("an einkorn.Array is shared only where it is. Copy it with .numpy() or einkorn.array.")
        try:
            capsule = self._export(max_version is not None and max_version[0] >= 1)
        except ArgumentError as error:
            raise BufferError(str(error)) from None
        # A GPU's own queue keeps in step with the default stream.
        name = self.queue.name
        in_step = stream in _DEFAULT_STREAMS and name.startswith(("cuda", "hip")) and self.queue is queue_for(name)
        if not in_step and stream != _NO_ORDERING:
            self.queue.fence()
        return capsule

    def __reduce__(self) -> tuple[Any, ...]:
        """A copy goes through the host, and arrives on the same back end."""
        return _restore, (self.numpy(), self.queue.name)

    def __repr__(self) -> str:
        return f"<einkorn.Array {self.shape} of {self._dtype} on {self.queue.name}>"


def _integer_index(key: Any) -> int:
    if isinstance(key, (bool, np.bool_)) or not isinstance(key, (int, np.integer)):
        raise IndexError(f"an einkorn.Array takes integers, slices, ... and None, not {type(key).__name__}.")
    return operator.index(key)


def _is_foreign(value: object) -> bool:
    """Whether it is an array that NumPy may be unable to read."""
    return hasattr(value, "__dlpack__") and not isinstance(value, np.ndarray)


def _allocate(
    shape: Shape, dtype: npt.DTypeLike, order: Order, on: Queue | str | None, label: str, zeroed: bool
) -> Array:
    element = np.dtype(dtype)
    made = Array(shape, code_for(element), element.itemsize, layout_for(order), zeroed, queue_for(on), label)
    made._dtype = element
    return made


def zeros(
    shape: Shape,
    dtype: npt.DTypeLike = float,
    *,
    order: Order = "C",
    on: Queue | str | None = None,
    label: str = "array",
) -> Array:
    """A new array of zeros.

    `on` is a Queue or a name such as "cpu" or "cuda:1", and otherwise the default queue. The order "native" is
    Fortran's on a GPU and C's on a CPU. The label names it in messages and in the profile.
    """
    return _allocate(shape, dtype, order, on, label, True)


def empty(
    shape: Shape,
    dtype: npt.DTypeLike = float,
    *,
    order: Order = "C",
    on: Queue | str | None = None,
    label: str = "array",
) -> Array:
    """A new array with arbitrary contents. The arguments are those of zeros."""
    return _allocate(shape, dtype, order, on, label, False)


def array(
    source: Any,
    dtype: npt.DTypeLike | None = None,
    *,
    order: Order = "C",
    on: Queue | str | None = None,
    label: str = "array",
) -> Array:
    """A copy of any library's array, from any device, or of nested lists. The keywords are those of zeros."""
    if _is_foreign(source):
        code, size, shape = _core.examine(source)
        element = dtype if dtype is not None else source.dtype if isinstance(source, Array) else dtype_for(code, size)
    else:
        source = np.asarray(source, dtype)
        shape, element = source.shape, source.dtype.newbyteorder("=")
    copy = empty(shape, element, order=order, on=on, label=label)
    copy[...] = source
    return copy


def _restore(values: npt.NDArray[Any], on: str) -> Array:
    return array(values, order="C" if values.flags.c_contiguous else "F", on=on)
