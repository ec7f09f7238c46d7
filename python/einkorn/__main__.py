"""python -m einkorn prints what a build needs in order to use the package's copy of Einkorn."""

import argparse
import shlex

from . import __version__, cflags, cmake_dir, libs


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m einkorn", description=__doc__)
    parser.add_argument("--cflags", action="store_true", help="the compiler's flags")
    parser.add_argument("--libs", action="store_true", help="the linker's flags")
    parser.add_argument("--vector", action="store_true", help="with --cflags, those of einkorn-vector")
    parser.add_argument("--cmake-dir", action="store_true", help="the value of einkorn_DIR for find_package")
    parser.add_argument("--version", action="version", version=__version__)
    asked = parser.parse_args()
    if asked.cmake_dir:
        print(cmake_dir())
    elif asked.cflags or asked.libs:
        print(shlex.join((cflags(vector=asked.vector) if asked.cflags else []) + (libs() if asked.libs else [])))
    else:
        parser.error("choose --cflags, --libs or --cmake-dir")


if __name__ == "__main__":
    main()
