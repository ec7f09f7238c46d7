/* Linear algebra on views of float or double. This is the library einkorn-linalg, which einkorn.h does not include;
 * docs/linalg.md is its manual.
 *
 * A call that takes a queue first is ordered on it as a launch is, and gives an ek_status. Its views have one element
 * type, and may be strided or dual. Their lower bounds are ignored. An output must not overlap an input. */
#ifndef EK_LINALG_H
#define EK_LINALG_H

#include <einkorn/host/linalg_calls.h>
#include <einkorn/kernel/small.h>
#include <einkorn/memory.h>

/* The dot product, and the Euclidean norm, which overflows or underflows only if its value does. The result is a host
 * variable, for which the call waits, or ek_into(view). */
#define ek_dot(exec, result, x, y)                                                                                     \
  EK_AFTER_(EK_READS_REALS_("ek_dot", x, 1, x) EK_READS_REALS_("ek_dot", y, 1, x) EK_RESULT_FOR_("ek_dot", result, x), \
            ek_dot_any(exec, ek_answer_, ek_any(x), ek_any(y)))
#define ek_norm2(exec, result, x)                                                       \
  EK_AFTER_(EK_READS_REALS_("ek_norm2", x, 1, x) EK_RESULT_FOR_("ek_norm2", result, x), \
            ek_norm2_any(exec, ek_answer_, ek_any(x)))

/* z = a x + b y, where z may be x or y. Each of a and b is a number, or a view of rank 0 that is read when the work
 * runs. If b is the number 0, y is not read. */
#define ek_axpby(exec, z, a, x, b, y)                                               \
  EK_AFTER_(EK_WRITES_REALS_("ek_axpby", z, 1) EK_READS_REALS_("ek_axpby", x, 1, z) \
                EK_READS_REALS_("ek_axpby", y, 1, z),                               \
            ek_axpby_any(exec, ek_any(z), EK_COEFFICIENT_(a), ek_any(x), EK_COEFFICIENT_(b), ek_any(y)))

/* y = alpha A x + beta y and C = alpha A B + beta C, through BLAS or cuBLAS. If beta is 0, the old output is not read.
 * For a transpose, pass what ek_permute gives. */
#define ek_gemv(exec, y, alpha, A, x, beta)                                                                            \
  EK_AFTER_(EK_WRITES_REALS_("ek_gemv", y, 1) EK_READS_REALS_("ek_gemv", A, 2, y) EK_READS_REALS_("ek_gemv", x, 1, y), \
            ek_gemv_any(exec, ek_any(y), alpha, ek_any(A), ek_any(x), beta))
#define ek_gemm(exec, C, alpha, A, B, beta)                                                                            \
  EK_AFTER_(EK_WRITES_REALS_("ek_gemm", C, 2) EK_READS_REALS_("ek_gemm", A, 2, C) EK_READS_REALS_("ek_gemm", B, 2, C), \
            ek_gemm_any(exec, ek_any(C), alpha, ek_any(A), ek_any(B), beta))

EK_C_BEGIN_

/* A sparse matrix in compressed rows: row r holds the entries from offsets[r] up to offsets[r + 1]. It is an owner, for
 * ek_release, and its views borrow from it. The values may be changed at any time, and nothing else may. */
typedef struct ek_csr {
  ek_index rows, columns, entries;
  ek_any_view offsets; /* int32_t or int64_t */
  ek_any_view indices; /* int32_t: the column of each entry */
  ek_any_view values;  /* float or double */
  uint64_t handle;
  struct ek_csr_state_ *ek_state_;
} ek_csr;

/* A new matrix in the queue's memory, with values[k] added at row i[k] and column j[k]. Duplicates are summed in the
 * order given, so the bits are the same on every processor, and each row's columns come out sorted. Indices are
 * integers of 32 or 64 bits. The offsets have 64 bits if `i` has, or if they need them. It waits for the queue. */
#define ek_csr_assemble(A, exec, rows, columns, i, j, values)                               \
  EK_AFTER_(EK_READS_INDICES_("ek_csr_assemble", i) EK_READS_INDICES_("ek_csr_assemble", j) \
                EK_READS_REALS_("ek_csr_assemble", values, 1, values),                      \
            ek_csr_assemble_any(A, exec, rows, columns, ek_any(i), ek_any(j), ek_any(values)))

/* Sums new values for the triplets that A was assembled from, as that did, in one launch. */
#define ek_csr_refill(exec, A, values) \
  EK_AFTER_(EK_READS_REALS_("ek_csr_refill", values, 1, values), ek_csr_refill_any(exec, A, ek_any(values)))

/* A matrix on three contiguous arrays of yours, which it keeps alive if they have an owner. A row's columns may be in
 * any order. It waits for the queue, and checks every offset and index. */
#define ek_csr_wrap(A, exec, columns, offsets, indices, values)                                 \
  EK_AFTER_(EK_READS_INDICES_("ek_csr_wrap", offsets) EK_READS_INDICES_("ek_csr_wrap", indices) \
                EK_READS_REALS_("ek_csr_wrap", values, 1, values),                              \
            ek_csr_wrap_any(A, exec, columns, ek_any(offsets), ek_any(indices), ek_any(values)))

/* A new matrix, assembled from the entries of A. So ek_csr_refill with A's values brings it up to date. */
EK_API ek_status ek_csr_transpose(ek_csr *transposed, ek_exec *exec, const ek_csr *A);

/* d[r] is the entry at (r, r), or 0 if there is none. The length of d is the lesser of A's two sizes. */
#define ek_csr_diagonal(exec, d, A) \
  EK_AFTER_(EK_WRITES_REALS_("ek_csr_diagonal", d, 1), ek_csr_diagonal_any(exec, ek_any(d), A))

/* y = alpha A x + beta y, with the same bits on every run. If beta is 0, y is not read. */
#define ek_spmv(exec, y, alpha, A, x, beta)                                        \
  EK_AFTER_(EK_WRITES_REALS_("ek_spmv", y, 1) EK_READS_REALS_("ek_spmv", x, 1, y), \
            ek_spmv_any(exec, ek_any(y), alpha, A, ek_any(x), beta))

/* Matrix Market files. The first makes a matrix of EK_TYPE_FLOAT or EK_TYPE_DOUBLE in the queue's memory. The second
 * waits for every queue, and leaves an older file whole if it fails. */
EK_API ek_status ek_load_mtx(ek_csr *A, const char *path, ek_exec *exec, ek_type type);
EK_API ek_status ek_save_mtx(const char *path, const ek_csr *A);

/* The Krylov methods. */
typedef enum ek_solver_method {
  EK_GMRES = 0, /* for any matrix */
  EK_CG,        /* for a symmetric definite one */
  EK_BICGSTAB,  /* for any matrix, in little memory */
  EK_METHOD_WIDTH_ = EK_AS_WIDE_AS_INT_
} ek_solver_method;

/* The built-in preconditioners. */
typedef enum ek_preconditioner {
  EK_NO_PRECONDITIONER = 0,
  EK_JACOBI,    /* divides by the diagonal */
  EK_CHEBYSHEV, /* a polynomial on top of that, for a matrix whose scaled eigenvalues are real and positive */
  EK_PRECONDITIONER_WIDTH_ = EK_AS_WIDE_AS_INT_
} ek_preconditioner;

/* Sets y to a linear function of x, in order with the work on `exec`. Both are contiguous, count from 0, and are in the
 * queue's memory. Any status but EK_OK ends the solve, which returns it. */
typedef ek_status (*ek_solver_operator)(ek_exec *exec, ek_any_view y, ek_any_view x, void *context);

/* Hears the relative residual at the start, which is iteration 0, and after each iteration. True stops the solve. */
typedef bool (*ek_solver_monitor)(int iteration, double residual, void *context);

/* How to solve. Zero is the default for each. */
typedef struct ek_solver_options {
  ek_solver_method method;
  ek_preconditioner preconditioner;
  double tolerance;                /* for |b - A x| / |b|: 1e-10 for double, 1e-5 for float */
  double absolute_tolerance;       /* for |b - A x|; to meet either is enough */
  int max_iterations;              /* 10,000 */
  int restart;                     /* the iterations in a cycle of GMRES: 30 */
  int degree;                      /* of EK_CHEBYSHEV: 3 */
  ek_solver_operator apply;        /* y = A x, in place of a matrix */
  ek_any_view diagonal;            /* that operator's, for a built-in preconditioner */
  ek_solver_operator precondition; /* y is roughly the solution of A y = x, in place of a built-in preconditioner */
  ek_solver_monitor monitor;
  void *context; /* for those three functions */
  uint64_t ek_reserved_[8];
} ek_solver_options;

/* Why a solve ended. */
typedef enum ek_solver_outcome {
  EK_CONVERGED = 0,
  EK_ITERATION_LIMIT,
  EK_STAGNATED,  /* restarting brings the residual no lower */
  EK_BREAKDOWN,  /* the method cannot go on with this matrix */
  EK_NOT_FINITE, /* a NaN or an infinity arose, and x may hold some */
  EK_STOPPED,    /* by the monitor */
  EK_OUTCOME_WIDTH_ = EK_AS_WIDE_AS_INT_
} ek_solver_outcome;

/* What a solve achieved. */
typedef struct ek_solver_report {
  ek_solver_outcome outcome;
  int iterations;
  double residual;    /* |b - A x| / |b|, computed afresh from the final x */
  const char *reason; /* the outcome in words, such as "converged" */
  uint64_t ek_reserved_[4];
} ek_solver_report;

/* ek_solve(exec, &report, x, &A, b, options) improves x until A x = b, and waits for the queue. A is NULL if the
 * options have an operator. With a report, every outcome is EK_OK. With NULL, all but EK_CONVERGED and EK_STOPPED are
 * EK_ERROR_CONVERGENCE. */
#define ek_solve(exec, report, x, A, b, ...)                                         \
  EK_AFTER_(EK_WRITES_REALS_("ek_solve", x, 1) EK_READS_REALS_("ek_solve", b, 1, x), \
            ek_solve_any(exec, report, ek_any(x), A, ek_any(b), __VA_ARGS__))

/* What the macros call. */
EK_API ek_status ek_dot_any(ek_exec *exec, void *result, ek_any_view x, ek_any_view y);
EK_API ek_status ek_norm2_any(ek_exec *exec, void *result, ek_any_view x);
EK_API ek_status ek_axpby_any(ek_exec *exec, ek_any_view z, ek_coefficient a, ek_any_view x, ek_coefficient b,
                              ek_any_view y);
EK_API ek_status ek_gemv_any(ek_exec *exec, ek_any_view y, double alpha, ek_any_view A, ek_any_view x, double beta);
EK_API ek_status ek_gemm_any(ek_exec *exec, ek_any_view C, double alpha, ek_any_view A, ek_any_view B, double beta);
EK_API ek_status ek_csr_assemble_any(ek_csr *A, ek_exec *exec, ek_index rows, ek_index columns, ek_any_view i,
                                     ek_any_view j, ek_any_view values);
EK_API ek_status ek_csr_refill_any(ek_exec *exec, const ek_csr *A, ek_any_view values);
EK_API ek_status ek_csr_wrap_any(ek_csr *A, ek_exec *exec, ek_index columns, ek_any_view offsets, ek_any_view indices,
                                 ek_any_view values);
EK_API ek_status ek_csr_diagonal_any(ek_exec *exec, ek_any_view d, const ek_csr *A);
EK_API ek_status ek_spmv_any(ek_exec *exec, ek_any_view y, double alpha, const ek_csr *A, ek_any_view x, double beta);
EK_API ek_status ek_solve_any(ek_exec *exec, ek_solver_report *report, ek_any_view x, const ek_csr *A, ek_any_view b,
                              ek_solver_options options);

EK_C_END_

#endif
