/* In a checked build, the inline calls on a container name one that was never allocated or has been released. */
#define EK_CHECK
#include "support.h"

#include <einkorn/einkorn.h>
#include <stdio.h>
#include <stdlib.h>

EK_KERNELS_BEGIN
EK_MAP_TYPES(int, int)
EK_GROWABLE_TYPES(int)
EK_STRUCT(bundle, ek_map_inout(int, int, m))
EK_FOR(insert, (i), ek_struct(bundle, b)) { ek_map_insert(b.m, (int)i, 1); }
EK_KERNELS_END

static const char *const expected[] = {
    "kernel 'insert' uses a view that was never allocated", "host code uses a view that was never allocated",
    "host code uses a view that was never allocated",       "host code uses a view that was never allocated",
    "uses view \"pairs\", which has been released",         "uses view \"bits\", which has been released"};

EK_TEST_CHILD(misuse) {
  static bundle b;
  static ek_growable(int) list;
  static ek_tokens tokens;
  static ek_bitset bits;
  const char *const which = getenv("WHICH");
  ek_init(NULL, NULL);
  switch (which ? *which : 0) {
  case '0': return (int)insert(ek_range(ek_host_exec(), 0, 1), b);
  case '1': return ek_map_find(b.m, 1) > 0;
  case '2': return ek_growable_append(list, 1) > 0;
  case '3': return ek_token_acquire(tokens);
  case '4': return ek_map_alloc(&b.m, "pairs", ek_host_exec(), 4) || ek_release(b.m) || ek_map_erase(b.m, 1);
  default: return ek_bitset_alloc(&bits, "bits", ek_host_exec(), 4) || ek_release(bits) || ek_bitset_test(bits, 1);
  }
}

static void each_misuse_is_named(void **state) {
  (void)state;
  for (size_t k = 0; k < sizeof expected / sizeof *expected; k++) {
    char which[32];
    snprintf(which, sizeof which, "WHICH=%zu", k);
    const ek_test_outcome outcome = ek_test_run_child("misuse", which, "EINKORN_BACKEND=serial", NULL);
    assert_int_equal(outcome.status, 1);
    assert_contains(outcome.err, expected[k]);
  }
}

static const struct CMUnitTest tests[] = {cmocka_unit_test(each_misuse_is_named)};
EK_TEST_MAIN_PLAIN(tests)
