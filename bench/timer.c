/* Warm-up and sampling. No fence or clock reading falls between the repetitions of a batch. */
#include "harness.h"

#include <math.h>
#include <stdlib.h>
#include <time.h>

static double now(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

static void record(bench_timer *timer, double seconds) {
  if (timer->warm) {
    timer->samples[timer->taken++] = seconds / (double)timer->batch;
  } else if (timer->first == 0) {
    timer->first = seconds; /* it may include compiling, so it says nothing about the batch length */
  } else {
    timer->warm_left -= seconds;
    if (seconds >= timer->sample_seconds)
      timer->warm = timer->warm_left <= 0;
    else
      timer->batch = (int64_t)ceil((double)timer->batch * fmin(10, 1.1 * timer->sample_seconds / seconds));
  }
}

bool bench_next_batch(bench_timer *timer) {
  if (timer->fence) timer->fence();
  if (timer->batch == 0)
    timer->batch = 1;
  else
    record(timer, now() - timer->start);
  timer->left = timer->batch;
  timer->start = now();
  return timer->taken < BENCH_SAMPLES;
}

static int ascending(const void *left, const void *right) {
  const double a = *(const double *)left, b = *(const double *)right;
  return (a > b) - (a < b);
}

double bench_median(bench_timer *timer) {
  qsort(timer->samples, BENCH_SAMPLES, sizeof *timer->samples, ascending);
  return timer->samples[BENCH_SAMPLES / 2];
}

void bench_stand_in(bench_timer *timer, bench_kind kind, int64_t size) {
  timer->solved = (bench_problem){.kind = kind, .planes = 1, .rows = 1, .columns = size, .size = size};
}
