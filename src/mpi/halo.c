/* Halos on a Cartesian grid. Each neighbour, diagonal ones too, gets one message, so an exchange is a single round. A
 * rank that is its own neighbour, across a periodic boundary, copies instead. */
#include "exchange.h"

#include <inttypes.h>
#include <stdlib.h>

/* A direction is a number in base 3, with a digit for each dimension of the grid. The opposite of direction k is
 * `directions - 1 - k`, and a message's tag is the direction in which it travels. */
enum { BACK, LEVEL, AHEAD };

typedef struct neighbour {
  int direction, rank;
  ek_index first; /* its first item in both buffers; -1 for this rank itself */
} neighbour;

struct ek_mpi_halo {
  ek_exchange exchange;
  ek_any_view shape;
  ek_index width;
  int dimensions, directions, count;
  neighbour neighbours[];
};

/* The cells of `view` on the side that `direction` points to: the halo itself, which is received, or else the layer
 * of owned cells just inside it, which is sent. */
static ek_any_view slab(const ek_mpi_halo *halo, ek_any_view view, int direction, bool in_halo) {
  const ek_index width = halo->width;
  ek_index offset = 0;
  for (int d = 0; d < halo->dimensions; d++, direction /= 3) {
    const ek_index inner = view.extent[d] - 2 * width;
    const int side = direction % 3;
    const ek_index first = side == LEVEL ? width : side == BACK ? width * !in_halo : inner + width * in_halo;
    offset += first * view.stride[d];
    view.extent[d] = side == LEVEL ? inner : width;
  }
  if (view.data) view.data = (char *)view.data + offset * (ek_index)view.element_size;
  return view;
}

static ek_status check_model(const ek_mpi_halo *halo, const ek_any_view *model, ek_mpi_reach reach) {
  const ek_status status = ek_mpi_check_view(model, false);
  if (status) return status;
  if (reach != EK_MPI_FACES && reach != EK_MPI_CORNERS)
    return ek_fail(EK_ERROR_ARGUMENT, "the reach is %d. Give EK_MPI_FACES or EK_MPI_CORNERS.", (int)reach);
  if (model->rank < halo->dimensions)
    return ek_fail(EK_ERROR_ARGUMENT, "view \"%s\" has rank %d, but the grid has %d dimensions.", ek_label(*model),
                   model->rank, halo->dimensions);
  if (halo->width < 1) return ek_fail(EK_ERROR_ARGUMENT, "the width is %" PRId64 ". Give 1 or more.", halo->width);
  for (int d = 0; d < halo->dimensions; d++)
    if (model->extent[d] / 3 < halo->width)
      return ek_fail(EK_ERROR_ARGUMENT,
                     "dimension %d of view \"%s\" has %" PRId64 " cells, too few for two halos of width %" PRId64
                     " and as many cells between. Use fewer ranks along it.",
                     d, ek_label(*model), model->extent[d], halo->width);
  return EK_OK;
}

/* The neighbour in that direction. It is MPI_PROC_NULL beyond a wall, and diagonally unless corners are exchanged. */
static int rank_towards(const ek_mpi_halo *halo, int direction, ek_mpi_reach reach) {
  int sizes[EK_MAX_RANK], periodic[EK_MAX_RANK], place[EK_MAX_RANK], steps = 0, rank = MPI_PROC_NULL;
  MPI_Cart_get(halo->exchange.comm, halo->dimensions, sizes, periodic, place);
  for (int d = 0; d < halo->dimensions; d++, direction /= 3) {
    place[d] += direction % 3 - LEVEL;
    steps += direction % 3 != LEVEL;
    if (!periodic[d] && (place[d] < 0 || place[d] == sizes[d])) return MPI_PROC_NULL;
  }
  if (steps == 1 || (steps && reach == EK_MPI_CORNERS)) MPI_Cart_rank(halo->exchange.comm, place, &rank);
  return rank;
}

static void find_neighbours(ek_mpi_halo *halo, ek_mpi_reach reach) {
  for (int direction = 0; direction < halo->directions; direction++) {
    neighbour next = {direction, rank_towards(halo, direction, reach), -1};
    if (next.rank == MPI_PROC_NULL) continue;
    if (next.rank != ek_mpi_rank(halo->exchange.comm)) {
      const ek_any_view cells = slab(halo, halo->shape, direction, false);
      next.first = ek_message_list_add(&halo->exchange.sends, next.rank, direction, ek_mpi_count_of(&cells));
      ek_message_list_add(&halo->exchange.receives, next.rank, halo->directions - 1 - direction,
                          ek_mpi_count_of(&cells));
    }
    halo->neighbours[halo->count++] = next;
  }
}

/* Collective. Checks that each rank's settings and shared face match those of its neighbour along every dimension.
 * Edges and corners then match too. */
static ek_status compare_faces(const ek_mpi_halo *halo, ek_mpi_reach reach) {
  static const char *const settings[] = {"the width", "the reach", "the elements' ek_type", "the elements' size"};
  ek_status status = EK_OK;
  for (int d = 0; d < halo->dimensions; d++) {
    ek_index own[EK_MAX_RANK + 4] = {halo->width, reach, halo->shape.type, (ek_index)halo->shape.element_size};
    for (int other = 0; other < halo->shape.rank; other++) own[4 + other] = other == d ? 0 : halo->shape.extent[other];
    ek_index theirs[EK_MAX_RANK + 4];
    int behind = MPI_PROC_NULL, ahead = MPI_PROC_NULL;
    MPI_Cart_shift(halo->exchange.comm, d, 1, &behind, &ahead);
    const ek_status sent = ek_mpi_check(MPI_Sendrecv(own, sizeof own, MPI_BYTE, ahead, 0, theirs, sizeof theirs,
                                                     MPI_BYTE, behind, 0, halo->exchange.comm, MPI_STATUS_IGNORE));
    if (sent) return sent;
    for (int k = 0; k < EK_MAX_RANK + 4 && behind != MPI_PROC_NULL && !status; k++)
      if (own[k] != theirs[k] && k < 4)
        status =
            ek_fail(EK_ERROR_ARGUMENT, "%s is %" PRId64 ", and on rank %d it is %" PRId64 ". Give all ranks the same.",
                    settings[k], own[k], behind, theirs[k]);
      else if (own[k] != theirs[k])
        status = ek_fail(EK_ERROR_ARGUMENT,
                         "dimension %d has %" PRId64
                         " cells, and on rank %d, a neighbour along dimension %d, it has %" PRId64
                         ". Neighbours must share whole faces.",
                         k - 4, own[k], behind, d, theirs[k]);
  }
  return status;
}

static ek_status create(ek_mpi_halo **out, ek_exec *exec, const ek_any_view *model, ek_index width, ek_mpi_reach reach,
                        MPI_Comm comm) {
  int topology = MPI_UNDEFINED, dimensions = 0, directions = 1;
  MPI_Topo_test(comm, &topology);
  if (topology == MPI_CART) MPI_Cartdim_get(comm, &dimensions);
  if (dimensions < 1 || dimensions > EK_MAX_RANK)
    return ek_fail(EK_ERROR_ARGUMENT, "the communicator is no grid of 1 to %d dimensions. Use MPI_Cart_create.",
                   EK_MAX_RANK);
  for (int d = 0; d < dimensions; d++) directions *= 3;

  ek_exchange exchange;
  ek_status status = ek_exchange_open(&exchange, exec, directions, comm);
  ek_mpi_halo *const halo = malloc(sizeof *halo + (size_t)directions * sizeof(neighbour));
  if (!status && !out) status = ek_fail(EK_ERROR_ARGUMENT, "the pointer to the plan is NULL.");
  if (!status && !halo) status = ek_mpi_out_of_memory();
  if (halo) {
    *halo = (ek_mpi_halo){.exchange = exchange, .width = width, .dimensions = dimensions, .directions = directions};
    halo->shape = ek_any_shape(model->type, model->element_size, model->rank, model->extent);
    if (!status) status = check_model(halo, model, reach);
  }
  status = ek_mpi_agree(status, comm);
  if (!status && halo) status = ek_mpi_agree(compare_faces(halo, reach), comm);
  if (!status && halo && out) {
    find_neighbours(halo, reach);
    *out = halo;
  } else {
    ek_exchange_close(&exchange);
    free(halo);
  }
  return status;
}

static ek_status check_plan(const ek_mpi_halo *halo, bool active) {
  if (halo) return ek_exchange_require(&halo->exchange, active);
  ek_fail(EK_ERROR_ARGUMENT, "the plan is NULL. Make one with ek_mpi_halo_create.");
  return EK_ERROR_ARGUMENT;
}

static ek_status check_shape(const ek_mpi_halo *halo, const ek_any_view *view) {
  const ek_any_view *const shape = &halo->shape;
  if (view->type != shape->type || view->element_size != shape->element_size || view->rank != shape->rank)
    return ek_fail(EK_ERROR_ARGUMENT,
                   "view \"%s\" lacks the type of the plan's model: it has rank %d and elements of %zu bytes, and the "
                   "model %d and %zu. Create a plan for it.",
                   ek_label(*view), view->rank, view->element_size, shape->rank, shape->element_size);
  for (int d = 0; d < shape->rank; d++)
    if (view->extent[d] != shape->extent[d])
      return ek_fail(EK_ERROR_ARGUMENT,
                     "dimension %d of view \"%s\" has %" PRId64 " cells, and the plan's model has %" PRId64
                     ". Create a plan for it.",
                     d, ek_label(*view), view->extent[d], shape->extent[d]);
  return EK_OK;
}

static ek_status begin(ek_mpi_halo *halo, const ek_any_view *view) {
  ek_status status = check_plan(halo, false);
  if (!status) status = ek_mpi_check_view(view, true);
  if (!status) status = check_shape(halo, view);
  if (!status) status = ek_exchange_begin(&halo->exchange, view, view->element_size);
  if (status) return status;
  ek_exchange *const exchange = &halo->exchange;
  for (const neighbour *to = halo->neighbours; to < halo->neighbours + halo->count && !status; to++) {
    const ek_any_view cells = slab(halo, *view, to->direction, false);
    const ek_any_view target = to->first < 0 ? slab(halo, *view, halo->directions - 1 - to->direction, true)
                                             : ek_message_list_view(exchange, &exchange->sends, to->first, &cells);
    status = ek_copy_on_any(exchange->pack_exec, target, cells);
  }
  return ek_exchange_packed(exchange, status);
}

static ek_status end(ek_mpi_halo *halo) {
  ek_status status = check_plan(halo, true);
  if (status) return status;
  ek_exchange *const exchange = &halo->exchange;
  status = ek_exchange_await(exchange);
  for (const neighbour *from = halo->neighbours; from < halo->neighbours + halo->count && !status; from++) {
    if (from->first < 0) continue;
    const ek_any_view cells = slab(halo, exchange->view, from->direction, true);
    status = ek_copy_on_any(exchange->pack_exec, cells,
                            ek_message_list_view(exchange, &exchange->receives, from->first, &cells));
  }
  return ek_exchange_end(exchange, status);
}

static ek_status destroy(ek_mpi_halo *halo) {
  ek_status status = check_plan(halo, false);
  if (status) return status;
  status = ek_exchange_close(&halo->exchange);
  free(halo);
  return status;
}

ek_status ek_mpi_halo_create_any(ek_mpi_halo **halo, ek_exec *exec, ek_any_view model, ek_index width,
                                 ek_mpi_reach reach, MPI_Comm comm) {
  EK_MPI_COLLECTIVE("ek_mpi_halo_create", comm, create(halo, exec, &model, width, reach, comm));
}

ek_status ek_mpi_halo_begin_any(ek_mpi_halo *halo, ek_any_view view) {
  EK_MPI_LOCAL("ek_mpi_halo_begin", MPI_COMM_SELF, begin(halo, &view));
}

ek_status ek_mpi_halo_end(ek_mpi_halo *halo) { EK_MPI_CALL("ek_mpi_halo_end", MPI_COMM_SELF, end(halo)); }

ek_status ek_mpi_halo_destroy(ek_mpi_halo *halo) {
  if (!halo) return EK_OK;
  EK_MPI_CALL("ek_mpi_halo_destroy", MPI_COMM_SELF, destroy(halo));
}
