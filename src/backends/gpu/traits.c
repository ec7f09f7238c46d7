/* A job's traits are read at every launch, so after its kernel's first nothing here allocates or locks. */
#include "backends/gpu/traits.h"

#include "backends/gpu/device/protocol.cuh"
#include "backends/gpu/padding.h"
#include "backends/team_shape.h"
#include "base/settings.h"

#include <alloca.h>
#include <string.h>

/* Half an int's range, so that a counter may step past the end. */
static bool is_narrow(ek_index value) { return (uint64_t)value + ((uint64_t)1 << 30) <= (uint64_t)1 << 31; }

/* Returns the view's byte of the details, and clears traits->narrow if the view needs 64-bit arithmetic. */
static unsigned char describe_view(ek_traits *traits, ek_packed_view *view, const ek_field *arg) {
  const ek_index *const extent = ek_packed_extents(view), *const stride = ek_packed_strides(view, arg->rank);
  int dimension = EK_NO_UNIT_DIMENSION, flags = EK_FROM_ZERO;
  for (int d = 0; d < arg->rank; d++) {
    if (stride[d] == 1) dimension = d;
    if (ek_packed_begins(view, arg->rank)[d]) flags = 0;
    traits->narrow &= is_narrow(extent[d]) && is_narrow(stride[d]);
  }
  traits->narrow &= is_narrow(view->offset);
  if (arg->kind == EK_PARAM_SCRATCH_ && view->handle) flags |= EK_PER_THREAD;
  return (unsigned char)(dimension | flags);
}

/* Finds what the written views overlap. Results do not count: a reduction writes them after every read, and a scan may
 * not read its own. A raw pointer's extent is unknown, so it may overlap anything. */
static void find_overlaps(ek_traits *traits, const ek_job *job) {
  traits->apart = traits->disjoint = !ek_plan_has(job->plan, EK_PARAM_POINTER_);
  const int count = job->plan->field_count;
  ek_span *const spans = alloca((size_t)(count + 1) * sizeof *spans); /* those written first, and the others last */
  int written = 0, first_read = count;
  for (const ek_field *field = job->plan->fields; field < job->plan->fields + count; field++)
    if (ek_field_is_view(field))
      spans[field->access & EK_WRITE ? written++ : --first_read] = ek_packed_span(ek_field_in(job->args, field), field);
  for (int k = 0; k < written; k++) {
    for (int other = k + 1; other < written; other++) traits->apart &= !ek_spans_overlap(spans[k], spans[other]);
    for (int other = first_read; other < count; other++) traits->disjoint &= !ek_spans_overlap(spans[k], spans[other]);
  }
  traits->apart &= traits->disjoint;
}

static int block_threads(const ek_job *job, const ek_target *target) {
  const int asked = job->hints.max_threads;
  if (!asked || job->plan->kernel->pattern == EK_SCAN_) return EK_BLOCK_THREADS_;
  return (int)ek_clamp_index(ek_target_whole_warps(target, asked), target->warp, target->max_block_threads);
}

/* Copies a constant's value, with zeros for its padding, and returns the end of the copy. */
static unsigned char *put_constant(unsigned char *to, const ek_job *job, const ek_field *arg, const ek_target *target) {
  memcpy(to, ek_field_in(job->args, arg), arg->size);
  const unsigned char *const mask = arg->type == EK_TYPE_OTHER ? ek_value_mask(job->plan, target) : NULL;
  for (size_t k = 0; mask && k < arg->size; k++) to[k] &= mask[arg->offset + k];
  return to + arg->size;
}

void ek_traits_find(ek_traits *traits, const ek_job *job, const ek_target *target) {
  memset(traits, 0, sizeof *traits);
  traits->threads = block_threads(job, target);
  traits->min_blocks = job->hints.min_blocks;
  traits->vector_size = 1;
  if (job->plan->kernel->pattern == EK_TEAM_) {
    ek_job_shape_team(job, target->compiler->dialect, target->macros, target->warp, target->max_block_threads,
                      &traits->threads, &traits->vector_size);
    traits->threads *= traits->vector_size;
    traits->spills = ek_scratch_bytes(job, traits) > ek_target_fast_scratch(target);
  }
  /* The library's own kernels promise exact results. */
  traits->fast_math = job->hints.fast_math || (ek_config.fast_math && !ek_starts_with(job->plan->site.name, "ek_"));
  traits->left = job->left;
  find_overlaps(traits, job);
  traits->narrow = is_narrow(job->count);
  for (int d = 0; d < job->rank; d++) traits->narrow &= is_narrow(job->lo[d]) && is_narrow(job->hi[d]);

  unsigned char *detail = traits->details;
  for (int k = 0; k < job->plan->field_count; k++) {
    const ek_field *const arg = &job->plan->fields[k];
    void *const value = ek_field_in(job->args, arg);
    if (ek_field_is_view(arg) || arg->kind == EK_PARAM_SCRATCH_)
      *detail++ = describe_view(traits, value, arg);
    else if (arg->kind == EK_PARAM_CONSTANT_)
      detail = put_constant(detail, job, arg, target);
  }
  traits->detail_size = (unsigned)(detail - traits->details);
}
