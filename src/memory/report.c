/* Messages about memory: where it has gone, and why a handle cannot be used. A list of blocks has a bounded length, and
 * puts the largest first. */
#include "memory/report.h"

#include "base/error.h"
#include "memory/collector.h"

#include <stdio.h>

enum { LARGEST_SHOWN = 5, LEAKS_SHOWN = 20 };

typedef struct ranking {
  struct entry {
    char label[128];
    size_t bytes, blocks;
  } top[LEAKS_SHOWN];
  size_t shown, limit;
  size_t bytes, blocks; /* of all that were offered */
} ranking;

static void offer(ranking *list, const char *label, size_t bytes, size_t blocks) {
  list->bytes += bytes;
  list->blocks += blocks;
  if (list->shown == list->limit && list->top[list->limit - 1].bytes >= bytes) return;
  size_t i = list->shown < list->limit ? list->shown++ : list->limit - 1;
  for (; i > 0 && list->top[i - 1].bytes < bytes; i--) list->top[i] = list->top[i - 1];
  list->top[i] = (struct entry){.bytes = bytes, .blocks = blocks};
  snprintf(list->top[i].label, sizeof list->top[i].label, "%s", label);
}

typedef struct amount {
  char text[48];
} amount;

static amount format_bytes(size_t bytes) {
  static const char *const suffixes[] = {"KiB", "MiB", "GiB", "TiB", "PiB", "EiB"};
  amount formatted;
  int power = -1;
  for (size_t rest = bytes; rest >= 1024; rest /= 1024) power++;
  if (power < 0)
    snprintf(formatted.text, sizeof formatted.text, "%zu bytes", bytes);
  else
    snprintf(formatted.text, sizeof formatted.text, "%.1f %s", (double)bytes / (double)((size_t)1024 << 10 * power),
             suffixes[power]);
  return formatted;
}

static bool same_place(ek_place a, ek_place b) { return a.space == b.space && a.device == b.device; }

void ek_report_full(const char *label, ek_place place, size_t size) {
  ranking live = {.limit = LARGEST_SHOWN};
  ek_slots_lock();
  for (uint32_t slot = 0; slot < ek_slot_count(); slot++) {
    const ek_block *const block = ek_slot_at(slot);
    if (!block || !block->contents.buffer) continue;
    const ek_buffer *const host_buffer = block->contents.host_buffer;
    if (same_place(block->contents.place, place) || (host_buffer && same_place(host_buffer->place, place)))
      offer(&live, block->label->text, block->contents.size, 1);
  }
  ek_slots_unlock();

  char largest[LARGEST_SHOWN * 128] = "";
  size_t length = 0;
  for (size_t i = 0; i < live.shown; i++)
    length +=
        (size_t)snprintf(largest + length, sizeof largest - length, "%s\"%.48s\" (%s)",
                         i ? ", " : ", and the largest are ", live.top[i].label, format_bytes(live.top[i].bytes).text);
  ek_error_set(EK_ERROR_MEMORY,
               "cannot allocate %zu bytes (%s) for \"%.100s\": there is no room in %s. Live views there take "
               "%s%s. Release some, or ask for less.",
               size, format_bytes(size).text, label, ek_place_name(place), format_bytes(live.bytes).text, largest);
}

static void offer_label(const ek_label_entry *label, void *list) {
  if (label->blocks > 0) offer(list, label->text, label->bytes, label->blocks);
}

void ek_report_leaks(void) {
  ranking leaks = {.limit = LEAKS_SHOWN};
  ek_slots_lock();
  ek_labels_each(offer_label, &leaks);
  ek_slots_unlock();

  for (const struct entry *leak = leaks.top; leak < leaks.top + leaks.shown; leak++) {
    ek_warn("\"%s\" leaked: %zu allocation%s, %s, not released before ek_finalize.", leak->label, leak->blocks,
            leak->blocks == 1 ? "" : "s", format_bytes(leak->bytes).text);
    leaks.blocks -= leak->blocks;
    leaks.bytes -= leak->bytes;
  }
  if (leaks.blocks > 0)
    ek_warn("%zu more leaked under other labels, %s.", leaks.blocks, format_bytes(leaks.bytes).text);
}

typedef struct peak_visitor {
  ek_peak_fn visit;
  void *context;
} peak_visitor;

static void visit_peak(const ek_label_entry *label, void *context) {
  const peak_visitor *const visitor = context;
  visitor->visit(label->text, label->peak_bytes, visitor->context);
}

void ek_memory_peaks(ek_peak_fn visit, void *context) {
  ek_slots_lock();
  ek_labels_each(visit_peak, &(peak_visitor){visit, context});
  ek_slots_unlock();
}

ek_status ek_handle_refuse(const char *call, uint64_t handle) {
  const ek_status status = ek_require_init(call);
  if (status != EK_OK) return status;
  if (handle == 0) return ek_error_set(EK_ERROR_ARGUMENT, "%s: the view was never allocated.", call);
  if (handle == EK_SCRATCH_HANDLE_)
    return ek_error_set(EK_ERROR_ARGUMENT, "%s: a scratch view belongs to its team, and ends with it.", call);
  if (ek_handle_is_wrapped(handle))
    return ek_error_set(EK_ERROR_ARGUMENT, "%s: wrapped memory belongs to the caller. Hand it over with ek_adopt.",
                        call);

  char view[160] = "the view";
  const char *const label = ek_handle_last_label(handle);
  if (label) snprintf(view, sizeof view, "view \"%s\"", label);
  ek_slots_lock();
  const bool live = ek_collector_find(handle) != NULL;
  ek_slots_unlock();
  if (!live)
    return ek_error_set(EK_ERROR_STALE,
                        "%s: %s is stale: its memory was already released. To keep memory alive, take an owner with "
                        "ek_retain.",
                        call, view);
  if (handle & EK_OWNER_BITS)
    return ek_error_set(EK_ERROR_STALE,
                        "%s: this owner of %s was already released. Copying a view makes no new owner; ek_retain does.",
                        call, view);
  return ek_error_set(EK_ERROR_ARGUMENT,
                      "%s: this is a slice or other borrowed copy of %s, and owns nothing. Pass the view that was "
                      "allocated, or an owner from ek_retain.",
                      call, view);
}
