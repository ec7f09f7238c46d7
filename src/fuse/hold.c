/* Holding a queue's commands until something waits for them. The queue's turn guards its hold, on a device too. Held
 * work takes a fixed amount of memory: a window that is full is flushed. */
#include "fuse/fuse.h"

#include "base/aligned.h"
#include "base/error.h"
#include "base/fp_mode.h"
#include "base/settings.h"
#include "fuse/host/globals.h"
#include "fuse/report.h"
#include "fuse/urgency.h"
#include "fuse/window.h"
#include "profile/ranges.h"
#include "profile/tools.h"
#include "runtime/hold.h"
#include "runtime/order.h"
#include "runtime/submit.h"

#include <einkorn/fuse.h>
#include <pthread.h>
#include <string.h>

enum {
  CLONE_BYTES = 512 << 10,
  WORTHWHILE_WINDOW = 48, /* commands, after which a window may end where its steps start again */
};

/* A thread between ek_fuse_begin and ek_fuse_end. */
typedef struct fuser {
  pthread_t thread;
  int depth;
  bool orphaned;              /* by a fork, after which a new thread may have the same pthread_t */
  bool replaying, owes_flush; /* the second if the replay has held what cannot outlast it */
  struct fuser *next;
} fuser;

typedef struct hold {
  ek_hold table;
  fuser *fusers;
  bool enabled, always, flushing;
  ek_catalogue catalogue;
  ek_window window;
  ek_fp_mode fp_mode; /* in which all of the window was launched */
  size_t clone_bytes;
  _Alignas(EK_MAX_ALIGNMENT_) char clones[CLONE_BYTES];
} hold;

static hold *hold_of(const ek_exec *exec) { return (hold *)exec->hold; }

static fuser **find_fuser(hold *self) {
  fuser **link = &self->fusers;
  while (*link && ((*link)->orphaned || !pthread_equal((*link)->thread, pthread_self()))) link = &(*link)->next;
  return link;
}

/* Advances the clock, so that the next window is held since a later moment than this one was. */
static void empty_window(hold *self) {
  self->window.count = 0, self->clone_bytes = 0, self->flushing = false;
  (void)ek_queues_now();
  atomic_store_explicit(&self->window.exec->held_since, EK_NOTHING_HELD, memory_order_release);
}

static void run_window(hold *self) {
  ek_window *const window = &self->window;
  if (!window->count || self->flushing) return;
  self->flushing = true;
  ek_exec *const exec = window->exec;
  const ek_fp_mode own = ek_fp_mode_swap(self->fp_mode);
  ek_sequence *const sequence =
      window->count > 1 ? ek_catalogue_sequence(&self->catalogue, window->effects, window->count) : NULL;
  if (sequence) {
    (exec->backend->discrete ? ek_window_run_on_device : ek_window_run_on_host)(window, sequence);
    ek_catalogue_count_flush(&self->catalogue, sequence);
  }
  for (int k = 0; k < window->count && !sequence; k++) ek_window_submit(window, &window->commands[k]);
  ek_fp_mode_swap(own);
  empty_window(self);
}

static ek_status pop_error(hold *self) {
  const ek_status status = self->window.status;
  self->window.status = EK_OK;
  return status ? ek_error_set(status, "%s", self->window.message) : EK_OK;
}

/* As on a GPU, only a call that waits returns an error that an item reported. */
static ek_status due_error(hold *self, bool waits) {
  return waits || ek_window_is_stopped(&self->window) ? pop_error(self) : EK_OK;
}

/* A long window ends just before its first command comes round again, so that a loop makes the same few windows. */
static bool ends_before(const hold *self, const ek_effects *next, size_t clone_bytes) {
  const ek_window *const window = &self->window;
  if (window->count == EK_WINDOW_LIMIT || self->clone_bytes + clone_bytes > CLONE_BYTES) return true;
  if (self->fp_mode != ek_fp_mode_get()) return true;
  if (window->count < WORTHWHILE_WINDOW) return false;
  return next == window->effects[0] ||
         (window->count >= 2 * WORTHWHILE_WINDOW && next->plan == window->effects[0]->plan);
}

static void append(hold *self, const ek_command *command, const ek_effects *effects, size_t clone_bytes) {
  ek_window *const window = &self->window;
  if (!window->count) {
    self->fp_mode = ek_fp_mode_get();
    atomic_store_explicit(&window->exec->held_since, ek_queues_present(), memory_order_release);
  }
  ek_command *const held = &window->commands[window->count];
  *held = *command;
  held->held = true;
  if (ek_tools & EK_TOOL_TIMES) held->range = ek_profile_innermost_range();
  if (clone_bytes) held->job = ek_job_clone_at(self->clones + self->clone_bytes, command->job);
  self->clone_bytes += clone_bytes;
  window->effects[window->count++] = effects;
}

/* What an urgent command's call returns. */
static ek_status outcome(hold *self, const ek_command *command) {
  return due_error(self, !command->job || command->job->returns);
}

/* For a thread that does not fuse, or a command that cannot be held. */
static ek_status submit_unheld(hold *self, const ek_command *command) {
  run_window(self);
  if (!ek_window_is_stopped(&self->window) && !(command->job && command->job->returns))
    return ek_queue_submit_now(self->window.exec, command);
  ek_window_submit(&self->window, command);
  return pop_error(self);
}

/* A host queue may find that holding its launches costs more than it gains. */
static bool is_paused(hold *self) {
  const ek_exec *const exec = self->window.exec;
  if (exec->backend->discrete || ek_config.fuse == EK_FUSE_ALL || ek_payoff_holds(&self->window.payoff)) return false;
  if (ek_config.profile) ek_report_pause(exec);
  return true;
}

static ek_status submit_alone(hold *self, const ek_command *command) {
  run_window(self);
  ek_window_submit(&self->window, command);
  return outcome(self, command);
}

/* Whether an urgent command can be the last of the window. On a CPU a clone puts its globals back after it has run, so
 * one that may write them cannot. Nor can one that is unknown, which may also call the library. */
static bool can_end_window(const hold *self, const ek_effects *effects) {
  if (!self->window.count || !ek_effects_are_known(effects)) return false;
  return self->window.exec->backend->discrete || !ek_touches_globals(effects, &effects, 1);
}

static ek_status hold_or_submit(hold *self, const ek_command *command) {
  ek_exec *const exec = self->window.exec;
  fuser *const own = *find_fuser(self);
  if (own && command->job && is_paused(self)) return submit_alone(self, command);
  if (ek_catalogue_is_full(&self->catalogue)) run_window(self), ek_catalogue_clear(&self->catalogue);
  const size_t clone_bytes = command->job ? ek_round_up(ek_job_clone_size(command->job), EK_MAX_ALIGNMENT_) : 0;
  const bool wanted = (self->always || own) && clone_bytes <= CLONE_BYTES;
  const size_t known = self->catalogue.bytes;
  const ek_effects *const effects = wanted ? ek_catalogue_effects(&self->catalogue, command) : NULL;
  if (!effects) return submit_unheld(self, command);
  if (self->catalogue.bytes > known) self->window.payoff.debt += (float)EK_ANALYSIS_TICKS;

  ek_urgency urgency = ek_urgency_of(exec, command, effects);
  if (urgency.when == EK_BY_RETURN && own && !own->replaying && command->job && command->job->exclusive)
    urgency.when = EK_MAY_WAIT;
  if (urgency.when == EK_BY_RETURN && own && own->replaying) own->owes_flush = true, urgency.when = EK_MAY_WAIT;
  if (urgency.when) ek_urgency_report(&urgency, exec, effects);
  if (urgency.when && !can_end_window(self, effects)) return submit_alone(self, command);
  if (ends_before(self, effects, clone_bytes)) run_window(self);
  if (ek_window_is_stopped(&self->window)) return pop_error(self);
  append(self, command, effects, clone_bytes);
  if (!urgency.when) return EK_OK;
  run_window(self);
  return outcome(self, command);
}

/* Takes the turn and returns true, unless the caller is part of the queue's running work. Nothing before that work is
 * still held, and other threads may be part of it too. */
static bool enter(ek_turn *turn, ek_exec *exec) {
  ek_turn_begin(turn, exec);
  if (turn->locked || !ek_now_running.job) return true;
  ek_turn_end(turn);
  return false;
}

static void flush(ek_exec *exec) {
  ek_turn turn;
  if (atomic_load_explicit(&exec->held_since, memory_order_acquire) == EK_NOTHING_HELD || !enter(&turn, exec)) return;
  run_window(hold_of(exec));
  ek_turn_end(&turn);
}

static ek_status take_error(ek_exec *exec, bool waits) {
  ek_turn turn;
  if (!enter(&turn, exec)) return EK_OK;
  const ek_status status = due_error(hold_of(exec), waits);
  ek_turn_end(&turn);
  return status;
}

static ek_status submit(ek_exec *exec, const ek_command *command) {
  if (command->unordered && !exec->backend->discrete) return ek_queue_submit_now(exec, command);
  if (ek_now_running.job) {
    flush(exec);
    return ek_queue_submit_now(exec, command);
  }
  ek_turn turn;
  ek_turn_begin(&turn, exec);
  const ek_status status = hold_or_submit(hold_of(exec), command);
  ek_turn_end(&turn);
  return status;
}

static void count_fusers(const hold *self) {
  int count = self->always;
  for (const fuser *each = self->fusers; each; each = each->next) count++;
  atomic_store_explicit(&self->window.exec->fusers, self->enabled ? count : 0, memory_order_release);
}

static void remove_fuser(fuser **link) {
  fuser *const gone = *link;
  *link = gone->next;
  free(gone);
}

/* The child has a copy of the memory, and so runs the held work for itself. What another thread was in the middle of is
 * abandoned, as its launch would be. */
static void after_fork(ek_exec *exec, bool interrupted) {
  hold *const self = hold_of(exec);
  if (exec->backend->discrete) self->enabled = false;
  if (!self->enabled || (interrupted && self->flushing)) empty_window(self);
  if (interrupted) self->catalogue = (ek_catalogue){0};
  for (fuser *each = self->fusers; each; each = each->next)
    each->orphaned |= !pthread_equal(each->thread, pthread_self());
  count_fusers(self);
}

static void close_hold(ek_exec *exec) {
  hold *const self = hold_of(exec);
  while (self->fusers) remove_fuser(&self->fusers);
  ek_catalogue_clear(&self->catalogue);
  free(self);
}

static ek_status run_out_of_memory(void) {
  return ek_error_set(EK_ERROR_MEMORY, "there is no host memory to hold launches.");
}

static ek_status open_hold(ek_exec *exec) {
  if (exec->hold) return EK_OK;
  hold *const self = ek_allocate_aligned(sizeof *self);
  if (!self) return run_out_of_memory();
  memset(self, 0, offsetof(hold, clones));
  self->table = (ek_hold){submit, flush, take_error, after_fork, close_hold};
  self->window.exec = exec;
  /* Some settings and tools want to see each launch as it is made. */
  self->enabled = ek_config.fuse && !ek_config.sync && !(ek_tools & ~(unsigned)EK_TOOL_TIMES);
  ek_queue_give_hold(exec, &self->table);
  return EK_OK;
}

static ek_status begin(ek_exec *exec, bool replay) {
  const ek_status status = open_hold(exec);
  if (status) return status;
  hold *const self = hold_of(exec);
  fuser **const link = find_fuser(self);
  if (!*link && !(*link = calloc(1, sizeof **link))) return run_out_of_memory();
  (*link)->thread = pthread_self(), (*link)->depth++, (*link)->replaying = replay;
  count_fusers(self);
  return EK_OK;
}

static ek_status end(ek_exec *exec, bool replay) {
  hold *const self = hold_of(exec);
  fuser **const link = self ? find_fuser(self) : NULL, *const own = link ? *link : NULL;
  if (!own) return ek_error_set(EK_ERROR_STATE, "ek_fuse_end has no ek_fuse_begin on this queue and this thread.");
  const bool outermost = !--own->depth && !(replay && self->always);
  if (outermost || own->owes_flush) run_window(self);
  own->replaying = own->owes_flush = false;
  if (!own->depth) remove_fuser(link);
  count_fusers(self);
  return due_error(self, outermost);
}

static ek_status begin_for_good(ek_exec *exec, bool unused) {
  (void)unused;
  const ek_status status = open_hold(exec);
  if (!status) hold_of(exec)->always = true, count_fusers(hold_of(exec));
  return status;
}

static ek_status in_turn(ek_status (*change)(ek_exec *, bool), ek_exec *exec, bool replay) {
  if (ek_now_running.job) return EK_OK; /* a kernel's own launches are never held */
  ek_turn turn;
  ek_turn_begin(&turn, exec);
  const ek_status status = change(exec, replay);
  ek_turn_end(&turn);
  return status;
}

ek_status ek_fuse_open(ek_exec *exec) { return in_turn(begin, exec, true); }
ek_status ek_fuse_close(ek_exec *exec) { return in_turn(end, exec, true); }
ek_status ek_fuse_always(ek_exec *exec) { return in_turn(begin_for_good, exec, false); }

ek_status ek_fuse_begin(ek_exec *exec) {
  const ek_status status = ek_require_exec(exec, "ek_fuse_begin");
  return ek_error_raise(status ? status : in_turn(begin, exec, false));
}

ek_status ek_fuse_end(ek_exec *exec) {
  const ek_status status = ek_require_exec(exec, "ek_fuse_end");
  return ek_error_raise(status ? status : in_turn(end, exec, false));
}
