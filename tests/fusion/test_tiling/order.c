/* Planning a model, and checking its schedule cell by cell, with none of the planner's arithmetic. */
#include "model.h"

#include "fuse/host/sweep.h"

#include <stdlib.h>
#include <string.h>

/* When an item ran, and in which sweep: that of the pieces from `first` to `last`, or the rim's if those are 0. */
typedef struct sweep {
  int group, bands, first, last;
} sweep;

typedef struct item {
  int launch;
  long time;
  const sweep *sweep;
} item;

/* A visit to a cell, in a list of all those to the same one. */
typedef struct visit {
  const item *item;
  bool writes;
  const struct visit *earlier;
} visit;

static struct {
  ek_device device;
  ek_exec exec;
  ek_window window;
  ek_plan plan;
  ek_job jobs[MOST_LAUNCHES];
  ek_effects *effects[MOST_LAUNCHES];
  ek_host_schedule *schedule;

  const model *model;
  item *items[MOST_LAUNCHES];
  long clock;
  const sweep *sweep;
} now;

static ek_index items_of(const launch *l) {
  ek_index count = 1;
  for (int d = 0; d < l->rank; d++) count *= l->extent[d];
  return count;
}

static ek_index cells_of(const model *m) {
  ek_index count = 1;
  for (int d = 0; d < m->rank; d++) count *= m->extent[d] + 2 * (ek_index)MARGIN;
  return count;
}

static ek_index cell_of(const model *m, const cell_access *access, int array, const ek_index *index) {
  ek_index cell = array;
  for (int d = 0; d < m->rank; d++) {
    const subscript at = access->at[d];
    cell = cell * (m->extent[d] + 2 * (ek_index)MARGIN) + MARGIN + at.offset + at.factor * index[at.loop];
  }
  return cell;
}

static void run(const ek_task_ *task) {
  const launch *const l = task->args;
  const int number = (int)(l - now.model->launches);
  ek_index lo[3] = {0}, hi[3] = {1, 1, 1}, extent[3] = {1, 1, 1};
  for (int d = 0; d < l->rank; d++) {
    lo[d] = task->lo[d], hi[d] = task->hi[d], extent[d] = l->extent[d];
    assert_true(0 <= lo[d] && lo[d] < hi[d] && hi[d] <= extent[d]);
  }
  now.clock++;
  for (ek_index k = lo[0]; k < hi[0]; k++)
    for (ek_index j = lo[1]; j < hi[1]; j++)
      for (ek_index i = lo[2]; i < hi[2]; i++) {
        item *const own = &now.items[number][(k * extent[1] + j) * extent[2] + i];
        if (own->sweep) fail_msg("an item of launch %d runs twice", number);
        *own = (item){number, now.clock, now.sweep};
      }
}

static void records(ek_record_action_ action, const void *args, void *to, const void *from, ek_index count,
                    size_t size) {
  (void)action, (void)args, (void)from;
  memset(to, 0, (size_t)count * size);
}

static ek_touch touch_of(const model *m, const launch *l, const cell_access *access) {
  const int array = access->array % ARRAYS;
  const ek_index first = cell_of(m, access, array, (ek_index[3]){0});
  ek_touch touch = {.first = 8 * first, .size = 8, .axes = l->rank, .access = access->writes ? EK_WRITE : EK_READ};
  for (int d = 0; d < l->rank; d++) {
    touch.step[d] = 8 * (cell_of(m, access, array, (ek_index[3]){d == 0, d == 1, d == 2}) - first);
    touch.count[d] = l->extent[d];
  }
  if (access->array == ARRAYS) touch.step[touch.axes] = 8 * cells_of(m), touch.count[touch.axes++] = ARRAYS;
  touch.low = touch.first, touch.high = touch.first + touch.size;
  for (int d = 0; d < touch.axes; d++)
    *(touch.step[d] < 0 ? &touch.low : &touch.high) += touch.step[d] * (touch.count[d] - 1);
  return touch;
}

static bool are_same(const ek_effects *a, const ek_effects *b) {
  bool same = a->rank == b->rank && a->touch_count == b->touch_count;
  for (int k = 0; same && k < a->touch_count; k++) {
    const ek_touch *const x = &a->touches[k], *const y = &b->touches[k];
    same = x->first == y->first && x->access == y->access && !memcmp(x->step, y->step, sizeof x->step) &&
           !memcmp(x->count, y->count, sizeof x->count);
  }
  return same;
}

static void hold(const model *m, int number) {
  const launch *const l = &m->launches[number];
  ek_job *const job = &now.jobs[number];
  *job = (ek_job){.plan = &now.plan, .args = (void *)l, .rank = l->rank, .count = items_of(l)};
  job->record_size = l->reduces ? sizeof(double) : 0;
  ek_effects *const effects = now.effects[number] = calloc(1, sizeof *effects + MOST_ACCESSES * sizeof(ek_touch));
  assert_non_null(effects);
  effects->plan = &now.plan, effects->rank = l->rank, effects->count = job->count;
  for (int d = 0; d < l->rank; d++) effects->hi[d] = job->hi[d] = l->extent[d];
  for (int k = 0; k < l->access_count; k++) effects->touches[effects->touch_count++] = touch_of(m, l, &l->accesses[k]);
  int same = 0; /* as in the catalogue, a launch that repeats has the same effects */
  while (m->launches[same].reduces != l->reduces || !are_same(now.effects[same], effects)) same++;
  now.window.commands[number] = (ek_command){.job = job};
  now.window.effects[now.window.count++] = now.effects[same];
}

const ek_host_schedule *plan_model(const model *m, bool eager) {
  static const ek_kernel_ kernel = {.pattern = EK_FLAT_, .run = run, .records = records};
  while (now.window.count) free(now.effects[--now.window.count]);
  free(now.schedule);
  now.schedule = NULL;
  if (!m) return NULL;
  now.device.concurrency = m->threads, now.exec.device = &now.device, now.window.exec = &now.exec;
  now.plan.kernel = &kernel, now.plan.item_ticks = 100;
  for (int k = 0; k < m->count; k++) hold(m, k);
  now.schedule = ek_host_plan(&now.window, eager);
  assert_non_null(now.schedule);
  for (int k = 0; k < m->count; k++) now.schedule->members[k].args = now.jobs[k].args;
  return now.schedule;
}

static bool goes_on(void *rng, int piece) { return piece < 2 * now.sweep->bands && ek_test_between(rng, 0, 3) == 0; }

/* Returns the end of the sweeps that it has used. */
static sweep *run_group(sweep *sweeps, const ek_host_flush *flush, int number, ek_test_rng *rng) {
  const ek_host_group *const group = &flush->schedule.groups[number];
  sweep *end = sweeps;
  for (int piece = 1; piece < 2 * group->bands; piece = end++->last + 2) {
    *end = (sweep){number, group->bands, piece, piece}, now.sweep = end;
    end->last = ek_host_sweep(flush, group, piece, goes_on, rng);
  }
  for (const sweep *lower = sweeps, *const last = end - 1; lower <= last; lower++) {
    const int piece = lower == last ? 0 : lower->last + 1;
    *end = (sweep){number, group->bands, piece, piece}, now.sweep = end++;
    if (piece && group->seams) ek_host_sweep(flush, group, piece, NULL, NULL);
    if (!piece && group->rim) ek_host_sweep_rim(flush, group);
  }
  return end;
}

/* Whether the workers make sure of it. */
static bool runs_before(const item *a, const item *b) {
  const sweep *const x = a->sweep, *const y = b->sweep;
  if (x == y || x->group != y->group) return a->time < b->time;
  if (x->first % 2 == 0 || y->first % 2 == 1) return false;
  return y->first ? x->last == y->first - 1 || x->first == y->first + 1 : x->first == 1 || x->last == 2 * x->bands - 1;
}

/* A write must follow all visits since the last write by an earlier launch, and a read must follow that write. */
static void check_visit(const visit *own, uint64_t seed) {
  int writer = -1;
  for (const visit *other = own->earlier; other && other->item->launch >= writer; other = other->earlier) {
    if (other->item->launch == own->item->launch || !(own->writes || other->writes)) continue;
    if (!runs_before(other->item, own->item))
      fail_msg("seed %d: launch %d does not wait for %d", (int)seed, own->item->launch, other->item->launch);
    if (other->writes) writer = other->item->launch;
  }
}

static void check_launch(const visit **cells, visit **free_visit, int number, uint64_t seed) {
  const model *const m = now.model;
  const launch *const l = &m->launches[number];
  for (ek_index k = 0; k < items_of(l); k++) {
    if (!now.items[number][k].sweep) fail_msg("seed %d: an item of launch %d never runs", (int)seed, number);
    ek_index index[3] = {0}, rest = k;
    for (int d = l->rank - 1; d >= 0; d--) index[d] = rest % l->extent[d], rest /= l->extent[d];
    for (const cell_access *access = l->accesses; access < l->accesses + l->access_count; access++)
      for (int array = 0; array < ARRAYS; array++) {
        if (access->array != array && access->array != ARRAYS) continue;
        const visit **const cell = &cells[cell_of(m, access, array, index)];
        **free_visit = (visit){&now.items[number][k], access->writes, *cell};
        check_visit(*cell = (*free_visit)++, seed);
      }
  }
}

void check_order(const model *m, int tiling, uint64_t seed) {
  static sweep sweeps[MOST_LAUNCHES * 128];
  static ek_report reports[MOST_LAUNCHES];
  static double partials[MOST_LAUNCHES * 1024];
  const ek_host_flush flush = {*now.schedule, now.window.commands, tiling, (char *)partials, reports, 0};
  size_t all_items = 0;
  now.model = m;
  for (int k = 0; k < m->count; k++) {
    assert_non_null(now.items[k] = calloc((size_t)items_of(&m->launches[k]), sizeof(item)));
    all_items += (size_t)items_of(&m->launches[k]);
  }
  const ek_running outer = ek_now_running;
  ek_test_rng rng = {seed};
  sweep *next = sweeps;
  for (int k = 0; k < now.schedule->forks[now.schedule->fork_count - 1].groups.end; k++)
    next = run_group(next, &flush, k, &rng);
  ek_now_running = outer;

  const visit **const cells = calloc((size_t)((ARRAYS + 1) * cells_of(m)), sizeof(const visit *));
  visit *const visits = malloc((all_items + 1) * (MOST_ACCESSES + ARRAYS) * sizeof *visits), *free_visit = visits;
  assert_true(cells && visits);
  for (int k = 0; k < m->count; k++) check_launch(cells, &free_visit, k, seed);
  for (int k = 0; k < m->count; k++) free(now.items[k]);
  free(visits);
  free((void *)cells);
}
