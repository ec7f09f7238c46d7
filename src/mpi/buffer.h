/* A view as an MPI buffer, count and datatype. The buffer is the view's own memory if MPI can use that, and otherwise a
 * packed staging copy. */
#ifndef EK_MPI_BUFFER_H
#define EK_MPI_BUFFER_H

#include "call.h"

typedef struct ek_mpi_buffer {
  ek_any_view view;    /* retained until the buffer is closed */
  ek_any_view staging; /* the packed copy, or all zeros */
  void *data;
  ek_exec *gpu; /* a queue of the GPU that holds `data`, or NULL for the host's memory */
  int count;
  MPI_Datatype type; /* `count` of these are the whole view */
  bool owns_type;
} ek_mpi_buffer;

enum {
  EK_BUFFER_SENT = 1,     /* MPI reads it */
  EK_BUFFER_RECEIVED = 2, /* MPI writes it */
  EK_BUFFER_ON_HOST = 4   /* host code works on it, so even a CUDA-aware MPI gets no device memory */
};

/* Waits for every queue. Close the buffer even if this fails. */
ek_status ek_mpi_buffer_open(ek_mpi_buffer *buffer, const ek_any_view *view, int use);

/* Copies what was received from the staging copy, if there is one, into the view. */
ek_status ek_mpi_buffer_unpack(const ek_mpi_buffer *buffer);

void ek_mpi_buffer_close(ek_mpi_buffer *buffer);

/* The matching MPI datatype, or MPI_BYTE if MPI has none. */
MPI_Datatype ek_mpi_type_of(ek_type type);

#endif
