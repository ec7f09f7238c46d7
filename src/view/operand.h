/* An operand of a copy or a fill: a live view, and where its elements are. Errors are set, not raised. */
#ifndef EK_VIEW_OPERAND_H
#define EK_VIEW_OPERAND_H

#include "view/check.h"

typedef struct ek_operand {
  ek_any_view view;
  ek_block_info info;
  ek_exec *marks_on;    /* not NULL if this is a dual view that is to be overwritten there, and is not yet marked */
  uint64_t dual_handle; /* of that view */
} ek_operand;

/* Refuses what ek_check_view does, and for EK_WRITE a read-only view. */
ek_status ek_operand_init(ek_operand *operand, ek_any_view view, int access, const char *call);

/* Decides where a call runs, and syncs any dual view there. If *exec is NULL the call is a blocking one: this waits for
 * every queue, and picks the queue and the sides of dual views that move the fewest bytes. `from` may be NULL. */
ek_status ek_operands_prepare(ek_exec **exec, ek_operand *to, ek_operand *from, const char *call);

/* Ends a call that has written to `to`. If that is a dual view and the call succeeded, marks it dirty, which drops the
 * other side's changes to the same bytes. */
ek_status ek_operand_mark_written(const ek_operand *to, ek_status status);

/* `exec` if it reaches the operand, and otherwise a queue that does. */
ek_exec *ek_operand_queue(const ek_operand *operand, ek_exec *exec);

/* Orders the work of a call that goes on in another queue, by waiting for the first. */
ek_status ek_order_queues(ek_exec *from, ek_exec *to);

#endif
