/* Device: included for ek_small_* ek_wrap_local */
/* Dense algebra on matrices that are small enough for one item of a kernel. The operands are views of float or double
 * with any strides, whose extents give the sizes. Their lower bounds are ignored. With -DEK_CHECK, one that is too
 * short is reported as by ek_at. linalg.h includes this header, which needs no library. docs/linalg.md is the manual.
 */
#ifndef EK_KERNEL_SMALL_H
#define EK_KERNEL_SMALL_H

#include <einkorn/kernel/math.h>
#include <einkorn/kernel/view.h>

/* ek_wrap_local(&v, array, n...) makes a row-major view of a kernel's local array, which must hold that many elements.
 * If the extents are constants, a GPU can keep it in registers. */
#define ek_wrap_local(pointer, ...) EK_WITH_NAME_(EK_WRAP_LOCAL_, pointer, __VA_ARGS__)

/* y = alpha A x + beta y and C = alpha A B + beta C. If beta is 0, the old output is not read. */
#define ek_small_gemv(y, alpha, A, x, beta) EK_SMALL_(gemv, y)(y, alpha, A, x, beta)
#define ek_small_gemm(C, alpha, A, B, beta) EK_SMALL_(gemm, C)(C, alpha, A, B, beta)

/* ek_small_lu factors A in place, with partial pivoting: row k is exchanged with row pivots[k], of an int array. It
 * gives 0, or the number from 1 of a pivot that is zero, subnormal or NaN, and then A is of no use. ek_small_lu_solve
 * replaces the vector x, a right-hand side, by the solution. */
#define ek_small_lu(A, pivots) EK_SMALL_(lu, A)(A, pivots)
#define ek_small_lu_solve(x, LU, pivots) EK_SMALL_(lu_solve, x)(x, LU, pivots)

/* The same for a symmetric positive definite matrix, of which only the lower triangle is read and written. It gives 0,
 * or the order of the first leading minor that is not positive. */
#define ek_small_cholesky(A) EK_SMALL_(cholesky, A)(A)
#define ek_small_cholesky_solve(x, L) EK_SMALL_(cholesky_solve, x)(x, L)

/* Replaces A by its inverse. `pivots` is room for an int for each row. It gives what ek_small_lu does. */
#define ek_small_invert(A, pivots) EK_SMALL_(invert, A)(A, pivots)

/* Replaces x by the solution of a system whose row k is lower[k], diagonal[k], upper[k]. All four are equally long, so
 * the first of `lower` and the last of `upper` are not used. It pivots, overwrites `lower` and `upper`, and gives what
 * ek_small_lu does. */
#define ek_small_tridiagonal(x, lower, diagonal, upper) EK_SMALL_(tridiagonal, x)(x, lower, diagonal, upper)

/* The rest is how those work. */

/* It has no loop, so that a compiler knows the extents before it decides what to unroll. */
/* clang-format off */
#define EK_WRAP_LOCAL_(name, pointer, ...)                                                                             \
  EK_BLOCK_(                                                                                                           \
    EK_TYPEOF_(*(pointer)) name = EK_ZERO_;                                                                            \
    EK_STATIC_ASSERT_(ek_rank(name) == EK_COUNT_(__VA_ARGS__), "ek_wrap_local takes one extent for each dimension");   \
    ek_index ek_step_ = 1;                                                                                             \
    EK_EACH_(EK_LOCAL_EXTENT_, name, __VA_ARGS__)                                                                      \
    EK_EACH_(EK_LOCAL_STRIDE_, name, __VA_ARGS__)                                                                      \
    name.data = EK_FIRST_(__VA_ARGS__);                                                                                \
    name.handle = EK_SCRATCH_HANDLE_;                                                                                  \
    *(pointer) = name;                                                                                                 \
    (void)ek_step_;)
/* clang-format on */

/* k counts down to 1. */
#define EK_LOCAL_EXTENT_(name, k, n) name.extent[ek_rank(name) - (k)] = EK_INDEX_OF_(n);
#define EK_LOCAL_STRIDE_(name, k, n) name.stride[(k)-1] = ek_step_, ek_step_ *= name.extent[(k)-1];

/* C++ overloads one name, and C chooses between two by the elements of `like`. */
#ifdef __cplusplus
#define EK_SMALL_(name, like) ek_small_##name##_
#define EK_SMALL_FN_(name) ek_small_##name##_
#else
#define EK_SMALL_(name, like) \
  _Generic(*(like).data, float : ek_small_##name##_float_, double : ek_small_##name##_double_)
#define EK_SMALL_FN_(name) EK_FN_(small_##name)
#endif

/* The element of a vector or a matrix, counted from 0. */
#define EK_AT1_(v, i) ek_at(v, ek_begin(v, 0) + (i))
#define EK_AT2_(v, i, j) ek_at(v, ek_begin(v, 0) + (i), ek_begin(v, 1) + (j))

/* A loop from lo up to hi, or back down. A GPU unrolls it if the bounds are constants, so that every subscript of a
 * local array is a constant too. */
#if EK_ON_DEVICE
#define EK_UNROLL_SMALL_ _Pragma("unroll")
#else
#define EK_UNROLL_SMALL_
#endif
#define EK_UP_(i, lo, hi) EK_UNROLL_SMALL_ for (int i = (lo); i < (hi); i++)
#define EK_DOWN_(i, lo, hi) EK_UNROLL_SMALL_ for (int i = (hi)-1; i >= (lo); i--)

/* A CPU has its own LU for sizes that are known, unless each subscript is to be checked. */
#if !EK_ON_DEVICE && defined(__OPTIMIZE__) && !defined(EK_CHECK) && !defined(EK_CHECKER_)
#define EK_SMALL_UNROLLS_ 1
#define EK_IS_SMALL_CONSTANT_(n) (__builtin_constant_p(n) && (n) <= 16)
#else
#define EK_SMALL_UNROLLS_ 0
#endif

/* A loop for an exchange of row or column lo - 1 with the `chosen` one. A GPU tries every i from lo up to hi, since its
 * registers cannot be subscripted. A CPU takes only that one, and would rather exchange a row with itself than branch.
 */
#if EK_ON_DEVICE
#define EK_FOR_CHOICES_(i, chosen, lo, hi) EK_UP_(i, lo, hi)
#else
#define EK_FOR_CHOICES_(i, chosen, lo, hi) for (int i = (chosen), ek_once_ = 1; ek_once_; ek_once_ = 0)
#endif

#define EK_REAL_ double
#define EK_PICK_(for_float, for_double) for_double
#include <einkorn/kernel/small_real.h>
#undef EK_REAL_
#undef EK_PICK_

#define EK_REAL_ float
#define EK_PICK_(for_float, for_double) for_float
#include <einkorn/kernel/small_real.h>
#undef EK_REAL_
#undef EK_PICK_

#endif
