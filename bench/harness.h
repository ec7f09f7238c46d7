/* The frame that every side of the comparison runs in: one command line, one way of timing, one check.
 *
 *   static uint64_t triad(const bench_problem *problem, bench_timer *timer) {
 *     ... allocate and fill ...
 *     while (bench_repeat(timer)) ... the work ...;
 *     return ... the digest of the result (data.h) ...;
 *   }
 */
#pragma once

#include "workloads.h"

#ifdef __cplusplus
extern "C" {
#endif

enum { BENCH_SAMPLES = 7 };

/* Times one repetition alone, warms up in growing batches until one lasts `sample_seconds` and `warm_left` seconds have
 * passed, then times BENCH_SAMPLES batches of that length. A batch starts and ends with a fence. */
typedef struct bench_timer {
  int64_t left, batch; /* repetitions */
  void (*fence)(void);
  double sample_seconds, warm_left, start;
  double first, samples[BENCH_SAMPLES]; /* seconds per repetition */
  int taken;
  bool warm;
  bench_problem solved; /* what the digest is checked against; see bench_stand_in */
} bench_timer;

/* Ends a batch, and says whether another follows. */
bool bench_next_batch(bench_timer *timer);

static inline bool bench_repeat(bench_timer *timer) { return --timer->left > 0 || bench_next_batch(timer); }

/* Sorts the samples, and gives the middle one. */
double bench_median(bench_timer *timer);

/* For a baseline that does simpler work on as many bytes: its digest is that of `kind` over `size` elements. */
void bench_stand_in(bench_timer *timer, bench_kind kind, int64_t size);

typedef struct bench_entry {
  bench_kind kind;
  bench_type type;
  uint64_t (*run)(const bench_problem *problem, bench_timer *timer);
} bench_entry;

typedef struct bench_side {
  bool gpu;
  void (*fence)(void); /* NULL if all work is synchronous */
  const bench_entry *entries;
  size_t entry_count;
} bench_side;

/* Runs what the command line asks for. Returns the exit status: 1 for a wrong result, 2 for a wrong request. */
int bench_main(const bench_side *side, int argc, char **argv);

#ifdef __cplusplus
}
#endif
