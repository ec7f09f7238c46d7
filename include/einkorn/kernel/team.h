/* Inside a team kernel: ranks and sizes, and loops that divide work among the team's threads and each thread's vector
 * lanes.
 *
 * Every lane of every thread runs the kernel's body. No loop implies a barrier between threads. A reduction, a scan, a
 * barrier or a broadcast must be reached by everyone who takes part in it. */
#ifndef EK_KERNEL_TEAM_H
#define EK_KERNEL_TEAM_H

#include <einkorn/kernel/accumulator.h>
#include <einkorn/kernel/team_types.h>

EK_INLINE_ int ek_level_rank_(ek_team team, ek_level_ level) {
  if (level == EK_EVERYONE_) return team.team_rank * team.vector_size + team.vector_rank;
  return level == EK_THREADS_ ? team.team_rank : team.vector_rank;
}

EK_INLINE_ int ek_level_size_(ek_team team, ek_level_ level) {
  return (level == EK_LANES_ ? 1 : team.team_size) * (level == EK_THREADS_ ? 1 : team.vector_size);
}

/* Each side supplies EK_MEET_, EK_SHARE_, EK_COMBINE_, EK_PREFIX_ and the loop hints. */
#if EK_ON_DEVICE
#ifdef __cplusplus
#include <device/collectives.cuh>
#endif
#define EK_HINT_INDEPENDENT_(...)
#define EK_HINT_REDUCTION_(op, x)
#define EK_COPY_(to, from) (void)::ek_assign_(to, from)

#define EK_MEET_(team, level) (void)::ek_meet_<(level)>()
#define EK_SHARE_(team, level, pointer) (void)::ek_share_<(level)>(*(pointer))
#define EK_COMBINE_(team, level, x, init, join) \
  (void)::ek_combine_<(level)>(x, EK_AS_FUNCTIONS_(EK_TYPEOF_(x), init, join))
#define EK_PREFIX_(team, level, x, carry, init, join) \
  (void)::ek_prefix_<(level)>(x, carry, EK_AS_FUNCTIONS_(EK_TYPEOF_(x), init, join))
#define EK_AS_FUNCTIONS_(T, init, join) \
  [](T *ek_to_) { init(ek_to_); }, [](T *ek_to_, const T *ek_from_) { join(ek_to_, ek_from_); }
#else
#include <einkorn/host/collectives.h>
#endif

/* Waits for the whole team, whose earlier writes are then visible to all of it. */
#define ek_barrier(team) EK_MEET_(team, EK_EVERYONE_)

/* Gives everyone the first thread's *x, or each lane its thread's first lane's. */
#define ek_broadcast(team, x) EK_SHARE_(team, EK_EVERYONE_, x)
#define ek_thread_broadcast(team, x) EK_SHARE_(team, EK_LANES_, x)

/* The statement that follows runs once for the team, or once for each thread. */
#define EK_SINGLE(team) EK_WITH_NAME_(EK_ONLY_FIRST_, team, EK_EVERYONE_, (void)0)
#define EK_SINGLE_THREAD(team) EK_WITH_NAME_(EK_ONLY_FIRST_, team, EK_LANES_, EK_MEET_(team, EK_LANES_))

/* The statement that follows runs once for each i from lo up to hi. */
#define EK_THREAD_FOR(team, i, lo, hi) \
  EK_SHARED_LOOP_(team, EK_THREAD_LOOP_, i, lo, hi, (void)0, (void)0, EK_NOTHING_, ~)
#define EK_VECTOR_FOR(team, i, lo, hi) \
  EK_SHARED_LOOP_(team, EK_LANE_LOOP_, i, lo, hi, (void)0, EK_MEET_(team, EK_LANES_), EK_HINT_INDEPENDENT_, ~)
#define EK_SPREAD_FOR(team, i, lo, hi) \
  EK_SHARED_LOOP_(team, EK_SPREAD_LOOP_, i, lo, hi, (void)0, EK_MEET_(team, EK_LANES_), EK_HINT_INDEPENDENT_, ~)

/* The statement adds item i to the variable `x`, which afterwards holds the result for everyone; its old value is lost.
 * `op` is a reducer's name without ek_, or custom(init, join). The _array ones take a C array. */
#define EK_THREAD_REDUCE(team, i, lo, hi, op, x) \
  EK_REDUCE_BY_(team, EK_THREAD_LOOP_, i, lo, hi, x, EK_KNOWN_OP_(EK_OP_##op))
#define EK_VECTOR_REDUCE(team, i, lo, hi, op, x) \
  EK_REDUCE_BY_(team, EK_LANE_LOOP_, i, lo, hi, x, EK_KNOWN_OP_(EK_OP_##op))
#define EK_SPREAD_REDUCE(team, i, lo, hi, op, x) \
  EK_REDUCE_BY_(team, EK_SPREAD_LOOP_, i, lo, hi, x, EK_KNOWN_OP_(EK_OP_##op))

/* As EK_SCAN: `final` names a flag that is true when `x` holds the join of all earlier items. Afterwards `x` is the
 * total. */
#define EK_THREAD_SCAN(team, i, lo, hi, op, x, final) \
  EK_SCAN_BY_(team, EK_THREAD_LOOP_, i, lo, hi, x, final, EK_KNOWN_OP_(EK_OP_##op))
#define EK_VECTOR_SCAN(team, i, lo, hi, op, x, final) \
  EK_SCAN_BY_(team, EK_LANE_LOOP_, i, lo, hi, x, final, EK_KNOWN_OP_(EK_OP_##op))
#define EK_SPREAD_SCAN(team, i, lo, hi, op, x, final) \
  EK_SCAN_BY_(team, EK_SPREAD_LOOP_, i, lo, hi, x, final, EK_KNOWN_OP_(EK_OP_##op))

/* form, init, join, and the loop hint with OpenMP's name for the operation. */
#define EK_OP_sum EK_PLAIN_, EK_INIT_ZERO_, EK_JOIN_SUM_, EK_HINT_REDUCTION_, +
#define EK_OP_prod EK_PLAIN_, EK_INIT_ONE_, EK_JOIN_PROD_, EK_HINT_REDUCTION_, *
#define EK_OP_min EK_PLAIN_, EK_INIT_HIGHEST_, EK_JOIN_MIN_, EK_HINT_REDUCTION_, min
#define EK_OP_max EK_PLAIN_, EK_INIT_LOWEST_, EK_JOIN_MAX_, EK_HINT_REDUCTION_, max
#define EK_OP_land EK_OP_custom(EK_INIT_ONE_, EK_JOIN_LAND_)
#define EK_OP_lor EK_OP_custom(EK_INIT_ZERO_, EK_JOIN_LOR_)
#define EK_OP_band EK_OP_custom(EK_INIT_ALL_BITS_, EK_JOIN_BAND_)
#define EK_OP_bor EK_OP_custom(EK_INIT_ZERO_, EK_JOIN_BOR_)
#define EK_OP_bxor EK_OP_custom(EK_INIT_ZERO_, EK_JOIN_BXOR_)
#define EK_OP_minloc EK_OP_custom(EK_INIT_MINLOC_, EK_JOIN_MINLOC_)
#define EK_OP_maxloc EK_OP_custom(EK_INIT_MAXLOC_, EK_JOIN_MAXLOC_)
#define EK_OP_minmax EK_OP_custom(EK_INIT_BOUNDS_, EK_JOIN_BOUNDS_)
#define EK_OP_sum_array EK_OP_custom(EK_INIT_ALL_ZERO_, EK_JOIN_ALL_SUM_)
#define EK_OP_min_array EK_OP_custom(EK_INIT_ALL_HIGHEST_, EK_JOIN_ALL_MIN_)
#define EK_OP_max_array EK_OP_custom(EK_INIT_ALL_LOWEST_, EK_JOIN_ALL_MAX_)
#define EK_OP_exact_sum EK_EXACT_, ek_exact_init, ek_exact_join, EK_NOTHING_, ~
#define EK_OP_custom(init, join) EK_PLAIN_, init, join, EK_NOTHING_, ~

/* A known op expands to five arguments, and an unknown one stays a single word. That becomes a reducer whose `init` is
 * a failing static assertion. */
#define EK_KNOWN_OP_(...) EK_PASTE_(EK_OP_AND_, EK_COUNT_(__VA_ARGS__))(__VA_ARGS__)
#define EK_OP_AND_4(...) __VA_ARGS__
#define EK_OP_AND_0(word) EK_OP_custom(EK_REFUSE_OP_, EK_JOIN_SUM_)
#define EK_REFUSE_OP_(p)                                                                                        \
  EK_BLOCK_(EK_STATIC_ASSERT_(0, "a team's loop names its reducer without ek_, as in sum, max or custom(init, " \
                                 "join)");)

#define EK_INIT_ALL_ZERO_(p) EK_FOR_ARRAY_(p, EK_INIT_ZERO_(*(p) + ek_k))
#define EK_INIT_ALL_HIGHEST_(p) EK_FOR_ARRAY_(p, EK_INIT_HIGHEST_(*(p) + ek_k))
#define EK_INIT_ALL_LOWEST_(p) EK_FOR_ARRAY_(p, EK_INIT_LOWEST_(*(p) + ek_k))
#define EK_JOIN_ALL_SUM_(to, from) EK_FOR_ARRAY_(to, EK_JOIN_SUM_(*(to) + ek_k, *(from) + ek_k))
#define EK_JOIN_ALL_MIN_(to, from) EK_FOR_ARRAY_(to, EK_JOIN_MIN_(*(to) + ek_k, *(from) + ek_k))
#define EK_JOIN_ALL_MAX_(to, from) EK_FOR_ARRAY_(to, EK_JOIN_MAX_(*(to) + ek_k, *(from) + ek_k))
#define EK_FOR_ARRAY_(p, action) EK_BLOCK_(for (size_t ek_k = 0; ek_k < sizeof *(p) / sizeof **(p); ek_k++) action;)

/* These macros can only put loop headers in front of the user's statement. A loop that runs once is the way to declare
 * a variable there, or to do something after the statement. Hidden names carry the index's, so that loops can nest. */
#define EK_ONCE_(flag, before, after) for (int flag = ((before), 1); flag; flag = ((after), 0))
#define EK_ONLY_FIRST_(flag, team, level, after) \
  EK_ONCE_(flag, (void)0, after)                 \
  for (int EK_PASTE_(flag, _mine) = !ek_level_rank_(team, level); EK_PASTE_(flag, _mine); EK_PASTE_(flag, _mine) = 0)

/* A loop over threads may hold a vector loop, and before version 10 GCC rejects one `omp simd` inside another. */
#if !EK_ON_DEVICE && !defined(__clang__) && __GNUC__ < 10
#define EK_THREAD_LOOP_HINT_(hint) EK_NOTHING_
#else
#define EK_THREAD_LOOP_HINT_(hint) hint
#endif
#define EK_LANE_LOOP_HINT_(hint) hint
#define EK_SPREAD_LOOP_HINT_(hint) hint

/* The test of a loop that members share, which the checker is shown. */
#ifdef EK_CHECKER_
#define EK_GOES_ON_(test, level, independent) ek_checker_iteration_(test, level, independent, __FILE__, __LINE__)
#define EK_AFTER_LOOP_(level, after) ((void)EK_GOES_ON_(false, level, true), after)
#else
#define EK_GOES_ON_(test, level, independent) test
#define EK_AFTER_LOOP_(level, after) after
#endif

#define EK_SHARED_LOOP_(team, level, i, lo, hi, before, after, hint, ...)                    \
  for (ek_index ek_lo_##i = (lo), ek_hi_##i = (hi), ek_by_##i = ek_level_size_(team, level), \
                ek_go_##i = ((before), 1);                                                   \
       ek_go_##i; ek_go_##i = ((EK_AFTER_LOOP_(level, after)), 0))                           \
  level##HINT_(hint)(__VA_ARGS__) for (ek_index i = ek_lo_##i + ek_level_rank_(team, level); \
                                       EK_GOES_ON_(i < ek_hi_##i, level, true); i += ek_by_##i)

#define EK_REDUCE_BY_(...) EK_REDUCE_BY_FORM_(__VA_ARGS__)
#define EK_REDUCE_BY_FORM_(team, level, i, lo, hi, x, FORM, ...) FORM##NESTED_(team, level, i, lo, hi, x, __VA_ARGS__)
#define EK_PLAIN_NESTED_(team, level, i, lo, hi, x, init, join, hint, name) \
  EK_SHARED_LOOP_(team, level, i, lo, hi, init(&(x)), EK_COMBINE_(team, level, x, init, join), hint, name, x)
#define EK_EXACT_NESTED_(team, level, i, lo, hi, x, init, join, hint, name)      \
  for (ek_exact ek_sum_##i, *ek_live_##i = &ek_sum_##i; ek_live_##i;             \
       (x) = EK_EXACT_ROUND_(EK_TYPEOF_(x), ek_live_##i), ek_live_##i = 0)       \
    EK_PLAIN_NESTED_(team, level, i, lo, hi, ek_sum_##i, init, join, hint, name) \
  EK_ONCE_(ek_item_##i, (x) = 0, ek_exact_add(ek_live_##i, (double)(x)))

/* A nested scan goes in rounds, in which every member takes one item and runs the statement twice. The first pass finds
 * what the item adds. EK_PREFIX_ turns that into the join of all earlier items, and advances the carry between rounds.
 * The second pass is the final one. A member that is alone needs no first pass. */
#define EK_SCAN_BY_(...) EK_SCAN_BY_FORM_(__VA_ARGS__)
#define EK_SCAN_BY_FORM_(team, level, i, lo, hi, x, final, FORM, init, join, ...)                                   \
  for (ek_index ek_lo_##i = (lo), ek_hi_##i = (hi), ek_by_##i = ek_level_size_(team, level),                        \
                ek_alone_##i = ek_level_size_(team, level == EK_LANES_ ? level : EK_EVERYONE_) == 1, ek_go_##i = 1; \
       ek_go_##i; ek_go_##i = (EK_MEET_(team, EK_LANES_), 0))                                                       \
    for (EK_TYPEOF_(x) ek_carry_##i, *ek_live_##i = (init(&ek_carry_##i), init(&(x)), &ek_carry_##i); ek_live_##i;  \
         ek_live_##i = ek_alone_##i ? 0 : (EK_COPY_(x, ek_carry_##i), (EK_TYPEOF_(x) *)0))                          \
      for (; ek_lo_##i < ek_hi_##i; ek_lo_##i += ek_by_##i)                                                         \
        for (int ek_pass_##i = ek_alone_##i ? 1 : (init(&(x)), 0); ek_pass_##i < 2;                                 \
             ek_pass_##i++ ? (void)0 : EK_PREFIX_(team, level, x, ek_carry_##i, init, join))                        \
          for (ek_index i = ek_lo_##i + ek_level_rank_(team, level), ek_due_##i = i < ek_hi_##i; ek_due_##i;        \
               ek_due_##i = 0)                                                                                      \
            for (EK_UNUSED_ const bool final = ek_pass_##i; EK_GOES_ON_(ek_due_##i, level, false); ek_due_##i = 0)

#endif
