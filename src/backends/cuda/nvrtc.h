/* NVRTC, found and opened at run time. Its few functions are declared here, so the library builds without the CUDA
 * toolkit; tests/frontend/test_nvrtc.c holds them against the real header. Errors are set, not raised. */
#ifndef EK_BACKENDS_CUDA_NVRTC_H
#define EK_BACKENDS_CUDA_NVRTC_H

#include "base/digest.h"
#include "base/text.h"

#include <einkorn/kernel/status.h>

/* These have the types of nvrtcResult and nvrtcProgram. */
typedef unsigned ek_nvrtc_result;
typedef struct _nvrtcProgram *ek_nvrtc_program; // NOLINT(bugprone-reserved-identifier)

enum { EK_NVRTC_SUCCESS = 0, EK_NVRTC_OUT_OF_MEMORY = 1, EK_NVRTC_INVALID_OPTION = 5, EK_NVRTC_COMPILATION = 6 };

/* X(result, name, parameters...) */
#define EK_NVRTC_FUNCTIONS(X)                                                                                        \
  X(ek_nvrtc_result, nvrtcVersion, int *major, int *minor)                                                           \
  X(ek_nvrtc_result, nvrtcGetNumSupportedArchs, int *count)                                                          \
  X(ek_nvrtc_result, nvrtcGetSupportedArchs, int *archs)                                                             \
  X(const char *, nvrtcGetErrorString, ek_nvrtc_result result)                                                       \
  X(ek_nvrtc_result, nvrtcCreateProgram, ek_nvrtc_program *program, const char *source, const char *name, int count, \
    const char *const *headers, const char *const *header_names)                                                     \
  X(ek_nvrtc_result, nvrtcDestroyProgram, ek_nvrtc_program *program)                                                 \
  X(ek_nvrtc_result, nvrtcCompileProgram, ek_nvrtc_program program, int count, const char *const *options)           \
  X(ek_nvrtc_result, nvrtcGetProgramLogSize, ek_nvrtc_program program, size_t *size)                                 \
  X(ek_nvrtc_result, nvrtcGetProgramLog, ek_nvrtc_program program, char *log)                                        \
  X(ek_nvrtc_result, nvrtcGetPTXSize, ek_nvrtc_program program, size_t *size)                                        \
  X(ek_nvrtc_result, nvrtcGetPTX, ek_nvrtc_program program, char *image)                                             \
  X(ek_nvrtc_result, nvrtcGetCUBINSize, ek_nvrtc_program program, size_t *size)                                      \
  X(ek_nvrtc_result, nvrtcGetCUBIN, ek_nvrtc_program program, char *image)

typedef struct ek_nvrtc {
#define EK_NVRTC_MEMBER(result, name, ...) result (*name)(__VA_ARGS__);
  EK_NVRTC_FUNCTIONS(EK_NVRTC_MEMBER)
#undef EK_NVRTC_MEMBER
  /* NULL before NVRTC 12.8. */
  ek_nvrtc_result (*nvrtcSetFlowCallback)(ek_nvrtc_program program, int (*cancels)(void *, void *), void *payload);
  int major, minor;
  const char *path;
} ek_nvrtc;

/* Chooses the first library, of those that the setting allows, whose code a driver for that major release of CUDA can
 * load. It prefers one that compiles for the oldest GPU, given as 70 for sm_70. Until this is called, the functions
 * below take the first library that they find. */
ek_status ek_nvrtc_choose(int driver_major, int oldest_capability);

/* After ek_nvrtc_choose: names the best architecture to compile for, such as "sm_90", or "compute_90" for PTX. */
ek_status ek_nvrtc_arch_for(char *arch, size_t size, int capability, bool integrated);

/* Tells the library from any other build of NVRTC, usually without loading it. Copies of one build, on any machine,
 * have one identity. */
ek_status ek_nvrtc_identify(ek_digest *identity);

/* Loads the library, for the rest of the process. */
ek_status ek_nvrtc_open(const ek_nvrtc **nvrtc);

/* Loads it too, and appends its version and path. */
ek_status ek_nvrtc_probe(ek_text *description);

#endif
