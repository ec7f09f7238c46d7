/* Kernels that touch parts of their views, for test_bytes.py, which says what each touches. Each is launched once. */
#include <einkorn/einkorn.h>

// clang-format off
EK_KERNELS_BEGIN
#define GRIDS ek_in(double, 2, a), ek_out(double, 2, b)
#define LINES ek_in(double, 1, x), ek_out(float, 1, y)

static inline double twice(ek_const_view(double, 1) x, ek_index i) { return ek_at(x, 2 * i) + ek_at(x, 2 * i + 3); }

EK_FOR(halo, (i), ek_inout(double, 2, b)) { ek_at(b, i, 0) = ek_at(b, i, 1), ek_at(b, i, b.extent[1] - 1) = ek_at(b, i, b.extent[1] - 2); }
EK_FOR(stencil, (i, j), GRIDS) { ek_at(b, i, j) = ek_at(a, i - 1, j) + ek_at(a, i + 1, j) + ek_at(a, i, j - 1) + ek_at(a, i, j + 1); }
EK_FOR(flat, (int j, int i), LINES, ek_value(int, n)) { const int c = i + j * n; ek_at(y, c) = (float)(ek_at(x, c - n) + ek_at(x, c + 1)); }
EK_FOR(sliced, (i), LINES) { ek_at(y, i) = (float)ek_at(x, i); }
EK_FOR(helped, (i), LINES) { ek_at(y, 999 - i) = (float)twice(x, i); }
EK_FOR(window, (i), LINES, ek_value(int, r)) { double sum = 0; for (ek_index k = i - r; k <= i + r; k++) sum += ek_at(x, k); ek_at(y, i) = (float)sum; }
EK_FOR(stepping, (i), GRIDS) { for (int k = 20; k > 2; k -= 4) ek_at(b, i, k) = ek_at(a, i, k) + ek_at(a, i, 4); }
EK_FOR(never, (i), GRIDS, ek_value(int, r)) { for (int k = 0; k < r; k++) ek_at(b, i, k) = ek_at(a, i, k); }
EK_FOR(product, (i, j), GRIDS) { double sum = 0; for (int k = 0; k < 7; k++) sum += ek_at(a, i, k) * ek_at(a, k, j); ek_at(b, i, j) = sum; }
EK_FOR(deposit, (i), ek_in(double, 1, x), ek_scatter(float, 1, y)) { ek_scatter_add(y, (float)ek_at(x, 0), i + 1); }
EK_TEAM_FOR(rows, team, GRIDS) { EK_THREAD_FOR(team, j, 3, 9) ek_at(b, team.league_rank, j) = ek_at(a, team.league_rank + 1, 2 * j); }
EK_TEAM_FOR(blocks, team, GRIDS) {
  EK_THREAD_FOR(team, i, 4 * team.league_rank, 4 * team.league_rank + 4) {
    double sum = 0;
    EK_VECTOR_REDUCE(team, j, 0, 11, sum, sum) sum += ek_at(a, i, j);
    EK_SINGLE_THREAD(team) ek_at(b, i, 0) = sum;
  }
}

/* These are rough. */
EK_FOR(gather, (i), LINES) { ek_at(y, i) = (float)ek_at(x, (ek_index)ek_at(x, i)); }
EK_FOR(guarded, (i, j), GRIDS) { if (i == 0) ek_at(b, i, j) = ek_at(a, i, j); }
EK_FOR(leaving, (i), LINES) { if (ek_at(x, i) == 0) return; ek_at(y, i) = 1; }
EK_FOR(searching, (i), GRIDS) { for (int k = 0; k < 30; k++) if (ek_at(a, i, k) == 0) break; ek_at(b, i, 0) = 0; }
EK_FOR(triangle, (i), GRIDS) { for (ek_index k = 0; k <= i; k++) ek_at(b, i, k) = ek_at(a, i, 0); }
EK_FOR(moved, (i), GRIDS) { ek_const_view(double, 1) row; ek_slice(&row, a, EK_INDEX(i), EK_ALL); ek_at(b, i, 0) = ek_at(row, 0); }
EK_FOR(pointed, (i), ek_pointer(float, p), ek_in(double, 1, x)) { p[i] = (float)ek_at(x, i); }
EK_TEAM_FOR(renamed, team, GRIDS) { ek_team other = team; other.league_rank = 0; EK_SINGLE(team) if (!team.league_rank) ek_at(b, 0, 0) = ek_at(a, other.league_rank, 0); }
EK_KERNELS_END
// clang-format on

int main(void) {
  enum { ROWS = 40, COLUMNS = 30, LENGTH = 1000 };
  ek_init(NULL, NULL);
  ek_exec *const exec = ek_default_exec();
  ek_view(double, 2) a, b, left;
  ek_view(double, 1) x, column;
  ek_view(float, 1) y;
  ek_alloc(&a, "a", exec, ROWS, COLUMNS), ek_alloc(&b, "b", exec, ROWS, COLUMNS);
  ek_alloc_with(&left, "left", EK_OPTIONS(.layout = EK_LEFT, .begin = {-1, -1}), ROWS, COLUMNS);
  ek_alloc(&x, "x", exec, LENGTH), ek_alloc(&y, "y", exec, LENGTH);
  ek_slice(&column, a, EK_ALL, EK_INDEX(3));

  halo(ek_range(exec, 1, ROWS - 1), b);
  stencil(ek_range2(exec, 1, ROWS - 1, 1, COLUMNS - 1), a, b);
  stencil(ek_range2(exec, 0, 5, 0, 9), left, b);
  stencil(ek_with(ek_range2(exec, 1, 6, 1, 10), .order = EK_LEFT), a, b);
  flat(ek_range2(exec, 1, 9, 1, 19), x, y, 20);
  flat(ek_range2(exec, 1, 9, 1, 19), x, y, 10);
  sliced(ek_range(exec, 5, 25), column, y);
  sliced(ek_range(exec, 5, 5), column, y);
  helped(ek_range(exec, 0, 100), x, y);
  window(ek_range(exec, 10, 60), x, y, 3);
  stepping(ek_range(exec, 0, 10), a, b);
  never(ek_range(exec, 0, 10), a, b, 0);
  product(ek_range2(exec, 0, 10, 5, 20), a, b);
  deposit(ek_range(exec, 0, 50), x, y);
  rows(ek_teams(exec, 12, EK_AUTO, EK_AUTO), a, b);
  blocks(ek_teams(exec, 5, EK_AUTO, EK_AUTO), a, b);

  gather(ek_range(exec, 0, 50), x, y);
  guarded(ek_range2(exec, 0, 10, 0, 20), a, b);
  leaving(ek_range(exec, 0, 50), x, y);
  searching(ek_range(exec, 0, 10), a, b);
  triangle(ek_range(exec, 0, 10), a, b);
  moved(ek_range(exec, 0, 10), a, b);
  pointed(ek_range(exec, 0, 50), y.data, x);
  renamed(ek_teams(exec, 5, EK_AUTO, EK_AUTO), a, b);
  ek_release(a, b, left, x, y);
  return (int)ek_finalize();
}
