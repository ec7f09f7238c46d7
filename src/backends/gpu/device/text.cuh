/* Copying a string into a fixed field of a report for the host. */
#ifndef EK_DEVICE_TEXT_CUH
#define EK_DEVICE_TEXT_CUH

/* Keeps the start of a text that is too long. */
template <size_t size> static void ek_copy_start_(char (&to)[size], const char *text) {
  size_t length = 0;
  for (; length < size - 1 && text[length]; length++) to[length] = text[length];
  to[length] = 0;
}

/* Keeps the end, which is the useful part of a path. */
template <size_t size> static void ek_copy_end_(char (&to)[size], const char *text) {
  size_t length = 0;
  while (text[length]) length++;
  ek_copy_start_(to, length < size ? text : text + length - size + 1);
}

#endif
