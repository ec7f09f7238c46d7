/* An undeclared type in a bundle's members. */
/* Expect: real */
/* Lines: 19 */
#include <einkorn/einkorn.h>

#ifdef CORRECT
typedef float real;
#endif
EK_STRUCT(mesh, ek_in(real, 2, x), ek_value(real, h))
EK_FOR(k, (i), ek_struct(mesh, m), ek_out(double, 1, y)) { ek_at(y, i) = m.h * ek_at(m.x, i, 0); }
