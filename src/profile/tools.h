/* The profilers. They watch through queue/observer.h, so nothing that they watch imports them. Errors are set, not
 * raised. */
#ifndef EK_PROFILE_TOOLS_H
#define EK_PROFILE_TOOLS_H

#include "runtime/backend.h"

enum {
  EK_TOOL_TIMES = 1, /* the profile or the trace */
  EK_TOOL_KOKKOS = 2,
  EK_TOOL_NVTX = 4,
};

/* The tools that are listening. Constant from ek_init to ek_finalize, and 0 in the child of a fork. */
extern unsigned ek_tools __attribute__((visibility("hidden")));

/* The last step of ek_init. */
ek_status ek_tools_start(void);

/* For ek_finalize: the first once the queues are idle and before memory stops, the second once they have closed. */
void ek_tools_wind_down(void);
void ek_tools_stop(void);

/* Hands the command to the back end, with the tools watching. */
ek_status ek_tools_submit(ek_exec *exec, const ek_command *command);

/* A kernel's device code has just been compiled or found on disk, which started at ek_seconds() of `began`. */
void ek_tools_compiled(const char *kernel, bool from_cache, double began);

#endif
