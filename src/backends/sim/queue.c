/* Each queue is a list of commands that have yet to run: its backlog. One lock covers every queue, and the thread that
 * holds it does the work. */
#include "backends/sim/queue.h"

#include "backends/sim/launch.h"
#include "backends/sim/memory.h"
#include "base/error.h"
#include "base/fp_mode.h"
#include "base/sanitizers.h"
#include "runtime/checker.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* When either bound is reached, the older half of the backlog runs. */
enum { MOST_ENTRIES = 4096, MOST_STAGED = 1 << 25, MESSAGE_LENGTH = 2048 };

typedef struct queue queue;

typedef struct entry {
  struct entry *next;
  ek_command command; /* its job is a clone */
  ek_timer *timer;    /* may be NULL */
  ek_fp_mode fp_mode; /* of the thread that queued it */
  queue *awaited;     /* if not NULL, the entry is no command, but waits until this has done `ticket` entries */
  uint64_t ticket;
  size_t staged; /* the size of `stage`, which stands in for a source in host memory */
  char stage[];
} entry;

struct queue {
  const ek_exec *exec;
  int number; /* in the order of opening */
  entry *first, **end;
  uint64_t queued, done;
  size_t staged;
  int users;        /* its ek_exec, and the entries that wait for it */
  atomic_bool busy; /* it has work to do, or a fault to report */
  bool unwaited;    /* under the checker: work has run that the host has not waited for */
  ek_status fault;  /* the first since the last wait; a real fault replaces an item's report */
  char message[MESSAGE_LENGTH];
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static _Atomic int opened;

static void drop(queue *self) {
  if (!--self->users) free(self);
}

/* As on a GPU, no kernel runs behind a fault, where it would build on work that was never done. An error that an item
 * has reported stops nothing. */
static bool is_stopped(const queue *self) { return self->fault && self->fault != EK_ERROR_KERNEL; }

static void run_kernel(queue *self, ek_job *job) {
  if (is_stopped(self)) return;
  if (self->fault) ek_job_drop_host_results(job); /* the call that waits for them is about to fail */
  const ek_status status = ek_sim_run(job, self->exec);
  if (!status || status == self->fault) return;
  self->fault = status;
  (void)snprintf(self->message, sizeof self->message, "%s", ek_last_error());
}

static void set_busy(queue *self, bool busy) {
  ek_happens_before(&self->busy);
  self->busy = busy;
}

static void perform(queue *self, const ek_command *command, ek_timer *timer) {
  const bool copies = command->kind == EK_COMMAND_COPY;
  ek_sim_reach(copies ? EK_SIM_EVERY_DEVICE : 1U << self->exec->device->ordinal);
  const double begin = timer ? ek_seconds() : 0;
  EK_TELL_CHECKER(begin, self->number, self->exec, command);
  if (command->kind == EK_COMMAND_LAUNCH) {
    run_kernel(self, command->job);
  } else if (command->size && copies) {
    memcpy(command->to.data, command->from.data, command->size);
  } else if (command->size) {
    memset(command->to.data, command->byte, command->size);
  }
  if (ek_checking) ek_checking->end();
  if (timer) timer->done(timer, begin, ek_seconds());
}

/* Runs entries until `ticket` of them are done. A wait is only ever for earlier entries, so this recurses no deeper
 * than there are queues. */
static void catch_up(queue *self, uint64_t ticket) {
  while (self->first && self->done < ticket) {
    entry *const oldest = self->first;
    if (oldest->awaited) {
      catch_up(oldest->awaited, oldest->ticket);
      drop(oldest->awaited);
    } else {
      const ek_fp_mode own = ek_fp_mode_swap(oldest->fp_mode);
      perform(self, &oldest->command, oldest->timer);
      ek_fp_mode_swap(own);
    }
    if (!(self->first = oldest->next)) self->end = &self->first;
    self->staged -= oldest->staged;
    self->done++;
    free(oldest->command.job);
    free(oldest);
  }
  set_busy(self, self->first || self->fault || self->unwaited);
}

static void note_wait(queue *self) {
  self->unwaited = false;
  EK_TELL_CHECKER(waited, self->number);
}

/* Runs the backlog, then `last` if there is one, and hands over any fault. */
static ek_status finish(queue *self, const ek_command *last, ek_timer *timer) {
  catch_up(self, self->queued);
  if (last && !is_stopped(self))
    perform(self, last, timer);
  else if (timer)
    timer->done(timer, 0, 0);
  note_wait(self);
  const ek_status fault = self->fault;
  self->fault = EK_OK;
  set_busy(self, false);
  return fault ? ek_error_set(fault, "%s", self->message) : EK_OK;
}

static void append(queue *self, entry *newest) {
  *self->end = newest;
  self->end = &newest->next;
  self->staged += newest->staged;
  self->queued++;
  self->busy = true;
  self->unwaited = ek_checking != NULL;
  if (ek_checking) catch_up(self, self->queued);
  while (self->queued - self->done > MOST_ENTRIES || self->staged > MOST_STAGED)
    catch_up(self, self->done + (self->queued - self->done + 1) / 2);
}

/* Closes the devices' memory again before the caller's own code runs. */
static ek_status leave(ek_status status) {
  ek_sim_reach(0);
  pthread_mutex_unlock(&lock);
  return status;
}

static bool in_host_memory(ek_bytes bytes) {
  int ordinal;
  return ek_sim_locate(bytes.data, &ordinal) == EK_HOST;
}

/* An entry that does the command later, or NULL if it has to be done now. */
static entry *defer(const ek_command *command) {
  const bool copies = command->kind == EK_COMMAND_COPY;
  if (command->job ? command->job->returns : in_host_memory(command->to)) return NULL;
  const size_t staged = copies && in_host_memory(command->from) && !ek_checking ? command->size : 0;
  entry *const later = staged <= MOST_STAGED ? malloc(sizeof *later + staged) : NULL;
  if (!later) return NULL;
  *later = (entry){.command = *command, .fp_mode = ek_fp_mode_get(), .staged = staged};
  if (staged) later->command.from.data = memcpy(later->stage, command->from.data, staged);
  return later;
}

/* The command's job is a clone, which this takes over. */
static ek_status enqueue(queue *self, const ek_command *command, ek_timer *timer) {
  ek_status status = EK_OK;
  entry *const later = defer(command);
  if (later) {
    later->timer = timer;
    append(self, later);
  } else {
    status = finish(self, command, timer);
    free(command->job);
  }
  return status;
}

static ek_status refuse_clone(const ek_job *job, ek_timer *timer) {
  if (timer) timer->done(timer, 0, 0);
  return ek_error_set(EK_ERROR_MEMORY, "there is no memory to queue kernel '%s'.", job->plan->kernel->name);
}

ek_status ek_sim_submit_timed(ek_exec *exec, const ek_command *command, ek_timer *timer) {
  /* Under the lock, no other job's globals are in the place of those that the clone records. */
  pthread_mutex_lock(&lock);
  ek_command own = *command;
  if (command->job) own.job = ek_job_clone(command->job);
  return leave(command->job && !own.job ? refuse_clone(command->job, timer) : enqueue(exec->queue, &own, timer));
}

ek_status ek_sim_submit(ek_exec *exec, const ek_command *command) { return ek_sim_submit_timed(exec, command, NULL); }

ek_status ek_sim_wait_for(ek_exec *later, ek_exec *earlier) {
  queue *const awaited = earlier->queue;
  entry *const wait = malloc(sizeof *wait);
  pthread_mutex_lock(&lock);
  EK_TELL_CHECKER(wait_for, ((const queue *)later->queue)->number, awaited->number);
  if (wait) {
    *wait = (entry){.awaited = awaited, .ticket = awaited->queued};
    awaited->users++;
    append(later->queue, wait);
  } else {
    catch_up(awaited, awaited->queued);
  }
  return leave(EK_OK);
}

ek_status ek_sim_fence(ek_exec *exec) {
  if (ek_sim_idle(exec)) return EK_OK;
  pthread_mutex_lock(&lock);
  return leave(finish(exec->queue, NULL, NULL));
}

void ek_sim_settle(ek_exec *exec) {
  queue *const self = exec->queue;
  pthread_mutex_lock(&lock);
  note_wait(self);
  catch_up(self, self->queued);
  (void)leave(EK_OK);
}

bool ek_sim_idle(ek_exec *exec) {
  const queue *const self = exec->queue;
  if (self->busy) return false;
  ek_happens_after(&self->busy);
  return true;
}

ek_status ek_sim_open_queue(ek_exec *exec, bool foreign, void *native) {
  (void)foreign, (void)native; /* there are no native streams to adopt */
  queue *const self = calloc(1, sizeof *self);
  if (!self) return ek_error_set(EK_ERROR_MEMORY, "there is no memory for another queue on sim.");
  self->exec = exec;
  self->number = opened++;
  self->end = &self->first;
  self->users = 1;
  exec->queue = self;
  return EK_OK;
}

void ek_sim_queues_stop(void) { opened = 0; }

void ek_sim_close_queue(ek_exec *exec) {
  queue *const self = exec->queue;
  pthread_mutex_lock(&lock);
  note_wait(self);
  catch_up(self, self->queued);
  drop(self);
  (void)leave(EK_OK);
}
