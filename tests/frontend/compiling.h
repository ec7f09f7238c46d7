/* Compiling for a GPU in a test, which is skipped where there is no NVRTC. */
#ifndef EK_TESTS_FRONTEND_COMPILING_H
#define EK_TESTS_FRONTEND_COMPILING_H

#include "backends/cuda/compiler.h"
#include "backends/cuda/nvrtc.h"
#include "backends/gpu/compile.h"
#include "base/settings.h"
#include "support.h"

#include <stdlib.h>

/* The entry for an EK_FOR named k, with one index. */
#define ENTRY                                                                                    \
  "extern \"C\" __global__ void entry(ek_user::k_ek_args args, ek_user::k_ek_acc *out, int i) {" \
  "  ek_user::k_ek_item(&args, out, nullptr, i, false, nullptr);"                                \
  "}"

static inline void require_nvrtc(void) {
  const ek_nvrtc *nvrtc;
  if (ek_nvrtc_open(&nvrtc) != EK_OK) exit(EK_TEST_SKIP);
}

static inline ek_status compile_for(ek_image *image, const ek_kernel_site *site, const char *defines,
                                    const char *arch) {
  const ek_target target = ek_cuda_target(arch);
  return ek_gpu_compile(image, &target, site, defines, ENTRY);
}

static inline ek_status compile_site(const ek_kernel_site *site) {
  ek_image image = {0};
  const ek_status status = compile_for(&image, site, "", "sm_90");
  if (status == EK_OK) assert_memory_equal(image.data, "\177ELF", 4);
  free(image.data);
  return status;
}

#endif
