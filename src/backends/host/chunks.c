/* With one index, a run of chunks is a single call to the kernel. With more, a reduction makes a call for each tile, on
 * which the order of its additions depends, and a loop joins tiles where it can. */
#include "backends/host/chunks.h"

void ek_chunks_run(const ek_job *job, const ek_partition *partition, const void *args, ek_unit_stride_ unit,
                   char *partials, ek_index first, ek_index last) {
  const ek_kernel_ *const kernel = job->plan->kernel;
  const ek_index grain = partition->grain, end = ek_min_index(last * grain, partition->iterations);
  ek_task_ task;
  task.args = args, task.left = job->left, task.unit = unit, task.grain = INT64_MAX;
  task.records = partials + (size_t)first * job->record_size, task.record_size = job->record_size;
  if (kernel->pattern == EK_TEAM_) task.team = (ek_team){.league_size = job->count, .team_size = 1, .vector_size = 1};
  if (job->record_size) kernel->records(EK_RECORDS_INIT_, args, task.records, NULL, last - first, job->record_size);

  if (job->rank == 1) {
    if (job->record_size) task.grain = grain;
    task.lo[0] = job->lo[0] + first * grain, task.hi[0] = job->lo[0] + end;
    kernel->run(&task);
    return;
  }
  ek_partition_tile(&task, partition, job, first * grain);
  for (ek_index tile = first * grain, in_chunk = 0; tile < end; ek_partition_next_tile(&task, partition, job)) {
    tile += job->record_size ? 1 : ek_partition_widen(&task, partition, job, end - tile);
    kernel->run(&task);
    if (++in_chunk == grain) task.records = (char *)task.records + job->record_size, in_chunk = 0;
  }
}

void ek_chunks_deliver(const ek_running *running, char *partials, ek_index chunks) {
  const ek_job *const job = running->job;
  const ek_kernel_ *const kernel = job->plan->kernel;
  if (!job->count) kernel->records(EK_RECORDS_INIT_, job->args, partials, NULL, 1, job->record_size);
  kernel->records(EK_RECORDS_JOIN_, job->args, partials, partials + job->record_size, chunks - 1, job->record_size);
  ek_job_deliver(running, partials);
}
