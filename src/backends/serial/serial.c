/* The serial back end: everything on the calling thread. It is the reference for the others. */
#include "backends/host/host.h"

static ek_status start(int *device_count) {
  *device_count = 1;
  return EK_OK;
}

static void describe(ek_text *text, int ordinal) {
  (void)ordinal;
  ek_text_printf(text, "the calling thread");
}

static ek_status open_device(ek_device *device) {
  ek_host_set_limits(device, 1);
  return EK_OK;
}

static void parallel(ek_worker_fn work, void *context, int workers) {
  for (int worker = 0; worker < workers; worker++) work(context, worker, workers);
}

const ek_backend ek_serial_backend = {
    .name = "serial",
    .start = start,
    .describe = describe,
    .open_device = open_device,
    .submit = ek_host_submit,
    .parallel = parallel,
};
