/* One undeclared type in a reducer, a value and a view. */
/* Expect: real */
/* Lines: 19 */
#include <einkorn/einkorn.h>

#ifdef CORRECT
typedef float real;
#endif
EK_REDUCE(k, (i), (ek_sum(real, total)), ek_value(real, a), ek_in(real, 1, x)) { *total += a * ek_at(x, i); }
