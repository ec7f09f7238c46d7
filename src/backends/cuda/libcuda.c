/* Either every function of the driver that the back end needs is found, or the back end does not start. */
#include "backends/cuda/libcuda.h"

#include "base/error.h"

#include <dlfcn.h>
#include <link.h>
#include <stdatomic.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>

ek_cu_driver ek_cu;

typedef struct function {
  const char *name; /* NULL ends a list */
  size_t offset;
} function;

#define FUNCTION(name, parameters) {#name, offsetof(ek_cu_driver, name)},
static const function needed[] = {EK_CU_FUNCTIONS(FUNCTION){0}}, later[] = {EK_CU_LATER_FUNCTIONS(FUNCTION){0}};

/* NULL if the driver lacks it. */
static void *find_function(void *library, const char *name, int version) {
  ek_cu_result (*find)(const char *name, void **address, int version, uint64_t flags, unsigned *outcome) = NULL;
  find = (__typeof__(find))dlsym(library, "cuGetProcAddress_v2");
  void *address = NULL;
  return find && !find(name, &address, version, EK_CU_GET_PROC_ADDRESS_LEGACY_STREAM, NULL) ? address : NULL;
}

/* Returns the name of the first that the driver lacks, or NULL. */
static const char *find_each(void *library, const function *list, int version) {
  for (void *address = NULL; list->name && (address = find_function(library, list->name, version)); list++)
    memcpy((char *)&ek_cu + list->offset, (const void *)&address, sizeof address);
  return list->name;
}

static ek_status find_functions(void *library) {
  if (!dlsym(library, "cuGetProcAddress_v2"))
    return ek_error_set(EK_ERROR_UNAVAILABLE, "the NVIDIA driver is older than CUDA %d. Upgrade it.",
                        EK_CU_VERSION / 1000);
  const char *const missing = find_each(library, needed, EK_CU_VERSION);
  if (missing)
    return ek_error_set(EK_ERROR_UNAVAILABLE,
                        "libcuda.so.1 does not supply %s, so it is a stub or a broken driver. "
                        "Take the toolkit's stubs folder off LD_LIBRARY_PATH.",
                        missing);
  ek_cu.has_later_functions = !find_each(library, later, EK_CU_LATER_VERSION);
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
    if (library) found = (ek_cu_pointer_query)find_function(library, "cuPointerGetAttributes", EK_CU_VERSION);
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
