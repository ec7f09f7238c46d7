/* Vector operations. Each is one launch with no temporary, so a graph can record it. */
#include "vectors.h"

#include <math.h>

EK_KERNELS_BEGIN

enum { NORM_BLOCK = 4096, NORM_TEAM = 256 };

/* If a block's sum of squares has overflowed, or may have lost terms to underflow, the power of two by which to scale
 * its elements. Otherwise 1. */
static inline double scale_for(double squares) {
  if (squares > 0x1p1000) return 0x1p-600;
  return squares < 0x1p-900 ? 0x1p600 : 1;
}

EK_KERNELS_END

static bool is_view(const ek_coefficient *a) { return a->view.element_size != 0; }

#define TYPED_FILE "vectors_typed.h"
#include "both_types.h"

void ek_la_axpby(ek_la_call *call, ek_any_view z, double a, ek_any_view x, double b, ek_any_view y) {
  const ek_coefficient first = {.number = a}, second = {.number = b};
  EK_STEP_OF(call, EK_BY_TYPE(call, axpby)(call->exec, z, &first, x, &second, y));
}

void ek_la_dot(ek_la_call *call, double *result, ek_any_view x, ek_any_view y) {
  EK_STEP_OF(call, EK_BY_TYPE(call, wide_dot)(call->exec, result, x, y));
}

double ek_la_norm(ek_la_call *call, ek_any_view x) {
  float narrow = 0;
  double wide = 0;
  const bool is_float = call->type == EK_TYPE_FLOAT;
  EK_STEP_OF(call, is_float ? norm_float(call->exec, &narrow, x) : norm_double(call->exec, &wide, x));
  return is_float ? (double)narrow : wide;
}

ek_status ek_dot_any(ek_exec *exec, void *result, ek_any_view x, ek_any_view y) {
  ek_la_call call = ek_la_begin("ek_dot", exec);
  x = ek_la_input(&call, "x", x, 1);
  y = ek_la_input(&call, "y", y, 1);
  ek_la_require_length(&call, "y", &y, x.extent[0], "x");
  EK_STEP_OF(&call, EK_BY_TYPE(&call, dot)(exec, result, x, y));
  return ek_la_end(&call);
}

ek_status ek_norm2_any(ek_exec *exec, void *result, ek_any_view x) {
  ek_la_call call = ek_la_begin("ek_norm2", exec);
  x = ek_la_input(&call, "x", x, 1);
  EK_STEP_OF(&call, EK_BY_TYPE(&call, norm)(exec, result, x));
  return ek_la_end(&call);
}

/* A term's vector may be z itself, since each item reads its element before it writes it. */
static void check_term(ek_la_call *call, const char *const roles[4], const ek_any_view *z, const ek_coefficient *factor,
                       ek_any_view *vector) {
  if (is_view(factor)) {
    (void)ek_la_input(call, roles[0], factor->view, 0);
    ek_la_require_apart(call, roles[1], z, &factor->view);
  }
  *vector = ek_la_input(call, roles[2], *vector, 1);
  ek_la_require_length(call, roles[2], vector, z->extent[0], "z");
  if (vector->data != z->data || (vector->stride[0] != z->stride[0] && z->extent[0] > 1))
    ek_la_require_apart(call, roles[3], z, vector);
}

ek_status ek_axpby_any(ek_exec *exec, ek_any_view z, ek_coefficient a, ek_any_view x, ek_coefficient b, ek_any_view y) {
  ek_la_call call = ek_la_begin("ek_axpby", exec);
  z = ek_la_output(&call, "z", z, 1);
  check_term(&call, (const char *const[]){"a", "z and a", "x", "z and x"}, &z, &a, &x);
  check_term(&call, (const char *const[]){"b", "z and b", "y", "z and y"}, &z, &b, &y);
  EK_STEP_OF(&call, EK_BY_TYPE(&call, axpby)(exec, z, &a, x, &b, y));
  return ek_la_end(&call);
}
