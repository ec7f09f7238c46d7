/* Either every function of the driver that the back end calls is found, or the back end does not start. */
#include "backends/cuda/libcuda.h"

#include "base/error.h"

#include <dlfcn.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>

ek_cu_driver ek_cu;

static const struct {
  const char *name;
  size_t offset;
} functions[] = {
#define FUNCTION(name, parameters) {#name, offsetof(ek_cu_driver, name)},
    EK_CU_FUNCTIONS(FUNCTION)};

static ek_status find_functions(void *library) {
  ek_cu_result (*find)(const char *name, void **address, int version, uint64_t flags, unsigned *outcome) = NULL;
  void *address = dlsym(library, "cuGetProcAddress_v2");
  if (!address)
    return ek_error_set(EK_ERROR_UNAVAILABLE, "the NVIDIA driver is older than CUDA %d. Upgrade it.",
                        EK_CU_VERSION / 1000);
  memcpy((void *)&find, (const void *)&address, sizeof find);
  for (size_t k = 0; k < sizeof functions / sizeof *functions; k++) {
    address = NULL;
    if (find(functions[k].name, &address, EK_CU_VERSION, EK_CU_GET_PROC_ADDRESS_LEGACY_STREAM, NULL) || !address)
      return ek_error_set(EK_ERROR_UNAVAILABLE,
                          "libcuda.so.1 does not supply %s, so it is a stub or a broken driver. "
                          "Take the toolkit's stubs folder off LD_LIBRARY_PATH.",
                          functions[k].name);
    memcpy((char *)&ek_cu + functions[k].offset, (const void *)&address, sizeof address);
  }
  return EK_OK;
}

ek_status ek_cu_open(void) {
  void *const library = dlopen("libcuda.so.1", RTLD_NOW | RTLD_LOCAL);
  if (!library) return ek_error_set(EK_ERROR_UNAVAILABLE, "no NVIDIA driver is installed (%s).", dlerror());
  const ek_status status = find_functions(library);
  if (status) return status;
  const ek_cu_result result = ek_cu.cuInit(0);
  return result ? ek_error_set(EK_ERROR_UNAVAILABLE, "the NVIDIA driver reports: %s.", ek_cu_explain(result)) : EK_OK;
}

const char *ek_cu_explain(ek_cu_result result) {
  static _Thread_local char text[256];
  const char *name = NULL, *meaning = NULL;
  if (ek_cu.cuGetErrorName(result, &name) || ek_cu.cuGetErrorString(result, &meaning))
    (void)snprintf(text, sizeof text, "error %u", result);
  else
    (void)snprintf(text, sizeof text, "%s (%s)", meaning, name);
  return text;
}
