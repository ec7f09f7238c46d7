/* A job is divided into chunks: single items or teams, or runs of items when there are very many. Workers stand for a
 * GPU's threads or blocks. They run in a scrambled order, and each takes every n-th chunk, as in a grid-stride loop,
 * with a partial of its own. */
#include "backends/sim/launch.h"

#include "backends/sim/audit.h"
#include "backends/sim/team.h"
#include "base/error.h"
#include "runtime/checker.h"

#include <stdlib.h>
#include <string.h>

enum {
  MOST_CHUNKS = 1 << 16,
  MOST_CHECKED_CHUNKS = 16, /* the checker finds a race in any order, and long runs are quicker */
  MOST_ACCUMULATORS = 1 << 12,
  MOST_ACCUMULATED_BYTES = 1 << 20, /* bounds the time spent starting and joining large accumulators */
  WORKERS_IN_A_BLOCK = 64,
  RECORD_ALIGNMENT = 256
};

typedef struct run {
  const ek_job *job;
  ek_index chunks, grain;
  int threads, lanes;
  ek_sim_group *group; /* NULL unless the chunks are teams */
  char *total, *spare, *partials;
} run;

/* Visits each number below `count` once, from the last, in steps of about the golden section. */
typedef struct scramble {
  ek_index count, step, now;
} scramble;

static bool coprime(ek_index a, ek_index b) { return b ? coprime(b, a % b) : a == 1; }

static scramble scramble_of(ek_index count) {
  ek_index step = count / 8 * 3 + 1;
  while (!coprime(count, step)) step--;
  return (scramble){count, step, step - 1};
}

static ek_index scramble_next(scramble *order) {
  order->now += order->now < order->step ? order->count - order->step : -order->step;
  return order->now;
}

static void init_partials(const ek_job *job, void *partials, ek_index count) {
  if (job->record_size)
    job->plan->kernel->records(EK_RECORDS_INIT_, job->args, partials, NULL, count, job->record_size);
}

static void join_partials(const ek_job *job, void *to, const void *from, ek_index count, size_t stride) {
  if (job->record_size) job->plan->kernel->records(EK_RECORDS_JOIN_, job->args, to, from, count, stride);
}

/* Runs `count` items from the one numbered `first`, a row at a time. */
static void run_items(const ek_job *job, ek_task_ *task, ek_index first, ek_index count) {
  const int inner = job->rank - 1;
  const ek_index end = first + count;
  for (int d = inner; d > 0; d--) {
    const ek_index extent = job->hi[d] - job->lo[d];
    task->lo[d] = job->lo[d] + first % extent;
    first /= extent;
  }
  task->lo[0] = job->lo[0] + first;

  for (;;) {
    const ek_index length = ek_min_index(count, job->hi[inner] - task->lo[inner]);
    for (int d = 0; d < inner; d++) task->hi[d] = task->lo[d] + 1;
    task->hi[inner] = task->lo[inner] + length;
    task->grain = length;
    EK_TELL_CHECKER(row, task, end - count);
    job->plan->kernel->run(task);
    if (!(count -= length)) return;
    task->lo[inner] = job->lo[inner];
    for (int d = inner - 1; d >= 0 && ++task->lo[d] == job->hi[d]; d--) task->lo[d] = job->lo[d];
  }
}

static ek_task_ task_of(const run *self) {
  const ek_job *const job = self->job;
  return (ek_task_){.args = job->args, .left = job->left, .records = self->partials, .record_size = job->record_size};
}

static void run_chunk(const run *self, ek_task_ *task, ek_index chunk) {
  const ek_index first = chunk * self->grain;
  run_items(self->job, task, first, ek_min_index(self->grain, self->job->count - first));
}

/* A reduction's workers take two chunks or more, so that a body which overwrites its accumulator shows. */
static ek_index count_workers(const run *self) {
  const size_t bytes = self->job->record_size * (size_t)(self->threads * self->lanes);
  if (!bytes) return self->chunks;
  const ek_index affordable = ek_min_index(MOST_ACCUMULATORS, 2 + (ek_index)(MOST_ACCUMULATED_BYTES / bytes));
  return ek_min_index(ek_divide_up(self->chunks, 2), affordable);
}

/* Workers join into their block's partial, and blocks into the total. Of a thread's lanes, only the first is joined. */
static ek_status run_workers(const run *self) {
  const ek_job *const job = self->job;
  const ek_index workers = count_workers(self);
  scramble order = scramble_of(workers);
  ek_task_ task = task_of(self);
  for (ek_index left = workers; left > 0;) {
    init_partials(job, self->spare, 1);
    for (int k = 0; k < WORKERS_IN_A_BLOCK && left > 0; k++, left--) {
      init_partials(job, self->partials, (ek_index)self->threads * self->lanes);
      for (ek_index chunk = scramble_next(&order); chunk < self->chunks; chunk += workers) {
        if (!self->group) run_chunk(self, &task, chunk);
        const ek_status status = self->group ? ek_sim_group_run(self->group, chunk) : EK_OK;
        if (status) return status;
      }
      join_partials(job, self->spare, self->partials, self->threads, job->record_size * (size_t)self->lanes);
    }
    join_partials(job, self->total, self->spare, 1, 0);
  }
  return EK_OK;
}

static void scan_pass(const run *self, bool final) {
  scramble order = scramble_of(self->chunks);
  ek_task_ task = task_of(self);
  task.final = final;
  EK_TELL_CHECKER(step, EK_STEP_PASS, NULL);
  for (ek_index k = 0; k < self->chunks; k++) {
    const ek_index chunk = scramble_next(&order);
    task.records = self->partials + (size_t)chunk * self->job->record_size;
    run_chunk(self, &task, chunk);
  }
}

/* Runs one item of each chunk with `final` false and discards the sums. Only a kernel that wrongly writes is
 * affected. */
static void rehearse_scan(const run *self) {
  if (ek_checking) return; /* which sees the write itself */
  ek_task_ task = task_of(self);
  for (ek_index chunk = 0; chunk < self->chunks; chunk++) {
    init_partials(self->job, self->partials, 1);
    run_items(self->job, &task, chunk * self->grain, 1);
  }
}

/* A two-pass scan, with one extra pass to expose a kernel that writes when `final` is false. In a scan that works in
 * place such a write does most harm before the real passes, and otherwise after them. */
static void run_scan(const run *self) {
  const ek_job *const job = self->job;
  const bool in_place = ek_audit_may_read_its_writes(job);
  if (in_place) rehearse_scan(self);
  init_partials(job, self->partials, self->chunks);
  scan_pass(self, false);
  for (ek_index chunk = 0; chunk < self->chunks; chunk++) {
    char *const partial = self->partials + (size_t)chunk * job->record_size;
    memcpy(self->spare, partial, job->record_size);
    memcpy(partial, self->total, job->record_size);
    join_partials(job, self->total, self->spare, 1, 0);
  }
  scan_pass(self, true);
  if (!in_place) rehearse_scan(self);
}

/* Divides the job into chunks, and returns how many partials its chunks work on. */
static size_t partition(run *self) {
  const ek_job *const job = self->job;
  const ek_pattern_ pattern = job->plan->kernel->pattern;
  if (!job->count) return 0;
  if (pattern == EK_TEAM_)
    ek_sim_team_shape(&self->threads, &self->lanes, job);
  else if (ek_checking)
    self->grain = ek_divide_up(job->count, MOST_CHECKED_CHUNKS);
  else
    self->grain = ek_divide_up(job->count, pattern == EK_SCAN_ ? MOST_ACCUMULATORS : MOST_CHUNKS);
  self->chunks = ek_divide_up(job->count, self->grain);
  return (size_t)(pattern == EK_SCAN_ ? self->chunks : (ek_index)self->threads * self->lanes);
}

static ek_status run_chunks(run *self) {
  switch (self->job->plan->kernel->pattern) {
  case EK_FLAT_: return run_workers(self);
  case EK_SCAN_: run_scan(self); return EK_OK;
  case EK_TEAM_: break;
  }
  ek_audit_team_rules(self->job);
  ek_status status = ek_sim_group_create(&self->group, self->job, self->threads, self->lanes, self->partials);
  if (status) return status;
  status = run_workers(self);
  ek_sim_group_destroy(self->group);
  return status;
}

static ek_status run_job(const ek_running *running, void *context) {
  run *const self = context;
  init_partials(running->job, self->total, 1);
  return self->chunks ? run_chunks(self) : EK_OK;
}

ek_status ek_sim_run(ek_job *job, const ek_exec *exec) {
  const ek_kernel_ *const kernel = job->plan->kernel;
  run self = {.job = job, .grain = 1, .threads = 1, .lanes = 1};
  size_t size;
  void *partials;
  if (__builtin_mul_overflow(2 + partition(&self), job->record_size, &size) ||
      posix_memalign(&partials, RECORD_ALIGNMENT, size ? size : 1))
    return ek_error_set(EK_ERROR_MEMORY, "there is no memory for the accumulators of kernel '%s', of %zu bytes each.",
                        kernel->name, job->record_size);
  self.total = partials;
  self.spare = self.total + job->record_size;
  self.partials = self.spare + job->record_size;

  EK_TELL_CHECKER(lend, EK_LOAN_PARTIALS, (ek_span){partials, size});
  EK_TELL_CHECKER(lend, EK_LOAN_STACK, (ek_span){__builtin_frame_address(0), 0});

  ek_audit audit;
  ek_audit_begin(&audit, job);
  ek_status status = ek_job_run(job, exec, run_job, &self);
  if (!status || status == EK_ERROR_KERNEL) {
    const ek_status fault = ek_audit_end(&audit, job);
    if (status) ek_job_drop_host_results(job);
    EK_TELL_CHECKER(step, EK_STEP_DELIVER, NULL);
    if (fault)
      status = fault;
    else if (job->record_size)
      kernel->records(EK_RECORDS_FINISH_, job->args, NULL, self.total, 1, job->record_size);
  }
  free(partials);
  return status;
}
