/* Loops that all items share, with statements of every kind between and inside them. A further test runs it with its
 * items interleaved. */
#include <einkorn/einkorn.h>

EK_KERNELS_BEGIN

typedef struct pair {
  unsigned low : 5;
  int high;
} pair;

static void stir(unsigned *state, int by) { *state = *state * 1664525U + (unsigned)by; }

#define PROBE_COUNT 12
EK_FOR(probe, (int i), ek_out(double, 1, got)) {
  const int length = (int)got.extent[0] - 3, own = i;
  unsigned state = (unsigned)i, table[4] = {1, 2};
  pair p = {.low = (unsigned)i};
  i += 5;
  for (int j = 0; j < length; j += 2) {
    unsigned fresh[2] = {state};
    for (int k = j; k >= 0; k--) {
      if ((state >> 9) % 3 == 0) {
        stir(&state, k);
        continue;
      }
      if (state >> 12 & 1)
        p.low += 7;
      else
        table[k % 4] ^= state;
      stir(&state, p.high++);
    }
    for (int k = 0; k < i % 4; k++)
      if (fresh[1]++ == 1) break;
    {
      for (int k = 0; k <= 2; k++) fresh[1] += ({ stir(&state, (int)fresh[0]), state % 5; });
    }
    stir(&state, (int)fresh[1]);
  }
  switch (state >> 12 & 3) {
  case 0: p.low += 3; break;
  default: table[1] ^= state;
  }
  ek_at(got, own) = state ^ table[0] ^ table[1] * 3 ^ table[2] * 5 ^ table[3] * 7 ^ p.low;
}

EK_KERNELS_END
