/* A program built with these headers runs with any later library of the same major version. Members named ek_reserved_
 * are room for that, so start a struct from zeros. A struct without them never grows.
 *
 * Macros that a program may define before it includes any of these headers:
 *
 *   EK_CHECK           ek_at and the containers check their indices
 *   EK_OPENMP_SIMD     the compiler has -fopenmp-simd; pkg-config and CMake set both
 *   EK_VECTOR          vector maths, and loops for wider vectors; einkorn-vector sets it, with the flags that it needs
 *   EK_BY_NAME         a program keeps the host code of all its kernels, for ek_kernel_launch
 *   EK_NO_EMBED        regions leave their source out of the binary, which then runs only on the CPU
 *   EK_ALLOW_LTO       no warning for regions under -flto: their source does not change before they are linked
 *   EK_KEEP_PEDANTIC   a kernel does not turn off GCC's -pedantic, so a view for an ek_in needs ek_const */
#ifndef EK_API_H
#define EK_API_H

/* The version of these headers. */
#define EK_VERSION_MAJOR 1
#define EK_VERSION_MINOR 1
#define EK_VERSION_PATCH 0

/* Marks the library's exported functions. It is of no use in a program. */
#define EK_API __attribute__((visibility("default")))

#ifdef __cplusplus
#define EK_C_BEGIN_ extern "C" {
#define EK_C_END_ }
#else
#define EK_C_BEGIN_
#define EK_C_END_
#endif

#endif
