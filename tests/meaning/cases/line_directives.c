/* A #line that renumbers, before a region and inside one. */
#include <einkorn/einkorn.h>

#define PROBE_COUNT 3

#line 100
EK_KERNELS_BEGIN

static const int first = __LINE__;

#define LATER 1000
#line LATER
static const int second = __LINE__;

EK_FOR(probe, (i), ek_out(double, 1, got)) { ek_at(got, i) = i == 0 ? first : i == 1 ? second : __LINE__; }

EK_KERNELS_END
