/* The input is a source file. It is translated, or refused with its name and no output; and either way the same again
 * from the remembered unit. */
#include "../frontend/sample.h"

#include <einkorn/error.h>
#include <stdint.h>
#include <stdlib.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  char *text = strndup((const char *)data, size);
  sample s;
  const ek_kernel_site *site = sample_of(&s, text);
  ek_text first = {0}, second = {0};

  const ek_status status = ek_unit_translate(&first, site, &ek_cuda_dialect);
  if (status != EK_OK && (first.length || !strstr(ek_last_error(), site->file))) abort();
  (void)ek_unit_reaches(site, &ek_cuda_dialect, "ek_*");
  if (ek_unit_translate(&second, site, &ek_cuda_dialect) != status ||
      strcmp(ek_text_string(&first), ek_text_string(&second)) != 0)
    abort();

  ek_units_clear();
  ek_text_free(&first);
  ek_text_free(&second);
  free(text);
  return 0;
}
