/* Deciding to skip. This is apart from support.c, so that only a program that calls ek_init links the back ends. */
#include "backends/cuda/nvrtc.h"
#include "base/error.h"
#include "base/settings.h"
#include "runtime/backend.h"
#include "support.h"

#include <stdio.h>
#include <stdlib.h>

/* A verify run that could compile nothing must not pass. */
static ek_status open_verifier(void) {
  const ek_nvrtc *nvrtc = NULL;
  for (const ek_backend *const *backend = ek_backends; *backend; backend++)
    if ((*backend)->verify) return ek_nvrtc_open(&nvrtc);
  return ek_error_set(EK_ERROR_UNAVAILABLE, "no back end in this build compiles for a GPU.");
}

void ek_test_require(ek_status status) {
  if (status == EK_OK && ek_config.verify) status = open_verifier();
  if (status == EK_OK) return;
  const bool skip = status == EK_ERROR_UNAVAILABLE;
  fprintf(stderr, "%s: %s\n", skip ? "Skipped" : ek_status_name(status), ek_last_error());
  exit(skip ? EK_TEST_SKIP : EXIT_FAILURE);
}
