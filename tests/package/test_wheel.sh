#!/usr/bin/env bash
# A wheel holds the package, its library and its headers, and a user's own build can use them.
source "$(dirname "$0")/common.sh"

require_plain_build
python=$(sed -n 's/^EINKORN_PYTHON:[A-Z]*=//p' "$EK_BUILD_DIR/CMakeCache.txt")
[[ -d $EK_BUILD_DIR/python/einkorn ]] || skip "Python's headers are not installed"
"$python" -c 'import numpy, scikit_build_core' 2>/dev/null || skip "$python lacks NumPy or scikit-build-core"

# This is the call that pip makes. The build is not optimised, to keep it short.
(cd "$EK_SOURCE_DIR" && SKBUILD_CMAKE_BUILD_TYPE=None CFLAGS=-O0 "$python" -B -c \
  'import sys, scikit_build_core.build as backend; backend.build_wheel(sys.argv[1])' "$work/dist")
"$python" -m zipfile -e dist/einkorn-*.whl site
export PYTHONPATH=$work/site${PYTHONPATH:+:$PYTHONPATH} EINKORN_BACKEND=threads

[[ -f site/einkorn/py.typed && -f site/einkorn/_core.pyi ]] || fail "The wheel has no type hints."
needs=$(grep '^Requires-Dist' site/*.dist-info/METADATA)
[[ $needs =~ ^Requires-Dist:\ numpy[\>=0-9.]*$ ]] || fail "The wheel needs more than NumPy:" "$needs"

mkdir project
cat >project/solver.c <<'END'
#include <einkorn/einkorn.h>
EK_KERNELS_BEGIN
EK_REDUCE(squares, (i), (ek_sum(double, total)), ek_in(double, 1, x)) { *total += ek_at(x, i) * ek_at(x, i); }
EK_KERNELS_END
END
cat >project/CMakeLists.txt <<'END'
cmake_minimum_required(VERSION 3.16)
project(solver C)
find_package(einkorn REQUIRED)
add_library(solver SHARED solver.c)
target_link_libraries(solver PRIVATE einkorn::vector)
END
cmake -S project -B project/build -Deinkorn_DIR="$("$python" -m einkorn --cmake-dir)"
cmake --build project/build

"$python" - <<'END'
import importlib.metadata, pathlib, numpy, einkorn

assert einkorn.__version__ == importlib.metadata.version("einkorn")
for kernels in einkorn.load("project/build/libsolver.so"), einkorn.compile(pathlib.Path("project/solver.c"), flags="-O0"):
    assert kernels.squares(4, numpy.arange(4.0)) == 14
copies = {line.split(maxsplit=5)[5].strip() for line in open("/proc/self/maps") if "libeinkorn" in line}
assert copies == {str(pathlib.Path("site/einkorn/lib/libeinkorn.so.1").resolve())}, copies
END
