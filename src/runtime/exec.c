/* The public calls on queues. Each refuses a queue that is NULL or destroyed before it touches a back end. */
#include "base/error.h"
#include "runtime/device.h"
#include "runtime/hold.h"
#include "runtime/order.h"

static ek_status require_live(const ek_exec *exec, const char *call) {
  const ek_status status = ek_require_init(call);
  if (status || (exec && exec->backend)) return status;
  return ek_error_set(EK_ERROR_ARGUMENT, "%s was given %s. Use ek_default_exec(), or a queue from ek_exec_create.",
                      call, exec ? "a queue that has been destroyed" : "NULL for a queue");
}

static ek_status require_outside_device_kernel(const char *call, bool uses_device) {
  if (!ek_now_running.job || !(uses_device || ek_now_running.exec->backend->discrete)) return EK_OK;
  return ek_error_set(EK_ERROR_STATE,
                      "%s was called from inside kernel '%s', which only a host queue allows from a host kernel. "
                      "For nested parallelism use a team kernel.",
                      call, ek_now_running.job->plan->site.name);
}

ek_status ek_require_exec(const ek_exec *exec, const char *call) {
  const ek_status status = require_live(exec, call);
  if (status) return status;
  if (exec->backend->discrete && ek_queues_forked())
    return ek_error_set(EK_ERROR_STATE,
                        "%s cannot use %s in the child of a fork. Fork before ek_init, or use ek_host_exec() here.",
                        call, exec->device->name);
  return require_outside_device_kernel(call, exec->backend->discrete);
}

static ek_status create(const char *call, ek_exec **exec, const char *name, bool foreign, void *native) {
  ek_status status = ek_require_init(call);
  if (!status) status = require_outside_device_kernel(call, true);
  if (status) return status;
  if (!exec || !name) return ek_error_set(EK_ERROR_ARGUMENT, "%s was given NULL for its output or its name.", call);
  const ek_backend *const backend = ek_backend_named(name);
  if (backend && foreign && !backend->native)
    return ek_error_set(EK_ERROR_ARGUMENT, "the %s back end has no native streams. Use ek_exec_create.", backend->name);
  if (backend && backend->discrete && ek_queues_forked())
    return ek_error_set(EK_ERROR_STATE, "%s cannot use %s in the child of a fork. Fork before ek_init.", call, name);
  ek_device *device = NULL;
  status = ek_device_open(&device, name);
  return status ? status : ek_queue_open(exec, device, foreign, native);
}

ek_status ek_exec_create(ek_exec **exec, const char *name) {
  return ek_error_raise(create("ek_exec_create", exec, name, false, NULL));
}

ek_status ek_exec_from_native(ek_exec **exec, const char *name, void *native) {
  return ek_error_raise(create("ek_exec_from_native", exec, name, true, native));
}

void *ek_exec_native(ek_exec *exec) {
  if (ek_error_raise(ek_require_exec(exec, "ek_exec_native")) || !exec->backend->native) return NULL;
  exec->lent = true;
  ek_queue_flush(exec);
  ek_queues_expose();
  return exec->backend->native(exec);
}

ek_status ek_exec_destroy(ek_exec *exec) {
  if (!exec) return EK_OK;
  ek_status status = ek_require_exec(exec, "ek_exec_destroy");
  if (!status && (exec == exec->device->exec || exec == ek_host_exec()))
    status = ek_error_set(EK_ERROR_ARGUMENT,
                          "ek_exec_destroy was given the library's own queue on %s. It takes only "
                          "queues from ek_exec_create and ek_exec_from_native.",
                          exec->device->name);
  if (!status && ek_turn_is_inside(exec))
    status = ek_error_set(EK_ERROR_STATE, "ek_exec_destroy was called from inside a kernel on that same queue. Call it "
                                          "once the launch has returned.");
  if (status) return ek_error_raise(status);
  status = ek_queue_wait(exec);
  if (status != EK_ERROR_STATE) ek_queue_close(exec);
  return ek_error_raise(status);
}

/* A queue's device, or after an error one with no name and no size. */
static const ek_device *device_of(const ek_exec *exec, const char *call) {
  static const ek_device none;
  return ek_error_raise(require_live(exec, call)) ? &none : exec->device;
}

const char *ek_exec_name(const ek_exec *exec) { return device_of(exec, "ek_exec_name")->name; }
int ek_exec_concurrency(const ek_exec *exec) { return device_of(exec, "ek_exec_concurrency")->concurrency; }
int ek_team_size_max(const ek_exec *exec) { return device_of(exec, "ek_team_size_max")->max_team_size; }
int ek_vector_size_max(const ek_exec *exec) { return device_of(exec, "ek_vector_size_max")->max_vector_size; }
size_t ek_scratch_size_max(const ek_exec *exec) { return device_of(exec, "ek_scratch_size_max")->fast_scratch; }

bool ek_exec_is_device(const ek_exec *exec) {
  const ek_backend *const backend = device_of(exec, "ek_exec_is_device")->backend;
  return backend && backend->discrete;
}

ek_status ek_fence(ek_exec *exec) {
  const ek_status status = ek_require_exec(exec, "ek_fence");
  return ek_error_raise(status ? status : ek_queue_wait(exec));
}

ek_status ek_fence_all(void) {
  ek_status status = ek_require_init("ek_fence_all");
  if (!status) status = require_outside_device_kernel("ek_fence_all", true);
  return ek_error_raise(status ? status : ek_queues_wait());
}

ek_status ek_wait_for(ek_exec *later, ek_exec *earlier) {
  ek_status status = ek_require_exec(later, "ek_wait_for");
  if (!status) status = ek_require_exec(earlier, "ek_wait_for");
  if (status || later == earlier) return ek_error_raise(status);
  if (ek_queue_is_recording(later) || ek_queue_is_recording(earlier))
    return ek_fail(EK_ERROR_STATE, "ek_wait_for cannot be recorded, as a graph is one queue's. Call it around "
                                   "ek_graph_launch.");
  if (later->backend != earlier->backend || !later->backend->discrete) return ek_error_raise(ek_queue_wait(earlier));
  status = ek_queue_start_held(earlier);
  const ek_status ordered = later->backend->wait_for(later, earlier); /* after whatever did start */
  return ek_error_raise(ordered ? ordered : status);
}
