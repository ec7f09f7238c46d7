#!/usr/bin/env bash
# The declarations of the hip and opencl back ends match the vendors' headers. OpenCL's are looked for in the compiler's
# own folders, and HIP's in EK_HIP_INCLUDE or under ROCM_PATH. It fails for any that differ, and skips if it finds none.
set -euo pipefail
flags=(-std=gnu11 -fsyntax-only -w -I"$EK_SOURCE_DIR/src" -I"$EK_SOURCE_DIR/include"
  -isystem "${EK_HIP_INCLUDE:-${ROCM_PATH:-/opt/rocm}/include}" -D__HIP_PLATFORM_AMD__ -DCL_TARGET_OPENCL_VERSION=300)
status=77
for check in hip/hip_runtime_api.h:HIP hip/hiprtc.h:HIPRTC CL/cl_ext.h:OPENCL; do
  if ! "$CC" "${flags[@]}" -x c - <<<"#include <${check%:*}>" 2>/dev/null; then
    echo "Skipped: there is no ${check%:*}."
    continue
  fi
  "$CC" "${flags[@]}" "-DCHECK_${check#*:}" "$(dirname "$0")/declarations.h"
  echo "${check%:*} matches."
  status=0
done
exit $status
