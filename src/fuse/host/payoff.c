/* A pause lasts until all of the debt is forgiven, so holding never wastes more than a fixed part of the time. */
#include "fuse/host/payoff.h"

#include "backends/host/ticks.h"

static const float FORGIVEN = 0.01F;

void ek_payoff_review(ek_payoff *payoff) {
  const bool first = !payoff->mark; /* then there is no time to hold the debt against */
  const float elapsed = ek_ticks_since(&payoff->mark);
  ek_payoff_credit(payoff, first ? payoff->debt : FORGIVEN * elapsed);
  payoff->paused = payoff->debt > (payoff->paused ? 0 : (float)EK_MOST_DEBT / 2);
}
