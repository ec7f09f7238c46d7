/* The state of the library, and its two default queues. They are set before the state is, so any thread that sees the
 * library running can read them without a lock. */
#include "runtime/lifecycle.h"

#include "base/error.h"

static _Atomic enum { NEVER_STARTED, RUNNING, FINALIZED } state;
static ek_exec *default_exec, *host_exec;

void ek_mark_initialized(ek_exec *chosen, ek_exec *host) {
  default_exec = chosen;
  host_exec = host;
  state = RUNNING;
}

void ek_mark_finalized(void) { state = FINALIZED; }

bool ek_is_initialized(void) { return state == RUNNING; }

ek_status ek_require_init(const char *call) {
  if (state == RUNNING) return EK_OK;
  return ek_error_set(EK_ERROR_STATE, "%s was called %s. Call ek_init first.", call,
                      state == FINALIZED ? "after the last ek_finalize" : "before ek_init");
}

ek_exec *ek_default_exec(void) { return ek_error_raise(ek_require_init("ek_default_exec")) ? NULL : default_exec; }
ek_exec *ek_host_exec(void) { return ek_error_raise(ek_require_init("ek_host_exec")) ? NULL : host_exec; }
