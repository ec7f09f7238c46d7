/* Fails each of the library's allocations in turn. A call that fails must say so, change nothing and leak nothing, so
 * that calling it again gives the right result. Runs on every back end. */
#include "common.h"

#include <einkorn/fft.h>
#include <einkorn/linalg.h>
#include <math.h>
#include <pthread.h>
#include <stdlib.h>
#include <sys/mman.h>

/* The allocator, which the linker routes through here. */

enum { MOST_TRACKED = 4096 };
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static long calls, first_failure, last_failure; /* none fails while the last is 0 */
static bool tracking;
static void *tracked[MOST_TRACKED];
static size_t tracked_count;

static bool fails(void) {
  pthread_mutex_lock(&lock);
  const bool failing = ++calls >= first_failure && calls <= last_failure;
  pthread_mutex_unlock(&lock);
  return failing;
}

static void *exchange(const void *old, void *fresh) {
  pthread_mutex_lock(&lock);
  for (size_t i = 0; i < tracked_count; i++)
    if (tracked[i] == old) tracked[i] = tracked[--tracked_count];
  if (fresh && tracking && tracked_count < MOST_TRACKED) tracked[tracked_count++] = fresh;
  pthread_mutex_unlock(&lock);
  return fresh;
}

__typeof__(malloc) __real_malloc, __wrap_malloc;
__typeof__(calloc) __real_calloc, __wrap_calloc;
__typeof__(realloc) __real_realloc, __wrap_realloc;
__typeof__(aligned_alloc) __real_aligned_alloc, __wrap_aligned_alloc;
__typeof__(strdup) __real_strdup, __wrap_strdup;
__typeof__(free) __real_free, __wrap_free;
__typeof__(mmap) __real_mmap, __wrap_mmap;

void *__wrap_malloc(size_t size) { return fails() ? NULL : exchange(NULL, __real_malloc(size)); }
void *__wrap_calloc(size_t count, size_t size) { return fails() ? NULL : exchange(NULL, __real_calloc(count, size)); }
char *__wrap_strdup(const char *text) { return fails() ? NULL : exchange(NULL, __real_strdup(text)); }

void *__wrap_aligned_alloc(size_t alignment, size_t size) {
  return fails() ? NULL : exchange(NULL, __real_aligned_alloc(alignment, size));
}

void *__wrap_realloc(void *old, size_t size) {
  if (fails()) return NULL;
  exchange(old, NULL);
  return exchange(NULL, __real_realloc(old, size));
}

void __wrap_free(void *pointer) {
  exchange(pointer, NULL);
  __real_free(pointer);
}

void *__wrap_mmap(void *address, size_t size, int protection, int flags, int file, off_t offset) {
  return fails() ? MAP_FAILED : __real_mmap(address, size, protection, flags, file, offset);
}

/* The scenario. */

EK_KERNELS_BEGIN

EK_MAP_TYPES(int, int)
EK_GROWABLE_TYPES(int)

EK_FOR(number, (i, j), ek_out(int, 2, grid)) { ek_at(grid, i, j) = (int)(100 * i + j); }

EK_FOR(index_values, (i), ek_map_inout(int, int, map), ek_in(int, 1, v)) { ek_map_insert(map, ek_at(v, i), (int)i); }

EK_REDUCE(total_positions, (i), (ek_sum(int, total)), ek_map_in(int, int, map), ek_in(int, 1, v)) {
  const ek_index found = ek_map_find(map, ek_at(v, i));
  *total += found < 0 ? -1000 : ek_map_value(map, found);
}

EK_FOR(file_thirds, (i), ek_growable_inout(int, list), ek_bitset_inout(seen), ek_scatter(int, 1, bins)) {
  if (i % 3 == 0) ek_growable_append(list, (int)(100 - i));
  if (i % 3 == 0) ek_bitset_set(seen, i);
  ek_scatter_add(bins, 1, i % 4);
}

EK_KERNELS_END

static long refusals;

/* True if the call was refused, after which memory is plentiful again. */
static bool refused(ek_status status, const char *call) {
  if (status == EK_OK) return false;
  if (calls < first_failure || !last_failure || (status != EK_ERROR_MEMORY && strncmp(call, "ek_init", 7) != 0))
    fail_msg("%s, with allocation %ld failing, gave %s: %s", call, first_failure, ek_status_name(status),
             ek_last_error());
  last_failure = 0;
  refusals++;
  return true;
}

#define STEP(call) while (refused(call, #call))

static void use_views(ek_exec *exec) {
  ek_view(int, 2) grid, left, host;
  ek_view(char, 1) large;
  ek_graph *graph;
  STEP(ek_alloc(&grid, "grid", exec, 6, 7)) {}
  STEP(ek_alloc_with(&left, "left", EK_OPTIONS(.exec = exec, .layout = EK_LEFT, .space = EK_PINNED), 6, 7)) {}
  STEP(ek_alloc_with(&large, "large", EK_OPTIONS(.exec = exec, .space = EK_HOST, .no_zero = true), 1 << 21)) {}
  STEP(ek_graph_begin(exec)) {}
  STEP(number(ek_range2(exec, 0, 6, 0, 7), grid)) {}
  STEP(ek_graph_end(&graph, exec)) {
    assert_ok(ek_graph_begin(exec));
    assert_ok(number(ek_range2(exec, 0, 6, 0, 7), grid));
  }
  STEP(ek_graph_launch(graph)) {}
  STEP(ek_copy(left, grid)) {}
  STEP(ek_resize(&grid, 8, 5)) { assert_true(ek_is_live(grid) && grid.extent[0] == 6); }
  STEP(ek_mirror_copy(&host, grid)) {}
  assert_int_equal(ek_at(left, 5, 6), 506);
  assert_int_equal(ek_at(host, 5, 4), 504);
  assert_int_equal(ek_at(host, 7, 4), 0);
  assert_ok(ek_graph_destroy(graph));
  assert_ok(ek_release(grid, left, large, host));
}

static void use_containers(ek_exec *exec) {
  ek_view(int, 1) keys, host;
  ek_map(int, int) map;
  int total = 0;
  STEP(ek_alloc_dual(&keys, "keys", exec, 20)) {}
  STEP(ek_host_access(&host, keys, EK_WRITE)) {}
  for (int i = 0; i < 20; i++) ek_at(host, i) = i * i;
  STEP(ek_map_alloc(&map, "map", exec, 20)) {}
  STEP(index_values(ek_range(exec, 0, 20), map, keys)) {}
  STEP(ek_map_rehash(&map, 200)) {}
  STEP(ek_resize(&keys, 10)) {}
  STEP(total_positions(ek_range(exec, 0, 10), &total, map, keys)) {}
  assert_int_equal(total, 45);
  assert_ok(ek_release(keys, map));
}

/* Queued work that finds no memory says so at the next wait. */
static ek_status sort_now(ek_exec *exec, ek_view(int, 1) keys) {
  const ek_status status = ek_sort(exec, keys);
  return status ? status : ek_fence(exec);
}

static void use_more_containers(ek_exec *exec) {
  ek_growable(int) list;
  ek_bitset seen;
  ek_view(int, 1) bins, items, sorted, host;
  int in_bin = 0;
  ek_index count = 0;
  STEP(ek_growable_alloc(&list, "list", exec, 2)) {}
  STEP(ek_growable_reserve(&list, 40)) {}
  STEP(ek_bitset_alloc(&seen, "seen", exec, 90)) {}
  STEP(ek_alloc(&bins, "bins", exec, 4)) {}
  STEP(file_thirds(ek_range(exec, 0, 90), list, seen, bins)) {}
  STEP((count = ek_bitset_count(seen)) < 0 ? EK_ERROR_MEMORY : EK_OK) {}
  STEP(ek_growable_view(&items, list)) {}
  STEP(ek_alloc_like(&sorted, "sorted", exec, items)) {}
  STEP(ek_copy(sorted, items)) {}
  STEP(sort_now(exec, sorted)) {}
  STEP(ek_mirror_copy(&host, sorted)) {}
  STEP(ek_get(&in_bin, bins, 1)) {}
  assert_int_equal(count, 30);
  for (int i = 0; i < 30; i++) assert_int_equal(ek_at(host, i), 100 - 87 + 3 * i);
  assert_int_equal(in_bin, 23);
  assert_ok(ek_release(list, seen, bins, sorted, host));
}

static void use_lifetimes(ek_exec *exec) {
  ek_view(int, 1) workspace, owner;
  ek_object a, b;
  int finalized = 0, value = 0;
  bool revived = false;
  STEP(ek_scope_begin()) {}
  STEP(ek_workspace(&workspace, NULL, "workspace", exec, 9)) {}
  STEP(ek_fill(workspace, 3)) {}
  assert_ok(ek_release(workspace));
  STEP(ek_workspace(&workspace, &revived, "workspace", exec, 9)) {}
  STEP(ek_get(&value, workspace, 8)) {}
  assert_int_equal(value, revived ? 3 : 0);
  for (int i = 0; i < 70; i++) STEP(ek_retain(&owner, workspace)) {
    }
  STEP(ek_malloc(exec, EK_SHARED, 100, "raw") ? EK_OK : EK_ERROR_MEMORY) {}
  STEP(ek_object_create(&a, "a", count_call, &finalized)) {}
  STEP(ek_object_create(&b, "b", count_call, &finalized)) {}
  STEP(ek_hold(a, b)) {}
  STEP(ek_hold(b, a)) {}
  STEP(ek_hold(workspace, a)) {}
  STEP(ek_resize(&workspace, 10)) {}
  assert_ok(ek_scope_end());
  assert_ok(ek_collect());
  assert_int_equal(finalized, 2);
}

/* With an operator, a CPU's solver does not fuse, and so translates no kernels. */
static ek_status multiply(ek_exec *exec, ek_any_view y, ek_any_view x, void *A) {
  return ek_spmv_any(exec, y, 1, A, x, 0);
}

/* Each row of the matrix is (4, 1) in two neighbouring columns, so the transpose takes ones to fives. */
static void use_algebra(ek_exec *exec) {
  int rows[] = {0, 1, 2, 0, 1, 2}, columns[] = {0, 1, 2, 1, 2, 0};
  float entries[] = {4, 4, 4, 1, 1, 1};
  ek_view(int, 1) i, j;
  ek_view(double, 1) values, x, b;
  ek_view(float, 1) narrow;
  ek_view(ek_complex_double, 1) modes;
  ek_csr A, T;
  ek_fft_plan *plan = NULL;
  STEP(ek_wrap(&i, rows, EK_HOST, EK_RIGHT, 6)) {}
  STEP(ek_wrap(&j, columns, EK_HOST, EK_RIGHT, 6)) {}
  STEP(ek_wrap(&narrow, entries, EK_HOST, EK_RIGHT, 6)) {}
  STEP(ek_alloc(&values, "values", exec, 6)) {}
  STEP(ek_alloc(&x, "x", exec, 3)) {}
  STEP(ek_alloc(&b, "b", exec, 3)) {}
  STEP(ek_alloc(&modes, "modes", exec, 2)) {}
  STEP(ek_convert(values, narrow)) {}
  STEP(ek_scatter_sum(exec, b, j, values)) {}
  STEP(ek_csr_assemble(&A, exec, 3, 3, i, j, values)) {}
  STEP(ek_csr_transpose(&T, exec, &A)) {}
  const ek_solver_options options = {
      .preconditioner = EK_CHEBYSHEV, .apply = multiply, .diagonal = ek_any(b), .context = &T};
  STEP(ek_solve(exec, NULL, x, NULL, b, options)) {}
  ek_status planned;
  STEP((planned = ek_fft_create(&plan, exec, modes, x, 0)) == EK_ERROR_UNAVAILABLE ? EK_OK : planned) {}
  if (plan) STEP(ek_fft_forward(plan, modes, x)) {
    }
  if (plan) STEP(ek_fft_inverse(plan, x, modes)) {
    }
  assert_ok(ek_fft_destroy(plan));
  for (int k = 0; k < 3; k++) assert_true(fabs(ek_at(x, k) - 1) < 1e-9);
  assert_ok(ek_release(values, x, b, modes, A, T));
}

/* Returns the number of allocations that it tried. */
static long run(long first, long last) {
  calls = 0, first_failure = first, last_failure = last;
  STEP(ek_init(NULL, NULL)) {}
  use_views(ek_default_exec());
  use_containers(ek_default_exec());
  use_more_containers(ek_default_exec());
  use_lifetimes(ek_default_exec());
  /* Translating its kernels would take too long to repeat. */
  if (!ek_exec_is_device(ek_default_exec()) && !getenv("EINKORN_VERIFY")) use_algebra(ek_default_exec());
  for (ek_space space = EK_HOST; space <= EK_SHARED; space++) assert_int_equal(usage_of(space).live, 0);
  assert_ok(ek_finalize());
  last_failure = 0;
  return calls;
}

static void each_allocation_can_fail(void **state) {
  (void)state;
  /* Starting a GPU and compiling take too long to repeat, so there the library stays up and its own heap goes
   * unchecked. */
  const bool stays_up = ek_test_on_gpu() || getenv("EINKORN_VERIFY");
  if (stays_up) assert_ok(ek_init(NULL, NULL));
  run(0, 0); /* makes what lasts as long as the process */
  const long count = run(0, 0);
  tracking = !stays_up;
  for (long n = 1; n <= count; n++)
    for (int lasting = 0; lasting < 2; lasting++) {
      run(n, lasting ? INT32_MAX : n);
      if (tracked_count) fail_msg("%zu allocations leaked when number %ld failed", tracked_count, n);
    }
  tracking = false;
  assert_true(refusals > count / 2);
  if (stays_up) assert_ok(ek_finalize());
}

static void a_failed_allocation_collects_and_tries_again(void **state) {
  (void)state;
  ek_object garbage;
  int finalized = 0;
  assert_ok(ek_init(NULL, NULL));
  assert_ok(ek_free(ek_malloc(ek_host_exec(), EK_HOST, 100, "cached")));
  assert_ok(ek_object_create(&garbage, "garbage", count_call, &finalized));
  assert_ok(ek_hold(garbage, garbage));
  assert_ok(ek_release(garbage));

  first_failure = last_failure = calls + 2; /* the first is its record */
  void *const data = ek_malloc(ek_host_exec(), EK_HOST, 1 << 22, "wanted");
  assert_non_null(data);
  assert_int_equal(finalized, 1);
  assert_int_equal(usage_of(EK_HOST).cached, 0);
  assert_ok(ek_free(data));
  assert_ok(ek_finalize());
}

int main(int argc, char **argv) {
  static const struct CMUnitTest tests[] = {
      cmocka_unit_test(each_allocation_can_fail),
      cmocka_unit_test(a_failed_allocation_collects_and_tries_again),
  };
  ek_test_begin(argc, argv);
  ek_test_require(ek_init(NULL, NULL));
  ek_test_require(ek_finalize());
  return ek_test_end(cmocka_run_group_tests(tests, NULL, NULL), EK_OK);
}
