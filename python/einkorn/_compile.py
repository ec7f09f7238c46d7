"""Building C text into a shared library.

The text is preprocessed at each call. That names the files which it includes, so that the device can be given them, and
makes the key of the cache: it holds every header, and the macros by which the compiler describes itself and the processor.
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
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from . import _cache
from ._errors import ArgumentError, CompileError, CompileWarning
from ._flags import SONAME, cflags, get_include, libs
from ._library import Library

_TEXT_NAME = "kernels.c"
_PRELUDE = "".join(f"#include <{name}.h>\n" for name in ("einkorn/einkorn", "math", "stdio", "stdlib", "string"))
_LINE_MARK = re.compile(rb'^# \d+ "(.*)"((?: \d)*)$', re.MULTILINE)
_COMMENT_OR_STRING = re.compile(rb'/\*.*?\*/|//[^\n]*|"(?:\\.|[^"\\\n])*"', re.DOTALL)

# Contraction is off so that results depend neither on the processor, nor on fusion or the number of threads.
_FLAGS = (
    "-O3",
    "-mcpu=native" if platform.machine() == "aarch64" else "-march=native",
    "-ffp-contract=off",
    "-fPIC",
    "-fno-semantic-interposition",
    "-Werror=implicit-function-declaration",
)


def _digest(*parts: bytes | str) -> str:
    whole = hashlib.sha256()
    for part in parts:
        whole.update(hashlib.sha256(os.fsencode(part)).digest())
    return whole.hexdigest()[:32]


def _run(command: Sequence[str], folder: Path | None = None) -> tuple[bytes, str]:
    """Gives the compiler's output and its remarks, in which the source's `folder` is left out."""
    try:
        done = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, check=False)
    except OSError as error:
        raise CompileError(
            f"the C compiler {command[0]!r} cannot run: {error.strerror}. Install one, or set CC."
        ) from None
    remarks = done.stderr.decode(errors="replace")
    if folder:
        remarks = re.sub(rf"(?m)^(In file included| +) from {re.escape(str(folder))}/unit-.*\n", "", remarks)
        remarks = remarks.replace(f"{folder}/", "")
    if done.returncode:
        raise CompileError(remarks.strip() or f"{shlex.join(command)} ended with status {done.returncode}.")
    return done.stdout, remarks.strip()


def _users_files(preprocessed: bytes) -> list[Path]:
    """The files that are neither the system's nor Einkorn's, each after those that it includes."""
    ours = os.fsencode(get_include() + os.sep)
    open_files: list[bytes | None] = []
    finished = []
    for spelled, flags in _LINE_MARK.findall(preprocessed):
        if b"1" in flags:
            name = spelled.decode("unicode_escape").encode("latin-1")
            open_files.append(None if b"3" in flags or name.startswith((b"<", ours)) else name)
        elif b"2" in flags and open_files and (left := open_files.pop()):
            finished.append(Path(os.fsdecode(left)).absolute())
    return list(dict.fromkeys(finished))


def _unit(path: Path, macros: Iterable[str] = (), admitted: Iterable[Path] = ()) -> bytes:
    """The file that the compiler is given. The device sees the user's files through it, so they need no markers."""
    lines = [f"EK_IMPORT({name})" for name in macros]
    lines += [f'EK_KERNELS_INCLUDE_FROM_PATH("{_quotable(each)}")' for each in admitted]
    return os.fsencode(_PRELUDE + "\n".join([*lines, f'#include "{_quotable(path)}"\n']))


def _quotable(path: Path) -> Path:
    if re.search(r'["\\\n]', str(path)):
        raise CompileError(f"C cannot include {str(path)!r}, whose path has a quote, a backslash or a new line.")
    return path


def _defined_by(flags: Sequence[str]) -> list[str]:
    """The object-like macros that flags set or clear, less those that the device has of itself."""
    joined = [flag + after if flag in ("-D", "-U") else flag for flag, after in zip(flags, [*flags[1:], ""])]
    names = [match[1] for flag in joined if (match := re.fullmatch(r"-[DU](\w+)(=.*)?", flag, re.DOTALL))]
    return [name for name in dict.fromkeys(names) if not name.startswith(("EK_", "_")) and name != "NDEBUG"]


def _build(library: Path, unit: Path, compiler: Sequence[str], flags: Sequence[str]) -> str:
    with tempfile.TemporaryDirectory(dir=library.parent) as scratch:
        made = Path(scratch) / "draft"
        linking = ["-shared", "-Wl,-z,defs", *libs()]
        _, remarks = _run([*compiler, str(unit), "-o", str(made), *flags, *linking], library.parent)
        _cache.store(library, made.read_bytes())
    return remarks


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
    for name, value in (defines or {}).items():
        if not name.isidentifier() or "\n" in str(value):
            raise ArgumentError(f"a macro has a name and a value of one line, which {name!r}: {value!r} does not.")
        options.append(f"-D{name}={int(value) if isinstance(value, bool) else value}")
    program = shlex.split(cc or os.environ.get("CC") or "cc")
    compiler = [*program, *_FLAGS, *cflags(vector=True)]

    if isinstance(source, str):
        if re.fullmatch(r"[^\s;]+\.[ch]", source):
            raise ArgumentError(f"a str is C text. To compile a file, pass pathlib.Path({source!r}).")
        folder = _cache.folder_for(_digest(source), {_TEXT_NAME: source.encode(errors="surrogateescape")})
        path = folder / _TEXT_NAME
        compiler += ["-iquote", os.getcwd()]
    else:
        source = path = Path(source).absolute()
        path.stat()
        folder = _cache.folder_for(_digest(str(path)), {})

    def write_unit(text: bytes) -> Path:
        name = f"unit-{_digest(text)}.c"
        return _cache.folder_for(folder.name, {name: text}) / name

    inputs = [each for each in options if each.endswith((".c", ".o", ".a")) and os.path.isfile(each)]
    preprocess = [*compiler, "-E", "-dD", str(write_unit(_unit(path))), *(o for o in options if o not in inputs)]
    preprocessed, _ = _run(preprocess, folder)
    texts = {each: each.read_bytes() for each in _users_files(preprocessed)}
    contents = [*texts.values(), *(Path(each).read_bytes() for each in inputs)]
    key = _digest(SONAME, _run([*program, "--version"])[0], repr((compiler, options)), preprocessed, *contents)

    library = folder / f"{key}.so"
    if not _cache.holds(library):
        unmarked = [
            each for each, text in texts.items() if b"EK_KERNELS_BEGIN" not in _COMMENT_OR_STRING.sub(b"", text)
        ]
        remarks = _build(library, write_unit(_unit(path, _defined_by(options), unmarked)), compiler, options)
        if any(each.read_bytes() != text for each, text in texts.items()):
            library.unlink()
            raise CompileError("a file changed while it was being compiled. Compile it again.")
        if remarks:
            warnings.warn(remarks, CompileWarning, stacklevel=2)
    remake = functools.partial(compile, source, flags=options, cc=cc)
    return Library(ctypes.CDLL(str(library)), path.name, remake)
