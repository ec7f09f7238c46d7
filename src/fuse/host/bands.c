/* Cutting members into trapezoids and seams. At each boundary between bands, a member's lower trapezoid stops before
 * the first slab that meets anything beyond an earlier member's lower trapezoid, and the upper one starts likewise. If
 * those two leave a choice, the cut divides it evenly, as an unfused launch does, so each thread keeps its memory. */
#include "fuse/host/planner.h"

#include <stdlib.h>

enum { LOOK_AHEAD = 16 /* commands among which a thin member looks for its place */ };

static const double MOST_IMBALANCE = 1.3; /* a trapezoid's work over a band's fair share */
static const double MOST_ROUNDING = 1.05; /* the same, where it comes from whole chunks */

/* Where a group's cuts should fall. */
typedef struct layout {
  int bands;
  double spread;         /* the part of the work that one seam will have */
  const ek_slabs *ruler; /* a reduction's, whose chunks the other members should line up with; or NULL */
} layout;

/* One member on its way into a group. */
typedef struct cut {
  const ek_host_schedule *schedule;
  const ek_host_member *member;
  int bands;
  layout layout;
  double volume; /* of the largest member so far */

  /* A thin member has no place of its own in memory. It takes one from a later member that depends on it. */
  const ek_host_member *guide;
  ek_overlap guide_overlaps[EK_MOST_OVERLAPS];
  int guide_overlap_count;
} cut;

static const ek_index *edges_of(const ek_host_schedule *schedule, int member) {
  return schedule->edges + schedule->members[member].edges;
}

static void find_guide(cut *self, const ek_host_planner *planner, int member) {
  const int end = (int)ek_min_index(member + 1 + LOOK_AHEAD, planner->window->count);
  for (const ek_host_member *later = self->member + 1; later < self->schedule->members + end; later++) {
    if (!later->slabs.count || later->volume < (double)EK_THIN * self->member->volume) continue;
    self->guide_overlap_count = ek_find_overlaps(self->guide_overlaps, later->effects, 0, self->member->effects, 0);
    if (!self->guide_overlap_count) continue;
    self->guide = later;
    if (later->volume > self->volume) self->volume = later->volume;
    return;
  }
}

static cut begin_cut(const ek_host_planner *planner, const ek_host_group *group, int member, layout wanted) {
  const ek_host_member *const members = planner->schedule.members;
  cut self = {.schedule = &planner->schedule, .member = &members[member], .bands = wanted.bands, .layout = wanted};
  for (int k = group->members.first; k <= member; k++)
    if (members[k].volume > self.volume) self.volume = members[k].volume;
  if (self.bands > 1) find_guide(&self, planner, member);
  return self;
}

/* The outer trapezoids narrow on one side only, so their bands are made smaller by half of a seam. With a ruler, each
 * band has the same number of its chunks, so that a flat loop's cuts are likely to fall on whole slabs. */
static ek_index even_cut(const cut *self, const ek_slabs *slabs, int boundary) {
  const ek_slabs *const ruler = self->layout.ruler;
  if (ruler && ruler->extent == slabs->extent) {
    const ek_index chunk = ek_min_index(boundary * ek_divide_up(ruler->count, self->bands), ruler->count);
    return ek_slabs_below(slabs, ek_slabs_begin(ruler, chunk));
  }
  const double even = (double)boundary / self->bands, part = even + self->layout.spread * (even - 0.5);
  return ek_clamp_index((ek_index)(part * (double)slabs->count + 0.5), 0, slabs->count);
}

static ek_index wanted_cut(const cut *self, int boundary) {
  if (!self->guide) return even_cut(self, &self->member->slabs, boundary);
  const ek_index x = ek_slabs_begin(&self->guide->slabs, even_cut(self, &self->guide->slabs, boundary));
  ek_index y = INT64_MAX;
  for (int k = 0; k < self->guide_overlap_count; k++)
    y = ek_min_index(y, ek_overlap_first_from(&self->guide_overlaps[k], x));
  return ek_slabs_below(&self->member->slabs, y);
}

/* Whether the rim, which runs after the two outer trapezoids, comes after all of the overlap's other side. */
static bool rim_can_follow(const cut *self, const ek_overlap *overlap) {
  const ek_slabs *const slabs = &self->schedule->members[overlap->other].slabs;
  const ek_index *const edges = edges_of(self->schedule, overlap->other);
  return overlap->x_last < ek_slabs_begin(slabs, edges[2]) ||
         overlap->x_first >= ek_slabs_end(slabs, edges[2 * self->bands - 1]);
}

/* Narrows the two trapezoids at one boundary: the lower must end by *most, and the upper start from *least. */
static void limit_boundary(ek_index *least, ek_index *most, const cut *self, int boundary, bool use_rim) {
  const ek_host_schedule *const schedule = self->schedule;
  ek_index end = 0, first = INT64_MAX;
  for (int k = self->member->overlaps.first; k < self->member->overlaps.end; k++) {
    const ek_overlap *const overlap = &schedule->overlaps[k];
    if (use_rim && rim_can_follow(self, overlap)) continue;
    const ek_slabs *const slabs = &schedule->members[overlap->other].slabs;
    const ek_index *const seam = edges_of(schedule, overlap->other) + (ptrdiff_t)2 * boundary;
    first = ek_min_index(first, ek_overlap_first_from(overlap, ek_slabs_begin(slabs, seam[0])));
    end = ek_max_index(end, ek_overlap_end_below(overlap, ek_slabs_end(slabs, seam[1])));
  }
  *least = ek_slabs_reaching_below(&self->member->slabs, end), *most = ek_slabs_below(&self->member->slabs, first);
}

/* Sets where the rim's two pieces meet the outer trapezoids. With `use_rim`, it takes every slab that it can follow. */
static void cut_rim(ek_index *edges, const cut *self, bool use_rim) {
  const ek_slabs *const slabs = &self->member->slabs;
  ek_index low = 0, high = 0, unused = 0;
  limit_boundary(&low, &unused, self, 0, use_rim);
  limit_boundary(&unused, &high, self, self->bands, use_rim);
  for (int k = self->member->overlaps.first; use_rim && k < self->member->overlaps.end; k++) {
    const ek_overlap *const overlap = &self->schedule->overlaps[k];
    if (!rim_can_follow(self, overlap)) continue;
    if (overlap->y_first <= slabs->extent - 1 - overlap->y_last)
      low = ek_max_index(low, ek_slabs_reaching_below(slabs, overlap->y_last + 1));
    else
      high = ek_min_index(high, ek_slabs_below(slabs, overlap->y_first));
  }
  ek_index *const last = edges + (ptrdiff_t)2 * self->bands;
  edges[0] = 0, edges[1] = low, last[0] = high, last[1] = slabs->count;
}

static bool is_balanced(const ek_index *edges, const cut *self) {
  const ek_host_member *const member = self->member;
  const double fair = self->volume / member->volume * (double)member->slabs.count / self->bands;
  const double most_in_seam = fair * (self->bands - 1) / self->bands + 2;
  for (int piece = 1; piece < 2 * self->bands; piece++)
    if ((double)(edges[piece + 1] - edges[piece]) > (piece % 2 ? MOST_IMBALANCE * fair + 1 : most_in_seam))
      return false;
  const ek_index *const last = edges + (ptrdiff_t)2 * self->bands;
  return (double)(edges[1] + last[1] - last[0]) <= most_in_seam;
}

/* False if two seams would meet, since seams run at the same time. */
static bool cut_pieces(ek_index *edges, const cut *self, bool use_rim) {
  cut_rim(edges, self, use_rim);
  const ek_index high = edges[(ptrdiff_t)2 * self->bands];
  for (int boundary = 1; boundary < self->bands; boundary++) {
    ek_index *const seam = edges + (ptrdiff_t)2 * boundary;
    limit_boundary(&seam[1], &seam[0], self, boundary, use_rim);
    if (seam[1] <= seam[0])
      seam[0] = seam[1] = ek_clamp_index(ek_clamp_index(wanted_cut(self, boundary), seam[-1], high), seam[1], seam[0]);
  }
  for (int piece = 1; piece < 2 * self->bands; piece += 2)
    if (edges[piece] > edges[piece + 1]) return false;
  return true;
}

static bool cut_member(ek_host_planner *planner, const ek_host_group *group, int member, layout wanted) {
  const int bands = wanted.bands, count = 2 * bands + 2;
  if (planner->edge_count + count > planner->edge_room) {
    const int room = 2 * planner->edge_room + 8 * count;
    ek_index *const grown = realloc(planner->schedule.edges, (size_t)room * sizeof *grown);
    planner->failed |= !grown;
    if (!grown) return false;
    planner->schedule.edges = grown, planner->edge_room = room;
  }
  ek_index *const edges = planner->schedule.edges + planner->edge_count;
  const cut self = begin_cut(planner, group, member, wanted);
  const bool fits = cut_pieces(edges, &self, false) && (member == group->members.first || is_balanced(edges, &self));
  if (!fits && !(bands > 1 && cut_pieces(edges, &self, true) && is_balanced(edges, &self))) return false;
  planner->schedule.members[member].edges = planner->edge_count;
  planner->edge_count += count;
  return true;
}

bool ek_host_cut_member(ek_host_planner *planner, const ek_host_group *group, int member) {
  return cut_member(planner, group, member, (layout){.bands = group->bands});
}

/* An overlap is to blame if it alone would carry a cut half way across a band. */
int ek_host_blame(const ek_host_planner *planner, const ek_host_group *group, int member) {
  const cut self = begin_cut(planner, group, member, (layout){.bands = group->bands});
  const ek_slabs *const slabs = &self.member->slabs;
  ek_index worst = slabs->count / group->bands / 2;
  int culprit = -1;
  for (int k = self.member->overlaps.first; k < self.member->overlaps.end; k++) {
    const ek_overlap *const overlap = &self.schedule->overlaps[k];
    const ek_slabs *const others = &self.schedule->members[overlap->other].slabs;
    for (int boundary = 1; boundary < group->bands; boundary++) {
      const ek_index *const seam = edges_of(self.schedule, overlap->other) + (ptrdiff_t)2 * boundary;
      const ek_index x = ek_slabs_begin(others, (seam[0] + seam[1]) / 2), wanted = wanted_cut(&self, boundary);
      const ek_index reach = ek_max_index(wanted - ek_slabs_below(slabs, ek_overlap_first_from(overlap, x)),
                                          ek_slabs_reaching_below(slabs, ek_overlap_end_below(overlap, x)) - wanted);
      if (reach > worst) worst = reach, culprit = overlap->other;
    }
  }
  return culprit;
}

/* The part of the group's work that lies in the pieces from `first` to `last`, taking every second one. */
static double share_of(const ek_host_schedule *schedule, const ek_host_group *group, int first, int last) {
  double inside = 0, all = 0;
  for (int k = group->members.first; k < group->members.end; k++) {
    const ek_host_member *const member = &schedule->members[k];
    const ek_index *const edges = edges_of(schedule, k);
    ek_index slabs = 0;
    for (int piece = first; piece <= last; piece += 2) slabs += edges[piece + 1] - edges[piece];
    inside += member->volume * (double)slabs / (double)member->slabs.count, all += member->volume;
  }
  return inside / all;
}

static double share_of_rim(const ek_host_schedule *schedule, const ek_host_group *group) {
  return share_of(schedule, group, 0, 0) + share_of(schedule, group, 2 * group->bands, 2 * group->bands);
}

double ek_host_seam_share(const ek_host_schedule *schedule, const ek_host_group *group) {
  return share_of(schedule, group, 2, 2 * group->bands - 2) / (double)ek_max_index(group->bands - 1, 1);
}

/* If only a reduction has seams, they are just the chunks that straddle the others' cuts, and need not be there. */
static const ek_slabs *find_ruler(const ek_host_schedule *schedule, const ek_host_group *group, int bands) {
  const ek_slabs *ruler = NULL;
  for (int k = group->members.first; k < group->members.end; k++) {
    const ek_host_member *const member = &schedule->members[k];
    const ek_host_group alone = {.members = {k, k + 1}, .bands = group->bands};
    if (ek_host_seam_share(schedule, &alone) == 0) continue;
    if (!member->by_chunks) return NULL;
    ruler = &member->slabs;
  }
  const bool even =
      ruler && (double)(ek_divide_up(ruler->count, bands) * bands) <= MOST_ROUNDING * (double)ruler->count;
  return even ? ruler : NULL;
}

/* The group's edges are the last in the array, so the new ones can be moved down over the old. */
bool ek_host_cut_group(ek_host_planner *planner, ek_host_group *group, int bands) {
  ek_host_schedule *const schedule = &planner->schedule;
  const int first = group->members.first, base = schedule->members[first].edges, end = planner->edge_count;
  const double spread = ek_host_seam_share(schedule, group) - share_of_rim(schedule, group);
  const layout wanted = {bands, spread > 0 ? spread : 0, find_ruler(schedule, group, bands)};
  int member = first;
  while (member < group->members.end && cut_member(planner, group, member, wanted)) member++;

  const bool fits = member == group->members.end;
  if (fits) group->bands = bands;
  for (int k = end; fits && k < planner->edge_count; k++) schedule->edges[base + k - end] = schedule->edges[k];
  planner->edge_count = base;
  for (int k = first; k < group->members.end; k++)
    schedule->members[k].edges = planner->edge_count, planner->edge_count += 2 * group->bands + 2;
  group->seams = ek_host_seam_share(schedule, group) > 0, group->rim = share_of_rim(schedule, group) > 0;
  return fits;
}
