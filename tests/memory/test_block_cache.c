/* Where released memory goes, and when it comes back. Runs on every back end. */
#include "common.h"

#include "memory/block.h"
#include "memory/report.h"

#include <stdio.h>

EK_KERNELS_BEGIN

EK_FOR(ramp, (i), ek_out(int, 1, v), ek_value(int, start)) { ek_at(v, i) = start + 3 * (int)i; }

EK_FOR(accumulate, (i), ek_inout(int, 1, total), ek_in(int, 1, v)) { ek_at(total, i) += ek_at(v, i); }

EK_REDUCE(count_nonzero, (i), (ek_sum(int, count)), ek_in(int, 1, v)) { *count += ek_at(v, i) != 0; }

EK_KERNELS_END

enum { MIB = 1 << 20 };

static int element(ek_const_view(int, 1) v, ek_index i) {
  int value = 0;
  assert_ok(ek_get(&value, v, i));
  return value;
}

static void reused_memory_is_zeroed_in_every_space(void **state) {
  (void)state;
  ek_exec *const exec = ek_default_exec();
  const ek_index sizes[] = {1, 1001, MIB / 4 + 3};
  for (ek_space space = EK_DEVICE; space <= EK_SHARED; space++)
    for (int round = 0; round < 6; round++) {
      const ek_index n = sizes[round / 2];
      ek_view(int, 1) v;
      int nonzero = -1;
      assert_ok(ek_alloc_with(&v, "v", EK_OPTIONS(.exec = exec, .space = space), n));
      if (space != EK_DEVICE) assert_int_equal(ek_at(v, n - 1), 0);
      assert_ok(count_nonzero(ek_range(exec, 0, n), &nonzero, v));
      assert_int_equal(nonzero, 0);
      assert_ok(ramp(ek_range(exec, 0, n), v, 1));
      assert_ok(ek_release(v));
    }
}

static void queued_work_keeps_a_released_block_from_other_queues(void **state) {
  (void)state;
  ek_exec *const exec = ek_default_exec(), *second;
  assert_ok(ek_exec_create(&second, ek_exec_name(exec)));
  for (ek_space space = EK_DEVICE; space <= EK_SHARED; space++)
    for (int taker = 0; taker < 2; taker++) {
      ek_view(int, 1) source, total, successor;
      assert_ok(ek_collect());
      assert_ok(ek_alloc(&total, "total", exec, 500));
      assert_ok(ek_alloc_with(&source, "source", EK_OPTIONS(.exec = exec, .space = space), 500));
      assert_ok(ramp(ek_range(exec, 0, 500), source, 11));
      assert_ok(accumulate(ek_range(exec, 0, 500), total, source));
      assert_ok(ek_release(source));

      /* Whichever queue takes the block over, the other may write to it at once. */
      const ek_options options = {.exec = taker ? exec : second, .space = space, .no_zero = true};
      assert_ok(ek_alloc_with(&successor, "successor", options, 500));
      assert_ok(ramp(ek_range(second, 0, 500), successor, -900));
      assert_ok(ek_fence(second));
      assert_int_equal(element(total, 499), 11 + 3 * 499);
      assert_int_equal(element(successor, 499), -900 + 3 * 499);
      assert_ok(ek_release(successor, total));
    }

  /* A revived workspace is not even zeroed, and is still ready for any queue. */
  ek_view(int, 1) workspace;
  assert_ok(ek_workspace(&workspace, NULL, "handed over", exec, 500));
  assert_ok(ramp(ek_range(exec, 0, 500), workspace, 11));
  assert_ok(ek_release(workspace));
  assert_ok(ek_workspace(&workspace, NULL, "handed over", exec, 500));
  int nonzero = 0;
  assert_ok(count_nonzero(ek_range(second, 0, 500), &nonzero, workspace));
  assert_int_equal(nonzero, 500);
  assert_ok(ek_release(workspace));
  assert_ok(ek_exec_destroy(second));
}

static void a_loop_that_never_waits_stays_bounded(void **state) {
  (void)state;
  ek_exec *const exec = ek_default_exec();
  for (ek_space space = EK_DEVICE; space <= EK_SHARED; space++) {
    assert_ok(ek_collect());
    for (int round = 0; round < 700; round++) {
      ek_view(int, 1) v;
      const ek_index n = round < 600 ? 16 : MIB;
      assert_ok(ek_alloc_with(&v, "step", EK_OPTIONS(.exec = exec, .space = space, .no_zero = round < 600), n));
      assert_ok(ramp(ek_range(exec, 0, 16), v, round));
      assert_ok(ek_release(v));
      const ek_memory_usage usage = usage_of(space);
      assert_in_range(usage.waiting + usage.cached, 0, round < 600 ? 300 * 64 : 80 * MIB);
    }
  }
}

/* The model is each live view's first value. Nothing waits but the checks, so blocks change hands under queued work. */
static void random_lifetimes_match_the_model(void **state) {
  (void)state;
  enum { VIEWS = 12, STEPS = 1500 };
  ek_exec *queues[2] = {ek_default_exec()};
  assert_ok(ek_exec_create(&queues[1], ek_exec_name(queues[0])));
  for (uint64_t seed = 0; seed < 3; seed++) {
    ek_test_rng rng = {seed};
    ek_view(int, 1) views[VIEWS] = {0};
    int start[VIEWS] = {0};
    size_t bytes = 0;
    for (int step = 0; step < STEPS + VIEWS; step++) {
      const int k = step < STEPS ? (int)ek_test_between(&rng, 0, VIEWS) : step - STEPS;
      ek_exec *const exec = queues[k % 2];
      const ek_index n = 100 * (1 + k % 3);
      if (ek_is_live(views[k])) {
        if (step % 8 == 0) assert_int_equal(element(views[k], n - 1), start[k] + 3 * (n - 1));
        assert_ok(ramp(ek_range(exec, 0, n), views[k], -1));
        assert_ok(ek_release(views[k]));
        bytes -= (size_t)n * sizeof(int);
      } else if (step < STEPS) {
        assert_ok(
            ek_alloc_with(&views[k], "v", EK_OPTIONS(.exec = exec, .no_zero = true, .no_cache = step % 7 == 0), n));
        assert_ok(ramp(ek_range(exec, 0, n), views[k], start[k] = step));
        bytes += (size_t)n * sizeof(int);
      }
      assert_int_equal(live_bytes(), bytes);
    }
  }
  assert_ok(ek_exec_destroy(queues[1]));
}

static void the_cache_keeps_to_its_limit(void **state) {
  (void)state;
  const size_t limit = usage_of(EK_DEFAULT_SPACE).cache_limit;
  ek_view(char, 1) views[8], v;
  assert_ok(ek_collect());
  assert_ok(ek_set_block_cache(3 * 4096));
  for (int i = 0; i < 8; i++) assert_ok(ek_alloc(&views[i], "v", ek_default_exec(), 4096));
  assert_int_equal(live_bytes(), 8 * 4096);
  for (int i = 0; i < 8; i++) assert_ok(ek_release(views[i]));
  assert_ok(ek_fence_all());
  assert_int_equal(usage_of(EK_DEFAULT_SPACE).cached, 3 * 4096);
  assert_int_equal(usage_of(EK_DEFAULT_SPACE).waiting, 0);
  assert_true(usage_of(EK_DEFAULT_SPACE).peak >= 8 * 4096);

  assert_ok(ek_alloc(&v, "too large to keep", ek_default_exec(), 4 * 4096));
  assert_ok(ek_release(v));
  assert_ok(ek_alloc_with(&v, "opted out", EK_OPTIONS(.no_cache = true), 64));
  assert_ok(ek_release(v));
  assert_ok(ek_fence_all());
  assert_int_equal(usage_of(EK_DEFAULT_SPACE).cached, 3 * 4096);

  assert_ok(ek_set_block_cache(4096));
  assert_int_equal(usage_of(EK_DEFAULT_SPACE).cached, 4096);
  assert_ok(ek_alloc(&v, "v", ek_default_exec(), 4090));
  assert_ptr_equal(v.data, views[7].data);
  assert_ok(ek_release(v));
  assert_ok(ek_set_block_cache(limit));
}

static void a_block_is_within_two_percent_of_its_size(void **state) {
  (void)state;
  ek_test_rng rng = {5};
  for (int round = 0; round < 200; round++) {
    const size_t size = (size_t)ek_test_between(&rng, 1, 2 << round % 28);
    assert_ok(ek_collect());
    char *const data = ek_malloc(ek_host_exec(), EK_HOST, size, "odd");
    data[0] = data[size - 1] = 1;
    assert_ok(ek_free(data));
    assert_in_range(usage_of(EK_HOST).cached, size, size + size / 50 + 64);
  }
}

static void a_workspace_returns_with_its_contents(void **state) {
  (void)state;
  ek_exec *const exec = ek_default_exec();
  ek_view(int, 1) first, again, other;
  ek_view(float, 1) floats;
  ek_view(int, 2) matrix;
  bool revived = true;
  assert_ok(ek_workspace(&first, &revived, "table", exec, 100));
  assert_false(revived);
  assert_ok(ramp(ek_range(exec, 0, 100), first, 5));
  assert_ok(ek_release(first));

  assert_ok(ek_scope_begin());
  assert_ok(ek_alloc(&other, "table", exec, 100));
  assert_ok(ek_workspace(&other, &revived, "chair", exec, 100));
  assert_false(revived);
  assert_ok(ek_workspace(&other, &revived, "table", exec, 99));
  assert_false(revived);
  assert_ok(ek_workspace(&floats, &revived, "table", exec, 100));
  assert_false(revived);
  assert_ok(ek_workspace(&matrix, &revived, "table", exec, 100, 1));
  assert_false(revived);
  assert_ok(ek_scope_end());

  assert_ok(ek_workspace(&again, &revived, "table", exec, 100));
  assert_true(revived);
  assert_int_equal(element(again, 99), 5 + 3 * 99);
  assert_false(ek_is_live(first));

  /* While one is live a second is new, and the key then names the one released last. */
  assert_ok(ek_workspace(&other, &revived, "table", exec, 100));
  assert_false(revived);
  assert_ok(ramp(ek_range(exec, 0, 100), other, 1000));
  assert_ok(ek_release(again));
  assert_ok(ek_release(other));
  assert_ok(ek_workspace(&again, NULL, "table", exec, 100));
  assert_int_equal(element(again, 0), 1000);
  assert_ok(ek_release(again));

  assert_ok(ek_collect());
  assert_ok(ek_workspace(&again, &revived, "table", exec, 100));
  assert_false(revived);
  assert_int_equal(element(again, 0), 0);
  assert_ok(ek_release(again));
  assert_fails(ek_workspace(&again, &revived, NULL, exec, 100), EK_ERROR_ARGUMENT, "key");
}

static void sim_poisons_unzeroed_memory_each_time(void **state) {
  (void)state;
  if (!ek_test_backend_is("sim")) skip();
  for (int round = 0; round < 2; round++) {
    ek_view(int, 1) v;
    assert_ok(ek_alloc_with(&v, "v", EK_OPTIONS(.no_zero = true), 50));
    assert_int_equal(element(v, 49), -1);
    assert_ok(ek_fill(v, 4));
    assert_ok(ek_release(v));
  }
}

static void note_peak(const char *label, size_t bytes, void *peak) {
  if (strcmp(label, "waves") == 0) *(size_t *)peak = bytes;
}

static void count_label(const char *label, size_t bytes, void *count) {
  (void)label, (void)bytes;
  ++*(size_t *)count;
}

static void peaks_are_kept_for_a_bounded_number_of_labels(void **state) {
  (void)state;
  void *const a = ek_malloc(ek_host_exec(), EK_HOST, 100, "waves"), *const b =
                                                                        ek_malloc(ek_host_exec(), EK_HOST, 50, "waves");
  assert_ok(ek_free(a));
  assert_ok(ek_free(ek_malloc(ek_host_exec(), EK_HOST, 70, "waves")));
  assert_ok(ek_free(b));
  for (int step = 0; step < 20000; step++) {
    char label[32];
    snprintf(label, sizeof label, "step %d", step);
    assert_ok(ek_free(ek_malloc(ek_host_exec(), EK_HOST, 8, label)));
  }
  size_t peak = 0, labels = 0;
  ek_memory_peaks(note_peak, &peak);
  ek_memory_peaks(count_label, &labels);
  assert_int_equal(peak, 150);
  assert_in_range(labels, 1000, 8000);
}

static const struct CMUnitTest tests[] = {
    cmocka_unit_test(reused_memory_is_zeroed_in_every_space),
    cmocka_unit_test(queued_work_keeps_a_released_block_from_other_queues),
    cmocka_unit_test(a_loop_that_never_waits_stays_bounded),
    cmocka_unit_test(random_lifetimes_match_the_model),
    cmocka_unit_test(the_cache_keeps_to_its_limit),
    cmocka_unit_test(a_block_is_within_two_percent_of_its_size),
    cmocka_unit_test(a_workspace_returns_with_its_contents),
    cmocka_unit_test(sim_poisons_unzeroed_memory_each_time),
    cmocka_unit_test(peaks_are_kept_for_a_bounded_number_of_labels),
};
EK_TEST_MAIN(tests)
