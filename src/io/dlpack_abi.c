/* DLPack's codes for element types and devices. One table serves both directions, so what is exported can be imported.
 */
#include "io/dlpack_abi.h"

#include <einkorn/error.h>
#include <einkorn/host/library.h>
#include <einkorn/memory.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const ek_dl_type types[] = {
    [EK_TYPE_BOOL] = {EK_DL_BOOL, 8, 1},
    [EK_TYPE_INT8] = {EK_DL_INT, 8, 1},
    [EK_TYPE_UINT8] = {EK_DL_UINT, 8, 1},
    [EK_TYPE_INT16] = {EK_DL_INT, 16, 1},
    [EK_TYPE_UINT16] = {EK_DL_UINT, 16, 1},
    [EK_TYPE_INT32] = {EK_DL_INT, 32, 1},
    [EK_TYPE_UINT32] = {EK_DL_UINT, 32, 1},
    [EK_TYPE_INT64] = {EK_DL_INT, 64, 1},
    [EK_TYPE_UINT64] = {EK_DL_UINT, 64, 1},
    [EK_TYPE_HALF] = {EK_DL_FLOAT, 16, 1},
    [EK_TYPE_BFLOAT16] = {EK_DL_BFLOAT, 16, 1},
    [EK_TYPE_FLOAT] = {EK_DL_FLOAT, 32, 1},
    [EK_TYPE_DOUBLE] = {EK_DL_FLOAT, 64, 1},
    [EK_TYPE_COMPLEX_FLOAT] = {EK_DL_COMPLEX, 64, 1},
    [EK_TYPE_COMPLEX_DOUBLE] = {EK_DL_COMPLEX, 128, 1},
};
enum { TYPES = sizeof types / sizeof *types };

ek_dl_type ek_dl_type_for(ek_type type) { return types[(unsigned)type < TYPES ? type : EK_TYPE_OTHER]; }

ek_type ek_type_for_dl(ek_dl_type type) {
  for (int k = 0; k < TYPES; k++)
    if (types[k].code == type.code && types[k].bits == type.bits && type.lanes == 1) return (ek_type)k;
  return EK_TYPE_OTHER;
}

/* Any other memory that the host reaches is the CPU's. So is pinned memory on the way out, because PyTorch takes it
 * under no other name. */
static const struct {
  int32_t type;
  const char *prefix; /* of a queue's name, before the device's number */
  ek_space space;
} devices[] = {
    {EK_DL_CUDA, "cuda:", EK_DEVICE},
    {EK_DL_CUDA_MANAGED, "cuda:", EK_SHARED},
    {EK_DL_ROCM, "hip:", EK_DEVICE},
    {EK_DL_EXTENSION, "sim:", EK_DEVICE},
};
enum { DEVICES = sizeof devices / sizeof *devices };

ek_dl_device ek_dl_device_for(uint64_t handle) {
  const ek_space space = ek_space_of_(handle);
  const char *const name = ek_exec_name(ek_home_exec_(handle));
  for (int k = 0; k < DEVICES; k++) {
    const size_t length = strlen(devices[k].prefix);
    if (devices[k].space == space && strncmp(name, devices[k].prefix, length) == 0)
      return (ek_dl_device){devices[k].type, space == EK_DEVICE ? (int32_t)strtol(name + length, NULL, 10) : 0};
  }
  return (ek_dl_device){space == EK_DEVICE ? EK_DL_NO_DEVICE : EK_DL_CPU, 0};
}

/* DLPack gives all managed memory the number 0, and every GPU can reach it. So it goes to the GPU of the default queue,
 * or else to the back end's default device, for which the name with no number stands. */
static void name_default_gpu(char *name, size_t size, const char *prefix) {
  const char *const current = ek_is_initialized() ? ek_exec_name(ek_default_exec()) : "";
  if (strncmp(current, prefix, strlen(prefix)) == 0)
    snprintf(name, size, "%s", current);
  else
    snprintf(name, size, "%.*s", (int)strcspn(prefix, ":"), prefix);
}

ek_status ek_handle_for_dl(uint64_t *handle, ek_dl_device device, const char *call) {
  if (device.type == EK_DL_CPU || device.type == EK_DL_CUDA_HOST || device.type == EK_DL_ROCM_HOST)
    return ek_wrapped_handle_(handle, NULL, EK_HOST, call);
  for (int k = 0; k < DEVICES; k++) {
    if (devices[k].type != device.type) continue;
    char name[32];
    snprintf(name, sizeof name, "%s%d", devices[k].prefix, device.id);
    if (devices[k].space == EK_SHARED) name_default_gpu(name, sizeof name, devices[k].prefix);
    return ek_wrapped_handle_(handle, name, devices[k].space, call);
  }
  return ek_fail(
      EK_ERROR_SPACE,
      "%s: no back end reaches DLPack's device type %d. Move the tensor to the CPU, or a CUDA or ROCm device.", call,
      device.type);
}
