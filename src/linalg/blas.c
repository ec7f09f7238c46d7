/* These few declarations stand in for the libraries' headers, so that building needs neither. One lock guards opening,
 * and each use of a cuBLAS handle, whose stream is set for every call. */
#include "blas.h"

#include <dlfcn.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_GPUS = 64 };

/* Fortran passes everything by address, and then the length of each string. */
typedef void fortran_gemm(const char *, const char *, const int *, const int *, const int *, const void *, const void *,
                          const int *, const void *, const int *, const void *, void *, const int *, size_t, size_t);
typedef void fortran_gemv(const char *, const int *, const int *, const void *, const void *, const int *, const void *,
                          const int *, const void *, void *, const int *, size_t);

/* The statuses are 0 for success, and an operation is 1 for a transpose. */
typedef int cublas_gemm(ek_cublas *, int, int, int, int, int, const void *, const void *, int, const void *, int,
                        const void *, void *, int);
typedef int cublas_gemv(ek_cublas *, int, int, int, const void *, const void *, int, const void *, int, const void *,
                        void *, int);

/* Each struct has a pointer for each of its names, in order. Of a pair, double comes first. */
static struct {
  fortran_gemm *gemm[2];
  fortran_gemv *gemv[2];
} blas;
static const char *const blas_names[] = {"dgemm_", "sgemm_", "dgemv_", "sgemv_", NULL};

static struct {
  cublas_gemm *gemm[2];
  cublas_gemv *gemv[2];
  int (*create)(ek_cublas **);
  int (*set_stream)(ek_cublas *, void *);
  const char *(*explain)(int);
} cublas;
static const char *const cublas_names[] = {
    "cublasDgemm_v2",  "cublasSgemm_v2",     "cublasDgemv_v2",        "cublasSgemv_v2",
    "cublasCreate_v2", "cublasSetStream_v2", "cublasGetStatusString", NULL};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static ek_cublas *handles[MOST_GPUS]; /* they last as long as the GPUs' contexts, which is until the process ends */

/* Sets every pointer of the table, or none. Returns NULL, or why it failed. */
static const char *bind(void *table, const char *const *names, void *library) {
  if (!library) return dlerror();
  void *found[sizeof cublas_names / sizeof *cublas_names];
  size_t count = 0;
  for (; names[count]; count++)
    if (!(found[count] = dlsym(library, names[count]))) return dlerror();
  memcpy(table, found, count * sizeof *found);
  return NULL;
}

static const char *open_blas(void) {
  return blas.gemm[0] ? NULL : bind(&blas, blas_names, dlopen("libblas.so.3", RTLD_NOW | RTLD_LOCAL));
}

static const char *open_cublas(ek_cublas **handle, ek_exec *exec) {
  if (!cublas.create) {
    void *const newer = dlopen("libcublas.so.13", RTLD_LAZY | RTLD_LOCAL);
    const char *const problem =
        bind(&cublas, cublas_names, newer ? newer : dlopen("libcublas.so.12", RTLD_LAZY | RTLD_LOCAL));
    if (problem) return problem;
  }
  const long ordinal = strtol(strchr(ek_exec_name(exec), ':') + 1, NULL, 10);
  if (ordinal >= MOST_GPUS) return "only the first 64 GPUs can use it";
  int failure = 0;
  if (!handles[ordinal]) {
    void *const previous = ek_enter_device_(exec);
    failure = cublas.create(&handles[ordinal]);
    ek_leave_device_(exec, previous);
  }
  if (failure) handles[ordinal] = NULL;
  *handle = handles[ordinal];
  return failure ? cublas.explain(failure) : NULL;
}

void ek_blas_open(ek_la_call *call, ek_blas_product *product) {
  if (call->status) return;
  const bool on_gpu = ek_exec_is_device(call->exec);
  pthread_mutex_lock(&lock);
  const char *const problem = on_gpu ? open_cublas(&product->cublas, call->exec) : open_blas();
  pthread_mutex_unlock(&lock);
  if (problem)
    ek_la_require(call, false, EK_ERROR_UNAVAILABLE,
                  "%s cannot be opened: %s.\nInstall %s, or add its folder to LD_LIBRARY_PATH.",
                  on_gpu ? "cuBLAS" : "BLAS", problem,
                  on_gpu ? "cuBLAS 12 or 13" : "a libblas.so.3, such as OpenBLAS's");
}

typedef union real {
  float narrow;
  double wide;
} real;

static real real_for(const ek_blas_product *p, double value) {
  return p->is_float ? (real){.narrow = (float)value} : (real){.wide = value};
}

/* Unlike gemm, gemv takes the shape of A before it is transposed. */
void ek_blas_multiply(const ek_blas_product *p, void *c, const void *a, const void *b) {
  const real alpha = real_for(p, p->alpha), beta = real_for(p, p->beta);
  const char *const op_a = p->transposes_a ? "T" : "N", *const op_b = p->transposes_b ? "T" : "N";
  if (p->n > 1)
    blas.gemm[p->is_float](op_a, op_b, &p->m, &p->n, &p->k, &alpha, a, &p->lda, b, &p->ldb, &beta, c, &p->ldc, 1, 1);
  else
    blas.gemv[p->is_float](op_a, p->transposes_a ? &p->k : &p->m, p->transposes_a ? &p->m : &p->k, &alpha, a, &p->lda,
                           b, &p->ldb, &beta, c, &p->ldc, 1);
}

const char *ek_cublas_multiply(const ek_blas_product *p, void *c, const void *a, const void *b, void *stream) {
  const real alpha = real_for(p, p->alpha), beta = real_for(p, p->beta);
  pthread_mutex_lock(&lock);
  int failure = cublas.set_stream(p->cublas, stream);
  if (!failure && p->n > 1)
    failure = cublas.gemm[p->is_float](p->cublas, p->transposes_a, p->transposes_b, p->m, p->n, p->k, &alpha, a, p->lda,
                                       b, p->ldb, &beta, c, p->ldc);
  else if (!failure)
    failure = cublas.gemv[p->is_float](p->cublas, p->transposes_a, p->transposes_a ? p->k : p->m,
                                       p->transposes_a ? p->m : p->k, &alpha, a, p->lda, b, p->ldb, &beta, c, p->ldc);
  pthread_mutex_unlock(&lock);
  return failure ? cublas.explain(failure) : NULL;
}
