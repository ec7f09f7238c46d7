/* Along one loop, a touch is an interval of addresses that moves by a fixed step. Two such intervals meet where a
 * linear inequality holds. A touch may also take larger steps, as when an item visits each of several stacked fields.
 * Addresses are then compared modulo the smallest of those, the period, which folds the stack into one layer. */
#include "fuse/host/overlap.h"

#include "fuse/dependence.h"

#include <stdlib.h>

enum { MOST_FOLDS = 3 }; /* multiples of the period at which two touches may meet */

/* At coordinate c, from 0 to `last`, it covers the bytes from low + step * c up to high + step * c. */
typedef struct interval {
  int64_t low, high, step, last;
} interval;

typedef struct list {
  ek_overlap *overlaps;
  int count;
} list;

static int64_t step_along(const ek_touch *touch, int axis) { return axis == EK_NO_AXIS ? 0 : touch->step[axis]; }
static int64_t least_move(const interval *self) { return ek_min_index(self->step * self->last, 0); }
static int64_t most_move(const interval *self) { return ek_max_index(self->step * self->last, 0); }
static int64_t ceiling_quotient(int64_t value, int64_t size) { return -ek_floor_quotient(-value, size); }

/* `period` is 0 for none. */
static interval project(const ek_touch *touch, int axis, int64_t period) {
  interval made = {touch->first, touch->first + touch->size, step_along(touch, axis),
                   axis == EK_NO_AXIS ? 0 : touch->count[axis] - 1};
  for (int k = 0; k < touch->axes; k++) {
    if (k == axis || (period && touch->step[k] % period == 0)) continue;
    *(touch->step[k] < 0 ? &made.low : &made.high) += touch->step[k] * (touch->count[k] - 1);
  }
  return made;
}

/* The smaller of `period` and the touch's least step beyond `step`. */
static int64_t least_period(int64_t period, const ek_touch *touch, int64_t step) {
  for (int k = 0; k < touch->axes; k++) {
    const int64_t size = llabs(touch->step[k]);
    if (touch->count[k] > 1 && size > step && (!period || size < period)) period = size;
  }
  return period;
}

/* Finds the coordinates at which the interval has moved by `least` to `most` bytes. False if there are none. */
static bool solve(ek_index *first, ek_index *last, const interval *self, int64_t least, int64_t most) {
  *first = 0, *last = self->last;
  if (!self->step) return least <= 0 && 0 <= most;
  *first = ek_max_index(*first, ceiling_quotient(self->step > 0 ? least : -most, llabs(self->step)));
  *last = ek_min_index(*last, ek_floor_quotient(self->step > 0 ? most : -least, llabs(self->step)));
  return *first <= *last;
}

static void keep_only_box(ek_overlap *overlap) {
  overlap->x_step = 0, overlap->y_step = 1, overlap->least = overlap->y_first, overlap->most = overlap->y_last;
}

static void cover(ek_overlap *to, const ek_overlap *from) {
  to->x_first = ek_min_index(to->x_first, from->x_first), to->x_last = ek_max_index(to->x_last, from->x_last);
  to->y_first = ek_min_index(to->y_first, from->y_first), to->y_last = ek_max_index(to->y_last, from->y_last);
  to->least = ek_min_index(to->least, from->least), to->most = ek_max_index(to->most, from->most);
}

static bool are_alike(const ek_overlap *a, const ek_overlap *b) {
  return a->x_step == b->x_step && a->y_step == b->y_step && a->x_first <= b->x_last + 1 &&
         b->x_first <= a->x_last + 1 && a->y_first <= b->y_last + 1 && b->y_first <= a->y_last + 1;
}

static void add(list *found, const ek_overlap *overlap) {
  ek_overlap *twin = found->overlaps, *const end = twin + found->count;
  while (twin < end && !are_alike(twin, overlap)) twin++;
  if (twin < end) {
    cover(twin, overlap);
  } else if (found->count < EK_MOST_OVERLAPS) {
    found->overlaps[found->count++] = *overlap;
  } else {
    cover(end - 1, overlap);
    keep_only_box(end - 1);
  }
}

static void add_meeting(list *found, const interval *x, const interval *y, int64_t shift) {
  const int64_t least = x->low - (y->high + shift) + 1, most = x->high - (y->low + shift) - 1;
  ek_overlap made = {.x_step = llabs(x->step), .y_step = llabs(y->step)};
  if (!solve(&made.x_first, &made.x_last, x, least_move(y) - most, most_move(y) - least) ||
      !solve(&made.y_first, &made.y_last, y, least_move(x) + least, most_move(x) + most))
    return;
  made.least = y->step < 0 ? -most : least, made.most = y->step < 0 ? -least : most;
  if (!x->step || !y->step || (x->step < 0) != (y->step < 0)) {
    keep_only_box(&made);
  } else if (x->step == y->step) {
    made.least = ceiling_quotient(made.least, made.y_step), made.most = ek_floor_quotient(made.most, made.y_step);
    made.x_step = made.y_step = 1;
  }
  if (made.least <= made.most) add(found, &made);
}

static void add_touches(list *found, const ek_touch *a, int a_axis, const ek_touch *b, int b_axis) {
  const int64_t step = ek_max_index(llabs(step_along(a, a_axis)), llabs(step_along(b, b_axis)));
  const int64_t period = step ? least_period(least_period(0, a, step), b, step) : 0;
  if (period) {
    const interval x = project(a, a_axis, period), y = project(b, b_axis, period);
    const int64_t first = ceiling_quotient(x.low + least_move(&x) - (y.high + most_move(&y)) + 1, period);
    const int64_t last = ek_floor_quotient(x.high + most_move(&x) - (y.low + least_move(&y)) - 1, period);
    if (last - first < MOST_FOLDS) {
      for (int64_t fold = first; fold <= last; fold++) add_meeting(found, &x, &y, fold * period);
      return;
    }
  }
  const interval x = project(a, a_axis, 0), y = project(b, b_axis, 0);
  add_meeting(found, &x, &y, 0);
}

int ek_find_overlaps(ek_overlap *found, const ek_effects *other, int other_axis, const ek_effects *own, int own_axis) {
  list all = {found, 0};
  for (const ek_touch *a = other->touches; a < other->touches + other->touch_count; a++)
    for (const ek_touch *b = own->touches; b < own->touches + own->touch_count; b++)
      if (a->low < b->high && b->low < a->high && !a->result && !b->result && ek_touches_conflict(a, b))
        add_touches(&all, a, other_axis, b, own_axis);
  return all.count;
}
