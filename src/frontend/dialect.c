/* The embedded headers say themselves when they are wanted, so no list has to be kept beside them. */
#include "frontend/dialect.h"

#include <string.h>

enum { HEAD_BYTES = 1000 };

const ek_embedded_file *ek_dialect_header(const ek_dialect *dialect, const char *name) {
  for (const ek_embedded_file *header = dialect->headers; header->name; header++)
    if (strcmp(header->name, name) == 0) return header;
  return NULL;
}

bool ek_header_is_wanted(const ek_embedded_file *header, const char *lead,
                         bool (*wanted)(const void *context, const char *word, size_t length, bool is_prefix),
                         const void *context) {
  const char *at = memmem(header->text, header->size < HEAD_BYTES ? header->size : HEAD_BYTES, lead, strlen(lead));
  const char *const end = at ? strstr(at, "*/") : NULL;
  if (!end) return false;
  for (at += strlen(lead); at < end; at++) {
    const size_t length = strcspn(at, " *\n");
    if (length && wanted(context, at, length, at[length] == '*')) return true;
    at += length;
  }
  return false;
}
