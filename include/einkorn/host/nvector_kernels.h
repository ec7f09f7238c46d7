/* The arithmetic of an N_Vector, as kernels. Included by nvector.h. An output may be any of the inputs. */
#ifndef EK_HOST_NVECTOR_KERNELS_H
#define EK_HOST_NVECTOR_KERNELS_H

#include <einkorn/einkorn.h>
#include <sundials/sundials_nvector.h>

#if SUNDIALS_VERSION_MAJOR < 6
#error "einkorn/sundials.h needs SUNDIALS 6 or later"
#elif defined(SUNDIALS_DOUBLE_PRECISION)
#define EK_SUNREAL_ double
#elif defined(SUNDIALS_SINGLE_PRECISION)
#define EK_SUNREAL_ float
#else
#error "einkorn/sundials.h needs a SUNDIALS whose reals are double or float"
#endif

EK_IMPORT(EK_SUNREAL_)
EK_KERNELS_BEGIN

#define EK_NVECTOR_IN_(x) ek_in(EK_SUNREAL_, 1, x)
#define EK_NVECTOR_OUT_(z) ek_out(EK_SUNREAL_, 1, z)
#define EK_NVECTOR_NUMBER_(c) ek_value(EK_SUNREAL_, c)

EK_INLINE_ EK_SUNREAL_ ek_nvector_size_(EK_SUNREAL_ x) { return x > 0 ? x : 0 - x; }

/* The sum of the first `terms` of a w, b x, c y and d u. */
EK_FOR(ek_nvector_combine_, (i), EK_NVECTOR_OUT_(z), ek_constant(int, terms, 1, 2, 3, 4), EK_NVECTOR_NUMBER_(a),
       EK_NVECTOR_IN_(w), EK_NVECTOR_NUMBER_(b), EK_NVECTOR_IN_(x), EK_NVECTOR_NUMBER_(c), EK_NVECTOR_IN_(y),
       EK_NVECTOR_NUMBER_(d), EK_NVECTOR_IN_(u)) {
  EK_SUNREAL_ sum = a * ek_at(w, i);
  if (terms > 1) sum += b * ek_at(x, i);
  if (terms > 2) sum += c * ek_at(y, i);
  if (terms > 3) sum += d * ek_at(u, i);
  ek_at(z, i) = sum;
}

EK_FOR(ek_nvector_multiply_, (i), EK_NVECTOR_OUT_(z), EK_NVECTOR_IN_(x), EK_NVECTOR_IN_(y)) {
  ek_at(z, i) = ek_at(x, i) * ek_at(y, i);
}

EK_FOR(ek_nvector_divide_, (i), EK_NVECTOR_OUT_(z), EK_NVECTOR_IN_(x), EK_NVECTOR_IN_(y)) {
  ek_at(z, i) = ek_at(x, i) / ek_at(y, i);
}

EK_FOR(ek_nvector_absolute_, (i), EK_NVECTOR_OUT_(z), EK_NVECTOR_IN_(x)) {
  ek_at(z, i) = ek_nvector_size_(ek_at(x, i));
}

EK_FOR(ek_nvector_invert_, (i), EK_NVECTOR_OUT_(z), EK_NVECTOR_IN_(x)) { ek_at(z, i) = 1 / ek_at(x, i); }

EK_FOR(ek_nvector_shift_, (i), EK_NVECTOR_OUT_(z), EK_NVECTOR_IN_(x), EK_NVECTOR_NUMBER_(b)) {
  ek_at(z, i) = ek_at(x, i) + b;
}

EK_FOR(ek_nvector_threshold_, (i), EK_NVECTOR_OUT_(z), EK_NVECTOR_IN_(x), EK_NVECTOR_NUMBER_(c)) {
  ek_at(z, i) = ek_nvector_size_(ek_at(x, i)) >= c ? 1 : 0;
}

EK_REDUCE(ek_nvector_dot_, (i), (ek_sum(EK_SUNREAL_, sum)), EK_NVECTOR_IN_(x), EK_NVECTOR_IN_(y)) {
  *sum += ek_at(x, i) * ek_at(y, i);
}

EK_REDUCE(ek_nvector_four_dots_, (i),
          (ek_sum(EK_SUNREAL_, with_a), ek_sum(EK_SUNREAL_, with_b), ek_sum(EK_SUNREAL_, with_c),
           ek_sum(EK_SUNREAL_, with_d)),
          EK_NVECTOR_IN_(x), EK_NVECTOR_IN_(a), EK_NVECTOR_IN_(b), EK_NVECTOR_IN_(c), EK_NVECTOR_IN_(d)) {
  *with_a += ek_at(x, i) * ek_at(a, i);
  *with_b += ek_at(x, i) * ek_at(b, i);
  *with_c += ek_at(x, i) * ek_at(c, i);
  *with_d += ek_at(x, i) * ek_at(d, i);
}

EK_REDUCE(ek_nvector_squares_, (i), (ek_sum(EK_SUNREAL_, sum)), EK_NVECTOR_IN_(x), EK_NVECTOR_IN_(w),
          EK_NVECTOR_IN_(mask), ek_constant(bool, masked, false)) {
  const EK_SUNREAL_ weighted = ek_at(x, i) * ek_at(w, i);
  if (!masked || ek_at(mask, i) > 0) *sum += weighted * weighted;
}

EK_REDUCE(ek_nvector_survey_, (i),
          (ek_sum(EK_SUNREAL_, sizes), ek_max(EK_SUNREAL_, largest), ek_min(EK_SUNREAL_, least)), EK_NVECTOR_IN_(x)) {
  const EK_SUNREAL_ element = ek_at(x, i), size = ek_nvector_size_(element);
  *sizes += size;
  if (size > *largest) *largest = size;
  if (element < *least) *least = element;
}

EK_REDUCE(ek_nvector_least_quotient_, (i), (ek_min(EK_SUNREAL_, least)), EK_NVECTOR_IN_(x), EK_NVECTOR_IN_(y)) {
  if (ek_at(y, i) == 0) return;
  const EK_SUNREAL_ quotient = ek_at(x, i) / ek_at(y, i);
  if (quotient < *least) *least = quotient;
}

EK_REDUCE(ek_nvector_try_invert_, (i), (ek_bor(int, failed)), EK_NVECTOR_OUT_(z), EK_NVECTOR_IN_(x)) {
  if (ek_at(x, i) == 0)
    *failed = 1;
  else
    ek_at(z, i) = 1 / ek_at(x, i);
}

/* A constraint of 2 or -2 asks for that sign, and one of 1 or -1 allows zero too. */
EK_REDUCE(ek_nvector_constrain_, (i), (ek_bor(int, failed)), EK_NVECTOR_OUT_(mask), EK_NVECTOR_IN_(c),
          EK_NVECTOR_IN_(x)) {
  const EK_SUNREAL_ strength = 2 * ek_nvector_size_(ek_at(c, i)), product = ek_at(c, i) * ek_at(x, i);
  const bool broken = (strength > 3 && product <= 0) || (strength > 1 && product < 0);
  ek_at(mask, i) = broken ? 1 : 0;
  *failed |= broken;
}

EK_KERNELS_END

#endif
