/* The budget is kept as the moment from which it is in credit, in nanoseconds. Spending moves that forward. */
#include "backends/gpu/tuner/budget.h"

#include "base/settings.h"

#include <einkorn/exec.h>
#include <stdatomic.h>

static const double SHARE = 0.015, NANOSECONDS = 1e9;

static _Atomic int64_t even_at;

void ek_budget_open(void) {
  atomic_compare_exchange_strong(&even_at, &(int64_t){0}, (int64_t)(NANOSECONDS * ek_seconds()));
}

bool ek_budget_take(double seconds) {
  if (ek_config.tune == EK_TUNE_ALL) return true;
  if (SHARE * (ek_seconds() - (double)even_at / NANOSECONDS) < seconds) return false;
  ek_budget_adjust(seconds);
  return true;
}

void ek_budget_adjust(double seconds) {
  if (ek_config.tune != EK_TUNE_ALL) even_at += (int64_t)(NANOSECONDS * seconds / SHARE);
}
