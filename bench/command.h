/* The command line that every benchmark program has, over any list of workloads. */
#pragma once

#include "harness.h"

typedef struct bench_listing {
  const char *name;
  bool extra;           /* runs only on request */
  const char *obstacle; /* why this side cannot run it, or NULL */
} bench_listing;

typedef struct bench_outcome {
  int64_t size, bytes;
  char error[160]; /* how the result is wrong; empty if it is right */
} bench_outcome;

typedef struct bench_suite {
  const void *side; /* passed to `list` and `run` */
  void (*fence)(void);
  int count;
  double max_size;
  bench_listing (*list)(const void *side, int workload);
  /* Times and checks one workload. A `size` of 0 stands for its own. */
  bench_outcome (*run)(const void *side, int workload, int64_t size, bench_timer *timer);
} bench_suite;

/* Runs what the command line asks for. Returns the exit status: 1 for a wrong result, 2 for a wrong request. */
int bench_command(const bench_suite *suite, int argc, char **argv);
