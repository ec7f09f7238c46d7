/* Allocating, wrapping, reshaping, mirroring and copying views. Each macro checks types and ranks when it is compiled,
 * evaluates its arguments once, and calls a function whose name ends in _any. It gives an ek_status unless it says
 * so. */
#ifndef EK_VIEW_H
#define EK_VIEW_H

#include <einkorn/any_view.h>
#include <einkorn/exec.h>
#include <einkorn/kernel/slice.h>

/* How to allocate. Zero is the default for each. */
typedef struct ek_options {
  ek_exec *exec; /* NULL: the default queue */
  ek_space space;
  ek_layout layout;
  bool no_zero;                /* the contents start arbitrary */
  bool no_cache;               /* the memory goes back to the system when it is released */
  bool pad;                    /* each row, or column in EK_LEFT, starts on a cache line */
  bool dual;                   /* with a host copy as well: see dual.h */
  ek_index begin[EK_MAX_RANK]; /* the lower bounds */
  uint64_t ek_reserved_[4];
} ek_options;

#ifdef __cplusplus
#define EK_OPTIONS(...) (ek_options{__VA_ARGS__})
#else
#define EK_OPTIONS(...) (__extension__(ek_options){__VA_ARGS__})
#endif

/* New views, which the caller owns and passes to ek_release. They are zeroed, and in the queue's own memory.
 *
 *   ek_alloc(&v, label, exec, n...)
 *   ek_alloc_with(&v, label, EK_OPTIONS(.exec = exec, .layout = EK_LEFT), n...)
 *   ek_alloc_dual(&v, label, exec, n...)      the same as the option .dual = true
 *   ek_alloc_like(&v, label, exec, model)     the model's bounds and order of dimensions; NULL: in the model's memory
 *   ek_view_from_rows(&v, label, exec, rows, lengths, count)     a copy of `count` host arrays of equal length */
#define ek_alloc(pointer, label, ...) \
  EK_ALLOC_("ek_alloc", pointer, label, ek_options_for_(EK_FIRST_(__VA_ARGS__), false), __VA_ARGS__)
#define ek_alloc_with(pointer, label, ...) \
  EK_ALLOC_("ek_alloc_with", pointer, label, EK_FIRST_(__VA_ARGS__), __VA_ARGS__)
#define ek_alloc_dual(pointer, label, ...) \
  EK_ALLOC_("ek_alloc_dual", pointer, label, ek_options_for_(EK_FIRST_(__VA_ARGS__), true), __VA_ARGS__)
#define ek_alloc_like(pointer, label, exec, model)                                         \
  EK_OUTPUT_(pointer, EK_CHECK_RANKS_("ek_alloc_like", *ek_target_, EK_VIEW_LIKE_(model)), \
             EK_ALLOCATING_(ek_alloc_like_any), label, exec,                               \
             ek_retype_(ek_any(model), EK_SHAPE_FOR_(*ek_target_, NULL)))
#define ek_view_from_rows(pointer, label, exec, rows, lengths, count)                                             \
  EK_OUTPUT_(pointer, EK_STATIC_ASSERT_(ek_rank(*ek_target_) == 2, "ek_view_from_rows makes a view of rank 2");   \
             EK_CHECK_POINTER_("ek_view_from_rows", *ek_target_, *(rows)), EK_ALLOCATING_(ek_view_from_rows_any), \
             label, exec, EK_SHAPE_FOR_(*ek_target_, NULL), (const void *const *)(const void *)(rows), lengths, count)

/* Views of memory that the caller owns, and must fence before freeing. EK_DEFAULT_SPACE asks where the memory is.
 *
 *   ek_wrap(&v, data, space, layout, n...)
 *   ek_wrap_strided(&v, data, space, (n...), (strides...))     strides count elements, and may be zero or negative */
#define ek_wrap(pointer, data, space, ...)                                                                     \
  EK_OUTPUT_(pointer,                                                                                          \
             EK_CHECK_WRAPPED_("ek_wrap", *ek_target_, data) EK_EXTENTS_("ek_wrap", *ek_target_, __VA_ARGS__), \
             ek_wrap_any, data, space, EK_FIRST_(__VA_ARGS__), EK_SHAPE_FOR_(*ek_target_, ek_numbers_ + 1))
#define ek_wrap_strided(pointer, data, space, extents, strides)                                                        \
  EK_OUTPUT_(pointer,                                                                                                  \
             EK_CHECK_WRAPPED_("ek_wrap_strided", *ek_target_, data)                                                   \
                 EK_EXTENTS_("ek_wrap_strided", *ek_target_, ~, EK_UNWRAP_ extents)                                    \
                     EK_NUMBERS_(ek_strides_, "ek_wrap_strided takes one stride", *ek_target_, ~, EK_UNWRAP_ strides), \
             ek_wrap_strided_any, data, space, EK_SHAPE_FOR_(*ek_target_, ek_numbers_ + 1), ek_strides_ + 1)

/* Views that borrow another's memory, as slices do.
 *
 *   ek_reshape(&r, v, n...)       v's elements must be evenly spaced in C's order or in Fortran's, and r has that order
 *   ek_permute(&p, v, axes...)    dimension d of p is dimension axes[d] of v */
#define ek_reshape(pointer, ...)                                                                 \
  EK_OUTPUT_(pointer,                                                                            \
             EK_CHECK_SHARING_("ek_reshape", *ek_target_, EK_VIEW_LIKE_(EK_FIRST_(__VA_ARGS__))) \
                 EK_EXTENTS_("ek_reshape", *ek_target_, __VA_ARGS__),                            \
             ek_reshape_any, ek_any(EK_FIRST_(__VA_ARGS__)), ek_rank(*ek_target_), ek_numbers_ + 1)
#define ek_permute(pointer, ...)                                                                  \
  EK_OUTPUT_(pointer,                                                                             \
             EK_CHECK_ALIAS_("ek_permute", *ek_target_, EK_VIEW_LIKE_(EK_FIRST_(__VA_ARGS__)))    \
                 EK_NUMBERS_(ek_numbers_, "ek_permute takes one axis", *ek_target_, __VA_ARGS__), \
             ek_permute_any, ek_any(EK_FIRST_(__VA_ARGS__)), ek_numbers_ + 1)

/* Whether the elements fill one range of memory from `data` on, in any order of dimensions. A bool. */
#define ek_is_contiguous(v) ek_is_contiguous_any(ek_any(v))

/* Mirrors: the same bounds and layout in another memory. The caller owns each, alias or not. Host memory that partners
 * a GPU's is pinned.
 *
 *   ek_mirror(&h, v)            an alias of v if the host reaches it, else zeroed host memory
 *   ek_mirror_new(&h, v)        always zeroed host memory
 *   ek_mirror_copy(&h, v)       ek_mirror, holding v's elements on return
 *   ek_mirror_to(&d, exec, h)   an alias of h if `exec` reaches it, else a copy in the queue's memory */
#define ek_mirror(pointer, v)                                                                                     \
  EK_OUTPUT_(pointer, EK_CHECK_ALIAS_("ek_mirror", *ek_target_, EK_VIEW_LIKE_(v)), EK_ALLOCATING_(ek_mirror_any), \
             ek_any(v))
#define ek_mirror_new(pointer, v)                                                      \
  EK_OUTPUT_(pointer, EK_CHECK_ALIKE_("ek_mirror_new", *ek_target_, EK_VIEW_LIKE_(v)), \
             EK_ALLOCATING_(ek_mirror_new_any), ek_any(v))
#define ek_mirror_copy(pointer, v)                                                      \
  EK_OUTPUT_(pointer, EK_CHECK_ALIAS_("ek_mirror_copy", *ek_target_, EK_VIEW_LIKE_(v)), \
             EK_ALLOCATING_(ek_mirror_copy_any), ek_any(v))
#define ek_mirror_to(pointer, exec, v)                                                \
  EK_OUTPUT_(pointer, EK_CHECK_ALIAS_("ek_mirror_to", *ek_target_, EK_VIEW_LIKE_(v)), \
             EK_ALLOCATING_(ek_mirror_to_any), exec, ek_any(v))

/* Moving elements, between any layouts and spaces. These wait for every queue and are complete on return. Their _on
 * forms, which take a queue first, are ordered on that queue alone and may return early.
 *
 *   ek_copy(to, from)      equal extents; lower bounds may differ, and overlap behaves as memmove
 *   ek_fill(v, value)
 *   ek_get(&x, v, i...)    one element, into a variable; a view of just one needs no indices */
#define ek_copy(to, from) EK_COPY_VIEWS_("ek_copy", to, from, ek_copy_any(ek_any(to), ek_any(from)))
#define ek_copy_on(exec, to, from) \
  EK_COPY_VIEWS_("ek_copy_on", to, from, ek_copy_on_any(exec, ek_any(to), ek_any(from)))
#define ek_fill(v, ...) EK_FILL_("ek_fill", v, (__VA_ARGS__), ek_fill_any(ek_any(v), &ek_element_))
#define ek_fill_on(exec, v, ...) EK_FILL_("ek_fill_on", v, (__VA_ARGS__), ek_fill_on_any(exec, ek_any(v), &ek_element_))
#define ek_get(pointer, ...) EK_GET_("ek_get", pointer, ek_get_any, (pointer), __VA_ARGS__)
#define ek_get_on(exec, pointer, ...) EK_GET_("ek_get_on", pointer, ek_get_on_any, (exec, pointer), __VA_ARGS__)

/* ek_copy and ek_copy_on between any two built-in element types. A floating value is rounded to the nearest in a
 * floating type, and every other value stays exact. If one overflows or cannot stay exact, the call refuses it and
 * writes nothing. So where the types allow such a value, ek_convert_on waits. */
#define ek_convert(to, from) EK_CONVERT_("ek_convert", to, from, ek_convert_any(ek_any(to), ek_any(from)))
#define ek_convert_on(exec, to, from) \
  EK_CONVERT_("ek_convert_on", to, from, ek_convert_on_any(exec, ek_any(to), ek_any(from)))

/* New extents for a view that the caller owns, with its label, space, layout and lower bounds. Other owners keep the
 * old memory. Elements that are not kept are zero.
 *
 *   ek_resize(&v, n...)     keeps the elements that are within both shapes
 *   ek_realloc(&v, n...)    keeps none */
#define ek_resize(...) EK_RESIZE_("ek_resize", ek_resize_any, EK_FIRST_(__VA_ARGS__), __VA_ARGS__)
#define ek_realloc(...) EK_RESIZE_("ek_realloc", ek_realloc_any, EK_FIRST_(__VA_ARGS__), __VA_ARGS__)

EK_C_BEGIN_

EK_API ek_status ek_alloc_any(ek_any_view *view, const char *label, ek_options options, ek_any_view shape);
EK_API ek_status ek_alloc_like_any(ek_any_view *view, const char *label, ek_exec *exec, ek_any_view model);
EK_API ek_status ek_view_from_rows_any(ek_any_view *view, const char *label, ek_exec *exec, ek_any_view shape,
                                       const void *const *rows, const ek_index *lengths, ek_index count);

/* The view takes `read_only` and the lower bounds from `shape` too. */
EK_API ek_status ek_wrap_any(ek_any_view *view, const void *data, ek_space space, ek_layout layout, ek_any_view shape);
EK_API ek_status ek_wrap_strided_any(ek_any_view *view, const void *data, ek_space space, ek_any_view shape,
                                     const ek_index *stride);

/* ek_slice on the host. `cuts` has one for each dimension of `view`. */
EK_API ek_status ek_slice_any(ek_any_view *slice, ek_any_view view, const ek_cut *cuts);

EK_API ek_status ek_reshape_any(ek_any_view *reshaped, ek_any_view view, int rank, const ek_index *extent);
EK_API ek_status ek_permute_any(ek_any_view *permuted, ek_any_view view, const ek_index *axes);
EK_API bool ek_is_contiguous_any(ek_any_view view);

EK_API ek_status ek_mirror_any(ek_any_view *mirror, ek_any_view view);
EK_API ek_status ek_mirror_new_any(ek_any_view *mirror, ek_any_view view);
EK_API ek_status ek_mirror_copy_any(ek_any_view *mirror, ek_any_view view);
EK_API ek_status ek_mirror_to_any(ek_any_view *mirror, ek_exec *exec, ek_any_view view);

/* `value` is one element, and is read before the call returns. `index` is NULL for a view of one element. */
EK_API ek_status ek_copy_any(ek_any_view to, ek_any_view from);
EK_API ek_status ek_copy_on_any(ek_exec *exec, ek_any_view to, ek_any_view from);
EK_API ek_status ek_fill_any(ek_any_view view, const void *value);
EK_API ek_status ek_fill_on_any(ek_exec *exec, ek_any_view view, const void *value);
EK_API ek_status ek_get_any(void *to, ek_any_view view, const ek_index *index);
EK_API ek_status ek_get_on_any(ek_exec *exec, void *to, ek_any_view view, const ek_index *index);

EK_API ek_status ek_convert_any(ek_any_view to, ek_any_view from);
EK_API ek_status ek_convert_on_any(ek_exec *exec, ek_any_view to, ek_any_view from);

EK_API ek_status ek_resize_any(ek_any_view *view, const ek_index *extent);
EK_API ek_status ek_realloc_any(ek_any_view *view, const ek_index *extent);

EK_C_END_

#include <einkorn/host/view_calls.h>

#endif
