/* A copy or fill moves no more of a dual view than it needs, and marks what it overwrites only once that has been
 * queued, so a failure drops nothing. */
#include "view/operand.h"

#include "base/error.h"
#include "memory/dual.h"

#include <einkorn/dual.h>
#include <einkorn/kernel/kernel.h>

ek_status ek_operand_init(ek_operand *operand, ek_any_view view, int access, const char *call) {
  operand->view = view;
  operand->marks_on = NULL;
  const ek_status status = ek_check_view(&operand->info, &view, call);
  if (status || !(access & EK_WRITE) || !view.read_only) return status;
  return ek_error_set(EK_ERROR_ARGUMENT,
                      "%s cannot write to view \"%s\", which is read-only. Pass the view that it was made from.", call,
                      operand->info.label);
}

/* Points a dual view at the copy that `exec` reaches. In a graph, each replay syncs and marks it. Otherwise that is
 * done here for just the bytes concerned, and the operand then passes for plain memory, so that no launch does it again
 * for the whole block. */
static ek_status use_side(ek_operand *operand, ek_exec *exec, int access) {
  if (!operand->info.dual) return EK_OK;
  const bool recording = ek_queue_is_recording(exec);
  const ek_status status = ek_dual_use_view(&operand->view, exec, recording ? 0 : access);
  if (status) return status;
  ek_handle_lookup(&operand->info, operand->view.handle);
  if (recording) return EK_OK;
  if (access == EK_OVERWRITE) operand->marks_on = exec, operand->dual_handle = operand->view.handle;
  operand->view.handle =
      operand->info.exposed ? ek_handle_for_wrapped(operand->info.place) : ek_handle_for_wrapped_private();
  return EK_OK;
}

/* Chooses which copy of a dual view to use, and returns a queue that reaches it. It prefers the side that `partner` is
 * on, or with no partner the device. If the call needs the contents and only the other side has them, it takes that. */
static ek_exec *choose_side(const ek_operand *operand, const ek_operand *partner, bool needs_contents) {
  ek_exec *const host = ek_host_exec();
  if (!operand->info.dual) return host;
  if (!operand->info.place.device) return host->device->exec;
  ek_exec *const device = operand->info.place.device->exec;
  const bool on_device = !partner || partner->info.place.space == EK_DEVICE;
  ek_exec *const near = on_device ? device : host, *const far = on_device ? host : device;
  return needs_contents && ek_needs_sync_any(operand->view, near) && !ek_needs_sync_any(operand->view, far) ? far
                                                                                                            : near;
}

/* The queue for a blocking call: a device's if either operand is in its memory, and otherwise one that reaches both. */
static ek_exec *choose_queue(const ek_operand *to, const ek_operand *from) {
  if (from && to->info.place.space != EK_DEVICE && from->info.place.space == EK_DEVICE)
    return ek_place_exec(from->info.place);
  ek_exec *const exec = ek_place_exec(to->info.place);
  return !from || to->info.place.space == EK_DEVICE || ek_exec_reaches(exec, from->info.place) ? exec : ek_host_exec();
}

ek_status ek_operands_prepare(ek_exec **exec, ek_operand *to, ek_operand *from, const char *call) {
  ek_exec *const given = *exec;
  ek_status status = given ? EK_OK : ek_queues_wait();
  if (status) return ek_error_set(status, "%s: %s", call, ek_last_error());
  if (!ek_count_of(&to->view)) return EK_OK;
  /* A GPU's own queue would do the host's copies of its memory, after its other work. */
  if (given == ek_host_exec() && !(to->info.exposed && (!from || from->info.exposed))) ek_held_work_run(NULL);

  if (from) status = use_side(from, given ? given : choose_side(from, to->info.dual ? NULL : to, true), EK_READ);
  if (status) return status;
  const bool has_gaps = to->info.dual && !ek_is_contiguous_any(to->view);
  status = use_side(to, given ? given : choose_side(to, from, has_gaps), has_gaps ? EK_WRITE : EK_OVERWRITE);
  if (status || given) return status;
  *exec = choose_queue(to, from);
  return ek_require_exec(*exec, call);
}

ek_status ek_operand_mark_written(const ek_operand *to, ek_status status) {
  if (status || !to->marks_on) return status;
  ek_any_view dual = to->view;
  dual.handle = to->dual_handle;
  return ek_dual_use_view(&dual, to->marks_on, EK_WRITE | EK_OVERWRITE);
}

ek_exec *ek_operand_queue(const ek_operand *operand, ek_exec *exec) {
  return ek_exec_reaches(exec, operand->info.place) ? exec : ek_place_exec(operand->info.place);
}

ek_status ek_order_queues(ek_exec *from, ek_exec *to) { return from == to ? EK_OK : ek_queue_wait(from); }
