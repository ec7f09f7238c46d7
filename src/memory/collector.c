/* An incremental tri-colour collector. A block is white until its mark is the current cycle's, grey while the blocks
 * that it holds are still to be visited, and then black. Whatever gains an owner or a holder is shaded, so a black
 * block never holds a white one, and what is white when marking ends is unreachable. */
#include "memory/collector.h"

#include <stdlib.h>

static enum { IDLE, MARKING, SWEEPING } phase;
static uint64_t cycle;
static uint32_t cursor;
static bool may_have_garbage; /* since this cycle began, something was left alive by its holders alone */

static ek_block *greys, *scanning;
static size_t unscanned; /* holds are scanned from the last, because removing one moves the last into its place */

static ek_block *first_dead, *last_dead;

static void shade(ek_block *block) {
  if (block->mark == cycle) return;
  block->mark = cycle;
  if (phase != MARKING || block->grey || block->held_count == 0) return;
  block->grey = true;
  block->next_grey = greys;
  greys = block;
}

ek_block *ek_collector_find(uint64_t handle) {
  ek_block *const block = ek_slot_find(handle);
  return block && phase == SWEEPING && block->mark != cycle ? NULL : block;
}

void ek_collector_kill(ek_block *block) {
  ek_slot_kill(block);
  block->next = NULL;
  *(first_dead ? &last_dead->next : &first_dead) = block;
  last_dead = block;
}

void ek_collector_owned(ek_block *block) { shade(block); }

/* For a block that has lost an owner or a holder. */
static void reconsider(ek_block *block) {
  if (block->owners > 0) return;
  if (block->holders == 0)
    ek_collector_kill(block);
  else if (block->held_count > 0)
    may_have_garbage = true;
}

void ek_collector_disown(uint64_t handle) {
  ek_block *const block = ek_owner_find(handle);
  if (!block) return;
  ek_owner_remove(block, handle);
  reconsider(block);
}

bool ek_collector_hold(ek_block *holder, ek_block *held) {
  if (holder->held_count == holder->held_capacity) {
    const size_t capacity = holder->held_capacity ? 2 * holder->held_capacity : 4;
    uint64_t *const grown = realloc(holder->held, capacity * sizeof *grown);
    if (!grown) return false;
    holder->held = grown;
    holder->held_capacity = capacity;
  }
  holder->held[holder->held_count++] = held->identity;
  held->holders++;
  shade(held);
  return true;
}

static void remove_hold(ek_block *holder, size_t index) {
  ek_block *const held = ek_slot_find(holder->held[index]);
  holder->held[index] = holder->held[--holder->held_count];
  if (!held) return;
  held->holders--;
  reconsider(held);
}

bool ek_collector_unhold(ek_block *holder, ek_block *held) {
  for (size_t index = holder->held_count; index-- > 0;)
    if (holder->held[index] == held->identity) {
      remove_hold(holder, index);
      return true;
    }
  return false;
}

static void mark_one(void) {
  if (scanning && unscanned > scanning->held_count) unscanned = scanning->held_count;
  if (scanning && unscanned > 0) {
    ek_block *const held = ek_slot_find(scanning->held[--unscanned]);
    if (held) shade(held);
  } else if (greys) {
    scanning = greys;
    greys = scanning->next_grey;
    scanning->grey = false;
    unscanned = scanning->held_count;
  } else if (cursor < ek_slot_count()) {
    ek_block *const block = ek_slot_at(cursor++);
    if (block && block->owners > 0) shade(block);
  } else {
    phase = SWEEPING;
    cursor = 0;
  }
}

static void sweep_one(void) {
  if (cursor == ek_slot_count()) {
    phase = IDLE;
    return;
  }
  ek_block *const block = ek_slot_at(cursor++);
  if (block && block->mark != cycle) ek_collector_kill(block);
}

/* Runs with no lock held, so a finalizer may call anything. */
static ek_status dispose(const ek_contents *contents) {
  const ek_status status = contents->finalizer && contents->place.device ? ek_storage_wait() : EK_OK;
  if (contents->finalizer) contents->finalizer(contents->context);
  if (contents->buffer) ek_buffer_release(contents->buffer);
  if (contents->host_buffer) ek_buffer_release(contents->host_buffer);
  ek_dual_destroy(contents->dual);
  return status;
}

static ek_status free_one(void) {
  ek_block *const block = first_dead;
  if (block->held_count > 0) {
    remove_hold(block, block->held_count - 1);
    return EK_OK;
  }
  const ek_contents contents = block->contents;
  first_dead = block->next;
  free(block->held);
  block->held = NULL;
  block->held_capacity = 0;
  ek_slot_recycle(block);

  ek_slots_unlock();
  const ek_status status = dispose(&contents);
  ek_slots_lock();
  return status;
}

ek_status ek_collector_work(size_t *budget, ek_collector_goal goal) {
  ek_status status = EK_OK;
  for (; *budget > 0; --*budget) {
    if (first_dead) {
      const ek_status freed = free_one();
      if (freed != EK_OK) status = freed;
    } else if (goal == EK_FREE_DEAD || (phase == IDLE && !may_have_garbage)) {
      break;
    } else if (phase == IDLE) {
      phase = MARKING;
      cycle++;
      cursor = 0;
      may_have_garbage = false;
    } else if (phase == MARKING) {
      mark_one();
    } else {
      sweep_one();
    }
  }
  return status;
}
