/* FLAGS: -funsigned-char -fshort-enums -fshort-wchar */
/* The host compiler's options decide the device's types too. */
#include <einkorn/einkorn.h>
#include <limits.h>

EK_KERNELS_BEGIN

typedef enum { RED, GREEN = 300 } colour;

#define PROBE_COUNT 4
EK_FOR(probe, (i), ek_out(double, 1, got)) {
  const char c = (char)(200 + i);
  const double all[PROBE_COUNT] = {c, sizeof(colour), CHAR_MIN + "\xF0"[0] + '\xF1', sizeof L"ab"};
  ek_at(got, i) = all[i];
}

EK_KERNELS_END
