/* A difference at file scope may reach any kernel of the file. */
#include "holding.h"

EK_KERNELS_BEGIN

#if EK_ON_DEVICE
enum { SHIFT = 0 };
#else
enum { SHIFT = 1 };
#endif

EK_FOR(through_constant, (i), ek_inout(long, 1, x)) { ek_at(x, i + SHIFT) += 1; }

EK_KERNELS_END

void launch_with_a_constant_that_differs(ek_exec *exec, vector x) {
  assert_ok(through_constant(ek_range(exec, 0, COUNT - 1), x));
}
