/* The first item to report an error claims its launch's report, and later ones are ignored. The launching thread reads
 * the report after all workers have finished. */
#include "runtime/running.h"

#include "base/error.h"
#include "runtime/checker.h"

#include <einkorn/kernel/report.h>
#include <stdarg.h>
#include <stdio.h>
#include <unwind.h>

_Thread_local ek_running ek_now_running;
const ek_checker *ek_checking;

static bool is_claimed(const ek_report *report) { return atomic_load_explicit(&report->claimed, memory_order_relaxed); }

ek_status ek_report_set_error(const char *kernel, const char *file, int line, const char *text) {
  return ek_error_set(EK_ERROR_KERNEL, "%s:%d: kernel '%s' reported an error: %s", file, line, kernel, text);
}

void ek_report_error_(const char *file, int line, const char *format, ...) {
  ek_report outside_kernel = {0}, *const report = ek_now_running.job ? ek_now_running.report : &outside_kernel;
  if (is_claimed(report) || atomic_exchange_explicit(&report->claimed, true, memory_order_relaxed)) return;
  report->file = file, report->line = line;
  va_list values;
  va_start(values, format);
  if (vsnprintf(report->text, sizeof report->text, format, values) < 0) report->text[0] = '\0';
  va_end(values);
  if (report == &outside_kernel) ek_fail(EK_ERROR_KERNEL, "%s:%d: %s", file, line, report->text);
}

void ek_job_deliver(const ek_running *running, const void *total) {
  const ek_job *const job = running->job;
  if (is_claimed(running->report)) ek_job_drop_host_results(job);
  job->plan->kernel->records(EK_RECORDS_FINISH_, job->args, NULL, total, 1, job->record_size);
}

ek_status ek_report_status(const ek_report *report, const ek_job *job) {
  if (!is_claimed(report)) return EK_OK;
  return ek_report_set_error(job->plan->kernel->name, report->file, report->line, report->text);
}

__attribute__((used, visibility("hidden"))) _Unwind_Reason_Code ek_refuse_unwinding(void) {
  return _URC_FATAL_PHASE1_ERROR;
}

__attribute__((noinline)) ek_status ek_job_run(ek_job *job, const ek_exec *exec,
                                               ek_status (*run)(const ek_running *running, void *context),
                                               void *context) {
  EK_STOP_UNWINDING_HERE();
  ek_report report;
  atomic_init(&report.claimed, false);
  /* One member at a time, because a wide copy would stall on the narrow stores just before it. */
  ek_running *const now = &ek_now_running;
  const ek_running outer = {now->job, now->exec, now->report, NULL}, running = {job, exec, &report, now->turn};
  now->job = job, now->exec = exec, now->report = &report;
  if (job->globals) ek_job_swap_globals(job);
  const ek_status status = run(&running, context);
  if (job->globals) ek_job_swap_globals(job);
  now->job = outer.job, now->exec = outer.exec, now->report = outer.report;
  return status ? status : ek_report_status(&report, job);
}
