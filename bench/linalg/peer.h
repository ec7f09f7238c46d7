/* The other side of a comparison, which works on Einkorn's views. Each function returns the seconds that its work
 * takes, and leaves its result for the caller to check. */
#pragma once

#include "harness.h"

#include <einkorn/einkorn.h>
#include <einkorn/linalg.h>

typedef ek_view(double, 1) vector;

extern const struct peer {
  const char *sparse, *solver, *dense; /* its names */
  bool on_gpu;
} peer;

double peer_spmv(ek_exec *exec, vector y, const ek_csr *A, vector x);

/* Conjugate gradients from x = 0 for so many iterations, with the residual's norm known to the host after each. */
double peer_cg(ek_exec *exec, vector x, const ek_csr *A, vector b, int iterations);

/* Solves A(e) x(e) = b(e) for each e, keeping A and b. Each matrix is contiguous, with element (i, j) at (e, j, i). */
double peer_lu(ek_exec *exec, ek_view(double, 2) x, ek_view(double, 3) A, ek_view(double, 2) b);

/* Repeats the statements as the other benchmarks do, and gives the median time. */
#define TIMED(...)                   \
  __extension__({                    \
    bench_timer timer = new_timer(); \
    while (bench_repeat(&timer)) {   \
      __VA_ARGS__;                   \
    }                                \
    median_of(&timer);               \
  })
bench_timer new_timer(void);
double median_of(bench_timer *timer);
