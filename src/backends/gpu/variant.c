/* Threads that race to build a variant each succeed, and the spare copy is merely never found. */
#include "backends/gpu/variant.h"

#include "backends/gpu/compile.h"
#include "backends/gpu/general.h"
#include "backends/gpu/history.h"
#include "backends/gpu/shipped.h"
#include "base/error.h"
#include "base/settings.h"
#include "profile/tools.h"

#include <alloca.h>
#include <stdlib.h>
#include <string.h>

enum { SUSPICIOUS_VARIANTS = 64 };

static ek_status run_out_of_memory(const ek_plan *plan) {
  return ek_error_set(EK_ERROR_MEMORY, "there is no host memory to compile kernel '%s'.", plan->site.name);
}

/* A function checks the stack only once it has made its frame, and may then call others that never check. The margin is
 * for those frames: their arrays, twice over in case of inlining, and the registers that they save. */
static ek_status reserve_stack(const ek_variant *variant, const ek_plan *plan) {
  enum { SAVED_REGISTER_BYTES = 2048 };
  const ek_gpu *const gpu = variant->gpu;
  const size_t margin = 2 * ek_source_translation(&plan->site, &gpu->target)->facts.stack_bytes + SAVED_REGISTER_BYTES;
  const size_t bytes = ek_stack_bytes(&variant->facts, &gpu->target) + margin;
  const ek_driver_result result = gpu->driver->reserve_stack(&variant->kernel, bytes);
  if (!result) return EK_OK;
  gpu->driver->unload(&variant->kernel);
  if (ek_driver_reports(gpu->driver, result, EK_DRIVER_KERNEL_FAULT))
    return ek_gpu_fail(gpu, result, "loading a kernel");
  return ek_error_set(EK_ERROR_MEMORY,
                      "kernel '%s' has recursion or a variable-length array, and %s cannot give each of its %d threads "
                      "a stack of %zu bytes: %s. Lower EINKORN_STACK_SIZE, which is %lld.",
                      plan->site.name, gpu->device->name, gpu->device->concurrency, bytes, gpu->driver->explain(result),
                      (long long)ek_config.stack_size);
}

ek_status ek_variant_source(ek_device_source *source, const ek_entry *entry) {
  ek_text defines = {0}, function = {0};
  if (entry->traits->general) {
    ek_general_entry(&defines, &function, entry);
  } else {
    ek_entry_defines(&defines, entry);
    ek_entry_function(&function, entry);
  }
  *source = (ek_device_source){.fast_math = entry->traits->fast_math};
  const ek_status status =
      defines.failed || function.failed
          ? run_out_of_memory(entry->plan)
          : ek_source_assemble(source, entry->target, &entry->plan->site, defines.data, function.data);
  ek_text_free(&defines), ek_text_free(&function);
  return status;
}

ek_status ek_variant_load(ek_variant *variant, const ek_plan *plan, const ek_image *image) {
  const ek_gpu *const gpu = variant->gpu;
  const int threads = variant->traits->threads;
  ek_text name = {0};
  ek_entry_name(&name, plan);
  const ek_driver_result result =
      name.failed ? 0 : gpu->driver->load(&variant->kernel, gpu->context, &gpu->target, image, name.data, threads);
  const ek_status status = name.failed ? run_out_of_memory(plan) : ek_gpu_check(gpu, result, "loading a kernel");
  ek_text_free(&name);
  variant->key = image->key;
  variant->resident_threads =
      (int)ek_max_index(variant->kernel.resident_blocks, 1) * threads * gpu->target.multiprocessors;
  return status;
}

static const char *origin_of(const ek_image *image, const ek_traits *traits) {
  if (image->shipped) return traits->general ? "general" : "shipped";
  return image->cached ? "from disk" : "compiled";
}

ek_entry ek_untuned_entry(const ek_plan *plan, const ek_target *target, const ek_traits *traits) {
  const ek_kernel_facts facts = ek_source_facts(plan, target);
  return (ek_entry){plan, target, traits, facts, ek_tuning_for(plan, target, traits, &facts), NULL};
}

/* It compiles nothing if it is `given` the image. */
static ek_status compile_and_load(ek_variant *variant, ek_plan *plan, const ek_target *target, const ek_image *given) {
  const ek_entry entry = ek_untuned_entry(plan, target, variant->traits);
  variant->facts = entry.facts, variant->tuning = entry.tuning;
  ek_device_source source = {0};
  ek_image image = given ? *given : (ek_image){0};
  const double began = ek_seconds();
  ek_status status = given ? EK_OK : ek_variant_source(&source, &entry);
  if (!status && !given) status = ek_gpu_compile_source(&image, target, &plan->site, &source);
  if (!status && target->compiler->spills) variant->spills = target->compiler->spills(&image);
  if (!status && variant->gpu) status = ek_variant_load(variant, plan, &image);
  /* Under lockstep the arrays are a fixed part of the kernel's own frame. */
  const bool unsized_stack = target->wave ? variant->facts.recursive : variant->facts.deep_stack;
  if (!status && variant->gpu && unsized_stack) status = reserve_stack(variant, plan);
  if (!status) ek_tools_compiled(plan->site.name, origin_of(&image, variant->traits), began);
  if (!status && !given && target->shipped_arch && !image.shipped) ek_shipped_warn_if_stale(plan, variant->traits);
  if (!given) free(image.data);
  ek_text_free(&source.text);
  return status;
}

/* Nothing can tell whether a source changed between compiling and linking, so each translation unit whose text was
 * read at link time gets one warning, after which its marks count 2. */
static void warn_of_late_source(const ek_plan *plan) {
  bool late = false;
  for (ek_mark_ *mark = *plan->kernel->unit; mark; mark = mark->next)
    late |=
        __atomic_compare_exchange_n(&mark->read_at_link, &(size_t){1}, 2, false, __ATOMIC_RELAXED, __ATOMIC_RELAXED);
  if (late)
    ek_warn("kernel '%s' (%s) was built with -flto, so its source was embedded at link time. If that changed after it "
            "was compiled, a GPU runs other code than the CPU. Compile the file with -fno-lto, or with -DEK_ALLOW_LTO "
            "if it is always linked straight away.",
            plan->site.name, plan->site.file);
}

static ek_status find_or_build(ek_variant **out, ek_plan *plan, const ek_gpu *gpu, const ek_target *target,
                               const ek_traits *traits);

/* Has the variant run the code of the general one that serves it. A team keeps the shape that was asked for. */
static ek_status borrow_general(ek_variant *variant, ek_traits *room, ek_plan *plan, const ek_target *target) {
  const ek_traits *const asked = variant->asked;
  ek_variant *general = NULL;
  ek_general_traits(room, plan, target, asked->left, asked->vector_size);
  const ek_status status = find_or_build(&general, plan, variant->gpu, target, room);
  if (status) return status;
  if (plan->kernel->pattern == EK_TEAM_) room->threads = asked->threads, room->spills = asked->spills;
  variant->traits = room;
  variant->facts = general->facts;
  variant->tuning = general->tuning;
  variant->kernel = general->kernel;
  variant->spills = general->spills;
  variant->resident_threads = general->resident_threads;
  return EK_OK;
}

/* One allocation holds the variant, the traits that were asked for, and room for general ones, which are no larger. */
static ek_status build(ek_variant **out, ek_plan *plan, const ek_gpu *gpu, const ek_target *target,
                       const ek_traits *traits, const ek_image *given) {
  const size_t size = ek_round_up(ek_traits_size(traits), _Alignof(ek_traits));
  ek_variant *const variant = calloc(1, sizeof *variant + 2 * size);
  if (!variant) return run_out_of_memory(plan);
  warn_of_late_source(plan);
  variant->gpu = gpu;
  variant->compiler = target->compiler;
  variant->traits = variant->asked = memcpy(variant + 1, traits, ek_traits_size(traits));
  ek_status status = compile_and_load(variant, plan, target, given);
  if (status == EK_ERROR_UNAVAILABLE && target->no_compiler)
    status = traits->general ? ek_shipped_refuse(plan)
                             : borrow_general(variant, (void *)((char *)(variant + 1) + size), plan, target);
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

/* Counts the others that it passes. */
static ek_variant *find(int *count, const ek_plan *plan, const ek_gpu *gpu, const ek_target *target,
                        const ek_traits *traits) {
  for (ek_compiled *link = atomic_load_explicit(&plan->compiled, memory_order_acquire); link; link = link->next) {
    ek_variant *const variant = (ek_variant *)link;
    if (variant->gpu != gpu || variant->compiler != target->compiler) continue;
    if (ek_traits_equal(variant->asked, traits)) return variant;
    ++*count;
  }
  return NULL;
}

static ek_status find_or_build(ek_variant **out, ek_plan *plan, const ek_gpu *gpu, const ek_target *target,
                               const ek_traits *traits) {
  int count = 0;
  if ((*out = find(&count, plan, gpu, target, traits))) return EK_OK;
  if (count == SUSPICIOUS_VARIANTS && !target->no_compiler && ek_plan_has(plan, EK_PARAM_CONSTANT_))
    ek_warn("kernel '%s' has been compiled %d times. If an ek_constant keeps changing, make it an ek_value.",
            plan->site.name, count);
  return build(out, plan, gpu, target, traits, NULL);
}

static ek_status check_size(const ek_plan *plan, const ek_target *target) {
  const size_t bytes = plan->kernel->args_size + plan->globals_size;
  if (bytes <= target->max_argument_bytes) return EK_OK;
  return ek_error_set(EK_ERROR_ARGUMENT,
                      "kernel '%s' has %zu bytes of arguments and globals, and a GPU takes %zu. Put "
                      "large tables in views.",
                      plan->site.name, bytes, target->max_argument_bytes);
}

ek_status ek_variant_for(const ek_variant **out, const ek_job *job, const ek_gpu *gpu) {
  const ek_target *const target = &gpu->target;
  ek_status status = check_size(job->plan, target);
  if (status) return status;
  ek_traits *const traits = alloca(ek_traits_room(job));
  ek_traits_find(traits, job, target);
  for (;; traits->spills = true) { /* again if its collectives took more shared memory than was reserved for them */
    ek_variant *variant = NULL;
    if ((status = find_or_build(&variant, job->plan, gpu, target, traits))) return status;
    if (!atomic_load_explicit(&variant->launched, memory_order_relaxed)) variant->launched = true;
    if (variant->spills.instructions) ek_note_spills(job, variant->spills);
    *out = variant;
    if (traits->spills || ek_scratch_bytes(job, traits) <= variant->kernel.dynamic_shared_bytes) return EK_OK;
  }
}

ek_status ek_variant_prepare(ek_plan *plan, const ek_gpu *gpu, const ek_traits *traits) {
  ek_variant *variant = NULL;
  const ek_status status = check_size(plan, &gpu->target);
  return status ? status : find_or_build(&variant, plan, gpu, &gpu->target, traits);
}

bool ek_variant_exists(const ek_plan *plan, const ek_gpu *gpu, const ek_traits *traits) {
  return find(&(int){0}, plan, gpu, &gpu->target, traits) != NULL;
}

ek_status ek_variant_adopt(ek_plan *plan, const ek_gpu *gpu, const ek_traits *traits, const ek_image *image) {
  ek_variant *variant = NULL;
  const ek_status status = check_size(plan, &gpu->target);
  return status ? status : build(&variant, plan, gpu, &gpu->target, traits, image);
}

ek_status ek_variant_compile(ek_plan *plan, const ek_target *target, const ek_traits *traits) {
  ek_variant variant = {.traits = traits};
  const ek_status status = check_size(plan, target);
  warn_of_late_source(plan);
  return status ? status : compile_and_load(&variant, plan, target, NULL);
}

ek_status ek_variant_verify(const ek_variant **made, const ek_job *job, const ek_target *target) {
  ek_status status = check_size(job->plan, target);
  *made = NULL;
  if (status) return ek_config.verify ? status : EK_OK;
  ek_traits *const traits = alloca(ek_traits_room(job));
  ek_traits_find(traits, job, target);
  if (*ek_config.record) ek_history_note(job->plan, traits, false);
  ek_variant *variant = NULL;
  if (!ek_config.verify || (status = find_or_build(&variant, job->plan, NULL, target, traits))) return status;
  if (variant->spills.instructions) ek_note_spills(job, variant->spills);
  if (!atomic_exchange(&variant->launched, true)) *made = variant;
  return EK_OK;
}

void ek_variants_unload(const ek_gpu *gpu) {
  for (const ek_plan *plan = ek_plans(); plan; plan = plan->next)
    for (const ek_compiled *link = plan->compiled; link; link = link->next) {
      const ek_variant *const variant = (const ek_variant *)link;
      if (variant->gpu != gpu) continue;
      if (variant->launched) ek_history_note(plan, variant->asked, true);
      if (variant->traits == variant->asked) gpu->driver->unload(&variant->kernel);
    }
}
