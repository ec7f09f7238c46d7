/* Ghost rows of an unstructured mesh. An exchange is one launch to pack for all neighbours, and one to unpack. */
#include "directory.h"
#include "exchange.h"

#include <einkorn/kernel/kernel.h>
#include <einkorn/regions.h>
#include <inttypes.h>
#include <stdlib.h>

EK_KERNELS_BEGIN

/* A view of any type is seen as rows, columns and the words of one element. */
#define ROW_KERNELS(U)                                                                                    \
  EK_FOR(ek_pack_##U, (k, c, w), ek_out(U, 3, buffer), ek_in(U, 3, view), ek_in(ek_index, 1, rows)) {     \
    ek_at(buffer, k, c, w) = ek_at(view, ek_at(rows, k), c, w);                                           \
  }                                                                                                       \
  EK_FOR(ek_unpack_##U, (k, c, w), ek_in(U, 3, buffer), ek_inout(U, 3, view), ek_in(ek_index, 1, rows)) { \
    ek_at(view, ek_at(rows, k), c, w) = ek_at(buffer, k, c, w);                                           \
  }
ROW_KERNELS(uint8_t)
ROW_KERNELS(uint32_t)
ROW_KERNELS(uint64_t)

EK_KERNELS_END

typedef ek_view(ek_index, 1) row_list;

struct ek_mpi_ghosts {
  ek_exchange exchange;
  ek_index rows;
  row_list sent, received;
};

#define ROW_LAUNCHER(U)                                                                                    \
  static ek_status move_##U(ek_policy3 range, ek_any_view any_buffer, ek_any_view any_view, row_list rows, \
                            bool packs) {                                                                  \
    ek_view(U, 3) buffer, view;                                                                            \
    any_buffer.type = any_view.type = ek_type_of(U);                                                       \
    ek_status status = ek_view_from_any(&buffer, any_buffer);                                              \
    if (!status) status = ek_view_from_any(&view, any_view);                                               \
    if (status) return status;                                                                             \
    return packs ? ek_pack_##U(range, buffer, view, rows) : ek_unpack_##U(range, buffer, view, rows);      \
  }
ROW_LAUNCHER(uint8_t)
ROW_LAUNCHER(uint32_t)
ROW_LAUNCHER(uint64_t)

/* Reinterprets a view as rows, columns and words, with the widest word that its element size and alignment allow. */
static ek_any_view in_words(ek_any_view view) {
  const size_t bits = view.element_size | (uintptr_t)view.data, size = bits % 8 == 0 ? 8 : bits % 4 == 0 ? 4 : 1;
  const ek_index words = (ek_index)(view.element_size / size);
  const ek_index extent[] = {view.extent[0], view.rank == 2 ? view.extent[1] : 1, words};
  ek_any_view result = ek_any_shape(EK_TYPE_OTHER, size, 3, extent);
  result.data = view.data;
  result.handle = view.handle;
  result.stride[0] = view.stride[0] * words;
  result.stride[1] = (view.rank == 2 ? view.stride[1] : 1) * words;
  result.stride[2] = 1;
  return result;
}

/* Launches the gather of the sent rows into the send buffer, or the scatter of the receive buffer into the ghosts. */
static ek_status move_rows(const ek_mpi_ghosts *ghosts, bool packs) {
  const ek_exchange *const exchange = &ghosts->exchange;
  const row_list rows = packs ? ghosts->sent : ghosts->received;
  const ek_any_view view = in_words(exchange->view);
  ek_any_view buffer = view;
  buffer.extent[0] = rows.extent[0];
  if (!ek_mpi_count_of(&buffer)) return EK_OK;
  buffer = ek_message_list_view(exchange, packs ? &exchange->sends : &exchange->receives, 0, &buffer);

  /* A GPU's neighbouring threads should touch neighbouring words of the buffer, which may be across the bus. A CPU
   * wants its innermost loop to be a long one. */
  const bool by_words = ek_exec_is_device(exchange->pack_exec) || buffer.stride[0] > 8;
  const ek_policy3 range =
      ek_with(ek_range3(exchange->pack_exec, 0, buffer.extent[0], 0, buffer.extent[1], 0, buffer.extent[2]),
              .order = by_words ? EK_RIGHT : EK_LEFT);
  const size_t size = view.element_size;
  return (size == 8 ? move_uint64_t : size == 4 ? move_uint32_t : move_uint8_t)(range, buffer, view, rows, packs);
}

/* Turns one side's links into its messages, and into the list of its rows in the queue's memory. */
static ek_status lay_out(row_list *rows, ek_message_list *list, const ek_ghost_links *links, bool as_owner,
                         ek_exec *exec) {
  ek_index *const indices = malloc(((size_t)links->count + 1) * sizeof *indices);
  if (!indices) return ek_mpi_out_of_memory();
  for (ek_index k = 0, first = 0; k < links->count; k++) {
    const ek_ghost_link *const link = &links->items[k];
    indices[k] = as_owner ? link->owner_row : link->ghost_row;
    if (k + 1 < links->count && link[1].owner == link->owner && link[1].ghost == link->ghost) continue;
    ek_message_list_add(list, as_owner ? link->ghost : link->owner, 0, k + 1 - first);
    first = k + 1;
  }
  row_list on_host;
  ek_status status = ek_wrap(&on_host, indices, EK_HOST, EK_RIGHT, links->count);
  if (!status) status = ek_alloc(rows, "ghost rows", exec, links->count);
  if (!status) status = ek_scope_keep(*rows);
  if (!status) status = ek_copy(*rows, on_host);
  free(indices);
  return status;
}

static ek_status fetch_ids(ek_any_view *on_host, const ek_any_view *ids, ek_index owned) {
  ek_status status = ek_mpi_check_view(ids, false);
  if (status) return status;
  if (ids->rank != 1 || ids->type != EK_TYPE_INT64)
    return ek_fail(EK_ERROR_ARGUMENT, "the ids, view \"%s\", are not int64_t in one dimension.", ek_label(*ids));
  if (owned < 0 || owned > ids->extent[0])
    return ek_fail(EK_ERROR_ARGUMENT, "%" PRId64 " ids are said to be owned, but view \"%s\" has %" PRId64 ".", owned,
                   ek_label(*ids), ids->extent[0]);
  status = ek_mpi_alloc(on_host, ids, ek_host_exec(), EK_HOST);
  return status ? status : ek_copy_any(*on_host, *ids);
}

static ek_status close_plan(ek_mpi_ghosts *ghosts) {
  if (ek_is_initialized()) ek_release(ghosts->sent, ghosts->received);
  return ek_exchange_close(&ghosts->exchange);
}

static ek_status create(ek_mpi_ghosts **out, ek_exec *exec, const ek_any_view *ids, ek_index owned, MPI_Comm comm) {
  ek_mpi_ghosts plan = {.rows = ids->extent[0]}, *const kept = malloc(sizeof plan);
  ek_ghost_links exports = {0}, imports = {0};
  ek_any_view on_host = {0};
  ek_status status = ek_exchange_open(&plan.exchange, exec, ek_mpi_size(comm), comm);
  if (!status && !out) status = ek_fail(EK_ERROR_ARGUMENT, "the pointer to the plan is NULL.");
  if (!status) status = kept ? fetch_ids(&on_host, ids, owned) : ek_mpi_out_of_memory();
  status = ek_mpi_agree(status, comm);
  if (!status) status = ek_find_links(&exports, &imports, on_host.data, plan.rows, owned, comm);
  if (!status) {
    status = lay_out(&plan.sent, &plan.exchange.sends, &exports, true, exec);
    if (!status) status = lay_out(&plan.received, &plan.exchange.receives, &imports, false, exec);
    status = ek_mpi_agree(status, comm);
  }
  if (!status && kept && out) {
    *kept = plan;
    *out = kept;
  } else {
    close_plan(&plan);
    free(kept);
  }
  if (on_host.handle) ek_release(on_host);
  free(exports.items);
  free(imports.items);
  return status;
}

static ek_status check_plan(const ek_mpi_ghosts *ghosts, bool active) {
  if (ghosts) return ek_exchange_require(&ghosts->exchange, active);
  ek_fail(EK_ERROR_ARGUMENT, "the plan is NULL. Make one with ek_mpi_ghosts_create.");
  return EK_ERROR_ARGUMENT;
}

static ek_status begin(ek_mpi_ghosts *ghosts, const ek_any_view *view) {
  ek_status status = check_plan(ghosts, false);
  if (!status) status = ek_mpi_check_view(view, true);
  if (status) return status;
  if (view->rank < 1 || view->rank > 2 || view->extent[0] != ghosts->rows)
    return ek_fail(EK_ERROR_ARGUMENT,
                   "view \"%s\" has rank %d and %" PRId64 " rows, but the plan takes rank 1 or 2 and %" PRId64 " rows.",
                   ek_label(*view), view->rank, view->extent[0], ghosts->rows);
  const size_t row_size = view->element_size * (view->rank == 2 ? (size_t)view->extent[1] : 1);
  status = ek_exchange_begin(&ghosts->exchange, view, row_size);
  return status ? status : ek_exchange_packed(&ghosts->exchange, move_rows(ghosts, true));
}

static ek_status end(ek_mpi_ghosts *ghosts) {
  ek_status status = check_plan(ghosts, true);
  if (status) return status;
  status = ek_exchange_await(&ghosts->exchange);
  return ek_exchange_end(&ghosts->exchange, status ? status : move_rows(ghosts, false));
}

static ek_status destroy(ek_mpi_ghosts *ghosts) {
  ek_status status = check_plan(ghosts, false);
  if (status) return status;
  status = close_plan(ghosts);
  free(ghosts);
  return status;
}

ek_status ek_mpi_ghosts_create_any(ek_mpi_ghosts **ghosts, ek_exec *exec, ek_any_view ids, ek_index owned,
                                   MPI_Comm comm) {
  EK_MPI_COLLECTIVE("ek_mpi_ghosts_create", comm, create(ghosts, exec, &ids, owned, comm));
}

ek_status ek_mpi_ghosts_begin_any(ek_mpi_ghosts *ghosts, ek_any_view view) {
  EK_MPI_LOCAL("ek_mpi_ghosts_begin", MPI_COMM_SELF, begin(ghosts, &view));
}

ek_status ek_mpi_ghosts_end(ek_mpi_ghosts *ghosts) { EK_MPI_CALL("ek_mpi_ghosts_end", MPI_COMM_SELF, end(ghosts)); }

ek_status ek_mpi_ghosts_destroy(ek_mpi_ghosts *ghosts) {
  if (!ghosts) return EK_OK;
  EK_MPI_CALL("ek_mpi_ghosts_destroy", MPI_COMM_SELF, destroy(ghosts));
}
