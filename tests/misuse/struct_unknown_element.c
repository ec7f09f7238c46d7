/* A bundle's view of a struct that was never admitted as an element type. */
/* Expect: write EK_VIEW_TYPES(particle) */
/* Lines: 19 */
#include <einkorn/einkorn.h>

typedef struct particle {
  double x;
} particle;

#ifdef CORRECT
EK_VIEW_TYPES(particle)
#endif
EK_STRUCT(cloud, ek_inout(particle, 1, p))
EK_FOR(k, (i), ek_struct(cloud, c)) { ek_at(c.p, i).x *= 2; }
