/* Finding and knowing a vendor's files: the libraries and programs that are opened at run time. */
#ifndef EK_BACKENDS_GPU_INSTALLATION_H
#define EK_BACKENDS_GPU_INSTALLATION_H

#include "base/digest.h"

#include <stdatomic.h>
#include <stdbool.h>

/* Tells a file from any other build of it without reading it all. Copies of one build, on any machine, have one
 * identity. False unless `path` is a readable file. */
bool ek_identify_file(ek_digest *identity, const char *path);

/* Looks for each of `names`, which end with NULL, in `below` of each folder of a list with colons between, until
 * `accept` returns true for a path. The list may be NULL. A toolkit's stubs link but do not work, and are left out. */
bool ek_search_folders(const char *list, const char *below, const char *const *names,
                       bool (*accept)(void *context, const char *path), void *context);

/* The first of `names` that some part of the process has loaded, or NULL. Asking the loader searches the disk, so the
 * answer is NULL at once if nothing has been loaded since the last such answer with this counter. */
void *ek_loaded_library(const char *const *names, _Atomic unsigned long long *loads_seen);

/* Fills a table of function pointers from a library. Returns NULL, or the first name that the library lacks. */
typedef struct ek_symbol_slot {
  const char *name; /* NULL after the last */
  size_t offset;
} ek_symbol_slot;
const char *ek_find_symbols(void *table, const ek_symbol_slot *slots, void *(*find)(void *library, const char *name),
                            void *library);

#endif
