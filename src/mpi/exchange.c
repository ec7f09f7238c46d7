/* MPI touches the buffers only between a fence of `pack_exec` and the end of ek_exchange_await, and `pack_exec` only
 * outside that time. So one buffer each way is enough. */
#include "exchange.h"

#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>

ek_status ek_exchange_open(ek_exchange *exchange, ek_exec *exec, int max_messages, MPI_Comm comm) {
  *exchange = (ek_exchange){.comm = MPI_COMM_NULL, .exec = exec, .pack_exec = exec};
  ek_status status = ek_mpi_check(MPI_Comm_dup(comm, &exchange->comm));
  if (!status) status = ek_fence(exec);
  if (status) return status;
  exchange->space = ek_mpi_reaches(exec) ? EK_DEFAULT_SPACE : EK_PINNED;
  exchange->sends.messages = calloc((size_t)max_messages, sizeof(ek_message));
  exchange->receives.messages = calloc((size_t)max_messages, sizeof(ek_message));
  exchange->requests = calloc(2 * (size_t)max_messages, sizeof(MPI_Request));
  if (!exchange->sends.messages || !exchange->receives.messages || !exchange->requests) return ek_mpi_out_of_memory();
  return ek_exec_is_device(exec) ? ek_exec_create(&exchange->pack_exec, ek_exec_name(exec)) : EK_OK;
}

ek_status ek_exchange_close(ek_exchange *exchange) {
  const ek_status status = exchange->pack_exec != exchange->exec ? ek_exec_destroy(exchange->pack_exec) : EK_OK;
  if (exchange->comm != MPI_COMM_NULL) MPI_Comm_free(&exchange->comm);
  if (ek_is_initialized()) ek_release(exchange->sends.buffer, exchange->receives.buffer);
  free(exchange->sends.messages);
  free(exchange->receives.messages);
  free(exchange->requests);
  return status;
}

ek_index ek_message_list_add(ek_message_list *list, int peer, int tag, ek_index count) {
  const ek_index first = list->items;
  list->messages[list->message_count++] = (ek_message){peer, tag, first, count};
  list->items += count;
  return first;
}

ek_any_view ek_message_list_view(const ek_exchange *exchange, const ek_message_list *list, ek_index first,
                                 const ek_any_view *like) {
  ek_any_view view = ek_any_shape(like->type, like->element_size, like->rank, like->extent);
  view.data = (char *)list->buffer.data + (size_t)first * exchange->item_size;
  view.handle = list->buffer.handle;
  ek_index stride = 1;
  for (int d = view.rank - 1; d >= 0; stride *= view.extent[d--]) view.stride[d] = stride;
  return view;
}

ek_status ek_exchange_require(const ek_exchange *exchange, bool active) {
  if (exchange->active == active) return EK_OK;
  if (active) return ek_fail(EK_ERROR_STATE, "the plan has no exchange under way. Begin one first.");
  return ek_fail(EK_ERROR_STATE,
                 "the plan is still exchanging view \"%s\". End that first, or create a plan for each view.",
                 ek_label(exchange->view));
}

/* Makes the list's buffer large enough for the current item size. It never shrinks. */
static ek_status reserve(const ek_exchange *exchange, ek_message_list *list) {
  const ek_index size = (ek_index)exchange->item_size, bytes = list->items * size;
  for (const ek_message *message = list->messages; message < list->messages + list->message_count; message++)
    if (message->count * size > INT_MAX)
      return ek_fail(EK_ERROR_ARGUMENT, "the message for rank %d has %" PRId64 " bytes, and the limit is %d.",
                     message->peer, message->count * size, INT_MAX);
  if (list->buffer.handle && bytes <= list->buffer.extent[0]) return EK_OK;
  ek_release(list->buffer);
  list->buffer = (ek_any_view){0};
  const ek_any_view shape = ek_any_shape(EK_TYPE_UINT8, 1, 1, &(ek_index){bytes + 1});
  const ek_status status = ek_mpi_alloc(&list->buffer, &shape, exchange->exec, exchange->space);
  return status ? status : ek_fence_all(); /* a cached block may still be in use by queued work */
}

ek_status ek_exchange_begin(ek_exchange *exchange, const ek_any_view *view, size_t item_size) {
  exchange->item_size = item_size;
  ek_status status = reserve(exchange, &exchange->sends);
  if (!status) status = reserve(exchange, &exchange->receives);
  if (!status) status = ek_wait_for(exchange->pack_exec, exchange->exec);
  if (!status) status = ek_mpi_retain(&exchange->view, view);
  exchange->active = !status;
  return status;
}

static ek_status post_list(ek_exchange *exchange, const ek_message_list *list) {
  ek_status status = EK_OK;
  for (const ek_message *message = list->messages; message < list->messages + list->message_count && !status;
       message++) {
    char *const data = (char *)list->buffer.data + (size_t)message->first * exchange->item_size;
    const int bytes = (int)((size_t)message->count * exchange->item_size);
    MPI_Request *const request = &exchange->requests[exchange->posted];
    status = ek_mpi_check(list == &exchange->sends
                              ? MPI_Isend(data, bytes, MPI_BYTE, message->peer, message->tag, exchange->comm, request)
                              : MPI_Irecv(data, bytes, MPI_BYTE, message->peer, message->tag, exchange->comm, request));
    exchange->posted += !status;
  }
  return status;
}

static ek_status post(ek_exchange *exchange) {
  if (!exchange->sends.message_count && !exchange->receives.message_count) return EK_OK;
  ek_status status = ek_fence(exchange->pack_exec);
  if (!status) status = post_list(exchange, &exchange->receives);
  return status ? status : post_list(exchange, &exchange->sends);
}

/* This may run inside any later call, on any thread, so a failure is kept for the exchange's own _end to report. */
static void post_deferred(ek_deferred *posting) {
  ek_exchange *const exchange = (ek_exchange *)posting;
  exchange->failure = EK_MPI_ON_GPU(exchange->exec, post(exchange));
  if (exchange->failure) snprintf(exchange->failure_text, sizeof exchange->failure_text, "%s", ek_last_error());
}

ek_status ek_exchange_packed(ek_exchange *exchange, ek_status status) {
  if (!status && exchange->pack_exec == exchange->exec)
    status = post(exchange);
  else if (!status)
    ek_defer(&exchange->posting, post_deferred);
  return status ? ek_exchange_end(exchange, status) : EK_OK;
}

static ek_status await_receive(ek_exchange *exchange, int k) {
  const ek_message *const expected = &exchange->receives.messages[k];
  const int bytes = (int)((size_t)expected->count * exchange->item_size);
  MPI_Status message = {0};
  bool fits = true;
  const ek_status status = ek_mpi_wait_for_receive(&fits, &message, &exchange->requests[k], bytes, MPI_BYTE);
  if (status || fits) return status;
  int sent = 0;
  MPI_Get_count(&message, MPI_BYTE, &sent);
  return ek_fail(EK_ERROR_ARGUMENT,
                 "rank %d sent %d bytes for view \"%s\", which needs %d. All ranks must pass the same kind of view.",
                 expected->peer, sent, ek_label(exchange->view), bytes);
}

/* Every request is completed even after one has failed, so no stray message is left for the plan's next exchange. */
static ek_status await_all(ek_exchange *exchange) {
  ek_status status = EK_OK;
  for (int k = 0; k < exchange->posted; k++) {
    const ek_status own = k < exchange->receives.message_count
                              ? await_receive(exchange, k)
                              : ek_mpi_check(MPI_Wait(&exchange->requests[k], MPI_STATUS_IGNORE));
    if (own) status = own;
  }
  return status;
}

ek_status ek_exchange_await(ek_exchange *exchange) {
  if (exchange->failure) return ek_fail(exchange->failure, "%s", exchange->failure_text);
  /* Work that a fused queue has held since the exchange began should overlap the messages. Those are completed
   * even if it cannot start, since the other ranks wait for them. */
  const ek_status started = exchange->posted ? ek_access_(NULL, exchange->exec, 0) : EK_OK;
  const ek_status status = EK_MPI_ON_GPU(exchange->exec, await_all(exchange));
  return status ? status : started;
}

ek_status ek_exchange_end(ek_exchange *exchange, ek_status status) {
  if (!status) status = ek_wait_for(exchange->exec, exchange->pack_exec);
  for (int k = 0; status && k < exchange->posted; k++)
    if (exchange->requests[k] != MPI_REQUEST_NULL) {
      if (k < exchange->receives.message_count) MPI_Cancel(&exchange->requests[k]);
      MPI_Wait(&exchange->requests[k], MPI_STATUS_IGNORE);
    }
  ek_release(exchange->view);
  exchange->view = (ek_any_view){0};
  exchange->posted = 0;
  exchange->failure = EK_OK;
  exchange->active = false;
  return status;
}
