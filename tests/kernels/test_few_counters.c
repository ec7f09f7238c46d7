/* Runs on every back end. A kernel whose items update a few counters may run on one CPU thread, on all, or on one and
 * then all. Every item runs once. */
#include "backends/host/contention.h"
#include "kernels/data.h"

EK_KERNELS_BEGIN
enum { ITEMS = 5003, BINS = 7, LAUNCHES = 300 };

/* Items from `costly` on take far longer, so a thread that has begun alone falls behind there. */
EK_REDUCE(tally, (i), (ek_sum(int64_t, total)), ek_inout(int64_t, 1, counts), ek_value(ek_index, costly)) {
  ek_atomic_add(&ek_at(counts, i * i % BINS), i);
  for (int k = 0; i >= costly && k < 20; k++) ek_atomic_add(&ek_at(counts, k % BINS), (int64_t)0);
  *total += i;
}
EK_KERNELS_END

static void every_item_runs_once_however_a_launch_is_shared(void **state) {
  (void)state;
  int64_t want[BINS] = {0}, got[BINS], total = 0;
  ek_view(int64_t, 1) counts;
  upload(&counts, want, BINS);
  for (int launch = 0; launch < LAUNCHES; launch++) {
    assert_ok(tally(ek_range(ek_default_exec(), 0, ITEMS), &total, counts, launch % 100 == 9 ? ITEMS / 2 : ITEMS));
    assert_int_equal(total, ITEMS * (ITEMS - 1) / 2);
    for (int i = 0; i < ITEMS; i++) want[i * i % BINS] += i;
  }
  download(got, counts);
  assert_memory_equal(got, want, sizeof want);
  assert_ok(ek_release(counts));
}

/* Of so many launches with made-up times, those that one thread tries. Every `upset`th of those is disturbed. */
static int tried_alone(int launches, float alone, float together, int upset) {
  ek_contention record = {0};
  int tries = 0;
  for (int launch = 0; launch < launches; launch++) {
    const float pace = ek_contention_begin(&record);
    if (pace > 0)
      ek_contention_ran_alone(&record, ++tries % upset && alone <= pace);
    else
      ek_contention_ran_together(&record, launch % 5 ? together : 100 * together);
  }
  return tries;
}

static void one_thread_runs_where_it_wins_and_seldom_elsewhere(void **state) {
  (void)state;
  assert_int_equal(tried_alone(2, 1, 4, 1000), 0);
  assert_in_range(tried_alone(10000, 1, 4, 1000), 9850, 9950);
  assert_in_range(tried_alone(10000, 1, 4, 50), 9500, 9700);
  assert_in_range(tried_alone(10000, 4, 1, 1000), 15, 30);
}

static const struct CMUnitTest tests[] = {
    cmocka_unit_test(every_item_runs_once_however_a_launch_is_shared),
    cmocka_unit_test(one_thread_runs_where_it_wins_and_seldom_elsewhere),
};
EK_TEST_MAIN(tests)
