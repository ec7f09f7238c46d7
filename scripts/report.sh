#!/usr/bin/env bash
# report.sh BUILD BACKEND runs every test of one GPU back end, and writes what happened to einkorn-report-BACKEND.txt.
# It fails if a test does, or if the back end cannot start.
set -euo pipefail
[[ $# == 2 && $2 =~ ^(cuda|hip|opencl)$ ]] || { echo "Name a back end, as in: make report BACKEND=hip" >&2; exit 2; }
build=$1 backend=$2 report=einkorn-report-$2.txt

gather() {
  echo "Commit: $(git describe --always --dirty 2>/dev/null || echo unknown)"
  echo "System: $(uname -srm), $(sed -n 's/^PRETTY_NAME=//p' /etc/os-release)"
  echo "Compiler: $("$(sed -n 's/^CMAKE_C_COMPILER:[A-Z]*=//p' "$build/CMakeCache.txt")" --version | sed -n 1p)"
  echo
  EINKORN_BACKEND=serial "$build/einkorn-info"
  echo
  EINKORN_BACKEND=$backend "$build/tests/probe" || return
  ctest --test-dir "$build" --label-regex "^$backend\$" --parallel 4 --output-on-failure --no-tests=error
}

status=0
gather 2>&1 | tee "$report" || status=$?
echo "The report is in $report. It holds this machine's paths and settings, so read it before you send it."
exit $status
