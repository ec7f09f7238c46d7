/* A variable whose element type is not declared at all. */
/* Expect: real is not a declared type */
/* Lines: 19 */
#include <einkorn/einkorn.h>

#ifdef CORRECT
typedef float real;
#endif
int main(void) {
  ek_view(real, 1) x;
  ek_alloc(&x, "x", ek_default_exec(), 10);
  return ek_release(x);
}
