/* Running a window in the order of its launches. */
#include "fuse/window.h"

void ek_window_run_on_host(ek_window *window, ek_sequence *sequence) {
  (void)sequence;
  for (int k = 0; k < window->count; k++) ek_window_submit(window, &window->commands[k]);
}
