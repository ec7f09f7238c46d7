/* einkorn-bench-fusion: each workload with and without ek_fuse_begin and ek_fuse_end around it. The two must give the
 * same bits. docs/benchmarks.md describes the rows. */
#include "workload.h"

#include "../../examples/common/flags.h"
#include "harness.h"

#include <math.h>

EK_KERNELS_BEGIN

/* It depends on every bit and on its place, and not on the order of the sum. */
EK_REDUCE(digest, (i), (ek_sum(uint64_t, sum)), ek_in(double, 1, x)) {
  const union {
    double real;
    uint64_t bits;
  } element = {ek_at(x, i)};
  *sum += (element.bits ^ element.bits >> 32) * (2 * (uint64_t)i + 1);
}

EK_KERNELS_END

typedef struct workload {
  const char *name;
  ek_index cpu_size, gpu_size;
  void (*make)(state *), (*step)(state *);
  void (*by_hand)(state *); /* the step as one kernel, or NULL */
} workload;

static const workload workloads[] = {
    {"chain_small", 100000, 100000, make_chain, chain_step, chain_by_hand},
    {"chain_large", 1 << 25, 1 << 26, make_chain, chain_step, chain_by_hand},
    {"wave_small", 301, 301, make_wave, wave_step, NULL},
    {"wave_large", 6001, 8001, make_wave, wave_step, NULL},
    {"sweeps_large", 7001, 8001, make_sweeps, sweeps_step, NULL},
    {"gathers_large", 1 << 25, 1 << 26, make_gathers, gathers_step, NULL},
    {"launch_and_fence", 1024, 1024, make_waits, fenced_step, NULL},
    {"reduce_and_wait", 1024, 1024, make_waits, reduced_step, NULL},
};

enum { WORKLOADS = sizeof workloads / sizeof *workloads, CHECKED_STEPS = 5 };

typedef struct options {
  int only, most;
  double sample_ms, warm_ms;
} options;

void make_vectors(state *s, int count) {
  for (int k = 0; k < count; k++) {
    ek_alloc(&s->vector[k], "vector", s->exec, s->n);
    ek_fill_random(s->exec, s->vector[k], (uint64_t)k, 0, 1);
  }
}

void make_grids(state *s, int count) {
  for (int k = 0; k < count; k++) {
    ek_alloc(&s->grid[k], "grid", s->exec, s->n, s->n);
    ek_reshape(&s->vector[k], s->grid[k], s->n * s->n);
    ek_fill_random(s->exec, s->vector[k], (uint64_t)k, 0, 1);
  }
}

static void fence(void) { ek_fence(ek_default_exec()); }

typedef struct timing {
  double us, result;
  uint64_t digest;
} timing;

/* Takes the result of a few steps from fresh data, and then the median time of one. */
static timing measure(const workload *w, void (*step)(state *), bool fused, ek_index n, options o) {
  ek_scope_begin();
  state s = {.exec = ek_default_exec(), .n = n};
  w->make(&s);
  if (fused) ek_fuse_begin(s.exec);
  for (int k = 0; k < CHECKED_STEPS; k++) step(&s);
  timing found = {.result = s.result};
  for (int k = 0; k < MOST_VIEWS && s.vector[k].data; k++) {
    uint64_t sum;
    digest(ek_range(s.exec, 0, s.vector[k].extent[0]), &sum, s.vector[k]);
    found.digest = 31 * found.digest + sum;
  }

  bench_timer timer = {.fence = fence, .sample_seconds = o.sample_ms / 1e3, .warm_left = o.warm_ms / 1e3};
  while (bench_repeat(&timer)) step(&s);
  if (fused) ek_fuse_end(s.exec);
  ek_scope_end();
  found.us = 1e6 * bench_median(&timer);
  return found;
}

/* One kernel may round differently from six, since a compiler can contract across them. */
static bool compare(const workload *w, options o) {
  const ek_index usual = ek_exec_is_device(ek_default_exec()) ? w->gpu_size : w->cpu_size;
  const ek_index n = usual < o.most ? usual : o.most;
  const timing unfused = measure(w, w->step, false, n, o), fused = measure(w, w->step, true, n, o);
  bool right = fused.digest == unfused.digest && fused.result == unfused.result;
  printf("%-18s %10lld %12.2f %12.2f %6.2fx", w->name, (long long)n, fused.us, unfused.us, unfused.us / fused.us);
  if (w->by_hand) {
    const timing by_hand = measure(w, w->by_hand, false, n, o);
    right = right && fabs(by_hand.result - fused.result) <= 1e-10 * fused.result;
    printf(" %12.2f %6.2fx", by_hand.us, by_hand.us / fused.us);
  }
  printf("%s\n", right ? "" : "  WRONG");
  fflush(stdout);
  return right;
}

int main(int argc, char **argv) {
  ek_init(&argc, argv);
  options o = {.most = 1000000000, .sample_ms = 30, .warm_ms = 300};
  const flag flags[] = {
      {"--row", "only this row, counted from 1; 0 is all", 0, WORKLOADS, .whole = &o.only},
      {"--most", "the greatest length of a vector or of a grid's edge", 3, 1e9, .whole = &o.most},
      {"--sample-ms", "the length of one sample", 0, 1e4, .real = &o.sample_ms},
      {"--warm-ms", "the warm-up before the samples", 0, 1e5, .real = &o.warm_ms},
      {0},
  };
  parse_flags("einkorn-bench-fusion", "Times steps of several launches, fused and unfused.", flags, argc, argv);

  printf("%-18s %10s %12s %12s %7s %12s %7s\n", ek_exec_name(ek_default_exec()), "size", "fused us", "unfused us",
         "ratio", "by hand us", "ratio");
  bool right = true;
  for (int k = 0; k < WORKLOADS; k++)
    if (!o.only || o.only == k + 1) right = compare(&workloads[k], o) && right;
  return ek_finalize() != EK_OK || !right;
}
