#!/usr/bin/env bash
# An N_Vector on a view agrees with SUNDIALS's own. Runs on every back end.
program=$EK_BUILD_DIR/tests/nvector_checks
if [[ ! -x $program ]] || ldd "$program" | grep -q 'sundials.*not found'; then
  echo "SUNDIALS is not installed, or was not when the tests were built"
  exit 77
fi
exec "$program"
