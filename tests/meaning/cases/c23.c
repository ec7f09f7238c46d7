/* FLAGS: -std=c23 */
/* What C23 adds. */
#include <einkorn/einkorn.h>

EK_KERNELS_BEGIN

enum colour : unsigned char { RED, GREEN = 200 };
constexpr int size = 1'000 / 250;
struct options {
  int a;
};
constexpr struct options settings = {3};
[[nodiscard]] static int pick([[maybe_unused]] int a, int) { return a; }
static int none() { return 4; }
#define SUM(a, ...) (a __VA_OPT__(+) __VA_ARGS__)
#ifdef EK_CHECK
#define W 1
#elifdef SUM
#define W 2
#endif
#define PROBE_COUNT 8
EK_FOR(probe, (i), ek_out(double, 1, got)) {
  auto t = i < 100;
  auto d = 1.5f;
  typeof(d) e = 2;
  typeof_unqual(size) m = 1;
  m++;
  int z[size] = {}, y[settings.a];
  int *p = nullptr;
  bool b = true;
  unsigned _BitInt(5) u = 30;
  _BitInt(12) s = -2047wb;
  u += (int)i;
  s -= (_BitInt(12))i;
  static_assert(sizeof(true) == 1);
  switch (i) {
  case 0:
    int q = 1;
    t += q;
    [[fallthrough]];
  default:
  }
  t += 2;
  const double all[] = {t + sizeof d + e + m,
                        sizeof(enum colour) + sizeof GREEN + sizeof z + sizeof y + z[1],
                        !p + b + sizeof(true),
                        u,
                        s,
                        pick(1, 2) + none() + SUM(1) + SUM(1, 2) + W,
                        u8'a' + 0b11,
                        (double)(u * u) + sizeof(u + u)};
  ek_at(got, i) = all[i];
}

EK_KERNELS_END
