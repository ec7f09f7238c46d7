/* Sends, receives, broadcasts and reductions, of every kind of view. */
#include "checks.h"

#include <math.h>

enum { ROWS = 13, COLUMNS = 9 };

static int next(void) { return (rank + 1) % ranks; }
static int previous(void) { return (rank + ranks - 1) % ranks; }

static void check_matrix(matrix m, int64_t seed) {
  const matrix found = on_host(m);
  for (ek_index i = 0; i < m.extent[0]; i++)
    for (ek_index j = 0; j < m.extent[1]; j++) CHECK(ek_at(found, i, j) == sample(seed, i, j));
}

/* Around a ring, with one end blocking and the other not. */
static void any_kind_reaches_any_other(void) {
  for (int pair = 0; pair < KINDS * KINDS; pair++) {
    const matrix out = make_matrix(pair / KINDS, ROWS, COLUMNS), in = make_matrix(pair % KINDS, ROWS, COLUMNS);
    ek_mpi_request *request = NULL;
    fill_matrix(out, rank + pair);
    fill_matrix(in, -1);
    if ((pair + pair / KINDS) % 2) {
      ek_mpi_isend(&request, ek_const(out), next(), pair, WORLD);
      ek_mpi_recv(in, previous(), MPI_ANY_TAG, WORLD);
    } else {
      ek_mpi_irecv(&request, in, previous(), pair, WORLD);
      ek_mpi_send(out, next(), pair, WORLD);
    }
    ek_mpi_wait(&request);
    CHECK(!request);
    check_matrix(in, previous() + pair);
  }
}

/* It is too long to be sent eagerly, and its block would be the next one that the cache gives out. */
static void a_sent_view_may_be_released(void) {
  const matrix in = make_matrix(PLAIN, 300, 200);
  ek_mpi_request *requests[3] = {NULL};
  ek_scope_begin();
  const matrix out = make_matrix(ON_HOST, 300, 200);
  fill_matrix(out, rank);
  ek_mpi_isend(&requests[0], out, next(), 0, WORLD);
  ek_scope_end();
  for (int k = 0; k < 3; k++) fill_matrix(make_matrix(ON_HOST, 300, 200), -1);
  MPI_Barrier(WORLD);
  ek_mpi_irecv(&requests[2], in, previous(), 0, WORLD);
  ek_mpi_wait_all(requests, 3);
  check_matrix(in, previous());
}

static void plain_mpi_sees_c_order(void) {
  const matrix out = make_matrix(LEFT, ROWS, COLUMNS);
  double in[ROWS][COLUMNS];
  ek_mpi_request *request = NULL;
  fill_matrix(out, rank);
  ek_mpi_isend(&request, out, next(), 0, WORLD);
  MPI_Recv(in, ROWS * COLUMNS, MPI_DOUBLE, previous(), 0, WORLD, MPI_STATUS_IGNORE);
  ek_mpi_wait(&request);
  matrix wrapped;
  ek_wrap(&wrapped, &in[0][0], EK_HOST, EK_RIGHT, ROWS, COLUMNS);
  check_matrix(wrapped, previous());
  ek_mpi_broadcast(wrapped, 0, WORLD);
  check_matrix(wrapped, ranks - 1);
}

static void nothing_is_a_message_too(void) {
  const matrix empty = make_matrix(PLAIN, 0, 5), never_allocated = {0}, kept = make_matrix(LEFT, ROWS, COLUMNS);
  ek_mpi_request *request = NULL;
  ek_mpi_isend(&request, empty, next(), 0, WORLD);
  ek_mpi_recv(never_allocated, previous(), 0, WORLD);
  ek_mpi_wait(&request);
  ek_mpi_allreduce(empty, MPI_SUM, WORLD);
  ek_mpi_allreduce_exact(empty, WORLD);

  fill_matrix(kept, 7);
  ek_mpi_send(kept, MPI_PROC_NULL, 0, WORLD);
  ek_mpi_recv(kept, MPI_PROC_NULL, 0, WORLD);
  ek_mpi_irecv(&request, kept, MPI_PROC_NULL, 0, WORLD);
  ek_mpi_wait(&request);
  check_matrix(kept, 7);
}

static void mistakes_are_refused(void) {
  const matrix out = make_matrix(PLAIN, 2, 3), in = make_matrix(PLAIN, 2, 3), longer = make_matrix(LEFT, 2, 4);
  ek_mpi_request *requests[2] = {NULL};
  fill_matrix(out, rank);
  fill_matrix(longer, 5);
  ek_mpi_isend(&requests[0], out, next(), 1, WORLD);
  CHECK_FAILS(ek_mpi_recv(longer, previous(), 1, WORLD), EK_ERROR_ARGUMENT, "sent 48 bytes with tag 1");
  ek_mpi_recv(in, previous(), 1, WORLD);
  ek_mpi_wait(&requests[0]);
  check_matrix(in, previous());

  ek_mpi_irecv(&requests[0], longer, previous(), 2, WORLD);
  ek_mpi_isend(&requests[1], out, next(), 2, WORLD);
  CHECK_FAILS(ek_mpi_wait_all(requests, 2), EK_ERROR_ARGUMENT, "has 8 elements of 8 bytes");
  CHECK(!requests[0] && !requests[1]);
  check_matrix(longer, 5);

  if (ranks > 1) { /* Open MPI truncates a rank's message to itself in silence */
    ek_mpi_irecv(&requests[0], in, previous(), 3, WORLD);
    ek_mpi_isend(&requests[1], longer, next(), 3, WORLD);
    CHECK_FAILS(ek_mpi_wait_all(requests, 2), EK_ERROR_ARGUMENT, "sent 64 bytes with tag 3");
  }

  CHECK_FAILS(ek_mpi_send(out, ranks, 0, WORLD), EK_ERROR_ARGUMENT, "there is no rank");
  CHECK_FAILS(ek_mpi_send(out, 0, -7, WORLD), EK_ERROR_ARGUMENT, "tag -7");
  CHECK_FAILS(ek_mpi_send(out, 0, 0, MPI_COMM_NULL), EK_ERROR_ARGUMENT, "MPI_COMM_NULL");
  CHECK_FAILS(ek_mpi_broadcast(out, -1, WORLD), EK_ERROR_ARGUMENT, "the root is -1");
  CHECK_FAILS(ek_mpi_recv_any(ek_any(ek_const(in)), 0, 0, WORLD), EK_ERROR_ARGUMENT, "read-only");
  ek_release(out);
  CHECK_FAILS(ek_mpi_isend(&requests[0], out, 0, 0, WORLD), EK_ERROR_STALE, "ek_mpi_isend: view \"matrix\" is stale");
  CHECK(!requests[0]);

  ek_view(ek_half, 1) halves;
  ek_alloc(&halves, "halves", ek_default_exec(), 4);
  CHECK_FAILS(ek_mpi_allreduce(halves, MPI_SUM, WORLD), EK_ERROR_ARGUMENT, "no such operation");
  CHECK_FAILS(ek_mpi_allreduce(halves, MPI_BOR, WORLD), EK_ERROR_ARGUMENT, "no such operation");
  CHECK_FAILS(ek_mpi_allreduce(in, MPI_LAND, WORLD), EK_ERROR_ARGUMENT, "no such operation");
  CHECK_FAILS(ek_mpi_allreduce(in, MPI_MINLOC, WORLD), EK_ERROR_ARGUMENT, "no such operation");
  CHECK_FAILS(ek_mpi_allreduce_exact(halves, WORLD), EK_ERROR_ARGUMENT, "neither float nor double");
}

/* Only the last rank differs. All hear of it, no view changes, and the communicator is still usable. */
static void mismatched_collectives_fail_everywhere(void) {
  if (ranks < 2) return;
  const bool last = rank == ranks - 1;
  const matrix m = make_matrix(PLAIN, 4, last ? 2 : 1), even = make_matrix(PLAIN, 4, 1);
  fill_matrix(m, rank);
  CHECK_FAILS(ek_mpi_broadcast(m, 0, WORLD), EK_ERROR_ARGUMENT, "holds 64 bytes, but rank 0 has 32");
  CHECK_FAILS(ek_mpi_broadcast(m, ranks - 1, WORLD), EK_ERROR_ARGUMENT, "holds 64 bytes");
  CHECK_FAILS(ek_mpi_allreduce(m, MPI_SUM, WORLD), EK_ERROR_ARGUMENT, "holds 64 bytes");
  CHECK_FAILS(ek_mpi_allreduce_exact(m, WORLD), EK_ERROR_ARGUMENT, "holds 64 bytes");
  CHECK_FAILS(ek_mpi_allreduce(make_matrix(PLAIN, last, 1), MPI_SUM, WORLD), EK_ERROR_ARGUMENT, "rank 0 has 0");
  CHECK_FAILS(ek_mpi_broadcast(even, last, WORLD), EK_ERROR_ARGUMENT, "the root is 1, but on rank 0 it is 0");
  CHECK_FAILS(ek_mpi_broadcast(even, last ? ranks : 0, WORLD), EK_ERROR_ARGUMENT, "but the communicator has");
  check_matrix(m, rank);

  ek_view(int64_t, 1) integers;
  ek_alloc(&integers, "integers", ek_default_exec(), 4);
  CHECK_FAILS(ek_mpi_allreduce_any(last ? ek_any(integers) : ek_any(even), MPI_SUM, WORLD), EK_ERROR_ARGUMENT,
              "the same type");
  ek_exact sums[2] = {0};
  CHECK_FAILS(ek_mpi_join_exact(sums, 1 + last, WORLD), EK_ERROR_ARGUMENT, "the same size");
}

static void two_groups_take_messages_but_no_collective(void) {
  if (ranks < 2) return;
  MPI_Comm group, both;
  MPI_Comm_split(WORLD, rank % 2, rank, &group);
  MPI_Intercomm_create(group, 0, WORLD, 1 - rank % 2, 0, &both);
  const matrix m = make_matrix(PLAIN, 2, 3);
  fill_matrix(m, rank);
  CHECK_FAILS(ek_mpi_allreduce(m, MPI_SUM, both), EK_ERROR_ARGUMENT, "joins two groups");
  CHECK_FAILS(ek_mpi_broadcast(m, 0, both), EK_ERROR_ARGUMENT, "joins two groups");
  if (rank == 0) ek_mpi_send(m, 0, 0, both);
  if (rank == 1) ek_mpi_recv(m, 0, 0, both);
  check_matrix(m, rank == 1 ? 0 : rank);
  MPI_Comm_free(&both);
  MPI_Comm_free(&group);
}

/* The ranks hold different kinds at once. */
static void collectives_take_any_kind(void) {
  for (int round = 0; round < KINDS; round++) {
    const matrix m = make_matrix((round + rank) % KINDS, ROWS, COLUMNS);
    fill_matrix(m, rank);
    ek_mpi_broadcast(m, round % ranks, WORLD);
    check_matrix(m, round % ranks);

    fill_matrix(m, rank);
    ek_mpi_allreduce(m, round % 2 ? MPI_MAX : MPI_SUM, WORLD);
    const matrix found = on_host(m);
    for (ek_index k = 0; k < ROWS * COLUMNS; k++) {
      double expected = 0;
      for (int r = 0; r < ranks; r++) {
        const double own = sample(r, k / COLUMNS, k % COLUMNS);
        expected = round % 2 ? fmax(expected, own) : expected + own;
      }
      CHECK(ek_at(found, k / COLUMNS, k % COLUMNS) == expected);
    }
  }
}

/* Of three ranks or more, the first and the last add huge opposites, which would swallow what is between. */
static double addend(int r, ek_index k) {
  return ranks < 3 || (r > 0 && r < ranks - 1) ? sample(r, k, 0) : ldexp(r ? -1 : 1, 80 + (int)(k % 40));
}

static void exact_sums_round_once(void) {
  enum { COUNT = 2500 };
  const matrix m = make_matrix(STRIDED, COUNT, 1), source = on_host(m);
  ek_view(float, 1) singles;
  ek_alloc(&singles, "singles", ek_host_exec(), COUNT);
  for (ek_index k = 0; k < COUNT; k++) ek_at(singles, k) = (float)(ek_at(source, k, 0) = addend(rank, k));
  ek_copy(m, source);
  ek_mpi_allreduce_exact(m, WORLD);
  ek_mpi_allreduce_exact(singles, WORLD);
  const matrix found = on_host(m);
  ek_exact total = {0};
  double expected_total = 0;
  for (ek_index k = 0; k < COUNT; k++) {
    double expected = 0;
    for (int r = 0; r < ranks; r++) expected += fabs(addend(r, k)) < 0x1p80 ? addend(r, k) : 0;
    CHECK(ek_at(found, k, 0) == expected && ek_at(singles, k) == expected);
    ek_exact_add(&total, addend(rank, k));
    expected_total += expected;
  }
  ek_mpi_join_exact(&total, 1, WORLD);
  CHECK(ek_exact_double(&total) == expected_total);
}

void check_messages(void) {
  any_kind_reaches_any_other();
  a_sent_view_may_be_released();
  plain_mpi_sees_c_order();
  nothing_is_a_message_too();
  mistakes_are_refused();
  mismatched_collectives_fail_everywhere();
  two_groups_take_messages_but_no_collective();
  collectives_take_any_kind();
  exact_sums_round_once();
}
