"""Where the package keeps its headers and library, and the flags that build C code against them."""

from __future__ import annotations

from pathlib import Path

from . import _core

# After `pip install -e`, that is not the folder of this file.
PACKAGE = Path(_core.__file__).absolute().parent
SONAME = f"libeinkorn.so.{_core.version.partition('.')[0]}"


def get_include() -> str:
    """The folder that holds einkorn/einkorn.h."""
    return str(PACKAGE / "include")


def cflags(*, vector: bool = False) -> list[str]:
    """The compiler's flags for a file with kernels. With `vector`, those of einkorn-vector."""
    flags = [f"-I{get_include()}", "-fopenmp-simd", "-falign-loops=32", "-DEK_OPENMP_SIMD"]
    return flags + (["-fno-math-errno", "-fno-trapping-math", "-DEK_VECTOR"] if vector else [])


def libs() -> list[str]:
    """The linker's flags for the package's own copy of the library."""
    folder = str(PACKAGE / "lib")
    return [f"-L{folder}", "-Xlinker", "-rpath", "-Xlinker", folder, f"-l:{SONAME}", "-lm"]


def cmake_dir() -> str:
    """The value of einkorn_DIR with which find_package(einkorn) gives einkorn::einkorn and einkorn::vector."""
    return str(PACKAGE / "cmake")
