/* An index of a type that kernels do not take. */
/* Expect: an index is declared as i, or as int i */
#include <einkorn/einkorn.h>

#ifdef CORRECT
EK_FOR(k, (int i)) {}
#else
EK_FOR(k, (size_t i)) {}
#endif
