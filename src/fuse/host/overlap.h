/* Where two commands conflict, seen along one loop of each: which coordinates of the one must stay in order with which
 * of the other. The answer may cover more pairs than conflict, but never fewer. */
#ifndef EK_FUSE_HOST_OVERLAP_H
#define EK_FUSE_HOST_OVERLAP_H

#include "fuse/effects.h"

enum { EK_MOST_OVERLAPS = 8, EK_NO_AXIS = -1 /* in place of a loop: every item has the coordinate 0 */ };

/* The pairs of a coordinate x in the other command and y in this one that lie in a box, and in a slanted strip:
 * least <= y_step * y - x_step * x <= most. For a three-point stencil that reads -1 <= y - x <= 1. */
typedef struct ek_overlap {
  ek_index x_first, x_last, y_first, y_last;
  int64_t x_step, y_step; /* the first is not negative, and the second is positive */
  int64_t least, most;
  int other; /* for the caller: the other command's place in the window */
} ek_overlap;

/* Finds at most EK_MOST_OVERLAPS, and returns their number. A reducer's result is left out. */
int ek_find_overlaps(ek_overlap *found, const ek_effects *other, int other_axis, const ek_effects *own, int own_axis);

/* For size > 0. Most steps are 1, and a division takes longer than the test. */
static inline int64_t ek_floor_quotient(int64_t value, int64_t size) {
  return size == 1 ? value : value / size - (value % size < 0);
}

/* The least y that meets any x from `x` on, or INT64_MAX. */
static inline ek_index ek_overlap_first_from(const ek_overlap *overlap, ek_index x) {
  if (x > overlap->x_last) return INT64_MAX;
  const int64_t least = overlap->x_step * ek_max_index(x, overlap->x_first) + overlap->least;
  return ek_max_index(overlap->y_first, -ek_floor_quotient(-least, overlap->y_step));
}

/* One more than the greatest y that meets any x below `x`, or 0. */
static inline ek_index ek_overlap_end_below(const ek_overlap *overlap, ek_index x) {
  if (x <= overlap->x_first) return 0;
  const int64_t most = overlap->x_step * ek_min_index(x - 1, overlap->x_last) + overlap->most;
  return ek_clamp_index(ek_floor_quotient(most, overlap->y_step), -1, overlap->y_last) + 1;
}

#endif
