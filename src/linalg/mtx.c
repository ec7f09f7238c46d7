/* Loading and saving Matrix Market files. A file is read to its end before the matrix is allocated. */
#include "csr.h"
#include "mtx_parse.h"

#include <errno.h>
#include <inttypes.h>
#include <locale.h>
#include <stdlib.h>
#include <string.h>

static void read_file(ek_la_call *call, ek_mtx *matrix, const char *path) {
  if (call->status) return;
  FILE *const file = fopen(path, "re");
  if (!file) {
    ek_la_require(call, false, EK_ERROR_IO, "cannot open \"%.400s\": %s.", path, strerror(errno));
    return;
  }
  const ek_status status = ek_mtx_parse(matrix, file, call->type);
  (void)fclose(file);
  ek_la_require(call, !status, status, "\"%.400s\", line %" PRId64 ": %s", path, matrix->line, matrix->problem);
}

/* One member of every entry, in the queue's memory. */
static ek_any_view upload(ek_la_call *call, const ek_mtx *matrix, size_t offset, ek_type type, size_t size) {
  const ek_any_view shape = ek_any_shape(type, size, 1, &matrix->count),
                    copy = ek_la_temporary(call, "triplets", shape);
  if (!matrix->count) return copy;
  ek_any_view member = {0};
  const ek_index stride = (ek_index)(sizeof *matrix->entries / size);
  EK_STEP_OF(call, ek_wrap_strided_any(&member, (const char *)matrix->entries + offset, EK_HOST, shape, &stride));
  EK_STEP_OF(call, ek_copy_on_any(call->exec, copy, member));
  EK_STEP_OF(call, ek_fence(call->exec));
  return copy;
}

ek_status ek_load_mtx(ek_csr *A, const char *path, ek_exec *exec, ek_type type) {
  ek_la_call call = ek_la_begin("ek_load_mtx", exec);
  ek_la_require(&call, A && path, EK_ERROR_ARGUMENT, "the %s is NULL.", A ? "path" : "output");
  ek_la_require_type(&call, "the matrix", type);
  ek_la_refuse_recording(&call);
  ek_mtx matrix = {0};
  read_file(&call, &matrix, path);
  ek_triplets triplets = {.rows = matrix.rows, .columns = matrix.columns};
  triplets.i = upload(&call, &matrix, offsetof(ek_mtx_entry, row), EK_TYPE_INT32, sizeof(int32_t));
  triplets.j = upload(&call, &matrix, offsetof(ek_mtx_entry, column), EK_TYPE_INT32, sizeof(int32_t));
  triplets.values = upload(&call, &matrix, offsetof(ek_mtx_entry, value), type, ek_la_real_size(type));
  free(matrix.entries);
  return ek_csr_from_triplets(&call, A, &triplets);
}

static ek_any_view download(ek_la_call *call, ek_any_view view) {
  const ek_any_view copy =
      ek_la_temporary(call, "saved matrix", ek_any_shape(view.type, view.element_size, 1, view.extent));
  EK_STEP_OF(call, ek_copy_any(copy, view));
  return copy;
}

/* The values have the digits to be read back exactly. */
static void print_matrix(FILE *text, const ek_csr *A) {
  const ek_integers offsets = ek_integers_of(A->offsets);
  const int32_t *const indices = A->indices.data;
  const bool is_float = A->values.type == EK_TYPE_FLOAT;
  (void)fprintf(text, "%%%%MatrixMarket matrix coordinate real general\n%" PRId64 " %" PRId64 " %" PRId64 "\n", A->rows,
                A->columns, A->entries);
  for (ek_index row = 0; row < A->rows; row++)
    for (ek_index k = ek_integer(offsets, row); k < ek_integer(offsets, row + 1); k++) {
      const double value = is_float ? (double)((const float *)A->values.data)[k] : ((const double *)A->values.data)[k];
      (void)fprintf(text, "%" PRId64 " %d %.*g\n", row + 1, indices[k] + 1, is_float ? 9 : 17, value);
    }
}

/* False if memory runs out. *bytes is from malloc either way. */
static bool format_matrix(char **bytes, size_t *size, const ek_csr *A) {
  FILE *const text = open_memstream(bytes, size);
  if (!text) return false;
  const locale_t plain = newlocale(LC_ALL_MASK, "C", NULL), own = uselocale(plain);
  print_matrix(text, A);
  uselocale(own);
  if (plain) freelocale(plain);
  const bool failed = ferror(text);
  return fclose(text) == 0 && !failed && *bytes;
}

ek_status ek_save_mtx(const char *path, const ek_csr *matrix) {
  ek_exec *const host = ek_is_initialized() ? ek_host_exec() : NULL;
  ek_la_call call = ek_la_begin("ek_save_mtx", host);
  ek_la_require(&call, path != NULL, EK_ERROR_ARGUMENT, "the path is NULL.");
  const ek_csr_state *const state = ek_csr_state_of(&call, matrix);
  if (!state) return ek_la_end(&call);
  ek_csr A = state->matrix;
  A.offsets = download(&call, A.offsets);
  A.indices = download(&call, A.indices);
  A.values = download(&call, A.values);
  char *bytes = NULL;
  size_t size = 0;
  if (!call.status)
    ek_la_require(&call, format_matrix(&bytes, &size, &A), EK_ERROR_MEMORY,
                  "there is no host memory for the text of \"%.400s\".", path);
  EK_STEP_OF(&call, ek_save_bytes_(path, bytes, size, call.name));
  free(bytes);
  return ek_la_end(&call);
}
