/* Running a kernel's body on the CPU, for the host back ends and sim: what the thread knows meanwhile, and the errors
 * that items report with ek_report_error. */
#ifndef EK_RUNTIME_RUNNING_H
#define EK_RUNTIME_RUNNING_H

#include "runtime/job.h"
#include "runtime/queue.h"

/* What a thread is in the middle of; all NULL outside the library. A worker takes on the value that its launch had. */
typedef struct ek_running {
  const ek_job *job; /* whose body this thread is running */
  const ek_exec *exec;
  struct ek_report *report;   /* where that job's items report an error */
  const struct ek_turn *turn; /* see order.h */
} ek_running;
extern _Thread_local ek_running ek_now_running;

/* Calls `run`, which calls the job's kernel, with ek_now_running set and a clone's globals in place. Returns the error
 * of `run`, or else EK_ERROR_KERNEL if an item reported one. A C++ exception cannot pass through this call, and ends in
 * std::terminate. */
ek_status ek_job_run(ek_job *job, const ek_exec *exec, ek_status (*run)(const ek_running *running, void *context),
                     void *context);

/* Writes the running job's results from its final accumulator. Once an item has reported an error the call will fail,
 * so host variables are left unchanged. */
void ek_job_deliver(const ek_running *running, const void *total);

/* The room for an item's text, on every back end. */
enum { EK_REPORT_TEXT_SIZE = 256 };

/* Where one job's items report an error. Only `claimed` needs a first value. */
typedef struct ek_report {
  atomic_bool claimed;
  int line;
  const char *file;
  char text[EK_REPORT_TEXT_SIZE];
} ek_report;

/* After the job has run: EK_OK, or else the error that an item reported, which it sets. */
ek_status ek_report_status(const ek_report *report, const ek_job *job);

/* Sets the error for an item's report, and returns EK_ERROR_KERNEL. */
ek_status ek_report_set_error(const char *kernel, const char *file, int line, const char *text);

/* For a function that is never inlined. An exception that unwound through a launch would leave the queue locked, and
 * workers using a dead stack frame. The unwinder asks each frame's personality routine whether it may pass, and this
 * one refuses, which is all that noexcept does in C++. Unlike noexcept on the kernel, it also covers a kernel in C that
 * calls C++, and programs already built. Where the compiler writes no unwind tables, nothing can unwind in any case. */
#if defined(__GCC_HAVE_DWARF2_CFI_ASM) || (defined(__clang__) && __clang_major__ < 13)
#define EK_STOP_UNWINDING_HERE() __asm__ volatile(".cfi_personality 0x1b, ek_refuse_unwinding") /* PC-relative */
#else
#define EK_STOP_UNWINDING_HERE() ((void)0)
#endif

#endif
