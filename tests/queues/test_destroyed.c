/* Runs on every back end. A destroyed queue or graph is refused for good, by every call that takes one. */
#include "support.h"

#include <einkorn/dlpack.h>
#include <einkorn/einkorn.h>
#include <pthread.h>

EK_KERNELS_BEGIN
EK_FOR(bump, (i), ek_inout(int, 1, v)) { ek_at(v, i) += 1; }
EK_TEAM_FOR(bump_teams, team, ek_inout(int, 1, v)) {
  EK_SINGLE(team) {
    ek_at(v, team.league_rank) += 1;
  }
}
EK_KERNELS_END

static ek_exec *create(void) {
  ek_exec *exec = NULL;
  assert_ok(ek_exec_create(&exec, ek_exec_name(ek_default_exec())));
  return exec;
}

static void count_refusal(ek_status status, const char *message, void *count) {
  assert_int_equal(status, EK_ERROR_ARGUMENT);
  assert_contains(message, "destroyed");
  ++*(int *)count;
}

/* The handler must run exactly once, whatever the call returns. */
#define refused(call)                             \
  do {                                            \
    int count = 0;                                \
    ek_push_error_handler(count_refusal, &count); \
    (void)(call);                                 \
    ek_pop_error_handler();                       \
    assert_int_equal(count, 1);                   \
  } while (0)

static void refuse_calls_on_queues(ek_exec *dead, ek_exec *live) {
  ek_graph *graph = NULL;
  refused(ek_fence(dead));
  refused(ek_exec_destroy(dead));
  refused(ek_exec_name(dead));
  refused(ek_exec_native(dead));
  refused(ek_exec_is_device(dead));
  refused(ek_exec_concurrency(dead));
  refused(ek_team_size_max(dead));
  refused(ek_vector_size_max(dead));
  refused(ek_scratch_size_max(dead));
  refused(ek_wait_for(dead, live));
  refused(ek_wait_for(live, dead));
  refused(ek_graph_begin(dead));
  refused(ek_graph_end(&graph, dead));
}

static void refuse_calls_on_memory(ek_exec *dead, ek_view(int, 1) v, ek_view(int, 1) w) {
  ek_view(int, 1) out = {0};
  ek_bitset bits;
  ek_tokens tokens;
  struct DLManagedTensorVersioned *tensor = NULL;
  int number = 0;
  refused(ek_alloc(&out, "out", dead, 4));
  refused(ek_alloc_dual(&out, "out", dead, 4));
  refused(ek_alloc_like(&out, "out", dead, v));
  refused(ek_workspace(&out, NULL, "out", dead, 4));
  refused(ek_mirror_to(&out, dead, v));
  refused(ek_malloc(dead, EK_DEFAULT_SPACE, 4, "raw"));
  refused(ek_copy_on(dead, w, v));
  refused(ek_fill_on(dead, v, 1));
  refused(ek_get_on(dead, &number, v, 0));
  refused(ek_sync(v, dead));
  refused(ek_modified(v, dead));
  refused(ek_needs_sync(v, dead));
  refused(ek_bitset_alloc(&bits, "bits", dead, 4));
  refused(ek_tokens_alloc(&tokens, "tokens", dead, 4));
  refused(ek_to_dlpack(&tensor, dead, v));
  assert_ok(ek_save_npy(ek_test_path("v.npy"), v));
  refused(ek_load_npy(&out, ek_test_path("v.npy"), dead));
  assert_ok(ek_bitset_alloc(&bits, "bits", ek_default_exec(), 4));
  refused(ek_bitset_clear_on(dead, bits));
  assert_ok(ek_release(bits));
}

static void refuse_work(ek_exec *dead, ek_view(int, 1) v, ek_view(int, 1) w) {
  int number = 0;
  ek_index index = 0;
  refused(bump(ek_range(dead, 0, 4), v));
  refused(bump_teams(ek_teams(dead, 4, EK_AUTO, 1), v));
  refused(ek_sort(dead, v));
  refused(ek_sort_by_key(dead, v, w));
  refused(ek_reverse(dead, v));
  refused(ek_unique(dead, &index, v));
  refused(ek_reduce_sum(dead, &number, v));
  refused(ek_inclusive_scan(dead, &number, w, v));
  refused(ek_min_element(dead, &number, &index, v));
  refused(ek_fill_random(dead, v, 1, 0, 9));
}

static void a_destroyed_queue_never_comes_back(void **state) {
  (void)state;
  ek_view(int, 1) v, w;
  ek_exec *const dead = create();
  assert_ok(ek_alloc(&v, "v", dead, 4));
  assert_ok(ek_alloc(&w, "w", dead, 4));
  assert_ok(ek_exec_destroy(dead));
  ek_exec *const live = create();
  refuse_calls_on_queues(dead, live);
  refuse_calls_on_memory(dead, v, w);
  refuse_work(dead, v, w);

  int sum = 0;
  assert_ok(bump(ek_range(live, 0, 4), v));
  assert_ok(ek_reduce_sum(live, &sum, v));
  assert_int_equal(sum, 4);
  assert_ok(ek_exec_destroy(live));
  assert_ok(ek_release(v, w));
}

static ek_graph *record(ek_exec *exec, ek_view(int, 1) v) {
  ek_graph *graph = NULL;
  assert_ok(ek_graph_begin(exec));
  assert_ok(bump(ek_range(exec, 0, 4), v));
  assert_fails(ek_graph_end(NULL, exec), EK_ERROR_ARGUMENT, "NULL");
  assert_ok(ek_graph_end(&graph, exec));
  return graph;
}

static void a_destroyed_graph_never_comes_back(void **state) {
  (void)state;
  ek_exec *const exec = create();
  ek_view(int, 1) v;
  assert_ok(ek_alloc(&v, "v", exec, 4));
  ek_graph *const dead = record(exec, v);
  assert_ok(ek_graph_destroy(dead));
  ek_graph *const live = record(exec, v);
  refused(ek_graph_launch(dead));
  refused(ek_graph_destroy(dead));
  assert_ok(ek_graph_launch(live));
  int sum = 0;
  assert_ok(ek_reduce_sum(exec, &sum, v));
  assert_int_equal(sum, 4);

  assert_ok(ek_exec_destroy(exec));
  refused(ek_graph_launch(live));
  assert_ok(ek_graph_destroy(live));
  assert_ok(ek_release(v));
}

static void *destroy(void *exec) { return ek_exec_destroy(exec) ? exec : NULL; }

static void a_recording_ends_with_its_queue(void **state) {
  (void)state;
  ek_exec *const exec = create();
  ek_graph *graph = NULL;
  pthread_t thread;
  void *failure = exec;
  assert_ok(ek_graph_begin(exec));
  assert_int_equal(pthread_create(&thread, NULL, destroy, exec), 0);
  assert_int_equal(pthread_join(thread, &failure), 0);
  assert_null(failure);
  refused(ek_graph_end(&graph, exec));
  assert_ok(ek_fence_all());
}

static void null_is_refused(void **state) {
  (void)state;
  ek_exec *exec = NULL;
  assert_fails(ek_exec_create(NULL, "serial"), EK_ERROR_ARGUMENT, "NULL");
  assert_fails(ek_exec_create(&exec, NULL), EK_ERROR_ARGUMENT, "NULL");
  assert_fails(ek_exec_from_native(NULL, "cuda", NULL), EK_ERROR_ARGUMENT, "NULL");
  assert_fails(ek_graph_begin(NULL), EK_ERROR_ARGUMENT, "NULL");
  assert_fails(ek_graph_launch(NULL), EK_ERROR_ARGUMENT, "NULL");
  assert_fails(ek_wait_for(ek_default_exec(), NULL), EK_ERROR_ARGUMENT, "NULL");
}

/* 16 bytes kept for each would show. */
static void old_queues_cost_no_memory(void **state) {
  (void)state;
  if (ek_test_is_sanitized()) skip(); /* a sanitizer keeps the shadow of every page */
  ek_exec *first = NULL, *exec = NULL;
  assert_ok(ek_exec_create(&first, "serial"));
  assert_ok(ek_exec_destroy(first));
  const long before = ek_test_resident_bytes();
  for (int k = 0; k < 100000; k++) {
    assert_ok(ek_exec_create(&exec, "serial"));
    assert_ptr_not_equal(exec, first);
    assert_ok(ek_exec_destroy(exec));
  }
  assert_true(ek_test_resident_bytes() - before < 1 << 20);
  refused(ek_fence(first));
}

EK_TEST_CHILD(keeps_a_queue_past_finalize) {
  ek_init(NULL, NULL);
  ek_exec *const old = ek_default_exec();
  ek_finalize();
  ek_init(NULL, NULL);
  return ek_fence(old);
}

static void a_queue_does_not_outlive_finalize(void **state) {
  (void)state;
  const ek_test_outcome outcome = ek_test_run_child("keeps_a_queue_past_finalize", NULL);
  assert_int_equal(outcome.status, 1);
  assert_contains(outcome.err, "destroyed");
}

static const struct CMUnitTest tests[] = {
    cmocka_unit_test(a_destroyed_queue_never_comes_back), cmocka_unit_test(a_destroyed_graph_never_comes_back),
    cmocka_unit_test(a_recording_ends_with_its_queue),    cmocka_unit_test(null_is_refused),
    cmocka_unit_test(old_queues_cost_no_memory),          cmocka_unit_test(a_queue_does_not_outlive_finalize),
};
EK_TEST_MAIN(tests)
