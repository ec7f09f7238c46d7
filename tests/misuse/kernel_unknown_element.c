/* A struct that was never admitted as an element type. */
/* Expect: write EK_VIEW_TYPES(particle) */
/* Lines: 19 */
#include <einkorn/einkorn.h>

typedef struct particle {
  double x;
} particle;

#ifdef CORRECT
EK_VIEW_TYPES(particle)
#endif
EK_FOR(k, (i), ek_out(particle, 1, p)) { ek_at(p, i).x = 2 * ek_at(p, i + 1).x; }
