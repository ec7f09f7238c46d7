/* boxes.c includes this once for each RANK. */
EK_IMPORT(RANK)

EK_KERNELS_BEGIN

EK_FOR(NAMED(blend), INDICES, ek_inout(double, RANK, to), ek_in(double, RANK, x), ek_value(double, a)) {
  HERE(to) = 0.7 * HERE(to) + a * HERE(x);
}

EK_FOR(NAMED(difference), INDICES, ek_out(double, RANK, to), ek_in(double, RANK, x), ek_in(double, RANK, y),
       ek_value(double, a)) {
  HERE(to) = HERE(x) - a * HERE(y);
}

EK_FOR(NAMED(star), INDICES, ek_out(double, RANK, to), ek_in(double, RANK, x), ek_value(double, a)) {
  const double ahead = AT(x, 1, 0, 0) + AT(x, 0, 1, 0) + AT(x, 0, 0, 1);
  HERE(to) = a * (ahead - 0.9 * (AT(x, -1, 0, 0) + AT(x, 0, -1, 0) + AT(x, 0, 0, -1)));
}

EK_FOR(NAMED(lopsided), INDICES, ek_inout(double, RANK, to), ek_in(double, RANK, x), ek_in(double, RANK, y)) {
  HERE(to) += 0.3 * AT(x, 3, -1, 2) - 0.4 * AT(y, -2, 3, -3);
}

EK_FOR(NAMED(read_shifted), INDICES, ek_inout(double, RANK, to), ek_in(double, RANK, x), ek_value(int, first),
       ek_value(int, middle), ek_value(int, last)) {
  (void)middle, (void)last;
  HERE(to) -= 0.6 * AT(x, first, middle, last);
}

EK_FOR(NAMED(write_shifted), INDICES, ek_out(double, RANK, to), ek_in(double, RANK, x), ek_value(double, a)) {
  AT(to, 2, -1, -2) = a + HERE(x);
}

EK_FOR(NAMED(window), INDICES, ek_inout(double, RANK, to), ek_in(double, RANK, x), ek_value(int, radius)) {
  for (int step = -radius; step <= radius; step++) HERE(to) = 0.8 * HERE(to) + 0.3 * AT(x, step, 0, -step);
}

/* The data chooses the subscript, and whether to write at all. */
EK_FOR(NAMED(upwind), INDICES, ek_out(double, RANK, to), ek_in(double, RANK, x), ek_in(double, RANK, y)) {
  ek_index donor = i + 1;
  if (HERE(y) > 0) donor = i - 2;
  if (HERE(x) > -0.5) HERE(to) = NAMED(AT)(x, donor, 0, 0) - 0.1 * HERE(y);
}

EK_FOR(NAMED(mirror), INDICES, ek_out(double, RANK, to), ek_in(double, RANK, x), ek_value(int, across)) {
  HERE(to) = -0.9 * NAMED(AT)(x, across - i, 0, 0);
}

EK_REDUCE(NAMED(dot), INDICES, (ek_sum(double, sum)), ek_in(double, RANK, x), ek_in(double, RANK, y)) {
  *sum += 0.01 * HERE(x) * ek_tanh(AT(y, 1, 0, -1));
}

EK_REDUCE(NAMED(blend_and_sum), INDICES, (ek_sum(double, sum), ek_max(double, most)), ek_inout(double, RANK, to),
          ek_in(double, RANK, x), ek_in(double, 0, scalar)) {
  HERE(to) = 0.7 * HERE(to) + ek_scalar(scalar) / (1 + fabs(ek_scalar(scalar))) * HERE(x);
  *sum += HERE(to);
  if (HERE(to) > *most) *most = HERE(to);
}

EK_FOR(NAMED(add_scalar), INDICES, ek_inout(double, RANK, to), ek_in(double, 0, scalar)) {
  HERE(to) += 0.01 * ek_scalar(scalar);
}

EK_FOR(NAMED(add_global), INDICES, ek_inout(double, RANK, to)) { HERE(to) += chain_amount; }

EK_KERNELS_END

static ek_status NAMED(launch)(const launch *l) {
  DECLARE_OPERANDS(l, RANK);
  const operation *const op = &l->op;
  NAMED(ek_policy) range = {.exec = l->exec, .hints = op->hints};
  for (int d = 0; d < RANK; d++) range.lo[d] = op->lo[d], range.hi[d] = op->hi[d];
  double most = 0;
  ek_status status;
  switch (op->kind) {
  case do_blend: return NAMED(blend)(range, to, x, op->a);
  case do_difference: return NAMED(difference)(range, to, x, y, op->a);
  case do_star: return NAMED(star)(range, to, x, op->a);
  case do_lopsided: return NAMED(lopsided)(range, to, x, y);
  case do_read_shifted: return NAMED(read_shifted)(range, to, x, op->number[0], op->number[1], op->number[2]);
  case do_write_shifted: return NAMED(write_shifted)(range, to, x, op->a);
  case do_window: return NAMED(window)(range, to, x, op->number[0] < 0 ? HALO : op->number[0]);
  case do_upwind: return NAMED(upwind)(range, to, x, y);
  case do_mirror: return NAMED(mirror)(range, to, x, op->number[0]);
  case do_dot: return NAMED(dot)(range, RESULT(l), x, y);
  case do_add_scalar: return NAMED(add_scalar)(range, to, l->scalar);
  case do_blend_and_sum:
    status = NAMED(blend_and_sum)(range, RESULT(l), l->on_host ? &most : NULL, to, x, l->scalar);
    if (l->on_host) note_seen(l->world, most);
    return status;
  default:
    chain_amount = op->a;
    status = NAMED(add_global)(range, to);
    chain_amount = 1000; /* the launch has taken its value */
    return status;
  }
}
