/* The search for NVRTC. The file is looked for before it is loaded, because a process whose kernels are all in the disk
 * cache needs only to know which build it is, and loading takes far longer than those kernels do. */
#include "backends/cuda/nvrtc.h"

#include "base/error.h"
#include "base/settings.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <limits.h>
#include <link.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#define REMEDY "Install the CUDA toolkit or its NVRTC package, or set EINKORN_NVRTC to the path of libnvrtc.so."

enum {
  OLDEST_MAJOR = 12,     /* the first with C++20, and so with designated initialisers */
  SAMPLE_SIZE = 16 << 10 /* the two ends of the file hold its build id and its table of sections */
};

static const char *const file_names[] = {"libnvrtc.so.13", "libnvrtc.so.12", "libnvrtc.so"};

/* What one value of the setting led to. Never freed, since a compilation may be running in it. */
typedef struct library {
  ek_digest identity;
  struct library *next;
  ek_nvrtc nvrtc; /* `major` is 0 until it is loaded */
  char setting[PATH_MAX], path[PATH_MAX];
} library;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static library *libraries;

/* Accepts `path` if it is a readable file. */
static bool try_file(library *found, const char *path) {
  const int file = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
  if (file < 0) return false;
  struct stat status;
  const bool usable = fstat(file, &status) == 0 && S_ISREG(status.st_mode) && realpath(path, found->path);
  if (usable) {
    found->identity = ek_digest_bytes(EK_DIGEST_START, &status.st_size, sizeof status.st_size);
    const off_t starts[] = {0, status.st_size > SAMPLE_SIZE ? status.st_size - SAMPLE_SIZE : 0};
    for (int i = 0; i < 2; i++) {
      char sample[SAMPLE_SIZE];
      const ssize_t count = pread(file, sample, sizeof sample, starts[i]);
      if (count > 0) found->identity = ek_digest_bytes(found->identity, sample, (size_t)count);
    }
  }
  close(file);
  return usable;
}

/* Looks in `below` of each folder in a list with colons between. A toolkit's stubs link but do not work. */
static bool try_folders(library *found, const char *list, const char *below) {
  for (size_t length; list && *list; list += length + (list[length] == ':')) {
    length = strcspn(list, ":");
    for (size_t i = 0; length && i < sizeof file_names / sizeof *file_names; i++) {
      char path[PATH_MAX];
      const int size = snprintf(path, sizeof path, "%.*s%s/%s", (int)length, list, below, file_names[i]);
      if (size < PATH_MAX && !strstr(path, "/stubs/") && try_file(found, path)) return true;
    }
  }
  return false;
}

/* Leaves the search to the dynamic loader, which knows the run path and ld.so.conf. This does load the library. */
static bool try_loader(library *found, const char *name) {
  void *handle = dlopen(name, RTLD_LAZY | RTLD_LOCAL);
  const struct link_map *map = NULL;
  return handle && dlinfo(handle, RTLD_DI_LINKMAP, (void *)&map) == 0 && try_file(found, map->l_name);
}

static ek_status search(library *found, const char *setting) {
  if (*setting) {
    if (strchr(setting, '/') ? try_file(found, setting) : try_loader(found, setting)) return EK_OK;
    if (try_folders(found, setting, "")) return EK_OK;
    return ek_error_set(EK_ERROR_UNAVAILABLE,
                        "NVRTC is not at \"%s\", where the setting 'nvrtc' says it is. Give the path of libnvrtc.so, "
                        "or leave the setting empty to have it searched for.",
                        setting);
  }
  if (try_folders(found, secure_getenv("LD_LIBRARY_PATH"), "")) return EK_OK;
  const char *const roots[] = {secure_getenv("CUDA_HOME"), secure_getenv("CUDA_PATH"), secure_getenv("CONDA_PREFIX"),
                               "/usr/local/cuda:/opt/cuda"};
  for (size_t i = 0; i < sizeof roots / sizeof *roots; i++)
    if (try_folders(found, roots[i], "/lib64") || try_folders(found, roots[i], "/lib")) return EK_OK;
  for (size_t i = 0; i < sizeof file_names / sizeof *file_names; i++)
    if (try_loader(found, file_names[i])) return EK_OK;
  return ek_error_set(EK_ERROR_UNAVAILABLE,
                      "NVRTC, which compiles kernels for a GPU, is not in LD_LIBRARY_PATH, CUDA_HOME, CUDA_PATH, "
                      "CONDA_PREFIX, /usr/local/cuda, /opt/cuda or the system's folders. " REMEDY);
}

/* Call with the lock held. Leaves `result` NULL on failure. */
static ek_status locate(library **result) {
  library *found = libraries;
  while (found && strcmp(found->setting, ek_config.nvrtc) != 0) found = found->next;
  if (!found) {
    found = calloc(1, sizeof *found);
    if (!found) return ek_error_set(EK_ERROR_MEMORY, "Out of host memory while looking for NVRTC.");
    const ek_status status = search(found, ek_config.nvrtc);
    if (status) {
      free(found);
      return status;
    }
    (void)snprintf(found->setting, sizeof found->setting, "%s", ek_config.nvrtc);
    found->next = libraries;
    libraries = found;
  }
  *result = found;
  return EK_OK;
}

/* NVRTC opens this library by name alone, which finds it only if it is loaded already or on the loader's path. */
static void load_builtins(const ek_nvrtc *nvrtc) {
  char path[PATH_MAX];
  const int folder = (int)(strrchr(nvrtc->path, '/') - nvrtc->path);
  const int size =
      snprintf(path, sizeof path, "%.*s/libnvrtc-builtins.so.%d.%d", folder, nvrtc->path, nvrtc->major, nvrtc->minor);
  if (size < PATH_MAX) (void)dlopen(path, RTLD_LAZY | RTLD_LOCAL);
}

static ek_status load(library *found) {
  void *handle = dlopen(found->path, RTLD_LAZY | RTLD_LOCAL);
  if (!handle) return ek_error_set(EK_ERROR_UNAVAILABLE, "NVRTC cannot be loaded: %s. " REMEDY, dlerror());

  ek_nvrtc nvrtc = {.path = found->path};
  const char *missing = NULL;
#define FIND(result, name, ...)                              \
  nvrtc.name = (__typeof__(nvrtc.name))dlsym(handle, #name); \
  if (!nvrtc.name && !missing) missing = #name;
  EK_NVRTC_FUNCTIONS(FIND)
#undef FIND

  ek_status status = EK_OK;
  if (missing)
    status = ek_error_set(EK_ERROR_UNAVAILABLE, "%s is not a usable NVRTC: it has no %s. " REMEDY, nvrtc.path, missing);
  else if (nvrtc.nvrtcVersion(&nvrtc.major, &nvrtc.minor) != EK_NVRTC_SUCCESS || nvrtc.major < OLDEST_MAJOR)
    status = ek_error_set(EK_ERROR_UNAVAILABLE, "%s is NVRTC %d.%d, but %d.0 or later is needed. " REMEDY, nvrtc.path,
                          nvrtc.major, nvrtc.minor, OLDEST_MAJOR);
  if (status) {
    dlclose(handle);
  } else {
    load_builtins(&nvrtc);
    found->nvrtc = nvrtc;
  }
  return status;
}

ek_status ek_nvrtc_identify(ek_digest *identity) {
  library *found = NULL;
  pthread_mutex_lock(&lock);
  const ek_status status = locate(&found);
  pthread_mutex_unlock(&lock);
  if (found) *identity = found->identity;
  return status;
}

ek_status ek_nvrtc_open(const ek_nvrtc **nvrtc) {
  library *found = NULL;
  pthread_mutex_lock(&lock);
  ek_status status = locate(&found);
  if (found && !found->nvrtc.major) status = load(found);
  pthread_mutex_unlock(&lock);
  if (found && !status) *nvrtc = &found->nvrtc;
  return status;
}

ek_status ek_nvrtc_probe(ek_text *description) {
  const ek_nvrtc *nvrtc = NULL;
  const ek_status status = ek_nvrtc_open(&nvrtc);
  if (nvrtc) ek_text_printf(description, "NVRTC %d.%d (%s)", nvrtc->major, nvrtc->minor, nvrtc->path);
  return status;
}

/* Code loads on any driver of NVRTC's major release or a later one. The file's name tells that release, as a rule. */
ek_status ek_nvrtc_match_driver(int driver_major) {
  library *found = NULL;
  pthread_mutex_lock(&lock);
  ek_status status = locate(&found);
  const char *const suffix = found ? strstr(strrchr(found->path, '/'), ".so.") : NULL;
  long major = suffix ? strtol(suffix + strlen(".so."), NULL, 10) : 0;
  if (found && major < OLDEST_MAJOR) {
    if (!found->nvrtc.major) status = load(found);
    major = found->nvrtc.major;
  }
  pthread_mutex_unlock(&lock);
  if (!found || status || major <= driver_major) return status;
  return ek_error_set(EK_ERROR_UNAVAILABLE,
                      "%s is NVRTC %ld, whose code this driver for CUDA %d cannot load. Upgrade the driver, or set "
                      "EINKORN_NVRTC to the path of a libnvrtc.so.%d.",
                      found->path, major, driver_major, driver_major);
}
