/* What the tuner tries for a variant: a few builds of its code, each in a few shapes of block. */
#ifndef EK_BACKENDS_GPU_TUNER_CANDIDATES_H
#define EK_BACKENDS_GPU_TUNER_CANDIDATES_H

#include "backends/gpu/variant.h"

enum { EK_MOST_BUILDS = 8, EK_MOST_SHAPES = 4, EK_MOST_CANDIDATES = 1 + EK_MOST_BUILDS * EK_MOST_SHAPES };

typedef struct ek_candidate {
  int build;
  ek_block_shape shape;
} ek_candidate;

/* Candidate 0 is the variant as it is, and has no build. */
typedef struct ek_candidates {
  int build_count, count;
  ek_tuning builds[EK_MOST_BUILDS];
  ek_candidate at[EK_MOST_CANDIDATES];
} ek_candidates;

/* None gives other bits than the variant does, or overrides a hint. */
void ek_candidates_list(ek_candidates *list, const ek_variant *variant, const ek_job *job, const ek_pins *pins);

/* Appends a phrase, such as "batch 4, interleaved, 256 threads in rows of 32". */
void ek_candidate_describe(ek_text *text, const ek_candidates *candidates, int number);

/* Compiles each build with no GPU. The error is set, not raised. */
ek_status ek_candidates_verify(const ek_variant *variant, const ek_job *job, const ek_target *target);

#endif
