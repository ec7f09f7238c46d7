/* Each entry of the driver table is a call or two of the CUDA driver's API. CUDA works in the thread's current context,
 * so those that are given a context ignore it. */
#include "backends/cuda/driver.h"

#include "backends/cuda/graph.h"
#include "backends/cuda/libcuda.h"
#include "base/error.h"

#include <pthread.h>

enum { PER_THREAD_STREAM = 2 }; /* CU_STREAM_PER_THREAD */

static ek_driver_error classify(ek_driver_result result) {
  switch (result) {
  case EK_CUDA_ERROR_NOT_READY: return EK_DRIVER_NOT_READY;
  case EK_CUDA_ERROR_OUT_OF_MEMORY: return EK_DRIVER_OUT_OF_MEMORY;
  case EK_CUDA_ERROR_DEINITIALIZED: return EK_DRIVER_SHUT_DOWN;
  case EK_CUDA_ERROR_ILLEGAL_ADDRESS:
  case EK_CUDA_ERROR_LAUNCH_TIMEOUT:
  case EK_CUDA_ERROR_ASSERT: return EK_DRIVER_KERNEL_FAULT;
  default: break;
  }
  const bool fault = result >= EK_CUDA_ERROR_HARDWARE_STACK_ERROR && result <= EK_CUDA_ERROR_LAUNCH_FAILED;
  return fault ? EK_DRIVER_KERNEL_FAULT : EK_DRIVER_OTHER_ERROR;
}

static ek_driver_context *enter(ek_driver_context *context) {
  ek_cu_context previous = NULL;
  ek_cu.cuCtxGetCurrent(&previous);
  if (previous == (ek_cu_context)context) return NULL;
  ek_cu.cuCtxSetCurrent((ek_cu_context)context);
  return (ek_driver_context *)previous;
}

/* Not the stream-ordered allocator, whose memory CUDA-aware MPI cannot share. */
static void *allocate(ek_driver_context *context, ek_space space, size_t size) {
  (void)context;
  union {
    void *host;
    ek_cu_pointer device;
  } address = {NULL};
  ek_cu_result result = 0;
  if (space == EK_PINNED)
    result = ek_cu.cuMemHostAlloc(&address.host, size, EK_CU_MEMHOSTALLOC_PORTABLE | EK_CU_MEMHOSTALLOC_DEVICEMAP);
  else if (space == EK_SHARED)
    result = ek_cu.cuMemAllocManaged(&address.device, size, EK_CU_MEM_ATTACH_GLOBAL);
  else
    result = ek_cu.cuMemAlloc(&address.device, size);
  return result ? NULL : address.host;
}

static void deallocate(ek_driver_context *context, ek_space space, void *data) {
  (void)context;
  if (space == EK_PINNED)
    ek_cu.cuMemFreeHost(data);
  else
    ek_cu.cuMemFree((uintptr_t)data);
}

static ek_driver_result copy(ek_driver_stream *stream, void *to, const void *from, size_t size) {
  return ek_cu.cuMemcpyAsync((uintptr_t)to, (uintptr_t)from, size, (ek_cu_stream)stream);
}

static ek_driver_result set(ek_driver_stream *stream, void *to, unsigned char byte, size_t size) {
  return ek_cu.cuMemsetD8Async((uintptr_t)to, byte, size, (ek_cu_stream)stream);
}

static ek_driver_result create_stream(ek_driver_stream **stream, ek_driver_context *context, bool blocking) {
  (void)context;
  ek_cu_stream made = NULL;
  const ek_cu_result result = ek_cu.cuStreamCreate(&made, blocking ? EK_CU_STREAM_DEFAULT : EK_CU_STREAM_NON_BLOCKING);
  if (!result) *stream = (ek_driver_stream *)made;
  return result;
}

static ek_status check_stream(ek_driver_stream *stream, ek_driver_context *context, const char *device_name) {
  if ((uintptr_t)stream == PER_THREAD_STREAM)
    return ek_error_set(EK_ERROR_ARGUMENT, "cudaStreamPerThread is another stream on each thread, so it cannot be one "
                                           "queue. Pass a stream from cudaStreamCreate.");
  ek_cu_context owner = NULL;
  if (ek_cu.cuStreamGetCtx((ek_cu_stream)stream, &owner) || owner != (ek_cu_context)context)
    return ek_error_set(EK_ERROR_ARGUMENT,
                        "the stream %p does not belong to the primary context of %s. Name its device, "
                        "as in \"cuda:1\".",
                        (void *)stream, device_name);
  return EK_OK;
}

static void destroy_stream(ek_driver_stream *stream) { ek_cu.cuStreamDestroy((ek_cu_stream)stream); }

static ek_driver_result query_stream(ek_driver_stream *stream) { return ek_cu.cuStreamQuery((ek_cu_stream)stream); }

static ek_driver_result synchronize_stream(ek_driver_stream *stream) {
  return ek_cu.cuStreamSynchronize((ek_cu_stream)stream);
}

static bool is_capturing(ek_driver_stream *stream) {
  unsigned status = 0;
  return ek_cu.cuStreamIsCapturing((ek_cu_stream)stream, &status) || status != EK_CU_STREAM_CAPTURE_STATUS_NONE;
}

static ek_driver_result stream_wait_event(ek_driver_stream *stream, ek_driver_event *event) {
  return ek_cu.cuStreamWaitEvent((ek_cu_stream)stream, (ek_cu_event)event, 0);
}

static ek_driver_result create_event(ek_driver_event **event, bool timed) {
  ek_cu_event made = NULL;
  const ek_cu_result result = ek_cu.cuEventCreate(&made, timed ? 0 : EK_CU_EVENT_DISABLE_TIMING);
  if (!result) *event = (ek_driver_event *)made;
  return result;
}

static void destroy_event(ek_driver_event *event) { ek_cu.cuEventDestroy((ek_cu_event)event); }

static ek_driver_result record_event(ek_driver_event *event, ek_driver_stream *stream) {
  return ek_cu.cuEventRecord((ek_cu_event)event, (ek_cu_stream)stream);
}

static ek_driver_result query_event(ek_driver_event *event) { return ek_cu.cuEventQuery((ek_cu_event)event); }

static ek_driver_result synchronize_event(ek_driver_event *event) {
  return ek_cu.cuEventSynchronize((ek_cu_event)event);
}

static ek_driver_result elapsed_seconds(double *seconds, ek_driver_event *begin, ek_driver_event *end) {
  float milliseconds = 0;
  const ek_cu_result result = ek_cu.cuEventElapsedTime(&milliseconds, (ek_cu_event)begin, (ek_cu_event)end);
  *seconds = 1e-3 * milliseconds;
  return result;
}

/* A kernel has to opt in to more than 48 KiB of dynamic shared memory, so each asks for all that is left. */
static ek_driver_result load(ek_driver_kernel *kernel, ek_driver_context *context, const ek_target *target,
                             const ek_image *image, const char *name, int threads) {
  (void)context;
  ek_cu_module module = NULL;
  ek_cu_function function = NULL;
  int static_bytes = 0, blocks = 0;
  ek_cu_result result = ek_cu.cuModuleLoadData(&module, image->data);
  if (result) return result;
  result = ek_cu.cuModuleGetFunction(&function, module, name);
  if (!result) result = ek_cu.cuFuncGetAttribute(&static_bytes, EK_CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES, function);
  const size_t dynamic_bytes = target->max_shared_bytes - (size_t)static_bytes;
  if (!result)
    result = ek_cu.cuFuncSetAttribute(function, EK_CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, (int)dynamic_bytes);
  if (!result) result = ek_cu.cuOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, function, threads, 0);
  if (result)
    ek_cu.cuModuleUnload(module);
  else
    *kernel = (ek_driver_kernel){(ek_driver_module *)module, (ek_driver_function *)function, dynamic_bytes, blocks};
  return result;
}

static void unload(const ek_driver_kernel *kernel) { ek_cu.cuModuleUnload((ek_cu_module)kernel->module); }

/* The limit belongs to the context, which other kernels and other libraries share, so it is only ever raised. */
static ek_driver_result reserve_stack(const ek_driver_kernel *kernel, size_t bytes) {
  static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
  int frame = 0;
  size_t limit = 0;
  pthread_mutex_lock(&lock);
  ek_cu_result result =
      ek_cu.cuFuncGetAttribute(&frame, EK_CU_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES, (ek_cu_function)kernel->function);
  if (!result) result = ek_cu.cuCtxGetLimit(&limit, EK_CU_LIMIT_STACK_SIZE);
  if (!result && limit < bytes + (size_t)frame)
    result = ek_cu.cuCtxSetLimit(EK_CU_LIMIT_STACK_SIZE, bytes + (size_t)frame);
  pthread_mutex_unlock(&lock);
  return result;
}

static ek_driver_result launch(ek_driver_stream *stream, const ek_driver_kernel *kernel, const ek_driver_launch *grid) {
  return ek_cu.cuLaunchKernel((ek_cu_function)kernel->function, grid->blocks[0], grid->blocks[1], grid->blocks[2],
                              grid->threads[0], grid->threads[1], grid->threads[2],
                              (unsigned)grid->dynamic_shared_bytes, (ek_cu_stream)stream, grid->parameters, NULL);
}

const ek_driver ek_cuda_driver = {
    .classify = classify,
    .explain = ek_cu_explain,
    .open = ek_cuda_open,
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
    .begin_capture = ek_cuda_begin_capture,
    .end_capture = ek_cuda_end_capture,
    .launch_graph = ek_cuda_launch_graph,
    .destroy_graph = ek_cuda_destroy_graph,
    .last_node = ek_cuda_last_node,
    .patch_graph = ek_cuda_patch_graph,
    .make_loop = ek_cuda_make_loop,
};
