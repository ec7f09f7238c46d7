/* What the planner knows of each command: where it may be cut, what it costs, and what it must wait for. */
#include "fuse/host/planner.h"

#include "fuse/host/globals.h"

#include <stdlib.h>

enum {
  FLAT_SLAB = 64, /* items: a whole number of vectors, so a loop's scalar tail falls where it does unfused */
  MOVE_SLAB = 512,
  CACHE_LINE = 64,
  BYTES_PER_TICK = 4,
  MOST_PARTIAL_BYTES = 1 << 20,
};

double ek_touch_volume(const ek_touch *touch) {
  double bytes = (double)touch->size;
  for (int k = 0; k < touch->axes; k++)
    if (touch->step[k]) bytes *= (double)touch->count[k];
  const double span = (double)(touch->high - touch->low);
  return bytes < span ? bytes : span;
}

const ek_touch *ek_largest_touch(const ek_effects *effects) {
  const ek_touch *largest = NULL;
  double most = 0;
  for (const ek_touch *touch = effects->touches; touch < effects->touches + effects->touch_count; touch++) {
    const double volume = ek_touch_volume(touch);
    if (volume > most) most = volume, largest = touch;
  }
  return largest;
}

/* A loop down a column must keep step with the rows that it crosses, and a short one must spread over the threads. */
static ek_index flat_slab(const ek_effects *effects, int threads) {
  if (threads > 1 && effects->count < (ek_index)4 * FLAT_SLAB * threads) return 1;
  for (const ek_touch *touch = effects->touches; touch < effects->touches + effects->touch_count; touch++)
    if (llabs(touch->step[0]) >= CACHE_LINE) return 1;
  return FLAT_SLAB;
}

static bool has_own_tiles(const ek_job *job) {
  const bool hinted = job->hints.chunk != 0 || ek_job_has_tile_hint(job);
  return hinted || (job->rank > 1 && job->mixed);
}

/* A slab is a row, or a run of items in a flat loop. It is a chunk of the unfused launch where that launch's chunks
 * matter: for a reduction, for tiles of its own, or if its rows are too few for the threads. */
static void cut_into_slabs(ek_host_member *member, int threads, double most_volume) {
  const ek_effects *const effects = member->effects;
  const ek_job *const job = member->job;
  ek_slabs *const slabs = &member->slabs;
  *slabs = (ek_slabs){.extent = effects->hi[0] - effects->lo[0], .height = 1, .across = 1, .grain = 1};
  const bool few_rows = effects->rank > 1 && slabs->extent < threads && member->volume * (double)EK_THIN > most_volume;
  member->by_chunks = job && (job->record_size || has_own_tiles(job) || few_rows);
  if (!member->by_chunks) {
    if (effects->rank == 1) slabs->height = job ? flat_slab(effects, threads) : MOVE_SLAB;
    slabs->count = ek_divide_up(slabs->extent, slabs->height);
    return;
  }
  ek_partition *const partition = &member->partition;
  ek_partition_job(partition, job, threads);
  slabs->count = partition->chunks, slabs->grain = partition->grain;
  if (job->rank > 1) slabs->height = partition->tile[0];
  if (job->rank > 1) slabs->across = partition->iterations / partition->tiles_across[0];
}

static ek_host_member describe(const ek_job *job, const ek_effects *effects) {
  const ek_touch *const largest = ek_largest_touch(effects);
  ek_host_member member = {.effects = effects, .job = job, .strip_axis = EK_NO_AXIS, .timed = !job};
  member.volume = largest ? ek_touch_volume(largest) : 1;
  member.ticks = member.volume / (double)BYTES_PER_TICK;
  if (!job) return member;
  member.args_size = job->plan->kernel->args_size, member.run = job->plan->kernel->run, member.unit = job->unit;
  const float item_ticks = atomic_load_explicit(&job->plan->item_ticks, memory_order_relaxed);
  if (item_ticks > 0) member.ticks = (double)item_ticks * (double)job->count;
  member.timed = item_ticks > 0;
  return member;
}

void ek_host_describe_members(ek_host_planner *planner) {
  const ek_window *const window = planner->window;
  ek_host_member *const members = planner->schedule.members;
  double most_volume = 0;
  for (int k = 0; k < window->count; k++) {
    members[k] = describe(window->commands[k].job, window->effects[k]);
    members[k].touches_globals = ek_touches_globals(window->effects[k], window->effects, window->count);
    if (members[k].volume > most_volume) most_volume = members[k].volume;
  }
  for (int k = 0; k < window->count; k++)
    if (!members[k].effects->obstacle && members[k].effects->count)
      cut_into_slabs(&members[k], planner->threads, most_volume);
}

const char *ek_host_needs_own_run(const ek_host_member *member) {
  const ek_job *const job = member->job;
  if (!member->effects->count) return "a range is empty";
  if (member->touches_globals) return "a result or a view is an EK_GLOBAL variable";
  if (!job) return NULL;
  if (job->hints.schedule == EK_DYNAMIC) return "a launch asks for a dynamic schedule";
  if (ek_plan_has(job->plan, EK_PARAM_SCRATCH_)) return "a kernel uses scratch memory";
  return job->record_size * (size_t)member->slabs.count > MOST_PARTIAL_BYTES ? "a reducer is large" : NULL;
}

static ek_overlap *room_for_overlaps(ek_host_planner *planner) {
  if (planner->overlap_count + EK_MOST_OVERLAPS + 1 > planner->overlap_room) {
    const int room = 2 * planner->overlap_room + 4 * EK_MOST_OVERLAPS;
    ek_overlap *const grown = realloc(planner->schedule.overlaps, (size_t)room * sizeof *grown);
    planner->failed |= !grown;
    if (!grown) return NULL;
    planner->schedule.overlaps = grown, planner->overlap_room = room;
  }
  return planner->schedule.overlaps + planner->overlap_count;
}

/* A member that repeats an earlier one is made to follow it, coordinate by coordinate. It then follows all that the
 * earlier one does, so the search ends there, and its cost does not grow with the number of time steps. */
ek_host_run ek_host_add_overlaps(ek_host_planner *planner, int first, int member, bool strips) {
  const ek_host_member *const members = planner->schedule.members, *const own = &members[member];
  const int axis = strips ? own->strip_axis : 0, begin = planner->overlap_count;
  for (int other = member - 1; other >= first; other--) {
    ek_overlap *const found = room_for_overlaps(planner);
    if (!found) break;
    int count =
        ek_find_overlaps(found, members[other].effects, strips ? members[other].strip_axis : 0, own->effects, axis);
    const bool repeats = members[other].effects == own->effects;
    if (repeats) {
      const ek_index last = axis == EK_NO_AXIS ? 0 : own->effects->hi[axis] - own->effects->lo[axis] - 1;
      found[count++] = (ek_overlap){.x_last = last, .y_last = last, .x_step = 1, .y_step = 1};
    }
    for (int k = 0; k < count; k++) found[k].other = other;
    planner->overlap_count += count;
    if (repeats) break;
  }
  return (ek_host_run){begin, planner->overlap_count};
}
