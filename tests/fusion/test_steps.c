/* Time loops that run long enough to be merged, timed, tuned and replayed on the way, while their values change and
 * their views swap. Each must give the bits of the unfused loop. Runs on every back end. */
#include "support.h"

#include <einkorn/einkorn.h>
#include <string.h>

EK_KERNELS_BEGIN

EK_GLOBAL(double, damping);

EK_FOR(relax, (j, i), ek_out(double, 2, to), ek_value(double, rate), ek_in(double, 2, u)) {
  const double around = ek_at(u, j - 1, i) + ek_at(u, j + 1, i) + ek_at(u, j, i - 1) + ek_at(u, j, i + 1);
  ek_at(to, j, i) = ek_at(u, j, i) + rate * (around - 4 * ek_at(u, j, i));
}

EK_FOR(accumulate, (j, i), ek_inout(double, 2, mean), ek_in(double, 2, u)) {
  ek_at(mean, j, i) = damping * ek_at(mean, j, i) + ek_at(u, j, i);
}

EK_FOR(copy_row, (i), ek_inout(double, 2, u), ek_value(ek_index, to), ek_value(ek_index, from)) {
  ek_at(u, to, i) = damping * ek_at(u, from, i);
}

EK_FOR(copy_column, (j), ek_inout(double, 2, u), ek_value(ek_index, to), ek_value(ek_index, from)) {
  ek_at(u, j, to) = ek_at(u, j, from);
}

EK_REDUCE(energy, (j, i), (ek_sum(double, total)), ek_in(double, 2, x), ek_in(double, 2, y)) {
  *total += ek_at(x, j, i) * ek_at(y, j, i);
}

EK_FOR(scale, (i), ek_inout(double, 1, x), ek_value(double, by)) { ek_at(x, i) *= by; }

EK_FOR(insist_on_positive, (i), ek_in(double, 1, x)) {
  if (ek_at(x, i) < 0) ek_report_error("element %d is negative", (int)i);
}

EK_REDUCE(add_up, (i), (ek_sum(double, total)), ek_in(double, 1, x)) { *total += ek_at(x, i); }

EK_FOR(add_marked, (i), ek_inout(double, 1, x), ek_bitset_in(marks)) { ek_at(x, i) += ek_bitset_test(marks, i); }

EK_FOR(mark_odd, (i), ek_bitset_inout(marks)) { ek_bitset_set(marks, 2 * i + 1); }

EK_KERNELS_END

typedef ek_view(double, 2) grid;

static grid random_grid(ek_exec *exec, ek_index n, uint64_t seed) {
  grid made;
  ek_view(double, 1) flat;
  assert_ok(ek_alloc(&made, "grid", exec, n, n));
  assert_ok(ek_reshape(&flat, made, n * n));
  assert_ok(ek_fill_random(exec, flat, seed, -1, 1));
  return made;
}

/* The corners make the columns wait for the rows. The global changes between two launches that could be one kernel. */
static void update_walls(ek_exec *exec, grid u, ek_index n, int step) {
  assert_ok(copy_row(ek_range(exec, 1, n - 1), u, 0, 1));
  if (step % 7 == 0) damping = 0.5 + 1e-3 * step;
  assert_ok(copy_row(ek_range(exec, 1, n - 1), u, n - 1, n - 2));
  assert_ok(copy_column(ek_range(exec, 0, n), u, 0, 1));
  assert_ok(copy_column(ek_range(exec, 0, n), u, n - 1, n - 2));
}

/* Returns a digest of every sum. With `waits` each goes to the host and steers the next step; without, to a view. */
static uint64_t simulate(ek_exec *exec, ek_index n, int steps, bool waits, bool fused) {
  assert_ok(ek_scope_begin());
  grid u = random_grid(exec, n, 1), next = random_grid(exec, n, 2), mean = random_grid(exec, n, 3);
  ek_view(double, 0) kept;
  assert_ok(ek_alloc(&kept, "kept", exec));
  const ek_policy2 cells = ek_range2(exec, 1, n - 1, 1, n - 1), inner = ek_range2(exec, 2, n - 3, 3, n - 2);
  uint64_t digest = 0;
  double total = 0;
  damping = 0.9;
  if (fused) assert_ok(ek_fuse_begin(exec));
  for (int step = 0; step < steps; step++) {
    assert_ok(relax(cells, next, 0.1 + 1e-4 * (double)(digest % 100) + 1e-5 * step, u));
    assert_ok(accumulate(inner, mean, next));
    assert_ok(energy(cells, waits ? &total : ek_into(kept), next, mean));
    digest = 31 * digest + ek_double_to_bits(total);
    update_walls(exec, next, n, step);
    const grid old = u;
    u = next, next = old;
  }
  if (fused) assert_ok(ek_fuse_end(exec));
  assert_ok(ek_get(&total, kept));
  digest = 31 * digest + ek_double_to_bits(total);
  assert_ok(energy(ek_range2(exec, 0, n, 0, n), &total, u, mean));
  assert_ok(ek_scope_end());
  return 31 * digest + ek_double_to_bits(total);
}

/* A GPU's merged kernels are compiled in the background, so it runs for as long as that may take. */
static void check_loop(ek_index n, int steps, bool waits) {
  ek_exec *exec = NULL;
  assert_ok(ek_exec_create(&exec, ek_exec_name(ek_default_exec())));
  const uint64_t want = simulate(exec, n, steps, waits, false);
  const double until = ek_seconds() + (ek_test_on_gpu() ? 1.5 : 0);
  do assert_int_equal(simulate(exec, n, steps, waits, true), want);
  while (ek_seconds() < until);
  assert_ok(ek_exec_destroy(exec));
}

static void a_small_step_that_waits(void **state) {
  (void)state;
  check_loop(37, 60, true);
}

static void a_small_step_that_never_waits(void **state) {
  (void)state;
  check_loop(37, 200, false);
}

static void a_large_step(void **state) {
  (void)state;
  const bool on_gpu = ek_test_on_gpu();
  check_loop(on_gpu ? 2003 : 531, on_gpu ? 40 : 5, true);
  if (on_gpu) check_loop(2003, 40, false);
}

static void an_error_names_its_own_kernel(void **state) {
  (void)state;
  ek_exec *const exec = ek_default_exec();
  ek_view(double, 1) x;
  assert_ok(ek_alloc(&x, "x", exec, 1000));
  assert_ok(ek_fill(x, 1.0));
  const ek_policy1 all = ek_range(exec, 0, 1000);
  const double until = ek_seconds() + (ek_test_on_gpu() ? 1 : 0);
  assert_ok(ek_fuse_begin(exec));
  for (int round = 0; round < 10 || ek_seconds() < until; round++) {
    double total = 7;
    assert_ok(scale(all, x, -1));
    assert_ok(insist_on_positive(all, x));
    const ek_status status = add_up(all, &total, x);
    assert_int_equal(status, round % 2 ? EK_OK : EK_ERROR_KERNEL);
    assert_true(total == (round % 2 ? 1000 : 7));
    if (status) assert_contains(ek_last_error(), "kernel 'insist_on_positive' reported an error");
  }
  assert_ok(ek_fuse_end(exec));
  assert_ok(ek_release(x));
}

/* The system tends to give the same addresses again, which a replayed copy or fill still has in its graph. */
static void memory_may_be_freed_between_replays(void **state) {
  (void)state;
  ek_exec *const exec = ek_default_exec();
  const ek_index n = ek_test_backend_is("cuda") ? 1 << 20 : 1000;
  for (int round = 1; round <= 4; round++) {
    ek_view(double, 1) x, y;
    assert_ok(ek_alloc_with(&x, "x", ((ek_options){.exec = exec, .no_cache = true}), n));
    assert_ok(ek_alloc_with(&y, "y", ((ek_options){.exec = exec, .no_cache = true}), n));
    assert_ok(ek_fill(x, round));
    assert_ok(ek_fuse_begin(exec));
    for (int step = 1; step <= 10; step++) {
      double total = 0;
      assert_ok(ek_fill_on(exec, y, 0));
      assert_ok(scale(ek_range(exec, 0, n), x, 2));
      assert_ok(ek_copy_on(exec, y, x));
      assert_ok(add_up(ek_range(exec, 0, n), &total, y));
      assert_true(total == (double)(n * round << step));
    }
    assert_ok(ek_fuse_end(exec));
    assert_ok(ek_release(x, y));
  }
}

/* A container's size is among the arguments, but is no parameter of its own. */
static void a_container_keeps_its_size(void **state) {
  (void)state;
  ek_exec *const exec = ek_default_exec();
  ek_view(double, 1) x;
  ek_bitset marks;
  assert_ok(ek_alloc(&x, "x", exec, 100));
  assert_ok(ek_bitset_alloc(&marks, "marks", exec, 60));
  assert_ok(mark_odd(ek_range(exec, 0, 50), marks));
  assert_ok(ek_fuse_begin(exec));
  for (int step = 1; step <= 10; step++) {
    double total = 0;
    assert_ok(scale(ek_range(exec, 0, 100), x, 0));
    assert_ok(add_marked(ek_range(exec, 0, 100), x, marks));
    assert_ok(add_up(ek_range(exec, 0, 100), &total, x));
    assert_true(total == 30);
  }
  assert_ok(ek_fuse_end(exec));
  assert_ok(ek_release(x, marks));
}

static const struct CMUnitTest tests[] = {
    cmocka_unit_test(a_small_step_that_waits),
    cmocka_unit_test(a_small_step_that_never_waits),
    cmocka_unit_test(a_large_step),
    cmocka_unit_test(an_error_names_its_own_kernel),
    cmocka_unit_test(a_container_keeps_its_size),
    cmocka_unit_test(memory_may_be_freed_between_replays),
};
EK_TEST_MAIN(tests)
