/* Slots never move and are never freed, and a block is complete before its identity is published. That is all that a
 * lookup without the lock relies on. */
#include "memory/slots.h"

#include "runtime/observer.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

enum {
  SLOT_SHIFT = 17,
  GENERATION_SHIFT = 41,
  MAX_SLOTS = 1 << (GENERATION_SHIFT - SLOT_SHIFT),
  LAST_GENERATION = (1 << (64 - GENERATION_SHIFT)) - 1,
  PAGE_SLOTS = 1024,
  QUARANTINED_SLOTS = 256 /* free slots left unused, so that a recently released view's label is still known */
};

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static ek_block *pages[MAX_SLOTS / PAGE_SLOTS];
static _Atomic uint32_t slot_count;
static ek_block *oldest_free, *newest_free;
static size_t free_count;
static ek_table raw_blocks;

void ek_slots_lock(void) { pthread_mutex_lock(&mutex); }
void ek_slots_unlock(void) { pthread_mutex_unlock(&mutex); }

static uint32_t slot_of(uint64_t handle) { return (uint32_t)(handle >> SLOT_SHIFT) % MAX_SLOTS; }
static ek_block *block_in(uint32_t slot) { return &pages[slot / PAGE_SLOTS][slot % PAGE_SLOTS]; }
static uint64_t hash_address(const void *address) { return ek_table_hash(0, &address, sizeof address); }

uint32_t ek_slot_count(void) { return atomic_load_explicit(&slot_count, memory_order_acquire); }

ek_block *ek_slot_at(uint32_t slot) {
  return atomic_load_explicit(&block_in(slot)->identity, memory_order_acquire) ? block_in(slot) : NULL;
}

ek_block *ek_slot_find(uint64_t handle) {
  if (handle >> GENERATION_SHIFT == 0 || slot_of(handle) >= ek_slot_count()) return NULL;
  ek_block *const block = block_in(slot_of(handle));
  const uint64_t identity = atomic_load_explicit(&block->identity, memory_order_acquire);
  return identity == (handle & ~(EK_HOST_SIDE_BIT | EK_OWNER_BITS)) ? block : NULL;
}

/* Adds a new slot while few are free, and otherwise reuses the one that has been free the longest. */
static ek_block *take_slot(void) {
  const uint32_t slot = ek_slot_count();
  if (free_count <= QUARANTINED_SLOTS && slot < MAX_SLOTS) {
    if (!pages[slot / PAGE_SLOTS]) pages[slot / PAGE_SLOTS] = calloc(PAGE_SLOTS, sizeof(ek_block));
    if (pages[slot / PAGE_SLOTS]) {
      block_in(slot)->slot = slot;
      atomic_store_explicit(&slot_count, slot + 1, memory_order_release);
      return block_in(slot);
    }
  }
  ek_block *const block = oldest_free;
  if (block) oldest_free = block->next, free_count--;
  return block;
}

static size_t bytes_of(const ek_block *block) { return block->contents.size * (block->contents.host_buffer ? 2 : 1); }

static void tell_observer(const ek_block *block, bool allocated) {
  const ek_contents *const contents = &block->contents;
  const ek_buffer *const host = contents->host_buffer;
  ek_observing.memory(allocated, contents->place, block->label->text, contents->data, contents->size);
  if (host) ek_observing.memory(allocated, host->place, block->label->text, host->data, contents->size);
}

ek_block *ek_slot_fill(const char *text, const ek_contents *contents) {
  ek_label_entry *const label = ek_label_acquire(text);
  ek_block *const block = label ? take_slot() : NULL;
  if (!block) {
    ek_label_drop(label);
    return NULL;
  }
  ek_label_drop(block->label);
  block->label = label;
  block->contents = *contents;
  block->owners = block->last_owner = 0;
  block->host_owners = contents->buffer ? 0 : EK_FOREVER_EXPOSED; /* adopted memory is known to other code */
  block->first_owners = block->holders = 0;
  if (contents->raw) ek_table_insert(&raw_blocks, &block->by_address, hash_address(contents->data));

  label->blocks++;
  label->bytes += bytes_of(block);
  if (label->bytes > label->peak_bytes) label->peak_bytes = label->bytes;
  if (ek_observing.memory) tell_observer(block, true);

  const uint64_t identity = (uint64_t)++block->generation << GENERATION_SHIFT | (uint64_t)block->slot << SLOT_SHIFT;
  atomic_store_explicit(&block->identity, identity, memory_order_release);
  return block;
}

void ek_slot_kill(ek_block *block) {
  atomic_store_explicit(&block->identity, 0, memory_order_release);
  if (block->contents.raw) ek_table_remove(&raw_blocks, &block->by_address);
  if (ek_observing.memory) tell_observer(block, false);
  block->label->blocks--;
  block->label->bytes -= bytes_of(block);
  free(block->later_owners);
  block->later_owners = NULL;
}

void ek_slot_recycle(ek_block *block) {
  if (block->generation == LAST_GENERATION) return;
  block->next = NULL;
  *(free_count++ ? &newest_free->next : &oldest_free) = block;
  newest_free = block;
}

uint64_t ek_slot_raw_owner(const void *address) {
  for (ek_link *link = ek_table_chain(&raw_blocks, hash_address(address)); link; link = link->next) {
    const ek_block *const block = EK_ITEM_OF(link, ek_block, by_address);
    if (block->contents.data == address) return block->identity | EK_FIRST_OWNER;
  }
  return 0;
}

static uint64_t *owner_word(ek_block *block, uint64_t owner) {
  return owner < 64 ? &block->first_owners : block->later_owners ? &block->later_owners[owner / 64] : NULL;
}

static bool has_owner(ek_block *block, uint64_t owner) {
  const uint64_t *const word = owner_word(block, owner);
  return word && (*word >> owner % 64 & 1);
}

/* Owner numbers are used in rotation, so that a released one stays stale for as long as possible. */
uint64_t ek_owner_add(ek_block *block, uint64_t side) {
  if (block->owners == EK_OWNER_BITS) return 0;
  uint32_t owner = block->last_owner;
  do owner = owner % (uint32_t)EK_OWNER_BITS + 1;
  while (has_owner(block, owner));

  if (!owner_word(block, owner)) block->later_owners = calloc(1, (EK_OWNER_BITS + 1) / 8);
  uint64_t *const word = owner_word(block, owner);
  if (!word) return 0;
  *word |= (uint64_t)1 << owner % 64;
  block->owners++;
  block->last_owner = owner;
  if (ek_is_pageable(block, side)) block->host_owners++;
  return side | owner;
}

void ek_owner_remove(ek_block *block, uint64_t handle) {
  *owner_word(block, handle & EK_OWNER_BITS) &= ~((uint64_t)1 << handle % 64);
  block->owners--;
  if (ek_is_pageable(block, handle)) block->host_owners--;
}

ek_block *ek_owner_find(uint64_t handle) {
  ek_block *const block = ek_slot_find(handle);
  return block && has_owner(block, handle & EK_OWNER_BITS) ? block : NULL;
}

/* The slot field of wrapped memory spells its place. */
uint64_t ek_handle_for_wrapped(ek_place place) {
  const int device = place.device ? place.device->number : 0;
  return (uint64_t)((int)place.space * EK_MAX_DEVICES + device) << SLOT_SHIFT;
}

uint64_t ek_handle_for_wrapped_private(void) { return (uint64_t)(EK_HOST * EK_MAX_DEVICES + 1) << SLOT_SHIFT; }

bool ek_handle_is_wrapped(uint64_t handle) {
  const uint64_t space = (handle >> SLOT_SHIFT) / EK_MAX_DEVICES;
  return space >= EK_HOST && space <= EK_SHARED && (handle & (EK_HOST_SIDE_BIT | EK_OWNER_BITS)) == 0;
}

bool ek_handle_lookup(ek_block_info *info, uint64_t handle) {
  const ek_block *const block = ek_slot_find(handle);
  if (block) {
    const ek_contents *const contents = &block->contents;
    const bool on_host_side = (handle & EK_HOST_SIDE_BIT) && contents->host_buffer;
    *info = (ek_block_info){.place = on_host_side ? contents->host_buffer->place : contents->place,
                            .label = block->label->text,
                            .dual = contents->dual != NULL,
                            .native = contents->native,
                            .pageable = !contents->place.device && ek_is_pageable(block, handle),
                            .exposed = contents->place.device || block->host_owners};
    return true;
  }
  if (!ek_handle_is_wrapped(handle)) return false;
  ek_place place = {.space = (ek_space)(slot_of(handle) / EK_MAX_DEVICES)};
  if (place.space != EK_HOST && !(place.device = ek_device_numbered((int)(slot_of(handle) % EK_MAX_DEVICES))))
    return false;
  *info = (ek_block_info){.place = place, .label = "wrapped memory", .wrapped = true};
  info->exposed = handle != ek_handle_for_wrapped_private();
  info->pageable = info->exposed && !place.device;
  return true;
}

ek_span ek_handle_span(uint64_t handle) {
  ek_span span = {0};
  ek_slots_lock();
  const ek_block *const block = ek_slot_find(handle);
  const ek_contents *const contents = block && block->contents.buffer ? &block->contents : NULL;
  if (contents) span = (ek_span){contents->data, contents->size};
  if (contents && contents->host_buffer && handle & EK_HOST_SIDE_BIT) span.start = contents->host_buffer->data;
  ek_slots_unlock();
  return span;
}

const char *ek_handle_last_label(uint64_t handle) {
  static _Thread_local char text[128];
  if (slot_of(handle) >= ek_slot_count()) return NULL;
  const ek_block *const block = block_in(slot_of(handle));
  ek_slots_lock();
  const bool known = block->label && block->generation == handle >> GENERATION_SHIFT;
  if (known) snprintf(text, sizeof text, "%s", block->label->text);
  ek_slots_unlock();
  return known ? text : NULL;
}

const char *ek_block_label_at(const void *address) {
  for (uint32_t slot = 0, count = ek_slot_count(); slot < count; slot++) {
    const ek_block *const block = ek_slot_at(slot);
    if (!block) continue;
    const ek_contents *const contents = &block->contents;
    const void *const host_data = contents->host_buffer ? contents->host_buffer->data : contents->data;
    if ((uintptr_t)address - (uintptr_t)contents->data < contents->size ||
        (uintptr_t)address - (uintptr_t)host_data < contents->size)
      return block->label->text;
  }
  return NULL;
}

static void guard_forks(void) { pthread_atfork(ek_slots_lock, ek_slots_unlock, ek_slots_unlock); }

void ek_slots_start(void) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once(&once, guard_forks);
}

void ek_slots_stop(void) {
  for (uint32_t slot = 0; slot < ek_slot_count(); slot++) block_in(slot)->label = NULL;
  ek_labels_free();
  ek_table_free(&raw_blocks);
}
