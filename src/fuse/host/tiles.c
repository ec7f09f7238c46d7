/* Sizing a group's wavefront. A tile is what one step brings into the cache, from all of the group's arrays. A deep
 * group needs no smaller tile than a shallow one: each member finds most of its data where the one before left it. */
#include "fuse/host/planner.h"

#include <stdlib.h>

enum {
  MOST_ARRAYS = 256,
  LEAST_STRIP = 8, /* rows */
  EAGER_STEPS = 8, /* for each band */
  EAGER_STRIPS = 3,
};

/* To stay in any second-level cache, to stay in a large one, and to stay in the first level. Trials choose. */
static const double tile_bytes[EK_HOST_TILINGS] = {256 << 10, 1 << 20, 24 << 10};

typedef struct array {
  int64_t low, high;
  double volume;
} array;

/* Touches that overlap are taken to be of one array, which counts once. */
static double count_bytes(const ek_host_member *members, const ek_host_group *group) {
  array arrays[MOST_ARRAYS];
  int count = 0;
  for (int k = group->members.first; k < group->members.end; k++)
    for (int t = 0; t < members[k].effects->touch_count; t++) {
      const ek_touch *const touch = &members[k].effects->touches[t];
      array *same = arrays;
      while (same < arrays + count && (same->high <= touch->low || touch->high <= same->low)) same++;
      if (same == arrays + MOST_ARRAYS) continue;
      if (same == arrays + count) arrays[count++] = (array){touch->low, touch->high, 0};
      same->low = ek_min_index(same->low, touch->low), same->high = ek_max_index(same->high, touch->high);
      const double volume = ek_touch_volume(touch);
      if (volume > same->volume) same->volume = volume;
    }
  double bytes = 0;
  for (int k = 0; k < count; k++) bytes += arrays[k].volume;
  return bytes;
}

/* The loop that steps from row to row: the second of a volume or of a side face, and the first of a top face. */
static int strip_axis_of(const ek_host_member *member, int64_t row_bytes) {
  const ek_touch *const touch = ek_largest_touch(member->effects);
  if (!touch || member->by_chunks || member->slabs.height > 1) return EK_NO_AXIS;
  for (int axis = member->effects->rank > 1; axis >= 0; axis--)
    if (3 * llabs(touch->step[axis]) > row_bytes && llabs(touch->step[axis]) < 3 * row_bytes) return axis;
  return EK_NO_AXIS;
}

static void prepare_strips(ek_host_planner *planner, const ek_host_group *group, const ek_host_member *largest) {
  const int64_t row_bytes = llabs(ek_largest_touch(largest->effects)->step[1]);
  for (int k = group->members.first; k < group->members.end; k++) {
    ek_host_member *const member = &planner->schedule.members[k];
    member->strip_axis = strip_axis_of(member, row_bytes);
    member->strip_overlaps = ek_host_add_overlaps(planner, group->members.first, k, true);
  }
}

void ek_host_choose_tilings(ek_host_planner *planner, ek_host_group *group) {
  ek_host_member *const first = planner->schedule.members + group->members.first;
  ek_host_member *const end = planner->schedule.members + group->members.end;
  double volume = 0;
  for (const ek_host_member *member = first; member < end; member++)
    if (member->volume > volume) volume = member->volume;

  const ek_host_member *largest = NULL; /* that strips can divide */
  ek_index most_steps = 1, most_strips = 1;
  for (ek_host_member *member = first; member < end; member++) {
    member->paced = member->volume * (double)EK_THIN > volume;
    if (!member->paced) continue;
    most_steps = ek_max_index(most_steps, member->slabs.count);
    if (member->effects->rank < 3 || member->by_chunks || !member->effects->touch_count) continue;
    if (!largest || member->volume > largest->volume) largest = member;
  }
  if (largest) most_strips = (largest->effects->hi[1] - largest->effects->lo[1]) / (planner->eager ? 2 : LEAST_STRIP);
  if (largest) most_steps = largest->slabs.count;

  group->bytes = count_bytes(planner->schedule.members, group);
  bool strips = false;
  for (int k = 0; k < EK_HOST_TILINGS; k++) {
    const ek_index tiles = (ek_index)(group->bytes / tile_bytes[k]);
    const ek_index steps = ek_max_index(tiles, planner->eager ? (ek_index)EAGER_STEPS * group->bands : 1);
    ek_host_tiling *const tiling = &group->tilings[k];
    tiling->steps = ek_max_index(ek_min_index(steps, most_steps), group->bands);
    tiling->strips =
        ek_clamp_index(ek_max_index(tiles / most_steps, planner->eager ? EAGER_STRIPS : 1), 1, most_strips);
    if (end - first == 1 && !largest) tiling->steps = group->bands;
    strips |= tiling->strips > 1;
  }
  if (strips) prepare_strips(planner, group, largest);
}
