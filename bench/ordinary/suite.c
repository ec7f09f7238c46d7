/* The ordinary suite's rows, and the course of one: fill, time, fill again, launch once more, check. So the launch that
 * is checked is the one that was timed, after any tuning. */
#include "command.h"
#include "reference.h"

#include <math.h>

enum { MAX_ITEMS = 4000000 }; /* keeps every array within an `int` */
enum { COPIED = 1 << 24 };

typedef struct kernel {
  const char *name;
  reference_describer *describe;
  int cpu_n, gpu_n, m;
  bool held_aside;
} kernel;

#define TUNED(name, cpu_n, gpu_n, m) {#name, describe_##name, cpu_n, gpu_n, m, false},
#define HELD_ASIDE(name, cpu_n, gpu_n, m) {#name, describe_##name, cpu_n, gpu_n, m, true},
static const kernel kernels[] = {ORDINARY_KERNELS(TUNED) ORDINARY_HELD_ASIDE(HELD_ASIDE)};
static const kernel copy = {"copy", describe_copy, COPIED, COPIED, 0, false};

/* The rows are the raw copy, the kernels, and row_sweep again in the layout that the profile advises. */
enum { KERNELS = sizeof kernels / sizeof *kernels, COPY_ROW = 0, ADVISED_ROW = KERNELS + 1, ROWS };

static const kernel *kernel_of(int row) {
  if (row == COPY_ROW) return &copy;
  if (row != ADVISED_ROW) return &kernels[row - 1];
  const kernel *sweep = kernels;
  while (sweep->describe != describe_row_sweep) sweep++;
  return sweep;
}

typedef struct trial {
  reference_problem reference; /* first, so that a side's pointer to the problem leads here */
  const ordinary_side *side;
  bench_timer *timer;
  int attached;
  enum { FRESH, TIMING, LAST_LAUNCH } stage;
  bench_outcome outcome;
} trial;

void ordinary_attach(ordinary_problem *problem, void *data, bool first_fastest) {
  trial *t = (trial *)problem;
  reference_array *a = &t->reference.arrays[t->attached++];
  a->data = data;
  a->array.first_fastest = first_fastest;
}

static void fill(trial *t, bool inputs_too) {
  for (int i = 0; i < t->reference.array_count; i++) {
    const reference_array *a = &t->reference.arrays[i];
    if (inputs_too || a->access != ACCESS_in) t->side->fill(a->data, a->array);
  }
  t->reference.problem.total = NAN;
}

bool ordinary_repeat(ordinary_problem *problem) {
  trial *t = (trial *)problem;
  if (t->stage == LAST_LAUNCH) {
    if (t->side->fence) t->side->fence();
    reference_check(&t->reference, t->side, t->outcome.error, sizeof t->outcome.error);
    return false;
  }
  if (t->stage == FRESH) {
    fill(t, true);
    t->stage = TIMING;
  }
  if (!bench_repeat(t->timer)) {
    fill(t, false);
    t->stage = LAST_LAUNCH;
  }
  return true;
}

static bench_listing list(const void *context, int row) {
  const ordinary_side *side = context;
  if (row == COPY_ROW) return (bench_listing){.name = side->gpu ? "device_copy" : "host_copy"};
  if (row == ADVISED_ROW)
    return (bench_listing){.name = "row_sweep_advised", .obstacle = side->gpu ? NULL : "runs only on a GPU"};
  return (bench_listing){.name = kernel_of(row)->name, .extra = kernel_of(row)->held_aside};
}

/* At the kernel's own size, or with an odd n that gives a little over `items` items. */
static void describe(reference_problem *p, const kernel *k, bool gpu, int64_t items) {
  p->problem.m = k->m;
  p->problem.n = items ? 5 : gpu ? k->gpu_n : k->cpu_n;
  for (k->describe(p); reference_items(p) < items; k->describe(p)) p->problem.n = (p->problem.n * 33 / 32 + 2) | 1;
}

static bench_outcome run(const void *context, int row, int64_t size, bench_timer *timer) {
  const ordinary_side *side = context;
  const kernel *k = kernel_of(row);
  trial t = {.side = side, .timer = timer};
  describe(&t.reference, k, side->gpu, size);
  if (row == ADVISED_ROW) t.reference.problem.layout = NATIVE;

  t.outcome.size = reference_items(&t.reference);
  for (int i = 0; i < t.reference.array_count; i++) {
    const reference_array *a = &t.reference.arrays[i];
    const int64_t passes = a->access == ACCESS_in || a->access == ACCESS_out ? 1 : 2;
    t.outcome.bytes += passes * ordinary_size(&a->array) * (int64_t)reference_element_size(&a->array);
  }
  (row == COPY_ROW ? side->copy : side->kernels[k - kernels])(&t.reference.problem);
  return t.outcome;
}

int ordinary_main(const ordinary_side *side, int argc, char **argv) {
  const bench_suite suite = {side, side->fence, ROWS, MAX_ITEMS, list, run};
  return bench_command(&suite, argc, argv);
}
