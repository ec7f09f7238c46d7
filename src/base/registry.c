/* Slots never move and are never freed, and a slot's handle is published after its object. That is all that a lookup
 * without the lock relies on. */
#include "base/registry.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdint.h>
#include <stdlib.h>

/* A handle is a serial number above a slot's number. Its low bits are zero, as a pointer's would be. */
enum { SLOT_SHIFT = 4, SERIAL_SHIFT = 28, MOST_SLOTS = 1 << (SERIAL_SHIFT - SLOT_SHIFT), PAGE_SLOTS = 4096 };

typedef struct slot {
  _Atomic uintptr_t handle; /* 0 while it is free */
  void *object;
  uint32_t next_free; /* a slot's number plus one, or 0 */
} slot;

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static slot first_page[PAGE_SLOTS];
static _Atomic(slot *) later_pages[MOST_SLOTS / PAGE_SLOTS];
static uint32_t used, first_free;
static uintptr_t serial;

static void lock(void) { pthread_mutex_lock(&mutex); }
static void unlock(void) { pthread_mutex_unlock(&mutex); }
__attribute__((constructor)) static void guard_fork(void) { pthread_atfork(lock, unlock, unlock); }

static uint32_t number_of(const void *handle) { return (uint32_t)((uintptr_t)handle >> SLOT_SHIFT) % MOST_SLOTS; }

/* NULL if its page does not exist. */
static slot *slot_at(uint32_t number) {
  slot *const page = number < PAGE_SLOTS ? first_page : later_pages[number / PAGE_SLOTS];
  return page ? &page[number % PAGE_SLOTS] : NULL;
}

void *ek_registry_add(void *object) {
  uintptr_t handle = 0;
  lock();
  const uint32_t number = first_free ? first_free - 1 : used;
  if (number < MOST_SLOTS && !slot_at(number)) later_pages[number / PAGE_SLOTS] = calloc(PAGE_SLOTS, sizeof(slot));
  slot *const taken = number < MOST_SLOTS ? slot_at(number) : NULL;
  if (taken) {
    used += !first_free;
    first_free = taken->next_free;
    serial = serial % (UINTPTR_MAX >> SERIAL_SHIFT) + 1;
    taken->object = object;
    taken->handle = handle = serial << SERIAL_SHIFT | (uintptr_t)number << SLOT_SHIFT;
  }
  unlock();
  return (void *)handle;
}

void *ek_registry_find(const void *handle) {
  const slot *const found = handle ? slot_at(number_of(handle)) : NULL;
  return found && found->handle == (uintptr_t)handle ? found->object : NULL;
}

void *ek_registry_remove(const void *handle) {
  lock();
  void *const object = ek_registry_find(handle);
  if (object) {
    slot *const freed = slot_at(number_of(handle));
    freed->handle = 0;
    freed->next_free = first_free;
    first_free = number_of(handle) + 1;
  }
  unlock();
  return object;
}
