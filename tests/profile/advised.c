/* Kernels that deserve advice and kernels that do not, for test_advice.py. Each argument names one case to run. */
#include <einkorn/einkorn.h>
#include <string.h>

EK_KERNELS_BEGIN
enum { LEVELS = 60, LIVE = 40 };

EK_FOR(sweep, (i), ek_out(double, 2, out), ek_in(double, 2, in)) {
  double beam = 1;
  for (int k = 0; k < in.extent[1]; k++) {
    beam *= 1 - ek_at(in, i, k);
    ek_at(out, i, k) = beam;
  }
}

EK_FOR(columns, (i), ek_inout(double, 2, a)) {
  for (int k = 1; k < a.extent[0]; k++) ek_at(a, k, i) += ek_at(a, k - 1, i);
}

EK_FOR(listed, (i), ek_inout(double, 1, x), ek_in(double, 2, list)) {
  const int count = 3 + (int)ek_at(x, i);
  for (int k = 0; k < count; k++) ek_at(x, i) += ek_at(list, i, k);
}

EK_FOR(records, (i), ek_out(double, 1, x), ek_in(double, 2, a)) { ek_at(x, i) = ek_at(a, i, 0) + ek_at(a, i, 2); }
EK_FOR(copy, (i), ek_out(double, 1, to), ek_in(double, 1, from)) { ek_at(to, i) = ek_at(from, i); }
EK_FOR(add, (i, j), ek_inout(double, 2, to), ek_in(double, 2, from)) { ek_at(to, i, j) += ek_at(from, i, j); }
EK_FOR(flat, (int i, int j), ek_out(double, 1, x), ek_value(int, n)) { ek_at(x, i + j * n) = 1; }
EK_FOR(narrow, (j, i), ek_out(double, 1, x), ek_value(int, n)) { ek_at(x, (int)i + (int)j * n) = 1; }
EK_FOR(face, (i, j), ek_inout(double, 3, a)) { ek_at(a, i, j, 0) = ek_at(a, i, j, 1); }
EK_FOR(deposit, (i), ek_scatter(double, 1, x)) { ek_scatter_add(x, 1, 3 * i); }

EK_FOR(runs, (i), ek_out(double, 1, x)) {
  for (int k = 0; k < LEVELS; k++) ek_at(x, LEVELS * i + k) = 1;
}

EK_FOR(product, (i, j), ek_out(double, 2, c), ek_in(double, 2, a)) {
  double sum = 0;
  for (int k = 0; k < a.extent[1]; k++) sum += ek_at(a, i, k) * ek_at(a, k, j);
  ek_at(c, i, j) = sum;
}

EK_FOR(guarded, (i), ek_inout(double, 2, a)) {
  for (int k = 0; k < a.extent[1] && i == 0; k++) ek_at(a, i, k) = 0;
}

EK_TEAM_FOR(team_rows, team, ek_inout(double, 2, a)) {
  EK_THREAD_FOR(team, k, 0, a.extent[1]) ek_at(a, team.league_rank, k) += 1;
}

EK_FOR(lengthy, (i), ek_inout(double, 1, x), ek_value(int, steps)) {
  for (int k = 0; k < steps; k++) ek_at(x, i) = ek_at(x, i) * 0.5 + 1;
}

EK_FOR(crowded, (i), ek_inout(double, 2, a)) {
  double live[LIVE];
  _Pragma("GCC unroll 40") for (int k = 0; k < LIVE; k++) live[k] = ek_at(a, k, i);
  for (int round = 0; round < a.extent[0]; round++) {
    _Pragma("GCC unroll 40") for (int k = 0; k < LIVE; k++) live[k] += live[(k + 7) % LIVE] * live[(k + 13) % LIVE];
  }
  _Pragma("GCC unroll 40") for (int k = 0; k < LIVE; k++) ek_at(a, k, i) = live[k];
}

/* Its array is on the stack, which is no spill. */
EK_FOR(stacked, (i), ek_inout(double, 1, x)) {
  double table[200];
  for (int k = 0; k < 200; k++) table[k] = k * ek_at(x, i);
  ek_at(x, i) = table[(int)ek_at(x, i) % 200];
}
EK_KERNELS_END

/* Enough to fill any GPU, where that does not take a CPU too long; and otherwise enough to be judged. */
static ek_index items;

typedef ek_view(double, 1) line;
typedef ek_view(double, 2) grid;
static ek_exec *exec;

static line new_line(const char *label, ek_index length) {
  line made;
  ek_alloc(&made, label, exec, length);
  return made;
}

static grid new_grid(const char *label, ek_layout layout, ek_index rows, ek_index columns) {
  grid made;
  ek_alloc_with(&made, label, EK_OPTIONS(.exec = exec, .layout = layout), rows, columns);
  return made;
}

static void sweep_in(ek_layout layout, int times) {
  const grid opacity = new_grid("opacity", layout, items, LEVELS);
  grid intensity;
  ek_alloc_like(&intensity, "intensity", exec, opacity);
  while (times--) sweep(ek_range(exec, 0, items), intensity, opacity);
}

static void right_sweep(void) { sweep_in(EK_RIGHT, 3); }
static void native_sweep(void) { sweep_in(EK_NATIVE, 1); }

static void host_sweep(void) {
  exec = ek_host_exec();
  sweep_in(EK_RIGHT, 1);
}

static void right_columns(void) { columns(ek_range(exec, 0, items), new_grid("a", EK_RIGHT, LEVELS, items)); }
static void left_columns(void) { columns(ek_range(exec, 0, items), new_grid("two\nlines", EK_LEFT, LEVELS, items)); }
static void lists(void) {
  listed(ek_range(exec, 0, items), new_line("x", items), new_grid("list", EK_RIGHT, items, 20));
}

static void records_of(ek_index width) {
  records(ek_range(exec, 0, items), new_line("x", items), new_grid("records", EK_RIGHT, items, width));
}
static void wide_records(void) { records_of(16); }
static void triples(void) { records_of(3); }

static void gaps(void) {
  const grid whole = new_grid("whole", EK_RIGHT, items, 16);
  line column;
  ek_slice(&column, whole, EK_ALL, EK_INDEX(1));
  copy(ek_range(exec, 0, items), new_line("to", items), column);
}

static void wrapped(void) {
  const grid owner = new_grid("owner", EK_RIGHT, items, 16);
  grid borrowed;
  ek_wrap(&borrowed, owner.data, EK_DEFAULT_SPACE, EK_RIGHT, items, 16);
  records(ek_range(exec, 0, items), new_line("x", items), borrowed);
}

static void add_in(ek_layout to, ek_layout from, ek_layout order) {
  add(ek_with(ek_range2(exec, 0, 400, 0, 300), .order = order), new_grid("to", to, 400, 300),
      new_grid("from", from, 400, 300));
}
static void both_left(void) { add_in(EK_LEFT, EK_LEFT, 0); }
static void mixed(void) { add_in(EK_RIGHT, EK_LEFT, 0); }
static void misordered(void) { add_in(EK_RIGHT, EK_RIGHT, EK_LEFT); }
static void native_order(void) { add_in(EK_NATIVE, EK_NATIVE, EK_NATIVE); }
static void flattened(void) { flat(ek_range2(exec, 0, 300, 0, 400), new_line("x", 120000), 300); }
static void int_indices(void) {
  flat(ek_with(ek_range2(exec, 0, 300, 0, 400), .order = EK_LEFT), new_line("x", 120000), 300);
}
static void narrowed(void) { narrow(ek_range2(exec, 0, 400, 0, 300), new_line("x", 120000), 300); }
static void long_runs(void) { runs(ek_range(exec, 0, items), new_line("x", LEVELS * items)); }

static void matrices(void) {
  product(ek_range2(exec, 0, 300, 0, 300), new_grid("c", EK_RIGHT, 300, 300), new_grid("a", EK_RIGHT, 300, 300));
}

static void faces(void) {
  ek_view(double, 3) cube;
  ek_alloc(&cube, "cube", exec, 80, 80, 80);
  face(ek_range2(exec, 0, 80, 0, 80), cube);
}

static void teams_in(ek_layout layout) {
  team_rows(ek_teams(exec, 600, EK_AUTO, EK_AUTO), new_grid("a", layout, 600, 64));
}
static void right_teams(void) { teams_in(EK_RIGHT); }
static void left_teams(void) { teams_in(EK_LEFT); }

static void one_long_item(void) { lengthy(ek_range(exec, 0, 1), new_line("x", 1), 1 << 23); }
static void sparse_scatter(void) { deposit(ek_range(exec, 0, 4096), new_line("sparse", 1 << 22)); }

static void crowd(int min_blocks) {
  crowded(ek_with(ek_range(exec, 0, items), .min_blocks = min_blocks), new_grid("a", EK_RIGHT, LIVE, items));
}
static void spilling(void) { crowd(8); }
static void roomy(void) { crowd(1); }
static void on_the_stack(void) { stacked(ek_with(ek_range(exec, 0, items), .min_blocks = 8), new_line("x", items)); }

static void library(void) {
  const grid right = new_grid("right", EK_RIGHT, items, LEVELS), left = new_grid("left", EK_LEFT, items, LEVELS);
  line column;
  ek_slice(&column, right, EK_ALL, EK_INDEX(1));
  ek_copy(left, right);
  ek_copy(new_line("packed", items), column);
  ek_fill(column, 2);
}

static void launch_briefly(int times) {
  const line to = new_line("to", 100), from = new_line("from", 100);
  while (times--) copy(ek_range(exec, 0, 100), to, from);
}
static void brief(void) { launch_briefly(200); }

static void brief_graph(void) {
  const line to = new_line("to", 100), from = new_line("from", 100);
  ek_graph *graph = NULL;
  ek_graph_begin(exec);
  copy(ek_range(exec, 0, 100), to, from);
  ek_graph_end(&graph, exec);
  for (int k = 0; k < 200; k++) ek_graph_launch(graph);
  ek_graph_destroy(graph);
}

static void one_row(void) { guarded(ek_range(exec, 0, items), new_grid("a", EK_NATIVE, items, LEVELS)); }

#define CASE(name) \
  { #name, name }

int main(int argc, char **argv) {
  static const struct {
    const char *name;
    void (*run)(void);
  } cases[] = {CASE(right_sweep), CASE(native_sweep), CASE(host_sweep),    CASE(right_columns),  CASE(left_columns),
               CASE(lists),       CASE(wide_records), CASE(triples),       CASE(gaps),           CASE(wrapped),
               CASE(both_left),   CASE(mixed),        CASE(misordered),    CASE(native_order),   CASE(flattened),
               CASE(int_indices), CASE(narrowed),     CASE(long_runs),     CASE(matrices),       CASE(faces),
               CASE(right_teams), CASE(left_teams),   CASE(one_long_item), CASE(sparse_scatter), CASE(spilling),
               CASE(roomy),       CASE(on_the_stack), CASE(library),       CASE(brief),          CASE(brief_graph),
               CASE(one_row)};
  ek_init(&argc, argv);
  exec = ek_default_exec();
  items = !ek_exec_is_device(exec) || !strncmp(ek_exec_name(exec), "sim", 3) ? 4096 : 1 << 17;
  ek_scope_begin();
  int found = 0;
  for (int word = 1; word < argc; word++)
    for (size_t k = 0; k < sizeof cases / sizeof *cases; k++)
      if (!strcmp(argv[word], cases[k].name)) cases[k].run(), found++;
  ek_scope_end();
  return ek_finalize() || found != argc - 1;
}
