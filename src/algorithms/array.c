/* From views of any rank to nests of loops, and to the arguments of the kernels that run them. */
#include "algorithms/array.h"

#include "base/error.h"
#include "base/shape.h"

static bool continues(const ek_nest *nest, int dimension, const ek_any_view *views, int count) {
  const int last = nest->depth - 1;
  bool even = last >= 0;
  for (int v = 0; even && v < count; v++)
    even = views[v].stride[dimension] == views[v].stride[nest->dimension[last]] * nest->extent[last];
  return even;
}

ek_nest ek_nest_for(const ek_call *call, const ek_any_view *views, int count) {
  ek_nest nest = {0};
  for (int loop = 0; loop < EK_MAX_RANK; loop++) nest.extent[loop] = 1;
  if (call->status || !ek_count_of(views)) {
    nest.extent[0] = 0;
    return nest;
  }
  const ek_order order = ek_order_of(views);
  for (int k = views->rank - 1; k >= 0; k--) {
    const int d = order.dimension[k];
    if (views->extent[d] == 1) continue;
    if (!continues(&nest, d, views, count)) nest.dimension[nest.depth++] = d;
    nest.extent[nest.depth - 1] *= views->extent[d];
  }
  return nest;
}

ek_policy3 ek_nest_range(const ek_call *call, const ek_nest *nest) {
  const ek_index outer = ek_product_(nest->extent + 2, EK_MAX_RANK - 2);
  return ek_with(ek_range3(call->exec, 0, outer, 0, nest->extent[1], 0, nest->extent[0]), .order = EK_RIGHT);
}

/* How many elements lie below the view's first in memory, or else above it. */
static ek_index reach(const ek_any_view *view, bool below) {
  ek_index distance = 0;
  for (int d = 0; ek_count_of(view) && d < view->rank; d++)
    if ((view->stride[d] < 0) == below) distance += view->stride[d] * (view->extent[d] - 1);
  return below ? -distance : distance;
}

ek_walk ek_walk_of(const ek_nest *nest, const ek_any_view *view) {
  ek_walk walk = {.steps.origin = nest->extent[0] ? reach(view, true) : 0, .depth = nest->depth > 3 ? nest->depth : 3};
  for (int loop = 0; loop < EK_MAX_RANK; loop++) {
    walk.steps.extent[loop] = nest->extent[loop];
    walk.steps.step[loop] = loop < nest->depth ? view->stride[nest->dimension[loop]] : 0;
  }
  return walk;
}

static ek_column line_from(ek_any_view view, ek_index length, ek_index stride) {
  view.extent[0] = length, view.stride[0] = stride;
  return ek_column_of(&view);
}

ek_column ek_span_column(const ek_any_view *view) {
  if (!ek_count_of(view)) return line_from(*view, 0, 1);
  const ek_index below = reach(view, true);
  ek_any_view lowest = *view;
  lowest.data = (char *)view->data - below * (ek_index)view->element_size;
  return line_from(lowest, below + 1 + reach(view, false), 1);
}

ek_array ek_array_in(const ek_nest *nest, const ek_any_view *view) {
  return (ek_array){nest->extent[0] ? ek_span_column(view) : line_from(*view, 0, 1), ek_walk_of(nest, view)};
}

ek_column ek_flat_column(const ek_nest *nest, const ek_any_view *view) {
  return line_from(*view, nest->extent[0], view->stride[nest->dimension[0]]);
}

ek_any_view ek_positions_in(const ek_call *call, ek_any_view view) {
  uint64_t weight = 1; /* unsigned, because huge extents may stand beside a zero */
  for (int d = view.rank - 1; !call->status && d >= 0; weight *= (uint64_t)view.extent[d--])
    view.stride[d] = (ek_index)weight;
  return view;
}

ek_any_view ek_rows_in(ek_any_view view) {
  for (int d = 0; d < EK_MAX_RANK; d++) view.stride[d] = d == 0;
  return view;
}

void ek_indices_at(ek_index index[EK_MAX_RANK], const ek_any_view *view, ek_index position) {
  for (int d = view->rank - 1; d >= 0; position /= view->extent[d--])
    index[d] = view->begin[d] + position % view->extent[d];
}

ek_any_view ek_call_temporary_view(ek_call *call, ek_any_view model) {
  if (call->status) return model;
  const ek_column memory = ek_call_temporary(call, model.type, model.element_size, ek_count_of(&model));
  EK_THEN(call, ek_error_raise(ek_lay_out(&model, NULL, ek_order_of(&model), false, call->name)));
  model.data = memory.bytes.data, model.handle = EK_BORROWED_(memory.bytes.handle), model.read_only = false;
  return model;
}
