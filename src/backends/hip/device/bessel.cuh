/* Bessel functions. AMD's library has the first two orders, and the others follow by recurrence. */
#ifndef EK_DEVICE_BESSEL_CUH
#define EK_DEVICE_BESSEL_CUH

// clang-format off
EK_FROM_LIBM_1_(double, 64, j0) EK_FROM_LIBM_1_(float, 32, j0) EK_NAME_IN_C_(~, j0)
EK_FROM_LIBM_1_(double, 64, j1) EK_FROM_LIBM_1_(float, 32, j1) EK_NAME_IN_C_(~, j1)
EK_FROM_LIBM_1_(double, 64, y0) EK_FROM_LIBM_1_(float, 32, y0) EK_NAME_IN_C_(~, y0)
EK_FROM_LIBM_1_(double, 64, y1) EK_FROM_LIBM_1_(float, 32, y1) EK_NAME_IN_C_(~, y1)
    // clang-format on

    /* Order n of either kind, from orders 0 and 1. */
    static inline double ek_bessel_upward_(int n, double x, double lower, double upper) {
  for (int k = 1; k < n && fabs(upper) < EK_INF_; k++) {
    const double next = 2.0 * k / x * upper - lower;
    lower = upper, upper = next;
  }
  return n ? upper : lower;
}

static inline double yn(int n, double x) { return ek_bessel_upward_(n, x, y0(x), y1(x)); }

/* Above |x| the recurrence is stable only downward. It is run on the ratio of neighbouring orders, from far enough up
 * for the start not to matter, and ends at the last order that the upward one reaches. */
static inline double jn(int n, double x) {
  if (n < 2 || !(fabs(x) < n)) return ek_bessel_upward_(n, x, j0(x), j1(x));
  const int reached = (int)fabs(x);
  double ratio = 0, product = 1;
  for (long k = n + 20L + (long)sqrt(60.0 * n); k > reached; k--) {
    ratio = x / (2.0 * k - x * ratio);
    if (k <= n) product *= ratio;
  }
  return product * ek_bessel_upward_(reached, x, j0(x), j1(x));
}

EK_INLINE_ float jnf(int n, float x) { return (float)jn(n, (double)x); }
EK_INLINE_ float ynf(int n, float x) { return (float)yn(n, (double)x); }

#endif
