/* Runs on every back end. A program that is right on sim is right while its work is held, and work that need not run
 * stays held. This file has queues, threads, graphs and errors. */
#include "test_holding/holding.h"

#include <einkorn/host/library.h>
#include <pthread.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

EK_KERNELS_BEGIN

EK_FOR(add_multiples, (i), ek_inout(long, 1, x), ek_value(long, scale)) { ek_at(x, i) += scale * (i + 1); }
EK_FOR(add_elements, (i), ek_inout(long, 1, to), ek_in(long, 1, from)) { ek_at(to, i) += ek_at(from, i); }
EK_REDUCE(add_up, (i), (ek_sum(long, total)), ek_in(long, 1, x)) { *total += ek_at(x, i); }
EK_FOR(complain, (i), ek_value(int, code)) { ek_report_error("code %d", code + (int)i); }
EK_FOR(through_pointer, (i), ek_pointer(long, x)) { x[i] += i + 1; }
EK_TEAM_FOR(use_scratch, team, ek_scratch(char, 1, space)) { ek_at(space, team.league_rank) = 0; }

EK_KERNELS_END

void add_ramp(ek_exec *exec, vector x, long scale) { assert_ok(add_multiples(ek_range(exec, 0, COUNT), x, scale)); }
void add_vector(ek_exec *exec, vector to, vector from) { assert_ok(add_elements(ek_range(exec, 0, COUNT), to, from)); }

void sum_first(ek_exec *exec, long *total, vector x, ek_index count) {
  assert_ok(add_up(ek_range(exec, 0, count), total, x));
}

vector ramp(ek_exec *exec, long scale) {
  vector x;
  assert_ok(ek_alloc(&x, "ramp", exec, COUNT));
  add_ramp(exec, x, scale);
  assert_ok(ek_fence(exec));
  return x;
}

void assert_ramp(vector x, long scale) {
  long values[COUNT];
  download(values, x);
  for (long i = 0; i < COUNT; i++) assert_int_equal(values[i], scale * (i + 1));
}

static ek_exec *another_queue(void) {
  ek_exec *exec = NULL;
  assert_ok(ek_exec_create(&exec, ek_exec_name(ek_default_exec())));
  return exec;
}

static void pairs_nest_and_waits_flush(void **state) {
  (void)state;
  ek_exec *const exec = ek_default_exec();
  const vector x = ramp(exec, 0);
  long total = 0;
  assert_fails(ek_fuse_end(exec), EK_ERROR_STATE, "no ek_fuse_begin");
  assert_ok(ek_fuse_begin(exec));
  assert_ok(ek_init(NULL, NULL));
  assert_ok(ek_fuse_begin(exec));
  add_ramp(exec, x, 2);
  assert_ok(ek_fuse_end(exec));
  assert_ok(ek_finalize());
  assert_held(exec);
  assert_ok(add_up(ek_range(exec, 0, COUNT), &total, x));
  assert_int_equal(total, COUNT * (COUNT + 1));
  add_ramp(exec, x, 1);
  assert_ok(ek_fuse_end(exec));
  assert_flushed(exec);
  assert_ramp(x, 3);
  assert_ok(ek_release(x));
}

/* Its work has finished on return beside any GPU, so no program waits for it. */
static void the_hosts_queue_holds_nothing(void **state) {
  (void)state;
  ek_exec *const host = ek_host_exec();
  const vector x = ramp(host, 1);
  assert_ok(ek_fuse_begin(host));
  add_ramp(host, x, 2);
  assert_int_equal(ek_at(x, 0), 3);
  assert_ok(ek_fuse_end(host));
  assert_ok(ek_release(x));
}

static void queues_are_ordered_and_destroyed(void **state) {
  (void)state;
  ek_exec *const first = another_queue(), *const second = another_queue();
  const vector x = ramp(first, 1), y = ramp(second, 0);
  assert_ok(ek_fuse_begin(first));
  assert_ok(ek_fuse_begin(second));
  for (int step = 0; step < 3; step++) {
    add_ramp(first, x, 1);
    assert_ok(ek_wait_for(second, first));
    add_vector(second, y, x);
    assert_held(second);
    assert_ok(ek_wait_for(first, second));
  }
  add_ramp(second, y, 100);
  assert_ok(ek_exec_destroy(second));
  assert_ok(ek_exec_destroy(first));
  assert_ramp(y, 109);
  assert_ok(ek_release(x, y));
}

/* Other code may queue work on it at any time, and expects to come after the launches before that. */
static void a_stream_that_is_lent_holds_nothing(void **state) {
  (void)state;
  ek_exec *const exec = another_queue();
  const vector x = ramp(exec, 1);
  assert_ok(ek_fuse_begin(exec));
  add_ramp(exec, x, 1);
  const bool lent = ek_exec_native(exec);
  assert_int_equal(exec->held_since == EK_NOTHING_HELD, lent);
  add_ramp(exec, x, 1);
  assert_int_equal(exec->held_since == EK_NOTHING_HELD, lent);
  assert_ok(ek_exec_destroy(exec));
  assert_ramp(x, 3);
  assert_ok(ek_release(x));
}

enum { THREADS = 3, ROUNDS = 60 };

/* Two rounds in three are fused, and each has a temporary. */
static void *share_the_queue(void *sum) {
  ek_exec *const exec = ek_default_exec();
  const ek_policy1 range = ek_range(exec, 0, COUNT);
  bool failed = false;
  for (int round = 0; round < ROUNDS; round++) {
    vector own;
    failed |= (round % 3 && ek_fuse_begin(exec)) || ek_alloc(&own, "own", exec, COUNT);
    failed = failed || add_multiples(range, own, round) || add_elements(range, *(vector *)sum, own) || ek_release(own);
    failed |= round % 3 && ek_fuse_end(exec);
  }
  return failed ? sum : NULL;
}

static void threads_share_a_fused_queue(void **state) {
  (void)state;
  vector sum = ramp(ek_default_exec(), 0);
  pthread_t threads[THREADS];
  for (int k = 0; k < THREADS; k++) assert_int_equal(pthread_create(&threads[k], NULL, share_the_queue, &sum), 0);
  for (int k = 0; k < THREADS; k++) {
    void *failed = NULL;
    pthread_join(threads[k], &failed);
    assert_null(failed);
  }
  assert_ramp(sum, THREADS * ROUNDS * (ROUNDS - 1) / 2);
  assert_ok(ek_release(sum));
}

static void the_child_of_a_fork_has_the_held_work(void **state) {
  (void)state;
  ek_exec *const exec = ek_default_exec();
  const vector x = ramp(exec, 1);
  assert_ok(ek_fuse_begin(exec));
  add_ramp(exec, x, 2);
  const pid_t child = fork();
  if (!child && ek_exec_is_device(exec)) _exit(ek_fence_all() || ek_fuse_end(exec) != EK_ERROR_STATE);
  if (!child) _exit(ek_fuse_end(exec) || ek_at(x, 0) != 3);
  int status = -1;
  assert_int_equal(waitpid(child, &status, 0), child);
  assert_int_equal(status, 0);
  assert_ok(ek_fuse_end(exec));
  assert_ramp(x, 3);
  assert_ok(ek_release(x));
}

static void graphs_are_recorded_and_replayed_among_held_work(void **state) {
  (void)state;
  ek_exec *const exec = ek_default_exec();
  const vector x = ramp(exec, 1), y = ramp(exec, 0);
  ek_graph *graph = NULL;
  assert_ok(ek_fuse_begin(exec));
  add_ramp(exec, x, 1);
  assert_ok(ek_graph_begin(exec));
  add_vector(exec, y, x);
  assert_ok(ek_fuse_end(exec));
  assert_ok(ek_fuse_begin(exec));
  add_ramp(exec, x, 10);
  assert_ok(ek_graph_end(&graph, exec));
  for (int step = 0; step < 2; step++) {
    add_ramp(exec, x, 100);
    assert_ok(ek_graph_launch(graph));
  }
  if (!ek_test_on_gpu()) assert_held(exec);

  /* A replay on what the host can write is fused within itself, and has run when it returns. */
  vector mirror;
  assert_ok(ek_mirror(&mirror, x));
  assert_ok(ek_graph_launch(graph));
  for (ek_index i = 0; i < COUNT; i++) ek_at(mirror, i) = -1;
  assert_ok(ek_graph_destroy(graph));
  assert_ok(ek_fuse_end(exec));
  assert_ramp(y, 102 + 212 + 222);
  assert_ok(ek_release(x, y, mirror));
}

/* A launch that flushes without waiting leaves the error, and the work behind it runs. */
static void an_items_error_goes_to_the_next_wait(void **state) {
  (void)state;
  const ek_policy1 one = ek_range(ek_default_exec(), 0, 1), all = ek_range(one.exec, 0, COUNT);
  const vector x = ramp(one.exec, 1);
  long total = -1;
  assert_ok(ek_fuse_begin(one.exec));
  assert_ok(complain(one, 1));
  assert_ok(through_pointer(all, x.data));
  assert_ok(complain(one, 2));
  assert_fails(add_up(all, &total, x), EK_ERROR_KERNEL, "kernel 'complain' reported an error: code 1");
  assert_int_equal(total, -1);
  assert_ramp(x, 2);

  assert_ok(complain(one, 3));
  for (int k = 0; k < 300; k++) add_ramp(one.exec, x, 1);
  const ek_status ended = ek_fuse_end(one.exec);
  assert_fails(ended ? ended : ek_fence(one.exec), EK_ERROR_KERNEL, "code 3");
  assert_ramp(x, 302);
  assert_ok(ek_release(x));
}

static void nothing_runs_behind_work_that_could_not_start(void **state) {
  (void)state;
  if (ek_test_is_sanitized()) skip();
  ek_exec *const exec = ek_default_exec();
  const vector x = ramp(exec, 1);
  assert_ok(ek_fuse_begin(exec));
  assert_ok(use_scratch(ek_teams(exec, 1, 1, 1), ek_shape((ek_index)1 << 40)));
  add_vector(exec, x, x);
  add_vector(exec, x, x);
  const ek_status ended = ek_fuse_end(exec);
  assert_fails(ended ? ended : ek_fence(exec), EK_ERROR_MEMORY, "use_scratch");
  add_ramp(exec, x, 10);
  long first = 0;
  assert_ok(ek_get(&first, x, 0));
  if (!ek_exec_is_device(exec)) assert_int_equal(first, 11); /* a device may have put the others first */
  assert_ok(ek_release(x));
}

static void no_graph_runs_behind_work_that_could_not_start(void **state) {
  (void)state;
  if (ek_test_is_sanitized()) skip();
  ek_exec *const exec = ek_default_exec();
  const vector x = ramp(exec, 1);
  ek_graph *doubling = NULL;
  assert_ok(ek_graph_begin(exec));
  add_vector(exec, x, x);
  assert_ok(ek_graph_end(&doubling, exec));
  assert_ok(ek_fuse_begin(exec));
  assert_ok(use_scratch(ek_teams(exec, 1, 1, 1), ek_shape((ek_index)1 << 40)));
  const ek_status launched = ek_graph_launch(doubling);
  assert_fails(launched ? launched : ek_fence(exec), EK_ERROR_MEMORY, "use_scratch");
  assert_ok(ek_fuse_end(exec));
  assert_ramp(x, 1);
  assert_ok(ek_graph_destroy(doubling));
  assert_ok(ek_release(x));
}

/* Another queue, or code that follows a pointer, would otherwise read what was never computed. */
static void nothing_is_ordered_behind_work_that_could_not_start(void **state) {
  (void)state;
  if (ek_test_is_sanitized() || ek_test_backend_is("sim")) skip(); /* sim finds no memory only when it runs the work */
  ek_exec *const exec = ek_default_exec(), *const other = another_queue();
  assert_ok(ek_fuse_begin(exec));
  assert_ok(use_scratch(ek_teams(exec, 1, 1, 1), ek_shape((ek_index)1 << 40)));
  assert_fails(ek_wait_for(other, exec), EK_ERROR_MEMORY, "use_scratch");
  assert_ok(use_scratch(ek_teams(exec, 1, 1, 1), ek_shape((ek_index)1 << 40)));
  assert_fails(ek_access_(NULL, exec, EK_READ), EK_ERROR_MEMORY, "use_scratch");

  assert_ok(complain(ek_range(exec, 0, 1), 1)); /* which does start, so its report is for the next wait */
  assert_ok(ek_access_(NULL, exec, EK_READ));
  assert_fails(ek_fence(exec), EK_ERROR_KERNEL, "code 1");
  assert_ok(ek_fuse_end(exec));
  assert_ok(ek_exec_destroy(other));
}

/* A CPU gives one to each wait, and a device both to the first. */
static void no_queues_error_is_lost(void **state) {
  (void)state;
  ek_exec *const queues[] = {another_queue(), another_queue()};
  for (int k = 0; k < 2; k++) {
    assert_ok(ek_fuse_begin(queues[k]));
    assert_ok(complain(ek_range(queues[k], 0, 1), k));
  }
  int seen = 0;
  while (ek_fence_all()) seen += !!strstr(ek_last_error(), "code 0") + 10 * !!strstr(ek_last_error(), "code 1");
  assert_int_equal(seen, 11);
  for (int k = 0; k < 2; k++) assert_ok(ek_exec_destroy(queues[k]));
}

/* The CPU's sort waits between its passes, and an earlier error must not spoil it. */
static void a_sort_follows_held_work(void **state) {
  (void)state;
  enum { KEYS = 100 * COUNT };
  ek_exec *const exec = ek_default_exec();
  vector keys, least;
  assert_ok(ek_alloc(&keys, "keys", exec, KEYS));
  assert_ok(ek_slice(&least, keys, EK_SPAN(0, COUNT)));
  assert_ok(ek_fuse_begin(exec));
  assert_ok(add_multiples(ek_range(exec, 0, KEYS), keys, -1));
  assert_ok(complain(ek_range(exec, 0, 1), 4));
  const ek_status sorted = ek_sort(exec, keys);
  assert_fails(sorted ? sorted : ek_fence(exec), EK_ERROR_KERNEL, "code 4");
  assert_ok(ek_fuse_end(exec));
  long values[COUNT];
  download(values, least);
  for (long i = 0; i < COUNT; i++) assert_int_equal(values[i], i - KEYS);
  assert_ok(ek_release(keys));
}

EK_TEST_CHILD(finalizes_while_fusing) {
  ek_init(NULL, NULL);
  ek_exec *const exec = ek_default_exec();
  vector x, mirror;
  ek_alloc(&x, "density", exec, COUNT);
  ek_mirror(&mirror, x);
  ek_fuse_begin(exec);
  add_ramp(exec, x, 1);
  ek_release(x, mirror);
  complain(ek_range(exec, 0, 1), 5);
  ek_push_error_handler(ek_errors_return, NULL);
  assert_fails(ek_finalize(), EK_ERROR_KERNEL, "code 5");
  return 0;
}

static void finalizing_flushes_and_the_profile_says_what_did(void **state) {
  (void)state;
  const ek_test_outcome outcome = ek_test_run_child("finalizes_while_fusing", "EINKORN_PROFILE=1", NULL);
  assert_int_equal(outcome.status, 0);
  if (!ek_exec_is_device(ek_default_exec()))
    assert_contains(outcome.err, "add_multiples uses \"density\", which has a mirror");
}

/* The long loops come after every test that expects the default queue to hold, as a CPU stops where it does not pay. */
static const struct CMUnitTest tests[] = {
    cmocka_unit_test(pairs_nest_and_waits_flush),
    cmocka_unit_test(a_released_view_outlives_held_work),
    cmocka_unit_test(temporaries_leave_the_work_held),
    cmocka_unit_test(released_memory_is_bounded),
    cmocka_unit_test(adopted_memory_is_never_left_in_use),
    cmocka_unit_test(views_that_move_keep_their_values_and_are_held),
    cmocka_unit_test(copies_between_a_queues_views_are_held),
    cmocka_unit_test(copies_with_the_hosts_memory_finish),
    cmocka_unit_test(a_mirror_may_be_written_at_any_time),
    cmocka_unit_test(only_a_writable_alias_stops_the_holding),
    cmocka_unit_test(the_source_of_a_mirror_may_be_written),
    cmocka_unit_test(a_dual_view_is_held_until_the_host_asks),
    cmocka_unit_test(a_dual_view_under_manual_control_is_not_held),
    cmocka_unit_test(an_exported_tensor_is_up_to_date),
    cmocka_unit_test(code_that_differs_on_the_host_is_not_held),
    cmocka_unit_test(pointers_in_disguise_are_not_held),
    cmocka_unit_test(plain_kernels_of_every_kind_are_held),
    cmocka_unit_test(a_global_may_take_a_result_or_a_copy),
    cmocka_unit_test(the_hosts_queue_holds_nothing),
    cmocka_unit_test(the_child_of_a_fork_has_the_held_work),
    cmocka_unit_test(graphs_are_recorded_and_replayed_among_held_work),
    cmocka_unit_test(a_slice_may_be_indexed_into_its_neighbour),
    cmocka_unit_test(threads_share_a_fused_queue),
    cmocka_unit_test(an_items_error_goes_to_the_next_wait),
    cmocka_unit_test(nothing_runs_behind_work_that_could_not_start),
    cmocka_unit_test(no_graph_runs_behind_work_that_could_not_start),
    cmocka_unit_test(nothing_is_ordered_behind_work_that_could_not_start),
    cmocka_unit_test(a_sort_follows_held_work),
    cmocka_unit_test(queues_are_ordered_and_destroyed),
    cmocka_unit_test(a_stream_that_is_lent_holds_nothing),
    cmocka_unit_test(no_queues_error_is_lost),
    cmocka_unit_test(finalizing_flushes_and_the_profile_says_what_did),
};
EK_TEST_MAIN(tests)
