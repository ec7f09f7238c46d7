/* A fixed pattern of messages between neighbours, on which halos and ghosts are built. They pack and unpack:
 *
 *   ek_exchange_begin    pack `sends.buffer` on `pack_exec`       ek_exchange_packed
 *   ek_exchange_await    unpack `receives.buffer` on `pack_exec`  ek_exchange_end
 *
 * On a GPU `pack_exec` is a second queue, and posting the messages is deferred until this library next has to wait.
 * So the packing, the copies to and from the host, and the network all overlap the kernels queued in between. */
#ifndef EK_MPI_EXCHANGE_H
#define EK_MPI_EXCHANGE_H

#include "call.h"

/* One message: `count` items of a buffer, from `first` on. */
typedef struct ek_message {
  int peer, tag;
  ek_index first, count;
} ek_message;

/* All the messages of one direction, which lie one after another in one buffer. */
typedef struct ek_message_list {
  ek_message *messages;
  int message_count;
  ek_index items;
  ek_any_view buffer; /* of bytes */
} ek_message_list;

typedef struct ek_exchange {
  ek_deferred posting; /* first, so that its address is the exchange's */
  MPI_Comm comm;       /* a duplicate, so that no other message can match */
  ek_exec *exec, *pack_exec;
  ek_space space; /* of the buffers */
  ek_message_list sends, receives;
  MPI_Request *requests; /* the receives, and then the sends */
  int posted;
  ek_status failure; /* of a deferred posting, kept for ek_exchange_await */
  char failure_text[512];
  size_t item_size;
  bool active;
  ek_any_view view; /* retained while it is being exchanged */
} ek_exchange;

/* Collective, with room for that many messages each way. Close it even if this fails. */
ek_status ek_exchange_open(ek_exchange *exchange, ek_exec *exec, int max_messages, MPI_Comm comm);
ek_status ek_exchange_close(ek_exchange *exchange);

/* Appends a message to the buffer, and returns its first item. */
ek_index ek_message_list_add(ek_message_list *list, int peer, int tag, ek_index count);

/* Items from `first` on, as a view in C's order with the type and extents of `like`. */
ek_any_view ek_message_list_view(const ek_exchange *exchange, const ek_message_list *list, ek_index first,
                                 const ek_any_view *like);

ek_status ek_exchange_begin(ek_exchange *exchange, const ek_any_view *view, size_t item_size);
ek_status ek_exchange_await(ek_exchange *exchange);

/* Each takes the status of the step before it, and returns the first failure. After one, no exchange is active. */
ek_status ek_exchange_packed(ek_exchange *exchange, ek_status status);
ek_status ek_exchange_end(ek_exchange *exchange, ek_status status);

/* Refuses a plan that is, or is not, between a begin and its end. */
ek_status ek_exchange_require(const ek_exchange *exchange, bool active);

#endif
