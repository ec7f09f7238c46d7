/* Host memory for users' types, which may be aligned as SIMD vectors or cache lines are. */
#ifndef EK_BASE_ALIGNED_H
#define EK_BASE_ALIGNED_H

#include <einkorn/kernel/types.h>
#include <stdlib.h>

/* Exactly `size` bytes, so that a sanitizer sees an overrun, or NULL. They start on a cache line, and suit any type
 * that fits in them and is aligned to at most EK_MAX_ALIGNMENT_. free() frees them. */
static inline void *ek_allocate_aligned(size_t size) {
  size_t alignment = EK_MAX_ALIGNMENT_;
  while (alignment > 64 && alignment > size) alignment /= 2;
  void *memory = NULL;
  return posix_memalign(&memory, alignment, size ? size : 1) ? NULL : memory;
}

#endif
