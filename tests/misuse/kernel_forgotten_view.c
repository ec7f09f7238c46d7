/* A body that uses a view which is not among the parameters. */
/* Expect: undeclared */
/* Lines: 19 */
#include <einkorn/einkorn.h>

#ifdef CORRECT
EK_FOR(k, (i), ek_in(double, 1, x), ek_out(double, 1, y))
#else
EK_FOR(k, (i), ek_out(double, 1, y))
#endif
{
  ek_at(y, i) = ek_at(x, i - 1) + ek_at(x, i + 1);
  ek_at(y, i) /= (double)ek_size(x);
}
