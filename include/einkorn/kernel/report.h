/* Device: included for ek_report_* */
/* How an item reports an error without stopping the program or the GPU. */
#ifndef EK_KERNEL_REPORT_H
#define EK_KERNEL_REPORT_H

#include <einkorn/kernel/language.h>

/* ek_report_error("density %g in cell %ld", rho, i) makes the next call that waits for the kernel's queue fail with
 * EK_ERROR_KERNEL; on a CPU queue that is the launch itself. The message names the kernel, file and line, and holds up
 * to 255 bytes of the text, which is formatted as by printf from at most 16 values. If several items report, one of
 * them is heard. The call returns, and the other items and later work run as usual. Outside a kernel it is ek_fail. */
#define ek_report_error(...) ek_report_error_(__FILE__, __LINE__, __VA_ARGS__)

#if !EK_ON_DEVICE
#include <einkorn/api.h>
EK_C_BEGIN_
EK_API void ek_report_error_(const char *file, int line, const char *format, ...)
    __attribute__((__format__(__printf__, 3, 4), __cold__));
EK_C_END_
#elif defined(__cplusplus)
#include <device/report.cuh>
#else
void ek_report_error_(const char *file, int line, const char *format, ...);
#endif

#endif
