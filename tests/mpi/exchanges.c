/* Halos and ghosts. Every cell's value follows from its global place, so each rank can judge what it was sent. */
#include "checks.h"

typedef ek_view(double, 4) grid_field;
enum { COMPONENTS = 2, UNSET = -1 };

typedef struct layout {
  int sizes[3], periodic[3], place[3];
  ek_index width, first[3], inner[3], total[3];
  ek_mpi_reach reach;
} layout;

/* Blocks are uneven, and the first is no wider than the halo. */
static layout lay_out(MPI_Comm *grid, int round) {
  layout l = {.width = 1 + round / 2 % 2, .reach = round % 2 ? EK_MPI_CORNERS : EK_MPI_FACES};
  int sizes[3] = {0, round % 5 == 4, round % 5 == 4};
  MPI_Dims_create(ranks, 3, sizes);
  for (int d = 0; d < 3; d++) {
    l.sizes[d] = sizes[(d + round) % 3];
    l.periodic[d] = round * 5 / 3 >> d & 1;
  }
  MPI_Cart_create(WORLD, 3, l.sizes, l.periodic, false, grid);
  MPI_Cart_coords(*grid, rank, 3, l.place);
  for (int d = 0; d < 3; d++)
    for (int p = 0; p < l.sizes[d]; p++) {
      if (p == l.place[d]) l.first[d] = l.total[d], l.inner[d] = l.width + p + d;
      l.total[d] += l.width + p + d;
    }
  return l;
}

/* What a cell holds before the exchange, or after. */
static double cell(const layout *l, ek_index number, const ek_index extent[4], int seed, bool exchanged) {
  const ek_index component = number % COMPONENTS;
  ek_index global = 0;
  int outside = 0;
  number /= COMPONENTS;
  for (int d = 2; d >= 0; number /= extent[d--]) {
    const ek_index own = number % extent[d] - l->width, at = l->first[d] + own;
    outside += own < 0 || own >= l->inner[d];
    if (!l->periodic[d] && (at < 0 || at >= l->total[d])) return UNSET;
    global = global * l->total[d] + (at + l->total[d]) % l->total[d];
  }
  const bool filled = !outside || (exchanged && (outside == 1 || l->reach == EK_MPI_CORNERS));
  return filled ? sample(seed, global, component) : (double)UNSET;
}

/* Nothing waits between the writing, the exchange and the reading, or between one exchange and the next. */
static void halos_hold_their_neighbours_cells(int round) {
  enum { EXCHANGES = 3 };
  MPI_Comm grid;
  const layout l = lay_out(&grid, round);
  ek_exec *const exec = round % 7 == 6 ? ek_host_exec() : ek_default_exec();
  const ek_options options = {
      .exec = exec, .layout = (round + rank) % 3 ? EK_RIGHT : EK_LEFT, .dual = round % 4 == 3, .begin = {-2, 5}};
  const ek_index n[] = {l.inner[0] + 2 * l.width, l.inner[1] + 2 * l.width, l.inner[2] + 2 * l.width, COMPONENTS};
  grid_field u, host, copies[EXCHANGES];
  ek_alloc_with(&u, "u", options, n[0], n[1], n[2], n[3]);
  ek_alloc(&host, "host", ek_host_exec(), n[0], n[1], n[2], n[3]);
  for (int seed = 0; seed < EXCHANGES; seed++) {
    for (ek_index k = 0; k < ek_size(host); k++) host.data[k] = cell(&l, k, n, seed, false);
    ek_alloc_like(&copies[seed], "copy", exec, u);
    ek_copy(copies[seed], host);
  }

  ek_mpi_halo *halo = NULL;
  ek_mpi_halo_create(&halo, exec, u, l.width, l.reach, grid);
  MPI_Comm_free(&grid);
  for (int seed = 0; seed < EXCHANGES; seed++) {
    ek_copy_on(exec, u, copies[seed]);
    ek_mpi_halo_begin(halo, u);
    ek_fill_on(exec, copies[seed], 0.5);
    ek_mpi_halo_end(halo);
    ek_copy_on(exec, copies[seed], u);
  }
  ek_fence(exec); /* and not the plan's own queue */
  for (int seed = 0; seed < EXCHANGES; seed++) {
    ek_copy(host, copies[seed]);
    for (ek_index k = 0; k < ek_size(host); k++) CHECK(host.data[k] == cell(&l, k, n, seed, true));
  }
  ek_mpi_halo_destroy(halo);
}

/* Only the last rank is wrong, and all hear of it. */
static void halo_mistakes_are_refused(void) {
  ek_exec *const exec = ek_default_exec();
  const bool last = rank == ranks - 1;
  MPI_Comm grid;
  MPI_Cart_create(WORLD, 2, (int[]){ranks, 1}, (int[]){1, 0}, false, &grid);
  const matrix m = make_matrix(PLAIN, 6, 6), thin = make_matrix(PLAIN, 6 - last, 6),
               wide = make_matrix(PLAIN, 6, 6 + last);
  ek_mpi_halo *halo = NULL;
  CHECK_FAILS(ek_mpi_halo_create(&halo, exec, m, 1, EK_MPI_FACES, WORLD), EK_ERROR_ARGUMENT, "MPI_Cart_create");
  CHECK_FAILS(ek_mpi_halo_create(&halo, exec, m, !last, EK_MPI_FACES, grid), EK_ERROR_ARGUMENT, "the width is 0");
  CHECK_FAILS(ek_mpi_halo_create(&halo, exec, thin, 2, EK_MPI_FACES, grid), EK_ERROR_ARGUMENT, "has 5 cells, too few");
  if (ranks > 1) {
    CHECK_FAILS(ek_mpi_halo_create(&halo, exec, wide, 1, EK_MPI_FACES, grid), EK_ERROR_ARGUMENT, "share whole faces");
    CHECK_FAILS(ek_mpi_halo_create(&halo, exec, m, 1 + last, EK_MPI_FACES, grid), EK_ERROR_ARGUMENT,
                "Give all ranks the same");
  }
  CHECK(!halo);
  CHECK_FAILS(ek_mpi_halo_begin(halo, m), EK_ERROR_ARGUMENT, "the plan is NULL");

  ek_mpi_halo_create(&halo, exec, m, 1, EK_MPI_FACES, grid);
  CHECK_FAILS(ek_mpi_halo_end(halo), EK_ERROR_STATE, "no exchange under way");
  CHECK_FAILS(ek_mpi_halo_begin(halo, make_matrix(PLAIN, 6, 7)), EK_ERROR_ARGUMENT,
              "has 7 cells, and the plan's model has");
  ek_mpi_halo_begin(halo, m);
  CHECK_FAILS(ek_mpi_halo_begin(halo, m), EK_ERROR_STATE, "still exchanging view \"matrix\"");
  CHECK_FAILS(ek_mpi_halo_destroy(halo), EK_ERROR_STATE, "still exchanging");
  ek_mpi_halo_end(halo);
  ek_mpi_halo_destroy(halo);
  MPI_Comm_free(&grid);
}

typedef ek_view(int64_t, 1) id_list;
enum { ENTITIES = 600, GHOSTS = 250 };

static int64_t id_of(ek_index entity) {
  return entity == 1 ? INT64_MIN : entity == 2 ? -1 : entity * (INT64_C(1) << 40);
}

/* With three ranks or more, the second owns nothing. Ghosts repeat, and some are of the rank's own entities. */
static ek_index make_ids(id_list *ids) {
  ek_alloc(ids, "ids", ek_host_exec(), ENTITIES + GHOSTS);
  ek_index owned = 0;
  for (ek_index entity = ENTITIES - 1; entity >= 0; entity--) {
    const int drawn = (int)sample(entity, 0, 1) % ranks, owner = ranks > 2 && drawn == 1 ? 0 : drawn;
    if (owner == rank) ek_at(*ids, owned++) = id_of(entity);
  }
  const ek_index ghosts = rank == 3 ? 0 : GHOSTS;
  for (ek_index g = 0; g < ghosts; g++)
    ek_at(*ids, owned + g) = id_of(g < 3 ? g : (ek_index)sample(rank, g, 2) % ENTITIES);
  ek_resize(ids, owned + ghosts);
  return owned;
}

/* Elements of any size, as bytes. */
static void exchange_bytes(ek_mpi_ghosts *ghosts, id_list ids, ek_index owned, ek_index size) {
  const ek_any_view shape = ek_any_shape(EK_TYPE_OTHER, (size_t)size, 1, ids.extent);
  ek_any_view host, view;
  ek_alloc_any(&host, "host", EK_OPTIONS(.space = EK_HOST), shape);
  ek_alloc_any(&view, "bytes", EK_OPTIONS(.no_zero = true), shape);
  unsigned char *const bytes = host.data;
  for (ek_index k = 0; k < owned * size; k++)
    bytes[k] = (unsigned char)(int)sample(size, ek_at(ids, k / size) >> 40, k % size);
  ek_copy_any(view, host);
  ek_mpi_ghosts_begin_any(ghosts, view);
  ek_mpi_ghosts_end(ghosts);
  ek_copy_any(host, view);
  for (ek_index k = 0; k < ids.extent[0] * size; k++)
    CHECK(bytes[k] == (unsigned char)(int)sample(size, ek_at(ids, k / size) >> 40, k % size));
}

static void ghosts_hold_their_owners_rows(void) {
  ek_exec *const exec = ek_default_exec();
  id_list ids, device_ids;
  const ek_index owned = make_ids(&ids), rows = ids.extent[0];
  ek_mirror_to(&device_ids, exec, ids);
  ek_mpi_ghosts *ghosts = NULL;
  ek_mpi_ghosts_create(&ghosts, exec, device_ids, owned, WORLD);
  const int kinds[] = {PLAIN, LEFT, STRIDED, DUAL, PINNED};
  for (int round = 0; round < 5; round++) {
    const ek_index columns = 1 + 3 * round;
    const matrix m = make_matrix(kinds[(round + rank) % 5], rows, columns), host = on_host(m);
    for (ek_index k = 0; k < owned * columns; k++)
      host.data[k] = sample(round, ek_at(ids, k / columns) >> 40, k % columns);
    matrix moved;
    ek_mirror_to(&moved, exec, host);
    ek_copy_on(exec, m, moved);
    ek_mpi_ghosts_begin(ghosts, m);
    ek_mpi_ghosts_end(ghosts);
    ek_copy_on(exec, moved, m);
    ek_copy(host, moved);
    for (ek_index k = 0; k < rows * columns; k++)
      CHECK(host.data[k] == sample(round, ek_at(ids, k / columns) >> 40, k % columns));
  }
  for (ek_index size = 3; size <= 24; size *= 2) exchange_bytes(ghosts, ids, owned, size);

  CHECK_FAILS(ek_mpi_ghosts_begin(ghosts, make_matrix(PLAIN, rows + 1, 1)), EK_ERROR_ARGUMENT,
              "the plan takes rank 1 or 2");
  CHECK_FAILS(ek_mpi_ghosts_end(ghosts), EK_ERROR_STATE, "no exchange under way");
  ek_mpi_ghosts_destroy(ghosts);
}

static void ghost_mistakes_are_refused(void) {
  ek_exec *const exec = ek_default_exec();
  const bool last = rank == ranks - 1;
  id_list ids;
  ek_alloc(&ids, "ids", ek_host_exec(), 2);
  ek_mpi_ghosts *ghosts = NULL;
  ek_at(ids, 0) = rank;
  ek_at(ids, 1) = last ? 77 : 0;
  CHECK_FAILS(ek_mpi_ghosts_create(&ghosts, exec, ids, 1, WORLD), EK_ERROR_ARGUMENT, "id 77 was found with no owner");
  ek_at(ids, 1) = 0;
  CHECK_FAILS(ek_mpi_ghosts_create(&ghosts, exec, ids, 1 + last, WORLD), EK_ERROR_ARGUMENT, "id 0 was found with two");
  CHECK_FAILS(ek_mpi_ghosts_create(&ghosts, exec, ids, 1 + 2 * last, WORLD), EK_ERROR_ARGUMENT, "3 ids are said");
  CHECK_FAILS(ek_mpi_ghosts_create(&ghosts, exec, make_matrix(PLAIN, 2, 2), 1, WORLD), EK_ERROR_ARGUMENT,
              "not int64_t");
  CHECK(!ghosts);
}

/* Row 0 is this rank's own, and row 1 a ghost of the next rank's. */
static ek_mpi_ghosts *make_ring(void) {
  id_list ids;
  ek_alloc(&ids, "ids", ek_host_exec(), 2);
  ek_at(ids, 0) = rank;
  ek_at(ids, 1) = (rank + 1) % ranks;
  ek_mpi_ghosts *ring = NULL;
  ek_mpi_ghosts_create(&ring, ek_default_exec(), ids, 1, WORLD);
  return ring;
}

/* Row `to` of `m` must hold row `from` of what the next rank filled with `seed` plus its number. */
static void check_row(matrix m, ek_index to, ek_index from, int seed) {
  const matrix found = on_host(m);
  for (ek_index j = 0; j < m.extent[1]; j++) CHECK(ek_at(found, to, j) == sample(seed + (rank + 1) % ranks, from, j));
}

/* Each rank starts at another of four steps: ending three exchanges, and a collective. */
static void exchanges_end_in_any_order(void) {
  enum { COLUMNS = 5000 };
  MPI_Comm grid;
  MPI_Cart_create(WORLD, 1, &ranks, (int[]){1}, false, &grid);
  const matrix a = make_matrix(PLAIN, 2, COLUMNS), b = make_matrix(LEFT, 2, 3), c = make_matrix(PLAIN, 3, COLUMNS);
  ek_mpi_ghosts *const first = make_ring(), *const second = make_ring();
  ek_mpi_halo *halo = NULL;
  ek_mpi_halo_create(&halo, ek_default_exec(), c, 1, EK_MPI_FACES, grid);
  for (int round = 0; round < 4; round++) {
    const int seed = 100 * round;
    fill_matrix(a, seed + rank), fill_matrix(b, seed + 10 + rank), fill_matrix(c, seed + 20 + rank);
    ek_mpi_ghosts_begin(first, a);
    ek_mpi_ghosts_begin(second, b);
    ek_mpi_halo_begin(halo, c);
    for (int k = 0; k < 4; k++) {
      const int step = (round + rank + k) % 4;
      if (step < 2) ek_mpi_ghosts_end(step ? second : first);
      if (step == 2) ek_mpi_halo_end(halo);
      if (step == 3) ek_mpi_allreduce(make_matrix(ON_HOST, 1, 1), MPI_SUM, WORLD);
    }
    check_row(a, 1, 0, seed), check_row(b, 1, 0, seed + 10), check_row(c, 2, 1, seed + 20);
  }
  ek_mpi_ghosts_destroy(first), ek_mpi_ghosts_destroy(second), ek_mpi_halo_destroy(halo);
  MPI_Comm_free(&grid);
}

/* The last rank has wider rows, so it gets a short message and sends a long one. The plan works afterwards. */
static void rows_of_another_width_are_refused(void) {
  if (ranks < 2) return;
  ek_mpi_ghosts *const ring = make_ring();
  ek_mpi_ghosts_begin(ring, make_matrix(PLAIN, 2, rank == ranks - 1 ? 4 : 3));
  if (rank >= ranks - 2)
    CHECK_FAILS(ek_mpi_ghosts_end(ring), EK_ERROR_ARGUMENT, "the same kind of view");
  else
    ek_mpi_ghosts_end(ring);
  const matrix m = make_matrix(PLAIN, 2, 3);
  fill_matrix(m, rank);
  ek_mpi_ghosts_begin(ring, m);
  ek_mpi_ghosts_end(ring);
  check_row(m, 1, 0, 0);
  ek_mpi_ghosts_destroy(ring);
}

/* The work between the two halves of an exchange overlaps the messages, even if it was held. A CPU shows that. */
static void held_work_runs_before_the_wait_for_messages(void) {
  ek_exec *const exec = ek_default_exec();
  if (ranks < 2 || ek_exec_is_device(exec)) return;
  ek_mpi_ghosts *const ring = make_ring();
  const matrix m = make_matrix(PLAIN, 2, 3), interior = make_matrix(PLAIN, 2, 3);
  ek_fuse_begin(exec);
  ek_mpi_ghosts_begin(ring, m);
  ek_fill_on(exec, interior, 0.5);
  ek_mpi_ghosts_end(ring);
  CHECK(ek_at(interior, 1, 2) == 0.5);
  ek_mpi_ghosts_destroy(ring);
  ek_fuse_end(exec);
}

void check_exchanges(void) {
  held_work_runs_before_the_wait_for_messages();
  for (int round = 0; round < 16; round++) halos_hold_their_neighbours_cells(round);
  halo_mistakes_are_refused();
  ghosts_hold_their_owners_rows();
  ghost_mistakes_are_refused();
  exchanges_end_in_any_order();
  rows_of_another_width_are_refused();
}
