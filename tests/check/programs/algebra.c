/* einkorn-linalg and einkorn-fft, whose kernels are checked, and whose other libraries are taken at their word. */
#include "program.h"

#include <einkorn/fft.h>
#include <einkorn/linalg.h>
#include <math.h>

enum { SIZE = 300 };

static doubles unwritten(const char *label, ek_space space) {
  doubles values;
  ek_alloc_with(&values, label, EK_OPTIONS(.exec = exec, .space = space, .no_zero = true), SIZE);
  return values;
}

/* A definite matrix with a full first row and column, so that the product cuts that row into pieces. */
static ek_csr arrow(void) {
  const ek_options shared = {.exec = exec, .space = EK_SHARED, .no_zero = true};
  ints i, j;
  doubles values;
  ek_alloc_with(&i, "i", shared, 3 * SIZE);
  ek_alloc_with(&j, "j", shared, 3 * SIZE);
  ek_alloc_with(&values, "values", shared, 3 * SIZE);
  for (int k = 0; k < 3 * SIZE; k++) {
    ek_at(i, k) = k % 3 == 1 ? 0 : k / 3;
    ek_at(j, k) = k % 3 == 2 ? 0 : k / 3;
    ek_at(values, k) = k % 3 ? 1 : SIZE + k % 7;
  }
  ek_csr A, T;
  ek_csr_assemble(&A, exec, SIZE, SIZE, i, j, values);
  ek_csr_refill(exec, &A, values);
  ek_csr_transpose(&T, exec, &A);
  return T;
}

MISTAKE(product_of_unwritten_vector, "read of unwritten memory in kernel 'ek_spmv\\w+' on view .x. at \\(299\\)") {
  const ek_csr A = arrow();
  const doubles x = unwritten("x", EK_SHARED), y = unwritten("y", EK_DEVICE);
  for (int k = 0; k < SIZE - wrong; k++) ek_at(x, k) = 1;
  ek_spmv(exec, y, 1, &A, x, 0); /* !product_of_unwritten_vector */
  return element_of(y, 1) == SIZE + 3 + 1;
}

RIGHT(every_solver) {
  const ek_csr A = arrow();
  const doubles b = ramp("b", EK_DEVICE, SIZE), x = unwritten("x", EK_DEVICE);
  for (int k = 0; k < 9; k++) {
    ek_fill(x, 0.0);
    ek_solve(exec, NULL, x, &A, b,
             (ek_solver_options){.method = (ek_solver_method)(k / 3), .preconditioner = (ek_preconditioner)(k % 3)});
  }
  return fabs((SIZE + 3) * element_of(x, 1) + element_of(x, 0) - 1) < 1e-6;
}

MISTAKE(transform_of_unwritten_signal, "read of unwritten memory in kernel 'ek_fft_forward' on view .u. at \\(299\\)") {
  const doubles u = unwritten("u", EK_SHARED), back = unwritten("back", EK_DEVICE);
  ek_view(ek_complex_double, 1) modes;
  ek_alloc_with(&modes, "modes", EK_OPTIONS(.exec = exec, .no_zero = true), SIZE / 2 + 1);
  for (int k = 0; k < SIZE - wrong; k++) ek_at(u, k) = k % 5;
  ek_fft_plan *plan;
  ek_fft_create(&plan, exec, modes, u, 0);
  ek_fft_forward(plan, modes, u); /* !transform_of_unwritten_signal */
  ek_fft_inverse(plan, back, modes);
  ek_fft_destroy(plan);
  return fabs(element_of(back, 8) - 3) < 1e-12;
}

MISTAKE(no_fence_after_transform, "missing fence in host code on view .z. at \\(0\\).\n  kernel 'ek_fft_forward'") {
  ek_view(ek_complex_float, 1) z;
  ek_alloc_with(&z, "z", EK_OPTIONS(.exec = exec, .space = EK_SHARED), 7);
  ek_at(z, 3) = 2;
  ek_fft_plan *plan;
  ek_fft_create(&plan, exec, z, z, 0);
  ek_fft_forward(plan, z, z); /* !no_fence_after_transform */
  if (!wrong) ek_fence(exec);
  const bool right = ek_at(z, 0) == 2; /* !no_fence_after_transform */
  ek_fft_destroy(plan);
  return right;
}
