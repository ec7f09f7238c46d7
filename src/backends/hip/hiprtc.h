/* hiprtc, found and opened at run time. Its few functions are declared here, so the library builds without ROCm;
 * tests/vendors/test_vendor_headers.sh holds them against the real header. Errors are set, not raised. */
#ifndef EK_BACKENDS_HIP_HIPRTC_H
#define EK_BACKENDS_HIP_HIPRTC_H

#include "base/digest.h"
#include "base/text.h"

#include <einkorn/kernel/status.h>

/* These have the types of hiprtcResult and hiprtcProgram. */
typedef unsigned ek_hiprtc_result;
typedef struct _hiprtcProgram *ek_hiprtc_program; // NOLINT(bugprone-reserved-identifier)

enum { EK_HIPRTC_ERROR_OUT_OF_MEMORY = 1, EK_HIPRTC_ERROR_COMPILATION = 6 };

/* X(result, name, parameters). ROCm 7 adds a const to the two lists of strings. */
/* clang-format off */
#define EK_HIPRTC_FUNCTIONS(X)                                                                            \
  X(const char *, hiprtcGetErrorString, (ek_hiprtc_result))                                               \
  X(ek_hiprtc_result, hiprtcCreateProgram,                                                                \
    (ek_hiprtc_program *, const char *, const char *, int, ek_hiprtc_strings, ek_hiprtc_strings))         \
  X(ek_hiprtc_result, hiprtcDestroyProgram, (ek_hiprtc_program *))                                        \
  X(ek_hiprtc_result, hiprtcCompileProgram, (ek_hiprtc_program, int, ek_hiprtc_strings))                  \
  X(ek_hiprtc_result, hiprtcGetProgramLogSize, (ek_hiprtc_program, size_t *))                             \
  X(ek_hiprtc_result, hiprtcGetProgramLog, (ek_hiprtc_program, char *))                                   \
  X(ek_hiprtc_result, hiprtcGetCodeSize, (ek_hiprtc_program, size_t *))                                   \
  X(ek_hiprtc_result, hiprtcGetCode, (ek_hiprtc_program, char *))
/* clang-format on */
typedef const char **ek_hiprtc_strings;

typedef struct ek_hiprtc {
#define EK_HIPRTC_MEMBER(result, name, parameters) result(*name) parameters;
  EK_HIPRTC_FUNCTIONS(EK_HIPRTC_MEMBER)
#undef EK_HIPRTC_MEMBER
  const char *path;
  void *comgr; /* the library that does the compiling, or NULL if it is not beside this one */
} ek_hiprtc;

/* From now on the search starts in this folder, which is the runtime's, so that the two are of one release. */
void ek_hiprtc_prefer(const char *folder, size_t length);

/* Tells the library and the compiler behind it from any other build, usually without loading them. */
ek_status ek_hiprtc_identify(ek_digest *identity);

/* Loads the library, for the rest of the process. */
ek_status ek_hiprtc_open(const ek_hiprtc **hiprtc);

/* False if its compiler does not know the architecture, on which a compilation would crash. */
bool ek_hiprtc_may_know(const ek_hiprtc *hiprtc, const char *arch);

/* Loads it too, and appends its path. */
ek_status ek_hiprtc_probe(ek_text *description);

#endif
