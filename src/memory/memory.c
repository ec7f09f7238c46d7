/* The calls of einkorn/memory.h. Each checks its arguments, and raises at most one error with no lock held. */
#include <einkorn/memory.h>

#include "base/error.h"
#include "memory/block.h"
#include "memory/collector.h"
#include "memory/report.h"

#include <stdarg.h>
#include <string.h>

static ek_status check_space(const char *call, ek_space space) {
  if ((unsigned)space <= EK_SHARED) return EK_OK;
  return ek_error_set(EK_ERROR_ARGUMENT, "%s: %d is not a space. Use EK_HOST, EK_DEVICE, EK_PINNED or EK_SHARED.", call,
                      (int)space);
}

ek_status ek_release_(int count, ...) {
  uint64_t handles[64]; /* the most that EK_COUNT_ counts */
  va_list list;
  va_start(list, count);
  for (int i = 0; i < count; i++) handles[i] = va_arg(list, uint64_t);
  va_end(list);
  return ek_error_raise(ek_handles_release(handles, count));
}

ek_status ek_retain_(void *owner, const void *original, size_t size, const uint64_t *handle) {
  if (!owner) return ek_fail_null("ek_retain", "the new owner");
  uint64_t retained;
  const ek_status status = ek_handle_retain(&retained, *handle);
  if (status != EK_OK) return ek_error_raise(status);
  memcpy(owner, original, size);
  memcpy((char *)owner + ((const char *)handle - (const char *)original), &retained, sizeof retained);
  return EK_OK;
}

const char *ek_label_(uint64_t handle) {
  ek_block_info info;
  return ek_handle_lookup(&info, handle) ? info.label : "";
}

ek_space ek_space_of_(uint64_t handle) {
  ek_block_info info;
  return ek_handle_lookup(&info, handle) ? info.place.space : EK_DEFAULT_SPACE;
}

bool ek_is_dual_(uint64_t handle) {
  ek_block_info info;
  return ek_handle_lookup(&info, handle) && info.dual;
}

void *ek_malloc(ek_exec *exec, ek_space space, size_t bytes, const char *label) {
  const ek_block_request request = {
      .label = label, .exec = exec, .space = space, .size = bytes, .no_zero = true, .raw = true};
  ek_bytes block = {0};
  ek_status status = ek_require_exec(exec, "ek_malloc");
  if (status == EK_OK) status = check_space("ek_malloc", space);
  if (status == EK_OK) status = ek_block_create(&block, &request);
  ek_error_raise(status);
  return block.data;
}

ek_status ek_free(void *pointer) {
  if (!pointer) return EK_OK;
  ek_slots_lock();
  const uint64_t owner = ek_slot_raw_owner(pointer);
  ek_slots_unlock();
  if (owner) return ek_error_raise(ek_handle_release(owner));
  const ek_status status = ek_require_init("ek_free");
  if (status != EK_OK) return ek_error_raise(status);
  return ek_fail(EK_ERROR_ARGUMENT,
                 "ek_free: %p did not come from ek_malloc, or was already freed. A view is freed by ek_release.",
                 pointer);
}

ek_status ek_object_create(ek_object *object, const char *label, ek_finalizer finalizer, void *context) {
  if (!object) return ek_fail_null("ek_object_create", "the object");
  const ek_adoption nothing = {.label = label, .place = {.space = EK_HOST}, .finalizer = finalizer, .context = context};
  const ek_status status = ek_require_init("ek_object_create");
  return ek_error_raise(status == EK_OK ? ek_block_adopt(&object->handle, &nothing) : status);
}

static ek_status change_hold(const char *call, bool adding, uint64_t holder_handle, uint64_t held_handle) {
  ek_status status = EK_OK;
  ek_slots_lock();
  ek_block *const holder = ek_collector_find(holder_handle), *const held = ek_collector_find(held_handle);
  if (holder && held) {
    if (adding && ek_is_pageable(held, held_handle)) held->host_owners |= EK_FOREVER_EXPOSED;
    if (adding ? ek_collector_hold(holder, held) : ek_collector_unhold(holder, held))
      status = ek_collector_work(&(size_t){SIZE_MAX}, EK_FREE_DEAD);
    else if (adding)
      status = ek_error_set(EK_ERROR_MEMORY, "%s: the host is out of memory.", call);
    else
      status = ek_error_set(EK_ERROR_ARGUMENT, "%s: \"%.100s\" does not hold \"%.100s\". The holder comes first.", call,
                            holder->label->text, held->label->text);
  }
  ek_slots_unlock();
  if (!holder || !held) status = ek_handle_refuse(call, holder ? held_handle : holder_handle);
  return ek_error_raise(status);
}

ek_status ek_hold_(uint64_t holder, uint64_t held) { return change_hold("ek_hold", true, holder, held); }
ek_status ek_unhold_(uint64_t holder, uint64_t held) { return change_hold("ek_unhold", false, holder, held); }

ek_status ek_collect(void) {
  const ek_status status = ek_require_init("ek_collect");
  return ek_error_raise(status == EK_OK ? ek_memory_collect() : status);
}

ek_status ek_collect_step(bool *finished, size_t work) {
  ek_status status = ek_require_init("ek_collect_step");
  if (status != EK_OK) return ek_error_raise(status);
  ek_slots_lock();
  status = ek_collector_work(&work, EK_COLLECT_CYCLES);
  ek_slots_unlock();
  if (status != EK_OK) return ek_error_raise(status);
  const bool done = work > 0 && ek_storage_trim(work) < work;
  if (finished) *finished = done;
  return EK_OK;
}

ek_status ek_set_block_cache(size_t bytes) {
  const ek_status status = ek_require_init("ek_set_block_cache");
  if (status == EK_OK) ek_storage_set_limit(bytes);
  return ek_error_raise(status);
}

ek_status ek_memory_query(ek_memory_usage *usage, ek_space space) {
  if (!usage) return ek_fail_null("ek_memory_query", "the result");
  ek_status status = ek_require_init("ek_memory_query");
  if (status == EK_OK) status = check_space("ek_memory_query", space);
  if (status == EK_OK) *usage = ek_storage_usage(ek_place_for(ek_default_exec(), space).space);
  return ek_error_raise(status);
}
