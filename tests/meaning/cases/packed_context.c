/* FLAGS: -funsigned-char */
/* A struct whose initialiser points into itself, with packed bit-fields, a union and a global. */
#include <einkorn/einkorn.h>

#define PROBE_COUNT 12

EK_KERNELS_BEGIN

EK_GLOBAL(int, offset)

#pragma pack(push, 1)
struct packed {
  char tag;
  unsigned wide : 31;
  signed narrow : 5;
  long after;
};
#pragma pack(pop)

struct context {
  const struct packed first;
  struct packed second;
  union {
    short half;
    unsigned char bytes[2];
  } both;
  volatile int counts[3], *cursor;
};

EK_FOR(probe, (i), ek_out(double, 1, got)) {
  struct context c = {{(char)200, 7, -3, 1L << 40}, .both = {(short)(i * 300)}, .cursor = &c.counts[i % 3]};
  c.second = c.first;
  c.second.narrow -= (int)i;
  *c.cursor += c.second.wide - 9 < 0;
  ek_at(got, i) =
      (double)(c.second.tag + c.second.narrow * 1000 + c.second.after + c.both.bytes[1] + c.counts[1] + offset);
}

EK_KERNELS_END
