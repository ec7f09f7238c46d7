/* Flushed work goes on after an error, as a GPU's does, and the first error is kept for the next wait. */
#include "fuse/window.h"

#include "base/error.h"
#include "runtime/submit.h"

#include <stdio.h>

void ek_window_keep_error(ek_window *window, ek_status status) {
  if (!status || window->status) return;
  window->status = status;
  (void)snprintf(window->message, sizeof window->message, "%s", ek_last_error());
}

void ek_window_submit(ek_window *window, const ek_command *command) {
  if (window->status && command->job) ek_job_drop_host_results(command->job);
  ek_window_keep_error(window, ek_queue_submit_now(window->exec, command));
}
