/* What Kokkos does with a tool: it loads and starts it in Kokkos::initialize, and finalizes it in Kokkos::finalize. */
#include <dlfcn.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>

static void *tool;

bool is_initialized(void) __asm__("_ZN6Kokkos14is_initializedEv");
bool is_initialized(void) { return tool; }

void toggle_kokkos(void);
void toggle_kokkos(void) {
  if (tool) {
    ((void (*)(void))dlsym(tool, "kokkosp_finalize_library"))();
    tool = NULL;
    return;
  }
  const char *const path = getenv("KOKKOS_TOOLS_LIBS");
  tool = path ? dlopen(path, RTLD_NOW | RTLD_GLOBAL) : NULL;
  if (!tool) abort();
  ((void (*)(int, uint64_t, uint32_t, void *))dlsym(tool, "kokkosp_init_library"))(0, 20211015, 0, NULL);
}
