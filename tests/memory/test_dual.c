/* Dual views: the right data on each side, for the fewest bytes moved. Runs on every back end. */
#include "common.h"

EK_KERNELS_BEGIN

EK_FOR(scramble, (i), ek_inout(int, 1, v), ek_value(int, salt)) {
  ek_at(v, i) = (ek_at(v, i) * 3 + salt + (int)i) % 1009;
}

EK_FOR(mark, (i), ek_out(int, 1, v), ek_value(int, value)) { ek_at(v, i) = value; }

EK_REDUCE(weigh, (i), (ek_sum(int64_t, total)), ek_in(int, 1, v)) { *total += ek_at(v, i) * (i + 1); }

EK_KERNELS_END

typedef ek_view(int, 1) ints;

static ek_transfer_counts counted;

/* Checks the ints moved each way since the last call. Sides that share memory move none. */
#define assert_moved(up, down) check_moved(up, down, __LINE__)
static void check_moved(uint64_t up, uint64_t down, int line) {
  const ek_transfer_counts now = ek_dual_transfers();
  const size_t unit = ek_exec_is_device(ek_default_exec()) ? sizeof(int) : 0;
  const uint64_t went = now.bytes_to_device - counted.bytes_to_device, came = now.bytes_to_host - counted.bytes_to_host;
  if (went != up * unit || came != down * unit)
    fail_msg("by line %d, %zu bytes went up and %zu came down", line, (size_t)went, (size_t)came);
  counted = now;
}

/* Element i is i, and newer on the host. */
static ints counting(ek_index n) {
  ints v, host;
  assert_ok(ek_alloc_dual(&v, "counts", ek_default_exec(), n));
  assert_ok(ek_host_access(&host, v, EK_WRITE));
  for (int i = 0; i < n; i++) ek_at(host, i) += i;
  counted = ek_dual_transfers();
  return v;
}

static int64_t weight_on(ek_exec *exec, ints v) {
  int64_t total = -1;
  assert_ok(weigh(ek_range(exec, 0, v.extent[0]), &total, v));
  return total;
}

static int64_t weight_of_counting(int64_t n) { return (n - 1) * n * (n + 1) / 3; }

static ints part_of(ints v, ek_index begin, ek_index end) {
  ints part;
  assert_ok(ek_slice(&part, v, EK_SPAN(begin, end)));
  return part;
}

static void each_change_crosses_once(void **state) {
  (void)state;
  ek_exec *const exec = ek_default_exec();
  ints v = counting(100), host;
  assert_true(ek_needs_sync(v, exec));
  assert_false(ek_needs_sync(v, ek_host_exec()));
  assert_int_equal(weight_on(ek_host_exec(), v), weight_of_counting(100));
  assert_moved(0, 0);
  assert_int_equal(weight_on(exec, v), weight_of_counting(100));
  assert_int_equal(weight_on(exec, v), weight_of_counting(100));
  assert_ok(ek_host_access(&host, v, EK_READ));
  assert_moved(100, 0);
  assert_int_equal(ek_space_of(host), ek_exec_is_device(exec) ? EK_PINNED : EK_HOST);

  assert_ok(scramble(ek_range(exec, 0, 100), host, 5)); /* either side's view names the whole */
  assert_true(ek_needs_sync(v, ek_host_exec()));
  assert_ok(ek_host_access(&host, v, EK_READ));
  assert_ok(ek_host_access(&host, v, EK_READ));
  assert_int_equal(ek_at(host, 99), 4 * 99 + 5);
  assert_moved(0, 100);
  assert_fails(ek_release(host), EK_ERROR_ARGUMENT, "borrowed");
  assert_ok(ek_release(v));
  assert_fails(ek_host_access(&host, v, EK_READ), EK_ERROR_STALE, "counts");
  assert_int_equal(usage_of(EK_PINNED).live, 0);
}

static void unwritten_elements_are_kept(void **state) {
  (void)state;
  ints v = counting(10), host;
  assert_ok(mark(ek_range(ek_default_exec(), 0, 5), v, -1));
  assert_ok(ek_host_access(&host, v, EK_WRITE));
  for (int i = 0; i < 10; i++) assert_int_equal(ek_at(host, i), i < 5 ? -1 : i);
  assert_ok(ek_release(v));
}

static void overwriting_or_discarding_moves_nothing(void **state) {
  (void)state;
  ek_exec *const exec = ek_default_exec();
  ints v = counting(50), plain;
  assert_ok(ek_discard(v));
  assert_ok(mark(ek_range(exec, 0, 50), v, 2));
  assert_moved(0, 0);
  assert_int_equal(weight_on(ek_host_exec(), v), 50 * 51);
  assert_moved(0, 50);
  assert_ok(ek_release(v));

  v = counting(50);
  assert_ok(ek_fill(v, 4));
  assert_int_equal(weight_on(exec, v), 2 * 50 * 51);
  assert_ok(ek_modified(v, exec));
  assert_moved(0, 0);
  assert_ok(ek_release(v));

  v = counting(50);
  assert_ok(ek_alloc(&plain, "plain", exec, 50));
  assert_ok(ek_copy(v, plain));
  assert_int_equal(weight_on(exec, v), 0);
  assert_moved(0, 0);
  assert_ok(ek_release(v, plain));
}

static void a_slice_moves_only_itself(void **state) {
  (void)state;
  ek_exec *const exec = ek_default_exec();
  ints v = counting(100), host;
  assert_ok(ek_sync(part_of(v, 40, 40), exec));
  assert_ok(ek_modified(part_of(v, 100, 100), exec));
  assert_false(ek_needs_sync(part_of(v, 40, 40), exec));
  assert_moved(0, 0);
  assert_ok(mark(ek_range(exec, 0, 10), part_of(v, 40, 50), 7));
  assert_moved(10, 0);
  assert_ok(ek_host_access(&host, part_of(v, 45, 60), EK_READ));
  assert_moved(0, 5);
  assert_int_equal(ek_at(host, 4), 7);
  assert_int_equal(ek_at(host, 5), 50);
  assert_ok(ek_sync(v, exec));
  assert_moved(90, 0);
  assert_ok(ek_release(v));
}

static void changes_on_both_sides_are_refused(void **state) {
  (void)state;
  ek_exec *const exec = ek_default_exec();
  ints v = counting(20);
  assert_fails(ek_modified(v, exec), EK_ERROR_CONFLICT, "\"counts\" was changed on both sides");
  assert_int_equal(weight_on(exec, v), weight_of_counting(20));
  assert_ok(ek_modified(v, exec));
  assert_fails(ek_modified(part_of(v, 3, 4), ek_host_exec()), EK_ERROR_CONFLICT, "ek_discard");
  assert_ok(ek_discard(v));
  assert_ok(ek_modified(v, ek_host_exec()));
  assert_ok(mark(ek_range(exec, 0, 20), v, 1));
  assert_fails(ek_modified(v, ek_host_exec()), EK_ERROR_CONFLICT, "the device has changes");
  assert_ok(ek_release(v));
}

static void a_resize_keeps_the_newest_data_on_both_sides(void **state) {
  (void)state;
  ek_exec *const sides[] = {ek_default_exec(), ek_host_exec()};
  for (int writer = 0; writer < 2; writer++)
    for (ek_index size = 10; size <= 50; size += 40) {
      ints v = counting(30), host;
      assert_ok(mark(ek_range(sides[writer], 0, 1), v, 1000));
      assert_ok(ek_resize(&v, size));
      for (int reader = 0; reader < 2; reader++)
        assert_int_equal(weight_on(sides[reader], v), 1000 + weight_of_counting(size < 30 ? size : 30));
      assert_ok(ek_realloc(&v, 7));
      assert_ok(ek_host_access(&host, v, EK_READ));
      assert_int_equal(weight_on(sides[0], v) + ek_at(host, 0), 0);
      assert_ok(ek_release(v));
    }
}

static void a_graph_syncs_at_each_replay(void **state) {
  (void)state;
  ek_exec *const exec = ek_default_exec();
  ints v = counting(8), host;
  ek_graph *graph;
  assert_ok(ek_graph_begin(exec));
  assert_ok(scramble(ek_range(exec, 0, 8), v, 1));
  assert_fails(ek_host_access(&host, v, EK_READ), EK_ERROR_STATE, "ek_graph_begin");
  assert_ok(ek_graph_end(&graph, exec));
  assert_moved(0, 0);
  for (int round = 0; round < 3; round++) {
    assert_ok(ek_host_access(&host, v, EK_WRITE));
    ek_at(host, 2) = 10 * round;
    assert_ok(ek_graph_launch(graph));
    assert_ok(ek_host_access(&host, v, EK_READ));
    assert_int_equal(ek_at(host, 2), 30 * round + 3);
    assert_moved(8, 8);
  }
  assert_ok(ek_graph_destroy(graph));
  assert_ok(ek_release(v));
}

static void misuse_is_refused(void **state) {
  (void)state;
  ek_exec *const exec = ek_default_exec();
  ek_view(int, 2) grid;
  ek_const_view(int, 1) read_only;
  ints plain, column, host, homebound;
  assert_ok(ek_alloc(&plain, "plain", exec, 4));
  assert_ok(ek_alloc_with(&grid, "grid", EK_OPTIONS(.pad = true, .dual = true, .begin = {-1, 2}), 4, 5));
  assert_ok(ek_slice(&column, grid, EK_ALL, EK_INDEX(3)));
  assert_fails(ek_host_access(&host, plain, EK_READ), EK_ERROR_ARGUMENT, "ek_alloc_dual");
  assert_fails(ek_host_access(&host, column, 0), EK_ERROR_ARGUMENT, "EK_READ");
  assert_fails(ek_host_access(&read_only, ek_const(column), EK_WRITE), EK_ERROR_ARGUMENT, "const");
  assert_fails(ek_sync(grid, NULL), EK_ERROR_ARGUMENT, "NULL");
  assert_fails(ek_discard(column), EK_ERROR_ARGUMENT, "gaps");
  assert_ok(ek_discard(grid));
  assert_ok(ek_alloc_dual(&homebound, "homebound", ek_host_exec(), 4));
  if (ek_exec_is_device(exec)) assert_fails(mark(ek_range(exec, 0, 4), homebound, 1), EK_ERROR_SPACE, "no side on");
  assert_ok(ek_release(plain, grid, homebound));
}

/* The model is the one true array, and for each element the side that lacks it. */
static void random_use_matches_the_model(void **state) {
  (void)state;
  enum { N = 61, NEITHER = -1, DEVICE, HOST };
  ek_exec *const sides[] = {ek_default_exec(), ek_host_exec()};
  for (uint64_t seed = 0; seed < 8; seed++) {
    ek_test_rng rng = {seed};
    int truth[N], lacking[N];
    for (int i = 0; i < N; i++) truth[i] = i, lacking[i] = DEVICE;
    const ints v = counting(N);
    for (int step = 0; step < 300; step++) {
      const int begin = (int)ek_test_between(&rng, 0, N + 1), end = (int)ek_test_between(&rng, begin, N + 1);
      const int side = (int)ek_test_between(&rng, 0, 2);
      const bool writes = ek_test_bits(&rng) & 1, by_hand = side == HOST && (ek_test_bits(&rng) & 1);
      uint64_t missing = 0;
      int64_t weight = 0;
      for (int i = begin; i < end; i++) {
        missing += lacking[i] == side;
        weight += truth[i] * (i - begin + 1);
        if (writes) truth[i] = (truth[i] * 3 + step + i - begin) % 1009;
        lacking[i] = writes ? !side : lacking[i] == side ? NEITHER : lacking[i];
      }

      ints part = part_of(v, begin, end), host;
      assert_int_equal(ek_needs_sync(part, sides[side]), missing > 0);
      if (!writes) {
        assert_int_equal(weight_on(sides[side], part), weight);
      } else if (by_hand) {
        assert_ok(ek_host_access(&host, part, EK_READ | EK_WRITE));
        for (int i = 0; i < end - begin; i++) ek_at(host, i) = (ek_at(host, i) * 3 + step + i) % 1009;
      } else {
        assert_ok(scramble(ek_range(sides[side], 0, end - begin), part, step));
      }
      assert_moved(side == DEVICE ? missing : 0, side == HOST ? missing : 0);
    }
    ints host;
    assert_ok(ek_host_access(&host, v, EK_READ));
    assert_memory_equal(host.data, truth, sizeof truth);
    assert_ok(ek_release(v));
  }
}

/* The copy is strided between two memories, and a graph that is being recorded denies it its temporary. */
static void a_failed_copy_keeps_the_newer_side(void **state) {
  (void)state;
  ek_exec *const exec = ek_default_exec(), *recorder;
  if (!ek_exec_is_device(exec)) skip();
  ints v = counting(100), wide, evens;
  ek_graph *graph;
  assert_ok(ek_alloc(&wide, "wide", ek_host_exec(), 200));
  assert_ok(ek_slice(&evens, wide, EK_STEP(0, 200, 2)));
  assert_ok(ek_exec_create(&recorder, "serial"));
  assert_ok(ek_graph_begin(recorder));
  assert_fails(ek_copy_on(exec, v, evens), EK_ERROR_STATE, "needs a temporary");
  assert_ok(ek_graph_end(&graph, recorder));
  assert_int_equal(weight_on(ek_host_exec(), v), weight_of_counting(100));
  assert_int_equal(weight_on(exec, v), weight_of_counting(100));
  assert_ok(ek_graph_destroy(graph));
  assert_ok(ek_exec_destroy(recorder));
  assert_ok(ek_release(v, wide));
}

static const struct CMUnitTest tests[] = {
    cmocka_unit_test(a_failed_copy_keeps_the_newer_side),
    cmocka_unit_test(each_change_crosses_once),
    cmocka_unit_test(unwritten_elements_are_kept),
    cmocka_unit_test(overwriting_or_discarding_moves_nothing),
    cmocka_unit_test(a_slice_moves_only_itself),
    cmocka_unit_test(changes_on_both_sides_are_refused),
    cmocka_unit_test(a_resize_keeps_the_newest_data_on_both_sides),
    cmocka_unit_test(a_graph_syncs_at_each_replay),
    cmocka_unit_test(misuse_is_refused),
    cmocka_unit_test(random_use_matches_the_model),
};
EK_TEST_MAIN(tests)
