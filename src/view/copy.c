/* Copies between any two views. Only contiguous bytes cross between memories, so a copy has up to three steps: pack,
 * cross, unpack. It takes a temporary only to pack or unpack, or where the two views overlap. */
#include "view/copy.h"

#include "base/describe.h"
#include "base/error.h"
#include "view/alloc.h"
#include "view/operand.h"
#include "view/transpose.h"
#include "view/words.h"

#include <einkorn/kernel/kernel.h>
#include <inttypes.h>
#include <string.h>

EK_KERNELS_BEGIN

#define COPY_KERNEL(bits, U)                                                  \
  EK_FOR(ek_copy_##bits, (h, i, j, k), ek_out(U, 4, to), ek_in(U, 4, from)) { \
    ek_at(to, h, i, j, k) = ek_at(from, h, i, j, k);                          \
  }
FOR_EACH_WORD(COPY_KERNEL)

EK_KERNELS_END

#define COPY_LAUNCHER(bits, U)                                                                                      \
  static ek_status copy_##bits(ek_exec *exec, const ek_any_view *to, const ek_any_view *from, const void *unused) { \
    (void)unused;                                                                                                   \
    BOX(U, target, to);                                                                                             \
    BOX(U, source, from);                                                                                           \
    return ek_copy_##bits(box_range(exec, to->extent), target, source);                                             \
  }
FOR_EACH_WORD(COPY_LAUNCHER)

static const ek_box_launcher copiers[] = {copy_8, copy_16, copy_32, copy_64, copy_128};

/* Below this many words along either edge, tiles would be mostly empty. */
enum { NARROWEST_TILE = 8 };

/* A GPU copies fewer words than this all at once, and tiles would only add their own delay. */
enum { FEWEST_FOR_GPU_TILES = 1 << 18 };

static ek_index count_words(const ek_transfer *transfer) {
  ek_index count = 1;
  for (int k = 0; k < transfer->depth; k++) count *= transfer->loop[k].count;
  return count;
}

/* The loop that is contiguous in the source, if the innermost is another and tiles would pay; else -1. */
static int loop_to_transpose(const ek_transfer *transfer) {
  const int last = transfer->depth - 1;
  const ek_transfer_loop inner = transfer->loop[last];
  if (inner.to != transfer->run || inner.from == transfer->run || inner.count < NARROWEST_TILE) return -1;
  for (int k = 0; k < last; k++)
    if (transfer->loop[k].from == transfer->run && transfer->loop[k].count >= NARROWEST_TILE) return k;
  return -1;
}

/* Queues a transfer that does not overlap itself, as a plain copy of bytes, a tiled transpose or the general kernel.
 * `exec` reaches both operands, unless the transfer is one contiguous run. */
static ek_status run_transfer(ek_exec *exec, ek_transfer transfer) {
  if (!transfer.depth) return ek_queue_copy(exec, transfer.to, transfer.from, (size_t)transfer.run);
  ek_transfer_split_run(&transfer, ek_transfer_word_size(&transfer));
  const bool small = ek_exec_is_device(exec) && count_words(&transfer) < FEWEST_FOR_GPU_TILES;
  const int across = small ? -1 : loop_to_transpose(&transfer);
  if (across < 0) return ek_transfer_launch(exec, transfer, copiers[word_size_index(transfer.run)], NULL);
  ek_transfer_move_loop(&transfer, across, transfer.depth - 2);
  return ek_transpose(exec, transfer);
}

/* A packed view with the extents of `like`, in the memory of `exec`. Queued work may outlive its release. */
static ek_status make_temporary(ek_operand *temporary, const ek_operand *like, ek_order order, ek_exec *exec,
                                const char *why, const char *call) {
  if (ek_queue_is_recording(NULL))
    return ek_error_set(EK_ERROR_STATE,
                        "%s: a graph cannot record this copy of view \"%s\", which needs a temporary because %s. Copy "
                        "through a contiguous view of your own.",
                        call, like->info.label, why);
  temporary->view = like->view;
  temporary->info = (ek_block_info){.place = ek_place_for(exec, EK_DEFAULT_SPACE), .label = like->info.label};
  const ek_block_request request = {.label = "copy in transit", .exec = exec, .no_zero = true, .unscoped = true};
  return ek_view_create(&temporary->view, order, false, request, call);
}

/* Runs one step on `runner`, in the order of the work on `exec`. */
static ek_status step(ek_exec *exec, ek_exec *runner, const ek_operand *to, const ek_operand *from) {
  ek_status status = ek_order_queues(exec, runner);
  if (!status) status = run_transfer(runner, ek_transfer_between(&to->view, &from->view));
  return status ? status : ek_order_queues(runner, exec);
}

/* The back end that alone can move bytes in or out of the operand, or NULL if the host can. */
static const ek_backend *backend_of(const ek_operand *operand) {
  return operand->info.place.space == EK_DEVICE ? operand->info.place.device->backend : NULL;
}

/* Moves one contiguous run between any two memories. Between two back ends' devices it goes through the host. */
static ek_status cross(ek_exec *exec, const ek_operand *to, const ek_operand *from, const char *call) {
  const ek_operand *const on_device = backend_of(to) ? to : from;
  if (backend_of(from) == NULL || backend_of(from) == backend_of(on_device)) {
    const bool able = !backend_of(on_device) || backend_of(on_device) == exec->backend;
    return step(exec, able ? exec : ek_place_exec(on_device->info.place), to, from);
  }
  ek_operand between = {0};
  ek_status status = make_temporary(&between, from, ek_order_of(&from->view), ek_host_exec(),
                                    "the views belong to two back ends", call);
  if (!status) status = cross(exec, &between, from, call);
  if (!status) status = cross(exec, to, &between, call);
  ek_handle_release(between.view.handle);
  return status;
}

static ek_status copy_overlapping(ek_exec *exec, ek_exec *runner, const ek_operand *to, const ek_operand *from,
                                  const char *call) {
  ek_operand saved = {0};
  ek_status status = make_temporary(&saved, to, ek_order_of(&to->view), runner, "the two views may overlap", call);
  if (!status) status = step(exec, runner, &saved, from);
  if (!status) status = step(exec, runner, to, &saved);
  ek_handle_release(saved.view.handle);
  return status;
}

/* The order in which the elements cross: one that spares an operand its temporary, and leaves any transposing to a
 * GPU. */
static ek_order crossing_order(const ek_operand *to, const ek_operand *from) {
  const bool to_packed = ek_is_contiguous_any(to->view), from_packed = ek_is_contiguous_any(from->view);
  const bool as_from = to_packed == from_packed ? to->info.place.space == EK_DEVICE : from_packed;
  return ek_order_of(as_from ? &from->view : &to->view);
}

/* For operands that no one processor reaches: packs the source, moves the bytes, and unpacks them, as far as each is
 * needed. */
static ek_status copy_across(ek_exec *exec, const ek_operand *to, const ek_operand *from, const char *call) {
  static const char why[] = "it is strided or changes layout between two memories";
  const ek_order order = crossing_order(to, from);
  const bool packs = !ek_is_packed(&from->view, order), unpacks = !ek_is_packed(&to->view, order);
  ek_exec *const packer = ek_operand_queue(from, exec), *const unpacker = ek_operand_queue(to, exec);
  ek_operand sent = {0}, received = {0};
  ek_status status = packs ? make_temporary(&sent, from, order, packer, why, call) : EK_OK;
  if (!status && unpacks) status = make_temporary(&received, to, order, unpacker, why, call);
  if (!status && unpacks) status = ek_order_queues(unpacker, exec); /* its earlier work may be using a cached block */
  if (!status && packs) status = step(exec, packer, &sent, from);
  if (!status) status = cross(exec, unpacks ? &received : to, packs ? &sent : from, call);
  if (!status && unpacks) status = step(exec, unpacker, to, &received);
  ek_handle_release(sent.view.handle);
  ek_handle_release(received.view.handle);
  return status;
}

/* Chooses how to copy: not at all, through a temporary, as one run of bytes, with a kernel, or by packing. */
static ek_status route(ek_exec *exec, const ek_operand *to, const ek_operand *from, const char *call) {
  const ek_transfer transfer = ek_transfer_between(&to->view, &from->view);
  bool same = transfer.to.data == transfer.from.data;
  for (int k = 0; k < transfer.depth; k++) same &= transfer.loop[k].to == transfer.loop[k].from;
  if (same) return EK_OK;

  ek_exec *runner = ek_operand_queue(to, exec);
  if (!ek_exec_reaches(runner, from->info.place)) runner = ek_operand_queue(from, exec);
  const bool within_reach = ek_exec_reaches(runner, to->info.place);
  if (within_reach && ek_transfer_overlaps(&transfer)) return copy_overlapping(exec, runner, to, from, call);
  if (!transfer.depth) return cross(exec, to, from, call);
  return within_reach ? step(exec, runner, to, from) : copy_across(exec, to, from, call);
}

static ek_status check_match(const ek_operand *to, const ek_operand *from, const char *call) {
  const ek_any_view *const a = &to->view, *const b = &from->view;
  if (a->type != b->type || a->element_size != b->element_size)
    return ek_error_set(EK_ERROR_ARGUMENT,
                        "%s: view \"%s\" has %s elements, but its source \"%s\" has %s. Use ek_convert.", call,
                        to->info.label, ek_describe_type(a->type, a->element_size).text, from->info.label,
                        ek_describe_type(b->type, b->element_size).text);
  if (a->rank != b->rank || memcmp(a->extent, b->extent, (size_t)a->rank * sizeof(ek_index)) != 0)
    return ek_error_set(EK_ERROR_ARGUMENT,
                        "%s: view \"%s\" has extents %s, but its source \"%s\" has %s. Slice one to match the other.",
                        call, to->info.label, ek_describe_tuple(a->extent, a->rank).text, from->info.label,
                        ek_describe_tuple(b->extent, b->rank).text);
  for (int d = 0; d < a->rank; d++)
    if (!a->stride[d] && a->extent[d] > 1 && ek_count_of(a))
      return ek_error_set(EK_ERROR_ARGUMENT,
                          "%s: dimension %d of the destination has stride 0, so %" PRId64
                          " elements would land on one. Slice it with EK_INDEX.",
                          call, d, a->extent[d]);
  return EK_OK;
}

ek_status ek_view_copy(ek_exec *exec, ek_any_view to, ek_any_view from, const char *call) {
  const bool waits = !exec;
  ek_operand target, source;
  ek_status status = ek_operand_init(&target, to, EK_WRITE, call);
  if (!status) status = ek_operand_init(&source, from, EK_READ, call);
  if (!status) status = check_match(&target, &source, call);
  if (!status) status = ek_operands_prepare(&exec, &target, &source, call);
  if (status || !ek_count_of(&to)) return status;
  status = route(exec, &target, &source, call);
  return ek_operand_mark_written(&target, status || !waits ? status : ek_queue_wait(exec));
}

ek_status ek_copy_any(ek_any_view to, ek_any_view from) {
  return ek_error_raise(ek_view_copy(NULL, to, from, "ek_copy"));
}

ek_status ek_copy_on_any(ek_exec *exec, ek_any_view to, ek_any_view from) {
  const ek_status status = ek_require_exec(exec, "ek_copy_on");
  return ek_error_raise(status ? status : ek_view_copy(exec, to, from, "ek_copy_on"));
}
