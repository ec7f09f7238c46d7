/* Kokkos is usually a static library, whose symbols dlsym cannot see. A weak reference finds it all the same, because
 * the linker exports from a program whatever its shared libraries refer to. A Kokkos inside a plugin, such as a Python
 * module, is in no global scope, so each loaded object is searched too. */
#include "profile/kokkos_library.h"

#include "base/text.h"

#include <dlfcn.h>
#include <link.h>
#include <string.h>

#define IS_INITIALIZED "_ZN6Kokkos14is_initializedEv"

bool ek_linked_kokkos(void) __asm__(IS_INITIALIZED) __attribute__((weak, visibility("default")));

/* This only collects the names, each with its NUL, because dlopen may deadlock inside dl_iterate_phdr. */
static int append_name(struct dl_phdr_info *object, size_t size, void *names) {
  (void)size;
  ek_text_append(names, object->dlpi_name, strlen(object->dlpi_name) + 1);
  return 0;
}

ek_kokkos_query ek_find_kokkos(void) {
  ek_kokkos_query found = ek_linked_kokkos;
  ek_text names = {0};
  if (!found) dl_iterate_phdr(append_name, &names);
  for (size_t at = 0; !found && !names.failed && at < names.length; at += strlen(names.data + at) + 1) {
    void *const object = dlopen(names.data + at, RTLD_LAZY | RTLD_NOLOAD);
    if (object) found = (ek_kokkos_query)dlsym(object, IS_INITIALIZED);
    if (object && !found) dlclose(object); /* the one that holds Kokkos stays loaded */
  }
  ek_text_free(&names);
  return found;
}
