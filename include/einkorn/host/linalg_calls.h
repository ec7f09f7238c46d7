/* The checks and the plumbing that the typed macros of linalg.h share. */
#ifndef EK_HOST_LINALG_CALLS_H
#define EK_HOST_LINALG_CALLS_H

#include <einkorn/host/algorithm_calls.h>

/* An input of rank R with the elements of `like`, an output, and a view of indices. */
#define EK_READS_REALS_(call, v, R, like)                                                                \
  EK_STATIC_ASSERT_(ek_rank(EK_VIEW_LIKE_(v)) == (R), call ": " #v " must be a view of rank " #R);       \
  EK_STATIC_ASSERT_(EK_SAME_TYPE_(EK_ELEMENT_OF_(v), float) || EK_SAME_TYPE_(EK_ELEMENT_OF_(v), double), \
                    call ": " #v " must be a view of float or double");                                  \
  EK_CHECK_ELEMENTS_(call, EK_VIEW_LIKE_(v), EK_VIEW_LIKE_(like))
#define EK_WRITES_REALS_(call, v, R) EK_READS_REALS_(call, v, R, v) EK_CHECK_WRITABLE_(call, EK_VIEW_LIKE_(v))
#define EK_READS_INDICES_(call, v) EK_READS_(call, v) EK_INTEGERS_(call, v)

/* A factor of ek_axpby_any: the element of `view`, or `number` if that view is all zeros. */
typedef struct ek_coefficient {
  double number;
  ek_any_view view;
} ek_coefficient;

/* EK_COEFFICIENT_(a) makes one from either, by overloading in C++ and by _Generic in C. */
#ifdef __cplusplus
#define EK_COEFFICIENT_(a) ek_coefficient_(a)
#define EK_COEFFICIENT_FROM_(tag) ek_coefficient_
#else
#define EK_COEFFICIENT_FROM_(tag) ek_coefficient_from_##tag##_
/* clang-format off */
#define EK_COEFFICIENT_(a)                                                                                             \
  _Generic((a), ek_view(float, 0): EK_COEFFICIENT_FROM_(float),                                                        \
                ek_view(double, 0): EK_COEFFICIENT_FROM_(double),                                                      \
                ek_const_view(float, 0): EK_COEFFICIENT_FROM_(const_float),                                            \
                ek_const_view(double, 0): EK_COEFFICIENT_FROM_(const_double),                                          \
                default: EK_COEFFICIENT_FROM_(number))(a)
/* clang-format on */
#endif

#define EK_DEFINE_COEFFICIENT_(tag, Given, member, value)                \
  EK_INLINE_ ek_coefficient EK_COEFFICIENT_FROM_(tag)(Given ek_given_) { \
    ek_coefficient ek_made_ = EK_ZERO_;                                  \
    ek_made_.member = value;                                             \
    return ek_made_;                                                     \
  }
/* clang-format off */
EK_DEFINE_COEFFICIENT_(number, double, number, ek_given_)
EK_DEFINE_COEFFICIENT_(float, ek_view(float, 0), view, ek_view_load_(EK_REF_(&ek_given_)))
EK_DEFINE_COEFFICIENT_(double, ek_view(double, 0), view, ek_view_load_(EK_REF_(&ek_given_)))
EK_DEFINE_COEFFICIENT_(const_float, ek_const_view(float, 0), view, ek_view_load_(EK_REF_(&ek_given_)))
EK_DEFINE_COEFFICIENT_(const_double, ek_const_view(double, 0), view, ek_view_load_(EK_REF_(&ek_given_)))
/* clang-format on */

#endif
