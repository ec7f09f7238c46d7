/* The sums of assemble.c, for one REAL. */
EK_KERNELS_BEGIN

EK_FOR(TYPED(ek_sum_triplets), (e), ek_out(REAL, 1, values), ek_struct_in(ek_integers, starts),
       ek_struct_in(ek_integers, order), ek_in(REAL, 1, given)) {
  const ek_index first = ek_integer(starts, e), end = ek_integer(starts, e + 1);
  REAL sum = ek_at(given, ek_integer(order, first));
  for (ek_index k = first + 1; k < end; k++) sum += ek_at(given, ek_integer(order, k));
  ek_at(values, e) = sum;
}

EK_KERNELS_END

static ek_status TYPED(sum_triplets)(ek_exec *exec, ek_any_view values, ek_any_view starts, ek_any_view order,
                                     ek_any_view given) {
  return TYPED(ek_sum_triplets)(ek_range(exec, 0, values.extent[0]), VECTOR(values), ek_integers_of(starts),
                                ek_integers_of(order), VECTOR(given));
}
