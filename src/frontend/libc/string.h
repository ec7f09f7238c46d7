/* Device: included for memcmp memchr memmove strlen strnlen strcmp strncmp strcpy strncpy strcat strncat strchr strrchr
 * strstr strspn strcspn strpbrk __builtin_memc* __builtin_memmove __builtin_str* */
/* <string.h>, but for memcpy and memset, which are the device compiler's. This file is C++ as well as C. */
#ifndef EK_LIBC_STRING_H
#define EK_LIBC_STRING_H

static inline int memcmp(const void *left, const void *right, size_t count) {
  const unsigned char *const a = (const unsigned char *)left, *const b = (const unsigned char *)right;
  for (size_t i = 0; i < count; i++)
    if (a[i] != b[i]) return a[i] - b[i];
  return 0;
}

static inline void *memchr(const void *block, int byte, size_t count) {
  for (unsigned char *at = (unsigned char *)block; count; count--, at++)
    if (*at == (unsigned char)byte) return at;
  return NULL;
}

static inline void *memmove(void *to, const void *from, size_t count) {
  unsigned char *const target = (unsigned char *)to;
  const unsigned char *const source = (const unsigned char *)from;
  if ((uintptr_t)to - (uintptr_t)from >= count)
    for (size_t i = 0; i < count; i++) target[i] = source[i];
  else
    while (count--) target[count] = source[count];
  return to;
}

static inline size_t strnlen(const char *text, size_t limit) {
  size_t length = 0;
  while (length < limit && text[length]) length++;
  return length;
}

static inline size_t strlen(const char *text) { return strnlen(text, SIZE_MAX); }

static inline int strncmp(const char *a, const char *b, size_t limit) {
  for (size_t i = 0; i < limit; i++)
    if (a[i] != b[i] || !a[i]) return (unsigned char)a[i] - (unsigned char)b[i];
  return 0;
}

static inline int strcmp(const char *a, const char *b) { return strncmp(a, b, SIZE_MAX); }

static inline char *strcpy(char *to, const char *from) { return (char *)memcpy(to, from, strlen(from) + 1); }

static inline char *strncpy(char *to, const char *from, size_t size) {
  const size_t length = strnlen(from, size);
  memset(to + length, 0, size - length);
  return (char *)memcpy(to, from, length);
}

static inline char *strncat(char *to, const char *from, size_t limit) {
  char *const end = to + strlen(to);
  const size_t length = strnlen(from, limit);
  memcpy(end, from, length);
  end[length] = 0;
  return to;
}

static inline char *strcat(char *to, const char *from) { return strncat(to, from, SIZE_MAX); }

static inline char *strchr(const char *text, int character) {
  for (; *text != (char)character; text++)
    if (!*text) return NULL;
  return (char *)text;
}

static inline char *strrchr(const char *text, int character) {
  for (size_t i = strlen(text) + 1; i--;)
    if (text[i] == (char)character) return (char *)text + i;
  return NULL;
}

static inline char *strstr(const char *text, const char *part) {
  for (const size_t length = strlen(part); strncmp(text, part, length) != 0; text++)
    if (!*text) return NULL;
  return (char *)text;
}

static inline size_t strspn(const char *text, const char *set) {
  size_t length = 0;
  while (text[length] && strchr(set, text[length])) length++;
  return length;
}

static inline size_t strcspn(const char *text, const char *set) {
  size_t length = 0;
  while (!strchr(set, text[length])) length++;
  return length;
}

static inline char *strpbrk(const char *text, const char *set) {
  text += strcspn(text, set);
  return *text ? (char *)text : NULL;
}

#ifdef __cplusplus
namespace std {
using ::memcmp, ::memchr, ::memmove, ::strlen, ::strcmp, ::strncmp, ::strcpy, ::strncpy, ::strcat, ::strncat, ::strchr,
    ::strrchr, ::strstr, ::strspn, ::strcspn, ::strpbrk;
}
#endif

#endif
