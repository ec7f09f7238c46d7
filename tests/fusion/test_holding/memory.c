/* Held work and memory: releases, copies, mirrors and dual views. */
#include "holding.h"

#include <einkorn/dlpack.h>
#include <string.h>

static void write_ramp(vector host, long scale) {
  for (ek_index i = 0; i < COUNT; i++) ek_at(host, i) = scale * (i + 1);
}

static vector wrapped(long *values) {
  vector view;
  assert_ok(ek_wrap(&view, values, EK_HOST, EK_RIGHT, COUNT));
  return view;
}

/* What takes the memory next is zeroed, or is written by the host, while the work is still held. */
void a_released_view_outlives_held_work(void **state) {
  (void)state;
  ek_exec *const exec = ek_default_exec();
  const vector sum = ramp(exec, 0);
  assert_ok(ek_fuse_begin(exec));
  for (int way = 0; way < 3; way++) {
    assert_ok(ek_scope_begin());
    vector gone, next;
    assert_ok(ek_alloc_with(&gone, "gone", EK_OPTIONS(.exec = exec, .no_cache = way == 2), COUNT));
    add_ramp(exec, gone, 5);
    add_vector(exec, sum, gone);
    assert_ok(ek_scope_end());
    assert_held(exec);
    assert_ok(ek_alloc(&next, "next", way ? ek_host_exec() : exec, COUNT));
    if (way) write_ramp(next, -1);
    assert_ramp(next, way ? -1 : 0);
    assert_ok(ek_release(next));
  }
  add_ramp(exec, sum, 1);
  assert_ok(ek_collect());
  assert_flushed(exec);
  assert_ok(ek_fuse_end(exec));
  assert_ramp(sum, 16);
  assert_ok(ek_release(sum));
}

/* In a process of its own, as a second device queue makes an allocation wait. */
EK_TEST_CHILD(steps_with_temporaries) {
  assert_ok(ek_init(NULL, NULL));
  ek_exec *const exec = ek_default_exec();
  const vector sum = ramp(exec, 0);
  const long *first = NULL;
  assert_ok(ek_fuse_begin(exec));
  for (int step = 1; step <= 5; step++) {
    vector temporary;
    assert_ok(ek_alloc(&temporary, "temporary", exec, COUNT));
    if (first) assert_held(exec);
    if (!first) first = temporary.data;
    assert_ptr_equal(temporary.data, first);
    add_ramp(exec, temporary, step);
    add_vector(exec, sum, temporary);
    assert_ok(ek_release(temporary));
  }

  /* Another queue may use a new view at once, though its zeroing was held. */
  vector fresh;
  ek_exec *other = NULL;
  assert_ok(ek_alloc(&fresh, "fresh", exec, COUNT));
  assert_ok(ek_exec_create(&other, ek_exec_name(exec)));
  add_ramp(other, fresh, 7);
  assert_ok(ek_exec_destroy(other));
  assert_ok(ek_fuse_end(exec));
  assert_ramp(sum, 15);
  assert_ramp(fresh, 7);
  assert_ok(ek_release(sum, fresh));
  return (int)ek_finalize();
}

void temporaries_leave_the_work_held(void **state) {
  (void)state;
  const ek_test_outcome outcome = ek_test_run_child("steps_with_temporaries", NULL);
  if (outcome.status) fail_msg("%s", outcome.err);
}

/* No two have one size, so none can be reused. */
void released_memory_is_bounded(void **state) {
  (void)state;
  ek_exec *const exec = ek_default_exec();
  assert_ok(ek_fuse_begin(exec));
  for (int k = 0; k < 40; k++) {
    vector large;
    ek_memory_usage usage;
    assert_ok(ek_alloc_with(&large, "large", EK_OPTIONS(.exec = exec, .no_zero = true, .no_cache = true), 1 << 19));
    add_ramp(exec, large, 1);
    assert_ok(ek_release(large));
    assert_ok(ek_memory_query(&usage, EK_DEFAULT_SPACE));
    assert_in_range(usage.waiting, k ? 0 : 1, 72 << 20);
  }
  assert_ok(ek_fuse_end(exec));
}

static void scribble(void *values) { memset(values, 0xEE, COUNT * sizeof(long)); }

static void require_flushed(void *exec) { assert_flushed((ek_exec *)exec); }

/* Whoever gave the memory may change it, even once the view that adopted it has been released. */
void adopted_memory_is_never_left_in_use(void **state) {
  (void)state;
  ek_exec *const exec = ek_default_exec();
  static long values[COUNT];
  vector adopted = wrapped(values), placed;
  const vector sum = ramp(exec, 1);
  write_ramp(adopted, 4);
  assert_ok(ek_adopt(&adopted, "adopted", scribble, values));
  assert_ok(ek_mirror_to(&placed, exec, adopted));
  assert_ok(ek_release(adopted));
  assert_ok(ek_fuse_begin(exec));
  add_vector(exec, sum, placed);
  scribble(values);
  assert_ok(ek_release(placed));

  /* A finalizer of the queue's own memory comes after the work on it. */
  const vector own = ramp(exec, 10);
  assert_ok(ek_wrap(&placed, own.data, EK_DEFAULT_SPACE, EK_RIGHT, COUNT));
  assert_ok(ek_adopt(&placed, "lent", require_flushed, exec));
  add_vector(exec, sum, placed);
  assert_ok(ek_release(placed, own));
  assert_ok(ek_fuse_end(exec));
  assert_ramp(sum, 15);
  assert_ok(ek_release(sum));
}

void views_that_move_keep_their_values_and_are_held(void **state) {
  (void)state;
  ek_exec *const exec = ek_default_exec();
  vector x = ramp(exec, 1), like, loaded;
  assert_ok(ek_fuse_begin(exec));
  add_ramp(exec, x, 2);
  assert_ok(ek_resize(&x, 2 * COUNT));
  add_ramp(exec, x, 4);
  assert_held(exec);
  assert_ok(ek_resize(&x, COUNT));
  add_ramp(exec, x, 8);
  assert_ok(ek_save_npy(ek_test_path("x.npy"), x));
  assert_ok(ek_load_npy(&loaded, ek_test_path("x.npy"), exec));
  assert_ok(ek_alloc_like(&like, "like", NULL, x));
  add_vector(exec, like, loaded);
  assert_held(exec);
  assert_ok(ek_realloc(&loaded, COUNT));
  add_vector(exec, like, loaded);
  assert_held(exec);
  assert_ok(ek_fuse_end(exec));
  assert_ramp(like, 15);
  assert_ok(ek_release(x, like, loaded));
}

void copies_between_a_queues_views_are_held(void **state) {
  (void)state;
  ek_exec *const exec = ek_default_exec();
  vector x = ramp(exec, 1), old = ramp(exec, 0), dual, both, odd;
  assert_ok(ek_alloc_dual(&dual, "dual", exec, COUNT));
  assert_ok(ek_alloc(&both, "both", exec, 2 * COUNT));
  assert_ok(ek_slice(&odd, both, EK_STEP(1, 2 * COUNT, 2)));
  assert_ok(ek_fuse_begin(exec));
  add_ramp(exec, x, 2);
  const ek_moment first = exec->held_since;
  assert_ok(ek_copy_on(exec, odd, x));
  assert_ok(ek_copy_on(exec, dual, odd));
  assert_ok(ek_copy_on(exec, old, dual));
  assert_ok(ek_fill_on(exec, x, 0));
  assert_ok(ek_fill_on(exec, odd, 3));
  assert_int_equal(exec->held_since, first);
  assert_held(exec);
  assert_ok(ek_fuse_end(exec));
  assert_ramp(old, 3);
  assert_ramp(x, 0);
  assert_ok(ek_release(x, old, dual, both));
}

void copies_with_the_hosts_memory_finish(void **state) {
  (void)state;
  ek_exec *const exec = ek_default_exec();
  long values[COUNT], last = 0;
  vector x = ramp(exec, 1), both, odd;
  const vector owned = ramp(ek_host_exec(), 0);
  assert_ok(ek_alloc(&both, "both", ek_host_exec(), 2 * COUNT));
  assert_ok(ek_slice(&odd, both, EK_STEP(1, 2 * COUNT, 2)));
  const vector hosts[] = {wrapped(values), owned, odd};
  assert_ok(ek_fuse_begin(exec));
  for (int k = 0; k < COUNT_OF(hosts); k++) {
    write_ramp(hosts[k], 10 + k);
    assert_ok(ek_copy_on(exec, x, hosts[k]));
    write_ramp(hosts[k], -1);
    add_ramp(exec, x, 100);
    assert_ok(ek_copy_on(exec, hosts[k], x));
    assert_int_equal(ek_at(hosts[k], 1), 2 * (110 + k));

    add_ramp(exec, x, 100);
    assert_ok(ek_copy_on(ek_host_exec(), hosts[k], x));
    assert_int_equal(ek_at(hosts[k], 1), 2 * (210 + k));
  }
  add_ramp(exec, x, 1);
  assert_ok(ek_get_on(exec, &last, x, COUNT - 1));
  assert_int_equal(last, 213 * COUNT);
  assert_ok(ek_fuse_end(exec));
  assert_ok(ek_release(x, owned, both));
}

/* The mirror is made before the first launch or after it, and may live on only through another owner or a holder. */
void a_mirror_may_be_written_at_any_time(void **state) {
  (void)state;
  ek_exec *const exec = ek_default_exec();
  for (int way = 0; way < 4; way++) {
    assert_ok(ek_scope_begin());
    const vector force = ramp(exec, 2), sum = ramp(exec, 0);
    vector mirror = {0}, first;
    assert_ok(ek_fuse_begin(exec));
    if (way == 0) add_vector(exec, sum, force);
    assert_ok(ek_mirror(&first, force));
    if (way == 2) assert_ok(ek_hold(sum, first));
    if (way == 3) assert_ok(ek_retain(&mirror, first));
    if (way != 3) mirror = first;
    if (way >= 2) assert_ok(ek_release(first));
    if (way != 0) add_vector(exec, sum, force);
    write_ramp(mirror, 30);
    assert_ok(ek_copy(force, mirror));
    add_vector(exec, sum, force);
    assert_ok(ek_fuse_end(exec));
    assert_ramp(sum, 32);
    assert_ok(ek_scope_end());
  }
}

void only_a_writable_alias_stops_the_holding(void **state) {
  (void)state;
  ek_exec *const exec = ek_default_exec();
  vector x = ramp(exec, 1), released, scoped, apart;
  ek_const_view(long, 1) output;
  assert_ok(ek_mirror_copy(&released, x));
  assert_ok(ek_release(released));
  assert_ok(ek_scope_begin());
  assert_ok(ek_mirror(&scoped, x));
  assert_ok(ek_scope_end());
  assert_ok(ek_mirror_new(&apart, x));
  assert_ok(ek_mirror_copy(&output, ek_const(x)));
  assert_ok(ek_fuse_begin(exec));
  add_ramp(exec, x, 1);
  assert_held(exec);
  assert_ok(ek_fuse_end(exec));
  assert_ok(ek_release(x, apart, output));
}

void the_source_of_a_mirror_may_be_written(void **state) {
  (void)state;
  ek_exec *const exec = ek_default_exec();
  long values[COUNT];
  const vector sum = ramp(exec, 0), owned = ramp(ek_host_exec(), 0), sources[] = {wrapped(values), owned};
  assert_ok(ek_fuse_begin(exec));
  for (int k = 0; k < COUNT_OF(sources); k++) {
    vector placed;
    write_ramp(sources[k], 3 + k);
    assert_ok(ek_mirror_to(&placed, exec, sources[k]));
    add_vector(exec, sum, placed);
    write_ramp(sources[k], -1);
    assert_ok(ek_release(placed));
  }
  assert_ok(ek_fuse_end(exec));
  assert_ramp(sum, 7);
  assert_ok(ek_release(sum, owned));
}

/* The host asks in three ways: for access, with a launch of its own, and with ek_sync. */
void a_dual_view_is_held_until_the_host_asks(void **state) {
  (void)state;
  ek_exec *const exec = ek_default_exec();
  vector dual, host;
  const vector sum = ramp(exec, 0);
  assert_ok(ek_alloc_dual(&dual, "dual", exec, COUNT));
  assert_ok(ek_fuse_begin(exec));
  add_ramp(exec, dual, 1);
  assert_ok(ek_host_access(&host, dual, EK_READ | EK_WRITE));
  assert_int_equal(ek_at(host, 1), 2);
  write_ramp(host, 10);
  add_vector(exec, sum, dual);
  assert_held(exec);
  add_ramp(ek_host_exec(), dual, 100);
  add_vector(exec, sum, dual);
  add_ramp(exec, dual, 1000);
  assert_held(exec);
  assert_ok(ek_sync(dual, ek_host_exec()));
  assert_int_equal(ek_at(host, 1), 2220);
  assert_ok(ek_fuse_end(exec));
  assert_ramp(sum, 120);
  assert_ok(ek_release(dual, sum));
}

EK_TEST_CHILD(writes_a_dual_view_unannounced) {
  assert_ok(ek_init(NULL, NULL));
  ek_exec *const exec = ek_default_exec();
  vector dual;
  const vector sum = ramp(exec, 0);
  assert_ok(ek_alloc_dual(&dual, "late", exec, COUNT));
  assert_ok(ek_fuse_begin(exec));
  add_vector(exec, sum, dual);
  assert_ok(ek_modified(dual, ek_host_exec()));
  assert_ok(ek_release(dual, sum));
  return (int)ek_finalize();
}

void a_dual_view_under_manual_control_is_not_held(void **state) {
  (void)state;
  ek_exec *const exec = ek_default_exec();
  vector dual, host;
  const vector sum = ramp(exec, 0);
  assert_ok(ek_alloc_dual(&dual, "dual", exec, COUNT));
  assert_ok(ek_host_access(&host, dual, EK_WRITE));
  assert_ok(ek_fuse_begin(exec));
  for (int step = 1; step <= 4; step++) {
    write_ramp(host, step);
    assert_ok(ek_modified(dual, ek_host_exec()));
    add_vector(exec, sum, dual);
  }
  assert_ok(ek_fuse_end(exec));
  assert_ramp(sum, 10);
  assert_ok(ek_release(dual, sum));

  const ek_test_outcome outcome = ek_test_run_child("writes_a_dual_view_unannounced", NULL);
  assert_int_equal(outcome.status, 0);
  assert_int_equal(!strstr(outcome.err, "\"late\" was still in use by fused work"), ek_exec_is_device(exec));
}

/* On a GPU the export would lend the default queue's stream, and end the holding for the other tests. */
void an_exported_tensor_is_up_to_date(void **state) {
  (void)state;
  ek_exec *const exec = ek_default_exec();
  if (ek_exec_is_device(exec)) skip();
  const vector x = ramp(exec, 1);
  struct DLManagedTensorVersioned *tensor = NULL;
  assert_ok(ek_fuse_begin(exec));
  add_ramp(exec, x, 1);
  assert_ok(ek_to_dlpack(&tensor, exec, ek_const(x)));
  assert_int_equal(ek_at(x, 0), 2);
  add_ramp(exec, x, 1);
  assert_int_equal(ek_at(x, 0), 3);
  ek_dlpack_delete(tensor);
  add_ramp(exec, x, 1);
  assert_held(exec);
  assert_ok(ek_fuse_end(exec));
  assert_ok(ek_release(x));
}
