/* A kernel with a stray pointer can write anything here, so every length is held against the record's. */
#include "backends/gpu/print_log.h"

#include "backends/gpu/format.h"

#include <wchar.h>

typedef struct cursor {
  const uint64_t *at, *end;
} cursor;

static const void *next_string(void *context, int value, bool wide) {
  (void)value;
  cursor *const rest = context;
  if (rest->at == rest->end || *rest->at >= (uint64_t)(rest->end - rest->at)) return NULL;
  const uint64_t *const text = rest->at + 1;
  rest->at = text + *rest->at;
  if (rest->at == text) return wide ? (const void *)L"(null)" : "(null)";
  return rest->at[-1] >> (wide ? 32 : 56) ? NULL : text; /* it must be terminated */
}

static void print_record(FILE *out, const uint64_t *record, uint64_t words) {
  if (words < 2 || record[1] > words - 2) return;
  cursor rest = {record + 2 + record[1], record + words};
  const char *const format = next_string(&rest, 0, false);
  if (!format) return;
  flockfile(out);
  ek_format_print(out, format, (ek_values_){.bits = record + 2, .count = (int)record[1]}, next_string, &rest);
  funlockfile(out);
}

bool ek_log_print_next(ek_log_reader *reader, FILE *out) {
  ek_print_log_ *const log = reader->log;
  const uint64_t words =
      __atomic_load_n(&log->words[reader->position % EK_PRINT_WORDS_], __ATOMIC_ACQUIRE) ^ EK_PRINT_HEADER_;
  if (!words || words > EK_PRINT_WORDS_) return false;
  for (uint64_t k = 0; k < words; k++) {
    uint64_t *const word = &log->words[reader->position++ % EK_PRINT_WORDS_];
    reader->record[k] = *word;
    *word = 0;
  }
  if (log->consumed < reader->position) __atomic_store_n(&log->consumed, reader->position, __ATOMIC_RELEASE);
  print_record(out, reader->record, words);
  return true;
}

bool ek_log_salvage(ek_log_reader *reader, FILE *out) {
  const uint64_t reserved = __atomic_load_n(&reader->log->reserved, __ATOMIC_ACQUIRE);
  const uint64_t lap = reader->position + EK_PRINT_WORDS_;
  bool lost = false;
  while (reader->position < reserved && reader->position < lap)
    if (!ek_log_print_next(reader, out)) reader->position++, lost = true;
  if (reader->position < reserved) reader->position = reserved, lost = true;
  return lost;
}
