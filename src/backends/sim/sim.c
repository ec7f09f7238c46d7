/* The sim back end: two discrete GPUs, simulated on the CPU. Wherever the model leaves a choice, it makes the one that
 * a wrong program is least likely to survive, and it makes the same one on every run. */
#include "backends/sim/memory.h"
#include "backends/sim/queue.h"
#include "backends/sim/segfault.h"
#include "backends/sim/team.h"

/* The scratch is an H100's. */
enum { FAST_SCRATCH = 219 << 10, CONCURRENCY = 4 * EK_SIM_MOST_MEMBERS };

static ek_status start(int *device_count) {
  const ek_status status = ek_sim_memory_start();
  if (status) return status;
  ek_sim_segfault_start();
  *device_count = EK_SIM_DEVICES;
  return EK_OK;
}

static void stop(void) {
  ek_sim_queues_stop();
  ek_sim_teams_stop();
  ek_sim_segfault_stop();
  ek_sim_memory_stop();
}

static void describe(ek_text *text, int ordinal) {
  ek_text_printf(text, "a simulated GPU with %zu MiB, guarded by %s", ek_sim_capacity(ordinal) >> 20,
                 ek_sim_protects_each_thread(ordinal) ? "a protection key" : "mprotect");
}

static ek_status open_device(ek_device *device) {
  device->concurrency = CONCURRENCY;
  device->max_team_size = EK_SIM_MOST_MEMBERS;
  device->max_vector_size = ek_sim_warp();
  device->fast_scratch = FAST_SCRATCH;
  return EK_OK;
}

const ek_backend ek_sim_backend = {
    .name = "sim",
    .discrete = true,
    .poisons = true,
    .start = start,
    .stop = stop,
    .describe = describe,
    .open_device = open_device,
    .submit = ek_sim_submit,
    .submit_timed = ek_sim_submit_timed,
    .open_queue = ek_sim_open_queue,
    .close_queue = ek_sim_close_queue,
    .fence = ek_sim_fence,
    .settle = ek_sim_settle,
    .idle = ek_sim_idle,
    .wait_for = ek_sim_wait_for,
    .allocate = ek_sim_allocate,
    .deallocate = ek_sim_deallocate,
    .locate = ek_sim_locate,
};
