/* Parallel loops, reductions and team kernels on the host. The range is cut into chunks (partition.h), and the workers
 * claim those from a scheduler (scheduler.h). A reduction has one partial for each chunk, and joins them in order.
 * A launch stays on the calling thread if its kernel was quick last time, or if threads slow each other down
 * (contention.h). That has no effect on its results. */
#include "backends/host/chunks.h"
#include "backends/host/contention.h"
#include "backends/host/host.h"
#include "backends/host/scatter.h"
#include "backends/host/scheduler.h"
#include "backends/host/ticks.h"
#include "base/sanitizers.h"

#include <string.h>

typedef struct run {
  const ek_running *running;
  const ek_job *job;
  ek_partition partition;
  ek_scheduler scheduler;
  char *partials; /* one for each chunk */
  char *privates; /* for each worker, when there is scratch or a scatter view: the arguments, then the scratch */
  ek_scatter_copies scatter;
  size_t args_size, private_size;
  ek_index first;     /* the chunks before this are done */
  float worker_ticks; /* what worker 0 took */
  _Atomic bool heavy; /* some worker took long */
} run;

/* Chooses a copy of the kernel's loop. An EK_FOR's unit-stride copy assumes that it has its scatter views to itself, so
 * atomics need the general one. A reduction never changes copy, because the two add in different orders. */
static ek_unit_stride_ loop_to_run(const run *self) {
  const ek_kernel_ *const kernel = self->job->plan->kernel;
  return self->scatter.atomic && kernel->pattern == EK_FLAT_ && !kernel->acc_size ? EK_NO_UNIT_ : self->job->unit;
}

static void run_chunks(const run *self, const void *args, ek_index first, ek_index end) {
  ek_chunks_run(self->job, &self->partition, args, loop_to_run(self), self->partials, first, end);
}

/* The job's arguments, or a copy of them that points to this worker's own scratch and scatter views. */
static const void *arguments_for(const run *self, int worker) {
  if (!self->private_size) return self->job->args;
  char *const args =
      memcpy(self->privates + (size_t)worker * self->private_size, self->job->args, self->job->plan->kernel->args_size);
  ek_job_bind_scratch(self->job, args, args + self->args_size, 0);
  if (ek_plan_has(self->job->plan, EK_PARAM_SCATTER_)) ek_scatter_bind(&self->scatter, self->job, args, worker);
  return args;
}

static void run_worker(void *context, int worker, int workers) {
  (void)workers;
  run *const self = context;
  const ek_running outer = ek_now_running;
  ek_now_running = *self->running;
  uint64_t mark = 0;
  ek_ticks_since(&mark);

  const void *const args = arguments_for(self, worker);
  for (ek_claim claim = {.worker = worker}; ek_scheduler_claim(&self->scheduler, &claim);)
    run_chunks(self, args, claim.first, claim.end);
  if (self->scatter.memory) ek_scatter_survey(&self->scatter, self->job, worker);

  const float ticks = ek_ticks_since(&mark);
  if (!worker)
    self->worker_ticks = ticks;
  else if (ticks > (float)EK_LIGHT_TICKS)
    atomic_store_explicit(&self->heavy, true, memory_order_relaxed);
  ek_now_running = outer;
}

static float expected_ticks(const ek_job *job) {
  return atomic_load_explicit(&job->plan->item_ticks, memory_order_relaxed) * (float)job->count;
}

/* Runs the chunks that are left. Returns an estimate of what one thread would have taken. */
static float run_in_parallel(run *self, int threads) {
  const int workers = (int)ek_min_index(threads, self->partition.chunks - self->first);
  const ek_job *const job = self->job;
  /* TSan sees a race only between two threads, so under it no worker may steal all the work. */
  const ek_schedule schedule = ek_under_tsan() ? EK_STATIC : job->hints.schedule;
  ek_scheduler_init(&self->scheduler, schedule, self->first, self->partition.chunks, workers, expected_ticks(job));
  const bool scatters = ek_plan_has(job->plan, EK_PARAM_SCATTER_);
  if (scatters) ek_scatter_open(&self->scatter, job, workers, expected_ticks(job));
  atomic_store_explicit(&self->heavy, false, memory_order_relaxed);
  uint64_t mark = 0;
  ek_ticks_since(&mark);
  self->running->exec->backend->parallel(run_worker, self, workers);
  /* The elapsed time of a light run is mostly synchronisation, so worker 0's own time is the better estimate. In a
   * heavy run it is not, as worker 0 may have had the easy items. */
  const float ticks = self->heavy ? ek_ticks_since(&mark) : self->worker_ticks;
  if (scatters) ek_scatter_close(&self->scatter, self->running->exec, job);
  return ticks * (float)workers;
}

/* Runs a launch that is expected to be light on this thread, and returns its time. It times the first eighth, and if
 * that shows the launch to be heavy after all, runs the rest in parallel. */
static float run_on_caller(run *self, int threads) {
  const void *const args = arguments_for(self, 0);
  const ek_index chunks = self->partition.chunks;
  uint64_t mark = 0;
  ek_ticks_since(&mark);
  self->first = (chunks + 7) / 8;
  run_chunks(self, args, 0, self->first);
  float ticks = ek_ticks_since(&mark);
  if (self->first < chunks && ticks > (float)EK_LIGHT_TICKS)
    ticks += run_in_parallel(self, threads);
  else if (self->first < chunks) {
    run_chunks(self, args, self->first, chunks);
    ticks += ek_ticks_since(&mark);
  }
  return ticks;
}

/* Runs chunks on this thread for as long as it keeps the pace, and any that are then left in parallel. The steps are
 * short enough that a first one which fails adds only a quarter to the launch. */
static float run_at_pace(run *self, int threads, float pace) {
  const void *const args = arguments_for(self, 0);
  const ek_index chunks = self->partition.chunks, step = ek_divide_up(chunks, 4 * (ek_index)threads);
  const float chunk_ticks = pace * (float)self->job->count / (float)chunks;
  float ticks = 0;
  uint64_t mark = 0;
  ek_ticks_since(&mark);
  while (self->first < chunks && ticks <= chunk_ticks * (float)self->first) {
    const ek_index end = ek_min_index(self->first + step, chunks);
    run_chunks(self, args, self->first, end);
    self->first = end;
    ticks += ek_ticks_since(&mark);
  }
  ek_contention_ran_alone(&self->job->plan->contention, ticks <= chunk_ticks * (float)self->first);
  return self->first < chunks ? ticks + run_in_parallel(self, threads) : ticks;
}

static float run_heavy(run *self, int threads) {
  const ek_job *const job = self->job;
  if (!ek_may_contend(job) || ek_under_tsan()) return run_in_parallel(self, threads);
  const float pace = ek_contention_begin(&job->plan->contention);
  if (pace > 0) return run_at_pace(self, threads, pace);
  uint64_t mark = 0;
  ek_ticks_since(&mark);
  const float ticks = run_in_parallel(self, threads);
  ek_contention_ran_together(&job->plan->contention, ek_ticks_since(&mark) / (float)job->count);
  return ticks;
}

static void note_atomics(const run *self, ek_job *job) {
  if (loop_to_run(self) == job->unit) return;
  job->miss = EK_MISS_ATOMICS;
  for (job->miss_field = 0; job->plan->fields[job->miss_field].kind != EK_PARAM_SCATTER_;) job->miss_field++;
}

ek_status ek_host_run_items(const ek_running *running, void *context) {
  const ek_exec *const exec = running->exec;
  ek_job *const job = context;
  run self;
  self.running = running, self.job = job, self.first = 0, self.args_size = self.private_size = 0,
  self.partition.chunks = 1;
  self.scatter = (ek_scatter_copies){0};
  if (job->count) ek_partition_job(&self.partition, job, exec->device->concurrency);
  const int threads = (int)ek_min_index(exec->device->concurrency, self.partition.chunks);
  if (ek_plan_has(job->plan, EK_PARAM_SCRATCH_) || ek_plan_has(job->plan, EK_PARAM_SCATTER_)) {
    self.args_size = ek_round_up(job->plan->kernel->args_size, EK_MAX_ALIGNMENT_);
    self.private_size = self.args_size + ek_round_up(job->team_scratch + job->thread_scratch, EK_MAX_ALIGNMENT_);
  }
  const size_t partial_bytes = ek_round_up((size_t)self.partition.chunks * job->record_size, EK_MAX_ALIGNMENT_);
  const size_t private_bytes = (size_t)threads * self.private_size,
               range_bytes = (size_t)threads * sizeof(ek_chunk_range);
  ek_host_buffer buffer;
  const ek_status status = ek_host_buffer_alloc(&buffer, partial_bytes + private_bytes + range_bytes, job);
  if (status) return status;
  self.partials = buffer.data;
  self.privates = self.partials + partial_bytes;
  self.scheduler.ranges = (void *)(self.privates + private_bytes);

  if (job->count && threads == 1) { /* there is nothing to decide, so nothing is timed */
    run_chunks(&self, arguments_for(&self, 0), 0, self.partition.chunks);
  } else if (job->count) {
    const float expected = expected_ticks(job);
    const bool light = expected > 0 && expected < (float)EK_LIGHT_TICKS && !ek_under_tsan();
    const float ticks = light ? run_on_caller(&self, threads) : run_heavy(&self, threads);
    /* Other threads read the plan, so its cache line is left alone unless the estimate is far off. */
    if (ticks > 1.5F * expected || expected > 1.5F * ticks)
      atomic_store_explicit(&job->plan->item_ticks, ticks / (float)job->count, memory_order_relaxed);
  }
  if (self.scatter.atomic) note_atomics(&self, job);
  if (job->record_size) ek_chunks_deliver(running, self.partials, self.partition.chunks);
  ek_host_buffer_free(&buffer);
  return EK_OK;
}
