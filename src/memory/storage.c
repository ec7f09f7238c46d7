/* A buffer is reused only when no queued work can see the change, and is never freed with the lock held. The cache of
 * each space is within the limit whenever the lock is free. */
#include "memory/storage.h"

#include "base/arithmetic.h"
#include "base/settings.h"
#include "memory/host.h"
#include "runtime/checker.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

/* An allocation waits for the queues rather than let released buffers accumulate past either of these. */
enum { BACKLOG_BUFFERS = 256, BACKLOG_BYTES = 64 << 20 };

/* Under the checker a buffer without a key is never reused. The cache is then a quarantine, which keeps this many
 * released addresses from being given out again. */
enum { QUARANTINED_BUFFERS = 1024 };

enum { SPACES = EK_SHARED + 1 };

typedef struct buffer_list {
  ek_buffer *oldest, *newest;
  size_t count, bytes;
} buffer_list;

typedef struct space_state {
  buffer_list waiting, cached;
  size_t live, peak;
} space_state;

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static space_state spaces[SPACES];
static ek_table reusable; /* the waiting and cached buffers that may be reused */
static buffer_list to_free;
static size_t limit, host_capacity;

static void append(buffer_list *list, ek_buffer *buffer) {
  buffer->older = list->newest;
  buffer->newer = NULL;
  *(list->newest ? &list->newest->newer : &list->oldest) = buffer;
  list->newest = buffer;
  list->count++;
  list->bytes += buffer->capacity;
}

static void detach(buffer_list *list, ek_buffer *buffer) {
  *(buffer->older ? &buffer->older->newer : &list->oldest) = buffer->newer;
  *(buffer->newer ? &buffer->newer->older : &list->newest) = buffer->older;
  list->count--;
  list->bytes -= buffer->capacity;
}

static void destroy(ek_buffer *buffer) {
  ek_device *const device = buffer->place.device;
  if (buffer->data && device) device->backend->deallocate(device, buffer->place.space, buffer->data, buffer->capacity);
  if (buffer->data && !device) ek_host_deallocate(buffer->data, buffer->capacity);
  free(buffer->key);
  free(buffer);
}

static void lock(void) { pthread_mutex_lock(&mutex); }

/* Also frees the buffers that were evicted under the lock. That can take milliseconds, so it is done outside it. */
static void unlock(void) {
  ek_buffer *buffer = to_free.oldest;
  to_free = (buffer_list){0};
  pthread_mutex_unlock(&mutex);
  for (ek_buffer *next; buffer; buffer = next) {
    next = buffer->newer;
    destroy(buffer);
  }
}

/* Sizes within 1/64 of each other share a capacity, so that they can share buffers. */
static size_t capacity_for(size_t size) {
  size_t step = 64;
  while (step * 128 <= size && step < 2 << 20) step *= 2;
  return size ? ek_round_up(size, step) : step;
}

static uint64_t hash_of(ek_place place, size_t capacity, const char *key) {
  const uint64_t hash = ek_table_hash((uintptr_t)place.device + place.space, &capacity, sizeof capacity);
  return key ? ek_table_hash(hash, key, strlen(key)) : hash;
}

/* A cached buffer of this kind, or else the one that has waited longest. */
static ek_buffer *find_reusable(ek_place place, size_t capacity, bool small_pages, const char *key) {
  ek_buffer *best = NULL;
  for (ek_link *link = ek_table_chain(&reusable, hash_of(place, capacity, key)); link; link = link->next) {
    ek_buffer *const buffer = EK_ITEM_OF(link, ek_buffer, link);
    if (buffer->capacity != capacity || buffer->place.space != place.space || buffer->place.device != place.device)
      continue;
    if (buffer->small_pages != small_pages) continue;
    if (key && buffer->key ? strcmp(key, buffer->key) != 0 : key != buffer->key) continue;
    if (!buffer->waiting) return buffer;
    if (!best || buffer->released < best->released) best = buffer;
  }
  return best;
}

static void unlist(ek_buffer *buffer) {
  space_state *const space = &spaces[buffer->place.space];
  detach(buffer->waiting ? &space->waiting : &space->cached, buffer);
  if (!buffer->no_cache) ek_table_remove(&reusable, &buffer->link);
}

static void evict(ek_buffer *buffer) {
  unlist(buffer);
  append(&to_free, buffer);
}

static void enforce_limit(space_state *space) {
  while (space->cached.bytes > limit || (ek_checking && space->cached.count > QUARANTINED_BUFFERS))
    evict(space->cached.oldest);
}

static void end_wait(space_state *space, ek_buffer *buffer) {
  if (!buffer->place.device) ek_host_poison(buffer->data, 0, buffer->capacity);
  if (buffer->no_cache || buffer->capacity > limit) {
    evict(buffer);
  } else {
    detach(&space->waiting, buffer);
    buffer->waiting = false;
    append(&space->cached, buffer);
    enforce_limit(space);
  }
}

/* Pageable memory waits only for work that a host queue holds, because no other uses it after its call has returned. */
static bool is_idle(const ek_buffer *buffer, const ek_exec *ignored) {
  return (buffer->place.device ? ek_queues_passed : ek_held_work_passed)(buffer->released, ignored);
}

/* Moves the waiting buffers that the queues have finished with to the cache. */
static void reclaim_idle(space_state *space) {
  for (ek_buffer *buffer; (buffer = space->waiting.oldest) && is_idle(buffer, NULL);) end_wait(space, buffer);
}

ek_status ek_storage_wait(void) {
  ek_held_work_run(NULL);
  if (ek_queues_passed(ek_queues_now(), NULL)) return EK_OK;
  ek_recording_pause();
  const ek_status status = ek_device_queues_wait();
  ek_recording_resume();
  return status;
}

static void count_live(ek_buffer *buffer, size_t size) {
  space_state *const space = &spaces[buffer->place.space];
  buffer->size = size;
  space->live += size;
  if (space->live > space->peak) space->peak = space->live;
}

/* Takes a cached buffer, or a waiting one that the queue can safely use next; or returns NULL. Sets *must_wait if the
 * caller should wait for the queues and try again before it takes new memory. */
static ek_buffer *reuse(bool *must_wait, const ek_buffer_request *request) {
  const ek_place place = request->place;
  space_state *const space = &spaces[place.space];
  ek_buffer *buffer = NULL;

  lock();
  if (space->waiting.count > BACKLOG_BUFFERS) reclaim_idle(space);
  *must_wait = space->waiting.count > BACKLOG_BUFFERS;
  if (!*must_wait && !request->no_cache && (request->key || !ek_checking))
    buffer = find_reusable(place, capacity_for(request->size), request->small_pages, request->key);
  if (buffer && buffer->waiting && !is_idle(buffer, request->in_order_on)) {
    *must_wait = request->key != NULL;
    buffer = NULL;
  }
  if (buffer) {
    unlist(buffer);
    buffer->busy = buffer->waiting && request->in_order_on && (place.device || !is_idle(buffer, NULL));
    buffer->revived = request->key != NULL;
    count_live(buffer, request->size);
  } else {
    reclaim_idle(space);
    *must_wait |= space->waiting.bytes > BACKLOG_BYTES;
  }
  unlock();
  return buffer;
}

static bool in_host_memory(ek_place place) { return place.space == EK_HOST || place.space == EK_PINNED; }

bool ek_storage_could_fit(ek_place place, size_t size) {
  return size <= (in_host_memory(place) ? host_capacity : (size_t)1 << 44);
}

static size_t held_on_host(void) {
  lock();
  const space_state *const host = &spaces[EK_HOST], *const pinned = &spaces[EK_PINNED];
  const size_t bytes = host->live + host->cached.bytes + host->waiting.bytes + pinned->live + pinned->cached.bytes +
                       pinned->waiting.bytes;
  unlock();
  return bytes;
}

static ek_buffer *create(const ek_buffer_request *request) {
  const ek_place place = request->place;
  const size_t capacity = capacity_for(request->size);
  if (in_host_memory(place) && held_on_host() + capacity > host_capacity) return NULL;

  ek_buffer *const buffer = malloc(sizeof *buffer);
  if (!buffer) return NULL;
  *buffer = (ek_buffer){
      .place = place, .capacity = capacity, .no_cache = request->no_cache, .small_pages = request->small_pages};
  if (!request->key || (buffer->key = strdup(request->key)))
    buffer->data = place.device ? place.device->backend->allocate(place.device, place.space, capacity)
                                : ek_host_allocate(capacity, request->small_pages);
  if (!buffer->data) {
    destroy(buffer);
    return NULL;
  }
  lock();
  count_live(buffer, request->size);
  unlock();
  return buffer;
}

ek_status ek_buffer_acquire(ek_buffer **buffer, const ek_buffer_request *request) {
  bool must_wait;
  ek_buffer *taken = reuse(&must_wait, request);
  if (must_wait) {
    const ek_status status = ek_storage_wait();
    if (status != EK_OK) return status;
    taken = reuse(&must_wait, request);
  }
  if (!taken) taken = create(request);
  if (!taken) return EK_ERROR_MEMORY;
  if (!taken->place.device) ek_host_poison(taken->data, taken->busy ? taken->capacity : taken->size, taken->capacity);
  *buffer = taken;
  return EK_OK;
}

/* A key names the buffer that was last released under it, so an earlier one loses the key. */
static void take_over_key(const ek_buffer *buffer) {
  ek_buffer *const earlier = find_reusable(buffer->place, buffer->capacity, buffer->small_pages, buffer->key);
  if (!earlier) return;
  ek_table_remove(&reusable, &earlier->link);
  free(earlier->key);
  earlier->key = NULL;
  ek_table_insert(&reusable, &earlier->link, hash_of(earlier->place, earlier->capacity, NULL));
}

void ek_buffer_release(ek_buffer *buffer) {
  space_state *const space = &spaces[buffer->place.space];
  EK_TELL_CHECKER(released, buffer->data, buffer->key != NULL);
  lock();
  space->live -= buffer->size;
  buffer->waiting = true;
  buffer->released = ek_queues_now();
  append(&space->waiting, buffer);
  if (buffer->key) take_over_key(buffer);
  if (!buffer->no_cache)
    ek_table_insert(&reusable, &buffer->link, hash_of(buffer->place, buffer->capacity, buffer->key));

  /* Asking a device's queues takes microseconds, so ask only if the answer could free memory. */
  if (!buffer->place.device || buffer->no_cache || space->waiting.bytes + space->cached.bytes > limit)
    reclaim_idle(space);
  unlock();
}

void ek_buffer_discard(ek_buffer *buffer) {
  free(buffer->key);
  buffer->key = NULL;
  ek_buffer_release(buffer);
}

size_t ek_storage_trim(size_t most) {
  size_t freed = 0;
  lock();
  for (space_state *space = spaces; space < spaces + SPACES; space++) {
    reclaim_idle(space);
    for (; freed < most && space->cached.oldest; freed++) evict(space->cached.oldest);
  }
  unlock();
  return freed;
}

void ek_storage_set_limit(size_t bytes) {
  lock();
  limit = bytes;
  for (space_state *space = spaces; space < spaces + SPACES; space++) enforce_limit(space);
  unlock();
}

ek_memory_usage ek_storage_usage(ek_space which) {
  space_state *const space = &spaces[which];
  lock();
  reclaim_idle(space);
  const ek_memory_usage usage = {.live = space->live,
                                 .peak = space->peak,
                                 .waiting = space->waiting.bytes,
                                 .cached = space->cached.bytes,
                                 .cache_limit = limit};
  unlock();
  return usage;
}

static void guard_forks(void) { pthread_atfork(lock, unlock, unlock); }

void ek_storage_start(void) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once(&once, guard_forks);
  limit = (size_t)ek_config.block_cache;
  host_capacity = ek_host_capacity();
}

void ek_storage_stop(void) {
  lock();
  for (space_state *space = spaces; space < spaces + SPACES; space++) {
    while (space->waiting.oldest) evict(space->waiting.oldest);
    while (space->cached.oldest) evict(space->cached.oldest);
    *space = (space_state){0};
  }
  ek_table_free(&reusable);
  unlock();
}
