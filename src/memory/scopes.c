/* A scope is a list of the owners that its thread made while it was innermost. An owner leaves the list when it is
 * released. A hash table finds any owner's entry, so every operation but ek_scope_end takes constant time. */
#include "memory/scopes.h"

#include "base/error.h"
#include "memory/collector.h"
#include "memory/report.h"

#include <stdlib.h>

typedef struct entry {
  ek_link by_owner;
  struct entry *older, *newer; /* a circular list, through the scope's sentinel */
  uint64_t owner;
} entry;

typedef struct scope {
  ek_link by_address;
  struct scope *outer; /* on the same thread */
  entry sentinel;
} scope;

static ek_table entries, scopes; /* of all threads */
static entry *reserved;

/* ek_finalize frees every thread's scopes. It starts a new epoch, in which a thread's old pointer does not count. */
static uint64_t epoch;

static scope **innermost(void) {
  static _Thread_local scope *open;
  static _Thread_local uint64_t opened_in;
  if (opened_in != epoch) open = NULL, opened_in = epoch;
  return &open;
}

/* Both sides of a dual view have one owner. */
static uint64_t without_side(uint64_t owner) { return owner & ~EK_HOST_SIDE_BIT; }
static uint64_t hash_word(uint64_t word) { return ek_table_hash(0, &word, sizeof word); }

static entry *find_entry(uint64_t owner) {
  if (!entries.count) return NULL;
  for (ek_link *link = ek_table_chain(&entries, hash_word(without_side(owner))); link; link = link->next) {
    entry *const found = EK_ITEM_OF(link, entry, by_owner);
    if (without_side(found->owner) == without_side(owner)) return found;
  }
  return NULL;
}

static void index_entry(entry *item, uint64_t owner) {
  item->owner = owner;
  ek_table_insert(&entries, &item->by_owner, hash_word(without_side(owner)));
}

static void remove_entry(entry *item) {
  ek_table_remove(&entries, &item->by_owner);
  item->older->newer = item->newer;
  item->newer->older = item->older;
  if (reserved)
    free(item);
  else
    reserved = item;
}

bool ek_scope_reserve(void) { return !*innermost() || reserved || (reserved = malloc(sizeof *reserved)); }

void ek_scope_add(uint64_t owner) {
  scope *const open = *innermost();
  if (!open) return;
  entry *const item = reserved;
  reserved = NULL;
  item->older = open->sentinel.older;
  item->newer = &open->sentinel;
  item->older->newer = open->sentinel.older = item;
  index_entry(item, owner);
}

void ek_scope_forget(uint64_t owner) {
  entry *const item = find_entry(owner);
  if (item) remove_entry(item);
}

void ek_scope_replace(uint64_t successor, uint64_t predecessor) {
  ek_slots_lock();
  ek_scope_forget(successor);
  entry *const inherited = find_entry(predecessor);
  if (inherited) {
    ek_table_remove(&entries, &inherited->by_owner);
    index_entry(inherited, successor);
  }
  ek_slots_unlock();
}

ek_status ek_scope_keep_(uint64_t handle) {
  ek_slots_lock();
  const bool owns = ek_owner_find(handle) != NULL;
  if (owns) ek_scope_forget(handle);
  ek_slots_unlock();
  return owns ? EK_OK : ek_error_raise(ek_handle_refuse("ek_scope_keep", handle));
}

ek_status ek_scope_begin(void) {
  const ek_status status = ek_require_init("ek_scope_begin");
  if (status != EK_OK) return ek_error_raise(status);
  scope *const opened = malloc(sizeof *opened);
  if (!opened) return ek_fail(EK_ERROR_MEMORY, "ek_scope_begin: the host is out of memory.");
  ek_slots_lock();
  *opened = (scope){.outer = *innermost(), .sentinel = {.older = &opened->sentinel, .newer = &opened->sentinel}};
  ek_table_insert(&scopes, &opened->by_address, hash_word((uintptr_t)opened));
  *innermost() = opened;
  ek_slots_unlock();
  return EK_OK;
}

/* Releases the scope's owners, newest first, and frees it. */
static void close_scope(scope *closed) {
  for (entry *item = closed->sentinel.older, *older; item != &closed->sentinel; item = older) {
    older = item->older;
    ek_collector_disown(item->owner);
    remove_entry(item);
  }
  ek_table_remove(&scopes, &closed->by_address);
  free(closed);
}

static ek_status end_innermost(void) {
  scope *const open = *innermost();
  if (!open)
    return ek_error_set(EK_ERROR_STATE, "ek_scope_end: this thread has no open scope. Each end needs an ek_scope_begin "
                                        "on the same thread.");
  *innermost() = open->outer;
  close_scope(open);
  return ek_collector_work(&(size_t){SIZE_MAX}, EK_FREE_DEAD);
}

ek_status ek_scope_end(void) {
  ek_status status = ek_require_init("ek_scope_end");
  if (status != EK_OK) return ek_error_raise(status);
  ek_slots_lock();
  status = end_innermost();
  ek_slots_unlock();
  return ek_error_raise(status);
}

void ek_scopes_free(void) {
  for (size_t bucket = 0; bucket <= scopes.mask; bucket++)
    for (ek_link *link; (link = ek_table_chain(&scopes, bucket));) close_scope(EK_ITEM_OF(link, scope, by_address));
  ek_table_free(&scopes);
  ek_table_free(&entries);
  free(reserved);
  reserved = NULL;
  epoch++;
}
