/* Sums, products and prefix sums. Signed integers share the kernels of unsigned ones, whose bits they have. */
#include "algorithms/call.h"

EK_KERNELS_BEGIN

#define ARITHMETIC_TYPES(X) \
  X(uint8_t) X(uint16_t) X(uint32_t) X(uint64_t) X(float) X(double) X(ek_complex_float) X(ek_complex_double)

/* The cast makes two uint16_t multiply as unsigned, where as int they could overflow. */
#define MULTIPLY(to, from) EK_SET_(to, (EK_TYPEOF_(1U * (to)[0]))(to)[0] * (from)[0])

#define KERNELS(T)                                                                                               \
  EK_REDUCE(ek_sum_of_##T, (i), (ek_sum(T, total)), ek_in(T, 1, from)) { EK_JOIN_SUM_(total, &ek_at(from, i)); } \
  EK_REDUCE(ek_prod_of_##T, (i), (ek_custom(T, total, EK_INIT_ONE_, MULTIPLY)), ek_in(T, 1, from)) {             \
    MULTIPLY(total, &ek_at(from, i));                                                                            \
  }                                                                                                              \
  EK_SCAN(ek_scan_of_##T, (i), (ek_sum(T, total)), final, ek_out(T, 1, to), ek_in(T, 1, from),                   \
          ek_constant(bool, inclusive)) {                                                                        \
    const T before = *total;                                                                                     \
    EK_JOIN_SUM_(total, &ek_at(from, i));                                                                        \
    if (final) ek_at(to, i) = inclusive ? *total : before;                                                       \
  }
ARITHMETIC_TYPES(KERNELS)

EK_KERNELS_END

typedef enum operation { SUM, PRODUCT, INCLUSIVE, EXCLUSIVE } operation;

#define RUNNER(T)                                                                                 \
  static void run_##T(ek_call *call, operation op, T *total, ek_column output, ek_column input) { \
    const ek_policy1 all = ek_range(call->exec, 0, ek_length(input));                             \
    ek_view(T, 1) to, from;                                                                       \
    ek_call_view(call, EK_REF_(&to), output);                                                     \
    ek_call_view(call, EK_REF_(&from), input);                                                    \
    EK_THEN(call, op == SUM       ? ek_sum_of_##T(all, total, from)                               \
                  : op == PRODUCT ? ek_prod_of_##T(all, total, from)                              \
                                  : ek_scan_of_##T(all, total, to, from, op == INCLUSIVE));       \
  }
ARITHMETIC_TYPES(RUNNER)

static ek_status run(ek_call *call, operation op, void *result, ek_column output, ek_column input) {
  switch (input.type) {
  case EK_TYPE_INT8:
  case EK_TYPE_UINT8: run_uint8_t(call, op, result, output, input); break;
  case EK_TYPE_INT16:
  case EK_TYPE_UINT16: run_uint16_t(call, op, result, output, input); break;
  case EK_TYPE_INT32:
  case EK_TYPE_UINT32: run_uint32_t(call, op, result, output, input); break;
  case EK_TYPE_INT64:
  case EK_TYPE_UINT64: run_uint64_t(call, op, result, output, input); break;
  case EK_TYPE_FLOAT: run_float(call, op, result, output, input); break;
  case EK_TYPE_DOUBLE: run_double(call, op, result, output, input); break;
  case EK_TYPE_COMPLEX_FLOAT: run_ek_complex_float(call, op, result, output, input); break;
  case EK_TYPE_COMPLEX_DOUBLE: run_ek_complex_double(call, op, result, output, input); break;
  default:
    ek_call_require(call, false, EK_ERROR_ARGUMENT,
                    "structs, bool and 16-bit floats have no arithmetic here. Write an EK_REDUCE or an EK_SCAN, or "
                    "count with ek_count.");
  }
  return ek_call_end(call);
}

static ek_status reduce(ek_call call, operation op, void *result, ek_any_view view) {
  const ek_column input = ek_call_argument(&call, "the view", view, 0);
  return run(&call, op, result, input, input);
}

/* An item reads its element before it writes, so a scan of a view into itself needs no clone. */
static ek_status scan(ek_call call, operation op, void *total, ek_any_view to, ek_any_view from) {
  const ek_column output = ek_call_argument(&call, "to", to, EK_NEED_WRITABLE);
  const ek_column input = ek_call_argument(&call, "from", from, 0);
  ek_call_require_same_type(&call, output, input);
  ek_call_require_same_length(&call, "to and from", output, input);
  const bool in_place = to.data == from.data && to.stride[0] == from.stride[0];
  return run(&call, op, total, output, in_place ? input : ek_call_unaliased(&call, input, output));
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
