/* Views of memory that is already there: wrapped, adopted, sliced, reshaped or permuted. None moves an element. */
#include "view/check.h"

#include "base/describe.h"
#include "base/error.h"
#include "base/span.h"

#include <inttypes.h>
#include <stdio.h>

/* Where wrapped memory is. What the back ends know of the address must agree with what the caller says. */
static ek_status locate(ek_place *place, const ek_any_view *view, ek_space space, const char *call) {
  if ((unsigned)space > EK_SHARED)
    return ek_error_set(EK_ERROR_ARGUMENT, "%s: %d is not an ek_space.", call, (int)space);
  const ek_place claimed = ek_place_for(ek_default_exec(), space);
  if (!ek_count_of(view)) {
    *place = claimed;
    return EK_OK;
  }
  if (!view->data)
    return ek_error_set(EK_ERROR_ARGUMENT, "%s: the pointer is NULL, but the extents are %s.", call,
                        ek_describe_tuple(view->extent, view->rank).text);
  const ek_status status = ek_place_open(place, view->data, call);
  if (status) return status;
  const bool agrees =
      space == EK_HOST ? place->space != EK_DEVICE : place->space != EK_HOST || claimed.space == EK_HOST;
  if (agrees || space == EK_DEFAULT_SPACE) return EK_OK;
  static const char *const names[] = {"", "EK_HOST", "EK_DEVICE", "EK_PINNED", "EK_SHARED"};
  return ek_error_set(EK_ERROR_SPACE,
                      "%s: the pointer %p is in %s, not %s. Pass EK_DEFAULT_SPACE to have it looked up.", call,
                      view->data, ek_place_name(*place), names[space]);
}

static ek_status wrap(ek_any_view *view, const void *data, ek_space space, ek_layout layout, const char *call) {
  ek_place place = {EK_HOST, NULL};
  view->data = (void *)(uintptr_t)data;
  ek_status status = ek_require_init(call);
  if (!status) status = ek_check_shape(view, call);
  if (!status) status = locate(&place, view, space, call);
  if (!status && (unsigned)layout > EK_NATIVE)
    status = ek_error_set(EK_ERROR_ARGUMENT, "%s: %d is not an ek_layout.", call, (int)layout);
  if (status) return status;
  if (layout == EK_NATIVE) layout = ek_exec_is_device(ek_place_exec(place)) ? EK_LEFT : EK_RIGHT;
  view->handle = ek_handle_for_wrapped(place);
  return ek_lay_out(view, NULL, ek_order_for(layout, view->rank), false, call);
}

ek_status ek_wrap_any(ek_any_view *view, const void *data, ek_space space, ek_layout layout, ek_any_view shape) {
  if (!view) return ek_fail_null("ek_wrap", "the view");
  const ek_status status = wrap(&shape, data, space, layout, "ek_wrap");
  if (!status) *view = shape;
  return ek_error_raise(status);
}

ek_status ek_wrap_strided_any(ek_any_view *view, const void *data, ek_space space, ek_any_view shape,
                              const ek_index *stride) {
  if (!view) return ek_fail_null("ek_wrap_strided", "the view");
  const ek_status status = wrap(&shape, data, space, EK_RIGHT, "ek_wrap_strided");
  if (status) return ek_error_raise(status);
  if (!stride && shape.rank) return ek_fail_null("ek_wrap_strided", "the strides");
  ek_index span = 0;
  for (int d = 0; d < shape.rank; d++) {
    ek_index reach = 0;
    if (__builtin_add_overflow(shape.extent[d], 1, &reach) ||
        __builtin_mul_overflow(stride[d], stride[d] < 0 ? -reach : reach, &reach) ||
        __builtin_mul_overflow(reach, shape.element_size, &reach) || __builtin_add_overflow(span, reach, &span))
      return ek_fail(EK_ERROR_ARGUMENT, "ek_wrap_strided: extents %s with strides %s overflow 64-bit offsets.",
                     ek_describe_tuple(shape.extent, shape.rank).text, ek_describe_tuple(stride, shape.rank).text);
    shape.stride[d] = stride[d];
  }
  *view = shape;
  return EK_OK;
}

ek_status ek_adopt_(ek_view_ref_ variable, const char *label, ek_finalizer finalizer, void *context) {
  if (!variable.address) return ek_fail_null("ek_adopt", "the view");
  ek_status status = ek_require_init("ek_adopt");
  if (status) return ek_error_raise(status);
  ek_any_view view = ek_view_load_(variable);
  ek_block_info info;
  if (!ek_handle_lookup(&info, view.handle) || !info.wrapped)
    return ek_fail(EK_ERROR_ARGUMENT, "ek_adopt: \"%.100s\" is not wrapped memory. Make the view with ek_wrap first.",
                   label ? label : "");
  const ek_span span = ek_span_of(&view);
  status = ek_block_adopt(&view.handle, &(ek_adoption){label, info.place, span.start, span.size, finalizer, context});
  return status == EK_OK ? ek_view_store_(variable, view) : ek_error_raise(status);
}

/* The same memory and type with another rank, and no shape yet. */
static ek_any_view borrow(const ek_any_view *view, int rank, const ek_index *extent) {
  ek_any_view borrowed = ek_any_shape(view->type, view->element_size, rank, extent);
  borrowed.data = view->data;
  borrowed.handle = EK_BORROWED_(view->handle);
  borrowed.read_only = view->read_only;
  return borrowed;
}

ek_status ek_refuse_cut_(uint64_t handle, int dimension, ek_index begin, ek_index extent, ek_cut cut, const char *file,
                         int line) {
  char words[96], where[256] = "";
  if (cut.kind == EK_CUT_INDEX)
    snprintf(words, sizeof words, "EK_INDEX(%" PRId64 ")", cut.lo);
  else if (cut.step == 1)
    snprintf(words, sizeof words, "EK_SPAN(%" PRId64 ", %" PRId64 ")", cut.lo, cut.hi);
  else
    snprintf(words, sizeof words, "EK_STEP(%" PRId64 ", %" PRId64 ", %" PRId64 ")", cut.lo, cut.hi, cut.step);
  if (file) snprintf(where, sizeof where, " at %s:%d", file, line);
  return ek_fail(EK_ERROR_BOUNDS,
                 "ek_slice%s: %s does not fit dimension %d of view \"%s\", which runs from %" PRId64 " up to %" PRId64
                 ". A span is half-open, and steps upward.",
                 where, words, dimension, ek_label_or_none(handle), begin, begin + extent);
}

ek_status ek_refuse_null_slice_(void) { return ek_fail_null("ek_slice", "the slice"); }

ek_status ek_slice_any(ek_any_view *slice, ek_any_view view, const ek_cut *cuts) {
  if (!slice) return ek_refuse_null_slice_();
  if (!cuts && view.rank) return ek_fail_null("ek_slice", "the cuts");
  ek_status status = ek_error_raise(ek_check_shape(&view, "ek_slice"));
  if (!status) status = ek_check_cuts_(view.handle, view.rank, view.begin, view.extent, cuts, NULL, 0);
  if (status) return status;
  ek_any_view part = borrow(&view, 0, NULL);
  for (int d = 0; d < view.rank; d++) part.rank += cuts[d].kind != EK_CUT_INDEX;
  const ek_index offset =
      ek_apply_cuts_(part.extent, part.stride, view.rank, view.begin, view.extent, view.stride, cuts);
  if (offset) part.data = (char *)view.data + offset * (ek_index)view.element_size;
  *slice = part;
  return EK_OK;
}

/* Whether the elements are evenly spaced when taken in the layout's order, and if so how far apart. */
static bool evenly_spaced(ek_index *spacing, const ek_any_view *view, ek_layout layout) {
  const ek_order order = ek_order_for(layout, view->rank);
  ek_index passed = 1;
  *spacing = 1;
  if (!ek_count_of(view)) return true;
  for (int k = view->rank - 1; k >= 0; k--) {
    const int d = order.dimension[k];
    if (view->extent[d] == 1) continue;
    if (passed == 1) *spacing = view->stride[d];
    if (view->stride[d] != *spacing * passed) return false;
    passed *= view->extent[d];
  }
  return true;
}

ek_status ek_reshape_any(ek_any_view *reshaped, ek_any_view view, int rank, const ek_index *extent) {
  static const char call[] = "ek_reshape";
  if (!reshaped) return ek_fail_null(call, "the result");
  ek_any_view result = borrow(&view, rank, extent);
  ek_status status = ek_check_shape(&view, call);
  if (!status) status = ek_check_shape(&result, call);
  if (status) return ek_error_raise(status);

  ek_index spacing = 1;
  const ek_layout layout = ek_order_of(&view).dimension[0] == 0 ? EK_RIGHT : EK_LEFT;
  status = ek_lay_out(&result, NULL, ek_order_for(layout, rank), false, call);
  if (status) return ek_error_raise(status);
  if (ek_count_of(&result) != ek_count_of(&view))
    return ek_fail(EK_ERROR_ARGUMENT, "%s: view \"%s\" has %" PRId64 " elements, but extents %s hold %" PRId64 ".",
                   call, ek_label_or_none(view.handle), ek_count_of(&view), ek_describe_tuple(result.extent, rank).text,
                   ek_count_of(&result));
  if (!evenly_spaced(&spacing, &view, layout))
    return ek_fail(EK_ERROR_ARGUMENT,
                   "%s: the elements of view \"%s\" are not evenly spaced: its extents are %s and its strides %s. "
                   "Copy it to a view from ek_alloc first.",
                   call, ek_label_or_none(view.handle), ek_describe_tuple(view.extent, view.rank).text,
                   ek_describe_tuple(view.stride, view.rank).text);
  for (int d = 0; d < rank; d++) result.stride[d] *= spacing;
  *reshaped = result;
  return EK_OK;
}

ek_status ek_permute_any(ek_any_view *permuted, ek_any_view view, const ek_index *axes) {
  if (!permuted) return ek_fail_null("ek_permute", "the result");
  if (!axes && view.rank) return ek_fail_null("ek_permute", "the axes");
  const ek_status status = ek_check_shape(&view, "ek_permute");
  if (status) return ek_error_raise(status);
  ek_any_view result = borrow(&view, view.rank, NULL);
  bool taken[EK_MAX_RANK] = {false};
  for (int d = 0; d < view.rank; d++) {
    const ek_index axis = axes[d];
    if (axis < 0 || axis >= view.rank || taken[axis])
      return ek_fail(EK_ERROR_ARGUMENT, "ek_permute: axes %s of view \"%s\" must hold each of 0 to %d once.",
                     ek_describe_tuple(axes, view.rank).text, ek_label_or_none(view.handle), view.rank - 1);
    taken[axis] = true;
    result.extent[d] = view.extent[axis];
    result.stride[d] = view.stride[axis];
    result.begin[d] = view.begin[axis];
  }
  *permuted = result;
  return EK_OK;
}
