/* What the host compiler is told about a loop so that it vectorises.
 *
 * GCC takes OpenMP's simd directive, which needs -fopenmp-simd and no run-time library. Clang would take that directive
 * as licence to share a body's local arrays among lanes, so it gets its own hint, which keeps the dependence checks. */
#ifndef EK_HOST_SIMD_H
#define EK_HOST_SIMD_H

#include <einkorn/kernel/preprocessor.h>

#if defined(__clang__) && !defined(EK_CHECKER_)
/* Many bodies cannot be vectorised, and that is no fault. The remark comes too late to be silenced loop by loop. */
#pragma clang diagnostic ignored "-Wpass-failed"
#define EK_HINT_INDEPENDENT_(...) _Pragma("clang loop vectorize(enable)")
#define EK_HINT_REDUCTION_(op, x) _Pragma("clang loop vectorize(enable)")
#define EK_HINT_LANES_
#elif (defined(EK_OPENMP_SIMD) || defined(_OPENMP)) && !defined(EK_CHECKER_)
#define EK_HINT_INDEPENDENT_(...) _Pragma("omp simd")
#define EK_HINT_REDUCTION_(op, x) EK_PRAGMA_(omp simd reduction(op : x))
#define EK_HINT_LANES_ _Pragma("omp simd")
#else
#define EK_HINT_INDEPENDENT_(...)
#define EK_HINT_REDUCTION_(op, x)
#define EK_HINT_LANES_
#endif

/* That hint lets the order of a team's sum follow the width of the vectors, which einkorn-vector chooses at run
 * time. */
#ifdef EK_VECTOR
#undef EK_HINT_REDUCTION_
#define EK_HINT_REDUCTION_(op, x)
#endif

/* Under einkorn-vector a kernel's helpers are inlined too, so that they get its instructions and vectorise with it.
 *
 * The loops for wider vectors have fused multiply-adds. Where the file's own flags have none, they must not contract
 * a * b + c, or results would depend on the CPU. GCC 12.1 and 12.2 fuse a complex product when they vectorise
 * straight-line code, whatever they are told of contraction. */
#if !defined(EK_VECTOR) || !defined(__OPTIMIZE__)
#define EK_WHOLE_LOOP_
#else
#if defined(__clang__) && defined(__x86_64__) && !defined(__FMA__)
#pragma STDC FP_CONTRACT OFF
#endif
#if defined(__clang__) || !defined(__x86_64__) || defined(__FMA__)
#define EK_UNFUSED_
#else
#define EK_UNFUSED_ , __optimize__("fp-contract=off")
#endif
#if __GNUC__ == 12 && __GNUC_MINOR__ < 3
#define EK_WHOLE_LOOP_ __attribute__((__flatten__ EK_UNFUSED_, __optimize__("no-tree-slp-vectorize")))
#else
#define EK_WHOLE_LOOP_ __attribute__((__flatten__ EK_UNFUSED_))
#endif
#endif

/* The attributes of the loops for wider vectors, where the file's own flags do not already ask for those. The library
 * checks for the same features before it calls one. */
#if defined(EK_VECTOR) && defined(__OPTIMIZE__) && defined(__x86_64__) && !defined(EK_CHECKER_)
#ifndef __AVX2__
#define EK_FOR_AVX2_ __attribute__((__target__("avx2,fma,bmi,bmi2,popcnt")))
#endif
#ifndef __AVX512F__
#define EK_FOR_AVX512_ \
  __attribute__((__target__("avx2,fma,bmi,bmi2,popcnt,avx512f,avx512cd,avx512dq,avx512bw,avx512vl")))
#endif
#endif

#endif
