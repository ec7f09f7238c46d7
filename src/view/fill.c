/* Filling a view with one element. The value travels in the launch, so a fill needs no memory and can be recorded. */
#include "base/error.h"
#include "view/operand.h"
#include "view/words.h"

#include <string.h>

EK_KERNELS_BEGIN

/* The most bytes of an element that one launch writes. */
enum { PATTERN_BYTES = 128 };

/* A line and a box get one word everywhere. With a pattern, dimension 3 runs along an element of several words. */
#define FILL_KERNELS(bits, U)                                                                                       \
  typedef struct pattern##bits {                                                                                    \
    U word[PATTERN_BYTES / sizeof(U)];                                                                              \
  } pattern##bits;                                                                                                  \
  EK_FOR(ek_fill_line_##bits, (k), ek_out(U, 1, to), ek_value(U, value)) { ek_at(to, k) = value; }                  \
  EK_FOR(ek_fill_box_##bits, (h, i, j, k), ek_out(U, 4, to), ek_value(U, value)) { ek_at(to, h, i, j, k) = value; } \
  EK_FOR(ek_fill_pattern_##bits, (h, i, j, k), ek_out(U, 4, to), ek_value(pattern##bits, value)) {                  \
    ek_at(to, h, i, j, k) = value.word[k];                                                                          \
  }
FOR_EACH_WORD(FILL_KERNELS)

EK_KERNELS_END

typedef struct filler {
  unsigned char bytes[PATTERN_BYTES];
  bool patterned;
} filler;

#define FILL_LAUNCHER(bits, U)                                                                                         \
  static ek_status fill_##bits(ek_exec *exec, const ek_any_view *to, const ek_any_view *unused, const void *context) { \
    (void)unused;                                                                                                      \
    const filler *const with = context;                                                                                \
    pattern##bits value;                                                                                               \
    memcpy(&value, with->bytes, sizeof value);                                                                         \
    BOX(U, box, to);                                                                                                   \
    if (with->patterned) return ek_fill_pattern_##bits(box_range(exec, to->extent), box, value);                       \
    if (ek_count_of(to) > to->extent[3]) return ek_fill_box_##bits(box_range(exec, to->extent), box, value.word[0]);   \
    ek_view(U, 1) line = {0};                                                                                          \
    ek_slice(&line, box, EK_INDEX(0), EK_INDEX(0), EK_INDEX(0), EK_ALL);                                               \
    return ek_fill_line_##bits(ek_range(exec, 0, line.extent[0]), line, value.word[0]);                                \
  }
FOR_EACH_WORD(FILL_LAUNCHER)

static const ek_box_launcher fillers[] = {fill_8, fill_16, fill_32, fill_64, fill_128};

static bool repeats_every(const unsigned char *bytes, ek_index size, ek_index period) {
  return size <= period ? period % size == 0
                        : memcmp(bytes, bytes + period, (size_t)(size - period)) == 0 && size % period == 0;
}

/* Writes each element in several launches, of up to PATTERN_BYTES each. */
static ek_status fill_with_patterns(ek_exec *exec, const ek_any_view *view, const unsigned char *value) {
  const ek_index size = (ek_index)view->element_size;
  ek_any_view one_element = *view;
  memset(one_element.stride, 0, sizeof one_element.stride);
  ek_status status = EK_OK;
  for (ek_index done = 0; !status && done < size; done += PATTERN_BYTES) {
    ek_transfer transfer = ek_transfer_between(view, &one_element);
    transfer.to.data = (char *)transfer.to.data + done;
    transfer.run = size - done < PATTERN_BYTES ? size - done : PATTERN_BYTES;
    const ek_index word_size = ek_transfer_word_size(&transfer);
    filler with = {.patterned = transfer.run > word_size};
    memcpy(with.bytes, value + done, (size_t)transfer.run);
    ek_transfer_split_run(&transfer, word_size);
    status = ek_transfer_launch(exec, transfer, fillers[word_size_index(word_size)], &with);
  }
  return status;
}

static ek_status fill_within_reach(ek_exec *exec, const ek_any_view *view, const unsigned char *value) {
  const ek_index size = (ek_index)view->element_size;
  ek_transfer transfer = ek_transfer_between(view, view);
  if (!transfer.depth && repeats_every(value, size, 1))
    return ek_queue_set(exec, transfer.to, value[0], (size_t)transfer.run);

  const ek_index word_size = ek_transfer_word_size(&transfer);
  if (!repeats_every(value, size, word_size)) return fill_with_patterns(exec, view, value);
  filler with = {.patterned = false};
  for (ek_index b = 0; b < word_size; b++) with.bytes[b] = value[b % size];
  ek_transfer_split_run(&transfer, word_size);
  return ek_transfer_launch(exec, transfer, fillers[word_size_index(word_size)], &with);
}

/* Without a queue, it waits for all of them before and for its own work after. */
static ek_status fill(ek_exec *exec, ek_any_view view, const void *value, const char *call) {
  const bool waits = !exec;
  ek_operand operand;
  ek_status status = ek_operand_init(&operand, view, EK_WRITE, call);
  if (!status && !value) status = ek_error_set(EK_ERROR_ARGUMENT, "%s: the address of the value is NULL.", call);
  if (!status) status = ek_operands_prepare(&exec, &operand, NULL, call);
  if (status || !ek_count_of(&view)) return status;

  ek_exec *const runner = ek_operand_queue(&operand, exec);
  status = ek_order_queues(exec, runner);
  if (!status) status = fill_within_reach(runner, &operand.view, value);
  return ek_operand_mark_written(&operand, status || (!waits && runner == exec) ? status : ek_queue_wait(runner));
}

ek_status ek_fill_any(ek_any_view view, const void *value) {
  return ek_error_raise(fill(NULL, view, value, "ek_fill"));
}

ek_status ek_fill_on_any(ek_exec *exec, ek_any_view view, const void *value) {
  const ek_status status = ek_require_exec(exec, "ek_fill_on");
  return ek_error_raise(status ? status : fill(exec, view, value, "ek_fill_on"));
}
