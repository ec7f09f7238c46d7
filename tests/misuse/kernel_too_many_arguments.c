/* A launch with an argument too many. */
/* Expect: too many arguments */
/* Lines: 19 */
#include <einkorn/einkorn.h>

EK_FOR(k, (i), ek_value(double, a), ek_in(double, 1, x), ek_out(double, 1, y)) { ek_at(y, i) = a * ek_at(x, i); }

#ifdef CORRECT
void f(ek_view(double, 1) x) { k(ek_range(ek_default_exec(), 0, 1), 2, x, x); }
#else
void f(ek_view(double, 1) x) { k(ek_range(ek_default_exec(), 0, 1), 1, 2, x, x); }
#endif
