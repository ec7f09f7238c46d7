/* Runs the library on .npy files for a script. Each line of the input is a command and its arguments, of which the
 * outputs come first and are files to overwrite. Each is answered by a line. There is one current matrix. */
#include <einkorn/einkorn.h>
#include <einkorn/linalg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

EK_KERNELS_BEGIN

enum { LU, CHOLESKY, INVERT, TRIDIAGONAL, GEMV, GEMM, LARGEST = 20 };

/* Each item works in place on its own matrix and vector. A tridiagonal system's diagonals are the first three rows. */
#define SMALL_KERNEL(T)                                                                                 \
  EK_FOR(small_##T, (e), ek_out(int, 1, info), ek_inout(T, 3, As), ek_inout(T, 2, xs), ek_in(T, 3, Bs), \
         ek_value(int, op)) {                                                                           \
    ek_view(T, 2) A;                                                                                    \
    ek_const_view(T, 2) B;                                                                              \
    ek_view(T, 1) x, lower, diagonal, upper;                                                            \
    int pivots[LARGEST], failed = 0;                                                                    \
    ek_slice(&A, As, EK_INDEX(e), EK_ALL, EK_ALL);                                                      \
    ek_slice(&B, Bs, EK_INDEX(e), EK_ALL, EK_ALL);                                                      \
    ek_slice(&x, xs, EK_INDEX(e), EK_ALL);                                                              \
    ek_slice(&lower, A, EK_INDEX(0), EK_ALL);                                                           \
    if (op == LU && !(failed = ek_small_lu(A, pivots))) ek_small_lu_solve(x, A, pivots);                \
    if (op == CHOLESKY && !(failed = ek_small_cholesky(A))) ek_small_cholesky_solve(x, A);              \
    if (op == INVERT) failed = ek_small_invert(A, pivots);                                              \
    if (op == GEMV) ek_small_gemv(x, 2, B, lower, -1);                                                  \
    if (op == GEMM) ek_small_gemm(A, 2, B, B, -1);                                                      \
    if (op == TRIDIAGONAL) {                                                                            \
      ek_slice(&diagonal, A, EK_INDEX(1), EK_ALL);                                                      \
      ek_slice(&upper, A, EK_INDEX(2), EK_ALL);                                                         \
      failed = ek_small_tridiagonal(x, lower, diagonal, upper);                                         \
    }                                                                                                   \
    ek_at(info, e) = failed;                                                                            \
  }
SMALL_KERNEL(float)
SMALL_KERNEL(double)

/* The same solve in local arrays of a constant size. On a CPU, a row of 7 has single elements before its vectors. */
#define LOCAL_KERNEL(T)                                                                                             \
  EK_FOR(local_##T, (e), ek_out(int, 1, info), ek_inout(T, 3, As), ek_inout(T, 2, xs), ek_constant(int, n, 4, 7)) { \
    T elements[LARGEST * LARGEST], right[LARGEST];                                                                  \
    int pivots[LARGEST];                                                                                            \
    ek_view(T, 2) A;                                                                                                \
    ek_view(T, 1) x;                                                                                                \
    ek_wrap_local(&A, elements, n, n);                                                                              \
    ek_wrap_local(&x, right, n);                                                                                    \
    for (int i = 0; i < n; i++) ek_at(x, i) = ek_at(xs, e, i);                                                      \
    for (int k = 0; k < n * n; k++) elements[k] = ek_at(As, e, k / n, k % n);                                       \
    if (!(ek_at(info, e) = ek_small_lu(A, pivots))) ek_small_lu_solve(x, A, pivots);                                \
    for (int i = 0; i < n; i++) ek_at(xs, e, i) = ek_at(x, i);                                                      \
    for (int k = 0; k < n * n; k++) ek_at(As, e, k / n, k % n) = elements[k];                                       \
  }
LOCAL_KERNEL(float)
LOCAL_KERNEL(double)

EK_KERNELS_END

static ek_exec *exec;
static ek_csr matrix;
static const char *words[10];
static ek_any_view views[10];

static ek_any_view view(int k) {
  if (!views[k].handle) ek_load_npy_any(&views[k], words[k], exec, ek_any_shape(EK_TYPE_OTHER, 0, -1, NULL));
  return views[k];
}

#define TYPED(T, rank, k)              \
  __extension__({                      \
    ek_view(T, rank) typed;            \
    ek_view_from_any(&typed, view(k)); \
    typed;                             \
  })

static double real(int k) { return strtod(words[k], NULL); }
static int whole(int k) { return (int)real(k); }
static bool is(const char *command) { return strcmp(words[0], command) == 0; }

static void keep(ek_csr made) {
  ek_release(matrix);
  matrix = made;
  ek_scope_keep(matrix);
}

static void run_small(void) {
  const ek_policy1 all = ek_range(exec, 0, view(1).extent[0]);
  if (is("local") && view(2).type == EK_TYPE_FLOAT)
    local_float(all, TYPED(int, 1, 1), TYPED(float, 3, 2), TYPED(float, 2, 3), (int)view(3).extent[1]);
  else if (is("local"))
    local_double(all, TYPED(int, 1, 1), TYPED(double, 3, 2), TYPED(double, 2, 3), (int)view(3).extent[1]);
  else if (view(2).type == EK_TYPE_FLOAT)
    small_float(all, TYPED(int, 1, 1), TYPED(float, 3, 2), TYPED(float, 2, 3), TYPED(float, 3, 4), whole(5));
  else
    small_double(all, TYPED(int, 1, 1), TYPED(double, 3, 2), TYPED(double, 2, 3), TYPED(double, 3, 4), whole(5));
}

static void run_solver(void) {
  ek_solver_report report;
  const ek_solver_options options = {
      .method = (ek_solver_method)whole(3), .preconditioner = (ek_preconditioner)whole(4), .tolerance = real(5)};
  ek_solve_any(exec, &report, view(1), &matrix, view(2), options);
  printf("%d %d %.17g", report.outcome, report.iterations, report.residual);
}

/* Returns how many of the arguments are outputs to save. */
static int run(void) {
  ek_csr made = {0};
  if (is("dot")) return ek_dot_any(exec, ek_into_(view(1)), view(2), view(3)), 1;
  if (is("norm")) return ek_norm2_any(exec, ek_into_(view(1)), view(2)), 1;
  if (is("axpby"))
    return ek_axpby_any(exec, view(1), (ek_coefficient){.view = view(2)}, view(3), (ek_coefficient){.number = real(4)},
                        view(1)),
           1;
  if (is("gemv")) return ek_gemv_any(exec, view(1), real(2), view(3), view(4), real(5)), 1;
  if (is("gemm")) return ek_gemm_any(exec, view(1), real(2), view(3), view(4), real(5)), 1;
  if (is("small") || is("local")) return run_small(), 3;
  if (is("spmv")) return ek_spmv_any(exec, view(1), real(2), &matrix, view(3), real(4)), 1;
  if (is("diagonal")) return ek_csr_diagonal_any(exec, view(1), &matrix), 1;
  if (is("solve")) return run_solver(), 1;
  if (is("refill")) return ek_csr_refill_any(exec, &matrix, view(1)), 0;
  if (is("save")) return ek_save_mtx(words[1], &matrix), 0;
  if (is("export")) return views[1] = matrix.offsets, views[2] = matrix.indices, views[3] = matrix.values, 3;

  if (is("assemble"))
    ek_csr_assemble_any(&made, exec, whole(1), whole(2), view(3), view(4), view(5));
  else if (is("wrap"))
    ek_csr_wrap_any(&made, exec, whole(1), view(2), view(3), view(4));
  else if (is("transpose"))
    ek_csr_transpose(&made, exec, &matrix);
  else if (is("load"))
    ek_load_mtx(&made, words[1], exec, whole(2) == sizeof(float) ? EK_TYPE_FLOAT : EK_TYPE_DOUBLE);
  else
    ek_fail(EK_ERROR_ARGUMENT, "there is no command %s.", words[0]);
  printf("%ld %ld", made.rows, made.columns);
  keep(made);
  return 0;
}

int main(int argc, char **argv) {
  ek_init(&argc, argv);
  exec = ek_default_exec();
  for (char line[1024]; fgets(line, sizeof line, stdin);) {
    for (int k = 0; k < 10; k++) words[k] = strtok(k ? NULL : line, " \n"), views[k] = (ek_any_view){0};
    ek_scope_begin();
    for (int k = run(); k; k--) ek_save_npy_any(words[k], view(k));
    ek_scope_end();
    putchar('\n');
    fflush(stdout);
  }
  ek_release(matrix);
  return ek_finalize();
}
