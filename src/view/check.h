/* The checks that every call on views shares. Errors are set, not raised. */
#ifndef EK_VIEW_CHECK_H
#define EK_VIEW_CHECK_H

#include "base/shape.h"
#include "memory/block.h"

#include <einkorn/view.h>

static inline ek_bytes ek_bytes_of(const ek_any_view *view) { return (ek_bytes){view->data, view->handle}; }

/* Refuses what ek_check_shape does, and a view that is stale, or that was never allocated unless it is empty. */
ek_status ek_check_view(ek_block_info *info, const ek_any_view *view, const char *call);

/* The view's label, for a message, whatever state it is in. */
const char *ek_label_or_none(uint64_t handle);

#endif
