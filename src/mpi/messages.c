/* Sending and receiving between two ranks. A receive succeeds only if the message fills its view exactly, and a request
 * keeps its view's memory alive until it is waited for. */
#include "buffer.h"

#include <inttypes.h>
#include <stdlib.h>

struct ek_mpi_request {
  ek_mpi_buffer buffer;
  MPI_Request transfer;
  bool receives;
};

static ek_status check_peer(int peer, int tag, bool receives, MPI_Comm comm) {
  int joins_two_groups = 0, size = ek_mpi_size(comm);
  MPI_Comm_test_inter(comm, &joins_two_groups);
  if (joins_two_groups) MPI_Comm_remote_size(comm, &size);
  if ((peer < 0 || peer >= size) && peer != MPI_PROC_NULL && !(receives && peer == MPI_ANY_SOURCE))
    return ek_fail(EK_ERROR_ARGUMENT, "there is no rank %d. The communicator has %d, numbered from 0.", peer, size);
  if (tag < 0 && !(receives && tag == MPI_ANY_TAG)) return ek_fail(EK_ERROR_ARGUMENT, "the tag %d is negative.", tag);
  return EK_OK;
}

/* MPI defines a message's count only in the datatype that receives it, so the count in bytes is only for this text. */
static ek_status refuse_length(const ek_mpi_buffer *buffer, const MPI_Status *message) {
  MPI_Count bytes = 0;
  MPI_Get_elements_x(message, MPI_BYTE, &bytes);
  const ek_index count = ek_mpi_count_of(&buffer->view), size = (ek_index)buffer->view.element_size;
  return ek_fail(EK_ERROR_ARGUMENT,
                 "rank %d sent %" PRId64 " bytes with tag %d, but view \"%s\" has %" PRId64 " elements of %" PRId64
                 " bytes. Slice it to match.",
                 message->MPI_SOURCE, (int64_t)bytes, message->MPI_TAG, ek_label(buffer->view), count, size);
}

static ek_status check_length(const ek_mpi_buffer *buffer, const MPI_Status *message) {
  int items = MPI_UNDEFINED;
  const ek_status status = ek_mpi_check(MPI_Get_count(message, buffer->type, &items));
  return status || items == buffer->count ? status : refuse_length(buffer, message);
}

static ek_status transmit(const ek_any_view *view, int to, int tag, MPI_Comm comm) {
  ek_mpi_buffer buffer = {0};
  ek_status status = check_peer(to, tag, false, comm);
  if (!status) status = ek_mpi_buffer_open(&buffer, view, EK_BUFFER_SENT);
  if (!status)
    status = EK_MPI_ON_GPU(buffer.gpu, ek_mpi_check(MPI_Send(buffer.data, buffer.count, buffer.type, to, tag, comm)));
  ek_mpi_buffer_close(&buffer);
  return status;
}

/* A message of another length is left for a later receive. Another thread may take the one that was probed, so the one
 * that arrives is checked too. */
static ek_status probe_and_receive(const ek_mpi_buffer *buffer, int from, int tag, MPI_Comm comm) {
  MPI_Status message = {0};
  ek_status status = ek_mpi_check(MPI_Probe(from, tag, comm, &message));
  if (!status) status = check_length(buffer, &message);
  if (status) return status;
  status = ek_mpi_check(
      MPI_Recv(buffer->data, buffer->count, buffer->type, message.MPI_SOURCE, message.MPI_TAG, comm, &message));
  return status ? status : check_length(buffer, &message);
}

static ek_status receive(const ek_any_view *view, int from, int tag, MPI_Comm comm) {
  ek_mpi_buffer buffer = {0};
  ek_status status = check_peer(from, tag, true, comm);
  if (!status) status = ek_mpi_buffer_open(&buffer, view, EK_BUFFER_RECEIVED);
  if (!status && from != MPI_PROC_NULL) {
    status = EK_MPI_ON_GPU(buffer.gpu, probe_and_receive(&buffer, from, tag, comm));
    if (!status) status = ek_mpi_buffer_unpack(&buffer);
  }
  ek_mpi_buffer_close(&buffer);
  return status;
}

static ek_status post(ek_mpi_request *request, bool receives, int peer, int tag, MPI_Comm comm) {
  const ek_mpi_buffer *const buffer = &request->buffer;
  return ek_mpi_check(receives
                          ? MPI_Irecv(buffer->data, buffer->count, buffer->type, peer, tag, comm, &request->transfer)
                          : MPI_Isend(buffer->data, buffer->count, buffer->type, peer, tag, comm, &request->transfer));
}

static ek_status start(ek_mpi_request **out, const ek_any_view *view, bool receives, int peer, int tag, MPI_Comm comm) {
  if (!out) return ek_fail(EK_ERROR_ARGUMENT, "the pointer to the request is NULL.");
  ek_mpi_request *const request = calloc(1, sizeof *request);
  if (!request) return ek_mpi_out_of_memory();
  ek_mpi_buffer *const buffer = &request->buffer;
  request->receives = receives && peer != MPI_PROC_NULL;
  ek_status status = check_peer(peer, tag, receives, comm);
  if (!status) status = ek_mpi_buffer_open(buffer, view, receives ? EK_BUFFER_RECEIVED : EK_BUFFER_SENT);
  if (!status) status = EK_MPI_ON_GPU(buffer->gpu, post(request, receives, peer, tag, comm));
  if (status) {
    ek_mpi_buffer_close(buffer);
    free(request);
  } else {
    *out = request;
  }
  return status;
}

static ek_status await(ek_mpi_request *request) {
  if (!request->receives) return ek_mpi_check(MPI_Wait(&request->transfer, MPI_STATUS_IGNORE));
  const ek_mpi_buffer *const buffer = &request->buffer;
  MPI_Status message = {0};
  bool fits = true;
  const ek_status status = ek_mpi_wait_for_receive(&fits, &message, &request->transfer, buffer->count, buffer->type);
  return status || fits ? status : refuse_length(buffer, &message);
}

static ek_status complete(ek_mpi_request *request) {
  ek_mpi_buffer *const buffer = &request->buffer;
  ek_status status = EK_MPI_ON_GPU(buffer->gpu, await(request));
  if (!status && request->receives) status = ek_mpi_buffer_unpack(buffer);
  ek_mpi_buffer_close(buffer);
  free(request);
  return status;
}

/* The last failure is the one reported, since its message is the one that is left. */
static ek_status complete_all(ek_mpi_request **requests, int count) {
  if (count < 0 || (count && !requests))
    return ek_fail(EK_ERROR_ARGUMENT, "the requests are NULL, or their count, %d, is negative.", count);
  ek_status status = EK_OK;
  for (int k = 0; k < count; k++) {
    const ek_status own = requests[k] ? complete(requests[k]) : EK_OK;
    if (own) status = own;
    requests[k] = NULL;
  }
  return status;
}

ek_status ek_mpi_send_any(ek_any_view view, int to, int tag, MPI_Comm comm) {
  EK_MPI_CALL("ek_mpi_send", comm, transmit(&view, to, tag, comm));
}

ek_status ek_mpi_recv_any(ek_any_view view, int from, int tag, MPI_Comm comm) {
  EK_MPI_CALL("ek_mpi_recv", comm, receive(&view, from, tag, comm));
}

ek_status ek_mpi_isend_any(ek_mpi_request **request, ek_any_view view, int to, int tag, MPI_Comm comm) {
  EK_MPI_CALL("ek_mpi_isend", comm, start(request, &view, false, to, tag, comm));
}

ek_status ek_mpi_irecv_any(ek_mpi_request **request, ek_any_view view, int from, int tag, MPI_Comm comm) {
  EK_MPI_CALL("ek_mpi_irecv", comm, start(request, &view, true, from, tag, comm));
}

ek_status ek_mpi_wait(ek_mpi_request **request) { EK_MPI_CALL("ek_mpi_wait", MPI_COMM_SELF, complete_all(request, 1)); }

ek_status ek_mpi_wait_all(ek_mpi_request **requests, int count) {
  EK_MPI_CALL("ek_mpi_wait_all", MPI_COMM_SELF, complete_all(requests, count));
}
