/* Times the sparse product, conjugate gradients and small solves beside a peer, in turn and on the same data. A ratio
 * is the peer's time over Einkorn's, and is printed only if the two results agree. */
#include "../../examples/common/flags.h"
#include "matrices.h"
#include "peer.h"

#include <math.h>

EK_KERNELS_BEGIN

enum { LARGEST = 16 };

EK_FOR(solve_each, (e), ek_out(double, 2, xs), ek_in(double, 3, As), ek_in(double, 2, bs),
       ek_constant(int, n, 3, 4, 6, 8, 12, 16)) {
  double elements[LARGEST * LARGEST], right[LARGEST];
  int pivots[LARGEST];
  ek_view(double, 2) A;
  ek_view(double, 1) x;
  ek_wrap_local(&A, elements, n, n);
  ek_wrap_local(&x, right, n);
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) ek_at(A, i, j) = ek_at(As, e, i, j);
  for (int i = 0; i < n; i++) ek_at(x, i) = ek_at(bs, e, i);
  const int failed = ek_small_lu(A, pivots);
  ek_small_lu_solve(x, A, pivots);
  for (int i = 0; i < n; i++) ek_at(xs, e, i) = failed ? NAN : ek_at(x, i);
}

EK_FOR(fill_vector, (i), ek_out(double, 1, v)) {
  ek_at(v, i) = (double)((uint32_t)i * 2654435761U >> 8) / (1 << 24) - 0.25;
}

/* Each row has one large entry, in a column that differs from matrix to matrix. So all are well conditioned, and need
 * different exchanges. */
EK_FOR(fill_matrices, (e, j, i), ek_out(double, 3, As), ek_value(int, n)) {
  const uint32_t bits = (uint32_t)((e * n + j) * n + i) * 2654435761U, turn = (uint32_t)e * 2246822519U >> 16;
  const ek_index large = ((turn & 256 ? i : n - 1 - i) + turn) % n;
  ek_at(As, e, j, i) = (double)((bits ^ bits >> 15) * 2246822519U >> 8) / (1 << 24) - 0.5 + (j == large ? n : 0);
}

EK_KERNELS_END

static ek_exec *exec;
static bool disagreed;

static void fence(void) { ek_fence_all(); }

/* The warm-up is long enough for a GPU's kernel to tune itself, and for the other side's threads to go to sleep. */
bench_timer new_timer(void) { return (bench_timer){.fence = fence, .sample_seconds = 0.02, .warm_left = 0.2}; }

static int by_value(const void *a, const void *b) {
  return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

double median_of(bench_timer *timer) {
  qsort(timer->samples, BENCH_SAMPLES, sizeof *timer->samples, by_value);
  return timer->samples[BENCH_SAMPLES / 2];
}

static vector new_vector(ek_index n) {
  vector v;
  ek_alloc(&v, "vector", exec, n);
  fill_vector(ek_range(exec, 0, n), v);
  return v;
}

typedef struct table {
  double worst, log_sum;
  int rows;
} table;

static table begin_table(const char *title, const char *other) {
  printf("\n%-44s %12s %22s %7s\n", title, "Einkorn, us", other, "ratio");
  return (table){.worst = INFINITY};
}

static void add_row(table *t, const char *name, double own, double other, vector got, vector want) {
  double error = 0, size = 0;
  ek_axpby(exec, got, 1, got, -1, want);
  ek_norm2(exec, &error, got);
  ek_norm2(exec, &size, want);
  if (!(error <= 1e-8 * size)) {
    printf("%-44s the results differ by %g of their size\n", name, error / size);
    disagreed = true;
    return;
  }
  printf("%-44s %12.2f %22.2f %7.2f\n", name, 1e6 * own, 1e6 * other, other / own);
  fflush(stdout);
  t->worst = fmin(t->worst, other / own), t->log_sum += log(other / own), t->rows++;
}

static void end_table(const table *t) {
  printf("worst %.2f, geometric mean %.2f\n", t->worst, exp(t->log_sum / t->rows));
}

static void time_products(double entries) {
  table t = begin_table("y = A x", peer.sparse);
  for (int k = 0; k < 2 * MATRIX_KINDS; k++) {
    ek_scope_begin();
    const ek_csr A = make_matrix(exec, (matrix_kind)(k / 2), k % 2 ? entries : entries / 60);
    const vector x = new_vector(A.rows), got = new_vector(A.rows), want = new_vector(A.rows);
    const double own = TIMED(ek_spmv(exec, got, 1, &A, x, 0));
    char name[64];
    snprintf(name, sizeof name, "%-10s %9ld rows %9ld entries", matrix_names[k / 2], A.rows, A.entries);
    add_row(&t, name, own, peer_spmv(exec, want, &A, x), got, want);
    ek_scope_end();
  }
  end_table(&t);
}

/* Einkorn's time includes allocating its vectors, and finding the true residual at both ends. */
static void time_solvers(double unknowns, int iterations) {
  table t = begin_table("Conjugate gradients, each iteration", peer.solver);
  for (int k = 0; k < 4; k++) {
    ek_scope_begin();
    const matrix_kind kind = k % 2 ? STENCIL_7 : STENCIL_5;
    const ek_csr A = make_matrix(exec, kind, (k % 2 ? 7 : 5) * (k < 2 ? unknowns / 100 : unknowns));
    const vector b = new_vector(A.rows), got = new_vector(A.rows), want = new_vector(A.rows);
    const ek_solver_options options = {.method = EK_CG, .max_iterations = iterations};
    ek_solver_report report = {0};
    const double own = TIMED(ek_fill_on(exec, got, 0.0), ek_solve(exec, &report, got, &A, b, options));
    const double other = peer_cg(exec, want, &A, b, report.iterations);
    char name[64];
    snprintf(name, sizeof name, "%-10s %9ld rows %6d iterations", matrix_names[kind], A.rows, report.iterations);
    add_row(&t, name, own / report.iterations, other / report.iterations, got, want);
    ek_scope_end();
  }
  end_table(&t);
}

/* The peer's matrices are always contiguous. Einkorn's are in `layout`. */
static void time_small_solves(ek_index count, ek_layout layout, const char *title) {
  table t = begin_table(title, peer.dense);
  static const int sizes[] = {3, 4, 6, 8, 12, 16};
  for (size_t k = 0; k < sizeof sizes / sizeof *sizes; k++) {
    ek_scope_begin();
    const int n = sizes[k];
    const vector got = new_vector(count * n), want = new_vector(count * n);
    ek_view(double, 3) A, by_rows, own_A;
    ek_view(double, 2) b, x, own_b, own_x;
    ek_alloc(&A, "A", exec, count, n, n);
    fill_matrices(ek_range3(exec, 0, count, 0, n, 0, n), A, n);
    ek_reshape(&b, new_vector(count * n), count, n);
    const ek_options options = {.exec = exec, .layout = layout};
    ek_alloc_with(&own_A, "own A", options, count, n, n);
    ek_alloc_with(&own_b, "own b", options, count, n);
    ek_alloc_with(&own_x, "own x", options, count, n);
    ek_permute(&by_rows, A, 0, 2, 1);
    ek_copy(own_A, by_rows);
    ek_copy(own_b, b);

    const double own = TIMED(solve_each(ek_range(exec, 0, count), own_x, own_A, own_b, n));
    ek_reshape(&x, got, count, n);
    ek_copy(x, own_x);
    ek_reshape(&x, want, count, n);
    char name[64];
    snprintf(name, sizeof name, "%ld systems of size %d", count, n);
    add_row(&t, name, own, peer_lu(exec, x, A, b), got, want);
    ek_scope_end();
  }
  end_table(&t);
}

int main(int argc, char **argv) {
  ek_init(&argc, argv);
  exec = ek_default_exec();
  double entries = 6e7, unknowns = 1e7, systems = peer.on_gpu ? 1e6 : 2e4;
  int iterations = peer.on_gpu ? 300 : 30;
  const flag flags[] = {{"--entries", "of the large matrices; the small have 1/60", 0, 1e9, NULL, &entries},
                        {"--unknowns", "of the large systems; the small have 1/100", 0, 2e8, NULL, &unknowns},
                        {"--iterations", "the most of conjugate gradients", 1, 1e6, &iterations, NULL},
                        {"--systems", "small ones in a batch", 0, 8e6, NULL, &systems},
                        {0}};
  parse_flags(argv[0], "Times einkorn-linalg beside other libraries. A size of 0 leaves its table out.", flags, argc,
              argv);
  if (peer.on_gpu ? strcmp(ek_exec_name(exec), "cuda:0") != 0 : ek_exec_is_device(exec))
    ek_fail(EK_ERROR_UNAVAILABLE, "this comparison cannot run on %s. Pass --einkorn-backend=%s.", ek_exec_name(exec),
            peer.on_gpu ? "cuda" : "threads");

  printf("On %s, in double.\n", ek_exec_name(exec));
  if (entries > 0) time_products(fmax(entries, 1e5));
  if (unknowns > 0) time_solvers(fmax(unknowns, 1e4), iterations);
  if (systems >= 1) time_small_solves((ek_index)systems, EK_NATIVE, "LU solves, in EK_NATIVE");
  if (systems >= 1 && peer.on_gpu) time_small_solves((ek_index)systems, EK_RIGHT, "LU solves, each matrix contiguous");
  return ek_finalize() != EK_OK || disagreed;
}
