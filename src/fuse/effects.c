/* Turning a footprint's subscripts into lattices of addresses. Wherever that fails, the touch covers the whole view. */
#include "fuse/effects.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_TOUCHES = 128 }; /* beyond these, each view is one touch */

/* No step times its count passes this, so sums of them cannot overflow. */
static const int64_t MOST_REACH = INT64_C(1) << 52;

const ek_translation *ek_effects_translation(const ek_plan *plan) {
  return ek_translate(&plan->site, ek_automatic_gpu->dialect, "");
}

/* A touch of all of the span by every item. */
static ek_touch touch_of_span(const ek_effects *effects, ek_span span, int field, int access) {
  ek_touch touch = {.first = (int64_t)(uintptr_t)span.start,
                    .size = (int64_t)span.size,
                    .axes = effects->rank,
                    .access = access,
                    .field = field,
                    .file = effects->file,
                    .line = effects->line};
  touch.low = touch.first, touch.high = touch.first + touch.size;
  for (int d = 0; d < effects->rank; d++) touch.count[d] = ek_max_index(effects->hi[d] - effects->lo[d], 1);
  return touch;
}

static bool is_in_reach(int64_t step, int64_t count) {
  int64_t reach = 0;
  return !__builtin_mul_overflow(step, count, &reach) && reach <= MOST_REACH && reach >= -MOST_REACH;
}

/* Sets the bounds to the lattice's own, which pass the view's if a kernel indexes a slice's neighbours. Under a
 * condition they are kept within the view. False if the lattice is too large to compute with. */
static bool bound(ek_touch *touch, bool conditional) {
  int64_t low = touch->first, high = touch->first + touch->size;
  for (int axis = 0; axis < touch->axes; axis++) {
    if (!is_in_reach(touch->step[axis], touch->count[axis])) return false;
    *(touch->step[axis] < 0 ? &low : &high) += touch->step[axis] * (touch->count[axis] - 1);
  }
  if (conditional) low = ek_max_index(touch->low, low), high = ek_min_index(touch->high, high);
  touch->low = low, touch->high = high;
  return true;
}

/* The step by which an alternative is to move along an axis of `count` items. One that stood still, as the end of a
 * clamp does, would seem to be touched by all of them. So it moves like the others, unless its dimension is too short
 * for the items to walk, as in i % 8. */
static int64_t step_of_alternative(const ek_touch *touch, int axis, int64_t count, ek_index stride, ek_index extent) {
  const int64_t unit = stride * touch->size, step = touch->step[axis] || touch->indirect ? touch->step[axis] : unit;
  return (double)llabs(step) * (double)count > 2 * (double)llabs(unit) * (double)extent ? 0 : step;
}

/* Takes the lattice of the items that follow the first `skipped` along an axis, and extends it to all `count`, within
 * the same bounds. A further axis makes up for a change of step. */
static bool extend(ek_touch *touch, int axis, int64_t skipped, int64_t count, int64_t step) {
  if (!is_in_reach(step, count)) return false;
  if (step != touch->step[axis] && touch->count[axis] > 1) {
    if (touch->axes == EK_TOUCH_AXES) return false;
    touch->step[touch->axes] = touch->step[axis] - step, touch->count[touch->axes++] = touch->count[axis];
  }
  touch->first -= step * skipped, touch->step[axis] = step, touch->count[axis] = count;
  return true;
}

/* Whether a subscript that is the same for all items passes an end of its dimension. A guard on a loop's counter is
 * then what holds it back, and the whole dimension says more. */
static bool overruns(const ek_linear *subscript, const ek_iterations *box, int indices, ek_index begin,
                     ek_index extent) {
  double low = (double)subscript->first - (double)begin, high = low;
  for (int axis = 0; axis < box->axes; axis++) {
    if (axis < indices && subscript->step[axis]) return false;
    *(subscript->step[axis] < 0 ? &low : &high) += (double)subscript->step[axis] * (double)(box->count[axis] - 1);
  }
  return low < 0 || high >= (double)extent;
}

/* Between the order of a job's loops and that of its kernel's indices, either way. */
static int reordered(const ek_job *job, int axis) {
  return axis < job->rank && job->left ? job->rank - 1 - axis : axis;
}

/* Replaces a touch of the whole view with the lattice of one access, and returns whether that worked. Only the items
 * from `lo` up to `hi` make it. */
static bool refine(ek_touch *touch, const ek_job *job, const ek_view_access *access, const ek_index *lo,
                   const ek_index *hi) {
  const ek_field *const field = &job->plan->fields[access->field];
  ek_packed_view *const view = ek_field_in(job->args, field);
  const ek_index *const stride = ek_packed_strides(view, field->rank);
  const ek_index *const begin = ek_packed_begins(view, field->rank);
  const ek_index *const extent = ek_packed_extents(view);
  ek_iterations box;
  ek_linear subscripts[EK_MAX_RANK], offset = {0};
  const unsigned linear = ek_footprint_linearise(&box, subscripts, access, field->rank, job->args, job->rank, lo, hi);

  touch->size = (int64_t)field->element_size;
  touch->axes = box.axes;
  touch->indirect = false;
  for (int d = 0; d < field->rank; d++) {
    const int64_t step = stride[d] * touch->size;
    if (!(linear >> d & 1) || (access->alternative && overruns(&subscripts[d], &box, job->rank, begin[d], extent[d]))) {
      touch->indirect = true;
      touch->step[touch->axes] = step, touch->count[touch->axes++] = extent[d];
    } else if (!ek_linear_add(&offset, &subscripts[d], step) ||
               !ek_linear_add(&offset, &(ek_linear){.first = begin[d]}, -step)) {
      return false;
    }
  }
  for (int axis = 0; axis < box.axes; axis++) {
    const int from = reordered(job, axis);
    touch->step[axis] = offset.step[from], touch->count[axis] = ek_max_index(box.count[from], 1);
  }
  if (offset.first > MOST_REACH || offset.first < -MOST_REACH) return false;
  touch->first = (int64_t)(uintptr_t)view->data + offset.first;
  if (!bound(touch, access->conditional)) return false;
  for (int axis = 0; access->guard_count && axis < job->rank; axis++) {
    const int index = reordered(job, axis), d = access->dimensions[index];
    const int64_t count = job->hi[axis] - job->lo[axis];
    if (touch->count[axis] == count) continue;
    const int64_t step = d < 0 ? touch->step[axis] : step_of_alternative(touch, axis, count, stride[d], extent[d]);
    if (!extend(touch, axis, lo[index] - job->lo[axis], count, step)) return false;
  }
  return true;
}

static bool is_same_lattice(const ek_touch *a, const ek_touch *b) {
  const size_t bytes = (size_t)a->axes * sizeof *a->step;
  return a->field == b->field && a->first == b->first && a->size == b->size && a->axes == b->axes &&
         !memcmp(a->step, b->step, bytes) && !memcmp(a->count, b->count, bytes);
}

static void add(ek_effects *effects, const ek_touch *touch) {
  if (touch->low >= touch->high) return;
  ek_touch *twin = effects->touches;
  while (twin < effects->touches + effects->touch_count && !is_same_lattice(twin, touch)) twin++;
  if (twin == effects->touches + effects->touch_count)
    effects->touches[effects->touch_count++] = *touch;
  else if (touch->access & ~twin->access & EK_WRITE) /* a message should point at the write */
    twin->file = touch->file, twin->line = touch->line;
  twin->access |= touch->access;
  twin->low = ek_min_index(twin->low, touch->low), twin->high = ek_max_index(twin->high, touch->high);
}

static void add_access(ek_effects *effects, const ek_job *job, const ek_view_access *access) {
  const ek_field *const field = &job->plan->fields[access->field];
  if (!ek_field_is_view(field)) return;
  ek_packed_view *const view = ek_field_in(job->args, field);
  ek_index lo[EK_MAX_INDICES], hi[EK_MAX_INDICES];
  for (int d = 0; d < job->rank; d++) lo[reordered(job, d)] = job->lo[d], hi[reordered(job, d)] = job->hi[d];
  if (!view->data || !ek_footprint_narrow(access, job->args, job->rank, lo, hi)) return;
  const int allowed = field->access & EK_WRITE ? EK_READ | EK_WRITE : EK_READ;
  /* A CPU's threads may each update a copy of a scatter view, all of which is then merged. */
  const bool anywhere = access->escapes || field->kind == EK_PARAM_SCATTER_;
  ek_touch whole =
      touch_of_span(effects, ek_packed_span(view, field), access->field, anywhere ? allowed : access->access);
  whole.file = access->file, whole.line = access->line, whole.indirect = true;
  ek_touch exact = whole;
  const bool refined = !anywhere && effects->touch_count < MOST_TOUCHES && refine(&exact, job, access, lo, hi);
  add(effects, refined ? &exact : &whole);
}

static void add_results(ek_effects *effects, const ek_job *job) {
  for (int k = 0; k < job->plan->field_count && ek_field_is_result(&job->plan->fields[k]); k++) {
    const ek_field *const field = &job->plan->fields[k];
    const ek_result_ *const result = ek_field_in(job->args, field);
    if (!result->to) continue;
    const ek_span span = ek_span_of_shape(result->to, field->element_size, 1, &result->length, &result->stride);
    ek_touch touch = touch_of_span(effects, span, k, EK_WRITE);
    touch.result = true;
    add(effects, &touch);
  }
}

static ek_obstacle obstacle_of(ek_effects *effects) {
  const ek_plan *const plan = effects->plan;
  const ek_facts *const facts = &effects->translation->facts;
  if (effects->translation->status || effects->translation->as_cplusplus || !facts->transparent ||
      facts->differs_on_host)
    return EK_OBSTACLE_UNREAD;
  if (!facts->footprint.known || facts->puns_pointers) return EK_OBSTACLE_POINTER;
  if (plan->kernel->checked) return EK_OBSTACLE_CHECKED;
  if (plan->kernel->pattern != EK_FLAT_)
    return plan->kernel->pattern == EK_TEAM_ ? EK_OBSTACLE_TEAMS : EK_OBSTACLE_SCAN;
  for (const ek_view_access *access = facts->footprint.accesses; access; access = access->next) {
    if (!access->atomic && !(access->escapes && plan->fields[access->field].access & EK_WRITE)) continue;
    effects->file = access->file, effects->line = access->line;
    return facts->independent ? EK_OBSTACLE_ATOMICS : EK_OBSTACLE_SYNCHRONISES;
  }
  if (!facts->independent) return EK_OBSTACLE_SYNCHRONISES;
  return ek_plan_has(plan, EK_PARAM_SCATTER_) ? EK_OBSTACLE_ATOMICS : EK_NO_OBSTACLE;
}

static void describe_launch(ek_effects *effects, const ek_job *job) {
  *effects = (ek_effects){.plan = job->plan,
                          .translation = ek_effects_translation(job->plan),
                          .rank = job->rank,
                          .count = job->count,
                          .left = job->left,
                          .file = job->plan->site.file,
                          .line = job->plan->site.line};
  memcpy(effects->lo, job->lo, (size_t)job->rank * sizeof *job->lo);
  memcpy(effects->hi, job->hi, (size_t)job->rank * sizeof *job->hi);
  effects->obstacle = obstacle_of(effects);
  if (!ek_effects_are_known(effects)) return;
  add_results(effects, job);
  const ek_view_access *const accesses = job->count ? effects->translation->facts.footprint.accesses : NULL;
  /* Alternatives can be many, so they take the room that the others leave. */
  for (int pass = 0; pass < 2; pass++)
    for (const ek_view_access *access = accesses; access; access = access->next)
      if (access->alternative == pass) add_access(effects, job, access);
}

static void add_bytes(ek_effects *effects, void *data, int access) {
  ek_touch touch = touch_of_span(effects, (ek_span){data, (size_t)effects->count}, -1, access);
  touch.size = touch.step[0] = 1;
  add(effects, &touch);
}

static void describe_move(ek_effects *effects, const ek_command *command) {
  *effects = (ek_effects){.rank = 1, .hi = {(ek_index)command->size}, .count = (ek_index)command->size};
  if (command->kind == EK_COMMAND_COPY) add_bytes(effects, command->from.data, EK_READ);
  add_bytes(effects, command->to.data, EK_WRITE);
}

ek_effects *ek_effects_of(const ek_command *command) {
  const size_t room = command->job ? MOST_TOUCHES + (size_t)command->job->plan->field_count : 2;
  ek_effects *const effects = malloc(sizeof *effects + room * sizeof(ek_touch));
  if (!effects) return NULL;
  if (command->job)
    describe_launch(effects, command->job);
  else
    describe_move(effects, command);
  ek_effects *const shrunk = realloc(effects, sizeof *effects + (size_t)effects->touch_count * sizeof(ek_touch));
  return shrunk ? shrunk : effects;
}
