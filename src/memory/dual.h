/* Dual views as the rest of the library sees them. ek_block_create makes one when its request says `dual`, and the
 * block then knows which of its bytes are newer on which side. Errors here are set, not raised. */
#ifndef EK_MEMORY_DUAL_H
#define EK_MEMORY_DUAL_H

#include "base/span.h"
#include "runtime/queue.h"

/* A further bit of `access`. With EK_WRITE, it says that every byte of the span will be written, so none need be
 * fetched. Alone, it prepares for such a write: nothing is marked yet, but the memory that marking needs is
 * reserved. */
enum { EK_OVERWRITE = 4 };

#define EK_WHOLE_BLOCK ((ek_span){NULL, SIZE_MAX})

/* For a dual view that work queued on `exec` is about to use with `access` (EK_READ, EK_WRITE or both): brings the side
 * that `exec` reaches up to date, marks it if written, and points *view at that side. It does so for the bytes of
 * `span` alone, which is on the side that *view points into, or is EK_WHOLE_BLOCK. */
ek_status ek_dual_use_span(ek_bytes *view, ek_span span, ek_exec *exec, int access);

/* The same for a view's elements. It ignores EK_OVERWRITE if they have gaps, and does nothing to a view that is not
 * dual. */
ek_status ek_dual_use_view(ek_any_view *view, ek_exec *exec, int access);

/* Zeroes the counts that ek_dual_transfers gives. */
void ek_transfers_reset(void);

#endif
