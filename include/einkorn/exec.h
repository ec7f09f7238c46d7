/* An ek_exec is a queue on one processor, and work on one queue runs in order. Work whose first argument is a queue, or
 * a range on one, is ordered on that queue alone and may return early; the next call that waits reports a fault in it.
 * Where the plain name of such a call is taken by one that waits for every queue, its own ends in _on. */
#ifndef EK_EXEC_H
#define EK_EXEC_H

#include <einkorn/init.h>

EK_C_BEGIN_

/* A queue. Its pointer may be shared among threads, whose work then runs one after the other. */
typedef struct ek_exec ek_exec;

/* The queue chosen at the start, which is a GPU's if one works; and another, on the CPU. Both last until the last
 * ek_finalize, and fail with NULL before ek_init. */
EK_API ek_exec *ek_default_exec(void);
EK_API ek_exec *ek_host_exec(void);

/* A new queue on "serial", "threads", "openmp", "sim", "cuda", "hip" or "opencl", with an optional device as in
 * "cuda:1". */
EK_API ek_status ek_exec_create(ek_exec **exec, const char *name);

/* A queue on a stream that the caller owns and keeps alive: for "cuda", a CUstream or cudaStream_t; for "hip", a
 * hipStream_t; and for "opencl", an in-order cl_command_queue in the context of ek_exec_native's. */
EK_API ek_status ek_exec_from_native(ek_exec **exec, const char *name, void *native);

/* The queue's stream, for another library to queue work on. NULL where the back end has none. */
EK_API void *ek_exec_native(ek_exec *exec);

/* Waits for a created queue and frees it. Views allocated through it live on, and any later use of it is an error. NULL
 * is ignored. */
EK_API ek_status ek_exec_destroy(ek_exec *exec);

/* "threads" or "cuda:0": what ek_exec_create takes for another queue on the same processor. */
EK_API const char *ek_exec_name(const ek_exec *exec);

/* Whether the processor has a memory of its own. True for the GPUs and sim. */
EK_API bool ek_exec_is_device(const ek_exec *exec);

/* The most threads that can be running kernels on the processor at once. */
EK_API int ek_exec_concurrency(const ek_exec *exec);

/* How many devices the named back end has; 0, and no error, if it cannot start. */
EK_API int ek_device_count(const char *backend);

/* Waits for all work queued on `exec`, or on every queue, and reports a fault in any of it. */
EK_API ek_status ek_fence(ek_exec *exec);
EK_API ek_status ek_fence_all(void);

/* Work queued on `later` from now on starts after the work now queued on `earlier`. Between two queues of one GPU back
 * end the host does not wait. */
EK_API ek_status ek_wait_for(ek_exec *later, ek_exec *earlier);

/* Seconds on a monotonic clock. It waits for nothing: fence before reading it. */
EK_API double ek_seconds(void);

/* Compiles or loads, in parallel, the kernels that the program is expected to launch on this queue's GPU, so that no
 * launch waits for that. It expects what earlier runs launched. On a CPU it does nothing. */
EK_API ek_status ek_prepare(ek_exec *exec);

EK_C_END_

#endif
