/* Designators in any order and at any depth, elided braces, compound literals, and constants made from constants. */
#include <einkorn/einkorn.h>

EK_KERNELS_BEGIN

typedef struct {
  int a, b;
} pair;
typedef struct {
  pair p[2];
  union {
    int whole;
    struct {
      short low, high;
    };
  };
  char name[6];
} thing;

static const double pi = 3.14159;
static const double two_pi = 2 * pi;
static const int sparse[] = {[5] = 50, 60, [1] = 10, [8 ... 10] = 7};
static const thing things[] = {
    {1, 2, 3, 4, 5, "first"}, [2].p[1].b = 9, [2].high = 2, [1] = {.name = {"ab"}, .p = {[1].a = 6, 7}}};
static const char *const names[] = {"zero", "one"
                                            "two"};
static const pair *const chosen = &things[1].p[1];
static const int *const tail = sparse + 5;
enum { LENGTH = 3 };

static int sum(const int *values, int count) {
  int total = 0;
  while (count--) total = 3 * total + values[count];
  return total;
}

static pair swapped(pair p) { return (pair){.b = p.a, .a = p.b}; }

static int fresh_each_time(int n) {
  int total = 0;
  for (int k = 0; k < n; k++) {
    int counts[LENGTH] = {[1] = k};
    pair *p = &(pair){k};
    counts[2] += ++p->b;
    total += sum(counts, LENGTH) + p->a;
  }
  return total;
}

#define PROBE_COUNT 9
EK_FOR(probe, (i), ek_out(double, 1, got)) {
  const int n = (int)i, size = 2;
  const int *literal = (int[]){n, 2, [3] = 4};
  const thing local = {.low = (short)n, 3, .p[0] = swapped((pair){1, n}), .name = "xyz"};
  const thing *t = &things[n % 3];
  int sized[size];
  sized[1] = n;
  const double all[PROBE_COUNT] = {two_pi * (n + 1),
                                   sum(sparse, sizeof sparse / sizeof *sparse),
                                   t->p[1].b + t->whole,
                                   t->p[1].a + t->whole + t->name[4],
                                   names[n & 1][3] + names[1][n % 5] + chosen->b + tail[n % 5 - 3],
                                   sum(literal, 4),
                                   local.whole + 10 * local.p[0].a + local.p[1].b + local.name[n % 4] + local.name[5],
                                   fresh_each_time(n),
                                   sized[1] + sizeof sized};
  ek_at(got, i) = all[i];
}

EK_KERNELS_END
