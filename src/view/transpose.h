/* Copies that change which dimension is contiguous. Errors are set, not raised. */
#ifndef EK_VIEW_TRANSPOSE_H
#define EK_VIEW_TRANSPOSE_H

#include "view/transfer.h"

/* Queues a transfer of single words that does not overlap itself. Its innermost loop is contiguous in the destination,
 * and the loop around that one in the source. `exec` reaches both. */
ek_status ek_transpose(ek_exec *exec, ek_transfer transfer);

#endif
