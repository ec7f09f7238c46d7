/* What a program does between its launches: copies, reads, allocations, and work on another queue. */
#include "run.h"

static bool is_empty(const operation *op) {
  for (int d = 0; d < op->rank; d++)
    if (op->hi[d] <= op->lo[d]) return true;
  return false;
}

/* The part of a view that lies in the range, and within `most` of its start. */
static ek_any_view part_of(ek_any_view view, const operation *op, ek_index most) {
  ek_cut cuts[MOST_RANK];
  for (int d = 0; d < op->rank; d++)
    cuts[d] = (ek_cut){EK_CUT_SPAN, op->lo[d], op->hi[d] - op->lo[d] < most ? op->hi[d] : op->lo[d] + most, 1};
  assert_ok(ek_slice_any(&view, view, cuts));
  return view;
}

/* Whole arrays in one layout are one run of bytes, and anything else takes a kernel. */
static ek_status copy(const launch *l) {
  const operation *const op = &l->op;
  if (op->to.form == WHOLE && op->x.form == WHOLE && op->number[0] < 0) return ek_copy_on_any(l->exec, l->to, l->x);
  return ek_copy_on_any(l->exec, part_of(l->to, op, INT32_MAX), part_of(l->x, op, INT32_MAX));
}

/* Likewise, zeros in a whole array are one run of bytes. */
static ek_status fill(const launch *l) {
  const int choice = l->op.number[0] + HALO;
  if (choice == 0) return ek_fill_on_any(l->exec, l->to, &(double){0});
  return ek_fill_on_any(l->exec, part_of(l->to, &l->op, 1 << 3 * (choice - 1)), &l->op.a);
}

/* A copy from plain host memory has read it when the call returns. */
static ek_status upload_values(const launch *l) {
  enum { EDGE_ITEMS = 3, ITEMS = EDGE_ITEMS * EDGE_ITEMS * EDGE_ITEMS };
  static double values[ITEMS];
  const ek_any_view to = part_of(l->to, &l->op, EDGE_ITEMS);
  ek_any_view from;
  assert_ok(ek_wrap_any(&from, values, EK_HOST, EK_RIGHT, to));
  for (int k = 0; k < ITEMS; k++) values[k] = l->op.a / (k + 1);
  const ek_status status = ek_copy_on_any(l->exec, to, from);
  for (int k = 0; k < ITEMS; k++) values[k] = 1000;
  return status;
}

static ek_status get(const launch *l) {
  double value = 0;
  if (l->op.number[0] < 0) {
    assert_ok(ek_get_any(&value, l->x, l->op.lo));
  } else {
    assert_ok(ek_get_on_any(l->exec, &value, l->x, l->op.lo));
    assert_ok(ek_fence(l->exec));
  }
  note_seen(l->world, value);
  return EK_OK;
}

static ek_status touch_on_host(const launch *l) {
  ek_any_view host;
  assert_ok(ek_host_access_any(&host, part_of(l->to, &l->op, 1), EK_READ | EK_WRITE));
  note_seen(l->world, *(double *)host.data);
  *(double *)host.data += l->op.a;
  return EK_OK;
}

static ek_status blend_on(ek_exec *exec, const launch *l, ek_any_view to, ek_any_view x) {
  launch blend = *l;
  blend.op.kind = do_blend, blend.exec = exec, blend.to = to, blend.x = x;
  return launch_on_box(&blend);
}

/* The second temporary is likely to get the first one's memory, and must start as zeros all the same. */
static ek_status blend_through_temporaries(const launch *l) {
  for (int k = 0; k < 2; k++) {
    ek_any_view temporary;
    assert_ok(ek_alloc_like_any(&temporary, "temporary", l->exec, l->x));
    assert_ok(blend_on(l->exec, l, temporary, l->x));
    assert_ok(blend_on(l->exec, l, l->to, temporary));
    assert_ok(ek_release(temporary));
  }
  return EK_OK;
}

static ek_status replace(const launch *l) {
  const ek_any_view old = l->world->arrays[l->array];
  l->world->arrays[l->array] = allocate_array(l->world, l->array);
  assert_ok(ek_copy_on_any(l->exec, l->world->arrays[l->array], old));
  return ek_release(old);
}

static ek_status blend_on_other_queue(const launch *l) {
  ek_exec *other;
  assert_ok(ek_exec_create(&other, ek_exec_name(l->exec)));
  assert_ok(ek_wait_for(other, l->exec));
  assert_ok(blend_on(other, l, l->to, l->x));
  assert_ok(ek_wait_for(l->exec, other));
  return ek_exec_destroy(other);
}

ek_status call_from_host(const launch *l) {
  const operation *const op = &l->op;
  if (is_empty(op)) return EK_OK;
  switch (op->kind) {
  case do_copy:
  case do_move: return copy(l);
  case do_fill: return fill(l);
  case do_upload: return upload_values(l);
  case do_get: return get(l);
  case do_fence: return op->number[0] < 0 ? ek_fence_all() : ek_fence(l->exec);
  case do_touch_on_host: return touch_on_host(l);
  case do_temporary: return blend_through_temporaries(l);
  case do_replace: return replace(l);
  default: return blend_on_other_queue(l);
  }
}
