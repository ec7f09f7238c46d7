/* A NULL output, and a container, split or series that was never made or is gone, are each refused once, by name, with
 * nothing allocated. Runs on every back end. */
#include "support.h"

#include <einkorn/einkorn.h>
#include <string.h>

EK_KERNELS_BEGIN
EK_MAP_TYPES(int, int)
EK_SET_TYPES(int)
EK_GROWABLE_TYPES(int)
EK_STRUCT(optional, ek_inout(uint64_t, 1, words), ek_map_inout(int, int, m))
EK_FOR(on_map, (i), ek_map_inout(int, int, m)) { ek_map_insert(m, (int)i, 1); }
EK_FOR(on_set, (i), ek_set_in(int, s)) { (void)ek_map_find(s, (int)i); }
EK_FOR(on_bitset, (i), ek_bitset_inout(bits)) { ek_bitset_set(bits, i); }
EK_FOR(on_growable, (i), ek_growable_inout(int, list)) { ek_growable_append(list, (int)i); }
EK_FOR(on_tokens, (i), ek_tokens_inout(tokens)) { ek_token_release(tokens, ek_token_acquire(tokens)); }
EK_FOR(on_scatter, (i), ek_scatter(int, 1, v)) { ek_scatter_add(v, 1, i); }
EK_FOR(on_optional, (i), ek_struct(optional, unused)) {}
EK_KERNELS_END

static int raised;

static void count_error(ek_status status, const char *message, void *context) {
  (void)status, (void)message, (void)context;
  raised++;
}

static size_t live_bytes(void) {
  ek_memory_usage usage;
  assert_ok(ek_memory_query(&usage, EK_DEFAULT_SPACE));
  return usage.live;
}

static void check_refusal(bool failed, const char *text, const char *words, int line) {
  char call[64] = "";
  memcpy(call, text, strcspn(text, "("));
  if (strstr(call, "_any")) *strstr(call, "_any") = '\0';
  _assert_true(failed && raised == 1, text, __FILE__, line);
  ek_test_check_contains(ek_last_error(), call, __FILE__, line);
  ek_test_check_contains(ek_last_error(), words, __FILE__, line);
  raised = 0;
}

/* The message has the call's name and those words. */
#define gives(call, value, words) check_refusal((call) == (value), #call, words, __LINE__)
#define refuses_null(call) check_refusal((call) == EK_ERROR_ARGUMENT, #call, "NULL", __LINE__)

typedef ek_view(int, 1) ints;

static void null_outputs_are_refused(void **state) {
  (void)state;
  ek_exec *const exec = ek_default_exec();
  ints v, *volatile out = NULL;
  ek_view(int, 2) *volatile table = NULL;
  ek_map(int, int) m, *volatile map_out = NULL;
  ek_growable(int) list, *volatile list_out = NULL;
  ek_bitset bits, *volatile bits_out = NULL;
  ek_series *series = NULL;
  int plain[4] = {0}, *volatile number = NULL;
  const int *const rows[] = {plain};
  const ek_index lengths[] = {4};
  bool again = true;
  assert_ok(ek_alloc_dual(&v, "v", exec, 4));
  assert_ok(ek_map_alloc(&m, "m", exec, 4));
  assert_ok(ek_growable_alloc(&list, "list", exec, 4));
  assert_ok(ek_bitset_alloc(&bits, "bits", exec, 4));
  assert_ok(ek_series_open(&series, ek_test_path("series"), EK_WRITE));
  assert_ok(ek_series_append(series, 0, 1, v));
  const size_t before = live_bytes();

  ek_set_error_handler(count_error, NULL);
  refuses_null(ek_alloc(out, "out", exec, 4));
  refuses_null(ek_alloc_like(out, "out", exec, v));
  refuses_null(ek_workspace(out, NULL, "key", exec, 4));
  refuses_null(ek_view_from_rows(table, "out", exec, rows, lengths, 1));
  refuses_null(ek_wrap(out, plain, EK_HOST, EK_RIGHT, 4));
  refuses_null(ek_wrap_strided(out, plain, EK_HOST, (2), (2)));
  refuses_null(ek_slice(out, v, EK_ALL));
  refuses_null(ek_reshape(table, v, 2, 2));
  refuses_null(ek_permute(out, v, 0));
  refuses_null(ek_view_from_any(out, ek_any(v)));
  refuses_null(ek_mirror(out, v));
  refuses_null(ek_mirror_new(out, v));
  refuses_null(ek_mirror_copy(out, v));
  refuses_null(ek_mirror_to(out, exec, v));
  refuses_null(ek_resize(out, 5));
  refuses_null(ek_realloc(out, 5));
  refuses_null(ek_host_access(out, v, EK_WRITE));
  refuses_null(ek_get(number, v, 0));
  refuses_null(ek_retain(out, v));
  refuses_null(ek_adopt(out, "out", NULL, NULL));
  refuses_null(ek_object_create(NULL, "out", NULL, NULL));
  refuses_null(ek_memory_query(NULL, EK_HOST));
  refuses_null(ek_load_npy(out, ek_test_path("series/000000.npy"), exec));
  refuses_null(ek_series_open(NULL, ek_test_path("series"), EK_READ));
  refuses_null(ek_series_load(out, series, 0, exec));
  refuses_null(ek_series_interval(NULL, series, 0));
  refuses_null(ek_split_create(NULL, 0, 4, 2, NULL));
  refuses_null(ek_map_alloc(map_out, "out", exec, 4));
  refuses_null(ek_map_rehash(map_out, 4));
  refuses_null(ek_map_mirror(map_out, m));
  refuses_null(ek_bitset_alloc(bits_out, "out", exec, 4));
  refuses_null(ek_bitset_mirror_to(bits_out, exec, bits));
  refuses_null(ek_tokens_alloc(NULL, "out", exec, 4));
  refuses_null(ek_growable_alloc(list_out, "out", exec, 4));
  refuses_null(ek_growable_reserve(list_out, 4));
  refuses_null(ek_growable_view(out, list));
  refuses_null(ek_growable_commit(NULL, &list));
  refuses_null(ek_growable_commit(&again, list_out));
  assert_false(again);

  ek_any_view any = ek_any(v);
  refuses_null(ek_slice_any(NULL, any, &(ek_cut){0}));
  refuses_null(ek_slice_any(&any, any, NULL));
  refuses_null(ek_permute_any(&any, any, NULL));
  refuses_null(ek_resize_any(&any, NULL));
  refuses_null(ek_wrap_strided_any(&any, plain, EK_HOST, any, NULL));
  ek_set_error_handler(ek_errors_return, NULL);

  /* What ek_alloc expanded to in release 1.0. */
  assert_fails(ek_deliver_(NULL, &any, ek_alloc_like_any(&any, "out", exec, any)), EK_ERROR_ARGUMENT, "NULL");
  assert_int_equal(live_bytes(), before);
  ek_series_close(series);
  assert_ok(ek_release(v, m, list, bits));
}

typedef struct containers {
  ek_map(int, int) m;
  ek_set(int) s;
  ek_bitset bits;
  ek_growable(int) list;
  ek_tokens tokens;
  ints dual;
} containers;

static containers make_containers(void) {
  ek_exec *const exec = ek_default_exec();
  containers c;
  assert_ok(ek_map_alloc(&c.m, "m", exec, 4));
  assert_ok(ek_map_alloc(&c.s, "s", exec, 4));
  assert_ok(ek_bitset_alloc(&c.bits, "bits", exec, 0));
  assert_ok(ek_growable_alloc(&c.list, "list", exec, 4));
  assert_ok(ek_tokens_alloc(&c.tokens, "tokens", exec, 4));
  assert_ok(ek_alloc_dual(&c.dual, "dual", exec, 4));
  return c;
}

static void assert_all_refuse(containers bad, ek_status status, const char *words) {
  ek_exec *const exec = ek_default_exec();
  const ek_policy1 one = ek_range(exec, 0, 1);
  const containers good = make_containers();
  containers out;
  bool again;
  ek_set_error_handler(count_error, NULL);
  gives(on_map(one, bad.m), status, words);
  gives(on_set(one, bad.s), status, words);
  gives(on_bitset(one, bad.bits), status, words);
  gives(on_growable(one, bad.list), status, words);
  gives(on_tokens(one, bad.tokens), status, words);
  gives(on_scatter(one, bad.dual), status, words);
  gives(ek_map_size(bad.s), -1, words);
  gives(ek_map_failed(bad.m), true, words);
  gives(ek_map_clear(bad.m), status, words);
  gives(ek_map_clear_on(exec, bad.s), status, words);
  gives(ek_map_rehash(&bad.m, 9), status, words);
  gives(ek_map_copy(bad.m, good.m), status, words);
  gives(ek_map_copy(good.m, bad.m), status, words);
  gives(ek_map_mirror(&out.m, bad.m), status, words);
  gives(ek_map_mirror_copy(&out.m, bad.m), status, words);
  gives(ek_map_mirror_to(&out.m, exec, bad.m), status, words);
  gives(ek_bitset_count(bad.bits), -1, words);
  gives(ek_bitset_clear(bad.bits), status, words);
  gives(ek_bitset_clear_on(exec, bad.bits), status, words);
  gives(ek_bitset_fill(bad.bits), status, words);
  gives(ek_bitset_copy(bad.bits, good.bits), status, words);
  gives(ek_bitset_copy(good.bits, bad.bits), status, words);
  gives(ek_bitset_mirror_copy(&out.bits, bad.bits), status, words);
  gives(ek_growable_size(bad.list), -1, words);
  gives(ek_growable_view(&out.dual, bad.list), status, words);
  gives(ek_growable_commit(&again, &bad.list), status, words);
  gives(ek_growable_reserve(&bad.list, 9), status, words);
  gives(ek_growable_clear(bad.list), status, words);
  gives(ek_growable_clear_on(exec, bad.list), status, words);
  gives(ek_host_access(&out.dual, bad.dual, EK_READ), status, words);
  gives(ek_sync(bad.dual, exec), status, words);
  gives(ek_modified(bad.dual, exec), status, words);
  gives(ek_discard(bad.dual), status, words);
  gives(ek_needs_sync(bad.dual, exec), false, words);
  bad.dual.extent[0] = 4, bad.dual.stride[0] = 1;
  gives(ek_fill_random(exec, bad.dual, 1, 0, 9), EK_ERROR_STALE, "released, or was never allocated");
  ek_set_error_handler(ek_errors_return, NULL);
  assert_ok(ek_release(good.m, good.s, good.bits, good.list, good.tokens, good.dual));
}

static void unallocated_containers_are_refused(void **state) {
  (void)state;
  static containers zeros;
  static optional members;
  assert_all_refuse(zeros, EK_ERROR_ARGUMENT, "never allocated");
  assert_ok(on_optional(ek_range(ek_default_exec(), 0, 1), members));
}

static void released_containers_are_refused(void **state) {
  (void)state;
  const containers c = make_containers();
  assert_ok(ek_release(c.m, c.s, c.bits, c.list, c.tokens, c.dual));
  assert_all_refuse(c, EK_ERROR_STALE, "stale");
}

/* In both of these, a second object is likely to get the address of the first. */
static void a_destroyed_split_stays_destroyed(void **state) {
  (void)state;
  ek_split *gone = NULL, *next = NULL;
  assert_ok(ek_split_create(&gone, 0, 10, 2, NULL));
  ek_split_destroy(gone);
  assert_ok(ek_split_create(&next, 0, 20, 2, NULL));
  ek_set_error_handler(count_error, NULL);
  gives(ek_split_count(gone), 0, "destroyed");
  gives(ek_split_begin(gone, 1), 0, "destroyed");
  gives(ek_split_end(gone, 1), 0, "destroyed");
  gives(ek_split_range(ek_default_exec(), gone, 1).hi[0], 0, "destroyed");
  gives(ek_split_owner(gone, 1), -1, "destroyed");
  gives(ek_split_by_weight(gone), EK_ERROR_STALE, "destroyed");
  gives(ek_split_evenly(gone), EK_ERROR_STALE, "destroyed");
  gives(ek_split_resize(gone, 5), EK_ERROR_STALE, "destroyed");
  gives(ek_split_move(gone, 0, 1), EK_ERROR_STALE, "destroyed");
  const double seconds[] = {1, 2};
  gives(ek_split_rebalance(gone, seconds), EK_ERROR_STALE, "destroyed");
  ek_split_destroy(gone);
  check_refusal(true, "ek_split_destroy", "destroyed", __LINE__);
  ek_set_error_handler(ek_errors_return, NULL);
  assert_int_equal(ek_split_end(next, 0), 10);
  ek_split_destroy(next);
}

static void a_closed_series_stays_closed(void **state) {
  (void)state;
  ek_series *gone = NULL, *next = NULL;
  ek_interval time;
  ints v = {0};
  assert_ok(ek_series_open(&gone, ek_test_path("gone"), EK_WRITE));
  ek_series_close(gone);
  assert_ok(ek_series_open(&next, ek_test_path("next"), EK_WRITE));
  ek_set_error_handler(count_error, NULL);
  gives(ek_series_append(gone, 0, 1, v), EK_ERROR_STALE, "closed");
  gives(ek_series_merge(gone, next), EK_ERROR_STALE, "closed");
  gives(ek_series_merge(next, gone), EK_ERROR_STALE, "closed");
  gives(ek_series_load(&v, gone, 0, ek_default_exec()), EK_ERROR_STALE, "closed");
  gives(ek_series_interval(&time, gone, 0), EK_ERROR_STALE, "closed");
  gives(ek_series_count(gone), 0, "closed");
  gives(ek_series_find(gone, 0), -1, "closed");
  gives(ek_series_latest(gone), -1, "closed");
  ek_series_close(gone);
  check_refusal(true, "ek_series_close", "closed", __LINE__);
  ek_set_error_handler(ek_errors_return, NULL);
  assert_int_equal(ek_series_count(next), 0);
  ek_series_close(next);
}

static void many_splits_keep_their_own_handles(void **state) {
  (void)state;
  enum { COUNT = 9000 };
  static ek_split *splits[COUNT];
  for (int round = 0; round < 2; round++) {
    for (int k = 0; k < COUNT; k++) assert_ok(ek_split_create(&splits[k], 0, k + round, 1, NULL));
    for (int k = 0; k < COUNT; k++) {
      assert_int_equal(ek_split_end(splits[k], 0), k + round);
      ek_split_destroy(splits[k]);
    }
  }
}

static const struct CMUnitTest tests[] = {
    cmocka_unit_test(null_outputs_are_refused),        cmocka_unit_test(unallocated_containers_are_refused),
    cmocka_unit_test(released_containers_are_refused), cmocka_unit_test(a_destroyed_split_stays_destroyed),
    cmocka_unit_test(a_closed_series_stays_closed),    cmocka_unit_test(many_splits_keep_their_own_handles),
};
EK_TEST_MAIN(tests)
