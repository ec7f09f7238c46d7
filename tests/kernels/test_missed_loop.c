/* A job says whether a CPU ran it in the unit-stride loop, and if not, which view was in the way and why. */
#include "data.h"
#include "runtime/observer.h"

EK_FOR(add, (i, j), ek_value(double, a), ek_inout(double, 2, to), ek_in(double, 2, from)) {
  ek_at(to, i, j) += a * ek_at(from, i, j);
}
EK_FOR(first_row, (i), ek_inout(double, 2, to)) { ek_at(to, i, 0) = ek_at(to, i, 1) - ek_at(to, i, 2); }
EK_REDUCE(first_sum, (i), (ek_sum(double, total)), ek_in(double, 2, from)) { *total += ek_at(from, i, 0); }
EK_FOR(deposit, (i), ek_value(int, step), ek_scatter(double, 1, sparse)) { ek_scatter_add(sparse, 1, i * step); }

enum { N = 12 };
static ek_miss miss;
static const char *culprit;

static ek_status observe(ek_exec *exec, const ek_command *command) {
  const ek_status status = exec->backend->submit(exec, command);
  const ek_job *const job = command->job;
  if (job) miss = job->miss, culprit = miss ? job->plan->fields[job->miss_field].name : "";
  return status;
}

#define assert_miss(launch, reason, view) \
  do {                                    \
    ek_observing.submit = observe;        \
    assert_ok(launch);                    \
    ek_observing.submit = NULL;           \
    assert_int_equal(miss, reason);       \
    assert_string_equal(culprit, view);   \
  } while (0)

static void names_the_view_and_the_reason(void **state) {
  (void)state;
  ek_exec *exec = NULL;
  assert_ok(ek_exec_create(&exec, "serial"));
  double *const a = whole_numbers(1, N * N, -9, 9), *const b = whole_numbers(2, 2 * N * N, -9, 9), total = 0;
  ek_view(double, 2) right, left, other_right, spaced;
  assert_ok(ek_wrap(&right, a, EK_HOST, EK_RIGHT, N, N));
  assert_ok(ek_wrap(&left, b, EK_HOST, EK_LEFT, N, N));
  assert_ok(ek_wrap(&other_right, b, EK_HOST, EK_RIGHT, N, N));
  spaced = other_right;
  spaced.stride[0] *= 2, spaced.stride[1] *= 2;
  const ek_policy2 box = ek_range2(exec, 0, N, 0, N);

  assert_miss(add(box, 2, right, other_right), EK_MISS_NONE, "");
  assert_miss(add(box, 2, right, left), EK_MISS_LAYOUT, "from");
  assert_miss(add(box, 2, spaced, right), EK_MISS_STRIDE, "to");
  assert_miss(add(ek_with(box, .order = EK_LEFT), 2, right, other_right), EK_MISS_ORDER, "to");
  assert_miss(first_sum(ek_range(exec, 0, N), &total, left), EK_MISS_ORDER, "from");
  assert_miss(first_row(ek_range(exec, 0, N), left), EK_MISS_NONE, "");
  for (int i = 0; i < N; i++) assert_same(b[i], b[N + i] - b[2 * N + i]);
  assert_ok(ek_exec_destroy(exec));
  free(a), free(b);
}

/* So few items are not worth a copy of so large a view for each thread. */
static void notes_a_scatter_by_atomics(void **state) {
  (void)state;
  ek_exec *exec = NULL;
  assert_ok(ek_exec_create(&exec, "threads"));
  ek_view(double, 1) sparse;
  assert_ok(ek_alloc(&sparse, "sparse", exec, 1 << 20));
  const bool alone = ek_exec_concurrency(exec) == 1;
  assert_miss(deposit(ek_range(exec, 0, 64), 1 << 14, sparse), alone ? EK_MISS_NONE : EK_MISS_ATOMICS,
              alone ? "" : "sparse");
  assert_ok(ek_release(sparse));
  assert_ok(ek_exec_destroy(exec));
}

static const struct CMUnitTest tests[] = {cmocka_unit_test(names_the_view_and_the_reason),
                                          cmocka_unit_test(notes_a_scatter_by_atomics)};
EK_TEST_MAIN(tests)
