/* Deciding to skip. This is apart from support.c, so that only a program that calls ek_init links the back ends. */
#include "backends/gpu/backend.h"
#include "base/error.h"
#include "base/settings.h"
#include "runtime/device.h"
#include "support.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static ek_status find_compiler(const ek_backend *backend) {
  ek_text name = {0};
  const ek_status status = backend->describe_compiler(&name);
  ek_text_free(&name);
  return status;
}

/* A verify run that could compile nothing must not pass. */
static ek_status open_verifier(void) {
  ek_target target;
  const ek_backend *const owner = ek_gpu_target_for(&target, ek_config.arch);
  return find_compiler(owner ? owner : ek_automatic_gpu);
}

/* Whether the back end that the test asks for is an optional one that is not built, or needs a GPU that is not here.
 * Any other that cannot start is broken, and so is a GPU's back end on a machine where the driver finds that GPU. */
static bool backend_is_absent(void) {
  const char *const name = getenv("EINKORN_BACKEND");
  if (!name || !*name || !strcmp(name, "auto")) return false;
  const ek_backend *const backend = ek_backend_named(name);
  if (!backend) return true;
  if (!backend->discrete || !strcmp(backend->name, "sim")) return false;
  if (!strcmp(backend->name, "opencl") && find_compiler(backend)) return true; /* whose device may be just a CPU */
  int count = 0;
  (void)ek_backend_start(backend, &count);
  const char *const colon = strchr(name, ':');
  return count <= (colon ? strtol(colon + 1, NULL, 10) : 0);
}

static _Noreturn void leave(bool skip, ek_status status, const char *reason) {
  fprintf(stderr, "%s: %s\n", skip ? "Skipped" : ek_status_name(status), reason);
  exit(skip ? EK_TEST_SKIP : EXIT_FAILURE);
}

void ek_test_require(ek_status status) {
  if (status) {
    char reason[1024]; /* asking the back end again may replace the message */
    (void)snprintf(reason, sizeof reason, "%s", ek_last_error());
    leave(status == EK_ERROR_UNAVAILABLE && backend_is_absent(), status, reason);
  }
  if (ek_config.verify && (status = open_verifier())) leave(status == EK_ERROR_UNAVAILABLE, status, ek_last_error());
}
