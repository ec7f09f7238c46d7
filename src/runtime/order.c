/* Waiting for a turn on a host queue, without deadlock.
 *
 * A kernel on queue A may launch on B while a kernel on B launches on A. Each holds the lock that the other wants. So a
 * nested launch first looks for a cycle among the nested launches that are waiting. If it would close one, then the
 * queue that it wants cannot move until it has finished, and it runs at once as a part of that queue's present turn. */
#include "runtime/order.h"

#include "base/waiting.h"

#include <pthread.h>

enum { SPIN_NS = 50000, YIELD_NS = 2000, SLEEP_NS = 5000000 };

/* A thread that waits for `wanted` from inside the turns of `held`. */
typedef struct waiter {
  const ek_turn *held;
  const ek_exec *wanted;
  struct waiter *next;
} waiter;

static pthread_mutex_t waiters_mutex = PTHREAD_MUTEX_INITIALIZER;
static waiter *waiters;

/* Sleepers are woken by their ticket's bit, so that a release wakes only the next in line. */
static uint32_t bit_of(uint32_t ticket) { return UINT32_C(1) << ticket % 32; }

void ek_ticket_wake(ek_ticket_lock *lock, uint32_t ticket) { ek_futex_wake(&lock->serving, bit_of(ticket)); }

/* Returns when all tickets before this one have been served. A free lock also ends the wait, since the queue may have
 * been destroyed and its memory cleared. */
void ek_ticket_wait(ek_ticket_lock *lock, uint32_t ticket) {
  ek_spin spin = {.limit_ns = SPIN_NS, .yield_ns = YIELD_NS};
  for (bool spinning = true; !ek_ticket_lock_is_free(lock);) {
    const uint32_t serving = atomic_load_explicit(&lock->serving, memory_order_acquire);
    if ((int32_t)(serving - ticket) >= 0) break;
    spinning = spinning && ek_spin_again(&spin);
    if (spinning) continue;
    atomic_fetch_add(&lock->sleepers, 1);
    ek_futex_wait_for(&lock->serving, serving, bit_of(ticket), SLEEP_NS);
    atomic_fetch_sub(&lock->sleepers, 1);
  }
}

static bool includes(const ek_turn *turn, const ek_exec *exec) {
  while (turn && turn->exec != exec) turn = turn->outer;
  return turn != NULL;
}

bool ek_turn_is_inside(const ek_exec *exec) { return includes(ek_now_running.turn, exec); }

/* Whether the present turn on `exec` cannot end before one of `held` does. The waiters form no cycle, so this ends. */
static bool depends_on(const ek_exec *exec, const ek_turn *held) {
  if (includes(held, exec)) return true;
  for (const waiter *other = waiters; other; other = other->next)
    if (includes(other->held, exec) && depends_on(other->wanted, held)) return true;
  return false;
}

/* Takes the queue's lock and returns true, unless waiting for it would deadlock. */
bool ek_ticket_lock_nested(ek_exec *exec) {
  if (ek_turn_is_inside(exec)) return false;
  waiter self = {ek_now_running.turn, exec, NULL};
  pthread_mutex_lock(&waiters_mutex);
  const bool deadlocks = depends_on(exec, self.held);
  if (!deadlocks) self.next = waiters, waiters = &self;
  pthread_mutex_unlock(&waiters_mutex);
  if (deadlocks) return false;

  ek_ticket_lock_take(&exec->order);

  pthread_mutex_lock(&waiters_mutex);
  waiter **link = &waiters;
  while (*link != &self) link = &(*link)->next;
  *link = self.next;
  pthread_mutex_unlock(&waiters_mutex);
  return true;
}

void ek_turns_wait(ek_exec *exec) {
  ek_ticket_lock *const lock = &exec->order;
  if (ek_ticket_lock_is_free(lock)) return;
  if (ek_now_running.turn) {
    if (ek_ticket_lock_nested(exec)) ek_ticket_lock_release(lock);
    return;
  }
  ek_ticket_wait(lock, atomic_load(&lock->next));
  ek_happens_after(lock);
}

void ek_turns_after_fork(ek_exec *exec) {
  waiters_mutex = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
  waiters = NULL;
  uint32_t held = 0;
  for (const ek_turn *turn = ek_now_running.turn; turn; turn = turn->outer) held += turn->exec == exec && turn->locked;
  exec->order.next = exec->order.serving + held;
  exec->order.sleepers = 0;
}
