/* A Matrix Market file is either refused at one of its lines, or gives entries inside the matrix, and no more of them
 * than its bytes can hold. */
#include "linalg/mtx_parse.h"

#include <stdlib.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  FILE *const file = size ? fmemopen((void *)data, size, "r") : NULL;
  if (!file) return 0;
  ek_mtx matrix;
  const ek_status status = ek_mtx_parse(&matrix, file, size % 2 ? EK_TYPE_FLOAT : EK_TYPE_DOUBLE);
  (void)fclose(file);
  if (status && (status != EK_ERROR_FORMAT || !*matrix.problem || matrix.line < 1 || (size_t)matrix.line > size))
    abort();
  if ((size_t)matrix.count > size) abort();
  for (ek_index k = 0; k < matrix.count; k++) {
    const ek_mtx_entry entry = matrix.entries[k];
    if (entry.row < 0 || entry.row >= matrix.rows || entry.column < 0 || entry.column >= matrix.columns) abort();
  }
  free(matrix.entries);
  return 0;
}
