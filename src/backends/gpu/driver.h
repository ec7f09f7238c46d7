/* What a vendor's driver must supply, as one constant table. Handles are the vendor's own, behind opaque types. Any
 * thread may call any function, and the GPU's context is current for all but `open` and `enter`. */
#ifndef EK_BACKENDS_GPU_DRIVER_H
#define EK_BACKENDS_GPU_DRIVER_H

#include "backends/gpu/target.h"
#include "runtime/queue.h"

typedef struct ek_driver_context ek_driver_context;
typedef struct ek_driver_stream ek_driver_stream;
typedef struct ek_driver_event ek_driver_event;
typedef struct ek_driver_module ek_driver_module;
typedef struct ek_driver_function ek_driver_function;
typedef struct ek_driver_graph ek_driver_graph; /* instantiated, and ready to launch */
typedef struct ek_driver_node ek_driver_node;

/* 0 for success, and otherwise the vendor's own error code. */
typedef unsigned ek_driver_result;

/* The kinds of error code that the neutral code acts on. */
typedef enum ek_driver_error {
  EK_DRIVER_OTHER_ERROR,
  EK_DRIVER_NOT_READY, /* from a query: the work is still running */
  EK_DRIVER_OUT_OF_MEMORY,
  EK_DRIVER_KERNEL_FAULT, /* an earlier kernel has left the GPU unusable */
  EK_DRIVER_SHUT_DOWN,    /* the driver's exit handler has run, and has freed all its memory */
} ek_driver_error;

/* A kernel that is loaded on one GPU. */
typedef struct ek_driver_kernel {
  ek_driver_module *module;
  ek_driver_function *function;
  size_t dynamic_shared_bytes; /* the shared memory that a launch may ask for, beside the kernel's own */
  int resident_blocks;         /* on one multiprocessor, with no dynamic shared memory */
} ek_driver_kernel;

typedef struct ek_driver_launch {
  unsigned blocks[3], threads[3];
  size_t dynamic_shared_bytes;
  void **parameters; /* the address of each of the entry point's */
} ek_driver_launch;

typedef struct ek_driver {
  ek_driver_error (*classify)(ek_driver_result result);
  const char *(*explain)(ek_driver_result result); /* valid until this thread's next call */

  /* Opens the device's GPU and describes it, or sets an error that says why it cannot be used. The context
   * lasts until the process ends. */
  ek_status (*open)(ek_driver_context **context, ek_target *target, const ek_device *device);

  /* Makes a context current on this thread. Returns the one to enter again afterwards, or NULL if there is no need. */
  ek_driver_context *(*enter)(ek_driver_context *context);

  /* Memory, as in ek_backend. A copy is between any two addresses of the host or of this vendor's GPUs. */
  void *(*allocate)(ek_driver_context *context, ek_space space, size_t size);
  void (*deallocate)(ek_driver_context *context, ek_space space, void *data);
  ek_driver_result (*copy)(ek_driver_stream *stream, void *to, const void *from, size_t size);
  ek_driver_result (*set)(ek_driver_stream *stream, void *to, unsigned char byte, size_t size);

  /* A `blocking` stream keeps in order with the vendor's default stream. check_stream sets an error unless a stream
   * that the user made can serve as a queue of the device. */
  ek_driver_result (*create_stream)(ek_driver_stream **stream, ek_driver_context *context, bool blocking);
  ek_status (*check_stream)(ek_driver_stream *stream, ek_driver_context *context, const char *device_name);
  void (*destroy_stream)(ek_driver_stream *stream);
  ek_driver_result (*query_stream)(ek_driver_stream *stream);
  ek_driver_result (*synchronize_stream)(ek_driver_stream *stream);
  bool (*is_capturing)(ek_driver_stream *stream); /* into a graph, so that its work is not run now */
  ek_driver_result (*stream_wait_event)(ek_driver_stream *stream, ek_driver_event *event);

  /* An event that was never recorded counts as complete. Only `timed` events have an elapsed time. */
  ek_driver_result (*create_event)(ek_driver_event **event, bool timed);
  void (*destroy_event)(ek_driver_event *event);
  ek_driver_result (*record_event)(ek_driver_event *event, ek_driver_stream *stream);
  ek_driver_result (*query_event)(ek_driver_event *event);
  ek_driver_result (*synchronize_event)(ek_driver_event *event);
  ek_driver_result (*elapsed_seconds)(double *seconds, ek_driver_event *begin, ek_driver_event *end);

  /* Loads the entry point `name` of an image, for blocks of up to `threads`. A failure leaves nothing loaded. */
  ek_driver_result (*load)(ek_driver_kernel *kernel, ek_driver_context *context, const ek_target *target,
                           const ek_image *image, const char *name, int threads);
  void (*unload)(const ek_driver_kernel *kernel);
  /* Gives every thread at least this much stack beyond the kernel's own frame, from now on. It may wait for the GPU. */
  ek_driver_result (*reserve_stack)(const ek_driver_kernel *kernel, size_t bytes);
  ek_driver_result (*launch)(ek_driver_stream *stream, const ek_driver_kernel *kernel, const ek_driver_launch *launch);

  /* Optional, all or none: graphs, made by capturing a stream. With a NULL `graph`, end_capture discards the work. */
  ek_driver_result (*begin_capture)(ek_driver_stream *stream);
  ek_driver_result (*end_capture)(ek_driver_graph **graph, ek_driver_stream *stream);
  ek_driver_result (*launch_graph)(ek_driver_graph *graph, ek_driver_stream *stream);
  void (*destroy_graph)(ek_driver_graph *graph);

  /* Optional, both or none: the node that a stream has just captured, or NULL if the driver cannot patch; and giving
   * such a node of a kernel new values, for the graph's later launches. */
  ek_driver_node *(*last_node)(ek_driver_stream *stream);
  ek_driver_result (*patch_graph)(ek_driver_graph *graph, ek_driver_node *node, const ek_driver_kernel *kernel,
                                  const ek_driver_launch *launch);

  /* Optional: a graph that repeats `body` for as long as `test` allows, or NULL. That is einkorn_repeat of the vendor's
   * device/repeat.cuh, which takes two words of device memory, a flag, a count and a word of the vendor's. A launch of
   * it with a flag stores that and the count in `state`, for the next launch of the loop. */
  ek_driver_graph *(*make_loop)(ek_driver_context *context, const ek_driver_graph *body, const ek_driver_kernel *test,
                                void *state);
} ek_driver;

static inline bool ek_driver_reports(const ek_driver *driver, ek_driver_result result, ek_driver_error error) {
  return result && driver->classify(result) == error;
}

#endif
