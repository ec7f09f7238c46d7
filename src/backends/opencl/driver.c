/* The driver table over OpenCL, which has no current context, and no way to ask whether a queue is idle. So the event
 * of each queue's last command is kept, and a queue is flushed after every command, since the host may wait for a
 * result without another call. */
#include "backends/opencl/driver.h"

#include "base/error.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

enum { NOT_READY = 1 << 20 }; /* no code of OpenCL's */

/* A queue with a command that has not been seen to finish. */
typedef struct busy_queue {
  ek_cl_queue queue;
  ek_cl_event last;
  struct busy_queue *next;
} busy_queue;

/* An event of OpenCL's is made by its command, and this one is recorded again and again. */
typedef struct event {
  ek_cl_event marker; /* NULL until then */
} event;

/* It guards the list, every event's marker and every kernel's arguments. Nothing waits for a device under it. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static busy_queue *busy_queues;

static ek_driver_error classify(ek_driver_result result) {
  switch (-(int)result) {
  case -NOT_READY: return EK_DRIVER_NOT_READY;
  case EK_CL_MEM_OBJECT_ALLOCATION_FAILURE:
  case EK_CL_OUT_OF_HOST_MEMORY: return EK_DRIVER_OUT_OF_MEMORY;
  case EK_CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST: return EK_DRIVER_KERNEL_FAULT;
  default: return EK_DRIVER_OTHER_ERROR;
  }
}

static const char *explain(ek_driver_result result) {
  static _Thread_local char text[512];
  const int code = -(int)result;
  const char *const meaning = code == EK_CL_BUILD_PROGRAM_FAILURE ? ek_opencl_build_log()
                              : code == EK_CL_OUT_OF_RESOURCES    ? "out of resources, or a kernel has faulted"
                                                                  : "see CL/cl.h";
  (void)snprintf(text, sizeof text, "OpenCL error %d (%s)", code, meaning);
  return text;
}

static ek_driver_context *enter(ek_driver_context *context) {
  (void)context;
  return NULL;
}

/* A GPU's driver has to be asked for a block above 4 GiB. */
static void *allocate(ek_driver_context *context, ek_space space, size_t size) {
  static const uint64_t unrestricted[] = {EK_CL_MEM_FLAGS_INTEL, EK_CL_MEM_ALLOW_UNRESTRICTED_SIZE_INTEL, 0};
  const ek_opencl_device *const device = ek_opencl_device_of(context);
  const uint64_t *const properties = device->is_gpu ? unrestricted : NULL;
  if (space == EK_PINNED) return ek_cl.clHostMemAllocINTEL(device->context, properties, size, EK_MAX_ALIGNMENT_, NULL);
  return (space == EK_SHARED ? ek_cl.clSharedMemAllocINTEL : ek_cl.clDeviceMemAllocINTEL)(
      device->context, device->id, properties, size, EK_MAX_ALIGNMENT_, NULL);
}

static void deallocate(ek_driver_context *context, ek_space space, void *data) {
  (void)space;
  ek_cl.clMemFreeINTEL(ek_opencl_device_of(context)->context, data);
}

static busy_queue **link_to(ek_cl_queue queue) {
  busy_queue **link = &busy_queues;
  while (*link && (*link)->queue != queue) link = &(*link)->next;
  return link;
}

static void forget(busy_queue **link) {
  busy_queue *const gone = *link;
  *link = gone->next;
  ek_cl.clReleaseEvent(gone->last);
  free(gone);
}

/* Follows each command, which was queued under the lock and gave `code` and the event `done`. It drops the lock. With
 * no memory to remember the command, it waits for it. */
static ek_driver_result finish_queuing(ek_cl_queue queue, int code, ek_cl_event done) {
  busy_queue **const link = link_to(queue);
  if (!code && *link) ek_cl.clReleaseEvent((*link)->last);
  if (!code && !*link) *link = calloc(1, sizeof **link);
  const bool remembered = !code && *link;
  if (remembered) (*link)->queue = queue, (*link)->last = done;
  pthread_mutex_unlock(&lock);
  if (!code && !remembered) ek_cl.clReleaseEvent(done);
  return ek_opencl_result(code ? code : remembered ? ek_cl.clFlush(queue) : ek_cl.clFinish(queue));
}

static ek_driver_result copy(ek_driver_stream *stream, void *to, const void *from, size_t size) {
  ek_cl_event done = NULL;
  pthread_mutex_lock(&lock);
  const int code = ek_cl.clEnqueueMemcpyINTEL((ek_cl_queue)stream, false, to, from, size, 0, NULL, &done);
  return finish_queuing((ek_cl_queue)stream, code, done);
}

static ek_driver_result set(ek_driver_stream *stream, void *to, unsigned char byte, size_t size) {
  ek_cl_event done = NULL;
  pthread_mutex_lock(&lock);
  const int code = ek_cl.clEnqueueMemFillINTEL((ek_cl_queue)stream, to, &byte, 1, size, 0, NULL, &done);
  return finish_queuing((ek_cl_queue)stream, code, done);
}

static ek_driver_result launch(ek_driver_stream *stream, const ek_driver_kernel *kernel, const ek_driver_launch *grid) {
  ek_cl_event done = NULL;
  pthread_mutex_lock(&lock);
  const int code = ek_opencl_enqueue(&done, (ek_cl_queue)stream, kernel, grid);
  return finish_queuing((ek_cl_queue)stream, code, done);
}

/* OpenCL has no default queue to keep in order with. */
static ek_driver_result create_stream(ek_driver_stream **stream, ek_driver_context *context, bool blocking) {
  static const uint64_t properties[] = {EK_CL_QUEUE_PROPERTIES, EK_CL_QUEUE_PROFILING_ENABLE, 0};
  const ek_opencl_device *const device = ek_opencl_device_of(context);
  int code = 0;
  (void)blocking;
  *stream =
      (ek_driver_stream *)ek_cl.clCreateCommandQueueWithProperties(device->context, device->id, properties, &code);
  return ek_opencl_result(code);
}

static ek_status check_stream(ek_driver_stream *stream, ek_driver_context *context, const char *device_name) {
  const ek_opencl_device *const device = ek_opencl_device_of(context);
  ek_cl_queue queue = (ek_cl_queue)stream;
  void *its_context = NULL, *its_device = NULL;
  uint64_t properties = 0;
  if (!queue ||
      ek_cl.clGetCommandQueueInfo(queue, EK_CL_QUEUE_CONTEXT, sizeof its_context, (void *)&its_context, NULL) ||
      ek_cl.clGetCommandQueueInfo(queue, EK_CL_QUEUE_DEVICE, sizeof its_device, (void *)&its_device, NULL) ||
      ek_cl.clGetCommandQueueInfo(queue, EK_CL_QUEUE_PROPERTIES, sizeof properties, &properties, NULL) ||
      its_context != device->context || its_device != device->id ||
      properties & EK_CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE)
    return ek_error_set(EK_ERROR_ARGUMENT,
                        "%p is no in-order queue of %s. Make it with the context and the device of the queue that "
                        "ek_exec_native gives.",
                        (void *)stream, device_name);
  return EK_OK;
}

static void destroy_stream(ek_driver_stream *stream) {
  pthread_mutex_lock(&lock);
  busy_queue **const link = link_to((ek_cl_queue)stream);
  if (*link) forget(link);
  pthread_mutex_unlock(&lock);
  ek_cl.clReleaseCommandQueue((ek_cl_queue)stream);
}

/* A command's status counts down to CL_COMPLETE, and is negative if the command has failed. */
static ek_driver_result status_of(ek_cl_event done) {
  int status = EK_CL_COMPLETE;
  const int code =
      done ? ek_cl.clGetEventInfo(done, EK_CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof status, &status, NULL) : 0;
  if (code || status < 0) return ek_opencl_result(code ? code : EK_CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);
  return status == EK_CL_COMPLETE ? 0 : NOT_READY;
}

static ek_driver_result query_stream(ek_driver_stream *stream) {
  pthread_mutex_lock(&lock);
  busy_queue **const link = link_to((ek_cl_queue)stream);
  const ek_driver_result result = *link ? status_of((*link)->last) : 0;
  if (*link && !result) forget(link);
  pthread_mutex_unlock(&lock);
  return result;
}

/* Another thread may have queued more meanwhile. */
static ek_driver_result synchronize_stream(ek_driver_stream *stream) {
  const int code = ek_cl.clFinish((ek_cl_queue)stream);
  const ek_driver_result result = code ? ek_opencl_result(code) : query_stream(stream);
  return result == NOT_READY ? 0 : result;
}

static bool is_capturing(ek_driver_stream *stream) {
  (void)stream;
  return false;
}

static ek_driver_result stream_wait_event(ek_driver_stream *stream, ek_driver_event *awaited) {
  ek_cl_event done = NULL;
  pthread_mutex_lock(&lock);
  ek_cl_event marker = ((event *)awaited)->marker;
  const int code =
      ek_cl.clEnqueueBarrierWithWaitList((ek_cl_queue)stream, marker != NULL, marker ? &marker : NULL, &done);
  return finish_queuing((ek_cl_queue)stream, code, done);
}

static ek_driver_result create_event(ek_driver_event **made, bool timed) {
  (void)timed;
  event *const unrecorded = calloc(1, sizeof *unrecorded);
  *made = (ek_driver_event *)unrecorded;
  return *made ? 0 : ek_opencl_result(EK_CL_OUT_OF_HOST_MEMORY);
}

static void destroy_event(ek_driver_event *gone) {
  if (((event *)gone)->marker) ek_cl.clReleaseEvent(((event *)gone)->marker);
  free(gone);
}

static ek_driver_result record_event(ek_driver_event *recorded, ek_driver_stream *stream) {
  event *const self = (event *)recorded;
  ek_cl_event done = NULL;
  pthread_mutex_lock(&lock);
  const int code = ek_cl.clEnqueueMarkerWithWaitList((ek_cl_queue)stream, 0, NULL, &done);
  if (!code && self->marker) ek_cl.clReleaseEvent(self->marker);
  if (!code) ek_cl.clRetainEvent(self->marker = done);
  return finish_queuing((ek_cl_queue)stream, code, done);
}

static ek_driver_result query_event(ek_driver_event *asked) {
  pthread_mutex_lock(&lock);
  const ek_driver_result result = status_of(((event *)asked)->marker);
  pthread_mutex_unlock(&lock);
  return result;
}

static ek_driver_result synchronize_event(ek_driver_event *awaited) {
  pthread_mutex_lock(&lock);
  ek_cl_event marker = ((event *)awaited)->marker;
  if (marker) ek_cl.clRetainEvent(marker);
  pthread_mutex_unlock(&lock);
  if (!marker) return 0;
  const int code = ek_cl.clWaitForEvents(1, &marker);
  ek_cl.clReleaseEvent(marker);
  return ek_opencl_result(code);
}

/* It fails on a queue of the user's that does not profile. */
static ek_driver_result elapsed_seconds(double *seconds, ek_driver_event *begin, ek_driver_event *end) {
  uint64_t first = 0, last = 0;
  pthread_mutex_lock(&lock);
  int code =
      ek_cl.clGetEventProfilingInfo(((event *)begin)->marker, EK_CL_PROFILING_COMMAND_END, sizeof first, &first, NULL);
  if (!code)
    code = ek_cl.clGetEventProfilingInfo(((event *)end)->marker, EK_CL_PROFILING_COMMAND_END, sizeof last, &last, NULL);
  pthread_mutex_unlock(&lock);
  *seconds = 1e-9 * (double)(int64_t)(last - first);
  return ek_opencl_result(code);
}

/* It has no reserve_stack, because the compiler refuses every kernel that would need one. */
const ek_driver ek_opencl_driver = {
    .classify = classify,
    .explain = explain,
    .open = ek_opencl_open,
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
    .load = ek_opencl_load,
    .unload = ek_opencl_unload,
    .launch = launch,
};
