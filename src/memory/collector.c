/* An incremental tri-colour collector. A block is white until its mark is the current cycle's, grey while the blocks
 * that it holds are still to be visited, and then black. Whatever gains an owner or a holder is shaded, so a black
 * block never holds a white one, and what is white when marking ends is unreachable. */
#include "memory/collector.h"

#include <stdlib.h>

static enum { IDLE, MARKING, SWEEPING } phase;
static uint64_t cycle;
static uint32_t cursor;
static bool may_have_garbage; /* since this cycle began, something was left alive by its holders alone */

/* `holder` holds the block `held`, `count` times over. A hash table finds the edge between any two blocks. */
typedef struct ek_hold_edge {
  ek_link by_ends;
  struct ek_hold_edge *next, **previous; /* among the holder's */
  const ek_block *holder;
  uint64_t held;
  size_t count;
} edge;

static ek_table edges;

static ek_block *greys;
static const edge *unscanned; /* the rest of the edges of the block that is being scanned */

static ek_block *first_dead, *last_dead;

static void shade(ek_block *block) {
  if (block->mark == cycle) return;
  block->mark = cycle;
  if (phase != MARKING || block->grey || !block->holds) return;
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

/* For a block that has lost an owner or a holder. With neither left it dies. If only holders are left and it holds
 * others itself, it may be part of a cycle. */
static void reconsider(ek_block *block) {
  if (block->owners > 0) return;
  if (block->holders == 0)
    ek_collector_kill(block);
  else if (block->holds)
    may_have_garbage = true;
}

void ek_collector_disown(uint64_t handle) {
  ek_block *const block = ek_owner_find(handle);
  if (!block) return;
  ek_owner_remove(block, handle);
  reconsider(block);
}

static uint64_t hash_ends(const ek_block *holder, const ek_block *held) {
  const uint32_t slots[] = {holder->slot, held->slot};
  return ek_table_hash(0, slots, sizeof slots);
}

static edge *find_edge(const ek_block *holder, const ek_block *held) {
  for (ek_link *link = ek_table_chain(&edges, hash_ends(holder, held)); link; link = link->next) {
    edge *const found = EK_ITEM_OF(link, edge, by_ends);
    if (found->holder == holder && found->held == held->identity) return found;
  }
  return NULL;
}

static bool add_holds(ek_block *holder, ek_block *held, size_t count) {
  edge *hold = find_edge(holder, held);
  if (!hold) {
    if (!(hold = malloc(sizeof *hold))) return false;
    *hold = (edge){.next = holder->holds, .previous = &holder->holds, .holder = holder, .held = held->identity};
    if (hold->next) hold->next->previous = &hold->next;
    holder->holds = hold;
    ek_table_insert(&edges, &hold->by_ends, hash_ends(holder, held));
    held->holders++;
  }
  hold->count += count;
  shade(held);
  return true;
}

static void remove_edge(edge *hold) {
  ek_block *const held = ek_slot_find(hold->held);
  if (unscanned == hold) unscanned = hold->next;
  *hold->previous = hold->next;
  if (hold->next) hold->next->previous = hold->previous;
  ek_table_remove(&edges, &hold->by_ends);
  free(hold);
  if (!held) return;
  held->holders--;
  reconsider(held);
}

bool ek_collector_hold(ek_block *holder, ek_block *held) { return add_holds(holder, held, 1); }

bool ek_collector_unhold(ek_block *holder, ek_block *held) {
  edge *const hold = find_edge(holder, held);
  if (!hold) return false;
  if (--hold->count == 0) remove_edge(hold);
  return true;
}

bool ek_collector_copy_holds(ek_block *to, const ek_block *from) {
  const edge *hold = from->holds;
  while (hold && hold->next) hold = hold->next;

  /* Oldest first, so that the copies are released in the same order. */
  for (; hold; hold = hold == from->holds ? NULL : EK_ITEM_OF(hold->previous, edge, next)) {
    ek_block *const held = ek_slot_find(hold->held);
    if (held && !add_holds(to, held, hold->count)) return false;
  }
  return true;
}

/* One step of marking: follows an edge, starts on a grey block, or looks at the next slot for a root. */
static void mark_one(void) {
  if (unscanned) {
    ek_block *const held = ek_slot_find(unscanned->held);
    unscanned = unscanned->next;
    if (held) shade(held);
  } else if (greys) {
    unscanned = greys->holds;
    greys->grey = false;
    greys = greys->next_grey;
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

/* One step of freeing the oldest dead block: drops one of its holds, or if none is left the block itself. */
static ek_status free_one(void) {
  ek_block *const block = first_dead;
  if (block->holds) {
    remove_edge(block->holds);
    return EK_OK;
  }
  const ek_contents contents = block->contents;
  first_dead = block->next;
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

void ek_collector_stop(void) { ek_table_free(&edges); }
