/* A round times each choice in turn, starting with the last winner. The new winner then runs for long enough that the
 * time which the losers wasted is a small part of the whole, and for longer each time that it wins again. */
#include "fuse/host/trial.h"

#include "base/arithmetic.h"

enum {
  MOST_SAMPLES = 4,       /* of which the quickest counts, since the first may find its data in the wrong caches */
  ENOUGH_TICKS = 5000000, /* after about two milliseconds, a choice needs no more */
  LEAST_PATIENCE = 32,    /* the winner runs for this many times what was wasted */
  MOST_PATIENCE = 512,
};

static void end_round(ek_host_trial *trial) {
  int winner = trial->winner;
  for (int k = 0; k < EK_TRIAL_CHOICES; k++)
    if (trial->choices >> k & 1 && trial->best[k] < trial->best[winner]) winner = k;
  float wasted = 0.25F; /* in flushes; changing over costs something too */
  for (int k = 0; k < EK_TRIAL_CHOICES; k++)
    if (trial->choices >> k & 1) wasted += trial->best[k] / trial->best[winner] - 1;
  if (wasted > (float)LEAST_PATIENCE) wasted = (float)LEAST_PATIENCE; /* the system probably interrupted a sample */
  const ek_index samples = trial->best[winner] > (float)ENOUGH_TICKS ? 1 : MOST_SAMPLES;
  const bool upset = winner != trial->winner && trial->best[trial->winner] > 1.05F * trial->best[winner];
  trial->patience = (unsigned)ek_clamp_index(upset ? 0 : 4 * (ek_index)trial->patience, LEAST_PATIENCE, MOST_PATIENCE);
  trial->rest = (unsigned)(wasted * (float)(samples * trial->patience));
  trial->current = trial->winner = winner;
}

void ek_host_trial_end(ek_host_trial *trial, float ticks) {
  if (ticks < 1) ticks = 1;
  if (!trial->samples++ || ticks < trial->best[trial->current]) trial->best[trial->current] = ticks;
  trial->spent += ticks;
  if (trial->samples < MOST_SAMPLES && trial->spent < (float)ENOUGH_TICKS) return;
  trial->samples = 0, trial->spent = 0;
  do trial->current = (trial->current + 1) % EK_TRIAL_CHOICES;
  while (!(trial->choices >> trial->current & 1));
  if (trial->current == trial->winner) end_round(trial);
}
