/* 128-bit integers and complex numbers, with values that no rounding touches. */
#include <einkorn/einkorn.h>

EK_KERNELS_BEGIN

__extension__ typedef unsigned __int128 huge;
__extension__ static const double _Complex unit = 1.0i, offset = 2 - 3 * 1.0i;

static double parts(double _Complex z) { return __real__ z + 1000 * __imag__ z; }

#define PROBE_COUNT 10
EK_FOR(probe, (i), ek_out(double, 1, got)) {
  const huge product = (huge)(0xFFFFFFFFFFFFFFF0 + (unsigned long)i) * 0xFEDCBA9876543210;
  double _Complex z = (double)i + unit;
  float _Complex small = z;
  z *= offset;
  small /= 2;
  __imag__ small += 1;
  const double all[PROBE_COUNT] = {(double)(unsigned)(product >> 90),
                                   (double)(product % 1000003),
                                   (double)(-(__int128)(product >> 70) / 7),
                                   parts(z),
                                   parts(z / (2 * unit)),
                                   parts(small - z),
                                   parts(-z + 1) + (int)z,
                                   (z == offset) + 2 * !z + 4 * (z != 0) + sizeof small,
                                   parts(z++) + 0x1.8p1 + 017 + (double)2.5L,
                                   (unsigned char)(i * 37) / (signed char)-3 + (-7 >> 1) + (-1 < 1U) + (-1L < 1U)};
  ek_at(got, i) = all[i];
}

EK_KERNELS_END
