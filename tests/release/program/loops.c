/* Flat loops of one to six indices in both orders, hints, slices, scans and graphs. */
#include "program.h"

EK_KERNELS_BEGIN

EK_FOR(affine, (i), ek_out(long, 1, y), ek_in(int, 1, x), ek_value(int, a)) { ek_at(y, i) = a * ek_at(x, i) + i; }
EK_FOR(table, (i, j), ek_inout(long, 2, A)) { ek_at(A, i, j) += 100 * i + j; }
EK_FOR(cube, (i, j, k), ek_out(long, 3, A)) { ek_at(A, i, j, k) = 10000 * i + 100 * j + k; }
EK_REDUCE(box4, (i, j, k, l), (ek_sum(long, s))) { *s += i * 1000 + j * 100 + k * 10 + l; }
EK_REDUCE(box5, (i, j, k, l, m), (ek_sum(long, s))) { *s += i * 10000 + j * 1000 + k * 100 + l * 10 + m; }
EK_REDUCE(box6, (i, j, k, l, m, n), (ek_sum(long, s))) {
  *s += i * 100000 + j * 10000 + k * 1000 + l * 100 + m * 10 + n;
}

EK_FOR(row_ends, (i), ek_out(long, 1, y), ek_in(int, 2, A)) {
  ek_const_view(int, 1) row;
  if (ek_slice(&row, A, EK_INDEX(i), EK_STEP(1, A.extent[1], 2))) return;
  ek_at(y, i) = ek_at(row, ek_begin(row, 0)) - ek_at(row, ek_end(row, 0) - 1) + ek_size(row);
}

EK_SCAN(offsets, (i), (ek_sum(long, sum)), final, ek_out(long, 1, y), ek_in(int, 1, x)) {
  if (final) ek_at(y, i) = *sum;
  *sum += ek_at(x, i);
}

/* Composing the maps x -> a x + b is associative, and not commutative. */
typedef struct line {
  uint32_t a, b;
} line;
static void identity(line *f) { *f = (line){.a = 1, .b = 0}; }
static void compose(line *f, const line *g) { f->a *= g->a, f->b = f->b * g->a + g->b; }

EK_SCAN(horner, (i), (ek_custom(line, f, identity, compose)), last, ek_out(long, 1, y), ek_in(int, 1, x)) {
  const line step = {31, (uint32_t)ek_at(x, i)};
  compose(f, &step);
  if (last) ek_at(y, i) = f->b;
}

EK_KERNELS_END

static long got[N];

static void one_index_with_each_schedule(void **state) {
  (void)state;
  ek_view(long, 1) y;
  ek_alloc(&y, "y", exec, N);
  const ek_schedule schedules[] = {EK_BALANCED, EK_STATIC, EK_DYNAMIC};
  for (int a = 0; a < 3; a++) {
    affine(ek_with(ek_range(exec, 0, N), .schedule = schedules[a], .chunk = 50 * a), y, input, a + 2);
    DOWNLOAD(long, got, y);
    for (int i = 0; i < N; i++) assert_int_equal(got[i], (a + 2) * numbers[i] + i);
  }
}

static void boxes_in_both_layouts(void **state) {
  (void)state;
  ek_view(long, 2) A, a;
  ek_alloc_with(&A, "A", EK_OPTIONS(.exec = exec, .layout = EK_LEFT, .begin = {-2, 3}), 20, 30);
  table(ek_range2(exec, -2, 18, 3, 33), A);
  table(ek_with(ek_range2(exec, -2, 18, 3, 33), .order = EK_RIGHT, .tile = {4, 8}, .max_threads = 64), A);
  ek_mirror_copy(&a, A);
  for (int i = -2; i < 18; i++)
    for (int j = 3; j < 33; j++) assert_int_equal(a.data[i + 2 + 20 * (j - 3)], 2 * (100 * i + j));

  ek_view(long, 3) B, b;
  ek_alloc_with(&B, "B", EK_OPTIONS(.exec = exec, .layout = EK_RIGHT), 5, 7, 9);
  cube(ek_range3(exec, 0, 5, 0, 7, 0, 9), B);
  ek_mirror_copy(&b, B);
  for (int n = 0; n < 5 * 7 * 9; n++) assert_int_equal(b.data[n], 10000 * (n / 63) + 100 * (n / 9 % 7) + n % 9);
}

/* The sum of the decimal numbers whose digit d, from the left, runs from 0 up to d + 2. */
static long sum_of_numbers(int digits, int d, long prefix) {
  if (d == digits) return prefix;
  long sum = 0;
  for (int digit = 0; digit < d + 2; digit++) sum += sum_of_numbers(digits, d + 1, 10 * prefix + digit);
  return sum;
}

static void four_to_six_indices(void **state) {
  (void)state;
  long sum = 0;
  box4(ek_range4(exec, 0, 2, 0, 3, 0, 4, 0, 5), &sum);
  assert_int_equal(sum, sum_of_numbers(4, 0, 0));
  box5(ek_with(ek_range5(exec, 0, 2, 0, 3, 0, 4, 0, 5, 0, 6), .order = EK_LEFT), &sum);
  assert_int_equal(sum, sum_of_numbers(5, 0, 0));
  box6(ek_range6(exec, 0, 2, 0, 3, 0, 4, 0, 5, 0, 6, 0, 7), &sum);
  assert_int_equal(sum, sum_of_numbers(6, 0, 0));
}

static void slices_in_a_kernel(void **state) {
  (void)state;
  ek_view(int, 2) A;
  ek_view(long, 1) y;
  ek_wrap(&A, input.data, EK_DEFAULT_SPACE, EK_RIGHT, N / 10, 10);
  ek_alloc(&y, "y", exec, N / 10);
  row_ends(ek_range(exec, 0, N / 10), y, A);
  DOWNLOAD(long, got, y);
  for (int i = 0; i < N / 10; i++) assert_int_equal(got[i], numbers[10 * i + 1] - numbers[10 * i + 9] + 5);
}

static void a_scan_keeps_the_order(void **state) {
  (void)state;
  ek_view(long, 1) y;
  ek_alloc(&y, "y", exec, N);
  line total = {0, 0};
  horner(ek_range(exec, 0, N), &total, y, input);
  DOWNLOAD(long, got, y);
  uint32_t hash = 0;
  for (int i = 0; i < N; i++) hash = 31 * hash + (uint32_t)numbers[i], assert_int_equal(got[i], hash);
  assert_int_equal(total.b, hash);
}

static void a_graph_replays_a_scan(void **state) {
  (void)state;
  ek_view(long, 1) y;
  ek_view(long, 0) total;
  ek_graph *graph = NULL;
  ek_alloc(&y, "y", exec, N);
  ek_alloc(&total, "total", exec);
  ek_graph_begin(exec);
  offsets(ek_range(exec, 0, N), ek_into(total), y, input);
  ek_graph_end(&graph, exec);
  ek_graph_launch(graph);
  ek_graph_destroy(graph);

  long sum = 0, delivered = 0;
  DOWNLOAD(long, got, y);
  for (int i = 0; i < N; sum += numbers[i++]) assert_int_equal(got[i], sum);
  ek_get(&delivered, total);
  assert_int_equal(delivered, sum);
}

int test_loops(void) {
  const struct CMUnitTest loops[] = {
      cmocka_unit_test(one_index_with_each_schedule), cmocka_unit_test(boxes_in_both_layouts),
      cmocka_unit_test(four_to_six_indices),          cmocka_unit_test(slices_in_a_kernel),
      cmocka_unit_test(a_scan_keeps_the_order),       cmocka_unit_test(a_graph_replays_a_scan)};
  return cmocka_run_group_tests(loops, NULL, NULL);
}
