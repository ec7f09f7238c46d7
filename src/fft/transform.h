/* A plan, and its transforms. Errors go through ek_fail, under a handler that returns. */
#ifndef EK_FFT_TRANSFORM_H
#define EK_FFT_TRANSFORM_H

#include "engine.h"

#include <einkorn/fft.h>

enum { EK_FFT_SIGNAL, EK_FFT_SPECTRUM };

struct ek_fft_plan {
  ek_fft_problem problem;
  const ek_fft_engine *engine;
  void *state; /* the engine's; NULL if the batch is empty */

  /* Each side as the engine takes it. These own the plan's buffers, and have no memory until one is needed. */
  ek_any_view packed[2];

  /* An argument of every launch, so that a graph which outlives the plan is refused as stale. */
  ek_view(char, 1) token;
};

static inline size_t ek_fft_bytes(const ek_any_view *view) {
  return (size_t)ek_product_(view->extent, view->rank) * view->element_size;
}

/* Declares the bytes of a packed view as a line of T. */
#define EK_FFT_LINE(T, name, view)                                                       \
  const ek_view(T, 1) name = {.data = (view).data,                                       \
                              .handle = (view).handle,                                   \
                              .extent = {(ek_index)(ek_fft_bytes(&(view)) / sizeof(T))}, \
                              .stride = {1}}

/* Whether a view with the extents of `packed` has its strides too. */
bool ek_fft_lies_as(const ek_any_view *view, const ek_any_view *packed);

/* For views that are live, within the queue's reach, and of the plan's types and extents. */
ek_status ek_fft_transform(ek_fft_plan *plan, bool inverse, ek_any_view to, ek_any_view from);

/* engine.c. Queues the engine's call, for two packed views. */
ek_status ek_fft_call_engine(ek_fft_plan *plan, bool inverse, ek_any_view to, ek_any_view from);

#endif
