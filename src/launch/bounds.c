/* Holding a launch's range against its views. Only an access that every item makes, with subscripts that are linear in
 * its indices and loop counters, is judged, so a launch that is refused would certainly have gone out of bounds. */
#include "launch/described.h"

#include "base/error.h"
#include "fuse/effects.h"

#include <einkorn/host/library.h>
#include <string.h>

static bool has_shape(const ek_field *field) { return ek_field_is_view(field) || field->kind == EK_PARAM_SCRATCH_; }

static uint64_t mix(uint64_t digest, uint64_t word) {
  digest = (digest ^ word) * UINT64_C(0x9e3779b97f4a7c15);
  return digest ^ digest >> 29;
}

/* Of all that the verdict depends on. It is never 0. */
static uint64_t digest_of(const ek_job *job, const ek_footprint *footprint) {
  uint64_t digest = 1;
  for (int d = 0; d < job->rank; d++) digest = mix(mix(digest, (uint64_t)job->lo[d]), (uint64_t)job->hi[d]);
  for (const ek_factor *factor = footprint->arguments; factor; factor = factor->next) {
    uint64_t value = 0;
    memcpy(&value, (const char *)job->args + factor->offset, ek_min_size(factor->size, sizeof value));
    digest = mix(digest, value);
  }
  for (const ek_field *field = job->plan->fields; field < job->plan->fields + job->plan->field_count; field++) {
    ek_packed_view *const view = ek_field_in(job->args, field);
    for (int d = 0; has_shape(field) && d < field->rank; d++)
      digest = mix(mix(digest, (uint64_t)ek_packed_extents(view)[d]), (uint64_t)ek_packed_begins(view, field->rank)[d]);
  }
  return digest | UINT64_C(1) << 63;
}

/* The least and greatest value over the box. False if that overflows, or the box is empty. */
static bool find_extremes(int64_t extremes[2], const ek_linear *subscript, const ek_iterations *box) {
  extremes[0] = extremes[1] = subscript->first;
  for (int axis = 0; axis < box->axes; axis++) {
    int64_t reach = 0, *const end = &extremes[subscript->step[axis] > 0];
    if (box->count[axis] < 1 || __builtin_mul_overflow(subscript->step[axis], box->count[axis] - 1, &reach) ||
        __builtin_add_overflow(*end, reach, end))
      return false;
  }
  return true;
}

static ek_status check_access(const ek_job *job, const ek_view_access *access) {
  const ek_field *const field = &job->plan->fields[access->field];
  if (access->conditional || !has_shape(field)) return EK_OK;
  ek_iterations box;
  ek_linear subscripts[EK_MAX_RANK];
  const unsigned linear =
      ek_footprint_linearise(&box, subscripts, access, field->rank, job->args, job->rank, job->lo, job->hi);
  ek_packed_view *const view = ek_field_in(job->args, field);
  for (int d = 0; d < field->rank && !box.partial && !box.unbounded; d++) {
    const ek_index begin = ek_packed_begins(view, field->rank)[d], end = begin + ek_packed_extents(view)[d];
    int64_t extremes[2];
    if (!(linear >> d & 1) || !find_extremes(extremes, &subscripts[d], &box)) continue;
    if (extremes[0] >= begin && extremes[1] < end) continue;
    return ek_error_set(EK_ERROR_BOUNDS,
                        "%s:%d: over this range kernel '%s' would use index %ld in dimension %d of %s, which runs from "
                        "%ld up to %ld. Narrow the range, or pass a larger array.",
                        access->file, access->line, job->plan->site.name, extremes[extremes[0] >= begin], d,
                        field->name, begin, end);
  }
  return EK_OK;
}

/* The plan keeps them, since to ask the front end takes a lock. */
static const ek_facts *facts_of(ek_plan *plan) {
  static const ek_facts unknown = {.differs_on_host = true};
  const ek_facts *facts = plan->facts;
  if (facts) return facts;
  const ek_translation *const translation = ek_effects_translation(plan);
  facts = translation->status ? &unknown : &translation->facts;
  plan->facts = facts;
  return facts;
}

bool ek_kernel_reports_(const ek_any_kernel *kernel) {
  const ek_plan *const plan = __atomic_load_n(&((const ek_described *)kernel)->listing->kernel.plan, __ATOMIC_ACQUIRE);
  const ek_facts *const facts = plan ? plan->facts : NULL;
  return facts && facts->reports;
}

ek_status ek_check_bounds(ek_described *kernel, const ek_job *job) {
  const ek_facts *const facts = facts_of(job->plan);
  if (facts->differs_on_host) return EK_OK;
  const ek_footprint *const footprint = &facts->footprint;
  const uint64_t digest = digest_of(job, footprint);
  _Atomic uint64_t *const remembered = &kernel->within_bounds[digest % EK_REMEMBERED_BOUNDS];
  if (atomic_load_explicit(remembered, memory_order_relaxed) == digest) return EK_OK;
  ek_status status = EK_OK;
  for (const ek_view_access *access = footprint->accesses; access && !status; access = access->next)
    status = check_access(job, access);
  if (!status) atomic_store_explicit(remembered, digest, memory_order_relaxed);
  return status;
}
