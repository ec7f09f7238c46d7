/* This reads the library's plans, so it is apart from support.c, which needs only what the library exports. */
#include "support.h"

#include "runtime/plan.h"

#include <string.h>

int ek_test_variants(const char *kernel) {
  int count = 0;
  for (const ek_plan *plan = ek_plans(); plan; plan = plan->next)
    for (const ek_compiled *link = plan->compiled; link; link = link->next) count += !strcmp(plan->site.name, kernel);
  return count;
}
