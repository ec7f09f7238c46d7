/* What the containers share on the host. A failure here has run the handler. */
#ifndef EK_CONTAINERS_CONTAINER_H
#define EK_CONTAINERS_CONTAINER_H

#include <einkorn/memory.h>

/* The view that every container's struct begins with. */
typedef ek_view(uint64_t, 1) ek_word_view;

/* Where a container's memory is, in the terms that allocate more there. `options.exec` reaches it. */
typedef struct ek_container_location {
  ek_options options;
  const char *label;
} ek_container_location;

/* Refuses a container that is stale or was never allocated, naming `call`. */
ek_status ek_container_check(ek_word_view words, const char *call);

/* The same, and then zeroes the words as ek_fill and ek_fill_on do. */
ek_status ek_container_zero(ek_word_view words, const char *call);
ek_status ek_container_zero_on(ek_exec *exec, ek_word_view words, const char *call);

/* The same, and then waits for every queue and finds where the container is. */
ek_status ek_container_wait(ek_container_location *where, ek_word_view words, const char *call);

/* Refuses a NULL output, and a count that is negative or above `most`. `what` is "capacity" or the like. */
ek_status ek_container_check_request(const void *output, const char *call, const char *what, ek_index count,
                                     ek_index most);

/* Releases `old`, which `fresh` is about to replace. If that is refused, releases `fresh` instead. */
ek_status ek_container_replace(ek_word_view old, ek_word_view fresh);

#endif
