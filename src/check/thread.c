/* The state of each thread, and the lock. */
#include "check/access.h"

#include <pthread.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

EK_PER_THREAD ek_thread_state ek_this_thread;

static void choose_shortcuts(void) {
  ek_this_thread.takes_shortcuts = ek_this_thread.in_kernel && !ek_this_thread.doubts;
}

void ek_set_doubt(unsigned doubt, bool raised) {
  ek_this_thread.doubts = raised ? ek_this_thread.doubts | doubt : ek_this_thread.doubts & ~doubt;
  choose_shortcuts();
}

void ek_set_in_kernel(bool in_kernel) {
  ek_this_thread.in_kernel = in_kernel;
  choose_shortcuts();
}

void ek_checker_lock(void) {
  if (!ek_this_thread.in_kernel) pthread_mutex_lock(&lock);
}

void ek_checker_unlock(void) {
  if (!ek_this_thread.in_kernel) pthread_mutex_unlock(&lock);
}

__attribute__((constructor)) static void guard_forks(void) {
  pthread_atfork(ek_checker_lock, ek_checker_unlock, ek_checker_unlock);
}
