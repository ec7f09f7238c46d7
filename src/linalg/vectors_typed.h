/* The kernels of vectors.c, for one REAL. */
EK_KERNELS_BEGIN

EK_REDUCE(TYPED(ek_dot), (i), (ek_sum(REAL, total)), ek_in(REAL, 1, x), ek_in(REAL, 1, y)) {
  *total += ek_at(x, i) * ek_at(y, i);
}

EK_REDUCE(TYPED(ek_wide_dot), (i), (ek_sum(double, total)), ek_in(REAL, 1, x), ek_in(REAL, 1, y)) {
  *total += (double)ek_at(x, i) * (double)ek_at(y, i);
}

/* hypot alone would let an infinity hide a NaN. */
static inline void TYPED(join_norms)(REAL *to, const REAL *from) {
  const REAL sum = *to + *from;
  *to = isnan(sum) ? sum : (REAL)hypot((double)*to, (double)*from);
}

/* A team finds the norm of a block, and norms are joined by hypot. So the result needs no second launch for its root.
 */
EK_TEAM_REDUCE(TYPED(ek_norm2), team, (ek_custom(REAL, norm, EK_INIT_ZERO_, TYPED(join_norms))), ek_in(REAL, 1, x)) {
  const ek_index first = team.league_rank * NORM_BLOCK, end = ek_la_min(first + NORM_BLOCK, x.extent[0]);
  double squares;
  EK_SPREAD_REDUCE(team, i, first, end, sum, squares) {
    squares += (double)ek_at(x, i) * (double)ek_at(x, i);
  }
  const double scale = scale_for(squares);
  if (scale != 1) {
    EK_SPREAD_REDUCE(team, i, first, end, sum, squares) {
      const double scaled = scale * (double)ek_at(x, i);
      squares += scaled * scaled;
    }
  }
  EK_SINGLE(team) {
    const REAL part = (REAL)(sqrt(squares) / scale);
    TYPED(join_norms)(norm, &part);
  }
}

EK_STRUCT(TYPED(factor), ek_in(REAL, 0, view), ek_value(REAL, number))

static inline REAL TYPED(value_of)(TYPED(factor) a) { return a.view.data ? ek_scalar(a.view) : a.number; }

EK_FOR(TYPED(ek_scale), (i), ek_out(REAL, 1, z), ek_struct_in(TYPED(factor), a), ek_in(REAL, 1, x)) {
  ek_at(z, i) = TYPED(value_of)(a) * ek_at(x, i);
}

EK_FOR(TYPED(ek_axpby), (i), ek_out(REAL, 1, z), ek_struct_in(TYPED(factor), a), ek_in(REAL, 1, x),
       ek_struct_in(TYPED(factor), b), ek_in(REAL, 1, y)) {
  ek_at(z, i) = TYPED(value_of)(a) * ek_at(x, i) + TYPED(value_of)(b) * ek_at(y, i);
}

EK_KERNELS_END

static ek_status TYPED(dot)(ek_exec *exec, void *result, ek_any_view x, ek_any_view y) {
  return TYPED(ek_dot)(ek_range(exec, 0, x.extent[0]), result, VECTOR(x), VECTOR(y));
}

static ek_status TYPED(wide_dot)(ek_exec *exec, double *result, ek_any_view x, ek_any_view y) {
  return TYPED(ek_wide_dot)(ek_range(exec, 0, x.extent[0]), result, VECTOR(x), VECTOR(y));
}

static ek_status TYPED(norm)(ek_exec *exec, void *result, ek_any_view x) {
  const ek_team_policy blocks = ek_teams(exec, ek_la_divide_up(x.extent[0], NORM_BLOCK), NORM_TEAM, 1);
  return TYPED(ek_norm2)(blocks, result, VECTOR(x));
}

static TYPED(factor) TYPED(factor_of)(const ek_coefficient *a) {
  TYPED(factor) made = {.number = (REAL)a->number};
  if (is_view(a)) (void)ek_deliver_(&made.view, &a->view, EK_OK);
  return made;
}

static ek_status TYPED(axpby)(ek_exec *exec, ek_any_view z, const ek_coefficient *a, ek_any_view x,
                              const ek_coefficient *b, ek_any_view y) {
  const ek_policy1 all = ek_range(exec, 0, z.extent[0]);
  if (!is_view(b) && b->number == 0) return TYPED(ek_scale)(all, VECTOR(z), TYPED(factor_of)(a), VECTOR(x));
  return TYPED(ek_axpby)(all, VECTOR(z), TYPED(factor_of)(a), VECTOR(x), TYPED(factor_of)(b), VECTOR(y));
}
