/* A region that two files include. */
#ifndef COMMON_H
#define COMMON_H

#include "frontend/frontend.h"
#include "plain.h"

#include <einkorn/einkorn.h>

EK_KERNELS_INCLUDE("plain.h")

EK_KERNELS_BEGIN
EK_GLOBAL(double, signgam) /* libm has an int of this name */
static inline double force(particle p) { return signgam * weight(p); }
EK_KERNELS_END

/* These are in second.c. */
ek_kernel_site second_site(void);
double second_f(int i);

/* And this is in refused.c. */
const ek_mark_ *refused_marks(void);

#endif
