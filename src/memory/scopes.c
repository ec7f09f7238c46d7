/* A scope lists the owners made on its thread while it was innermost. Those released by hand stay listed, harmlessly,
 * until the list is full, so its length follows the number that are still live. */
#include "memory/scopes.h"

#include "base/error.h"
#include "memory/collector.h"
#include "memory/report.h"

#include <stdlib.h>

typedef struct scope {
  struct scope *next; /* the one opened before it, on any thread */
  uint64_t thread;
  uint64_t *owners;
  size_t count, capacity;
} scope;

static scope *scopes;

/* Unlike a pthread_t, never that of a thread that has ended. */
static uint64_t this_thread(void) {
  static uint64_t threads;
  static _Thread_local uint64_t number;
  return number ? number : (number = ++threads);
}

static scope **innermost(void) {
  scope **link = &scopes;
  while (*link && (*link)->thread != this_thread()) link = &(*link)->next;
  return link;
}

static void close_scope(scope **link) {
  scope *const closed = *link;
  *link = closed->next;
  free(closed->owners);
  free(closed);
}

bool ek_scope_reserve(void) {
  scope *const open = *innermost();
  if (!open || open->count < open->capacity) return true;

  size_t live = 0;
  for (size_t i = 0; i < open->count; i++)
    if (ek_owner_find(open->owners[i])) open->owners[live++] = open->owners[i];
  open->count = live;
  if (2 * live < open->capacity) return true;

  const size_t capacity = open->capacity ? 2 * open->capacity : 16;
  uint64_t *const grown = realloc(open->owners, capacity * sizeof *grown);
  if (!grown) return false;
  open->owners = grown;
  open->capacity = capacity;
  return true;
}

void ek_scope_add(uint64_t owner) {
  scope *const open = *innermost();
  if (open) open->owners[open->count++] = owner & ~EK_HOST_SIDE_BIT;
}

/* Where a scope of any thread lists this owner, or NULL. */
static uint64_t *entry_of(uint64_t owner) {
  for (scope *open = scopes; open; open = open->next)
    for (size_t i = open->count; i-- > 0;)
      if (open->owners[i] == (owner & ~EK_HOST_SIDE_BIT)) return &open->owners[i];
  return NULL;
}

void ek_scope_replace(uint64_t successor, uint64_t predecessor) {
  ek_slots_lock();
  uint64_t *const listed = entry_of(successor), *const inherited = predecessor ? entry_of(predecessor) : NULL;
  if (listed) *listed = 0;
  if (inherited) *inherited = successor & ~EK_HOST_SIDE_BIT;
  ek_slots_unlock();
}

ek_status ek_scope_keep_(uint64_t handle) {
  ek_slots_lock();
  const bool owns = ek_owner_find(handle) != NULL;
  ek_slots_unlock();
  if (!owns) return ek_error_raise(ek_handle_refuse("ek_scope_keep", handle));
  ek_scope_replace(handle, 0);
  return EK_OK;
}

ek_status ek_scope_begin(void) {
  const ek_status status = ek_require_init("ek_scope_begin");
  if (status != EK_OK) return ek_error_raise(status);
  scope *const opened = malloc(sizeof *opened);
  if (!opened) return ek_fail(EK_ERROR_MEMORY, "ek_scope_begin: the host is out of memory.");
  ek_slots_lock();
  *opened = (scope){.next = scopes, .thread = this_thread()};
  scopes = opened;
  ek_slots_unlock();
  return EK_OK;
}

static ek_status end_innermost(void) {
  scope **const link = innermost();
  if (!*link)
    return ek_error_set(EK_ERROR_STATE, "ek_scope_end: this thread has no open scope. Each end needs an ek_scope_begin "
                                        "on the same thread.");
  for (size_t i = (*link)->count; i-- > 0;) ek_collector_disown((*link)->owners[i]);
  close_scope(link);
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
  while (scopes) close_scope(&scopes);
}
