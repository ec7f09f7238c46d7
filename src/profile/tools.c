/* Starting and stopping the tools. A program that exits without ek_finalize still gets its profile and a valid trace,
 * covering the work that had been timed by then. */
#include "profile/tools.h"

#include "base/error.h"
#include "base/settings.h"
#include "profile/kokkos.h"
#include "profile/nvtx.h"
#include "profile/ranges.h"
#include "profile/summary.h"
#include "profile/survey.h"
#include "profile/trace.h"
#include "runtime/observer.h"

#include <einkorn/host/library.h>
#include <pthread.h>
#include <stdlib.h>

unsigned ek_tools;
static double started;
static bool written; /* an exit handler may call ek_finalize after at_exit has run */

static void set_tools(unsigned tools) {
  ek_tools = tools;
  ek_observing = (ek_observer){.submit = tools ? ek_tools_submit : NULL,
                               .memory = tools & EK_TOOL_KOKKOS ? ek_kokkos_memory : NULL};
}

static void write_results(void) {
  if (!(ek_tools & EK_TOOL_TIMES) || written) return;
  written = true;
  if (ek_config.profile) ek_summary_print(ek_seconds() - started);
  ek_trace_close();
}

/* This must not wait for a queue, because exit may have been called from inside a kernel. */
static void at_exit(void) {
  if (!(ek_tools & EK_TOOL_TIMES)) return;
  ek_totals_peaks();
  write_results();
}

static void in_child(void) { set_tools(0); }

static void watch_process(void) {
  (void)atexit(at_exit);
  pthread_atfork(NULL, NULL, in_child);
}

ek_status ek_tools_start(void) {
  bool kokkos = false;
  started = ek_seconds();
  written = false;
  ek_status status = ek_kokkos_load(&kokkos);
  if (!status) status = ek_trace_open(ek_config.trace, started);
  if (status) return status;
  if (kokkos) ek_kokkos_start();
  set_tools((ek_config.profile || *ek_config.trace ? EK_TOOL_TIMES : 0U) | (kokkos ? EK_TOOL_KOKKOS : 0U) |
            (ek_nvtx_attach() ? EK_TOOL_NVTX : 0U));
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  if (ek_tools) pthread_once(&once, watch_process);
  return EK_OK;
}

void ek_tools_wind_down(void) {
  ek_profile_close_ranges();
  if (ek_tools & EK_TOOL_TIMES) ek_totals_peaks();
}

void ek_tools_stop(void) {
  write_results();
  if (ek_tools & EK_TOOL_TIMES) ek_totals_clear();
  if (ek_tools & EK_TOOL_KOKKOS) ek_kokkos_stop();
  ek_surveys_clear();
  set_tools(0);
}

ek_status ek_profile_text_(char **text) {
  if (!ek_config.profile || !(ek_tools & EK_TOOL_TIMES))
    return ek_fail(EK_ERROR_STATE, "there is no profile. Start with the setting 'profile' on.");
  ek_totals_peaks();
  ek_text summary = {0};
  ek_summary_write(&summary, ek_seconds() - started);
  if (!summary.failed) {
    *text = summary.data;
    return EK_OK;
  }
  ek_text_free(&summary);
  return ek_fail(EK_ERROR_MEMORY, "there is no host memory for the profile.");
}

void ek_tools_compiled(const char *kernel, const char *origin, double began) {
  if (!(ek_tools & EK_TOOL_TIMES)) return;
  const ek_timing timing = {.row = ek_totals_row(EK_ROW_COMPILATION, NULL, kernel, origin),
                            .track = ek_trace_track(NULL),
                            .begin = began,
                            .end = ek_seconds()};
  ek_totals_add(&timing);
}
