/* Calls into a Kokkos tool. The usual tools abort on input that Kokkos never gives them, so names are never empty,
 * memory spaces have Kokkos's names, and ranges always nest and end. */
#include "profile/kokkos.h"

#include "base/error.h"
#include "base/table.h"
#include "profile/kokkos_library.h"

#include <dlfcn.h>
#include <limits.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { INTERFACE_VERSION = 20210623 };
enum { SERIAL = 0, OPENMP = 1, CUDA = 2, HIP = 3, THREADS = 6, SYCL = 7 }; /* Kokkos's types of device */
enum { TYPE_SHIFT = 24, DEVICE_SHIFT = 17 };                               /* of the parts of a device's id */

typedef struct space_handle {
  char name[64];
} space_handle;

typedef struct tool_settings {
  bool requires_global_fencing, reserved[255];
} tool_settings;

typedef void begin_fn(const char *name, uint32_t device, uint64_t *id);
typedef void end_fn(uint64_t id);
typedef void memory_fn(space_handle space, const char *label, const void *data, uint64_t size);

/* A tool has whichever of these it likes, each with kokkosp_ in front. */
static struct tool {
  void (*init_library)(int sequence, uint64_t version, uint32_t device_count, void *devices);
  void (*finalize_library)(void);
  void (*request_tool_settings)(uint32_t count, tool_settings *settings);
  begin_fn *begin_parallel_for, *begin_parallel_reduce, *begin_parallel_scan;
  end_fn *end_parallel_for, *end_parallel_reduce, *end_parallel_scan;
  void (*push_profile_region)(const char *name);
  void (*pop_profile_region)(void);
  void (*begin_deep_copy)(space_handle to_space, const char *to_label, const void *to, space_handle from_space,
                          const char *from_label, const void *from, uint64_t size);
  void (*end_deep_copy)(void);
  memory_fn *allocate_data, *deallocate_data;
} tool;

static tool_settings settings;
static char path[PATH_MAX];

/* Kokkos::is_initialized if the process holds Kokkos, which then owns the tool. Otherwise NULL. */
static ek_kokkos_query kokkos_runs;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static bool attached;          /* to a tool that Kokkos has started */
static pthread_t range_thread; /* the thread whose ranges are open */
static int depth;

/* An allocation that the tool has been told of. One made before Kokkos started must not be reported when it is
 * freed. */
typedef struct allocation {
  ek_link link;
  const void *data;
} allocation;
static ek_table reported;

/* False if the library has none of the callbacks. */
static bool find_callbacks(void *library) {
  bool any = false;
#define FIND(name) (tool.name = (__typeof__(tool.name))dlsym(library, "kokkosp_" #name), any |= !!tool.name)
  FIND(init_library), FIND(finalize_library), FIND(request_tool_settings);
  FIND(begin_parallel_for), FIND(begin_parallel_reduce), FIND(begin_parallel_scan);
  FIND(end_parallel_for), FIND(end_parallel_reduce), FIND(end_parallel_scan);
  FIND(push_profile_region), FIND(pop_profile_region);
  FIND(begin_deep_copy), FIND(end_deep_copy);
  FIND(allocate_data), FIND(deallocate_data);
#undef FIND
  return any;
}

/* Like Kokkos, this loads only the first of a list. A tool that chains to the next reads the variable itself. */
ek_status ek_kokkos_load(bool *loaded) {
  const char *const list = secure_getenv("KOKKOS_TOOLS_LIBS");
  if (!list || !strcspn(list, ";")) return EK_OK;
  (void)snprintf(path, sizeof path, "%.*s", (int)strcspn(list, ";"), list);
  kokkos_runs = ek_find_kokkos();
  attached = false;
  *loaded = kokkos_runs != NULL;
  if (kokkos_runs) return EK_OK;
  void *const library = dlopen(path, RTLD_NOW | RTLD_GLOBAL);
  if (!library)
    return ek_error_set(EK_ERROR_ARGUMENT, "the tool in KOKKOS_TOOLS_LIBS cannot be loaded: %s. Give its full path.",
                        dlerror());
  *loaded = find_callbacks(library);
  if (*loaded) return EK_OK;
  return ek_error_set(EK_ERROR_ARGUMENT,
                      "KOKKOS_TOOLS_LIBS names %s, which has no kokkosp_ function and so is no tool.", path);
}

static void read_settings(void) {
  settings = (tool_settings){.requires_global_fencing = true};
  if (tool.request_tool_settings) tool.request_tool_settings(1, &settings);
}

/* Whether the tool has been started and not yet finalized. The first time that Kokkos is seen running, this attaches to
 * the library that Kokkos has loaded. Call it with the lock held. */
static bool tool_runs(void) {
  if (!kokkos_runs) return true;
  if (!kokkos_runs()) return false;
  if (attached) return true;
  void *const library = dlopen(path, RTLD_NOW | RTLD_NOLOAD);
  attached = library && find_callbacks(library);
  if (attached) read_settings();
  return attached;
}

/* Takes the lock if the tool runs, and otherwise returns false without it. */
static bool lock_tool(void) {
  pthread_mutex_lock(&lock);
  if (tool_runs()) return true;
  pthread_mutex_unlock(&lock);
  return false;
}

void ek_kokkos_start(void) {
  if (kokkos_runs) return;
  if (tool.init_library) tool.init_library(0, INTERFACE_VERSION, 0, NULL);
  read_settings();
}

void ek_kokkos_stop(void) {
  while (depth) ek_kokkos_pop_range(); /* another thread left them open */
  for (uint64_t chain = 0; chain <= reported.mask; chain++)
    for (ek_link *link = ek_table_chain(&reported, chain), *next; link; link = next) {
      next = link->next;
      free(EK_ITEM_OF(link, allocation, link));
    }
  ek_table_free(&reported);
  if (!kokkos_runs && tool.finalize_library) tool.finalize_library();
  if (kokkos_runs && !attached && !kokkos_runs())
    ek_warn("the tool in KOKKOS_TOOLS_LIBS was told nothing. This program holds Kokkos, so the tool runs only between "
            "Kokkos::initialize and Kokkos::finalize.");
}

bool ek_kokkos_wants_fences(void) {
  if (!lock_tool()) return false;
  const bool wanted = settings.requires_global_fencing;
  pthread_mutex_unlock(&lock);
  return wanted;
}

/* Follows lock_tool. It counts a new range and keeps the lock, unless the tool lacks the callback or another thread has
 * a range open. */
static bool open_range(bool has_callback) {
  if (!has_callback || (depth && !pthread_equal(range_thread, pthread_self()))) {
    pthread_mutex_unlock(&lock);
    return false;
  }
  range_thread = pthread_self();
  depth++;
  return true;
}

/* Each back end goes by the nearest of Kokkos's. */
static uint32_t type_of(const ek_backend *backend) {
  const char *const name = backend->name;
  if (backend->discrete) return !strcmp(name, "hip") ? HIP : !strcmp(name, "opencl") ? SYCL : CUDA;
  return !strcmp(name, "serial") ? SERIAL : !strcmp(name, "openmp") ? OPENMP : THREADS;
}

static uint32_t device_id(const ek_exec *exec) {
  return type_of(exec->backend) << TYPE_SHIFT | (uint32_t)exec->device->ordinal << DEVICE_SHIFT | 1;
}

static space_handle handle_of(ek_place place) {
  static const char *const names[][EK_SHARED + 1] = {
      [CUDA] = {[EK_DEVICE] = "Cuda", [EK_PINNED] = "CudaHostPinned", [EK_SHARED] = "CudaUVM"},
      [HIP] = {[EK_DEVICE] = "HIP", [EK_PINNED] = "HIPHostPinned", [EK_SHARED] = "HIPManaged"},
      [SYCL] = {[EK_DEVICE] = "SYCLDeviceUSM", [EK_PINNED] = "SYCLHostUSM", [EK_SHARED] = "SYCLSharedUSM"}};
  space_handle handle = {"Host"};
  if (place.device)
    (void)snprintf(handle.name, sizeof handle.name, "%s", names[type_of(place.device->backend)][place.space]);
  return handle;
}

static void end_silently(uint64_t id) { (void)id; }

ek_kokkos_call ek_kokkos_begin_kernel(const ek_exec *exec, const ek_job *job) {
  ek_kokkos_call call = {0};
  if (!lock_tool()) return call;
  begin_fn *begin = tool.begin_parallel_for;
  end_fn *end = tool.end_parallel_for;
  if (job && job->plan->kernel->pattern == EK_SCAN_)
    begin = tool.begin_parallel_scan, end = tool.end_parallel_scan;
  else if (job && job->record_size)
    begin = tool.begin_parallel_reduce, end = tool.end_parallel_reduce;
  if (!open_range(begin != NULL)) return call;
  call.end = end ? end : end_silently;
  begin(job ? job->plan->site.name : "einkorn: set bytes", device_id(exec), &call.id);
  pthread_mutex_unlock(&lock);
  return call;
}

static void end_copy(uint64_t id) {
  (void)id;
  if (tool.end_deep_copy) tool.end_deep_copy();
}

ek_kokkos_call ek_kokkos_begin_copy(const ek_command *copy, const ek_block_info *to, const ek_block_info *from) {
  if (!lock_tool() || !open_range(tool.begin_deep_copy != NULL)) return (ek_kokkos_call){0};
  tool.begin_deep_copy(handle_of(to->place), to->label, copy->to.data, handle_of(from->place), from->label,
                       copy->from.data, copy->size);
  pthread_mutex_unlock(&lock);
  return (ek_kokkos_call){.end = end_copy};
}

void ek_kokkos_end(ek_kokkos_call call) {
  if (!call.end) return;
  pthread_mutex_lock(&lock);
  if (tool_runs()) call.end(call.id);
  depth--;
  pthread_mutex_unlock(&lock);
}

bool ek_kokkos_push_range(const char *name) {
  if (ek_now_running.job || !lock_tool() || !open_range(tool.push_profile_region != NULL)) return false;
  tool.push_profile_region(name);
  pthread_mutex_unlock(&lock);
  return true;
}

static void end_range(uint64_t id) {
  (void)id;
  if (tool.pop_profile_region) tool.pop_profile_region();
}

void ek_kokkos_pop_range(void) { ek_kokkos_end((ek_kokkos_call){.end = end_range}); }

static uint64_t hash_of(const void *data) { return ek_table_hash(0, &data, sizeof data); }

static bool remember(const void *data) {
  allocation *const entry = malloc(sizeof *entry);
  if (!entry) return false;
  entry->data = data;
  ek_table_insert(&reported, &entry->link, hash_of(data));
  return true;
}

/* False if the allocation was never reported. */
static bool forget(const void *data) {
  ek_link *link = ek_table_chain(&reported, hash_of(data));
  while (link && EK_ITEM_OF(link, allocation, link)->data != data) link = link->next;
  if (!link) return false;
  ek_table_remove(&reported, link);
  free(EK_ITEM_OF(link, allocation, link));
  return true;
}

void ek_kokkos_memory(bool allocated, ek_place place, const char *label, const void *data, size_t size) {
  if (!size || !lock_tool()) return;
  memory_fn *const report = allocated ? tool.allocate_data : tool.deallocate_data;
  const bool balanced = allocated ? remember(data) : forget(data);
  if (report && balanced) report(handle_of(place), *label ? label : "unlabelled", data, size);
  pthread_mutex_unlock(&lock);
}
