/* Kokkos's way to ask for a read-only view. */
/* Expect: there are no views of const double */
/* Lines: 19 */
#include <einkorn/einkorn.h>

#ifdef CORRECT
EK_FOR(k, (i), ek_in(double, 1, x)) {}
#else
EK_FOR(k, (i), ek_out(const double, 1, x)) {}
#endif
