/* Function pointers, recursion, variadic functions, and arrays whose lengths are parameters. */
#include <einkorn/einkorn.h>
#include <math.h>
#include <stdarg.h>

EK_KERNELS_BEGIN

typedef struct {
  double x[3];
} vector;

static double twice(double x) { return 2 * x; }
static double (*const table[])(double) = {twice, fabs, floor};
static double apply(double f(double), double x) { return (*f)(x); }

static int is_odd(int n);
static int is_even(int n) { return n ? is_odd(n - 1) : 1; }
static int is_odd(int n) { return n ? is_even(n - 1) : 0; }
static int fibonacci(int n) { return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2); }

static vector ramp(double from) { return (vector){{from, from + 1, from + 2}}; }

static double mixed(const char *kinds, ...) {
  va_list list;
  double total = 0;
  va_start(list, kinds);
  for (; *kinds; kinds++)
    total = 2 * total + (*kinds == 'i'   ? va_arg(list, int)
                         : *kinds == 'd' ? va_arg(list, double)
                                         : va_arg(list, vector).x[1]);
  va_end(list);
  return total;
}

static double trace(int n, int m, double a[n][m]) {
  double total = sizeof a[0];
  double(*row)[m] = a;
  for (int k = 0; k < n; k++, row++) total += (*row)[k] + (double)(row - a);
  return total;
}

static double on_the_stack(int n) {
  double total = 0;
  for (int round = 1; round <= 3; round++) {
    double square[n][n + round];
    for (int j = 0; j < n; j++)
      for (int k = 0; k < n + round; k++) square[j][k] = j * 10 + k + round;
    total += trace(n, n + round, square) + sizeof square;
  }
  return total;
}

#define PROBE_COUNT 18
EK_FOR(probe, (i), ek_out(double, 1, got)) {
  const int n = (int)i % 3;
  double grid[2][3] = {{1, 2, 3}, {4, 5, n}};
  switch (i / 3) {
  case 0: ek_at(got, i) = apply(table[n], -2.5); break;
  case 1: ek_at(got, i) = is_even(7 + n) + 10 * fibonacci(8 + n); break;
  case 2: ek_at(got, i) = mixed("idvi", (char)n, 0.5F, ramp(n), -3); break;
  case 3: ek_at(got, i) = trace(2, 3, grid) + ramp(4).x[n]; break;
  case 4: ek_at(got, i) = on_the_stack(n + 2); break;
  default: ek_at(got, i) = __func__[0] + n;
  }
}

EK_KERNELS_END
