/* An index is either refused with a message, or parsed into one that survives being written and parsed again. */
#include "io/series_index.h"

#include <einkorn/error.h>
#include <stdlib.h>
#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  ek_series_index first, second;
  const ek_status status = ek_series_parse(&first, size ? (const char *)data : "", size);
  if (status == EK_ERROR_FORMAT && *ek_last_error()) return 0;
  if (status != EK_OK) abort();

  ek_text text = {0};
  ek_series_format(&text, &first);
  if (ek_series_parse(&second, text.data, text.length) != EK_OK || second.count != first.count) abort();
  if (first.count && memcmp(&first.form, &second.form, sizeof first.form) != 0) abort();
  for (ek_index k = 0; k < first.count; k++) {
    if (!ek_interval_equals(first.snapshots[k].time, second.snapshots[k].time)) abort();
    for (ek_index other = 0; other < k; other++)
      if (!ek_interval_order(first.snapshots[k].time, first.snapshots[other].time)) abort();
  }
  ek_text_free(&text);
  ek_series_index_free(&first);
  ek_series_index_free(&second);
  return 0;
}
