/* Dividing a range among parts: ranks, or a GPU and the host that work together. The parts always tile the range in
 * order, each within its limits, and the same calls give the same parts in every process.
 *
 * Nothing here needs ek_init. Threads may read one split at once, but not while another changes it. */
#ifndef EK_SPLIT_H
#define EK_SPLIT_H

#include <einkorn/range.h>

EK_C_BEGIN_

/* A range and its parts. */
typedef struct ek_split ek_split;

/* What one part asks for. Zero is the default for each. */
typedef struct ek_part {
  double weight;     /* its relative speed; by default 1 */
  ek_index min, max; /* of its size; by default there is no limit */
  uint64_t ek_reserved_[2];
} ek_part;

/* Divides the indices from `lo` up to `hi` among `count` parts, as ek_split_by_weight does. `parts` is copied, and NULL
 * stands for all defaults. ek_split_destroy ignores NULL. */
EK_API ek_status ek_split_create(ek_split **split, ek_index lo, ek_index hi, int count, const ek_part *parts);
EK_API void ek_split_destroy(ek_split *split);

/* A part runs from its begin up to its end, which is the next one's begin. After an error these give 0 or nothing. */
EK_API int ek_split_count(const ek_split *split);
EK_API ek_index ek_split_begin(const ek_split *split, int part);
EK_API ek_index ek_split_end(const ek_split *split, int part);
EK_API ek_policy1 ek_split_range(ek_exec *exec, const ek_split *split, int part);

/* The part that holds an index, or -1 if none does. */
EK_API int ek_split_owner(const ek_split *split, ek_index index);

/* Divides the range anew, so that the greatest size for its weight is as small as the limits allow. ek_split_evenly
 * does so as if the weights were equal. Earlier parts win ties. */
EK_API ek_status ek_split_by_weight(ek_split *split);
EK_API ek_status ek_split_evenly(ek_split *split);

/* Moves the end of the range. The last part takes all of the change that it can, then the one before it, and so on. */
EK_API ek_status ek_split_resize(ek_split *split, ek_index hi);

/* Moves the divider between `part` and the next as near to `position` as the limits of those two allow. */
EK_API ek_status ek_split_move(ek_split *split, int part, ek_index position);

/* Takes the speeds that the present sizes showed as the weights, and divides by them. `seconds` has one time for each
 * part. An empty part's is ignored, and it keeps its weight in proportion to the others' total. */
EK_API ek_status ek_split_rebalance(ek_split *split, const double *seconds);

EK_C_END_

#endif
