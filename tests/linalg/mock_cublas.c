/* A cuBLAS for the mock driver, whose memory is the host's. It multiplies at once, and refuses a call that the real one
 * would. With MOCK_CUBLAS_FAILS set, every product fails. */
#include <stdbool.h>
#include <stdlib.h>

enum { INVALID_VALUE = 7, EXECUTION_FAILED = 13 };

int cublasCreate_v2(void **handle) {
  *handle = handle;
  return 0;
}

int cublasSetStream_v2(void *handle, void *stream) {
  (void)stream;
  return handle ? 0 : INVALID_VALUE;
}

const char *cublasGetStatusString(int status) { return status == INVALID_VALUE ? "invalid value" : "execution failed"; }

int cublasDgemm_v2(void *handle, int op_a, int op_b, int m, int n, int k, const double *alpha, const double *a, int lda,
                   const double *b, int ldb, const double *beta, double *c, int ldc) {
  if (!handle || lda < (op_a ? k : m) || ldb < (op_b ? n : k) || ldc < m) return INVALID_VALUE;
  if (getenv("MOCK_CUBLAS_FAILS")) return EXECUTION_FAILED;
  for (int i = 0; i < m; i++)
    for (int j = 0; j < n; j++) {
      double sum = 0;
      for (int l = 0; l < k; l++) sum += a[op_a ? l + i * lda : i + l * lda] * b[op_b ? j + l * ldb : l + j * ldb];
      c[i + j * ldc] = *alpha * sum + *beta * c[i + j * ldc];
    }
  return 0;
}

/* The transposed product, of a row by a matrix. */
int cublasDgemv_v2(void *handle, int op, int m, int n, const double *alpha, const double *a, int lda, const double *x,
                   int incx, const double *beta, double *y, int incy) {
  return cublasDgemm_v2(handle, false, !op, 1, op ? n : m, op ? m : n, alpha, x, incx, a, lda, beta, y, incy);
}

int cublasSgemm_v2(void) { return EXECUTION_FAILED; }
int cublasSgemv_v2(void) { return EXECUTION_FAILED; }
