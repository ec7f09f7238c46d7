#!/usr/bin/env bash
# Needs a GPU. General variants give right answers: other tests' programs pass with a kernel file and no NVRTC.
set -euo pipefail
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

arch=$("$EK_BUILD_DIR/einkorn-info" | grep -o 'sm_[0-9]*' | sed -n 1p)
for name in for reduce scan team sort view_copy map arrays; do
  program=$EK_BUILD_DIR/tests/test_$name
  EINKORN_ARCH=$arch EINKORN_PRECOMPILE=$work/$name "$program"
  EINKORN_KERNELS=$work/$name EINKORN_NVRTC=/nowhere "$program"
done
