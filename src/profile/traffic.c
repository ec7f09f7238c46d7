/* Each access with linear subscripts reaches a lattice of elements, and a view's count is that of their union. An
 * unknown subscript stands for its whole dimension, but an access touches no more elements than it has runs. */
#include "profile/traffic.h"

#include "profile/lattice.h"
#include "profile/pattern.h"

#include <math.h>
#include <stdlib.h>

typedef struct counting {
  const ek_job *job;
  const ek_footprint *footprint;
  double most_unseen;   /* what is touched of a view that cannot be followed: all of it only if the kernel has loops */
  ek_lattice *lattices; /* room for one for each access */
} counting;

/* The accesses of one direction to one view. The first `certain` lattices are surely touched, all of them, and the rest
 * may be. */
typedef struct tally {
  int certain, count;
  double doubtful_runs;
  bool every_item; /* one of the doubtful is unconditional */
  bool anywhere;   /* one has no lattice */
} tally;

static ek_lattice_fit make_lattice(ek_lattice *lattice, const ek_pattern *pattern, ek_packed_view *view, int rank) {
  *lattice = (ek_lattice){.first = pattern->place.first};
  for (int axis = 0; axis < pattern->box.axes; axis++)
    lattice->axes[lattice->rank++] = (struct ek_lattice_axis){pattern->place.step[axis], pattern->box.count[axis]};
  for (int d = 0; d < rank; d++) {
    if (pattern->linear >> d & 1) continue;
    const ek_index stride = ek_packed_strides(view, rank)[d];
    ek_index begin;
    if (__builtin_mul_overflow(ek_packed_begins(view, rank)[d], stride, &begin) ||
        __builtin_add_overflow(lattice->first, begin, &lattice->first))
      return EK_LATTICE_OVERFLOWS;
    lattice->axes[lattice->rank++] = (struct ek_lattice_axis){stride, ek_packed_extents(view)[d]};
  }
  return ek_lattice_normalise(lattice);
}

static void add_access(tally *sum, const counting *c, const ek_view_access *access) {
  const ek_field *const field = &c->job->plan->fields[access->field];
  ek_pattern pattern;
  ek_pattern_of(&pattern, c->job, access);
  if (pattern.runs == 0) return;
  ek_lattice lattice;
  const ek_lattice_fit fit = make_lattice(&lattice, &pattern, ek_field_in(c->job->args, field), field->rank);
  if (pattern.known && fit == EK_LATTICE_SAME && !pattern.box.partial) {
    if (sum->certain < sum->count) c->lattices[sum->count] = c->lattices[sum->certain];
    sum->count++;
    c->lattices[sum->certain++] = lattice;
    return;
  }
  if (fit == EK_LATTICE_OVERFLOWS)
    sum->anywhere = true;
  else
    c->lattices[sum->count++] = lattice;
  /* Every member of a team makes its own access. A view that escapes outside any loop may be used in one. */
  const bool uncounted = pattern.box.unbounded || (c->job->plan->kernel->pattern == EK_TEAM_ && !pattern.known);
  sum->doubtful_runs += access->escapes && !access->loop ? c->most_unseen : uncounted ? INFINITY : pattern.runs;
  sum->every_item |= !access->conditional || access->exhaustive;
}

/* Counts the elements of a view that are touched in one direction. */
static ek_traffic count_elements(const counting *c, int number, int direction) {
  const ek_field *const field = &c->job->plan->fields[number];
  ek_packed_view *const view = ek_field_in(c->job->args, field);
  double elements = view->data != NULL;
  for (int d = 0; d < field->rank; d++) elements *= (double)ek_packed_extents(view)[d];
  if (elements == 0) return (ek_traffic){.exact = true};

  tally sum = {0};
  bool seen = false;
  for (const ek_view_access *access = c->footprint->accesses; access && c->lattices; access = access->next) {
    seen |= access->field == number;
    /* An access that escapes is noted as all that the view allows, which for ek_out is more than is meant. */
    if (access->field == number && access->access & direction && (!access->escapes || field->access & direction))
      add_access(&sum, c, access);
  }
  if (!seen && (!c->footprint->known || !c->lattices) && field->access & direction)
    sum = (tally){.doubtful_runs = c->most_unseen, .every_item = true, .anywhere = true};

  const int64_t certain = ek_lattice_union_size(c->lattices, sum.certain);
  const int64_t all = sum.count == sum.certain ? certain : ek_lattice_union_size(c->lattices, sum.count);
  double high = all < 0 || sum.anywhere ? elements : fmin(elements, (double)all);
  if (certain >= 0) high = fmin(high, (double)certain + sum.doubtful_runs);
  const double low = fmax((double)certain, sum.every_item || certain < 0 ? (double)c->job->count : 0);
  return (ek_traffic){fmin(low, high), high, (double)certain >= high};
}

ek_traffic ek_traffic_of(const ek_job *job, const ek_translation *translation) {
  static const ek_footprint unknown;
  const ek_facts *const facts = &translation->facts;
  const bool loops =
      translation->status || facts->user_loops || facts->library_loops || job->plan->kernel->pattern == EK_TEAM_;
  counting c = {job, translation->status ? &unknown : &facts->footprint, loops ? INFINITY : (double)job->count, NULL};
  size_t accesses = 0;
  for (const ek_view_access *access = c.footprint->accesses; access; access = access->next) accesses++;
  c.lattices = malloc((accesses + 1) * sizeof *c.lattices);

  ek_traffic total = {.exact = c.footprint->known};
  for (int k = 0; k < job->plan->field_count; k++) {
    const ek_field *const field = &job->plan->fields[k];
    for (int writes = 0; writes < 2 && ek_field_is_view(field); writes++) {
      const ek_traffic part = count_elements(&c, k, writes ? EK_WRITE : EK_READ);
      total.low += part.low * (double)field->element_size;
      total.high += part.high * (double)field->element_size;
      total.exact &= part.exact;
    }
  }
  free(c.lattices);
  return total;
}
