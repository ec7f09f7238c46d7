/* The vendor-neutral entries of a GPU back end's table; runtime/backend.h specifies them. A vendor's table lists
 * EK_GPU_BACKEND_ENTRIES, and adds its name, its dialect, start, describe, locate, describe_compiler, target_for, and
 * an open_device and a verify that call the first two functions here. */
#ifndef EK_BACKENDS_GPU_BACKEND_H
#define EK_BACKENDS_GPU_BACKEND_H

#include "backends/gpu/driver.h"
#include "runtime/backend.h"

ek_status ek_gpu_open(ek_device *device, const ek_driver *driver);

/* Does nothing unless the first architecture of the setting 'arch' is this back end's. */
ek_status ek_gpu_verify(const ek_job *job, const ek_backend *backend);

/* Describes the first architecture in a list with commas between, and gives its back end, or NULL if it is nobody's. */
const ek_backend *ek_gpu_target_for(ek_target *target, const char *list);

/* gpu.c */
void ek_gpu_close(ek_device *device);
void *ek_gpu_allocate(ek_device *device, ek_space space, size_t size);
void ek_gpu_deallocate(ek_device *device, ek_space space, void *data, size_t size);
void *ek_gpu_enter_device(ek_device *device);
void ek_gpu_leave_device(ek_device *device, void *previous);

/* queue.c */
ek_status ek_gpu_open_queue(ek_exec *exec, bool foreign, void *native);
void ek_gpu_close_queue(ek_exec *exec);
void *ek_gpu_native(ek_exec *exec);
ek_status ek_gpu_submit(ek_exec *exec, const ek_command *command);
ek_status ek_gpu_fence(ek_exec *exec);
void ek_gpu_settle(ek_exec *exec);
bool ek_gpu_idle(ek_exec *exec);
ek_status ek_gpu_wait_for(ek_exec *later, ek_exec *earlier);
void ek_gpu_begin_batch(ek_exec *exec);
ek_status ek_gpu_end_batch(ek_exec *exec);

/* ahead.c */
bool ek_gpu_is_compiled(ek_exec *exec, const ek_job *job, bool wait);

/* prepare.c */
ek_status ek_gpu_prepare(ek_exec *exec);

/* timing.c */
ek_status ek_gpu_submit_timed(ek_exec *exec, const ek_command *command, ek_timer *timer);

/* graph.c */
ek_status ek_gpu_build_graph(void **out, ek_exec *exec, const ek_command *commands, size_t count);
ek_status ek_gpu_launch_graph(ek_exec *exec, void *built);
ek_status ek_gpu_repeat_graph(bool *queued, ek_exec *exec, void *built, const int *done, ek_index most);
void ek_gpu_destroy_graph(void *built);

#define EK_GPU_BACKEND_ENTRIES                                                                                  \
  .discrete = true, .close_device = ek_gpu_close, .allocate = ek_gpu_allocate, .deallocate = ek_gpu_deallocate, \
  .open_queue = ek_gpu_open_queue, .close_queue = ek_gpu_close_queue, .native = ek_gpu_native,                  \
  .submit = ek_gpu_submit, .submit_timed = ek_gpu_submit_timed, .fence = ek_gpu_fence, .settle = ek_gpu_settle, \
  .idle = ek_gpu_idle, .wait_for = ek_gpu_wait_for, .build_graph = ek_gpu_build_graph,                          \
  .launch_graph = ek_gpu_launch_graph, .destroy_graph = ek_gpu_destroy_graph, .enter = ek_gpu_enter_device,     \
  .leave = ek_gpu_leave_device, .prepare = ek_gpu_prepare, .begin_batch = ek_gpu_begin_batch,                   \
  .end_batch = ek_gpu_end_batch, .is_compiled = ek_gpu_is_compiled, .repeat_graph = ek_gpu_repeat_graph

#endif
