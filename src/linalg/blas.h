/* The system's BLAS and cuBLAS, each opened at its first use and never closed. Any thread may call these. */
#ifndef EK_LINALG_BLAS_H
#define EK_LINALG_BLAS_H

#include "call.h"

typedef struct cublasContext ek_cublas;

/* C = alpha A B + beta C in BLAS's terms, less the addresses. C has m rows and n columns, and A has k columns. None of
 * the three is 0. With one column, B and C are vectors, and `ldb` and `ldc` are their strides. */
typedef struct ek_blas_product {
  ek_cublas *cublas; /* NULL on a CPU */
  double alpha, beta;
  int m, n, k, lda, ldb, ldc;
  bool is_float, transposes_a, transposes_b;
} ek_blas_product;

/* Opens the library for the call's queue, which is a CPU's or CUDA's, and sets product->cublas for the latter. */
void ek_blas_open(ek_la_call *call, ek_blas_product *product);

void ek_blas_multiply(const ek_blas_product *product, void *c, const void *a, const void *b);

/* Queues the product on a stream, with its GPU's context current. Returns NULL, or why it failed. */
const char *ek_cublas_multiply(const ek_blas_product *product, void *c, const void *a, const void *b, void *stream);

#endif
