/* What the library keeps about a kernel that has been listed or found by name. */
#ifndef EK_LAUNCH_DESCRIBED_H
#define EK_LAUNCH_DESCRIBED_H

#include "runtime/job.h"

#include <einkorn/any_kernel.h>

enum { EK_REMEMBERED_BOUNDS = 16 };

/* Where a parameter lies in the kernel's argument struct. */
typedef struct ek_slot_in_args {
  size_t offset, size;
} ek_slot_in_args;

/* One allocation, which the listing owns. Users hold the address of its first member. */
typedef struct ek_described {
  ek_any_kernel shown;
  ek_listing_ *listing;
  const ek_slot_in_args *slots;
  _Atomic uint64_t within_bounds[EK_REMEMBERED_BOUNDS]; /* digests of launches that passed ek_check_bounds */
} ek_described;

/* Refuses a job, whose range is still in the order of the kernel's indices, if some item is certain to index past a
 * view. What cannot be known from the footprint passes. The error is set, not raised. */
ek_status ek_check_bounds(ek_described *kernel, const ek_job *job);

/* Checks and submits a job that has its arguments, range and hints. `by_name` is NULL for a typed launcher. */
ek_status ek_launch_job(ek_kernel_ *kernel, ek_exec *exec, ek_job *job, ek_described *by_name);

#endif
