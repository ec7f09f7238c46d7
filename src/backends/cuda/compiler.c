/* NVRTC behind the table of gpu/target.h: its dialect, its options, and the limits of what it compiles for. */
#include "backends/cuda/compiler.h"

#include "backends/cuda/cubin.h"
#include "backends/cuda/diagnostics.h"
#include "backends/cuda/nvrtc.h"
#include "backends/gpu/device/protocol.cuh"
#include "backends/gpu/tuning.h"
#include "base/error.h"

#include <stdio.h>
#include <stdlib.h>

#define VECTORS(T) " " #T "1 " #T "2 " #T "3 " #T "4"
#define INTEGER_VECTORS(T) VECTORS(T) VECTORS(u##T)

extern const ek_embedded_file ek_cuda_headers[]; /* written by the build */

/* The names leave out NVRTC's built-in functions, which device/cplusplus_math.cuh hides. */
const ek_dialect ek_cuda_dialect = {
    .names = "threadIdx blockIdx blockDim gridDim warpSize dim3" INTEGER_VECTORS(char) INTEGER_VECTORS(short)
        INTEGER_VECTORS(int) INTEGER_VECTORS(long) INTEGER_VECTORS(longlong) VECTORS(float) VECTORS(double),
    .headers = ek_cuda_headers,
    .stack_limit = 512 << 10,
};

/* Each is given to the NVRTC releases that know it, counted as 100 * major + minor. */
static const struct {
  const char *text;
  int since;
} fixed_options[] = {
    {"--std=c++20", 0}, /* for designated initialisers */
    {"--device-as-default-execution-space", 0},
    {"--device-int128", 0},
    {"--generate-line-info", 0},
    {"--disable-warnings", 0}, /* the host compiler has given those that apply to C */
    {"--no-source-include", 1201},
    {"--minimal", 1204},
    {"--no-cache", 1209}, /* its own cache would double this one, and starts the driver */
};

enum { FIXED_OPTIONS = sizeof fixed_options / sizeof *fixed_options };

/* One run of NVRTC. */
typedef struct compilation {
  const ek_nvrtc *nvrtc;
  ek_nvrtc_program program;
  const ek_target *target;
  const ek_kernel_site *kernel;
  const ek_device_source *source;
} compilation;

static ek_status identify(ek_digest *key, const ek_target *target) {
  ek_digest build = 0;
  const ek_status status = ek_nvrtc_identify(&build);
  *key = ek_digest_bytes(*key, &build, sizeof build);
  *key = ek_digest_string(*key, target->arch);
  for (int i = 0; i < FIXED_OPTIONS; i++) *key = ek_digest_string(*key, fixed_options[i].text);
  return status;
}

static ek_nvrtc_result create_program(compilation *work) {
  size_t count = 0;
  while (ek_cuda_headers[count].name) count++;
  const char **names = (const char **)malloc(2 * count * sizeof *names);
  if (!names) return EK_NVRTC_OUT_OF_MEMORY;
  const char **texts = names + count;
  for (size_t i = 0; i < count; i++) names[i] = ek_cuda_headers[i].name, texts[i] = ek_cuda_headers[i].text;
  const ek_nvrtc_result result = work->nvrtc->nvrtcCreateProgram(&work->program, work->source->text.data,
                                                                 "einkorn-kernel", (int)count, texts, names);
  free((void *)names);
  return result;
}

static int is_cancelled(void *flag, void *reserved) {
  (void)reserved;
  return *(const atomic_bool *)flag;
}

static ek_nvrtc_result compile_program(const compilation *work) {
  const ek_nvrtc *const nvrtc = work->nvrtc;
  char architecture[sizeof "--gpu-architecture=" + sizeof work->target->arch];
  (void)snprintf(architecture, sizeof architecture, "--gpu-architecture=%s", work->target->arch);
  const ek_device_source *const source = work->source;
  const char *options[FIXED_OPTIONS + 3] = {architecture};
  int count = 1;
  if (source->fast_math) options[count++] = "--use_fast_math";
  options[count++] = source->contract ? "--fmad=true" : "--fmad=false"; /* which overrides that one */
  for (int i = 0; i < FIXED_OPTIONS; i++)
    if (100 * nvrtc->major + nvrtc->minor >= fixed_options[i].since) options[count++] = fixed_options[i].text;
  if (source->cancelled && nvrtc->nvrtcSetFlowCallback)
    (void)nvrtc->nvrtcSetFlowCallback(work->program, is_cancelled, (void *)source->cancelled);
  return nvrtc->nvrtcCompileProgram(work->program, count, options);
}

static bool is_virtual(const char *arch) { return ek_starts_with(arch, "compute_"); }

static ek_nvrtc_result take_image(ek_image *image, const compilation *work) {
  const ek_nvrtc *const nvrtc = work->nvrtc;
  const bool ptx = is_virtual(work->target->arch);
  const ek_nvrtc_result result = (ptx ? nvrtc->nvrtcGetPTXSize : nvrtc->nvrtcGetCUBINSize)(work->program, &image->size);
  if (result) return result;
  if (!image->size) return EK_NVRTC_INVALID_OPTION; /* an architecture such as lto_90 */
  image->data = malloc(image->size);
  if (!image->data) return EK_NVRTC_OUT_OF_MEMORY;
  return (ptx ? nvrtc->nvrtcGetPTX : nvrtc->nvrtcGetCUBIN)(work->program, image->data);
}

static void take_log(ek_text *log, const compilation *work) {
  size_t size = 0;
  if (!work->program || work->nvrtc->nvrtcGetProgramLogSize(work->program, &size)) return;
  char *const text = calloc(size + 1, 1);
  if (text && !work->nvrtc->nvrtcGetProgramLog(work->program, text)) ek_text_append(log, text, strlen(text));
  free(text);
}

static ek_status explain(ek_nvrtc_result result, const char *log, const compilation *work) {
  const ek_nvrtc *const nvrtc = work->nvrtc;
  const ek_kernel_site *const kernel = work->kernel;
  if (result == EK_NVRTC_OUT_OF_MEMORY)
    return ek_error_set(EK_ERROR_MEMORY, "there is no host memory to compile kernel '%s'.", kernel->name);
  ek_text reasons = {0};
  ek_explain_log(&reasons, log);
  ek_status status;
  if (result == EK_NVRTC_COMPILATION)
    status = ek_error_set(EK_ERROR_COMPILE, "kernel '%s' (%s:%d) cannot be compiled for a GPU.%s", kernel->name,
                          kernel->file, kernel->line, ek_text_string(&reasons));
  else
    status = ek_error_set(EK_ERROR_UNAVAILABLE,
                          "NVRTC %d.%d (%s) cannot compile for %s: %s.%s\nSet EINKORN_NVRTC to a complete installation "
                          "of a release that supports this architecture.",
                          nvrtc->major, nvrtc->minor, nvrtc->path, work->target->arch,
                          nvrtc->nvrtcGetErrorString(result), ek_text_string(&reasons));
  ek_text_free(&reasons);
  return status;
}

static ek_status compile(ek_image *image, ek_text *log, const ek_target *target, const ek_kernel_site *kernel,
                         const ek_device_source *source) {
  compilation work = {.target = target, .kernel = kernel, .source = source};
  ek_status status = ek_nvrtc_open(&work.nvrtc);
  if (status) return status;
  ek_nvrtc_result result = create_program(&work);
  if (!result) result = compile_program(&work);
  if (!result) result = take_image(image, &work);
  if (result) {
    take_log(log, &work);
    status = explain(result, ek_text_string(log), &work);
  }
  if (work.program) work.nvrtc->nvrtcDestroyProgram(&work.program);
  return status;
}

static const ek_compiler compiler = {
    .dialect = &ek_cuda_dialect,
    .source_suffix = ".cu",
    .identify = identify,
    .compile = compile,
    .spills = ek_cubin_spills,
};

ek_target ek_cuda_target(const char *arch) {
  ek_target target = {
      .compiler = &compiler,
      .heuristics = &ek_default_heuristics,
      .image_suffix = is_virtual(arch) ? ".ptx" : ".cubin",
      .warp = EK_WARP_,
      .max_block_threads = 1024,
      .max_block_threads_z = 64,
      .max_blocks = {INT32_MAX, 65535, 65535},
      .max_argument_bytes = 28 << 10, /* of the 32,764 that a kernel takes */
      .max_shared_bytes = 227 << 10,
      .max_static_bytes = 48 << 10,
  };
  memcpy(target.arch, arch, strnlen(arch, sizeof target.arch - 1));
  (void)snprintf(target.macros, sizeof target.macros, "#define __CUDA_ARCH__ %ld",
                 10 * strtol(arch + strcspn(arch, "0123456789"), NULL, 10) % 100000);
  return target;
}
