"""Building C text into a shared library.

The text is preprocessed at each call, and the result is the key of the cache. It holds every header, and the macros by
which the compiler describes itself and the processor.
"""

from __future__ import annotations

import ctypes
import functools
import hashlib
import os
import platform
import re
import shlex
import subprocess
import tempfile
import warnings
from collections.abc import Mapping, Sequence
from pathlib import Path

from . import _cache, _unit
from ._errors import ArgumentError, CompileError, CompileWarning
from ._flags import SONAME, cflags, get_include, libs
from ._library import Library

_TEXT_NAME = "kernels.c"

# Contraction is off so that results depend neither on the processor, nor on fusion or the number of threads.
_FLAGS = (
    "-O3",
    "-mcpu=native" if platform.machine() == "aarch64" else "-march=native",
    "-ffp-contract=off",
    "-fPIC",
    "-fno-semantic-interposition",
    "-Werror=implicit-function-declaration",
)
_CLANG_FLAGS = ("-Wno-ignored-optimization-argument", "-fmacro-backtrace-limit=1")


def _digest(*parts: bytes | str) -> str:
    whole = hashlib.sha256()
    for part in parts:
        whole.update(hashlib.sha256(os.fsencode(part)).digest())
    return whole.hexdigest()[:32]


def _run(command: Sequence[str], folder: Path | None = None) -> tuple[bytes, str]:
    """Gives the compiler's output and its remarks, less the source's `folder` and the way to Einkorn's headers."""
    try:
        done = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, check=False)
    except OSError as error:
        raise CompileError(
            f"the C compiler {command[0]!r} cannot run: {error.strerror}. Install one, or set CC."
        ) from None
    remarks = done.stderr.decode(errors="replace")
    if folder:
        ours = f"{re.escape(str(folder))}/unit-|{re.escape(get_include())}/"
        remarks = re.sub(rf"(?m)^(In file included| +) from ({ours}).*\n", "", remarks)
        remarks = remarks.replace(f"{folder}/", "")
    if done.returncode:
        raise CompileError(remarks.strip() or f"{shlex.join(command)} ended with status {done.returncode}.")
    return done.stdout, remarks.strip()


def _build(command: Sequence[str], folder: Path) -> tuple[bytes, str]:
    """Gives the library and the compiler's remarks. A user's function wins over the C library's of the same name."""
    with tempfile.TemporaryDirectory(dir=folder) as scratch:
        made = Path(scratch) / "draft"
        _, remarks = _run([*command, "-o", str(made), "-shared", "-Wl,-z,defs", "-Wl,-Bsymbolic", *libs()], folder)
        return made.read_bytes(), remarks


def _plainer(error: CompileError, unmarked: Sequence[str], folder: Path) -> CompileError:
    """After a mistake such as a missing brace, the markers at the end of the unit would take the blame."""
    try:
        if "unit-" in str(error):
            _run([*unmarked, "-fsyntax-only"], folder)
    except CompileError as plain:
        return plain
    return error


def _place(source: str | os.PathLike[str]) -> tuple[Path, Path]:
    """The source as a file, and its folder in the cache."""
    if not isinstance(source, str):
        path = Path(source).absolute()
        return path, _cache.folder_for(_digest(os.fsencode(path)), {})
    if re.fullmatch(r"[^\s;]+\.[ch]", source):
        raise ArgumentError(f"a str is C text. To compile a file, pass pathlib.Path({source!r}).")
    text = source.encode(errors="surrogateescape")
    folder = _cache.folder_for(_digest(text), {_TEXT_NAME: text})
    return folder / _TEXT_NAME, folder


def compile(
    source: str | os.PathLike[str],
    *,
    defines: Mapping[str, object] | None = None,
    flags: Sequence[str] | str = (),
    cc: str | None = None,
) -> Library:
    """Build C text for this processor, and give its kernels. A Path is the name of a file to build.

    The text needs no markers and no #include of Einkorn or <math.h>. `defines` are macros, and `flags` follow the usual
    ones, as in ["-Iinclude", "-g"]. The compiler is `cc`, or else $CC, or else cc. The library is cached on disk, and
    built again when the text, a file that it includes, the flags, the compiler or the processor has changed.
    """
    options = shlex.split(flags) if isinstance(flags, str) else [os.fspath(flag) for flag in flags]
    inputs = [each for each in options if each.endswith((".c", ".o", ".a")) and os.path.isfile(each)]
    program = shlex.split(cc or os.environ.get("CC") or "cc")
    compiler = [*program, *_FLAGS, *cflags(vector=True), "-iquote", os.curdir]
    path, folder = _place(source)
    unit = _unit.Unit(path, defines or {}, options)

    def write(text: bytes) -> str:
        name = f"unit-{_digest(text)}.c"
        return str(_cache.folder_for(folder.name, {name: text}) / name)

    unmarked = [*compiler, write(unit.text()), *(each for each in options if each not in inputs)]
    preprocessed, _ = _run([*unmarked, "-E", "-dD"], folder)
    unit.learn(preprocessed)
    version, _ = _run([*program, "--version"])
    contents = [*unit.files.values(), *(Path(each).read_bytes() for each in inputs)]
    library = folder / f"{_digest(SONAME, version, repr((compiler, options)), preprocessed, *contents)}.so"

    if not _cache.holds(library):
        compiler += _CLANG_FLAGS if b"clang" in version else ()
        try:
            built, remarks = _build([*compiler, write(unit.text()), *options], folder)
        except CompileError as error:
            raise _plainer(error, unmarked, folder) from None
        if any(each.read_bytes() != text for each, text in unit.files.items()):
            raise CompileError("a file changed while it was being compiled. Compile it again.")
        if remarks:
            warnings.warn(remarks, CompileWarning, stacklevel=2)
        _cache.store(library, built)
    given = source if isinstance(source, str) else path
    remake = functools.partial(compile, given, defines=dict(defines or {}), flags=options, cc=cc)
    return Library(ctypes.CDLL(str(library)), path.name, remake)
