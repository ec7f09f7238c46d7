/* The front end has judged all C, so an error here is in C++, or is something that this kind of GPU lacks. An error in
 * the log is one line, "file:line:column: error: what". A log with none is passed on as it is. */
#include "backends/clang/diagnostics.h"

#include "base/error.h"

#include <stdio.h>

enum { ERROR_LIMIT = 3, WIDTH_LIMIT = 1000 };

static void remove_all(char *line, const char *phrase) {
  for (char *at; (at = strstr(line, phrase));) memmove(at, at + strlen(phrase), strlen(at + strlen(phrase)) + 1);
}

/* A name that the prelude hides shows as ambiguous. */
static void append_what(ek_text *message, char *what) {
  char name[WIDTH_LIMIT];
  const bool unknown = sscanf(what, "use of undeclared identifier '%999[^']", name) == 1 ||
                       (strstr(what, "is ambiguous") && sscanf(what, "reference to '%999[^']", name) == 1);
  if (!unknown) {
    ek_text_printf(message, "%s", what);
    return;
  }
  const char *const remedy = ek_remedy_for(name);
  ek_text_printf(message, "'%s' is not defined in any region.\n  ", name);
  if (remedy)
    ek_text_printf(message, "%s", remedy);
  else
    ek_text_printf(message,
                   "The device sees only the regions. Move its definition into one, carry a macro with EK_IMPORT(%s), "
                   "declare a variable with EK_GLOBAL, or admit its header with EK_KERNELS_INCLUDE.",
                   name);
}

/* Appends the line without its column, and without the namespaces and prefixes that the translation added. */
static void append_error(ek_text *message, char *line) {
  remove_all(line, "ek_c::"), remove_all(line, "ek_user::"), remove_all(line, "ek_c_");
  char *const severity = strstr(line, "error: ");
  char *end = severity - line > 2 ? severity - 2 : line;
  while (end > line && strchr("0123456789", end[-1])) end--;
  ek_text_printf(message, "\n");
  if (end > line && end[-1] == ':') ek_text_printf(message, "%.*s ", (int)(end - line), line);
  append_what(message, severity + strlen("error: "));
}

ek_status ek_clang_refuse(const ek_kernel_site *kernel, const ek_target *target, const char *log) {
  ek_text reasons = {0};
  int errors = 0;
  for (const char *rest = log; *rest; rest += *rest == '\n') {
    char line[WIDTH_LIMIT];
    const size_t length = strcspn(rest, "\n");
    (void)snprintf(line, sizeof line, "%.*s", (int)(length < sizeof line ? length : sizeof line), rest);
    if (*line != ' ' && strstr(line, "error: ")) {
      ek_text error = {0};
      append_error(&error, line);
      if (!strstr(ek_text_string(&reasons), ek_text_string(&error)) && errors++ < ERROR_LIMIT)
        ek_text_printf(&reasons, "%s", ek_text_string(&error));
      ek_text_free(&error);
    }
    rest += length;
  }
  if (!errors) ek_text_printf(&reasons, "\n%.*s", WIDTH_LIMIT, log);
  if (errors > ERROR_LIMIT)
    ek_text_printf(&reasons, "\nAnd %d more. EINKORN_DUMP_DIR keeps the source and the whole log.",
                   errors - ERROR_LIMIT);
  ek_error_set(EK_ERROR_COMPILE, "kernel '%s' (%s:%d) cannot be compiled for %s.%s", kernel->name, kernel->file,
               kernel->line, target->arch, ek_text_string(&reasons));
  ek_text_free(&reasons);
  return EK_ERROR_COMPILE;
}
