/* The prologue and epilogue of this library's public calls, and helpers that they share. The error handler is suspended
 * during a call, so a failing call can clean up and inform the other ranks before the handler runs. */
#ifndef EK_MPI_CALL_H
#define EK_MPI_CALL_H

#include "deferred.h"

#include <einkorn/error.h>
#include <einkorn/host/library.h>
#include <einkorn/memory.h>
#include <einkorn/mpi.h>

/* The whole body of a public call that never waits for another rank. `action` is evaluated only while MPI runs and
 * `comm` is a communicator. */
#define EK_MPI_LOCAL(name, comm, action)                                        \
  do {                                                                          \
    ek_status outcome = ek_push_error_handler(ek_errors_return, NULL);          \
    if (outcome) return outcome;                                                \
    outcome = ek_mpi_require(comm);                                             \
    if (!outcome) outcome = (action);                                           \
    ek_pop_error_handler();                                                     \
    return outcome ? ek_fail(outcome, "%s: %s", name, ek_last_error()) : EK_OK; \
  } while (0)

/* The same for any other call. The other rank may be waiting for one of our exchanges, so those are posted first. */
#define EK_MPI_CALL(name, comm, action) EK_MPI_LOCAL(name, comm, (ek_deferred_run_all(), (action)))

/* The same for a collective call. */
#define EK_MPI_COLLECTIVE(name, comm, action) \
  EK_MPI_CALL(name, comm, ek_mpi_require_one_group(comm) ? EK_ERROR_ARGUMENT : (action))

/* Evaluates `action`, which gives a status, with the context of the queue's GPU current. A CUDA-aware MPI works in
 * whichever context it finds, so every call that may touch device memory needs this. `gpu` may be NULL. */
#define EK_MPI_ON_GPU(gpu, action)                \
  __extension__({                                 \
    void *const previous = ek_enter_device_(gpu); \
    const ek_status result = (action);            \
    ek_leave_device_(gpu, previous);              \
    result;                                       \
  })

bool ek_mpi_is_running(void);
ek_status ek_mpi_require(MPI_Comm comm);

/* Refuses an intercommunicator, on which MPI's collectives have other rules and none works in place. */
ek_status ek_mpi_require_one_group(MPI_Comm comm);

/* The status for what an MPI function returned. */
ek_status ek_mpi_check(int code);

/* Collective. If any rank has failed, all return the status and message of the lowest such rank. */
ek_status ek_mpi_agree(ek_status status, MPI_Comm comm);

/* MPI_Wait for a receive of `count` items. If the message turns out to have another length, *fits is false and the
 * status is EK_OK, so that the caller can name the view in its error. */
ek_status ek_mpi_wait_for_receive(bool *fits, MPI_Status *message, MPI_Request *request, int count, MPI_Datatype type);

ek_status ek_mpi_out_of_memory(void);

int ek_mpi_rank(MPI_Comm comm);
int ek_mpi_size(MPI_Comm comm);

/* Refuses a view that is stale or was never allocated, unless it is empty, and a read-only one if `writes`. */
ek_status ek_mpi_check_view(const ek_any_view *view, bool writes);

static inline ek_index ek_mpi_count_of(const ek_any_view *view) { return ek_product_(view->extent, view->rank); }

/* Memory with the type and extents of `like`, in C's order, that is not zeroed and belongs to no scope. */
ek_status ek_mpi_alloc(ek_any_view *view, const ek_any_view *like, ek_exec *exec, ek_space space);

/* An owner of the view's memory that belongs to no scope. */
ek_status ek_mpi_retain(ek_any_view *owner, const ek_any_view *view);

/* Whether MPI can be handed the queue's own memory. */
bool ek_mpi_reaches(const ek_exec *exec);

#endif
