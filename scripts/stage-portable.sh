#!/usr/bin/env bash
# stage-portable.sh BUILD copies the programs and the test list of a build made with EINKORN_PORTABLE_TESTS into
# BUILD/portable. That folder works at the same place in any checkout, on a machine that has CTest but no cmocka.
set -euo pipefail
cd "$1"
cached() { sed -n "s/^$1:[A-Z]*=//p" CMakeCache.txt; }
[[ $(cached EINKORN_PORTABLE_TESTS) == ON ]] || { echo "$1 was not built with -DEINKORN_PORTABLE_TESTS=ON." >&2; exit 1; }
build=$(cached CMAKE_CACHEFILE_DIR) source=$(cached CMAKE_HOME_DIRECTORY) python=$(cached EINKORN_PYTHON)

rm -rf portable
mkdir portable
files() { find . \( -name CMakeFiles -o -name portable -o -name '_CPack*' \) -prune -o "$@" -print0; }
# The folder holds no links, which some ways of copying it would lose. A shared library is copied under its soname.
files \( -type f -executable ! -name '*.so.*.*' -o -type l -name '*.so.*' \) |
  xargs -0 cp --parents --dereference --target-directory portable
find portable -type f -print0 | xargs -0 -n 50 strip --strip-unneeded
for library in portable/libeinkorn*.so.*; do # the name by which scripts load or link it
  cp "$library" "${library%.*}"
done
if [[ -d portable/python ]]; then # the package's sources and headers, beside its module
  tar --create --dereference --exclude=__pycache__ --exclude='*.so*' python/einkorn | tar --extract --directory portable
fi
cmocka=$(cached CMOCKA_LIBRARY)
cp "$cmocka" "portable/tests/$(objdump -p "$cmocka" | awk '$1 == "SONAME" { print $2 }')"

# Scripts read the build's options from here.
grep -E '^EINKORN_(OPENMP|MPI|SANITIZE|PORTABLE_TESTS):' CMakeCache.txt >portable/CMakeCache.txt

# CTest reads these lists as CMake code, in each list's own folder. So a list can find the absolute paths of the build
# and the checkout, and the Python that has NumPy, on the machine where it runs.
while IFS= read -r -d '' list; do
  folder=portable/$(dirname "$list")
  mkdir -p "$folder"
  text=$(<"$list")
  text=${text//"$build"/\$\{build\}}
  text=${text//"$source"/\$\{source\}}
  cat >"portable/$list" <<END
execute_process(COMMAND realpath "$(realpath --relative-to "$folder" portable)" OUTPUT_VARIABLE build OUTPUT_STRIP_TRAILING_WHITESPACE)
execute_process(COMMAND realpath "$(realpath --relative-to "$folder" "$source")" OUTPUT_VARIABLE source OUTPUT_STRIP_TRAILING_WHITESPACE)
set(python python3)
execute_process(COMMAND python3 -c "import numpy" RESULT_VARIABLE lacks_numpy ERROR_QUIET)
if(lacks_numpy AND EXISTS /usr/bin/python3)
  set(python /usr/bin/python3)
endif()
${text//"$python"/\$\{python\}}
END
done < <(files -name CTestTestfile.cmake)

echo "$1/portable holds $(du -sh portable | cut -f1). Run it with: ctest --test-dir $1/portable -LE package"
