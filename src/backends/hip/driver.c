/* Each entry of the driver table is a call or two of the HIP runtime. That works on the thread's current device, so
 * those that are given a context ignore it. */
#include "backends/hip/driver.h"

#include "backends/hip/libhip.h"
#include "base/error.h"

#include <pthread.h>
#include <stdlib.h>

/* ROCm 6 silently gives a kernel that recurses no more stack than this, its own frame included. */
enum { MOST_STACK_BYTES = 16 << 10 };

/* The runtime goes on reading an image after it has loaded it. */
typedef struct module {
  ek_hip_module handle;
  _Alignas(16) char image[];
} module;

static ek_driver_error classify(ek_driver_result result) {
  switch (result) {
  case EK_HIP_NOT_READY: return EK_DRIVER_NOT_READY;
  case EK_HIP_OUT_OF_MEMORY: return EK_DRIVER_OUT_OF_MEMORY;
  case EK_HIP_DEINITIALIZED: return EK_DRIVER_SHUT_DOWN;
  case EK_HIP_ILLEGAL_ADDRESS:
  case EK_HIP_LAUNCH_TIMEOUT:
  case EK_HIP_ASSERT:
  case EK_HIP_LAUNCH_FAILURE: return EK_DRIVER_KERNEL_FAULT;
  default: return EK_DRIVER_OTHER_ERROR;
  }
}

static ek_driver_context *enter(ek_driver_context *context) {
  int previous = 0;
  ek_hip.hipGetDevice(&previous);
  if (previous == ek_hip_ordinal(context)) return NULL;
  ek_hip.hipSetDevice(ek_hip_ordinal(context));
  return ek_hip_context(previous);
}

/* The host watches pinned memory while a kernel writes it, so that must be coherent. The caller may recover from a
 * failure, which must then not stay behind as the thread's last error, for another library to find. */
static void *allocate(ek_driver_context *context, ek_space space, size_t size) {
  (void)context;
  void *data = NULL;
  ek_hip_result result = 0;
  if (space == EK_PINNED)
    result = ek_hip.hipHostMalloc(&data, size, EK_HIP_PORTABLE | EK_HIP_MAPPED | EK_HIP_COHERENT);
  else if (space == EK_SHARED)
    result = ek_hip.hipMallocManaged(&data, size, EK_HIP_ATTACH_GLOBAL);
  else
    result = ek_hip.hipMalloc(&data, size);
  if (result) (void)ek_hip.hipGetLastError();
  return result ? NULL : data;
}

static void deallocate(ek_driver_context *context, ek_space space, void *data) {
  (void)context;
  (space == EK_PINNED ? ek_hip.hipHostFree : ek_hip.hipFree)(data);
}

static ek_driver_result copy(ek_driver_stream *stream, void *to, const void *from, size_t size) {
  return ek_hip.hipMemcpyAsync(to, from, size, EK_HIP_COPY_BY_ADDRESS, (ek_hip_stream)stream);
}

static ek_driver_result set(ek_driver_stream *stream, void *to, unsigned char byte, size_t size) {
  return ek_hip.hipMemsetAsync(to, byte, size, (ek_hip_stream)stream);
}

static ek_driver_result create_stream(ek_driver_stream **stream, ek_driver_context *context, bool blocking) {
  (void)context;
  ek_hip_stream made = NULL;
  const ek_hip_result result = ek_hip.hipStreamCreateWithFlags(&made, blocking ? EK_HIP_BLOCKING : EK_HIP_NON_BLOCKING);
  if (!result) *stream = (ek_driver_stream *)made;
  return result;
}

/* The handles below hipStreamPerThread are the current device's default stream. */
static ek_status check_stream(ek_driver_stream *stream, ek_driver_context *context, const char *device_name) {
  if ((uintptr_t)stream == EK_HIP_PER_THREAD_STREAM)
    return ek_error_set(EK_ERROR_ARGUMENT, "hipStreamPerThread is another stream on each thread, so it cannot be one "
                                           "queue. Pass a stream from hipStreamCreate.");
  int owner = 0;
  if ((uintptr_t)stream > EK_HIP_PER_THREAD_STREAM &&
      (ek_hip.hipStreamGetDevice((ek_hip_stream)stream, &owner) || owner != ek_hip_ordinal(context)))
    return ek_error_set(EK_ERROR_ARGUMENT, "the stream %p does not belong to %s. Name its device, as in \"hip:1\".",
                        (void *)stream, device_name);
  return EK_OK;
}

static void destroy_stream(ek_driver_stream *stream) { ek_hip.hipStreamDestroy((ek_hip_stream)stream); }

static ek_driver_result query_stream(ek_driver_stream *stream) { return ek_hip.hipStreamQuery((ek_hip_stream)stream); }

static ek_driver_result synchronize_stream(ek_driver_stream *stream) {
  return ek_hip.hipStreamSynchronize((ek_hip_stream)stream);
}

static bool is_capturing(ek_driver_stream *stream) {
  unsigned status = 0;
  return ek_hip.hipStreamIsCapturing((ek_hip_stream)stream, &status) || status != EK_HIP_NOT_CAPTURING;
}

static ek_driver_result stream_wait_event(ek_driver_stream *stream, ek_driver_event *event) {
  return ek_hip.hipStreamWaitEvent((ek_hip_stream)stream, (ek_hip_event)event, 0);
}

static ek_driver_result create_event(ek_driver_event **event, bool timed) {
  ek_hip_event made = NULL;
  const ek_hip_result result = ek_hip.hipEventCreateWithFlags(&made, timed ? 0 : EK_HIP_UNTIMED);
  if (!result) *event = (ek_driver_event *)made;
  return result;
}

static void destroy_event(ek_driver_event *event) { ek_hip.hipEventDestroy((ek_hip_event)event); }

static ek_driver_result record_event(ek_driver_event *event, ek_driver_stream *stream) {
  return ek_hip.hipEventRecord((ek_hip_event)event, (ek_hip_stream)stream);
}

static ek_driver_result query_event(ek_driver_event *event) { return ek_hip.hipEventQuery((ek_hip_event)event); }

static ek_driver_result synchronize_event(ek_driver_event *event) {
  return ek_hip.hipEventSynchronize((ek_hip_event)event);
}

static ek_driver_result elapsed_seconds(double *seconds, ek_driver_event *begin, ek_driver_event *end) {
  float milliseconds = 0;
  const ek_hip_result result = ek_hip.hipEventElapsedTime(&milliseconds, (ek_hip_event)begin, (ek_hip_event)end);
  *seconds = 1e-3 * milliseconds;
  return result;
}

static void release(module *loaded) {
  if (loaded->handle) ek_hip.hipModuleUnload(loaded->handle);
  free(loaded);
}

/* Dynamic shared memory starts after the kernel's own, at the alignment of the scratch. */
static ek_driver_result load(ek_driver_kernel *kernel, ek_driver_context *context, const ek_target *target,
                             const ek_image *image, const char *name, int threads) {
  (void)context;
  module *const loaded = calloc(1, sizeof *loaded + image->size);
  if (!loaded) return EK_HIP_OUT_OF_MEMORY;
  ek_hip_module handle = NULL;
  ek_hip_function function = NULL;
  int static_bytes = 0, blocks = 0;
  ek_hip_result result = ek_hip.hipModuleLoadData(&handle, memcpy(loaded->image, image->data, image->size));
  if (!result) loaded->handle = handle, result = ek_hip.hipModuleGetFunction(&function, handle, name);
  if (!result) result = ek_hip.hipFuncGetAttribute(&static_bytes, EK_HIP_STATIC_SHARED_BYTES, function);
  if (!result) result = ek_hip.hipModuleOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, function, threads, 0);
  const size_t dynamic_bytes = target->max_shared_bytes - ek_round_up((size_t)static_bytes, EK_MAX_ALIGNMENT_);
  if (result)
    release(loaded);
  else
    *kernel = (ek_driver_kernel){(ek_driver_module *)loaded, (ek_driver_function *)function, dynamic_bytes, blocks};
  return result;
}

static void unload(const ek_driver_kernel *kernel) { release((module *)kernel->module); }

/* The limit belongs to the device, which other kernels and other libraries share, so it is only ever raised. */
static ek_driver_result reserve_stack(const ek_driver_kernel *kernel, size_t bytes) {
  static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
  int frame = 0;
  size_t limit = 0;
  pthread_mutex_lock(&lock);
  ek_hip_result result = ek_hip.hipFuncGetAttribute(&frame, EK_HIP_FRAME_BYTES, (ek_hip_function)kernel->function);
  const size_t whole = bytes + (size_t)frame;
  if (!result)
    result = whole > MOST_STACK_BYTES ? EK_HIP_OUT_OF_RESOURCES : ek_hip.hipDeviceGetLimit(&limit, EK_HIP_STACK_SIZE);
  if (!result && limit < whole) result = ek_hip.hipDeviceSetLimit(EK_HIP_STACK_SIZE, whole);
  pthread_mutex_unlock(&lock);
  return result;
}

static ek_driver_result launch(ek_driver_stream *stream, const ek_driver_kernel *kernel, const ek_driver_launch *grid) {
  return ek_hip.hipModuleLaunchKernel((ek_hip_function)kernel->function, grid->blocks[0], grid->blocks[1],
                                      grid->blocks[2], grid->threads[0], grid->threads[1], grid->threads[2],
                                      (unsigned)grid->dynamic_shared_bytes, (ek_hip_stream)stream, grid->parameters,
                                      NULL);
}

static ek_driver_result begin_capture(ek_driver_stream *stream) {
  return ek_hip.hipStreamBeginCapture((ek_hip_stream)stream, EK_HIP_CAPTURE_RELAXED);
}

static ek_driver_result end_capture(ek_driver_graph **graph, ek_driver_stream *stream) {
  ek_hip_graph captured = NULL;
  ek_hip_graph_exec executable = NULL;
  ek_hip_result result = ek_hip.hipStreamEndCapture((ek_hip_stream)stream, &captured);
  if (graph && !result) result = ek_hip.hipGraphInstantiateWithFlags(&executable, captured, 0);
  if (graph && !result) *graph = (ek_driver_graph *)executable;
  if (captured) ek_hip.hipGraphDestroy(captured);
  return result;
}

static ek_driver_result launch_graph(ek_driver_graph *graph, ek_driver_stream *stream) {
  return ek_hip.hipGraphLaunch((ek_hip_graph_exec)graph, (ek_hip_stream)stream);
}

static void destroy_graph(ek_driver_graph *graph) { ek_hip.hipGraphExecDestroy((ek_hip_graph_exec)graph); }

/* A graph is never patched, because HIP has been known to go on replaying the old arguments. */
const ek_driver ek_hip_driver = {
    .classify = classify,
    .explain = ek_hip_explain,
    .open = ek_hip_open,
    .enter = enter,
    .allocate = allocate,
    .deallocate = deallocate,
    .copy = copy,
    .set = set,
    .create_stream = create_stream,
    .check_stream = check_stream,
    .destroy_stream = destroy_stream,
    .query_stream = query_stream,
    .synchronize_stream = synchronize_stream,
    .is_capturing = is_capturing,
    .stream_wait_event = stream_wait_event,
    .create_event = create_event,
    .destroy_event = destroy_event,
    .record_event = record_event,
    .query_event = query_event,
    .synchronize_event = synchronize_event,
    .elapsed_seconds = elapsed_seconds,
    .load = load,
    .unload = unload,
    .reserve_stack = reserve_stack,
    .launch = launch,
    .begin_capture = begin_capture,
    .end_capture = end_capture,
    .launch_graph = launch_graph,
    .destroy_graph = destroy_graph,
};
