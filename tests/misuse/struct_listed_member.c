/* A list of values in a bundle. */
/* Expect: only a parameter of a kernel can */
#include <einkorn/einkorn.h>

#ifdef CORRECT
EK_STRUCT(block, ek_constant(int, n))
#else
EK_STRUCT(block, ek_constant(int, n, 3, 5))
#endif
