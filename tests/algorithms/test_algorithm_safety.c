/* Algorithms when a temporary or a launch fails, and from several host threads at once.
 * Runs on every back end. */
#include "samples.h"

#include "base/error.h"
#include "memory/block.h"
#include "runtime/submit.h"

#include <pthread.h>

EK_KERNELS_BEGIN

EK_COMPARISON(falling, int16_t, (a, b)) { return a > b; }
EK_PREDICATE(is_odd, int16_t, x) { return x % 2 != 0; }

EK_KERNELS_END

/* The linker routes the library's allocations and launches through here. Counting down to 0 makes an allocation fail,
 * or a launch and all after it. */
static _Thread_local int countdown, launches_left = -1;
__typeof__(ek_block_create) __real_ek_block_create, __wrap_ek_block_create;
ek_status __wrap_ek_block_create(ek_bytes *block, const ek_block_request *request) {
  return countdown && !--countdown ? ek_error_set(EK_ERROR_MEMORY, "no room") : __real_ek_block_create(block, request);
}

__typeof__(ek_queue_submit) __real_ek_queue_submit, __wrap_ek_queue_submit;
ek_status __wrap_ek_queue_submit(ek_exec *exec, const ek_command *command) {
  if (!launches_left) return ek_error_set(EK_ERROR_MEMORY, "no launch");
  launches_left -= launches_left > 0;
  return __real_ek_queue_submit(exec, command);
}

enum { LENGTH = 200, SORTS = 2, CALLS = 7 };

static ek_status make_call(int which, ek_view(int16_t, 1) a, ek_view(int16_t, 1) b, ek_view(int16_t, 1) c) {
  ek_exec *const exec = ek_default_exec();
  switch (which) {
  case 0: return ek_sort_by_key(exec, a, b);
  case 1: return ek_sort_with(exec, a, falling);
  case 2: return ek_bin(exec, a, b, c);
  case 3: return ek_gather(exec, a, a, a);
  case 4: return ek_partition(exec, NULL, a, is_odd);
  case 5: return ek_copy_if(exec, NULL, a, a, is_odd);
  default: return ek_unique(exec, NULL, a);
  }
}

static int rising(const void *a, const void *b) { return *(const int16_t *)a - *(const int16_t *)b; }

static size_t live_bytes(void) {
  ek_memory_usage usage;
  assert_ok(ek_memory_query(&usage, EK_DEFAULT_SPACE));
  return usage.live;
}

static void a_failed_temporary_changes_and_leaks_nothing(void **state) {
  int16_t data[LENGTH];
  ek_test_rng rng = {1};
  (void)state;
  for (int i = 0; i < LENGTH; i++) data[i] = (int16_t)ek_test_between(&rng, 0, 9);
  const size_t live = live_bytes();
  for (int which = 0; which < CALLS; which++)
    for (int failing = 1, done = 0; !done; failing++) {
      sample s[3];
      for (int k = 0; k < 3; k++) s[k] = new_sample(KIND_OF(int16_t), data, LENGTH, STRIDED);
      TYPED(int16_t, a, s[0]);
      TYPED(int16_t, b, s[1]);
      TYPED(int16_t, c, s[2]);
      countdown = failing;
      const ek_status status = make_call(which, a, b, c);
      done = countdown != 0;
      countdown = 0;
      assert_int_equal(status, done ? EK_OK : EK_ERROR_MEMORY);
      assert_true(failing > 1 || !done);
      for (int k = 0; k < 3; k++) done ? free(end_sample(s[k])) : end_sample_as(s[k], data);
      assert_int_equal(live_bytes(), live);
    }
}

static void a_failed_launch_changes_nothing_but_in_a_sort(void **state) {
  int16_t data[LENGTH];
  ek_test_rng rng = {3};
  (void)state;
  for (int i = 0; i < LENGTH; i++) data[i] = (int16_t)ek_test_between(&rng, 0, 9);
  for (int which = SORTS; which < CALLS; which++)
    for (int allowed = 0, done = 0; !done; allowed++) {
      sample s[3];
      for (int k = 0; k < 3; k++) s[k] = new_sample(KIND_OF(int16_t), data, LENGTH, PLAIN);
      TYPED(int16_t, a, s[0]);
      TYPED(int16_t, b, s[1]);
      TYPED(int16_t, c, s[2]);
      launches_left = allowed;
      done = make_call(which, a, b, c) == EK_OK;
      launches_left = -1;
      assert_true(done ? allowed > 0 : allowed < 50);
      for (int k = 0; k < 3; k++) done ? free(end_sample(s[k])) : end_sample_as(s[k], data);
    }
}

/* Each position, which is an unsigned integer, must be there once, and beside the key that began at it. */
static void end_as_pairs(sample keys, sample positions, const int16_t *original) {
  const kind k = {positions.view.type, positions.view.element_size};
  const ek_index length = keys.view.extent[0];
  int16_t *const got = end_sample(keys);
  void *const from = end_sample(positions);
  bool *const seen = new_array(KIND_OF(bool), length);
  for (ek_index i = 0; i < length; i++) {
    const ek_index position = (ek_index)value_at(k, from, i);
    assert_true(position < length && !seen[position]);
    assert_int_equal(got[i], original[position]);
    seen[position] = true;
  }
  free(got), free(from), free(seen);
}

static void fail_each_launch_of_a_sort(ek_exec *exec, ek_index length, form of_keys, kind of_values, form how) {
  ek_test_rng rng = {4};
  int16_t *const data = random_array(KIND_OF(int16_t), length, SKEWED, &rng);
  void *const positions = new_array(of_values, length);
  for (ek_index i = 0; i < length; i++) memcpy(nth(of_values, positions, i), &i, of_values.size);
  for (int allowed = 0, done = 0; !done; allowed++) {
    const sample keys = new_sample(KIND_OF(int16_t), data, length, of_keys);
    const sample values = new_sample(of_values, positions, length, how);
    launches_left = allowed;
    done = ek_sort_by_key_any(exec, keys.view, values.view) == EK_OK;
    launches_left = -1;
    assert_true(done ? allowed > 1 : allowed < 50);
    end_as_pairs(keys, values, data);
  }
  free(data), free(positions);
}

static void a_failed_sort_keeps_its_pairs(void **state) {
  ek_exec *const exec = ek_default_exec();
  (void)state;
  fail_each_launch_of_a_sort(exec, LENGTH, PLAIN, KIND_OF(uint32_t), PLAIN);
  fail_each_launch_of_a_sort(exec, LENGTH, STRIDED, KIND_OF(uint32_t), PLAIN);
  fail_each_launch_of_a_sort(exec, LENGTH, PLAIN, KIND_OF(uint32_t), BACKWARDS);
  fail_each_launch_of_a_sort(exec, LENGTH, DUAL, KIND_OF(uint16_t), DUAL);
  fail_each_launch_of_a_sort(ek_host_exec(), 90000, DUAL, KIND_OF(uint32_t), DUAL); /* long enough to split twice */
}

static void a_failed_merge_sort_keeps_its_elements(void **state) {
  int16_t data[LENGTH];
  (void)state;
  for (int i = 0; i < LENGTH; i++) data[i] = (int16_t)(i * 37 % LENGTH);
  for (int allowed = 0, done = 0; !done; allowed++) {
    const sample s = new_sample(KIND_OF(int16_t), data, LENGTH, PLAIN);
    TYPED(int16_t, v, s);
    launches_left = allowed;
    done = ek_sort_with(ek_default_exec(), v, falling) == EK_OK;
    launches_left = -1;
    assert_true(done ? allowed > 2 : allowed < 50);
    int16_t *const got = end_sample(s);
    qsort(got, LENGTH, sizeof *got, rising);
    for (int i = 0; i < LENGTH; i++) assert_int_equal(got[i], i);
    free(got);
  }
}

static void only_sums_and_scans_deliver_into_a_view(void **state) {
  static const int16_t data[] = {3, 3, 1, 4};
  ek_exec *const exec = ek_default_exec();
  const sample s = new_sample(KIND_OF(int16_t), data, COUNT_OF(data), PLAIN);
  TYPED(int16_t, v, s);
  ek_view(ek_index, 0) index;
  ek_view(int16_t, 0) value;
  ek_view(bool, 0) same;
  (void)state;
  assert_ok(ek_alloc(&index, "index", exec));
  assert_ok(ek_alloc(&value, "value", exec));
  assert_ok(ek_alloc(&same, "same", exec));
#define assert_refused(call) assert_fails(call, EK_ERROR_ARGUMENT, "ek_into")
  assert_refused(ek_count(exec, ek_into(index), v, 3));
  assert_refused(ek_find(exec, ek_into(index), v, 3));
  assert_refused(ek_equal(exec, ek_into(same), v, v));
  assert_refused(ek_min_element(exec, ek_into(value), NULL, v));
  assert_refused(ek_max_element(exec, NULL, ek_into(index), v));
  assert_refused(ek_unique(exec, ek_into(index), v));
  assert_refused(ek_compact(exec, ek_into(index), v, v, v));
  assert_refused(ek_count_if(exec, ek_into(index), v, is_odd));
  assert_refused(ek_find_if(exec, ek_into(index), v, is_odd));
  assert_refused(ek_copy_if(exec, ek_into(index), v, v, is_odd));
  assert_refused(ek_partition(exec, ek_into(index), v, is_odd));
  assert_refused(ek_get(ek_into(value), v, 0));
  end_sample_as(s, data);
  assert_ok(ek_release(index, value, same));
}

enum { THREADS = 4, COUNT = 3000 };

typedef struct job {
  ek_exec *exec;
  ek_view(int16_t, 1) v;
  ek_status status;
} job;

static void *sort_and_scan(void *context) {
  job *const self = context;
  self->status = ek_sort(self->exec, self->v);
  for (int round = 0; !self->status && round < 20; round++)
    self->status = ek_inclusive_scan(self->exec, NULL, self->v, self->v);
  return NULL;
}

/* Two share the default queue, and two have their own. */
static void host_threads_sort_and_scan_at_once(void **state) {
  ek_test_rng rng = {2};
  pthread_t threads[THREADS];
  job jobs[THREADS];
  sample samples[THREADS];
  int16_t *want[THREADS];
  (void)state;
  for (int t = 0; t < THREADS; t++) {
    want[t] = random_array(KIND_OF(int16_t), COUNT, ANY_BITS, &rng);
    samples[t] = new_sample(KIND_OF(int16_t), want[t], COUNT, (form)(DUAL - t));
    jobs[t].exec = ek_default_exec();
    if (t % 2) assert_ok(ek_exec_create(&jobs[t].exec, ek_exec_name(ek_default_exec())));
    assert_ok(ek_view_from_any(&jobs[t].v, samples[t].view));
  }
  for (int t = 0; t < THREADS; t++) assert_int_equal(pthread_create(&threads[t], NULL, sort_and_scan, &jobs[t]), 0);
  for (int t = 0; t < THREADS; t++) assert_int_equal(pthread_join(threads[t], NULL), 0);
  for (int t = 0; t < THREADS; t++) {
    assert_ok(jobs[t].status);
    qsort(want[t], COUNT, sizeof(int16_t), rising);
    for (int round = 0; round < 20; round++)
      for (int i = 1; i < COUNT; i++) want[t][i] = (int16_t)(want[t][i] + want[t][i - 1]);
    end_sample_as(samples[t], want[t]);
    if (t % 2) assert_ok(ek_exec_destroy(jobs[t].exec));
    free(want[t]);
  }
}

static const struct CMUnitTest tests[] = {
    cmocka_unit_test(a_failed_temporary_changes_and_leaks_nothing),
    cmocka_unit_test(a_failed_launch_changes_nothing_but_in_a_sort),
    cmocka_unit_test(a_failed_sort_keeps_its_pairs),
    cmocka_unit_test(a_failed_merge_sort_keeps_its_elements),
    cmocka_unit_test(only_sums_and_scans_deliver_into_a_view),
    cmocka_unit_test(host_threads_sort_and_scan_at_once),
};
EK_TEST_MAIN(tests)
