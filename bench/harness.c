/* The standard workloads as a suite: a side's result is right if its digest is the reference's. */
#include "command.h"

#include <inttypes.h>
#include <stdio.h>

static const bench_entry *entry_for(const bench_side *side, const bench_workload *workload) {
  for (size_t i = 0; i < side->entry_count; i++)
    if (side->entries[i].kind == workload->kind && side->entries[i].type == workload->type) return &side->entries[i];
  return NULL;
}

static bench_listing list(const void *context, int index) {
  const bench_side *side = context;
  const bench_workload *workload = &bench_workloads[index];
  bench_listing listing = {.name = workload->name, .extra = workload->extra};
  if (!side->gpu && workload->cpu.columns == 0)
    listing.obstacle = "runs only on a GPU";
  else if (!entry_for(side, workload))
    listing.obstacle = "is not in this program";
  return listing;
}

static bench_outcome run(const void *context, int index, int64_t size, bench_timer *timer) {
  const bench_side *side = context;
  const bench_workload *workload = &bench_workloads[index];
  const bench_problem problem = bench_problem_of(workload, side->gpu, size);
  timer->solved = problem;
  const uint64_t digest = entry_for(side, workload)->run(&problem, timer);
  const uint64_t expected = bench_reference(&timer->solved);
  bench_outcome outcome = {.size = problem.size, .bytes = bench_bytes(&problem)};
  if (digest != expected)
    snprintf(outcome.error, sizeof outcome.error, "its digest is %016" PRIx64 ", not %016" PRIx64, digest, expected);
  return outcome;
}

int bench_main(const bench_side *side, int argc, char **argv) {
  const bench_suite suite = {side, side->fence, (int)bench_workload_count, BENCH_MAX_SIZE, list, run};
  return bench_command(&suite, argc, argv);
}
