/* Runs on every back end. A replayed graph does what its launches would have done. */
#include "kernels/data.h"

EK_KERNELS_BEGIN

EK_GLOBAL(int, bias)

EK_SCAN(accumulate, (i), (ek_sum(uint32_t, sum)), final, ek_in(uint32_t, 1, x), ek_out(uint32_t, 1, y)) {
  *sum += ek_at(x, i);
  if (final) ek_at(y, i) = *sum;
}
EK_REDUCE(total, (i), (ek_sum(uint32_t, sum)), ek_in(uint32_t, 1, x)) { *sum += ek_at(x, i); }
EK_FOR(mix, (i), ek_inout(uint32_t, 1, x), ek_in(uint32_t, 0, sum), ek_value(uint32_t, factor)) {
  ek_at(x, i) = ek_at(x, i) * factor + ek_scalar(sum) + (uint32_t)(i + bias);
}

/* One step of Collatz's sequence, in two launches: state holds the number and the count of steps. */
EK_FOR(collatz, (i), ek_inout(int, 1, state)) {
  const int n = ek_at(state, i);
  ek_at(state, i) = i ? n + 1 : n % 2 ? 3 * n + 1 : n / 2;
}
EK_FOR(test_for_one, (i), ek_in(int, 1, state), ek_out(int, 0, done), ek_value(int, forbidden)) {
  ek_scalar(done) = ek_at(state, i) == 1;
  if (ek_at(state, i) == forbidden) ek_report_error("met %d", forbidden);
}

EK_KERNELS_END

enum { COUNT = 20011 };

static void step_on_host(uint32_t *x) {
  uint32_t running = 0, sum = 0;
  for (int i = 0; i < COUNT; i++) x[i] = running += x[i], sum += x[i];
  for (uint32_t i = 0; i < COUNT; i++) x[i] = x[i] * 3 + sum + i + 11;
}

static void replays_scans_reductions_and_copies(void **state) {
  (void)state;
  static uint32_t want[COUNT], got[COUNT];
  for (uint32_t i = 0; i < COUNT; i++) want[i] = i * i % 1009;
  ek_view(uint32_t, 1) x, y;
  ek_view(uint32_t, 0) sum;
  upload(&x, want, COUNT);
  const ek_policy1 range = ek_range(ek_default_exec(), 0, COUNT);
  ek_graph *graph = NULL;
  bias = 11;
  assert_ok(ek_graph_begin(range.exec));
  assert_ok(ek_alloc(&y, "y", range.exec, COUNT));
  assert_ok(ek_alloc(&sum, "sum", range.exec));
  assert_ok(accumulate(range, NULL, x, y));
  assert_ok(total(range, ek_into(sum), y));
  assert_ok(ek_copy_on(range.exec, x, y));
  assert_ok(mix(range, x, sum, 3));
  assert_ok(ek_graph_end(&graph, range.exec));
  bias = 99;
  download(got, x);
  assert_memory_equal(got, want, sizeof got);

  for (int round = 0; round < 7; round++) {
    assert_ok(ek_graph_launch(graph));
    step_on_host(want);
  }
  download(got, x);
  assert_memory_equal(got, want, sizeof got);

  assert_ok(ek_release(sum));
  assert_fails(ek_graph_launch(graph), EK_ERROR_STALE, "cannot be replayed");
  download(got, x);
  assert_memory_equal(got, want, sizeof got);
  assert_ok(ek_graph_destroy(graph));
  assert_ok(ek_release(x, y));
}

static void syncs_dual_views_at_each_replay(void **state) {
  (void)state;
  ek_view(uint32_t, 1) x, host;
  ek_view(uint32_t, 0) zero;
  const ek_policy1 range = ek_range(ek_default_exec(), 0, 5);
  assert_ok(ek_alloc_dual(&x, "x", range.exec, 5));
  assert_ok(ek_alloc(&zero, "zero", range.exec));
  ek_graph *graph = NULL;
  bias = 0;
  assert_ok(ek_graph_begin(range.exec));
  assert_ok(mix(range, x, zero, 2));
  assert_ok(ek_graph_end(&graph, range.exec));
  for (uint32_t round = 1; round < 4; round++) {
    assert_ok(ek_host_access(&host, x, EK_READ | EK_WRITE));
    ek_at(host, 4) = round;
    assert_ok(ek_graph_launch(graph));
    assert_ok(ek_host_access(&host, x, EK_READ));
    assert_int_equal(ek_at(host, 4), 2 * round + 4);
  }
  assert_ok(ek_graph_destroy(graph));
  assert_ok(ek_release(x, zero));
}

static void refuses_to_wait_while_recording(void **state) {
  (void)state;
  const ek_policy1 range = ek_range(ek_default_exec(), 0, 5);
  ek_view(uint32_t, 1) x;
  assert_ok(ek_alloc(&x, "x", range.exec, 5));
  ek_graph *graph = NULL;
  uint32_t sum = 0;
  assert_fails(ek_graph_end(&graph, range.exec), EK_ERROR_STATE, "no ek_graph_begin");
  assert_ok(ek_graph_begin(range.exec));
  assert_fails(ek_graph_begin(range.exec), EK_ERROR_STATE, "already recording");
  assert_fails(total(range, &sum, x), EK_ERROR_STATE, "ek_into");
  assert_fails(ek_fence(range.exec), EK_ERROR_STATE, "ek_graph_end");
  assert_fails(ek_fill(x, 1), EK_ERROR_STATE, "ek_graph_end");
  assert_ok(ek_graph_end(&graph, range.exec));
  assert_ok(ek_graph_launch(graph));
  assert_ok(ek_graph_destroy(graph));
  assert_ok(ek_release(x));
}

static int start[] = {27, 0};

static ek_graph *record_collatz(ek_view(int, 1) state, ek_view(int, 0) done, int forbidden) {
  ek_exec *const exec = ek_default_exec();
  ek_graph *graph = NULL;
  assert_ok(ek_graph_begin(exec));
  assert_ok(collatz(ek_range(exec, 0, 2), state));
  assert_ok(test_for_one(ek_range(exec, 0, 1), state, done, forbidden));
  assert_ok(ek_graph_end(&graph, exec));
  return graph;
}

static int steps_taken(ek_view(int, 1) state) {
  int steps = -1;
  assert_ok(ek_get(&steps, state, 1));
  return steps;
}

/* From 27 the sequence takes 111 steps, and passes 9232. */
static void repeats_until_the_flag_is_set(void **unused) {
  (void)unused;
  for (int dual = 0; dual < 2; dual++) {
    ek_view(int, 1) state;
    ek_view(int, 0) done;
    upload(&state, start, 2);
    assert_ok(ek_alloc_with(&done, "done", EK_OPTIONS(.dual = dual)));
    ek_graph *const graph = record_collatz(state, done, 9232);
    assert_ok(ek_graph_repeat(graph, done, 0));
    assert_ok(ek_graph_repeat(graph, done, 10));
    assert_int_equal(steps_taken(state), 10);

    const ek_status status = ek_graph_repeat(graph, done, 1000);
    assert_fails(status ? status : ek_fence(ek_default_exec()), EK_ERROR_KERNEL, "met 9232");
    assert_int_equal(steps_taken(state), 111);
    assert_ok(ek_graph_repeat(graph, done, 1000));
    assert_int_equal(steps_taken(state), 111);

    assert_ok(ek_fill_on(ek_default_exec(), done, 0));
    assert_ok(ek_graph_repeat(graph, done, 1000));
    assert_int_equal(steps_taken(state), 114);
    assert_ok(ek_graph_destroy(graph));
    assert_ok(ek_release(state, done));
  }
}

static void refuses_a_flag_that_it_cannot_test(void **unused) {
  (void)unused;
  ek_exec *const exec = ek_default_exec();
  ek_view(int, 1) state;
  ek_view(int, 0) done, on_host, never = {0};
  ek_view(float, 0) real;
  upload(&state, start, 2);
  assert_ok(ek_alloc(&done, "done", exec));
  assert_ok(ek_alloc(&real, "real", exec));
  assert_ok(ek_alloc(&on_host, "on host", ek_host_exec()));
  ek_graph *const graph = record_collatz(state, done, 0), *outer = NULL;
  assert_fails(ek_graph_repeat(NULL, done, 1), EK_ERROR_ARGUMENT, "NULL for a graph");
  assert_fails(ek_graph_repeat(graph, done, -1), EK_ERROR_ARGUMENT, "cannot be -1");
  assert_fails(ek_graph_repeat(graph, state, 1), EK_ERROR_ARGUMENT, "one int");
  assert_fails(ek_graph_repeat(graph, real, 1), EK_ERROR_ARGUMENT, "\"real\" must be a view of one int");
  assert_fails(ek_graph_repeat(graph, never, 1), EK_ERROR_ARGUMENT, "never allocated");
  if (ek_exec_is_device(exec)) assert_fails(ek_graph_repeat(graph, on_host, 1), EK_ERROR_SPACE, "host memory");
  assert_ok(ek_release(real, on_host));
  assert_fails(ek_graph_repeat(graph, on_host, 1), EK_ERROR_STALE, "released");
  assert_ok(ek_graph_begin(exec));
  assert_fails(ek_graph_repeat(graph, done, 1), EK_ERROR_STATE, "cannot be recorded");
  assert_ok(ek_graph_end(&outer, exec));
  assert_int_equal(steps_taken(state), 0);
  assert_ok(ek_graph_destroy(outer));
  assert_ok(ek_graph_destroy(graph));
  assert_ok(ek_release(state, done));
}

static const struct CMUnitTest tests[] = {
    cmocka_unit_test(replays_scans_reductions_and_copies), cmocka_unit_test(syncs_dual_views_at_each_replay),
    cmocka_unit_test(refuses_to_wait_while_recording),     cmocka_unit_test(repeats_until_the_flag_is_set),
    cmocka_unit_test(refuses_a_flag_that_it_cannot_test),
};
EK_TEST_MAIN(tests)
