"""Element types, between the numbers of ek_type and NumPy's dtypes."""

from __future__ import annotations

from typing import Any

import numpy as np

from ._errors import ArgumentError

# In the order of ek_type.
NAMES = (
    "struct bool int8 uint8 int16 uint16 int32 uint32 int64 uint64 float16 bfloat16 float32 float64 complex64 complex128"
).split()
OTHER = 0


def type_name(code: int) -> str:
    return NAMES[code]


def dtype_for(code: int, size: int) -> np.dtype[Any]:
    """A struct is known by its size alone."""
    if NAMES[code] == "bfloat16":
        raise ArgumentError("NumPy has no bfloat16, so only another library's array can hold it.")
    return np.dtype(f"V{size}" if code == OTHER else NAMES[code])


def code_for(dtype: np.dtype[Any]) -> int:
    if dtype.hasobject or dtype.kind not in "biufcV" or dtype.shape or not dtype.itemsize or not dtype.isnative:
        raise ArgumentError(f"an array holds numbers or records in this machine's byte order, not {dtype}.")
    return NAMES.index(dtype.name) if dtype.kind != "V" and dtype.name in NAMES else OTHER
