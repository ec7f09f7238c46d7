/* Creating blocks, and adding and removing their owners. A call that fails changes nothing, except that it may have
 * emptied the cache. */
#include "memory/block.h"

#include "base/error.h"
#include "memory/collector.h"
#include "memory/dual.h"
#include "memory/report.h"
#include "memory/scopes.h"
#include "runtime/checker.h"
#include "runtime/hold.h"

#include <stdio.h>

/* Each allocation advances the collector by this many steps. It has nothing to do unless blocks hold each other. */
enum { WORK_PER_ALLOCATION = 32 };

static const char *label_or_default(const char *label) { return label ? label : "unlabelled"; }

void ek_memory_start(void) {
  ek_slots_start();
  ek_storage_start();
  ek_transfers_reset();
}

static ek_status collect_cycles(size_t budget) {
  ek_slots_lock();
  const ek_status status = ek_collector_work(&budget, EK_COLLECT_CYCLES);
  ek_slots_unlock();
  return status;
}

ek_status ek_memory_collect(void) {
  const ek_status collected = collect_cycles(SIZE_MAX), waited = ek_storage_wait();
  ek_storage_trim(SIZE_MAX);
  return waited != EK_OK ? waited : collected;
}

void ek_memory_stop(void) {
  collect_cycles(SIZE_MAX);
  ek_report_leaks();
  ek_slots_lock();

  /* Finalizers go first, because they may release other blocks. */
  for (int pass = 0; pass < 2; pass++)
    for (uint32_t slot = 0; slot < ek_slot_count(); slot++) {
      ek_block *const block = ek_slot_at(slot);
      if (!block || (pass == 0 && !block->contents.finalizer)) continue;
      ek_collector_kill(block);
      ek_collector_work(&(size_t){SIZE_MAX}, EK_FREE_DEAD);
    }
  ek_collector_work(&(size_t){SIZE_MAX}, EK_COLLECT_CYCLES);
  ek_scopes_free();
  ek_collector_stop();
  ek_slots_stop();
  ek_slots_unlock();
  ek_storage_stop();
}

/* A device that has faulted refuses memory just as a full one does, and only a wait tells them apart. */
static ek_status full_or_faulted(ek_device *device) {
  ek_recording_pause();
  const ek_status fault = ek_queue_wait(device->exec);
  ek_recording_resume();
  return fault ? fault : EK_ERROR_MEMORY;
}

static bool is_queues_own(ek_space space) { return space == EK_DEFAULT_SPACE || space == EK_DEVICE; }

static bool is_pageable(const ek_block_request *request) {
  return request->space == EK_HOST || (is_queues_own(request->space) && request->exec == ek_host_exec());
}

/* Whether nothing can touch the new memory ahead of the work that its queue already has. */
static bool is_used_in_order(ek_place place, const ek_block_request *request) {
  if (place.device) return place.space == EK_DEVICE && request->exec->device == place.device;
  return is_queues_own(request->space) && !request->raw && ek_queue_is_alone(request->exec);
}

/* Gets memory from the cache or the system. If there is none, collects garbage, empties the cache and tries once
 * more. */
static ek_status acquire_buffer(ek_buffer **buffer, ek_place place, const ek_block_request *request) {
  const ek_buffer_request wanted = {.place = place,
                                    .size = request->size,
                                    .in_order_on = is_used_in_order(place, request) ? request->exec : NULL,
                                    .key = request->key,
                                    .no_cache = request->no_cache,
                                    .small_pages = request->small_pages && !place.device};
  ek_status status = EK_ERROR_MEMORY;
  if (ek_storage_could_fit(place, request->size)) {
    status = ek_buffer_acquire(buffer, &wanted);
    if (status == EK_ERROR_MEMORY && (status = ek_memory_collect()) == EK_OK)
      status = ek_buffer_acquire(buffer, &wanted);
    if (status == EK_ERROR_MEMORY && place.device) status = full_or_faulted(place.device);
  }
  if (status == EK_ERROR_MEMORY) ek_report_full(label_or_default(request->label), place, request->size);
  return status;
}

/* Gives the buffer its first contents. On return any queue may use it, and the host too where it reaches. */
static ek_status set_contents(const ek_buffer *buffer, const ek_block_request *request) {
  const ek_place place = buffer->place;
  const bool on_device = place.space == EK_DEVICE || place.space == EK_SHARED;
  const bool sets =
      buffer->size > 0 && !buffer->revived && (!request->no_zero || (place.device && place.device->backend->poisons));
  if (!sets && !buffer->busy) return EK_OK;

  ek_exec *exec = request->exec;
  if (on_device ? exec->device != place.device : exec->backend->discrete) exec = ek_place_exec(place);

  ek_recording_pause();
  ek_status status = EK_OK;
  const bool follows_held_work = buffer->busy && !place.device;
  if (sets && follows_held_work)
    status = ek_queue_set(exec, (ek_bytes){buffer->data, ek_handle_for_wrapped_private()}, 0, buffer->size);
  else if (sets)
    status = ek_queue_set_new(exec, buffer->data, request->no_zero ? 0xff : 0, buffer->size);
  if (follows_held_work && !ek_queue_is_alone(exec)) ek_queue_flush(exec);
  if (status == EK_OK && on_device && (place.space == EK_SHARED || request->raw || !ek_queue_is_alone(exec)))
    status = ek_queue_wait(exec);
  ek_recording_resume();
  return status;
}

static ek_status initialise(const ek_buffer *buffer, const ek_block_request *request) {
  const ek_status status = set_contents(buffer, request);
  if (status == EK_OK)
    EK_TELL_CHECKER(created, (ek_span){buffer->data, buffer->size}, buffer->place, label_or_default(request->label),
                    request->shape, request->no_zero);
  return status;
}

static ek_status out_of_host_memory(const char *label) {
  return ek_error_set(EK_ERROR_MEMORY, "cannot keep track of \"%.100s\": the host is out of memory.", label);
}

/* With the lock held and room reserved in the scope. 0 if it cannot. */
static uint64_t add_owner(ek_block *block, uint64_t side) {
  const uint64_t owner = ek_owner_add(block, side);
  if (!owner) return 0;
  ek_collector_owned(block);
  return block->identity | owner;
}

/* Gives the contents a slot and a first owner, which joins the thread's innermost scope if `scoped`. */
static ek_status register_block(uint64_t *owner, const char *label, const ek_contents *contents, bool scoped) {
  ek_slots_lock();
  ek_status status = ek_collector_work(&(size_t){WORK_PER_ALLOCATION}, EK_COLLECT_CYCLES);
  if (status == EK_OK) {
    ek_block *const block = !scoped || ek_scope_reserve() ? ek_slot_fill(label, contents) : NULL;
    if (block) *owner = add_owner(block, 0);
    if (block && scoped) ek_scope_add(*owner);
    if (!block) status = out_of_host_memory(label);
  }
  ek_slots_unlock();
  return status;
}

ek_status ek_block_create(ek_bytes *block, const ek_block_request *request) {
  const char *const label = label_or_default(request->label);
  ek_contents contents = {.place = ek_place_for(request->exec, request->space),
                          .size = request->size,
                          .raw = request->raw,
                          .native = request->native,
                          .pageable = is_pageable(request)};
  uint64_t owner = 0;

  ek_status status = acquire_buffer(&contents.buffer, contents.place, request);
  if (status == EK_OK) status = initialise(contents.buffer, request);
  if (status == EK_OK && request->dual && contents.place.space == EK_DEVICE) {
    status = acquire_buffer(&contents.host_buffer, (ek_place){EK_PINNED, contents.place.device}, request);
    if (status == EK_OK) status = initialise(contents.host_buffer, request);
  }
  if (status == EK_OK && request->dual && !(contents.dual = ek_dual_create())) status = out_of_host_memory(label);
  if (status == EK_OK) {
    contents.data = contents.buffer->data;
    status = register_block(&owner, label, &contents, !request->unscoped);
  }

  if (status == EK_OK) {
    *block = (ek_bytes){contents.data, owner};
    if (request->revived) *request->revived = contents.buffer->revived;
  } else {
    if (contents.buffer) (contents.buffer->revived ? ek_buffer_release : ek_buffer_discard)(contents.buffer);
    if (contents.host_buffer) ek_buffer_discard(contents.host_buffer);
    ek_dual_destroy(contents.dual);
  }
  return status;
}

ek_status ek_block_adopt(uint64_t *owner, const ek_adoption *adoption) {
  const ek_contents contents = {.place = adoption->place,
                                .data = adoption->data,
                                .size = adoption->size,
                                .finalizer = adoption->finalizer,
                                .context = adoption->context,
                                .pageable = true};
  return register_block(owner, label_or_default(adoption->label), &contents, true);
}

ek_status ek_handle_retain(uint64_t *owner, uint64_t handle) {
  if (ek_handle_is_wrapped(handle)) {
    *owner = handle;
    return EK_OK;
  }
  ek_status status = EK_OK;
  ek_slots_lock();
  ek_block *const block = ek_collector_find(handle);
  const uint64_t added = block && ek_scope_reserve() ? add_owner(block, handle & EK_HOST_SIDE_BIT) : 0;
  if (added)
    ek_scope_add(*owner = added);
  else if (block && block->owners == EK_OWNER_BITS)
    status = ek_error_set(EK_ERROR_STATE,
                          "view \"%.100s\" has 65535 owners, which is the most. Release each mirror and each owner "
                          "from ek_retain when it is done with.",
                          block->label->text);
  else if (block)
    status = out_of_host_memory(block->label->text);
  ek_slots_unlock();
  return block ? status : ek_handle_refuse("ek_retain", handle);
}

ek_status ek_handle_alias(uint64_t *owner, uint64_t handle, bool pageable) {
  ek_block_info info;
  const bool has_sides = ek_handle_lookup(&info, handle) && !info.wrapped && !info.dual && !info.place.device;
  return ek_handle_retain(owner, has_sides && info.pageable != pageable ? handle ^ EK_HOST_SIDE_BIT : handle);
}

ek_status ek_block_succeed(uint64_t to, uint64_t from) {
  ek_status status = EK_OK;
  ek_slots_lock();
  ek_block *const successor = ek_collector_find(to);
  const ek_block *const holder = successor ? ek_collector_find(from) : NULL;
  if (holder && !holder->contents.dual)
    successor->host_owners = successor->contents.pageable = ek_is_pageable(holder, from);
  if (holder && !ek_collector_copy_holds(successor, holder)) status = out_of_host_memory(successor->label->text);
  ek_slots_unlock();
  return status;
}

static bool needs_release(uint64_t handle) { return handle != 0 && !ek_handle_is_wrapped(handle); }

/* Whether handles[index] is a live owner that does not occur earlier in the list, or else needs no release. */
static bool can_release(const uint64_t *handles, int index) {
  if (!needs_release(handles[index])) return true;
  for (int i = 0; i < index; i++)
    if ((handles[i] | EK_HOST_SIDE_BIT) == (handles[index] | EK_HOST_SIDE_BIT)) return false;
  return ek_owner_find(handles[index]) != NULL;
}

ek_status ek_handles_release(const uint64_t *handles, int count) {
  ek_status status = EK_OK;
  int good = 0;
  ek_slots_lock();
  while (good < count && can_release(handles, good)) good++;
  if (good == count) {
    for (int i = 0; i < count; i++) {
      ek_scope_forget(handles[i]);
      ek_collector_disown(handles[i]);
    }
    status = ek_collector_work(&(size_t){SIZE_MAX}, EK_FREE_DEAD);
  }
  ek_slots_unlock();
  if (good == count) return status;

  char call[64] = "ek_release";
  if (count > 1) snprintf(call, sizeof call, "ek_release released nothing, because of argument %d", good + 1);
  return ek_handle_refuse(call, handles[good]);
}

ek_status ek_handle_check_release(const char *call, uint64_t handle) {
  ek_slots_lock();
  const ek_block *const block = ek_owner_find(handle);
  const bool may_finalize = block && (block->contents.finalizer || block->holds);
  ek_slots_unlock();
  if (!block) return ek_handle_refuse(call, handle);
  return may_finalize ? ek_storage_wait() : EK_OK;
}

ek_status ek_handle_release(uint64_t handle) { return ek_handles_release(&handle, 1); }
