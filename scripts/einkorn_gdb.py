"""Makes gdb print a view as its shape and elements. Load it with `source einkorn_gdb.py`, or from ~/.gdbinit.

It only reads memory and calls nothing in the program, so it works on a core file too.
"""

from __future__ import annotations

import re
from collections.abc import Iterator

import gdb

# The tags of the typed views, in C and in C++, and of ek_any_view.
VIEW = re.compile(r"ek_(?:const_)?view_\w+_(?P<c_rank>\d)|ek_view_<.*, (?P<cpp_rank>\d)>|ek_any_view")

# An ek_any_view of any other type is printed without its elements.
C_TYPES = {
    "EK_TYPE_BOOL": "unsigned char",
    "EK_TYPE_INT8": "signed char",
    "EK_TYPE_UINT8": "unsigned char",
    "EK_TYPE_INT16": "short",
    "EK_TYPE_UINT16": "unsigned short",
    "EK_TYPE_INT32": "int",
    "EK_TYPE_UINT32": "unsigned int",
    "EK_TYPE_INT64": "long",
    "EK_TYPE_UINT64": "unsigned long",
    "EK_TYPE_FLOAT": "float",
    "EK_TYPE_DOUBLE": "double",
}


class ViewPrinter:
    """`kind` names the view's type, and `data` points to its first element, or is None if that has no C type."""

    def __init__(self, view: gdb.Value, kind: str, rank: int, data: gdb.Value | None, begin: gdb.Value) -> None:
        self._kind = kind
        self._address = int(view["data"])
        self._data = data
        self._extents, self._strides, self._begins = (
            [int(array[d]) for d in range(rank)] for array in (view["extent"], view["stride"], begin)
        )

    def _count(self) -> int:
        count = 1
        for extent in self._extents:
            count *= max(extent, 0)
        return count

    def _is_readable(self) -> bool:
        try:
            gdb.selected_inferior().read_memory(self._address, 1)
        except gdb.MemoryError:
            return False
        return True

    def to_string(self) -> str:
        if not self._address and not any(self._extents):
            return f"{self._kind}, not allocated"
        bounds = " x ".join(f"[{begin}, {begin + extent})" for begin, extent in zip(self._begins, self._extents))
        shape = f" over {bounds} with strides {', '.join(map(str, self._strides))}" if bounds else ""
        note = ", which gdb cannot read" if self._count() and not self._is_readable() else ""
        return f"{self._kind}{shape} at {self._address:#x}{note}"

    def children(self) -> Iterator[tuple[str, gdb.Value]]:
        """The elements in C's order of their indices. gdb takes only as many as `set print elements` allows."""
        if self._data is None or not self._is_readable():
            return
        for number in range(self._count()):
            steps: list[int] = []
            rest = number
            for extent in reversed(self._extents):
                rest, step = divmod(rest, extent)
                steps.insert(0, step)
            index = ", ".join(str(begin + step) for begin, step in zip(self._begins, steps))
            yield f"[{index}]", self._data[sum(step * stride for step, stride in zip(steps, self._strides))]


def any_view_printer(view: gdb.Value) -> ViewPrinter | None:
    rank, element = int(view["rank"]), str(view["type"])
    if not 0 <= rank <= view["extent"].type.range()[1] + 1:
        return None  # not yet initialised, so gdb shows the raw fields
    data = view["data"].cast(gdb.lookup_type(C_TYPES[element]).pointer()) if element in C_TYPES else None
    return ViewPrinter(view, f"ek_any_view({element}, {rank})", rank, data, view["begin"])


def find_printer(value: gdb.Value) -> ViewPrinter | None:
    found = VIEW.fullmatch(value.type.strip_typedefs().unqualified().tag or "")
    if not found:
        return None
    rank = found["c_rank"] or found["cpp_rank"]
    try:
        if rank is None:
            return any_view_printer(value)
        element = value["data"].type.target()
        family = "ek_view" if element == element.unqualified() else "ek_const_view"
        kind = f"{family}({element.unqualified()}, {rank})"
        return ViewPrinter(value, kind, int(rank), value["data"], value["ek_begin_"])
    except gdb.error:
        return None  # partly optimised out, so gdb shows the fields that it has


gdb.pretty_printers.append(find_printer)
