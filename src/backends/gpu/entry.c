/* An entry point only restates its traits and calls ek_run_, which is in device/flat.cuh, scan.cuh or teams.cuh. */
#include "backends/gpu/entry.h"

#include "backends/gpu/device/protocol.cuh"
#include "base/settings.h"
#include "frontend/merge.h"

#include <inttypes.h>

static void put_define(ek_text *text, const char *name, int value) {
  ek_text_printf(text, "#define %s %d\n", name, value);
}

void ek_entry_name(ek_text *text, const ek_plan *plan) {
  const ek_merge *const merge = plan->site.merge;
  ek_text_printf(text, "einkorn");
  for (int k = 0; k < (merge ? merge->count : 1); k++) {
    ek_text_printf(text, "_");
    ek_spell(text, merge ? merge->members[k].site->name : plan->site.name);
  }
}

/* Under lockstep the stack's size is compiled in. */
static void put_stack_defines(ek_text *text, const ek_entry *entry) {
  const size_t bytes = ek_stack_bytes(&entry->facts, entry->target);
  const int compiled = (int)ek_clamp_index((ek_index)bytes, 1, INT32_MAX);
  put_define(text, "EK_STACK_BYTES_", compiled);
  put_define(text, "EK_ARRAY_BYTES_", entry->facts.variable_arrays ? compiled : 0);
  put_define(text, "EK_STACK_IS_CAPPED_", bytes < (size_t)ek_config.stack_size);
  put_define(text, "EK_MOST_THREADS_", entry->traits->threads);
}

static bool has_scratch_parameter(const ek_entry *entry) {
  return entry->target->compiler->scratch_parameter && ek_plan_has(entry->plan, EK_PARAM_SCRATCH_);
}

void ek_entry_defines(ek_text *text, const ek_entry *entry) {
  const ek_kernel_ *const kernel = entry->plan->kernel;
  const ek_traits *const traits = entry->traits;
  ek_text_printf(text, "#define EK_KERNEL_(part) ");
  ek_spell(text, kernel->name);
  ek_text_printf(text, "_ek_##part\n");
  put_define(text, "EK_RANK_", kernel->rank);
  put_define(text, "EK_LEFT_ORDER_", traits->left);
  put_define(text, "EK_NARROW_", traits->narrow);
  put_define(text, "EK_BATCH_", entry->tuning.batch);
  put_define(text, "EK_ROLLED_", entry->tuning.rolled);
  put_define(text, "EK_PRIVATE_COUNTERS_", entry->tuning.private_counters);
  put_define(text, "EK_REVERSIBLE_", ek_is_reversible(entry->plan, &entry->facts));
  if (entry->tuning.interleaved) {
    put_define(text, "EK_INTERLEAVE_", entry->tuning.batch);
    put_define(text, "EK_INTERLEAVED_INDEX_", traits->left ? kernel->rank - 1 : 0);
    put_define(text, "EK_INTERLEAVE_STEP_", kernel->rank == 1 ? EK_BLOCK_THREADS_ : 1);
  }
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
  if (entry->target->wave && entry->facts.deep_stack) put_stack_defines(text, entry);
  if (kernel->checked) put_define(text, "EK_CHECK", 1);
  ek_text_printf(text, "#define EK_KERNEL_NAME_ \"%s\"\n", kernel->name);
}

static void put_signature(ek_text *text, const ek_entry *entry) {
  const ek_plan *const plan = entry->plan;
  if (entry->facts.uses_globals)
    ek_text_printf(text, "struct ek_globals_ { unsigned char bytes[%zu]; };\n", plan->globals_size);
  ek_text_printf(text, "extern \"C\" __global__ void __launch_bounds__(%d", entry->traits->threads);
  if (entry->tuning.min_blocks) ek_text_printf(text, ", %d", entry->tuning.min_blocks);
  ek_text_printf(text, ") ");
  ek_entry_name(text, plan);
  ek_text_printf(text, "(%s, const ek_launch_ launch%s", entry->target->wave ? "const ek_args_ given" : "ek_args_ args",
                 entry->facts.uses_globals ? ", const ek_globals_ globals" : "");
  for (int k = 0; k < plan->field_count; k++)
    if (ek_entry_restricts(entry->traits, &entry->facts, &plan->fields[k]))
      ek_text_printf(text, ", %svoid *__restrict__ data%d", plan->fields[k].access & EK_WRITE ? "" : "const ", k);
  if (has_scratch_parameter(entry)) ek_text_printf(text, ", EK_SCRATCH_PARAMETER_ scratch");
  ek_text_printf(text, ") {\n");
  /* Some OpenCL runtimes give all their threads one copy of a parameter. */
  if (entry->target->wave) ek_text_printf(text, "  ek_args_ args = given;\n  ek_prologue_ prologue(launch);\n");
}

/* Overwrites parts of the arguments with what the traits say of them, so that the compiler sees constants. */
static void put_specialisations(ek_text *text, const ek_entry *entry) {
  const unsigned char *detail = entry->traits->details;
  for (int k = 0; k < entry->plan->field_count; k++) {
    const ek_field *const arg = &entry->plan->fields[k];
    if (arg->kind == EK_PARAM_CONSTANT_) {
      ek_text_printf(text, "  const unsigned char constant%d[] = {", k);
      for (size_t byte = 0; byte < arg->size; byte++) ek_text_printf(text, "%d,", *detail++);
      ek_text_printf(text, "};\n");
    }
    if (!ek_field_is_view(arg) && arg->kind != EK_PARAM_SCRATCH_) continue;
    const int flags = *detail++;
    ek_text_printf(text, "  auto &view%d = ek_view_at_<%d>(args, %zu);\n", k, arg->rank, arg->offset);
    ek_text_printf(text, "  ek_specialise_<%d, %d>(view%d);\n", flags & EK_UNIT_DIMENSION, !!(flags & EK_FROM_ZERO), k);
    if (arg->kind == EK_PARAM_SCRATCH_)
      ek_text_printf(text, "  ek_bind_scratch_<%d>(view%d, launch, ek_shared_scratch_(%s));\n",
                     !!(flags & EK_PER_THREAD), k, has_scratch_parameter(entry) ? "(char *)scratch" : "");
    else if (ek_entry_restricts(entry->traits, &entry->facts, arg))
      ek_text_printf(text, "  view%d.data = (char *)data%d;\n", k, k);
  }
}

static const char *counter_type(const ek_field *view) {
  if (view->type == EK_TYPE_FLOAT || view->type == EK_TYPE_DOUBLE)
    return view->type == EK_TYPE_FLOAT ? "float" : "double";
  return view->element_size == sizeof(uint32_t) ? "uint32_t" : "uint64_t";
}

static void put_pins(ek_text *text, const ek_entry *entry, ek_pin_kind kind) {
  for (int k = 0; entry->pins && k < entry->pins->count; k++) {
    const ek_pin *const pin = &entry->pins->at[k];
    if (!ek_pin_is(pin, kind)) continue;
    if (kind == EK_PIN_INTEGER || kind == EK_PIN_REAL)
      ek_text_printf(text, "  ek_pin_<uint%zu_t>(args, %zu, %" PRIu64 "U);\n", 8 * pin->size, pin->offset, pin->value);
    else if (kind == EK_PIN_ALIGNMENT)
      ek_text_printf(text, "  ek_assume_aligned_<%d>(view%d);\n", EK_PINNED_ALIGNMENT, pin->field);
    else
      ek_text_printf(text, "  const ek_private_counters_<%s, %" PRIu64 ", %d> counters%d(view%d.data);\n",
                     counter_type(&entry->plan->fields[pin->field]), pin->value, k, k, pin->field);
  }
}

/* Globals live in shared memory, so that launches on several queues each keep their own values. */
static void put_shared_setup(ek_text *text, const ek_entry *entry) {
  const ek_plan *const plan = entry->plan;
  const ek_kernel_facts *const facts = &entry->facts;
  const bool has_prologue = entry->target->wave; /* which does these two */
  const bool checked = plan->kernel->checked && !has_prologue, deep_stack = facts->deep_stack && !has_prologue;
  if (!facts->uses_globals && !facts->reports && !facts->prints && !deep_stack && !checked) return;
  ek_text_printf(text, "  if (!ek_thread_()) {\n");
  if (checked) ek_text_printf(text, "    ek_fault_box_ = launch.fault;\n");
  if (facts->reports) ek_text_printf(text, "    ek_report_to_ = launch.report;\n");
  if (facts->prints) ek_text_printf(text, "    ek_print_to_ = launch.print;\n");
  if (deep_stack) ek_text_printf(text, "    ek_stack_begin_(launch, EK_KERNEL_NAME_);\n");
  const ek_translation *const source = ek_source_translation(&plan->site, entry->target);
  size_t offset = 0;
  for (const ek_mark_ *mark = plan->site.unit; mark; mark = mark->next) {
    if (mark->kind != EK_MARK_GLOBAL_) continue;
    for (const ek_used_global *used = source->globals; used < source->globals + source->global_count; used++)
      if (used->mark == mark)
        ek_text_printf(text, "    memcpy((void *)&ek_user::%s, globals.bytes + %zu, %zu);\n", used->name, offset,
                       mark->size);
    offset += mark->size;
  }
  ek_text_printf(text, "  }\n  __syncthreads();\n");
}

/* Constants go into a local copy of the arguments. NVIDIA's compiler looks into the parameter itself only after it has
 * unrolled loops, which would leave a loop over a constant rolled, and a local array that it indexes out of
 * registers. */
static void put_run(ek_text *text, const ek_plan *plan) {
  if (!ek_plan_has(plan, EK_PARAM_CONSTANT_)) {
    ek_text_printf(text, "  ek_run_(args, launch);\n");
    return;
  }
  ek_text_printf(text, "  ek_args_ known = args;\n");
  for (int k = 0; k < plan->field_count; k++) {
    const ek_field *const arg = &plan->fields[k];
    if (arg->kind == EK_PARAM_CONSTANT_)
      ek_text_printf(text, "  memcpy((char *)&known + %zu, constant%d, %zu);\n", arg->offset, k, arg->size);
  }
  ek_text_printf(text, "  ek_run_(known, launch);\n");
}

void ek_entry_function(ek_text *text, const ek_entry *entry) {
  static const char *const loops[] = {[EK_FLAT_] = "flat", [EK_SCAN_] = "scan", [EK_TEAM_] = "teams"};
  const ek_kernel_ *const kernel = entry->plan->kernel;
  ek_text_printf(text, "#include <device/%s.cuh>\n", loops[kernel->pattern]);
  if (kernel->checked) ek_text_printf(text, "#include <device/check.cuh>\n");
  if (entry->tuning.private_counters) ek_text_printf(text, "#include <device/counters.cuh>\n");
  if (entry->facts.prints) ek_text_printf(text, "#include <device/print.cuh>\n");
  if (entry->facts.deep_stack) ek_text_printf(text, "#include <device/stack.cuh>\n");
  if (entry->target->wave) ek_text_printf(text, "#include <device/prologue.cuh>\n");
  ek_text_printf(text, "static_assert(EK_WARP_ == %d, \"the target has another warp\");\n", entry->target->warp);
  put_signature(text, entry);
  put_pins(text, entry, EK_PIN_INTEGER);
  put_pins(text, entry, EK_PIN_REAL);
  put_specialisations(text, entry);
  if (entry->tuning.wide) put_pins(text, entry, EK_PIN_ALIGNMENT);
  if (entry->tuning.private_counters) put_pins(text, entry, EK_PIN_COUNTERS);
  put_shared_setup(text, entry);
  put_run(text, entry->plan);
  ek_text_printf(text, "}\n");
}
