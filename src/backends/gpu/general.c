/* A general variant is an ordinary one whose traits promise nothing, of a kernel that has no constants. */
#include "backends/gpu/general.h"

#include "backends/gpu/device/protocol.cuh"

#include <stdlib.h>

void ek_general_traits(ek_traits *traits, const ek_plan *plan, const ek_target *target, bool left, int vector_size) {
  memset(traits, 0, sizeof *traits);
  traits->general = true;
  traits->left = left;
  traits->vector_size = vector_size;
  traits->threads = plan->kernel->pattern == EK_TEAM_ ? target->max_block_threads : EK_BLOCK_THREADS_;
  for (const ek_field *field = plan->fields; field < plan->fields + plan->field_count; field++)
    if (ek_field_is_view(field) || field->kind == EK_PARAM_SCRATCH_)
      traits->details[traits->detail_size++] = EK_NO_UNIT_DIMENSION;
}

void ek_general_entry(ek_text *defines, ek_text *function, const ek_entry *entry) {
  const ek_plan *const plan = entry->plan;
  ek_field *const fields = calloc((size_t)plan->field_count + 1, sizeof *fields);
  function->failed |= !fields;
  if (!fields) return;
  for (int k = 0; k < plan->field_count; k++) {
    fields[k] = plan->fields[k];
    if (fields[k].kind == EK_PARAM_CONSTANT_) fields[k].kind = EK_PARAM_VALUE_;
  }
  const ek_plan without_constants = {.kernel = plan->kernel,
                                     .site = plan->site,
                                     .fields = fields,
                                     .field_count = plan->field_count,
                                     .kinds = plan->kinds & ~(1U << EK_PARAM_CONSTANT_),
                                     .alignment = plan->alignment,
                                     .globals_size = plan->globals_size};
  ek_entry general = *entry;
  general.plan = &without_constants;
  ek_entry_defines(defines, &general);
  if (plan->kernel->pattern == EK_TEAM_) ek_text_printf(defines, "#define EK_ANY_TEAM_ 1\n");
  ek_entry_function(function, &general);
  free(fields);
}
