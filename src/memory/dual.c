/* Keeping the host copy and the device copy of a dual view coherent. No byte is ever dirty on both sides, and a
 * transfer is complete when its call returns. On a CPU the two sides are the same memory. The dirty sets are kept all
 * the same and only the copy is skipped, so a conflict is refused on every back end. */
#include "memory/dual.h"

#include "base/error.h"
#include "memory/dirty.h"
#include "memory/report.h"
#include "memory/slots.h"
#include "runtime/backend.h"

#include <einkorn/dual.h>
#include <pthread.h>

/* Some bytes of one side of a dual view. */
typedef struct part {
  const ek_block *block;
  ek_dual *dual;
  ek_byte_range bytes;
  ek_dual_side side;
} part;

static _Atomic uint64_t transfers[2], bytes_moved[2]; /* by destination */

void ek_transfers_reset(void) {
  transfers[EK_DEVICE_SIDE] = transfers[EK_HOST_SIDE] = bytes_moved[EK_DEVICE_SIDE] = bytes_moved[EK_HOST_SIDE] = 0;
}

ek_transfer_counts ek_dual_transfers(void) {
  return (ek_transfer_counts){
      transfers[EK_DEVICE_SIDE], transfers[EK_HOST_SIDE], bytes_moved[EK_DEVICE_SIDE], bytes_moved[EK_HOST_SIDE], {0}};
}

static ek_dual_side other(ek_dual_side s) { return s == EK_DEVICE_SIDE ? EK_HOST_SIDE : EK_DEVICE_SIDE; }
static ek_dual_side side_of_handle(uint64_t handle) {
  return handle & EK_HOST_SIDE_BIT ? EK_HOST_SIDE : EK_DEVICE_SIDE;
}
static bool is_empty(ek_byte_range bytes) { return bytes.begin == bytes.end; }

static ek_bytes bytes_at(const ek_block *block, ek_dual_side s, size_t offset) {
  const ek_contents *const contents = &block->contents;
  char *const base = s == EK_HOST_SIDE && contents->host_buffer ? contents->host_buffer->data : contents->data;
  return (ek_bytes){base + offset, block->identity | (s == EK_HOST_SIDE ? EK_HOST_SIDE_BIT : 0)};
}

static bool has_gaps(const ek_any_view *view) {
  return ek_span_of(view).size != (size_t)ek_product_(view->extent, view->rank) * view->element_size;
}

/* Finds which side of the dual view `exec` uses, and which of its bytes `span` covers. A NULL `exec` stands for host
 * code. On failure *found is left as it was. */
static ek_status find_part(part *found, const char *call, uint64_t handle, ek_span span, const ek_exec *exec) {
  ek_block_info info;
  if (!ek_handle_lookup(&info, handle)) return ek_handle_refuse(call, handle);
  const ek_block *const block = ek_slot_find(handle);
  if (!block || !info.dual)
    return ek_error_set(EK_ERROR_ARGUMENT, "%s: view \"%.100s\" is not a dual view. Allocate it with ek_alloc_dual.",
                        call, info.label);

  const ek_contents *const contents = &block->contents;
  const bool discrete = exec && exec->backend->discrete;
  if (discrete && !ek_exec_reaches(exec, contents->place))
    return ek_error_set(
        EK_ERROR_SPACE,
        "%s: dual view \"%.100s\" has no side on %s; it was allocated in %s. Allocate it on the queue that "
        "will use it.",
        call, info.label, exec->device->name, ek_place_name(contents->place));

  ek_byte_range bytes = {0, span.size == EK_WHOLE_BLOCK.size ? contents->size : 0};
  if (span.size > 0 && span.size != EK_WHOLE_BLOCK.size) {
    const size_t begin = (uintptr_t)span.start - (uintptr_t)bytes_at(block, side_of_handle(handle), 0).data;
    if (begin > contents->size || span.size > contents->size - begin)
      return ek_error_set(EK_ERROR_BOUNDS, "%s: the view reaches outside dual view \"%.100s\".", call, info.label);
    bytes = (ek_byte_range){begin, begin + span.size};
  }
  const bool on_host = !discrete && (!exec || contents->place.device || exec == ek_host_exec());
  *found = (part){block, contents->dual, bytes, on_host ? EK_HOST_SIDE : EK_DEVICE_SIDE};
  return EK_OK;
}

/* The first run of the part's bytes that is dirty on the other side; empty if the part is up to date. */
static ek_byte_range first_outdated(const part *p) {
  return is_empty(p->bytes) ? p->bytes : ek_dirty_first(&p->dual->dirty[other(p->side)], p->bytes);
}

/* Locks the view, and reserves the memory that updating its dirty sets needs. It holds the lock even if it fails. */
static ek_status begin_change(const part *p) {
  pthread_mutex_lock(&p->dual->mutex);
  if (ek_dirty_reserve(&p->dual->dirty[EK_DEVICE_SIDE]) && ek_dirty_reserve(&p->dual->dirty[EK_HOST_SIDE]))
    return EK_OK;
  return ek_error_set(EK_ERROR_MEMORY, "cannot keep track of dual view \"%.100s\": the host is out of memory.",
                      p->block->label->text);
}

static void end_change(const part *p) { pthread_mutex_unlock(&p->dual->mutex); }

/* Copies the part's outdated bytes from the other side, after waiting for all work that may be using them. */
static ek_status transfer(const part *p, ek_exec *exec) {
  if (p->side == EK_HOST_SIDE) exec = ek_place_exec(p->block->contents.place);
  if (ek_queue_is_recording(exec))
    return ek_error_set(EK_ERROR_STATE,
                        "dual view \"%.100s\" cannot be synced while a graph is recorded on %s. Sync "
                        "it before ek_graph_begin.",
                        p->block->label->text, exec->device->name);

  ek_status status = ek_queues_passed(ek_queues_now(), exec) ? EK_OK : ek_device_queues_wait();
  part rest = *p;
  for (ek_byte_range run; status == EK_OK && !is_empty(run = first_outdated(&rest)); rest.bytes.begin = run.end) {
    status = ek_queue_copy(exec, bytes_at(p->block, p->side, run.begin), bytes_at(p->block, other(p->side), run.begin),
                           run.end - run.begin);
    transfers[p->side]++;
    bytes_moved[p->side] += run.end - run.begin;
  }
  return status == EK_OK ? ek_queue_wait(exec) : status;
}

/* Brings the part up to date, unless it is about to be overwritten, and marks it dirty if `access` writes. Where the
 * sides are one memory, held work must run before the host uses it, and wherever a transfer would have waited. */
static ek_status use_part(const part *p, ek_exec *exec, int access) {
  if (access == 0 || is_empty(p->bytes)) return EK_OK;
  ek_status status = begin_change(p);
  const bool fetches = status == EK_OK && !(access & EK_OVERWRITE) && !is_empty(first_outdated(p));
  const bool is_split = p->block->contents.host_buffer != NULL;
  if (fetches && is_split) status = transfer(p, exec);
  if (p->side == EK_DEVICE_SIDE) p->dual->used = ek_queues_present() + 1;
  if (status == EK_OK && access != EK_OVERWRITE) {
    ek_dirty_remove(&p->dual->dirty[other(p->side)], p->bytes);
    if (access & EK_WRITE) ek_dirty_add(&p->dual->dirty[p->side], p->bytes);
  }
  end_change(p);
  if (!is_split && (fetches || p->side == EK_HOST_SIDE)) ek_held_work_run(NULL);
  return status;
}

static void point_at(ek_bytes *view, const part *p) {
  const size_t offset = (uintptr_t)view->data - (uintptr_t)bytes_at(p->block, side_of_handle(view->handle), 0).data;
  const ek_bytes moved = bytes_at(p->block, p->side, offset);
  *view = (ek_bytes){moved.data, moved.handle | (view->handle & EK_OWNER_BITS)};
}

ek_status ek_dual_use_span(ek_bytes *view, ek_span span, ek_exec *exec, int access) {
  part p = {0};
  ek_status status = find_part(&p, "a launch or copy", view->handle, span, exec);
  if (!p.block) return status;
  status = use_part(&p, exec, access);
  if (status == EK_OK) point_at(view, &p);
  return status;
}

ek_status ek_dual_use_view(ek_any_view *view, ek_exec *exec, int access) {
  ek_block_info info;
  if (!ek_handle_lookup(&info, view->handle) || !info.dual) return EK_OK;
  ek_bytes bytes = {view->data, view->handle};
  const ek_status status =
      ek_dual_use_span(&bytes, ek_span_of(view), exec, has_gaps(view) ? access & ~EK_OVERWRITE : access);
  view->data = bytes.data;
  view->handle = bytes.handle;
  return status;
}

static ek_status find_view(part *found, const char *call, const ek_any_view *view, const ek_exec *exec) {
  const ek_status status = ek_require_exec(exec, call);
  return status == EK_OK ? find_part(found, call, view->handle, ek_span_of(view), exec) : status;
}

ek_status ek_host_access_any(ek_any_view *host, ek_any_view view, int access) {
  if (!host) return ek_fail_null("ek_host_access", "the host's view");
  if (access < EK_READ || access > (EK_READ | EK_WRITE))
    return ek_fail(EK_ERROR_ARGUMENT, "ek_host_access: the access is %d. Use EK_READ, EK_WRITE or both.", access);
  ek_block_info info;
  if ((access & EK_WRITE) && view.read_only)
    return ek_fail(EK_ERROR_ARGUMENT, "ek_host_access: EK_WRITE needs a writable view, and \"%.100s\" is const here.",
                   ek_handle_lookup(&info, view.handle) ? info.label : "");
  part p = {0};
  ek_status status = find_part(&p, "ek_host_access", view.handle, ek_span_of(&view), NULL);
  if (!p.block) return ek_error_raise(status);
  status = ek_queues_wait();
  if (status == EK_OK) status = use_part(&p, NULL, access);
  if (status != EK_OK) return ek_error_raise(status);

  ek_bytes bytes = {view.data, EK_BORROWED_(view.handle)};
  point_at(&bytes, &p);
  view.data = bytes.data;
  view.handle = bytes.handle;
  *host = view;
  return EK_OK;
}

ek_status ek_sync_any(ek_any_view view, ek_exec *exec) {
  part p = {0};
  const ek_status status = find_view(&p, "ek_sync", &view, exec);
  return ek_error_raise(status == EK_OK ? use_part(&p, exec, EK_READ) : status);
}

bool ek_needs_sync_any(ek_any_view view, ek_exec *exec) {
  part p = {0};
  ek_error_raise(find_view(&p, "ek_needs_sync", &view, exec));
  if (!p.block) return false;
  pthread_mutex_lock(&p.dual->mutex);
  const bool needs = !is_empty(first_outdated(&p));
  pthread_mutex_unlock(&p.dual->mutex);
  return needs;
}

/* A host that calls ek_modified writes without asking first. Where the sides are one memory, no work on the view can be
 * held from then on. Only before the first call can that not be known. */
static void expose(const part *p, uint64_t used) {
  ek_block *const block = ek_slot_find(p->block->identity);
  if (!block || block->contents.host_buffer || atomic_fetch_or(&block->host_owners, EK_FOREVER_EXPOSED)) return;
  if (!ek_held_work_passed(used, NULL))
    ek_warn("ek_modified: dual view \"%.100s\" was still in use by fused work, which sees what the host has written. "
            "Call ek_host_access or ek_sync before the host writes.",
            block->label->text);
  ek_held_work_run(NULL);
}

ek_status ek_modified_any(ek_any_view view, ek_exec *exec) {
  part p = {0};
  ek_status status = find_view(&p, "ek_modified", &view, exec);
  if (status != EK_OK || is_empty(p.bytes)) return ek_error_raise(status);
  status = begin_change(&p);
  if (status == EK_OK && !is_empty(first_outdated(&p)))
    status = ek_error_set(EK_ERROR_CONFLICT,
                          "ek_modified: dual view \"%.100s\" was changed on both sides: the %s has changes that the %s "
                          "never got. Call ek_sync before writing, or ek_discard to drop them.",
                          p.block->label->text, p.side == EK_HOST_SIDE ? "device" : "host",
                          p.side == EK_HOST_SIDE ? "host" : "device");
  if (status == EK_OK) ek_dirty_add(&p.dual->dirty[p.side], p.bytes);
  const ek_moment used = p.dual->used;
  end_change(&p);
  if (status == EK_OK && p.side == EK_HOST_SIDE) expose(&p, used);
  return ek_error_raise(status);
}

ek_status ek_discard_any(ek_any_view view) {
  part p = {0};
  ek_status status = find_part(&p, "ek_discard", view.handle, ek_span_of(&view), NULL);
  if (status != EK_OK || is_empty(p.bytes)) return ek_error_raise(status);
  /* The first owner is the view as allocated, whose gaps are only padding. */
  if (has_gaps(&view) && (view.handle & EK_OWNER_BITS) != EK_FIRST_OWNER)
    return ek_fail(EK_ERROR_ARGUMENT,
                   "ek_discard: this slice of \"%.100s\" has gaps, which hold other elements. Discard the whole view, "
                   "or slices that have none.",
                   p.block->label->text);
  status = begin_change(&p);
  if (status == EK_OK) {
    ek_dirty_remove(&p.dual->dirty[EK_DEVICE_SIDE], p.bytes);
    ek_dirty_remove(&p.dual->dirty[EK_HOST_SIDE], p.bytes);
  }
  end_change(&p);
  return ek_error_raise(status);
}
