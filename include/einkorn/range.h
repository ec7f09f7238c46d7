/* What a launch says besides the kernel's own arguments: where and over what it runs, and where its results go. Ranges
 * and teams are plain values, and nothing checks them before the launch. */
#ifndef EK_RANGE_H
#define EK_RANGE_H

#include <einkorn/any_view.h>
#include <einkorn/exec.h>

/* The most indices that a kernel can have. */
#define EK_MAX_INDICES 6

/* In place of a team or vector size: let the library choose. */
#define EK_AUTO 0

/* How CPU threads divide a range. */
typedef enum ek_schedule {
  EK_BALANCED = 0, /* each CPU thread takes one contiguous part, and then steals from those that are behind */
  EK_STATIC,       /* each keeps to its own part */
  EK_DYNAMIC,      /* each takes the next chunk when it is free */
  EK_SCHEDULE_WIDTH_ = EK_AS_WIDE_AS_INT_
} ek_schedule;

/* Zero is the default for each, and a processor ignores those that mean nothing to it. */
typedef struct ek_hints {
  ek_schedule schedule;
  ek_layout order;               /* which index varies fastest */
  ek_index chunk;                /* items or teams that a CPU thread takes at a time */
  ek_index tile[EK_MAX_INDICES]; /* the box that a CPU thread or a GPU block covers before the next */
  int max_threads, min_blocks;   /* launch bounds: threads in a GPU block, and blocks to fit on a multiprocessor */
  int fast_math;                 /* if true, a GPU may approximate `float` arithmetic and functions */
  int ek_reserved_[5];
} ek_hints;

/* The same range or teams with some hints set: ek_with(range, .schedule = EK_DYNAMIC, .chunk = 100). A hint
 * given as zero keeps the value that it had. */
#define ek_with(policy, ...) EK_WITH_NAME_(EK_WITH_, policy, __VA_ARGS__)

EK_INLINE_ void ek_merge_hints_(ek_hints *to, ek_hints from) {
  if (from.schedule) to->schedule = from.schedule;
  if (from.order) to->order = from.order;
  if (from.chunk) to->chunk = from.chunk;
  for (int d = 0; d < EK_MAX_INDICES; d++)
    if (from.tile[d]) to->tile[d] = from.tile[d];
  if (from.max_threads) to->max_threads = from.max_threads;
  if (from.min_blocks) to->min_blocks = from.min_blocks;
  if (from.fast_math) to->fast_math = from.fast_math;
  for (int k = 0; k < 5; k++) to->ek_reserved_[k] |= from.ek_reserved_[k];
}

#ifdef __cplusplus
template <class Policy> inline Policy ek_with_(Policy policy, const ek_hints &hints) {
  ek_merge_hints_(&policy.hints, hints);
  return policy;
}
#define EK_WITH_(name, policy, ...) ek_with_(policy, ek_hints{__VA_ARGS__})
#else
/* The cast drops a const, which before GCC 11 nothing else does. */
#define EK_WITH_(name, policy, ...)                               \
  __extension__({                                                 \
    __auto_type name = (policy);                                  \
    __typeof__((__typeof__(name))name) ek_changed_ = name;        \
    ek_merge_hints_(&ek_changed_.hints, (ek_hints){__VA_ARGS__}); \
    ek_changed_;                                                  \
  })
#endif

/* ek_policy1, ek_policy2, ek_policy3, ek_policy4, ek_policy5 and ek_policy6 are the types of the ranges with that many
 * indices: plain values, to keep and pass on. Each has `exec`, the arrays `lo` and `hi`, and `hints`. */
#define EK_POLICY_TYPE_(R)      \
  typedef struct ek_policy##R { \
    ek_exec *exec;              \
    ek_index lo[R], hi[R];      \
    ek_hints hints;             \
  } ek_policy##R
EK_POLICY_TYPE_(1);
EK_POLICY_TYPE_(2);
EK_POLICY_TYPE_(3);
EK_POLICY_TYPE_(4);
EK_POLICY_TYPE_(5);
EK_POLICY_TYPE_(6);

/* ek_range is the indices from lo up to, and not including, hi. ek_range2, ek_range3, ek_range4, ek_range5 and
 * ek_range6 are boxes of them. A range is empty if any hi <= lo. */
EK_INLINE_ ek_policy1 ek_range(ek_exec *exec, ek_index lo, ek_index hi) {
  const ek_policy1 range = {exec, {lo}, {hi}, EK_ZERO_};
  return range;
}

EK_INLINE_ ek_policy2 ek_range2(ek_exec *exec, ek_index lo0, ek_index hi0, ek_index lo1, ek_index hi1) {
  const ek_policy2 range = {exec, {lo0, lo1}, {hi0, hi1}, EK_ZERO_};
  return range;
}

EK_INLINE_ ek_policy3 ek_range3(ek_exec *exec, ek_index lo0, ek_index hi0, ek_index lo1, ek_index hi1, ek_index lo2,
                                ek_index hi2) {
  const ek_policy3 range = {exec, {lo0, lo1, lo2}, {hi0, hi1, hi2}, EK_ZERO_};
  return range;
}

EK_INLINE_ ek_policy4 ek_range4(ek_exec *exec, ek_index lo0, ek_index hi0, ek_index lo1, ek_index hi1, ek_index lo2,
                                ek_index hi2, ek_index lo3, ek_index hi3) {
  const ek_policy4 range = {exec, {lo0, lo1, lo2, lo3}, {hi0, hi1, hi2, hi3}, EK_ZERO_};
  return range;
}

EK_INLINE_ ek_policy5 ek_range5(ek_exec *exec, ek_index lo0, ek_index hi0, ek_index lo1, ek_index hi1, ek_index lo2,
                                ek_index hi2, ek_index lo3, ek_index hi3, ek_index lo4, ek_index hi4) {
  const ek_policy5 range = {exec, {lo0, lo1, lo2, lo3, lo4}, {hi0, hi1, hi2, hi3, hi4}, EK_ZERO_};
  return range;
}

EK_INLINE_ ek_policy6 ek_range6(ek_exec *exec, ek_index lo0, ek_index hi0, ek_index lo1, ek_index hi1, ek_index lo2,
                                ek_index hi2, ek_index lo3, ek_index hi3, ek_index lo4, ek_index hi4, ek_index lo5,
                                ek_index hi5) {
  const ek_policy6 range = {exec, {lo0, lo1, lo2, lo3, lo4, lo5}, {hi0, hi1, hi2, hi3, hi4, hi5}, EK_ZERO_};
  return range;
}

/* What ek_teams gives. */
typedef struct ek_team_policy {
  ek_exec *exec;
  ek_index league_size;
  int team_size, vector_size;
  ek_hints hints;
} ek_team_policy;

/* `league_size` teams. The other sizes are hints: the kernel finds what it got in its ek_team. */
EK_INLINE_ ek_team_policy ek_teams(ek_exec *exec, ek_index league_size, int team_size, int vector_size) {
  const ek_team_policy teams = {exec, league_size, team_size, vector_size, EK_ZERO_};
  return teams;
}

/* The argument for an ek_scratch parameter: ek_shape(n...) is a view of these extents for each team, and
 * ek_thread_shape(n...) one for each of its threads. */
#define ek_shape(...) EK_SHAPE_(0, EK_COUNT_(~, __VA_ARGS__), __VA_ARGS__)
#define ek_thread_shape(...) EK_SHAPE_(1, EK_COUNT_(~, __VA_ARGS__), __VA_ARGS__)

/* A shape has the bytes of the view that it becomes, with the handle saying which kind it is. */
#define EK_SHAPE_(per_thread, R, ...) EK_WITH_NAME_(EK_SHAPE_NAMED_, per_thread, R, __VA_ARGS__)
#define EK_SHAPE_NAMED_(name, per_thread, R, ...)                                \
  EK_BLOCK_(EK_VIEW_OF_(ek_shape_, R) name = EK_ZERO_; name.handle = per_thread; \
            EK_EACH_(EK_SHAPE_EXTENT_, name, ~, __VA_ARGS__) EK_YIELD_ name;)
#define EK_SHAPE_EXTENT_(name, k, n) name.extent[ek_rank(name) - (k)] = EK_INDEX_OF_(n);
typedef struct ek_shape_ {
  char ek_unused_;
} ek_shape_;
EK_VIEW_TYPES(ek_shape_)

/* In place of &variable for a result: a view of one element, which the kernel writes with no wait on the host. An array
 * reducer takes a rank-1 view, or ek_into_array for host memory. Use them only as arguments of the launch. */
#define ek_into(v) ((EK_TYPEOF_(*(v).data) *)ek_into_(ek_any(v)))
#define ek_into_array(pointer, length) ((EK_TYPEOF_(*(pointer)) *)ek_into_array_(pointer, length))

EK_C_BEGIN_

EK_API void *ek_into_(ek_any_view view);
EK_API void *ek_into_array_(void *pointer, ek_index length);

/* The largest sizes that a team can have here. The product of its two sizes is also at most ek_team_size_max. */
EK_API int ek_team_size_max(const ek_exec *exec);
EK_API int ek_vector_size_max(const ek_exec *exec);

/* The most bytes of scratch for each team that stay in the processor's fast memory. More is allowed, and slower. */
EK_API size_t ek_scratch_size_max(const ek_exec *exec);

EK_C_END_

#endif
