/* The openmp back end: the program's own OpenMP threads, so that two pools never compete for the cores. */
#include "backends/host/host.h"
#include "base/settings.h"

#include <omp.h>
#include <pthread.h>

/* libgomp hangs if the child of a fork starts a parallel region, so there the caller works alone. */
static bool forked;
static void after_fork(void) { forked = true; }

static int thread_count(void) { return ek_config.threads ? (int)ek_config.threads : omp_get_max_threads(); }

static ek_status start(int *device_count) {
  static bool watching;
  if (!watching) watching = !pthread_atfork(NULL, NULL, after_fork);
  *device_count = 1;
  return EK_OK;
}

static void describe(ek_text *text, int ordinal) {
  (void)ordinal;
  ek_text_printf(text, "%d OpenMP thread%s", thread_count(), thread_count() == 1 ? "" : "s");
}

static ek_status open_device(ek_device *device) {
  ek_host_set_limits(device, thread_count());
  return EK_OK;
}

static void parallel(ek_worker_fn work, void *context, int workers) {
  if (workers == 1 || forked || omp_in_parallel()) {
    for (int worker = 0; worker < workers; worker++) work(context, worker, workers);
    return;
  }
#pragma omp parallel for schedule(static, 1) num_threads(workers)
  for (int worker = 0; worker < workers; worker++) work(context, worker, workers);
}

const ek_backend ek_openmp_backend = {
    .name = "openmp",
    .start = start,
    .describe = describe,
    .open_device = open_device,
    .submit = ek_host_submit,
    .parallel = parallel,
};
