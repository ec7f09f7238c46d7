/* The profiling tools: the summary, the trace, NVTX and Kokkos Tools. They hook in through runtime/observer.h, so the
 * code that they observe does not depend on them. Errors are set, not raised. */
#ifndef EK_PROFILE_TOOLS_H
#define EK_PROFILE_TOOLS_H

#include "runtime/backend.h"

enum {
  EK_TOOL_TIMES = 1, /* the profile or the trace */
  EK_TOOL_KOKKOS = 2,
  EK_TOOL_NVTX = 4,
};

/* The tools that are active. Constant from ek_init to ek_finalize, and 0 in the child of a fork. */
extern unsigned ek_tools __attribute__((visibility("hidden")));

/* The last step of ek_init. */
ek_status ek_tools_start(void);

/* ek_finalize calls the first once the queues are idle, while memory statistics can still be read. It calls the second
 * after the queues have closed and delivered their last timings. */
void ek_tools_wind_down(void);
void ek_tools_stop(void);

/* Submits the command to the back end, and reports it to the active tools. */
ek_status ek_tools_submit(ek_exec *exec, const ek_command *command);

/* Records that a kernel's device code was just compiled or loaded, as `origin` says. `began` is from ek_seconds. */
void ek_tools_compiled(const char *kernel, const char *origin, double began);

#endif
