/* The results of reductions and scans: ek_into and ek_into_array, and where each result lies in an accumulator. */
#include "launch/arguments.h"

#include "base/error.h"

/* A result parameter is a T *, so ek_into cannot pass a view itself. It parks the view here and passes the address of
 * its slot, which the launch recognises. */
enum { SLOTS = 64 };
typedef struct parked {
  _Alignas(16) ek_result_ result;
  int rank;
  bool read_only, is_view;
} parked;
static _Thread_local parked slots[SLOTS];
static _Thread_local unsigned next_slot;

static void *park(parked result) {
  parked *const slot = &slots[next_slot++ % SLOTS];
  *slot = result;
  return slot;
}

void *ek_into_(ek_any_view view) {
  const ek_result_ result = {view.data, view.handle, ek_product_(view.extent, view.rank), view.stride[0], 0};
  return park((parked){result, view.rank, view.read_only, true});
}

void *ek_into_array_(void *pointer, ek_index length) {
  return park((parked){{pointer, 0, length, 1, 0}, 1, false, false});
}

bool ek_result_is_parked(const void *result) { return (uintptr_t)result - (uintptr_t)slots < sizeof slots; }

static const char *result_problem(const parked *given, const ek_field *field, bool was_parked) {
  const ek_result_ *const result = &given->result;
  if (given->read_only) return "is a const view. Pass a writable one";
  if (given->is_view && !result->handle) return "is a view that was never allocated. Call ek_alloc first";
  if (field->kind == EK_PARAM_RESULT_)
    return result->length == 1 ? NULL : "must have exactly one element. Slice it with EK_INDEX";
  if (!was_parked) return "has no length. Pass ek_into(view) or ek_into_array(pointer, length)";
  if (given->rank != 1) return "must be a view of rank 1";
  if (result->length < 0 || result->length > EK_MOST_BYTES / (ek_index)field->element_size)
    return "has a length that is negative, or more than any memory holds";
  return result->length && !result->to ? "is NULL" : NULL;
}

ek_status ek_result_lay_out(ek_job *job, int k, const ek_exec *exec) {
  const ek_field *const field = &job->plan->fields[k];
  ek_result_ *const result = ek_field_in(job->args, field);
  const bool was_parked = ek_result_is_parked(result->to);
  const parked given = was_parked ? *(const parked *)result->to : (parked){.result = {result->to, 0, 1, 1, 0}};
  *result = given.result;

  const char *problem = result_problem(&given, field, was_parked);
  if (!problem && !given.is_view && result->to) {
    job->host_results |= (uint64_t)1 << k;
    if (ek_exec_is_device(exec) && ek_place_of(result->to).space == EK_DEVICE)
      problem = "points to device memory. Pass ek_into(view)";
  }
  if (problem)
    return ek_error_set(EK_ERROR_ARGUMENT, "the result %s of kernel '%s' %s.", field->name, job->plan->site.name,
                        problem);
  if (field->kind == EK_PARAM_ARRAY_RESULT_) {
    const size_t alignment = job->plan->alignment, offset = ek_round_up(job->record_size, alignment);
    result->offset = (ek_index)offset;
    job->record_size =
        ek_round_up(offset + (size_t)result->length * field->element_size, alignment > 64 ? alignment : 64);
  }
  return EK_OK;
}
