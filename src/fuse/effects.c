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

/* Sets the bounds to the lattice's own, which pass the view's if a kernel indexes a slice's neighbours. Under a
 * condition they are kept within the view. False if the lattice is too large to compute with. */
static bool bound(ek_touch *touch, bool conditional) {
  int64_t low = touch->first, high = touch->first + touch->size;
  for (int axis = 0; axis < touch->axes; axis++) {
    int64_t reach = 0;
    if (__builtin_mul_overflow(touch->step[axis], touch->count[axis], &reach) || reach > MOST_REACH ||
        reach < -MOST_REACH)
      return false;
    *(reach < 0 ? &low : &high) += reach - touch->step[axis];
  }
  if (conditional) low = ek_max_index(touch->low, low), high = ek_min_index(touch->high, high);
  touch->low = low, touch->high = high;
  return true;
}

/* Replaces a touch of the whole view with the lattice of one access, and returns whether that worked. */
static bool refine(ek_touch *touch, const ek_job *job, const ek_view_access *access) {
  const ek_field *const field = &job->plan->fields[access->field];
  ek_packed_view *const view = ek_field_in(job->args, field);
  const ek_index *const stride = ek_packed_strides(view, field->rank);
  const ek_index *const begin = ek_packed_begins(view, field->rank);
  ek_index lo[EK_MAX_INDICES], hi[EK_MAX_INDICES];
  for (int d = 0; d < job->rank; d++) {
    const int index = job->left ? job->rank - 1 - d : d;
    lo[index] = job->lo[d], hi[index] = job->hi[d];
  }
  ek_iterations box;
  ek_linear subscripts[EK_MAX_RANK], offset = {0};
  const unsigned linear = ek_footprint_linearise(&box, subscripts, access, field->rank, job->args, job->rank, lo, hi);

  touch->size = (int64_t)field->element_size;
  touch->axes = box.axes;
  touch->indirect = false;
  for (int d = 0; d < field->rank; d++) {
    const int64_t step = stride[d] * touch->size;
    if (!(linear >> d & 1)) {
      touch->indirect = true;
      touch->step[touch->axes] = step, touch->count[touch->axes++] = ek_packed_extents(view)[d];
    } else if (!ek_linear_add(&offset, &subscripts[d], step) ||
               !ek_linear_add(&offset, &(ek_linear){.first = begin[d]}, -step)) {
      return false;
    }
  }
  for (int axis = 0; axis < box.axes; axis++) {
    const int from = axis < job->rank && job->left ? job->rank - 1 - axis : axis;
    touch->step[axis] = offset.step[from], touch->count[axis] = ek_max_index(box.count[from], 1);
  }
  if (offset.first > MOST_REACH || offset.first < -MOST_REACH) return false;
  touch->first = (int64_t)(uintptr_t)view->data + offset.first;
  return bound(touch, access->conditional);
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
}

static void add_access(ek_effects *effects, const ek_job *job, const ek_view_access *access) {
  const ek_field *const field = &job->plan->fields[access->field];
  if (!ek_field_is_view(field)) return;
  ek_packed_view *const view = ek_field_in(job->args, field);
  if (!view->data) return;
  const int allowed = field->access & EK_WRITE ? EK_READ | EK_WRITE : EK_READ;
  /* A CPU's threads may each update a copy of a scatter view, all of which is then merged. */
  const bool anywhere = access->escapes || field->kind == EK_PARAM_SCATTER_;
  ek_touch whole =
      touch_of_span(effects, ek_packed_span(view, field), access->field, anywhere ? allowed : access->access);
  whole.file = access->file, whole.line = access->line, whole.indirect = true;
  ek_touch exact = whole;
  const bool refined = !anywhere && effects->touch_count < MOST_TOUCHES && refine(&exact, job, access);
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
  const ek_view_access *access = job->count ? effects->translation->facts.footprint.accesses : NULL;
  for (; access; access = access->next) add_access(effects, job, access);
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
