/* FLAGS: -std=gnu17 */
/* Rarely written C, one function for each corner. */
#include <einkorn/einkorn.h>
#include <stddef.h>
#include <string.h>

EK_KERNELS_BEGIN

struct empty {};
typedef struct node {
  const struct node *next;
  int value;
} node;
static const node last = {0, 3}, middle = {&last, 2}, first = {.next = &middle, 1};
typedef int row[3];
typedef int (*operation)(int);
typedef struct {
  operation apply;
  const int weight;
} step;
enum big { HUGE_ONE = 0x100000000, SMALL_ONE = 1 };
enum wrapped { TOP = 0xFFFFFFFF };

// clang-format off
static int old_style(a, b) char a; float b; { return a + (int)(b * 2); }
// clang-format on
static int unprototyped();
static int negate(int x) { return -x; }
static operation choose(int n) { return n ? negate : 0; }
static row *second_row(row *rows) { return rows + 1; }
static int first_of(const int a[static const 1]) { return *a; }
static void nothing(void) { return (void)0; }
static int no_return(int n) {
  if (n > 1000) return 1;
}
static int unprototyped(int n) { return n + 1; }

static double shadows(int n) {
  typedef double node;
  enum { first = 7 };
  struct node {
    char c[5];
  };
  const node row = 0.5;
  {
    const int node = 2, size = sizeof(struct node);
    return node * row + first + size + n;
  }
}

static double pointers(int n) {
  int a[2][3] = {1, 2, 3, 4, 5, 6}, *p = *a, (*whole)[2][3] = &a;
  void *bytes = a;
  const char *text = "abc";
  bytes += sizeof(int);
  return n[a[0]] + 10 * (*second_row(a))[2] + 100 * *(int *)bytes + (double)(&a[1][1] - p) + (**whole)[1] +
         (p < &a[1][0]) + (text && !!p) + 2 ["xyz"] + first_of(a[1]) + (int)(size_t)(char *)(long)n;
}

static double assignments(int n) {
  signed char c = 100;
  unsigned short u = 65535;
  _Bool b = 1;
  int i = 7, chain;
  float f = 1;
  volatile int v = 1;
  volatile struct { int x, y; } pair = {1, 2}, other;
  c += 100, u++, b--, b--, i *= 1.5, i /= 2U, f += 1e-9, v <<= n, v++;
  other = pair;
  chain = c = 300;
  return c + u + b + i + (f == 1) + v + other.y + chain + (u -= 1) + sizeof(u++) + u;
}

static double unions(int n) {
  union word {
    float real;
    unsigned bits;
    unsigned char bytes[4];
  } w = {1.5F + (float)n}, cast = (union word)2U;
  return w.bits % 1000 + w.bytes[3] + cast.bytes[0];
}

static double lists(int n) {
  const step steps[] = {{negate, 2}, {choose(1), 3}};
  step copy = steps[n & 1];
  struct empty none[2], one = {};
  int total = (int)sizeof none + (int)sizeof one;
  for (const node *at = &first; at; at = at->next) total = 10 * total + at->value;
  nothing(), no_return(n);
  return total + copy.apply(copy.weight) + (choose(0) == NULL) + (**negate)(n) + old_style(3, 1.5) + unprototyped(n);
}

static double conditions(int n) {
  const char *const text = n ? "one" : NULL;
  const void *const either = n ? (void *)0 : (const int *)&n;
  node picked = n > 1 ? first : last;
  n ? nothing() : (void)n;
  return (text ? text[0] : 0) + !either + picked.value + sizeof(n ? 1 : 1.0F) + (n ? -1 : 1U) % 10 + (0.5 && 2) +
         (n, 3) + -!n + ~n;
}

static double constants(int n) {
  return sizeof HUGE_ONE + sizeof SMALL_ONE + sizeof(enum big) + (TOP > 0) + sizeof 2147483648 + sizeof 0x80000000 +
             (-0x80000000 > 0) + (-2147483647 - 1) / 1000 + 0b101 + '\e' + 1e3F / 8 + offsetof(step, weight) +
             (size_t) &
         ((node *)0)->value + _Alignof(long double) + __builtin_types_compatible_p(enum wrapped, unsigned) + n;
}

static double local_labels(int n) {
#define FIND(value)                       \
  ({                                      \
    __label__ found;                      \
    int at = 0;                           \
    for (; at < 5; at++)                  \
      if (at * at >= (value)) goto found; \
    at = -1;                              \
  found:                                  \
    at;                                   \
  })
  // clang-format off
  int digraphs<:2:> = <%FIND(n + 3), FIND(100)%>;
  // clang-format on
  return digraphs[0] * 10 + digraphs[1];
}

static double texts(int n) {
  char padded[8] = "ab", exact[2] = "cd", rows[][4] = {"ef", {'g'}, "hij"};
  const unsigned short wide[] = u"\u20AC"
                                "z";
  static const char tricky[] = "\0\1"
                               "2\x7F?\"\\";
  return padded[n + 2] + exact[1] + sizeof rows + rows[n][0] + wide[0] + tricky[n + 1] + sizeof tricky +
         !memcmp(rows[0], "ef\0", 4);
}

static double (*const corners[])(int) = {shadows,    pointers,  assignments,  unions, lists,
                                         conditions, constants, local_labels, texts};

#define PROBE_COUNT 27
EK_FOR(probe, (i), ek_out(double, 1, got)) { ek_at(got, i) = corners[i / 3]((int)i % 3); }

EK_KERNELS_END
