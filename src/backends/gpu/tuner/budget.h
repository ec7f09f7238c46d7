/* What tuning may cost the program: a small share of the time since a kernel was first watched. Callable from any
 * thread. */
#ifndef EK_BACKENDS_GPU_TUNER_BUDGET_H
#define EK_BACKENDS_GPU_TUNER_BUDGET_H

#include <stdbool.h>

/* Starts the clock, unless it is running. */
void ek_budget_open(void);

/* Spends the seconds if they have been earned, and always under the setting tune=all. */
bool ek_budget_take(double seconds);

/* Corrects an estimate that was taken, by the seconds that it was too low. */
void ek_budget_adjust(double seconds);

#endif
