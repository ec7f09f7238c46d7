/* The toolchain behind the table of gpu/target.h. What SPIR-V lacks is refused here, and by name. */
#include "backends/opencl/compiler.h"

#include "backends/clang/diagnostics.h"
#include "backends/gpu/device/protocol.cuh"
#include "backends/gpu/tuning.h"
#include "backends/opencl/spirv.h"
#include "backends/opencl/toolchain.h"
#include "base/error.h"

#include <stdlib.h>

extern const ek_embedded_file ek_opencl_headers[]; /* written by the build */

const ek_dialect ek_opencl_dialect = {
    .names = "threadIdx blockIdx blockDim gridDim dim3",
    .headers = ek_opencl_headers,
    .stack_limit = 32 << 10,
};

static ek_status identify(ek_digest *key, const ek_target *target) {
  *key = ek_digest_string(*key, target->arch);
  return ek_toolchain_identify(key);
}

static ek_status refuse(const ek_kernel_site *kernel, const char *reason) {
  return ek_error_set(EK_ERROR_COMPILE, "kernel '%s' (%s:%d) cannot be compiled for " EK_OPENCL_ARCH ", %s",
                      kernel->name, kernel->file, kernel->line, reason);
}

/* A mangled name has its own length before it, after those of any namespaces. */
static ek_status refuse_function(const ek_kernel_site *kernel, const char *mangled) {
  const char *const scope = strstr(mangled, "7ek_user");
  const char *const start = scope ? scope + strlen("7ek_user") : mangled + strcspn(mangled, "0123456789");
  char *name = NULL;
  const long length = strtol(start, &name, 10);
  ek_text reason = {0};
  ek_text_printf(&reason, "where there is no function '%.*s'.", length > 0 && length < 256 ? (int)length : 256,
                 length > 0 ? name : mangled);
  const ek_status status = refuse(kernel, ek_text_string(&reason));
  ek_text_free(&reason);
  return status;
}

static ek_status compile(ek_image *image, ek_text *log, const ek_target *target, const ek_kernel_site *kernel,
                         const ek_device_source *source) {
  if (strstr(source->text.data, "\n#include <device/stack.cuh>"))
    return refuse(kernel, "which has no recursion and no variable-length arrays. Use a loop, and an array of a "
                          "constant size or an ek_scratch view.");
  const ek_status status = ek_toolchain_compile(image, log, source, ek_opencl_headers, (unsigned)target->wave);
  if (status == EK_ERROR_COMPILE && strstr(ek_text_string(log), "FunctionPointers"))
    return refuse(kernel, "which has no pointers to functions. Use a switch.");
  if (status == EK_ERROR_COMPILE) return ek_clang_refuse(kernel, target, ek_text_string(log));
  const char *const missing = status ? NULL : ek_spirv_missing_function(image);
  return missing ? refuse_function(kernel, missing) : status;
}

static const ek_compiler compiler = {
    .dialect = &ek_opencl_dialect,
    .source_suffix = ".hip",
    .scratch_parameter = true,
    .identify = identify,
    .compile = compile,
};

/* A launch adds its description, a pointer to the scratch, and a pointer for each view, which is six words or more. */
size_t ek_opencl_argument_bytes(size_t parameter_bytes) {
  return (parameter_bytes - sizeof(ek_launch_) - 2 * sizeof(void *)) / 7 * 6;
}

bool ek_opencl_target(ek_target *target, const char *arch) {
  if (strcmp(arch, EK_OPENCL_ARCH) != 0) return false;
  *target = (ek_target){
      .compiler = &compiler,
      .heuristics = &ek_default_heuristics,
      .arch = EK_OPENCL_ARCH,
      .macros = "#define EK_LOCKSTEP_ 1\n#define __SPIRV__ 1",
      .image_suffix = ".spv",
      .warp = EK_WARP_,
      .wave = EK_WARP_,
      .max_block_threads = 1024,
      .max_block_threads_z = 1024,
      .max_blocks = {INT32_MAX / 1024, 65535, 65535},
      .max_argument_bytes = ek_opencl_argument_bytes(2048),
      .max_shared_bytes = 128 << 10,
      .max_static_bytes = 48 << 10,
  };
  return true;
}
