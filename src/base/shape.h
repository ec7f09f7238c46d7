/* The arithmetic of extents and strides, which looks at no memory and no handle. Errors are set, not raised. */
#ifndef EK_BASE_SHAPE_H
#define EK_BASE_SHAPE_H

#include <einkorn/any_view.h>

/* A view's dimensions, from the one that varies slowest in memory to the one that varies fastest. */
typedef struct ek_order {
  int dimension[EK_MAX_RANK];
} ek_order;

/* `layout` is EK_LEFT, or else stands for EK_RIGHT. */
ek_order ek_order_for(ek_layout layout, int rank);

/* EK_RIGHT's or EK_LEFT's if the strides allow it, which dimensions of one element do not decide. */
ek_order ek_order_of(const ek_any_view *view);

/* Gives the view strides in that order, without gaps unless `pad`, and finds the bytes that it then needs. Refuses
 * negative extents, and sizes or bounds that overflow. `bytes` may be NULL. */
ek_status ek_lay_out(ek_any_view *view, size_t *bytes, ek_order order, bool pad, const char *call);

/* Whether the elements follow one another in memory in that order. */
bool ek_is_packed(const ek_any_view *view, ek_order order);

static inline ek_index ek_count_of(const ek_any_view *view) { return ek_product_(view->extent, view->rank); }

/* Refuses an impossible rank or element size, a negative extent, and an upper bound that overflows. */
ek_status ek_check_shape(const ek_any_view *view, const char *call);

#endif
