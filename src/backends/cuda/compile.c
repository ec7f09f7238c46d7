/* A CUBIN is a function of its key alone: the source, the embedded headers, the options and the build of NVRTC. */
#include "backends/cuda/compile.h"

#include "backends/cuda/diagnostics.h"
#include "backends/cuda/nvrtc.h"
#include "backends/gpu/cache.h"
#include "base/error.h"
#include "base/settings.h"
#include "frontend/embedded.h"
#include "frontend/headers.h"

#include <limits.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>

/* Each is given to the NVRTC releases that know it, counted as 100 * major + minor. */
static const struct {
  const char *text;
  int since;
} fixed_options[] = {
    {"--std=c++20", 0}, /* for designated initialisers */
    {"--device-as-default-execution-space", 0},
    {"--generate-line-info", 0},
    {"--disable-warnings", 0}, /* the host compiler has given those that apply to C */
    {"--no-source-include", 1201},
    {"--minimal", 1204},
    {"--no-cache", 1209}, /* its own cache would double this one, and starts the driver */
};

/* The prelude has what these declare, so a device header may include them as it does on the host. */
static const char *const standard_headers[] = {"assert.h",   "float.h",   "limits.h", "math.h",
                                               "stdalign.h", "stdbool.h", "stddef.h", "stdint.h",
                                               "stdio.h",    "stdlib.h",  "string.h"};

enum {
  FIXED_OPTIONS = sizeof fixed_options / sizeof *fixed_options,
  STANDARD_HEADERS = sizeof standard_headers / sizeof *standard_headers
};

typedef struct job {
  const ek_kernel_site *kernel;
  const char *arch;
  ek_text source;
  ek_digest key;
} job;

static ek_status run_out_of_memory(const job *work) {
  return ek_error_set(EK_ERROR_MEMORY, "Out of host memory while compiling kernel '%s'.", work->kernel->name);
}

/* The regions stand inside namespace ek_c, whose names hide the built-in ones. A name in a function-like macro of a
 * condition is beyond the scanner, so diagnostic 193 refuses one that is undefined. */
static ek_status assemble(job *work, const char *defines, const char *entry) {
  ek_text code = {0};
  ek_text_printf(&code, "namespace ek_c::ek_user {\n#pragma nv_diag_error 193\n");
  ek_status status = ek_unit_translate(&code, work->kernel);
  ek_text_printf(&code, "#pragma nv_diag_default 193\n}\n#line 1 \"einkorn-entry\"\n%s\n", entry);

  ek_text_printf(&work->source, "%s\n#define EK_ON_DEVICE 1\n", defines);
  ek_text_printf(&work->source, "#define EK_HOST_CPLUSPLUS_ %d\n", ek_unit_is_cplusplus(work->kernel));
  ek_text_printf(&work->source, "#include <device/c_prelude.cuh>\n#include <einkorn/kernel/kernel.h>\n");
  ek_headers_include(&work->source, ek_text_string(&code));
  ek_text_append(&work->source, ek_text_string(&code), code.length);
  if (!status && (code.failed || work->source.failed)) status = run_out_of_memory(work);
  ek_text_free(&code);
  return status;
}

static ek_digest fixed_digest;

static void digest_fixed_inputs(void) {
  fixed_digest = EK_DIGEST_START;
  for (const ek_embedded_file *file = ek_embedded_files; file->name; file++)
    fixed_digest = ek_digest_string(ek_digest_string(fixed_digest, file->name), file->text);
  for (int i = 0; i < FIXED_OPTIONS; i++) fixed_digest = ek_digest_string(fixed_digest, fixed_options[i].text);
}

static const char *fma_option(void) { return ek_config.fma ? "--fmad=true" : "--fmad=false"; }

static ek_status make_key(job *work) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  ek_digest identity;
  const ek_status status = ek_nvrtc_identify(&identity);
  if (status) return status;
  pthread_once(&once, digest_fixed_inputs);
  ek_digest key = ek_digest_bytes(fixed_digest, &identity, sizeof identity);
  key = ek_digest_string(ek_digest_string(key, work->arch), fma_option());
  work->key = ek_digest_string(key, work->source.data);
  return EK_OK;
}

/* Writes "<kernel>-<key><ending>" in the folder of the setting 'dump-dir', if there is one. */
static void dump(const job *work, const char *ending, const void *bytes, size_t size) {
  if (!*ek_config.dump_dir) return;
  char path[PATH_MAX];
  const int length =
      snprintf(path, sizeof path, "%s/%s-%08x%s", ek_config.dump_dir, work->kernel->name, (unsigned)work->key, ending);
  (void)mkdir(ek_config.dump_dir, S_IRWXU | S_IRWXG | S_IRWXO);
  FILE *file = length < PATH_MAX ? fopen(path, "we") : NULL;
  const bool written = file && fwrite(bytes, 1, size, file) == size;
  if (!file || fclose(file) != 0 || !written) ek_warn("cannot write %s, which the setting 'dump-dir' asks for.", path);
}

static ek_nvrtc_result create_program(ek_nvrtc_program *program, const ek_nvrtc *nvrtc, const job *work) {
  size_t embedded = 0;
  while (ek_embedded_files[embedded].name) embedded++;
  const size_t count = embedded + STANDARD_HEADERS;
  const char **names = (const char **)malloc(2 * count * sizeof *names);
  if (!names) return EK_NVRTC_OUT_OF_MEMORY;
  const char **texts = names + count;
  for (size_t i = 0; i < count; i++) {
    names[i] = i < embedded ? ek_embedded_files[i].name : standard_headers[i - embedded];
    texts[i] = i < embedded ? ek_embedded_files[i].text : "";
  }
  const ek_nvrtc_result result =
      nvrtc->nvrtcCreateProgram(program, work->source.data, "einkorn-kernel", (int)count, texts, names);
  free((void *)names);
  return result;
}

static ek_nvrtc_result compile_program(ek_nvrtc_program program, const ek_nvrtc *nvrtc, const job *work) {
  char architecture[64];
  (void)snprintf(architecture, sizeof architecture, "--gpu-architecture=%s", work->arch);
  const char *options[FIXED_OPTIONS + 2] = {architecture, fma_option()};
  int count = 2;
  for (int i = 0; i < FIXED_OPTIONS; i++)
    if (100 * nvrtc->major + nvrtc->minor >= fixed_options[i].since) options[count++] = fixed_options[i].text;
  return nvrtc->nvrtcCompileProgram(program, count, options);
}

static ek_nvrtc_result take_image(ek_cubin *cubin, ek_nvrtc_program program, const ek_nvrtc *nvrtc) {
  const ek_nvrtc_result result = nvrtc->nvrtcGetCUBINSize(program, &cubin->size);
  if (result) return result;
  if (!cubin->size) return EK_NVRTC_INVALID_OPTION; /* a virtual architecture, such as compute_90 */
  cubin->image = malloc(cubin->size);
  return cubin->image ? nvrtc->nvrtcGetCUBIN(program, cubin->image) : EK_NVRTC_OUT_OF_MEMORY;
}

static ek_status explain(ek_nvrtc_result result, ek_nvrtc_program program, const ek_nvrtc *nvrtc, const job *work) {
  if (result == EK_NVRTC_OUT_OF_MEMORY) return run_out_of_memory(work);
  size_t size = 0;
  char *log = program && !nvrtc->nvrtcGetProgramLogSize(program, &size) ? calloc(size + 1, 1) : NULL;
  if (log && !nvrtc->nvrtcGetProgramLog(program, log)) dump(work, ".log", log, strlen(log));
  ek_text reasons = {0};
  ek_explain_log(&reasons, log ? log : "");

  ek_status status;
  if (result == EK_NVRTC_COMPILATION)
    status = ek_error_set(EK_ERROR_COMPILE, "kernel '%s' (%s:%d) cannot be compiled for a GPU.%s", work->kernel->name,
                          work->kernel->file, work->kernel->line, ek_text_string(&reasons));
  else
    status = ek_error_set(EK_ERROR_UNAVAILABLE,
                          "NVRTC %d.%d (%s) cannot compile for %s: %s.%s\nSet EINKORN_NVRTC to a complete installation "
                          "of a release that supports this architecture.",
                          nvrtc->major, nvrtc->minor, nvrtc->path, work->arch, nvrtc->nvrtcGetErrorString(result),
                          ek_text_string(&reasons));
  ek_text_free(&reasons);
  free(log);
  return status;
}

static ek_status compile(ek_cubin *cubin, const job *work) {
  const ek_nvrtc *nvrtc;
  ek_status status = ek_nvrtc_open(&nvrtc);
  if (status) return status;
  ek_nvrtc_program program = NULL;
  ek_nvrtc_result result = create_program(&program, nvrtc, work);
  if (!result) result = compile_program(program, nvrtc, work);
  if (!result) result = take_image(cubin, program, nvrtc);
  if (result)
    status = explain(result, program, nvrtc, work);
  else
    ek_cache_store(work->key, cubin->image, cubin->size);
  if (program) nvrtc->nvrtcDestroyProgram(&program);
  return status;
}

ek_status ek_cuda_compile(ek_cubin *out, const ek_kernel_site *kernel, const char *defines, const char *entry,
                          const char *arch) {
  job work = {.kernel = kernel, .arch = arch};
  ek_cubin cubin = {0};
  ek_status status = assemble(&work, defines, entry);
  if (!status) status = make_key(&work);
  if (!status) {
    dump(&work, ".cu", work.source.data, work.source.length);
    cubin.image = ek_cache_load(&cubin.size, work.key);
    cubin.cached = cubin.image != NULL;
    if (!cubin.cached) status = compile(&cubin, &work);
  }
  if (status) {
    free(cubin.image);
  } else {
    dump(&work, ".cubin", cubin.image, cubin.size);
    *out = cubin;
  }
  ek_text_free(&work.source);
  return status;
}

ek_status ek_nvrtc_probe(ek_text *description) {
  const ek_nvrtc *nvrtc;
  const ek_status status = ek_nvrtc_open(&nvrtc);
  if (!status) ek_text_printf(description, "NVRTC %d.%d (%s)", nvrtc->major, nvrtc->minor, nvrtc->path);
  return status;
}
