/* Finding and opening OpenCL devices. Those that can be used come first, and the GPUs first among them, so that
 * opencl:0 is the best there is. The list and its context are made once, and last until the process ends. */
#include "backends/gpu/shipped.h"
#include "backends/opencl/compiler.h"
#include "backends/opencl/driver.h"
#include "backends/opencl/toolchain.h"
#include "base/error.h"

#include <stdio.h>

enum { MOST_PLATFORMS = 16, LEAST_BLOCK_THREADS = 256, LEAST_SHARED_BYTES = 64 << 10 };

static ek_opencl_device devices[EK_OPENCL_MOST_DEVICES];
static _Atomic int device_total; /* 0 until the list is complete */

uint64_t ek_opencl_number(const ek_opencl_device *device, unsigned which) {
  uint64_t value = 0; /* whose low bytes come first */
  return ek_cl.clGetDeviceInfo(device->id, which, sizeof value, &value, NULL) ? 0 : value;
}

static bool mentions(const ek_opencl_device *device, unsigned which, const char *word) {
  char text[8192] = "";
  return !ek_cl.clGetDeviceInfo(device->id, which, sizeof text - 1, text, NULL) && strstr(text, word);
}

static bool has_whole_warps(const ek_opencl_device *device) {
  size_t sizes[16] = {0};
  ek_cl.clGetDeviceInfo(device->id, EK_CL_DEVICE_SUB_GROUP_SIZES_INTEL, sizeof sizes, sizes, NULL);
  for (size_t k = 0; k < sizeof sizes / sizeof *sizes; k++)
    if (sizes[k] == 32) return true;
  return false;
}

/* PoCL claims all that is needed, and gives wrong results for teams. */
static const char *find_lack(const ek_opencl_device *device) {
#define NEEDED(extension) \
  { #extension, "it lacks " #extension }
  static const char *const extensions[][2] = {
      NEEDED(cl_intel_unified_shared_memory), NEEDED(cl_khr_fp64),
      NEEDED(cl_khr_int64_extended_atomics),  NEEDED(cl_khr_subgroup_ballot),
      NEEDED(cl_khr_subgroup_shuffle),        NEEDED(cl_khr_subgroup_non_uniform_vote)};
  char vendor[256] = "";
  ek_cl.clGetPlatformInfo(device->platform, EK_CL_PLATFORM_VENDOR, sizeof vendor - 1, vendor, NULL);
  if (!strstr(vendor, "Intel")) return "its OpenCL driver is not Intel's";
  for (size_t k = 0; k < sizeof extensions / sizeof *extensions; k++)
    if (!mentions(device, EK_CL_DEVICE_EXTENSIONS, extensions[k][0])) return extensions[k][1];
  if (!mentions(device, EK_CL_DEVICE_IL_VERSION, "SPIR-V_1.3")) return "it does not read SPIR-V 1.3";
  if (!has_whole_warps(device)) return "it has no sub-groups of 32";
  if (ek_opencl_number(device, EK_CL_DEVICE_MAX_WORK_GROUP_SIZE) < LEAST_BLOCK_THREADS)
    return "it has no work-groups of 256";
  if (ek_opencl_number(device, EK_CL_DEVICE_LOCAL_MEM_SIZE) < LEAST_SHARED_BYTES)
    return "it has under 64 KiB of local memory";
  return NULL;
}

static int rank_of(const ek_opencl_device *device) { return device->lack ? 2 : !device->is_gpu; }

/* Keeps the order in which devices of one rank were found. */
static void sort_devices(int count) {
  for (int k = 1; k < count; k++) {
    const ek_opencl_device moved = devices[k];
    int place = k;
    for (; place && rank_of(&devices[place - 1]) > rank_of(&moved); place--) devices[place] = devices[place - 1];
    devices[place] = moved;
  }
}

static int list_devices(void) {
  ek_cl_platform platforms[MOST_PLATFORMS];
  unsigned platform_count = 0;
  int count = 0;
  if (ek_cl.clGetPlatformIDs(MOST_PLATFORMS, platforms, &platform_count)) return 0;
  for (unsigned p = 0; p < platform_count && p < MOST_PLATFORMS; p++) {
    ek_cl_device ids[EK_OPENCL_MOST_DEVICES];
    unsigned id_count = 0;
    if (ek_cl.clGetDeviceIDs(platforms[p], UINT32_MAX, EK_OPENCL_MOST_DEVICES, ids, &id_count)) continue;
    for (unsigned k = 0; k < id_count && count < EK_OPENCL_MOST_DEVICES; k++) {
      ek_opencl_device *const device = &devices[count++];
      char name[1024] = "";
      ek_cl.clGetDeviceInfo(ids[k], EK_CL_DEVICE_NAME, sizeof name - 1, name, NULL);
      *device = (ek_opencl_device){.platform = platforms[p], .id = ids[k]};
      memcpy(device->name, name, sizeof device->name - 1);
      device->is_gpu = ek_opencl_number(device, EK_CL_DEVICE_TYPE) & EK_CL_DEVICE_TYPE_GPU;
      device->lack = find_lack(device);
    }
  }
  sort_devices(count);
  for (int k = 1; k < count; k++)
    if (!devices[k].lack && devices[k].platform != devices->platform)
      devices[k].lack = "it has another driver than opencl:0, and a program can use only one";
  sort_devices(count);
  return count;
}

static ek_status create_context(int count) {
  ek_cl_device ids[EK_OPENCL_MOST_DEVICES];
  unsigned usable = 0;
  for (; (int)usable < count && !devices[usable].lack; usable++) ids[usable] = devices[usable].id;
  if (!usable)
    return ek_error_set(EK_ERROR_UNAVAILABLE, "%s cannot be used, because %s.", devices->name, devices->lack);
  const ek_status status = ek_cl_load_extensions(devices->platform);
  if (status) return status;
  int code = 0;
  ek_cl_context context = ek_cl.clCreateContext(NULL, usable, ids, NULL, NULL, &code);
  if (code) return ek_error_set(EK_ERROR_UNAVAILABLE, "%s has no context: OpenCL error %d.", devices->name, code);
  for (unsigned k = 0; k < usable; k++) devices[k].context = context;
  return EK_OK;
}

ek_status ek_opencl_start(int *device_count) {
  if (!device_total) {
    ek_status status = ek_cl_load();
    if (status) return status;
    const int count = list_devices();
    if (!count) return ek_error_set(EK_ERROR_UNAVAILABLE, "the OpenCL loader finds no device.");
    if ((status = create_context(count))) return status;
    device_total = count;
  }
  *device_count = device_total;
  return ek_shipped_open();
}

void ek_opencl_describe(ek_text *text, int ordinal) {
  const ek_opencl_device *const device = &devices[ordinal];
  char driver[256] = "";
  ek_cl.clGetDeviceInfo(device->id, EK_CL_DRIVER_VERSION, sizeof driver - 1, driver, NULL);
  if (device->lack)
    ek_text_printf(text, "%s, which cannot be used, because %s", device->name, device->lack);
  else
    ek_text_printf(text, "%s, %s, %d compute units, %.1f GiB, driver %s (experimental)", device->name,
                   device->is_gpu ? "a GPU" : "no GPU", (int)ek_opencl_number(device, EK_CL_DEVICE_MAX_COMPUTE_UNITS),
                   (double)ek_opencl_number(device, EK_CL_DEVICE_GLOBAL_MEM_SIZE) / (1 << 30), driver);
}

/* Memory belongs to a context, so there is none to know before the back end has made its own. */
ek_space ek_opencl_locate(const void *address, int *ordinal) {
  unsigned type = 0;
  ek_cl_device owner = NULL;
  if (!device_total || !address ||
      ek_cl.clGetMemAllocInfoINTEL(devices->context, address, EK_CL_MEM_ALLOC_TYPE_INTEL, sizeof type, &type, NULL))
    return EK_HOST;
  if (type != EK_CL_MEM_TYPE_DEVICE_INTEL)
    return type == EK_CL_MEM_TYPE_SHARED_INTEL ? EK_SHARED : type == EK_CL_MEM_TYPE_HOST_INTEL ? EK_PINNED : EK_HOST;
  ek_cl.clGetMemAllocInfoINTEL(devices->context, address, EK_CL_MEM_ALLOC_DEVICE_INTEL, sizeof(ek_cl_device),
                               (void *)&owner, NULL);
  for (int k = 0; k < device_total; k++)
    if (devices[k].id == owner) *ordinal = k;
  return EK_DEVICE;
}

/* A GPU's compute units are vector engines. Several make a core, which has the local memory. A CPU's each run one
 * work-group. */
static void count_multiprocessors(ek_target *target, const ek_opencl_device *device) {
  const int units = (int)ek_opencl_number(device, EK_CL_DEVICE_MAX_COMPUTE_UNITS);
  const int engines = device->is_gpu ? (int)ek_opencl_number(device, EK_CL_DEVICE_NUM_EUS_PER_SUB_SLICE_INTEL) : 0;
  const int waves = engines * (int)ek_opencl_number(device, EK_CL_DEVICE_NUM_THREADS_PER_EU_INTEL);
  target->multiprocessors = waves ? (int)ek_divide_up(units, engines) : units;
  target->multiprocessor_threads = (int)ek_max_index((ek_index)waves * target->wave, target->max_block_threads);
}

ek_status ek_opencl_open(ek_driver_context **context, ek_target *target, const ek_device *device) {
  ek_opencl_device *const found = &devices[device->ordinal];
  if (found->lack)
    return ek_error_set(EK_ERROR_UNAVAILABLE, "%s, %s, cannot be used, because %s.", device->name, found->name,
                        found->lack);
  (void)ek_opencl_target(target, EK_OPENCL_ARCH);
  memcpy(target->model, found->name, sizeof target->model);
  while ((uint64_t)target->max_block_threads > ek_opencl_number(found, EK_CL_DEVICE_MAX_WORK_GROUP_SIZE))
    target->max_block_threads_z = target->max_block_threads /= 2;
  target->max_argument_bytes = ek_opencl_argument_bytes(ek_opencl_number(found, EK_CL_DEVICE_MAX_PARAMETER_SIZE));
  target->max_shared_bytes = ek_opencl_number(found, EK_CL_DEVICE_LOCAL_MEM_SIZE);
  target->misses_host_writes = !(ek_opencl_number(found, EK_CL_DEVICE_HOST_MEM_CAPABILITIES_INTEL) &
                                 EK_CL_UNIFIED_SHARED_MEMORY_CONCURRENT_ACCESS_INTEL);
  count_multiprocessors(target, found);
  *context = (ek_driver_context *)found;
  ek_digest identity = 0;
  return ek_shipped_choose(target, ek_toolchain_identify(&identity) ? ek_last_error() : NULL);
}
