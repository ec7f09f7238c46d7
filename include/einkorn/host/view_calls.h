/* The checks and the plumbing that the typed macros of view.h share. Included by view.h. */
#ifndef EK_HOST_VIEW_CALLS_H
#define EK_HOST_VIEW_CALLS_H

/* Stands for v where only its type matters, and may be repeated where v itself may not. */
#ifdef __cplusplus
#define EK_VIEW_LIKE_(v) (v)
#else
#define EK_VIEW_LIKE_(v) (*(__typeof__(EK_AS_VIEW_(v)) *)0)
#endif

#define EK_CHECK_RANKS_(call, a, b) \
  EK_STATIC_ASSERT_(ek_rank(a) == ek_rank(b), call ": the two views have different ranks");
#define EK_CHECK_ALIKE_(call, a, b) EK_CHECK_ELEMENTS_(call, a, b) EK_CHECK_RANKS_(call, a, b)
#define EK_CHECK_ALIAS_(call, to, from) EK_CHECK_SHARING_(call, to, from) EK_CHECK_RANKS_(call, to, from)
#define EK_CHECK_WRITABLE_(call, v) EK_STATIC_ASSERT_(EK_IS_WRITABLE_(v), call " cannot write to a const view");

/* `data` points to v's element type, const or not, or is a void pointer. */
#define EK_POINTS_TO_(data, T) EK_SAME_TYPE_(EK_TYPEOF_(1 ? (data) : 0), T *)
#define EK_CHECK_POINTER_(call, v, data)                                                                \
  EK_STATIC_ASSERT_(EK_POINTS_TO_(data, EK_ELEMENT_(v)) || EK_POINTS_TO_(data, const EK_ELEMENT_(v)) || \
                        EK_POINTS_TO_(data, void) || EK_POINTS_TO_(data, const void),                   \
                    call ": the pointer and the view have different element types");
#define EK_CHECK_WRAPPED_(call, v, data)                                                                 \
  EK_CHECK_POINTER_(call, v, data)                                                                       \
  EK_STATIC_ASSERT_(!EK_IS_WRITABLE_(v) ||                                                               \
                        !(EK_POINTS_TO_(data, const EK_ELEMENT_(v)) || EK_POINTS_TO_(data, const void)), \
                    call ": a pointer to const gives only a const view");

/* Declares an array of a zero and then the integers that follow the list's head, one for each dimension of v. */
#define EK_NUMBERS_(array, rule, v, ...)                                                           \
  EK_STATIC_ASSERT_(ek_rank(v) == EK_COUNT_(__VA_ARGS__), rule " for each dimension of the view"); \
  const ek_index array[] = {0 EK_EACH_(EK_NEXT_INDEX_, ~, __VA_ARGS__)};
#define EK_EXTENTS_(call, v, ...) EK_NUMBERS_(ek_numbers_, call " takes one extent", v, __VA_ARGS__)

#define EK_SHAPE_FOR_(v, extent) ek_any_shape(ek_type_of(EK_ELEMENT_(v)), sizeof *(v).data, ek_rank(v), extent)

/* After the declarations in `first`, calls function(&result, ...) and stores its result in the view at `pointer`.
 * The other arguments know that pointer as ek_target_. If it is NULL the function gets NULL, and refuses it. */
#define EK_OUTPUT_(pointer, first, function, ...)                                                 \
  EK_BLOCK_(EK_DECLARE_TARGET_(ek_target_, pointer) first ek_any_view ek_output_;                 \
            const ek_status ek_outcome_ = function(ek_target_ ? &ek_output_ : NULL, __VA_ARGS__); \
            EK_YIELD_ ek_deliver_(ek_target_, &ek_output_, ek_outcome_);)

/* Wraps the `function` of an EK_OUTPUT_ that may allocate. */
#define EK_ALLOCATING_(function) EK_IF_ALIGNED_WITHIN_(EK_ELEMENT_(*ek_target_), EK_MAX_ALIGNMENT_) function

#define EK_ALLOC_(call, pointer, label, options, ...)                                                            \
  EK_OUTPUT_(pointer, EK_EXTENTS_(call, *ek_target_, __VA_ARGS__), EK_ALLOCATING_(ek_alloc_any), label, options, \
             EK_SHAPE_FOR_(*ek_target_, ek_numbers_ + 1))

#define EK_COPY_VIEWS_(call, to, from, copy)                                                                  \
  EK_BLOCK_(const ek_status ek_outcome_ = copy; EK_CHECK_ALIKE_(call, EK_VIEW_LIKE_(to), EK_VIEW_LIKE_(from)) \
                EK_CHECK_WRITABLE_(call, EK_VIEW_LIKE_(to)) EK_YIELD_ ek_outcome_;)

#define EK_CONVERT_(call, to, from, convert)                                                                     \
  EK_BLOCK_(const ek_status ek_outcome_ = convert; EK_CHECK_RANKS_(call, EK_VIEW_LIKE_(to), EK_VIEW_LIKE_(from)) \
                EK_CHECK_WRITABLE_(call, EK_VIEW_LIKE_(to)) EK_YIELD_ ek_outcome_;)

#define EK_FILL_(call, v, value, fill)                                                                          \
  EK_BLOCK_(EK_CHECK_WRITABLE_(call, EK_VIEW_LIKE_(v)) const EK_ELEMENT_(EK_VIEW_LIKE_(v)) ek_element_ = value; \
            EK_YIELD_ fill;)

/* clang-format off */
#define EK_GET_(call, pointer, function, leading, ...)                                                                 \
  EK_BLOCK_(                                                                                                           \
    EK_DECLARE_VIEW_(ek_source_, EK_FIRST_(__VA_ARGS__))                                                               \
    const ek_index ek_numbers_[] = {0 EK_EACH_(EK_NEXT_INDEX_, ~, __VA_ARGS__)};                                       \
    EK_STATIC_ASSERT_(EK_POINTS_TO_(pointer, EK_ELEMENT_(ek_source_)),                                                 \
                      call ": the variable and the view have different element types");                                \
    EK_STATIC_ASSERT_(EK_COUNT_(__VA_ARGS__) == 0 || EK_COUNT_(__VA_ARGS__) == ek_rank(ek_source_),                    \
                      call " takes no index, or one for each dimension of the view");                                  \
    EK_YIELD_ function(EK_UNWRAP_ leading, ek_any(ek_source_), EK_COUNT_(__VA_ARGS__) ? ek_numbers_ + 1 : NULL);)

#define EK_RESIZE_(call, function, pointer, ...)                                                                       \
  EK_BLOCK_(                                                                                                           \
    EK_DECLARE_TARGET_(ek_target_, pointer)                                                                            \
    EK_EXTENTS_(call, *ek_target_, __VA_ARGS__)                                                                        \
    ek_any_view ek_output_ = ek_view_load_(EK_REF_(ek_target_));                                                       \
    const ek_status ek_outcome_ = function(ek_target_ ? &ek_output_ : NULL, ek_numbers_ + 1);                                              \
    EK_YIELD_ ek_deliver_(ek_target_, &ek_output_, ek_outcome_);)
/* clang-format on */

EK_INLINE_ ek_options ek_options_for_(ek_exec *exec, bool dual) {
  ek_options options = EK_ZERO_;
  options.exec = exec;
  options.dual = dual;
  return options;
}

EK_INLINE_ ek_any_view ek_retype_(ek_any_view view, ek_any_view like) {
  view.type = like.type;
  view.element_size = like.element_size;
  return view;
}

EK_C_BEGIN_

/* Stores *view in a view variable of its rank if `status` is EK_OK, and returns `status`. */
EK_API ek_status ek_deliver_(void *variable, const ek_any_view *view, ek_status status);

EK_C_END_

#endif
