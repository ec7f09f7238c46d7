/* Pageable memory from the operating system, aligned as by ek_allocate_aligned and with arbitrary contents. */
#ifndef EK_MEMORY_HOST_H
#define EK_MEMORY_HOST_H

#include <stdbool.h>
#include <stddef.h>

/* NULL when there is none. Touches no page. A large block asks for huge pages, unless told otherwise. */
void *ek_host_allocate(size_t size, bool small_pages);

/* Whether a matrix of that many lines, `pitch` bytes apart, is better off without huge pages. */
bool ek_host_wants_small_pages(size_t lines, size_t pitch);
void ek_host_deallocate(void *data, size_t size);

/* In a program built with ASan, makes any access to the block beyond its first `used` bytes an error. */
void ek_host_poison(void *data, size_t used, size_t size);

/* Memory and swap together. The kernel may promise more, and then kills whoever touches it. */
size_t ek_host_capacity(void);

#endif
