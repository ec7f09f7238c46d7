/* Finding the quickest of some candidates from noisy times, by rounds in which each runs once. Those that are clearly
 * behind leave early. Candidate 0 is the incumbent: it stays to the end, and wins unless it is clearly beaten. */
#ifndef EK_BACKENDS_GPU_TUNER_CONTEST_H
#define EK_BACKENDS_GPU_TUNER_CONTEST_H

#include "backends/gpu/tuner/candidates.h"

enum { EK_ROUNDS = 6 };

typedef struct ek_contestant {
  bool out;
  int started, timed; /* its runs */
  double times[EK_ROUNDS];
} ek_contestant;

/* It starts as zeros, but for `count`. A contestant may be put out at any time that it is not running. */
typedef struct ek_contest {
  int count, round;
  ek_contestant at[EK_MOST_CANDIDATES];
} ek_contest;

/* Starts a run of the contestant that it returns. -1 while the round's times are awaited, and once it is over. */
int ek_contest_next(ek_contest *contest);
void ek_contest_report(ek_contest *contest, int number, double time);

/* -1 until it is over. */
int ek_contest_winner(const ek_contest *contest);

/* Its median time, or infinity if it has none. */
double ek_contest_time(const ek_contest *contest, int number);

#endif
