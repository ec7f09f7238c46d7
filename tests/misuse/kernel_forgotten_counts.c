/* An atomic update of a view that is not among the parameters. */
/* Expect: undeclared */
/* Lines: 19 */
#include <einkorn/einkorn.h>

#ifdef CORRECT
EK_FOR(k, (i), ek_in(int, 1, bin), ek_inout(int, 1, counts))
#else
EK_FOR(k, (i), ek_in(int, 1, bin))
#endif
{
  ek_atomic_add(&ek_at(counts, ek_at(bin, i)), 1);
}
