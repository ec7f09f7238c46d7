/* A window: the commands that a queue has held, on their way to its back end. A planner submits each exactly once, in
 * any order and grouping that gives the bits of running them one by one. The caller holds the queue's turn. */
#ifndef EK_FUSE_WINDOW_H
#define EK_FUSE_WINDOW_H

#include "fuse/catalogue.h"
#include "fuse/host/payoff.h"

enum { EK_WINDOW_LIMIT = 256 };

typedef struct ek_window {
  ek_exec *exec;
  int count;
  /* Each job is a clone. Only the last may have results in host variables. */
  ek_command commands[EK_WINDOW_LIMIT];
  const ek_effects *effects[EK_WINDOW_LIMIT];

  ek_payoff payoff; /* of a host queue */
  ek_status status; /* the first error in flushed work that no call has returned yet */
  char message[1024];
} ek_window;

/* Whether a command has failed to run, so that no later one may. */
static inline bool ek_window_is_stopped(const ek_window *window) {
  return window->status && window->status != EK_ERROR_KERNEL;
}

/* Notes an error that has just been set, unless there is an earlier one that is as grave. */
void ek_window_keep_error(ek_window *window, ek_status status);

/* Gives one command to the back end. After an error, host variables are left unchanged, as the call will fail. */
void ek_window_submit(ek_window *window, const ek_command *command);

/* The planners, for a window of two commands or more. */
void ek_window_run_on_host(ek_window *window, ek_sequence *sequence);
void ek_window_run_on_device(ek_window *window, ek_sequence *sequence);

#endif
