# shellcheck shell=bash
# What the package tests share. Each runs in a temporary folder, outside the checkout, with no help for the loader.
set -euo pipefail

# shellcheck disable=SC2034
consumer=$EK_SOURCE_DIR/tests/package/consumer
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
unset LD_LIBRARY_PATH

fail() { printf '%s\n' "$@"; exit 1; }
skip() { echo "Skipped: $1"; exit 77; }
require() { for tool; do command -v "$tool" >/dev/null || skip "$tool is not installed"; done; }

# A sanitized library needs its runtime in the program, and a portable build exports its internals.
require_plain_build() {
  if grep -qE '^EINKORN_(SANITIZE:STRING=.+|PORTABLE_TESTS:BOOL=ON)' "$EK_BUILD_DIR/CMakeCache.txt"; then
    skip "this build is not one to install"
  fi
}

install_to() {
  require_plain_build
  cmake --install "$EK_BUILD_DIR" --prefix "$1" >/dev/null
}

# The program sums 0.5 (i + j) over 4096 by 1024 points.
check_yax() {
  local expected got
  expected=$(awk 'BEGIN { printf "%g", 0.5 * 4096 * 1024 * (4095 + 1023) / 2 }')
  got=$("$1")
  [[ $got == "$expected" ]] || fail "$1 printed $got, not $expected."
}

# build_consumer OPTION... builds a copy of the consumer project, and runs its programs.
build_consumer() {
  cp -r "$consumer" project
  cmake -S project -B consumer-build "$@"
  cmake --build consumer-build --parallel 2
  check_yax consumer-build/yax
  check_yax consumer-build/yax_static
  consumer-build/vector
  consumer-build/vector_static
}
