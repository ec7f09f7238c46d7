/* The GPU code's calls into the front end, each in the dialect of the target's compiler. */
#include "backends/gpu/source.h"

#include "backends/gpu/device/protocol.cuh"
#include "base/error.h"
#include "frontend/headers.h"

static bool reaches(const ek_plan *plan, const ek_target *target, const char *word) {
  return ek_unit_reaches(&plan->site, target->compiler->dialect, word);
}

/* The front end sees only the user's text, so the library's functions that loop are known by name. */
static bool calls_library_loop(const ek_plan *plan, const ek_target *target) {
  static const char *const words[] = {"ek_map_*",   "ek_set_*",       "ek_exact*",
                                      "ek_random*", "ek_lower_bound", "ek_upper_bound"};
  for (size_t k = 0; k < sizeof words / sizeof *words; k++)
    if (reaches(plan, target, words[k])) return true;
  return false;
}

/* A struct or a pointer may lead anywhere, so it counts as written. */
static bool writes_arguments(const ek_plan *plan) {
  for (const ek_field *arg = plan->fields; arg < plan->fields + plan->field_count; arg++)
    if (!ek_field_is_result(arg) && (arg->access & EK_WRITE || arg->type == EK_TYPE_OTHER)) return true;
  return false;
}

ek_kernel_facts ek_source_facts(const ek_plan *plan, const ek_target *target) {
  const ek_kernel_ *const kernel = plan->kernel;
  ek_kernel_facts facts = {.uneven = reaches(plan, target, "for") || reaches(plan, target, "while")};
  facts.loops = facts.uneven || calls_library_loop(plan, target);
  for (const ek_mark_ *mark = plan->site.unit; mark; mark = mark->next)
    if (mark->kind == EK_MARK_GLOBAL_) facts.uses_globals |= ek_source_uses_global(plan, target, mark->name);
  facts.reports = reaches(plan, target, "ek_report_error*");
  facts.writes = facts.uses_globals || writes_arguments(plan);
  facts.partials_in_memory = kernel->pattern != EK_SCAN_ &&
                             (ek_plan_has(plan, EK_PARAM_ARRAY_RESULT_) || kernel->acc_size > EK_REGISTER_PARTIAL_);
  return facts;
}

bool ek_source_uses_global(const ek_plan *plan, const ek_target *target, const char *name) {
  return reaches(plan, target, name);
}

void ek_source_spell(ek_text *text, const ek_target *target, const char *name) {
  ek_unit_spell(text, target->compiler->dialect, name);
}

/* The regions stand inside namespace ek_c, whose names hide the device compiler's built-in ones. */
ek_status ek_source_assemble(ek_text *source, const ek_target *target, const ek_kernel_site *kernel,
                             const char *defines, const char *entry) {
  const ek_compiler *const compiler = target->compiler;
  ek_text code = {0};
  ek_text_printf(&code, "namespace ek_c::ek_user {\n%s", compiler->before_regions);
  ek_status status = ek_unit_translate(&code, kernel, compiler->dialect);
  ek_text_printf(&code, "%s}\n#line 1 \"einkorn-entry\"\n%s\n", compiler->after_regions, entry);

  ek_text_printf(source, "%s\n#define EK_ON_DEVICE 1\n", defines);
  ek_text_printf(source, "#define EK_HOST_CPLUSPLUS_ %d\n", ek_unit_is_cplusplus(kernel));
  ek_text_printf(source, "#include <device/c_prelude.cuh>\n#include <einkorn/kernel/kernel.h>\n");
  ek_headers_include(source, compiler->dialect->headers, ek_text_string(&code));
  ek_text_append(source, ek_text_string(&code), code.length);
  if (!status && (code.failed || source->failed))
    status = ek_error_set(EK_ERROR_MEMORY, "there is no host memory to compile kernel '%s'.", kernel->name);
  ek_text_free(&code);
  return status;
}
