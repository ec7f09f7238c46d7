"""The first argument of a launch, where a shape is not enough. core/values.c reads these tuples."""

from __future__ import annotations

import operator
from collections.abc import Sequence
from typing import Any, Literal, SupportsIndex, Tuple, Union

from ._core import Queue
from ._errors import ArgumentError
from ._runtime import queue_for

Extent = Union[SupportsIndex, range]
Schedule = Literal["balanced", "static", "dynamic"]
Order = Literal["C", "F", "native"]

_SCHEDULES = {"balanced": 0, "static": 1, "dynamic": 2}
_LAYOUTS = {None: 0, "C": 1, "F": 2, "native": 3}
_MOST_INDICES = 6


def _choose(what: str, value: object, table: dict[Any, int]) -> int:
    if value not in table:
        raise ArgumentError(f"the {what} is one of {', '.join(repr(key) for key in table if key)}, not {value!r}.")
    return table[value]


def layout_for(order: Order | None) -> int:
    return _choose("order", order, _LAYOUTS)


def _describe(policy: tuple[Any, ...], *leading: object) -> str:
    queue = [f"on={policy[3].name!r}"] if policy[3] else []
    return f"einkorn.{type(policy).__name__}({', '.join([*map(repr, leading), *queue])})"


class _Packed(Tuple[Any, ...]):
    __slots__ = ()

    def __reduce__(self) -> tuple[Any, ...]:
        return _unpickle, (type(self), tuple(self))


def _unpickle(kind: type[_Packed], members: tuple[Any, ...]) -> _Packed:
    return tuple.__new__(kind, members)


class Range(_Packed):
    """A range with a queue or hints: Range(n, range(1, m - 1), on="cuda:1", schedule="dynamic").

    Each index gets an int, which counts from 0, or a range with a step of 1. One tuple of those will do too.
    `on` is a Queue or a back end's name. Without it, the launch runs where its arrays are. The rest are the hints of
    ek_with, and a processor ignores those that mean nothing to it.
    """

    __slots__ = ()

    def __new__(
        cls,
        *extents: Extent | Sequence[Extent],
        on: Queue | str | None = None,
        schedule: Schedule = "balanced",
        order: Order | None = None,
        chunk: int = 0,
        tile: Sequence[int] = (),
        max_threads: int = 0,
        min_blocks: int = 0,
        fast_math: bool = False,
    ) -> Range:
        box = tuple(extents[0]) if len(extents) == 1 and isinstance(extents[0], (tuple, list)) else extents
        if len(tile) not in (0, len(box)) or len(box) > _MOST_INDICES:
            raise ArgumentError(f"a range has at most {_MOST_INDICES} indices, and its tile has a size for each.")
        tiles = (*tile, *[0] * (_MOST_INDICES - len(tile)))
        numbers = (_choose("schedule", schedule, _SCHEDULES), layout_for(order), chunk, max_threads, min_blocks)
        hints = (0, 0, *map(operator.index, numbers), bool(fast_math), tiles)
        return super().__new__(cls, (..., False, box, on and queue_for(on), hints))

    def __repr__(self) -> str:
        return _describe(self, *self[2])


class Teams(_Packed):
    """The teams of an EK_TEAM_FOR or EK_TEAM_REDUCE, as in ek_teams. A size of 0 lets the library choose.

    The keywords are those of Range. An int alone also serves as the league's size.
    """

    __slots__ = ()

    def __new__(
        cls,
        league_size: SupportsIndex,
        team_size: int = 0,
        vector_size: int = 0,
        *,
        on: Queue | str | None = None,
        schedule: Schedule = "balanced",
        chunk: int = 0,
        max_threads: int = 0,
        min_blocks: int = 0,
        fast_math: bool = False,
    ) -> Teams:
        *_, queue, hints = Range(
            on=on, schedule=schedule, chunk=chunk, max_threads=max_threads, min_blocks=min_blocks, fast_math=fast_math
        )
        sizes = map(operator.index, (team_size, vector_size))
        return super().__new__(cls, (..., True, league_size, queue, (*sizes, *hints[2:])))

    def __repr__(self) -> str:
        return _describe(self, self[2], *self[4][:2])


class PerThread(_Packed):
    """The shape of an ek_scratch that each thread of a team has for itself. A plain shape is the whole team's."""

    __slots__ = ()

    def __new__(cls, *extents: SupportsIndex) -> PerThread:
        return super().__new__(cls, (..., extents))

    def __repr__(self) -> str:
        return f"einkorn.PerThread({', '.join(map(repr, self[1]))})"
