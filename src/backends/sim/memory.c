/* Each device has an arena for each space. Its EK_DEVICE arena is guarded by a protection key where the processor has
 * them, which a thread switches in a few cycles, and otherwise by mprotect. */
#include "backends/sim/memory.h"

#include "backends/sim/arena.h"
#include "base/error.h"
#include "runtime/checker.h"

#include <pthread.h>
#include <sys/mman.h>
#include <unistd.h>

enum { SPACES = EK_SIM_ARENAS / EK_SIM_DEVICES, NO_KEY = -1 };
static const ek_space spaces[SPACES] = {EK_DEVICE, EK_PINNED, EK_SHARED};
static const size_t most_capacity = (size_t)80 << 30;

typedef struct memory {
  ek_sim_arena arenas[SPACES];
  int key;
  int visitors; /* threads that reach it, when there is no key */
} memory;

static memory memories[EK_SIM_DEVICES];
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static _Thread_local unsigned reached;

#ifndef PKEY_DISABLE_ACCESS /* a C library without protection keys */
#define pkey_alloc(...) NO_KEY
#define pkey_free(...) 0
#define pkey_set(...) 0
#define pkey_mprotect(...) (-1)
#endif

/* Guards all that is now mapped of the device's own memory. Call it with the lock held. */
static bool protect(const memory *device) {
  const ek_sim_arena *const own = &device->arenas[0];
  if (!own->mapped) return true;
  if (device->key != NO_KEY) return !pkey_mprotect(own->base, own->mapped, PROT_READ | PROT_WRITE, device->key);
  return !mprotect(own->base, own->mapped, device->visitors ? PROT_READ | PROT_WRITE : PROT_NONE);
}

static void admit(memory *device, bool admitted) {
  if (device->key != NO_KEY) {
    (void)pkey_set(device->key, admitted ? 0 : PKEY_DISABLE_ACCESS);
    return;
  }
  pthread_mutex_lock(&lock);
  const bool changes = admitted ? !device->visitors++ : !--device->visitors;
  const bool failed = changes && !protect(device);
  pthread_mutex_unlock(&lock);
  if (failed) ek_error_fatal(EK_ERROR_DEVICE, "sim cannot change the protection of its memory.");
}

void ek_sim_reach(unsigned devices) {
  for (int d = 0; d < EK_SIM_DEVICES; d++)
    if ((reached ^ devices) >> d & 1) admit(&memories[d], devices >> d & 1);
  reached = devices;
}

ek_status ek_sim_memory_start(void) {
  const size_t installed = (size_t)sysconf(_SC_PHYS_PAGES) * (size_t)sysconf(_SC_PAGESIZE);
  const size_t capacity = installed < most_capacity ? installed : most_capacity;
  bool ready = true;
  for (memory *device = memories; device < memories + EK_SIM_DEVICES; device++) {
    device->key = pkey_alloc(0, PKEY_DISABLE_ACCESS);
    for (int s = 0; s < SPACES; s++)
      ready = ready && ek_sim_arena_open(&device->arenas[s], capacity, ek_checking ? EK_BLOCK_MARGIN : 0);
    ready = ready && protect(device);
  }
  if (ready) return EK_OK;
  ek_sim_memory_stop();
  return ek_error_set(EK_ERROR_UNAVAILABLE, "sim cannot set up its memory. Raise ulimit -v.");
}

void ek_sim_memory_stop(void) {
  for (memory *device = memories; device < memories + EK_SIM_DEVICES; device++) {
    for (int s = 0; s < SPACES; s++) ek_sim_arena_close(&device->arenas[s]);
    if (device->key != NO_KEY) (void)pkey_free(device->key);
  }
}

static ek_sim_arena *arena_of(const ek_device *device, ek_space space) {
  int s = 0;
  while (s < SPACES - 1 && spaces[s] != space) s++;
  return &memories[device->ordinal].arenas[s];
}

void *ek_sim_allocate(ek_device *device, ek_space space, size_t size) {
  pthread_mutex_lock(&lock);
  ek_sim_arena *const arena = arena_of(device, space);
  const size_t mapped = arena->mapped;
  void *data = ek_sim_arena_take(arena, size);
  if (space == EK_DEVICE && arena->mapped != mapped && !protect(&memories[device->ordinal])) {
    ek_sim_arena_give(arena, data, size);
    data = NULL;
  }
  pthread_mutex_unlock(&lock);
  return data;
}

void ek_sim_deallocate(ek_device *device, ek_space space, void *data, size_t size) {
  pthread_mutex_lock(&lock);
  ek_sim_arena_give(arena_of(device, space), data, size);
  pthread_mutex_unlock(&lock);
}

ek_space ek_sim_locate(const void *address, int *ordinal) {
  for (int d = 0; d < EK_SIM_DEVICES; d++)
    for (int s = 0; s < SPACES; s++)
      if (ek_sim_arena_holds(&memories[d].arenas[s], address)) {
        *ordinal = d;
        return spaces[s];
      }
  return EK_HOST;
}

ek_span ek_sim_arena_span(int number) {
  const ek_sim_arena *const arena = &memories[number / SPACES].arenas[number % SPACES];
  return (ek_span){arena->base, arena->size};
}

size_t ek_sim_capacity(int ordinal) { return memories[ordinal].arenas[0].size; }

bool ek_sim_protects_each_thread(int ordinal) { return memories[ordinal].key != NO_KEY; }
