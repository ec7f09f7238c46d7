/* What a processor must supply to run Einkorn. A back end is one constant table of these functions, listed in
 * registry.c. They set errors and never raise them, and any thread may call any of them between start and stop. */
#ifndef EK_RUNTIME_BACKEND_H
#define EK_RUNTIME_BACKEND_H

#include "base/text.h"
#include "runtime/running.h"

/* One worker's part of a parallel run on the host. Workers may run in any order, and several on one thread in turn, so
 * a worker must never wait for one that has not begun. */
typedef void (*ek_worker_fn)(void *context, int worker, int workers);

/* Who wants to know when a command ran. The times are on the clock of ek_seconds, and both 0 if it never did. */
typedef struct ek_timer {
  void (*done)(struct ek_timer *timer, double begin, double end);
} ek_timer;

/* Something to queue. Copies and sets are of contiguous bytes, and a copy's two ranges do not overlap. */
typedef struct ek_command {
  enum { EK_COMMAND_LAUNCH, EK_COMMAND_COPY, EK_COMMAND_SET } kind;
  ek_job *job;
  ek_bytes to, from;
  size_t size;
  unsigned char byte;
  bool unordered; /* it touches only memory that no other work can know of, so a host queue runs it at once */
  bool held;      /* it was made earlier, inside the profile's `range` */
  struct ek_row *range;
  ek_timer *timer; /* NULL unless the back end has submit_timed */
} ek_command;

struct ek_target;

struct ek_backend {
  const char *name;

  /* It has a memory of its own, and its queues are asynchronous. The second half of this table is for these alone. */
  bool discrete;

  /* A block of its memory that is not zeroed is filled with 0xFF bytes, so that reading it shows. */
  bool poisons;

  /* The error says why it cannot start. It may count the devices even then, so that users hear that they lie idle. */
  ek_status (*start)(int *device_count);
  void (*stop)(void); /* may be NULL */
  void (*describe)(ek_text *text, int ordinal);

  /* Fills in the device's limits, and `state` if it wants. close_device may be NULL. */
  ek_status (*open_device)(ek_device *device);
  void (*close_device)(ek_device *device);

  /* Queues the command, which need not outlive the call. It leaves the job as it was. A job that
   * `returns` has delivered its results when this returns; no other job is empty unless it has results. On a host
   * queue the caller holds the turn (order.h). */
  ek_status (*submit)(ek_exec *exec, const ek_command *command);

  /* Host back ends only: calls `work` for each worker, in the caller's floating-point mode, and returns when all are
   * done. */
  void (*parallel)(ek_worker_fn work, void *context, int workers);

  /* Sets exec->queue. With `foreign` it adopts the stream `native`, which close_queue then leaves alone. */
  ek_status (*open_queue)(ek_exec *exec, bool foreign, void *native);
  void (*close_queue)(ek_exec *exec);
  void *(*native)(ek_exec *exec); /* may be NULL */

  /* Optional, for profiles: submit, which also calls timer->done exactly once, from any thread, by the time the queue
   * closes. It should not make the host wait. Without it, a command's time is that of the call to submit. */
  ek_status (*submit_timed)(ek_exec *exec, const ek_command *command, ek_timer *timer);

  ek_status (*fence)(ek_exec *exec);
  void (*settle)(ek_exec *exec); /* waits, and keeps a fault for the next wait */
  bool (*idle)(ek_exec *exec);   /* never waits */
  ek_status (*wait_for)(ek_exec *later, ek_exec *earlier);

  /* EK_DEVICE, EK_PINNED or EK_SHARED memory, aligned to 256 bytes, with arbitrary contents. NULL, and no error, when
   * the space is full. The caller frees only what no queued work uses. */
  void *(*allocate)(ek_device *device, ek_space space, size_t size);
  void (*deallocate)(ek_device *device, ek_space space, void *data, size_t size);

  /* Optional: makes the device's context current on this thread, for another library's calls, and then restores the
   * caller's. `leave` takes what `enter` returned. */
  void *(*enter)(ek_device *device);
  void (*leave)(ek_device *device, void *previous);

  /* The space of any address, and for EK_DEVICE its device. EK_HOST if this back end does not know it. It needs no
   * start, and knows the memory that other libraries have allocated. */
  ek_space (*locate)(const void *address, int *ordinal);

  /* Optional: the commands as one object that is cheaper to queue. Without these, or where build_graph leaves *graph
   * NULL, they are submitted one by one. */
  ek_status (*build_graph)(void **graph, ek_exec *exec, const ek_command *commands, size_t count);
  ek_status (*launch_graph)(ek_exec *exec, void *graph);
  void (*destroy_graph)(void *graph);

  /* Optional: queues a loop that launches the graph while *done is 0, at most `most` times, which is at least 1. Where
   * it leaves *queued false, the host reads the flag between launches. */
  ek_status (*repeat_graph)(bool *queued, ek_exec *exec, void *graph, const int *done, ek_index most);

  /* Optional, both or none: the commands that one thread submits between these may reach the device together. Nothing
   * else uses the queue meanwhile. */
  void (*begin_batch)(ek_exec *exec);
  ek_status (*end_batch)(ek_exec *exec);

  /* Optional: whether a launch of the job would find its code. If not, that is compiled in the background, or with
   * `wait` now. It stays false if that fails. */
  bool (*is_compiled)(ek_exec *exec, const ek_job *job, bool wait);

  /* What its device compiler reads, or NULL if it has none. */
  const ek_dialect *dialect;

  /* Optional, and needs no start: compiles or records the variant that a launch of the job would use, as the settings
   * 'verify' and 'record' ask, and runs nothing. */
  ek_status (*verify)(const ek_job *job);

  /* Optional, and needs no start: describes an architecture, or returns false if it is another vendor's. */
  bool (*target_for)(struct ek_target *target, const char *arch);

  /* Optional: does now what the first launches on this queue would wait for. */
  ek_status (*prepare)(ek_exec *exec);

  /* Optional, and needs no start: appends the name of its device compiler, or fails with why there is none. */
  ek_status (*describe_compiler)(ek_text *text);
};

static inline ek_status ek_backend_submit(ek_exec *exec, const ek_command *command) {
  const ek_backend *const backend = exec->backend;
  return command->timer ? backend->submit_timed(exec, command, command->timer) : backend->submit(exec, command);
}

/* Every back end in this build, ending with NULL. */
extern const ek_backend *const ek_backends[];

/* The setting "auto" takes the first of these if it works. The second also serves the host beside any device. */
extern const ek_backend *const ek_automatic_gpu, *const ek_automatic_cpu;

/* What all GPU back ends keep together, whether or not one starts: the kernel file, the recording and the history.
 * ek_init calls the first before any device opens, and ek_finalize the second after all have closed. */
ek_status ek_device_code_start(void);
ek_status ek_device_code_stop(void);

/* Does what verify=all or 'precompile' asks, prints the outcome, and returns the status to exit with. */
int ek_device_code_compile_all(void);

#endif
