/* A growing string. Running out of memory is sticky, so a writer appends freely and checks `failed` once. */
#ifndef EK_BASE_TEXT_H
#define EK_BASE_TEXT_H

#include <stdbool.h>
#include <stddef.h>
#include <string.h>

/* All zeros is the empty text. `data` is NULL or terminated. */
typedef struct ek_text {
  char *data;
  size_t length, capacity;
  bool failed;
} ek_text;

void ek_text_append(ek_text *text, const char *bytes, size_t count);

/* Appends a string with '?' for each control character, so that it stays on one line. */
void ek_text_append_printable(ek_text *text, const char *string);

void ek_text_printf(ek_text *text, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* Never NULL. */
const char *ek_text_string(const ek_text *text);

/* Leaves the empty text. */
void ek_text_free(ek_text *text);

static inline bool ek_starts_with(const char *string, const char *prefix) {
  return strncmp(string, prefix, strlen(prefix)) == 0;
}

#endif
