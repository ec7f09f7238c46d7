/* hiprtc behind the table of gpu/target.h: its dialect, its options, and the limits of what it compiles for. */
#include "backends/hip/compiler.h"

#include "backends/clang/diagnostics.h"
#include "backends/gpu/device/protocol.cuh"
#include "backends/gpu/tuning.h"
#include "backends/hip/hiprtc.h"
#include "base/error.h"

#include <stdio.h>
#include <stdlib.h>

extern const ek_embedded_file ek_hip_headers[]; /* written by the build */

const ek_dialect ek_hip_dialect = {
    .names = "threadIdx blockIdx blockDim gridDim dim3",
    .headers = ek_hip_headers,
    .stack_limit = 112 << 10, /* of the 128K that the hardware can address for a lane */
};

static const char *const fixed_options[] = {
    "-std=c++20",           "-O3", "-fno-strict-aliasing", /* the device loops reach the arguments by their offsets */
    "-Wno-c++11-narrowing", "-w", /* the host compiler has given the warnings that apply to C */
};

enum { FIXED_OPTIONS = sizeof fixed_options / sizeof *fixed_options };

/* One run of hiprtc. */
typedef struct compilation {
  const ek_hiprtc *hiprtc;
  ek_hiprtc_program program;
  const ek_target *target;
  const ek_device_source *source;
} compilation;

static ek_status identify(ek_digest *key, const ek_target *target) {
  ek_digest build = 0;
  const ek_status status = ek_hiprtc_identify(&build);
  *key = ek_digest_bytes(*key, &build, sizeof build);
  *key = ek_digest_string(*key, target->arch);
  for (int i = 0; i < FIXED_OPTIONS; i++) *key = ek_digest_string(*key, fixed_options[i]);
  return status;
}

/* hiprtc puts a header of its own before every source, which is slow to read and has other types for <stdint.h>. Only
 * ROCm 6.3 and later have an option against that, so an empty header takes its name. */
static ek_hiprtc_result create_program(compilation *work) {
  size_t count = 1;
  while (ek_hip_headers[count - 1].name) count++;
  const char **names = (const char **)malloc(2 * count * sizeof *names);
  if (!names) return EK_HIPRTC_ERROR_OUT_OF_MEMORY;
  const char **texts = names + count;
  names[0] = "hiprtc_runtime.h", texts[0] = "\n";
  for (size_t i = 1; i < count; i++) names[i] = ek_hip_headers[i - 1].name, texts[i] = ek_hip_headers[i - 1].text;
  const ek_hiprtc_result result = work->hiprtc->hiprtcCreateProgram(&work->program, work->source->text.data,
                                                                    "einkorn-kernel", (int)count, texts, names);
  free((void *)names);
  return result;
}

static ek_hiprtc_result compile_program(const compilation *work) {
  char architecture[sizeof "--offload-arch=" + sizeof work->target->arch];
  (void)snprintf(architecture, sizeof architecture, "--offload-arch=%s", work->target->arch);
  const char *options[FIXED_OPTIONS + 5] = {architecture, work->target->wave == 64 ? "-DEK_WAVE_=64" : "-DEK_WAVE_=32",
                                            work->source->contract ? "-ffp-contract=on" : "-ffp-contract=off"};
  int count = 3;
  for (int i = 0; i < FIXED_OPTIONS; i++) options[count++] = fixed_options[i];
  if (work->source->fast_math) {
    options[count++] = "-fno-hip-fp32-correctly-rounded-divide-sqrt";
    options[count++] = "-fgpu-flush-denormals-to-zero";
  }
  return work->hiprtc->hiprtcCompileProgram(work->program, count, options);
}

static ek_hiprtc_result take_image(ek_image *image, const compilation *work) {
  const ek_hiprtc_result result = work->hiprtc->hiprtcGetCodeSize(work->program, &image->size);
  if (result) return result;
  image->data = malloc(image->size);
  return image->data ? work->hiprtc->hiprtcGetCode(work->program, image->data) : EK_HIPRTC_ERROR_OUT_OF_MEMORY;
}

static void take_log(ek_text *log, const compilation *work) {
  size_t size = 0;
  if (!work->program || work->hiprtc->hiprtcGetProgramLogSize(work->program, &size)) return;
  char *const text = calloc(size + 1, 1);
  if (text && !work->hiprtc->hiprtcGetProgramLog(work->program, text)) ek_text_append(log, text, strlen(text));
  free(text);
}

static ek_status refuse_target(const compilation *work, const char *reason) {
  return ek_error_set(EK_ERROR_UNAVAILABLE,
                      "hiprtc (%s) cannot compile for %s: %.500s\nSet EINKORN_HIPRTC to a complete installation of a "
                      "release that supports this architecture.",
                      work->hiprtc->path, work->target->arch, reason);
}

static ek_status explain(ek_hiprtc_result result, const char *log, const ek_kernel_site *kernel,
                         const compilation *work) {
  if (result == EK_HIPRTC_ERROR_OUT_OF_MEMORY)
    return ek_error_set(EK_ERROR_MEMORY, "there is no host memory to compile kernel '%s'.", kernel->name);
  if (result == EK_HIPRTC_ERROR_COMPILATION && strstr(log, "error: "))
    return ek_clang_refuse(kernel, work->target, log);
  return refuse_target(work, *log ? log : work->hiprtc->hiprtcGetErrorString(result));
}

static ek_status compile(ek_image *image, ek_text *log, const ek_target *target, const ek_kernel_site *kernel,
                         const ek_device_source *source) {
  compilation work = {.target = target, .source = source};
  ek_status status = ek_hiprtc_open(&work.hiprtc);
  if (status) return status;
  if (!ek_hiprtc_may_know(work.hiprtc, target->arch)) return refuse_target(&work, "it knows no such GPU.");
  ek_hiprtc_result result = create_program(&work);
  if (!result) result = compile_program(&work);
  if (!result) result = take_image(image, &work);
  if (result) {
    take_log(log, &work);
    status = explain(result, ek_text_string(log), kernel, &work);
  }
  if (work.program) work.hiprtc->hiprtcDestroyProgram(&work.program);
  return status;
}

static const ek_compiler compiler = {
    .dialect = &ek_hip_dialect,
    .source_suffix = ".hip",
    .identify = identify,
    .compile = compile,
};

/* The name is "gfx", the major version in decimal, and two hexadecimal digits. Features may follow, as in
 * "gfx90a:xnack-". */
bool ek_hip_target(ek_target *target, const char *arch) {
  if (strncmp(arch, "gfx", strlen("gfx")) != 0) return false;
  *target = (ek_target){
      .compiler = &compiler,
      .heuristics = &ek_default_heuristics,
      .macros = "#define EK_LOCKSTEP_ 1\n#define __AMDGCN__ 1",
      .image_suffix = ".hsaco",
      .warp = EK_WARP_,
      .wave = arch[strlen("gfx")] == '1' ? 32 : 64,
      .max_block_threads = 1024,
      .max_block_threads_z = 1024,
      .max_blocks = {UINT32_MAX / 1024, 65535, 65535}, /* an axis has fewer than 2^32 threads */
      .max_argument_bytes = 28 << 10,                  /* as CUDA's; the runtime has no limit of its own below 256K */
      .max_shared_bytes = 64 << 10,
      .max_static_bytes = 48 << 10,
      .max_recursion_bytes = 5 << 10, /* see reserve_stack in driver.c */
  };
  memcpy(target->arch, arch, strnlen(arch, sizeof target->arch - 1));
  return true;
}
