/* A variable whose element type was never admitted. Its later uses add no errors. */
/* Expect: write EK_VIEW_TYPES(particle) */
/* Lines: 19 */
#include <einkorn/einkorn.h>

typedef struct particle {
  double x;
} particle;

#ifdef CORRECT
EK_VIEW_TYPES(particle)
#endif
int main(void) {
  ek_view(particle, 1) p;
  ek_alloc(&p, "p", ek_default_exec(), 10);
  ek_resize(&p, 20);
  return ek_release(p);
}
