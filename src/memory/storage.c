/* A piece is reused only when no queued work can see the change, and is never freed with the lock held. The cache of
 * each space is within the limit whenever the lock is free. */
#include "memory/storage.h"

#include "base/arithmetic.h"
#include "base/settings.h"
#include "memory/host.h"
#include "runtime/backend.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

/* An allocation waits for the queues rather than let released pieces pile up past either of these. */
enum { BACKLOG_PIECES = 256, BACKLOG_BYTES = 64 << 20 };

enum { SPACES = EK_SHARED + 1 };

typedef struct piece_list {
  ek_piece *oldest, *newest;
  size_t count, bytes;
} piece_list;

typedef struct space_state {
  piece_list waiting, cached;
  size_t live, peak;
} space_state;

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static space_state spaces[SPACES];
static ek_table spare; /* the waiting and cached pieces that may be reused */
static piece_list doomed;
static size_t limit, host_capacity;

static void append(piece_list *list, ek_piece *piece) {
  piece->older = list->newest;
  piece->newer = NULL;
  *(list->newest ? &list->newest->newer : &list->oldest) = piece;
  list->newest = piece;
  list->count++;
  list->bytes += piece->capacity;
}

static void detach(piece_list *list, ek_piece *piece) {
  *(piece->older ? &piece->older->newer : &list->oldest) = piece->newer;
  *(piece->newer ? &piece->newer->older : &list->newest) = piece->older;
  list->count--;
  list->bytes -= piece->capacity;
}

static void destroy(ek_piece *piece) {
  ek_device *const device = piece->place.device;
  if (piece->data && device) device->backend->deallocate(device, piece->place.space, piece->data, piece->capacity);
  if (piece->data && !device) ek_host_deallocate(piece->data, piece->capacity);
  free(piece->key);
  free(piece);
}

static void lock(void) { pthread_mutex_lock(&mutex); }

/* Also frees what was doomed under the lock, since that can take milliseconds. */
static void unlock(void) {
  ek_piece *piece = doomed.oldest;
  doomed = (piece_list){0};
  pthread_mutex_unlock(&mutex);
  for (ek_piece *next; piece; piece = next) {
    next = piece->newer;
    destroy(piece);
  }
}

/* Sizes within 1/64 of each other share a capacity, so that they can share pieces. */
static size_t capacity_for(size_t size) {
  size_t unit = 64;
  while (unit * 128 <= size && unit < 2 << 20) unit *= 2;
  return size ? ek_round_up(size, unit) : unit;
}

static uint64_t hash_of(ek_place place, size_t capacity, const char *key) {
  const uint64_t hash = ek_table_hash((uintptr_t)place.device + place.space, &capacity, sizeof capacity);
  return key ? ek_table_hash(hash, key, strlen(key)) : hash;
}

/* A cached piece of this kind, or else the one that has waited longest. */
static ek_piece *find_spare(ek_place place, size_t capacity, bool small_pages, const char *key) {
  ek_piece *best = NULL;
  for (ek_link *link = ek_table_chain(&spare, hash_of(place, capacity, key)); link; link = link->next) {
    ek_piece *const piece = EK_ITEM_OF(link, ek_piece, link);
    if (piece->capacity != capacity || piece->place.space != place.space || piece->place.device != place.device)
      continue;
    if (piece->small_pages != small_pages) continue;
    if (key && piece->key ? strcmp(key, piece->key) != 0 : key != piece->key) continue;
    if (!piece->waiting) return piece;
    if (!best || piece->released < best->released) best = piece;
  }
  return best;
}

static void withdraw(ek_piece *piece) {
  space_state *const space = &spaces[piece->place.space];
  detach(piece->waiting ? &space->waiting : &space->cached, piece);
  if (!piece->no_cache) ek_table_remove(&spare, &piece->link);
}

static void evict(ek_piece *piece) {
  withdraw(piece);
  append(&doomed, piece);
}

static void enforce_limit(space_state *space) {
  while (space->cached.bytes > limit) evict(space->cached.oldest);
}

static void end_wait(space_state *space, ek_piece *piece) {
  if (piece->no_cache || piece->capacity > limit) {
    evict(piece);
  } else {
    detach(&space->waiting, piece);
    piece->waiting = false;
    append(&space->cached, piece);
    enforce_limit(space);
  }
}

/* No queue uses pageable memory after the call that gave it the work has returned. */
static void ripen(space_state *space) {
  for (ek_piece *piece; (piece = space->waiting.oldest);) {
    if (piece->place.device && !ek_queues_passed(piece->released, NULL)) break;
    end_wait(space, piece);
  }
}

ek_status ek_storage_wait(void) {
  if (ek_queues_passed(ek_queues_now(), NULL)) return EK_OK;
  ek_recording_pause();
  const ek_status status = ek_queues_wait();
  ek_recording_resume();
  return status;
}

static void count_live(ek_piece *piece, size_t size) {
  space_state *const space = &spaces[piece->place.space];
  piece->size = size;
  space->live += size;
  if (space->live > space->peak) space->peak = space->live;
}

/* A spare piece, or NULL. Sets *must_wait if the queues should be waited for before any new memory is taken. */
static ek_piece *reuse(bool *must_wait, const ek_piece_request *request) {
  const ek_place place = request->place;
  space_state *const space = &spaces[place.space];
  const bool in_order = place.space == EK_DEVICE && request->exec->device == place.device;
  ek_piece *piece = NULL;

  lock();
  if (space->waiting.count > BACKLOG_PIECES) ripen(space);
  *must_wait = space->waiting.count > BACKLOG_PIECES;
  if (!*must_wait && !request->no_cache)
    piece = find_spare(place, capacity_for(request->size), request->small_pages, request->key);
  if (piece && piece->waiting && !ek_queues_passed(piece->released, in_order ? request->exec : NULL)) {
    *must_wait = request->key != NULL;
    piece = NULL;
  }
  if (piece) {
    withdraw(piece);
    piece->busy = piece->waiting && in_order;
    piece->revived = request->key != NULL;
    count_live(piece, request->size);
  } else {
    ripen(space);
    *must_wait |= space->waiting.bytes > BACKLOG_BYTES;
  }
  unlock();
  return piece;
}

static bool in_host_memory(ek_place place) { return place.space == EK_HOST || place.space == EK_PINNED; }

bool ek_storage_could_fit(ek_place place, size_t size) {
  return size <= (in_host_memory(place) ? host_capacity : (size_t)1 << 44);
}

static size_t held_on_host(void) {
  lock();
  const space_state *const host = &spaces[EK_HOST], *const pinned = &spaces[EK_PINNED];
  const size_t bytes = host->live + host->cached.bytes + pinned->live + pinned->cached.bytes + pinned->waiting.bytes;
  unlock();
  return bytes;
}

static ek_piece *create(const ek_piece_request *request) {
  const ek_place place = request->place;
  const size_t capacity = capacity_for(request->size);
  if (in_host_memory(place) && held_on_host() + capacity > host_capacity) return NULL;

  ek_piece *const piece = malloc(sizeof *piece);
  if (!piece) return NULL;
  *piece = (ek_piece){
      .place = place, .capacity = capacity, .no_cache = request->no_cache, .small_pages = request->small_pages};
  if (!request->key || (piece->key = strdup(request->key)))
    piece->data = place.device ? place.device->backend->allocate(place.device, place.space, capacity)
                               : ek_host_allocate(capacity, request->small_pages);
  if (!piece->data) {
    destroy(piece);
    return NULL;
  }
  lock();
  count_live(piece, request->size);
  unlock();
  return piece;
}

ek_status ek_piece_take(ek_piece **piece, const ek_piece_request *request) {
  bool must_wait;
  ek_piece *taken = reuse(&must_wait, request);
  if (must_wait) {
    const ek_status status = ek_storage_wait();
    if (status != EK_OK) return status;
    taken = reuse(&must_wait, request);
  }
  if (!taken) taken = create(request);
  if (!taken) return EK_ERROR_MEMORY;
  if (!taken->place.device) ek_host_fence_off(taken->data, taken->size, taken->capacity);
  *piece = taken;
  return EK_OK;
}

/* A key names the piece that was last released under it. */
static void supersede(const ek_piece *piece) {
  ek_piece *const earlier = find_spare(piece->place, piece->capacity, piece->small_pages, piece->key);
  if (!earlier) return;
  ek_table_remove(&spare, &earlier->link);
  free(earlier->key);
  earlier->key = NULL;
  ek_table_insert(&spare, &earlier->link, hash_of(earlier->place, earlier->capacity, NULL));
}

void ek_piece_give(ek_piece *piece) {
  space_state *const space = &spaces[piece->place.space];
  if (!piece->place.device) ek_host_fence_off(piece->data, 0, piece->capacity);
  lock();
  space->live -= piece->size;
  piece->waiting = true;
  piece->released = piece->place.device ? ek_queues_now() : 0;
  append(&space->waiting, piece);
  if (piece->key) supersede(piece);
  if (!piece->no_cache) ek_table_insert(&spare, &piece->link, hash_of(piece->place, piece->capacity, piece->key));

  /* Asking a device's queues takes microseconds, so ask only if the answer could free memory. */
  if (!piece->place.device || piece->no_cache || space->waiting.bytes + space->cached.bytes > limit) ripen(space);
  unlock();
}

void ek_piece_abandon(ek_piece *piece) {
  free(piece->key);
  piece->key = NULL;
  ek_piece_give(piece);
}

size_t ek_storage_trim(size_t most) {
  size_t freed = 0;
  lock();
  for (space_state *space = spaces; space < spaces + SPACES; space++) {
    ripen(space);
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
  ripen(space);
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
  ek_table_free(&spare);
  unlock();
}
