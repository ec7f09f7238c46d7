/* Runs on every back end. It tests what SciPy cannot show of einkorn-linalg: slices, graphs, lifetimes, outcomes and
 * refusals. */
#include "test_linalg/cases.h"

#include <string.h>

ek_exec *exec;

static double small_number(ek_test_rng *rng) { return (double)ek_test_between(rng, -9, 10); }

vector vector_of(const double *values, ek_index n) {
  vector v = {0}, host = {0};
  assert_ok(ek_alloc_dual(&v, "vector", exec, n));
  assert_ok(ek_host_access(&host, v, EK_WRITE));
  if (values) memcpy(host.data, values, (size_t)n * sizeof *values);
  return host;
}

vector some_vector(ek_index n, uint64_t seed) {
  const vector v = vector_of(NULL, n);
  ek_test_rng rng = {seed};
  for (ek_index i = 0; i < n; i++) ek_at(v, i) = small_number(&rng);
  return v;
}

const double *elements(vector v) {
  assert_ok(ek_host_access(&v, v, EK_READ));
  return v.data;
}

static ek_view(int, 1) integers_of(const int *values, ek_index n) {
  ek_view(int, 1) host = {0}, copy = {0};
  assert_ok(ek_wrap(&host, (int *)values, EK_HOST, EK_RIGHT, n));
  assert_ok(ek_alloc(&copy, "integers", exec, n));
  assert_ok(ek_copy(copy, host));
  return copy;
}
#define INTEGERS(...) integers_of((const int[]){__VA_ARGS__}, sizeof((const int[]){__VA_ARGS__}) / sizeof(int))

ek_csr sparse_of(const double *dense, int rows, int columns) {
  enum { MOST = 20000 };
  static int i[MOST], j[MOST];
  static double values[MOST];
  int count = 0;
  for (int k = 0; k < rows * columns; k++)
    if (dense[k] != 0) i[count] = k / columns, j[count] = k % columns, values[count++] = dense[k];
  ek_csr A = {0};
  assert_ok(
      ek_csr_assemble(&A, exec, rows, columns, integers_of(i, count), integers_of(j, count), vector_of(values, count)));
  return A;
}

static void assert_elements(vector got, const double *want) {
  const double *const have = elements(got);
  for (ek_index i = 0; i < got.extent[0]; i++)
    if (have[i] != want[i]) fail_msg("element %ld is %.17g, not %.17g", i, have[i], want[i]);
}

enum { SIDE = 16, AREA = SIDE * SIDE };

/* A block of a square that is stored in `all`: by rows, by columns, of every other element, or upside down. */
static ek_view(double, 2) block_of(vector all, int kind, int place, int rows, int columns) {
  ek_view(double, 2) square = {0}, block = {0};
  assert_ok(ek_reshape(&square, all, SIDE, SIDE));
  if (kind == 1) assert_ok(ek_permute(&square, square, 1, 0));
  const int step = kind == 2 ? 2 : 1, top = place / 2 * SIDE / 2, left = place % 2 * SIDE / 2;
  assert_ok(
      ek_slice(&block, square, EK_STEP(top, top + step * rows, step), EK_STEP(left, left + step * columns, step)));
  if (kind == 3) block.data += (rows - 1) * block.stride[0], block.stride[0] = -block.stride[0];
  return block;
}

static void skip_without_blas(void) {
  const vector all = some_vector(AREA, 0);
  const ek_view(double, 2) A = block_of(all, 0, 1, 2, 2);
  if (ek_gemm(exec, block_of(all, 0, 0, 2, 2), 1, A, A, 0) == EK_ERROR_UNAVAILABLE) skip();
}

static void multiplies_blocks_of_one_array(void **state) {
  (void)state;
  skip_without_blas();
  ek_test_rng rng = {1};
  for (int round = 0; round < 150; round++) {
    int size[3], kind[3];
    for (int k = 0; k < 3; k++) size[k] = (int)ek_test_between(&rng, 1, 5), kind[k] = (int)ek_test_between(&rng, 0, 4);
    const vector all = some_vector(AREA, (uint64_t)round);
    const ek_view(double, 2) C = block_of(all, kind[0], 0, size[0], size[1]),
                             A = block_of(all, kind[1], 1, size[0], size[2]),
                             B = block_of(all, kind[2], 3, size[2], size[1]);
    double want[AREA];
    memcpy(want, all.data, sizeof want);
    for (int i = 0; i < size[0]; i++)
      for (int j = 0; j < size[1]; j++) {
        double *const c = &want[&ek_at(C, i, j) - all.data];
        *c *= 3;
        for (int k = 0; k < size[2]; k++) *c += 2 * ek_at(A, i, k) * ek_at(B, k, j);
      }
    assert_ok(ek_gemm(exec, C, 2, A, B, 3));
    assert_elements(all, want);
  }
}

static void takes_strides_and_ignores_lower_bounds(void **state) {
  (void)state;
  const ek_csr A = sparse_of((const double[]){1, 2, 0, 3}, 2, 2);
  const vector both = VECTOR(5, NAN, 7, NAN);
  vector x = {0}, y = {0}, shifted = {0};
  assert_ok(ek_slice(&x, both, EK_STEP(0, 4, 2)));
  assert_ok(ek_slice(&y, both, EK_STEP(1, 4, 2)));
  assert_ok(ek_alloc_with(&shifted, "shifted", EK_OPTIONS(.exec = exec, .begin = {-7}), 2));
  assert_ok(ek_spmv(exec, y, 1, &A, ek_const(x), 0));
  assert_ok(ek_axpby(exec, shifted, 1, y, -2, x));
  assert_ok(ek_spmv(exec, x, 1, &A, shifted, 1));
  assert_elements(both, (const double[]){28, 19, 28, 21});
  double dot = 0;
  assert_ok(ek_dot(exec, &dot, shifted, y));
  assert_true(dot == 9 * 19 + 7 * 21);
}

/* The first row is long enough to be cut into pieces on any processor. */
enum { LONG = 9000 };

/* Queues y = A x, z = M y and z = (y . y) z + 2 y, on views that are not dual. */
typedef struct chain {
  ek_csr A;
  ek_view(double, 2) M;
  ek_view(double, 0) yy;
  vector values, x, y, z;
} chain;

static chain make_chain(void) {
  static double dense[2 * LONG] = {[LONG] = 1};
  for (int k = 0; k < LONG; k++) dense[k] = 1;
  chain c = {.A = sparse_of(dense, 2, LONG)};
  ek_view(double, 2) host = {0};
  double square[] = {1, 2, 3, 4};
  assert_ok(ek_wrap(&host, square, EK_HOST, EK_RIGHT, 2, 2));
  assert_ok(ek_alloc(&c.M, "M", exec, 2, 2));
  assert_ok(ek_copy(c.M, host));
  assert_ok(ek_alloc(&c.yy, "y . y", exec));
  assert_ok(ek_alloc(&c.values, "values", exec, LONG + 1));
  assert_ok(ek_alloc(&c.x, "x", exec, LONG));
  assert_ok(ek_alloc(&c.y, "y", exec, 2));
  assert_ok(ek_alloc(&c.z, "z", exec, 2));
  assert_ok(ek_copy(c.x, some_vector(LONG, 2)));
  return c;
}

static void queue_chain(const chain *c) {
  assert_ok(ek_csr_refill(exec, &c->A, c->values));
  assert_ok(ek_spmv(exec, c->y, 1, &c->A, c->x, 0));
  assert_ok(ek_gemv(exec, c->z, 1, c->M, c->y, 0));
  assert_ok(ek_dot(exec, ek_into(c->yy), c->y, c->y));
  assert_ok(ek_axpby(exec, c->z, c->yy, c->z, 2, c->y));
}

static void check_chain(const chain *c, double value) {
  const double *const x = elements(some_vector(LONG, 2));
  double y[2] = {0, value * x[0]};
  for (int k = 0; k < LONG; k++) y[0] += value * x[k];
  const double yy = y[0] * y[0] + y[1] * y[1];
  const vector z = vector_of(NULL, 2);
  assert_ok(ek_copy(z, c->z));
  assert_elements(z, (const double[]){yy * (y[0] + 2 * y[1]) + 2 * y[0], yy * (3 * y[0] + 4 * y[1]) + 2 * y[1]});
}

static void runs_in_a_graph_and_fused(void **state) {
  (void)state;
  skip_without_blas();
  const chain c = make_chain();
  ek_graph *graph = NULL;
  assert_ok(ek_graph_begin(exec));
  queue_chain(&c);
  ek_csr T;
  assert_fails(ek_csr_transpose(&T, exec, &c.A), EK_ERROR_STATE, "a graph cannot record it");
  assert_ok(ek_graph_end(&graph, exec));
  check_chain(&c, 0);
  for (int value = 1; value < 4; value++) {
    assert_ok(ek_fill(c.values, value));
    assert_ok(ek_graph_launch(graph));
    check_chain(&c, value);
  }

  assert_ok(ek_fuse_begin(exec));
  for (int value = 1; value < 7; value++) {
    assert_ok(ek_fill_on(exec, c.values, -value));
    queue_chain(&c);
  }
  assert_ok(ek_fuse_end(exec));
  check_chain(&c, -6);

  assert_ok(ek_release(c.M));
  assert_fails(ek_graph_launch(graph), EK_ERROR_STALE, "\"M\"");
  assert_ok(ek_graph_destroy(graph));
}

static void a_matrix_is_an_owner(void **state) {
  (void)state;
  const ek_view(int, 1) offsets = INTEGERS(0, 2, 3), indices = INTEGERS(1, 0, 1);
  vector values = {0};
  assert_ok(ek_alloc(&values, "values", exec, 3));
  assert_ok(ek_copy(values, VECTOR(2, 1, 3)));
  ek_csr A, kept;
  assert_ok(ek_csr_wrap(&A, exec, 2, offsets, indices, values));
  assert_ok(ek_retain(&kept, A));
  assert_ok(ek_release(offsets, indices, values, A));
  const vector x = VECTOR(5, 7), y = VECTOR(0, 0);
  assert_ok(ek_spmv(exec, y, 1, &kept, x, 0));
  assert_fails(ek_release(kept.values), EK_ERROR_ARGUMENT, "borrow");
  assert_ok(ek_release(kept));
  assert_elements(y, (const double[]){19, 21});
  assert_false(ek_is_live(values));
  assert_fails(ek_spmv(exec, y, 1, &kept, x, 0), EK_ERROR_STALE, "ek_spmv: the matrix has been released");
}

static void refuses_bad_patterns(void **state) {
  (void)state;
  ek_memory_usage before, after;
  const ek_view(int, 1) i = INTEGERS(0, 1, 2), bad = INTEGERS(1, -1, 7), offsets = INTEGERS(0, 3),
                        falling = INTEGERS(0, 2, 1, 3);
  const vector values = VECTOR(1, 2, 3);
  assert_ok(ek_memory_query(&before, EK_DEFAULT_SPACE));
  ek_csr A = {0};
  assert_fails(ek_csr_assemble(&A, exec, 3, 3, i, bad, values), EK_ERROR_BOUNDS,
               "triplet 1 is at (1, -1), outside a matrix of 3 by 3");
  assert_fails(ek_csr_assemble(&A, exec, 2, 3, i, i, values), EK_ERROR_BOUNDS, "triplet 2 is at (2, 2)");
  assert_fails(ek_csr_assemble(&A, exec, 3, 3, i, offsets, values), EK_ERROR_ARGUMENT, "j has 2 elements, but needs 3");
  assert_fails(ek_csr_assemble(&A, exec, 3, 1L << 31, i, i, values), EK_ERROR_ARGUMENT, "from 0 to 2147483647");
  assert_fails(ek_csr_assemble(NULL, exec, 3, 3, i, i, values), EK_ERROR_ARGUMENT, "NULL");
  assert_fails(ek_csr_wrap(&A, exec, 3, falling, i, values), EK_ERROR_BOUNDS, "offsets[2] is out of order");
  assert_fails(ek_csr_wrap(&A, exec, 3, i, i, values), EK_ERROR_BOUNDS, "offsets[2] is out of order");
  assert_fails(ek_csr_wrap(&A, exec, 9, offsets, bad, values), EK_ERROR_BOUNDS, "indices[1] is outside");
  assert_fails(ek_csr_refill(exec, &A, values), EK_ERROR_ARGUMENT, "the matrix is all zeros");
  assert_ok(ek_memory_query(&after, EK_DEFAULT_SPACE));
  assert_int_equal(after.live, before.live);

  assert_ok(ek_csr_wrap(&A, exec, 3, offsets, i, values));
  assert_fails(ek_csr_refill(exec, &A, values), EK_ERROR_ARGUMENT, "no triplets");
}

static void refuses_bad_operands(void **state) {
  (void)state;
  const ek_csr A = sparse_of((const double[]){1, 2, 0, 3}, 2, 2);
  const vector three = VECTOR(1, 2, 3), two = VECTOR(4, 5), never = {0};
  vector head = {0}, tail = {0}, host = {0};
  ek_view(float, 1) narrow = {0};
  assert_ok(ek_slice(&head, three, EK_SPAN(0, 2)));
  assert_ok(ek_slice(&tail, three, EK_SPAN(1, 3)));
  assert_ok(ek_alloc(&narrow, "narrow", exec, 2));
  assert_fails(ek_dot(exec, NULL, two, three), EK_ERROR_ARGUMENT, "ek_dot: y has 3 elements, but needs 2 to match x");
  assert_fails(ek_norm2(exec, NULL, never), EK_ERROR_ARGUMENT, "x was never allocated");
  assert_fails(ek_axpby(exec, head, 1, tail, 1, two), EK_ERROR_ARGUMENT, "z and x overlap");
  assert_fails(ek_spmv(exec, two, 1, &A, two, 0), EK_ERROR_ARGUMENT, "y and x overlap");
  assert_fails(ek_spmv(exec, two, 1, &A, three, 0), EK_ERROR_ARGUMENT, "to match the columns of the matrix");
  assert_fails(ek_csr_diagonal(exec, narrow, &A), EK_ERROR_ARGUMENT, "the matrix holds double, but d holds float");
  assert_fails(ek_spmv_any(exec, ek_any(ek_const(two)), 1, &A, ek_any(head), 0), EK_ERROR_ARGUMENT,
               "y is a const view");
  assert_fails(ek_spmv(NULL, two, 1, &A, head, 0), EK_ERROR_ARGUMENT, "ek_spmv");

  const vector all = some_vector(AREA, 3);
  const ek_view(double, 2) C = block_of(all, 0, 0, 2, 3), B = block_of(all, 0, 1, 3, 3);
  assert_fails(ek_gemm(exec, C, 1, B, B, 0), EK_ERROR_ARGUMENT, "C is 2 by 3, A is 3 by 3");
  assert_fails(ek_gemm(exec, C, 1, block_of(all, 1, 0, 2, 3), B, 0), EK_ERROR_ARGUMENT, "C and A overlap");
  assert_elements(two, (const double[]){4, 5});

  if (!ek_exec_is_device(exec)) return;
  assert_ok(ek_alloc(&host, "on the host", ek_host_exec(), 2));
  assert_fails(ek_spmv(exec, two, 1, &A, host, 0), EK_ERROR_SPACE, "x (view \"on the host\") is in host memory");
  assert_fails(ek_spmv(ek_host_exec(), two, 1, &A, host, 0), EK_ERROR_SPACE, "the matrix");
}

static int open_scope(void **state) {
  (void)state;
  exec = ek_default_exec();
  return ek_scope_begin();
}

static int close_scope(void **state) {
  (void)state;
  return ek_scope_end();
}

#define SCOPED(test) cmocka_unit_test_setup_teardown(test, open_scope, close_scope)
static const struct CMUnitTest tests[] = {
    SCOPED(multiplies_blocks_of_one_array),
    SCOPED(takes_strides_and_ignores_lower_bounds),
    SCOPED(runs_in_a_graph_and_fused),
    SCOPED(a_matrix_is_an_owner),
    SCOPED(refuses_bad_patterns),
    SCOPED(refuses_bad_operands),
    SCOPED(solves_through_the_users_functions),
    SCOPED(counts_iterations_whatever_the_batch),
    SCOPED(says_why_it_did_not_converge),
    SCOPED(solves_at_any_scale),
    SCOPED(refuses_bad_solver_options),
    SCOPED(hands_products_to_cublas),
    SCOPED(reads_files_as_people_save_them),
    SCOPED(names_the_line_of_a_bad_file),
};
EK_TEST_MAIN(tests)
