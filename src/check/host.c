/* A block gets a permit only while no command that has used it is pending. */
#include "check/host.h"

#include "check/launch.h"
#include "check/order.h"
#include "check/races.h"

EK_PER_THREAD ek_host_permit ek_host_permits[EK_HOST_PERMITS];
_Atomic uint64_t ek_host_generation = 1;

static void check_block(ek_host_permit *permit, const ek_memory_access *access) {
  static const char mistake[] = "device memory reached";
  ek_shadow *const shadow = ek_shadow_of(access);
  if (!shadow) return;
  if (shadow->place.space == EK_DEVICE) {
    if (ek_is_news(mistake, access->pc))
      ek_report_access(mistake, access, ek_name_element(shadow, access).text,
                       ek_phrase_of(", but it is in %s", ek_place_name(shadow->place)).text,
                       "Copy it with ek_mirror_copy or ek_get, or allocate it with ek_alloc_dual or in EK_SHARED.");
    return;
  }
  const bool is_pending = shadow->cells && shadow->used >= ek_waited_until;
  if (is_pending) ek_check_pending(shadow, access);
  ek_unwritten_settle(shadow);
  const bool is_first = !ek_is_surely_written(shadow->unwritten, access->address - shadow->start, access->size);
  if (is_first) ek_unwritten_check(shadow, access);
  if (is_pending) return;
  *permit = (ek_host_permit){ek_host_generation, shadow->start, shadow->size, shadow->unwritten,
                             is_first && access->kind == EK_PLAIN_WRITE ? access->pc : 0};
}

void ek_check_host_access(const ek_memory_access *access) {
  ek_host_permit *const permit = ek_host_permit_of(access->pc);
  if (!ek_this_thread.doubts && access->pc == permit->first_writer &&
      ek_host_permit_holds(permit, access->address, access->size)) {
    ek_mark_written(permit->unwritten, access->address - permit->start, access->size);
    return;
  }
  const uint64_t now = ek_host_generation;
  ek_span gap;
  const bool in_arena = ek_is_in_arena(access->address, &gap);
  if (!in_arena) *permit = (ek_host_permit){.generation = now, .start = (uintptr_t)gap.start, .size = gap.size};
  if (!in_arena && !ek_this_thread.doubts) return;
  ek_checker_lock();
  if (ek_this_thread.doubts & EK_DOUBT_FIRST_WRITE) ek_first_write_follow(access);
  if (ek_this_thread.doubts & EK_DOUBT_INDEX) ek_index_follow(access);
  if (in_arena) check_block(permit, access);
  ek_checker_unlock();
}
