/* Work that a queue holds back, as the runtime sees it. fuse/ fills in the table when a queue is first fused. Whatever
 * waits for a queue, or orders other work after it, must flush it first. Errors are set, not raised. */
#ifndef EK_RUNTIME_HOLD_H
#define EK_RUNTIME_HOLD_H

#include "runtime/backend.h"

/* A queue's `held_since` while it holds nothing. */
#define EK_NOTHING_HELD UINT64_MAX

typedef struct ek_hold {
  /* Takes the place of ek_queue_submit_now while any thread fuses the queue. */
  ek_status (*submit)(ek_exec *exec, const ek_command *command);

  /* Submits what is held. An error in that work is kept, and `take_error` hands it to one caller. Only a caller that
   * `waits` gets one that an item reported. */
  void (*flush)(ek_exec *exec);
  ek_status (*take_error)(ek_exec *exec, bool waits);

  /* For the child of a fork. `interrupted` if another thread had the queue's turn. */
  void (*after_fork)(ek_exec *exec, bool interrupted);
  void (*close)(ek_exec *exec);
} ek_hold;

/* Sets exec->hold, before the queue is first fused. */
void ek_queue_give_hold(ek_exec *exec, ek_hold *hold);

static inline bool ek_queue_is_fused(const ek_exec *exec) {
  return atomic_load_explicit(&exec->fusers, memory_order_acquire) != 0;
}

static inline void ek_queue_flush(ek_exec *exec) {
  if (ek_queue_is_fused(exec)) exec->hold->flush(exec);
}

/* `status` if that is an error, and else the one that held work has left. A call returns one, and the other is kept. */
static inline ek_status ek_queue_take_error(ek_exec *exec, ek_status status) {
  return status || !ek_queue_is_fused(exec) ? status : exec->hold->take_error(exec, true);
}

/* Flushes for a caller that will build on the work without waiting for it. It fails if some could not start. */
static inline ek_status ek_queue_start_held(ek_exec *exec) {
  if (!ek_queue_is_fused(exec)) return EK_OK;
  exec->hold->flush(exec);
  return exec->hold->take_error(exec, false);
}

#endif
