/* The quicker of the last two launches on all threads sets the pace. A thread that keeps it goes on alone, and one that
 * does not waits longer each time before it tries again. A race on a record can only mislead a choice. */
#include "backends/host/contention.h"

#include "base/arithmetic.h"

enum {
  ITEMS_PER_ELEMENT = 4,
  LONGEST_WAIT = 512, /* launches */
  MOST_WINS = 256     /* before all threads are timed again */
};

bool ek_may_contend(const ek_job *job) {
  const ek_plan *const plan = job->plan;
  if (job->hints.schedule != EK_BALANCED || ek_plan_has(plan, EK_PARAM_SCATTER_)) return false;
  for (const ek_field *field = plan->fields; field < plan->fields + plan->field_count; field++) {
    if (!ek_field_is_view(field) || !(field->access & EK_WRITE)) continue;
    const size_t elements = ek_packed_span(ek_field_in(job->args, field), field).size / field->element_size;
    if (elements && elements <= (size_t)job->count / ITEMS_PER_ELEMENT) return true;
  }
  return false;
}

float ek_contention_begin(ek_contention *record) {
  const float last = record->last, before_last = record->before_last;
  if (record->wait <= 0) return last < before_last ? last : before_last;
  record->wait--;
  return 0;
}

void ek_contention_ran_together(ek_contention *record, float item_ticks) {
  record->before_last = atomic_exchange(&record->last, item_ticks);
}

void ek_contention_ran_alone(ek_contention *record, bool kept_pace) {
  const int wait = !kept_pace                   ? (int)ek_clamp_index(4 * (ek_index)record->last_wait, 2, LONGEST_WAIT)
                   : ++record->wins % MOST_WINS ? 0
                                                : 2;
  record->wait = wait;
  record->last_wait = wait;
}
