/* Read at the start of each region, once the macros that its marker recorded have the host's values. */
#include <assert.h>

#if defined(and)
#include <iso646.h>
#endif

#if (defined(_TGMATH_H) || defined(__CLANG_TGMATH_H)) && !defined(__cplusplus)
#include <tgmath.h>
#endif
