/* The thread pool. A run costs one cache line out and one back for each thread.
 *
 * The caller publishes the run as a new epoch, on a line that all pool threads poll, and is itself worker 0. Thread k
 * claims worker k on a line that is already in its own cache, and marks it done on another. If a thread is late, the
 * caller claims and runs that worker, so a run never waits for the system to schedule a thread. */
#include "backends/threads/pool.h"

#include "backends/host/host.h"
#include "backends/threads/topology.h"
#include "base/error.h"
#include "base/fp_mode.h"
#include "base/sanitizers.h"
#include "base/waiting.h"

#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>

enum {
  LINE = 128,        /* two cache lines, because processors fetch them in pairs */
  WORKER_BITS = 16,  /* an epoch is the run's number above its count of workers, so epochs only grow */
  PATIENCE = 128,    /* polls for the end of a run before the caller takes over: a few microseconds */
  SPIN_NS = 1000000, /* spinning before sleep */
  CROWDED_NS = 4000, /* the same with more threads than processors */
  YIELD_NS = 50000,  /* an idle thread offers its processor to other programs this often */
  MAX_THREADS = (1 << WORKER_BITS) - 1
};
#define STOP UINT64_MAX
#define CLOSED UINTPTR_MAX

/* One for each thread. */
typedef struct slot {
  _Alignas(LINE) _Atomic uint64_t claimed; /* the latest epoch in which its worker has begun */
  pthread_t thread;
  _Alignas(LINE) _Atomic uint64_t done; /* and ended */
} slot;

static struct {
  /* Written by start and stop. Slot 0 is the caller's, and unused. */
  _Alignas(LINE) slot *slots;
  _Atomic int size;
  int running; /* slots below this have a thread in this process */
  int64_t spin_ns;

  /* The caller's own. */
  _Alignas(LINE) _Atomic uintptr_t holder; /* 0, the thread in a run, or CLOSED while the pool has no threads */
  uint64_t runs;
  bool workers_late; /* some were in the last run, so probably in this one */

  /* Polled by the pool's threads. The rest is constant for whoever has claimed a worker of that epoch. */
  _Alignas(LINE) _Atomic uint64_t epoch;
  ek_worker_fn work;
  void *context;
  ek_fp_mode fp_mode;

  /* Written only on the way to sleep and back. The last two are futexes. */
  _Alignas(LINE) _Atomic uint32_t sleepers; /* a bit for each group in which a thread may be asleep */
  _Atomic uint32_t wakes;   /* threads sleep on this counter, as a bit of `sleepers` can return to its old value */
  _Atomic uint32_t awaited; /* the worker that the caller sleeps on, or 0 */
} pool = {.size = 1, .holder = CLOSED};

static int workers_of(uint64_t epoch) { return (int)(epoch & MAX_THREADS); }

/* Threads sleep in groups of 1, 2, 4, ..., so that a narrow run leaves most of a wide pool asleep. */
static uint32_t group_of(int worker) { return UINT32_C(1) << (31 - __builtin_clz((unsigned)worker)); }

static bool claim(slot *place, uint64_t epoch) {
  uint64_t last = atomic_load_explicit(&place->claimed, memory_order_relaxed);
  return last < epoch && atomic_compare_exchange_strong(&place->claimed, &last, epoch);
}

static bool is_for(uint64_t epoch, uint64_t seen, int worker) { return epoch != seen && worker < workers_of(epoch); }

/* Spins, and then sleeps, until there is an epoch after `seen` that includes this worker. */
static uint64_t await_epoch(uint64_t seen, int worker) {
  const uint32_t group = group_of(worker);
  ek_spin spin = {.limit_ns = pool.spin_ns, .yield_ns = YIELD_NS};
  for (;;) {
    const uint64_t epoch = atomic_load_explicit(&pool.epoch, memory_order_acquire);
    if (is_for(epoch, seen, worker)) return epoch;
    if (ek_spin_again(&spin)) continue;
    /* Either this sees the next epoch, or its caller sees this bit. */
    const uint32_t wakes = atomic_load(&pool.wakes);
    atomic_fetch_or(&pool.sleepers, group);
    if (!is_for(atomic_load(&pool.epoch), seen, worker)) ek_futex_wait(&pool.wakes, wakes, group);
  }
}

static void *serve(void *argument) {
  slot *const mine = argument;
  const int worker = (int)(mine - pool.slots);
  for (uint64_t epoch = await_epoch(0, worker); epoch != STOP; epoch = await_epoch(epoch, worker)) {
    if (!claim(mine, epoch)) continue;
    ek_happens_after(&pool.epoch);
    ek_fp_mode_swap(pool.fp_mode);
    pool.work(pool.context, worker, workers_of(epoch));
    ek_happens_before(&pool.awaited);
    atomic_store(&mine->done, epoch);
    if (atomic_load(&pool.awaited) == (uint32_t)worker && atomic_exchange(&pool.awaited, 0))
      ek_futex_wake(&pool.awaited, UINT32_MAX);
  }
  return NULL;
}

/* Publishes the epoch, and returns whether a thread had to be woken. */
static bool post(uint64_t epoch) {
  const uint32_t groups = 2 * group_of(workers_of(epoch) - 1) - 1;
  atomic_store(&pool.epoch, epoch);
  if (!(atomic_load(&pool.sleepers) & groups)) return false;
  atomic_fetch_and(&pool.sleepers, ~groups);
  atomic_fetch_add(&pool.wakes, 1);
  ek_futex_wake(&pool.wakes, groups);
  return true;
}

/* No branch depends on a load, so the cache misses overlap. */
static bool all_done(uint64_t epoch) {
  const slot *const slots = pool.slots;
  uint64_t differences = 0;
  for (int worker = 1; worker < workers_of(epoch); worker++)
    differences |= atomic_load_explicit(&slots[worker].done, memory_order_acquire) ^ epoch;
  return differences == 0;
}

/* Runs the workers that no thread has begun, and returns whether there were any. */
static bool take_over(ek_worker_fn work, void *context, uint64_t epoch) {
  bool any = false;
  for (int worker = workers_of(epoch) - 1; worker > 0; worker--) {
    slot *const place = &pool.slots[worker];
    if (atomic_load_explicit(&place->done, memory_order_relaxed) == epoch || !claim(place, epoch)) continue;
    work(context, worker, workers_of(epoch));
    atomic_store_explicit(&place->done, epoch, memory_order_relaxed);
    any = true;
  }
  return any;
}

static void sleep_until_done(uint64_t epoch) {
  for (int worker = 1; worker < workers_of(epoch); worker++)
    for (;;) {
      atomic_store(&pool.awaited, (uint32_t)worker);
      if (atomic_load(&pool.slots[worker].done) == epoch) break;
      ek_futex_wait(&pool.awaited, (uint32_t)worker, UINT32_MAX);
    }
  atomic_store(&pool.awaited, 0);
}

static void run_together(ek_worker_fn work, void *context, int workers) {
  const uint64_t epoch = ++pool.runs << WORKER_BITS | (uint64_t)workers;
  pool.work = work;
  pool.context = context;
  pool.fp_mode = ek_fp_mode_get();
  ek_happens_before(&pool.epoch);
  const bool late = post(epoch) || pool.workers_late;
  work(context, 0, workers);

  for (int looks = late ? 0 : PATIENCE; looks > 0; looks--) {
    if (all_done(epoch)) return;
    ek_spin_pause();
  }
  /* TSan sees a race only between two threads, so under it each worker is left to its own. */
  pool.workers_late = !ek_under_tsan() && take_over(work, context, epoch);
  ek_spin spin = {.limit_ns = pool.spin_ns};
  while (!all_done(epoch))
    if (!ek_spin_again(&spin)) sleep_until_done(epoch);
}

static bool try_hold(void) {
  uintptr_t nobody = 0;
  return atomic_load_explicit(&pool.holder, memory_order_relaxed) == nobody &&
         atomic_compare_exchange_strong(&pool.holder, &nobody, (uintptr_t)pthread_self());
}

void ek_pool_run(ek_worker_fn work, void *context, int workers) {
  if (workers > 1 && workers <= ek_pool_size() && try_hold()) {
    run_together(work, context, workers);
    ek_happens_after(&pool.awaited);
    atomic_store_explicit(&pool.holder, 0, memory_order_release);
  } else {
    for (int worker = 0; worker < workers; worker++) work(context, worker, workers);
  }
}

int ek_pool_size(void) { return atomic_load_explicit(&pool.size, memory_order_relaxed); }

/* The child of a fork has no pool threads, and does every run alone. */
static void forget_workers(void) {
  pool.running = 0;
  pool.holder = CLOSED;
}

__attribute__((constructor)) static void guard_fork(void) { pthread_atfork(NULL, NULL, forget_workers); }

/* Returns 0 or an error number. The threads start with the program's signals blocked, so its handlers never run on
 * them; a fault belongs to the thread that made it. */
static int create_workers(int threads) {
  static const int faults[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP, SIGSYS, SIGABRT};
  sigset_t blocked, previous;
  sigfillset(&blocked);
  for (size_t i = 0; i < sizeof faults / sizeof *faults; i++) sigdelset(&blocked, faults[i]);
  pthread_attr_t attributes;
  int error = pthread_getattr_default_np(&attributes);
  pool.running = 1;
  if (error) return error;
  ek_host_raise_stack_size(&attributes);
  pthread_sigmask(SIG_SETMASK, &blocked, &previous);
  for (; pool.running < threads; pool.running++) {
    slot *const place = &pool.slots[pool.running];
    error = pthread_create(&place->thread, &attributes, serve, place);
    if (error) break;
    pthread_setname_np(place->thread, "einkorn-worker");
  }
  pthread_sigmask(SIG_SETMASK, &previous, NULL);
  pthread_attr_destroy(&attributes);
  return error;
}

/* Placement is only for speed, so a refusal is no error. */
static void place_workers(bool bind) {
  ek_topology topology;
  ek_topology_load(&topology, bind);
  for (int worker = 1; worker < pool.running; worker++) {
    ek_processor_set place;
    ek_topology_place(&place, &topology, worker, pool.running);
    pthread_setaffinity_np(pool.slots[worker].thread, sizeof place, place.sets);
  }
  ek_topology_free(&topology);
}

static void dismiss_workers(void) {
  post(STOP);
  for (int worker = 1; worker < pool.running; worker++) pthread_join(pool.slots[worker].thread, NULL);
  free(pool.slots);
  pool.slots = NULL;
  pool.running = 0;
  pool.size = 1;
}

ek_status ek_pool_start(int threads, bool bind) {
  if (threads < 0 || threads > MAX_THREADS)
    return ek_error_set(EK_ERROR_ARGUMENT,
                        "a pool cannot have %d threads. Ask for 1 to %d, or 0 for one on each processor.", threads,
                        MAX_THREADS);
  if (pool.slots) return ek_error_set(EK_ERROR_STATE, "the worker pool is already running.");
  const int usable = ek_usable_processors();
  if (threads == 0) threads = usable;
  if (threads == 1) return EK_OK;

  const size_t bytes = (size_t)threads * sizeof(slot);
  pool.slots = aligned_alloc(LINE, bytes);
  if (!pool.slots) return ek_error_set(EK_ERROR_MEMORY, "there is no host memory left for %d threads.", threads);
  memset(pool.slots, 0, bytes);
  pool.spin_ns = threads > usable ? CROWDED_NS : SPIN_NS;
  pool.epoch = 0;
  pool.awaited = 0;
  const int error = create_workers(threads);
  if (error) {
    const int started = pool.running;
    dismiss_workers();
    return ek_error_set(EK_ERROR_UNAVAILABLE,
                        "only %d of %d threads could start (%s). Ask for fewer with "
                        "--einkorn-threads.",
                        started, threads, strerror(error));
  }
  place_workers(bind && threads <= usable);
  pool.size = threads;
  pool.holder = 0;
  return EK_OK;
}

static bool inside_run(void) {
  for (int worker = 1; worker < pool.running; worker++)
    if (pthread_equal(pool.slots[worker].thread, pthread_self())) return true;
  return pool.holder == (uintptr_t)pthread_self();
}

void ek_pool_stop(void) {
  if (inside_run()) return; /* a worker has called exit, and its run will never end */
  while (pool.running && !try_hold()) sched_yield();
  pool.holder = CLOSED;
  dismiss_workers();
}
