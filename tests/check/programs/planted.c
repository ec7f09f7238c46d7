/* Right programs of seeded sizes, in which the wrong form plants one bug in one seeded place. Each prints the element
 * that the report must name. */
#include "program.h"

EK_KERNELS_BEGIN

#define HISTOGRAM(T)                                                                                   \
  EK_FOR(histogram_##T, (i), ek_inout(T, 1, bins), ek_value(int, stride), ek_value(ek_index, plain)) { \
    T *const bin = &ek_at(bins, i * stride % bins.extent[0]);                                          \
    if (i == plain)                                                                                    \
      *bin = (T)(*bin + 1);                                                                            \
    else                                                                                               \
      ek_atomic_inc(bin);                                                                              \
  }
HISTOGRAM(uint8_t)
HISTOGRAM(int16_t)
HISTOGRAM(float)
HISTOGRAM(int64_t)

/* Each round, the threads pass their values one place along. One team leaves out one barrier. */
EK_TEAM_FOR(rotate, team, ek_inout(int, 2, rows), ek_scratch(int, 1, ring), ek_value(int, rounds),
            ek_value(ek_index, careless), ek_value(int, dropped)) {
  const ek_index r = team.league_rank, n = rows.extent[1];
  for (int round = 0; round < rounds; round++) {
    EK_THREAD_FOR(team, j, 0, n) ek_at(ring, j) = ek_at(rows, r, j);
    if (r != careless || dropped != 2 * round) ek_barrier(team);
    EK_THREAD_FOR(team, j, 0, n) ek_at(rows, r, j) = ek_at(ring, (j + 1) % n) + 1;
    if (r != careless || dropped != 2 * round + 1) ek_barrier(team);
  }
}

EK_FOR(advance, (i), ek_inout(double, 1, u)) { ek_at(u, i) += 1; }

/* One item's subscript is off by one, in one dimension. */
EK_FOR(relax, (i, j), ek_out(float, 2, next), ek_value(ek_index, odd_i), ek_value(ek_index, odd_j), ek_value(int, by_i),
       ek_value(int, by_j)) {
  const bool odd = i == odd_i && j == odd_j;
  ek_at(next, i + odd * by_i, j + odd * by_j) = 1;
}

/* A lock around a plain update, from which one item drops its acquire or its release. */
EK_FOR(add_locked, (i), ek_inout(int, 1, lock), ek_inout(double, 1, sum), ek_value(ek_index, no_acquire),
       ek_value(ek_index, no_release)) {
  for (bool done = false; !done;) {
    if (ek_atomic_cas(&ek_at(lock, 0), 0, 1) != 0) continue;
    if (i != no_acquire) ek_memory_fence();
    ek_at(sum, 0) += 1;
    if (i != no_release) ek_memory_fence();
    ek_atomic_store(&ek_at(lock, 0), 0);
    done = true;
  }
}

EK_KERNELS_END

#define RUN_HISTOGRAM(T)                                                                                  \
  EK_BLOCK_(ek_view(T, 1) bins; T first = 0; ek_alloc(&bins, "bins", exec, count);                        \
            histogram_##T(upto(count * each), bins, stride, wrong ? plain : -1); ek_get(&first, bins, 0); \
            first == (T)each;)

MISTAKE(planted_atomic, "data race in kernel 'histogram_\\w+' on view .bins.") {
  const int count = 2 * draw(1, 300) + 1, each = draw(2, 30), stride = 1 << draw(0, 4), plain = draw(0, count * each);
  printf("at (%d)\n", plain * stride % count);
  switch (draw(0, 4)) {
  case 0: return RUN_HISTOGRAM(uint8_t);
  case 1: return RUN_HISTOGRAM(int16_t);
  case 2: return RUN_HISTOGRAM(float);
  default: return RUN_HISTOGRAM(int64_t);
  }
}

MISTAKE(planted_barrier, "data race in kernel 'rotate' on scratch .ring.") {
  const int teams = draw(1, 40), length = draw(2, 200), rounds = draw(1, 5), careless = draw(0, teams);
  const int dropped = draw(0, 2 * rounds - 1), threads = draw(0, 2) ? EK_AUTO : draw(2, 70);
  printf("of team %d \n", careless);
  ek_view(int, 2) rows;
  ek_alloc(&rows, "rows", exec, teams, length);
  rotate(ek_teams(exec, teams, threads, 1), rows, ek_shape(length), rounds, wrong ? careless : -1, dropped);
  int last = 0;
  ek_get(&last, rows, teams - 1, length - 1);
  return last == rounds;
}

/* Each step is on the host or on one of three queues, and waits for the one before. */
MISTAKE(planted_fence, "missing (fence in host code|ek_wait_for in kernel 'advance') on view .u.") {
  enum { HOST = 3 };
  ek_exec *queues[HOST] = {exec};
  for (int k = 1; k < HOST; k++) ek_exec_create(&queues[k], ek_exec_name(exec));
  const int length = draw(1, 3000), steps = draw(2, 12), dropped = draw(1, steps), watched = draw(0, length);
  printf("at (%d)\n", watched);
  const doubles u = ramp("u", draw(0, 2) ? EK_SHARED : EK_PINNED, length);
  for (int step = 0, before = HOST; step < steps; step++) {
    const int now = step + 1 == dropped ? (before + draw(1, 3)) % HOST : (before + draw(1, 4)) % (HOST + 1);
    if (before != HOST && before != now && !(wrong && step == dropped))
      now == HOST ? ek_fence(queues[before]) : ek_wait_for(queues[now], queues[before]);
    if (now == HOST)
      ek_at(u, watched) += 1;
    else
      advance(step == dropped ? ek_range(queues[now], watched, watched + 1) : ek_range(queues[now], 0, length), u);
    before = now;
  }
  for (int k = 1; k < HOST; k++) ek_exec_destroy(queues[k]);
  return element_of(u, watched) == watched + steps;
}

MISTAKE(planted_index, "(data race|out of bounds) in kernel 'relax' on view .next.") {
  const int rows = draw(1, 12), columns = draw(1, 12), begin = draw(-3, 4);
  const int i = begin + draw(0, rows), j = draw(0, columns), by = 2 * draw(0, 2) - 1, along_i = draw(0, 2);
  printf("at (%d, %d)\n", i + along_i * by, j + !along_i * by);
  ek_view(float, 2) next;
  ek_alloc_with(&next, "next", EK_OPTIONS(.layout = draw(0, 2) ? EK_LEFT : EK_RIGHT, .begin = {begin}), rows, columns);
  relax(ek_range2(exec, begin, begin + rows, 0, columns), next, i, j, wrong * along_i * by, wrong * !along_i * by);
  float written = 0;
  ek_get(&written, next, i, j);
  return written == 1;
}

/* sim runs the items in sixteen runs, and the careless one is neither first nor last in its own. */
MISTAKE(planted_memory_fence, "data race in kernel 'add_locked' on view .sum.") {
  const int run = draw(3, 30), count = 16 * run, careless = wrong ? run * draw(0, 16) + 1 : -1, acquires = draw(0, 2);
  printf("at (0)\n");
  ints lock;
  ek_alloc(&lock, "lock", exec, 1);
  const doubles sum = ramp("sum", EK_DEVICE, 1);
  add_locked(upto(count), lock, sum, acquires ? careless : -1, acquires ? -1 : careless);
  return sum_of(sum) == count;
}
