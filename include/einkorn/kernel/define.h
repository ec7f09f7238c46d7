/* The five ways to define a kernel. Each ends on the header of a function, so the body that follows is ordinary C.
 * docs/architecture.md works through one expansion. */
#ifndef EK_KERNEL_DEFINE_H
#define EK_KERNEL_DEFINE_H

#if defined(__GNUC__) && !defined(__clang__)
#pragma GCC system_header /* see preprocessor.h */
#endif

#include <einkorn/kernel/accumulator.h>
#include <einkorn/kernel/params.h>
#include <einkorn/kernel/team.h>

/* EK_FOR(name, (i, ...), params...)                       launched as name(range, args...)
 * EK_REDUCE(name, (i, ...), (reducers...), params...)     name(range, results..., args...)
 * EK_SCAN(name, (i), (reducer), final, params...)         name(range, &total, args...)
 * EK_TEAM_FOR(name, team, params...)                      name(teams, args...)
 * EK_TEAM_REDUCE(name, team, (reducers...), params...)    name(teams, results..., args...)
 *
 * An index is an ek_index unless it is declared int, as in (int i, int j).
 *
 * A scan's body adds its item to the accumulator. It may run more than once; only when `final` is true does the
 * accumulator hold the join of all earlier items, and only then may the body write. */
#define EK_FOR(name, ...) EK_CHECKED_(EK_FLAT_, name, EK_FIRST_(__VA_ARGS__), EK_NO_REDUCERS_, __VA_ARGS__)
#define EK_REDUCE(name, indices, ...) EK_CHECKED_(EK_FLAT_, name, indices, EK_FIRST_(__VA_ARGS__), __VA_ARGS__)
#define EK_SCAN(name, index, reducer, ...) EK_CHECKED_(EK_SCAN_, name, index, reducer, __VA_ARGS__)
#define EK_TEAM_FOR(name, ...) EK_CHECKED_(EK_TEAM_, name, (EK_FIRST_(__VA_ARGS__)), EK_NO_REDUCERS_, __VA_ARGS__)
#define EK_TEAM_REDUCE(name, team, ...) EK_CHECKED_(EK_TEAM_, name, (team), EK_FIRST_(__VA_ARGS__), __VA_ARGS__)

/* C has no empty struct, so a kernel without reducers gets a dummy one, which is only a byte of accumulator. */
#define EK_NO_REDUCERS_ ((EK_NONE_, ek_none_, char, ~, ~))

/* A malformed signature would bury its cause under the errors of the full expansion, so its shape is checked first.
 * Each check expands to nothing, or to "~, message,", which moves the first message into second place. */
#define EK_CHECKED_(PATTERN, name, indices, reducers, ...)                                                      \
  EK_VERDICT_(EK_IF_TUPLE_(indices, EK_CHECK_INDICES_, EK_BAD_INDICES_)(indices)                                \
                  EK_IF_TUPLE_(reducers, EK_CHECK_REDUCERS_, EK_BAD_REDUCERS_)(reducers)                        \
                      PATTERN##CHECK_HEAD_(EK_FIRST_(__VA_ARGS__)) EK_EACH_(EK_CHECK_PARAM_, ~, __VA_ARGS__) ~, \
              EK_DEFINE_, ~)                                                                                    \
  (PATTERN, name, indices, reducers, __VA_ARGS__)
#define EK_VERDICT_(...) EK_SECOND_(__VA_ARGS__)
#define EK_CHECK_INDICES_(indices) EK_EACH_(EK_CHECK_INDEX_, ~, ~, EK_UNWRAP_ indices)
#define EK_CHECK_INDEX_(c, k, i) EK_IF_TUPLE_(i, EK_NOTHING_, EK_CHECK_INDEX_TYPE_)(i)
#define EK_CHECK_INDEX_TYPE_(i) EK_PROBE_(EK_NO_INDEX_##i, EK_NOTHING_)()
#define EK_CHECK_REDUCERS_(reducers) EK_EACH_(EK_CHECK_REDUCER_, ~, ~, EK_UNWRAP_ reducers)
#define EK_CHECK_REDUCER_(c, k, x) EK_IF_TUPLE_(x, EK_CHECK_TUPLE_, EK_BAD_REDUCERS_)(x)
#define EK_CHECK_TUPLE_(x)
#define EK_CHECK_PARAM_(c, k, x) EK_IF_TUPLE_(x, EK_CHECK_UNNESTED_, EK_BAD_PARAM_)(x)
#define EK_CHECK_UNNESTED_(x) EK_IF_TUPLE_(EK_FIRST_ x, EK_BAD_PATTERN_, EK_NOTHING_)()
#define EK_FLAT_CHECK_HEAD_(head)
#define EK_SCAN_CHECK_HEAD_(final) EK_IF_TUPLE_(final, EK_BAD_FINAL_, EK_NOTHING_)()
#define EK_TEAM_CHECK_HEAD_(head)
#define EK_BAD_FINAL_() ~, EK_REFUSE_FINAL_,
#define EK_BAD_INDICES_(x) ~, EK_REFUSE_INDICES_,
#define EK_BAD_REDUCERS_(x) ~, EK_REFUSE_REDUCERS_,
#define EK_BAD_PARAM_(x) ~, EK_REFUSE_PARAM_,
#define EK_BAD_PATTERN_() ~, EK_REFUSE_PATTERN_,
#define EK_BAD_INDEX_TYPE_() ~, EK_REFUSE_INDEX_TYPE_,
#define EK_NO_INDEX_const ~, EK_BAD_INDEX_TYPE_,
#define EK_NO_INDEX_unsigned ~, EK_BAD_INDEX_TYPE_,
#define EK_NO_INDEX_long ~, EK_BAD_INDEX_TYPE_,
#define EK_NO_INDEX_size_t ~, EK_BAD_INDEX_TYPE_,
#define EK_NO_INDEX_int64_t ~, EK_BAD_INDEX_TYPE_,
#define EK_REFUSE_INDEX_TYPE_(PATTERN, name, ...) EK_REFUSE_(name, "an index is declared as i, or as int i")
#define EK_REFUSE_INDICES_(PATTERN, name, ...) EK_REFUSE_(name, "the indices go in parentheses, as in (i) or (i, j)")
#define EK_REFUSE_REDUCERS_(PATTERN, name, ...) \
  EK_REFUSE_(name, "the reducers go in one pair of parentheses, as in (ek_sum(double, total))")
#define EK_REFUSE_PARAM_(PATTERN, name, ...) \
  EK_REFUSE_(name, "a parameter is not one of ek_in, ek_out, ek_inout, ek_value and the like")
#define EK_REFUSE_PATTERN_(PATTERN, name, ...) \
  EK_REFUSE_(name, "reducers go in one list, before the parameters of an EK_REDUCE, EK_TEAM_REDUCE or EK_SCAN")
#define EK_REFUSE_FINAL_(PATTERN, name, ...) \
  EK_REFUSE_(name, "the name of a flag follows the reducer, as in (ek_sum(int, total)), final")
#define EK_REFUSE_(name, why)                     \
  EK_STATIC_ASSERT_(0, "kernel " #name ": " why); \
  EK_UNUSED_ static void name##_ek_body(void)

/* C11 has no empty variadic list, so from here on every list starts with a head that is skipped. The head of a scan's
 * parameters is the name of its `final` flag. EK_EXPAND_ writes the argument and accumulator structs, the functions
 * that start, join and deliver a partial, the function that runs one item, and on the host the launcher. */
#define EK_DEFINE_(PATTERN, name, indices, reducers, ...)                                                        \
  EK_EXPAND_(PATTERN, name, EK_COUNT_(~, EK_UNWRAP_ indices), (~, EK_UNWRAP_ indices), (~, EK_UNWRAP_ reducers), \
             __VA_ARGS__)
#define EK_EXPAND_(PATTERN, name, rank, indices, reducers, ...)                                                     \
  EK_STATIC_ASSERT_(rank <= PATTERN##MOST_INDICES_, "kernel " #name " has too many indices");                       \
  EK_STATIC_ASSERT_(EK_COUNT_(__VA_ARGS__) <= 32, "kernel " #name " has over 32 parameters: use EK_STRUCT");        \
  EK_PARAMS_(EK_REDUCER_TYPE_, name, EK_UNWRAP_ reducers)                                                           \
  EK_PARAMS_(EK_PARAM_TYPES_, name, __VA_ARGS__)                                                                    \
  typedef struct {                                                                                                  \
    EK_PARAMS_(EK_REDUCER_RESULT_, ~, EK_UNWRAP_ reducers) EK_PARAMS_(EK_PARAM_FIELD_, name, __VA_ARGS__)           \
  } name##_ek_args;                                                                                                 \
  typedef struct {                                                                                                  \
    EK_PARAMS_(EK_REDUCER_STATE_, (name, ), EK_UNWRAP_ reducers)                                                    \
  } name##_ek_acc;                                                                                                  \
  enum { name##_ek_forms = 0 EK_PARAMS_(EK_REDUCER_FORM_, ~, EK_UNWRAP_ reducers) };                                \
  EK_STATIC_ASSERT_(!(name##_ek_forms & PATTERN##BARRED_FORMS_), "a scan takes neither ek_exact_sum nor an array"); \
  enum { name##_ek_int_indices = 0 EK_EACH_(EK_INT_INDEX_BIT_, rank, EK_UNWRAP_ indices) };                         \
  EK_BODY_HEADER_(PATTERN, name, indices, reducers, __VA_ARGS__);                                                   \
  EK_PARTIAL_FUNCTION_(name, name##_ek_init, INIT_, reducers)                                                       \
  EK_PARTIAL_FUNCTION_(name, name##_ek_join, JOIN_, reducers)                                                       \
  EK_PARTIAL_FUNCTION_(name, name##_ek_finish, FINISH_, reducers)                                                   \
  /* The indices are `outer` and then `inner`, or the reverse if `flag` is set. In a scan `flag` means final. */    \
  EK_INLINE_ void name##_ek_item(EK_UNUSED_ const name##_ek_args *ek_args, EK_UNUSED_ name##_ek_acc *ek_acc,        \
                                 EK_UNUSED_ const ek_index *ek_outer, EK_UNUSED_ ek_index ek_inner,                 \
                                 EK_UNUSED_ bool ek_flag, EK_UNUSED_ const ek_team *ek_member) {                    \
    EK_BEGIN_ITEM_ EK_PARAMS_(EK_REDUCER_DO_, (name, ENTER_), EK_UNWRAP_ reducers)                                  \
        name##_ek_body(PATTERN##PASS_(rank, indices) EK_REDUCERS_(EK_REDUCER_PASS_, name, reducers)                 \
                           EK_PARAMS_(EK_PARAM_PASS_, ek_args, __VA_ARGS__));                                       \
    EK_PARAMS_(EK_REDUCER_DO_, (name, LEAVE_), EK_UNWRAP_ reducers)                                                 \
  }                                                                                                                 \
  EK_LAUNCHER_(PATTERN, name, rank, reducers, __VA_ARGS__)                                                          \
  EK_BODY_HEADER_(PATTERN, name, indices, reducers, __VA_ARGS__)

#ifdef EK_CHECKER_
#define EK_BEGIN_ITEM_ ek_checker_item_();
#else
#define EK_BEGIN_ITEM_
#endif

#define EK_BODY_HEADER_(PATTERN, name, indices, reducers, ...)                                    \
  EK_INLINE_ void name##_ek_body(PATTERN##DECLARE_(indices, EK_FIRST_(__VA_ARGS__)) EK_REDUCERS_( \
      EK_REDUCER_DECLARE_, name, reducers) EK_PARAMS_(EK_PARAM_RECEIVE_, name, __VA_ARGS__))

#define EK_PARTIAL_FUNCTION_(name, function, action, reducers)                                         \
  EK_INLINE_ void function(EK_UNUSED_ const name##_ek_args *ek_args, EK_UNUSED_ name##_ek_acc *ek_acc, \
                           EK_UNUSED_ const name##_ek_acc *ek_from, EK_UNUSED_ ek_index ek_first,      \
                           EK_UNUSED_ ek_index ek_step) {                                              \
    EK_PARAMS_(EK_REDUCER_DO_, (name, action), EK_UNWRAP_ reducers)                                    \
  }

/* Applies the macro `aspect` to each reducer that the user wrote, and so not to that of EK_NO_REDUCERS_. */
#define EK_REDUCERS_(aspect, kernel, reducers) EK_PARAMS_(EK_UNLESS_NONE_, (aspect, kernel), EK_UNWRAP_ reducers)
#define EK_UNLESS_NONE_(call, FORM, ...) EK_PROBE_(FORM##HIDDEN_, EK_FIRST_ call)(EK_TAIL_OF_ call, FORM, __VA_ARGS__)
#define EK_NONE_HIDDEN_ ~, EK_NOTHING_
#define EK_NONE_STATE_(T) T
#define EK_NONE_INIT_ EK_NOTHING_
#define EK_NONE_JOIN_ EK_NOTHING_
#define EK_NONE_FINISH_ EK_NOTHING_
#define EK_NONE_ENTER_ EK_NOTHING_
#define EK_NONE_LEAVE_ EK_NOTHING_
#define EK_NONE_BIT_ 0

/* The patterns, by what their bodies take before the reducers. */
#define EK_FLAT_MOST_INDICES_ 6
#define EK_FLAT_BARRED_FORMS_ 0
#define EK_FLAT_DECLARE_(indices, head) EK_TAIL_(~EK_EACH_(EK_DECLARE_INDEX_, ~, EK_UNWRAP_ indices))
#define EK_FLAT_PASS_(rank, indices) EK_TAIL_(~EK_EACH_(EK_PASS_INDEX_, rank, EK_UNWRAP_ indices))
#define EK_DECLARE_INDEX_(c, k, i) , EK_UNUSED_ EK_PROBE_(EK_TYPED_##i, ek_index) i
#define EK_PASS_INDEX_(rank, k, i) \
  , (EK_INDEX_TYPE_(i))(ek_flag ? EK_COUNTER_(rank, (k)-1) : EK_COUNTER_(rank, (rank) - (k)))
#define EK_COUNTER_(rank, d) ((d) == (rank)-1 ? ek_inner : ek_outer[d])

/* These tell `i` from `int i` by its first word. */
#define EK_INDEX_TYPE_(i) EK_INDEX_TYPE_OF_(i)
#define EK_INDEX_TYPE_OF_(i) EK_PROBE_(EK_NARROW_##i, ek_index)
#define EK_INT_INDEX_BIT_(rank, k, i) | (sizeof(EK_INDEX_TYPE_(i)) == sizeof(int)) << ((rank) - (k))
#define EK_NARROW_int ~, int,
#define EK_TYPED_int ~, ,
#define EK_TYPED_ek_index ~, ,

#define EK_SCAN_MOST_INDICES_ 1
#define EK_SCAN_BARRED_FORMS_ (EK_EXACT_BIT_ | EK_ARRAY_BIT_)
#define EK_SCAN_DECLARE_(indices, final) EK_FLAT_DECLARE_(indices, ~), EK_UNUSED_ const bool final
#define EK_SCAN_PASS_(rank, indices) (EK_INDEX_TYPE_(EK_TAIL_OF_ indices)) ek_inner, ek_flag

#define EK_TEAM_MOST_INDICES_ 1
#define EK_TEAM_BARRED_FORMS_ 0
#define EK_TEAM_DECLARE_(indices, head) EK_UNUSED_ const ek_team EK_TAIL_OF_ indices
#define EK_TEAM_PASS_(rank, indices) *ek_member

#if EK_ON_DEVICE
#define EK_LAUNCHER_(...)
#define EK_STRUCT_DESCRIPTION_(...)
#else
#include <einkorn/host/launcher.h>
#endif

#endif
