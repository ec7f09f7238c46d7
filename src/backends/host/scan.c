/* Scans on the host, as a chained scan over blocks that fit the cache, so that memory is read only once. A worker
 * claims the next block and sums it, waits for the total of the blocks before it, and then runs the block again with
 * its prefixes. The blocks depend on the range alone, so the result has the same bits at any number of threads. */
#include "backends/host/host.h"
#include "base/sanitizers.h"

#include <einkorn/kernel/kernel.h>
#include <sched.h>
#include <string.h>

enum {
  STREAMS = EK_SCAN_STREAMS_, /* chunks in a block */
  ONE_PASS_ITEMS = 4096,      /* up to here a single final pass is quickest */
  BLOCKS_WANTED = 64,
  LEAST_GRAIN = 512,
  MOST_GRAIN = 4096,
  SKEW = 8, /* keeps a block's chunks off each other's cache sets */
};

typedef struct scan {
  const ek_running *running;
  const ek_job *job;
  ek_index grain, blocks;
  char *total;  /* of the blocks before `joined` */
  char *spaces; /* for each worker, the sums of a block's chunks and then their prefixes */
  size_t space_size;
  _Alignas(64) _Atomic ek_index next; /* the first block that no worker has claimed */
  _Alignas(64) _Atomic ek_index joined;
} scan;

/* Runs a block's items, each chunk continuing from its own partial. */
static void pass(const scan *self, ek_index block, char *partials, bool final) {
  const ek_job *const job = self->job;
  const ek_index start = block * STREAMS * self->grain, items = ek_min_index(STREAMS * self->grain, job->count - start);
  const ek_task_ task = {.args = job->args,
                         .lo = {job->lo[0] + start},
                         .hi = {job->lo[0] + start + items},
                         .final = final,
                         .unit = items == STREAMS * self->grain ? job->unit : EK_NO_UNIT_,
                         .grain = self->grain,
                         .records = partials,
                         .record_size = job->record_size};
  job->plan->kernel->run(&task);
}

static void scan_worker(void *context, int worker, int workers) {
  (void)workers;
  scan *const self = context;
  const ek_job *const job = self->job;
  const size_t size = job->record_size;
  char *const sums = self->spaces + (size_t)worker * self->space_size, *const prefixes = sums + STREAMS * size;
  const ek_running outer = ek_now_running;
  ek_now_running = *self->running;

  if (job->count <= ONE_PASS_ITEMS) pass(self, 0, self->total, true);
  for (ek_index block = 0; (block = atomic_fetch_add_explicit(&self->next, 1, memory_order_relaxed)) < self->blocks;) {
    job->plan->kernel->records(EK_RECORDS_INIT_, job->args, sums, NULL, STREAMS, size);
    pass(self, block, sums, false);
    /* Every earlier block has been claimed by a thread that is running, so this wait ends. */
    for (int spins = 0; atomic_load_explicit(&self->joined, memory_order_acquire) != block;)
      if (spins < 20000)
        spins++;
      else
        sched_yield();
    ek_happens_after(&self->joined);
    for (size_t chunk = 0; chunk < STREAMS; chunk++) {
      memcpy(prefixes + chunk * size, self->total, size);
      job->plan->kernel->records(EK_RECORDS_JOIN_, job->args, self->total, sums + chunk * size, 1, size);
    }
    ek_happens_before(&self->joined);
    atomic_store_explicit(&self->joined, block + 1, memory_order_release);
    pass(self, block, prefixes, true);
  }
  ek_now_running = outer;
}

ek_status ek_host_run_scan(const ek_running *running, void *context) {
  (void)context;
  const ek_exec *const exec = running->exec;
  const ek_job *const job = running->job;
  scan self = {.running = running, .job = job, .grain = ONE_PASS_ITEMS};
  if (job->count > ONE_PASS_ITEMS) {
    self.grain = ek_clamp_index(job->count / STREAMS / BLOCKS_WANTED, LEAST_GRAIN, MOST_GRAIN) / 16 * 16 + SKEW;
    self.blocks = ek_divide_up(job->count, STREAMS * self.grain);
  }
  const ek_index workers = ek_clamp_index(self.blocks, 1, exec->device->concurrency);
  self.space_size = ek_round_up(job->record_size * 2 * STREAMS, 64);
  ek_host_buffer buffer;
  const ek_status status = ek_host_buffer_alloc(&buffer, (size_t)(1 + workers) * self.space_size, job);
  if (status) return status;
  self.total = buffer.data;
  self.spaces = buffer.data + self.space_size;

  job->plan->kernel->records(EK_RECORDS_INIT_, job->args, self.total, NULL, 1, job->record_size);
  if (job->count) exec->backend->parallel(scan_worker, &self, (int)workers);
  ek_job_deliver(running, self.total);
  ek_host_buffer_free(&buffer);
  return EK_OK;
}
