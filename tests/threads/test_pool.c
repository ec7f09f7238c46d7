/* The thread pool: every worker runs once, whatever its threads, the other callers and the scheduler are doing. */
#include "backends/threads/pool.h"
#include "backends/threads/topology.h"
#include "support.h"

#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

enum { WIDEST = 16 };

/* Plain variables, so that TSan sees any missing order between the caller and the workers. */
typedef struct tally {
  int input, outputs[WIDEST];
  bool yields;
} tally;

static void add_input(void *context, int worker, int workers) {
  tally *counts = context;
  if (counts->yields) sched_yield();
  counts->outputs[worker] += counts->input + 100 * worker + workers;
}

static bool runs_are_right(int runs, uint64_t seed) {
  ek_test_rng rng = {seed};
  for (int run = 0; run < runs; run++) {
    tally counts = {.input = (int)ek_test_between(&rng, 1, 1000000), .yields = run % 500 == 0};
    const int workers = (int)ek_test_between(&rng, 0, ek_pool_size() + 1);
    ek_pool_run(add_input, &counts, workers);
    for (int worker = 0; worker < WIDEST; worker++)
      if (counts.outputs[worker] != (worker < workers ? counts.input + 100 * worker + workers : 0)) return false;
  }
  return true;
}

/* Workers that wait for each other, which only a test may do: it forces each one onto its own thread. */
typedef struct meeting {
  atomic_int arrived;
  ek_worker_fn then;
  void *context;
} meeting;

static void meet(void *context, int worker, int workers) {
  meeting *all = context;
  all->arrived++;
  while (all->arrived < workers) usleep(100);
  all->then(all->context, worker, workers);
}

static void run_on_workers(ek_worker_fn work, void *context, int workers) {
  meeting all = {0, work, context};
  ek_pool_run(meet, &all, workers);
}

static int stop_pool(void **state) {
  (void)state;
  ek_pool_stop();
  return 0;
}

static void each_worker_runs_once(void **state) {
  (void)state;
  static const int sizes[] = {1, 2, 3, WIDEST};
  for (size_t i = 0; i < sizeof sizes / sizeof *sizes; i++) {
    assert_ok(ek_pool_start(sizes[i], i % 2));
    assert_int_equal(ek_pool_size(), sizes[i]);
    assert_true(runs_are_right(10000, i));
    ek_pool_stop();
  }
}

static void sizes_itself_and_refuses_nonsense(void **state) {
  (void)state;
  assert_fails(ek_pool_start(-2, false), EK_ERROR_ARGUMENT, "-2 threads");
  assert_ok(ek_pool_start(0, false));
  assert_int_equal(ek_pool_size(), ek_usable_processors());
  ek_pool_stop();
  assert_ok(ek_pool_start(2, false));
  assert_fails(ek_pool_start(3, false), EK_ERROR_STATE, "already running");
  assert_int_equal(ek_pool_size(), 2);
}

static void note_thread(void *context, int worker, int workers) {
  (void)workers;
  ((pthread_t *)context)[worker] = pthread_self();
}

static void sleeping_threads_wake_for_their_own_workers(void **state) {
  (void)state;
  assert_ok(ek_pool_start(7, false));
  pthread_t first[7], later[7];
  run_on_workers(note_thread, first, 7);
  assert_true(pthread_equal(first[0], pthread_self()));
  for (int workers = 2; workers <= 7; workers++) {
    usleep(5000);
    run_on_workers(note_thread, later, workers);
    for (int worker = 0; worker < workers; worker++) assert_true(pthread_equal(first[worker], later[worker]));
  }
}

static void finish_slowly(void *context, int worker, int workers) {
  usleep((useconds_t)(worker * 5000));
  add_input(context, worker, workers);
}

static void the_caller_waits_for_slow_workers(void **state) {
  (void)state;
  assert_ok(ek_pool_start(4, false));
  tally counts = {.input = 7};
  run_on_workers(finish_slowly, &counts, 4);
  for (int worker = 0; worker < 4; worker++) assert_int_equal(counts.outputs[worker], 11 + 100 * worker);
}

static atomic_bool held, released;

static void hold_thread(int signal) {
  (void)signal;
  held = true;
  while (!released) usleep(100);
}

static void the_caller_takes_over_from_an_absent_worker(void **state) {
  (void)state;
  if (ek_test_is_sanitized()) skip(); /* the signal could hold the worker inside one of the sanitizer's own locks */
  assert_ok(ek_pool_start(2, false));
  pthread_t threads[2];
  run_on_workers(note_thread, threads, 2);
  struct sigaction previous;
  sigaction(SIGTRAP, &(struct sigaction){.sa_handler = hold_thread}, &previous);
  pthread_kill(threads[1], SIGTRAP);
  while (!held) usleep(100);
  ek_pool_run(note_thread, threads, 2);
  released = true;
  sigaction(SIGTRAP, &previous, NULL);
  assert_true(pthread_equal(threads[1], pthread_self()));
  assert_true(runs_are_right(1000, 5));
}

static void run_inside(void *context, int worker, int workers) {
  (void)workers;
  ((bool *)context)[worker] = runs_are_right(100, (uint64_t)worker);
}

static void a_worker_may_start_a_run(void **state) {
  (void)state;
  assert_ok(ek_pool_start(3, false));
  bool right[3] = {false};
  run_on_workers(run_inside, right, 3);
  assert_true(right[0] && right[1] && right[2]);
}

static void *call_often(void *right) {
  *(bool *)right = runs_are_right(10000, (uintptr_t)right % 4);
  return NULL;
}

static void many_threads_may_call(void **state) {
  (void)state;
  assert_ok(ek_pool_start(3, false));
  pthread_t callers[4];
  bool right[4] = {false};
  for (int i = 0; i < 4; i++) assert_int_equal(pthread_create(&callers[i], NULL, call_often, &right[i]), 0);
  for (int i = 0; i < 4; i++) pthread_join(callers[i], NULL);
  for (int i = 0; i < 4; i++) assert_true(right[i]);
}

static void works_on_both_sides_of_a_fork(void **state) {
  (void)state;
  assert_ok(ek_pool_start(3, false));
  pthread_t threads[3];
  run_on_workers(note_thread, threads, 3);
  const pid_t child = fork();
  if (child == 0) {
    const bool right = ek_pool_size() == 3 && runs_are_right(1000, 2);
    ek_pool_stop();
    _exit(right ? 0 : 1);
  }
  int status = -1;
  assert_int_equal(waitpid(child, &status, 0), child);
  assert_int_equal(status, 0);
  assert_true(runs_are_right(1000, 3));
}

static void note_signals(void *context, int worker, int workers) {
  (void)workers;
  pthread_sigmask(SIG_BLOCK, NULL, (sigset_t *)context + worker);
}

static void workers_take_only_faults(void **state) {
  (void)state;
  sigset_t before, blocked[2];
  pthread_sigmask(SIG_BLOCK, NULL, &before);
  assert_ok(ek_pool_start(2, false));
  run_on_workers(note_signals, blocked, 2);
  assert_int_equal(sigismember(&blocked[0], SIGTERM), sigismember(&before, SIGTERM));
  assert_true(sigismember(&blocked[1], SIGTERM) && sigismember(&blocked[1], SIGALRM));
  assert_false(sigismember(&blocked[1], SIGSEGV) || sigismember(&blocked[1], SIGFPE));
}

static void note_mask(void *context, int worker, int workers) {
  (void)workers;
  sched_getaffinity(0, sizeof(ek_processor_set), ((ek_processor_set *)context)[worker].sets);
}

static void binds_workers_and_not_the_caller(void **state) {
  (void)state;
  ek_topology topology;
  ek_topology_load(&topology, true);
  const ek_processor_set all = topology.mask;
  const int cores = topology.cores;
  ek_topology_free(&topology);
  if (cores < 2 || ek_usable_processors() < 2) skip();
  ek_processor_set masks[2] = {0};
  assert_ok(ek_pool_start(2, true));
  run_on_workers(note_mask, masks, 2);
  assert_memory_equal(&masks[0], &all, sizeof all);
  assert_true(CPU_COUNT_S(sizeof all, masks[1].sets) < CPU_COUNT_S(sizeof all, all.sets));
  ek_pool_stop();
  assert_ok(ek_pool_start(2, false));
  run_on_workers(note_mask, masks, 2);
  assert_memory_equal(&masks[1], &all, sizeof all);
}

static void exit_on_worker(void *context, int worker, int workers) {
  (void)context, (void)workers;
  if (worker == 1) exit(42);
}

EK_TEST_CHILD(exits_in_a_worker) {
  if (ek_pool_start(2, false) != EK_OK) return 1;
  atexit(ek_pool_stop);
  run_on_workers(exit_on_worker, NULL, 2);
  return 2;
}

static void stopping_from_a_worker_does_not_hang(void **state) {
  (void)state;
  assert_int_equal(ek_test_run_child("exits_in_a_worker", NULL).status, 42);
}

#define POOL_TEST(name) cmocka_unit_test_teardown(name, stop_pool)
static const struct CMUnitTest tests[] = {
    POOL_TEST(each_worker_runs_once),
    POOL_TEST(sizes_itself_and_refuses_nonsense),
    POOL_TEST(sleeping_threads_wake_for_their_own_workers),
    POOL_TEST(the_caller_waits_for_slow_workers),
    POOL_TEST(the_caller_takes_over_from_an_absent_worker),
    POOL_TEST(a_worker_may_start_a_run),
    POOL_TEST(many_threads_may_call),
    POOL_TEST(works_on_both_sides_of_a_fork),
    POOL_TEST(workers_take_only_faults),
    POOL_TEST(binds_workers_and_not_the_caller),
    POOL_TEST(stopping_from_a_worker_does_not_hang),
};
EK_TEST_MAIN_PLAIN(tests)
