/* A launch's traits: the facts about it that its device code is compiled for. Two launches of a kernel share their code
 * exactly when these bytes are equal, and no extent is among them. */
#ifndef EK_BACKENDS_GPU_TRAITS_H
#define EK_BACKENDS_GPU_TRAITS_H

#include "backends/gpu/target.h"
#include "runtime/job.h"

#include <string.h>

/* A view's byte among the details: its dimension of unit stride, and two flags. */
enum { EK_UNIT_DIMENSION = 0x0f, EK_NO_UNIT_DIMENSION = 0x0f, EK_FROM_ZERO = 0x10, EK_PER_THREAD = 0x20 };

typedef struct ek_traits {
  int threads, min_blocks; /* launch bounds; for teams and scans, `threads` is the block's exact size */
  int vector_size;
  bool narrow;   /* every index, extent and stride fits an int */
  bool disjoint; /* nothing that the kernel reads through ek_in is written by it */
  bool apart;    /* nor do the views that it writes overlap each other */
  bool left;     /* the innermost loop is over the first index */
  bool spills;   /* scratch is in global memory */
  bool fast_math;
  bool general; /* no launch has these traits: see general.h */
  unsigned detail_size;
  unsigned char details[]; /* in the order of the arguments: a byte for each view, and each constant's value */
} ek_traits;

static inline size_t ek_traits_room(const ek_job *job) { return sizeof(ek_traits) + job->plan->kernel->args_size; }
static inline size_t ek_traits_size(const ek_traits *traits) { return sizeof *traits + traits->detail_size; }

static inline bool ek_traits_equal(const ek_traits *a, const ek_traits *b) {
  return a->detail_size == b->detail_size && !memcmp(a, b, ek_traits_size(a));
}

/* `traits` has ek_traits_room bytes. */
void ek_traits_find(ek_traits *traits, const ek_job *job, const ek_target *target);

/* Of one whole team. */
static inline size_t ek_scratch_bytes(const ek_job *job, const ek_traits *traits) {
  return job->team_scratch + (size_t)(traits->threads / traits->vector_size) * job->thread_scratch;
}

#endif
