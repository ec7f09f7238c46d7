/* An NVRTC of the release in MOCK_NVRTC, or else in its file's name, or else 12. It compiles any source, for the
 * architectures of that release, into a line that says what was asked for. */
#include "backends/cuda/nvrtc.h"

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>

#pragma GCC diagnostic ignored "-Wunused-parameter"
#define DECLARE(result, name, ...) result name(__VA_ARGS__);
EK_NVRTC_FUNCTIONS(DECLARE)

enum { ARCH_COUNT = 7 };

static _Thread_local char image[64];
static const char here;

static int release(void) {
  Dl_info self;
  const char *const suffix = dladdr(&here, &self) ? strstr(self.dli_fname, ".so.") : NULL;
  const char *const named = getenv("MOCK_NVRTC") ? getenv("MOCK_NVRTC") : suffix ? suffix + strlen(".so.") : "12";
  return (int)strtol(named, NULL, 10);
}

static const int *archs(void) {
  static const int of_12[ARCH_COUNT] = {70, 75, 80, 86, 87, 89, 90}, of_13[ARCH_COUNT] = {75, 80, 86, 89, 90, 100, 120};
  return release() < 13 ? of_12 : of_13;
}

static ek_nvrtc_result give_image(char *to) {
  memcpy(to, image, sizeof image);
  return 0;
}

/* NOLINTBEGIN(misc-unused-parameters,readability-non-const-parameter) */
ek_nvrtc_result nvrtcVersion(int *major, int *minor) {
  *major = release(), *minor = 0;
  return 0;
}

ek_nvrtc_result nvrtcGetNumSupportedArchs(int *count) {
  *count = ARCH_COUNT;
  return 0;
}

ek_nvrtc_result nvrtcGetSupportedArchs(int *to) {
  memcpy(to, archs(), ARCH_COUNT * sizeof *to);
  return 0;
}

ek_nvrtc_result nvrtcCompileProgram(ek_nvrtc_program program, int count, const char *const *options) {
  const char *const arch = strchr(options[0], '=') + 1;
  (void)snprintf(image, sizeof image, "%s %s from NVRTC %d", arch, *arch == 's' ? "machine code" : "PTX", release());
  for (int k = 0; k < ARCH_COUNT; k++)
    if (archs()[k] == strtol(strchr(arch, '_') + 1, NULL, 10)) return 0;
  return EK_NVRTC_INVALID_OPTION;
}

ek_nvrtc_result nvrtcGetCUBINSize(ek_nvrtc_program program, size_t *size) {
  *size = *image == 's' ? sizeof image : 0;
  return 0;
}

ek_nvrtc_result nvrtcGetPTXSize(ek_nvrtc_program program, size_t *size) {
  *size = sizeof image;
  return 0;
}

ek_nvrtc_result nvrtcCreateProgram(ek_nvrtc_program *program, const char *source, const char *name, int count,
                                   const char *const *headers, const char *const *header_names) {
  return 0;
}

ek_nvrtc_result nvrtcGetCUBIN(ek_nvrtc_program program, char *to) { return give_image(to); }
ek_nvrtc_result nvrtcGetPTX(ek_nvrtc_program program, char *to) { return give_image(to); }
const char *nvrtcGetErrorString(ek_nvrtc_result result) { return ""; }
ek_nvrtc_result nvrtcDestroyProgram(ek_nvrtc_program *program) { return 0; }
ek_nvrtc_result nvrtcGetProgramLogSize(ek_nvrtc_program program, size_t *size) { return 1; }
ek_nvrtc_result nvrtcGetProgramLog(ek_nvrtc_program program, char *log) { return 1; }
/* NOLINTEND(misc-unused-parameters,readability-non-const-parameter) */
