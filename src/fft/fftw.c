/* Transforms through FFTW's interface. The few declarations here stand in for fftw3.h, so building needs no FFTW. */
#include "engine.h"

#include <dlfcn.h>
#include <einkorn/error.h>
#include <pthread.h>
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>

enum { FORWARD = -1, BACKWARD = 1, ESTIMATE = 1 << 6 };

/* Below this many elements, waking FFTW's threads costs more than they save. */
enum { FEWEST_FOR_THREADS = 1 << 15 };

typedef struct dimension {
  ptrdiff_t n, in_stride, out_stride;
} dimension;

typedef void *(*real_planner)(int rank, const dimension *dims, int batch_rank, const dimension *batch, void *in,
                              void *out, unsigned flags);
typedef void (*executor)(void *plan, void *in, void *out);

/* FFTW's functions for one precision, less their prefix. Those from init_threads on may be missing. */
typedef struct library {
  void *(*plan_guru64_dft)(int rank, const dimension *dims, int batch_rank, const dimension *batch, void *in, void *out,
                           int sign, unsigned flags);
  real_planner plan_guru64_dft_r2c, plan_guru64_dft_c2r;
  executor execute_dft, execute_dft_r2c, execute_dft_c2r;
  void (*destroy_plan)(void *plan);
  int (*init_threads)(void);
  void (*plan_with_nthreads)(int threads);
  int (*planner_nthreads)(void);
  void (*make_planner_thread_safe)(void);
} library;

/* The lock guards these, and FFTW's planner, which is global. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static library libraries[2];

static void *find(void *handle, bool single, const char *name) {
  char symbol[64];
  snprintf(symbol, sizeof symbol, "fftw%s_%s", single ? "f" : "", name);
  return dlsym(handle, symbol);
}

/* The library with the threads brings the other along. */
static ek_status load(bool single) {
  if (libraries[single].destroy_plan) return EK_OK;
  void *handle = RTLD_DEFAULT;
  if (!find(handle, single, "plan_guru64_dft")) {
    handle = dlopen(single ? "libfftw3f_threads.so.3" : "libfftw3_threads.so.3", RTLD_NOW);
    if (!handle || !find(handle, single, "plan_guru64_dft"))
      handle = dlopen(single ? "libfftw3f.so.3" : "libfftw3.so.3", RTLD_NOW);
    if (!handle)
      return ek_fail(EK_ERROR_UNAVAILABLE, "FFTW cannot be loaded: %s. Install it: Debian's package is libfftw3-%s3.",
                     dlerror(), single ? "single" : "double");
  }
  library found = {0};
#define FIND(name) (found.name = (__typeof__(found.name))find(handle, single, #name))
  if (!FIND(plan_guru64_dft) || !FIND(plan_guru64_dft_r2c) || !FIND(plan_guru64_dft_c2r) || !FIND(execute_dft) ||
      !FIND(execute_dft_r2c) || !FIND(execute_dft_c2r) || !FIND(destroy_plan))
    return ek_fail(EK_ERROR_UNAVAILABLE, "the library with FFTW's interface lacks part of it: %s.", dlerror());
  if (FIND(init_threads) && found.init_threads()) FIND(plan_with_nthreads), FIND(planner_nthreads);
  if (FIND(make_planner_thread_safe)) found.make_planner_thread_safe();
#undef FIND
  libraries[single] = found;
  return EK_OK;
}

typedef struct plans {
  const library *fftw;
  void *forward, *forward_in_place, *inverse; /* the second only for a complex signal */
  bool real;
} plans;

/* Describes the forward transform, or with `inverse` exchanges its two sides. The last dimension is the batch. */
static void describe(dimension dims[EK_FFT_MOST_AXES + 1], const ek_fft_problem *problem, bool inverse) {
  ptrdiff_t signal = problem->interleaved ? problem->batch : 1, spectrum = signal;
  for (int d = problem->rank - 1; d >= 0; d--) {
    dims[d] = (dimension){problem->n[d], inverse ? spectrum : signal, inverse ? signal : spectrum};
    signal *= problem->n[d];
    spectrum *= problem->real && d == problem->rank - 1 ? problem->n[d] / 2 + 1 : problem->n[d];
  }
  if (problem->interleaved) signal = spectrum = 1;
  dims[problem->rank] = (dimension){problem->batch, inverse ? spectrum : signal, inverse ? signal : spectrum};
}

/* An estimate touches neither array, and learns from their addresses only the alignment and whether they are one. */
static void make_plans(plans *made, const ek_fft_problem *problem) {
  static _Alignas(64) char in[64], out[64];
  const library *const fftw = made->fftw;
  const int rank = problem->rank;
  dimension there[EK_FFT_MOST_AXES + 1], back[EK_FFT_MOST_AXES + 1];
  describe(there, problem, false);
  describe(back, problem, true);
  if (problem->real) {
    made->forward = fftw->plan_guru64_dft_r2c(rank, there, 1, there + rank, in, out, ESTIMATE);
    made->inverse = fftw->plan_guru64_dft_c2r(rank, back, 1, back + rank, in, out, ESTIMATE);
    return;
  }
  made->forward = fftw->plan_guru64_dft(rank, there, 1, there + rank, in, out, FORWARD, ESTIMATE);
  made->forward_in_place = fftw->plan_guru64_dft(rank, there, 1, there + rank, in, in, FORWARD, ESTIMATE);
  made->inverse = fftw->plan_guru64_dft(rank, back, 1, back + rank, in, in, BACKWARD, ESTIMATE);
}

/* The program's own plans keep the number of threads that it chose. */
static void plan_with_threads(plans *made, const ek_fft_problem *problem) {
  const library *const fftw = made->fftw;
  ek_index elements = problem->batch;
  for (int d = 0; d < problem->rank; d++) elements *= problem->n[d];
  const bool shares = elements >= FEWEST_FOR_THREADS && !ek_exec_is_device(problem->exec);
  const int before = fftw->planner_nthreads ? fftw->planner_nthreads() : 1;
  if (fftw->plan_with_nthreads) fftw->plan_with_nthreads(shares ? ek_exec_concurrency(problem->exec) : 1);
  make_plans(made, problem);
  if (fftw->plan_with_nthreads) fftw->plan_with_nthreads(before);
}

static ek_status open_plans(void **state, const ek_fft_problem *problem) {
  plans *const made = *state = calloc(1, sizeof *made);
  if (!made) return ek_fail(EK_ERROR_MEMORY, "there is no host memory for the plan.");
  made->fftw = &libraries[problem->single], made->real = problem->real;
  pthread_mutex_lock(&lock);
  const ek_status status = load(problem->single);
  if (!status) plan_with_threads(made, problem);
  pthread_mutex_unlock(&lock);
  if (status || (made->forward && made->inverse && (made->real || made->forward_in_place))) return status;
  return ek_fail(EK_ERROR_ARGUMENT, "FFTW has no plan for these extents.");
}

static void close_plans(void *state) {
  plans *const made = state;
  void *const each[] = {made->forward, made->forward_in_place, made->inverse};
  pthread_mutex_lock(&lock);
  for (int k = 0; k < 3; k++)
    if (each[k]) made->fftw->destroy_plan(each[k]);
  pthread_mutex_unlock(&lock);
  free(made);
}

static const char *run(void *state, bool inverse, void *to, void *from, void *stream) {
  const plans *const made = state;
  const library *const fftw = made->fftw;
  const executor execute = !made->real ? fftw->execute_dft : inverse ? fftw->execute_dft_c2r : fftw->execute_dft_r2c;
  (void)stream;
  execute(inverse ? made->inverse : to == from ? made->forward_in_place : made->forward, from, to);
  return NULL;
}

const ek_fft_engine ek_fftw_engine = {open_plans, close_plans, run};
