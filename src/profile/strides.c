/* Neighbouring threads take neighbouring values of the innermost index, or in a team the iterations of a shared loop.
 * Whatever is in doubt is left unsaid: a subscript read from memory, a short stride that the cache absorbs, a view that
 * has a small part of the kernel's accesses, and the face of a grid, which lies at a stride in any layout. */
#include "profile/strides.h"

#include "profile/pattern.h"

#include <math.h>
#include <stdlib.h>

enum {
  FEWEST_THREADS = 8,  /* with fewer along the innermost loop, a warp is mostly neighbours in the next one */
  LEAST_STRIDE = 4,    /* in elements */
  LEAST_GAP = 64,      /* in bytes, from one thread's element to the next thread's */
  SMALLEST_SHARE = 10, /* the strided accesses are at least one in so many */
  UNKNOWN_LOOP = 8,    /* the iterations that a loop of unknown length is taken to have */
  TALL = 16            /* a list of records has so many times more of them than each has elements, and a face has not */
};

/* The axis along which threads are neighbours; -1 if they make this access together, or are too few. */
static int thread_axis(const ek_job *job, const ek_facts *facts, const ek_iterations *box) {
  int axis = -1;
  if (job->plan->kernel->pattern == EK_TEAM_) {
    const bool has_lanes = job->vector_size ? job->vector_size > 1 : facts->lane_loops;
    if (has_lanes && job->vector_size && job->vector_size < FEWEST_THREADS) return -1;
    for (int k = job->rank; k < box->axes; k++)
      if (box->loop[k]->shared && box->loop[k]->level != (has_lanes ? EK_THREADS_ : EK_LANES_)) axis = k;
  } else {
    for (int loop = 0; loop < job->rank; loop++)
      if (job->hi[loop] - job->lo[loop] > 1) axis = ek_pattern_axis(job, loop);
    /* A narrow tile has the same effect as a short loop. */
    const ek_index tile = job->rank > 1 ? job->hints.tile[job->rank - 1] : 0;
    if (tile && tile < FEWEST_THREADS) return -1;
  }
  return axis >= 0 && box->count[axis] >= FEWEST_THREADS ? axis : -1;
}

static bool is_far(int64_t step, const ek_field *field) {
  const double elements = fabs((double)step);
  return elements >= (double)LEAST_STRIDE && elements * (double)field->element_size >= (double)LEAST_GAP &&
         step != INT64_MIN;
}

/* Whether the unknown subscripts are likely to be the counter of a loop along a row, as in a list of neighbours. */
static bool walks_a_row(const ek_pattern *pattern, const ek_job *job, const ek_field *field) {
  const ek_index *const stride = ek_packed_strides(ek_field_in(job->args, field), field->rank);
  for (int d = 0; d < field->rank; d++)
    if (!(pattern->linear >> d & 1) && stride[d] != 1) return false;
  return pattern->box.unbounded && pattern->linear;
}

/* Whether the launch also touches much of what lies between two threads' elements, or the view is a list of records. */
static bool layout_matters(const ek_pattern *pattern, int axis) {
  const double stride = fabs((double)pattern->place.step[axis]);
  for (int k = 0; k < pattern->box.axes; k++) {
    const double step = fabs((double)pattern->place.step[k]);
    if (step > 0 && step < stride && step < (double)LEAST_STRIDE && pattern->box.count[k] >= LEAST_STRIDE) return true;
  }
  return !pattern->known || (double)pattern->box.count[axis] >= (double)TALL * stride;
}

static ek_stride_cure cure_by_layout(const ek_pattern *pattern, int axis, const ek_job *job, const ek_field *field) {
  const ek_index *const stride = ek_packed_strides(ek_field_in(job->args, field), field->rank);
  int stepped = -1, moving = 0;
  for (int d = 0; d < field->rank; d++)
    if (pattern->linear >> d & 1 && pattern->subscripts[d].step[axis]) stepped = d, moving++;
  if (moving != 1 || is_far(pattern->subscripts[stepped].step[axis], field)) return EK_CURE_SUBSCRIPTS;
  bool is_closest = true;
  for (int d = 0; d < field->rank; d++) is_closest &= labs(stride[d]) >= labs(stride[stepped]);
  if (is_closest) return EK_CURE_PACK;
  return !stepped ? EK_CURE_NATIVE : stepped == field->rank - 1 ? EK_CURE_RIGHT : EK_CURE_SUBSCRIPTS;
}

ek_strided ek_find_strided(double *accesses, const ek_job *job, const ek_facts *facts, uint64_t ignored) {
  const int outermost = ek_pattern_axis(job, 0);
  ek_strided worst = {0};
  double worst_runs = 0, strided_runs = 0;
  uint64_t strided_fields = 0, contiguous_fields = 0;
  bool other_order_suits = job->rank > 1 && job->hi[0] - job->lo[0] >= FEWEST_THREADS;
  *accesses = 0;
  for (const ek_view_access *access = facts->footprint.accesses; access; access = access->next) {
    const ek_field *const field = &job->plan->fields[access->field];
    ek_pattern pattern;
    ek_pattern_of(&pattern, job, access);
    const double runs = pattern.runs * (pattern.box.unbounded ? UNKNOWN_LOOP : 1);
    *accesses += runs;
    if (!ek_field_is_view(field) || runs == 0 || ignored & ek_field_bit(access->field)) continue;
    if (!pattern.known && !walks_a_row(&pattern, job, field)) continue;
    other_order_suits &= !is_far(pattern.place.step[outermost], field);
    const int axis = thread_axis(job, facts, &pattern.box);
    if (axis >= 0 && pattern.place.step[axis] == 1) contiguous_fields |= ek_field_bit(access->field);
    if (axis < 0 || !is_far(pattern.place.step[axis], field) || !layout_matters(&pattern, axis)) continue;
    strided_runs += runs;
    strided_fields |= ek_field_bit(access->field);
    /* The list runs backwards, so of equals this keeps the first in the text. */
    if (runs < worst_runs) continue;
    worst_runs = runs;
    worst = (ek_strided){access, labs(pattern.place.step[axis]), cure_by_layout(&pattern, axis, job, field), 0};
  }
  if (!worst.access || (double)SMALLEST_SHARE * strided_runs < *accesses) return (ek_strided){0};
  if (contiguous_fields & ek_field_bit(worst.access->field)) worst.cure = EK_CURE_SUBSCRIPTS;
  if (other_order_suits) worst.cure = job->left ? EK_CURE_ORDER_RIGHT : EK_CURE_ORDER_LEFT;
  worst.others = __builtin_popcountll(strided_fields) - 1;
  return worst;
}
