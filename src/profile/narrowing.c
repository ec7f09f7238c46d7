/* The footprint notes each conversion to a narrower type as an assumption that the value fits. */
#include "profile/narrowing.h"

#include "profile/pattern.h"

static bool holds_index(const ek_polynomial *polynomial, int index) {
  for (const ek_term *term = polynomial->terms; term < polynomial->terms + polynomial->term_count; term++)
    for (int k = 0; k < EK_DEGREE_LIMIT && term->factors[k]; k++)
      if (term->factors[k]->kind == EK_FACTOR_INDEX && term->factors[k]->number == index) return true;
  return false;
}

static bool narrows_index(const ek_polynomial *subscript, int index) {
  for (int k = 0; subscript && k < subscript->assumption_count; k++)
    if (subscript->assumptions[k]->high == INT32_MAX && holds_index(subscript->assumptions[k]->value, index))
      return true;
  return false;
}

const ek_view_access *ek_find_narrowed(const ek_job *job, const ek_facts *facts) {
  if (job->plan->kernel->pattern != EK_FLAT_ || facts->user_loops || facts->library_loops) return NULL;
  const ek_view_access *found = NULL;
  for (const ek_view_access *access = facts->footprint.accesses; access; access = access->next) {
    if (access->atomic) return NULL;
    for (int d = 0; !access->alternative && d < job->plan->fields[access->field].rank; d++)
      if (narrows_index(access->subscripts[d], ek_pattern_axis(job, job->rank - 1))) found = access;
  }
  return found;
}
