/* The input is a source file, which is read as C++ if it starts with "//". Its kernel k is translated, or refused with
 * a reason and no code; and either way the same again from the remembered unit. */
#include "../frontend/sample.h"

#include <stdint.h>
#include <stdlib.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  char *text = strndup((const char *)data, size);
  sample s;
  const ek_kernel_site *site = sample_of(&s, text);
  if (sample_starts(text, "//")) sample_as_cplusplus(&s);

  const ek_translation *const first = translation_of(site), *const second = translation_of(site);
  if (first->status ? first->code || !first->refusals : !first->code) abort();
  if (second->status != first->status || (first->code && strcmp(first->code, second->code) != 0)) abort();

  ek_translations_clear();
  free(text);
  return 0;
}
