/* Order on a host queue. Its work runs on the thread that submits it, so threads that share the queue take turns, in
 * the order in which they arrive. A turn is held with a ticket lock, at the cost of one atomic instruction.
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
  bool locked;                 /* false if it runs under the lock of another turn */
} ek_turn;

/* Whether this thread's work is part of a turn on `exec`. */
bool ek_turn_is_inside(const ek_exec *exec);

/* Waits for the turns on `exec` that have begun or are waiting to. */
void ek_turns_wait(ek_exec *exec);

/* For the child of a fork, in which only this thread's turns will ever end. */
void ek_turns_after_fork(ek_exec *exec);

/* The slow paths of the functions below. */
bool ek_ticket_lock_nested(ek_exec *exec);
void ek_ticket_wait(ek_ticket_lock *lock, uint32_t ticket);
void ek_ticket_wake(ek_ticket_lock *lock, uint32_t ticket);

static inline bool ek_ticket_lock_is_free(const ek_ticket_lock *lock) {
  const uint32_t serving = atomic_load_explicit(&lock->serving, memory_order_acquire);
  if (serving != atomic_load_explicit(&lock->next, memory_order_relaxed)) return false;
  ek_happens_after(lock);
  return true;
}

static inline void ek_ticket_lock_take(ek_ticket_lock *lock) {
  const uint32_t ticket = atomic_fetch_add_explicit(&lock->next, 1, memory_order_relaxed);
  if (atomic_load_explicit(&lock->serving, memory_order_acquire) != ticket) ek_ticket_wait(lock, ticket);
  ek_happens_after(lock);
}

/* There is no fence between the store and the load, so a thread that is just falling asleep can be missed. It sleeps
 * with a timeout for that reason. */
static inline void ek_ticket_lock_release(ek_ticket_lock *lock) {
  const uint32_t ticket = atomic_load_explicit(&lock->serving, memory_order_relaxed) + 1;
  ek_happens_before(lock);
  atomic_store_explicit(&lock->serving, ticket, memory_order_release);
  atomic_signal_fence(memory_order_seq_cst);
  if (atomic_load_explicit(&lock->sleepers, memory_order_relaxed)) ek_ticket_wake(lock, ticket);
}

static inline void ek_turn_begin(ek_turn *turn, ek_exec *exec) {
  *turn = (ek_turn){exec, ek_now_running.turn, true};
  if (turn->outer)
    turn->locked = ek_ticket_lock_nested(exec);
  else
    ek_ticket_lock_take(&exec->order);
  ek_now_running.turn = turn;
}

static inline void ek_turn_end(const ek_turn *turn) {
  ek_now_running.turn = turn->outer;
  if (turn->locked) ek_ticket_lock_release(&turn->exec->order);
}

#endif
