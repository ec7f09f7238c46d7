/* The two halves of a wait: a spin that is bounded in time, and a sleep on a word. */
#ifndef EK_BASE_WAITING_H
#define EK_BASE_WAITING_H

#include <limits.h>
#include <linux/futex.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

static inline void ek_spin_pause(void) {
#if defined(__x86_64__) || defined(__i386__)
  __builtin_ia32_pause();
#elif defined(__aarch64__)
  __asm__ volatile("isb");
#endif
}

/* Set the first two fields. A `yield_ns` of 0 never yields. */
typedef struct ek_spin {
  int64_t limit_ns, yield_ns;
  int64_t began, yielded;
  unsigned turns;
} ek_spin;

/* Pauses once, and returns false when it is time to sleep. A short wait never reads the clock. */
static inline bool ek_spin_again(ek_spin *spin) {
  enum { TURNS_PER_LOOK = 128 };
  ek_spin_pause();
  if (++spin->turns % TURNS_PER_LOOK) return true;
  struct timespec clock;
  clock_gettime(CLOCK_MONOTONIC, &clock);
  const int64_t now = (int64_t)clock.tv_sec * 1000000000 + clock.tv_nsec;
  if (spin->turns == TURNS_PER_LOOK) spin->began = spin->yielded = now;
  if (now - spin->began >= spin->limit_ns) return false;
  if (spin->yield_ns && now - spin->yielded >= spin->yield_ns) {
    sched_yield();
    spin->yielded = now;
  }
  return true;
}

/* Sleeps, if `word` still holds `expected`, until a wake that shares a bit with `groups`. May return early. */
static inline void ek_futex_wait(_Atomic uint32_t *word, uint32_t expected, uint32_t groups) {
  syscall(SYS_futex, word, FUTEX_WAIT_BITSET_PRIVATE, expected, NULL, NULL, groups);
}

/* The same, until any wake or for at most `ns` nanoseconds, which is less than a second. */
static inline void ek_futex_wait_for(_Atomic uint32_t *word, uint32_t expected, long ns) {
  syscall(SYS_futex, word, FUTEX_WAIT_PRIVATE, expected, &(struct timespec){.tv_nsec = ns}, NULL, 0);
}

static inline void ek_futex_wake(_Atomic uint32_t *word, uint32_t groups) {
  syscall(SYS_futex, word, FUTEX_WAKE_BITSET_PRIVATE, INT_MAX, NULL, NULL, groups);
}

#endif
