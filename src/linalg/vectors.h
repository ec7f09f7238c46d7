/* Vector operations on checked views, for the solvers. */
#ifndef EK_LINALG_VECTORS_H
#define EK_LINALG_VECTORS_H

#include "call.h"

/* z = a x + b y. If b is 0, y is not read. */
void ek_la_axpby(ek_la_call *call, ek_any_view z, double a, ek_any_view x, double b, ek_any_view y);

/* x . y, summed in double whatever the type. The result is a launch's. */
void ek_la_dot(ek_la_call *call, double *result, ek_any_view x, ek_any_view y);

/* Waits for |x|. */
double ek_la_norm(ek_la_call *call, ek_any_view x);

#endif
