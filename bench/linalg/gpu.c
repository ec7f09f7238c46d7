/* cuSPARSE and cuBLAS, on a queue of their own, since Einkorn holds no work back on a stream that it has lent. Their
 * analysis of a matrix and their workspaces are not timed. */
#include "peer.h"

#include <cublas_v2.h>
#include <cusparse.h>
#include <math.h>

const struct peer peer = {"cuSPARSE", "cuSPARSE and cuBLAS", "cuBLAS", true};

#define REQUIRE(call) require((int)(call), #call)
static void require(int status, const char *call) {
  if (status) ek_fail(EK_ERROR_DEVICE, "%s gave status %d.", call, status);
}

static ek_exec *theirs;
static cublasHandle_t blas;
static cusparseHandle_t sparse;
static const double one = 1, zero = 0;

static void open_libraries(ek_exec *exec) {
  ek_fence(exec);
  if (theirs) return;
  ek_exec_create(&theirs, ek_exec_name(exec));
  REQUIRE(cublasCreate(&blas));
  REQUIRE(cusparseCreate(&sparse));
  REQUIRE(cublasSetStream(blas, ek_exec_native(theirs)));
  REQUIRE(cusparseSetStream(sparse, ek_exec_native(theirs)));
}

typedef struct product {
  cusparseSpMatDescr_t A;
  cusparseDnVecDescr_t x, y;
  cusparseSpMVAlg_t algorithm;
  void *buffer; /* the caller's scope frees it */
} product;

#define OPERANDS(p) \
  sparse, CUSPARSE_OPERATION_NON_TRANSPOSE, &one, (p).A, (p).x, &zero, (p).y, CUDA_R_64F, (p).algorithm

static product prepare(ek_exec *exec, vector y, const ek_csr *A, vector x, cusparseSpMVAlg_t algorithm) {
  open_libraries(exec);
  product p = {.algorithm = algorithm};
  REQUIRE(cusparseCreateCsr(&p.A, A->rows, A->columns, A->entries, A->offsets.data, A->indices.data, A->values.data,
                            CUSPARSE_INDEX_32I, CUSPARSE_INDEX_32I, CUSPARSE_INDEX_BASE_ZERO, CUDA_R_64F));
  REQUIRE(cusparseCreateDnVec(&p.x, A->columns, x.data, CUDA_R_64F));
  REQUIRE(cusparseCreateDnVec(&p.y, A->rows, y.data, CUDA_R_64F));
  size_t bytes = 0;
  REQUIRE(cusparseSpMV_bufferSize(OPERANDS(p), &bytes));
  p.buffer = ek_malloc(exec, EK_DEVICE, bytes + 256, "cuSPARSE's buffer");
#if CUSPARSE_VERSION >= 12300
  REQUIRE(cusparseSpMV_preprocess(OPERANDS(p), p.buffer));
#endif
  return p;
}

static void multiply(const product *p) { REQUIRE(cusparseSpMV(OPERANDS(*p), p->buffer)); }

static void discard(const product *p) {
  REQUIRE(cusparseDestroySpMat(p->A));
  REQUIRE(cusparseDestroyDnVec(p->x));
  REQUIRE(cusparseDestroyDnVec(p->y));
}

/* The quicker of cuSPARSE's two algorithms for this matrix. Only the second gives the same bits on every run. */
static product quickest(double *seconds, ek_exec *exec, vector y, const ek_csr *A, vector x) {
  const product first = prepare(exec, y, A, x, CUSPARSE_SPMV_CSR_ALG1),
                second = prepare(exec, y, A, x, CUSPARSE_SPMV_CSR_ALG2);
  const double of_first = TIMED(multiply(&first)), of_second = TIMED(multiply(&second));
  *seconds = fmin(of_first, of_second);
  discard(of_first <= of_second ? &second : &first);
  return of_first <= of_second ? first : second;
}

double peer_spmv(ek_exec *exec, vector y, const ek_csr *A, vector x) {
  double seconds = 0;
  const product p = quickest(&seconds, exec, y, A, x);
  discard(&p);
  return seconds;
}

/* `work` is r, p and A p. */
static void conjugate_gradients(vector x, const product *A, vector b, int iterations, const vector work[3]) {
  const int n = (int)x.extent[0];
  double *const r = work[0].data, *const p = work[1].data, *const q = work[2].data, rr = 0, pq = 0;
  ek_fill_on(theirs, x, 0.0);
  REQUIRE(cublasDcopy(blas, n, b.data, 1, r, 1));
  REQUIRE(cublasDcopy(blas, n, b.data, 1, p, 1));
  REQUIRE(cublasDdot(blas, n, r, 1, r, 1, &rr));
  for (int k = 0; k < iterations; k++) {
    multiply(A);
    REQUIRE(cublasDdot(blas, n, p, 1, q, 1, &pq));
    const double alpha = rr / pq, before = rr;
    REQUIRE(cublasDaxpy(blas, n, &alpha, p, 1, x.data, 1));
    REQUIRE(cublasDaxpy(blas, n, &(double){-alpha}, q, 1, r, 1));
    REQUIRE(cublasDdot(blas, n, r, 1, r, 1, &rr));
    REQUIRE(cublasDscal(blas, n, &(double){rr / before}, p, 1));
    REQUIRE(cublasDaxpy(blas, n, &one, r, 1, p, 1));
  }
}

double peer_cg(ek_exec *exec, vector x, const ek_csr *A, vector b, int iterations) {
  vector work[3];
  for (int k = 0; k < 3; k++) ek_alloc(&work[k], "work", exec, A->rows);
  double seconds = 0;
  const product p = quickest(&seconds, exec, work[2], A, work[1]);
  seconds = TIMED(conjugate_gradients(x, &p, b, iterations, work));
  discard(&p);
  return seconds;
}

/* The address of each of `count` arrays that lie end to end. */
static double *const *addresses(ek_exec *exec, double *first, int count, int each) {
  ek_view(uint64_t, 1) device, host;
  ek_alloc(&device, "addresses", exec, count);
  ek_mirror(&host, device);
  for (ek_index e = 0; e < count; e++) ek_at(host, e) = (uintptr_t)(first + e * each);
  ek_copy(device, host);
  return (double *const *)(void *)device.data;
}

/* cuBLAS works in place. The time to restore its inputs is taken off. */
double peer_lu(ek_exec *exec, ek_view(double, 2) x, ek_view(double, 3) A, ek_view(double, 2) b) {
  open_libraries(exec);
  const int count = (int)A.extent[0], n = (int)A.extent[1];
  ek_view(double, 3) factors;
  ek_view(int, 1) pivots, failures;
  ek_alloc_like(&factors, "factors", exec, A);
  ek_alloc(&pivots, "pivots", exec, count * n);
  ek_alloc(&failures, "failures", exec, count);
  double *const *const each_A = addresses(exec, factors.data, count, n * n), *const *const each_x =
                                                                                 addresses(exec, x.data, count, n);
  int refused = 0;
  const double restoring = TIMED(ek_copy_on(theirs, factors, A), ek_copy_on(theirs, x, b));
  const double both = TIMED(ek_copy_on(theirs, factors, A); ek_copy_on(theirs, x, b);
                            REQUIRE(cublasDgetrfBatched(blas, n, each_A, n, pivots.data, failures.data, count));
                            REQUIRE(cublasDgetrsBatched(blas, CUBLAS_OP_N, n, 1, (const double *const *)each_A, n,
                                                        pivots.data, each_x, n, &refused, count)));
  return both - restoring;
}
