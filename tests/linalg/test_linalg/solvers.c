/* The solvers' callbacks, outcomes and options. */
#include "cases.h"

#include <string.h>

enum { N = 40 };

static const ek_solver_method methods[] = {EK_GMRES, EK_CG, EK_BICGSTAB};
#define FOR_EACH_METHOD(options) for (int m = 0; m < 3 && ((options).method = methods[m], true); m++)

/* Symmetric and definite, with an uneven diagonal. */
static ek_csr chain_matrix(void) {
  double dense[N][N] = {{0}};
  for (int k = 0; k < N; k++) dense[k][k] = 2.1 + k % 7;
  for (int k = 1; k < N; k++) dense[k][k - 1] = dense[k - 1][k] = -1;
  return sparse_of(&dense[0][0], N, N);
}

static ek_solver_report solve(vector x, const ek_csr *A, vector b, ek_solver_options options) {
  ek_solver_report report = {0};
  assert_ok(ek_fill(x, 0.0));
  assert_ok(ek_solve(exec, &report, x, A, b, options));
  return report;
}

static void assert_solution(vector x, vector want, double scale) {
  const double *const got = elements(x), *const known = elements(want);
  for (ek_index i = 0; i < x.extent[0]; i++) assert_true(fabs(got[i] / scale - known[i]) < 1e-7);
}

typedef struct user {
  ek_csr A;
  int heard, stop_at, products_left;
  double last;
} user;

static ek_status apply(ek_exec *queue, ek_any_view y, ek_any_view x, void *context) {
  user *const self = context;
  assert_true(ek_is_contiguous_any(x) && !x.begin[0] && !ek_is_dual(x));
  if (!--self->products_left) return ek_fail(EK_ERROR_IO, "the operator failed.");
  return ek_spmv_any(queue, y, 1, &self->A, x, 0);
}

/* Nearly the inverse, by a solve of its own. */
static ek_status precondition(ek_exec *queue, ek_any_view y, ek_any_view x, void *context) {
  const ek_status status = ek_fill_on_any(queue, y, &(double){0});
  return status ? status
                : ek_solve_any(queue, NULL, y, &((user *)context)->A, x,
                               (ek_solver_options){.method = EK_CG, .tolerance = 1e-13});
}

static bool listen_to(int iteration, double residual, void *context) {
  user *const self = context;
  assert_int_equal(iteration, self->heard++);
  self->last = residual;
  return iteration == self->stop_at;
}

void solves_through_the_users_functions(void **state) {
  (void)state;
  user self = {.A = chain_matrix()};
  const vector want = some_vector(N, 4), b = some_vector(N, 5), x = some_vector(N, 6), diagonal = some_vector(N, 7);
  assert_ok(ek_spmv(exec, b, 1, &self.A, want, 0));
  assert_ok(ek_csr_diagonal(exec, diagonal, &self.A));
  ek_solver_options free_of = {
      .apply = apply, .context = &self, .preconditioner = EK_CHEBYSHEV, .diagonal = ek_any(diagonal)};
  FOR_EACH_METHOD(free_of) {
    const int iterations =
        solve(x, &self.A, b, (ek_solver_options){.method = free_of.method, .preconditioner = EK_CHEBYSHEV}).iterations;
    assert_int_equal(solve(x, NULL, b, free_of).iterations, iterations);
    assert_solution(x, want, 1);
    const ek_solver_options exact = {.method = free_of.method, .precondition = precondition, .context = &self};
    assert_int_equal(solve(x, &self.A, b, exact).iterations, 1);
    assert_solution(x, want, 1);

    self.products_left = 20;
    assert_ok(ek_fill(x, 0.0));
    assert_fails(ek_solve(exec, NULL, x, NULL, b, free_of), EK_ERROR_IO, "the operator failed");
    assert_fails(ek_fuse_end(exec), EK_ERROR_STATE, "no ek_fuse_begin");
  }
}

/* A monitor makes the host look after every iteration. */
void counts_iterations_whatever_the_batch(void **state) {
  (void)state;
  const ek_csr A = chain_matrix();
  const vector b = some_vector(N, 8), x = some_vector(N, 9), watched = some_vector(N, 9);
  ek_solver_options options = {.restart = 11, .preconditioner = EK_JACOBI};
  FOR_EACH_METHOD(options) {
    user self = {.stop_at = -1};
    ek_solver_options watching = options;
    watching.monitor = listen_to, watching.context = &self;
    const ek_solver_report report = solve(x, &A, b, options);
    assert_int_equal(solve(watched, &A, b, watching).iterations, report.iterations);
    assert_int_equal(self.heard, report.iterations + 1);
    assert_true(report.outcome == EK_CONVERGED && fabs(self.last / report.residual - 1) < 0.01);
    assert_memory_equal(elements(x), elements(watched), N * sizeof(double));

    self = (user){.stop_at = 3};
    const ek_solver_report stopped = solve(x, &A, b, watching);
    assert_true(stopped.outcome == EK_STOPPED && stopped.iterations == 3 &&
                fabs(self.last / stopped.residual - 1) < 1e-9);

    ek_solver_report again;
    assert_ok(ek_solve(exec, &again, watched, &A, b, options));
    assert_true(again.outcome == EK_CONVERGED && again.iterations == 0);
  }
}

void says_why_it_did_not_converge(void **state) {
  (void)state;
  const ek_csr A = chain_matrix(), poisoned = sparse_of((const double[]){1, 0, 0, NAN}, 2, 2);
  const vector b = some_vector(N, 10), x = some_vector(N, 11), pair = VECTOR(0, 0);
  ek_solver_options options = {0};
  FOR_EACH_METHOD(options) {
    const ek_solver_options brief = {.method = options.method, .max_iterations = 5};
    const ek_solver_report report = solve(x, &A, b, brief);
    assert_true(report.outcome == EK_ITERATION_LIMIT && report.iterations == 5 && report.residual < 0.1);
    assert_fails(ek_solve(exec, NULL, x, &A, b, brief), EK_ERROR_CONVERGENCE,
                 "reached its limit of iterations. After 5");
    assert_int_equal(solve(x, &A, b, (ek_solver_options){.method = options.method, .tolerance = 1e-19}).outcome,
                     EK_STAGNATED);
    assert_int_equal(solve(pair, &poisoned, VECTOR(1, 1), options).outcome, EK_NOT_FINITE);
    const ek_csr singular = sparse_of((const double[]){1, 0, 0, 0}, 2, 2),
                 huge = sparse_of((const double[]){1.7e308, 1.7e308, 1.7e308, 1.7e308}, 2, 2);
    assert_int_equal(solve(pair, &singular, VECTOR(INFINITY, 1), options).outcome, EK_NOT_FINITE);
    assert_int_equal(solve(pair, &huge, VECTOR(1, 1), options).outcome, EK_NOT_FINITE);
    assert_int_equal(solve(pair, &singular, VECTOR(0, 1), options).outcome, EK_BREAKDOWN);
    assert_true(elements(pair)[0] == 0 && elements(pair)[1] == 0);
  }
  const ek_csr indefinite = sparse_of((const double[]){3, 0, 0, -1}, 2, 2),
               turn = sparse_of((const double[]){0, 1, -1, 0}, 2, 2);
  assert_contains(solve(pair, &indefinite, VECTOR(1, 1), (ek_solver_options){.method = EK_CG}).reason, "not definite");
  assert_int_equal(solve(pair, &turn, VECTOR(1, 0), (ek_solver_options){.method = EK_BICGSTAB}).outcome, EK_BREAKDOWN);
  assert_int_equal(solve(pair, &turn, VECTOR(1, 0), (ek_solver_options){.restart = 1}).outcome, EK_STAGNATED);
  assert_int_equal(solve(pair, &turn, VECTOR(1, 0), (ek_solver_options){0}).outcome, EK_CONVERGED);
}

void solves_at_any_scale(void **state) {
  (void)state;
  const ek_csr A = chain_matrix(), negative = sparse_of((const double[]){-2, 1, 1, -3}, 2, 2),
               none = sparse_of(NULL, 0, 0);
  const vector want = some_vector(N, 12), b = some_vector(N, 13), x = some_vector(N, 14), pair = VECTOR(0, 0);
  ek_solver_options options = {0};
  FOR_EACH_METHOD(options) {
    for (int exponent = -250; exponent <= 250; exponent += 500) {
      assert_ok(ek_spmv(exec, b, pow(10, exponent), &A, want, 0));
      assert_int_equal(solve(x, &A, b, options).outcome, EK_CONVERGED);
      assert_solution(x, want, pow(10, exponent));
    }
    assert_int_equal(
        solve(x, &A, b, (ek_solver_options){.method = options.method, .absolute_tolerance = 1e253}).iterations, 0);
    assert_int_equal(solve(pair, &negative, VECTOR(0, -5), options).outcome, EK_CONVERGED);
    assert_solution(pair, VECTOR(1, 2), 1);
    assert_int_equal(solve(pair, &negative, VECTOR(0, -5e-310), options).outcome, EK_CONVERGED);
    assert_solution(pair, VECTOR(1, 2), 1e-310);
    assert_ok(ek_solve(exec, NULL, pair, &negative, VECTOR(0, 0), options));
    assert_solution(pair, VECTOR(0, 0), 1);
    assert_ok(ek_solve(exec, NULL, vector_of(NULL, 0), &none, vector_of(NULL, 0), options));
  }
}

void refuses_bad_solver_options(void **state) {
  (void)state;
  const ek_csr A = sparse_of((const double[]){1, 1, 1, 0}, 2, 2), wide = sparse_of((const double[]){1, 1}, 1, 2);
  const vector x = VECTOR(7, 8), b = VECTOR(1, 2);
#define REFUSED(matrix, words, ...) \
  assert_fails(ek_solve(exec, NULL, x, matrix, b, (ek_solver_options){__VA_ARGS__}), EK_ERROR_ARGUMENT, words)
  REFUSED(&A, "the diagonal is 0 in row 1", .preconditioner = EK_JACOBI);
  REFUSED(&A, "given both", .apply = apply);
  REFUSED(NULL, "given neither", .method = EK_CG);
  REFUSED(NULL, "needs the operator's diagonal", .apply = apply, .preconditioner = EK_JACOBI);
  REFUSED(&A, "given both", .precondition = apply, .preconditioner = EK_JACOBI);
  REFUSED(&A, "negative or NaN", .tolerance = NAN);
  REFUSED(&A, "there is no method 7", .method = (ek_solver_method)7);
  REFUSED(&A, ".restart is -1", .restart = -1);
  REFUSED(&A, "Upgrade", .ek_reserved_ = {0, 1});
  REFUSED(&wide, "is 1 by 2, and must be square", .method = EK_CG);
  assert_fails(ek_solve(exec, NULL, x, &A, x, (ek_solver_options){0}), EK_ERROR_ARGUMENT, "x and b overlap");
  assert_solution(x, VECTOR(7, 8), 1);
}
