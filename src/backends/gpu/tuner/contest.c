/* Noise mostly adds time. So a contestant leaves only if even its best time is behind, and the winner has the least
 * median. */
#include "backends/gpu/tuner/contest.h"

#include <math.h>
#include <stdlib.h>

/* How far behind the leader's best time a contestant may be after each round. */
static const double margins[EK_ROUNDS] = {1.3, 1.1, 1.05, 1.03, INFINITY, INFINITY};

/* What the winner's time must be, as a share of the incumbent's. */
static const double CLEAR_WIN = 0.99;

static double best_time(const ek_contestant *contestant) {
  double best = INFINITY;
  for (int k = 0; k < contestant->timed; k++) best = fmin(best, contestant->times[k]);
  return best;
}

static void end_round(ek_contest *contest) {
  double lead = INFINITY;
  int rivals = 0;
  for (int k = 0; k < contest->count; k++)
    if (!contest->at[k].out) lead = fmin(lead, best_time(&contest->at[k]));
  for (int k = 1; k < contest->count; k++) {
    contest->at[k].out |= best_time(&contest->at[k]) > margins[contest->round] * lead;
    rivals += !contest->at[k].out;
  }
  contest->round = rivals ? contest->round + 1 : EK_ROUNDS;
}

/* Odd rounds go backwards, so that a drift in the times favours no one. */
int ek_contest_next(ek_contest *contest) {
  for (int k = 0; contest->round < EK_ROUNDS && k < contest->count; k++) {
    const int number = contest->round % 2 ? contest->count - 1 - k : k;
    ek_contestant *const contestant = &contest->at[number];
    if (contestant->out || contestant->started > contest->round) continue;
    contestant->started++;
    return number;
  }
  return -1;
}

void ek_contest_report(ek_contest *contest, int number, double time) {
  contest->at[number].times[contest->at[number].timed++] = time;
  for (int k = 0; k < contest->count; k++)
    if (!contest->at[k].out && contest->at[k].timed <= contest->round) return;
  end_round(contest);
}

static int by_time(const void *left, const void *right) {
  const double a = *(const double *)left, b = *(const double *)right;
  return (a > b) - (a < b);
}

double ek_contest_time(const ek_contest *contest, int number) {
  ek_contestant sorted = contest->at[number];
  if (!sorted.timed) return INFINITY;
  qsort(sorted.times, (size_t)sorted.timed, sizeof *sorted.times, by_time);
  return (sorted.times[(sorted.timed - 1) / 2] + sorted.times[sorted.timed / 2]) / 2;
}

int ek_contest_winner(const ek_contest *contest) {
  if (contest->round < EK_ROUNDS) return -1;
  int winner = 0;
  double to_beat = CLEAR_WIN * ek_contest_time(contest, 0);
  for (int k = 1; k < contest->count; k++)
    if (!contest->at[k].out && ek_contest_time(contest, k) < to_beat) winner = k, to_beat = ek_contest_time(contest, k);
  return winner;
}
