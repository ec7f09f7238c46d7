/* Tuning: the values that decide how fast a kernel runs. They are data, which entry.c and grid.c only read. */
#ifndef EK_BACKENDS_GPU_TUNING_H
#define EK_BACKENDS_GPU_TUNING_H

#include "backends/gpu/source.h"
#include "backends/gpu/traits.h"

/* What has been measured to suit a family of GPUs. A batch is the items that one thread takes together. */
typedef struct ek_heuristics {
  /* A flat kernel's batch, by the widest element of its views. Elements above `large_element` are not batched. */
  size_t small_element, large_element;
  int batch, small_element_batch; /* the second is for elements below `small_element` */
  int most_unrolled_fields;       /* of a merged reduction */
  int box_batch;                  /* for wider elements, in a loop over several indices with no reducer */

  /* A scan's batch fills `scan_batch_bytes` of shared memory, up to a limit. */
  int scan_batch_bytes, max_scan_batch;
  size_t small_scan_partial; /* a scan with no loop and no larger partial asks for `small_scan_blocks` */
  int small_scan_blocks;

  int row_threads_2d, row_threads_3d; /* the widest row of a block, in two dimensions and in more */
  int uneven_waves;                   /* waves of blocks for a reduction whose items may differ in cost */
  ek_index single_block_items;        /* a reduction of no more items is quickest with no second stage */
  ek_index private_items;             /* for each block that has private counters */
  ek_index workspace_budget;          /* in bytes; fewer blocks run, down to one, to stay within it */
} ek_heuristics;

/* Measured on an NVIDIA H100. */
extern const ek_heuristics ek_default_heuristics;

/* What one variant is compiled with. */
typedef struct ek_tuning {
  int batch;
  int min_blocks; /* the second launch bound, which limits the registers; or 0 */
  bool rolled;    /* a batch is a loop, which takes fewer registers and keeps the order of its items */

  /* Only the tuner sets these. */
  bool wide;             /* pinned alignments are used, which takes those views off the read-only path */
  bool interleaved;      /* the items of a batch share their loops */
  bool private_counters; /* a block adds to its own copies of some small views, and then adds those to the views */
} ek_tuning;

/* Limits on the block of a flat kernel, where 0 leaves one to the heuristics. */
typedef struct ek_block_shape {
  int threads, row;
} ek_block_shape;

ek_tuning ek_tuning_for(const ek_plan *plan, const ek_target *target, const ek_traits *traits,
                        const ek_kernel_facts *facts);

#endif
