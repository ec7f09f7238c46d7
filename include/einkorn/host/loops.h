/* The host's loops around a kernel's body. They expand in the user's file, so that the body is inlined and vectorised
 * with the user's flags. Each pattern has a NAME_ek_walk, which is copied for each choice of its last two arguments. */
#ifndef EK_HOST_LOOPS_H
#define EK_HOST_LOOPS_H

#include <einkorn/host/descriptor.h>
#include <einkorn/host/listed.h>
#include <einkorn/host/simd.h>

/* A reduction sends its items round robin to this many accumulators, its lanes. The order of the joins is then fixed,
 * so the result has the same bits whether or not the loop is vectorised. */
#define EK_LANE_COUNT_ 8

/* A scan advances this many chunks together, to hide the latency of its join. */
#define EK_SCAN_STREAMS_ 4

/* Steps the outer counters to the next row of the box. False after the last. */
EK_INLINE_ bool ek_next_row_(ek_index *outer, const ek_task_ *task, int rank) {
  for (int d = rank - 2; d >= 0; d--) {
    if (++outer[d] < task->hi[d]) return true;
    outer[d] = task->lo[d];
  }
  return false;
}

/* Opens a loop over the task's chunks, each of which runs from ek_from up to ek_to. In the loop *ek_acc is the chunk's
 * partial. It is a local copy that can live in registers and is stored back afterwards, unless arrays follow it.
 * Without reducers there is one chunk and no partial, and the compiler drops both loops. */
#define EK_FOR_CHUNKS_(name, rank) EK_FOR_CHUNKS_IF_(name, rank, EK_IN_PLACE_(name))
#define EK_FOR_CHUNKS_IF_(name, rank, in_place)                                                                        \
  for (ek_index ek_to, ek_end = ek_task->hi[(rank)-1]; ek_from < ek_end;                                               \
       ek_from = ek_to, ek_partial += ek_task->record_size)                                                            \
    for (name##_ek_acc ek_copy_,                                                                                       \
         *ek_stored = EK_HAS_REDUCERS_(name) ? (name##_ek_acc *)(void *)ek_partial : &ek_copy_,                        \
         *ek_acc =                                                                                                     \
             (ek_to = EK_HAS_REDUCERS_(name) && ek_end - ek_from > ek_task->grain ? ek_from + ek_task->grain : ek_end, \
             (in_place) ? ek_stored : (ek_copy_ = *ek_stored, &ek_copy_));                                             \
         ek_acc; ek_acc = (in_place) ? NULL : (*ek_stored = ek_copy_, (name##_ek_acc *)NULL))
#define EK_HAS_REDUCERS_(name) ((int)name##_ek_forms != 0)
#define EK_IN_PLACE_(name) (!name##_ek_forms || (name##_ek_forms & EK_ARRAY_BIT_))

/* The checker must see a team's updates of its results. */
#ifdef EK_CHECKER_
#define EK_TEAM_IN_PLACE_(name) true
#else
#define EK_TEAM_IN_PLACE_ EK_IN_PLACE_
#endif

/* The type of a flat loop's counter. GCC vectorises arithmetic on an int index only if the counter is an int too. */
#ifdef __cplusplus
template <bool narrow> struct ek_counter_ { typedef ek_index type; };
template <> struct ek_counter_<true> { typedef int type; };
#define EK_COUNTER_TYPE_(narrow) ek_counter_<(narrow)>::type
#else
#define EK_COUNTER_TYPE_(narrow) __typeof__(__builtin_choose_expr(narrow, 0, (ek_index)0))
#endif

/* Starts a walk by copying the arguments. Where `ek_unit` promises unit strides, it writes them into the copy as
 * constants, which lets the loop vectorise. If `owns` is true, that promise also means that no other thread updates the
 * scatter views. */
#define EK_BEGIN_WALK_(name, rank, owns, ...)                                      \
  name##_ek_args ek_args = *(const name##_ek_args *)ek_task->args;                 \
  if (ek_unit != EK_NO_UNIT_) {                                                    \
    EK_UNUSED_ const bool ek_owns = owns;                                          \
    EK_PARAMS_(EK_PARAM_UNIT_, (&ek_args, ek_unit == EK_FIRST_UNIT_), __VA_ARGS__) \
  }                                                                                \
  EK_EACH_LIST_(EK_RESTATE_LISTED_, name, __VA_ARGS__)                             \
  char *ek_partial = (char *)ek_task->records;                                     \
  ek_index ek_from = ek_task->lo[(rank)-1];
#define EK_PARAM_DEEP_(c, FORM, name, access, A, B) | EK_PROBE_(FORM##DEEP_, EK_SHALLOW_)(A, B)
#define EK_SHALLOW_(A, B) 0
#define EK_PARAM_UNIT_(where, FORM, name, access, A, B)              \
  FORM##UNIT_((EK_FIRST_OF_ where)->name, (EK_TAIL_OF_ where), A, B) \
      EK_PROBE_(FORM##OWN_, EK_NOTHING_)((EK_FIRST_OF_ where)->name, access)

/* clang-format off */
/* Flat loops and reductions. For each chunk and each row of the box, a reduction with a small accumulator first takes
 * items EK_LANE_COUNT_ at a time, and then the remainder one by one. The lanes are joined at the end of the chunk. */
#define EK_FLAT_WALK_(name, rank, reducers, ...)                                                                       \
  typedef struct { EK_PARAMS_(EK_REDUCER_STATE_, (name, [EK_LANE_COUNT_]), EK_UNWRAP_ reducers) } name##_ek_lanes;     \
  typedef EK_COUNTER_TYPE_(name##_ek_int_indices == (1 << (rank)) - 1) name##_ek_counter;                              \
  EK_INLINE_ void name##_ek_lane(const name##_ek_args *ek_args, name##_ek_lanes *ek_lanes, int ek_lane,                \
                                 const ek_index *ek_outer, ek_index ek_inner, bool ek_left) {                          \
    name##_ek_acc ek_one;                                                                                              \
    EK_PARAMS_(EK_FROM_LANE_, ~, EK_UNWRAP_ reducers)                                                                  \
    name##_ek_item(ek_args, &ek_one, ek_outer, ek_inner, ek_left, NULL);                                               \
    EK_PARAMS_(EK_TO_LANE_, ~, EK_UNWRAP_ reducers)                                                                    \
  }                                                                                                                    \
  EK_INLINE_ void name##_ek_walk(const ek_task_ *ek_task, ek_unit_stride_ ek_unit, EK_UNUSED_ int ek_combination) {    \
    EK_BEGIN_WALK_(name, rank, !name##_ek_forms, __VA_ARGS__)                                                          \
    enum { ek_laned = (int)name##_ek_forms == (int)EK_PLAIN_BIT_ && sizeof(name##_ek_acc) <= 64 };                     \
    const bool ek_left = ek_unit == EK_NO_UNIT_ ? ek_task->left : ek_unit == EK_FIRST_UNIT_;                           \
    ek_index ek_outer[rank];                                                                                           \
    for (int ek_d = 0; ek_d < (rank); ek_d++) ek_outer[ek_d] = ek_task->lo[ek_d];                                      \
    EK_FOR_CHUNKS_(name, rank) {                                                                                       \
      name##_ek_lanes ek_storage, *const ek_lanes = &ek_storage;                                                       \
      name##_ek_acc ek_one;                                                                                            \
      if (ek_laned && ek_unit != EK_NO_UNIT_) {                                                                        \
        name##_ek_init(&ek_args, &ek_one, NULL, 0, 1);                                                                 \
        for (int ek_lane = 0; ek_lane < EK_LANE_COUNT_; ek_lane++) { EK_PARAMS_(EK_TO_LANE_, ~, EK_UNWRAP_ reducers) } \
      }                                                                                                                \
      do {                                                                                                             \
        name##_ek_counter ek_rest = (name##_ek_counter)ek_from;                                                        \
        const name##_ek_counter ek_stop = (name##_ek_counter)ek_to;                                                    \
        if (ek_laned && ek_unit != EK_NO_UNIT_)                                                                        \
          for (; ek_to - ek_rest >= EK_LANE_COUNT_; ek_rest += EK_LANE_COUNT_) {                                       \
            EK_HINT_LANES_                                                                                             \
            for (int ek_lane = 0; ek_lane < EK_LANE_COUNT_; ek_lane++)                                                 \
              name##_ek_lane(&ek_args, ek_lanes, ek_lane, ek_outer, ek_rest + ek_lane, ek_left);                       \
          }                                                                                                            \
        if (!name##_ek_forms && ek_unit != EK_NO_UNIT_) {                                                              \
          EK_HINT_INDEPENDENT_(~)                                                                                      \
          for (name##_ek_counter ek_i = ek_rest; ek_i < ek_stop; ek_i++)                                               \
            name##_ek_item(&ek_args, ek_acc, ek_outer, ek_i, ek_left, NULL);                                           \
        } else {                                                                                                       \
          EK_UNROLL_(1) /* mostly fewer items than lanes, which GCC would write out one by one */                      \
          for (name##_ek_counter ek_i = ek_rest; ek_i < ek_stop; ek_i++)                                               \
            name##_ek_item(&ek_args, ek_acc, ek_outer, ek_i, ek_left, NULL);                                           \
        }                                                                                                              \
      } while (ek_next_row_(ek_outer, ek_task, rank));                                                                 \
      if (ek_laned && ek_unit != EK_NO_UNIT_)                                                                          \
        for (int ek_lane = 0; ek_lane < EK_LANE_COUNT_; ek_lane++) {                                                   \
          EK_PARAMS_(EK_FROM_LANE_, ~, EK_UNWRAP_ reducers)                                                            \
          name##_ek_join(&ek_args, ek_acc, &ek_one, 0, 1);                                                             \
        }                                                                                                              \
    }                                                                                                                  \
  }
#define EK_FROM_LANE_(c, FORM, name, T, init, join) ek_one.name = ek_lanes->name[ek_lane];
#define EK_TO_LANE_(c, FORM, name, T, init, join) ek_lanes->name[ek_lane] = ek_one.name;

/* Scans. The unit-stride copy interleaves EK_SCAN_STREAMS_ chunks, and the general one runs them one after another. */
#define EK_SCAN_WALK_(name, rank, reducers, ...)                                                                       \
  EK_INLINE_ void name##_ek_streams(const name##_ek_args *ek_args, name##_ek_acc *ek_partials, ek_index ek_from,       \
                                    ek_index ek_grain, bool ek_final) {                                                \
    name##_ek_acc ek_acc[EK_SCAN_STREAMS_];                                                                            \
    __builtin_memcpy(ek_acc, ek_partials, sizeof ek_acc);                                                              \
    for (ek_index ek_i = ek_from; ek_i < ek_from + ek_grain; ek_i++) {                                                 \
      EK_UNROLL_(4)                                                                                                    \
      for (int ek_s = 0; ek_s < EK_SCAN_STREAMS_; ek_s++)                                                              \
        name##_ek_item(ek_args, &ek_acc[ek_s], NULL, ek_i + ek_s * ek_grain, ek_final, NULL);                          \
    }                                                                                                                  \
    __builtin_memcpy(ek_partials, ek_acc, sizeof ek_acc);                                                              \
  }                                                                                                                    \
  EK_INLINE_ void name##_ek_walk(const ek_task_ *ek_task, ek_unit_stride_ ek_unit, EK_UNUSED_ int ek_combination) {    \
    EK_BEGIN_WALK_(name, 1, false, __VA_ARGS__)                                                                        \
    const bool ek_final = ek_task->final;                                                                              \
    if (ek_unit != EK_NO_UNIT_) { /* the library asks for this copy only with exactly that many whole chunks */        \
      if (ek_final) name##_ek_streams(&ek_args, (name##_ek_acc *)ek_task->records, ek_from, ek_task->grain, true);     \
      else name##_ek_streams(&ek_args, (name##_ek_acc *)ek_task->records, ek_from, ek_task->grain, false);             \
    } else                                                                                                             \
      EK_FOR_CHUNKS_(name, 1)                                                                                          \
        for (ek_index ek_i = ek_from; ek_i < ek_to; ek_i++)                                                            \
          name##_ek_item(&ek_args, ek_acc, NULL, ek_i, ek_final, NULL);                                                \
  }

/* Teams. The unit-stride copy also restates a team of one member as constants, so that its collectives compile away. */
#define EK_TEAM_WALK_(name, rank, reducers, ...)                                                                       \
  EK_INLINE_ void name##_ek_walk(const ek_task_ *ek_task, ek_unit_stride_ ek_unit, EK_UNUSED_ int ek_combination) {    \
    EK_BEGIN_WALK_(name, 1, false, __VA_ARGS__)                                                                        \
    ek_team ek_member = ek_task->team;                                                                                 \
    if (ek_unit != EK_NO_UNIT_) {                                                                                      \
      ek_member.team_rank = ek_member.vector_rank = 0;                                                                 \
      ek_member.team_size = ek_member.vector_size = 1;                                                                 \
      ek_member.ek_group_ = NULL;                                                                                      \
    }                                                                                                                  \
    EK_FOR_CHUNKS_IF_(name, 1, EK_TEAM_IN_PLACE_(name))                                                                \
      for (ek_member.league_rank = ek_from; ek_member.league_rank < ek_to; ek_member.league_rank++)                    \
        name##_ek_item(&ek_args, ek_acc, NULL, 0, false, &ek_member);                                                  \
  }
/* clang-format on */

#endif
