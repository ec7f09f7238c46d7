/* An element type that is not declared at all. */
/* Expect: particle */
/* Lines: 19 */
#include <einkorn/einkorn.h>

#ifdef CORRECT
typedef struct particle {
  double x, v;
} particle;
EK_VIEW_TYPES(particle)
#endif
EK_FOR(k, (i), ek_in(particle, 1, p), ek_out(particle, 1, q)) {
  ek_at(q, i).x = ek_at(p, i).x + ek_at(p, i).v;
  ek_at(q, i).v = ek_at(p, i).v;
}
