/* Keys that come in another map's slot order, which gives them neighbouring home slots. Runs on every back end. */
#include "support.h"

#include <einkorn/einkorn.h>

EK_KERNELS_BEGIN

EK_MAP_TYPES(uint32_t, int)
EK_MAP_TYPES(uint32_t, int64_t)

EK_FOR(number, (i), ek_map_inout(uint32_t, int, m)) { ek_map_insert(m, (uint32_t)i * 7, (int)i); }

/* The same work on a map of packed slots, and on one of tagged slots. Each kernel runs over the slots of `from`.
 * The first inserts or erases each key whose value is a multiple of `step`. */
enum { INSERT, ERASE };
/* clang-format off */
#define KERNELS(V)                                                                                                     \
  EK_REDUCE(change_##V, (i), (ek_sum(ek_index, done)), ek_map_inout(uint32_t, V, to), ek_map_in(uint32_t, int, from),  \
            ek_value(int, action), ek_value(int, step)) {                                                              \
    if (!ek_map_valid(from, i) || ek_map_value(from, i) % step) return;                                                \
    const uint32_t key = ek_map_key(from, i);                                                                          \
    const V value = ek_map_value(from, i);                                                                             \
    *done += action == ERASE ? ek_map_erase(to, key) : ek_map_insert(to, key, value).status == EK_INSERTED;            \
  }                                                                                                                    \
  EK_REDUCE(find_##V, (i), (ek_sum(ek_index, right)), ek_map_in(uint32_t, V, in), ek_map_in(uint32_t, int, from)) {    \
    if (!ek_map_valid(from, i)) return;                                                                                \
    const uint32_t key = ek_map_key(from, i);                                                                          \
    const ek_index at = ek_map_find(in, key);                                                                          \
    *right += at >= 0 && ek_map_value(in, at) * 7 == (V)key;                                                           \
  }
/* clang-format on */
KERNELS(int)
KERNELS(int64_t)

EK_KERNELS_END

enum { KEYS = 30000 };
typedef ek_map(uint32_t, int) packed_map;

static packed_map make_source(void) {
  packed_map m;
  assert_ok(ek_map_alloc(&m, "source", ek_default_exec(), KEYS));
  assert_ok(number(ek_range(ek_default_exec(), 0, KEYS), m));
  return m;
}

/* The keys in the first `slots` slots whose values are multiples of `step`. */
static ek_index count_keys(packed_map source, ek_index slots, int step) {
  packed_map host;
  ek_index count = 0;
  assert_ok(ek_map_mirror_copy(&host, source));
  for (ek_index i = 0; i < slots; i++) count += ek_map_valid(host, i) && ek_map_value(host, i) % step == 0;
  assert_ok(ek_release(host));
  return count;
}

/* The mean of the most linear steps that a search from each group takes. With linear probing alone it is many hundreds.
 */
static ek_index mean_reach(ek_table_ table) {
  ek_index total = 0;
  for (ek_index group = 0; group < table.groups; group++)
    total += ek_group_reach_(*ek_table_word_(table, ek_table_group_word_(table, group)));
  return total / table.groups;
}

#define ASSERT_SHORT_SEARCHES(m)                              \
  do {                                                        \
    __typeof__(m) host;                                       \
    assert_ok(ek_map_mirror_copy(&host, m));                  \
    assert_in_range(mean_reach(EK_MAP_TABLE_(host)), 0, 200); \
    assert_ok(ek_release(host));                              \
  } while (0)

#define TESTS(V)                                                                                 \
  static void a_run_of_slots_fills_a_smaller_map_##V(void **state) {                             \
    (void)state;                                                                                 \
    const packed_map source = make_source();                                                     \
    for (int fraction = 2; fraction <= 32; fraction *= 4) {                                      \
      const ek_index slots = ek_map_slots(source) / fraction;                                    \
      const ek_index keys = count_keys(source, slots, 1), thirds = count_keys(source, slots, 3); \
      const ek_policy1 run = ek_range(ek_default_exec(), 0, slots),                              \
                       all = ek_range(ek_default_exec(), 0, ek_map_slots(source));               \
      ek_map(uint32_t, V) m;                                                                     \
      ek_index done;                                                                             \
      assert_ok(ek_map_alloc(&m, "smaller", ek_default_exec(), keys));                           \
      for (int round = 0; round < 3; round++) {                                                  \
        assert_ok(change_##V(run, &done, m, source, INSERT, 1));                                 \
        assert_int_equal(done, round ? thirds : keys);                                           \
        assert_int_equal(ek_map_size(m), keys);                                                  \
        assert_ok(change_##V(run, &done, m, source, ERASE, 3));                                  \
        assert_int_equal(done, thirds);                                                          \
        assert_ok(find_##V(all, &done, m, source));                                              \
        assert_int_equal(done, keys - thirds);                                                   \
        ASSERT_SHORT_SEARCHES(m);                                                                \
        if (round == 1) assert_ok(ek_map_rehash(&m, keys));                                      \
      }                                                                                          \
      assert_false(ek_map_failed(m));                                                            \
      assert_ok(ek_release(m));                                                                  \
    }                                                                                            \
    assert_ok(ek_release(source));                                                               \
  }                                                                                              \
                                                                                                 \
  static void growing_and_launching_again_##V(void **state) {                                    \
    (void)state;                                                                                 \
    const packed_map source = make_source();                                                     \
    const ek_policy1 all = ek_range(ek_default_exec(), 0, ek_map_slots(source));                 \
    ek_map(uint32_t, V) m;                                                                       \
    ek_index done;                                                                               \
    assert_ok(ek_map_alloc(&m, "growing", ek_default_exec(), KEYS / 6));                         \
    assert_ok(change_##V(all, NULL, m, source, INSERT, 1));                                      \
    while (ek_map_failed(m)) {                                                                   \
      assert_ok(ek_map_rehash(&m, 2 * ek_map_size(m)));                                          \
      ASSERT_SHORT_SEARCHES(m);                                                                  \
      assert_ok(change_##V(all, NULL, m, source, INSERT, 1));                                    \
    }                                                                                            \
    assert_ok(find_##V(all, &done, m, source));                                                  \
    assert_int_equal(done, KEYS);                                                                \
    assert_int_equal(ek_map_size(m), KEYS);                                                      \
    assert_ok(ek_release(m, source));                                                            \
  }
TESTS(int)
TESTS(int64_t)

static const struct CMUnitTest tests[] = {
    cmocka_unit_test(a_run_of_slots_fills_a_smaller_map_int),
    cmocka_unit_test(a_run_of_slots_fills_a_smaller_map_int64_t),
    cmocka_unit_test(growing_and_launching_again_int),
    cmocka_unit_test(growing_and_launching_again_int64_t),
};
EK_TEST_MAIN(tests)
