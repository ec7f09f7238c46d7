/* The kernels of the Python tests, as einkorn.compile takes them: with no markers and no #include. */

EK_FOR(axpy, (i), ek_inout(double, 1, y), ek_in(double, 1, x), ek_value(double, a)) { ek_at(y, i) += a * ek_at(x, i); }

EK_REDUCE(total, (i), (ek_sum(double, sum)), ek_in(double, 1, x)) { *sum += ek_at(x, i); }

EK_FOR(number, (int i, int j, int k), ek_out(double, 3, to), ek_in(double, 3, from)) {
  ek_at(to, i, j, k) = ek_at(from, i, j, k) + 100 * i + 10 * j + k;
}

EK_FOR(smooth, (i), ek_out(double, 1, to), ek_in(double, 1, from)) {
  ek_at(to, i) = (ek_at(from, i - 1) + ek_at(from, i + 1)) / 2;
}

EK_FOR(guarded, (i), ek_out(double, 1, to), ek_in(double, 1, from), ek_value(int, count)) {
  ek_at(to, i) = 0;
  for (int k = 0; k < count; k++) ek_at(to, i) += ek_at(from, k);
  if (i >= from.extent[0]) return;
  ek_at(to, i) += ek_at(from, i);
}

EK_REDUCE(every, (i),
          (ek_sum(long, sum), ek_prod(double, product), ek_min(short, least), ek_max(float, most), ek_land(bool, all),
           ek_lor(bool, any), ek_band(uint8_t, both), ek_bor(uint64_t, either), ek_bxor(int, parity),
           ek_minloc(float, lowest), ek_maxloc(short, highest), ek_minmax(int, range), ek_exact_sum(double, exact),
           ek_sum(ek_complex_double, wave)),
          ek_in(int, 1, x)) {
  const int v = ek_at(x, i);
  *sum += v, *product *= v % 2 ? -1 : 1;
  if (v < *least) *least = (short)v;
  *most = fmaxf(*most, (float)v);
  *all = *all && v > 0, *any = *any || v > 0;
  *both &= (uint8_t)(v | 0x81), *either |= (uint64_t)1 << (v & 63), *parity ^= v;
  ek_keep_min(lowest, (float)v, i);
  ek_keep_max(highest, (short)v, i);
  ek_keep_bounds(range, v);
  *exact = v * 1e-3;
  *wave += v + 2.0 * v * __extension__ 1.0i;
}

EK_REDUCE(histogram, (i), (ek_sum_array(long, counts)), ek_in(int, 1, bin)) { counts[ek_at(bin, i)]++; }

EK_FOR(deposit, (i), ek_scatter(double, 1, grid), ek_in(int, 1, bin)) { ek_scatter_add(grid, i, ek_at(bin, i)); }

EK_SCAN(offsets, (i), (ek_sum(double, sum)), final, ek_out(double, 1, before), ek_in(double, 1, x)) {
  if (final) ek_at(before, i) = *sum;
  *sum += ek_at(x, i);
}

EK_TEAM_FOR(flip, team, ek_inout(double, 2, rows), ek_scratch(double, 1, row)) {
  const ek_index n = row.extent[0];
  EK_THREAD_FOR(team, j, 0, n) ek_at(row, j) = ek_at(rows, team.league_rank, j);
  ek_barrier(team);
  EK_THREAD_FOR(team, j, 0, n) ek_at(rows, team.league_rank, j) = ek_at(row, n - 1 - j);
}

/* Each thread finds its own rank in its scratch, unless that is shared. */
EK_TEAM_REDUCE(census, team, (ek_sum(int, strangers), ek_max(int, size)), ek_scratch(int, 1, own)) {
  ek_at(own, 0) = team.team_rank;
  ek_barrier(team);
  *strangers += ek_at(own, 0) != team.team_rank;
  *size = team.team_size;
}

EK_FOR(echo, (i), ek_out(double, 1, to), ek_value(bool, flag), ek_value(int8_t, tiny), ek_value(uint16_t, small),
       ek_constant(int, usual, 3, 5), ek_value(uint64_t, huge), ek_value(float, real), ek_value(ek_half, half),
       ek_value(ek_complex_float, wave)) {
  const double all[] = {flag, tiny, small, usual, (double)(huge >> 32), real, ek_half_to_float(half), __imag__ wave};
  ek_at(to, i) = all[i];
}

EK_FOR(widen, (i), ek_out(ek_complex_double, 1, to), ek_in(bool, 1, flag), ek_in(uint8_t, 1, byte),
       ek_in(long long, 1, whole), ek_in(ek_half, 1, half), ek_in(ek_complex_float, 1, wave)) {
  ek_at(to, i) = (ek_complex_double)ek_at(wave, i) +
                 (double)(ek_at(flag, i) + ek_at(byte, i) + ek_at(whole, i) + ek_half_to_float(ek_at(half, i)));
}

typedef struct body {
  double x;
  int mass;
} body;
EK_VIEW_TYPES(body)
static void no_body(body *b) { b->x = 0, b->mass = 0; }
static void add_body(body *to, const body *from) { to->x += from->x, to->mass += from->mass; }

EK_REDUCE(push, (i), (ek_custom(body, all, no_body, add_body)), ek_inout(body, 1, bodies), ek_value(body, step)) {
  add_body(&ek_at(bodies, i), &step);
  add_body(all, &ek_at(bodies, i));
}

EK_STRUCT(axis, ek_in(double, 1, x), ek_value(int, shift))
EK_STRUCT(mesh, ek_struct(axis, along), ek_out(double, 1, out), ek_in(double, 1, extra))
EK_FOR(walk, (i), ek_struct(mesh, m), ek_value(double, lambda)) {
  ek_at(m.out, i) = lambda * ek_at(m.along.x, i) + m.along.shift + (m.extra.data ? ek_at(m.extra, i) : 0);
}

EK_FOR(raw, (i), ek_pointer(double, to), ek_pointer(const int, from)) { to[i] = from ? from[i] : -1; }

EK_GLOBAL(double, rate)
EK_FOR(decay, (i), ek_inout(double, 1, x)) { ek_at(x, i) *= rate; }

EK_FOR(roots, (i), ek_inout(double, 1, x)) {
  if (ek_at(x, i) < 0)
    ek_report_error("cell %ld holds %g", i, ek_at(x, i));
  else
    ek_at(x, i) = sqrt(ek_at(x, i));
}

/* Says that it has begun, and waits for an answer. */
EK_FOR(handshake, (i), ek_inout(int, 1, flags)) {
  ek_atomic_store(&ek_at(flags, 0), 1);
  while (!ek_atomic_load(&ek_at(flags, 1))) {
  }
}
