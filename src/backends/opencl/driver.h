/* OpenCL behind the table of gpu/driver.h, and the entries of ek_backend that need no open device. A stream is a
 * cl_command_queue, and a result is OpenCL's own error code, negated. */
#ifndef EK_BACKENDS_OPENCL_DRIVER_H
#define EK_BACKENDS_OPENCL_DRIVER_H

#include "backends/gpu/driver.h"
#include "backends/opencl/libopencl.h"

enum { EK_OPENCL_MOST_DEVICES = 64 };

/* One device. All that can be used share one OpenCL context, so pinned and shared memory reach them all. */
struct ek_opencl_device {
  ek_cl_platform platform;
  ek_cl_device id;
  ek_cl_context context;
  bool is_gpu;
  const char *lack; /* why it cannot be used, or NULL */
  char name[96];
};
typedef struct ek_opencl_device ek_opencl_device;

static inline const ek_opencl_device *ek_opencl_device_of(const ek_driver_context *context) {
  return (const ek_opencl_device *)context;
}

static inline ek_driver_result ek_opencl_result(int code) { return (ek_driver_result)-code; }

/* Usable once ek_opencl_start has succeeded. */
extern const ek_driver ek_opencl_driver;

/* devices.c */
ek_status ek_opencl_start(int *device_count);
void ek_opencl_describe(ek_text *text, int ordinal);
ek_space ek_opencl_locate(const void *address, int *ordinal);
ek_status ek_opencl_open(ek_driver_context **context, ek_target *target, const ek_device *device);

/* A property that is an unsigned integer of any width, or 0 if the device has none such. */
uint64_t ek_opencl_number(const ek_opencl_device *device, unsigned which);

/* kernels.c. ek_opencl_enqueue sets the kernel's arguments, so only one thread may be in it at a time. */
ek_driver_result ek_opencl_load(ek_driver_kernel *kernel, ek_driver_context *context, const ek_target *target,
                                const ek_image *image, const char *name, int threads);
void ek_opencl_unload(const ek_driver_kernel *kernel);
int ek_opencl_enqueue(ek_cl_event *done, ek_cl_queue queue, const ek_driver_kernel *kernel,
                      const ek_driver_launch *grid);

/* The start of what the driver's compiler said, when this thread's last load failed. */
const char *ek_opencl_build_log(void);

#endif
