#!/usr/bin/env bash
# MPI is given a GPU's memory only with that GPU's context current. The mock driver plays two GPUs.
export EINKORN_BACKEND=serial
source "$(dirname "$0")/common.sh"

mock=$EK_BUILD_DIR/tests/mock
launch 1 env "LD_LIBRARY_PATH=$mock${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}" "EINKORN_NVRTC=$mock/libmock_nvrtc.so" MOCK_GPUS=2 \
  EINKORN_BACKEND=cuda EINKORN_MPI_CUDA=on EINKORN_CACHE_DIR=off "$EK_BUILD_DIR/tests/mpi_contexts" >output
calls=$(grep ^MPI_ output | cut -c 5- | xargs)
[[ $calls == "Isend Recv Wait Irecv Send Wait Bcast Irecv Isend Wait Wait" ]] || fail "The calls that were seen: $calls."
