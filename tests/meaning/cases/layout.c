/* Packing and alignment, however they are asked for. */
#include <einkorn/einkorn.h>
#include <stddef.h>
#include <string.h>

#pragma pack(push, 1)
EK_KERNELS_BEGIN
typedef struct {
  char tag;
  double value;
} packed_outside;
EK_KERNELS_END
#pragma pack(pop)

EK_KERNELS_BEGIN

struct trailing {
  char kind;
  int id;
  short pair[2];
} __attribute__((packed));

#pragma pack(push, 2)
struct by_two {
  char a;
  long b : 50;
  int c : 20;
  double d;
};
#pragma pack(pop)

struct aligned {
  char a;
  _Alignas(32) float b;
} __attribute__((aligned(64)));

struct flexible {
  char count;
  double values[];
};

struct with_long_double {
  char a;
  long double unused;
  int b;
};

typedef int loose __attribute__((aligned(1)));

static const struct by_two table[] = {{1, -5, 300, 0.25}, {.d = 8, .b = 1L << 40}};

static double through_flexible(int n) {
  union {
    struct flexible head;
    double room[4];
  } buffer = {.room = {0, 1.5, 2.5, 3.5}};
  const struct flexible *f = &buffer.head;
  return f->values[n % 3] + sizeof *f;
}

static double misaligned(int n) {
  struct trailing t[2] = {{'x', 7, {1, 2}}, {'y', n, {3, 4}}};
  unsigned char bytes[2 * sizeof t[0]];
  t[1].id *= 1000;
  t[n & 1].pair[n & 1] += 40;
  memcpy(bytes, t, sizeof t);
  return *(const loose *)(bytes + sizeof t[0] + 1) + t[n & 1].pair[n & 1];
}

#define PROBE_COUNT 8
EK_FOR(probe, (i), ek_out(double, 1, got)) {
  const int n = (int)i;
  const struct with_long_double w = {.b = n};
  struct by_two copy = table[n & 1];
  copy.b -= n;
  const double all[PROBE_COUNT] = {sizeof(packed_outside) + 100 * offsetof(packed_outside, value),
                                   sizeof(struct trailing) + 100 * sizeof(struct by_two),
                                   sizeof(struct aligned) + 100 * offsetof(struct aligned, b),
                                   through_flexible(n),
                                   misaligned(n),
                                   (double)copy.b + copy.c + copy.d,
                                   (double)copy.b + copy.a,
                                   w.b + sizeof w};
  ek_at(got, i) = all[i];
}

EK_KERNELS_END
