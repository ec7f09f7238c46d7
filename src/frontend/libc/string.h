/* <string.h>. */
#ifndef EK_LIBC_STRING_H
#define EK_LIBC_STRING_H

void *memcpy(void *to, const void *from, size_t count);
void *memset(void *to, int byte, size_t count);

static inline int memcmp(const void *left, const void *right, size_t count) {
  const unsigned char *const a = left, *const b = right;
  for (size_t i = 0; i < count; i++)
    if (a[i] != b[i]) return a[i] - b[i];
  return 0;
}

#endif
