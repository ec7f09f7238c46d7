"""What the compiled module calls by name: the slow and the rare parts of a launch."""

from __future__ import annotations

import numbers
import operator
from typing import Any

import numpy as np
import numpy.typing as npt

from ._errors import ArgumentError, error_for
from ._kernel import Bounds, Loc
from ._producers import producer_for, queue_on_stream
from ._types import dtype_for, type_name

__all__ = ["Bounds", "Loc", "error_for", "producer_for", "queue_on_stream", "type_name"]

_MOST_ALIGNMENT = 256


def _number_in(value: Any) -> Any:
    """A NumPy scalar, or any library's array of rank 0, as Python's own number."""
    return value.item() if getattr(value, "shape", None) == () else value


def as_integer(value: Any) -> int:
    if getattr(value, "shape", ()):
        raise TypeError
    return operator.index(_number_in(value))


def as_complex(value: Any, may_be_complex: bool) -> complex:
    number = _number_in(value)
    is_complex = isinstance(number, numbers.Complex) and not isinstance(number, numbers.Real)
    if not isinstance(number, numbers.Number) or (is_complex and not may_be_complex):
        raise TypeError
    return complex(number)  # type: ignore[call-overload, no-any-return]


def new_result(code: int, size: int, length: Any) -> npt.NDArray[Any]:
    """Memory for a reducer, aligned for any type. It has one element if the length is None."""
    count = 1 if length is None else operator.index(length)
    if count < 0:
        raise ArgumentError(f"an array reducer cannot have the length {count}.")
    room = np.zeros(count * size + _MOST_ALIGNMENT, np.uint8)
    start = -room.ctypes.data % _MOST_ALIGNMENT
    return room[start : start + count * size].view(dtype_for(code, size))
