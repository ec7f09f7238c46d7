/* A read may lie anywhere in the footprint, and a write only in its writes. */
#include "check/footprint.h"

#include <stdlib.h>
#include <string.h>

enum { FIRST_ITEMS = 2048, FIRST_TEAMS = 2, THEN_ONE_IN = 4093 };

static int field_number(const ek_field *field) { return (int)(field - ek_launch.job->plan->fields); }

/* Which of the job's loops runs over the kernel's index d, and the reverse. */
static int loop_of(int d) { return ek_launch.job->left ? ek_launch.job->rank - 1 - d : d; }

void ek_footprint_choose(void) {
  const bool was_exact = ek_this_thread.doubts & EK_DOUBT_FOOTPRINT, is_first = !ek_launch.has_sampled;
  const bool is_early = ek_launch.job->plan->checked_items++ < (ek_launch.has_teams ? FIRST_TEAMS : FIRST_ITEMS);
  const bool exact = ek_launch.facts->footprint.known && (is_early || (!was_exact && !is_first));
  ek_launch.has_sampled = true;
  ek_launch.unsampled = exact ? 0 : THEN_ONE_IN;
  ek_set_doubt(EK_DOUBT_FOOTPRINT, exact);
}

/* The elements that one access may touch in the job's first item, from `first` to `last`, counted from the view's index
 * 0; and how they move with each index. */
typedef struct run {
  int64_t first, last, steps[EK_MAX_INDICES];
  bool never;
} run;

static bool find_run(run *found, const ek_view_access *access, const ek_any_view *view) {
  const ek_job *const job = ek_launch.job;
  ek_index lo[EK_MAX_INDICES], hi[EK_MAX_INDICES];
  for (int d = 0; d < job->rank; d++) lo[d] = job->lo[loop_of(d)], hi[d] = job->hi[loop_of(d)];
  ek_iterations box;
  ek_linear subscripts[EK_MAX_RANK], element = {0};
  const unsigned linear = ek_footprint_linearise(&box, subscripts, access, view->rank, job->args, job->rank, lo, hi);
  if (access->escapes || linear != (1U << view->rank) - 1) return false;
  for (int d = 0; d < view->rank; d++) {
    subscripts[d].first -= view->begin[d];
    if (!ek_linear_add(&element, &subscripts[d], view->stride[d])) return false;
  }
  *found = (run){.first = element.first, .last = element.first};
  memcpy(found->steps, element.step, (size_t)job->rank * sizeof(int64_t));
  for (int axis = job->rank; axis < box.axes; axis++) {
    int64_t length, *const end = element.step[axis] < 0 ? &found->first : &found->last;
    found->never |= !box.count[axis];
    if (__builtin_mul_overflow(element.step[axis], box.count[axis] - 1, &length) ||
        __builtin_add_overflow(*end, length, end))
      return false;
  }
  return true;
}

void ek_footprint_confine(ek_permit *permit) {
  const ek_footprint *const footprint = &ek_launch.facts->footprint;
  if (!footprint->known) return;
  const ek_any_view view = ek_view_in(ek_launch.job->args, permit->field);
  run hulls[2] = {{.never = true}, {.never = true}}, one;
  bool any_written = false, even = true;
  for (const ek_view_access *access = footprint->accesses; access; access = access->next) {
    if (access->field != field_number(permit->field)) continue;
    any_written |= (access->access & EK_WRITE) != 0;
    even = even && find_run(&one, access, &view) &&
           (hulls[0].never || !memcmp(one.steps, hulls[0].steps, sizeof one.steps));
    for (run *hull = hulls; even && !one.never && hull <= hulls + (access->access & EK_WRITE ? 1 : 0); hull++) {
      if (hull->never) *hull = one;
      hull->first = ek_min_index(hull->first, one.first), hull->last = ek_max_index(hull->last, one.last);
    }
  }
  if (!any_written) permit->reach[1] = 0;
  if (!even) return;

  const int rank = ek_launch.job->rank;
  permit->moves = true;
  for (int d = 0; d < rank; d++) permit->steps[loop_of(d)] = (uintptr_t)hulls[0].steps[d] * view.element_size;
  permit->step = permit->steps[rank - 1];
  for (int k = 0; k < 2; k++) {
    permit->first_origin[k] = (uintptr_t)view.data + (uintptr_t)hulls[k].first * view.element_size;
    permit->reach[k] = hulls[k].never ? 0 : ((size_t)hulls[k].last - (size_t)hulls[k].first + 1) * view.element_size;
  }
}

/* Whether each element has an address of its own, which then gives its subscripts. */
static bool is_one_to_one(const ek_any_view *view) {
  for (int d = 0; d < view->rank; d++) {
    ek_index inner = 0;
    for (int other = 0; other < view->rank; other++)
      if (other != d && labs(view->stride[other]) <= labs(view->stride[d]))
        inner += (view->extent[other] - 1) * labs(view->stride[other]);
    if (view->extent[d] > 1 && inner >= labs(view->stride[d])) return false;
  }
  return true;
}

static bool holds(const ek_subscript_box *box, const ek_any_view *view, uintptr_t address) {
  ek_index subscripts[EK_MAX_RANK];
  bool inside = ek_find_element(subscripts, view, address);
  for (int d = 0; d < view->rank; d++) inside &= subscripts[d] >= box->first[d] && subscripts[d] <= box->last[d];
  return inside;
}

bool ek_footprint_covers(const ek_field *field, const ek_memory_access *access) {
  const ek_job *const job = ek_launch.job;
  ek_index lo[EK_MAX_INDICES], hi[EK_MAX_INDICES];
  for (int d = 0; d < job->rank; d++) {
    lo[d] = ek_launch.row[loop_of(d)] + (loop_of(d) == job->rank - 1 ? ek_clock.column : 0);
    hi[d] = lo[d] + 1;
  }
  ek_subscript_box box;
  if (!ek_footprint_bounds(&box, &ek_launch.facts->footprint, field_number(field), field->rank,
                           ek_writes(access->kind) ? EK_WRITE : EK_READ | EK_WRITE, job->args, lo, hi))
    return true;
  if (box.empty) return false;
  const ek_any_view view = ek_view_in(job->args, field);
  return !is_one_to_one(&view) ||
         (holds(&box, &view, access->address) && holds(&box, &view, access->address + access->size - 1));
}
