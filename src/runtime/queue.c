/* Every queue, and how far each has got. A closed queue's struct is kept for reuse and never freed, so a pointer that
 * outlives its queue is refused and does not dangle. */
#include "runtime/queue.h"

#include "base/error.h"
#include "runtime/backend.h"

#include <pthread.h>
#include <stdlib.h>

static pthread_rwlock_t lock = PTHREAD_RWLOCK_INITIALIZER;
static ek_exec *queues;
static _Atomic int device_queues;             /* opened in this run */
static _Atomic bool exposed, settled, forked; /* ek_queues_expose has begun, and has ended */
static _Atomic ek_moment present;

static void after_fork(void) {
  lock = (pthread_rwlock_t)PTHREAD_RWLOCK_INITIALIZER;
  if (device_queues) forked = true;
}

__attribute__((constructor)) static void watch_forks(void) { pthread_atfork(NULL, NULL, after_fork); }

bool ek_queues_forked(void) { return forked; }

static bool is_asynchronous(const ek_exec *exec) { return exec->backend && exec->backend->discrete && !forked; }

static void advance(ek_exec *exec, ek_moment moment) {
  ek_moment finished = exec->finished;
  while (finished < moment && !atomic_compare_exchange_weak(&exec->finished, &finished, moment)) {
  }
}

static ek_status drain(ek_exec *exec) {
  const ek_moment moment = present;
  const ek_status status = exec->backend->fence(exec);
  advance(exec, moment); /* work that faulted has stopped too */
  return status;
}

static ek_status drain_all(void) {
  ek_status status = EK_OK;
  pthread_rwlock_rdlock(&lock);
  for (ek_exec *exec = queues; exec; exec = exec->next) {
    const ek_status own = is_asynchronous(exec) ? drain(exec) : EK_OK;
    if (own) status = own;
  }
  pthread_rwlock_unlock(&lock);
  return status;
}

static ek_status refuse_wait(void) {
  return ek_error_set(EK_ERROR_STATE, "this call waits, which is impossible between ek_graph_begin and ek_graph_end: "
                                      "recorded work has not run. Use the _on form of a copy, or end the graph first.");
}

ek_status ek_queue_wait(ek_exec *exec) {
  if (ek_queue_is_recording(exec)) return refuse_wait();
  return is_asynchronous(exec) ? drain(exec) : EK_OK;
}

ek_status ek_queues_wait(void) {
  if (ek_queue_is_recording(NULL)) return refuse_wait();
  return device_queues ? drain_all() : EK_OK;
}

ek_moment ek_queues_now(void) { return ++present; }

bool ek_queues_passed(ek_moment moment, const ek_exec *ignored) {
  if (!device_queues) return true;
  bool passed = true;
  pthread_rwlock_rdlock(&lock);
  for (ek_exec *exec = queues; exec && passed; exec = exec->next) {
    if (exec == ignored || !is_asynchronous(exec) || exec->finished >= moment) continue;
    const ek_moment asked = present;
    passed = exec->backend->idle(exec);
    if (passed) advance(exec, asked);
  }
  pthread_rwlock_unlock(&lock);
  return passed;
}

bool ek_queue_is_alone(const ek_exec *exec) { return exec->backend->discrete && !exposed; }

/* A thread that comes while another is still waiting must wait too. */
void ek_queues_expose(void) {
  if (settled) return;
  exposed = true;
  pthread_rwlock_rdlock(&lock);
  for (ek_exec *exec = queues; exec; exec = exec->next) {
    if (!is_asynchronous(exec)) continue;
    if (exec->backend->settle)
      exec->backend->settle(exec);
    else
      (void)drain(exec);
  }
  pthread_rwlock_unlock(&lock);
  settled = true;
}

ek_status ek_queue_open(ek_exec **out, ek_device *device, bool foreign, void *native) {
  const ek_backend *const backend = device->backend;
  if (backend->discrete && device_queues) ek_queues_expose();

  pthread_rwlock_wrlock(&lock);
  ek_exec *exec = queues;
  while (exec && exec->backend) exec = exec->next;
  if (!exec && (exec = calloc(1, sizeof *exec))) exec->next = queues, queues = exec;
  ek_status status = exec ? EK_OK : ek_error_set(EK_ERROR_MEMORY, "there is no host memory for another queue.");
  if (exec) {
    exec->backend = backend, exec->device = device, exec->finished = exec->opened = present;
    if (backend->discrete) status = backend->open_queue(exec, foreign, native);
    if (status)
      exec->backend = NULL;
    else
      *out = exec;
    device_queues += !status && backend->discrete;
  }
  pthread_rwlock_unlock(&lock);
  return status;
}

static void close_locked(ek_exec *exec) {
  if (is_asynchronous(exec)) exec->backend->close_queue(exec);
  exec->backend = NULL;
}

void ek_queue_close(ek_exec *exec) {
  pthread_rwlock_wrlock(&lock);
  close_locked(exec);
  pthread_rwlock_unlock(&lock);
}

void ek_queues_close(void) {
  pthread_rwlock_wrlock(&lock);
  for (ek_exec *exec = queues; exec; exec = exec->next) close_locked(exec);
  device_queues = 0;
  exposed = settled = false;
  pthread_rwlock_unlock(&lock);
}
