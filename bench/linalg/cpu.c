/* Plain OpenMP loops, and a loop over the system's LAPACK. */
#include "peer.h"

#include <math.h>
#include <string.h>

void dgesv_(const int *n, const int *right_sides, double *a, const int *lda, int *pivots, double *b, const int *ldb,
            int *info);

const struct peer peer = {"OpenMP", "OpenMP", "LAPACK", false};

static void multiply(double *restrict y, const ek_csr *A, const double *restrict x) {
  const int *const offsets = A->offsets.data, *const indices = A->indices.data, rows = (int)A->rows;
  const double *const values = A->values.data;
#pragma omp parallel for
  for (int row = 0; row < rows; row++) {
    double sum = 0;
    for (int k = offsets[row]; k < offsets[row + 1]; k++) sum += values[k] * x[indices[k]];
    y[row] = sum;
  }
}

double peer_spmv(ek_exec *exec, vector y, const ek_csr *A, vector x) {
  (void)exec;
  return TIMED(multiply(y.data, A, x.data));
}

static double dot(const double *x, const double *y, ek_index n) {
  double sum = 0;
#pragma omp parallel for simd reduction(+ : sum)
  for (ek_index i = 0; i < n; i++) sum += x[i] * y[i];
  return sum;
}

static void conjugate_gradients(double *restrict x, const ek_csr *A, const double *restrict b, int iterations,
                                double *restrict work) {
  const ek_index n = A->rows;
  double *const r = work, *const p = work + n, *const q = work + 2 * n;
#pragma omp parallel for simd
  for (ek_index i = 0; i < n; i++) x[i] = 0, r[i] = p[i] = b[i];
  double rr = dot(r, r, n);
  for (int k = 0; k < iterations; k++) {
    multiply(q, A, p);
    const double alpha = rr / dot(p, q, n), before = rr;
#pragma omp parallel for simd
    for (ek_index i = 0; i < n; i++) x[i] += alpha * p[i], r[i] -= alpha * q[i];
    rr = dot(r, r, n);
    const double beta = rr / before;
#pragma omp parallel for simd
    for (ek_index i = 0; i < n; i++) p[i] = r[i] + beta * p[i];
  }
}

double peer_cg(ek_exec *exec, vector x, const ek_csr *A, vector b, int iterations) {
  vector work;
  ek_alloc_with(&work, "work", EK_OPTIONS(.exec = exec, .no_zero = true), 3 * A->rows);
  return TIMED(conjugate_gradients(x.data, A, b.data, iterations, work.data));
}

static void solve_each(double *x, const double *A, const double *b, ek_index count, int n, bool alone) {
#pragma omp parallel for if (!alone)
  for (ek_index e = 0; e < count; e++) {
    double factors[n * n];
    int pivots[n], info = 0;
    memcpy(factors, A + e * n * n, sizeof factors);
    memcpy(x + e * n, b + e * n, (size_t)n * sizeof *x);
    dgesv_(&n, &(int){1}, factors, &n, pivots, x + e * n, &n, &info);
  }
}

/* OpenBLAS takes one lock in every call, so one thread may be quicker than all. */
double peer_lu(ek_exec *exec, ek_view(double, 2) x, ek_view(double, 3) A, ek_view(double, 2) b) {
  const double alone = TIMED(solve_each(x.data, A.data, b.data, A.extent[0], (int)A.extent[1], true));
  if (ek_exec_concurrency(exec) == 1) return alone;
  return fmin(alone, TIMED(solve_each(x.data, A.data, b.data, A.extent[0], (int)A.extent[1], false)));
}
