#!/usr/bin/env bash
# The suite skips a back end only for missing hardware. One that is present and cannot start is a failure.
tests=$EK_BUILD_DIR/tests

# expect STATUS VARIABLE...
expect() {
  env LD_LIBRARY_PATH="$tests/mock" EINKORN_NVRTC="$tests/mock/libmock_nvrtc.so" "${@:2}" "$tests/probe"
  local status=$?
  ((status == $1)) || { echo "With ${*:2} the probe gave $status, not $1." >&2; exit 1; }
}

expect 0 EINKORN_BACKEND=cuda
expect 77 EINKORN_BACKEND=cuda MOCK_DRIVER=fails:cuInit
expect 77 EINKORN_BACKEND=cuda:9
expect 1 EINKORN_BACKEND=cuda MOCK_DRIVER=fails:cuDevicePrimaryCtxRetain
expect 1 EINKORN_BACKEND=sim:9
