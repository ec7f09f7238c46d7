/* From SPIR-V to a queued kernel. The driver's own compilation is the slow one, so its result is kept in the disk cache
 * too. */
#include "backends/gpu/cache.h"
#include "backends/opencl/driver.h"
#include "backends/opencl/spirv.h"

#include <stdio.h>
#include <stdlib.h>

typedef struct module {
  ek_cl_program program;
  ek_cl_kernel kernel;
  ek_spirv_parameter *parameters;
  size_t parameter_count;
} module;

static _Thread_local char build_log[400];

const char *ek_opencl_build_log(void) { return build_log; }

/* Intel's runtime for CPUs takes seconds to turn a kernel into vector code. Unoptimised, it takes a twentieth of that,
 * and runs a wave's lanes in turn from one shuffle to the next. That fails where part of a wave votes alone, and has
 * miscompiled loops around a wave's barriers. So only the tests ask for it, and kernels of those kinds never get it. */
static bool can_hurry(const ek_opencl_device *device, const ek_image *image) {
  const char *const asked = secure_getenv("EK_TEST_HURRY");
  return asked && *asked && !device->is_gpu && !ek_spirv_votes(image);
}

static void write_options(char *options, size_t size, const ek_opencl_device *device, bool hurry) {
  const bool rounds = ek_opencl_number(device, EK_CL_DEVICE_SINGLE_FP_CONFIG) & EK_CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT;
  (void)snprintf(options, size, "-cl-std=CL3.0%s%s%s", rounds ? " -cl-fp32-correctly-rounded-divide-sqrt" : "",
                 device->is_gpu ? " -cl-intel-greater-than-4GB-buffer-required" : "", hurry ? " -cl-opt-disable" : "");
}

static ek_digest binary_key(const ek_opencl_device *device, const ek_image *image, const char *options) {
  char driver[256] = "";
  ek_cl.clGetDeviceInfo(device->id, EK_CL_DRIVER_VERSION, sizeof driver - 1, driver, NULL);
  const ek_digest key = ek_digest_bytes(EK_DIGEST_START, image->data, image->size);
  return ek_digest_string(ek_digest_string(ek_digest_string(key, device->name), driver), options);
}

/* NULL if the cache has no binary that the driver takes. */
static ek_cl_program recall_binary(const ek_opencl_device *device, ek_digest key, const char *options) {
  size_t size = 0;
  unsigned char *const binary = ek_cache_load(&size, key);
  if (!binary) return NULL;
  ek_cl_program program = ek_cl.clCreateProgramWithBinary(device->context, 1, &device->id, &size,
                                                          (const unsigned char *[]){binary}, NULL, NULL);
  free(binary);
  if (!program || !ek_cl.clBuildProgram(program, 1, &device->id, options, NULL, NULL)) return program;
  ek_cl.clReleaseProgram(program);
  return NULL;
}

/* A program has a place for the binary of each device of the context, and only one has been built. */
static void store_binary(ek_cl_program program, const ek_opencl_device *device, ek_digest key) {
  ek_cl_device ids[EK_OPENCL_MOST_DEVICES] = {0};
  size_t sizes[EK_OPENCL_MOST_DEVICES] = {0}, bytes = 0;
  unsigned char *binaries[EK_OPENCL_MOST_DEVICES] = {0};
  if (ek_cl.clGetProgramInfo(program, EK_CL_PROGRAM_DEVICES, sizeof ids, (void *)ids, &bytes) ||
      ek_cl.clGetProgramInfo(program, EK_CL_PROGRAM_BINARY_SIZES, bytes, sizes, NULL))
    return;
  for (int k = 0; k < EK_OPENCL_MOST_DEVICES; k++) {
    if (ids[k] != device->id || !sizes[k] || !(binaries[k] = malloc(sizes[k]))) continue;
    if (!ek_cl.clGetProgramInfo(program, EK_CL_PROGRAM_BINARIES, bytes, (void *)binaries, NULL))
      ek_cache_store(key, binaries[k], sizes[k]);
    free(binaries[k]);
    return;
  }
}

static void keep_build_log(ek_cl_program program, const ek_opencl_device *device) {
  size_t size = 0;
  if (ek_cl.clGetProgramBuildInfo(program, device->id, EK_CL_PROGRAM_BUILD_LOG, 0, NULL, &size)) return;
  char *const whole = calloc(size + 1, 1);
  if (whole && !ek_cl.clGetProgramBuildInfo(program, device->id, EK_CL_PROGRAM_BUILD_LOG, size, whole, NULL))
    (void)snprintf(build_log, sizeof build_log, "%s", whole);
  free(whole);
}

static int build(module *loaded, const ek_opencl_device *device, const ek_image *image) {
  char options[128];
  const bool hurry = can_hurry(device, image);
  write_options(options, sizeof options, device, hurry);
  const ek_digest key = binary_key(device, image, options);
  if ((loaded->program = recall_binary(device, key, options))) return 0;
  int code = 0;
  ek_image given = *image;
  if (hurry && !ek_spirv_unoptimised(&given, image)) return EK_CL_OUT_OF_HOST_MEMORY;
  loaded->program = ek_cl.clCreateProgramWithIL(device->context, given.data, given.size, &code);
  if (hurry) free(given.data);
  if (code) return code;
  code = ek_cl.clBuildProgram(loaded->program, 1, &device->id, options, NULL, NULL);
  if (code)
    keep_build_log(loaded->program, device);
  else
    store_binary(loaded->program, device, key);
  return code;
}

/* Views lie inside the arguments, where the driver cannot see which memory a kernel uses. */
static int allow_any_memory(ek_cl_kernel kernel) {
  static const unsigned kinds[] = {EK_CL_KERNEL_EXEC_INFO_INDIRECT_HOST_ACCESS_INTEL,
                                   EK_CL_KERNEL_EXEC_INFO_INDIRECT_DEVICE_ACCESS_INTEL,
                                   EK_CL_KERNEL_EXEC_INFO_INDIRECT_SHARED_ACCESS_INTEL};
  const unsigned yes = 1;
  int code = 0;
  for (size_t k = 0; k < sizeof kinds / sizeof *kinds && !code; k++)
    code = ek_cl.clSetKernelExecInfo(kernel, kinds[k], sizeof yes, &yes);
  return code;
}

static void release(module *loaded) {
  if (loaded->kernel) ek_cl.clReleaseKernel(loaded->kernel);
  if (loaded->program) ek_cl.clReleaseProgram(loaded->program);
  free(loaded->parameters);
  free(loaded);
}

ek_driver_result ek_opencl_load(ek_driver_kernel *kernel, ek_driver_context *context, const ek_target *target,
                                const ek_image *image, const char *name, int threads) {
  const ek_opencl_device *const device = ek_opencl_device_of(context);
  module *const loaded = calloc(1, sizeof *loaded);
  if (!loaded) return ek_opencl_result(EK_CL_OUT_OF_HOST_MEMORY);
  *build_log = '\0';
  uint64_t static_bytes = 0;
  loaded->parameters = ek_spirv_parameters(&loaded->parameter_count, image, name);
  int code = loaded->parameters ? build(loaded, device, image) : EK_CL_INVALID_BINARY;
  if (!code) loaded->kernel = ek_cl.clCreateKernel(loaded->program, name, &code);
  if (!code) code = allow_any_memory(loaded->kernel);
  if (!code)
    code = ek_cl.clGetKernelWorkGroupInfo(loaded->kernel, device->id, EK_CL_KERNEL_LOCAL_MEM_SIZE, sizeof static_bytes,
                                          &static_bytes, NULL);
  if (code) {
    release(loaded);
    return ek_opencl_result(code);
  }
  const size_t taken = ek_min_size(static_bytes + 2 * (size_t)EK_MAX_ALIGNMENT_, target->max_shared_bytes);
  *kernel = (ek_driver_kernel){(ek_driver_module *)loaded, (ek_driver_function *)loaded->kernel,
                               target->max_shared_bytes - taken, target->multiprocessor_threads / threads};
  return 0;
}

void ek_opencl_unload(const ek_driver_kernel *kernel) { release((module *)kernel->module); }

/* The scratch is the last parameter, and has no value. It gets room to be aligned in. */
static int set_argument(const module *loaded, unsigned k, const ek_driver_launch *grid) {
  const ek_spirv_parameter *const parameter = &loaded->parameters[k];
  if (parameter->kind == EK_SPIRV_LOCAL_POINTER)
    return ek_cl.clSetKernelArg(loaded->kernel, k, grid->dynamic_shared_bytes + EK_MAX_ALIGNMENT_, NULL);
  if (parameter->kind == EK_SPIRV_GLOBAL_POINTER)
    return ek_cl.clSetKernelArgMemPointerINTEL(loaded->kernel, k, *(void *const *)grid->parameters[k]);
  return ek_cl.clSetKernelArg(loaded->kernel, k, parameter->size, grid->parameters[k]);
}

/* device/machine.cuh says why the block's shape is the offset. */
int ek_opencl_enqueue(ek_cl_event *done, ek_cl_queue queue, const ek_driver_kernel *kernel,
                      const ek_driver_launch *grid) {
  const module *const loaded = (const module *)kernel->module;
  int code = 0;
  for (unsigned k = 0; k < loaded->parameter_count && !code; k++) code = set_argument(loaded, k, grid);
  const size_t shape[] = {grid->threads[0], grid->threads[1], grid->threads[2]};
  const size_t local[] = {shape[0] * shape[1] * shape[2], 1, 1};
  const size_t global[] = {local[0] * grid->blocks[0], grid->blocks[1], grid->blocks[2]};
  return code ? code : ek_cl.clEnqueueNDRangeKernel(queue, loaded->kernel, 3, shape, global, local, 0, NULL, done);
}
