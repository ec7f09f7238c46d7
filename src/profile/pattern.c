/* Joins a footprint, which has subscripts, to a job, which has the range and the strides. */
#include "profile/pattern.h"

void ek_pattern_of(ek_pattern *pattern, const ek_job *job, const ek_view_access *access) {
  const ek_field *const field = &job->plan->fields[access->field];
  const ek_index *const stride = ek_packed_strides(ek_field_in(job->args, field), field->rank);
  ek_index lo[EK_MAX_INDICES], hi[EK_MAX_INDICES];
  for (int loop = 0; loop < job->rank; loop++)
    lo[ek_pattern_axis(job, loop)] = job->lo[loop], hi[ek_pattern_axis(job, loop)] = job->hi[loop];
  const bool is_made = ek_footprint_narrow(access, job->args, job->rank, lo, hi);
  pattern->linear =
      ek_footprint_linearise(&pattern->box, pattern->subscripts, access, field->rank, job->args, job->rank, lo, hi);
  pattern->place = (ek_linear){0};
  for (int d = 0; d < field->rank; d++)
    if (pattern->linear >> d & 1 && !ek_linear_add(&pattern->place, &pattern->subscripts[d], stride[d]))
      pattern->linear = 0, pattern->place = (ek_linear){0};
  pattern->known = !access->escapes && pattern->linear == (1U << field->rank) - 1;
  pattern->runs = is_made;
  for (int axis = 0; axis < pattern->box.axes; axis++) pattern->runs *= (double)pattern->box.count[axis];
}
