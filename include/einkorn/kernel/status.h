/* What a fallible call returns. The numbers never change. */
#ifndef EK_KERNEL_STATUS_H
#define EK_KERNEL_STATUS_H

#include <einkorn/kernel/language.h>

typedef enum ek_status {
  EK_STATUS_IS_SIGNED_ = -1, /* never returned; it lets main return a status with no cast */
  EK_OK = 0,
  EK_ERROR_ARGUMENT = 1,     /* a value, shape or type that the call cannot take */
  EK_ERROR_STATE = 2,        /* not now: before ek_init, after fork, inside a kernel, while recording */
  EK_ERROR_MEMORY = 3,       /* a space is full */
  EK_ERROR_STALE = 4,        /* a view whose memory was released */
  EK_ERROR_SPACE = 5,        /* memory that the processor cannot reach */
  EK_ERROR_UNAVAILABLE = 6,  /* a back end, device or library that cannot start */
  EK_ERROR_COMPILE = 7,      /* a kernel outside the portable subset */
  EK_ERROR_DEVICE = 8,       /* a fault in queued work, or a failure in the driver */
  EK_ERROR_IO = 9,           /* a file that cannot be read or written */
  EK_ERROR_FORMAT = 10,      /* a file whose contents are wrong */
  EK_ERROR_BOUNDS = 11,      /* an index or a slice outside its view */
  EK_ERROR_CONFLICT = 12,    /* two versions of the same data, neither of which may be dropped */
  EK_ERROR_KERNEL = 13,      /* an item called ek_report_error */
  EK_ERROR_CONVERGENCE = 14, /* a solver did not reach its tolerance */
  EK_STATUS_WIDTH_ = EK_AS_WIDE_AS_INT_
} ek_status;

#endif
