/* Arguments to try the maths functions on. They are made by integer arithmetic and
 * exact operations, so they are the same in every build. */
#ifndef EK_TESTS_NUMERICS_MATH_CASES_H
#define EK_TESTS_NUMERICS_MATH_CASES_H

#include "math_list.h"

#include <einkorn/kernel/math.h>
#include <float.h>
#include <math.h>

/* Special values, and the places where a function changes its method, overflows or underflows. */
static const double math_landmarks[] = {
    0, INFINITY, NAN, 1, 2, 3, 0.5, 1.5, 4, 6, 10, 20, 27, 1000, 0x1.6a09e667f3bcdp-1, 0x1.6a09e667f3bcdp0,
    0x1.62e42fefa39efp-2, 0x1.921fb54442d18p-1, 0x1.921fb54442d18p0, 0x1.921fb54442d18p1, 80, 400,
    /* For double. The last two come nearest to a multiple of pi / 2, of all and of those below 2^20. */
    DBL_TRUE_MIN, DBL_MIN, DBL_MAX, 0x1p-54, 0x1p20, 0x1p52, 0x1p53, 1022, 1024, 1075, 0x1.62e42fefa39efp9,
    0x1.6232bdd7abcd2p9, 0x1.74910d52d3051p9, 0x1.633ce8fb9f87dp9, 27.226, 0x1.6ac5b262ca1ffp849, 0x1.6c6cbc45dc8dep5,
    /* The same for float. */
    FLT_TRUE_MIN, FLT_MIN, FLT_MAX, 0x1p-25, 0x1p23, 0x1p24, 126, 128, 150, 0x1.62e42ep6, 0x1.5d58ap6, 0x1.9fe368p6,
    0x1.65a9f8p6, 10.054, 0x1.f37c8ap95, 0x1.f9cbe2p7};

enum {
  MATH_LANDMARKS = sizeof math_landmarks / sizeof *math_landmarks,
  MATH_FIXED_CASES = 4 * MATH_LANDMARKS * MATH_LANDMARKS /* every pair, with every sign */
};

static inline uint64_t math_hash(uint64_t x) {
  x = (x + 1) * 0x9E3779B97F4A7C15;
  x = (x ^ x >> 30) * 0xBF58476D1CE4E5B9;
  x = (x ^ x >> 27) * 0x94D049BB133111EB;
  return x ^ x >> 31;
}

/* x in the given type, moved by that many of its last places. */
static inline double math_stepped(double x, int steps, bool single) {
  if (single) return ek_float_from_bits(ek_float_to_bits((float)x) + (uint32_t)steps);
  return ek_double_from_bits(ek_double_to_bits(x) + (uint64_t)steps);
}

/* The arguments of case k, which are floats if `single`. After the fixed cases come seeded ones of eight kinds. */
static inline void math_case(uint64_t k, bool single, double *x, double *y) {
  const uint64_t a = math_hash(3 * k), b = math_hash(3 * k + 1), c = math_hash(3 * k + 2);
  const double u = (double)(int64_t)a * 0x1p-63, v = (double)(int64_t)b * 0x1p-63; /* from -1 to 1 */
  const int steps = (int)(c >> 32 & 15) - 8, range = single ? 150 : 1075, precision = single ? 24 : 53;
  const double any_x = single ? ek_float_from_bits((uint32_t)a) : ek_double_from_bits(a);
  const double any_y = single ? ek_float_from_bits((uint32_t)b) : ek_double_from_bits(b);
  if (k < MATH_FIXED_CASES) {
    *x = copysign(math_landmarks[k / 4 % MATH_LANDMARKS], k & 1 ? -1 : 1);
    *y = copysign(math_landmarks[k / 4 / MATH_LANDMARKS], k & 2 ? -1 : 1);
  } else {
    switch (k % 8) {
    case 0: *x = any_x, *y = any_y; break;
    case 1: *x = any_x, *y = c & 1 ? v : any_x * v; break;
    case 2: *x = ldexp(u, (int)(c % 12) - 1), *y = c >> 63 ? rint(v * 12) : v * 12; break;
    case 3: *x = ldexp(u, -(int)(c % 60)), *y = v; break;
    case 4: *x = u * 2, *y = v * 2 * range; break;
    case 5: /* near 1, with a power that spans the range */
      *x = 1 + ldexp(u, -(int)(c % (unsigned)precision)), *y = ldexp(v * range, (int)(c % (unsigned)precision) + 1);
      break;
    case 6: /* near a multiple of pi / 2 */
      *x = math_stepped((double)(a >> (34 + c % 30)) * 0x1.921fb54442d18p0, steps / 4, single), *y = v;
      break;
    default: *x = math_stepped(copysign(math_landmarks[c % MATH_LANDMARKS], u), steps, single), *y = v * 4;
    }
  }
  if (single) *x = (float)*x, *y = (float)*y;
}

#endif
