/* The kernels of precondition.c, for one REAL. */
EK_KERNELS_BEGIN

EK_REDUCE(TYPED(ek_invert_diagonal), (i), (ek_minloc(ek_index, zero)), ek_out(REAL, 1, inverse),
          ek_in(REAL, 1, diagonal)) {
  if (ek_at(diagonal, i) == 0) ek_keep_min(zero, i, i);
  ek_at(inverse, i) = 1 / ek_at(diagonal, i);
}

EK_FOR(TYPED(ek_jacobi), (i), ek_out(REAL, 1, z), ek_value(REAL, factor), ek_in(REAL, 1, inverse), ek_in(REAL, 1, r)) {
  ek_at(z, i) = factor * ek_at(inverse, i) * ek_at(r, i);
}

/* `previous` is the last step, which at first is all of z. */
EK_FOR(TYPED(ek_chebyshev), (i), ek_inout(REAL, 1, z), ek_out(REAL, 1, step), ek_value(REAL, kept),
       ek_in(REAL, 1, previous), ek_value(REAL, gain), ek_in(REAL, 1, inverse), ek_in(REAL, 1, r), ek_in(REAL, 1, Az)) {
  const REAL next = kept * ek_at(previous, i) + gain * ek_at(inverse, i) * (ek_at(r, i) - ek_at(Az, i));
  ek_at(step, i) = next;
  ek_at(z, i) += next;
}

/* Numbers from -1/2 to 1/2 with no pattern that a matrix is likely to share. */
EK_FOR(TYPED(ek_scramble), (i), ek_out(REAL, 1, v)) {
  uint64_t bits = ((uint64_t)i + 1) * 0x9E3779B97F4A7C15;
  bits = (bits ^ bits >> 31) * 0xBF58476D1CE4E5B9;
  ek_at(v, i) = (REAL)((double)(bits >> 40) * 0x1p-24 - 0.5);
}

EK_KERNELS_END

static ek_status TYPED(invert)(const ek_solver *s, ek_loc(ek_index) *zero, ek_any_view diagonal) {
  return TYPED(ek_invert_diagonal)(s->all, zero, VECTOR(s->inverse_diagonal), VECTOR(diagonal));
}

static ek_status TYPED(jacobi)(const ek_solver *s, ek_any_view z, double factor, ek_any_view r) {
  return TYPED(ek_jacobi)(s->all, VECTOR(z), (REAL)factor, VECTOR(s->inverse_diagonal), VECTOR(r));
}

static ek_status TYPED(chebyshev)(const ek_solver *s, ek_any_view z, double kept, ek_any_view previous, double gain,
                                  ek_any_view r) {
  return TYPED(ek_chebyshev)(s->all, VECTOR(z), VECTOR(s->chebyshev[STEP]), (REAL)kept, VECTOR(previous), (REAL)gain,
                             VECTOR(s->inverse_diagonal), VECTOR(r), VECTOR(s->chebyshev[PRODUCT]));
}

static ek_status TYPED(scramble)(const ek_solver *s, ek_any_view v) { return TYPED(ek_scramble)(s->all, VECTOR(v)); }
