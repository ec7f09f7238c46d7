/* New memory for a view. Errors are set, not raised. */
#ifndef EK_VIEW_ALLOC_H
#define EK_VIEW_ALLOC_H

#include "view/check.h"

/* Gives *view, whose type and bounds are set, strides in `order` and a writable block of its own. The size in `request`
 * is ignored. On failure the view has no new block, but its strides may have changed. */
ek_status ek_view_create(ek_any_view *view, ek_order order, bool pad, ek_block_request request, const char *call);

/* Asks for a zeroed block in `place`. */
ek_block_request ek_request_in(ek_place place, const char *label);

/* The same, for a block of the kind that `model` describes, dual or not. */
ek_block_request ek_request_like(const ek_block_info *model, const char *label);

/* Hands a new view to the caller if `status` is EK_OK, and otherwise releases it and raises the error. */
ek_status ek_view_finish(ek_any_view *out, const ek_any_view *view, ek_status status);

#endif
