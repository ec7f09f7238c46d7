/* The block cache. A buffer is raw memory in any space. One that is released first waits until all work queued before
 * then has finished, and is then cached for reuse. The cache evicts the least recently released. Errors here are set,
 * not raised. */
#ifndef EK_MEMORY_STORAGE_H
#define EK_MEMORY_STORAGE_H

#include "base/table.h"
#include "runtime/queue.h"

#include <einkorn/memory.h>

typedef struct ek_buffer {
  void *data;
  ek_place place;
  size_t size, capacity; /* asked for, and held */
  bool no_cache, small_pages;
  bool revived; /* it has the contents that it had under the same key */
  bool busy;    /* work on the queue that took it may still be using it for its last user */

  /* From when it is released. */
  bool waiting;
  ek_moment released;
  ek_link link;
  struct ek_buffer *older, *newer;

  char *key; /* or NULL */
} ek_buffer;

typedef struct ek_buffer_request {
  ek_place place;
  size_t size;
  const ek_exec *in_order_on; /* a queue whose work comes before any other use of it, or NULL */
  const char *key;            /* may be NULL */
  bool no_cache, small_pages;
} ek_buffer_request;

void ek_storage_start(void);
void ek_storage_stop(void); /* every buffer has been released, and every queue is idle */

/* False if no amount of freeing would make room for this. */
bool ek_storage_could_fit(ek_place place, size_t size);

/* EK_ERROR_MEMORY, with no message, when the place is full. Any other failure is a fault in work that it waited for. */
ek_status ek_buffer_acquire(ek_buffer **buffer, const ek_buffer_request *request);
void ek_buffer_release(ek_buffer *buffer);

/* Releases it without its key, so that no later request gets its contents back. */
void ek_buffer_discard(ek_buffer *buffer);

/* Waits, if it must, for the work that every device has now and every host queue holds, even while this thread records
 * a graph. */
ek_status ek_storage_wait(void);

/* Frees up to `most` cached buffers, and returns how many that was. */
size_t ek_storage_trim(size_t most);

void ek_storage_set_limit(size_t bytes);
ek_memory_usage ek_storage_usage(ek_space which);

#endif
