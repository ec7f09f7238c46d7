/* What every kernel needs. A device compile starts here, and adds the other headers of this folder as a region uses
 * them. */
#ifndef EK_KERNEL_KERNEL_H
#define EK_KERNEL_KERNEL_H

#include <einkorn/kernel/define.h>
#include <einkorn/kernel/status.h>

#ifdef EK_VECTOR
#include <einkorn/kernel/vector.h>
#endif

#endif
