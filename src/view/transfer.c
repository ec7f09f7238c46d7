/* Views as loops over bytes, and those loops as launches. Any two views of equal extents reduce to one transfer. */
#include "view/transfer.h"

#include <einkorn/error.h>
#include <stdlib.h>

static void advance(ek_bytes *bytes, ek_index distance) { bytes->data = (char *)bytes->data + distance; }

static void insert_loop(ek_transfer *transfer, ek_transfer_loop loop) {
  int k = transfer->depth++;
  for (; k && transfer->loop[k - 1].to < loop.to; k--) transfer->loop[k] = transfer->loop[k - 1];
  transfer->loop[k] = loop;
}

/* Fuses each loop with the one around it where the two step evenly through both views, and a contiguous innermost loop
 * with the run. */
static void merge_loops(ek_transfer *transfer) {
  int depth = 0;
  for (int k = 0; k < transfer->depth; k++) {
    ek_transfer_loop loop = transfer->loop[k];
    const ek_transfer_loop *const outer = depth ? &transfer->loop[depth - 1] : NULL;
    if (outer && outer->to == loop.count * loop.to && outer->from == loop.count * loop.from) {
      loop.count *= outer->count;
      depth--;
    }
    transfer->loop[depth++] = loop;
  }
  if (depth && transfer->loop[depth - 1].to == transfer->run && transfer->loop[depth - 1].from == transfer->run)
    transfer->run *= transfer->loop[--depth].count;
  transfer->depth = depth;
}

ek_transfer ek_transfer_between(const ek_any_view *to, const ek_any_view *from) {
  const ek_index size = (ek_index)to->element_size;
  ek_transfer transfer = {.to = ek_bytes_of(to), .from = ek_bytes_of(from), .run = size};
  for (int d = 0; d < to->rank; d++) {
    if (to->extent[d] == 1 || to->stride[d] == 0) continue;
    ek_transfer_loop loop = {to->extent[d], to->stride[d] * size, from->stride[d] * size};
    if (loop.to < 0) {
      advance(&transfer.to, (loop.count - 1) * loop.to);
      advance(&transfer.from, (loop.count - 1) * loop.from);
      loop = (ek_transfer_loop){loop.count, -loop.to, -loop.from};
    }
    insert_loop(&transfer, loop);
  }
  merge_loops(&transfer);
  return transfer;
}

/* Whether two copies of loops `k` onward, `distance` apart, share a byte. While each loop steps over all that is inside
 * it, only the two steps nearest the distance can close it. */
static bool shifted_copies_meet(const ek_transfer *transfer, int k, ek_index distance) {
  ek_index inner_span = transfer->run;
  for (int inner = k + 1; inner < transfer->depth; inner++)
    inner_span += (transfer->loop[inner].count - 1) * transfer->loop[inner].to;
  if (k == transfer->depth) return distance < inner_span;
  const ek_transfer_loop loop = transfer->loop[k];
  if (loop.to < inner_span) return true;
  const ek_index steps = distance / loop.to, rest = distance % loop.to;
  return (steps < loop.count && shifted_copies_meet(transfer, k + 1, rest)) ||
         (steps + 1 < loop.count && shifted_copies_meet(transfer, k + 1, loop.to - rest));
}

bool ek_transfer_overlaps(const ek_transfer *transfer) {
  const ek_index distance = (intptr_t)transfer->from.data - (intptr_t)transfer->to.data;
  ek_index to_end = transfer->run, from_start = distance, from_end = distance + transfer->run;
  bool same_strides = true;
  for (int k = 0; k < transfer->depth; k++) {
    const ek_transfer_loop loop = transfer->loop[k];
    to_end += (loop.count - 1) * loop.to;
    *(loop.from < 0 ? &from_start : &from_end) += (loop.count - 1) * loop.from;
    same_strides &= loop.to == loop.from;
  }
  if (from_end <= 0 || from_start >= to_end) return false;
  return !same_strides || shifted_copies_meet(transfer, 0, labs(distance));
}

ek_index ek_transfer_word_size(const ek_transfer *transfer) {
  ek_index bits = EK_WIDEST_WORD | transfer->run | (intptr_t)transfer->to.data | (intptr_t)transfer->from.data;
  for (int k = 0; k < transfer->depth; k++) bits |= transfer->loop[k].to | transfer->loop[k].from;
  return bits & -bits;
}

void ek_transfer_split_run(ek_transfer *transfer, ek_index word_size) {
  if (transfer->run > word_size)
    transfer->loop[transfer->depth++] = (ek_transfer_loop){transfer->run / word_size, word_size, word_size};
  transfer->run = word_size;
}

void ek_transfer_move_loop(ek_transfer *transfer, int k, int place) {
  const ek_transfer_loop loop = transfer->loop[k];
  for (const int step = place > k ? 1 : -1; k != place; k += step) transfer->loop[k] = transfer->loop[k + step];
  transfer->loop[place] = loop;
}

/* Runs loops `k` up to `outside` here, and the rest in the kernel. */
static ek_status launch_boxes(ek_exec *exec, ek_transfer *transfer, int k, int outside, ek_box_launcher launcher,
                              const void *context) {
  if (k < outside) {
    ek_status status = EK_OK;
    for (ek_index i = 0; !status && i < transfer->loop[k].count; i++) {
      ek_transfer step = *transfer;
      advance(&step.to, i * step.loop[k].to);
      advance(&step.from, i * step.loop[k].from);
      status = launch_boxes(exec, &step, k + 1, outside, launcher, context);
    }
    return status;
  }
  /* Spare dimensions repeat the innermost strides, so that the launch reads no layout into them. */
  const ek_transfer_loop innermost =
      transfer->depth ? transfer->loop[transfer->depth - 1] : (ek_transfer_loop){1, transfer->run, transfer->run};
  ek_any_view to = ek_any_shape(EK_TYPE_OTHER, (size_t)transfer->run, EK_BOX_RANK, NULL), from = to;
  for (int d = 0; d < EK_BOX_RANK; d++) {
    const int loop_number = transfer->depth - EK_BOX_RANK + d;
    const ek_transfer_loop loop = loop_number < 0 ? innermost : transfer->loop[loop_number];
    to.extent[d] = from.extent[d] = loop_number < 0 ? 1 : loop.count;
    to.stride[d] = loop.to / transfer->run;
    from.stride[d] = loop.from / transfer->run;
  }
  to.data = transfer->to.data, to.handle = transfer->to.handle;
  from.data = transfer->from.data, from.handle = transfer->from.handle;
  return launcher(exec, &to, &from, context);
}

ek_status ek_transfer_launch(ek_exec *exec, ek_transfer transfer, ek_box_launcher launcher, const void *context) {
  const int outside = transfer.depth > EK_BOX_RANK ? transfer.depth - EK_BOX_RANK : 0;
  for (int place = 0; place < outside; place++) {
    int shortest = place;
    for (int k = place + 1; k < transfer.depth - 2; k++)
      if (transfer.loop[k].count < transfer.loop[shortest].count) shortest = k;
    ek_transfer_move_loop(&transfer, shortest, place);
  }
  ek_status status = ek_push_error_handler(ek_errors_return, NULL);
  if (status) return status;
  status = launch_boxes(exec, &transfer, 0, outside, launcher, context);
  ek_pop_error_handler();
  return status;
}
