/* einkorn-info: the back ends and devices of this machine, why any cannot start, and the settings. */
#include "base/settings.h"
#include "runtime/device.h"

#include <einkorn/error.h>
#include <stdio.h>
#include <string.h>

static void describe_backend(ek_text *text, const ek_backend *backend) {
  int count = 0;
  if (ek_backend_start(backend, &count)) {
    const char *const reason = strstr(ek_last_error(), ": ");
    ek_text_printf(text, "  %-9s unavailable%s\n", backend->name, reason ? reason : "");
  }
  for (int ordinal = 0; ordinal < count; ordinal++) {
    char name[32];
    (void)snprintf(name, sizeof name, backend->discrete ? "%s:%d" : "%s", backend->name, ordinal);
    ek_text_printf(text, "  %-9s ", name);
    backend->describe(text, ordinal);
    ek_text_printf(text, "\n");
  }
}

static void describe_compiler(ek_text *text, const ek_backend *backend) {
  if (!backend->describe_compiler) return;
  ek_text_printf(text, "  ");
  if (backend->describe_compiler(text)) ek_text_printf(text, "unavailable: %s", ek_last_error());
  ek_text_printf(text, "\n");
}

int main(int argc, char **argv) {
  ek_init(&argc, argv);
  if (argc > 1) {
    const bool asked = !strcmp(argv[1], "--help") || !strcmp(argv[1], "-h");
    (void)fprintf(asked ? stdout : stderr, "usage: einkorn-info [--einkorn-name=value...]\n"
                                           "Lists the back ends, devices and settings that a program would find.\n");
    ek_finalize();
    return asked ? 0 : 2;
  }
  ek_text text = {0};
  ek_text_printf(&text, "Einkorn %d.%d.%d\n\nBack ends (the default is %s)\n", EK_VERSION_MAJOR, EK_VERSION_MINOR,
                 EK_VERSION_PATCH, ek_exec_name(ek_default_exec()));
  for (const ek_backend *const *backend = ek_backends; *backend; backend++) describe_backend(&text, *backend);
  if (!ek_backend_named("openmp")) ek_text_printf(&text, "  openmp    unavailable: built without EINKORN_OPENMP.\n");
  ek_text_printf(&text, "\nDevice compilers\n");
  for (const ek_backend *const *backend = ek_backends; *backend; backend++) describe_compiler(&text, *backend);
  ek_text_printf(&text, "\nSettings\n");
  ek_settings_describe(&text);
  (void)fputs(ek_text_string(&text), stdout);
  ek_text_free(&text);
  return (int)ek_finalize();
}
