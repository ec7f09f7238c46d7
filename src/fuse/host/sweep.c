/* The wavefront. At each step every member in turn advances by its share, but stops before the first slab that meets
 * one which an earlier member has yet to run. Strips advance by the same rule, one level further out. */
#include "fuse/host/sweep.h"

#include "backends/host/chunks.h"
#include "backends/host/host.h"

enum { CACHE_LINE = 64 };

/* In place of a coordinate: the member has nothing left that others could wait for. */
#define FINISHED INT64_MAX

typedef struct sweep {
  const ek_host_flush *flush;
  const ek_host_group *group;
  ek_host_tiling tiling;
  ek_running *now;
  int first_piece, last_piece;

  /* For each member. The last two are used only with several strips. */
  ek_index next[EK_WINDOW_LIMIT];     /* slab */
  ek_index frontier[EK_WINDOW_LIMIT]; /* the least coordinate that has yet to run */
  ek_index strip_begin[EK_WINDOW_LIMIT], strip_end[EK_WINDOW_LIMIT];
} sweep;

static ek_index edge(const sweep *self, const ek_host_member *member, int piece) {
  return self->flush->schedule.edges[member->edges + piece];
}

static void run_box(const sweep *self, int number, ek_index from, ek_index to) {
  const ek_host_member *const member = &self->flush->schedule.members[number];
  const ek_effects *const effects = member->effects;
  ek_task_ task;
  task.args = member->args, task.left = effects->left, task.unit = member->unit, task.grain = INT64_MAX;
  task.records = &task, task.record_size = 0; /* the loops add 0 to it, which C does not allow of NULL */
  task.lo[0] = effects->lo[0] + from, task.hi[0] = effects->lo[0] + to;
  for (int d = 1; d < effects->rank; d++) task.lo[d] = effects->lo[d], task.hi[d] = effects->hi[d];
  const int axis = member->strip_axis;
  if (self->tiling.strips > 1 && axis != EK_NO_AXIS) {
    task.lo[axis] = ek_max_index(task.lo[axis], effects->lo[axis] + self->strip_begin[number]);
    task.hi[axis] = ek_min_index(task.hi[axis], effects->lo[axis] + self->strip_end[number]);
    if (task.lo[axis] >= task.hi[axis]) return;
  }
  member->run(&task);
}

static void run_slabs(const sweep *self, int number, ek_index first, ek_index end) {
  if (first >= end) return;
  const ek_host_flush *const flush = self->flush;
  const ek_host_member *const member = &flush->schedule.members[number];
  self->now->job = member->job, self->now->report = &flush->reports[number - flush->first_member];
  if (member->by_chunks) {
    char *const partials = flush->partials + member->partials;
    ek_chunks_run(member->job, &member->partition, member->args, member->unit, partials, first, end);
    return;
  }
  const ek_index from = first * member->slabs.height,
                 to = ek_min_index(end * member->slabs.height, member->slabs.extent);
  if (member->job)
    run_box(self, number, from, to);
  else
    ek_host_move(&flush->commands[number], from, to);
}

/* The least coordinate that meets what the earlier members have left. */
static ek_index first_blocked(const sweep *self, ek_host_run overlaps, const ek_index *frontier) {
  const ek_overlap *const all = self->flush->schedule.overlaps;
  ek_index first = INT64_MAX;
  for (int k = overlaps.first; k < overlaps.end; k++)
    first = ek_min_index(first, ek_overlap_first_from(&all[k], frontier[all[k].other]));
  return first;
}

static ek_index share_of(ek_index count, double part) { return (ek_index)((double)count * part + 0.999); }

/* Advances until `part` of the whole group would be done, and returns whether any member has slabs left. */
static bool take_step(sweep *self, double part) {
  bool unfinished = false;
  for (int k = self->group->members.first; k < self->group->members.end; k++) {
    const ek_host_member *const member = &self->flush->schedule.members[k];
    const ek_index end = edge(self, member, self->last_piece + 1), next = self->next[k];
    ek_index stop = end;
    if (next < stop && member->paced)
      stop = ek_min_index(stop, edge(self, member, self->first_piece) + share_of(member->slabs.count, part));
    if (next < stop)
      stop = ek_min_index(stop, ek_slabs_below(&member->slabs, first_blocked(self, member->overlaps, self->frontier)));
    run_slabs(self, k, next, stop);
    self->next[k] = ek_max_index(next, stop);
    self->frontier[k] = self->next[k] < end ? ek_slabs_begin(&member->slabs, self->next[k]) : FINISHED;
    unfinished |= self->next[k] < end;
  }
  return unfinished;
}

/* The last step of a band takes all that is left, which needs no tests since the members run in order. */
static void run_wavefront(sweep *self, ek_host_claim_fn claim, void *context) {
  const ek_host_group *const group = self->group;
  const double steps = (double)self->tiling.steps, steps_per_band = steps / group->bands;
  double last_step = steps_per_band;
  for (ek_index step = 1;; step++) {
    if ((double)step >= last_step) {
      if (!claim || !claim(context, self->last_piece + 2)) break;
      self->last_piece += 2, last_step += steps_per_band;
    }
    if (!take_step(self, (double)step / steps) && !claim) return;
  }
  for (int k = group->members.first; k < group->members.end; k++)
    run_slabs(self, k, self->next[k], edge(self, &self->flush->schedule.members[k], self->last_piece + 1));
}

/* A member with nothing in this strip starts at its end. */
static void begin_strip(sweep *self, ek_index strip) {
  for (int k = self->group->members.first; k < self->group->members.end; k++) {
    const ek_host_member *const member = &self->flush->schedule.members[k];
    const int axis = member->strip_axis;
    const ek_index extent = axis == EK_NO_AXIS ? 1 : member->effects->hi[axis] - member->effects->lo[axis];
    const ek_index begin = strip ? self->strip_end[k] : 0;
    ek_index end = extent;
    if (member->paced) end = ek_divide_up(extent * (strip + 1), self->tiling.strips);
    end = ek_clamp_index(first_blocked(self, member->strip_overlaps, self->strip_end), begin, end);
    self->strip_begin[k] = begin, self->strip_end[k] = end;
    self->next[k] = edge(self, member, self->first_piece + (begin == end));
  }
}

static void prefetch(const void *data, size_t size) {
  for (size_t at = 0; at < size; at += CACHE_LINE) __builtin_prefetch((const char *)data + at);
}

/* The launching thread has just written the arguments, so they are fetched together rather than one miss at a time. */
static void begin_sweep(sweep *self, const ek_host_flush *flush, const ek_host_group *group, int piece) {
  self->flush = flush, self->group = group, self->tiling = group->tilings[flush->tiling];
  self->now = &ek_now_running, self->first_piece = self->last_piece = piece;
  for (int k = group->members.first; k < group->members.end; k++) {
    const ek_host_member *const member = &flush->schedule.members[k];
    self->next[k] = edge(self, member, piece);
    if (piece % 2 == 0 || self->next[k] == edge(self, member, piece + 1)) continue;
    prefetch(member->args, member->args_size);
    if (member->by_chunks) prefetch(member->job, sizeof *member->job);
  }
}

int ek_host_sweep(const ek_host_flush *flush, const ek_host_group *group, int piece, ek_host_claim_fn claim,
                  void *context) {
  sweep self;
  begin_sweep(&self, flush, group, piece);
  if (self.tiling.strips == 1) run_wavefront(&self, claim, context);
  for (ek_index strip = 0; self.tiling.strips > 1 && strip < self.tiling.strips; strip++) {
    begin_strip(&self, strip);
    run_wavefront(&self, NULL, NULL);
  }
  return self.last_piece;
}

void ek_host_sweep_rim(const ek_host_flush *flush, const ek_host_group *group) {
  sweep self;
  begin_sweep(&self, flush, group, 0);
  self.tiling.strips = 1;
  for (int k = group->members.first; k < group->members.end; k++) {
    const ek_host_member *const member = &flush->schedule.members[k];
    run_slabs(&self, k, 0, edge(&self, member, 1));
    run_slabs(&self, k, edge(&self, member, 2 * group->bands), member->slabs.count);
  }
}
