/* Waiting for a turn on a host queue, without starvation and without deadlock.
 *
 * Waiters stand in a line, by ticket, and only its head competes for the lock. A running thread may go before the head,
 * because strict order would cost a context switch for each short launch. Once the head has waited for a millisecond it
 * stops that, so a thread that launches without pause cannot keep the others out.
 *
 * A kernel on queue A may launch on B while a kernel on B launches on A. Each holds the lock that the other wants. So a
 * nested launch first looks for a cycle among the nested launches that are waiting. If it would close one, then the
 * queue that it wants cannot move until it has finished, and it runs at once as a part of that queue's present turn. */
#include "runtime/order.h"

#include "base/waiting.h"

#include <pthread.h>

enum { SPIN_NS = 4000, PATIENCE_NS = 1000000, LONGEST_SLEEP_NS = 10000000 };

/* A thread that waits for `wanted` from inside the turns of `held`. */
typedef struct waiter {
  const ek_turn *held;
  const ek_exec *wanted;
  struct waiter *next;
} waiter;

static pthread_mutex_t waiters_mutex = PTHREAD_MUTEX_INITIALIZER;
static waiter *waiters;

/* A thread in the line sleeps on its ticket's bit, so that only the new head is woken. */
static uint32_t bit_of(uint32_t ticket) { return UINT32_C(1) << ticket % 32; }

void ek_queue_lock_wake(ek_queue_lock *lock) {
  if (atomic_exchange(&lock->head_sleeps, false)) ek_futex_wake(&lock->held, UINT32_MAX);
}

void ek_queue_lock_wait(ek_queue_lock *lock) {
  const double impatient_at = ek_seconds() + (double)PATIENCE_NS * 1e-9;
  const uint32_t ticket = atomic_fetch_add(&lock->next, 1);
  for (uint32_t serving = 0; (serving = lock->serving) != ticket;)
    ek_futex_wait(&lock->serving, serving, bit_of(ticket));

  ek_spin spin = {.limit_ns = SPIN_NS};
  for (bool spinning = true; lock->held || atomic_exchange(&lock->held, 1);) {
    spinning = spinning && ek_spin_again(&spin);
    if (spinning) continue;
    const bool starves = ek_seconds() >= impatient_at;
    lock->head_starves = starves;
    lock->head_sleeps = true;
    ek_futex_wait_for(&lock->held, 1, starves ? LONGEST_SLEEP_NS : PATIENCE_NS);
  }

  lock->head_sleeps = lock->head_starves = false;
  lock->serving = ticket + 1;
  if (lock->next != ticket + 1) ek_futex_wake(&lock->serving, bit_of(ticket + 1));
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
bool ek_queue_lock_nested(ek_exec *exec) {
  if (ek_turn_is_inside(exec)) return false;
  waiter self = {ek_now_running.turn, exec, NULL};
  pthread_mutex_lock(&waiters_mutex);
  const bool deadlocks = depends_on(exec, self.held);
  if (!deadlocks) self.next = waiters, waiters = &self;
  pthread_mutex_unlock(&waiters_mutex);
  if (deadlocks) return false;

  ek_queue_lock_take(&exec->order);

  pthread_mutex_lock(&waiters_mutex);
  waiter **link = &waiters;
  while (*link != &self) link = &(*link)->next;
  *link = self.next;
  pthread_mutex_unlock(&waiters_mutex);
  return true;
}

void ek_turns_wait(ek_exec *exec) {
  ek_queue_lock *const lock = &exec->order;
  if (ek_queue_lock_is_free(lock)) return;
  if (!ek_now_running.turn)
    ek_queue_lock_wait(lock); /* behind all who are in the line */
  else if (!ek_queue_lock_nested(exec))
    return;
  ek_happens_after(lock);
  ek_queue_lock_release(lock);
}

void ek_turns_after_fork(ek_exec *exec) {
  waiters_mutex = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
  waiters = NULL;
  uint32_t held = 0;
  for (const ek_turn *turn = ek_now_running.turn; turn; turn = turn->outer) held += turn->exec == exec && turn->locked;
  exec->order = (ek_queue_lock){.held = held};
  exec->visitors = 0;
}
