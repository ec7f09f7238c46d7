/* Flushed work goes on after an item reports an error, as a GPU's does, and the first is kept for the next wait. Any
 * other error replaces that, and stops the work behind it, which would build on what was never done. */
#include "fuse/window.h"

#include "base/error.h"
#include "runtime/submit.h"

#include <stdio.h>

void ek_window_keep_error(ek_window *window, ek_status status) {
  if (!status || status == window->status || ek_window_is_stopped(window)) return;
  window->status = status;
  (void)snprintf(window->message, sizeof window->message, "%s", ek_last_error());
}

void ek_window_submit(ek_window *window, const ek_command *command) {
  if (ek_window_is_stopped(window)) {
    if (command->timer) command->timer->done(command->timer, 0, 0);
    return;
  }
  if (window->status && command->job) ek_job_drop_host_results(command->job);
  ek_window_keep_error(window, ek_queue_submit_now(window->exec, command));
}
