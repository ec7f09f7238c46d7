/* The input is a cache entry, for the key that it names. A sound one is unsound after any change. */
#include "backends/gpu/cache.h"

#include <stdlib.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  ek_cache_header header = {0};
  if (size >= sizeof header) memcpy(&header, data, sizeof header);
  if (!ek_cache_entry_is_sound(data, size, header.key)) return 0;

  if (header.size != size - sizeof header || ek_cache_entry_is_sound(data, size - 1, header.key)) abort();
  uint8_t *changed = memcpy(malloc(size), data, size);
  for (size_t i = 0; i < size; i++) {
    changed[i] ^= 1;
    if (ek_cache_entry_is_sound(changed, size, header.key)) abort();
    changed[i] ^= 1;
  }
  free(changed);
  return 0;
}
