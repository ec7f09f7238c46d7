/* The vector kernels of bicgstab.c, for one REAL. */
EK_KERNELS_BEGIN

EK_FOR(TYPED(ek_bicgstab_direction), (i), ek_inout(REAL, 1, p), ek_in(REAL, 1, r), ek_in(REAL, 1, v),
       ek_in(ek_cycle, 0, cycle)) {
  const REAL beta = (REAL)ek_scalar(cycle).beta, omega = (REAL)ek_scalar(cycle).omega;
  ek_at(p, i) = ek_at(r, i) + beta * (ek_at(p, i) - omega * ek_at(v, i));
}

/* The first half of a step, along the preconditioned direction y. */
EK_FOR(TYPED(ek_bicgstab_advance), (i), ek_inout(REAL, 1, x), ek_inout(REAL, 1, r), ek_in(REAL, 1, y),
       ek_in(REAL, 1, v), ek_in(ek_cycle, 0, cycle)) {
  const double alpha = ek_scalar(cycle).alpha, scale = ek_scalar(cycle).scale;
  ek_at(x, i) += (REAL)(alpha * scale) * ek_at(y, i);
  ek_at(r, i) -= (REAL)alpha * ek_at(v, i);
}

/* The second half, along the preconditioned residual z, which may be r itself. */
EK_REDUCE(TYPED(ek_bicgstab_smooth), (i), (ek_sum(double, rr), ek_sum(double, rho)), ek_inout(REAL, 1, x),
          ek_inout(REAL, 1, r), ek_in(REAL, 1, z), ek_in(REAL, 1, t), ek_in(REAL, 1, shadow),
          ek_in(ek_cycle, 0, cycle)) {
  const double omega = ek_scalar(cycle).omega, scale = ek_scalar(cycle).scale;
  const REAL next = ek_at(r, i) - (REAL)omega * ek_at(t, i);
  ek_at(x, i) += (REAL)(omega * scale) * ek_at(z, i);
  ek_at(r, i) = next;
  *rr += (double)next * (double)next;
  *rho += (double)next * (double)ek_at(shadow, i);
}

EK_KERNELS_END

static ek_status TYPED(update_direction)(const ek_solver *s) {
  return TYPED(ek_bicgstab_direction)(s->all, VECTOR(s->own[DIRECTION]), VECTOR(s->r), VECTOR(s->own[IMAGE]), s->cycle);
}

static ek_status TYPED(advance)(const ek_solver *s, ek_any_view y) {
  return TYPED(ek_bicgstab_advance)(s->all, VECTOR(s->x), VECTOR(s->r), VECTOR(y), VECTOR(s->own[IMAGE]), s->cycle);
}

static ek_status TYPED(smooth)(const ek_solver *s, ek_any_view z) {
  return TYPED(ek_bicgstab_smooth)(s->all, ek_solver_sum(s, RR), ek_solver_sum(s, RHO), VECTOR(s->x), VECTOR(s->r),
                                   VECTOR(z), VECTOR(s->work), VECTOR(s->own[SHADOW]), s->cycle);
}
