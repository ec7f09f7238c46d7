/* Dual views: ordinary views with two sides, a host copy and a device copy on the queue that they were allocated on.
 * They come from ek_alloc_dual, in view.h.
 *
 * A launch or a copy brings its side up to date and marks what it writes, and ek_host_access does that for host code.
 * Only bytes that are newer on the other side move. Every call here takes a slice too, and then concerns the bytes from
 * its first element to its last. */
#ifndef EK_DUAL_H
#define EK_DUAL_H

#include <einkorn/memory.h>
#include <einkorn/view.h>

#include <einkorn/kernel/params.h>

EK_C_BEGIN_

/* Waits for queued work, brings the host's side up to date, and points *host at it. `access` is EK_READ, EK_WRITE or
 * both. *host borrows. Ask again after any launch or copy that uses the view. */
#define ek_host_access(host, v, access)                                                                             \
  EK_OUTPUT_(host, EK_CHECK_ALIAS_("ek_host_access", *ek_target_, EK_VIEW_LIKE_(v)), ek_host_access_any, ek_any(v), \
             access)

/* Declares the contents unwanted, so that the next use on either side transfers nothing. */
#define ek_discard(v) ek_discard_any(ek_any(v))

/* The manual controls, where `exec` names a side: ek_host_exec() the host's. ek_modified marks what was written behind
 * the library's back, and fails with EK_ERROR_CONFLICT if the other side has changes too. ek_sync is complete on
 * return, and ek_needs_sync gives a bool. */
#define ek_modified(v, exec) ek_modified_any(ek_any(v), exec)
#define ek_sync(v, exec) ek_sync_any(ek_any(v), exec)
#define ek_needs_sync(v, exec) ek_needs_sync_any(ek_any(v), exec)

/* What all dual views have copied between their sides since ek_init. */
typedef struct ek_transfer_counts {
  uint64_t to_device, to_host; /* transfers */
  uint64_t bytes_to_device, bytes_to_host;
  uint64_t ek_reserved_[4];
} ek_transfer_counts;
EK_API ek_transfer_counts ek_dual_transfers(void);

/* What the macros call. */
EK_API ek_status ek_host_access_any(ek_any_view *host, ek_any_view view, int access);
EK_API ek_status ek_discard_any(ek_any_view view);
EK_API ek_status ek_modified_any(ek_any_view view, ek_exec *exec);
EK_API ek_status ek_sync_any(ek_any_view view, ek_exec *exec);
EK_API bool ek_needs_sync_any(ek_any_view view, ek_exec *exec);

EK_C_END_

#endif
