/* The types that C gives to enums, truth values, characters and bit-fields, where C++ gives others. */
#include <einkorn/einkorn.h>

EK_KERNELS_BEGIN

typedef enum { NORTH, EAST, SOUTH, WEST } heading;
typedef enum { COLD = -1, WARM } feeling;
enum __attribute__((packed)) small { LITTLE = 200 };
typedef struct {
  enum { SOLID, FLUID } kind;
  struct inner {
    short a;
  } in;
} cell;
struct bits {
  unsigned low : 3;
  int middle : 5;
  unsigned long wide : 40;
  _Bool flag : 1;
};

static double of_bits(int i) {
  struct bits b = {.low = 7, .middle = -3, .wide = 0xFFFFFFFFFF};
  b.low += (unsigned)i;
  const int before = b.middle++;
  b.flag = i & 2;
  /* GCC adds in 40 bits here, and Clang in 64. */
  return (double)(b.wide + 1) + (b.low - 8 < 0) + 10 * before + 100 * (b.middle = 17) + 1000 * b.flag;
}

#define PROBE_COUNT 12
EK_FOR(probe, (i), ek_out(double, 1, got)) {
  const int n = (int)i;
  heading h = n - n;
  feeling f = WARM;
  __auto_type truth = n < 100;
  _Bool on = 0;
  void *anything = &h;
  heading *same = anything;
  const cell c = {FLUID, {3}};
  const struct inner nested = c.in;
  truth += 2;
  on++, on++;
  const double all[PROBE_COUNT] = {(h - 1) % 4,
                                   (f - 1) % 4,
                                   sizeof(n < 1) + 10 * sizeof 'a' + 100 * sizeof(!n) + 1000 * sizeof(NORTH),
                                   truth,
                                   on + sizeof(on + on),
                                   sizeof(enum small) + sizeof(n ? (char)1 : (char)2),
                                   ++*same,
                                   c.kind + nested.a,
                                   of_bits(n),
                                   of_bits(n + 1),
                                   _Generic(n ? 1U : 1L, long : 1, default : 2) +
                                       _Generic("a", char * : 10, default : 20),
                                   '\377' + 'ab' + L'\xFF' + sizeof u"\U0001F600" + sizeof "\u00E9"};
  ek_at(got, i) = all[i];
}

EK_KERNELS_END
