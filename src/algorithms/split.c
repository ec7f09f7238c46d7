/* ek_split: dividing a range of indices among weighted parts. Every call checks that the limits can be met before it
 * moves a divider, so none can fail halfway. */
#include "base/arithmetic.h"
#include "base/error.h"
#include "base/registry.h"

#include <einkorn/kernel/bits.h>
#include <einkorn/split.h>
#include <float.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

/* No part counts as slower than this fraction of the fastest, so at the longest time every part could do any range. */
#define LEAST_SPEED 0x1p-400
#define LONGEST_TIME 0x1p+500

typedef struct member {
  double weight;
  double speed; /* the weight in force, scaled to at most 1 */
  ek_index min, max, end;
} member;

/* What an ek_split handle names. */
typedef struct partition {
  ek_index lo;
  int count;
  member parts[];
} partition;

static ek_index begin_of(const partition *split, int part) { return part ? split->parts[part - 1].end : split->lo; }
static ek_index size_of(const partition *split, int part) { return split->parts[part].end - begin_of(split, part); }
static ek_index total_of(const partition *split) { return split->parts[split->count - 1].end - split->lo; }

/* How much a part can do in that time, within its limits. */
static ek_index size_at(const member *part, double time) {
  const double size = part->speed * time;
  return size >= 0x1p63 ? part->max : ek_max_index(part->min, ek_min_index((ek_index)size, part->max));
}

static bool fits_at(const partition *split, double time, ek_index total) {
  for (int p = 0; p < split->count && total >= 0; p++) total -= size_at(&split->parts[p], time);
  return total >= 0;
}

/* Sets the sizes so that all parts finish at about the same time. It bisects, over the bits of a double, for the last
 * time by which the parts have done no more than the total. What is left goes to those that would finish another item
 * first. */
static void divide(partition *split, ek_index total, bool weighted) {
  double heaviest = 0;
  for (int p = 0; p < split->count; p++) heaviest = fmax(heaviest, split->parts[p].weight);
  for (member *part = split->parts; part < split->parts + split->count; part++)
    part->speed = weighted ? fmax(scalbn(part->weight, -1 - ilogb(heaviest)), LEAST_SPEED) : 1;

  uint64_t fits = 0, beyond = ek_double_to_bits(LONGEST_TIME);
  while (beyond - fits > 1) {
    const uint64_t middle = fits + (beyond - fits) / 2;
    *(fits_at(split, ek_double_from_bits(middle), total) ? &fits : &beyond) = middle;
  }
  const double time = ek_double_from_bits(fits), later = ek_double_from_bits(beyond);
  ek_index left = total;
  for (int p = 0; p < split->count; p++) left -= size_at(&split->parts[p], time);
  for (int p = 0; p < split->count; p++) {
    member *const part = &split->parts[p];
    const ek_index size = size_at(part, time), extra = ek_min_index(size_at(part, later) - size, left);
    part->end = begin_of(split, p) + size + extra;
    left -= extra;
  }
}

/* Finds the partition that a handle names, or raises the error. */
static ek_status find(partition **split, const ek_split *handle, const char *call) {
  if ((*split = ek_registry_find(handle))) return EK_OK;
  if (!handle) return ek_fail(EK_ERROR_ARGUMENT, "%s was given NULL. Make a split with ek_split_create.", call);
  return ek_fail(EK_ERROR_STALE, "%s was given a split that has been destroyed, or that ek_split_create never made.",
                 call);
}

static ek_status find_with_part(partition **split, const ek_split *handle, int part, const char *call) {
  const ek_status status = find(split, handle, call);
  if (status || (part >= 0 && part < (*split)->count)) return status;
  return ek_fail(EK_ERROR_BOUNDS, "%s: there is no part %d. The split has %d, numbered from 0.", call, part,
                 (*split)->count);
}

static ek_status check_end(const partition *split, ek_index hi, const char *call) {
  ek_index total = 0, least = 0, most = 0;
  if (hi < split->lo || __builtin_sub_overflow(hi, split->lo, &total))
    return ek_fail(EK_ERROR_ARGUMENT, "%s: the range from %" PRId64 " to %" PRId64 " %s.", call, split->lo, hi,
                   hi < split->lo ? "ends before it begins" : "has 2^63 indices or more");
  for (int p = 0; p < split->count; p++) {
    if (__builtin_add_overflow(least, split->parts[p].min, &least))
      return ek_fail(EK_ERROR_ARGUMENT, "%s: the parts' minimum sizes add up to 2^63 or more. Lower them.", call);
    most += ek_min_index(split->parts[p].max, INT64_MAX - most);
  }
  if (least <= total && total <= most) return EK_OK;
  return ek_fail(EK_ERROR_ARGUMENT,
                 "%s: the range has %" PRId64 " indices, but the %s sizes of its %d parts add up to %" PRId64
                 ". Change the range or the limits.",
                 call, total, total < least ? "minimum" : "maximum", split->count, total < least ? least : most);
}

static ek_status init_part(member *to, ek_part from, int number) {
  *to = (member){.weight = from.weight == 0 ? 1 : from.weight, .min = from.min, .max = from.max ? from.max : INT64_MAX};
  if (!(to->weight > 0 && isfinite(to->weight)))
    return ek_fail(EK_ERROR_ARGUMENT, "ek_split_create: part %d has the weight %g. Give a positive, finite one.",
                   number, from.weight);
  if (to->min >= 0 && to->min <= to->max) return EK_OK;
  return ek_fail(EK_ERROR_ARGUMENT,
                 "ek_split_create: part %d has the minimum %" PRId64 " and the maximum %" PRId64
                 ". They must rise from 0, and a maximum of 0 is none.",
                 number, from.min, from.max);
}

ek_status ek_split_create(ek_split **split, ek_index lo, ek_index hi, int count, const ek_part *parts) {
  if (!split) return ek_fail(EK_ERROR_ARGUMENT, "ek_split_create was given NULL for its output.");
  if (count < 1) return ek_fail(EK_ERROR_ARGUMENT, "ek_split_create: a split needs at least 1 part, not %d.", count);
  partition *const made = malloc(sizeof *made + (size_t)count * sizeof(member));
  if (!made) return ek_fail(EK_ERROR_MEMORY, "ek_split_create: there is no host memory left for %d parts.", count);
  made->lo = lo;
  made->count = count;
  ek_status status = EK_OK;
  for (int p = 0; p < count && !status; p++) status = init_part(&made->parts[p], parts ? parts[p] : (ek_part){0}, p);
  if (!status) status = check_end(made, hi, "ek_split_create");
  if (!status) divide(made, hi - lo, true);
  ek_split *const handle = status ? NULL : ek_registry_add(made);
  if (handle) {
    *split = handle;
    return EK_OK;
  }
  free(made);
  return status ? status : ek_fail(EK_ERROR_MEMORY, "ek_split_create: there is no host memory left.");
}

void ek_split_destroy(ek_split *split) {
  partition *self;
  if (split && !find(&self, split, "ek_split_destroy")) free(ek_registry_remove(split));
}

int ek_split_count(const ek_split *split) {
  partition *self;
  return find(&self, split, "ek_split_count") ? 0 : self->count;
}

ek_index ek_split_begin(const ek_split *split, int part) {
  partition *self;
  return find_with_part(&self, split, part, "ek_split_begin") ? 0 : begin_of(self, part);
}

ek_index ek_split_end(const ek_split *split, int part) {
  partition *self;
  return find_with_part(&self, split, part, "ek_split_end") ? 0 : self->parts[part].end;
}

ek_policy1 ek_split_range(ek_exec *exec, const ek_split *split, int part) {
  partition *self;
  if (find_with_part(&self, split, part, "ek_split_range")) return ek_range(exec, 0, 0);
  return ek_range(exec, begin_of(self, part), self->parts[part].end);
}

int ek_split_owner(const ek_split *split, ek_index index) {
  partition *self;
  if (find(&self, split, "ek_split_owner") || index < self->lo) return -1;
  int first = 0;
  for (int last = self->count; first < last;) {
    const int middle = first + (last - first) / 2;
    if (self->parts[middle].end > index)
      last = middle;
    else
      first = middle + 1;
  }
  return first < self->count ? first : -1;
}

static ek_status divide_again(const ek_split *split, bool weighted, const char *call) {
  partition *self;
  const ek_status status = find(&self, split, call);
  if (!status) divide(self, total_of(self), weighted);
  return status;
}

ek_status ek_split_by_weight(ek_split *split) { return divide_again(split, true, "ek_split_by_weight"); }
ek_status ek_split_evenly(ek_split *split) { return divide_again(split, false, "ek_split_evenly"); }

ek_status ek_split_resize(ek_split *split, ek_index hi) {
  partition *self;
  ek_status status = find(&self, split, "ek_split_resize");
  if (!status) status = check_end(self, hi, "ek_split_resize");
  if (status) return status;
  for (int p = self->count - 1; p >= 0 && hi != self->parts[p].end; p--) {
    member *const part = &self->parts[p];
    const ek_index wanted = hi - begin_of(self, p);
    part->end = hi;
    hi -= ek_max_index(part->min, ek_min_index(wanted, part->max));
  }
  return EK_OK;
}

ek_status ek_split_move(ek_split *split, int part, ek_index position) {
  partition *self;
  const ek_status status = find_with_part(&self, split, part, "ek_split_move");
  if (status) return status;
  if (part == self->count - 1)
    return ek_fail(EK_ERROR_BOUNDS, "ek_split_move: no divider follows part %d, the last. Use ek_split_resize.", part);
  member *const before = &self->parts[part];
  const member *const after = before + 1;
  const ek_index begin = begin_of(self, part), both = after->end - begin;
  const ek_index least = ek_max_index(before->min, both - after->max),
                 most = ek_min_index(before->max, both - after->min);
  before->end = ek_max_index(begin + least, ek_min_index(position, begin + most));
  return EK_OK;
}

ek_status ek_split_rebalance(ek_split *split, const double *seconds) {
  partition *self;
  const ek_status status = find(&self, split, "ek_split_rebalance");
  if (status) return status;
  if (!seconds) return ek_fail(EK_ERROR_ARGUMENT, "ek_split_rebalance was given NULL for the times.");
  double weights = 0, speeds = 0;
  for (int p = 0; p < self->count; p++) {
    if (!size_of(self, p)) continue;
    const double speed = (double)size_of(self, p) / seconds[p];
    if (!(speed > 0 && isfinite(speed)))
      return ek_fail(EK_ERROR_ARGUMENT, "ek_split_rebalance: part %d took %g seconds. Give a positive, finite time.", p,
                     seconds[p]);
    weights += self->parts[p].weight;
    speeds += speed;
  }
  for (int p = 0; p < self->count && speeds > 0; p++) {
    double *const weight = &self->parts[p].weight;
    *weight = size_of(self, p) ? (double)size_of(self, p) / seconds[p]
                               : fmin(fmax(*weight / weights * speeds, DBL_MIN), DBL_MAX);
  }
  divide(self, total_of(self), true);
  return EK_OK;
}
