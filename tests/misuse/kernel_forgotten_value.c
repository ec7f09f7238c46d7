/* A body that uses a value which is not among the parameters. */
/* Expect: undeclared */
/* Lines: 19 */
#include <einkorn/einkorn.h>

#ifdef CORRECT
EK_FOR(k, (i), ek_value(int, shift), ek_inout(double, 1, y))
#else
EK_FOR(k, (i), ek_inout(double, 1, y))
#endif
{
  ek_at(y, i + shift) *= shift;
}
