/* Sim's memory: its allocator, its protection, and what becomes of a fault. */
#include "on_sim.h"

#include "backends/sim/arena.h"
#include "backends/sim/memory.h"

#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum { ABORTED = 128 + SIGABRT, HANDLED = 42, NO_KEYS = 43 };

EK_KERNELS_BEGIN

EK_FOR(put, (i), ek_out(long, 1, x), ek_value(long, first)) { ek_at(x, i) = first + i; }

EK_FOR(dawdle, (i), ek_inout(int, 1, started)) {
  ek_atomic_store_release(started.data, 1);
  while (ek_atomic_load(started.data)) {
  }
}

EK_KERNELS_END

static void blocks_never_overlap_and_holes_rejoin(void **state) {
  (void)state;
  enum { SIZE = 1 << 24, SLOTS = 700 };
  static struct {
    unsigned char *data;
    size_t size;
  } slots[SLOTS];
  ek_test_rng rng = {8};
  ek_sim_arena arena;
  assert_true(ek_sim_arena_open(&arena, SIZE, 0));
  for (int step = 0; step < 21 * SLOTS; step++) {
    const bool emptying = step >= 20 * SLOTS;
    const int k = emptying ? step % SLOTS : (int)ek_test_between(&rng, 0, SLOTS);
    if (slots[k].data) {
      size_t intact = 0;
      while (intact < slots[k].size && slots[k].data[intact] == k % 251) intact++;
      assert_int_equal(intact, slots[k].size);
      ek_sim_arena_give(&arena, slots[k].data, slots[k].size);
      slots[k].data = NULL;
    } else if (!emptying) {
      slots[k].size = (size_t)ek_test_between(&rng, 0, 3000);
      assert_non_null(slots[k].data = ek_sim_arena_take(&arena, slots[k].size));
      assert_int_equal((uintptr_t)slots[k].data % 256, 0);
      memset(slots[k].data, k % 251, slots[k].size);
    }
  }
  assert_null(ek_sim_arena_take(&arena, SIZE_MAX));
  assert_ptr_equal(ek_sim_arena_take(&arena, SIZE - 1), arena.base);
  assert_null(ek_sim_arena_take(&arena, 1));
  ek_sim_arena_close(&arena);
}

static void each_space_is_where_it_says(void **state) {
  (void)state;
  assert_int_equal(ek_device_count("sim"), 2);
  ek_exec *second;
  assert_ok(ek_exec_create(&second, "sim:1"));
  static const ek_space spaces[] = {EK_DEVICE, EK_PINNED, EK_SHARED, EK_HOST};
  for (int s = 0; s < 4; s++) {
    unsigned char *const data = ek_malloc(second, spaces[s], 1000, "raw");
    assert_ok(ek_fence(second));
    const ek_place place = ek_place_of(data + 999);
    assert_int_equal(place.space, spaces[s]);
    if (spaces[s] == EK_DEVICE) assert_ptr_equal(place.device, second->device);
    if (spaces[s] == EK_PINNED || spaces[s] == EK_SHARED) assert_true(data[0] == 0xFF && data[999] == 0xFF);
    assert_ok(ek_free(data));
  }
  assert_ok(ek_exec_destroy(second));
}

static void a_full_device_is_an_error(void **state) {
  (void)state;
  ek_view(char, 1) huge;
  assert_fails(ek_alloc(&huge, "huge", ek_default_exec(), (ek_index)ek_sim_capacity(0) + 1), EK_ERROR_MEMORY, "huge");
}

/* More views than a process may have mappings. */
EK_TEST_CHILD(touches_one_of_many) {
  enum { VIEWS = 70000, TOUCHED = 54321 };
  static ek_view(long, 1) views[VIEWS];
  if (getenv("USE_UP_KEYS"))
    while (pkey_alloc(0, 0) >= 0) {
    }
  ek_init(NULL, NULL);
  for (int k = 0; k < VIEWS; k++) {
    char label[32];
    snprintf(label, sizeof label, "view %d", k);
    ek_alloc(&views[k], label, ek_default_exec(), 1 + k % 40);
    put(ek_range(ek_default_exec(), 0, 1), views[k], k);
  }
  long value;
  ek_get(&value, views[TOUCHED], 0);
  fprintf(stderr, "holds %ld, keys %d\n", value, ek_sim_protects_each_thread(0));
  return (int)ek_at(views[TOUCHED], 1);
}

static void names_one_view_among_many(void **state) {
  (void)state;
  const ek_test_outcome outcome = ek_test_run_child("touches_one_of_many", NULL);
  assert_contains(outcome.err, "holds 54321");
  assert_contains(outcome.err, "touched view \"view 54321\"");
  assert_int_equal(outcome.status, ABORTED);
}

static void protects_without_keys(void **state) {
  (void)state;
  const ek_test_outcome outcome = ek_test_run_child("touches_one_of_many", "USE_UP_KEYS=1", NULL);
  assert_contains(outcome.err, "holds 54321, keys 0");
  assert_contains(outcome.err, "touched view \"view 54321\"");
  assert_int_equal(outcome.status, ABORTED);
}

static void *fence(void *exec) {
  ek_fence(exec);
  return NULL;
}

EK_TEST_CHILD(touches_while_a_kernel_runs) {
  ek_init(NULL, NULL);
  if (!ek_sim_protects_each_thread(0)) return NO_KEYS;
  ek_view(int, 1) started, secret;
  ek_alloc_with(&started, "started", EK_OPTIONS(.space = EK_PINNED), 1);
  ek_alloc(&secret, "secret", ek_default_exec(), 1);
  dawdle(ek_range(ek_default_exec(), 0, 1), started);
  pthread_t waiter;
  if (pthread_create(&waiter, NULL, fence, ek_default_exec())) return 1;
  while (!ek_atomic_load_acquire(started.data)) usleep(100);
  return ek_at(secret, 0);
}

static void stays_closed_while_another_thread_runs_a_kernel(void **state) {
  (void)state;
  const ek_test_outcome outcome = ek_test_run_child("touches_while_a_kernel_runs", NULL);
  if (outcome.status == NO_KEYS) skip();
  assert_contains(outcome.err, "host code touched view \"secret\"");
}

static volatile char *forbidden;

static void on_plain_fault(int number) { _exit(number == SIGSEGV ? HANDLED : 1); }
static void on_detailed_fault(int number, siginfo_t *info, void *context) {
  on_plain_fault(context && info->si_addr == forbidden ? number : 0);
}

EK_TEST_CHILD(faults_elsewhere) {
  const char *const handler = getenv("HANDLER");
  struct sigaction action = {.sa_handler = handler ? on_plain_fault : SIG_DFL}, found;
  if (handler && !strcmp(handler, "detailed"))
    action = (struct sigaction){.sa_sigaction = on_detailed_fault, .sa_flags = SA_SIGINFO};
  sigaction(SIGSEGV, &action, NULL);
  ek_init(NULL, NULL);
  ek_finalize();
  if (sigaction(SIGSEGV, NULL, &found) || found.sa_handler != action.sa_handler) return 1;
  ek_init(NULL, NULL);
  if (getenv("RAISE")) return raise(SIGSEGV);
  forbidden = mmap(NULL, 1, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  return *forbidden;
}

static void other_faults_go_to_the_previous_handler(void **state) {
  (void)state;
  assert_int_equal(ek_test_run_child("faults_elsewhere", "HANDLER=plain", NULL).status, HANDLED);
  assert_int_equal(ek_test_run_child("faults_elsewhere", "HANDLER=detailed", NULL).status, HANDLED);
  assert_int_equal(ek_test_run_child("faults_elsewhere", NULL).status, 128 + SIGSEGV);
  assert_int_equal(ek_test_run_child("faults_elsewhere", "RAISE=1", NULL).status, 128 + SIGSEGV);
}

static const struct CMUnitTest tests[] = {
    cmocka_unit_test(blocks_never_overlap_and_holes_rejoin),
    cmocka_unit_test(each_space_is_where_it_says),
    cmocka_unit_test(a_full_device_is_an_error),
    cmocka_unit_test(names_one_view_among_many),
    cmocka_unit_test(protects_without_keys),
    cmocka_unit_test(stays_closed_while_another_thread_runs_a_kernel),
    cmocka_unit_test(other_faults_go_to_the_previous_handler),
};
EK_TEST_MAIN(tests)
