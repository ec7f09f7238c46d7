/* Fusion: launches that are held back, so that they can share a kernel, a fork and join, or the cache. It never changes
 * a bit of a program that is right on sim. */
#ifndef EK_FUSE_H
#define EK_FUSE_H

#include <einkorn/exec.h>

EK_C_BEGIN_

/* From begin to end, this thread's work on `exec` is checked at once, but may be held back until something waits for
 * it. So a CPU queue is then as asynchronous as a GPU's. Pairs nest. The outermost end hands all held work to the
 * processor, and returns the first error in it that no wait has returned. It does not wait for a GPU. */
EK_API ek_status ek_fuse_begin(ek_exec *exec);
EK_API ek_status ek_fuse_end(ek_exec *exec);

EK_C_END_

#endif
