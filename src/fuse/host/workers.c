/* The workers of one fork. Each runs the trapezoids of its own bands, steals any spare ones that others have not
 * reached, and then runs the seam above each of its bands.
 *
 * A task is claimed before it runs. A worker that needs a task which nobody has claimed soon runs that itself. So it
 * waits only for tasks that are running, never for a worker that has not begun, and one worker alone can finish. */
#include "fuse/host/workers.h"

#include "base/sanitizers.h"
#include "base/waiting.h"

enum {
  PATIENCE = 128,         /* polls before a worker takes another's task: a few microseconds */
  TSAN_PATIENCE = 100000, /* TSan sees a race only between two threads */
  MOST_VICTIMS = 16,
  YIELD_NS = 50000,
  SPIN_NS = 1000000,
  NAP_NS = 50000,
};

/* All workers read it throughout, so it shares no cache line with the rest of the caller's stack. */
typedef struct run {
  _Alignas(64) ek_host_flush flush;
  const ek_exec *exec;
  const struct ek_turn *turn;
  ek_host_run groups;
} run;

typedef struct worker {
  const ek_host_flush *flush;
  const ek_host_group *group;
  ek_host_band *bands;
  uint64_t claimed, done; /* the states of this group's tasks; any less means that a task has not begun */
  int end;                /* of the bands that it may go on into */
  int patience;
} worker;

static bool claim(const worker *self, _Atomic uint64_t *task) {
  uint64_t state = atomic_load_explicit(task, memory_order_relaxed);
  return state < self->claimed && atomic_compare_exchange_strong(task, &state, self->claimed);
}

static void finish(const worker *self, _Atomic uint64_t *task) {
  ek_happens_before(task);
  atomic_store_explicit(task, self->done, memory_order_release);
}

/* Returns false when the task is done, or true when this worker has claimed it. */
static bool await_or_claim(worker *self, _Atomic uint64_t *task) {
  _Atomic uint32_t never_changes = 0;
  ek_spin spin = {.limit_ns = SPIN_NS, .yield_ns = YIELD_NS};
  for (int polls = 0; atomic_load_explicit(task, memory_order_acquire) < self->done; polls += polls < self->patience) {
    if (polls >= self->patience && claim(self, task)) {
      self->patience = 0; /* if one thread is late, others probably are */
      return true;
    }
    if (!ek_spin_again(&spin)) ek_futex_wait_for(&never_changes, 0, NAP_NS);
  }
  ek_happens_after(task);
  return false;
}

static bool claim_next(void *context, int piece) {
  const worker *const self = context;
  return piece / 2 < self->end && claim(self, &self->bands[piece / 2].trapezoid);
}

/* Runs a trapezoid that it has claimed, and then any that it can claim before `end`, in one sweep. The seams between
 * them are part of that sweep. Nobody else can have claimed those, as the trapezoids were not done. */
static void run_trapezoids(worker *self, int first, int end) {
  self->end = end;
  const int last =
      ek_host_sweep(self->flush, self->group, 2 * first + 1, first + 1 < end ? claim_next : NULL, self) / 2;
  for (int band = first; band < last; band++) finish(self, &self->bands[band].seam);
  for (int band = first; band <= last; band++) finish(self, &self->bands[band].trapezoid);
}

static void need_trapezoid(worker *self, int band) {
  if (await_or_claim(self, &self->bands[band].trapezoid)) run_trapezoids(self, band, band + 1);
}

/* The seam above the last band is the rim. A worker does not wait for its own seam if another has taken it. */
static void need_seam(worker *self, int band, bool own) {
  const ek_host_group *const group = self->group;
  const bool is_rim = band + 1 == group->bands;
  if (!(is_rim ? group->rim : group->seams)) return;
  need_trapezoid(self, band);
  need_trapezoid(self, is_rim ? 0 : band + 1);
  _Atomic uint64_t *const task = &self->bands[band].seam;
  if (!(own ? claim(self, task) : await_or_claim(self, task))) return;
  if (is_rim)
    ek_host_sweep_rim(self->flush, group);
  else
    ek_host_sweep(self->flush, group, 2 * band + 2, NULL, NULL);
  finish(self, task);
}

static int first_band(const worker *self, int number, int workers) {
  return (int)ek_part_begin(self->group->bands, number, workers);
}

/* A thief starts from the far end of each victim's bands, which leaves the victim's sweep in one piece. */
static void steal(worker *self, int number, int workers) {
  for (int distance = 1; distance < ek_min_index(workers, MOST_VICTIMS); distance++) {
    const int victim = (number + distance) % workers, first = first_band(self, victim, workers);
    for (int band = first_band(self, victim + 1, workers) - 1; band > first; band--)
      if (claim(self, &self->bands[band].trapezoid)) run_trapezoids(self, band, band + 1);
  }
}

static void run_group(worker *self, int number, int workers) {
  const int first = first_band(self, number, workers), end = first_band(self, number + 1, workers);
  for (int band = first; band < end; band++)
    if (claim(self, &self->bands[band].trapezoid)) run_trapezoids(self, band, end);
  if (self->group->bands > workers && !ek_under_tsan()) steal(self, number, workers);
  for (int band = first; band < end; band++) need_seam(self, band, true);
}

static void await_group(worker *self) {
  for (int band = 0; band < self->group->bands; band++) need_trapezoid(self, band);
  for (int band = 0; band < self->group->bands; band++) need_seam(self, band, false);
}

static void run_worker(void *context, int number, int workers) {
  const run *const shared = context;
  const ek_host_schedule *const schedule = &shared->flush.schedule;
  const ek_running outer = ek_now_running;
  ek_now_running = (ek_running){.exec = shared->exec, .turn = shared->turn};
  worker self = {.flush = &shared->flush, .bands = schedule->bands};
  for (int k = shared->groups.first; k < shared->groups.end; k++) {
    self.group = &schedule->groups[k];
    self.claimed = 2 * (schedule->groups_run + (uint64_t)k) + 1, self.done = self.claimed + 1;
    self.patience = ek_under_tsan() ? TSAN_PATIENCE : PATIENCE;
    run_group(&self, number, workers);
    if (k + 1 < shared->groups.end) await_group(&self);
  }
  ek_now_running = outer;
}

void ek_host_run_groups(const ek_host_flush *flush, const ek_exec *exec, ek_host_run groups, int workers) {
  run shared = {*flush, exec, ek_now_running.turn, groups};
  exec->backend->parallel(run_worker, &shared, workers);
}
