/* Kernels with an index for each dimension of their views, for each rank. */
#include "run.h"

#include <math.h>

EK_KERNELS_BEGIN

EK_GLOBAL(double, chain_amount)

#define JOIN_NOW(a, b) a##b
#define JOIN(a, b) JOIN_NOW(a, b)
#define NAMED(name) JOIN(name, RANK)

/* The element that lies that far from the item's, along the first, a middle and the last dimension. */
#define AT(v, first, middle, last) NAMED(AT)(v, i + (first), middle, last)
#define AT1(v, first, middle, last) ek_at(v, first)
#define AT2(v, first, middle, last) ek_at(v, first, k + (last))
#define AT3(v, first, middle, last) ek_at(v, first, j + (middle), k + (last))
#define HERE(v) AT(v, 0, 0, 0)

#define INDICES1 (i)
#define INDICES2 (i, k)
#define INDICES3 (i, j, k)
#define INDICES NAMED(INDICES)

EK_KERNELS_END

#define RANK 1
#include "boxes.h"
#undef RANK
#define RANK 2
#include "boxes.h"
#undef RANK
#define RANK 3
#include "boxes.h"

ek_status launch_on_box(const launch *l) {
  return l->op.rank == 1 ? launch1(l) : l->op.rank == 2 ? launch2(l) : launch3(l);
}
