/* Fusion, for the launch code. Errors are set, not raised. */
#ifndef EK_FUSE_FUSE_H
#define EK_FUSE_FUSE_H

#include "runtime/submit.h"

/* ek_fuse_begin and ek_fuse_end for a replay, on a queue that has been checked. None of the user's code runs between
 * them, so work on memory that the host can see is held too, up to the close. */
ek_status ek_fuse_open(ek_exec *exec);
ek_status ek_fuse_close(ek_exec *exec);

/* Holds every thread's work on the queue until it closes, as the setting fuse=all asks. */
ek_status ek_fuse_always(ek_exec *exec);

/* Adds to `fused` the commands that do a device's recording with its kernels merged. It waits for their code. */
ek_status ek_fuse_recording(ek_recording *fused, const ek_recording *recorded);

/* Frees the merged kernels, after their plans. */
void ek_fuse_stop(void);

#endif
