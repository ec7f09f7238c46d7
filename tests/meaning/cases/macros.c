/* The preprocessor's corners. */
#include <einkorn/einkorn.h>

EK_KERNELS_BEGIN

#define TEXT(...) #__VA_ARGS__
#define EXPANDED(...) TEXT(__VA_ARGS__)
#define GLUE(a, b) a##b
#define GLUED(a, b) GLUE(a, b)
#define FIRST(x, ...) first(x, ##__VA_ARGS__, 0, 0)
#define LENGTH 4
#define first(a, b, ...) ((a) + 10 * (b))
#define TIMES(x) x *LATER
#define LATER(x) TIMES(x)

static int self(int x) { return x + 1; }
#define self(x) self(self(x) * 2)

#pragma push_macro("LENGTH")
#undef LENGTH
#define LENGTH 9
static const int inner_length = LENGTH;
#pragma pop_macro("LENGTH")

#if LENGTH * 2 == 8 && first(1, 2, 3) == 21 && -1 > 0U && 'a' == 97 && (1 || 1 / 0)
#define DECIDED 1
#else
#define DECIDED 0
#endif

/* No kernel uses what these guard, so they need no import. */
#ifdef HAVE_MPI
#include <mpi.h>
static int ranks(MPI_Comm comm) { return comm; }
#endif
#ifndef UNUSED_DEFAULT
#define UNUSED_DEFAULT 3
#endif

static int hash(const char *text) { return *text ? *text + 31 * hash(text + 1) % 10007 : 0; }

#define PROBE_COUNT 6
EK_FOR(probe, (i), ek_out(double, 1, got)) {
  const int GLUED(unique, __COUNTER__) __attribute__((unused)) = 0, LATER = 5;
  const double all[PROBE_COUNT] = {hash(EXPANDED(LENGTH + "a\n" 'b', GLUE(1, e3))),
                                   FIRST(3) + FIRST(3, 4),
                                   self(self(1)),
                                   inner_length + 10 * LENGTH + 100 * DECIDED,
                                   TIMES(2)(3),
                                   __LINE__ + GLUE(, 7) + GLUE(0x, 1F)};
  ek_at(got, i) = all[i];
}

EK_KERNELS_END
