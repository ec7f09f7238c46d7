/* The public calls. A plan chooses the packed layouts that come nearest to the signal's, and every view is checked
 * before anything is queued. */
#include "transform.h"

#include <einkorn/error.h>
#include <einkorn/host/library.h>
#include <einkorn/memory.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

/* The whole body of a public call. The handler runs once, after `action` has cleaned up. */
#define PUBLIC_CALL(name, action)                                               \
  do {                                                                          \
    ek_status outcome = ek_push_error_handler(ek_errors_return, NULL);          \
    if (outcome) return outcome;                                                \
    outcome = (action);                                                         \
    ek_pop_error_handler();                                                     \
    return outcome ? ek_fail(outcome, "%s: %s", name, ek_last_error()) : EK_OK; \
  } while (0)

static const char *const sides[] = {"the signal", "the spectrum"};

static ek_status check_types(const ek_any_view *spectrum, const ek_any_view *signal) {
  const ek_type real = spectrum->type == EK_TYPE_COMPLEX_FLOAT ? EK_TYPE_FLOAT : EK_TYPE_DOUBLE;
  if (!EK_IS_COMPLEX_TYPE_(spectrum->type))
    return ek_fail(EK_ERROR_ARGUMENT, "the spectrum, which comes before the signal, must be complex.");
  if (signal->type == spectrum->type || signal->type == real) return EK_OK;
  const char *const name = real == EK_TYPE_FLOAT ? "float" : "double";
  return ek_fail(EK_ERROR_ARGUMENT, "for a spectrum of ek_complex_%s, the signal must hold that or %s. Use ek_convert.",
                 name, name);
}

static ek_status check_axes(const ek_any_view *signal, const ek_index *axes, int count) {
  if (!axes || count < 1 || count > EK_FFT_MOST_AXES)
    return ek_fail(EK_ERROR_ARGUMENT, "a transform has 1 to %d axes, not %d.", EK_FFT_MOST_AXES, axes ? count : 0);
  unsigned listed = 0;
  for (int k = 0; k < count; listed |= 1U << axes[k++]) {
    if (axes[k] < 0 || axes[k] >= signal->rank || listed >> axes[k] & 1)
      return ek_fail(EK_ERROR_ARGUMENT, "axis %" PRId64 " is listed twice, or is no dimension of a view of rank %d.",
                     axes[k], signal->rank);
    if (!signal->extent[axes[k]])
      return ek_fail(EK_ERROR_ARGUMENT, "the signal is empty along axis %" PRId64 ".", axes[k]);
  }
  return EK_OK;
}

/* Holds a view against one side of a plan. */
static ek_status check_side(const ek_fft_plan *plan, int side, const ek_any_view *view) {
  const ek_any_view *const packed = &plan->packed[side];
  const ek_status status = ek_check_view_(*view, sides[side]);
  if (status) return status;
  if (view->type != packed->type || view->rank != packed->rank)
    return ek_fail(EK_ERROR_ARGUMENT,
                   "%s (view \"%s\") has another type or rank than the plan's. The output comes first.", sides[side],
                   ek_label(*view));
  for (int d = 0; d < view->rank; d++)
    if (view->extent[d] != packed->extent[d])
      return ek_fail(EK_ERROR_ARGUMENT,
                     "%s (view \"%s\") has extent %" PRId64 " in dimension %d, and needs %" PRId64 ".%s", sides[side],
                     ek_label(*view), view->extent[d], d, packed->extent[d],
                     side == EK_FFT_SPECTRUM && plan->problem.real
                         ? " That of a real signal has n / 2 + 1 along the last axis listed."
                         : "");
  const char *const elsewhere = ek_out_of_reach_(plan->problem.exec, view->handle);
  if (!elsewhere) return EK_OK;
  return ek_fail(EK_ERROR_SPACE,
                 "the plan runs on %s, but %s (view \"%s\") is in %s. Copy it, or allocate it with ek_alloc_dual.",
                 ek_exec_name(plan->problem.exec), sides[side], ek_label(*view), elsewhere);
}

/* Gives some dimensions packed strides, from `stride` for the last of them, and returns the next. */
static ek_index stack(ek_any_view *view, const int *dimensions, int count, ek_index stride) {
  for (int k = count - 1; k >= 0; stride *= view->extent[dimensions[k--]]) view->stride[dimensions[k]] = stride;
  return stride;
}

/* Adds to a list that has the longest strides first. */
static void insert(int *list, int *count, int dimension, const ek_index *stride) {
  int k = (*count)++;
  for (; k && imaxabs(stride[list[k - 1]]) < imaxabs(stride[dimension]); k--) list[k] = list[k - 1];
  list[k] = dimension;
}

static void lay_out(ek_fft_plan *plan, const ek_any_view *spectrum, const ek_any_view *signal, const ek_index *listed,
                    int count) {
  ek_fft_problem *const problem = &plan->problem;
  problem->real = signal->type != spectrum->type, problem->single = spectrum->type == EK_TYPE_COMPLEX_FLOAT;
  const int halved = problem->real ? (int)listed[count - 1] : -1;
  int axes[EK_FFT_MOST_AXES] = {0}, batch[EK_MAX_RANK] = {0}, batch_rank = 0;
  problem->batch = 1;
  for (int d = 0; d < signal->rank; d++) {
    bool is_axis = false;
    for (int k = 0; k < count; k++) is_axis |= listed[k] == d;
    if (is_axis && d != halved) insert(axes, &problem->rank, d, signal->stride);
    if (!is_axis) insert(batch, &batch_rank, d, signal->stride), problem->batch *= signal->extent[d];
  }
  if (problem->real) axes[problem->rank++] = halved;
  for (int k = 0; k < count; k++) problem->n[k] = signal->extent[axes[k]];

  ek_any_view *const packed = plan->packed;
  packed[EK_FFT_SIGNAL] = ek_any_shape(signal->type, signal->element_size, signal->rank, signal->extent);
  packed[EK_FFT_SPECTRUM] = ek_retype_(packed[EK_FFT_SIGNAL], *spectrum);
  if (problem->real) packed[EK_FFT_SPECTRUM].extent[halved] = signal->extent[halved] / 2 + 1;
  for (int side = 0; side < 2; side++) stack(&packed[side], axes, count, stack(&packed[side], batch, batch_rank, 1));
  problem->interleaved = !problem->real && problem->batch > 1 && ek_fft_lies_as(signal, packed);
  for (int side = 0; !problem->interleaved && side < 2; side++)
    stack(&packed[side], batch, batch_rank, stack(&packed[side], axes, count, 1));
}

static ek_status free_plan(ek_fft_plan *plan) {
  if (plan->state) plan->engine->close(plan->state);
  const ek_status status = ek_release(plan->packed[EK_FFT_SIGNAL], plan->packed[EK_FFT_SPECTRUM], plan->token);
  free(plan);
  return status;
}

static ek_status create(ek_fft_plan **out, ek_exec *exec, const ek_any_view *spectrum, const ek_any_view *signal,
                        const ek_index *axes, int axis_count) {
  if (!out) return ek_fail(EK_ERROR_ARGUMENT, "the pointer to the plan is NULL.");
  ek_status status = ek_check_view_(*signal, sides[EK_FFT_SIGNAL]);
  if (!status) status = check_types(spectrum, signal);
  if (!status) status = check_axes(signal, axes, axis_count);
  if (status) return status;
  const char *const processor = ek_exec_name(exec);
  const bool on_cuda = !strncmp(processor, "cuda", strlen("cuda"));
  if (ek_exec_is_device(exec) && !on_cuda && strncmp(processor, "sim", strlen("sim")) != 0)
    return ek_fail(EK_ERROR_UNAVAILABLE, "there is no library of transforms for %s.", processor);

  ek_fft_plan *const plan = calloc(1, sizeof *plan);
  if (!plan) return ek_fail(EK_ERROR_MEMORY, "there is no host memory for the plan.");
  plan->problem.exec = exec, plan->engine = on_cuda ? &ek_cufft_engine : &ek_fftw_engine;
  lay_out(plan, spectrum, signal, axes, axis_count);
  status = check_side(plan, EK_FFT_SIGNAL, signal);
  if (!status) status = check_side(plan, EK_FFT_SPECTRUM, spectrum);
  if (!status) status = ek_alloc(&plan->token, "FFT plan", exec, 1);
  if (!status) status = ek_scope_keep(plan->token);
  if (!status && plan->problem.batch) status = plan->engine->open(&plan->state, &plan->problem);
  if (status)
    free_plan(plan);
  else
    *out = plan;
  return status;
}

static ek_status check_and_transform(ek_fft_plan *plan, bool inverse, ek_any_view to, ek_any_view from) {
  if (!plan) return ek_fail(EK_ERROR_ARGUMENT, "the plan is NULL.");
  ek_status status = ek_check_exec_(plan->problem.exec, "the plan's queue");
  if (!status) status = check_side(plan, inverse ? EK_FFT_SIGNAL : EK_FFT_SPECTRUM, &to);
  if (!status) status = check_side(plan, inverse ? EK_FFT_SPECTRUM : EK_FFT_SIGNAL, &from);
  if (!status && to.read_only) status = ek_fail(EK_ERROR_ARGUMENT, "the output (view \"%s\") is const.", ek_label(to));
  return status || !plan->state ? status : ek_fft_transform(plan, inverse, to, from);
}

/* A fault in the queue's work is reported, and the plan is freed all the same. */
static ek_status destroy(ek_fft_plan *plan) {
  const ek_status waited = ek_fence(plan->problem.exec);
  if (waited == EK_ERROR_STATE) return waited;
  const ek_status freed = free_plan(plan);
  return freed ? freed : waited;
}

ek_status ek_fft_create_any(ek_fft_plan **plan, ek_exec *exec, ek_any_view spectrum, ek_any_view signal,
                            const ek_index *axes, int axis_count) {
  const ek_status status = ek_check_exec_(exec, "ek_fft_create");
  if (status) return status;
  PUBLIC_CALL("ek_fft_create", create(plan, exec, &spectrum, &signal, axes, axis_count));
}

ek_status ek_fft_forward_any(ek_fft_plan *plan, ek_any_view spectrum, ek_any_view signal) {
  PUBLIC_CALL("ek_fft_forward", check_and_transform(plan, false, spectrum, signal));
}

ek_status ek_fft_inverse_any(ek_fft_plan *plan, ek_any_view signal, ek_any_view spectrum) {
  PUBLIC_CALL("ek_fft_inverse", check_and_transform(plan, true, signal, spectrum));
}

ek_status ek_fft_destroy(ek_fft_plan *plan) { PUBLIC_CALL("ek_fft_destroy", plan ? destroy(plan) : EK_OK); }
