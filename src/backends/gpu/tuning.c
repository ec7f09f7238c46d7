/* The tuning that a variant starts with, from the target's heuristics. Nothing here is timed, so a reduction's tree,
 * which keeps this batch and this variant's grid, is the same in every run. */
#include "backends/gpu/tuning.h"

#include "backends/gpu/device/protocol.cuh"
#include "frontend/merge.h"

const ek_heuristics ek_default_heuristics = {
    .small_element = 4,
    .large_element = 32,
    .batch = 4,
    .small_element_batch = 8,
    .most_unrolled_fields = 12,
    .box_batch = 2,
    .scan_batch_bytes = 120,
    .max_scan_batch = 23,
    .small_scan_partial = 8,
    .small_scan_blocks = 4,
    .row_threads_2d = 256,
    .row_threads_3d = 128,
    .uneven_waves = 8,
    .single_block_items = 4096,
    .private_items = 4096,
    .workspace_budget = 256 << 20,
};

static size_t widest_element(const ek_plan *plan) {
  size_t widest = 0;
  for (const ek_field *arg = plan->fields; arg < plan->fields + plan->field_count; arg++)
    if (ek_field_is_view(arg) && arg->element_size > widest) widest = arg->element_size;
  return widest;
}

/* A scan's batch is odd, to avoid bank conflicts. Its tile shares the static shared memory with the globals, and with
 * a partial for each warp and for each level of the tree. A batch of 1 needs no tile. */
static int choose_scan_batch(const ek_plan *plan, const ek_target *target, const ek_kernel_facts *facts) {
  enum { OTHER_PARTIALS = 40, PADDING = 1024 };
  const size_t partial = plan->kernel->acc_size;
  const ek_heuristics *const values = target->heuristics;
  size_t batch = (size_t)ek_min_index(values->scan_batch_bytes / (ek_index)partial, values->max_scan_batch) | 1;
  const size_t others = plan->globals_size + OTHER_PARTIALS * partial + PADDING;
  while (facts->uses_globals && batch > 1 && others + EK_BLOCK_THREADS_ * batch * partial > target->max_static_bytes)
    batch -= 2;
  return (int)batch;
}

/* A multiprocessor needs about 32 KiB of loads in flight to fill the memory bus, which is more than one item for each
 * thread gives. */
static int choose_batch(const ek_plan *plan, const ek_target *target, const ek_traits *traits,
                        const ek_kernel_facts *facts) {
  const ek_kernel_ *const kernel = plan->kernel;
  const ek_heuristics *const values = target->heuristics;
  if (plan->reducer) {
    const ek_kernel_facts own = ek_source_facts(plan->reducer, target);
    return choose_batch(plan->reducer, target, traits, &own);
  }
  if (plan->site.merge && (plan->site.merge->side_by_side || kernel->rank > 1)) return 1; /* its items are wide */
  if (kernel->pattern == EK_SCAN_) return choose_scan_batch(plan, target, facts);
  if (kernel->pattern == EK_TEAM_ || facts->loops || facts->partials_in_memory || kernel->checked) return 1;
  if (kernel->rank > 3 || traits->threads != EK_BLOCK_THREADS_) return 1;
  const size_t widest = widest_element(plan);
  if (widest > values->large_element) return 1;
  if (widest > values->small_element && kernel->rank > 1 && !kernel->acc_size) return values->box_batch;
  return widest < values->small_element ? values->small_element_batch : values->batch;
}

/* Left alone, the compiler keeps to 32 registers by waiting for each load before it issues the next. Any second launch
 * bound frees it to overlap them, which a loop needs more than it needs the occupancy. */
static int choose_min_blocks(const ek_plan *plan, const ek_target *target, const ek_traits *traits,
                             const ek_kernel_facts *facts) {
  const ek_heuristics *const values = target->heuristics;
  if (traits->min_blocks) return traits->min_blocks;
  if (plan->kernel->pattern == EK_SCAN_)
    return !facts->loops && plan->kernel->acc_size <= values->small_scan_partial ? values->small_scan_blocks : 0;
  if (traits->vector_size > 1 && traits->vector_size < target->warp) return 0; /* which suggests that loops are short */
  return facts->loops || plan->kernel->pattern == EK_TEAM_;
}

ek_tuning ek_tuning_for(const ek_plan *plan, const ek_target *target, const ek_traits *traits,
                        const ek_kernel_facts *facts) {
  return (ek_tuning){.batch = choose_batch(plan, target, traits, facts),
                     .min_blocks = choose_min_blocks(plan, target, traits, facts),
                     .rolled = plan->reducer && plan->field_count > target->heuristics->most_unrolled_fields};
}
