/* What the front end reads before a unit's regions: the C library as far as a device has it, and Einkorn's own headers.
 * The user's declarations hide these, so a name is taken only if it is a macro. */

/* No host compiler that Einkorn supports has these, so a condition on one needs no import. */
#undef _WIN32
#undef _WIN64
#undef _MSC_VER
#undef __APPLE__
#undef __CUDACC__
#undef __HIPCC__
#define __linux__ 1
#define __STDC__ 1

/* Each target defines one of these, and a condition may test the others. */
#ifndef __CUDA_ARCH__
#undef __CUDA_ARCH__
#endif
#ifndef __AMDGCN__
#undef __AMDGCN__
#endif
#ifndef __SPIRV__
#undef __SPIRV__
#endif

/* The markers. A launch fills each global before its kernel starts. */
#define EK_IMPORT(...)
#define EK_KERNELS_INCLUDE(path)
#define EK_KERNELS_INCLUDE_FROM_PATH(path)

#include <float.h>
#include <limits.h>
#include <math.h>
#include <stdint.h>

#include <einkorn/kernel/language.h>

#ifdef __cplusplus
#define EK_AS_CPLUSPLUS_ 1
#define EK_GLOBAL(T, name) __shared__ T name;
#else
#define EK_AS_CPLUSPLUS_ 0
#define EK_GLOBAL(T, name) __attribute__((ek_global)) T name;

#include <stddef.h>

#include <builtins.h>
#include <complex_arithmetic.h>
#include <stdlib.h>

void ek_assertion_failed_(const char *text, const char *file, int line, const char *function);
#endif

#include <einkorn/kernel/kernel.h>
