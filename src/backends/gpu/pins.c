/* The pins of a kernel come from its footprint. */
#include "backends/gpu/pins.h"

#include "backends/gpu/source.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_COUNTER_BYTES = 32 << 10 };

static uint64_t read_pin(const ek_pin *pin, const ek_job *job) {
  uint64_t value = 0;
  if (pin->kind == EK_PIN_INTEGER || pin->kind == EK_PIN_REAL) {
    memcpy(&value, (const char *)job->args + pin->offset, pin->size);
    return value;
  }
  const ek_field *const field = &job->plan->fields[pin->field];
  ek_packed_view *const view = ek_field_in(job->args, field);
  if (pin->kind == EK_PIN_ALIGNMENT) return (uintptr_t)view->data % EK_PINNED_ALIGNMENT == 0;
  const ek_span span = ek_packed_span(view, field);
  return span.start == view->data && span.size <= MOST_COUNTER_BYTES ? span.size / field->element_size : 0;
}

static void add(ek_pins *pins, ek_pin pin, const ek_job *job) {
  pin.value = read_pin(&pin, job);
  if (pins->count < EK_MOST_PINS) pins->at[pins->count++] = pin;
}

static bool holds_factor(const ek_polynomial *polynomial, const ek_factor *factor) {
  for (int t = 0; polynomial && t < polynomial->term_count; t++)
    for (int k = 0; k < EK_DEGREE_LIMIT; k++)
      if (polynomial->terms[t].factors[k] == factor) return true;
  return false;
}

static bool is_in_subscript(const ek_footprint *footprint, const ek_factor *factor) {
  for (const ek_view_access *access = footprint->accesses; access; access = access->next)
    for (int d = 0; d < EK_MAX_RANK; d++)
      if (holds_factor(access->subscripts[d], factor)) return true;
  return false;
}

static bool is_stride(const ek_job *job, const ek_factor *factor) {
  for (const ek_field *field = job->plan->fields; field < job->plan->fields + job->plan->field_count; field++) {
    if (!ek_field_is_view(field)) continue;
    const char *const strides = (const char *)ek_packed_strides(ek_field_in(job->args, field), field->rank);
    if (factor->offset - (size_t)(strides - (const char *)job->args) < (size_t)field->rank * sizeof(ek_index))
      return true;
  }
  return false;
}

/* Whether the subscript is known, and neighbouring items do not take neighbouring values of it. */
static bool is_walked_alone(const ek_polynomial *subscript) {
  for (int t = 0; subscript && t < subscript->term_count; t++) {
    const ek_term *const term = &subscript->terms[t];
    if (term->factors[0] && term->factors[0]->kind == EK_FACTOR_INDEX && !term->factors[1] &&
        llabs(term->coefficient) == 1)
      return false;
  }
  return subscript != NULL;
}

/* Whether one item may take consecutive elements of the view, which wide loads and stores then serve. */
static bool may_be_wide(const ek_job *job, int k, const ek_footprint *footprint) {
  const ek_field *const field = &job->plan->fields[k];
  const ek_index *const stride = ek_packed_strides(ek_field_in(job->args, field), field->rank);
  for (const ek_view_access *access = footprint->accesses; access; access = access->next)
    for (int d = 0; access->field == k && !access->atomic && !access->alternative && d < field->rank; d++)
      if (stride[d] == 1 && is_walked_alone(access->subscripts[d])) return true;
  return false;
}

/* Sums of integers do not depend on how they are grouped. A scatter view, and fast maths, allow any grouping. */
static bool may_be_private(const ek_field *field, int k, const ek_footprint *footprint, const ek_traits *traits) {
  const bool is_real = field->type == EK_TYPE_FLOAT || field->type == EK_TYPE_DOUBLE;
  if (is_real ? field->kind != EK_PARAM_SCATTER_ && !traits->fast_math
              : !EK_IS_INTEGER_TYPE_(field->type) || field->element_size < sizeof(int))
    return false;
  bool touched = false;
  for (const ek_view_access *access = footprint->accesses; access; access = access->next) {
    if (access->field != k) continue;
    if (!access->adds || access->escapes) return false;
    touched = true;
  }
  return touched;
}

/* A compiler may treat a zero or a NaN otherwise than a device does. */
static bool is_normal_real(const ek_job *job, const ek_field *field) {
  if (field->kind != EK_PARAM_VALUE_) return false;
  const void *const value = ek_field_in(job->args, field);
  return field->type == EK_TYPE_FLOAT ? isnormal(*(const float *)value)
                                      : field->type == EK_TYPE_DOUBLE && isnormal(*(const double *)value);
}

/* A compiler that knows the argument of an inexact function may compute other bits than the device would. So a kernel
 * that calls one has only its strides pinned. */
void ek_pins_find(ek_pins *pins, const ek_job *job, const ek_traits *traits, const ek_target *target) {
  const ek_plan *const plan = job->plan;
  const ek_facts *const facts = &ek_source_translation(&plan->site, target)->facts;
  const ek_footprint *const footprint = &facts->footprint;
  const bool exact = facts->exact && !traits->fast_math;
  pins->count = 0;
  for (const ek_factor *factor = footprint->arguments; factor; factor = factor->next)
    if (is_stride(job, factor) || (exact && (factor->steers || is_in_subscript(footprint, factor))))
      add(pins, (ek_pin){.kind = EK_PIN_INTEGER, .offset = factor->offset, .size = factor->size}, job);

  const bool may_count =
      footprint->known && facts->independent && traits->apart && plan->kernel->pattern == EK_FLAT_ && !job->record_size;
  size_t shared_bytes = plan->globals_size;
  for (int k = 0; k < plan->field_count; k++) {
    const ek_field *const field = &plan->fields[k];
    if (exact && facts->costly_maths && is_normal_real(job, field))
      add(pins, (ek_pin){.kind = EK_PIN_REAL, .offset = field->offset, .size = field->size}, job);
    if (!ek_field_is_view(field)) continue;
    if (may_be_wide(job, k, footprint)) add(pins, (ek_pin){.kind = EK_PIN_ALIGNMENT, .field = k}, job);
    if (!may_count || !may_be_private(field, k, footprint, traits)) continue;
    const ek_pin counters = {.kind = EK_PIN_COUNTERS, .field = k};
    const size_t bytes = read_pin(&counters, job) * field->element_size;
    if (shared_bytes + bytes <= MOST_COUNTER_BYTES) shared_bytes += bytes, add(pins, counters, job);
  }
}

static bool holds(const ek_pin *pin, const ek_job *job) {
  return !ek_pin_is(pin, pin->kind) || read_pin(pin, job) == pin->value;
}

bool ek_pins_hold(const ek_pins *pins, const ek_job *job) {
  for (const ek_pin *pin = pins->at; pin < pins->at + pins->count; pin++)
    if (!holds(pin, job)) return false;
  return true;
}

void ek_pins_watch(ek_pins *pins, const ek_job *job) {
  for (ek_pin *pin = pins->at; pin < pins->at + pins->count; pin++) pin->varies |= !holds(pin, job);
}

void ek_pins_inherit(ek_pins *pins, const ek_pins *earlier) {
  for (ek_pin *pin = pins->at; pin < pins->at + pins->count; pin++)
    for (const ek_pin *old = earlier->at; old < earlier->at + earlier->count; old++)
      pin->varies |= old->varies && old->kind == pin->kind && old->field == pin->field && old->offset == pin->offset;
}
