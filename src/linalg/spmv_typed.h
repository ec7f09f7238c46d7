/* The kernels of spmv.c, for one REAL. */
EK_KERNELS_BEGIN

/* `w` is all zeros unless the launch finds w . y, and `sums` unless the matrix has long rows. Both are contiguous. */
EK_STRUCT(TYPED(operands), ek_inout(REAL, 1, y), ek_out(REAL, 1, sums), ek_struct_in(ek_tiling, A),
          ek_in(REAL, 1, values), ek_in(REAL, 1, x), ek_in(REAL, 1, w), ek_value(REAL, alpha), ek_value(REAL, beta))

EK_INLINE_ void TYPED(store_row)(ek_view(REAL, 1) y, ek_index row, REAL product, REAL beta) {
  ek_at(y, row) = beta == 0 ? product : product + beta * ek_at(y, row);
}

/* On a CPU, one thread takes a tile, and sets out[r] to alpha times the sum over its row r. Long rows are unrolled,
 * with two sums. Short ones are not, since each further branch that depends on their length would often be
 * mispredicted. */
EK_INLINE_ void TYPED(sum_rows)(REAL *restrict out, const TYPED(operands) * p, const ek_tile *tile, reading how,
                                bool unrolled) {
  const REAL *const values = p->values.data + tile->first, *const x = p->x.data, alpha = p->alpha;
  const int32_t *const indices = p->A.indices.data + tile->first;
  const uint16_t *const codes = how == CODED ? p->A.codes.data + tile->first : NULL;
  const uint16_t *const ends = tile->rows ? p->A.ends.data + tile->row : &tile->entries;
  const ek_index stride = how == STRIDED ? p->x.stride[0] : 1, rows = tile->rows ? tile->rows : 1;
  ek_index shifts[EK_WINDOWS];
  for (int w = 0; how == CODED && w < EK_WINDOWS; w++) shifts[w] = tile->shifts[w];

#define TERM(k) (values[k] * x[how == CODED ? codes[k] + shifts[codes[k] >> EK_WINDOW_BITS] : indices[k] * stride])
  for (ek_index r = 0, k = 0; r < rows; r++) {
    const ek_index end = ends[r];
    REAL sum = 0, other = 0;
    if (how >= STREAMED) prefetch(values + k, sizeof *values);
    if (how == STREAMED) prefetch(indices + k, sizeof *indices);
    if (how == CODED) prefetch(codes + k, sizeof *codes);
    for (; unrolled && k + 4 <= end; k += 4) {
      if (how >= STREAMED) prefetch(values + k + 4, sizeof *values);
      sum += TERM(k) + TERM(k + 2), other += TERM(k + 1) + TERM(k + 3);
    }
    for (; k < end; k++) sum += TERM(k);
    out[r] = alpha * (unrolled ? sum + other : sum);
  }
#undef TERM
}

/* Out of line, each of these loops has the registers to itself. */
__attribute__((noinline)) static void TYPED(sum_tile)(REAL *out, const TYPED(operands) * p, const ek_tile *tile) {
  const bool unrolled = tile->entries >= UNROLLED_ROW * tile->rows;
#define SUM_ROWS(how) (unrolled ? TYPED(sum_rows)(out, p, tile, how, true) : TYPED(sum_rows)(out, p, tile, how, false))
  if (p->x.stride[0] != 1)
    TYPED(sum_rows)(out, p, tile, STRIDED, unrolled);
  else if (is_coded(&p->A, tile))
    SUM_ROWS(CODED);
  else if (p->values.extent[0] >= EK_UNCACHED_ENTRIES)
    SUM_ROWS(STREAMED);
  else
    SUM_ROWS(CACHED);
#undef SUM_ROWS
}

/* Returns the tile's part of w . y, which is linear in the pieces of a row. */
__attribute__((noinline)) static double TYPED(multiply_tile)(const TYPED(operands) * p, ek_index t) {
  const ek_tile *const tile = &ek_at(p->A.tiles, t);
  REAL buffer[EK_CORE_ROWS];
  const bool direct = p->beta == 0 && p->y.stride[0] == 1;
  REAL *const out = !tile->rows ? &ek_at(p->sums, t) : direct ? &ek_at(p->y, tile->row) : buffer;
  TYPED(sum_tile)(out, p, tile);
  for (int r = 0; r < tile->rows && !direct; r++) TYPED(store_row)(p->y, tile->row + r, out[r], p->beta);
  if (!p->w.data) return 0;

  const REAL *const w = p->w.data + tile->row;
  const int rows = tile->rows ? tile->rows : 1;
  double dot[4] = {0, 0, 0, 0};
  int r = 0;
  for (; r + 4 <= rows; r += 4)
    for (int j = 0; j < 4; j++) dot[j] += (double)out[r + j] * (double)w[r + j];
  for (; r < rows; r++) dot[0] += (double)out[r] * (double)w[r];
  return (dot[0] + dot[1]) + (dot[2] + dot[3]);
}

EK_REDUCE(TYPED(ek_spmv_on_cores), (t), (ek_sum(double, dot)), ek_struct(TYPED(operands), p)) {
  *dot += TYPED(multiply_tile)(&p, t);
}

/* On a GPU, a warp takes a tile, which must not be empty. Its lanes read consecutive entries, starting at `from`,
 * whichever rows those are in. Past the tile's end they read its last entry again, which takes far fewer instructions
 * than a branch around each load. Each loop issues all its loads before any is used. */
EK_INLINE_ void TYPED(load_terms)(ek_team team, REAL terms[EK_LANE_ENTRIES], const TYPED(operands) * p,
                                  const ek_tile *tile, int from, bool streamed) {
  const uint32_t last = tile->entries - 1U;
  uint32_t at[EK_LANE_ENTRIES], columns[EK_LANE_ENTRIES];
  REAL factors[EK_LANE_ENTRIES];
  FOR_EACH(j, EK_LANE_ENTRIES) at[j] = (uint32_t)(from + j * team.vector_size);
  FOR_EACH(j, EK_LANE_ENTRIES) at[j] = at[j] < last ? at[j] : last;
  FOR_EACH(j, EK_LANE_ENTRIES) terms[j] = READ(REAL, p->values.data + tile->first, at[j], streamed);
  if (is_coded(&p->A, tile)) {
    FOR_EACH(j, EK_LANE_ENTRIES) columns[j] = READ(uint16_t, p->A.codes.data + tile->first, at[j], streamed);
    FOR_EACH(j, EK_LANE_ENTRIES) columns[j] = (uint32_t)decode(tile, (int32_t)columns[j]);
  } else {
    FOR_EACH(j, EK_LANE_ENTRIES) columns[j] = READ(uint32_t, p->A.indices.data + tile->first, at[j], streamed);
  }
  FOR_EACH(j, EK_LANE_ENTRIES) factors[j] = ek_at(p->x, columns[j]);
  FOR_EACH(j, EK_LANE_ENTRIES) terms[j] *= factors[j];
}

/* Stores the sum over a row, or over the piece that is tile t, and returns its term of w . y. */
EK_INLINE_ double TYPED(deliver)(const TYPED(operands) * p, ek_index t, bool is_piece, ek_index row, REAL sum) {
  const REAL product = p->alpha * sum;
  if (is_piece)
    ek_at(p->sums, t) = product;
  else
    TYPED(store_row)(p->y, row, product, p->beta);
  return p->w.data ? (double)product * (double)ek_at(p->w, row) : 0;
}

/* The lanes add up one row or piece together. This and the next functions return their lane's part of w . y. */
EK_INLINE_ double TYPED(sum_together)(ek_team team, const TYPED(operands) * p, ek_index t, const ek_tile *tile,
                                      bool streamed) {
  REAL own = 0, sum;
  for (int done = 0; done < tile->entries; done += team.vector_size * EK_LANE_ENTRIES) {
    const int from = done + team.vector_rank;
    REAL terms[EK_LANE_ENTRIES];
    TYPED(load_terms)(team, terms, p, tile, from, streamed);
    FOR_EACH(j, EK_LANE_ENTRIES) own += from + j * team.vector_size < tile->entries ? terms[j] : 0;
  }
  EK_VECTOR_REDUCE(team, lane, 0, team.vector_size, sum, sum) {
    sum += own;
  }
  return team.vector_rank ? 0 : TYPED(deliver)(p, t, !tile->rows, tile->row, sum);
}

EK_INLINE_ REAL TYPED(sum_terms)(const REAL *scratch, int begin, int end, int step) {
  REAL sum = 0;
  UNROLL_LITTLE
  for (int k = begin; k < end; k += step) sum += scratch[padded(k)];
  return sum;
}

/* The terms pass through scratch to the lanes that own their rows. Where a tile has few rows, each has 2^shift lanes,
 * whose sums pass through scratch once more. The rows' bounds are fetched first, so that they arrive with the entries.
 */
EK_INLINE_ double TYPED(sum_apart)(ek_team team, const TYPED(operands) * p, const ek_tile *tile, REAL *scratch,
                                   bool streamed) {
  const int lane = team.vector_rank, lanes = team.vector_size, shift = log2_lanes_per_row(lanes, tile->rows);
  int begins[EK_LANE_ROWS], ends[EK_LANE_ROWS];
  FOR_EACH(j, EK_LANE_ROWS) {
    const int r = (lane >> shift) + j * lanes;
    begins[j] = r && r < tile->rows ? ek_at(p->A.ends, tile->row + r - 1) : 0;
    ends[j] = r < tile->rows ? ek_at(p->A.ends, tile->row + r) : 0;
  }
  EK_MEET_(team, EK_LANES_); /* all have finished with the tile before */
  if (tile->entries) {
    REAL terms[EK_LANE_ENTRIES];
    TYPED(load_terms)(team, terms, p, tile, lane, streamed);
    FOR_EACH(j, EK_LANE_ENTRIES) scratch[padded_in_round(lane, j, lanes)] = terms[j];
  }
  EK_MEET_(team, EK_LANES_);

  if (shift) {
    REAL sum = 0, *const parts = scratch + padded(lanes * EK_LANE_ENTRIES);
    parts[lane] = TYPED(sum_terms)(scratch, begins[0] + (lane & ((1 << shift) - 1)), ends[0], 1 << shift);
    EK_MEET_(team, EK_LANES_);
    if (lane >= tile->rows) return 0;
    UNROLL_NOT
    for (int k = lane << shift; k < (lane + 1) << shift; k += 2) sum += parts[k] + parts[k + 1];
    return TYPED(deliver)(p, 0, false, tile->row + lane, sum);
  }
  double dot = 0;
  FOR_EACH(j, EK_LANE_ROWS) {
    const int r = lane + j * lanes;
    if (r < tile->rows)
      dot += TYPED(deliver)(p, 0, false, tile->row + r, TYPED(sum_terms)(scratch, begins[j], ends[j], 1));
  }
  return dot;
}

/* A team has `turns` tiles for each of its warps. A warp fetches its next tile's header while it works on this one. */
EK_INLINE_ double TYPED(multiply_by_warp)(ek_team team, const TYPED(operands) * p, REAL *scratch, int turns,
                                          bool streamed) {
  ek_index t = team.league_rank * team.team_size * turns + team.team_rank;
  if (t >= p->A.tiles.extent[0]) return 0;
  ek_tile next = ek_at(p->A.tiles, t);
  double dot = 0;
  UNROLL_NOT
  for (bool more = true; more; t += team.team_size) {
    const ek_tile tile = next;
    more = --turns && t + team.team_size < p->A.tiles.extent[0];
    if (more) next = ek_at(p->A.tiles, t + team.team_size);
    dot += tile.rows > 1 ? TYPED(sum_apart)(team, p, &tile, scratch, streamed)
                         : TYPED(sum_together)(team, p, t, &tile, streamed);
  }
  return dot;
}

EK_TEAM_FOR(TYPED(ek_spmv_on_warps), team, ek_struct(TYPED(operands), p), ek_value(int, turns),
            ek_constant(bool, streamed), ek_scratch(REAL, 1, scratch)) {
  (void)TYPED(multiply_by_warp)(team, &p, scratch.data, turns, streamed);
}

EK_TEAM_REDUCE(TYPED(ek_spmv_and_dot_on_warps), team, (ek_sum(double, dot)), ek_struct(TYPED(operands), p),
               ek_value(int, turns), ek_constant(bool, streamed), ek_scratch(REAL, 1, scratch)) {
  const double own = TYPED(multiply_by_warp)(team, &p, scratch.data, turns, streamed);
  double of_warp;
  EK_VECTOR_REDUCE(team, lane, 0, team.vector_size, sum, of_warp) {
    of_warp += own;
  }
  *dot += of_warp;
}

EK_TEAM_FOR(TYPED(ek_join_pieces), team, ek_inout(REAL, 1, y), ek_in(ek_long_row, 1, long_rows), ek_in(REAL, 1, sums),
            ek_value(REAL, beta)) {
  const ek_long_row it = ek_at(long_rows, team.league_rank);
  REAL product;
  EK_SPREAD_REDUCE(team, t, it.first_tile, it.first_tile + it.pieces, sum, product) {
    product += ek_at(sums, t);
  }
  EK_SINGLE(team) {
    TYPED(store_row)(y, it.row, product, beta);
  }
}

/* `d` starts as zeros. The pieces of one row may run at once, so the additions are atomic. */
EK_FOR(TYPED(ek_find_diagonal), (t, r), ek_inout(REAL, 1, d), ek_struct_in(ek_tiling, A), ek_in(REAL, 1, values)) {
  const ek_tile *const tile = &ek_at(A.tiles, t);
  if (r && r >= tile->rows) return;
  const ek_index row = tile->row + r, end = tile->first + (tile->rows ? ek_at(A.ends, row) : tile->entries);
  for (ek_index k = tile->first + (r ? ek_at(A.ends, row - 1) : 0); k < end; k++)
    if (ek_at(A.indices, k) == row) ek_atomic_add(&ek_at(d, row), ek_at(values, k));
}

EK_KERNELS_END

static ek_status TYPED(multiply)(ek_exec *exec, const ek_csr_state *A, const ek_sparse_product *product,
                                 const ek_any_view *sums) {
  TYPED(operands)
  p = {.y = VECTOR(product->y), .A = A->tiling, .alpha = (REAL)product->alpha, .beta = (REAL)product->beta};
  (void)ek_deliver_(&p.values, &A->matrix.values, EK_OK);
  (void)ek_deliver_(&p.x, &product->x, EK_OK);
  if (product->dot) (void)ek_deliver_(&p.w, &product->w, EK_OK);
  if (sums) p.sums = VECTOR(*sums);

  ek_status status = EK_OK;
  if (A->lanes == 1) {
    status = TYPED(ek_spmv_on_cores)(tiles_for_cores(exec, A), product->dot, p);
  } else {
    const int turns = turns_for_warps(exec, A), scratch = padded(A->lanes * EK_LANE_ENTRIES) + A->lanes;
    const ek_team_policy teams = tiles_for_warps(exec, A, turns);
    const bool streamed = A->matrix.entries >= EK_GPU_UNCACHED_ENTRIES;
    status = product->dot
                 ? TYPED(ek_spmv_and_dot_on_warps)(teams, product->dot, p, turns, streamed, ek_thread_shape(scratch))
                 : TYPED(ek_spmv_on_warps)(teams, p, turns, streamed, ek_thread_shape(scratch));
  }
  return status || !sums ? status
                         : TYPED(ek_join_pieces)(teams_for_long_rows(exec, A), p.y, A->long_rows, p.sums, p.beta);
}

static ek_status TYPED(read_diagonal)(ek_exec *exec, ek_any_view d, const ek_csr_state *A) {
  const ek_policy2 rows = ek_range2(exec, 0, A->tiling.tiles.extent[0], 0, A->tile_rows);
  const ek_status status = ek_fill_on_any(exec, d, &(REAL){0});
  return status ? status : TYPED(ek_find_diagonal)(rows, VECTOR(d), A->tiling, VECTOR(A->matrix.values));
}
