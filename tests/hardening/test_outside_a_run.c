/* Runs on every back end. Before ek_init and after ek_finalize, every call that needs the library fails once, says why,
 * and touches nothing. The later calls get queues, views and containers that were real. */
#include "support.h"

#include <einkorn/einkorn.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

EK_KERNELS_BEGIN
EK_MAP_TYPES(int, double)
EK_GROWABLE_TYPES(int)
EK_FOR(put, (i), ek_out(int, 1, v)) { ek_at(v, i) = 7; }
EK_TEAM_FOR(put_by_teams, team, ek_out(int, 1, v)) { ek_at(v, team.league_rank) = 7; }
EK_KERNELS_END

/* Inputs and outputs together, so that one comparison shows that nothing changed. */
static struct things {
  ek_exec *exec, *made;
  ek_graph *graph;
  ek_view(int, 1) v, w, dual, wrapped, out;
  ek_view(ek_index, 1) order;
  ek_view(double, 1) real;
  ek_view(bool, 1) mask;
  ek_map(int, double) map, map_out;
  ek_growable(int) list;
  ek_bitset bits, bits_out;
  ek_tokens tokens;
  ek_object object;
  ek_memory_usage usage;
  void *raw;
  int number, plain[4];
  ek_index index;
  bool flag;
} t;

static unsigned char snapshot[sizeof t];
static const char *expected;
static int raised, mistakes;

static void count_error(ek_status status, const char *message, void *context) {
  (void)context;
  raised += status == EK_ERROR_STATE && strstr(message, expected) ? 1 : 100;
}

static void judge(bool failed, const char *call) {
  const bool changed = memcmp(snapshot, (const void *)&t, sizeof t) != 0;
  if (!failed || raised != 1 || changed) {
    print_error("%s%s: %s\n", call, changed ? " changed its output" : "", raised ? ek_last_error() : "no error");
    mistakes++;
  }
  raised = 0;
  memcpy(&t, snapshot, sizeof t);
}

#define refused(call) judge((call) == EK_ERROR_STATE, #call)
#define gives(call, value) judge((call) == (value), #call)

static void try_queues(void) {
  refused(ek_finalize());
  gives(ek_default_exec(), NULL);
  gives(ek_host_exec(), NULL);
  refused(ek_exec_create(&t.made, "serial"));
  refused(ek_exec_from_native(&t.made, "cuda", NULL));
  gives(ek_exec_native(t.exec), NULL);
  gives(*ek_exec_name(t.exec), '\0');
  gives(ek_exec_is_device(t.exec), false);
  gives(ek_exec_concurrency(t.exec), 0);
  gives(ek_team_size_max(t.exec), 0);
  gives(ek_vector_size_max(t.exec), 0);
  gives(ek_scratch_size_max(t.exec), 0);
  gives(ek_device_count("sim"), 0);
  refused(ek_fence(t.exec));
  refused(ek_fence_all());
  refused(ek_wait_for(t.exec, t.made));
  refused(ek_graph_begin(t.exec));
  refused(ek_graph_end(&t.graph, t.exec));
  refused(put(ek_range(t.exec, 0, 4), t.v));
  refused(put_by_teams(ek_teams(t.exec, 4, 1, 1), t.v));
  refused(ek_profile_begin("region"));
  refused(ek_profile_end());
}

static void try_views(void) {
  const int *const rows[] = {t.plain};
  const ek_index lengths[] = {4};
  ek_view(int, 2) table;
  refused(ek_alloc(&t.out, "out", t.exec, 4));
  refused(ek_alloc_with(&t.out, "out", EK_OPTIONS(.space = EK_HOST), 4));
  refused(ek_alloc_dual(&t.out, "out", t.exec, 4));
  refused(ek_alloc_like(&t.out, "out", t.exec, t.v));
  refused(ek_view_from_rows(&table, "out", t.exec, rows, lengths, 1));
  refused(ek_wrap(&t.out, t.plain, EK_HOST, EK_RIGHT, 4));
  refused(ek_mirror(&t.out, t.v));
  refused(ek_mirror_new(&t.out, t.v));
  refused(ek_mirror_copy(&t.out, t.v));
  refused(ek_mirror_to(&t.out, t.exec, t.v));
  refused(ek_copy(t.w, t.v));
  refused(ek_copy_on(t.exec, t.w, t.v));
  refused(ek_fill(t.v, 1));
  refused(ek_fill(t.wrapped, 1));
  refused(ek_fill_on(t.exec, t.v, 1));
  refused(ek_get(&t.number, t.v, 0));
  refused(ek_get_on(t.exec, &t.number, t.v, 0));
  refused(ek_resize(&t.v, 9));
  refused(ek_realloc(&t.v, 9));
  refused(ek_host_access(&t.out, t.dual, EK_READ));
  refused(ek_discard(t.dual));
  refused(ek_modified(t.dual, t.exec));
  refused(ek_sync(t.dual, t.exec));
  gives(ek_needs_sync(t.dual, t.exec), false);
  refused(ek_save_npy(ek_test_path("v.npy"), t.v));
  refused(ek_load_npy(&t.out, ek_test_path("v.npy"), t.exec));
  refused(ek_load_npy_as(&t.out, ek_test_path("v.npy"), t.exec));
  refused(ek_save_vtk_points(ek_test_path("v.vtp"), t.v));
  assert_int_not_equal(access(ek_test_path("v.npy"), F_OK), 0);
}

static void try_memory(void) {
  gives(ek_malloc(t.exec, EK_HOST, 8, "raw"), NULL);
  refused(ek_retain(&t.out, t.v));
  refused(ek_workspace(&t.out, &t.flag, "key", t.exec, 4));
  refused(ek_scope_begin());
  refused(ek_scope_end());
  refused(ek_scope_keep(t.v));
  refused(ek_adopt(&t.wrapped, "adopted", NULL, NULL));
  refused(ek_object_create(&t.object, "object", NULL, NULL));
  refused(ek_hold(t.v, t.w));
  refused(ek_unhold(t.v, t.w));
  refused(ek_collect());
  refused(ek_collect_step(&t.flag, 1));
  refused(ek_set_block_cache(0));
  refused(ek_memory_query(&t.usage, EK_HOST));
}

static void try_containers(void) {
  refused(ek_map_alloc(&t.map_out, "map", t.exec, 4));
  gives(ek_map_size(t.map), -1);
  gives(ek_map_failed(t.map), true);
  refused(ek_map_clear(t.map));
  refused(ek_map_clear_on(t.exec, t.map));
  refused(ek_map_rehash(&t.map, 99));
  refused(ek_map_copy(t.map, t.map));
  refused(ek_map_mirror(&t.map_out, t.map));
  refused(ek_map_mirror_copy(&t.map_out, t.map));
  refused(ek_map_mirror_to(&t.map_out, t.exec, t.map));
  refused(ek_growable_alloc(&t.list, "list", t.exec, 4));
  refused(ek_growable_commit(&t.flag, &t.list));
  refused(ek_growable_reserve(&t.list, 99));
  gives(ek_growable_size(t.list), -1);
  refused(ek_growable_view(&t.out, t.list));
  refused(ek_growable_clear(t.list));
  refused(ek_growable_clear_on(t.exec, t.list));
  refused(ek_bitset_alloc(&t.bits_out, "bits", t.exec, 4));
  refused(ek_bitset_clear(t.bits));
  refused(ek_bitset_clear_on(t.exec, t.bits));
  refused(ek_bitset_fill(t.bits));
  gives(ek_bitset_count(t.bits), -1);
  refused(ek_bitset_copy(t.bits, t.bits));
  refused(ek_bitset_mirror(&t.bits_out, t.bits));
  refused(ek_tokens_alloc(&t.tokens, "tokens", t.exec, 4));
}

static void try_algorithms(void) {
  refused(ek_reduce_sum(t.exec, &t.number, t.v));
  refused(ek_reduce_prod(t.exec, &t.number, t.v));
  refused(ek_inclusive_scan(t.exec, &t.number, t.w, t.v));
  refused(ek_exclusive_scan(t.exec, &t.number, t.w, t.v));
  refused(ek_min_element(t.exec, &t.number, &t.index, t.v));
  refused(ek_max_element(t.exec, &t.number, &t.index, t.v));
  refused(ek_count(t.exec, &t.index, t.v, 1));
  refused(ek_find(t.exec, &t.index, t.v, 1));
  refused(ek_equal(t.exec, &t.flag, t.v, t.w));
  refused(ek_unique(t.exec, &t.index, t.v));
  refused(ek_reverse(t.exec, t.v));
  refused(ek_compact(t.exec, &t.index, t.w, t.v, t.mask));
  refused(ek_filter(t.exec, &t.index, t.mask, t.v));
  refused(ek_reorder(t.exec, t.order, t.v));
  refused(ek_scatter_sum(t.exec, t.real, t.order, t.real));
  refused(ek_convert(t.real, t.v));
  refused(ek_convert_on(t.exec, t.real, t.v));
  refused(ek_sort(t.exec, t.v));
  refused(ek_sort_by_key(t.exec, t.v, t.w));
  refused(ek_bin(t.exec, t.order, t.order, t.v));
  refused(ek_gather(t.exec, t.w, t.v, t.order));
  refused(ek_lower_bound_each(t.exec, t.order, t.v, t.w));
  refused(ek_upper_bound_each(t.exec, t.order, t.v, t.w));
  refused(ek_fill_random(t.exec, t.v, 1, 0, 9));
  refused(ek_fill_normal(t.exec, t.real, 1, 0, 1));
}

/* These ignore NULL and zeros at any time. */
static void try_endings(void) {
  refused(ek_release(t.v));
  refused(ek_free(t.raw));
  refused(ek_exec_destroy(t.made));
  refused(ek_graph_launch(t.graph));
  refused(ek_graph_repeat_any(t.graph, ek_any_shape(EK_TYPE_INT32, sizeof(int), 0, NULL), 1));
  refused(ek_graph_destroy(t.graph));
}

static void try_all(const char *words, bool real) {
  expected = words, mistakes = 0;
  memcpy(snapshot, &t, sizeof t);
  assert_ok(ek_push_error_handler(count_error, NULL));
  try_queues(), try_views(), try_memory(), try_containers(), try_algorithms();
  if (real) try_endings();
  assert_false(ek_is_initialized() || ek_is_live(t.v));
  assert_string_equal(ek_label(t.v), "");
  assert_ok(ek_pop_error_handler());
  assert_int_equal(mistakes + raised, 0);
}

static void before_ek_init(void **state) {
  (void)state;
  try_all("before ek_init", false);
}

static void after_ek_finalize(void **state) {
  (void)state;
  ek_test_require(ek_init(NULL, NULL));
  t.exec = ek_default_exec();
  assert_ok(ek_scope_begin());
  assert_ok(ek_exec_create(&t.made, ek_exec_name(t.exec)));
  assert_ok(ek_alloc(&t.v, "v", t.exec, 4));
  assert_ok(ek_alloc(&t.w, "w", t.exec, 4));
  assert_ok(ek_alloc(&t.order, "order", t.exec, 4));
  assert_ok(ek_alloc(&t.real, "real", t.exec, 4));
  assert_ok(ek_alloc(&t.mask, "mask", t.exec, 4));
  assert_ok(ek_alloc_dual(&t.dual, "dual", t.exec, 4));
  assert_ok(ek_wrap(&t.wrapped, t.plain, EK_HOST, EK_RIGHT, 4));
  assert_ok(ek_map_alloc(&t.map, "map", t.exec, 4));
  assert_ok(ek_growable_alloc(&t.list, "list", t.exec, 4));
  assert_ok(ek_bitset_alloc(&t.bits, "bits", t.exec, 4));
  assert_non_null(t.raw = ek_malloc(t.exec, EK_HOST, 8, "raw"));
  assert_ok(ek_scope_keep(t.w)); /* ek_finalize frees this one, and the scope the rest */
  assert_ok(ek_graph_begin(t.exec));
  assert_ok(ek_graph_end(&t.graph, t.exec));
  assert_ok(ek_scope_end());
  assert_ok(ek_finalize());
  try_all("after the last ek_finalize", true);

  /* And the library is none the worse. */
  assert_ok(ek_init(NULL, NULL));
  assert_fails(ek_fill(t.w, 1), EK_ERROR_STALE, "stale");
  assert_ok(ek_alloc(&t.v, "v", ek_default_exec(), 4));
  assert_ok(put(ek_range(ek_default_exec(), 0, 4), t.v));
  assert_ok(ek_get(&t.number, t.v, 3));
  assert_int_equal(t.number, 7);
  assert_ok(ek_release(t.v));
  assert_ok(ek_finalize());
}

static const struct CMUnitTest tests[] = {cmocka_unit_test(before_ek_init), cmocka_unit_test(after_ek_finalize)};
EK_TEST_MAIN_PLAIN(tests)
