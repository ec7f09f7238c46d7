/* What searching and selecting share: equality of elements, and kernels that exist once for each common size. */
#ifndef EK_ALGORITHMS_MATCH_H
#define EK_ALGORITHMS_MATCH_H

#include "algorithms/call.h"

EK_KERNELS_BEGIN

/* The host's compiler does not know a constant's value, so the kernels that do little for each element are defined for
 * each common size too. Size 0 is the general case, and the only one for complex numbers. */
#define SIZES(X) X(0) X(1) X(4) X(8)

/* The column, with a size that is not 0 restated as a constant. */
EK_INLINE_ ek_column sized(ek_column column, int size) {
  if (size) column.size = column.word = size;
  return column;
}

/* The bytes that are compared at a time: a number, a part of a complex one, or a word of a struct. */
EK_INLINE_ int part_size(ek_column column) { return EK_IS_COMPLEX_TYPE_(column.type) ? column.size / 2 : column.word; }

/* As == on numbers. */
EK_INLINE_ bool same_parts(uint64_t a, uint64_t b, ek_format format) {
  return ((a == b) & !ek_is_nan(a, format)) | !((a | b) & format.magnitude);
}

EK_INLINE_ bool same_cells(ek_column a, ek_index i, ek_column b, ek_index j, ek_format format, int size) {
  if (size) return same_parts(ek_load_word(ek_cell(a, i), size), ek_load_word(ek_cell(b, j), size), format);
  const int part = part_size(a) < part_size(b) ? part_size(a) : part_size(b);
  bool same = true;
  for (int at = 0; at < a.size; at += part)
    same &= same_parts(ek_load_word(ek_cell(a, i) + at, part), ek_load_word(ek_cell(b, j) + at, part), format);
  return same;
}

EK_KERNELS_END

/* Which of SIZES suits both columns. */
static inline int size_for(ek_column a, ek_column b) {
  return a.word == a.size && b.word == a.size && !EK_IS_COMPLEX_TYPE_(a.type) ? a.size : 0;
}

#define BY_SIZE(kernel, size) ((size) == 8 ? kernel##8 : (size) == 4 ? kernel##4 : (size) == 1 ? kernel##1 : kernel##0)

static inline ek_format format_of(ek_column column) { return ek_format_of(column.type, column.size); }

static inline ek_policy1 all_of(const ek_call *call, ek_column column) {
  return ek_range(call->exec, 0, ek_length(column));
}

static inline ek_status end_with_result(ek_call *call, ek_index *result, ek_index value) {
  if (!ek_call_end(call) && result) *result = value;
  return call->status;
}

/* For a mask of integers: how many are not 0. For one of bools: where the first true is, or the length. Both wait. */
ek_index ek_count_chosen(ek_call *call, ek_column mask);
ek_index ek_first_chosen(ek_call *call, ek_column mask);

#endif
