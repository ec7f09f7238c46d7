/* A thread's floating-point mode: the rounding direction, flush-to-zero and denormals-are-zero, and which exceptions
 * trap. The exception flags are no part of it. Reading the mode takes a few cycles, where fegetenv takes about 100. */
#ifndef EK_BASE_FP_MODE_H
#define EK_BASE_FP_MODE_H

#include <stdint.h>

typedef uint64_t ek_fp_mode;

#if defined(__x86_64__)

/* The control bits of MXCSR, and above them the x87 control word, which governs long double. */
enum { EK_MXCSR_FLAGS = 0x3F };

static inline ek_fp_mode ek_fp_mode_get(void) {
  uint32_t sse;
  uint16_t x87;
  __asm__ volatile("stmxcsr %0; fnstcw %1" : "=m"(sse), "=m"(x87));
  return (uint64_t)x87 << 32 | (sse & ~(uint32_t)EK_MXCSR_FLAGS);
}

/* The x87 flags are cleared, because an old one would trap as soon as its exception was unmasked. */
static inline void ek_fp_mode_set(ek_fp_mode mode) {
  uint32_t sse;
  __asm__ volatile("stmxcsr %0" : "=m"(sse));
  sse = (sse & EK_MXCSR_FLAGS) | (uint32_t)mode;
  const uint16_t x87 = (uint16_t)(mode >> 32);
  __asm__ volatile("ldmxcsr %0; fnclex; fldcw %1" : : "m"(sse), "m"(x87) : "memory");
}

#elif defined(__aarch64__)

static inline ek_fp_mode ek_fp_mode_get(void) {
  uint64_t fpcr;
  __asm__ volatile("mrs %0, fpcr" : "=r"(fpcr));
  return fpcr;
}

static inline void ek_fp_mode_set(ek_fp_mode mode) { __asm__ volatile("msr fpcr, %0" : : "r"(mode) : "memory"); }

#else /* Standard C offers only the rounding direction. */

#include <fenv.h>

static inline ek_fp_mode ek_fp_mode_get(void) { return (ek_fp_mode)fegetround(); }
static inline void ek_fp_mode_set(ek_fp_mode mode) { (void)fesetround((int)mode); }

#endif

/* Puts this thread in `mode`, and returns the mode that it had. The slow write is skipped if they are the same. */
static inline ek_fp_mode ek_fp_mode_swap(ek_fp_mode mode) {
  const ek_fp_mode previous = ek_fp_mode_get();
  if (previous != mode) ek_fp_mode_set(mode);
  return previous;
}

#endif
