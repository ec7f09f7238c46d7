/* Operations on fields, one launch each. They cover the cells inside the halo. */
#ifndef DIFFUSE_VECTORS_H
#define DIFFUSE_VECTORS_H

#include <einkorn/einkorn.h>

typedef ek_view(double, 2) field;

void copy(ek_policy2 cells, field y, field x);           /* y = x */
void axpy(ek_policy2 cells, field y, double a, field x); /* y = a x + y */
void xpay(ek_policy2 cells, field y, double a, field x); /* y = x + a y */
double dot(ek_policy2 cells, field x, field y);

#endif
