/* Einkorn: write a kernel once in C, and run it on CPU threads or a GPU. This includes every header but those
 * for other libraries: mpi.h, linalg.h, fft.h, dlpack.h, fortran.h, hdf5.h and sundials.h. */
#ifndef EK_EINKORN_H
#define EK_EINKORN_H

/* These come first, in the order that they include one another, so that the "included from" lines of an error are
 * few. */
/* clang-format off */
#include <einkorn/kernel/preprocessor.h>
#include <einkorn/kernel/language.h>
#include <einkorn/kernel/view_types.h>
#include <einkorn/kernel/view.h>
#include <einkorn/kernel/params.h>
#include <einkorn/kernel/define.h>
/* clang-format on */

#include <einkorn/algorithm.h>
#include <einkorn/any_kernel.h>
#include <einkorn/bitset.h>
#include <einkorn/dual.h>
#include <einkorn/error.h>
#include <einkorn/exec.h>
#include <einkorn/fuse.h>
#include <einkorn/graph.h>
#include <einkorn/growable.h>
#include <einkorn/init.h>
#include <einkorn/map.h>
#include <einkorn/memory.h>
#include <einkorn/npy.h>
#include <einkorn/profile.h>
#include <einkorn/random.h>
#include <einkorn/range.h>
#include <einkorn/regions.h>
#include <einkorn/series.h>
#include <einkorn/sort.h>
#include <einkorn/split.h>
#include <einkorn/tokens.h>
#include <einkorn/view.h>
#include <einkorn/vtk.h>

#include <einkorn/kernel/atomic.h>
#include <einkorn/kernel/bits.h>
#include <einkorn/kernel/complex.h>
#include <einkorn/kernel/exact.h>
#include <einkorn/kernel/half.h>
#include <einkorn/kernel/kernel.h>
#include <einkorn/kernel/math.h>
#include <einkorn/kernel/report.h>
#include <einkorn/kernel/scatter.h>

#endif
