/* Choosing and loading hiprtc. It is opened by its own name, because ROCm 7 has dropped it from the runtime. */
#include "backends/hip/hiprtc.h"

#include "backends/gpu/installation.h"
#include "base/error.h"
#include "base/settings.h"

#include <dlfcn.h>
#include <limits.h>
#include <link.h>
#include <pthread.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

#define REMEDY "Install ROCm 6.1 or later, or set EINKORN_HIPRTC to the path of libhiprtc.so."

static const char *const file_names[] = {"libhiprtc.so.7", "libhiprtc.so.6", "libhiprtc.so", NULL};
static const char *const compiler_names[] = {"libamd_comgr.so.3", "libamd_comgr.so.2", "libamd_comgr.so", NULL};

/* Never freed, since a compilation may be running in it. */
typedef struct library {
  ek_digest identity;
  struct library *older;
  ek_hiprtc hiprtc; /* `path` is NULL until it is loaded */
  char path[PATH_MAX], setting[PATH_MAX];
  char compiler_path[PATH_MAX]; /* empty if comgr is not beside it */
} library;

/* The lock guards these, and every static function below expects it to be held. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static library *chosen;
static char preferred[PATH_MAX];

static bool try_file(void *file, const char *path) {
  library *const found = file;
  return ek_identify_file(&found->identity, path) && realpath(path, found->path);
}

/* Leaves the search to the dynamic loader, which knows the run path and ld.so.conf. This does load the library. */
static bool try_loader(library *found, const char *name) {
  void *handle = dlopen(name, RTLD_LAZY | RTLD_LOCAL);
  const struct link_map *map = NULL;
  return handle && dlinfo(handle, RTLD_DI_LINKMAP, (void *)&map) == 0 && try_file(found, map->l_name);
}

static bool try_folders(library *found, const char *list, const char *below) {
  return ek_search_folders(list, below, file_names, try_file, found);
}

static bool try_everywhere(library *found, const char *setting) {
  if (*setting) return try_file(found, setting) || try_folders(found, setting, "");
  if (try_folders(found, preferred, "") || try_folders(found, secure_getenv("LD_LIBRARY_PATH"), "")) return true;
  const char *const roots[] = {secure_getenv("ROCM_PATH"), secure_getenv("CONDA_PREFIX"), "/opt/rocm"};
  for (size_t i = 0; i < sizeof roots / sizeof *roots; i++)
    if (try_folders(found, roots[i], "/lib")) return true;
  for (size_t i = 0; file_names[i]; i++)
    if (try_loader(found, file_names[i])) return true;
  return false;
}

static bool try_compiler(void *file, const char *path) {
  library *const found = file;
  ek_digest identity = 0;
  if (!ek_identify_file(&identity, path)) return false;
  (void)snprintf(found->compiler_path, sizeof found->compiler_path, "%s", path);
  found->identity = ek_digest_bytes(found->identity, &identity, sizeof identity);
  return true;
}

static ek_status refuse_absence(const char *setting) {
  if (*setting)
    return ek_error_set(EK_ERROR_UNAVAILABLE,
                        "hiprtc is not at \"%s\", where the setting 'hiprtc' says it is. Give the path of "
                        "libhiprtc.so, or leave the setting empty to have it searched for.",
                        setting);
  return ek_error_set(EK_ERROR_UNAVAILABLE, "hiprtc, which compiles kernels for an AMD GPU, is not in LD_LIBRARY_PATH, "
                                            "ROCM_PATH, CONDA_PREFIX, /opt/rocm or the system's folders. " REMEDY);
}

/* hiprtc has no true version of its own, but its file is named for ROCm's. The compiler itself is comgr, beside it. */
static ek_status choose(void) {
  const char *const setting = ek_config.hiprtc;
  if (chosen && !strcmp(chosen->setting, setting)) return EK_OK;
  library found = {.older = chosen};
  if (!try_everywhere(&found, setting)) return refuse_absence(setting);
  const char *const name = strrchr(found.path, '/'), *const suffix = strstr(name, ".so.");
  const long major = suffix ? strtol(suffix + strlen(".so."), NULL, 10) : 0;
  if (major && major < 6) return ek_error_set(EK_ERROR_UNAVAILABLE, "%s is from ROCm %ld. " REMEDY, found.path, major);
  char folder[PATH_MAX];
  (void)snprintf(folder, sizeof folder, "%.*s", (int)(name - found.path), found.path);
  (void)ek_search_folders(folder, "", compiler_names, try_compiler, &found);
  (void)snprintf(found.setting, sizeof found.setting, "%s", setting);
  library *const kept = malloc(sizeof *kept);
  if (!kept) return ek_error_set(EK_ERROR_MEMORY, "there is no host memory to open hiprtc.");
  chosen = memcpy(kept, &found, sizeof found);
  return EK_OK;
}

static ek_status load(library *file) {
#define SLOT(result, name, parameters) {#name, offsetof(ek_hiprtc, name)},
  static const ek_symbol_slot slots[] = {EK_HIPRTC_FUNCTIONS(SLOT){NULL, 0}};
  if (file->hiprtc.path) return EK_OK;
  void *const handle = dlopen(file->path, RTLD_LAZY | RTLD_LOCAL);
  if (!handle) return ek_error_set(EK_ERROR_UNAVAILABLE, "hiprtc cannot be loaded: %s. " REMEDY, dlerror());
  const char *const missing = ek_find_symbols(&file->hiprtc, slots, dlsym, handle);
  if (missing)
    return ek_error_set(EK_ERROR_UNAVAILABLE, "%s is not a usable hiprtc: it has no %s. " REMEDY, file->path, missing);
  if (*file->compiler_path) file->hiprtc.comgr = dlopen(file->compiler_path, RTLD_LAZY | RTLD_LOCAL);
  file->hiprtc.path = file->path;
  return EK_OK;
}

void ek_hiprtc_prefer(const char *folder, size_t length) {
  pthread_mutex_lock(&lock);
  (void)snprintf(preferred, sizeof preferred, "%.*s", (int)length, folder);
  pthread_mutex_unlock(&lock);
}

ek_status ek_hiprtc_identify(ek_digest *identity) {
  pthread_mutex_lock(&lock);
  const ek_status status = choose();
  if (!status) *identity = chosen->identity;
  pthread_mutex_unlock(&lock);
  return status;
}

ek_status ek_hiprtc_open(const ek_hiprtc **hiprtc) {
  pthread_mutex_lock(&lock);
  ek_status status = choose();
  if (!status) status = load(chosen);
  if (!status) *hiprtc = &chosen->hiprtc;
  pthread_mutex_unlock(&lock);
  return status;
}

bool ek_hiprtc_may_know(const ek_hiprtc *hiprtc, const char *arch) {
  if (!hiprtc->comgr) return true;
  unsigned (*const describe)(const char *isa, uint64_t *metadata) = dlsym(hiprtc->comgr, "amd_comgr_get_isa_metadata");
  unsigned (*const destroy)(uint64_t metadata) = dlsym(hiprtc->comgr, "amd_comgr_destroy_metadata");
  if (!describe || !destroy) return true;
  char isa[128];
  uint64_t metadata = 0;
  (void)snprintf(isa, sizeof isa, "amdgcn-amd-amdhsa--%s", arch);
  if (describe(isa, &metadata)) return false;
  (void)destroy(metadata);
  return true;
}

ek_status ek_hiprtc_probe(ek_text *description) {
  const ek_hiprtc *hiprtc = NULL;
  const ek_status status = ek_hiprtc_open(&hiprtc);
  if (hiprtc) ek_text_printf(description, "hiprtc (%s)", hiprtc->path);
  return status;
}
