/* Searches of the embedded headers. They run only for a name that a unit itself does not explain, so none is indexed.
 */
#include "frontend/headers.h"

#include <string.h>

#define WORD_LETTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_"

static bool is_word_letter(char c) { return c && strchr(WORD_LETTERS, c); }

/* The first place in `text`, from `from` on, where a word starts with those letters, or with `whole` is them. */
static const char *find_word(const char *text, const char *from, const char *letters, size_t count, bool whole) {
  const char *end = from + strlen(from);
  for (const char *at = from; (at = memmem(at, (size_t)(end - at), letters, count)); at++)
    if ((at == text || !is_word_letter(at[-1])) && !(whole && is_word_letter(at[count]))) return at;
  return NULL;
}

static bool find_after(const ek_embedded_file *headers, const char *before, const char *name) {
  const size_t lead = strlen(before), length = strlen(name);
  for (const ek_embedded_file *file = headers; file->name; file++)
    for (const char *at = file->text; (at = find_word(file->text, at, name, length, true)); at++)
      if ((size_t)(at - file->text) >= lead && memcmp(at - lead, before, lead) == 0) return true;
  return false;
}

bool ek_headers_define(const ek_embedded_file *headers, const char *name) {
  return find_after(headers, "#define ", name);
}

bool ek_headers_mention(const ek_embedded_file *headers, const char *name) { return find_after(headers, "", name); }

static bool asks_for(const char *code, const ek_embedded_file *file) {
  static const char lead[] = "Device: included for ";
  const char *at = strstr(file->text, lead);
  const char *end = at ? strstr(at, "*/") : NULL;
  if (!end) return false;
  for (at += sizeof lead - 1; at < end; at++) {
    const size_t length = strspn(at, WORD_LETTERS);
    if (length && find_word(code, code, at, length, at[length] != '*')) return true;
    at += length;
  }
  return false;
}

void ek_headers_include(ek_text *source, const ek_embedded_file *headers, const char *code) {
  for (const ek_embedded_file *file = headers; file->name; file++)
    if (asks_for(code, file)) ek_text_printf(source, "#include <%s>\n", file->name);
}
