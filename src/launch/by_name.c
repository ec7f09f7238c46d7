/* Launching a kernel that was found by name. This does at run time what a launcher's prototype does when it is
 * compiled: it checks each argument's type, and packs it. */
#include "launch/described.h"

#include "base/describe.h"
#include "base/error.h"
#include "base/shape.h"

#include <string.h>

static bool is_reducer(const ek_parameter *parameter) { return parameter->kind >= EK_RESULT_PARAMETER; }

#define REFUSE(format, ...) \
  ek_error_set(EK_ERROR_ARGUMENT, "argument %s of kernel '%s' " format, parameter->name, kernel, __VA_ARGS__)

static ek_status check_elements(const char *kernel, const ek_parameter *parameter, const ek_any_view *view) {
  const bool is_pair = parameter->kind == EK_LOC_PARAMETER || parameter->kind == EK_BOUNDS_PARAMETER;
  const ek_type type = is_pair ? EK_TYPE_OTHER : parameter->type;
  if (view->type != type || view->element_size != parameter->element_size)
    return REFUSE("must hold %s, and holds %s.", ek_describe_type(type, parameter->element_size).text,
                  ek_describe_type(view->type, view->element_size).text);
  if (view->read_only && !parameter->read_only) return REFUSE("is read-only, %s.", "and the kernel writes to it");
  if ((uintptr_t)view->data % parameter->alignment && ek_count_of(view))
    return REFUSE("is at %p, which is not aligned to %zu bytes.", view->data, parameter->alignment);
  return EK_OK;
}

static ek_status check_view(const char *kernel, const ek_parameter *parameter, const ek_any_view *view) {
  if (!view) return REFUSE("needs %s.", "a view, and has NULL");
  if (view->rank != parameter->rank && !is_reducer(parameter))
    return REFUSE("must have rank %d, and has rank %d.", parameter->rank, view->rank);
  if (parameter->kind == EK_SCRATCH_PARAMETER) return EK_OK;
  const ek_status status = ek_check_shape(view, kernel);
  return status ? status : check_elements(kernel, parameter, view);
}

static ek_status check_bytes(const char *kernel, const ek_parameter *parameter, const ek_argument *argument) {
  const bool is_array = parameter->kind == EK_ARRAY_PARAMETER;
  if (is_array ? argument->size % parameter->element_size : argument->size != parameter->element_size)
    return REFUSE("takes %s%zu bytes, and has %zu.", is_array ? "a multiple of " : "", parameter->element_size,
                  argument->size);
  if (!argument->data && argument->size) return REFUSE("has %s.", "NULL for its data");
  if (is_reducer(parameter) && (uintptr_t)argument->data % parameter->alignment)
    return REFUSE("is at %p, which is not aligned to %zu bytes.", argument->data, parameter->alignment);
  return EK_OK;
}

static void *result_for(const ek_parameter *parameter, const ek_argument *argument) {
  if (argument->view) return ek_into_(*argument->view);
  if (parameter->kind != EK_ARRAY_PARAMETER) return argument->data;
  return ek_into_array_(argument->data, (ek_index)(argument->size / parameter->element_size));
}

/* `to` starts as zeros. */
static ek_status pack(void *to, const char *kernel, const ek_parameter *parameter, const ek_argument *argument) {
  if (parameter->kind == EK_POINTER_PARAMETER) {
    memcpy(to, (const void *)&argument->data, sizeof argument->data);
    return EK_OK;
  }
  if (parameter->kind == EK_VIEW_PARAMETER && !argument->view && strchr(parameter->name, '.')) return EK_OK;
  const bool has_bytes = parameter->kind == EK_VALUE_PARAMETER || (is_reducer(parameter) && !argument->view);
  const ek_status status =
      has_bytes ? check_bytes(kernel, parameter, argument) : check_view(kernel, parameter, argument->view);
  if (status) return status;

  if (parameter->kind == EK_VIEW_PARAMETER) {
    ek_pack_view(to, argument->view);
  } else if (parameter->kind == EK_VALUE_PARAMETER) {
    if (argument->size) memcpy(to, argument->data, argument->size);
  } else if (parameter->kind == EK_SCRATCH_PARAMETER) {
    ((ek_packed_view *)to)->handle = argument->per_thread;
    memcpy(ek_packed_extents(to), argument->view->extent, (size_t)parameter->rank * sizeof(ek_index));
  } else {
    ((ek_result_ *)to)->to = result_for(parameter, argument);
  }
  return EK_OK;
}

static ek_status check_call(const ek_described *kernel, const ek_any_policy *policy, const ek_argument *arguments,
                            int count) {
  const ek_any_kernel *const shown = &kernel->shown;
  if (!kernel->listing->kernel.run)
    return ek_error_set(EK_ERROR_STATE,
                        "kernel '%s' cannot be launched by name, as its host code was not kept. Build %s with "
                        "-DEK_BY_NAME, or with -fPIC for a shared library.",
                        shown->name, shown->file);
  if (count != shown->parameter_count)
    return ek_error_set(EK_ERROR_ARGUMENT, "kernel '%s' has %d parameters, and was given %d arguments.", shown->name,
                        shown->parameter_count, count);
  uint64_t unknown = policy->ek_reserved_[0] | policy->ek_reserved_[1];
  for (int k = 0; k < count; k++) unknown |= arguments[k].ek_reserved_[0] | arguments[k].ek_reserved_[1];
  if (unknown)
    return ek_error_set(EK_ERROR_ARGUMENT,
                        "kernel '%s' was launched with an option that this version of the library lacks. Upgrade the "
                        "library, or start its policy and arguments from zeros.",
                        shown->name);
  return EK_OK;
}

static ek_status launch(ek_described *kernel, const ek_any_policy *policy, const ek_argument *arguments) {
  ek_kernel_ *const descriptor = &kernel->listing->kernel;
  /* The launcher keeps these on its stack too. */
  char room[descriptor->args_size + EK_MAX_ALIGNMENT_];
  char *const args = room + -(uintptr_t)room % EK_MAX_ALIGNMENT_;
  memset(args, 0, descriptor->args_size);
  for (int k = 0; k < kernel->shown.parameter_count; k++) {
    const ek_status status =
        pack(args + kernel->slots[k].offset, descriptor->name, &kernel->shown.parameters[k], &arguments[k]);
    if (status) return status;
  }

  ek_job job = {.args = args, .rank = descriptor->rank, .hints = policy->hints, .exclusive = policy->exclusive};
  for (int d = 0; d < job.rank; d++) job.lo[d] = policy->lo[d], job.hi[d] = policy->hi[d];
  if (descriptor->pattern == EK_TEAM_)
    job.lo[0] = 0, job.team_size = policy->team_size, job.vector_size = policy->vector_size;
  return ek_launch_job(descriptor, policy->exec, &job, kernel);
}

ek_status ek_kernel_launch(const ek_any_kernel *kernel, const ek_any_policy *policy, const ek_argument *arguments,
                           int count) {
  static const char call[] = "ek_kernel_launch";
  if (!kernel || !policy) return ek_fail_null(call, kernel ? "the policy" : "the kernel");
  if (!arguments && count > 0) return ek_fail_null(call, "the arguments");
  ek_described *const described = (ek_described *)(uintptr_t)kernel;
  const ek_status status = check_call(described, policy, arguments, count);
  return ek_error_raise(status ? status : launch(described, policy, arguments));
}
