/* The ordinary suite's check passes a side that was written apart from it, and refuses that side's faults. */
#include "support.h"

#include "ordinary/suite.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static bool has_fault(const char *name) { return strcmp(getenv("FAULT"), name) == 0; }

static double *attached(ordinary_problem *problem, int width) {
  double *data = malloc((size_t)(width * width) * sizeof *data);
  ordinary_attach(problem, data, false);
  return data;
}

static void stream_2d(ordinary_problem *problem) {
  const int n = problem->n, width = n + 4, middle = width * (width / 2) + width / 2;
  double *p = attached(problem, width), *r = attached(problem, width);
  while (ordinary_repeat(problem)) {
    for (int j = 2; j < n + 2 - has_fault("last_row"); j++)
      for (int c = j * width + 2; c < j * width + n + 2; c++) p[c] = r[c] + 0.75 * p[c];
    if (has_fault("halo")) p[1] = 0;
    if (has_fault("small")) p[middle] += 1e-8;
    if (has_fault("nan")) p[middle] = NAN;
  }
  free(p);
  free(r);
}

static void residual_norm(ordinary_problem *problem) {
  const int n = problem->n;
  double *u = attached(problem, n), *previous = attached(problem, n);
  while (ordinary_repeat(problem)) {
    double total = 0;
    for (int i = 1; i < n - 1; i++)
      for (int j = 1 + (i == 1 && has_fault("one_term")); j < n - 1; j++)
        total += pow(u[j * n + i] - previous[j * n + i], 2);
    problem->total = total;
  }
  free(u);
  free(previous);
}

static void fill(void *data, ordinary_array array) {
  for (int i = 0; i < ordinary_size(&array); i++) ordinary_fill(data, &array, i);
}

EK_TEST_CHILD(program) {
  static ordinary_runner *const kernels[] = {stream_2d, NULL, residual_norm};
  const ordinary_side side = {.fill = fill, .kernels = kernels};
  char *argv[] = {"bench", "--sample-ms", "0", "--size", getenv("SIZE"), "stream_2d", "residual_norm"};
  return ordinary_main(&side, sizeof argv / sizeof *argv, argv);
}

static void a_right_side_passes_in_full_and_by_sample(void **state) {
  (void)state;
  static const char *const sizes[] = {"SIZE=1e3", "SIZE=1e5"};
  for (size_t i = 0; i < sizeof sizes / sizeof *sizes; i++) {
    const ek_test_outcome outcome = ek_test_run_child("program", sizes[i], "FAULT=", NULL);
    assert_int_equal(outcome.status, 0);
    assert_contains(outcome.out, "stream_2d ");
    assert_contains(outcome.out, "residual_norm ");
  }
}

static void a_fault_is_named(void **state) {
  (void)state;
  static const char *const cases[][3] = {
      {"SIZE=1e3", "FAULT=halo", "element 1 of 'p' is 0, not"},
      {"SIZE=1e3", "FAULT=small", "stream_2d is wrong"},
      {"SIZE=1e3", "FAULT=nan", "nan, not"},
      {"SIZE=1e5", "FAULT=last_row", "stream_2d is wrong"},
      {"SIZE=1e5", "FAULT=one_term", "the sum is"},
  };
  for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
    const ek_test_outcome outcome = ek_test_run_child("program", cases[i][0], cases[i][1], NULL);
    assert_int_equal(outcome.status, 1);
    assert_contains(outcome.err, cases[i][2]);
  }
}

static const struct CMUnitTest tests[] = {
    cmocka_unit_test(a_right_side_passes_in_full_and_by_sample),
    cmocka_unit_test(a_fault_is_named),
};
EK_TEST_MAIN_PLAIN(tests)
