/* LU on a CPU, for a size that the compiler knows. Its steps are written out, and rows are updated as vectors. Unless
 * there is a NaN, the pivots and the values are those of the plain loops. kernel/small_real.h includes this file once
 * for each EK_REAL_.
 *
 * A row is a few single elements and then whole vectors, always cut at the same places. A load that spans two recent
 * stores would have to wait until both had reached the cache. */
#ifndef EK_REAL_
#include <einkorn/kernel/small.h>
#else

#if defined(__AVX__) || (defined(EK_VECTOR) && defined(__x86_64__))
#define EK_ROW_BYTES_ 32
#else
#define EK_ROW_BYTES_ 16
#endif

/* Only the outer loops ask for this. GCC unrolls before it finds that a size is not known, and the inner loops would
 * make that take seconds. */
#ifdef __clang__
#define EK_WRITTEN_OUT_ _Pragma("clang loop unroll(full)") for
#else
#define EK_WRITTEN_OUT_ EK_UNROLL_(16) for
#endif

/* One step of the search for a pivot. The two comparisons differ, or GCC would join them in a slower selection. */
EK_INLINE_ void EK_SMALL_FN_(consider)(int *best, EK_REAL_ *largest, EK_REAL_ entry, int i) {
  const EK_REAL_ magnitude = EK_ABS_(entry);
  *best = magnitude > *largest ? i : *best;
  *largest = *largest > magnitude ? *largest : magnitude;
}

/* The rows are contiguous, and `stride` apart. Each is considered for the next pivot as soon as it is updated. */
EK_INLINE_ int EK_SMALL_FN_(unrolled_lu)(EK_REAL_ *A, ek_index stride, int n, int *pivots) {
  typedef EK_REAL_ reals __attribute__((__vector_size__(EK_ROW_BYTES_), __aligned__(sizeof(EK_REAL_)), __may_alias__));
  typedef EK_PICK_(int32_t, int64_t) bits __attribute__((__vector_size__(EK_ROW_BYTES_)));
  const int width = EK_ROW_BYTES_ / (int)sizeof(EK_REAL_), singles = n % width;
  unsigned failures = 0;
  int best = 0;
  EK_REAL_ largest = 0;
  for (int i = 0; i < n; i++) EK_SMALL_FN_(consider)(&best, &largest, A[i * stride], i);
  EK_WRITTEN_OUT_(int k = 0; k < n; k++) {
    pivots[k] = best;
    EK_REAL_ *const top = A + k * stride, *const chosen = A + best * stride;
    const EK_REAL_ inverse = EK_COPYSIGN_(1 / largest, chosen[k]); /* the division need not wait for `best` */
    failures |= (unsigned)!EK_SMALL_FN_(is_pivot)(EK_ABS_(chosen[k])) << k;
    for (int j = 0; j < singles; j++) EK_SMALL_FN_(swap)(top + j, chosen + j);
    for (int j = singles; j < n; j += width) {
      const reals held = *(reals *)(top + j);
      *(reals *)(top + j) = *(reals *)(chosen + j);
      *(reals *)(chosen + j) = held;
    }

    /* In the vector that holds column k, earlier lanes have a factor of 0. Its own lane is cleared and has a factor of
     * -1, which leaves the multiplier there. */
    const int lane = (k + width - singles) % width, start = k - lane;
    reals factors = {0};
    bits kept = {0}, later = {0};
    for (int j = 0; j < width; j++) {
      factors[j] = j == lane ? -1 : 0;
      kept[j] = j == lane ? 0 : -1;
      later[j] = j > lane ? -1 : 0;
    }
    if (k >= singles) factors = (reals)((bits)factors | ((bits)(*(reals *)(top + start)) & later));
    best = k + 1, largest = 0;
    for (int i = k + 1; i < n; i++) {
      EK_REAL_ *const row = A + i * stride;
      const EK_REAL_ multiplier = row[k] * inverse;
      if (k < singles)
        row[k] = multiplier;
      else
        *(reals *)(row + start) = (reals)((bits)(*(reals *)(row + start)) & kept) - multiplier * factors;
      for (int j = k + 1; j < singles; j++) row[j] -= multiplier * top[j];
      for (int j = start + width; j < n; j += width) {
        *(reals *)(row + j) -= multiplier * *(reals *)(top + j);
      }
      EK_SMALL_FN_(consider)(&best, &largest, row[k + 1], i);
    }
  }
  return __builtin_ffs((int)failures);
}

/* The exchanges come first, so that x can then stay in registers. */
EK_INLINE_ void EK_SMALL_FN_(unrolled_lu_solve)(EK_VECTOR_ x, EK_CONST_MATRIX_ LU, int n, const int *pivots) {
  EK_WRITTEN_OUT_(int k = 0; k < n - 1; k++) EK_SMALL_FN_(swap)(&EK_AT1_(x, k), &EK_AT1_(x, pivots[k]));
  EK_WRITTEN_OUT_(int k = 0; k < n; k++) {
    EK_REAL_ rest = EK_AT1_(x, k);
    for (int j = 0; j < k; j++) rest -= EK_AT2_(LU, k, j) * EK_AT1_(x, j);
    EK_AT1_(x, k) = rest;
  }
  EK_WRITTEN_OUT_(int k = n - 1; k >= 0; k--) {
    EK_REAL_ rest = EK_AT1_(x, k);
    for (int j = n - 1; j > k; j--) rest -= EK_AT2_(LU, k, j) * EK_AT1_(x, j);
    EK_AT1_(x, k) = rest * (1 / EK_AT2_(LU, k, k));
  }
}

#undef EK_ROW_BYTES_
#undef EK_WRITTEN_OUT_

#endif
