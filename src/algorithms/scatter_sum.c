/* A scatter sum that no order of arrival can change. A first launch finds the largest exponent among each element's
 * addends. A second adds them as fixed-point integers of that scale, whose sums are exact, and a third rounds those. */
#include "algorithms/array.h"
#include "algorithms/narrow.h"

#include "base/describe.h"
#include "base/shape.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

EK_KERNELS_BEGIN

/* The largest addend of an element fills DIGITS digits of DIGIT_BITS bits. Each digit is summed in 64, and so can take
 * 2^33 addends with no carry. The exponents are a double's, with its bias. */
enum { DIGITS = 3, DIGIT_BITS = 30, FRACTION_BITS = 52, BIAS = 1023, NOT_FINITE = 0x7FF };
enum { GUARD_BITS = DIGITS * DIGIT_BITS - FRACTION_BITS - 1 };

/* Row r of `values` goes to row indices[r] - first. The sums are numbered in C's order, `row_size` to a row, and
 * `positions` numbers the values in the same way. */
EK_STRUCT(contributions, ek_struct(ek_array, values), ek_struct(ek_column, indices), ek_struct(ek_walk, rows),
          ek_struct(ek_walk, positions), ek_value(ek_index, first), ek_value(ek_index, row_size))

EK_INLINE_ double real_at(ek_column column, ek_index i) {
  const uint64_t bits = ek_word_at(column, i);
  return column.size == 8 ? ek_double_from_bits(bits) : (double)ek_float_from_bits((uint32_t)bits);
}

/* The bits of an item's addend as a double, and the number of its sum. */
EK_INLINE_ uint64_t addend_at(ek_index *sum, const contributions *c, ek_index i, ek_index j, ek_index k) {
  const ek_index row = ek_place_at(&c->rows, i, j, k);
  *sum = ek_place_at(&c->positions, i, j, k) + (ek_integer_at(c->indices, row) - c->first - row) * c->row_size;
  return ek_double_to_bits(real_at(c->values.cells, ek_place_at(&c->values.walk, i, j, k)));
}

/* A subnormal has the scale of the least normal number, so 0 is left to mean that an element has no addends. */
EK_INLINE_ int exponent_of(uint64_t bits) {
  const int exponent = (int)(bits >> FRACTION_BITS & NOT_FINITE);
  return exponent ? exponent : 1;
}

EK_FOR(ek_find_scales, (i, j, k), ek_scatter_with(int, 1, scales, max), ek_struct_in(contributions, c)) {
  ek_index sum;
  const uint64_t bits = addend_at(&sum, &c, i, j, k);
  ek_scatter_max(scales, exponent_of(bits), sum);
}

/* Where an addend is not finite, digit 0 counts those that are inf or NaN, and digit 1 those that are -inf or NaN. */
EK_FOR(ek_add_digits, (i, j, k), ek_scatter(int64_t, 1, digits), ek_in(int, 1, scales),
       ek_struct_in(contributions, c)) {
  ek_index sum;
  const uint64_t bits = addend_at(&sum, &c, i, j, k), one = (uint64_t)1 << FRACTION_BITS, fraction = bits & (one - 1);
  const bool negative = bits >> 63, normal = bits << 1 >= one << 1;
  const int exponent = exponent_of(bits), scale = ek_at(scales, sum);
  const uint64_t significand = normal ? one | fraction : fraction;
  for (int d = 0; d < DIGITS; d++) {
    const int drop = d * DIGIT_BITS - GUARD_BITS + scale - exponent;
    const uint64_t aligned = drop >= 64 ? 0 : drop >= 0 ? significand >> drop : significand << -drop;
    const int64_t size = (int64_t)(aligned & (((uint64_t)1 << DIGIT_BITS) - 1));
    const bool counts = exponent == NOT_FINITE && (fraction || d == negative);
    const int64_t digit = scale == NOT_FINITE ? counts : negative ? -size : size;
    if (digit) ek_scatter_add(digits, digit, DIGITS * sum + d);
  }
}

/* Takes the sign out before rounding, since the digits of a small negative sum would otherwise cancel. */
EK_INLINE_ double value_of_digits(int64_t low, int64_t middle, int64_t high, int scale) {
  const int64_t mask = ((int64_t)1 << DIGIT_BITS) - 1;
  const bool negative = high + ((middle + (low >> DIGIT_BITS)) >> DIGIT_BITS) < 0;
  if (negative) low = -low, middle = -middle, high = -high;
  middle += low >> DIGIT_BITS;
  high += middle >> DIGIT_BITS;
  const int64_t rest = (middle & mask) << DIGIT_BITS | (low & mask);
  const double unit = (double)((int64_t)1 << 2 * DIGIT_BITS);
  const double size = ldexp((double)high * unit + (double)rest, scale - BIAS - FRACTION_BITS - GUARD_BITS);
  return negative ? -size : size;
}

EK_FOR(ek_round_digits, (i, j, k), ek_struct(ek_array, to), ek_struct_in(ek_walk, positions), ek_in(int64_t, 1, digits),
       ek_in(int, 1, scales)) {
  const ek_index sum = ek_place_at(&positions, i, j, k), place = ek_place_at(&to.walk, i, j, k);
  const int scale = ek_at(scales, sum);
  if (!scale) return;
  const int64_t low = ek_at(digits, DIGITS * sum), middle = ek_at(digits, DIGITS * sum + 1);
  double total = real_at(to.cells, place);
  if (scale == NOT_FINITE)
    total += (low ? (double)INFINITY : 0) - (middle ? (double)INFINITY : 0);
  else
    total += value_of_digits(low, middle, ek_at(digits, DIGITS * sum + 2), scale);
  if (isnan(total)) total = (double)NAN; /* processors differ in the sign and the payload that they would leave */
  ek_put_word(to.cells, place, ek_narrow(&total, to.cells.type, to.cells.size));
}

EK_KERNELS_END

/* A complex view as a real one, with the two parts as a last dimension. */
static ek_any_view parts_of(ek_any_view view) {
  if (!EK_IS_COMPLEX_TYPE_(view.type)) return view;
  view.type = view.type == EK_TYPE_COMPLEX_FLOAT ? EK_TYPE_FLOAT : EK_TYPE_DOUBLE;
  view.element_size /= 2;
  for (int d = 0; d < view.rank; d++) view.stride[d] *= 2;
  view.extent[view.rank] = 2, view.stride[view.rank] = 1, view.begin[view.rank] = 0;
  view.rank++;
  return view;
}

static void add(ek_call *call, ek_any_view to, ek_column indices, ek_any_view values) {
  const ek_index sums = ek_count_of(&to);
  ek_view(int, 1) scales;
  ek_view(int64_t, 1) digits;
  ek_call_view(call, EK_REF_(&scales), ek_call_temporary(call, EK_TYPE_INT32, sizeof(int), sums));
  ek_call_view(call, EK_REF_(&digits), ek_call_temporary(call, EK_TYPE_INT64, sizeof(int64_t), DIGITS * sums));
  EK_THEN(call, ek_fill_on(call->exec, scales, 0));
  EK_THEN(call, ek_fill_on(call->exec, digits, 0));

  const ek_any_view rows = ek_rows_in(values), positions = ek_positions_in(call, values);
  const ek_nest nest = EK_NEST(call, values, rows, positions);
  const contributions c = {ek_array_in(&nest, &values),   indices,     ek_walk_of(&nest, &rows),
                           ek_walk_of(&nest, &positions), to.begin[0], sums / to.extent[0]};
  EK_THEN(call, ek_find_scales(ek_nest_range(call, &nest), scales, c));
  EK_THEN(call, ek_add_digits(ek_nest_range(call, &nest), digits, scales, c));

  const ek_any_view numbers = ek_positions_in(call, to);
  const ek_nest whole = EK_NEST(call, to, numbers);
  EK_THEN(call, ek_round_digits(ek_nest_range(call, &whole), ek_array_in(&whole, &to), ek_walk_of(&whole, &numbers),
                                digits, scales));
}

static void check_shapes(ek_call *call, const ek_any_view *to, ek_index rows, const ek_any_view *values) {
  const bool is_complex = EK_IS_COMPLEX_TYPE_(to->type);
  ek_call_require(call, to->type == EK_TYPE_FLOAT || to->type == EK_TYPE_DOUBLE || is_complex, EK_ERROR_ARGUMENT,
                  "it adds float, double and the complex types. For integers, ek_scatter_add gives the same bits too.");
  ek_call_require(call, to->rank > 0 && to->rank + is_complex <= EK_MAX_RANK, EK_ERROR_ARGUMENT,
                  "to has rank %d, and must have from 1 to %d.", to->rank, EK_MAX_RANK - is_complex);
  if (call->status) return;
  ek_any_view wanted = *to;
  wanted.extent[0] = rows;
  if (values->rank != to->rank || memcmp(values->extent, wanted.extent, (size_t)to->rank * sizeof(ek_index)) != 0)
    ek_call_require(call, false, EK_ERROR_ARGUMENT, "values has extents %s, but needs %s: a row of to for each index.",
                    ek_describe_tuple(values->extent, values->rank).text,
                    ek_describe_tuple(wanted.extent, wanted.rank).text);
  ek_call_require(call, rows <= (ek_index)1 << (63 - DIGIT_BITS), EK_ERROR_ARGUMENT,
                  "there are %" PRId64 " indices, and the limit is 2^%d. Add them in parts.", rows, 63 - DIGIT_BITS);
}

ek_status ek_scatter_sum_any(ek_exec *exec, ek_any_view to, ek_any_view indices, ek_any_view values) {
  ek_call call = ek_call_begin("ek_scatter_sum", exec);
  const ek_column sums = ek_call_argument(&call, "to", to, EK_NEED_WRITABLE | EK_NEED_ANY_RANK);
  const ek_column rows = ek_call_argument(&call, "indices", indices, EK_NEED_INTEGER);
  ek_call_require_same_type(&call, sums, ek_call_argument(&call, "values", values, EK_NEED_ANY_RANK));
  check_shapes(&call, &to, ek_length(rows), &values);
  if (call.status) return call.status;
  ek_call_require_within(&call, "indices", indices, to.begin[0], to.begin[0] + to.extent[0], "the rows of to");
  if (!call.status && ek_count_of(&values)) add(&call, parts_of(to), rows, parts_of(values));
  return ek_call_end(&call);
}
