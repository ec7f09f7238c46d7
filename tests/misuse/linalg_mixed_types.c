/* Expect: different element types */
#include <einkorn/linalg.h>

#ifdef CORRECT
typedef double element;
#else
typedef float element;
#endif

ek_status dot(ek_exec *exec, ek_view(double, 1) x, ek_view(element, 1) y) { return ek_dot(exec, NULL, x, y); }
