/* The functions of small.h, which includes this file once for each EK_REAL_, float and double. They are always inlined,
 * so that a size or a stride which the caller knows is a constant here. */
#ifndef EK_REAL_
#include <einkorn/kernel/small.h>
#else

#define EK_VECTOR_ EK_PICK_(EK_VIEW_OF_(float, 1), EK_VIEW_OF_(double, 1))
#define EK_MATRIX_ EK_PICK_(EK_VIEW_OF_(float, 2), EK_VIEW_OF_(double, 2))
#define EK_CONST_VECTOR_ EK_PICK_(EK_READ_VIEW_OF_(float, 1), EK_READ_VIEW_OF_(double, 1))
#define EK_CONST_MATRIX_ EK_PICK_(EK_READ_VIEW_OF_(float, 2), EK_READ_VIEW_OF_(double, 2))

EK_INLINE_ void EK_SMALL_FN_(swap)(EK_REAL_ *a, EK_REAL_ *b) {
  const EK_REAL_ held = *a;
  *a = *b;
  *b = held;
}

/* It selects. A GPU's compiler would turn a search with a branch back into a subscript, or into more instructions. */
EK_INLINE_ void EK_SMALL_FN_(swap_if)(bool swaps, EK_REAL_ *a, EK_REAL_ *b) {
  const EK_REAL_ of_a = *a, of_b = *b;
  *a = swaps ? of_b : of_a;
  *b = swaps ? of_a : of_b;
}

/* Whether a magnitude is sure to have a finite inverse. NaN is not. */
EK_INLINE_ bool EK_SMALL_FN_(is_pivot)(EK_REAL_ magnitude) { return magnitude >= EK_PICK_(0x1p-126F, 0x1p-1022); }

#if EK_SMALL_UNROLLS_
#include <einkorn/host/small_unrolled.h>
#endif

EK_INLINE_ void EK_SMALL_FN_(gemv)(EK_VECTOR_ y, EK_REAL_ alpha, EK_CONST_MATRIX_ A, EK_CONST_VECTOR_ x,
                                   EK_REAL_ beta) {
  EK_UP_(i, 0, (int)A.extent[0]) {
    EK_REAL_ sum = 0;
    EK_UP_(k, 0, (int)A.extent[1]) sum += EK_AT2_(A, i, k) * EK_AT1_(x, k);
    EK_AT1_(y, i) = beta == 0 ? alpha * sum : alpha * sum + beta * EK_AT1_(y, i);
  }
}

EK_INLINE_ void EK_SMALL_FN_(gemm)(EK_MATRIX_ C, EK_REAL_ alpha, EK_CONST_MATRIX_ A, EK_CONST_MATRIX_ B,
                                   EK_REAL_ beta) {
  EK_UP_(i, 0, (int)A.extent[0]) {
    EK_UP_(j, 0, (int)B.extent[1]) {
      EK_REAL_ sum = 0;
      EK_UP_(k, 0, (int)A.extent[1]) sum += EK_AT2_(A, i, k) * EK_AT2_(B, k, j);
      EK_AT2_(C, i, j) = beta == 0 ? alpha * sum : alpha * sum + beta * EK_AT2_(C, i, j);
    }
  }
}

/* Chooses the row at or below row k whose entry in column k is largest. False if that is no pivot. */
EK_INLINE_ bool EK_SMALL_FN_(pivot)(EK_MATRIX_ A, int *pivots, int k) {
  int best = k;
  EK_REAL_ largest = EK_ABS_(EK_AT2_(A, k, k));
  EK_UP_(i, k + 1, (int)A.extent[0]) {
    const EK_REAL_ magnitude = EK_ABS_(EK_AT2_(A, i, k));
    best ^= (best ^ i) & -(magnitude > largest); /* a branch here would be mispredicted */
    largest = magnitude > largest ? magnitude : largest;
  }
  pivots[k] = best;
  return EK_SMALL_FN_(is_pivot)(largest);
}

/* Exchanges row k with a row at or below it, in the columns from lo up to hi. */
EK_INLINE_ void EK_SMALL_FN_(exchange_rows)(EK_MATRIX_ A, int k, int chosen, int lo, int hi) {
  EK_FOR_CHOICES_(i, chosen, k + 1, (int)A.extent[0]) {
    EK_UP_(j, lo, hi) EK_SMALL_FN_(swap_if)(i == chosen, &EK_AT2_(A, k, j), &EK_AT2_(A, i, j));
  }
}

/* The factors are LAPACK's: U, and below its diagonal the multipliers of a unit L.
 *
 * It finishes a panel of columns before it touches the next, so that a matrix which overflows a GPU's registers passes
 * through memory only a few times. A column of L stays as its own step left it, until the later exchanges reach it at
 * the end. */
EK_INLINE_ int EK_SMALL_FN_(lu)(EK_MATRIX_ A, int *pivots) {
  const int n = (int)A.extent[0];
#if EK_SMALL_UNROLLS_
  if (EK_IS_SMALL_CONSTANT_(n) && A.stride[1] == 1) return EK_SMALL_FN_(unrolled_lu)(A.data, A.stride[0], n, pivots);
#endif
  const int width = EK_ON_DEVICE ? 4 : 16, panels = (n + width - 1) / width;
  int failed = 0;
  EK_UP_(panel, 0, panels) {
    const int lo = panel * width, hi = lo + width < n ? lo + width : n;
    EK_UP_(k, 0, hi) {
      const bool is_new = k >= lo;
      if (is_new && !EK_SMALL_FN_(pivot)(A, pivots, k) && !failed) failed = k + 1;
      EK_SMALL_FN_(exchange_rows)(A, k, pivots[k], is_new ? k : lo, hi);
      const EK_REAL_ inverse = is_new ? 1 / EK_AT2_(A, k, k) : 1;
      EK_UP_(i, k + 1, n) {
        if (is_new) EK_AT2_(A, i, k) *= inverse;
        const EK_REAL_ multiplier = EK_AT2_(A, i, k);
        EK_UP_(j, is_new ? k + 1 : lo, hi) EK_AT2_(A, i, j) -= multiplier * EK_AT2_(A, k, j);
      }
    }
  }
  EK_UP_(panel, 0, panels) {
    const int lo = panel * width;
    EK_UP_(k, lo + 1, n) EK_SMALL_FN_(exchange_rows)(A, k, pivots[k], lo, lo + width < k ? lo + width : k);
  }
  return failed;
}

/* NOLINTBEGIN(clang-analyzer-core.*): it cannot see that a view keeps its extents when it is passed as const */
EK_INLINE_ void EK_SMALL_FN_(lu_solve)(EK_VECTOR_ x, EK_CONST_MATRIX_ LU, const int *pivots) {
  const int n = (int)LU.extent[0];
#if EK_SMALL_UNROLLS_
  if (EK_IS_SMALL_CONSTANT_(n)) {
    EK_SMALL_FN_(unrolled_lu_solve)(x, LU, n, pivots);
    return;
  }
#endif
  EK_UP_(k, 0, n) {
    EK_FOR_CHOICES_(i, pivots[k], k + 1, n) EK_SMALL_FN_(swap_if)(i == pivots[k], &EK_AT1_(x, k), &EK_AT1_(x, i));
    EK_REAL_ rest = EK_AT1_(x, k);
    EK_UP_(j, 0, k) rest -= EK_AT2_(LU, k, j) * EK_AT1_(x, j);
    EK_AT1_(x, k) = rest;
  }
  EK_DOWN_(k, 0, n) {
    EK_REAL_ rest = EK_AT1_(x, k);
    EK_DOWN_(j, k + 1, n) rest -= EK_AT2_(LU, k, j) * EK_AT1_(x, j);
    EK_AT1_(x, k) = rest * (1 / EK_AT2_(LU, k, k)); /* the division need not wait for `rest` */
  }
}
/* NOLINTEND(clang-analyzer-core.*) */

EK_INLINE_ int EK_SMALL_FN_(cholesky)(EK_MATRIX_ A) {
  const int n = (int)A.extent[0];
  EK_UP_(k, 0, n) {
    EK_REAL_ square = EK_AT2_(A, k, k);
    EK_UP_(j, 0, k) square -= EK_AT2_(A, k, j) * EK_AT2_(A, k, j);
    if (!(square > 0)) return k + 1;
    const EK_REAL_ inverse = 1 / (EK_AT2_(A, k, k) = ek_sqrt(square));
    EK_UP_(i, k + 1, n) {
      EK_REAL_ rest = EK_AT2_(A, i, k);
      EK_UP_(j, 0, k) rest -= EK_AT2_(A, i, j) * EK_AT2_(A, k, j);
      EK_AT2_(A, i, k) = rest * inverse;
    }
  }
  return 0;
}

EK_INLINE_ void EK_SMALL_FN_(cholesky_solve)(EK_VECTOR_ x, EK_CONST_MATRIX_ L) {
  const int n = (int)L.extent[0];
  EK_UP_(k, 0, n) {
    EK_REAL_ rest = EK_AT1_(x, k);
    EK_UP_(j, 0, k) rest -= EK_AT2_(L, k, j) * EK_AT1_(x, j);
    EK_AT1_(x, k) = rest / EK_AT2_(L, k, k);
  }
  EK_DOWN_(k, 0, n) {
    EK_REAL_ rest = EK_AT1_(x, k);
    EK_DOWN_(j, k + 1, n) rest -= EK_AT2_(L, j, k) * EK_AT1_(x, j);
    EK_AT1_(x, k) = rest / EK_AT2_(L, k, k);
  }
}

/* Gauss-Jordan elimination. Each column that it clears makes room for one of the inverse, whose columns come out
 * exchanged as the rows were. */
EK_INLINE_ int EK_SMALL_FN_(invert)(EK_MATRIX_ A, int *pivots) {
  const int n = (int)A.extent[0];
  EK_UP_(k, 0, n) {
    if (!EK_SMALL_FN_(pivot)(A, pivots, k)) return k + 1;
    EK_SMALL_FN_(exchange_rows)(A, k, pivots[k], 0, n);
    const EK_REAL_ inverse = 1 / EK_AT2_(A, k, k);
    EK_AT2_(A, k, k) = 1;
    EK_UP_(j, 0, n) EK_AT2_(A, k, j) *= inverse;
    EK_UP_(i, 0, n) {
      if (i == k) continue;
      const EK_REAL_ multiplier = EK_AT2_(A, i, k);
      EK_AT2_(A, i, k) = 0;
      EK_UP_(j, 0, n) EK_AT2_(A, i, j) -= multiplier * EK_AT2_(A, k, j);
    }
  }
  EK_DOWN_(k, 0, n) {
    EK_FOR_CHOICES_(j, pivots[k], k + 1, n) {
      EK_UP_(i, 0, n) EK_SMALL_FN_(swap_if)(j == pivots[k], &EK_AT2_(A, i, k), &EK_AT2_(A, i, j));
    }
  }
  return 0;
}

/* Elimination carries one row down, which has entries in columns k and k + 1. Of it and row k + 1, the one with the
 * larger entry in column k becomes row k of U. That is stored divided by its pivot. An exchange gives it a third entry,
 * which is kept in `lower`. */
EK_INLINE_ int EK_SMALL_FN_(tridiagonal)(EK_VECTOR_ x, EK_VECTOR_ lower, EK_CONST_VECTOR_ diagonal, EK_VECTOR_ upper) {
  const int n = (int)x.extent[0];
  if (!n) return 0;
  EK_REAL_ carried[4] = {EK_AT1_(diagonal, 0), n > 1 ? EK_AT1_(upper, 0) : 0, 0, EK_AT1_(x, 0)};
  for (int k = 0; k + 1 < n; k++) {
    EK_REAL_ other[4] = {EK_AT1_(lower, k + 1), EK_AT1_(diagonal, k + 1), k + 2 < n ? EK_AT1_(upper, k + 1) : 0,
                         EK_AT1_(x, k + 1)};
    if (EK_ABS_(other[0]) > EK_ABS_(carried[0])) EK_UP_(j, 0, 4) EK_SMALL_FN_(swap)(&carried[j], &other[j]);
    if (!EK_SMALL_FN_(is_pivot)(EK_ABS_(carried[0]))) return k + 1;
    const EK_REAL_ inverse = 1 / carried[0], multiplier = other[0] * inverse;
    EK_AT1_(upper, k) = carried[1] * inverse;
    EK_AT1_(lower, k) = carried[2] * inverse;
    EK_AT1_(x, k) = carried[3] * inverse;
    carried[0] = other[1] - multiplier * carried[1];
    carried[1] = other[2] - multiplier * carried[2];
    carried[2] = 0;
    carried[3] = other[3] - multiplier * carried[3];
  }
  if (!EK_SMALL_FN_(is_pivot)(EK_ABS_(carried[0]))) return n;
  EK_REAL_ next = EK_AT1_(x, n - 1) = carried[3] / carried[0], after = 0;
  for (int k = n - 2; k >= 0; k--) {
    const EK_REAL_ now = EK_AT1_(x, k) - EK_AT1_(lower, k) * after - EK_AT1_(upper, k) * next;
    after = next;
    next = EK_AT1_(x, k) = now;
  }
  return 0;
}

#undef EK_VECTOR_
#undef EK_MATRIX_
#undef EK_CONST_VECTOR_
#undef EK_CONST_MATRIX_

#endif
