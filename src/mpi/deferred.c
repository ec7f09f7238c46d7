/* A first-in, first-out list. The lock is held while the work runs, so a second thread waits for it to finish. */
#include "deferred.h"

#include <pthread.h>
#include <stddef.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static ek_deferred *first, **end = &first;

void ek_defer(ek_deferred *work, void (*run)(ek_deferred *self)) {
  *work = (ek_deferred){.run = run};
  pthread_mutex_lock(&lock);
  *end = work;
  end = &work->next;
  pthread_mutex_unlock(&lock);
}

void ek_deferred_run_all(void) {
  pthread_mutex_lock(&lock);
  for (ek_deferred *work = first; work; work = work->next) work->run(work);
  first = NULL;
  end = &first;
  pthread_mutex_unlock(&lock);
}
