/* The vector kernels of gmres.c, for one REAL. The rows of V are the basis. */
EK_KERNELS_BEGIN

/* The dot products of w with a block of rows. Where the block passes the last row, that row stands in. */
EK_REDUCE(TYPED(ek_gmres_project), (i), (ek_custom(block, dots, clear_block, add_block)), ek_in(REAL, 1, w),
          ek_in(REAL, 2, V), ek_value(int, first), ek_value(int, last)) {
  for (int k = 0; k < BLOCK; k++)
    dots->of[k] += (double)ek_at(w, i) * (double)ek_at(V, first + k < last ? first + k : last, i);
}

EK_REDUCE(TYPED(ek_gmres_subtract), (i), (ek_sum(double, ww)), ek_inout(REAL, 1, w), ek_in(REAL, 2, V),
          ek_in(block, 1, factors), ek_value(int, count)) {
  double rest = (double)ek_at(w, i);
  for (int k = 0; k < count; k++) rest -= ek_at(factors, k / BLOCK).of[k % BLOCK] * (double)ek_at(V, k, i);
  ek_at(w, i) = (REAL)rest;
  *ww += rest * rest;
}

EK_FOR(TYPED(ek_gmres_normalise), (i), ek_inout(REAL, 1, w), ek_in(ek_cycle, 0, cycle)) {
  ek_at(w, i) *= (REAL)ek_scalar(cycle).beta;
}

EK_KERNELS_END

static ek_status TYPED(project)(const ek_solver *s, ek_view(block, 0) dots, int first, int count) {
  return TYPED(ek_gmres_project)(s->all, ek_into(dots), VECTOR(basis_vector(s, count)), MATRIX(basis_before(s, count)),
                                 first, count - 1);
}

static ek_status TYPED(subtract)(const ek_solver *s, ek_view(block, 1) factors, int count) {
  return TYPED(ek_gmres_subtract)(s->all, ek_solver_sum(s, WW), VECTOR(basis_vector(s, count)),
                                  MATRIX(basis_before(s, count)), factors, count);
}

static ek_status TYPED(normalise)(const ek_solver *s, int k) {
  return TYPED(ek_gmres_normalise)(s->all, VECTOR(basis_vector(s, k)), s->cycle);
}
