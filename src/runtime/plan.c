/* Making and freeing plans. Threads that race to make one each build it, and one of them wins. */
#include "runtime/plan.h"

#include "base/error.h"
#include "base/sanitizers.h"
#include "base/settings.h"
#include "runtime/descriptor.h"

#include <dlfcn.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static _Atomic(ek_plan *) plans;

/* The fields and their names go in one allocation, so the parameters are walked twice. The first walk has no `fields`,
 * and only counts. */
typedef struct flattening {
  const ek_kernel_ *kernel;
  ek_field *fields;
  char *names;
  size_t count, name_bytes;
} flattening;

/* Appends the fields of a parameter table. `prefix`, `offset` and `access` are those of the bundle that holds it. */
static void flatten(flattening *out, const ek_param_ *params, const char *prefix, size_t offset, int access) {
  ek_param_ param;
  for (size_t k = 0; ek_descriptor_param(&param, out->kernel, params, k); k++) {
    char path[512];
    (void)snprintf(path, sizeof path, "%s%s%s", prefix, *prefix ? "." : "", param.name);
    if (param.kind == EK_PARAM_BUNDLE_) {
      flatten(out, param.members, path, offset + param.offset, access & param.access);
      continue;
    }
    if (out->fields) {
      ek_field *const field = &out->fields[out->count];
      *field = param;
      field->name = memcpy(out->names + out->name_bytes, path, strlen(path) + 1);
      field->offset += offset;
      if (!(access & EK_WRITE)) field->access = EK_READ;
    }
    out->count++;
    out->name_bytes += strlen(path) + 1;
  }
}

static ek_status check(const ek_plan *plan) {
  for (int k = 0; k < plan->field_count; k++) {
    const ek_field *const field = &plan->fields[k];
    if (field->kind == EK_PARAM_SCRATCH_ && (plan->kernel->pattern != EK_TEAM_ || strchr(field->name, '.')))
      return ek_error_set(EK_ERROR_ARGUMENT,
                          "kernel '%s' has scratch %s, which can only be a team kernel's own "
                          "parameter. Use EK_TEAM_FOR or EK_TEAM_REDUCE.",
                          plan->site.name, field->name);
    if (!ek_field_is_view(field) && field->alignment > EK_MAX_ALIGNMENT_)
      return ek_error_set(EK_ERROR_ARGUMENT,
                          "the type of %s in kernel '%s' is aligned to %zu bytes, and the limit is %d. Lower its "
                          "alignment, or pass it by ek_pointer.",
                          field->name, plan->site.name, field->alignment, EK_MAX_ALIGNMENT_);
  }
  return EK_OK;
}

/* A plan points into the object that defines its kernel, so dlclose must leave that loaded. */
static void pin(const ek_kernel_ *kernel) {
  Dl_info object;
  void *const handle =
      dladdr(kernel, &object) ? dlopen(object.dli_fname, RTLD_LAZY | RTLD_NOLOAD | RTLD_NODELETE) : NULL;
  if (handle) dlclose(handle);
}

/* Works out what each launch would otherwise find again. */
static void summarise(ek_plan *plan) {
  plan->alignment = 16;
  for (const ek_field *field = plan->fields; field < plan->fields + plan->field_count; field++) {
    plan->kinds |= 1U << field->kind;
    if ((field->kind == EK_PARAM_SCRATCH_ || ek_field_is_result(field)) && field->alignment > plan->alignment)
      plan->alignment = field->alignment;
  }
  for (const ek_mark_ *mark = plan->site.unit; mark; mark = mark->next)
    if (mark->kind == EK_MARK_GLOBAL_) plan->globals_size += mark->size;
}

/* Makes `run` the widest of the kernel's loops that both this CPU and the setting allow, and returns its name. The
 * features are those that host/simd.h compiles for. */
static const char *choose_loops(ek_kernel_ *kernel) {
#ifdef __x86_64__
  __builtin_cpu_init(); /* a constructor may be launching */
  const bool avx2 = strcmp(ek_config.simd, "baseline") != 0 && __builtin_cpu_supports("avx2") &&
                    __builtin_cpu_supports("fma") && __builtin_cpu_supports("bmi") && __builtin_cpu_supports("bmi2") &&
                    __builtin_cpu_supports("popcnt");
  const bool avx512 = avx2 && strcmp(ek_config.simd, "avx2") != 0 && __builtin_cpu_supports("avx512f") &&
                      __builtin_cpu_supports("avx512cd") && __builtin_cpu_supports("avx512dq") &&
                      __builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512vl");
#else
  const bool avx2 = false, avx512 = false;
#endif
  if (avx512 && kernel->run_avx512) {
    kernel->run = kernel->run_avx512;
    return "avx512";
  }
  if (avx2 && kernel->run_avx2) {
    kernel->run = kernel->run_avx2;
    return "avx2";
  }
  return "baseline";
}

/* One allocation holds the plan, its copy of the descriptor, the fields and their names. */
static ek_status make(ek_plan **out, ek_kernel_ *descriptor) {
  ek_kernel_ kernel;
  ek_status status = ek_descriptor_read(&kernel, descriptor);
  if (status) return status;
  flattening size = {.kernel = &kernel};
  flatten(&size, kernel.params, "", 0, EK_READ | EK_WRITE);
  ek_plan *const plan = calloc(1, sizeof *plan + sizeof kernel + size.count * sizeof(ek_field) + size.name_bytes);
  if (!plan) return ek_error_set(EK_ERROR_MEMORY, "there is no host memory to launch kernel '%s'.", kernel.name);

  pin(descriptor);
  ek_kernel_ *const copy = memcpy(plan + 1, &kernel, sizeof kernel);
  plan->kernel = copy;
  plan->simd = choose_loops(copy);
  plan->cached_in = &descriptor->plan;
  plan->fields = (ek_field *)(copy + 1);
  plan->field_count = (int)size.count;
  plan->site = (ek_kernel_site){*kernel.unit, kernel.name,       kernel.file,         kernel.line, copy,
                                plan->fields, plan->field_count, &plan->translations, NULL};
  flattening fill = {&kernel, plan->fields, (char *)(plan->fields + size.count), 0, 0};
  flatten(&fill, kernel.params, "", 0, EK_READ | EK_WRITE);
  summarise(plan);

  status = check(plan);
  if (status)
    free(plan);
  else
    *out = plan;
  return status;
}

/* A launcher's descriptor takes the plan of its listing, so that it finds what was prepared for that. It brings the
 * kernel's host code, where the listing lacks it. */
static ek_status adopt(ek_plan **plan, ek_kernel_ *launcher) {
  static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
  ek_kernel_ checked;
  ek_status status = ek_descriptor_read(&checked, launcher);
  if (!status) status = ek_plan_for(plan, &launcher->listing->kernel);
  if (status) return status;
  pthread_mutex_lock(&lock);
  if (!(*plan)->also_cached_in) {
    ek_kernel_ *const copy = (ek_kernel_ *)(*plan + 1);
    if (!copy->run) {
      (*plan)->simd = choose_loops(&checked);
      copy->run = checked.run;
      copy->records = checked.records;
    }
    (*plan)->also_cached_in = &launcher->plan;
    ek_happens_before(&launcher->plan);
    __atomic_store_n(&launcher->plan, *plan, __ATOMIC_RELEASE);
  }
  pthread_mutex_unlock(&lock);
  return EK_OK;
}

ek_status ek_plan_for(ek_plan **plan, ek_kernel_ *kernel) {
  void *known = __atomic_load_n(&kernel->plan, __ATOMIC_ACQUIRE);
  if (!known && kernel->version == EK_KERNEL_VERSION_ && kernel->listing) return adopt(plan, kernel);
  if (!known) {
    ek_plan *made = NULL;
    const ek_status status = make(&made, kernel);
    if (status) return status;
    ek_happens_before(&kernel->plan);
    if (__atomic_compare_exchange_n(&kernel->plan, &known, made, false, __ATOMIC_ACQ_REL, __ATOMIC_ACQUIRE)) {
      made->next = plans;
      while (!atomic_compare_exchange_weak(&plans, &made->next, made)) {
      }
      known = made;
    } else
      free(made);
  }
  ek_happens_after(&kernel->plan);
  *plan = known;
  return EK_OK;
}

ek_plan *ek_plans(void) { return plans; }

void ek_plans_clear(void) {
  for (ek_plan *plan = atomic_exchange(&plans, NULL), *next = NULL; plan; plan = next) {
    next = plan->next;
    *plan->cached_in = NULL;
    if (plan->also_cached_in) *plan->also_cached_in = NULL;
    for (ek_compiled *link = plan->compiled, *after = NULL; link; link = after) after = link->next, free(link);
    free(plan->value_mask);
    free(plan->key_mask);
    free(plan);
  }
  ek_translations_clear();
}
