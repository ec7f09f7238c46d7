/* Dense products. One that BLAS can describe goes to it as a foreign launch, so it is checked, ordered and recorded as
 * a kernel is. A plain kernel takes the rest, and serves the processors that have no BLAS. */
#include "blas.h"

#include <inttypes.h>
#include <limits.h>
#include <string.h>

/* C = alpha A B + beta C, where a vector is a matrix of one column. */
typedef struct operands {
  ek_any_view C, A, B;
  double alpha, beta;
} operands;

#define TYPED_FILE "dense_typed.h"
#include "both_types.h"

static ek_any_view transpose(ek_any_view matrix) {
  const ek_index rows = matrix.extent[0], row_stride = matrix.stride[0];
  matrix.extent[0] = matrix.extent[1], matrix.stride[0] = matrix.stride[1];
  matrix.extent[1] = rows, matrix.stride[1] = row_stride;
  return matrix;
}

/* The distance between the columns of a column-major matrix, or 0 if BLAS cannot take it as one. */
static int leading_dimension(ek_any_view matrix) {
  const ek_index rows = matrix.extent[0], distance = matrix.extent[1] == 1 ? rows : matrix.stride[1];
  return (rows == 1 || matrix.stride[0] == 1) && distance >= rows && distance <= INT_MAX ? (int)distance : 0;
}

/* The same for a matrix in either order. */
static int describe_input(bool *transposes, ek_any_view matrix) {
  *transposes = !leading_dimension(matrix);
  return leading_dimension(*transposes ? transpose(matrix) : matrix);
}

/* Many a BLAS multiplies a vector's stride by its length in an int. */
static int increment(ek_any_view column) {
  const ek_index stride = column.extent[0] == 1 ? 1 : column.stride[0];
  return stride > 0 && stride <= INT_MAX / column.extent[0] ? (int)stride : 0;
}

/* BLAS writes only by columns. So for a row-major C, or a single row, this turns the operands into those of the
 * transposed product. False if BLAS cannot take them. */
static bool describe(ek_blas_product *product, operands *p) {
  if (p->C.extent[1] > 1 && (p->C.extent[0] == 1 || !leading_dimension(p->C)))
    *p = (operands){transpose(p->C), transpose(p->B), transpose(p->A), p->alpha, p->beta};
  const ek_index m = p->C.extent[0], n = p->C.extent[1], k = p->A.extent[1];
  if (!m || !n || !k || m > INT_MAX || n > INT_MAX || k > INT_MAX) return false;
  product->alpha = p->alpha, product->beta = p->beta;
  product->m = (int)m, product->n = (int)n, product->k = (int)k;
  product->lda = describe_input(&product->transposes_a, p->A);
  product->ldb = n == 1 ? increment(p->B) : describe_input(&product->transposes_b, p->B);
  product->ldc = n == 1 ? increment(p->C) : leading_dimension(p->C);
  return product->lda && product->ldb && product->ldc;
}

/* The memory of sim is closed to the threads that a BLAS starts. */
static bool has_blas(const ek_exec *exec) {
  return !ek_exec_is_device(exec) || strncmp(ek_exec_name(exec), "cuda:", strlen("cuda:")) == 0;
}

static ek_status multiply(ek_la_call *call, operands p) {
  if (call->status) return ek_la_end(call);
  if (p.alpha == 0) p.A.extent[1] = p.B.extent[0] = 0; /* as in BLAS, the inputs are then not read */
  ek_blas_product product = {.is_float = call->type == EK_TYPE_FLOAT};
  if (has_blas(call->exec) && describe(&product, &p)) {
    ek_blas_open(call, &product);
    EK_STEP_OF(call, EK_BY_TYPE(call, multiply_by_blas)(call->exec, &p, &product));
  } else {
    EK_STEP_OF(call, EK_BY_TYPE(call, multiply_plainly)(call->exec, &p));
  }
  return ek_la_end(call);
}

static ek_any_view as_column(ek_any_view vector) {
  vector.rank = 2, vector.extent[1] = 1, vector.stride[1] = 1;
  return vector;
}

ek_status ek_gemv_any(ek_exec *exec, ek_any_view y, double alpha, ek_any_view A, ek_any_view x, double beta) {
  ek_la_call call = ek_la_begin("ek_gemv", exec);
  y = ek_la_output(&call, "y", y, 1);
  A = ek_la_input(&call, "A", A, 2);
  x = ek_la_input(&call, "x", x, 1);
  ek_la_require_length(&call, "y", &y, A.extent[0], "the rows of A");
  ek_la_require_length(&call, "x", &x, A.extent[1], "the columns of A");
  ek_la_require_apart(&call, "y and A", &y, &A);
  ek_la_require_apart(&call, "y and x", &y, &x);
  return multiply(&call, (operands){as_column(y), A, as_column(x), alpha, beta});
}

ek_status ek_gemm_any(ek_exec *exec, ek_any_view C, double alpha, ek_any_view A, ek_any_view B, double beta) {
  ek_la_call call = ek_la_begin("ek_gemm", exec);
  C = ek_la_output(&call, "C", C, 2);
  A = ek_la_input(&call, "A", A, 2);
  B = ek_la_input(&call, "B", B, 2);
  ek_la_require(&call, A.extent[1] == B.extent[0] && C.extent[0] == A.extent[0] && C.extent[1] == B.extent[1],
                EK_ERROR_ARGUMENT,
                "the shapes do not fit: C is %" PRId64 " by %" PRId64 ", A is %" PRId64 " by %" PRId64
                ", and B is %" PRId64 " by %" PRId64 ". Transpose with ek_permute.",
                C.extent[0], C.extent[1], A.extent[0], A.extent[1], B.extent[0], B.extent[1]);
  ek_la_require_apart(&call, "C and A", &C, &A);
  ek_la_require_apart(&call, "C and B", &C, &B);
  return multiply(&call, (operands){C, A, B, alpha, beta});
}
