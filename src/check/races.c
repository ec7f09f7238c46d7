/* A granule has at most two records. In a nest of parallel loops that is run depth first, the last write and one read
 * are enough to find a race if there is one: a read gives way only to a read that is ordered after it (Feng and
 * Leiserson's SP-bags). The second record exists only while two different strands' accesses matter. */
#include "check/races.h"

#include "check/launch.h"
#include "check/order.h"
#include "check/strands.h"

/* For each kind, a bit for each kind that it conflicts with. */
static const unsigned conflicts[EK_ACCESS_KINDS] = {
    [EK_PLAIN_READ] = 1 << EK_PLAIN_WRITE | 1 << EK_ATOMIC_WRITE,
    [EK_PLAIN_WRITE] = (1 << EK_ACCESS_KINDS) - 1,
    [EK_ATOMIC_READ] = 1 << EK_PLAIN_WRITE,
    [EK_ATOMIC_WRITE] = 1 << EK_PLAIN_READ | 1 << EK_PLAIN_WRITE,
};

static bool conflict(ek_cell earlier, ek_access_kind kind) { return conflicts[kind] >> ek_cell_kind(earlier) & 1; }

/* Whether all that conflicts with `b` conflicts with `a`. */
static bool covers(ek_cell a, ek_cell b) { return !(conflicts[ek_cell_kind(b)] & ~conflicts[ek_cell_kind(a)]); }

static bool is_in_this_pass(ek_cell cell) { return cell >= ek_clock.began[EK_STEP_PASS]; }

static inline bool is_concurrent(ek_cell cell) {
  return is_in_this_pass(cell) ? ek_concurrent_as(cell) != EK_NO_SIBLING : cell && ek_unordered_work(cell);
}

static const char *remedy_for(ek_siblings siblings, ek_access_kind earlier, ek_access_kind later) {
  if (ek_is_atomic(earlier) != ek_is_atomic(later))
    return "While others use it atomically, so must this: use ek_atomic_load or ek_atomic_store. In a team, an "
           "ek_barrier between the two also serves.";
  switch (siblings) {
  case EK_THREADS:
    return "Put an ek_barrier between the two. To update it once use EK_SINGLE, and from every thread an atomic.";
  case EK_LANES: return "Every lane runs what is outside a vector loop. Use EK_SINGLE_THREAD, or inside one an atomic.";
  case EK_ITERATIONS:
    return "The iterations of a vector or spread loop must be independent. Use an atomic, or a nested reduction.";
  default:
    return "Use ek_atomic_add, or an ek_scatter parameter; for a flag, ek_atomic_store. If one needs the other's "
           "value, write to a second view.";
  }
}

static ek_phrase name_both(const char *actor, ek_cell earlier, uintptr_t pc, const ek_memory_access *later) {
  return ek_phrase_of("%s %s, and %s %s", actor, ek_name_access(ek_cell_kind(earlier), pc).text, ek_name_actor().text,
                      ek_name_access(later->kind, ek_users_pc(later->pc)).text);
}

static void report_race(const ek_shadow *shadow, const ek_memory_access *access, ek_cell earlier) {
  static const char mistake[] = "data race";
  if (!ek_is_news(mistake, access->pc)) return;
  ek_drop_held_report(shadow);
  const ek_siblings siblings = ek_concurrent_as(earlier);
  const uintptr_t pc = ek_users_pc(ek_site_pc(ek_cell_site(earlier)));
  ek_report_mistake(mistake, ek_name_line(ek_users_pc(access->pc)).text, ek_name_element(shadow, access).text,
                    name_both(ek_name_sibling(siblings, earlier).text, earlier, pc, access).text,
                    remedy_for(siblings, ek_cell_kind(earlier), access->kind));
}

static void report_order(const ek_shadow *shadow, const ek_memory_access *access, ek_cell earlier) {
  const char *const mistake = ek_running_work ? "missing ek_wait_for" : "missing fence";
  if (!ek_is_news(mistake, access->pc)) return;
  const ek_work *const work = ek_unordered_work(earlier);
  const uintptr_t pc = ek_site_pc(ek_cell_site(earlier));
  const ek_phrase what = work->kernel ? ek_phrase_of("kernel '%s'", work->kernel) : ek_phrase_of("a copy or fill");
  const ek_phrase actor =
      ek_phrase_of("%s, %s %s,", what.text, ek_running_work ? "on another queue of" : "queued on", work->device);
  ek_report_mistake(mistake, ek_name_line(ek_users_pc(access->pc)).text, ek_name_element(shadow, access).text,
                    name_both(actor.text, earlier, ek_is_in_library(pc) ? work->caller : pc, access).text,
                    ek_running_work ? "Two queues are unordered. Call ek_wait_for(later, earlier) between the two."
                                    : "Queued work may not have run yet. Call ek_fence on its queue first.");
}

/* The part of an access that lies in one granule, or all of a scalar's. */
static ek_memory_access part_in(const ek_shadow *shadow, const ek_memory_access *access, size_t k) {
  ek_memory_access part = *access;
  if (part.size > 16 && shadow->start + k * shadow->granule > part.address)
    part.address = shadow->start + k * shadow->granule;
  return part;
}

__attribute__((cold)) static void report(const ek_shadow *shadow, const ek_memory_access *access, size_t k,
                                         ek_cell earlier) {
  const ek_memory_access part = part_in(shadow, access, k);
  (ek_running_work && is_in_this_pass(earlier) ? report_race : report_order)(shadow, &part, earlier);
}

/* Whether a record makes the new one needless. One of another queue's does not, as a wait may order it alone. */
static bool stands_for(ek_cell old, bool concurrent, ek_cell fresh) {
  return old && covers(old, fresh) && (concurrent ? is_in_this_pass(old) : old >= ek_clock.now);
}

static void record_in(ek_shadow *shadow, const ek_memory_access *access, size_t k, ek_cell fresh) {
  ek_cell first = shadow->cells[k], second = first & EK_CELL_SECOND ? shadow->seconds[k] : 0;
  first = first < shadow->expired ? 0 : first & ~(ek_cell)EK_CELL_SECOND;
  if (second < shadow->expired) second = 0;
  const bool first_concurrent = is_concurrent(first), second_concurrent = second && is_concurrent(second);
  if (first_concurrent && conflict(first, access->kind))
    report(shadow, access, k, first);
  else if (second_concurrent && conflict(second, access->kind))
    report(shadow, access, k, second);

  if (access->kind == EK_PLAIN_WRITE)
    first = fresh, second = 0;
  else if (stands_for(first, first_concurrent, fresh) || stands_for(second, second_concurrent, fresh))
    return;
  else if (!first || (!first_concurrent && covers(fresh, first)) ||
           (ek_writes(ek_cell_kind(second)) && !ek_writes(ek_cell_kind(first))))
    first = fresh;
  else if (!is_in_this_pass(first))
    second = first, first = fresh; /* where the hooks look */
  else
    second = fresh;

  if (second && !shadow->seconds)
    shadow->seconds = ek_checker_calloc((shadow->size + shadow->granule - 1) / shadow->granule, sizeof(ek_cell));
  if (second) shadow->seconds[k] = second;
  shadow->cells[k] = first | (second ? EK_CELL_SECOND : 0);
}

void ek_record_access(ek_shadow *shadow, const ek_memory_access *access, uint32_t site) {
  const size_t offset = access->address - shadow->start;
  if ((offset | access->size) & (shadow->granule - 1)) ek_shadow_refine(shadow, access);
  const int shift = __builtin_ctzl(shadow->granule);
  const ek_cell fresh = ek_cell_of(ek_clock.now, site, access->kind);
  for (size_t k = offset >> shift; k << shift < offset + access->size; k++) {
    const ek_cell old = shadow->cells[k];
    if (old < shadow->expired && !(old & EK_CELL_SECOND))
      shadow->cells[k] = fresh;
    else
      record_in(shadow, access, k, fresh);
  }
}

void ek_check_pending(const ek_shadow *shadow, const ek_memory_access *access) {
  if (!shadow->cells) return;
  const size_t offset = access->address - shadow->start;
  for (size_t k = offset / shadow->granule; k * shadow->granule < offset + access->size; k++) {
    const ek_cell first = shadow->cells[k], second = first & EK_CELL_SECOND ? shadow->seconds[k] : 0;
    const bool first_conflicts = conflict(first, access->kind) && ek_unordered_work(first);
    if (!first_conflicts && !(conflict(second, access->kind) && ek_unordered_work(second))) continue;
    report(shadow, access, k, first_conflicts ? first : second);
    return;
  }
}
