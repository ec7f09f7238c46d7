/* Errors here do not name the public call, because EK_MPI_CALL adds that. Memory allocated here belongs to no scope, so
 * a request or a plan may outlive the scope that it was made in. */
#include "call.h"

#include <stdio.h>

bool ek_mpi_is_running(void) {
  int started = 0, stopped = 0;
  MPI_Initialized(&started);
  MPI_Finalized(&stopped);
  return started && !stopped;
}

ek_status ek_mpi_require(MPI_Comm comm) {
  if (!ek_mpi_is_running())
    return ek_fail(EK_ERROR_STATE, "MPI is not running. Call this after MPI_Init and before MPI_Finalize.");
  return comm == MPI_COMM_NULL ? ek_fail(EK_ERROR_ARGUMENT, "the communicator is MPI_COMM_NULL.") : EK_OK;
}

ek_status ek_mpi_require_one_group(MPI_Comm comm) {
  int joins_two_groups = 0;
  MPI_Comm_test_inter(comm, &joins_two_groups);
  if (!joins_two_groups) return EK_OK;
  return ek_fail(EK_ERROR_ARGUMENT, "the communicator joins two groups. Make them one with MPI_Intercomm_merge.");
}

ek_status ek_mpi_check(int code) {
  if (code == MPI_SUCCESS) return EK_OK;
  char text[MPI_MAX_ERROR_STRING] = "";
  int length = 0;
  MPI_Error_string(code, text, &length);
  return ek_fail(EK_ERROR_IO, "MPI reports \"%s\".", text);
}

ek_status ek_mpi_agree(ek_status status, MPI_Comm comm) {
  const int size = ek_mpi_size(comm), own = status ? ek_mpi_rank(comm) : size;
  int first = size;
  ek_status sent = ek_mpi_check(MPI_Allreduce(&own, &first, 1, MPI_INT, MPI_MIN, comm));
  if (sent || first == size) return sent;
  struct {
    ek_status status;
    char text[1020];
  } failure = {status, ""};
  snprintf(failure.text, sizeof failure.text, "%s", ek_last_error());
  sent = ek_mpi_check(MPI_Bcast(&failure, sizeof failure, MPI_BYTE, first, comm));
  return sent ? sent : ek_fail(failure.status, "on rank %d, %s", first, failure.text);
}

/* MPI_Wait would report a message that is too long to the communicator's handler, which by default aborts the job.
 * Open MPI lets us see the length first, without completing the request. */
ek_status ek_mpi_wait_for_receive(bool *fits, MPI_Status *message, MPI_Request *request, int count, MPI_Datatype type) {
  int code = MPI_SUCCESS, kind = MPI_SUCCESS, items = MPI_UNDEFINED;
  for (int done = 0; !done && code == MPI_SUCCESS;) code = MPI_Request_get_status(*request, &done, message);
  MPI_Error_class(code, &kind);
  if (code == MPI_SUCCESS) code = MPI_Get_count(message, type, &items);
  *fits = items == count;
  if (*fits) return ek_mpi_check(MPI_Wait(request, message));
  MPI_Request_free(request);
  return kind == MPI_ERR_TRUNCATE ? EK_OK : ek_mpi_check(code);
}

ek_status ek_mpi_out_of_memory(void) { return ek_fail(EK_ERROR_MEMORY, "there is no host memory left."); }

int ek_mpi_rank(MPI_Comm comm) {
  int rank = 0;
  MPI_Comm_rank(comm, &rank);
  return rank;
}

int ek_mpi_size(MPI_Comm comm) {
  int size = 1;
  MPI_Comm_size(comm, &size);
  return size;
}

ek_status ek_mpi_check_view(const ek_any_view *view, bool writes) {
  if (!ek_is_initialized()) return ek_fail(EK_ERROR_STATE, "Einkorn is not running. Call ek_mpi_init first.");
  if (view->rank < 0 || view->rank > EK_MAX_RANK)
    return ek_fail(EK_ERROR_ARGUMENT, "the view has rank %d, and the most is %d.", view->rank, EK_MAX_RANK);
  if (!view->handle && ek_mpi_count_of(view))
    return ek_fail(EK_ERROR_ARGUMENT, "the view was never allocated. Call ek_alloc or ek_wrap first.");
  if (view->handle && !ek_is_live(*view))
    return ek_fail(EK_ERROR_STALE,
                   "view \"%s\" is stale: its memory was released, or it was never set. Keep it alive with ek_retain.",
                   ek_last_label_(view->handle));
  if (writes && view->read_only)
    return ek_fail(EK_ERROR_ARGUMENT, "view \"%s\" is read-only, and this call writes to it.", ek_label(*view));
  return EK_OK;
}

ek_status ek_mpi_alloc(ek_any_view *view, const ek_any_view *like, ek_exec *exec, ek_space space) {
  const ek_options options = {.exec = exec, .space = space, .no_zero = true};
  const ek_status status =
      ek_alloc_any(view, "MPI buffer", options, ek_any_shape(like->type, like->element_size, like->rank, like->extent));
  return status ? status : ek_scope_keep(*view);
}

/* Wrapped memory has no owners, and retaining it leaves the handle as it was. */
ek_status ek_mpi_retain(ek_any_view *owner, const ek_any_view *view) {
  *owner = *view;
  if (!view->handle) return EK_OK;
  const ek_status status = ek_retain(owner, *view);
  if (status) *owner = (ek_any_view){0};
  return status || owner->handle == view->handle ? status : ek_scope_keep(*owner);
}
