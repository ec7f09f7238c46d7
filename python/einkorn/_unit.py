"""The file that the compiler is given, which includes the user's and supplies the markers that it lacks."""

from __future__ import annotations

import collections
import os
import re
from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np

from ._errors import ArgumentError, CompileError
from ._flags import get_include

_HEADERS = ("einkorn/einkorn.h", "math.h", "stdio.h", "stdlib.h", "string.h")
_MARK_OR_DEFINE = re.compile(rb'^#(?: \d+ "(.*)"((?: \d)*)$|define (\w+))', re.MULTILINE)
_COMMENT_OR_STRING = re.compile(rb'/\*.*?\*/|//[^\n]*|"(?:\\.|[^"\\\n])*"', re.DOTALL)
_CONDITION = re.compile(rb"^[ \t]*#[ \t]*(?:el)?if(?:n?def)?\b(.*)", re.MULTILINE)


def _code(text: bytes) -> bytes:
    return _COMMENT_OR_STRING.sub(b" ", re.sub(rb"\\\r?\n|^\xef\xbb\xbf", b"", text))


def _has_markers(text: bytes) -> bool:
    return b"EK_KERNELS_BEGIN" in _code(text)


def _is_users(macro: str) -> bool:
    """The others steer the headers, and the device has its own."""
    return not macro.startswith(("EK_", "_")) and macro not in ("NDEBUG", "defined")


def _macro_text(value: object) -> str:
    """Python and C spell truth values, infinities and NaN differently."""
    if isinstance(value, (bool, np.bool_)):
        return str(int(value))
    if isinstance(value, (float, np.floating)):
        return str(value).replace("inf", "(1.0 / 0.0)").replace("nan", "(0.0 / 0.0)")
    return str(value)


def _quoted(path: Path) -> str:
    if re.search(r'["\\\n]', str(path)):
        raise CompileError(f"C cannot include {str(path)!r}, whose path has a quote, a backslash or a new line.")
    return f'"{path}"'


class Unit:
    """Its first text is for the preprocessor, from whose output it learns the markers for the second."""

    def __init__(self, path: Path, defines: Mapping[str, object], flags: Sequence[str]) -> None:
        self._path, self._source = path, path.read_bytes()
        self._defines = {name: _macro_text(value) for name, value in defines.items()}
        for name, value in self._defines.items():
            if not name.isidentifier() or re.search(r"[\r\n]|\\$", value):
                raise ArgumentError(f"a macro has a name and a value of one line, which {name!r}: {value!r} does not.")
        joined = [flag + after if flag in ("-D", "-U") else flag for flag, after in zip(flags, [*flags[1:], ""])]
        by_flags = [match[1] for flag in joined if (match := re.fullmatch(r"-[DU](\w+)(=.*)?", flag, re.DOTALL))]
        self._imports = [*self._defines, *by_flags]
        self._admitted: list[Path] = []

        # The files that are neither the system's nor Einkorn's, each after those that it includes.
        self.files: dict[Path, bytes] = {}

    def learn(self, preprocessed: bytes) -> None:
        """Reads the output of -E -dD."""
        ours = os.fsencode(get_include() + os.sep)
        open_files: list[Path | None] = [None]
        definers = collections.defaultdict(set)
        for spelled, flags, macro in _MARK_OR_DEFINE.findall(preprocessed):
            if macro:
                definers[macro].add(open_files[-1])
            elif b"1" in flags:
                name = spelled.decode("unicode_escape").encode("latin-1")
                is_users = b"3" not in flags and not name.startswith((b"<", ours))
                open_files.append(Path(os.fsdecode(name)).absolute() if is_users else None)
            elif b"2" in flags and len(open_files) > 1 and (left := open_files.pop()):
                self.files.setdefault(left, left.read_bytes())
        if _has_markers(self._source):
            return
        self._admitted = [path for path, text in self.files.items() if not _has_markers(text)]

        # The device refuses a condition on a macro that it has not been told of. It reads each file whole, and so could
        # be misled about a macro that one file tests and another defines.
        testers = collections.defaultdict(set)
        for path in self._admitted:
            for macro in re.findall(rb"\b[A-Za-z]\w*", b" ".join(_CONDITION.findall(_code(self.files[path])))):
                testers[macro].add(path)
        for macro, paths in testers.items():
            if not definers[macro] or len(paths | definers[macro]) == 1:
                self._imports.append(macro.decode())

    def text(self) -> bytes:
        """A user's macros follow the headers, whose own names they could hit."""
        includes_einkorn = re.search(rb"#\s*include\s*<einkorn/einkorn.h>", _code(self._source))
        defines = self._defines.items()
        lines = [
            *(f"#define {name} {value}" for name, value in defines if not _is_users(name)),
            *(f"#include <{name}>" for name in (["einkorn/regions.h"] if includes_einkorn else _HEADERS)),
            *(f"#define {name} {value}" for name, value in defines if _is_users(name)),
            *(f"EK_IMPORT({name})" for name in dict.fromkeys(self._imports) if _is_users(name)),
            f"#include {_quoted(self._path)}",
            *(f"EK_KERNELS_INCLUDE_FROM_PATH({_quoted(path)})" for path in self._admitted),
            f"#line {max(len(self._source.splitlines()), 1)} {_quoted(self._path)}",  # for an error at the very end
        ]
        return os.fsencode("\n".join([*lines, ""]))
