/* A text is always terminated, and after a failed allocation it keeps what it had and takes no more. */
#include "base/text.h"

#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Makes room for `count` more bytes and the terminator. */
static bool reserve(ek_text *text, size_t count) {
  if (text->failed) return false;
  if (count < text->capacity - text->length) return true;
  const bool possible = count < SIZE_MAX / 4 - text->length;
  const size_t capacity = 2 * (text->length + count) + 64;
  char *data = possible ? realloc(text->data, capacity) : NULL;
  if (!data) {
    text->failed = true;
    return false;
  }
  text->data = data;
  text->capacity = capacity;
  return true;
}

void ek_text_append(ek_text *text, const char *bytes, size_t count) {
  if (!reserve(text, count)) return;
  if (count) memcpy(text->data + text->length, bytes, count);
  text->length += count;
  text->data[text->length] = '\0';
}

void ek_text_append_printable(ek_text *text, const char *string) {
  for (; *string; string++) ek_text_append(text, (unsigned char)*string < ' ' || *string == 0x7f ? "?" : string, 1);
}

void ek_text_printf(ek_text *text, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  const int count = vsnprintf(NULL, 0, format, arguments);
  va_end(arguments);
  if (count < 0) text->failed = true;
  if (!reserve(text, (size_t)count)) return;
  va_start(arguments, format);
  vsnprintf(text->data + text->length, (size_t)count + 1, format, arguments);
  va_end(arguments);
  text->length += (size_t)count;
}

const char *ek_text_string(const ek_text *text) { return text->data ? text->data : ""; }

void ek_text_free(ek_text *text) {
  free(text->data);
  *text = (ek_text){0};
}
