/* Small programs for the checker, all in one executable: `checked_programs NAME [wrong] [SEED]`.
 *
 * A MISTAKE has a right form and a wrong one. What follows its name is how the report of the wrong one must begin, as a
 * regular expression, and each line that the report must name has "!name" in a comment. A RIGHT program has one form.
 * The right forms check their answers. tests/check/programs.py reads all this. */
#ifndef EK_TEST_PROGRAM_H
#define EK_TEST_PROGRAM_H

#include <einkorn/einkorn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef ek_view(double, 1) doubles;
typedef ek_view(int, 1) ints;

extern bool wrong;
extern ek_exec *exec;

/* Each program returns whether its answer was right. */
void add_program(const char *name, bool (*run)(void));
#define RIGHT(name)                                                                       \
  static bool name(void);                                                                 \
  __attribute__((constructor)) static void add_##name(void) { add_program(#name, name); } \
  static bool name(void)
#define MISTAKE(name, report) RIGHT(name)

/* A number from `low` up to `high`, from the run's seed. */
int draw(int low, int high);

/* A view of 0, 1, 2 and so on. */
doubles ramp(const char *label, ek_space space, ek_index length);

double sum_of(doubles values);
double element_of(doubles values, ek_index index);

static inline ek_policy1 upto(ek_index count) { return ek_range(exec, 0, count); }
static inline ek_team_policy league_of(ek_index count) { return ek_teams(exec, count, EK_AUTO, EK_AUTO); }

#endif
