/* Device: included for EK_COMPARISON ek_team_sort* ek_thread_sort* ek_lower_bound ek_upper_bound */
/* Searching and sorting inside a kernel, and a user's own order for ek_sort_with. Views here have rank 1. */
#ifndef EK_KERNEL_SORT_H
#define EK_KERNEL_SORT_H

#include <einkorn/kernel/bits.h>
#include <einkorn/kernel/callback.h>

/* In a sorted view of a real type, the first index whose element is not below x, or is above x; else ek_end(v, 0).
 * x is converted to the element type. The two zeros are equal here, and so are all NaNs, which come last. */
#define ek_lower_bound(v, x) EK_WITH_NAME_(EK_SEARCH_, EK_IS_BELOW_, v, x)
#define ek_upper_bound(v, x) EK_WITH_NAME_(EK_SEARCH_, EK_IS_NOT_ABOVE_, v, x)

/* Sorts a view of a real type in the order of ek_sort, as a whole team or as one thread's lanes. Everyone must call it
 * with the same views. It waits for them at its start and its end. It is not stable, but equal keys end in the same
 * order on every processor. The _with forms take `bool before(T a, T b)`, a function or a macro. */
#define ek_team_sort(team, keys) ek_team_sort_with(team, keys, EK_SORTS_BEFORE_)
#define ek_team_sort_with(team, v, before) EK_NETWORK_(team, EK_EVERYONE_, v, before, EK_ALONE_, ~)
#define ek_team_sort_by_key(team, keys, values) \
  EK_NETWORK_(team, EK_EVERYONE_, keys, EK_SORTS_BEFORE_, EK_PAIRED_, values)
#define ek_thread_sort(team, keys) ek_thread_sort_with(team, keys, EK_SORTS_BEFORE_)
#define ek_thread_sort_with(team, v, before) EK_NETWORK_(team, EK_LANES_, v, before, EK_ALONE_, ~)
#define ek_thread_sort_by_key(team, keys, values) \
  EK_NETWORK_(team, EK_LANES_, keys, EK_SORTS_BEFORE_, EK_PAIRED_, values)

/* EK_COMPARISON(name, T, (a, b), params...) { return whether a comes before b; }
 *
 * Stands in a region, and defines an order for ek_sort_with(exec, v, name, args...). The parameters are a kernel's.
 * It must be a strict weak order: if it is not, elements may be lost, though nothing outside v is touched. */
#define EK_COMPARISON(name, T, ...) EK_COMPARISON_(name, T, EK_FIRST_(__VA_ARGS__), __VA_ARGS__)

/* The rest is how those work. */

EK_INLINE_ bool ek_real_below_(double a, double b) { return a < b || (b != b && a == a); }
EK_INLINE_ bool ek_real_before_(double a, double b) {
  return a == b ? ek_double_to_bits(a) > ek_double_to_bits(b) : ek_real_below_(a, b);
}
#define EK_BY_VALUE_(real, a, b) (EK_IS_FLOAT_(EK_TYPEOF_(a)) ? real((double)(a), (double)(b)) : (a) < (b))
#define EK_SORTS_BEFORE_(a, b) EK_BY_VALUE_(ek_real_before_, a, b)
#define EK_IS_BELOW_(a, b) EK_BY_VALUE_(ek_real_below_, a, b)
#define EK_IS_NOT_ABOVE_(a, b) (!EK_IS_BELOW_(b, a))

/* clang-format off */
#define EK_SEARCH_(name, passed, v, x)                                                                                 \
  EK_BLOCK_(                                                                                                           \
    const EK_AUTO_TYPE_ name = (v);                                                                                    \
    EK_STATIC_ASSERT_(ek_rank(name) == 1, "a binary search takes a view of rank 1");                                   \
    EK_ELEMENT_(name) EK_PASTE_(name, _x) = (x);                                                                       \
    ek_index ek_passed_ = 0;                                                                                           \
    for (ek_index ek_left_ = name.extent[0]; ek_left_; ek_left_ /= 2) {                                                \
      EK_ELEMENT_(name) ek_middle_ = name.data[(ek_passed_ + ek_left_ / 2) * name.stride[0]];                          \
      ek_passed_ += passed(ek_middle_, EK_PASTE_(name, _x)) ? ek_left_ - ek_left_ / 2 : 0;                             \
    }                                                                                                                  \
    EK_YIELD_ ek_begin(name, 0) + ek_passed_;)

/* A bitonic network in which every exchange puts the lesser key first, so that a length that is no power of two needs
 * no padding. Each merge of two runs begins by comparing mirror images, and goes on at halving distances. */
#define EK_NETWORK_(team, level, keys, before, VALUES, values)                                                         \
  EK_BLOCK_(                                                                                                           \
    const ek_team ek_team_ = (team);                                                                                   \
    const EK_AUTO_TYPE_ ek_keys_ = (keys);                                                                             \
    VALUES##TAKE_(values)                                                                                              \
    const ek_index ek_length_ = ek_keys_.extent[0];                                                                    \
    EK_MEET_(ek_team_, level);                                                                                         \
    for (ek_index ek_run_ = 1; ek_run_ < ek_length_; ek_run_ *= 2)                                                     \
      for (ek_index ek_gap_ = ek_run_; ek_gap_; ek_gap_ /= 2) {                                                        \
        for (ek_index ek_pair_ = ek_level_rank_(ek_team_, level);; ek_pair_ += ek_level_size_(ek_team_, level)) {      \
          const ek_index ek_low_ = ek_pair_ + (ek_pair_ & -ek_gap_);                                                   \
          const ek_index ek_high_ = ek_low_ ^ (ek_gap_ == ek_run_ ? 2 * ek_gap_ - 1 : ek_gap_);                        \
          if (ek_low_ >= ek_length_) break;                                                                            \
          if (ek_high_ >= ek_length_) continue;                                                                        \
          EK_ELEMENT_(ek_keys_) ek_a_ = EK_NTH_(ek_keys_, ek_low_), ek_b_ = EK_NTH_(ek_keys_, ek_high_);               \
          if (!(before(ek_b_, ek_a_))) continue;                                                                       \
          EK_NTH_(ek_keys_, ek_low_) = ek_b_;                                                                          \
          EK_NTH_(ek_keys_, ek_high_) = ek_a_;                                                                         \
          VALUES##SWAP_(ek_values_, ek_low_, ek_high_)                                                                 \
        }                                                                                                              \
        EK_MEET_(ek_team_, level);                                                                                     \
      })
#define EK_ALONE_TAKE_(values)
#define EK_ALONE_SWAP_(v, i, j)
#define EK_PAIRED_TAKE_(values) const EK_AUTO_TYPE_ ek_values_ = (values);
#define EK_PAIRED_SWAP_(v, i, j)                                                                                       \
  const EK_ELEMENT_(v) ek_held_ = EK_NTH_(v, i);                                                                       \
  EK_NTH_(v, i) = EK_NTH_(v, j);                                                                                       \
  EK_NTH_(v, j) = ek_held_;

/* One kernel sorts short runs by insertion. The other merges pairs of runs: each item finds by bisection how many of
 * the elements before its part of the output came from the first run, and then merges that part. */
#define EK_COMPARISON_(name, T, pair, ...)                                                                             \
  EK_COMPARISON_HEADER_(name, T, pair, __VA_ARGS__);                                                                   \
  EK_FOR(name##_ek_runs, (ek_item), ek_inout(T, 1, ek_all), ek_value(ek_index, ek_run)                                 \
         EK_PARAMS_(EK_PARAM_AGAIN_, ~, __VA_ARGS__)) {                                                                \
    const ek_index ek_lo = ek_item * ek_run, ek_hi = ek_lesser_(ek_lo + ek_run, ek_all.extent[0]);                     \
    for (ek_index ek_i = ek_lo + 1, ek_j; ek_i < ek_hi; ek_i++) {                                                      \
      const T ek_held = ek_at(ek_all, ek_i);                                                                           \
      for (ek_j = ek_i; ek_j > ek_lo && EK_BEFORE_(name, ek_held, ek_at(ek_all, ek_j - 1), __VA_ARGS__); ek_j--)       \
        ek_at(ek_all, ek_j) = ek_at(ek_all, ek_j - 1);                                                                 \
      ek_at(ek_all, ek_j) = ek_held;                                                                                   \
    }                                                                                                                  \
  }                                                                                                                    \
  EK_FOR(name##_ek_merge, (ek_item), ek_out(T, 1, ek_merged), ek_in(T, 1, ek_runs), ek_value(ek_index, ek_run),        \
         ek_value(ek_index, ek_grain) EK_PARAMS_(EK_PARAM_AGAIN_, ~, __VA_ARGS__)) {                                   \
    const ek_index ek_first = ek_item * ek_grain, ek_lo = ek_first & -(2 * ek_run);                                    \
    const ek_index ek_mid = ek_lesser_(ek_lo + ek_run, ek_runs.extent[0]);                                             \
    const ek_index ek_hi = ek_lesser_(ek_mid + ek_run, ek_runs.extent[0]), ek_both = ek_first + ek_mid;                \
    ek_index ek_i = ek_both - ek_lesser_(ek_hi, ek_both - ek_lo);                                                      \
    for (ek_index ek_left = ek_lesser_(ek_first, ek_mid) - ek_i; ek_left; ek_left /= 2) {                              \
      const ek_index ek_try = ek_i + ek_left / 2;                                                                      \
      if (!EK_BEFORE_(name, ek_at(ek_runs, ek_both - ek_try - 1), ek_at(ek_runs, ek_try), __VA_ARGS__))                \
        ek_i += ek_left - ek_left / 2;                                                                                 \
    }                                                                                                                  \
    ek_index ek_j = ek_both - ek_i, ek_k = ek_first;                                                                   \
    const ek_index ek_last = ek_lesser_(ek_first + ek_grain, ek_hi);                                                   \
    for (; ek_k < ek_last && ek_i < ek_mid && ek_j < ek_hi; ek_k++) {                                                  \
      const ek_index ek_second = EK_BEFORE_(name, ek_at(ek_runs, ek_j), ek_at(ek_runs, ek_i), __VA_ARGS__);            \
      ek_at(ek_merged, ek_k) = ek_at(ek_runs, ek_i + ((ek_j - ek_i) & -ek_second));                                    \
      ek_j += ek_second;                                                                                               \
      ek_i += 1 - ek_second;                                                                                           \
    }                                                                                                                  \
    for (ek_i = ek_i < ek_mid ? ek_i : ek_j; ek_k < ek_last; ek_k++) ek_at(ek_merged, ek_k) = ek_at(ek_runs, ek_i++);  \
  }                                                                                                                    \
  EK_MERGE_DRIVER_(name, T, __VA_ARGS__)                                                                               \
  EK_COMPARISON_HEADER_(name, T, pair, __VA_ARGS__)
#define EK_COMPARISON_HEADER_(name, T, pair, ...)                                                                      \
  EK_INLINE_ bool name##_ek_before(const T EK_FIRST_OF_ pair, const T EK_TAIL_OF_ pair                                 \
                                   EK_PARAMS_(EK_PARAM_DECLARE_, ~, __VA_ARGS__))
#define EK_BEFORE_(name, a, b, ...) name##_ek_before(a, b EK_PARAMS_(EK_PARAM_NAME_, ~, __VA_ARGS__))
/* clang-format on */

EK_INLINE_ ek_index ek_lesser_(ek_index a, ek_index b) { return a < b ? a : b; }

#if EK_ON_DEVICE
#define EK_MERGE_DRIVER_(...)
#endif

#endif
