/* Lists whose combinations would each be a loop. */
/* Expect: lists over 16 combinations */
#include <einkorn/einkorn.h>

#ifdef CORRECT
EK_FOR(k, (i), ek_constant(int, m, 1, 2, 3, 4), ek_constant(int, n, 1, 2, 3, 4)) {}
#else
EK_FOR(k, (i), ek_constant(int, m, 1, 2, 3, 4), ek_constant(int, n, 1, 2, 3, 4, 5)) {}
#endif
