/* Preparing a launch's arguments: sizing its scratch, checking that every view and pointer names live memory which the
 * queue can reach, and pointing dual views at the right copy. */
#include "launch/arguments.h"

#include "base/error.h"
#include "memory/block.h"
#include "memory/dual.h"
#include "runtime/checker.h"

#include <string.h>

static ek_status lay_out_scratch(ek_job *job, const ek_field *field) {
  ek_packed_view *const view = ek_field_in(job->args, field);
  ek_index count = 1;
  for (int d = field->rank - 1; d >= 0; d--) {
    const ek_index extent = ek_packed_extents(view)[d];
    ek_packed_strides(view, field->rank)[d] = count;
    if (extent < 0 || __builtin_mul_overflow(count, extent, &count) ||
        count > EK_MOST_BYTES / (ek_index)field->element_size)
      return ek_error_set(EK_ERROR_ARGUMENT,
                          "scratch %s of kernel '%s' has an impossible size: extent %d is %ld. Check its ek_shape.",
                          field->name, job->plan->site.name, d, extent);
  }
  size_t *const part = view->handle ? &job->thread_scratch : &job->team_scratch;
  view->data = (char *)*part; /* NOLINT(performance-no-int-to-ptr): an offset until it is bound */
  *part += ek_round_up((size_t)count * field->element_size, job->plan->alignment);
  if (ek_checking) *part += EK_SCRATCH_MARGIN;
  return EK_OK;
}

ek_status ek_arguments_lay_out(ek_job *job, const ek_exec *exec) {
  job->record_size = job->plan->kernel->acc_size;
  ek_status status = EK_OK;
  for (int k = 0; k < job->plan->field_count && !status; k++) {
    const ek_field *const field = &job->plan->fields[k];
    if (ek_field_is_result(field))
      status = ek_result_lay_out(job, k, exec);
    else if (field->kind == EK_PARAM_SCRATCH_)
      status = lay_out_scratch(job, field);
  }
  job->returns = job->host_results != 0;
  return status;
}

/* Views and results both begin with an address and a handle. */
static bool names_memory(const ek_field *field) { return ek_field_is_view(field) || ek_field_is_result(field); }

static ek_status check_pointer(const ek_job *job, const ek_field *field, const void *pointer, const ek_exec *exec) {
  const ek_place place = ek_place_of(pointer);
  if (!pointer || ek_exec_reaches(exec, place)) return EK_OK;
  return ek_error_set(
      EK_ERROR_SPACE,
      "kernel '%s' runs on %s, but its argument %s points to %s.\nAllocate it with ek_malloc on that queue.",
      job->plan->site.name, exec->device->name, field->name, ek_place_name(place));
}

static ek_status refuse_stale(const ek_job *job, const ek_field *field, uint64_t handle) {
  const char *const label = ek_handle_last_label(handle);
  return ek_error_set(EK_ERROR_STALE,
                      "kernel '%s' was given a stale view as its argument %s%s%s%s: the memory has been released or "
                      "resized.\nKeep it alive with ek_retain, or pass the view that replaced it.",
                      job->plan->site.name, field->name, label ? " (view \"" : "", label ? label : "",
                      label ? "\")" : "");
}

/* Whether the view is the memory of a container that is itself a parameter: a bundle whose only member is `words`.
 * Unlike a member of the user's own bundle, it cannot be left all zeros. */
static bool is_container(const ek_plan *plan, const ek_field *field) {
  const size_t prefix = strcspn(field->name, ".");
  if (strcmp(field->name + prefix, ".words") != 0 || field->type != EK_TYPE_UINT64) return false;
  int members = 0;
  for (int k = 0; k < plan->field_count; k++) members += strncmp(plan->fields[k].name, field->name, prefix + 1) == 0;
  return members == 1;
}

static ek_status check_view(bool *has_dual, const ek_job *job, const ek_field *field, const ek_exec *exec) {
  const ek_packed_view *const view = ek_field_in(job->args, field);
  if (!view->handle) {
    if (!view->data && is_container(job->plan, field))
      return ek_error_set(EK_ERROR_ARGUMENT,
                          "kernel '%s' was given a container that was never allocated as its argument %.*s.\n"
                          "Allocate it first; it may be empty.",
                          job->plan->site.name, (int)strcspn(field->name, "."), field->name);
    if (ek_field_is_result(field) || (!view->data && strchr(field->name, '.'))) return EK_OK;
    if (view->data) return check_pointer(job, field, view->data, exec);
    return ek_error_set(EK_ERROR_ARGUMENT,
                        "kernel '%s' was given a view that was never allocated as its argument %s.\n"
                        "Allocate it with ek_alloc; an extent may be 0.",
                        job->plan->site.name, field->name);
  }
  ek_block_info block;
  if (!ek_handle_lookup(&block, view->handle)) return refuse_stale(job, field, view->handle);
  *has_dual |= block.dual;
  if (block.dual || ek_exec_reaches(exec, block.place)) return EK_OK;
  return ek_error_set(EK_ERROR_SPACE,
                      "kernel '%s' runs on %s, but its argument %s (view \"%s\") is in %s.\n"
                      "Copy it with %s, or allocate it with ek_alloc_dual.",
                      job->plan->site.name, exec->device->name, field->name, block.label, ek_place_name(block.place),
                      ek_exec_is_device(exec) ? "ek_mirror_to" : "ek_mirror_copy");
}

ek_status ek_arguments_check(bool *has_dual, const ek_job *job, const ek_exec *exec) {
  ek_status status = EK_OK;
  for (int k = 0; k < job->plan->field_count && !status; k++) {
    const ek_field *const field = &job->plan->fields[k];
    if (names_memory(field))
      status = check_view(has_dual, job, field, exec);
    else if (field->kind == EK_PARAM_POINTER_) {
      const void *pointer = NULL;
      memcpy(&pointer, ek_field_in(job->args, field), sizeof pointer);
      status = check_pointer(job, field, pointer, exec);
    }
  }
  return status;
}

ek_status ek_arguments_use_duals(ek_job *job, ek_exec *exec, bool about_to_run) {
  for (int k = 0; k < job->plan->field_count; k++) {
    const ek_field *const field = &job->plan->fields[k];
    ek_packed_view *const view = ek_field_in(job->args, field);
    ek_block_info block;
    if (!names_memory(field) || !ek_handle_lookup(&block, view->handle) || !block.dual) continue;
    ek_bytes side = {view->data, view->handle};
    const ek_span span = ek_field_is_result(field) ? EK_WHOLE_BLOCK : ek_packed_span(view, field);
    const ek_status status = ek_dual_use_span(&side, span, exec, about_to_run ? field->access : 0);
    if (status)
      return ek_error_set(status, "kernel '%s', argument %s: %s", job->plan->site.name, field->name, ek_last_error());
    view->data = side.data, view->handle = side.handle;
  }
  return EK_OK;
}
