/* Choosing and loading NVRTC. The file is found before it is loaded, because a process whose kernels are all in the
 * disk cache needs only to know which build it is, and loading takes far longer than those kernels do. For the same
 * reason, what a build supports is kept in that cache too. */
#include "backends/cuda/nvrtc.h"

#include "backends/gpu/cache.h"
#include "backends/gpu/installation.h"
#include "base/error.h"
#include "base/settings.h"

#include <dlfcn.h>
#include <limits.h>
#include <link.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

#define REMEDY "Install the CUDA toolkit or its NVRTC package, or set EINKORN_NVRTC to the path of libnvrtc.so."

enum {
  OLDEST_MAJOR = 12, /* the first with C++20, and so with designated initialisers */
  MOST_ARCHS = 125,
};

static const char *const file_names[] = {"libnvrtc.so.13", "libnvrtc.so.12", "libnvrtc.so", NULL};

/* A build's release, and the compute capabilities that it compiles for. */
typedef struct support {
  int major, minor; /* 0 until known */
  int arch_count, archs[MOST_ARCHS];
} support;

/* A file that a search has met. Never freed, since a compilation may be running in it. */
typedef struct library {
  ek_digest identity;
  struct library *next;
  ek_nvrtc nvrtc; /* `major` is 0 until it is loaded */
  support supports;
  char path[PATH_MAX];
} library;

/* One pass over the places where NVRTC may be. */
typedef struct search {
  int driver_major, capability; /* what it must suit; 0 for anything */
  library *found;
  char refusal[PATH_MAX + 512]; /* why the first file would not do */
} search;

/* The lock guards these, and every static function below expects it to be held. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static library *libraries, *chosen;
static char chosen_for[PATH_MAX]; /* the value of the setting */

static ek_digest support_key(const library *file) { return ek_digest_string(file->identity, "NVRTC supports"); }

static bool recall_support(library *file) {
  size_t size = 0;
  support *const stored = file->supports.major ? NULL : ek_cache_load(&size, support_key(file));
  if (stored && size == sizeof *stored && stored->arch_count <= MOST_ARCHS) file->supports = *stored;
  free(stored);
  return file->supports.major != 0;
}

static void ask_support(library *file) {
  const ek_nvrtc *const nvrtc = &file->nvrtc;
  support answer = {.major = nvrtc->major, .minor = nvrtc->minor};
  if (nvrtc->nvrtcGetNumSupportedArchs(&answer.arch_count) || answer.arch_count > MOST_ARCHS ||
      nvrtc->nvrtcGetSupportedArchs(answer.archs))
    answer.arch_count = 0;
  else
    ek_cache_store(support_key(file), &answer, sizeof answer);
  file->supports = answer;
}

/* NVRTC opens this library by name alone, which finds it only if it is loaded already or on the loader's path. */
static void load_builtins(const ek_nvrtc *nvrtc) {
  char path[PATH_MAX];
  const int folder = (int)(strrchr(nvrtc->path, '/') - nvrtc->path);
  const int size =
      snprintf(path, sizeof path, "%.*s/libnvrtc-builtins.so.%d.%d", folder, nvrtc->path, nvrtc->major, nvrtc->minor);
  if (size < PATH_MAX) (void)dlopen(path, RTLD_LAZY | RTLD_LOCAL);
}

static ek_status load(library *file) {
  if (file->nvrtc.major) return EK_OK;
  void *handle = dlopen(file->path, RTLD_LAZY | RTLD_LOCAL);
  if (!handle) return ek_error_set(EK_ERROR_UNAVAILABLE, "NVRTC cannot be loaded: %s. " REMEDY, dlerror());

  ek_nvrtc nvrtc = {.path = file->path};
  const char *missing = NULL;
#define FIND(result, name, ...)                              \
  nvrtc.name = (__typeof__(nvrtc.name))dlsym(handle, #name); \
  if (!nvrtc.name && !missing) missing = #name;
  EK_NVRTC_FUNCTIONS(FIND)
#undef FIND
  nvrtc.nvrtcSetFlowCallback = (__typeof__(nvrtc.nvrtcSetFlowCallback))dlsym(handle, "nvrtcSetFlowCallback");

  ek_status status = EK_OK;
  if (missing)
    status = ek_error_set(EK_ERROR_UNAVAILABLE, "%s is not a usable NVRTC: it has no %s. " REMEDY, nvrtc.path, missing);
  else if (nvrtc.nvrtcVersion(&nvrtc.major, &nvrtc.minor) != EK_NVRTC_SUCCESS || nvrtc.major < OLDEST_MAJOR)
    status = ek_error_set(EK_ERROR_UNAVAILABLE, "%s is NVRTC %d.%d, but %d.0 or later is needed. " REMEDY, nvrtc.path,
                          nvrtc.major, nvrtc.minor, OLDEST_MAJOR);
  if (status) {
    dlclose(handle);
    return status;
  }
  load_builtins(&nvrtc);
  file->nvrtc = nvrtc;
  if (!recall_support(file)) ask_support(file);
  return EK_OK;
}

/* The newest architecture that it supports and that is no newer than `capability`, or 0. */
static int newest_arch(const support *supports, int capability) {
  int newest = 0;
  for (int k = 0; k < supports->arch_count; k++)
    if (supports->archs[k] <= capability && supports->archs[k] > newest) newest = supports->archs[k];
  return newest;
}

static ek_status refuse_gpu(const library *file, int capability) {
  return ek_error_set(EK_ERROR_UNAVAILABLE,
                      "NVRTC %d.%d (%s) cannot compile for this GPU, an sm_%d. Set EINKORN_NVRTC to the path of an "
                      "older libnvrtc.so, such as CUDA %d's.",
                      file->supports.major, file->supports.minor, file->path, capability, OLDEST_MAJOR);
}

/* Code loads on any driver of NVRTC's major release or a later one. The file's name tells that release, as a rule, so a
 * library that is too new is not loaded. With no driver to suit, the name is trusted and nothing is loaded. */
static ek_status check(const search *wanted, library *file) {
  const char *const suffix = strstr(strrchr(file->path, '/'), ".so.");
  long major = suffix ? strtol(suffix + strlen(".so."), NULL, 10) : 0;
  if (!wanted->driver_major) return major && major < OLDEST_MAJOR ? load(file) : EK_OK;
  if (major <= wanted->driver_major) {
    const ek_status status = recall_support(file) ? EK_OK : load(file);
    if (status) return status;
    major = file->supports.major;
  }
  if (major > wanted->driver_major)
    return ek_error_set(EK_ERROR_UNAVAILABLE,
                        "%s is NVRTC %ld, whose code this driver for CUDA %d cannot load. Upgrade the driver, or set "
                        "EINKORN_NVRTC to the path of a libnvrtc.so.%d.",
                        file->path, major, wanted->driver_major, wanted->driver_major);
  if (wanted->capability && !newest_arch(&file->supports, wanted->capability))
    return refuse_gpu(file, wanted->capability);
  return EK_OK;
}

/* NULL if there is no such file, or no memory. */
static library *library_at(const char *path) {
  ek_digest identity = 0;
  char real[PATH_MAX];
  if (!ek_identify_file(&identity, path) || !realpath(path, real)) return NULL;
  for (library *file = libraries; file; file = file->next)
    if (file->identity == identity && !strcmp(file->path, real)) return file;
  library *const file = calloc(1, sizeof *file);
  if (!file) return NULL;
  file->identity = identity;
  (void)snprintf(file->path, sizeof file->path, "%s", real);
  file->next = libraries;
  return libraries = file;
}

static bool try_file(void *context, const char *path) {
  search *const wanted = context;
  library *const file = library_at(path);
  if (!file) return false;
  if (!check(wanted, file))
    wanted->found = file;
  else if (!*wanted->refusal)
    (void)snprintf(wanted->refusal, sizeof wanted->refusal, "%s", ek_last_error());
  return wanted->found != NULL;
}

static bool try_folders(search *wanted, const char *list, const char *below) {
  return ek_search_folders(list, below, file_names, try_file, wanted);
}

/* Leaves the search to the dynamic loader, which knows the run path and ld.so.conf. This does load the library. */
static bool try_loader(search *wanted, const char *name) {
  void *handle = dlopen(name, RTLD_LAZY | RTLD_LOCAL);
  const struct link_map *map = NULL;
  return handle && dlinfo(handle, RTLD_DI_LINKMAP, (void *)&map) == 0 && try_file(wanted, map->l_name);
}

static bool try_everywhere(search *wanted, const char *setting) {
  if (*setting)
    return (strchr(setting, '/') ? try_file(wanted, setting) : try_loader(wanted, setting)) ||
           try_folders(wanted, setting, "");
  if (try_folders(wanted, secure_getenv("LD_LIBRARY_PATH"), "")) return true;
  const char *const roots[] = {secure_getenv("CUDA_HOME"), secure_getenv("CUDA_PATH"), secure_getenv("CONDA_PREFIX"),
                               "/usr/local/cuda:/opt/cuda"};
  for (size_t i = 0; i < sizeof roots / sizeof *roots; i++)
    if (try_folders(wanted, roots[i], "/lib64") || try_folders(wanted, roots[i], "/lib")) return true;
  for (size_t i = 0; file_names[i]; i++)
    if (try_loader(wanted, file_names[i])) return true;
  return false;
}

/* Sets `chosen` to the first library that suits, or explains why there is none. */
static ek_status choose(int driver_major, int capability) {
  const char *const setting = ek_config.nvrtc;
  search wanted = {.driver_major = driver_major, .capability = capability};
  if (try_everywhere(&wanted, setting)) {
    chosen = wanted.found;
    (void)snprintf(chosen_for, sizeof chosen_for, "%s", setting);
    return EK_OK;
  }
  if (*wanted.refusal) return ek_error_set(EK_ERROR_UNAVAILABLE, "%s", wanted.refusal);
  if (*setting)
    return ek_error_set(EK_ERROR_UNAVAILABLE,
                        "NVRTC is not at \"%s\", where the setting 'nvrtc' says it is. Give the path of libnvrtc.so, "
                        "or leave the setting empty to have it searched for.",
                        setting);
  return ek_error_set(EK_ERROR_UNAVAILABLE,
                      "NVRTC, which compiles kernels for a GPU, is not in LD_LIBRARY_PATH, CUDA_HOME, CUDA_PATH, "
                      "CONDA_PREFIX, /usr/local/cuda, /opt/cuda or the system's folders. " REMEDY);
}

static ek_status choose_unless_chosen(void) {
  return chosen && !strcmp(chosen_for, ek_config.nvrtc) ? EK_OK : choose(0, 0);
}

/* A library that cannot serve the oldest GPU may still serve the others. */
ek_status ek_nvrtc_choose(int driver_major, int oldest_capability) {
  pthread_mutex_lock(&lock);
  const ek_status status = choose(driver_major, oldest_capability) ? choose(driver_major, 0) : EK_OK;
  pthread_mutex_unlock(&lock);
  return status;
}

/* Machine code for sm_X0 runs on every discrete GPU of major version X. The other minor versions are no substitute, as
 * some are Tegra's. PTX runs on any GPU that is at least as new, once the driver has compiled it. */
ek_status ek_nvrtc_arch_for(char *arch, size_t size, int capability, bool integrated) {
  pthread_mutex_lock(&lock);
  const int newest = newest_arch(&chosen->supports, capability), family = capability / 10 * 10;
  const bool has_family = !integrated && newest_arch(&chosen->supports, family) == family;
  const ek_status status = newest ? EK_OK : refuse_gpu(chosen, capability);
  pthread_mutex_unlock(&lock);
  if (newest == capability || has_family)
    (void)snprintf(arch, size, "sm_%d", newest == capability ? capability : family);
  else
    (void)snprintf(arch, size, "compute_%d", newest);
  return status;
}

ek_status ek_nvrtc_identify(ek_digest *identity) {
  pthread_mutex_lock(&lock);
  const ek_status status = choose_unless_chosen();
  if (!status) *identity = chosen->identity;
  pthread_mutex_unlock(&lock);
  return status;
}

ek_status ek_nvrtc_open(const ek_nvrtc **nvrtc) {
  pthread_mutex_lock(&lock);
  ek_status status = choose_unless_chosen();
  if (!status) status = load(chosen);
  if (!status) *nvrtc = &chosen->nvrtc;
  pthread_mutex_unlock(&lock);
  return status;
}

ek_status ek_nvrtc_probe(ek_text *description) {
  const ek_nvrtc *nvrtc = NULL;
  const ek_status status = ek_nvrtc_open(&nvrtc);
  if (nvrtc) ek_text_printf(description, "NVRTC %d.%d (%s)", nvrtc->major, nvrtc->minor, nvrtc->path);
  return status;
}
