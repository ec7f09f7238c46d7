/* Sums, products and prefix sums. Signed integers share the kernels of unsigned ones, whose bits they have. */
#include "algorithms/array.h"

EK_KERNELS_BEGIN

#define ARITHMETIC_TYPES(X) \
  X(uint8_t) X(uint16_t) X(uint32_t) X(uint64_t) X(float) X(double) X(ek_complex_float) X(ek_complex_double)

/* The cast makes two uint16_t multiply as unsigned, where as int they could overflow. */
#define MULTIPLY(to, from) EK_SET_(to, (EK_TYPEOF_(1U * (to)[0]))(to)[0] * (from)[0])

#define KERNELS(T)                                                                                                \
  EK_REDUCE(ek_sum_of_##T, (i), (ek_sum(T, total)), ek_in(T, 1, from)) { EK_JOIN_SUM_(total, &ek_at(from, i)); }  \
  EK_REDUCE(ek_prod_of_##T, (i), (ek_custom(T, total, EK_INIT_ONE_, MULTIPLY)), ek_in(T, 1, from)) {              \
    MULTIPLY(total, &ek_at(from, i));                                                                             \
  }                                                                                                               \
  EK_REDUCE(ek_array_sum_of_##T, (i, j, k), (ek_sum(T, total)), ek_in(T, 1, span), ek_struct_in(ek_walk, walk)) { \
    EK_JOIN_SUM_(total, &ek_at(span, ek_place_at(&walk, i, j, k)));                                               \
  }                                                                                                               \
  EK_SCAN(ek_scan_of_##T, (i), (ek_sum(T, total)), final, ek_out(T, 1, to), ek_in(T, 1, from),                    \
          ek_constant(bool, inclusive)) {                                                                         \
    const T before = *total;                                                                                      \
    EK_JOIN_SUM_(total, &ek_at(from, i));                                                                         \
    if (final) ek_at(to, i) = inclusive ? *total : before;                                                        \
  }
ARITHMETIC_TYPES(KERNELS)

EK_KERNELS_END

typedef enum operation { SUM, PRODUCT, INCLUSIVE, EXCLUSIVE } operation;

/* With a `nest`, the input spans an array, and only a sum is possible. */
typedef struct operands {
  ek_column output, input;
  const ek_nest *nest;
  ek_walk walk;
} operands;

#define RUNNER(T)                                                                                             \
  static void run_##T(ek_call *call, operation op, T *total, const operands *of) {                            \
    const ek_policy1 all = ek_range(call->exec, 0, ek_length(of->input));                                     \
    ek_view(T, 1) to, from;                                                                                   \
    ek_call_view(call, EK_REF_(&to), of->output);                                                             \
    ek_call_view(call, EK_REF_(&from), of->input);                                                            \
    EK_THEN(call, of->nest        ? ek_array_sum_of_##T(ek_nest_range(call, of->nest), total, from, of->walk) \
                  : op == SUM     ? ek_sum_of_##T(all, total, from)                                           \
                  : op == PRODUCT ? ek_prod_of_##T(all, total, from)                                          \
                                  : ek_scan_of_##T(all, total, to, from, op == INCLUSIVE));                   \
  }
ARITHMETIC_TYPES(RUNNER)

static ek_status run(ek_call *call, operation op, void *result, operands of) {
  switch (of.input.type) {
  case EK_TYPE_INT8:
  case EK_TYPE_UINT8: run_uint8_t(call, op, result, &of); break;
  case EK_TYPE_INT16:
  case EK_TYPE_UINT16: run_uint16_t(call, op, result, &of); break;
  case EK_TYPE_INT32:
  case EK_TYPE_UINT32: run_uint32_t(call, op, result, &of); break;
  case EK_TYPE_INT64:
  case EK_TYPE_UINT64: run_uint64_t(call, op, result, &of); break;
  case EK_TYPE_FLOAT: run_float(call, op, result, &of); break;
  case EK_TYPE_DOUBLE: run_double(call, op, result, &of); break;
  case EK_TYPE_COMPLEX_FLOAT: run_ek_complex_float(call, op, result, &of); break;
  case EK_TYPE_COMPLEX_DOUBLE: run_ek_complex_double(call, op, result, &of); break;
  default:
    ek_call_require(call, false, EK_ERROR_ARGUMENT,
                    "structs, bool and 16-bit floats have no arithmetic here. Write an EK_REDUCE or an EK_SCAN, or "
                    "count with ek_count.");
  }
  return ek_call_end(call);
}

/* Elements that are evenly spaced are a column, whatever the rank. A product of others is too rare to have kernels of
 * its own, and packs them. */
static ek_status reduce(ek_call call, operation op, void *result, ek_any_view view) {
  ek_call_argument(&call, "the view", view, EK_NEED_ANY_RANK);
  ek_nest nest = EK_NEST(&call, view);
  if (nest.depth > 1 && op == PRODUCT) {
    const ek_any_view packed = ek_call_temporary_view(&call, view);
    EK_THEN(&call, ek_copy_on_any(call.exec, packed, view));
    view = packed;
    nest = EK_NEST(&call, view);
  }
  const bool flat = nest.depth <= 1;
  const ek_column input = flat ? ek_flat_column(&nest, &view) : ek_span_column(&view);
  return run(&call, op, result, (operands){input, input, flat ? NULL : &nest, ek_walk_of(&nest, &view)});
}

/* An item reads its element before it writes, so a scan of a view into itself needs no clone. */
static ek_status scan(ek_call call, operation op, void *total, ek_any_view to, ek_any_view from) {
  const ek_column output = ek_call_argument(&call, "to", to, EK_NEED_WRITABLE);
  const ek_column input = ek_call_argument(&call, "from", from, 0);
  ek_call_require_same_type(&call, output, input);
  ek_call_require_same_length(&call, "to and from", output, input);
  const bool in_place = to.data == from.data && to.stride[0] == from.stride[0];
  return run(&call, op, total,
             (operands){.output = output, .input = in_place ? input : ek_call_unaliased(&call, input, output)});
}

ek_status ek_reduce_sum_any(ek_exec *exec, void *total, ek_any_view view) {
  return reduce(ek_call_begin("ek_reduce_sum", exec), SUM, total, view);
}

ek_status ek_reduce_prod_any(ek_exec *exec, void *product, ek_any_view view) {
  return reduce(ek_call_begin("ek_reduce_prod", exec), PRODUCT, product, view);
}

ek_status ek_inclusive_scan_any(ek_exec *exec, void *total, ek_any_view to, ek_any_view from) {
  return scan(ek_call_begin("ek_inclusive_scan", exec), INCLUSIVE, total, to, from);
}

ek_status ek_exclusive_scan_any(ek_exec *exec, void *total, ek_any_view to, ek_any_view from) {
  return scan(ek_call_begin("ek_exclusive_scan", exec), EXCLUSIVE, total, to, from);
}
