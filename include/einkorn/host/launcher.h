/* The host half of a kernel definition: its descriptor, its loops, and the typed function that launches it.
 * Included by kernel/define.h. */
#ifndef EK_HOST_LAUNCHER_H
#define EK_HOST_LAUNCHER_H

#if defined(__GNUC__) && !defined(__clang__)
#pragma GCC system_header /* see preprocessor.h */
#endif

#include <einkorn/host/loops.h>

#ifdef EK_CHECK
#define EK_CHECKED_BUILD_ true
#else
#define EK_CHECKED_BUILD_ false
#endif

/* The library's build defines this as true. */
#ifndef EK_OWN_KERNELS_
#define EK_OWN_KERNELS_ false
#endif

/* A listing names its kernel's host code only if that may be launched by name. Otherwise the compiler can still drop
 * the code of a kernel which nothing launches. */
#if defined(EK_BY_NAME) || (defined(__PIC__) && !defined(__PIE__) && !EK_OWN_KERNELS_)
#define EK_IF_BY_NAME_(code) code
#else
#define EK_IF_BY_NAME_(code) NULL
#endif

/* Under -pedantic GCC remarks on each call that passes a mutable view for a const one, and can be silenced only at the
 * call. So from a file's first kernel on, GCC's -pedantic is off unless EK_KEEP_PEDANTIC is defined. */
#if defined(__clang__) || defined(__cplusplus) || defined(EK_KEEP_PEDANTIC)
#define EK_ALLOW_CONST_VIEW_ARGUMENTS_
#else
#define EK_ALLOW_CONST_VIEW_ARGUMENTS_ _Pragma("GCC diagnostic ignored \"-Wpedantic\"")
#endif

/* clang-format off */
/* Writes a function that runs a task in the right copy of the walk. One index meets a first unit stride only in an
 * EK_FOR over views of several dimensions. `general` is the statement for a task without unit strides. */
#define EK_RUN_(attributes, leave, function, general, name, rank, ...)                                                 \
  attributes EK_WHOLE_LOOP_ __attribute__((__noinline__)) static void function(const ek_task_ *ek_task) {              \
    if (ek_task->unit == EK_LAST_UNIT_) {                                                                              \
      EK_BY_LISTS_(EK_WALK_LISTED_, EK_WALK_UNLISTED_, __VA_ARGS__)(name, EK_LAST_UNIT_)                               \
    } else if (((rank) > 1 || name##_ek_takes_first) && ek_task->unit == EK_FIRST_UNIT_) {                             \
      EK_BY_LISTS_(EK_WALK_LISTED_, EK_WALK_UNLISTED_, __VA_ARGS__)(name, EK_FIRST_UNIT_)                              \
    } else                                                                                                             \
      general;                                                                                                         \
    leave;                                                                                                             \
  }
/* Below -O2, GCC leaves the registers' upper halves in use, which can slow later SSE code a hundredfold. */
#define EK_LEAVE_AVX_ __builtin_ia32_vzeroupper()
#define EK_GENERAL_WALK_(name) name##_ek_walk(ek_task, EK_NO_UNIT_, EK_UNLISTED_)

/* The same for each instruction set. The general walk gains from fused multiply-adds, but not from AVX-512. Few CPUs
 * lack AVX2, so they get a single copy, which saves much time in compiling. A reduction's still takes `unit`, as that
 * decides the order of its additions. */
#if defined(EK_CHECKER_) /* which gains nothing from unit strides */
#define EK_RUN_BASELINE_(name, ...) static void name##_ek_run(const ek_task_ *ek_task) { EK_GENERAL_WALK_(name); }
#define EK_RUN_AVX2_(...)
#define EK_AVX2_OR_(name, otherwise) otherwise
#elif defined(EK_FOR_AVX2_)
#define EK_RUN_BASELINE_(name, ...)                                                                                    \
  static void name##_ek_run(const ek_task_ *ek_task) {                                                                 \
    name##_ek_walk(ek_task, EK_HAS_REDUCERS_(name) ? ek_task->unit : EK_NO_UNIT_, EK_UNLISTED_);                       \
  }
#define EK_RUN_AVX2_(name, ...)                                                                                        \
  EK_RUN_(EK_FOR_AVX2_, EK_LEAVE_AVX_, name##_ek_run_avx2, EK_GENERAL_WALK_(name), name, __VA_ARGS__)
#define EK_AVX2_OR_(name, otherwise) name##_ek_run_avx2
#else
#define EK_RUN_BASELINE_(name, ...) EK_RUN_(, (void)0, name##_ek_run, EK_GENERAL_WALK_(name), name, __VA_ARGS__)
#define EK_RUN_AVX2_(...)
#define EK_AVX2_OR_(name, otherwise) otherwise
#endif
#ifdef EK_FOR_AVX512_
#define EK_RUN_AVX512_(name, ...)                                                                                      \
  EK_RUN_(EK_FOR_AVX512_, EK_LEAVE_AVX_, name##_ek_run_avx512, EK_AVX2_OR_(name, name##_ek_run)(ek_task), name,        \
          __VA_ARGS__)
#define EK_AVX512_OR_(name, otherwise) name##_ek_run_avx512
#else
#define EK_RUN_AVX512_(...)
#define EK_AVX512_OR_(name, otherwise) otherwise
#endif

/* Writes the functions that the library calls, NAME_ek_run for items and NAME_ek_records for partials, and then the
 * launcher NAME, which packs its arguments into a struct and passes that to the library with the descriptor. */
#define EK_LAUNCHER_(PATTERN, name, rank, reducers, ...)                                                               \
  EK_BY_LISTS_(EK_DEFINE_LISTS_, EK_NOTHING_, __VA_ARGS__)(name, __VA_ARGS__)                                          \
  enum { name##_ek_takes_first = PATTERN == EK_FLAT_ && !name##_ek_forms &&                                            \
                                 (0 EK_PARAMS_(EK_PARAM_DEEP_, ~, __VA_ARGS__)) };                                     \
  EK_DEFINE_LENGTHS_(PATTERN == EK_FLAT_ && (rank) == 1 && !name##_ek_takes_first, name, __VA_ARGS__)                  \
  PATTERN##WALK_(name, rank, reducers, __VA_ARGS__)                                                                    \
  EK_RUN_BASELINE_(name, rank, __VA_ARGS__)                                                                            \
  EK_RUN_AVX2_(name, rank, __VA_ARGS__)                                                                                \
  EK_RUN_AVX512_(name, rank, __VA_ARGS__)                                                                              \
  static void name##_ek_records(ek_record_action_ ek_action, const void *ek_packed, void *ek_to, const void *ek_from,  \
                                ek_index ek_count, size_t ek_stride) {                                                 \
    const name##_ek_args *const ek_args = (const name##_ek_args *)ek_packed;                                           \
    if (ek_action == EK_RECORDS_FINISH_) name##_ek_finish(ek_args, NULL, (const name##_ek_acc *)ek_from, 0, 1);        \
    else if (ek_action == EK_RECORDS_INIT_)                                                                            \
      for (; ek_count--; ek_to = (char *)ek_to + ek_stride)                                                            \
        name##_ek_init(ek_args, (name##_ek_acc *)ek_to, NULL, 0, 1);                                                   \
    else                                                                                                               \
      for (; ek_count--; ek_from = (const char *)ek_from + ek_stride)                                                  \
        name##_ek_join(ek_args, (name##_ek_acc *)ek_to, (const name##_ek_acc *)ek_from, 0, 1);                         \
  }                                                                                                                    \
  EK_LISTING_(PATTERN, name, rank, reducers, __VA_ARGS__)                                                              \
  EK_UNUSED_ static ek_status name(PATTERN##POLICY_(rank) ek_policy                                                    \
                                   EK_REDUCERS_(EK_REDUCER_GIVEN_, name, reducers)                                     \
                                   EK_PARAMS_(EK_PARAM_TAKE_, name, __VA_ARGS__)) {                                    \
    static ek_kernel_ ek_kernel = {EK_DESCRIPTOR_HEAD_(PATTERN, name, rank), name##_ek_run, name##_ek_records, NULL,   \
                                   &name##_ek_listing, EK_AVX2_OR_(name, NULL), EK_AVX512_OR_(name, NULL),             \
                                   name##_ek_int_indices, {0}};                                                        \
    name##_ek_args ek_args;                                                                                            \
    EK_REDUCERS_(EK_REDUCER_PACK_, name, reducers)                                                                     \
    EK_PARAMS_(EK_PARAM_PACK_, ~, __VA_ARGS__)                                                                         \
    return PATTERN##LAUNCH_;                                                                                           \
  }                                                                                                                    \
  EK_ALLOW_CONST_VIEW_ARGUMENTS_

/* Lists the kernel with the library for as long as its file is loaded. */
#define EK_LISTING_(PATTERN, name, rank, reducers, ...)                                                                \
  static const ek_param_ name##_ek_params[] = {EK_REDUCERS_(EK_REDUCER_DESCRIBE_, name, reducers)                      \
                                               EK_PARAMS_(EK_PARAM_DESCRIBE_, name, __VA_ARGS__) EK_ZERO_};            \
  static ek_listing_ name##_ek_listing = {NULL, NULL, EK_OWN_KERNELS_,                                                 \
                                          {EK_DESCRIPTOR_HEAD_(PATTERN, name, rank), EK_IF_BY_NAME_(name##_ek_run),    \
                                           EK_IF_BY_NAME_(name##_ek_records), NULL, NULL,                              \
                                           EK_IF_BY_NAME_(EK_AVX2_OR_(name, NULL)),                                    \
                                           EK_IF_BY_NAME_(EK_AVX512_OR_(name, NULL)), name##_ek_int_indices, {0}},     \
                                          NULL};                                                                       \
  __attribute__((__constructor__(101))) static void name##_ek_list(void) { ek_list_kernel_(&name##_ek_listing); }      \
  __attribute__((__destructor__(101))) static void name##_ek_unlist(void) { ek_unlist_kernel_(&name##_ek_listing); }
#define EK_DESCRIPTOR_HEAD_(PATTERN, name, rank)                                                                       \
  EK_KERNEL_VERSION_, PATTERN, rank, EK_CHECKED_BUILD_, #name, __FILE__, __LINE__, &ek_unit_, name##_ek_params,        \
  sizeof(name##_ek_args), name##_ek_forms ? sizeof(name##_ek_acc) : 0, EK_ALIGNOF_(name##_ek_acc)

/* A bundle's parameter table, and the function that restates the unit strides of its views. */
#define EK_STRUCT_DESCRIPTION_(S, ...)                                                                                 \
  EK_EACH_LIST_(EK_REFUSE_LIST_, S, __VA_ARGS__)                                                                       \
  enum { S##_ek_deep = 0 EK_PARAMS_(EK_PARAM_DEEP_, ~, __VA_ARGS__) };                                                 \
  EK_UNUSED_ static const ek_param_ S##_ek_members[] = {EK_PARAMS_(EK_MEMBER_DESCRIBE_, S, __VA_ARGS__) EK_ZERO_};     \
  EK_INLINE_ void S##_ek_unit(EK_UNUSED_ S *ek_bundle, EK_UNUSED_ bool ek_left, EK_UNUSED_ bool ek_owns) {             \
    EK_PARAMS_(EK_PARAM_UNIT_, (ek_bundle, ek_left), __VA_ARGS__)                                                      \
  }

#define EK_PARAM_DESCRIBE_(kernel, ...) EK_DESCRIBE_(kernel##_ek_args, kernel, __VA_ARGS__)
#define EK_MEMBER_DESCRIBE_(S, ...) EK_DESCRIBE_(S, S, __VA_ARGS__)
#define EK_DESCRIBE_(S, owner, FORM, name, access, A, B)                                                               \
  {#name, offsetof(S, name), sizeof(((S *)0)->name), access, FORM##ABOUT_(EK_TYPE_NAME_(owner, name), B), {0},         \
   EK_PROBE_(FORM##INNER_, EK_NO_INNER_)(EK_TYPE_NAME_(owner, name), B)},
#define EK_REDUCER_DESCRIBE_(kernel, FORM, name, T, init, join)                                                        \
  EK_DESCRIBE_RESULT_(EK_PASTE_(kernel, _ek_args), FORM, name, EK_TYPE_NAME_(kernel, name))
#define EK_DESCRIBE_RESULT_(S, FORM, name, T)                                                                          \
  {#name, offsetof(S, name), sizeof(ek_result_), EK_WRITE,                                                             \
   FORM##BIT_ == EK_ARRAY_BIT_ ? EK_PARAM_ARRAY_RESULT_ : EK_PARAM_RESULT_, 0, ek_type_of(T), sizeof(T), NULL,         \
   EK_ALIGNOF_(T), {0}, EK_PAIR_INNER_(T)},
/* clang-format on */

/* The member `inner` of an ek_param_. */
#define EK_NO_INNER_(...) 0
#define EK_VALUE_INNER_ ~, EK_INNER_OF_VALUE_
#define EK_INNER_OF_VALUE_(T, kind) EK_PROBE_(kind##INNER_, EK_NO_INNER_)(T)
#define EK_PARAM_POINTER_INNER_ ~, EK_POINTER_INNER_
#define EK_POINTEE_(T, code) ((uint64_t)(code) + sizeof(T) * EK_INNER_SIZE_)
#ifdef __cplusplus
template <class T> constexpr uint64_t ek_inner_ = 0;
template <class T> constexpr uint64_t ek_inner_<ek_loc_<T>> = (uint64_t)ek_type_of(T) + EK_INNER_LOC_;
template <class T> constexpr uint64_t ek_inner_<ek_bounds_<T>> = (uint64_t)ek_type_of(T) + EK_INNER_BOUNDS_;
#define EK_POINTER_CASE_(c, T, tag, code)                                      \
  template <> inline constexpr uint64_t ek_inner_<T *> = EK_POINTEE_(T, code); \
  template <> inline constexpr uint64_t ek_inner_<const T *> = EK_POINTEE_(T, code) + EK_INNER_CONST_;
EK_BUILTIN_TYPES_(EK_POINTER_CASE_, ~)
#define EK_PAIR_INNER_(T) (ek_inner_<T>)
#define EK_POINTER_INNER_(T) (ek_inner_<T>)
#else
#define EK_PAIR_INNER_CASE_(c, T, tag, code)                \
  struct ek_loc_##tag * : (uint64_t)(code) + EK_INNER_LOC_, \
      struct ek_bounds_##tag * : (uint64_t)(code) + EK_INNER_BOUNDS_,
#define EK_POINTER_CASE_(c, T, tag, code) \
  T * : EK_POINTEE_(T, code), const T * : EK_POINTEE_(T, code) + EK_INNER_CONST_,
#define EK_PAIR_INNER_(T) _Generic((T *)0, EK_REAL_TYPES_(EK_PAIR_INNER_CASE_, ~) default : 0)
#define EK_POINTER_INNER_(T) _Generic((T)0, EK_BUILTIN_TYPES_(EK_POINTER_CASE_, ~) default : 0)
#endif

#define EK_PARAM_GIVEN_(c, FORM, name, access, A, B) , FORM##GIVEN_(A, B) name
#define EK_PARAM_TAKE_(kernel, FORM, name, access, A, B) , FORM##GIVEN_(EK_ALIASED_(kernel, FORM, name, A), B) name
#define EK_PARAM_PACK_(c, FORM, name, access, A, B) \
  __builtin_memcpy((void *)&ek_args.name, (const void *)&name, sizeof ek_args.name);
#define EK_REDUCER_GIVEN_(kernel, FORM, name, T, init, join) , EK_TYPE_NAME_(kernel, name) * name
#define EK_REDUCER_PACK_(c, FORM, name, T, init, join) ek_args.name.to = name;

#define EK_FLAT_POLICY_(rank) ek_policy##rank
#define EK_FLAT_LAUNCH_ \
  ek_launch_range_(&ek_kernel, ek_policy.exec, ek_policy.lo, ek_policy.hi, &ek_policy.hints, &ek_args)
#define EK_SCAN_POLICY_ EK_FLAT_POLICY_
#define EK_SCAN_LAUNCH_ EK_FLAT_LAUNCH_
#define EK_TEAM_POLICY_(rank) ek_team_policy
#define EK_TEAM_LAUNCH_ ek_launch_teams_(&ek_kernel, &ek_policy, &ek_args)

#endif
