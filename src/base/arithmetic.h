/* Small integer arithmetic that cannot overflow on the way to a result that fits. */
#ifndef EK_BASE_ARITHMETIC_H
#define EK_BASE_ARITHMETIC_H

#include <einkorn/kernel/types.h>

static inline ek_index ek_min_index(ek_index a, ek_index b) { return a < b ? a : b; }
static inline ek_index ek_max_index(ek_index a, ek_index b) { return a > b ? a : b; }
static inline size_t ek_min_size(size_t a, size_t b) { return a < b ? a : b; }
static inline size_t ek_max_size(size_t a, size_t b) { return a > b ? a : b; }
static inline ek_index ek_clamp_index(ek_index x, ek_index low, ek_index high) {
  return ek_max_index(low, ek_min_index(x, high));
}

/* For count >= 0 and size > 0. */
static inline ek_index ek_divide_up(ek_index count, ek_index size) { return count / size + (count % size != 0); }

/* `multiple` is a power of two. */
static inline size_t ek_round_up(size_t size, size_t multiple) { return (size + multiple - 1) & ~(multiple - 1); }

/* Where part `part` begins when `count` things are divided into `parts` even runs. */
static inline ek_index ek_part_begin(ek_index count, ek_index part, ek_index parts) {
  return count / parts * part + ek_min_index(count % parts, part);
}

#endif
