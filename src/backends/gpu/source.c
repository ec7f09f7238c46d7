/* The GPU code's calls into the front end, each in the dialect of the target's compiler. */
#include "backends/gpu/source.h"

#include "backends/gpu/device/protocol.cuh"
#include "base/error.h"
#include "base/settings.h"

const ek_translation *ek_source_translation(const ek_kernel_site *kernel, const ek_target *target) {
  return ek_translate(kernel, target->compiler->dialect, target->macros);
}

/* A struct or a pointer may lead anywhere, so it counts as written. */
static bool writes_arguments(const ek_plan *plan) {
  for (const ek_field *arg = plan->fields; arg < plan->fields + plan->field_count; arg++)
    if (!ek_field_is_result(arg) && (arg->access & EK_WRITE || arg->type == EK_TYPE_OTHER)) return true;
  return false;
}

ek_kernel_facts ek_source_facts(const ek_plan *plan, const ek_target *target) {
  const ek_kernel_ *const kernel = plan->kernel;
  const ek_translation *const translation = ek_source_translation(&plan->site, target);
  ek_kernel_facts facts = {.uneven = translation->facts.user_loops,
                           .loops = translation->facts.user_loops || translation->facts.library_loops,
                           .uses_globals = translation->global_count > 0,
                           .reports = translation->facts.reports,
                           .prints = translation->facts.prints,
                           .deep_stack = translation->facts.deep_stack,
                           .recursive = translation->facts.recursive,
                           .variable_arrays = translation->facts.variable_arrays,
                           .independent = translation->facts.independent,
                           .interleavable = translation->facts.interleavable};
  facts.only_views = kernel->pattern == EK_FLAT_ && facts.independent && translation->facts.footprint.known;
  facts.tunable = translation->facts.transparent && kernel->pattern != EK_SCAN_ && !kernel->checked && !facts.prints &&
                  !facts.deep_stack;
  facts.writes = facts.uses_globals || writes_arguments(plan);
  facts.partials_in_memory = kernel->pattern != EK_SCAN_ &&
                             (ek_plan_has(plan, EK_PARAM_ARRAY_RESULT_) || kernel->acc_size > EK_REGISTER_PARTIAL_);
  return facts;
}

size_t ek_stack_bytes(const ek_kernel_facts *facts, const ek_target *target) {
  const size_t asked = (size_t)ek_config.stack_size;
  return facts->recursive && target->max_recursion_bytes ? ek_min_size(asked, target->max_recursion_bytes) : asked;
}

ek_status ek_source_assemble(ek_device_source *source, const ek_target *target, const ek_kernel_site *kernel,
                             const char *defines, const char *entry) {
  const ek_translation *const translation = ek_source_translation(kernel, target);
  if (translation->status)
    return ek_error_set(translation->status, "kernel '%s' cannot be compiled for a GPU.\n%s", kernel->name,
                        translation->refusals);
  if (translation->warnings && ek_config.verify) ek_warn("in kernel '%s':\n%s", kernel->name, translation->warnings);
  /* A translation from C spells out what is fused, so that no choice of the optimiser's changes a bit. */
  source->contract = ek_config.fma && translation->as_cplusplus;
  ek_text_printf(&source->text, "%s\n#define EK_ON_DEVICE 1\n#define EK_CONTRACT_ %d\n#define EK_FAST_MATH_ %d\n",
                 defines, ek_config.fma, source->fast_math);
  ek_text_printf(&source->text, "%s#line 1 \"einkorn-entry\"\n%s\n", translation->code, entry);
  if (source->text.failed)
    return ek_error_set(EK_ERROR_MEMORY, "there is no host memory to compile kernel '%s'.", kernel->name);
  return EK_OK;
}
