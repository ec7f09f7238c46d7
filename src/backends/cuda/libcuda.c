/* Either every function of the driver that the back end calls is found, or the back end does not start. */
#include "backends/cuda/libcuda.h"

#include "base/error.h"

#include <dlfcn.h>
#include <link.h>
#include <stdatomic.h>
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

/* NULL if the driver lacks it. */
static void *find_function(void *library, const char *name) {
  ek_cu_result (*find)(const char *name, void **address, int version, uint64_t flags, unsigned *outcome) = NULL;
  find = (__typeof__(find))dlsym(library, "cuGetProcAddress_v2");
  void *address = NULL;
  return find && !find(name, &address, EK_CU_VERSION, EK_CU_GET_PROC_ADDRESS_LEGACY_STREAM, NULL) ? address : NULL;
}

static ek_status find_functions(void *library) {
  if (!dlsym(library, "cuGetProcAddress_v2"))
    return ek_error_set(EK_ERROR_UNAVAILABLE, "the NVIDIA driver is older than CUDA %d. Upgrade it.",
                        EK_CU_VERSION / 1000);
  for (size_t k = 0; k < sizeof functions / sizeof *functions; k++) {
    void *const address = find_function(library, functions[k].name);
    if (!address)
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

static int count_loads(struct dl_phdr_info *library, size_t size, void *count) {
  (void)size;
  *(unsigned long long *)count = library->dlpi_adds;
  return 1;
}

/* Asking the loader for a library that it has not loaded searches the disk, so that is done again only after the
 * process has loaded something new. */
ek_cu_pointer_query ek_cu_find_pointer_query(void) {
  static _Atomic(ek_cu_pointer_query) found;
  static _Atomic unsigned long long loads_seen;
  if (found) return found;
  unsigned long long loads = 0;
  dl_iterate_phdr(count_loads, &loads);
  if (loads != loads_seen) {
    void *const library = dlopen("libcuda.so.1", RTLD_NOW | RTLD_LOCAL | RTLD_NOLOAD);
    if (library) found = (ek_cu_pointer_query)find_function(library, "cuPointerGetAttributes");
    loads_seen = loads;
  }
  return found;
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
