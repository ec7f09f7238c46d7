/* A block is one allocation as the user sees it: its memory, label and owners. A handle names a block, and one that has
 * gone stale never becomes valid again. Handle 0 belongs to a view that was never allocated. Errors here are set, not
 * raised. */
#ifndef EK_MEMORY_BLOCK_H
#define EK_MEMORY_BLOCK_H

#include "memory/handle.h"

#include <einkorn/memory.h>

/* For ek_init, and for ek_finalize once every queue is idle and before any device closes. */
void ek_memory_start(void);
void ek_memory_stop(void);

typedef struct ek_block_request {
  const char *label; /* copied; may be NULL */
  ek_exec *exec;     /* the queue that zeroes it and is expected to use it first */
  ek_space space;
  size_t size;              /* may be 0 */
  const ek_any_view *shape; /* of the view that it is for, or NULL */
  bool no_zero, no_cache;
  bool small_pages; /* if it is in pageable memory */
  bool dual;        /* a dual view; the result points at the side of `exec` */
  bool native;      /* it is laid out as EK_NATIVE */
  bool raw;         /* for ek_free to find by its address */
  bool unscoped;    /* the library's own, which no scope may release */

  /* With a key, the block last released under the same key, size and place comes back as it was, if it is still
   * cached. *revived, unless NULL, says whether it did. */
  const char *key;
  bool *revived;
} ek_block_request;

/* A new block and its first owner's handle. It is aligned to at least 64 bytes, and for any type that fits in it, up to
 * EK_MAX_ALIGNMENT_. */
ek_status ek_block_create(ek_bytes *block, const ek_block_request *request);

typedef struct ek_adoption {
  const char *label;
  ek_place place;
  void *data;
  size_t size;
  ek_finalizer finalizer; /* may be NULL */
  void *context;
} ek_adoption;

/* The first owner of a block whose memory came from elsewhere. */
ek_status ek_block_adopt(uint64_t *owner, const ek_adoption *adoption);

/* A new owner of the block that `handle` owns or borrows. Wrapped memory has no owners, and keeps its handle. */
ek_status ek_handle_retain(uint64_t *owner, uint64_t handle);

/* The same for a mirror that is an alias: the new owner is pageable, or is not, as asked. */
ek_status ek_handle_alias(uint64_t *owner, uint64_t handle, bool pageable);

/* Refuses a handle that borrows or is stale. Handle 0 and wrapped memory are ignored. */
ek_status ek_handle_release(uint64_t handle);
ek_status ek_handles_release(const uint64_t *handles, int count); /* all or none */

/* For a call that must not fail once it has released `handle`: refuses now what the release would, and reports any
 * fault that it would meet in waiting to run a finalizer. */
ek_status ek_handle_check_release(const char *call, uint64_t handle);

/* For a resize: the block of `to` comes to hold all that the block of `from` holds. It is new, and its one owner
 * becomes as pageable as `from` is. */
ek_status ek_block_succeed(uint64_t to, uint64_t from);

/* ek_collect. */
ek_status ek_memory_collect(void);

#endif
