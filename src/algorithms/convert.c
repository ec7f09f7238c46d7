/* Copies that change the element type. Where a value might not fit, one launch looks for such a value before another
 * writes anything. Each value is rounded once, so every processor gives the same bits. */
#include "algorithms/array.h"
#include "algorithms/narrow.h"

#include "base/describe.h"
#include "base/shape.h"

#include <einkorn/host/library.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

EK_KERNELS_BEGIN

/* The two types as one constant, so that the commonest conversions can be listed. */
#define PAIR(to, from) ((int)(to)*256 + (int)(from))
#define COMMON_PAIRS                                                                                            \
  PAIR(EK_TYPE_DOUBLE, EK_TYPE_FLOAT), PAIR(EK_TYPE_FLOAT, EK_TYPE_DOUBLE), PAIR(EK_TYPE_INT64, EK_TYPE_INT32), \
      PAIR(EK_TYPE_INT32, EK_TYPE_INT64)

/* The bytes of a number, or of each part of a complex one. */
EK_INLINE_ int part_bytes(int type) {
  if (type == EK_TYPE_BOOL || type == EK_TYPE_INT8 || type == EK_TYPE_UINT8) return 1;
  if (type == EK_TYPE_INT16 || type == EK_TYPE_UINT16 || type == EK_TYPE_HALF || type == EK_TYPE_BFLOAT16) return 2;
  if (type == EK_TYPE_INT32 || type == EK_TYPE_UINT32 || type == EK_TYPE_FLOAT || type == EK_TYPE_COMPLEX_FLOAT)
    return 4;
  return 8;
}

/* A number of any type. An integer's is its sign and `magnitude`, and `real` is the nearest double. */
typedef struct number {
  bool negative;
  uint64_t magnitude;
  double real, imaginary;
} number;

EK_INLINE_ double widen(uint64_t bits, int type) {
  const ek_half half = {(uint16_t)bits};
  const ek_bfloat16 brain = {(uint16_t)bits};
  if (part_bytes(type) == 8) return ek_double_from_bits(bits);
  if (part_bytes(type) == 4) return (double)ek_float_from_bits((uint32_t)bits);
  return (double)(type == EK_TYPE_HALF ? ek_half_to_float(half) : ek_bfloat16_to_float(brain));
}

EK_INLINE_ number load(const char *cell, int type) {
  const int size = part_bytes(type);
  const uint64_t bits = ek_load_word(cell, size);
  number x = {false, 0, 0, 0};
  if (EK_IS_INTEGER_TYPE_(type)) {
    const ek_format format = ek_format_of(type, size);
    x.negative = (bits & format.sign) != 0;
    x.magnitude = x.negative ? (0 - bits) & format.all : bits;
    x.real = x.negative ? -(double)x.magnitude : (double)x.magnitude;
    return x;
  }
  x.real = widen(bits, type);
  if (EK_IS_COMPLEX_TYPE_(type)) x.imaginary = widen(ek_load_word(cell + size, size), type);
  return x;
}

EK_INLINE_ uint64_t greatest(int type) {
  const ek_format format = ek_format_of(type, part_bytes(type));
  return type == EK_TYPE_BOOL ? 1 : format.all - format.sign;
}

EK_INLINE_ bool fits_integer(number x, int to, int from) {
  const uint64_t sign = ek_format_of(to, part_bytes(to)).sign;
  if (EK_IS_INTEGER_TYPE_(from)) return x.magnitude <= (x.negative ? sign : greatest(to));
  return x.real == floor(x.real) && x.real >= -(double)sign && x.real < (double)greatest(to) + 1;
}

EK_INLINE_ bool fits(number x, int to, int from) {
  if (x.imaginary != 0 && !EK_IS_COMPLEX_TYPE_(to)) return false;
  if (EK_IS_INTEGER_TYPE_(to)) return fits_integer(x, to, from);
  double real = x.real, imaginary = x.imaginary;
  ek_narrow(&real, to, part_bytes(to));
  ek_narrow(&imaginary, to, part_bytes(to));
  if (!EK_IS_INTEGER_TYPE_(from)) return !isinf(real) == !isinf(x.real) && !isinf(imaginary) == !isinf(x.imaginary);
  return real == x.real && fabs(real) < 0x1p64 && (uint64_t)fabs(real) == x.magnitude;
}

/* For a number that fits. */
EK_INLINE_ void store(char *cell, number x, int to, int from) {
  const int size = part_bytes(to);
  if (EK_IS_INTEGER_TYPE_(to)) {
    const bool negative = EK_IS_INTEGER_TYPE_(from) ? x.negative : x.real < 0;
    const uint64_t magnitude = EK_IS_INTEGER_TYPE_(from) ? x.magnitude : (uint64_t)fabs(x.real);
    ek_store_word(cell, size, negative ? 0 - magnitude : magnitude);
    return;
  }
  ek_store_word(cell, size, ek_narrow(&x.real, to, size));
  if (EK_IS_COMPLEX_TYPE_(to)) ek_store_word(cell + size, size, ek_narrow(&x.imaginary, to, size));
}

EK_REDUCE(ek_find_misfit, (i, j, k), (ek_min(ek_index, first)), ek_struct_in(ek_array, from),
          ek_struct_in(ek_walk, positions), ek_constant(int, pair, COMMON_PAIRS)) {
  if (fits(load(ek_cell(from.cells, ek_place_at(&from.walk, i, j, k)), pair % 256), pair / 256, pair % 256)) return;
  const ek_index position = ek_place_at(&positions, i, j, k);
  if (position < *first) *first = position;
}

EK_FOR(ek_convert_array, (i, j, k), ek_struct(ek_array, to), ek_struct_in(ek_array, from),
       ek_constant(int, pair, COMMON_PAIRS)) {
  const number x = load(ek_cell(from.cells, ek_place_at(&from.walk, i, j, k)), pair % 256);
  store(ek_cell(to.cells, ek_place_at(&to.walk, i, j, k)), x, pair / 256, pair % 256);
}

EK_KERNELS_END

static bool always_fits(int to, int from) {
  if (EK_IS_COMPLEX_TYPE_(from) && !EK_IS_COMPLEX_TYPE_(to)) return false;
  const bool wider = part_bytes(to) > part_bytes(from);
  if (!EK_IS_INTEGER_TYPE_(from))
    return !EK_IS_INTEGER_TYPE_(to) && (wider || (part_bytes(to) == part_bytes(from) && to != EK_TYPE_HALF));
  if (!EK_IS_INTEGER_TYPE_(to)) return wider;
  return greatest(to) >= greatest(from) &&
         ek_format_of(to, part_bytes(to)).sign >= ek_format_of(from, part_bytes(from)).sign;
}

static ek_description describe_number(number x, ek_type type) {
  ek_description out;
  if (EK_IS_INTEGER_TYPE_(type))
    snprintf(out.text, sizeof out.text, "%s%" PRIu64, x.negative ? "-" : "", x.magnitude);
  else if (EK_IS_COMPLEX_TYPE_(type))
    snprintf(out.text, sizeof out.text, "%.17g%+.17gi", x.real, x.imaginary);
  else
    snprintf(out.text, sizeof out.text, "%.17g", x.real);
  return out;
}

/* Waits, and refuses the first element in C's order that does not fit. */
static void require_fit(ek_call *call, ek_type to, ek_any_view from, const char *label) {
  const ek_any_view positions = ek_positions_in(call, from);
  const ek_nest nest = EK_NEST(call, from, positions);
  ek_index first = 0, index[EK_MAX_RANK];
  EK_THEN(call, ek_find_misfit(ek_nest_range(call, &nest), &first, ek_array_in(&nest, &from),
                               ek_walk_of(&nest, &positions), PAIR(to, from.type)));
  if (call->status || first >= ek_count_of(&from)) return;
  uint64_t element[2] = {0};
  ek_indices_at(index, &from, first);
  EK_THEN(call, ek_get_on_any(call->exec, element, from, index));
  ek_call_require(call, false, EK_ERROR_ARGUMENT, "element %s of view \"%s\" is %s, which %s cannot hold.",
                  ek_describe_tuple(index, from.rank).text, label,
                  describe_number(load((const char *)element, (int)from.type), from.type).text,
                  ek_describe_type(to, 0).text);
}

/* A view that the queue does not reach passes through a temporary, and so does a source that the output overlaps. */
static void convert(ek_call *call, ek_any_view to, ek_any_view from) {
  const bool checks = !always_fits((int)to.type, (int)from.type);
  ek_call_require(call, !checks || !ek_is_recording_(call->exec), EK_ERROR_STATE,
                  "a graph cannot record a conversion from %s to %s, which waits to check each value. Write a kernel.",
                  ek_describe_type(from.type, 0).text, ek_describe_type(to.type, 0).text);
  const bool fetches =
      ek_out_of_reach_(call->exec, from.handle) || ek_columns_may_overlap(ek_span_column(&to), ek_span_column(&from));
  const bool sends = ek_out_of_reach_(call->exec, to.handle);
  const ek_any_view source = fetches ? ek_call_temporary_view(call, from) : from;
  const ek_any_view target = sends ? ek_call_temporary_view(call, to) : to;
  if (fetches) EK_THEN(call, ek_copy_on_any(call->exec, source, from));
  if (checks) require_fit(call, to.type, source, ek_label(from));
  const ek_nest nest = EK_NEST(call, target, source);
  EK_THEN(call, ek_convert_array(ek_nest_range(call, &nest), ek_array_in(&nest, &target), ek_array_in(&nest, &source),
                                 PAIR(to.type, from.type)));
  if (sends) EK_THEN(call, ek_copy_on_any(call->exec, to, target));
}

static ek_status check_and_convert(ek_call call, ek_any_view to, ek_any_view from) {
  const unsigned needs = EK_NEED_BUILTIN | EK_NEED_ANY_RANK | EK_NEED_ANYWHERE;
  ek_call_argument(&call, "to", to, needs | EK_NEED_WRITABLE);
  ek_call_argument(&call, "from", from, needs);
  if (call.status) return call.status;
  if (to.rank != from.rank || memcmp(to.extent, from.extent, (size_t)to.rank * sizeof *to.extent) != 0)
    ek_call_require(&call, false, EK_ERROR_ARGUMENT,
                    "view \"%s\" has extents %s, but its source \"%s\" has %s. Slice one to match the other.",
                    ek_label(to), ek_describe_tuple(to.extent, to.rank).text, ek_label(from),
                    ek_describe_tuple(from.extent, from.rank).text);
  else if (to.type == from.type)
    call.status = ek_copy_on_any(call.exec, to, from);
  else if (ek_count_of(&to))
    convert(&call, to, from);
  return ek_call_end(&call);
}

ek_status ek_convert_on_any(ek_exec *exec, ek_any_view to, ek_any_view from) {
  return check_and_convert(ek_call_begin("ek_convert_on", exec), to, from);
}

/* A device converts if either view is in its memory. */
ek_status ek_convert_any(ek_any_view to, ek_any_view from) {
  ek_status status = ek_check_view_(to, "ek_convert");
  if (!status) status = ek_access_(NULL, NULL, 0);
  if (status) return status;
  ek_exec *const home = ek_home_exec_(to.handle);
  ek_exec *const exec = ek_exec_is_device(home) ? home : ek_home_exec_(from.handle);
  status = check_and_convert(ek_call_begin("ek_convert", exec), to, from);
  return status ? status : ek_fence(exec);
}
