/* Looking up a handle. This is the part of slots.c that other folders use, and the caller holds no lock. */
#ifndef EK_MEMORY_HANDLE_H
#define EK_MEMORY_HANDLE_H

#include "base/span.h"
#include "runtime/queue.h"

/* The handle of all memory in `place` that belongs to the caller. It is never stale. */
uint64_t ek_handle_for_wrapped(ek_place place);
uint64_t ek_handle_for_wrapped_private(void); /* host memory that is not `exposed` */
bool ek_handle_is_wrapped(uint64_t handle);

typedef struct ek_block_info {
  ek_place place;    /* for a dual view, of the side that this handle points into */
  const char *label; /* never NULL; valid while the block lives */
  bool wrapped, dual;
  bool native; /* it was laid out as EK_NATIVE, so its order follows the processor */

  /* Where the memory is a CPU's, these tell what it would be beside a GPU, and so whether work on it can be held. */
  bool pageable; /* this handle would be of the host's own memory: it is wrapped, a mirror, or the host queue's */
  bool exposed;  /* host code may use the block at any time, through this handle or another, without a wait */
} ek_block_info;

/* False for a stale handle, for 0, and for EK_SCRATCH_HANDLE_. It takes no lock, as every launch calls it. */
bool ek_handle_lookup(ek_block_info *info, uint64_t handle);

/* All of the block, on the side that the handle points into. Empty unless it is live and Einkorn allocated it. */
ek_span ek_handle_span(uint64_t handle);

/* The label that a stale handle's block had, while that is still known; else NULL. Valid until this thread's next
 * call. */
const char *ek_handle_last_label(uint64_t handle);

/* The label of the live block that holds `address`, or NULL. Takes no lock, so a signal handler may call it. */
const char *ek_block_label_at(const void *address);

#endif
