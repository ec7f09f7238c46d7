/* Imports that cannot be carried. A test takes each mark as a unit by itself. */
#include <einkorn/regions.h>

#define DOUBLED(x) (2 * (x))
#define LIST 1, 2

EK_IMPORT(WIDTH, DOUBLED)
EK_IMPORT(WIDTH, LIST)
EK_IMPORT(a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, q)
EK_KERNELS_INCLUDE("generic.h")

const ek_mark_ *refused_marks(void) { return ek_unit_; }
