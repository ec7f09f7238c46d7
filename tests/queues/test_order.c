/* Runs on every back end. Threads that share a CPU queue take turns, and nothing that a kernel launches can deadlock.
 */
#include "support.h"

#include <einkorn/einkorn.h>
#include <pthread.h>
#include <stdatomic.h>
#include <sys/wait.h>
#include <unistd.h>

typedef struct callback {
  void (*function)(void *context, ek_index item);
  void *context;
} callback;

EK_KERNELS_BEGIN

EK_FOR(call, (i), ek_value(uintptr_t, address)) {
#if !EK_ON_DEVICE
  const callback *const target = (const callback *)address; /* NOLINT(performance-no-int-to-ptr) */
  target->function(target->context, i);
#endif
}

/* Does not commute with itself, and gives up the processor between its read and its write. */
EK_FOR(step, (i), ek_inout(uint32_t, 1, v), ek_value(uint32_t, amount)) {
  const uint32_t old = ek_at(v, i);
#if !EK_ON_DEVICE
  if (i == 0) sched_yield();
#endif
  ek_at(v, i) = old * 3 + amount + (uint32_t)i;
}

EK_KERNELS_END

enum { COUNT = 8, ROUNDS = 300, THREADS = 3, PATIENCE_MS = 30000, LINGER_US = 30000 };

static ek_exec *queue, *other;
static ek_view(uint32_t, 1) v, w;
static ek_graph *graph;

static int set_up(void **state) {
  (void)state;
  alarm(120);
  const char *const name = ek_exec_name(ek_host_exec());
  return ek_exec_create(&queue, name) || ek_exec_create(&other, name) || ek_alloc(&v, "v", queue, COUNT) ||
         ek_alloc(&w, "w", queue, COUNT);
}

static int tear_down(void **state) {
  (void)state;
  return ek_release(v, w) || ek_exec_destroy(queue) || ek_exec_destroy(other);
}

static ek_status launch(ek_exec *exec, ek_index items, void (*function)(void *, ek_index), void *context) {
  const callback target = {function, context};
  return call(ek_range(exec, 0, items), (uintptr_t)&target);
}

static bool await(const atomic_int *counter, int value) {
  for (int waited = 0; *counter < value && waited < PATIENCE_MS; waited++) usleep(1000);
  return *counter >= value;
}

/* Each thread returns NULL if all went well. */
static void run_threads(void *(*body)(void *), int count) {
  pthread_t threads[THREADS];
  static int numbers[THREADS] = {0, 1, 2};
  void *failures[THREADS] = {0};
  for (int k = 0; k < count; k++) assert_int_equal(pthread_create(&threads[k], NULL, body, &numbers[k]), 0);
  for (int k = 0; k < count; k++) assert_int_equal(pthread_join(threads[k], &failures[k]), 0);
  for (int k = 0; k < count; k++) assert_null(failures[k]);
}

/* Holds `v` to that many repeats of the steps. */
static void assert_stepped(int repeats, int steps) {
  for (uint32_t i = 0; i < COUNT; i++) {
    uint32_t want = 0;
    for (int k = 0; k < repeats * steps; k++) want = want * 3 + (uint32_t)(1 + k % steps) + i;
    assert_int_equal(ek_at(v, i), want);
  }
}

static void *launch_steps(void *number) {
  for (int k = 0; k < ROUNDS; k++)
    if (step(ek_range(queue, 0, COUNT), v, 1)) return number;
  return NULL;
}

static void launches_lose_no_update(void **state) {
  (void)state;
  run_threads(launch_steps, THREADS);
  assert_stepped(THREADS * ROUNDS, 1);
}

static void *replay_steps(void *number) {
  for (int k = 0; k < ROUNDS; k++)
    if (ek_graph_launch(graph)) return number;
  return NULL;
}

static void replays_do_not_interleave(void **state) {
  (void)state;
  assert_ok(ek_graph_begin(queue));
  for (uint32_t amount = 1; amount <= 3; amount++) assert_ok(step(ek_range(queue, 0, COUNT), v, amount));
  assert_ok(ek_graph_end(&graph, queue));
  run_threads(replay_steps, THREADS);
  assert_stepped(THREADS * ROUNDS, 3);
  assert_ok(ek_graph_destroy(graph));
}

/* A kernel on `queue`, on a thread of its own, that lasts a while and then until it is released. */
typedef struct occupant {
  pthread_t thread;
  atomic_int begun, released, ended;
} occupant;

static void linger(void *context, ek_index item) {
  (void)item;
  occupant *const self = context;
  self->begun = 1;
  usleep(LINGER_US);
  self->ended = await(&self->released, 1);
}

static void *launch_linger(void *self) { return launch(queue, 1, linger, self) ? self : NULL; }

static void occupy(occupant *self, bool released) {
  *self = (occupant){.released = released};
  assert_int_equal(pthread_create(&self->thread, NULL, launch_linger, self), 0);
  assert_true(await(&self->begun, 1));
}

static void vacate(occupant *self) {
  self->released = 1;
  void *failure = self;
  assert_int_equal(pthread_join(self->thread, &failure), 0);
  assert_null(failure);
  assert_true(self->ended);
}

#define assert_waits(call)           \
  do {                               \
    occupant busy;                   \
    occupy(&busy, true);             \
    const ek_status status = (call); \
    const bool waited = busy.ended;  \
    vacate(&busy);                   \
    assert_ok(status);               \
    assert_true(waited);             \
  } while (0)

static void step_on(void *exec, ek_index item) {
  (void)item;
  (void)step(ek_range(exec, 0, COUNT), v, 1);
}

static void fence(void *exec, ek_index item) {
  (void)item;
  (void)ek_fence(exec);
}

static void every_call_waits_for_another_threads_kernel(void **state) {
  (void)state;
  uint32_t element = 0;
  assert_waits(ek_fence(queue));
  assert_waits(ek_fence_all());
  assert_waits(ek_wait_for(other, queue));
  assert_waits(ek_wait_for(ek_default_exec(), queue));
  assert_waits(ek_copy_on(queue, w, v));
  assert_waits(ek_fill_on(queue, w, 0));
  assert_waits(ek_fill_on(queue, w, 5));
  assert_waits(ek_get_on(queue, &element, v, 1));
  assert_waits(ek_copy(w, v));
  assert_waits(launch(other, 1, step_on, queue));
  assert_waits(launch(other, 1, fence, queue));
  assert_waits(ek_exec_destroy(queue));
  queue = NULL;
}

static atomic_int stop_launching, launches_made;

static void nap(void *context, ek_index item) {
  (void)context, (void)item;
  launches_made++;
  usleep(2000);
}

static void *launch_without_pause(void *unused) {
  while (!stop_launching && !launch(queue, 1, nap, NULL)) {
  }
  return unused;
}

/* A lock that always let the running thread go first would hardly ever be got promptly here. */
static void a_busy_thread_does_not_keep_others_out(void **state) {
  (void)state;
  pthread_t thread;
  assert_int_equal(pthread_create(&thread, NULL, launch_without_pause, NULL), 0);
  int prompt = 0;
  for (int k = 0; k < 50; k++) {
    assert_true(await(&launches_made, launches_made + 1));
    const int before = launches_made;
    assert_ok(step(ek_range(queue, 0, COUNT), v, 1));
    prompt += launches_made - before <= 4;
  }
  stop_launching = 1;
  assert_int_equal(pthread_join(thread, NULL), 0);
  assert_stepped(50, 1);
  assert_true(prompt >= 25);
}

static void other_queues_and_allocation_do_not_wait(void **state) {
  (void)state;
  occupant busy;
  occupy(&busy, false);
  ek_view(double, 1) fresh;
  assert_ok(step(ek_range(other, 0, COUNT), v, 1));
  assert_ok(ek_fence(other));
  assert_ok(ek_alloc(&fresh, "fresh", queue, 1000));
  assert_ok(ek_release(fresh));
  vacate(&busy);
  assert_stepped(1, 1);
}

static atomic_int leaves, arrived, failures;

static void count_leaf(void *context, ek_index item) {
  (void)context, (void)item;
  leaves++;
}

/* Sleeps so that the pool's own threads get items too. */
static void nest(void *context, ek_index item) {
  (void)item;
  const int depth = *(const int *)context;
  usleep(200);
  failures += ek_fence(queue) != EK_OK;
  failures += launch(depth % 2 ? other : queue, 3, depth ? nest : count_leaf, &(int){depth - 1}) != EK_OK;
}

static void kernels_launch_on_the_queues_that_they_are_in(void **state) {
  (void)state;
  leaves = failures = 0;
  assert_ok(launch(queue, 6, nest, &(int){2}));
  assert_int_equal(failures, 0);
  assert_int_equal(leaves, 6 * 3 * 3 * 3);
}

static ek_exec *ring[THREADS];
static int ring_size;

static void launch_on_next(void *number, ek_index item) {
  if (item == 0) arrived++;
  failures += !await(&arrived, ring_size);
  failures += launch(ring[(*(const int *)number + 1) % ring_size], 2, count_leaf, NULL) != EK_OK;
}

static void *join_ring(void *number) { return launch(ring[*(int *)number], 3, launch_on_next, number) ? number : NULL; }

static void a_cycle_of_nested_launches_ends(void **state) {
  (void)state;
  ring[0] = queue, ring[1] = other, ring[2] = ek_host_exec();
  for (int round = 0; round < 20; round++) {
    ring_size = 2 + round % 2;
    leaves = arrived = failures = 0;
    run_threads(join_ring, ring_size);
    assert_int_equal(failures, 0);
    assert_int_equal(leaves, ring_size * 3 * 2);
  }
}

static void the_child_of_a_fork_finds_the_queue_free(void **state) {
  (void)state;
  assert_ok(step(ek_range(queue, 0, COUNT), v, 1));
  occupant busy;
  occupy(&busy, false);
  const pid_t child = fork();
  if (!child) {
    alarm(20);
    _exit(step(ek_range(queue, 0, COUNT), v, 1) || ek_fence(queue) || ek_at(v, 1) != 8);
  }
  int status = -1;
  assert_int_equal(waitpid(child, &status, 0), child);
  vacate(&busy);
  assert_int_equal(status, 0);
}

static void destroy_own_queue(void *status, ek_index item) {
  (void)item;
  *(ek_status *)status = ek_exec_destroy(queue);
}

static void a_kernel_cannot_destroy_its_own_queue(void **state) {
  (void)state;
  ek_status status = EK_OK;
  assert_ok(launch(queue, 1, destroy_own_queue, &status));
  assert_int_equal(status, EK_ERROR_STATE);
  assert_ok(ek_fence(queue));
}

#define WITH_QUEUES(test) cmocka_unit_test_setup_teardown(test, set_up, tear_down)
static const struct CMUnitTest tests[] = {
    WITH_QUEUES(launches_lose_no_update),
    WITH_QUEUES(replays_do_not_interleave),
    WITH_QUEUES(every_call_waits_for_another_threads_kernel),
    WITH_QUEUES(a_busy_thread_does_not_keep_others_out),
    WITH_QUEUES(other_queues_and_allocation_do_not_wait),
    WITH_QUEUES(kernels_launch_on_the_queues_that_they_are_in),
    WITH_QUEUES(a_cycle_of_nested_launches_ends),
    WITH_QUEUES(the_child_of_a_fork_finds_the_queue_free),
    WITH_QUEUES(a_kernel_cannot_destroy_its_own_queue),
};
EK_TEST_MAIN(tests)
