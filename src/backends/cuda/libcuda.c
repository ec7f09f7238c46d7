/* Either every function of the driver that the back end needs is found, or the back end does not start. */
#include "backends/cuda/libcuda.h"

#include "backends/gpu/installation.h"
#include "base/error.h"

#include <dlfcn.h>
#include <stdatomic.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>

ek_cu_driver ek_cu;

#define FUNCTION(name, parameters) {#name, offsetof(ek_cu_driver, name)},
static const ek_symbol_slot needed[] = {EK_CU_FUNCTIONS(FUNCTION){0}}, later[] = {EK_CU_LATER_FUNCTIONS(FUNCTION){0}};

/* NULL if the driver lacks it. */
static void *find_function(void *library, const char *name, int version) {
  ek_cu_result (*find)(const char *name, void **address, int version, uint64_t flags, unsigned *outcome) = NULL;
  find = (__typeof__(find))dlsym(library, "cuGetProcAddress_v2");
  void *address = NULL;
  return find && !find(name, &address, version, EK_CU_GET_PROC_ADDRESS_LEGACY_STREAM, NULL) ? address : NULL;
}

static void *find_needed(void *library, const char *name) { return find_function(library, name, EK_CU_VERSION); }
static void *find_later(void *library, const char *name) { return find_function(library, name, EK_CU_LATER_VERSION); }

static ek_status find_functions(void *library) {
  if (!dlsym(library, "cuGetProcAddress_v2"))
    return ek_error_set(EK_ERROR_UNAVAILABLE, "the NVIDIA driver is older than CUDA %d. Upgrade it.",
                        EK_CU_VERSION / 1000);
  const char *const missing = ek_find_symbols(&ek_cu, needed, find_needed, library);
  if (missing)
    return ek_error_set(EK_ERROR_UNAVAILABLE,
                        "libcuda.so.1 does not supply %s, so it is a stub or a broken driver. "
                        "Take the toolkit's stubs folder off LD_LIBRARY_PATH.",
                        missing);
  ek_cu.has_later_functions = !ek_find_symbols(&ek_cu, later, find_later, library);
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

ek_cu_pointer_query ek_cu_find_pointer_query(void) {
  static _Atomic(ek_cu_pointer_query) found;
  static _Atomic unsigned long long loads_seen;
  void *const library = found ? NULL : ek_loaded_library((const char *[]){"libcuda.so.1", NULL}, &loads_seen);
  if (library) found = (ek_cu_pointer_query)find_function(library, "cuPointerGetAttributes", EK_CU_VERSION);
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
