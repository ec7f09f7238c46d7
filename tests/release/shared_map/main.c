/* Code built with 1.0.0 and with today's headers works on one set, whose keys all have homes in its first quarter. */
#include "calls.h"
#include "support.h"

enum { KEYS = 2000 };
static uint64_t keys[KEYS];
static bool present[KEYS];

static key_set make_set(const set_calls *maker) {
  key_set all, set;
  assert_ok(today.alloc(&all, 5 * KEYS));
  for (uint64_t key = 1; key <= 5 * KEYS; key++) today.insert(all, key);
  for (ek_index at = 0, count = 0; count < KEYS; at++)
    if (ek_map_valid(all, at)) present[count] = false, keys[count++] = ek_map_key(all, at);
  assert_ok(ek_release(all));
  assert_ok(maker->alloc(&set, KEYS));
  return set;
}

static void insert(const set_calls *by, key_set set, int k) {
  assert_int_equal(by->insert(set, keys[k]), present[k] ? EK_EXISTING : EK_INSERTED);
  present[k] = true;
}

static void erase(const set_calls *by, key_set set, int k) {
  assert_int_equal(by->erase(set, keys[k]), present[k]);
  present[k] = false;
}

static void assert_both_agree(key_set set) {
  for (int k = 0; k < KEYS; k++) {
    assert_int_equal(today.find(set, keys[k]) >= 0, present[k]);
    assert_int_equal(released.find(set, keys[k]), today.find(set, keys[k]));
  }
}

static void either_may_do_anything_to_a_set_of_the_release(void **state) {
  (void)state;
  key_set set = make_set(&released);
  ek_test_rng rng = {5};
  for (int round = 0; round < 3; round++) {
    for (int step = 0; step < 2 * KEYS; step++) {
      const set_calls *const by = ek_test_between(&rng, 0, 2) ? &released : &today;
      (ek_test_between(&rng, 0, 4) ? insert : erase)(by, set, (int)ek_test_between(&rng, 0, KEYS));
    }
    assert_both_agree(set);
    assert_ok(ek_map_rehash(&set, KEYS));
  }
  assert_ok(ek_release(set));
}

static void the_release_follows_clustered_groups(void **state) {
  (void)state;
  const key_set set = make_set(&today);
  for (int k = 0; k < KEYS; k++)
    if (k % 4) insert(&today, set, k);
  const ek_table_ table = EK_MAP_TABLE_(set);
  assert_true(ek_group_is_sealed_(*ek_table_word_(table, ek_table_group_word_(table, 1))));
  assert_both_agree(set);
  for (int k = 0; k < KEYS; k++) insert(&released, set, k);
  assert_both_agree(set);
  for (int k = 0; k < KEYS; k += 3) erase(&today, set, k);
  for (int k = 0; k < KEYS; k += 2) insert(&today, set, k);
  assert_both_agree(set);

  key_set copy;
  assert_ok(released.alloc(&copy, KEYS));
  assert_ok(ek_map_copy(copy, set));
  assert_both_agree(copy);
  assert_ok(ek_release(set, copy));
}

static const struct CMUnitTest tests[] = {cmocka_unit_test(either_may_do_anything_to_a_set_of_the_release),
                                          cmocka_unit_test(the_release_follows_clustered_groups)};
EK_TEST_MAIN(tests)
