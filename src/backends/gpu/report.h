/* The host's side of ek_report_error on a GPU; device/report.cuh is the other. */
#ifndef EK_BACKENDS_GPU_REPORT_H
#define EK_BACKENDS_GPU_REPORT_H

#include "backends/gpu/device/protocol.cuh"

#include <einkorn/kernel/status.h>

static inline bool ek_report_is_waiting(const ek_report_box_ *box) {
  return __atomic_load_n(&box->written, __ATOMIC_RELAXED);
}

/* If the box holds a report, sets its error, frees the box for the next, and returns EK_ERROR_KERNEL. Any thread may
 * call it, and only one gets the report. */
ek_status ek_report_take(ek_report_box_ *box);

#endif
