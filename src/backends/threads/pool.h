/* The persistent thread pool. A run never waits for another run, so it cannot deadlock: a caller that finds the pool
 * taken, by another thread or by the kernel it is in, does the work alone. */
#ifndef EK_BACKENDS_THREADS_POOL_H
#define EK_BACKENDS_THREADS_POOL_H

#include "runtime/backend.h"

/* `threads` counts the caller; 0 asks for one for each usable processor. The error is set, not raised. */
ek_status ek_pool_start(int threads, bool bind);
void ek_pool_stop(void);
int ek_pool_size(void);

/* Calls `work` once for each worker below `workers`, which is at most ek_pool_size(), and returns when all are done.
 * Worker k runs on the same thread every time, unless that thread is slow to start. Works in the child of a fork. */
void ek_pool_run(ek_worker_fn work, void *context, int workers);

#endif
