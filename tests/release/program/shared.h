/* A header with a region of its own, which several files and the shared library include. */
#ifndef RELEASE_SHARED_H
#define RELEASE_SHARED_H

#include <einkorn/einkorn.h>

EK_KERNELS_BEGIN
EK_GLOBAL(long, shift)
static inline long shifted(long x) { return x + shift; }
EK_KERNELS_END

long library_sum_shifted(ek_index count);

#endif
