/* Maps as a whole: capacity, fullness, copies, mirrors and misuse. Runs on every back end. */
#include "support.h"

#include <einkorn/einkorn.h>

EK_KERNELS_BEGIN

EK_MAP_TYPES(uint32_t, int)
EK_STRUCT(directory, ek_map_in(uint32_t, int, places), ek_value(uint32_t, stride))

/* Key i is i * stride, and its value is 3 * i + 1. */
EK_REDUCE(insert, (i), (ek_sum(ek_index, inserted), ek_sum(ek_index, refused)), ek_map_inout(uint32_t, int, m),
          ek_value(uint32_t, stride)) {
  const ek_insert_result result = ek_map_insert(m, (uint32_t)i * stride, (int)(3 * i + 1));
  *inserted += result.status == EK_INSERTED;
  *refused += result.status == EK_FULL && result.index == -1;
}

EK_REDUCE(erase, (i), (ek_sum(ek_index, erased)), ek_map_inout(uint32_t, int, m), ek_value(uint32_t, stride)) {
  *erased += ek_map_erase(m, (uint32_t)i * stride);
}

EK_REDUCE(look_up, (i), (ek_sum(ek_index, right)), ek_struct_in(directory, d)) {
  ek_map_prefetch(d.places, (uint32_t)(i + 16) * d.stride);
  const ek_index at = ek_map_find(d.places, (uint32_t)i * d.stride);
  *right += ek_map_valid(d.places, at) && ek_map_value(d.places, at) == 3 * i + 1;
}

EK_KERNELS_END

typedef ek_map(uint32_t, int) id_map;

typedef struct outcome {
  ek_index inserted, refused;
} outcome;

static id_map new_map(ek_index capacity) {
  id_map m;
  assert_ok(ek_map_alloc(&m, "ids", ek_default_exec(), capacity));
  return m;
}

static outcome insert_keys(id_map m, ek_index lo, ek_index hi, uint32_t stride) {
  outcome result;
  assert_ok(insert(ek_range(ek_default_exec(), lo, hi), &result.inserted, &result.refused, m, stride));
  return result;
}

static ek_index count_found_on(ek_exec *exec, id_map m, ek_index lo, ek_index hi, uint32_t stride) {
  const directory d = {ek_map_const(m), stride};
  ek_index right;
  assert_ok(look_up(ek_range(exec, lo, hi), &right, d));
  return right;
}

static ek_index count_found(id_map m, ek_index lo, ek_index hi, uint32_t stride) {
  return count_found_on(ek_default_exec(), m, lo, hi, stride);
}

static void fills_to_its_capacity(void **state) {
  (void)state;
  static const ek_index capacities[] = {0, 1, 2, 10, 11, 21, 100, 1000, 40001};
  static const uint32_t strides[] = {1, 1 << 15, 2654435761U};
  for (size_t c = 0; c < sizeof capacities / sizeof *capacities; c++)
    for (size_t s = 0; s < sizeof strides / sizeof *strides; s++) {
      const ek_index n = capacities[c];
      id_map m = new_map(n);
      assert_int_equal(ek_map_capacity(m), n);
      assert_int_equal(insert_keys(m, 0, n, strides[s]).inserted, n);
      assert_false(ek_map_failed(m));
      assert_int_equal(ek_map_size(m), n);
      assert_int_equal(count_found(m, 0, 2 * n + 5, strides[s]), n);
      assert_ok(ek_release(m));
    }
}

static void copies_of_the_struct_agree(void **state) {
  (void)state;
  id_map m = new_map(500);
  const id_map other = m;
  insert_keys(other, 0, 321, 7);
  assert_int_equal(ek_map_size(m), 321);
  assert_ok(ek_map_clear(m));
  assert_int_equal(ek_map_size(other), 0);
  assert_int_equal(count_found(other, 0, 321, 7), 0);
  assert_int_equal(insert_keys(m, 100, 600, 7).inserted, 500);
  assert_ok(ek_map_clear_on(ek_default_exec(), other));
  assert_int_equal(ek_map_size(m), 0);
  assert_ok(ek_release(m));
}

static void a_full_map_says_so_and_loses_nothing(void **state) {
  (void)state;
  enum { KEYS = 9000 };
  static const ek_index capacities[] = {0, 100, 3000};
  for (size_t c = 0; c < sizeof capacities / sizeof *capacities; c++) {
    id_map m = new_map(capacities[c]);
    const outcome first = insert_keys(m, 0, KEYS, 3);
    assert_true(first.inserted >= capacities[c] && first.refused > 0);
    assert_int_equal(first.inserted + first.refused, KEYS);
    assert_true(ek_map_failed(m));
    assert_int_equal(ek_map_size(m), first.inserted);
    assert_int_equal(count_found(m, 0, KEYS, 3), first.inserted);

    /* Keys that are present are still recognised. */
    const outcome again = insert_keys(m, 0, KEYS, 3);
    assert_int_equal(again.inserted + again.refused, first.refused);

    assert_ok(ek_map_rehash(&m, KEYS));
    assert_false(ek_map_failed(m));
    assert_int_equal(insert_keys(m, 0, KEYS, 3).inserted, again.refused);
    assert_int_equal(count_found(m, 0, KEYS, 3), KEYS);
    assert_ok(ek_release(m));
  }
}

/* The work of a search for an absent key: to an empty slot, or to the end of its group or of the group's reach. */
static double mean_search_length(id_map m) {
  id_map h;
  assert_ok(ek_map_mirror_copy(&h, m));
  const ek_table_ table = EK_MAP_TABLE_(h);
  const ek_index homes = ek_table_homes_(table);
  ek_index total = 0;
  for (ek_index home = 0; home < homes; home++) {
    const ek_index reach =
        (ek_index)(*ek_table_word_(table, ek_table_group_word_(table, home / EK_GROUP_SLOTS_)) >> 32);
    const ek_probe_ probe = {.table = table, .home = home};
    for (uint32_t step = 0; step < EK_GROUP_SLOTS_ || step < reach; step++) {
      total++;
      if (ek_slot_use_(table.shape, ek_table_slot_(table, ek_probe_at_(&probe, step)), false) == EK_SLOT_EMPTY_) break;
    }
  }
  assert_ok(ek_release(h));
  return (double)total / (double)homes;
}

/* Linear probing with an ideal hash looks at 2.5 slots for an absent key at this load. */
static void searches_stay_short_with_strided_keys(void **state) {
  (void)state;
  id_map m = new_map(8192);
  for (int shift = 0; shift <= 19; shift++) {
    assert_ok(ek_map_clear(m));
    assert_int_equal(insert_keys(m, 0, 8192, 1U << shift).inserted, 8192);
    assert_true(mean_search_length(m) < 3);
  }
  assert_ok(ek_release(m));
}

static void searches_stay_short_after_many_erasures(void **state) {
  (void)state;
  enum { CAPACITY = 4000, STEP = 1000, END = 100 * STEP };
  id_map m = new_map(CAPACITY);
  insert_keys(m, 0, CAPACITY, 1);
  for (ek_index lo = 0; lo < END; lo += STEP) {
    ek_index erased;
    assert_ok(erase(ek_range(ek_default_exec(), lo, lo + STEP), &erased, m, 1));
    assert_int_equal(erased, STEP);
    assert_int_equal(insert_keys(m, lo + CAPACITY, lo + CAPACITY + STEP, 1).inserted, STEP);
  }
  assert_int_equal(count_found(m, 0, END + CAPACITY, 1), CAPACITY);
  assert_true(mean_search_length(m) < 1.5 * (double)EK_GROUP_SLOTS_);
  assert_ok(ek_release(m));
}

static void rehash_keeps_every_entry(void **state) {
  (void)state;
  id_map m = new_map(5000);
  const id_map before = m;
  insert_keys(m, 0, 700, 0xffffffff);
  assert_ok(ek_map_rehash(&m, 0));
  assert_int_equal(ek_map_capacity(m), 700);
  assert_true(ek_map_slots(m) < ek_map_slots(before));
  assert_int_equal(count_found(m, 0, 800, 0xffffffff), 700);

  outcome result;
  assert_fails(insert(ek_range(ek_default_exec(), 0, 1), &result.inserted, &result.refused, before, 1), EK_ERROR_STALE,
               "m.words");
  assert_int_equal(ek_map_size(before), -1);
  assert_contains(ek_last_error(), "ek_map_size was given a stale container");
  assert_ok(ek_release(m));
}

static void moves_between_spaces(void **state) {
  (void)state;
  id_map on_host, m, back, blank;
  assert_ok(ek_map_alloc(&on_host, "built here", ek_host_exec(), 300));
  for (int i = 0; i < 300; i++)
    assert_int_equal(ek_map_insert(on_host, (uint32_t)i * 5, 3 * i + 1).status, EK_INSERTED);
  if (ek_exec_is_device(ek_default_exec())) {
    outcome result;
    assert_fails(insert(ek_range(ek_default_exec(), 0, 1), &result.inserted, &result.refused, on_host, 1),
                 EK_ERROR_SPACE, "built here");
  }
  assert_ok(ek_map_mirror_to(&m, ek_default_exec(), on_host));
  assert_int_equal(count_found(m, 0, 400, 5), 300);

  assert_ok(ek_map_mirror(&blank, m));
  assert_int_equal(ek_map_size(blank), ek_exec_is_device(ek_default_exec()) ? 0 : 300);
  assert_ok(ek_map_copy(blank, m));
  assert_ok(ek_map_mirror_copy(&back, m));
  for (uint32_t key = 0; key < 1500; key++) {
    assert_int_equal(ek_map_find(back, key), ek_map_find(on_host, key));
    assert_int_equal(ek_map_find(blank, key) >= 0, key % 5 == 0);
  }
  assert_ok(ek_release(on_host, m, back, blank));
}

static void copies_between_capacities(void **state) {
  (void)state;
  id_map large = new_map(9000), small = new_map(50), on_host;
  assert_ok(ek_map_alloc(&on_host, "medium", ek_host_exec(), 400));
  insert_keys(large, 0, 400, 11);
  insert_keys(small, 1000, 1050, 11);
  assert_ok(ek_map_copy(on_host, large));
  assert_int_equal(count_found_on(ek_host_exec(), on_host, 0, 2000, 11), 400);

  assert_fails(ek_map_copy(small, on_host), EK_ERROR_ARGUMENT, "has 400 entries, but the capacity of \"ids\" is 50");
  assert_ok(ek_map_copy(large, small));
  assert_int_equal(count_found(large, 1000, 1050, 11), 50);
  assert_int_equal(ek_map_size(large), 50);
  assert_ok(ek_release(large, small, on_host));
}

typedef struct gapped {
  char tag;
  double x;
} gapped;
EK_SET_TYPES(gapped)

/* Two types with rules of their own, which host code must not confuse. */
static uint64_t hash_tag(const gapped *key) { return (uint64_t)key->tag; }
static bool same_tag(const gapped *a, const gapped *b) { return a->tag == b->tag; }
static uint64_t hash_x(const gapped *key) { return (uint64_t)key->x; }
static bool same_x(const gapped *a, const gapped *b) { return a->x == b->x; }
EK_MAP_TYPES_WITH(gapped, int, hash_tag, same_tag)
EK_MAP_TYPES_WITH(gapped, long, hash_x, same_x)

static void host_code_follows_each_types_rules(void **state) {
  (void)state;
  ek_map(gapped, int) by_tag;
  ek_map(gapped, long) by_x;
  assert_ok(ek_map_alloc(&by_tag, "by tag", ek_host_exec(), 5));
  assert_ok(ek_map_alloc(&by_x, "by x", ek_host_exec(), 7));
  for (int i = 0; i < 70; i++) {
    const gapped key = {(char)(i % 5), i % 7};
    ek_map_insert_or_add(by_tag, key, 1);
    ek_map_insert_or_add(by_x, key, 1);
  }
  assert_ok(ek_map_rehash(&by_x, 100));
  const gapped key = {4, 6};
  assert_int_equal(ek_map_value(by_tag, ek_map_find(by_tag, key)), 14);
  assert_int_equal(ek_map_value(by_x, ek_map_find(by_x, key)), 10);
  assert_ok(ek_release(by_tag, by_x));
}

static void refuses_bad_requests(void **state) {
  (void)state;
  id_map m = {0};
  assert_fails(ek_map_alloc(&m, "m", ek_default_exec(), -3), EK_ERROR_ARGUMENT, "capacity -3");
  assert_fails(ek_map_alloc(&m, "m", ek_default_exec(), INT64_MAX), EK_ERROR_ARGUMENT, "capacity");
  assert_fails(ek_map_alloc((id_map *)NULL, "m", ek_default_exec(), 1), EK_ERROR_ARGUMENT, "NULL");
  assert_fails(ek_map_rehash(&m, 5), EK_ERROR_ARGUMENT, "never allocated");
  assert_true(ek_map_failed(m));
  assert_int_equal(m.handle, 0);
#if !defined(__clang__) && __GNUC__ >= 11
  ek_set(gapped) s;
  assert_fails(ek_map_alloc(&s, "gaps", ek_default_exec(), 10), EK_ERROR_ARGUMENT, "padding");
#endif
}

static const struct CMUnitTest tests[] = {
    cmocka_unit_test(fills_to_its_capacity),
    cmocka_unit_test(copies_of_the_struct_agree),
    cmocka_unit_test(a_full_map_says_so_and_loses_nothing),
    cmocka_unit_test(searches_stay_short_with_strided_keys),
    cmocka_unit_test(searches_stay_short_after_many_erasures),
    cmocka_unit_test(rehash_keeps_every_entry),
    cmocka_unit_test(moves_between_spaces),
    cmocka_unit_test(copies_between_capacities),
    cmocka_unit_test(host_code_follows_each_types_rules),
    cmocka_unit_test(refuses_bad_requests),
};
EK_TEST_MAIN(tests)
