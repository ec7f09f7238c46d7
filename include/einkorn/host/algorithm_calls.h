/* The checks and the plumbing that the typed macros of algorithm.h, sort.h and random.h share. */
#ifndef EK_HOST_ALGORITHM_CALLS_H
#define EK_HOST_ALGORITHM_CALLS_H

#include <einkorn/range.h>
#include <einkorn/view.h>

/* After the declarations in `checks`, gives the call's status. */
#define EK_AFTER_(checks, ...) EK_BLOCK_(checks EK_YIELD_ __VA_ARGS__;)

#define EK_READS_(call, v) EK_STATIC_ASSERT_(ek_rank(EK_VIEW_LIKE_(v)) == 1, call " takes views of rank 1");
#define EK_WRITES_(call, v) EK_READS_(call, v) EK_CHECK_WRITABLE_(call, EK_VIEW_LIKE_(v))
#define EK_ALIKE_(call, a, b) EK_CHECK_ALIKE_(call, EK_VIEW_LIKE_(a), EK_VIEW_LIKE_(b))
#define EK_ELEMENT_OF_(v) EK_ELEMENT_(EK_VIEW_LIKE_(v))
#define EK_ORDERED_(call, v)                                         \
  EK_STATIC_ASSERT_(EK_IS_REAL_TYPE_(ek_type_of(EK_ELEMENT_OF_(v))), \
                    call ": structs and complex numbers have no order of their own");
#define EK_INTEGERS_(call, v) \
  EK_STATIC_ASSERT_(EK_IS_INTEGER_TYPE_(ek_type_of(EK_ELEMENT_OF_(v))), call ": " #v " must be a view of integers");

/* Declares the array ek_views_, of views that the call writes. */
#define EK_VIEW_LIST_(call, ...)                       \
  EK_EACH_(EK_NEXT_IS_WRITABLE_, call, ~, __VA_ARGS__) \
  const ek_any_view ek_views_[] = {EK_EACH_(EK_NEXT_VIEW_, ~, ~, __VA_ARGS__)};
#define EK_NEXT_IS_WRITABLE_(call, k, v) EK_CHECK_WRITABLE_(call, EK_VIEW_LIKE_(v))
#define EK_NEXT_VIEW_(c, k, v) ek_any(v),

/* Declares ek_answer_ as a pointer to one element of v's type, or NULL. */
#ifdef __cplusplus
#define EK_RESULT_FOR_(call, pointer, v) EK_ELEMENT_OF_(v) *const ek_answer_ = (pointer);
#else
#define EK_RESULT_FOR_(call, pointer, v)                                                       \
  EK_STATIC_ASSERT_(EK_POINTS_TO_(pointer, EK_ELEMENT_OF_(v)) || EK_POINTS_TO_(pointer, void), \
                    call ": the variable and the view have different element types");          \
  void *const ek_answer_ = (pointer);
#endif

EK_C_BEGIN_

/* Releases a temporary, or handle 0, and returns the first failure. */
EK_API ek_status ek_end_with_(ek_status status, uint64_t temporary);

EK_C_END_

#endif
