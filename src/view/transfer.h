/* A transfer: the bytes that a copy or a fill touches, as the fewest nested loops. It knows no element type. */
#ifndef EK_VIEW_TRANSFER_H
#define EK_VIEW_TRANSFER_H

#include "view/check.h"

/* The widest that one load or store can be. */
enum { EK_WIDEST_WORD = 16 };

/* The strides are in bytes. */
typedef struct ek_transfer_loop {
  ek_index count, to, from;
} ek_transfer_loop;

/* The loops go forward through the destination, outermost first, and each counts at least 2. The innermost moves `run`
 * contiguous bytes at each step. */
typedef struct ek_transfer {
  ek_bytes to, from;
  ek_index run;
  int depth;
  ek_transfer_loop loop[EK_MAX_RANK + 1];
} ek_transfer;

/* For views of equal extents that are not empty. Dimensions that stand still in the destination are dropped. */
ek_transfer ek_transfer_between(const ek_any_view *to, const ek_any_view *from);

/* False only if no byte is both read and written. Exact for two parts of one view that have the same strides. */
bool ek_transfer_overlaps(const ek_transfer *transfer);

/* The widest power of two, up to EK_WIDEST_WORD, that divides the addresses, the strides and the run. */
ek_index ek_transfer_word_size(const ek_transfer *transfer);

/* Makes the run a single word, by adding an innermost loop over it if it is longer. */
void ek_transfer_split_run(ek_transfer *transfer, ek_index word_size);

/* Moves loop `k` to position `place`, keeping the order of the others. */
void ek_transfer_move_loop(ek_transfer *transfer, int k, int place);

/* Kernels take this many loops. */
enum { EK_BOX_RANK = 4 };

/* Launches one kernel on views of rank EK_BOX_RANK whose elements are the transfer's runs. */
typedef ek_status (*ek_box_launcher)(ek_exec *exec, const ek_any_view *to, const ek_any_view *from,
                                     const void *context);

/* Covers the transfer with as few launches as it can, all of which have its two innermost loops as their last
 * dimensions. The error is set, not raised. */
ek_status ek_transfer_launch(ek_exec *exec, ek_transfer transfer, ek_box_launcher launcher, const void *context);

#endif
