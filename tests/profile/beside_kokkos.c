/* beside_kokkos STEPS [PLUGIN] uses Einkorn and a mock of Kokkos, which is linked in or else loaded from PLUGIN.
 * Each letter is a step:
 *
 *   K  start or finalize Kokkos      E  start or finalize Einkorn      ( )  begin and end a profile region
 *   a  allocate or release "a"       b  the same for "b" */
#include <dlfcn.h>
#include <einkorn/einkorn.h>

void toggle_kokkos(void) __attribute__((weak));

int main(int argc, char **argv) {
  void (*toggle)(void) = toggle_kokkos;
  void *const plugin = argc > 2 ? dlopen(argv[2], RTLD_NOW | RTLD_LOCAL) : NULL;
  if (plugin) toggle = (void (*)(void))dlsym(plugin, "toggle_kokkos");
  if (argc < 2 || !toggle) return 2;

  ek_view(int, 1) views[2] = {0};
  for (const char *step = argv[1]; *step; step++) {
    if (*step == 'K') toggle();
    if (*step == 'E') (void)(ek_is_initialized() ? ek_finalize() : ek_init(NULL, NULL));
    if (*step == '(') ek_profile_begin("span");
    if (*step == ')') ek_profile_end();
    if (*step != 'a' && *step != 'b') continue;
    const int k = *step - 'a';
    if (ek_is_live(views[k]))
      ek_release(views[k]);
    else
      ek_alloc_with(&views[k], k ? "b" : "a", EK_OPTIONS(.space = EK_HOST, .no_zero = true), 4);
  }
  return 0;
}
