/* The front end has judged all C, so an error here is in C++, or in a name of the device compiler's own.
 *
 * An error in the log is "file(line): error: what", then indented lines: more of the message, the source, a caret. A
 * log in any other form is passed on as it is, so a new release of NVRTC may lose the remedies but not the errors. */
#include "backends/cuda/diagnostics.h"

#include "backends/gpu/target.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { ERROR_LIMIT = 3, DETAIL_LIMIT = 3, WIDTH_LIMIT = 300, RAW_LIMIT = 1000 };

/* For C that shares a kernel with C++. The first whose two phrases are both in an error gives its remedy. */
static const struct {
  const char *phrase, *and_phrase, *remedy;
} remedies[] = {
    {"must have a constant value", "", "has no variable-length array. Use a constant size, or an ek_scratch view."},
    {"a parameter is not allowed", "", "has no variable-length array. Pass a plain pointer."},
    {"out-of-order initializers", "", "needs the designators in the order of the members."},
    {"a value of type", "cannot be", "needs this conversion written as a cast."},
    {"argument of type", "is incompatible", "needs this conversion written as a cast."},
};

/* A part of the log. */
typedef struct span {
  const char *text;
  int length;
} span;

static span line_at(const char *text) { return (span){text, (int)strcspn(text, "\n")}; }

static span line_after(span line) { return line_at(line.text + line.length + (line.text[line.length] == '\n')); }

static const char *find(span line, const char *phrase) {
  return memmem(line.text, (size_t)line.length, phrase, strlen(phrase));
}

static span rest_of(span line, const char *from) { return (span){from, line.length - (int)(from - line.text)}; }

/* Appends without the namespaces and prefixes that the translation added. */
static void append_as_c(ek_text *message, span part) {
  static const char *const added[] = {"ek_c::", "ek_user::", "ek_c_"};
  const char *end = part.text + (part.length < WIDTH_LIMIT ? part.length : WIDTH_LIMIT);
  for (const char *at = part.text; at < end;) {
    size_t skipped = 0;
    for (size_t i = 0; i < sizeof added / sizeof *added; i++)
      if (ek_starts_with(at, added[i])) skipped = strlen(added[i]);
    if (!skipped) ek_text_append(message, at, 1);
    at += skipped ? skipped : 1;
  }
}

/* The name that an error says is undefined. A built-in that the prelude hides shows as ambiguous. */
static span unknown_name(span what) {
  const char *start = NULL;
  if (find(what, "\" is undefined"))
    start = find(what, "\"");
  else if (find(what, "\" is ambiguous") && find(what, "\"ek_c::"))
    start = find(what, "\"");
  return start ? (span){start + 1, (int)strcspn(start + 1, "\"")} : (span){0};
}

static void append_remedy(ek_text *message, span what) {
  const span name = unknown_name(what);
  char word[WIDTH_LIMIT];
  (void)snprintf(word, sizeof word, "%.*s", name.length, name.text ? name.text : "");
  const char *const substitute = ek_remedy_for(word);
  if (substitute) {
    ek_text_printf(message, "\n  %s", substitute);
    return;
  }
  if (name.text) {
    ek_text_printf(message,
                   "\n  The device sees only the regions. Move its definition into one, carry a macro with EK_IMPORT(");
    append_as_c(message, name);
    ek_text_printf(message, "), declare a variable with EK_GLOBAL, or admit its header with EK_KERNELS_INCLUDE.");
    return;
  }
  for (size_t i = 0; i < sizeof remedies / sizeof *remedies; i++) {
    if (!find(what, remedies[i].phrase) || !find(what, remedies[i].and_phrase)) continue;
    ek_text_printf(message, "\n  This kernel is compiled as C++, which %s", remedies[i].remedy);
    return;
  }
}

/* Splits the first line of an error into "file(line" and what is wrong. False for any other line. */
static bool split_error(span *place, span *what, span line) {
  const char *severity = find(line, "): error");
  if (!severity) severity = find(line, "): catastrophic error");
  const char *colon = severity ? find(rest_of(line, severity + 2), ": ") : NULL;
  if (!colon || line.text[0] == ' ' || !memchr(line.text, '(', (size_t)(severity - line.text))) return false;
  *place = (span){line.text, (int)(severity - line.text)};
  *what = rest_of(line, colon + 2);
  return true;
}

static void append_error(ek_text *message, span place, span what, span line) {
  const char *bracket = memrchr(place.text, '(', (size_t)place.length);
  const span number = rest_of(place, bracket + 1), name = unknown_name(what);
  ek_text_printf(message, "\n%.*s:%.*s: ", (int)(bracket - place.text), place.text, number.length, number.text);
  if (name.text) ek_text_printf(message, "'");
  append_as_c(message, name.text ? name : what);
  if (name.text) ek_text_printf(message, "' is not defined in any region.");

  int details = 0;
  for (line = line_after(line); line.text[0] == ' ' && details < DETAIL_LIMIT; line = line_after(line)) {
    const span detail = rest_of(line, line.text + strspn(line.text, " "));
    if (detail.length == 0 || detail.text[0] == '^') continue;
    ek_text_printf(message, "\n    ");
    append_as_c(message, detail);
    details++;
  }
  append_remedy(message, what);
}

/* The assembler names a function that has a prototype and no body, mangled and with no line. */
static bool append_unresolved(ek_text *message, const char *log) {
  static const char scope[] = "4ek_c7ek_user";
  const char *error = strstr(log, "Unresolved extern function");
  const char *mangled = error ? strstr(error, scope) : NULL;
  if (!mangled) return false;
  char *name;
  const unsigned long length = strtoul(mangled + strlen(scope), &name, 10);
  ek_text_printf(message, "\nThe function '");
  append_as_c(message, (span){name, (int)strnlen(name, length)});
  ek_text_printf(message, "' is declared in a region but defined in none. Move its definition into a region, in a "
                          "header if several files need it.");
  return true;
}

void ek_explain_log(ek_text *message, const char *log) {
  int errors = 0;
  span last = {"", 0};
  for (span line = line_at(log); line.text[0]; line = line_after(line)) {
    span place, what;
    if (!split_error(&place, &what, line)) continue;
    /* Further errors on one line mostly follow from the first. */
    if (place.length == last.length && memcmp(place.text, last.text, (size_t)last.length) == 0) continue;
    if (errors++ < ERROR_LIMIT) append_error(message, place, what, line);
    last = place;
  }
  if (errors > ERROR_LIMIT)
    ek_text_printf(message, "\nAnd %d more. EINKORN_DUMP_DIR keeps the source and the whole log.",
                   errors - ERROR_LIMIT);
  if (errors || !*log || append_unresolved(message, log)) return;
  size_t length = strnlen(log, RAW_LIMIT);
  while (length && log[length - 1] == '\n') length--;
  ek_text_printf(message, "\n%.*s", (int)length, log);
}
