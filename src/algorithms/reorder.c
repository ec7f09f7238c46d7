/* Moving the rows of several views in step. A row is all that shares a first index. Each view's rows are gathered into
 * a temporary and copied back, and the one temporary serves them all in turn. */
#include "algorithms/array.h"
#include "algorithms/match.h"

#include "base/arithmetic.h"
#include "base/error.h"
#include "base/shape.h"

#include <inttypes.h>
#include <stdio.h>

EK_KERNELS_BEGIN

/* Row r of `to` is row order[r] - first of `from`, whose rows are `stride` cells apart. */
EK_FOR(ek_gather_rows, (i, j, k), ek_struct(ek_array, to), ek_struct_in(ek_array, from), ek_struct_in(ek_column, order),
       ek_struct_in(ek_walk, rows), ek_value(ek_index, first), ek_value(ek_index, stride),
       ek_constant(int, size, 4, 8)) {
  const ek_index row = ek_place_at(&rows, i, j, k), shift = ek_integer_at(order, row) - first - row;
  ek_move_cell(sized(to.cells, size), ek_place_at(&to.walk, i, j, k), sized(from.cells, size),
               ek_place_at(&from.walk, i, j, k) + shift * stride);
}

EK_SCAN(ek_list_chosen, (i), (ek_sum(ek_index, count)), final, ek_struct(ek_column, order),
        ek_struct_in(ek_column, mask)) {
  const bool chosen = ek_word_at(mask, i) != 0;
  if (final && chosen) ek_put_word(order, *count, (uint64_t)i);
  *count += chosen;
}

EK_KERNELS_END

enum { LONGEST_WHOLE_ROW = 1024 }; /* bytes */

typedef struct view_list {
  const ek_any_view *views;
  int count;
} view_list;

/* `key` is the order or the mask. */
static void check_views(ek_call *call, view_list list, const char *key, ek_index rows) {
  ek_call_require(call, list.views && list.count > 0, EK_ERROR_ARGUMENT, "it takes at least one view.");
  for (int v = 0; !call->status && list.views && v < list.count; v++) {
    const ek_any_view view = list.views[v];
    char role[32];
    snprintf(role, sizeof role, "view %d of the list", v + 1);
    ek_call_argument(call, role, view, EK_NEED_WRITABLE | EK_NEED_ANY_RANK);
    ek_call_require(call, view.rank > 0, EK_ERROR_ARGUMENT, "%s has rank 0, and so no rows.", role);
    ek_call_require(call, view.extent[0] == rows, EK_ERROR_ARGUMENT,
                    "%s (\"%s\") has %" PRId64 " rows, but %s has %" PRId64 " elements. Slice one to match the other.",
                    role, ek_label(view), view.extent[0], key, rows);
  }
}

static ek_column memory_of(const ek_any_view *view) {
  return view->rank == 1 ? ek_column_of(view) : ek_span_column(view);
}

/* Whether moving one view could change another, or the order. */
static bool any_overlap(view_list list, ek_column order) {
  bool overlap = false;
  for (int v = 0; v < list.count; v++) {
    const ek_column memory = memory_of(&list.views[v]);
    overlap |= ek_columns_may_overlap(memory, order);
    for (int w = 0; w < v; w++) overlap |= ek_columns_may_overlap(memory, memory_of(&list.views[w]));
  }
  return overlap;
}

static ek_any_view first_rows(ek_any_view view, ek_index rows) {
  view.extent[0] = rows;
  return view;
}

static ek_index room_for(ek_any_view view) {
  return (ek_index)ek_round_up((size_t)ek_count_of(&view) * view.element_size, EK_MAX_ALIGNMENT_);
}

/* A packed view like `model`, in the bytes of `room` from `offset` on. */
static ek_any_view lay_over(ek_call *call, ek_column room, ek_index offset, ek_any_view model) {
  EK_THEN(call, ek_error_raise(ek_lay_out(&model, NULL, ek_order_of(&model), false, call->name)));
  model.data = room.bytes.data + offset, model.handle = EK_BORROWED_(room.bytes.handle);
  return model;
}

/* A view whose rows are each `run` contiguous elements, as a column with a cell for each row. */
static ek_column whole_rows(const ek_any_view *view, ek_index run) {
  ek_column column = ek_column_of(view);
  column.size *= (int)run, column.bytes.extent[1] *= run;
  return column;
}

/* A CPU moves a short row in one item, which keeps more loads in flight. A GPU's neighbouring threads share a row. */
static void gather_rows(ek_call *call, ek_any_view to, ek_any_view from, ek_column order, ek_index first) {
  const ek_any_view rows = ek_rows_in(to);
  const ek_nest nest = EK_NEST(call, to, from, rows);
  const ek_index run = nest.extent[0];
  if (!ek_exec_is_device(call->exec) && nest.depth == 2 && nest.dimension[1] == 0 &&
      from.stride[nest.dimension[0]] == 1 && run * (ek_index)to.element_size <= LONGEST_WHOLE_ROW) {
    ek_call_gather(call, whole_rows(&to, run), whole_rows(&from, run), order, first);
    return;
  }
  const ek_array target = ek_array_in(&nest, &to), source = ek_array_in(&nest, &from);
  EK_THEN(call, ek_gather_rows(ek_nest_range(call, &nest), target, source, order, ek_walk_of(&nest, &rows), first,
                               from.stride[0], size_for(target.cells, source.cells)));
}

/* Views that overlap form one group: all are gathered, side by side, before any is written. */
static void move_rows(ek_call *call, view_list list, ek_column order, ek_index first) {
  if (call->status || !list.views) return;
  const int group = any_overlap(list, order) ? list.count : 1;
  const ek_index rows = ek_length(order);
  ek_index bytes = 0;
  for (int v = 0; v < list.count; v++) {
    const ek_index own = room_for(first_rows(list.views[v], rows));
    bytes = group > 1 ? bytes + own : ek_max_index(bytes, own);
  }
  if (!bytes) return;
  const ek_column room = ek_call_temporary(call, EK_TYPE_UINT8, 1, bytes);
  for (int start = 0; start < list.count; start += group)
    for (int writing = 0; writing < 2; writing++)
      for (ek_index v = start, offset = 0; !call->status && v < start + group; v++) {
        const ek_any_view front = first_rows(list.views[v], rows), saved = lay_over(call, room, offset, front);
        if (writing)
          EK_THEN(call, ek_copy_on_any(call->exec, front, saved));
        else
          gather_rows(call, saved, list.views[v], order, first);
        offset += room_for(front);
      }
}

ek_status ek_reorder_any(ek_exec *exec, ek_any_view order, const ek_any_view *views, int view_count) {
  ek_call call = ek_call_begin("ek_reorder", exec);
  const view_list list = {views, view_count};
  const ek_column indices = ek_call_argument(&call, "order", order, EK_NEED_INTEGER);
  check_views(&call, list, "order", ek_length(indices));
  if (call.status || !views) return call.status;
  const ek_index first = views[0].begin[0];
  for (int v = 1; v < view_count; v++)
    ek_call_require(&call, views[v].begin[0] == first, EK_ERROR_ARGUMENT,
                    "the rows of view %d of the list count from %" PRId64 ", but those of the first from %" PRId64 ".",
                    v + 1, views[v].begin[0], first);
  ek_call_require_within(&call, "order", order, first, first + ek_length(indices), "the rows of the views");
  move_rows(&call, list, indices, first);
  return ek_call_end(&call);
}

ek_status ek_filter_any(ek_exec *exec, ek_index *count, ek_any_view mask, const ek_any_view *views, int view_count) {
  ek_call call = ek_call_begin("ek_filter", exec);
  const view_list list = {views, view_count};
  ek_call_require_variable(&call, "count", count);
  const ek_column flags = ek_call_argument(&call, "mask", mask, EK_NEED_INTEGER);
  check_views(&call, list, "mask", ek_length(flags));
  const bool wide = ek_length(flags) > UINT32_MAX;
  ek_column order = ek_call_temporary(&call, wide ? EK_TYPE_UINT64 : EK_TYPE_UINT32, wide ? 8 : 4, ek_length(flags));
  ek_index chosen = 0;
  EK_THEN(&call, ek_list_chosen(all_of(&call, flags), &chosen, order, flags));
  order.bytes.extent[0] = chosen;
  if (chosen < ek_length(flags)) move_rows(&call, list, order, 0);
  return end_with_result(&call, count, chosen);
}
