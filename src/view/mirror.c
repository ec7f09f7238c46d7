/* Mirrors, and other views that are made as copies. A new mirror has the original's bounds and order of dimensions, and
 * no gaps. */
#include "base/error.h"
#include "view/alloc.h"
#include "view/copy.h"

#include <inttypes.h>
#include <string.h>

/* Replaces a view that the caller owns, if `exec` cannot reach it, by a copy in the queue's memory. */
static ek_status move_within_reach(ek_any_view *view, ek_exec *exec, const char *call) {
  ek_block_info info;
  ek_status status = ek_check_view(&info, view, call);
  if (status || info.dual || ek_exec_reaches(exec, info.place)) return status;
  ek_any_view moved = *view;
  const ek_block_request request = {.label = info.label, .exec = exec, .no_zero = true};
  status = ek_view_create(&moved, ek_order_of(view), false, request, call);
  if (!status) status = ek_view_copy(NULL, moved, *view, call);
  ek_handle_release(status ? moved.handle : view->handle);
  if (!status) *view = moved;
  return status;
}

/* An alias stands for a copy that either side could use with no regard for the other, so held work runs first, and none
 * on the view is held while the host can write to it. */
static ek_status make_alias(uint64_t *alias, const ek_any_view *view, const ek_exec *exec) {
  *alias = 0;
  if (!view->handle) return EK_OK;
  ek_held_work_run(exec == ek_host_exec() ? NULL : exec);
  if (exec == ek_host_exec() && view->read_only) return ek_handle_retain(alias, view->handle);
  return ek_handle_alias(alias, view->handle, exec == ek_host_exec());
}

typedef enum mirror_kind { ALIAS_OR_ZEROS, ALWAYS_ZEROS, ALIAS_OR_COPY } mirror_kind;

static ek_status mirror_on_host(ek_any_view *out, ek_any_view view, mirror_kind kind, const char *call) {
  if (!out) return ek_fail_null(call, "the mirror");
  ek_block_info info;
  ek_status status = ek_check_view(&info, &view, call);
  if (status) return ek_error_raise(status);

  /* Writes through an alias of a dual view would go unmarked. */
  ek_any_view mirror = view;
  if (kind != ALWAYS_ZEROS && !info.dual && ek_exec_reaches(ek_host_exec(), info.place)) {
    status = make_alias(&mirror.handle, &view, ek_host_exec());
    if (!status && kind == ALIAS_OR_COPY) status = ek_queues_wait();
  } else {
    const ek_place place = {info.place.device ? EK_PINNED : EK_HOST, info.place.device};
    ek_block_request request = ek_request_in(place, info.label);
    request.no_zero = kind == ALIAS_OR_COPY;
    status = ek_view_create(&mirror, ek_order_of(&view), false, request, call);
    if (!status && kind == ALIAS_OR_COPY) status = ek_view_copy(NULL, mirror, view, call);
  }
  return ek_view_finish(out, &mirror, status);
}

ek_status ek_mirror_any(ek_any_view *mirror, ek_any_view view) {
  return mirror_on_host(mirror, view, ALIAS_OR_ZEROS, "ek_mirror");
}

ek_status ek_mirror_new_any(ek_any_view *mirror, ek_any_view view) {
  return mirror_on_host(mirror, view, ALWAYS_ZEROS, "ek_mirror_new");
}

ek_status ek_mirror_copy_any(ek_any_view *mirror, ek_any_view view) {
  return mirror_on_host(mirror, view, ALIAS_OR_COPY, "ek_mirror_copy");
}

ek_status ek_mirror_to_any(ek_any_view *mirror, ek_exec *exec, ek_any_view view) {
  static const char call[] = "ek_mirror_to";
  if (!mirror) return ek_fail_null(call, "the mirror");
  ek_block_info info;
  ek_any_view alias = view;
  alias.handle = 0;
  ek_status status = ek_require_exec(exec, call);
  if (!status) status = ek_check_view(&info, &view, call);
  if (!status) status = make_alias(&alias.handle, &view, exec);
  if (!status) status = move_within_reach(&alias, exec, call);
  return ek_view_finish(mirror, &alias, status);
}

static ek_status check_rows(const void *const *rows, const ek_index *lengths, ek_index count, const char *call) {
  if (count > 0 && (!rows || !lengths))
    return ek_error_set(EK_ERROR_ARGUMENT, "%s: the array of %s is NULL, but there are %" PRId64 " rows.", call,
                        rows ? "lengths" : "rows", count);
  for (ek_index r = 0; r < count; r++) {
    if (!rows[r]) return ek_error_set(EK_ERROR_ARGUMENT, "%s: row %" PRId64 " is NULL.", call, r);
    if (lengths[r] != lengths[0])
      return ek_error_set(EK_ERROR_ARGUMENT,
                          "%s: row %" PRId64 " has %" PRId64 " elements, but row 0 has %" PRId64
                          ". A view is not ragged.",
                          call, r, lengths[r], lengths[0]);
  }
  return EK_OK;
}

ek_status ek_view_from_rows_any(ek_any_view *view, const char *label, ek_exec *exec, ek_any_view shape,
                                const void *const *rows, const ek_index *lengths, ek_index count) {
  static const char call[] = "ek_view_from_rows";
  if (!view) return ek_fail_null(call, "the view");
  ek_status status = check_rows(rows, lengths, count, call);
  if (!status) status = ek_require_exec(exec, call);
  if (status) return ek_error_raise(status);

  ek_any_view host = ek_any_shape(shape.type, shape.element_size, 2, (ek_index[]){count, count > 0 ? lengths[0] : 0});
  const ek_block_request request = {.label = label, .exec = exec, .space = EK_HOST, .no_zero = true};
  status = ek_view_create(&host, ek_order_for(EK_RIGHT, 2), false, request, call);
  const size_t row_size = (size_t)host.extent[1] * host.element_size;
  for (ek_index r = 0; !status && row_size && r < count; r++)
    memcpy((char *)host.data + (size_t)r * row_size, rows[r], row_size);
  ek_any_view placed = host;
  placed.handle = 0;
  if (!status) status = make_alias(&placed.handle, &host, exec);
  ek_handle_release(host.handle);
  if (!status) status = move_within_reach(&placed, exec, call);
  return ek_view_finish(view, &placed, status);
}
