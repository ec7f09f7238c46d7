/* The timeline of EINKORN_TRACE, in the JSON form of the Trace Event Format. Any thread may call these. */
#ifndef EK_PROFILE_TRACE_H
#define EK_PROFILE_TRACE_H

#include "profile/totals.h"
#include "runtime/queue.h"

/* Creates the file, with the process id for a "%p" in its path; "" is no trace. Its times count from `origin`. The
 * error is set, not raised. */
ek_status ek_trace_open(const char *path, double origin);

/* The timeline track of a device's queue, or of the calling thread if `exec` is NULL. */
int ek_trace_track(const ek_exec *exec);

/* These do nothing unless the trace is open. */
void ek_trace_write(const ek_timing *timing);
void ek_trace_close(void);

#endif
