/* Compiled kernels on disk. An entry is absent or complete; any failure here is a miss, never an error. Any number of
 * threads and processes may share a folder, and none takes a lock. The folder and its cap come from ek_config. */
#ifndef EK_BACKENDS_GPU_CACHE_H
#define EK_BACKENDS_GPU_CACHE_H

#include "base/digest.h"

#include <stdbool.h>
#include <stdint.h>

/* An entry is the file "<key in 32 hexadecimal digits>.kernel": this, in the machine's byte order, then the image. */
typedef struct ek_cache_header {
  char magic[4]; /* "EKKC" */
  uint32_t version;
  uint64_t size; /* of the image */
  ek_digest key, checksum;
} ek_cache_header;

/* Returns the image, for the caller to free, or NULL. */
void *ek_cache_load(size_t *size, ek_digest key);

/* May evict the entries that were used longest ago. */
void ek_cache_store(ek_digest key, const void *image, size_t size);

/* Whether these bytes, with any alignment, are a whole entry for `key`. */
bool ek_cache_entry_is_sound(const void *entry, size_t size, ek_digest key);

#endif
