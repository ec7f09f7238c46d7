/* Shapes and layouts. No product of extents or strides that passes these checks can overflow. */
#include "base/shape.h"
#include "base/describe.h"

#include "base/error.h"

#include <inttypes.h>
#include <stdlib.h>

enum { CACHE_LINE = 64 };

ek_order ek_order_for(ek_layout layout, int rank) {
  ek_order order = {{0}};
  for (int k = 0; k < rank; k++) order.dimension[k] = layout == EK_LEFT ? rank - 1 - k : k;
  return order;
}

static bool strides_descend(const ek_any_view *view, ek_order order, bool skip_ones) {
  ek_index previous = INT64_MAX;
  for (int k = 0; k < view->rank; k++) {
    const int d = order.dimension[k];
    if (skip_ones && view->extent[d] == 1) continue;
    if (labs(view->stride[d]) > previous) return false;
    previous = labs(view->stride[d]);
  }
  return true;
}

ek_order ek_order_of(const ek_any_view *view) {
  ek_order order = ek_order_for(EK_RIGHT, view->rank);
  const ek_order left = ek_order_for(EK_LEFT, view->rank);
  for (int skip_ones = 0; skip_ones < 2; skip_ones++) {
    if (strides_descend(view, order, skip_ones)) return order;
    if (strides_descend(view, left, skip_ones)) return left;
  }
  for (int d = 1; d < view->rank; d++) {
    int k = d;
    for (; k && labs(view->stride[order.dimension[k - 1]]) < labs(view->stride[d]); k--)
      order.dimension[k] = order.dimension[k - 1];
    order.dimension[k] = d;
  }
  return order;
}

/* The fewest elements that fill whole cache lines. */
static ek_index elements_per_line(size_t element_size) {
  const size_t lowest_bit = element_size & -element_size;
  return lowest_bit < CACHE_LINE ? (ek_index)(CACHE_LINE / lowest_bit) : 1;
}

ek_status ek_lay_out(ek_any_view *view, size_t *bytes, ek_order order, bool pad, const char *call) {
  const ek_status status = ek_check_shape(view, call);
  if (status) return status;

  ek_index span = 1, size = 0, origin = 0;
  bool overflow = false, empty = false;
  for (int k = view->rank - 1; k >= 0; k--) {
    const int d = order.dimension[k];
    ek_index room = view->extent[d] ? view->extent[d] : 1, term = 0;
    if (pad && k > 0 && k == view->rank - 1)
      overflow |= __builtin_add_overflow(room, -room & (elements_per_line(view->element_size) - 1), &room);
    view->stride[d] = span;
    overflow |= __builtin_mul_overflow(view->begin[d], span, &term) || __builtin_add_overflow(origin, term, &origin);
    overflow |= __builtin_mul_overflow(span, room, &span);
    empty |= view->extent[d] == 0;
  }
  if (overflow || __builtin_mul_overflow(span, view->element_size, &size))
    return ek_error_set(EK_ERROR_ARGUMENT,
                        "%s: extents %s of %zu-byte elements from lower bounds %s overflow 64-bit offsets. Check them.",
                        call, ek_describe_tuple(view->extent, view->rank).text, view->element_size,
                        ek_describe_tuple(view->begin, view->rank).text);
  if (bytes) *bytes = empty ? 0 : (size_t)size;
  return EK_OK;
}

bool ek_is_packed(const ek_any_view *view, ek_order order) {
  if (!ek_count_of(view)) return true;
  ek_index span = 1;
  for (int k = view->rank - 1; k >= 0; k--) {
    const int d = order.dimension[k];
    if (view->extent[d] > 1 && view->stride[d] != span) return false;
    span *= view->extent[d];
  }
  return true;
}

ek_status ek_check_shape(const ek_any_view *view, const char *call) {
  if (view->rank < 0 || view->rank > EK_MAX_RANK || !view->element_size)
    return ek_error_set(
        EK_ERROR_ARGUMENT,
        "%s: a view has a rank from 0 to %d and elements of at least a byte, not rank %d and %zu bytes.", call,
        EK_MAX_RANK, view->rank, view->element_size);
  for (int d = 0; d < view->rank; d++) {
    ek_index end = 0;
    if (view->extent[d] < 0)
      return ek_error_set(EK_ERROR_ARGUMENT, "%s: extent %d of %s is negative. Each must be 0 or more.", call, d,
                          ek_describe_tuple(view->extent, view->rank).text);
    if (__builtin_add_overflow(view->begin[d], view->extent[d], &end))
      return ek_error_set(EK_ERROR_ARGUMENT, "%s: lower bound %" PRId64 " and extent %" PRId64 " overflow an ek_index.",
                          call, view->begin[d], view->extent[d]);
  }
  return EK_OK;
}
