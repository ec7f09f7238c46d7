#!/usr/bin/env bash
# on_host.sh CASE [ITEM...] builds the translation of a case's kernel with the host's C++ compiler, and compares it with
# the original. CASE is the built program. CXX and CXXFLAGS are honoured.
set -euo pipefail
here=$(dirname "$0")
root=$here/../..
command -v "${CXX:=c++}" >/dev/null || { echo "Skipped: there is no $CXX." >&2; exit 77; }
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
export EINKORN_BACKEND=serial

"$1" --emit >"$work/translation.cpp"
# shellcheck disable=SC2086
"$CXX" -std=c++20 -fno-strict-aliasing -ffp-contract=off -fsigned-char -w -pipe -shared -fPIC ${CXXFLAGS-} \
  -I"$here/stand_in" -I"$root/src/backends/gpu" -I"$root/src/backends/cuda" -I"$root/include" \
  "$work/translation.cpp" -o "$work/translation.so"
"$1" --load "$work/translation.so" "${@:2}"
