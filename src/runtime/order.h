/* Order on a host queue. Its work runs on the thread that submits it, so threads that share the queue take turns. A
 * turn holds the queue's lock, which costs one atomic instruction when no other thread wants it.
 *
 * Work that a kernel submits is part of that kernel's turn, and so does not wait for any queue that it is nested in. */
#ifndef EK_RUNTIME_ORDER_H
#define EK_RUNTIME_ORDER_H

#include "base/sanitizers.h"
#include "runtime/running.h"

/* Lives on the stack of the thread that takes it. ek_now_running.turn is the innermost. */
typedef struct ek_turn {
  ek_exec *exec;
  const struct ek_turn *outer; /* the turn that this one is nested in, perhaps on another thread */
  ek_running *thread;          /* its ek_now_running, which is slow to find again in a shared library */
  bool locked;                 /* false if it runs under the lock of another turn */
} ek_turn;

/* Whether this thread's work is part of a turn on `exec`. */
bool ek_turn_is_inside(const ek_exec *exec);

/* Waits for the turns on `exec` that have begun or are waiting to. */
void ek_turns_wait(ek_exec *exec);

/* For the child of a fork, in which only this thread's turns will ever end. */
void ek_turns_after_fork(ek_exec *exec);

/* The slow paths of the functions below. */
bool ek_queue_lock_nested(ek_exec *exec);
void ek_queue_lock_wait(ek_queue_lock *lock);
void ek_queue_lock_wake(ek_queue_lock *lock);

/* A waiter takes the lock before it leaves the line, so the line is read first. */
static inline bool ek_queue_lock_is_free(const ek_queue_lock *lock) {
  if (lock->serving != lock->next || lock->held) return false;
  ek_happens_after(lock);
  return true;
}

static inline void ek_queue_lock_take(ek_queue_lock *lock) {
  if (atomic_load_explicit(&lock->head_starves, memory_order_relaxed) ||
      atomic_exchange_explicit(&lock->held, 1, memory_order_acquire))
    ek_queue_lock_wait(lock);
  ek_happens_after(lock);
}

/* There is no fence between the store and the load, so a thread that is just falling asleep can be missed. It sleeps
 * with a timeout for that reason. */
static inline void ek_queue_lock_release(ek_queue_lock *lock) {
  ek_happens_before(lock);
  atomic_store_explicit(&lock->held, 0, memory_order_release);
  atomic_signal_fence(memory_order_seq_cst);
  if (atomic_load_explicit(&lock->head_sleeps, memory_order_relaxed)) ek_queue_lock_wake(lock);
}

static inline void ek_turn_begin(ek_turn *turn, ek_exec *exec) {
  ek_running *const thread = &ek_now_running;
  *turn = (ek_turn){exec, thread->turn, thread, true};
  if (turn->outer)
    turn->locked = ek_queue_lock_nested(exec);
  else
    ek_queue_lock_take(&exec->order);
  turn->thread->turn = turn;
}

static inline void ek_turn_end(const ek_turn *turn) {
  turn->thread->turn = turn->outer;
  if (turn->locked) ek_queue_lock_release(&turn->exec->order);
}

#endif
