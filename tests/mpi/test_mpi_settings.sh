#!/usr/bin/env bash
# Who decides that MPI is CUDA-aware, and collectives that are shared with plain MPI.
unset EINKORN_MPI_CUDA MPICH_GPU_SUPPORT_ENABLED
export EINKORN_BACKEND=serial
source "$(dirname "$0")/common.sh"

# expect OUTPUT RANKS COMMAND...
expect() {
  local got
  got=$(launch "${@:2}" | xargs)
  [[ $got == "$1" ]] || fail "${*:3} gave \"$got\", not \"$1\"."
}

expect "7 7" 2 "$checks" mixed --einkorn-mpi-check=off
expect yes 1 "$checks" aware --einkorn-mpi-cuda
expect_failure "takes auto, on or off" launch 1 "$checks" aware --einkorn-mpi-cuda=maybe

# MPICH's own query would be asked first, so the rest needs Open MPI.
[[ $("$MPIEXEC" --version) == *Open* ]] || exit 0
built_with_cuda=(env "LD_PRELOAD=$EK_BUILD_DIR/tests/mock/libopen_mpi_4.so" "ASAN_OPTIONS=$ASAN_OPTIONS:verify_asan_link_order=0")
expect no 1 "${built_with_cuda[@]}" "$checks" aware
expect yes 1 "${built_with_cuda[@]}" MOCK_CUDA_SUPPORT=1 EINKORN_MPI_CUDA=auto "$checks" aware
expect no 1 "${built_with_cuda[@]}" MOCK_CUDA_SUPPORT=1 EINKORN_MPI_CUDA=off "$checks" aware
