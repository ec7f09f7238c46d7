#!/usr/bin/env bash
# Every global symbol of the libraries starts with ek_, and the shared one exports only what a public header names
# and the frozen list has.
source "$(dirname "$0")/common.sh"
require nm
require_plain_build

symbols() { nm --defined-only --extern-only "$@" | awk 'NF == 3 { print $3 }' | sort -u; }
symbols "$EK_BUILD_DIR"/libeinkorn{,-fft,-linalg}.a >static
symbols --dynamic "$EK_BUILD_DIR"/libeinkorn{,-fft,-linalg}.so >exported
grep -qx ek_last_error exported || fail "ek_last_error is not exported."
if grep -v '^ek_' static exported; then fail "These lack the prefix."; fi

grep -rhoE '\bek_\w+' "$EK_SOURCE_DIR/include" | sort -u >public
if comm -23 exported public | grep .; then fail "These are exported, but no public header names them."; fi

# The checker's library has all of these too, and the names that only it has.
frozen=$EK_SOURCE_DIR/tests/abi/symbols.txt
if [[ -e $EK_BUILD_DIR/libeinkorn-check.so ]]; then
  symbols --dynamic "$EK_BUILD_DIR/libeinkorn-check.so" | grep ^ek_ | grep -vx ek_checker_clang_ >checked
  symbols --dynamic "$EK_BUILD_DIR"/libeinkorn{,-fft,-linalg}.so >plain
  grep ^ek_checker_ "$frozen" | sort - plain | diff - checked || fail "The checker's exports differ from $frozen."
fi
grep -v ^ek_checker_ "$frozen" >others

# The optional MPI library's functions count where it was built.
if [[ -e $EK_BUILD_DIR/libeinkorn-mpi.so ]]; then
  symbols --dynamic "$EK_BUILD_DIR"/libeinkorn{,-fft,-linalg,-mpi}.so >exported
  sort others >listed
else
  grep -v ^ek_mpi_ others | sort >listed
fi
diff listed exported || fail "The exports differ from $frozen. Add each new one (>) to it; removing one (<) breaks the ABI."
