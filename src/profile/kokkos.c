/* A tool sees only what it can take: no empty name, no space but Host and Cuda's, and ranges that nest and all end. */
#include "profile/kokkos.h"

#include "base/error.h"

#include <dlfcn.h>
#include <limits.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { INTERFACE_VERSION = 20210623 };
enum { SERIAL = 0, OPENMP = 1, CUDA = 2, THREADS = 6, TYPE_SHIFT = 24, DEVICE_SHIFT = 17 }; /* make up a device's id */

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

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_t speaker; /* the thread whose ranges are open */
static int depth;

/* Like Kokkos, this loads only the first of a list. A tool that chains to the next reads the variable itself. */
ek_status ek_kokkos_load(bool *loaded) {
  const char *const list = secure_getenv("KOKKOS_TOOLS_LIBS");
  if (!list || !strcspn(list, ";")) return EK_OK;
  char path[PATH_MAX];
  (void)snprintf(path, sizeof path, "%.*s", (int)strcspn(list, ";"), list);
  void *const library = dlopen(path, RTLD_NOW | RTLD_GLOBAL);
  if (!library)
    return ek_error_set(EK_ERROR_ARGUMENT, "the tool in KOKKOS_TOOLS_LIBS cannot be loaded: %s. Give its full path.",
                        dlerror());
#define FIND(name) (tool.name = (__typeof__(tool.name))dlsym(library, "kokkosp_" #name), *loaded |= !!tool.name)
  FIND(init_library), FIND(finalize_library), FIND(request_tool_settings);
  FIND(begin_parallel_for), FIND(begin_parallel_reduce), FIND(begin_parallel_scan);
  FIND(end_parallel_for), FIND(end_parallel_reduce), FIND(end_parallel_scan);
  FIND(push_profile_region), FIND(pop_profile_region);
  FIND(begin_deep_copy), FIND(end_deep_copy);
  FIND(allocate_data), FIND(deallocate_data);
#undef FIND
  if (*loaded) return EK_OK;
  return ek_error_set(EK_ERROR_ARGUMENT,
                      "KOKKOS_TOOLS_LIBS names %s, which has no kokkosp_ function and so is no tool.", path);
}

void ek_kokkos_start(void) {
  settings = (tool_settings){.requires_global_fencing = true};
  if (tool.init_library) tool.init_library(0, INTERFACE_VERSION, 0, NULL);
  if (tool.request_tool_settings) tool.request_tool_settings(1, &settings);
}

void ek_kokkos_stop(void) {
  while (depth) ek_kokkos_pop_range(); /* another thread left them open */
  if (tool.finalize_library) tool.finalize_library();
}

bool ek_kokkos_wants_fences(void) { return settings.requires_global_fencing; }

/* Takes the lock for a new range, unless another thread has one open. */
static bool open_range(void) {
  pthread_mutex_lock(&lock);
  if (depth && !pthread_equal(speaker, pthread_self())) {
    pthread_mutex_unlock(&lock);
    return false;
  }
  speaker = pthread_self();
  depth++;
  return true;
}

static uint32_t device_id(const ek_exec *exec) {
  const char *const name = exec->backend->name;
  uint32_t type = exec->backend->discrete ? CUDA : THREADS;
  if (!strcmp(name, "serial")) type = SERIAL;
  if (!strcmp(name, "openmp")) type = OPENMP;
  return type << TYPE_SHIFT | (uint32_t)exec->device->ordinal << DEVICE_SHIFT | 1;
}

static space_handle handle_of(ek_space space) {
  static const space_handle handles[] = {
      [EK_HOST] = {"Host"}, [EK_DEVICE] = {"Cuda"}, [EK_PINNED] = {"CudaHostPinned"}, [EK_SHARED] = {"CudaUVM"}};
  return handles[space];
}

static void end_silently(uint64_t id) { (void)id; }

ek_kokkos_call ek_kokkos_begin_kernel(const ek_exec *exec, const ek_job *job) {
  begin_fn *begin = tool.begin_parallel_for;
  end_fn *end = tool.end_parallel_for;
  if (job && job->plan->kernel->pattern == EK_SCAN_)
    begin = tool.begin_parallel_scan, end = tool.end_parallel_scan;
  else if (job && job->record_size)
    begin = tool.begin_parallel_reduce, end = tool.end_parallel_reduce;
  ek_kokkos_call call = {0};
  if (!begin || !open_range()) return call;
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
  if (!tool.begin_deep_copy || !open_range()) return (ek_kokkos_call){0};
  tool.begin_deep_copy(handle_of(to->place.space), to->label, copy->to.data, handle_of(from->place.space), from->label,
                       copy->from.data, copy->size);
  pthread_mutex_unlock(&lock);
  return (ek_kokkos_call){.end = end_copy};
}

void ek_kokkos_end(ek_kokkos_call call) {
  if (!call.end) return;
  pthread_mutex_lock(&lock);
  call.end(call.id);
  depth--;
  pthread_mutex_unlock(&lock);
}

bool ek_kokkos_push_range(const char *name) {
  if (!tool.push_profile_region || ek_now_running.job || !open_range()) return false;
  tool.push_profile_region(name);
  pthread_mutex_unlock(&lock);
  return true;
}

static void end_region(uint64_t id) {
  (void)id;
  if (tool.pop_profile_region) tool.pop_profile_region();
}

void ek_kokkos_pop_range(void) { ek_kokkos_end((ek_kokkos_call){.end = end_region}); }

void ek_kokkos_memory(bool allocated, ek_space space, const char *label, const void *data, size_t size) {
  memory_fn *const tell = allocated ? tool.allocate_data : tool.deallocate_data;
  if (!tell || !size) return;
  pthread_mutex_lock(&lock);
  tell(handle_of(space), *label ? label : "unlabelled", data, size);
  pthread_mutex_unlock(&lock);
}
