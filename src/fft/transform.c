/* One transform, as up to four steps on the plan's queue: pack the input, scale it, call the engine, unpack the output.
 * An inverse scales as it packs, which a real one must do anyway, since the engines spoil its input. */
#include "transform.h"

#include <einkorn/einkorn.h>

EK_KERNELS_BEGIN

/* The planes of a real signal's spectrum at wave numbers 0 and n / 2 mirror themselves. Where they do not, FFTW and
 * NumPy ignore the difference and cuFFT's result is undefined, so the second kernel takes it out. */
#define KERNELS(T)                                                                                      \
  EK_FOR(ek_fft_scale_##T, (i), ek_out(T, 1, to), ek_in(T, 1, from), ek_value(T, factor)) {             \
    ek_at(to, i) = factor * ek_at(from, i);                                                             \
  }                                                                                                     \
  EK_FOR(ek_fft_mirror_##T, (plane, b, i, j), ek_inout(T, 1, parts), ek_value(ek_index, rows),          \
         ek_value(ek_index, columns), ek_value(ek_index, modes)) {                                      \
    const ek_index own = i * columns + j, other = (i ? rows - i : 0) * columns + (j ? columns - j : 0); \
    if (own > other) return;                                                                            \
    const ek_index start = b * rows * columns * modes + plane * (modes - 1);                            \
    T *const here = &ek_at(parts, 2 * (start + own * modes));                                           \
    T *const there = &ek_at(parts, 2 * (start + other * modes));                                        \
    const T real = (here[0] + there[0]) / 2, imaginary = (here[1] - there[1]) / 2;                      \
    here[0] = there[0] = real;                                                                          \
    there[1] = -imaginary, here[1] = imaginary;                                                         \
  }
KERNELS(float)
KERNELS(double)

EK_KERNELS_END

#define PREPARER(T)                                                                                                 \
  static ek_status prepare_##T(const ek_fft_problem *problem, ek_any_view to, ek_any_view from) {                   \
    EK_FFT_LINE(T, output, to);                                                                                     \
    EK_FFT_LINE(T, input, from);                                                                                    \
    const int rank = problem->rank;                                                                                 \
    const ek_index n = problem->n[rank - 1], columns = rank > 1 ? problem->n[rank - 2] : 1;                         \
    const ek_index rows = rank > 2 ? problem->n[0] : 1;                                                             \
    const T factor = (T)(1 / (double)(rows * columns * n));                                                         \
    const ek_status status = ek_fft_scale_##T(ek_range(problem->exec, 0, output.extent[0]), output, input, factor); \
    if (status || !problem->real || !ek_exec_is_device(problem->exec)) return status;                               \
    return ek_fft_mirror_##T(ek_range4(problem->exec, 0, n % 2 ? 1 : 2, 0, problem->batch, 0, rows, 0, columns),    \
                             output, rows, columns, n / 2 + 1);                                                     \
  }
PREPARER(float)
PREPARER(double)

bool ek_fft_lies_as(const ek_any_view *view, const ek_any_view *packed) {
  for (int d = 0; d < view->rank; d++)
    if (view->extent[d] > 1 && view->stride[d] != packed->stride[d]) return false;
  return true;
}

static bool suits_engine(const ek_any_view *view, const ek_any_view *packed) {
  return ek_fft_lies_as(view, packed) && (uintptr_t)view->data % EK_FFT_ALIGNMENT == 0;
}

/* For two packed views. */
static bool overlap(const ek_any_view *a, const ek_any_view *b) {
  const uintptr_t of_a = (uintptr_t)a->data, of_b = (uintptr_t)b->data;
  return of_a < of_b + ek_fft_bytes(b) && of_b < of_a + ek_fft_bytes(a);
}

static ek_status take_buffer(ek_any_view *buffer, ek_fft_plan *plan, int side) {
  ek_any_view *const packed = &plan->packed[side];
  ek_any_view memory = *packed;
  ek_status status = EK_OK;
  if (!packed->handle) {
    status = ek_alloc_any(&memory, "FFT buffer", EK_OPTIONS(.exec = plan->problem.exec, .no_zero = true), *packed);
    if (!status) status = ek_scope_keep(memory);
    if (!status) packed->data = memory.data, packed->handle = memory.handle;
  }
  *buffer = *packed;
  return status;
}

/* Brings the input to `source`, ready for the engine. */
static ek_status load(const ek_fft_plan *plan, bool inverse, ek_any_view source, ek_any_view from) {
  const bool scales_across =
      inverse && ek_fft_lies_as(&from, &source) && (from.data == source.data || !overlap(&from, &source));
  const ek_status status = scales_across ? EK_OK : ek_copy_on_any(plan->problem.exec, source, from);
  if (status || !inverse) return status;
  return (plan->problem.single ? prepare_float : prepare_double)(&plan->problem, source, scales_across ? from : source);
}

/* A complex transform that needs a copy makes it to where the output goes, and then works in place. */
ek_status ek_fft_transform(ek_fft_plan *plan, bool inverse, ek_any_view to, ek_any_view from) {
  const bool real = plan->problem.real;
  const int in = inverse ? EK_FFT_SPECTRUM : EK_FFT_SIGNAL, out = inverse ? EK_FFT_SIGNAL : EK_FFT_SPECTRUM;
  const bool unpacks = !suits_engine(&to, &plan->packed[out]);
  ek_any_view target = to, source = from;
  ek_status status = unpacks ? take_buffer(&target, plan, real ? out : EK_FFT_SPECTRUM) : EK_OK;
  const bool loads = inverse || !suits_engine(&from, &plan->packed[in]) ||
                     (overlap(&from, &target) && (real || from.data != target.data));
  if (loads) source = target;
  if (!status && loads && real) status = take_buffer(&source, plan, in);
  if (!status && loads) status = load(plan, inverse, source, from);
  if (!status) status = ek_fft_call_engine(plan, inverse, target, source);
  return status || !unpacks ? status : ek_copy_on_any(plan->problem.exec, to, target);
}
