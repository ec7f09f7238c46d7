/* Fourier transforms of views, by FFTW on a CPU and on sim, and by cuFFT on a GPU. Link einkorn-fft, which opens the
 * one that it needs at run time. The results are NumPy's: the forward transform has exp(-i k x) and no factor, and the
 * inverse divides by the number of points. docs/fft.md is the manual. */
#ifndef EK_FFT_H
#define EK_FFT_H

#include <einkorn/view.h>

/* ek_fft_create(&plan, exec, spectrum, signal, axes...) plans transforms along 1 to 3 dimensions of views like these
 * two, for each index of their other dimensions. It reads and writes neither. The spectrum is complex, and the signal
 * complex or real, of the same precision. Their extents are equal, except that for a real signal the spectrum has
 * n / 2 + 1 along the last axis listed. */
#define ek_fft_create(plan, exec, spectrum, signal, ...)                                            \
  EK_BLOCK_(EK_CHECK_RANKS_("ek_fft_create", EK_VIEW_LIKE_(spectrum), EK_VIEW_LIKE_(signal))        \
                const ek_index ek_axes_[] = {0 EK_EACH_(EK_NEXT_INDEX_, ~, ~, __VA_ARGS__)};        \
            EK_YIELD_ ek_fft_create_any(plan, exec, ek_any(spectrum), ek_any(signal), ek_axes_ + 1, \
                                        EK_COUNT_(~, __VA_ARGS__));)

/* Each is ordered on the plan's queue as a launch is, and a graph can record it. The views have the types and extents
 * of the plan's, and any layout. The input is left as it was, unless the output overlaps it, which it may. */
#define ek_fft_forward(plan, spectrum, signal) EK_FFT_("ek_fft_forward", ek_fft_forward_any, plan, spectrum, signal)
#define ek_fft_inverse(plan, signal, spectrum) EK_FFT_("ek_fft_inverse", ek_fft_inverse_any, plan, signal, spectrum)

EK_C_BEGIN_

/* A transform and its working memory. One thread may use it at a time. */
typedef struct ek_fft_plan ek_fft_plan;

/* Waits for the plan's queue and frees the plan, before that queue ends. NULL is ignored. */
EK_API ek_status ek_fft_destroy(ek_fft_plan *plan);

EK_API ek_status ek_fft_create_any(ek_fft_plan **plan, ek_exec *exec, ek_any_view spectrum, ek_any_view signal,
                                   const ek_index *axes, int axis_count);
EK_API ek_status ek_fft_forward_any(ek_fft_plan *plan, ek_any_view spectrum, ek_any_view signal);
EK_API ek_status ek_fft_inverse_any(ek_fft_plan *plan, ek_any_view signal, ek_any_view spectrum);

EK_C_END_

#define EK_FFT_(call, function, plan, to, from)                                                                       \
  EK_BLOCK_(EK_CHECK_WRITABLE_(call, EK_VIEW_LIKE_(to)) EK_CHECK_RANKS_(call, EK_VIEW_LIKE_(to), EK_VIEW_LIKE_(from)) \
                EK_YIELD_ function(plan, ek_any(to), ek_any(from));)

#endif
