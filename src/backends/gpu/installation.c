/* Nothing here loads a library, which can take far longer than a run from the disk cache does. */
#include "backends/gpu/installation.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <limits.h>
#include <link.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

enum { SAMPLE_SIZE = 16 << 10 }; /* the two ends of a file hold its build id and its table of sections */

bool ek_identify_file(ek_digest *identity, const char *path) {
  const int file = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
  if (file < 0) return false;
  struct stat status;
  const bool regular = fstat(file, &status) == 0 && S_ISREG(status.st_mode);
  if (regular) {
    *identity = ek_digest_bytes(EK_DIGEST_START, &status.st_size, sizeof status.st_size);
    const off_t starts[] = {0, status.st_size > SAMPLE_SIZE ? status.st_size - SAMPLE_SIZE : 0};
    for (int i = 0; i < 2; i++) {
      char sample[SAMPLE_SIZE];
      const ssize_t count = pread(file, sample, sizeof sample, starts[i]);
      if (count > 0) *identity = ek_digest_bytes(*identity, sample, (size_t)count);
    }
  }
  close(file);
  return regular;
}

bool ek_search_folders(const char *list, const char *below, const char *const *names,
                       bool (*accept)(void *context, const char *path), void *context) {
  for (size_t length; list && *list; list += length + (list[length] == ':')) {
    length = strcspn(list, ":");
    for (size_t i = 0; length && names[i]; i++) {
      char path[PATH_MAX];
      const int size = snprintf(path, sizeof path, "%.*s%s/%s", (int)length, list, below, names[i]);
      if (size < PATH_MAX && !strstr(path, "/stubs/") && accept(context, path)) return true;
    }
  }
  return false;
}

static int count_loads(struct dl_phdr_info *library, size_t size, void *count) {
  (void)size;
  *(unsigned long long *)count = library->dlpi_adds;
  return 1;
}

void *ek_loaded_library(const char *const *names, _Atomic unsigned long long *loads_seen) {
  unsigned long long loads = 0;
  dl_iterate_phdr(count_loads, &loads);
  if (loads == *loads_seen) return NULL;
  for (; *names; names++) {
    void *const library = dlopen(*names, RTLD_NOW | RTLD_LOCAL | RTLD_NOLOAD);
    if (library) return library;
  }
  *loads_seen = loads;
  return NULL;
}

const char *ek_find_symbols(void *table, const ek_symbol_slot *slots, void *(*find)(void *library, const char *name),
                            void *library) {
  for (; slots->name; slots++) {
    void *const address = find(library, slots->name);
    if (!address) return slots->name;
    memcpy((char *)table + slots->offset, (const void *)&address, sizeof address);
  }
  return NULL;
}
