/* The client's side of NVTX 3's injection protocol, which needs no library of NVIDIA's. A tool such as Nsight names its
 * injection library in an environment variable. That library asks us for tables of function pointers, and fills in the
 * entries that it implements. tests/profile/nvtx_tool.c checks these layouts against the real header. */
#include "profile/nvtx.h"

#include "base/error.h"

#include <dlfcn.h>
#include <pthread.h>
#include <stdint.h>
#include <stdlib.h>

enum { NVTX_VERSION = 3 };
enum { CALLBACKS_TABLE = 1, VERSION_TABLE = 3 };
enum { CORE_MODULE = 1, MODULES = 7, MAX_FUNCTIONS = 16 };
enum { RANGE_PUSH_A = 9, RANGE_POP = 11 }; /* within the core module */

typedef void (*function)(void);

/* A tool may require every module's table, so all exist, although only two functions are ever called. */
static const unsigned module_sizes[MODULES] = {0, 16, 9, 15, 7, 16, 7};
static function functions[MODULES][MAX_FUNCTIONS];
static bool attached;

/* Function 0 of a module does not exist, and a NULL follows its last. */
static int get_module(unsigned module, function ***table, unsigned *size) {
  static function *slots[MODULES][MAX_FUNCTIONS + 1];
  if (!module || module >= MODULES) return 0;
  for (unsigned k = 1; k < module_sizes[module]; k++) slots[module][k] = &functions[module][k];
  if (table) *table = slots[module];
  if (size) *size = module_sizes[module];
  return 1;
}

static void accept_version(uint32_t version) { (void)version; }

static const void *get_export_table(uint32_t id) {
  static const struct {
    size_t size;
    int (*get_module)(unsigned module, function ***table, unsigned *size);
  } callbacks = {sizeof callbacks, get_module};
  static const struct {
    size_t size;
    uint32_t version, reserved;
    void (*set_tool_version)(uint32_t version);
  } version = {sizeof version, NVTX_VERSION, 0, accept_version};
  if (id == CALLBACKS_TABLE) return &callbacks;
  return id == VERSION_TABLE ? &version : NULL;
}

static void attach(void) {
  const char *const path = secure_getenv("NVTX_INJECTION64_PATH");
  if (!path || !*path) return;
  void *const library = dlopen(path, RTLD_LAZY);
  int (*initialize)(const void *(*get_export_table)(uint32_t)) = NULL;
  if (library) initialize = (__typeof__(initialize))dlsym(library, "InitializeInjectionNvtx2");
  if (!initialize)
    ek_warn("there will be no NVTX ranges, as NVTX_INJECTION64_PATH names no usable tool: %s.", dlerror());
  else if (initialize(get_export_table))
    attached = functions[CORE_MODULE][RANGE_PUSH_A] && functions[CORE_MODULE][RANGE_POP];
}

bool ek_nvtx_attach(void) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once(&once, attach);
  return attached;
}

void ek_nvtx_push(const char *name) { ((int (*)(const char *))functions[CORE_MODULE][RANGE_PUSH_A])(name); }
void ek_nvtx_pop(void) { ((int (*)(void))functions[CORE_MODULE][RANGE_POP])(); }
