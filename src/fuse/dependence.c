/* Two lattices meet if a sum of steps, each taken a bounded number of times, can bridge the gap between their starts.
 * Each step of an array exceeds all that the smaller ones reach, so taking the largest first leaves few cases to
 * try. */
#include "fuse/dependence.h"

enum { MOST_TRIALS = 512 };

/* Asks whether the sum of the terms can lie from `least` to `most`. A term is a positive step, taken up to `times`. */
typedef struct equation {
  int64_t least, most;
  int count, trials;
  struct {
    int64_t step, times;
  } terms[2 * EK_TOUCH_AXES]; /* largest step first */
} equation;

/* Adds a step that is taken from `low` to `high` times. */
static void add_term(equation *sum, int64_t step, int64_t low, int64_t high) {
  const int64_t smallest = step * (step < 0 ? high : low), size = step < 0 ? -step : step;
  sum->least -= smallest, sum->most -= smallest;
  if (!step || low == high) return;
  int at = 0;
  while (at < sum->count && sum->terms[at].step > size) at++;
  if (at == sum->count || sum->terms[at].step != size) {
    for (int k = sum->count++; k > at; k--) sum->terms[k] = sum->terms[k - 1];
    sum->terms[at].step = size, sum->terms[at].times = 0;
  }
  sum->terms[at].times += high - low;
}

static bool can_reach(equation *sum, int term, int64_t least, int64_t most) {
  if (most < 0) return false;
  if (least <= 0) return true;
  if (term == sum->count) return false;
  int64_t rest = 0;
  for (int k = term + 1; k < sum->count; k++) rest += sum->terms[k].step * sum->terms[k].times;
  const int64_t step = sum->terms[term].step, last = ek_min_index(sum->terms[term].times, most / step);
  for (int64_t times = ek_divide_up(ek_max_index(least - rest, 0), step); times <= last; times++)
    if (++sum->trials > MOST_TRIALS || can_reach(sum, term + 1, least - times * step, most - times * step)) return true;
  return false;
}

/* The equation for an element of `b` overlapping one of `a`, over their axes from `axis` on. */
static equation overlap_of(const ek_touch *a, const ek_touch *b, int axis) {
  equation sum = {.least = a->first - b->first - b->size + 1, .most = a->first - b->first + a->size - 1};
  for (int k = axis; k < a->axes; k++) add_term(&sum, -a->step[k], 0, a->count[k] - 1);
  for (int k = axis; k < b->axes; k++) add_term(&sum, b->step[k], 0, b->count[k] - 1);
  return sum;
}

bool ek_touches_conflict(const ek_touch *a, const ek_touch *b) {
  if (!((a->access | b->access) & EK_WRITE) || a->high <= b->low || b->high <= a->low) return false;
  equation sum = overlap_of(a, b, 0);
  return can_reach(&sum, 0, sum.least, sum.most);
}

/* Whether two items meet whose index along `axis` differs, with the later's the greater or the smaller. Both touches
 * have the same steps along the commands' loops. */
static bool meet_across(const ek_effects *earlier, const ek_touch *a, const ek_effects *later, const ek_touch *b,
                        int axis, bool greater) {
  equation sum = overlap_of(a, b, earlier->rank);
  for (int d = 0; d < earlier->rank; d++) {
    /* The later's coordinate less the earlier's, which is `same` where their indices are equal. */
    int64_t low = 1 - a->count[d], high = b->count[d] - 1, same = 0;
    if (__builtin_sub_overflow(earlier->lo[d], later->lo[d], &same) || same == INT64_MAX || same == INT64_MIN)
      return true;
    if (d == axis && greater) low = ek_max_index(low, same + 1);
    if (d == axis && !greater) high = ek_min_index(high, same - 1);
    if (low > high) return false;
    add_term(&sum, a->step[d], low, high);
  }
  return can_reach(&sum, 0, sum.least, sum.most);
}

static bool is_elementwise(const ek_effects *earlier, const ek_touch *a, const ek_effects *later, const ek_touch *b) {
  if (a->result || earlier->rank != later->rank || earlier->left != later->left) return false;
  if (b->result) return true; /* it is written after every item of both */
  for (int d = 0; d < earlier->rank; d++)
    if (a->step[d] != b->step[d]) return false;
  for (int d = 0; d < earlier->rank; d++)
    if (meet_across(earlier, a, later, b, d, false) || meet_across(earlier, a, later, b, d, true)) return false;
  return true;
}

static bool have_one_number_type(const ek_effects *earlier, const ek_touch *a, const ek_effects *later,
                                 const ek_touch *b) {
  if (a->field < 0 || b->field < 0) return false;
  const ek_type type = earlier->plan->fields[a->field].type;
  return type == later->plan->fields[b->field].type &&
         (EK_IS_INTEGER_TYPE_(type) || type == EK_TYPE_FLOAT || type == EK_TYPE_DOUBLE);
}

ek_dependence ek_dependence_of(const ek_effects *earlier, const ek_effects *later) {
  if (!ek_effects_are_known(earlier) || !ek_effects_are_known(later)) return (ek_dependence){.kind = EK_DEPENDENT};
  ek_dependence found = {.kind = EK_INDEPENDENT};
  for (const ek_touch *b = later->touches; b < later->touches + later->touch_count; b++)
    for (const ek_touch *a = earlier->touches; a < earlier->touches + earlier->touch_count; a++) {
      if (!ek_touches_conflict(a, b)) continue;
      found.earlier = a, found.later = b;
      found.kind = is_elementwise(earlier, a, later, b) ? EK_ELEMENTWISE : EK_DEPENDENT;
      if (found.kind == EK_DEPENDENT) return found;
      found.flows |= a->access & EK_WRITE && b->access & EK_READ;
      found.structs |= !b->result && !have_one_number_type(earlier, a, later, b);
    }
  return found;
}
