/* The maths functions, as X(name, arguments, the bound in ulps). docs/maths.md states these bounds. */
#ifndef EK_TESTS_NUMERICS_MATH_LIST_H
#define EK_TESTS_NUMERICS_MATH_LIST_H

/* clang-format off */
#define MATH_FUNCTIONS(X)                                                                                              \
  X(exp, (x), 1)       X(exp2, (x), 1)      X(expm1, (x), 1.5)                                                         \
  X(log, (x), 1)       X(log2, (x), 1.5)    X(log10, (x), 1.5)   X(log1p, (x), 1.5)                                    \
  X(pow, (x, y), 1.5)  X(sqrt, (x), 0.5)    X(cbrt, (x), 1)      X(hypot, (x, y), 1.5)                                 \
  X(sin, (x), 1)       X(cos, (x), 1)       X(tan, (x), 1.5)                                                           \
  X(asin, (x), 1.5)    X(acos, (x), 1.5)    X(atan, (x), 2)      X(atan2, (x, y), 2)                                   \
  X(sinh, (x), 2.5)    X(cosh, (x), 2)      X(tanh, (x), 3)      X(erf, (x), 2.5)       X(erfc, (x), 5)
/* clang-format on */

#endif
