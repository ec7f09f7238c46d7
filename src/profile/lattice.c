/* A union is counted by a sweep along the integers. Over a stretch in which every lattice repeats itself, one common
 * period is counted and multiplied, so the cost depends on the number of lattices and not on their sizes. */
#include "profile/lattice.h"

#include "base/arithmetic.h"

#include <stdlib.h>

/* No value lies further from 0, so sums of a few cannot overflow. */
#define FARTHEST (INT64_C(1) << 60)

enum { STEP_LIMIT = 100000 };

static int64_t common_divisor(int64_t a, int64_t b) { return b ? common_divisor(b, a % b) : a; }

static int by_stride(const void *left, const void *right) {
  const struct ek_lattice_axis *const a = left, *const b = right;
  return (a->stride > b->stride) - (a->stride < b->stride);
}

/* Leaves only axes that move, and turns them all upwards. False if a value is too far from 0. */
static bool point_upwards(ek_lattice *lattice) {
  const int rank = lattice->rank;
  double farthest = (double)lattice->first * (lattice->first < 0 ? -1 : 1);
  lattice->rank = 0;
  for (int d = 0; d < rank; d++) {
    const struct ek_lattice_axis axis = lattice->axes[d];
    if (!axis.stride || axis.count == 1) continue;
    farthest += (double)axis.stride * (double)axis.count * (axis.stride < 0 ? -1 : 1);
    if (farthest > (double)FARTHEST) return false;
    if (axis.stride < 0) lattice->first += axis.stride * (axis.count - 1);
    lattice->axes[lattice->rank++] = (struct ek_lattice_axis){labs(axis.stride), axis.count};
  }
  return farthest <= (double)FARTHEST;
}

ek_lattice_fit ek_lattice_normalise(ek_lattice *lattice) {
  if (!point_upwards(lattice)) return EK_LATTICE_OVERFLOWS;
  struct ek_lattice_axis *const axes = lattice->axes;
  qsort(axes, (size_t)lattice->rank, sizeof *axes, by_stride);
  ek_lattice_fit fit = EK_LATTICE_SAME;
  int kept = 0;
  int64_t span = 0;
  for (int d = 0; d < lattice->rank; d++) {
    const struct ek_lattice_axis axis = axes[d];
    struct ek_lattice_axis *const last = &axes[kept ? kept - 1 : 0];
    const bool overlaps = axis.stride <= span;
    span += axis.stride * (axis.count - 1);
    if (kept && axis.stride % last->stride == 0 && axis.stride / last->stride <= last->count) {
      last->count += axis.stride / last->stride * (axis.count - 1);
    } else if (!overlaps) {
      axes[kept++] = axis;
    } else {
      int64_t stride = axis.stride;
      while (kept) stride = common_divisor(stride, axes[--kept].stride);
      axes[kept++] = (struct ek_lattice_axis){stride, span / stride + 1};
      fit = EK_LATTICE_LARGER;
    }
  }
  lattice->rank = kept;
  return fit;
}

/* From some point up to `end`, a set repeats with this period. With a period of 1 it is `full` or empty. */
typedef struct stretch {
  int64_t end, period;
  bool full;
} stretch;

/* The stretch of a lattice that begins at `x`, with a period of at most `longest`. */
static stretch stretch_at(const ek_lattice *lattice, int64_t x, int64_t longest) {
  int64_t first = lattice->first, end = INT64_MAX;
  if (x < first) return (stretch){first, 1, false};
  for (int d = lattice->rank - 1; d >= 0; d--) {
    const int64_t stride = lattice->axes[d].stride, after = first + stride * lattice->axes[d].count;
    if (x >= after) return (stretch){end, 1, false};
    if (stride <= longest) return (stretch){ek_min_index(end, after), stride, stride == 1};
    first += (x - first) / stride * stride;
    end = ek_min_index(end, first + stride);
  }
  return (stretch){x == first ? x + 1 : end, 1, x == first};
}

typedef struct sweep {
  const ek_lattice *lattices;
  int count, steps;
} sweep;

/* The same for the union, ending by `end`. A period that is too long to hold is INT64_MAX. */
static stretch common_stretch(const sweep *s, int64_t x, int64_t end, int64_t longest) {
  stretch all = {end, 1, false};
  for (int k = 0; k < s->count; k++) {
    const stretch one = stretch_at(&s->lattices[k], x, longest);
    if (one.full) return (stretch){ek_min_index(end, one.end), 1, true};
    all.end = ek_min_index(all.end, one.end);
    if (__builtin_mul_overflow(all.period, one.period / common_divisor(all.period, one.period), &all.period))
      all.period = INT64_MAX;
  }
  return all;
}

/* Each level of the recursion at least halves `longest`. */
static int64_t count_between(sweep *s, int64_t x, int64_t end, int64_t longest) {
  int64_t total = 0;
  while (x < end && (s->steps += s->count) <= STEP_LIMIT) {
    const stretch here = common_stretch(s, x, end, longest);
    const int64_t length = here.end - x, period = here.period, shorter = ek_max_index(longest / 2, 1);
    if (period == 1) {
      total += here.full ? length : 0;
    } else if (length / 2 < period) {
      total += count_between(s, x, here.end, ek_clamp_index(length / 2, 1, shorter));
    } else {
      const int64_t within = ek_min_index(period / 2, shorter);
      total += length / period * count_between(s, x, x + period, within);
      total += count_between(s, x, x + length % period, within);
    }
    x = here.end;
  }
  return total;
}

int64_t ek_lattice_union_size(const ek_lattice *lattices, int count) {
  sweep s = {lattices, count, 0};
  const int64_t size = count_between(&s, -2 * FARTHEST, 2 * FARTHEST, FARTHEST);
  return s.steps <= STEP_LIMIT ? size : -1;
}
