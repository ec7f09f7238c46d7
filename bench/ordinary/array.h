/* The kernels' arrays. An element is a pure function of its position, so each side fills its arrays where it runs, and
 * the reference computes only the elements that it reads. */
#pragma once

#include "data.h"

#include <stdbool.h>

typedef enum ordinary_type { ORDINARY_double, ORDINARY_float, ORDINARY_int } ordinary_type;

/* Element p, in row-major order, is step * (p / run) plus a random number in [low, high), and is then wrapped into
 * [0, period) if there is a period. The numbers are `float` so that the products are exact, fused or not. */
typedef struct ordinary_recipe {
  float low, high, step;
  int run, period;
} ordinary_recipe;

typedef struct ordinary_array {
  ordinary_type type;
  int extent[3]; /* unused trailing extents are 1 */
  int stream;    /* makes each array's random numbers its own */
  bool first_fastest;
  ordinary_recipe recipe;
} ordinary_array;

BENCH_INLINE int ordinary_size(const ordinary_array *a) { return a->extent[0] * a->extent[1] * a->extent[2]; }

/* The row-major position of the element that is stored at `offset`. */
BENCH_INLINE int ordinary_position(const ordinary_array *a, int offset) {
  if (!a->first_fastest) return offset;
  const int i = offset % a->extent[0], rest = offset / a->extent[0];
  return (i * a->extent[1] + rest % a->extent[1]) * a->extent[2] + rest / a->extent[1];
}

/* Sets element `offset` of `data` to the array's element at a row-major position. */
BENCH_INLINE void ordinary_generate(void *data, int offset, const ordinary_array *a, int position) {
  const ordinary_recipe r = a->recipe;
  const uint32_t bits = bench_scramble((uint32_t)position + (uint32_t)a->stream * 0x9e3779b9U) >> 8;
  double value = (double)r.low + (double)(r.high - r.low) * ((double)bits / 16777216);
  if (r.run) {
    const int steps = position / r.run;
    value += (double)r.step * steps;
  }
  if (a->type == ORDINARY_double)
    ((double *)data)[offset] = value;
  else if (a->type == ORDINARY_float)
    ((float *)data)[offset] = (float)value;
  else
    ((int *)data)[offset] = r.period ? ((int)value % r.period + r.period) % r.period : (int)value;
}

BENCH_INLINE void ordinary_fill(void *data, const ordinary_array *a, int offset) {
  ordinary_generate(data, offset, a, ordinary_position(a, offset));
}
