/* Either every function of the runtime that the back end calls is found, or the back end does not start. A process
 * must have only one runtime, since each has its own idea of what memory and streams exist. */
#include "backends/hip/libhip.h"

#include "backends/gpu/installation.h"
#include "backends/hip/hiprtc.h"
#include "base/error.h"

#include <dlfcn.h>
#include <link.h>
#include <stdio.h>
#include <stdlib.h>

ek_hip_runtime ek_hip;

static const char *const file_names[] = {"libamdhip64.so.7", "libamdhip64.so.6", "libamdhip64.so", NULL};

/* ROCm 6 added this, and changed what hipPointerGetAttributes gives. */
static bool is_recent(void *library) { return dlsym(library, "hipGetDevicePropertiesR0600") != NULL; }

static bool try_file(void *library, const char *path) {
  return (*(void **)library = dlopen(path, RTLD_NOW | RTLD_LOCAL)) != NULL;
}

static void *find_library(void) {
  _Atomic unsigned long long never = 0;
  void *library = ek_loaded_library(file_names, &never);
  if (library || ek_search_folders(secure_getenv("LD_LIBRARY_PATH"), "", file_names, try_file, (void *)&library) ||
      ek_search_folders(secure_getenv("ROCM_PATH"), "/lib", file_names, try_file, (void *)&library))
    return library;
  for (const char *const *name = file_names; *name; name++)
    if (try_file((void *)&library, *name)) return library;
  (void)ek_search_folders("/opt/rocm", "/lib", file_names, try_file, (void *)&library);
  return library;
}

ek_status ek_hip_load(void) {
#define SLOT(result, name, parameters) {#name, offsetof(ek_hip_runtime, name)},
  static const ek_symbol_slot slots[] = {EK_HIP_FUNCTIONS(SLOT){NULL, 0}};
  void *const library = find_library();
  const struct link_map *map = NULL;
  if (!library || dlinfo(library, RTLD_DI_LINKMAP, (void *)&map))
    return ek_error_set(EK_ERROR_UNAVAILABLE,
                        "AMD's runtime, libamdhip64.so, is not in LD_LIBRARY_PATH, ROCM_PATH, the "
                        "system's folders or /opt/rocm.");
  if (!is_recent(library))
    return ek_error_set(EK_ERROR_UNAVAILABLE, "%s is older than ROCm 6. Upgrade it.", map->l_name);
  const char *const missing = ek_find_symbols(&ek_hip, slots, dlsym, library);
  if (missing) return ek_error_set(EK_ERROR_UNAVAILABLE, "%s does not supply %s.", map->l_name, missing);
  const char *const slash = strrchr(map->l_name, '/');
  if (slash) ek_hiprtc_prefer(map->l_name, (size_t)(slash - map->l_name));
  return EK_OK;
}

ek_hip_pointer_query ek_hip_find_pointer_query(void) {
  static _Atomic(ek_hip_pointer_query) found;
  static _Atomic unsigned long long loads_seen;
  void *const library = found ? NULL : ek_loaded_library(file_names, &loads_seen);
  if (library && is_recent(library)) found = (ek_hip_pointer_query)dlsym(library, "hipPointerGetAttributes");
  return found;
}

const char *ek_hip_explain(ek_hip_result result) {
  static _Thread_local char text[256];
  (void)snprintf(text, sizeof text, "%s (%s)", ek_hip.hipGetErrorString(result), ek_hip.hipGetErrorName(result));
  return text;
}
