/* Views over MPI. This is the library einkorn-mpi, which einkorn.h does not include; docs/mpi.md is its manual.
 *
 * Every call takes any view: strided, in a GPU's memory, or dual. Elements travel in C's order of their indices, so the
 * two ends may differ in layout and in space. Threads may call these as far as MPI's thread level allows. */
#ifndef EK_MPI_H
#define EK_MPI_H

#include <einkorn/view.h>
#include <mpi.h>

/* These wait for every queue, as ek_copy does, and are complete on return. A message must fill its view exactly. A
 * collective fails on all ranks if they differ in size, root or reduced type, or if any rank's arguments are wrong.
 *
 *   ek_mpi_send(v, to, tag, comm)
 *   ek_mpi_recv(v, from, tag, comm)      takes MPI_ANY_SOURCE and MPI_ANY_TAG too
 *   ek_mpi_broadcast(v, root, comm)
 *   ek_mpi_allreduce(v, op, comm)        in place, element by element
 *   ek_mpi_allreduce_exact(v, comm)      the same for a sum of floats or doubles, with one rounding in all */
#define ek_mpi_send(v, to, tag, comm) ek_mpi_send_any(ek_any(v), to, tag, comm)
#define ek_mpi_recv(v, from, tag, comm) EK_MPI_WRITES_("ek_mpi_recv", v, ek_mpi_recv_any(ek_any(v), from, tag, comm))
#define ek_mpi_broadcast(v, root, comm) ek_mpi_broadcast_any(ek_any(v), root, comm)
#define ek_mpi_allreduce(v, op, comm) EK_MPI_WRITES_("ek_mpi_allreduce", v, ek_mpi_allreduce_any(ek_any(v), op, comm))
#define ek_mpi_allreduce_exact(v, comm) \
  EK_MPI_WRITES_("ek_mpi_allreduce_exact", v, ek_mpi_allreduce_exact_any(ek_any(v), comm))

/* These wait for every queue, and not for the other rank. Until ek_mpi_wait, do not write what is being sent or touch
 * what is being received. The view may be released meanwhile. */
#define ek_mpi_isend(request, v, to, tag, comm) ek_mpi_isend_any(request, ek_any(v), to, tag, comm)
#define ek_mpi_irecv(request, v, from, tag, comm) \
  EK_MPI_WRITES_("ek_mpi_irecv", v, ek_mpi_irecv_any(request, ek_any(v), from, tag, comm))

/* A plan for the halo of views with the type and extents of `model`. `comm` is Cartesian, and its dimensions are the
 * view's first. In those, the outer `width` cells at each end are the halo. Collective, and fails on all ranks or
 * none. */
#define ek_mpi_halo_create(halo, exec, model, width, reach, comm) \
  ek_mpi_halo_create_any(halo, exec, ek_any(model), width, reach, comm)

/* Starts an exchange, after the work now queued on the plan's queue. Work queued there before the matching _end
 * overlaps it, and must neither write what is sent nor touch what is received. Work queued after sees the result. */
#define ek_mpi_halo_begin(halo, v) EK_MPI_WRITES_("ek_mpi_halo_begin", v, ek_mpi_halo_begin_any(halo, ek_any(v)))
#define ek_mpi_ghosts_begin(ghosts, v) \
  EK_MPI_WRITES_("ek_mpi_ghosts_begin", v, ek_mpi_ghosts_begin_any(ghosts, ek_any(v)))

/* A plan for an unstructured mesh. `ids`, a rank-1 view of int64_t, names each local row. This rank owns the first
 * `owned`, and the rest are ghosts, which an exchange fills from their owners. It serves views of any type, of rank 1
 * or 2, with one row for each id. Collective; it fails on all ranks or none. */
#define ek_mpi_ghosts_create(ghosts, exec, ids, owned, comm) \
  ek_mpi_ghosts_create_any(ghosts, exec, ek_any(ids), owned, comm)

#define EK_MPI_WRITES_(call, v, action) EK_BLOCK_(EK_CHECK_WRITABLE_(call, EK_VIEW_LIKE_(v)) EK_YIELD_ action;)

struct ek_exact;

EK_C_BEGIN_

/* In place of ek_init, after MPI_Init, on every rank of `comm`. The ranks of a machine take its GPUs in turn, and share
 * the processors that they are bound to, unless a flag or a variable says otherwise. The error handler becomes
 * ek_mpi_errors_abort. The second form also reads and removes the --einkorn- flags. */
EK_API ek_status ek_mpi_init(MPI_Comm comm);
EK_API ek_status ek_mpi_init_with_flags(int *argc, char **argv, MPI_Comm comm);
#ifndef __cplusplus
#define ek_mpi_init_with_flags(argc, argv, comm) EK_WITH_ARGV_(ek_mpi_init_with_flags, argv, argc, argv, comm)
#endif

/* Prints the message with this rank's number, and calls MPI_Abort. Outside MPI's lifetime it is ek_errors_exit. */
EK_API void ek_mpi_errors_abort(ek_status status, const char *message, void *context);

/* Whether MPI is handed CUDA device memory, and not a pinned copy. By default the setting mpi-cuda decides, or
 * else MPI is asked. A plan keeps the choice that it was created under, and ranks need not agree. */
EK_API bool ek_mpi_cuda_aware(void);
EK_API void ek_mpi_set_cuda_aware(bool aware);

/* Joins each of `count` unrounded sums with those of the other ranks, in place. */
EK_API ek_status ek_mpi_join_exact(struct ek_exact *sums, ek_index count, MPI_Comm comm);

/* A send or a receive that is under way. */
typedef struct ek_mpi_request ek_mpi_request;

/* Completes and frees each request, even after one fails, and sets it to NULL. NULL ones are ignored. */
EK_API ek_status ek_mpi_wait(ek_mpi_request **request);
EK_API ek_status ek_mpi_wait_all(ek_mpi_request **requests, int count);

/* Which of the cells around a block its halo takes in. */
typedef enum ek_mpi_reach {
  EK_MPI_FACES = 0, /* enough for a stencil along the axes */
  EK_MPI_CORNERS    /* edges and corners too */
} ek_mpi_reach;

/* Plans for an exchange, on a Cartesian grid and on an unstructured mesh. */
typedef struct ek_mpi_halo ek_mpi_halo;
typedef struct ek_mpi_ghosts ek_mpi_ghosts;

/* Waits for the messages, and not for the plan's queue. Ranks may end their exchanges in different orders. */
EK_API ek_status ek_mpi_halo_end(ek_mpi_halo *halo);
EK_API ek_status ek_mpi_ghosts_end(ek_mpi_ghosts *ghosts);

/* Collective, and before ek_finalize. NULL is ignored, and a plan with an exchange under way is refused. */
EK_API ek_status ek_mpi_halo_destroy(ek_mpi_halo *halo);
EK_API ek_status ek_mpi_ghosts_destroy(ek_mpi_ghosts *ghosts);

/* What the macros call. */
EK_API ek_status ek_mpi_send_any(ek_any_view view, int to, int tag, MPI_Comm comm);
EK_API ek_status ek_mpi_recv_any(ek_any_view view, int from, int tag, MPI_Comm comm);
EK_API ek_status ek_mpi_isend_any(ek_mpi_request **request, ek_any_view view, int to, int tag, MPI_Comm comm);
EK_API ek_status ek_mpi_irecv_any(ek_mpi_request **request, ek_any_view view, int from, int tag, MPI_Comm comm);
EK_API ek_status ek_mpi_broadcast_any(ek_any_view view, int root, MPI_Comm comm);
EK_API ek_status ek_mpi_allreduce_any(ek_any_view view, MPI_Op op, MPI_Comm comm);
EK_API ek_status ek_mpi_allreduce_exact_any(ek_any_view view, MPI_Comm comm);
EK_API ek_status ek_mpi_halo_create_any(ek_mpi_halo **halo, ek_exec *exec, ek_any_view model, ek_index width,
                                        ek_mpi_reach reach, MPI_Comm comm);
EK_API ek_status ek_mpi_halo_begin_any(ek_mpi_halo *halo, ek_any_view view);
EK_API ek_status ek_mpi_ghosts_create_any(ek_mpi_ghosts **ghosts, ek_exec *exec, ek_any_view ids, ek_index owned,
                                          MPI_Comm comm);
EK_API ek_status ek_mpi_ghosts_begin_any(ek_mpi_ghosts *ghosts, ek_any_view view);

EK_C_END_

#endif
