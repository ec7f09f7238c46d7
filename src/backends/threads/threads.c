/* The threads back end: the host's cores, through the library's own pool. */
#include "backends/host/host.h"
#include "backends/threads/pool.h"
#include "backends/threads/topology.h"
#include "base/settings.h"

static ek_status start(int *device_count) {
  *device_count = 1;
  const int usable = ek_usable_processors() / (ek_config.sharing.sharers ? ek_config.sharing.sharers : 1);
  return ek_pool_start(ek_config.threads ? (int)ek_config.threads : usable + !usable, ek_config.bind);
}

static void describe(ek_text *text, int ordinal) {
  (void)ordinal;
  ek_text_printf(text, "a pool of %d thread%s", ek_pool_size(), ek_pool_size() == 1 ? "" : "s");
}

static ek_status open_device(ek_device *device) {
  ek_host_set_limits(device, ek_pool_size());
  return EK_OK;
}

const ek_backend ek_threads_backend = {
    .name = "threads",
    .start = start,
    .stop = ek_pool_stop,
    .describe = describe,
    .open_device = open_device,
    .submit = ek_host_submit,
    .parallel = ek_pool_run,
};
