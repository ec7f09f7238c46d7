/* An entry point only restates its traits and calls ek_run_, which is in device/flat.cuh, scan.cuh or teams.cuh. */
#include "backends/gpu/entry.h"

/* Appends a name of the user's, as the translation spells it, between two texts. */
static void put_name(ek_text *text, const ek_entry *entry, const char *before, const char *name, const char *after) {
  ek_text_printf(text, "%s", before);
  ek_source_spell(text, entry->target, name);
  ek_text_printf(text, "%s", after);
}

static void put_define(ek_text *text, const char *name, int value) {
  ek_text_printf(text, "#define %s %d\n", name, value);
}

void ek_entry_name(ek_text *text, const ek_entry *entry) {
  put_name(text, entry, "einkorn_", entry->plan->site.name, "");
}

void ek_entry_defines(ek_text *text, const ek_entry *entry) {
  const ek_kernel_ *const kernel = entry->plan->kernel;
  const ek_traits *const traits = entry->traits;
  put_name(text, entry, "#define EK_KERNEL_ ", kernel->name, "\n");
  put_define(text, "EK_RANK_", kernel->rank);
  put_define(text, "EK_LEFT_ORDER_", traits->left);
  put_define(text, "EK_NARROW_", traits->narrow);
  put_define(text, "EK_BATCH_", entry->tuning.batch);
  put_define(text, "EK_HAS_LOOPS_", entry->facts.loops);
  put_define(text, "EK_REDUCES_", kernel->acc_size != 0);
  put_define(text, "EK_PARTIALS_IN_MEMORY_", entry->facts.partials_in_memory);
  if (kernel->pattern == EK_TEAM_) {
    put_define(text, "EK_TEAM_SIZE_", traits->threads / traits->vector_size);
    put_define(text, "EK_VECTOR_SIZE_", traits->vector_size);
    put_define(text, "EK_HAS_SCRATCH_", ek_plan_has(entry->plan, EK_PARAM_SCRATCH_));
    put_define(text, "EK_SCRATCH_ALIGNMENT_", (int)entry->plan->alignment);
    put_define(text, "EK_SCRATCH_SPILLS_", traits->spills);
  }
  if (kernel->checked) put_define(text, "EK_CHECK", 1);
  ek_text_printf(text, "#define EK_KERNEL_NAME_ \"%s\"\n", kernel->name);
}

#define DIFFERS "has a different size or place on the device than on the host"

/* The arguments and the partials cross as plain bytes, so the two compilers must lay them out alike. */
static void put_layout_checks(ek_text *text, const ek_entry *entry) {
  const ek_plan *const plan = entry->plan;
  for (const ek_field *arg = plan->fields; arg < plan->fields + plan->field_count; arg++) {
    put_name(text, entry, "static_assert(offsetof(ek_args_, ", arg->name, ")");
    ek_text_printf(text, " == %zu", arg->offset);
    put_name(text, entry, " && sizeof(((ek_args_ *)0)->", arg->name, ")");
    ek_text_printf(text, " == %zu", arg->size);
    if (ek_field_is_view(arg) || arg->kind == EK_PARAM_SCRATCH_) {
      put_name(text, entry, " && sizeof(*((ek_args_ *)0)->", arg->name, ".data)");
      ek_text_printf(text, " == %zu", arg->element_size);
    }
    ek_text_printf(text, ", \"argument %s, or its element, " DIFFERS "\");\n", arg->name);
  }
  ek_text_printf(text, "static_assert(sizeof(ek_args_) == %zu, \"an argument " DIFFERS "\");\n",
                 plan->kernel->args_size);
  if (plan->kernel->acc_size)
    ek_text_printf(text, "static_assert(sizeof(ek_acc_) == %zu, \"a reducer " DIFFERS "\");\n", plan->kernel->acc_size);
}

static void put_signature(ek_text *text, const ek_entry *entry) {
  const ek_plan *const plan = entry->plan;
  if (entry->facts.uses_globals)
    ek_text_printf(text, "struct ek_globals_ { unsigned char bytes[%zu]; };\n", plan->globals_size);
  ek_text_printf(text, "extern \"C\" __global__ void __launch_bounds__(%d", entry->traits->threads);
  if (entry->tuning.min_blocks) ek_text_printf(text, ", %d", entry->tuning.min_blocks);
  ek_text_printf(text, ") ");
  ek_entry_name(text, entry);
  ek_text_printf(text, "(ek_args_ args, const ek_launch_ launch%s",
                 entry->facts.uses_globals ? ", const ek_globals_ globals" : "");
  for (int k = 0; k < plan->field_count; k++)
    if (ek_traits_restrict(entry->traits, &plan->fields[k]))
      ek_text_printf(text, ", const void *__restrict__ read%d", k);
  ek_text_printf(text, ") {\n");
}

/* Overwrites parts of the arguments with what the traits say of them, so that the compiler sees constants. */
static void put_specialisations(ek_text *text, const ek_entry *entry) {
  const unsigned char *detail = entry->traits->details;
  for (int k = 0; k < entry->plan->field_count; k++) {
    const ek_field *const arg = &entry->plan->fields[k];
    if (arg->kind == EK_PARAM_CONSTANT_) {
      ek_text_printf(text, "  const unsigned char constant%d[] = {", k);
      for (size_t byte = 0; byte < arg->size; byte++) ek_text_printf(text, "%d,", *detail++);
      put_name(text, entry, "};\n  ek_set_bytes_(args.", arg->name, ", ");
      ek_text_printf(text, "constant%d);\n", k);
    }
    if (!ek_field_is_view(arg) && arg->kind != EK_PARAM_SCRATCH_) continue;
    const int flags = *detail++;
    ek_text_printf(text, "  ek_specialise_<%d, %d>", flags & EK_UNIT_DIMENSION, !!(flags & EK_FROM_ZERO));
    put_name(text, entry, "(args.", arg->name, ");\n");
    if (arg->kind == EK_PARAM_SCRATCH_) {
      ek_text_printf(text, "  ek_bind_scratch_<%d>", !!(flags & EK_PER_THREAD));
      put_name(text, entry, "(args.", arg->name, ", launch);\n");
    } else if (ek_traits_restrict(entry->traits, arg)) {
      put_name(text, entry, "  ek_point_(args.", arg->name, ".data, ");
      ek_text_printf(text, "read%d);\n", k);
    }
  }
}

/* Globals live in shared memory, so that launches on several queues each keep their own values. */
static void put_shared_setup(ek_text *text, const ek_entry *entry) {
  const ek_plan *const plan = entry->plan;
  if (!entry->facts.uses_globals && !entry->facts.reports && !plan->kernel->checked) return;
  ek_text_printf(text, "  if (!ek_thread_()) {\n");
  if (plan->kernel->checked) ek_text_printf(text, "    ek_fault_box_ = launch.fault;\n");
  if (entry->facts.reports) ek_text_printf(text, "    ek_report_to_ = launch.report;\n");
  size_t offset = 0;
  for (const ek_mark_ *mark = plan->site.unit; mark; mark = mark->next) {
    if (mark->kind != EK_MARK_GLOBAL_) continue;
    if (ek_source_uses_global(plan, entry->target, mark->name)) {
      put_name(text, entry, "    ek_set_bytes_(ek_user::", mark->name, ", ");
      ek_text_printf(text, "globals.bytes + %zu);\n", offset);
    }
    offset += mark->size;
  }
  ek_text_printf(text, "  }\n  __syncthreads();\n");
}

void ek_entry_function(ek_text *text, const ek_entry *entry) {
  static const char *const loops[] = {[EK_FLAT_] = "flat", [EK_SCAN_] = "scan", [EK_TEAM_] = "teams"};
  const ek_kernel_ *const kernel = entry->plan->kernel;
  ek_text_printf(text, "#include <device/%s.cuh>\n", loops[kernel->pattern]);
  if (kernel->checked) ek_text_printf(text, "#include <device/check.cuh>\n");
  ek_text_printf(text, "static_assert(EK_WARP_ == %d, \"the target has another warp\");\n", entry->target->warp);
  put_layout_checks(text, entry);
  put_signature(text, entry);
  put_specialisations(text, entry);
  put_shared_setup(text, entry);
  ek_text_printf(text, "  ek_run_(args, launch);\n}\n");
}
