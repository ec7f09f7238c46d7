"""A kernel as a Python callable. The call itself is core/kernel.c."""

from __future__ import annotations

import inspect
import keyword
from collections.abc import Sequence
from typing import Any, NamedTuple

from . import _core
from ._types import OTHER, type_name

# In the order of ek_parameter_kind.
_VIEW, _VALUE, _POINTER, _SCRATCH, _RESULT, _ARRAY, _LOC, _BOUNDS = range(8)


class Loc(NamedTuple):
    """The result of ek_minloc or ek_maxloc. The index is -1 if no item offered a value."""

    value: Any
    index: int  # type: ignore[assignment]


class Bounds(NamedTuple):
    """The result of ek_minmax."""

    low: Any
    high: Any


class _Parameter(NamedTuple):
    name: str
    kind: int
    type: int
    size: int
    rank: int
    read_only: bool

    def describe(self) -> str:
        element = f"{self.size}-byte struct" if self.type == OTHER else type_name(self.type)
        shape = f"[{', '.join(':' * self.rank)}]"
        return {
            _VIEW: f"{'const ' * self.read_only}{element}{shape}",
            _POINTER: f"{'const ' * self.read_only}{element if self.size else 'void'} *",
            _SCRATCH: f"shape of scratch {element}{shape}",
            _ARRAY: f"length, or {element}[:]",
            _LOC: f"Loc of {element}",
            _BOUNDS: f"Bounds of {element}",
        }.get(self.kind, element)


def _spelling(name: str, parameters: Sequence[_Parameter]) -> str:
    """A name that Python reserves, such as lambda, gains underscores until it is free."""
    if keyword.iskeyword(name):
        while any(each.name.partition(".")[0] == name for each in parameters):
            name += "_"
    return name


class _Text(str):
    """An annotation that a signature shows without quotes."""

    __slots__ = ()
    __repr__ = str.__str__


class Kernel(_core.Launcher):
    """A kernel of a Library. Calling it launches it: kernel(range, *parameters, **reducers).

    The range is an int or a range for each index, or a Range, or Teams. Parameters go by position or by name. The call
    returns the reducers: None, one value, or a tuple. To name a reducer gives an array that it is delivered to, with no
    wait, or the length of an array reducer.
    """

    name: str
    file: str
    line: int
    _library: object
    _indices: int
    _parameters: list[_Parameter]

    def __new__(
        cls, library: object, capsule: object, name: str, file: str, line: int, indices: int, rows: Sequence[Any]
    ) -> Kernel:
        parameters = [_Parameter(*row) for row in rows]
        inputs = list(dict.fromkeys(each.name.partition(".")[0] for each in parameters if each.kind < _RESULT))
        names = (*inputs, *(each.name for each in parameters if each.kind >= _RESULT))
        routes = tuple((names.index(first), *rest) for first, *rest in (each.name.split(".") for each in parameters))
        positions = {key: k for k, each in enumerate(names) for key in (each, _spelling(each, parameters))}
        self = super().__new__(cls, capsule, names, positions, len(inputs), routes)
        self.name = self.__name__ = name
        self.file, self.line = file, line
        self._library, self._indices, self._parameters = library, indices, parameters
        self.__doc__ = f"{name}{self.__signature__}\n\nThe kernel at {file}:{line}."
        return self

    @property
    def __signature__(self) -> inspect.Signature:
        kinds = inspect.Parameter
        shown: dict[str, inspect.Parameter] = {}
        results = [each for each in self._parameters if each.kind >= _RESULT]
        for each in self._parameters[len(results) :] + results:
            name = each.name.partition(".")[0]
            members = [other for other in self._parameters if other.name.startswith(name + ".")]
            text = ", ".join(f"{member.name[len(name) + 1 :]}: {member.describe()}" for member in members)
            shown[name] = kinds(
                _spelling(name, self._parameters) if name.isidentifier() else f"parameter_{len(shown)}",
                kinds.KEYWORD_ONLY if each in results else kinds.POSITIONAL_OR_KEYWORD,
                default=None if each in results and each.kind != _ARRAY else kinds.empty,
                annotation=_Text(f"{{{text}}}" if members else each.describe()),
            )
        first = "range" if self._indices else "teams"
        while first in shown:
            first += "_"
        return inspect.Signature([kinds(first, kinds.POSITIONAL_ONLY), *shown.values()], __validate_parameters__=False)

    def __reduce__(self) -> tuple[Any, ...]:
        return _look_up, (self._library, self.name)

    def __repr__(self) -> str:
        return f"<einkorn.Kernel {self.name}{self.__signature__}>"


def _look_up(library: Any, name: str) -> Any:
    return library[name]
