/* Copies, for the calls that are built on them. Errors are set, not raised. */
#ifndef EK_VIEW_COPY_H
#define EK_VIEW_COPY_H

#include "view/check.h"

/* ek_copy_on, or with NULL for `exec`, ek_copy. Messages name `call`. */
ek_status ek_view_copy(ek_exec *exec, ek_any_view to, ek_any_view from, const char *call);

#endif
