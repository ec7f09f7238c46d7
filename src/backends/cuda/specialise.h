/* What device code is compiled knowing. Two launches of a kernel share their code exactly when these bytes are equal,
 * and no extent is among them. */
#ifndef EK_BACKENDS_CUDA_SPECIALISE_H
#define EK_BACKENDS_CUDA_SPECIALISE_H

#include "runtime/job.h"

enum {
  EK_MOST_BLOCK_THREADS = 1024,
  EK_MOST_ARGUMENT_BYTES = 28 << 10, /* leaves room in a kernel's 32,764 for what the launch adds */
  EK_COLLECTIVE_BYTES = 8 << 10,     /* of shared memory, kept from scratch for a team's reductions and the globals */
};

/* A view's byte among the details: its dimension of stride 1, and two flags. */
enum { EK_UNIT_DIMENSION = 0x0f, EK_NO_UNIT_DIMENSION = 0x0f, EK_FROM_ZERO = 0x10, EK_PER_THREAD = 0x20 };

typedef struct ek_traits {
  int threads, min_blocks; /* launch bounds; for teams and scans, `threads` is the block's exact size */
  int vector_size;
  bool narrow;   /* every index, extent and stride fits an int */
  bool disjoint; /* nothing that the kernel reads through ek_in is written by it */
  bool left;
  bool spills; /* scratch is in global memory */
  unsigned detail_size;
  unsigned char details[]; /* leaf by leaf: a byte for each view, and each constant's value */
} ek_traits;

static inline size_t ek_traits_room(const ek_job *job) { return sizeof(ek_traits) + job->plan->kernel->args_size; }
static inline size_t ek_traits_size(const ek_traits *traits) { return sizeof *traits + traits->detail_size; }

/* `traits` has ek_traits_room bytes. A team gets up to `fast_scratch` bytes of shared memory. */
void ek_traits_find(ek_traits *traits, const ek_job *job, size_t fast_scratch);

static inline size_t ek_scratch_bytes(const ek_job *job, const ek_traits *traits) {
  return job->team_scratch + (size_t)(traits->threads / traits->vector_size) * job->thread_scratch;
}

#endif
