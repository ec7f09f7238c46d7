/* The vector kernels of cg.c, for one REAL. If they are `weighted`, the preconditioned residual is z[i] weight[i]. */
EK_KERNELS_BEGIN

EK_REDUCE(TYPED(ek_cg_residual), (i), (ek_sum(double, rr), ek_sum(double, rz)), ek_inout(REAL, 1, r), ek_in(REAL, 1, q),
          ek_in(ek_cycle, 0, cycle), ek_constant(bool, weighted, false, true), ek_in(REAL, 1, weight)) {
  const REAL next = ek_at(r, i) - (REAL)ek_scalar(cycle).alpha * ek_at(q, i);
  ek_at(r, i) = next;
  *rr += (double)next * (double)next;
  *rz += (double)next * (double)(weighted ? next * ek_at(weight, i) : next);
}

EK_FOR(TYPED(ek_cg_direction), (i), ek_inout(REAL, 1, x), ek_inout(REAL, 1, p), ek_in(REAL, 1, z),
       ek_in(ek_cycle, 0, cycle), ek_constant(bool, weighted, false, true), ek_in(REAL, 1, weight)) {
  const REAL step = (REAL)(ek_scalar(cycle).alpha * ek_scalar(cycle).scale), beta = (REAL)ek_scalar(cycle).beta;
  const REAL direction = ek_at(p, i), residual = weighted ? ek_at(z, i) * ek_at(weight, i) : ek_at(z, i);
  ek_at(x, i) += step * direction;
  ek_at(p, i) = residual + beta * direction;
}

EK_KERNELS_END

static ek_status TYPED(update_residual)(const ek_solver *s) {
  return TYPED(ek_cg_residual)(s->all, ek_solver_sum(s, RR), ek_solver_sum(s, RZ), VECTOR(s->r), VECTOR(s->work),
                               s->cycle, is_weighted(s), VECTOR(weights(s)));
}

static ek_status TYPED(update_direction)(const ek_solver *s, ek_any_view z) {
  return TYPED(ek_cg_direction)(s->all, VECTOR(s->x), VECTOR(s->own[DIRECTION]), VECTOR(z), s->cycle, is_weighted(s),
                                VECTOR(weights(s)));
}
