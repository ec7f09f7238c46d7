/* Runs on every back end. Several threads launch, allocate and release for a long time, and memory stays flat.
 * EK_TEST_LAUNCHES sets the length, with an allocation for every ten launches. The full size is 10000000. */
#include "support.h"

#include <einkorn/einkorn.h>
#include <malloc.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

EK_KERNELS_BEGIN
EK_FOR(add, (i), ek_inout(ek_index, 1, v), ek_value(ek_index, amount)) { ek_at(v, i) += amount + i; }
EK_REDUCE(total, (i), (ek_sum(ek_index, sum)), ek_in(ek_index, 1, v)) { *sum += ek_at(v, i); }
EK_KERNELS_END

enum { THREADS = 4, ADDS = 9, ITEMS = 4, WARM_UP_ROUNDS = 1500 };

typedef struct worker {
  pthread_t thread;
  ek_exec *exec;
  ek_test_rng rng;
  long rounds, wrong;
} worker;

/* One allocation and ten launches, in every space, with a label that is never seen again. */
static bool one_round(worker *self) {
  static const ek_space spaces[] = {EK_DEVICE, EK_DEVICE, EK_PINNED, EK_SHARED};
  const uint64_t bits = ek_test_bits(&self->rng);
  const ek_index amount = (ek_index)(bits >> 48);
  char label[32];
  (void)snprintf(label, sizeof label, "round %016llx", (unsigned long long)bits);
  ek_view(ek_index, 1) v;
  const ek_options options = {.exec = self->exec, .space = spaces[bits % 4], .dual = bits % 16 == 0};
  if (ek_alloc_with(&v, label, options, ITEMS << (bits >> 8) % 4)) return false;

  ek_index sum = 0;
  bool fine = !ek_profile_begin(label);
  for (int k = 0; k < ADDS; k++) fine &= !add(ek_range(self->exec, 0, ITEMS), v, amount);
  fine &= !total(ek_range(self->exec, 0, ITEMS), &sum, v);
  fine &= !ek_profile_end();
  return !ek_release(v) && fine && sum == ADDS * (ITEMS * amount + ITEMS * (ITEMS - 1) / 2);
}

static void *work(void *context) {
  worker *const self = context;
  for (long round = 0; round < self->rounds; round++)
    if (!one_round(self) && !self->wrong++) (void)fprintf(stderr, "A round went wrong. %s\n", ek_last_error());
  return NULL;
}

static void run(worker *workers, long rounds) {
  for (worker *each = workers; each < workers + THREADS; each++) {
    each->rounds = rounds;
    assert_int_equal(pthread_create(&each->thread, NULL, work, each), 0);
  }
  for (worker *each = workers; each < workers + THREADS; each++) assert_int_equal(pthread_join(each->thread, NULL), 0);
  for (worker *each = workers; each < workers + THREADS; each++) assert_int_equal(each->wrong, 0);
}

typedef struct footprint {
  long heap, resident, library; /* bytes: in use from malloc, of the process, and in the block caches */
} footprint;

static footprint measure(void) {
  const struct mallinfo2 heap = mallinfo2();
  footprint now = {.heap = (long)(heap.uordblks + heap.hblkhd)};
  now.resident = ek_test_resident_bytes();
  for (ek_space space = EK_HOST; space <= EK_SHARED; space++) {
    ek_memory_usage usage;
    assert_ok(ek_memory_query(&usage, space));
    assert_int_equal(usage.live, 0);
    now.library += (long)(usage.waiting + usage.cached);
  }
  return now;
}

static long launches_wanted(void) {
  const char *const asked = getenv("EK_TEST_LAUNCHES");
  if (asked) return strtol(asked, NULL, 10);
  if (ek_test_is_sanitized() || ek_test_backend_is("openmp")) return 20000;
  return ek_exec_is_device(ek_default_exec()) || getenv("EINKORN_VERIFY") ? 100000 : 10000000;
}

static void memory_stays_flat(void **state) {
  (void)state;
  worker workers[THREADS];
  for (int k = 0; k < THREADS; k++) {
    workers[k] = (worker){.exec = ek_default_exec(), .rng = {(uint64_t)k << 32}};
    if (k % 2) assert_ok(ek_exec_create(&workers[k].exec, ek_exec_name(ek_default_exec())));
  }
  run(workers, WARM_UP_ROUNDS); /* fills every table that has a cap */
  const footprint before = measure();
  const long launches = launches_wanted();
  run(workers, launches / (ADDS + 1) / THREADS);
  const footprint after = measure();
  print_message("After %ld launches the heap grew by %ld bytes, the process by %ld and the caches by %ld.\n", launches,
                after.heap - before.heap, after.resident - before.resident, after.library - before.library);

  /* A sanitizer holds on to what is freed, and finds leaks itself. */
  assert_true(after.library - before.library < 256 << 10);
  assert_true(ek_test_is_sanitized() || after.heap - before.heap < 256 << 10);
  assert_true(ek_test_is_sanitized() || after.resident - before.resident < 8 << 20);
  for (int k = 1; k < THREADS; k += 2) assert_ok(ek_exec_destroy(workers[k].exec));
}

static const struct CMUnitTest tests[] = {cmocka_unit_test(memory_stays_flat)};
EK_TEST_MAIN(tests)
