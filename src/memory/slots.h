/* The table of blocks, and how a handle names one:
 *
 *   generation (23 bits) | slot (24) | side (1) | owner (16)
 *
 * Generation 0 is for scratch and wrapped memory. A slot whose generations have run out is never used again, and the
 * table outlives ek_finalize, so no stale handle returns to life. Hold the lock, except where a comment says not. */
#ifndef EK_MEMORY_SLOTS_H
#define EK_MEMORY_SLOTS_H

#include "memory/dirty.h"
#include "memory/handle.h"
#include "memory/labels.h"
#include "memory/storage.h"

#define EK_OWNER_BITS ((uint64_t)0xffff)
#define EK_FIRST_OWNER ((uint64_t)1)
#define EK_HOST_SIDE_BIT ((uint64_t)0x10000) /* set for the host's side of a dual view, and for a mirror */

/* Counts in a block's `host_owners` for an access that never ends. */
#define EK_FOREVER_EXPOSED ((uint32_t)1 << 31)

/* What a block is made of. It is constant while the block lives. */
typedef struct ek_contents {
  ek_place place;
  char *data;
  size_t size;
  ek_buffer *buffer;      /* NULL for adopted memory */
  ek_buffer *host_buffer; /* of a dual view whose host copy is separate memory */
  ek_dual *dual;
  ek_finalizer finalizer;
  void *context;
  bool raw; /* from ek_malloc */
  bool native;
  bool pageable; /* see ek_block_info; of the first owner, and of all that have no EK_HOST_SIDE_BIT */
} ek_contents;

typedef struct ek_block {
  _Atomic uint64_t identity; /* its handle with no side or owner, while it lives; else 0 */
  ek_label_entry *label;     /* kept after death, for messages */
  ek_contents contents;
  uint32_t slot, generation;
  struct ek_block *next; /* in the list of dead blocks, or of free slots */
  ek_link by_address;    /* of a raw block */

  uint32_t owners, last_owner;
  _Atomic uint32_t host_owners;         /* those that are pageable */
  uint64_t first_owners, *later_owners; /* bit sets: of owners below 64, and of the rest */

  /* For the collector. */
  struct ek_hold_edge *holds; /* a list, with one edge for each block that it holds */
  size_t holders;
  uint64_t mark;
  bool grey;
  struct ek_block *next_grey;
} ek_block;

/* These two need no lock. */
void ek_slots_start(void);
void ek_slots_lock(void);

void ek_slots_unlock(void);
void ek_slots_stop(void); /* every block has been recycled */

/* A live block with this label and no owner. NULL when memory has run out. */
ek_block *ek_slot_fill(const char *text, const ek_contents *contents);

/* Makes the block's handles stale. Its slot is reused only after ek_slot_recycle. */
void ek_slot_kill(ek_block *block);
void ek_slot_recycle(ek_block *block);

/* These need no lock, and give NULL unless there is a live block. */
ek_block *ek_slot_find(uint64_t handle);
ek_block *ek_slot_at(uint32_t slot);
uint32_t ek_slot_count(void);

/* The handle of the live raw block that starts here, or 0. */
uint64_t ek_slot_raw_owner(const void *address);

/* A mirror that is an alias has the side bit, which swaps host and device. */
static inline bool ek_is_pageable(const ek_block *block, uint64_t handle) {
  return block->contents.pageable != ((handle & EK_HOST_SIDE_BIT) != 0);
}

/* Adds an owner with `side` as its side bit, and returns its low bits; 0 if memory or owners have run out. */
uint64_t ek_owner_add(ek_block *block, uint64_t side);
void ek_owner_remove(ek_block *block, uint64_t handle);

/* The block, if `handle` is one of its owners. */
ek_block *ek_owner_find(uint64_t handle);

#endif
