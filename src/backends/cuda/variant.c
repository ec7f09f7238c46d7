/* Threads that race to build a variant each succeed, and the spare copy is merely never found. */
#include "backends/cuda/variant.h"

#include "backends/cuda/compile.h"
#include "base/error.h"
#include "base/settings.h"
#include "profile/tools.h"

#include <alloca.h>
#include <stdlib.h>
#include <string.h>

enum {
  SUSPICIOUS_VARIANTS = 64,
  TYPICAL_FAST_SCRATCH = (227 << 10) - EK_COLLECTIVE_BYTES, /* an H100's, for when there is no GPU to ask */
};

static ek_status load(ek_variant *variant, const void *image, const char *name) {
  const ek_gpu *const gpu = variant->gpu;
  int used = 0, blocks = 0;
  ek_cu_result result = ek_cu.cuModuleLoadData(&variant->module, image);
  if (result)
    return ek_gpu_fail(gpu, result, "loading a kernel, which needs a driver of NVRTC's major version or later");
  result = ek_cu.cuModuleGetFunction(&variant->function, variant->module, name);
  if (!result) result = ek_cu.cuFuncGetAttribute(&used, EK_CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES, variant->function);
  variant->shared_room = gpu->shared_memory - (size_t)used;
  if (!result)
    result = ek_cu.cuFuncSetAttribute(variant->function, EK_CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES,
                                      (int)variant->shared_room);
  if (!result)
    result = ek_cu.cuOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, variant->function, variant->traits->threads, 0);
  variant->resident_threads = (blocks + !blocks) * variant->traits->threads * gpu->multiprocessors;
  if (result) ek_cu.cuModuleUnload(variant->module);
  return ek_gpu_check(gpu, result, "loading a kernel");
}

static ek_status compile_and_load(ek_variant *variant, const ek_plan *plan) {
  ek_text name = {0}, defines = {0}, function = {0};
  ek_cubin cubin = {0};
  const double began = ek_seconds();
  ek_entry_name(&name, plan);
  ek_entry_defines(&defines, plan, variant->traits, &variant->entry);
  ek_entry_function(&function, plan, variant->traits, &variant->entry);
  ek_status status = EK_OK;
  if (name.failed || defines.failed || function.failed)
    status = ek_error_set(EK_ERROR_MEMORY, "there is no host memory to compile kernel '%s'.", plan->site.name);
  if (!status)
    status = ek_cuda_compile(&cubin, &plan->site, defines.data, function.data,
                             variant->gpu ? variant->gpu->arch : ek_config.arch);
  if (!status && variant->gpu) status = load(variant, cubin.image, name.data);
  if (!status) ek_tools_compiled(plan->site.name, cubin.cached, began);
  free(cubin.image);
  ek_text_free(&name), ek_text_free(&defines), ek_text_free(&function);
  return status;
}

static ek_status build(const ek_variant **out, ek_plan *plan, const ek_gpu *gpu, const ek_traits *traits) {
  ek_variant *const variant = calloc(1, sizeof *variant + ek_traits_size(traits));
  if (!variant)
    return ek_error_set(EK_ERROR_MEMORY, "there is no host memory to compile kernel '%s'.", plan->site.name);
  variant->gpu = gpu;
  variant->traits = memcpy(variant + 1, traits, ek_traits_size(traits));
  variant->entry = ek_entry_for(plan, traits);
  const ek_status status = compile_and_load(variant, plan);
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

static ek_status find(const ek_variant **out, ek_plan *plan, const ek_gpu *gpu, const ek_traits *traits) {
  int count = 0;
  for (const ek_compiled *link = atomic_load_explicit(&plan->compiled, memory_order_acquire); link; link = link->next) {
    *out = (const ek_variant *)link;
    if ((*out)->gpu != gpu) continue;
    if ((*out)->traits->detail_size == traits->detail_size && !memcmp((*out)->traits, traits, ek_traits_size(traits)))
      return EK_OK;
    count++;
  }
  if (count == SUSPICIOUS_VARIANTS && ek_plan_has(plan, EK_PARAM_CONSTANT_))
    ek_warn("kernel '%s' has been compiled %d times. If an ek_constant keeps changing, make it an ek_value.",
            plan->site.name, count);
  return build(out, plan, gpu, traits);
}

ek_status ek_variant_for(const ek_variant **variant, const ek_job *job, const ek_gpu *gpu) {
  const size_t bytes = job->plan->kernel->args_size + job->plan->globals_size;
  if (bytes > EK_MOST_ARGUMENT_BYTES)
    return ek_error_set(EK_ERROR_ARGUMENT,
                        "kernel '%s' has %zu bytes of arguments and globals, and a GPU takes %d. Put "
                        "large tables in views.",
                        job->plan->site.name, bytes, EK_MOST_ARGUMENT_BYTES);
  ek_traits *const traits = alloca(ek_traits_room(job));
  ek_traits_find(traits, job, gpu ? gpu->device->fast_scratch : TYPICAL_FAST_SCRATCH);
  const ek_status status = find(variant, job->plan, gpu, traits);
  if (status || !gpu || traits->spills || ek_scratch_bytes(job, traits) <= (*variant)->shared_room) return status;
  traits->spills = true; /* the kernel's collectives took more than was kept for them */
  return find(variant, job->plan, gpu, traits);
}

ek_status ek_variant_verify(const ek_job *job) {
  const ek_variant *variant = NULL;
  return ek_variant_for(&variant, job, NULL);
}

void ek_variants_unload(const ek_gpu *gpu) {
  for (const ek_plan *plan = ek_plans(); plan; plan = plan->next)
    for (const ek_compiled *link = plan->compiled; link; link = link->next)
      if (((const ek_variant *)link)->gpu == gpu) ek_cu.cuModuleUnload(((const ek_variant *)link)->module);
}
