/* Permits last for one pass over the items. */
#include "check/permits.h"

#include "check/launch.h"
#include "check/races.h"
#include "check/unwritten.h"

ek_permit ek_permits[EK_PERMITS];
ek_shortcut ek_shortcuts[EK_SHORTCUTS];
uint32_t ek_permit_count = EK_FIRST_FREE_PERMIT;

static uint32_t replaced;

uint32_t ek_permit_of(const ek_field *field) {
  for (uint32_t number = EK_FIRST_FREE_PERMIT; number < ek_permit_count; number++)
    if (ek_permits[number].field == field) return number;
  return EK_NO_PERMIT;
}

ek_permit ek_permit_over(ek_span bytes, unsigned kinds) {
  ek_permit permit = {.start = (uintptr_t)bytes.start, .reach = {SIZE_MAX, SIZE_MAX}};
  for (int kind = 0; kind < EK_ACCESS_KINDS; kind++) permit.limit[kind] = kinds >> kind & 1 ? bytes.size : 0;
  return permit;
}

static void move(ek_permit *permit) {
  const ek_job *const job = ek_launch.job;
  uintptr_t distance = 0;
  for (int d = 0; d < job->rank; d++) distance += permit->steps[d] * (uintptr_t)(ek_launch.row[d] - job->lo[d]);
  for (int k = 0; k < 2; k++) permit->origin[k] = permit->first_origin[k] + distance;
}

uint32_t ek_permit_open(const ek_permit *permit) {
  const uint32_t number = ek_permit_count < EK_PERMITS
                              ? ek_permit_count++
                              : EK_FIRST_FREE_PERMIT + replaced++ % (EK_PERMITS - EK_FIRST_FREE_PERMIT);
  ek_permits[number] = *permit;
  if (permit->moves) move(&ek_permits[number]);
  return number;
}

uint32_t ek_permit_open_plain(uint32_t number, ek_span bytes, bool writable) {
  if (number == EK_NO_PERMIT) number = ek_permit_open(&ek_permits[EK_NO_PERMIT]);
  ek_permit *const permit = &ek_permits[number];
  permit->start = (uintptr_t)bytes.start;
  permit->limit[EK_PLAIN_READ] = permit->limit[EK_ATOMIC_READ] = bytes.size;
  permit->limit[EK_PLAIN_WRITE] = permit->limit[EK_ATOMIC_WRITE] = writable ? bytes.size : 0;
  permit->reach[0] = permit->reach[1] = SIZE_MAX;
  return number;
}

void ek_permits_close(uint32_t first) {
  for (uint32_t number = first; number < ek_permit_count; number++)
    for (int kind = 0; kind < EK_ACCESS_KINDS; kind++) ek_permits[number].limit[kind] = 0;
  ek_permit_count = EK_FIRST_FREE_PERMIT;
}

void ek_permits_move(void) {
  for (ek_permit *permit = ek_permits + EK_FIRST_FREE_PERMIT; permit < ek_permits + ek_permit_count; permit++)
    if (permit->moves) move(permit);
}

void ek_permits_bind_scratch(const void *args) {
  for (ek_permit *permit = ek_permits + EK_FIRST_FREE_PERMIT; permit < ek_permits + ek_permit_count; permit++)
    if (permit->field && permit->field->kind == EK_PARAM_SCRATCH_)
      permit->start = (uintptr_t)((const ek_packed_view *)ek_field_in((void *)args, permit->field))->data;
}

void ek_check_in_permit(const ek_permit *permit, const ek_memory_access *access) {
  ek_shadow *const shadow = permit->shadow;
  if (!shadow) return;
  ek_shortcut *const shortcut = &ek_shortcuts[access->pc % EK_SHORTCUTS];
  if (shortcut->pc != access->pc) shortcut->pc = access->pc, shortcut->site = ek_site_at(access->pc)->number;

  if (permit->records) ek_record_access(shadow, access, shortcut->site);
  if (!ek_is_surely_written(shadow->unwritten, access->address - shadow->start, access->size))
    ek_unwritten_check(shadow, access);
}
