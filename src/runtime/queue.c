/* The list of open queues, and waiting for them. For each device queue it keeps the latest moment that the queue is
 * known to have passed, so that most questions about released memory need no call to the driver. */
#include "runtime/queue.h"

#include "base/error.h"
#include "runtime/backend.h"
#include "runtime/cells.h"
#include "runtime/hold.h"
#include "runtime/order.h"

#include <pthread.h>
#include <sched.h>
#include <string.h>

_Static_assert(sizeof(ek_exec) <= EK_CELL_SIZE, "a queue fits in a cell");

static pthread_rwlock_t lock = PTHREAD_RWLOCK_INITIALIZER;
static ek_exec *queues;                       /* newest first */
static _Atomic int all_queues, device_queues; /* opened in this run */
static _Atomic bool hosts_hold;               /* a host queue has been fused in this run */
static _Atomic bool exposed, settled, forked; /* ek_queues_expose has begun, and has ended */
static _Atomic ek_moment present;

static void after_fork(void) {
  lock = (pthread_rwlock_t)PTHREAD_RWLOCK_INITIALIZER;
  if (device_queues) forked = true;
  for (ek_exec *exec = queues; exec; exec = exec->next) {
    const bool was_held = exec->order.held;
    ek_turns_after_fork(exec);
    if (exec->hold) exec->hold->after_fork(exec, was_held && !exec->order.held);
  }
}

__attribute__((constructor)) static void watch_forks(void) { pthread_atfork(NULL, NULL, after_fork); }

bool ek_queues_forked(void) { return forked; }

static bool is_asynchronous(const ek_exec *exec) { return exec->backend && exec->backend->discrete && !forked; }

static void advance(ek_exec *exec, ek_moment moment) {
  ek_moment finished = exec->finished;
  while (finished < moment && !atomic_compare_exchange_weak(&exec->finished, &finished, moment)) {
  }
}

/* All work that was queued before this has reached the back end. */
static ek_moment submitted(const ek_exec *exec) {
  const ek_moment moment = present, held_since = exec->held_since;
  return held_since < moment ? held_since : moment;
}

static ek_status drain(ek_exec *exec) {
  const ek_moment moment = submitted(exec);
  const ek_status status = exec->backend->fence(exec);
  advance(exec, moment); /* work that faulted has stopped too */
  return status;
}

/* A wait takes the error off its queue, so the message holds that of every queue that had one. */
static ek_status drain_all(void) {
  ek_status status = EK_OK;
  ek_text messages = {0};
  pthread_rwlock_rdlock(&lock);
  for (ek_exec *exec = queues; exec; exec = exec->next) {
    const ek_status own = is_asynchronous(exec) ? drain(exec) : EK_OK;
    if (!own) continue;
    if (!status || !strstr(ek_text_string(&messages), ek_last_error()))
      ek_text_printf(&messages, "%s%s", status ? "\n" : "", ek_last_error());
    if (!status || own != EK_ERROR_KERNEL) status = own;
  }
  pthread_rwlock_unlock(&lock);
  if (messages.length) ek_error_set(status, "%s", ek_text_string(&messages));
  ek_text_free(&messages);
  return status;
}

static ek_status finish_turns(ek_exec *exec, ek_status status) {
  ek_queue_flush(exec);
  ek_turns_wait(exec);
  return ek_queue_take_error(exec, status);
}

/* Calls `visit` for each queue but `ignored` that is `wanted`, with the status so far. The list is not locked during a
 * visit, which may be long, so the search starts again after each, among the queues that are older. */
static ek_status visit_queues(bool (*wanted)(const ek_exec *), const ek_exec *ignored,
                              ek_status (*visit)(ek_exec *, ek_status), ek_status status) {
  for (ek_moment before = UINT64_MAX;;) {
    pthread_rwlock_rdlock(&lock);
    ek_exec *exec = queues;
    while (exec && (exec->opened >= before || exec == ignored || !wanted(exec))) exec = exec->next;
    if (exec) before = exec->opened, exec->visitors++;
    pthread_rwlock_unlock(&lock);
    if (!exec) return status;
    status = visit(exec, status);
    exec->visitors--;
  }
}

static bool holds_work(const ek_exec *exec) { return exec->held_since != EK_NOTHING_HELD; }
static bool is_holding_host(const ek_exec *exec) { return !exec->backend->discrete && holds_work(exec); }
static bool is_holding_device(const ek_exec *exec) { return is_asynchronous(exec) && holds_work(exec); }
static bool is_fused_device(const ek_exec *exec) { return is_asynchronous(exec) && ek_queue_is_fused(exec); }

static bool is_busy_host(const ek_exec *exec) {
  return !exec->backend->discrete && (ek_queue_is_fused(exec) || !ek_queue_lock_is_free(&exec->order));
}

static ek_status flush(ek_exec *exec, ek_status status) {
  ek_queue_flush(exec);
  return status;
}

static ek_status refuse_wait(void) {
  return ek_error_set(EK_ERROR_STATE, "this call waits, which is impossible between ek_graph_begin and ek_graph_end: "
                                      "recorded work has not run. Use the _on form of a copy, or end the graph first.");
}

ek_status ek_queue_wait(ek_exec *exec) {
  if (ek_queue_is_recording(exec)) return refuse_wait();
  if (!is_asynchronous(exec)) return finish_turns(exec, EK_OK);
  ek_queue_flush(exec);
  return ek_queue_take_error(exec, drain(exec));
}

ek_status ek_device_queues_wait(void) {
  if (ek_queue_is_recording(NULL)) return refuse_wait();
  if (!device_queues) return EK_OK;
  visit_queues(is_holding_device, NULL, flush, EK_OK);
  return visit_queues(is_fused_device, NULL, ek_queue_take_error, drain_all());
}

/* A call from inside a kernel does not wait for host queues, since one of them is waiting for it. But it sees the work
 * that they would have finished, had they not been fused. */
ek_status ek_queues_wait(void) {
  if (ek_queue_is_recording(NULL)) return refuse_wait();
  ek_held_work_run(NULL); /* first, as an error in it would overwrite the message of another */
  const ek_status status = ek_device_queues_wait();
  return status == EK_ERROR_STATE || ek_now_running.turn ? status
                                                         : visit_queues(is_busy_host, NULL, finish_turns, status);
}

ek_moment ek_queues_now(void) { return ++present; }
ek_moment ek_queues_present(void) { return present; }

bool ek_queues_passed(ek_moment moment, const ek_exec *ignored) {
  if (!device_queues) return true;
  bool passed = true;
  pthread_rwlock_rdlock(&lock);
  for (ek_exec *exec = queues; exec && passed; exec = exec->next) {
    if (exec == ignored || !is_asynchronous(exec) || exec->finished >= moment) continue;
    const ek_moment asked = submitted(exec);
    passed = asked >= moment && exec->backend->idle(exec);
    if (passed) advance(exec, asked);
  }
  pthread_rwlock_unlock(&lock);
  return passed;
}

void ek_queue_give_hold(ek_exec *exec, ek_hold *hold) {
  exec->hold = hold;
  if (!exec->backend->discrete) hosts_hold = true;
}

bool ek_held_work_passed(ek_moment moment, const ek_exec *ignored) {
  if (!hosts_hold) return true;
  pthread_rwlock_rdlock(&lock);
  const ek_exec *exec = queues;
  while (exec && (exec == ignored || exec->backend->discrete || exec->held_since >= moment)) exec = exec->next;
  pthread_rwlock_unlock(&lock);
  return !exec;
}

void ek_held_work_run(const ek_exec *ignored) {
  if (hosts_hold) visit_queues(is_holding_host, ignored, flush, EK_OK);
}

/* Without a device a run starts with two queues, and the host's reaches the default one's memory only after a wait. */
bool ek_queue_is_alone(const ek_exec *exec) {
  return exec->backend->discrete ? !exposed : all_queues == 2 && exec == ek_default_exec();
}

/* A thread that comes while another is still waiting must wait too. */
void ek_queues_expose(void) {
  if (settled) return;
  exposed = true;
  visit_queues(is_holding_device, NULL, flush, EK_OK);
  pthread_rwlock_rdlock(&lock);
  for (ek_exec *exec = queues; exec; exec = exec->next)
    if (is_asynchronous(exec)) exec->backend->settle(exec);
  pthread_rwlock_unlock(&lock);
  settled = true;
}

ek_status ek_queue_open(ek_exec **out, ek_device *device, bool foreign, void *native) {
  const ek_backend *const backend = device->backend;
  if (backend->discrete && device_queues) ek_queues_expose();
  if (++all_queues == 3) ek_held_work_run(NULL);

  ek_exec *const exec = ek_cell_alloc();
  if (!exec) return ek_error_set(EK_ERROR_MEMORY, "there is no host memory for another queue.");
  pthread_rwlock_wrlock(&lock);
  exec->backend = backend, exec->device = device, exec->finished = exec->opened = ek_queues_now();
  exec->held_since = EK_NOTHING_HELD;
  exec->lent = foreign;
  const ek_status status = backend->discrete ? backend->open_queue(exec, foreign, native) : EK_OK;
  if (status) {
    ek_cell_free(exec);
  } else {
    exec->next = queues, exec->link = &queues;
    if (queues) queues->link = &exec->next;
    *out = queues = exec;
    device_queues += backend->discrete;
  }
  pthread_rwlock_unlock(&lock);
  return status;
}

static void close_locked(ek_exec *exec) {
  if (!exec->backend) return; /* another thread has destroyed it first */
  while (exec->visitors) sched_yield();
  if (is_asynchronous(exec)) exec->backend->close_queue(exec);
  exec->fusers = 0;
  if (exec->hold) exec->hold->close(exec);
  *exec->link = exec->next;
  if (exec->next) exec->next->link = exec->link;
  exec->backend = NULL;
  ek_cell_free(exec);
}

void ek_queue_close(ek_exec *exec) {
  pthread_rwlock_wrlock(&lock);
  close_locked(exec);
  pthread_rwlock_unlock(&lock);
}

void ek_queues_close(void) {
  pthread_rwlock_wrlock(&lock);
  while (queues) close_locked(queues);
  all_queues = device_queues = 0;
  exposed = settled = hosts_hold = false;
  pthread_rwlock_unlock(&lock);
}
