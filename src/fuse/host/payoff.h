/* Whether holding a host queue's work pays. Holding a command costs about as much as launching a tiny one, and
 * analysing a new one costs far more. Where fusion does not win that back, the queue stops holding for a while. */
#ifndef EK_FUSE_HOST_PAYOFF_H
#define EK_FUSE_HOST_PAYOFF_H

#include <stdbool.h>
#include <stdint.h>

enum { EK_HOLD_TICKS = 300, EK_ANALYSIS_TICKS = 4000, EK_MOST_DEBT = 4000000 };

/* All zeros to begin with. */
typedef struct ek_payoff {
  float debt;    /* ticks that holding has cost, less those that it has saved */
  uint64_t mark; /* when that was last reviewed */
  bool paused;
  unsigned skipped;
} ek_payoff;

/* Forgives a small part of the time since the last review, and pauses or resumes. */
void ek_payoff_review(ek_payoff *payoff);

/* Counts a command, and returns whether to hold it. */
static inline bool ek_payoff_holds(ek_payoff *payoff) {
  enum { SKIPS_PER_REVIEW = 16 };
  if (!payoff->paused) payoff->debt += (float)EK_HOLD_TICKS;
  if (payoff->paused ? ++payoff->skipped % SKIPS_PER_REVIEW == 0 : payoff->debt > (float)EK_MOST_DEBT)
    ek_payoff_review(payoff);
  return !payoff->paused;
}

static inline void ek_payoff_credit(ek_payoff *payoff, float ticks) {
  if (ticks < 0) return;
  payoff->debt = payoff->debt > ticks ? payoff->debt - ticks : 0;
}

#endif
