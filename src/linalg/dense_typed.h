/* The two ways in which dense.c multiplies, for one REAL. */
EK_KERNELS_BEGIN

EK_FOR(TYPED(ek_plain_gemm), (i, j), ek_inout(REAL, 2, C), ek_value(REAL, alpha), ek_in(REAL, 2, A), ek_in(REAL, 2, B),
       ek_value(REAL, beta)) {
  REAL sum = 0;
  for (ek_index k = 0; k < A.extent[1]; k++) sum += ek_at(A, i, k) * ek_at(B, k, j);
  ek_at(C, i, j) = beta == 0 ? alpha * sum : alpha * sum + beta * ek_at(C, i, j);
}

EK_KERNELS_END

static ek_status TYPED(multiply_plainly)(ek_exec *exec, const operands *p) {
  return TYPED(ek_plain_gemm)(ek_range2(exec, 0, p->C.extent[0], 0, p->C.extent[1]), MATRIX(p->C), (REAL)p->alpha,
                              MATRIX(p->A), MATRIX(p->B), (REAL)p->beta);
}

EK_STRUCT(TYPED(blas_call), ek_inout(REAL, 2, C), ek_in(REAL, 2, A), ek_in(REAL, 2, B),
          ek_value(ek_blas_product, product))

static void TYPED(on_host)(const ek_task_ *task) {
  const TYPED(blas_call) *const args = task->args;
  ek_blas_multiply(&args->product, args->C.data, args->A.data, args->B.data);
}

static const char *TYPED(on_stream)(const void *packed, void *stream) {
  const TYPED(blas_call) *const args = packed;
  return ek_cublas_multiply(&args->product, args->C.data, args->A.data, args->B.data, stream);
}

static ek_status TYPED(multiply_by_blas)(ek_exec *exec, const operands *p, const ek_blas_product *product) {
  static ek_kernel_ kernel = EK_FOREIGN_KERNEL_(EK_QUOTE_(TYPED(ek_blas)), TYPED(blas_call), TYPED(on_host));
  TYPED(blas_call) args = {MATRIX(p->C), ek_const(MATRIX(p->A)), ek_const(MATRIX(p->B)), *product};
  return ek_launch_foreign_(&kernel, exec, &args, TYPED(on_stream));
}
