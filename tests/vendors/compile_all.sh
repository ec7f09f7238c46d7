#!/usr/bin/env bash
# compile_all.sh ARCH PROGRAM... compiles each program's kernels for an architecture, with no GPU. Intel's GPU compiler
# then takes any SPIR-V on to code for Ponte Vecchio. Some tests hold kernels that no GPU may run, so only a refusal by
# the architecture's own compiler is a failure, and for SPIR-V not that of recursion.
set -euo pipefail
arch=$1
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

for program in "${@:2}"; do
  status=0
  EINKORN_VERIFY=all EINKORN_ARCH=$arch EINKORN_DUMP_DIR=$work "$program" >"$work/said" 2>&1 || status=$?
  if grep -q 'lists no kernel of its own' "$work/said"; then # so take the library's, which only a kernel file includes
    status=0
    EINKORN_PRECOMPILE=$work/kernels EINKORN_ARCH=$arch EINKORN_DUMP_DIR=$work "$program" >"$work/said" 2>&1 || status=$?
  fi
  if ((status > 1)) || grep -F "cannot be compiled for $arch" "$work/said" | grep -qv 'has no recursion'; then
    cat "$work/said" >&2
    exit 1
  fi
done

shopt -s nullglob
images=("$work"/*.spv "$work"/*.hsaco)
((${#images[@]})) || { echo "No kernel was compiled for $arch." >&2; exit 1; }
if [[ $arch == spirv64 ]]; then
  printf '%s\0' "${images[@]}" | xargs -0 -P "$(nproc)" -I {} ocloc compile -q -spirv_input -file {} -device pvc -out_dir "$work/pvc" \
    -options '-cl-std=CL3.0 -cl-fp32-correctly-rounded-divide-sqrt -cl-intel-greater-than-4GB-buffer-required'
fi
echo "${#images[@]} kernels compile for $arch."
