/* The clock by which the host decides how to run a launch. It is cheap, with two to four ticks a nanosecond. */
#ifndef EK_BACKENDS_HOST_TICKS_H
#define EK_BACKENDS_HOST_TICKS_H

#include <einkorn/exec.h>
#include <stdint.h>

/* Work is light if it takes less than this, about 1.5 microseconds: waking other threads would then cost more. */
enum { EK_LIGHT_TICKS = 4000 };

/* Returns the time since *mark, and moves the mark to now. */
static inline float ek_ticks_since(uint64_t *mark) {
#ifdef __x86_64__
  const uint64_t now = __builtin_ia32_rdtsc();
#else
  const uint64_t now = (uint64_t)(ek_seconds() * 3e9);
#endif
  const int64_t ticks = (int64_t)(now - *mark);
  *mark = now;
  return (float)ticks;
}

#endif
