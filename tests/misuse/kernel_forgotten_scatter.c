/* A contribution to a scatter view that is not among the parameters. */
/* Expect: undeclared */
/* Lines: 19 */
#include <einkorn/einkorn.h>

#ifdef CORRECT
EK_FOR(k, (i), ek_in(int, 1, bin), ek_scatter(int, 1, counts))
#else
EK_FOR(k, (i), ek_in(int, 1, bin))
#endif
{
  ek_scatter_add(counts, 1, ek_at(bin, i));
}
