/* The openmp back end: the program's own OpenMP threads, so that two pools never compete for the cores. */
#include "backends/host/host.h"
#include "base/fp_mode.h"
#include "base/sanitizers.h"
#include "base/settings.h"

#include <omp.h>
#include <pthread.h>

/* libgomp hangs if the child of a fork starts a parallel region, so there the caller works alone. */
static bool forked;
static void after_fork(void) { forked = true; }

static int thread_count(void) { return ek_config.threads ? (int)ek_config.threads : omp_get_max_threads(); }

/* libgomp's threads take the process's default stack size unless OMP_STACKSIZE is set, so that is the one to raise. */
static void raise_default_stack_size(void) {
  pthread_attr_t attributes;
  if (pthread_getattr_default_np(&attributes)) return;
  if (ek_host_raise_stack_size(&attributes)) pthread_setattr_default_np(&attributes);
  pthread_attr_destroy(&attributes);
}

static ek_status start(int *device_count) {
  raise_default_stack_size();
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
  const ek_fp_mode mode = ek_fp_mode_get();
  static _Thread_local char marks[2]; /* two addresses, since TSan cannot see the runtime's fork and join */
  const char *const began = &marks[0], *const ended = &marks[1];
  ek_happens_before(began);
#pragma omp parallel for schedule(static, 1) num_threads(workers)
  for (int worker = 0; worker < workers; worker++) {
    ek_happens_after(began);
    const ek_fp_mode own = ek_fp_mode_swap(mode); /* the thread is the program's, and gets its mode back */
    work(context, worker, workers);
    ek_fp_mode_swap(own);
    ek_happens_before(ended);
  }
  ek_happens_after(ended);
}

const ek_backend ek_openmp_backend = {
    .name = "openmp",
    .start = start,
    .describe = describe,
    .open_device = open_device,
    .submit = ek_host_submit,
    .parallel = parallel,
};
