/* Jumps over declarations, case ranges, statement expressions that hold loops and jumps, and names that C++ reserves.
 */
#include <einkorn/einkorn.h>

EK_KERNELS_BEGIN

#define OR_RETURN(x)             \
  __extension__({                \
    const int checked = (x);     \
    if (checked < 0) return -99; \
    checked;                     \
  })
#define DIGITS(x)                                   \
  __extension__({                                   \
    int count = 0;                                  \
    for (int rest = (x); rest; rest /= 10) count++; \
    count;                                          \
  })

static int classify(int class) {
  int new = 0;
  switch (class) {
  case -1000000 ... - 1: return 1;
  case 0: new = 5; break;
  case 3 ... 5:;
    int this = class * 2;
    new = this;
    __attribute__((fallthrough));
  case 1000 ... 2000000000: new = class > 9 ? 7 : new + 1; break;
  default: return 4;
  }
  return new;
}

static int jumping(int n) {
  int total = 0;
  if (n & 1) goto inside;
  for (; total < 20; total++) {
    const int step = 3;
    total += step;
  inside:
    total += 2;
  }
  return total;
}

static int in_conditions(int n) {
  int total = 0, calls = 0;
  for (int k = 1; DIGITS(k) < 4; k *= DIGITS(k * 7) + 1) {
    if (k == 2) continue;
    total += k > n && DIGITS(calls++ + 95) == 3 ? DIGITS(k) : -1;
    total += __extension__({
      if (k > 400) break;
      k;
    });
  }
  do total++;
  while (DIGITS(total) < 4 || DIGITS(++calls) < 2);
  return total * 100 + calls + OR_RETURN(8 - n);
}

static int duff(int count) {
  int total = 0, rounds = (count + 2) / 3;
  switch (count % 3) {
  case 0: do { total += 100; /* fall through */
    case 2: total += 10;     /* fall through */
    case 1: total += 1;
    } while (--rounds > 0);
  }
  return total;
}

#define PROBE_COUNT 24
EK_FOR(probe, (i), ek_out(double, 1, got)) {
  static const int classes[] = {-7, 0, 4, 1500, 2, 2000000001};
  const int n = (int)i % 6, template = n * 2, zero = 0;
  ek_at(got, i) = i < 6    ? classify(classes[n])
                  : i < 12 ? jumping(n) + (template ?: 55) + (zero ?: n)
                  : i < 18 ? in_conditions(template)
                           : duff(n + 1);
}

EK_KERNELS_END
