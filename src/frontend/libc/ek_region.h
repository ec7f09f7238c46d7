/* Read at the start of each region, once the macros that its marker recorded have the host's values. */
#include <assert.h>

#if defined(and)
#include <iso646.h>
#endif
