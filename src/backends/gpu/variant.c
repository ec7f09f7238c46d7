/* Threads that race to build a variant each succeed, and the spare copy is merely never found. */
#include "backends/gpu/variant.h"

#include "backends/gpu/compile.h"
#include "backends/gpu/entry.h"
#include "base/error.h"
#include "profile/tools.h"

#include <alloca.h>
#include <stdlib.h>
#include <string.h>

enum { SUSPICIOUS_VARIANTS = 64 };

static ek_status run_out_of_memory(const ek_plan *plan) {
  return ek_error_set(EK_ERROR_MEMORY, "there is no host memory to compile kernel '%s'.", plan->site.name);
}

static ek_status load(ek_variant *variant, const ek_image *image, const char *name) {
  const ek_gpu *const gpu = variant->gpu;
  const int threads = variant->traits->threads;
  const ek_driver_result result = gpu->driver->load(&variant->kernel, gpu->context, &gpu->target, image, name, threads);
  variant->resident_threads =
      (int)ek_max_index(variant->kernel.resident_blocks, 1) * threads * gpu->target.multiprocessors;
  return ek_gpu_check(gpu, result, "loading a kernel");
}

static ek_status compile_and_load(ek_variant *variant, const ek_plan *plan, const ek_target *target) {
  const ek_entry entry = {plan, target, variant->traits, variant->facts, variant->tuning};
  ek_text name = {0}, defines = {0}, function = {0};
  ek_image image = {0};
  const double began = ek_seconds();
  ek_entry_name(&name, &entry);
  ek_entry_defines(&defines, &entry);
  ek_entry_function(&function, &entry);
  ek_status status = name.failed || defines.failed || function.failed ? run_out_of_memory(plan) : EK_OK;
  if (!status) status = ek_gpu_compile(&image, target, &plan->site, defines.data, function.data);
  if (!status && variant->gpu) status = load(variant, &image, name.data);
  if (!status) ek_tools_compiled(plan->site.name, image.cached, began);
  free(image.data);
  ek_text_free(&name), ek_text_free(&defines), ek_text_free(&function);
  return status;
}

/* Nothing can tell whether a source changed between compiling and linking, so each translation unit whose text was
 * read at link time gets one warning. */
static void warn_of_late_source(const ek_plan *plan) {
  bool late = false;
  for (ek_mark_ *mark = *plan->kernel->unit; mark; mark = mark->next)
    late |= __atomic_exchange_n(&mark->read_at_link, 0, __ATOMIC_RELAXED) != 0;
  if (late)
    ek_warn("kernel '%s' (%s) was built with -flto, so its source was embedded at link time. If that changed after it "
            "was compiled, a GPU runs other code than the CPU. Compile the file with -fno-lto, or with -DEK_ALLOW_LTO "
            "if it is always linked straight away.",
            plan->site.name, plan->site.file);
}

static ek_status build(const ek_variant **out, ek_plan *plan, const ek_gpu *gpu, const ek_target *target,
                       const ek_traits *traits) {
  ek_variant *const variant = calloc(1, sizeof *variant + ek_traits_size(traits));
  if (!variant) return run_out_of_memory(plan);
  warn_of_late_source(plan);
  variant->gpu = gpu;
  variant->compiler = target->compiler;
  variant->traits = memcpy(variant + 1, traits, ek_traits_size(traits));
  variant->facts = ek_source_facts(plan, target);
  variant->tuning = ek_tuning_for(plan, target, traits, &variant->facts);
  const ek_status status = compile_and_load(variant, plan, target);
  if (status) {
    free(variant);
    return status;
  }
  variant->link.next = plan->compiled;
  while (!atomic_compare_exchange_weak(&plan->compiled, &variant->link.next, &variant->link)) {
  }
  *out = variant;
  return EK_OK;
}

static ek_status find_or_build(const ek_variant **out, ek_plan *plan, const ek_gpu *gpu, const ek_target *target,
                               const ek_traits *traits) {
  int count = 0;
  for (const ek_compiled *link = atomic_load_explicit(&plan->compiled, memory_order_acquire); link; link = link->next) {
    const ek_variant *const variant = *out = (const ek_variant *)link;
    if (variant->gpu != gpu || variant->compiler != target->compiler) continue;
    if (variant->traits->detail_size == traits->detail_size && !memcmp(variant->traits, traits, ek_traits_size(traits)))
      return EK_OK;
    count++;
  }
  if (count == SUSPICIOUS_VARIANTS && ek_plan_has(plan, EK_PARAM_CONSTANT_))
    ek_warn("kernel '%s' has been compiled %d times. If an ek_constant keeps changing, make it an ek_value.",
            plan->site.name, count);
  return build(out, plan, gpu, target, traits);
}

/* With no `gpu`, the variant is compiled and not loaded. */
static ek_status select_variant(const ek_variant **variant, const ek_job *job, const ek_gpu *gpu,
                                const ek_target *target) {
  const size_t bytes = job->plan->kernel->args_size + job->plan->globals_size;
  if (bytes > target->max_argument_bytes)
    return ek_error_set(EK_ERROR_ARGUMENT,
                        "kernel '%s' has %zu bytes of arguments and globals, and a GPU takes %zu. Put "
                        "large tables in views.",
                        job->plan->site.name, bytes, target->max_argument_bytes);
  ek_traits *const traits = alloca(ek_traits_room(job));
  ek_traits_find(traits, job, target);
  const ek_status status = find_or_build(variant, job->plan, gpu, target, traits);
  if (status || !gpu || traits->spills || ek_scratch_bytes(job, traits) <= (*variant)->kernel.dynamic_shared_bytes)
    return status;
  traits->spills = true; /* the kernel's collectives took more shared memory than was reserved for them */
  return find_or_build(variant, job->plan, gpu, target, traits);
}

ek_status ek_variant_for(const ek_variant **variant, const ek_job *job, const ek_gpu *gpu) {
  return select_variant(variant, job, gpu, &gpu->target);
}

ek_status ek_gpu_verify(const ek_job *job, const ek_target *target) {
  const ek_variant *variant = NULL;
  return select_variant(&variant, job, NULL, target);
}

void ek_variants_unload(const ek_gpu *gpu) {
  for (const ek_plan *plan = ek_plans(); plan; plan = plan->next)
    for (const ek_compiled *link = plan->compiled; link; link = link->next) {
      const ek_variant *const variant = (const ek_variant *)link;
      if (variant->gpu == gpu) gpu->driver->unload(&variant->kernel);
    }
}
