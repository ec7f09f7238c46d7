/* The host reads a GPU's log of printf calls in order, round the ring, and past what a fault has left incomplete. */
#include "backends/gpu/print_log.h"
#include "support.h"

#include <string.h>

static ek_print_log_ ring;
static uint64_t record[EK_PRINT_WORDS_];
static char text[64];

/* Appends printf("%d%s;", number, NULL), whose format claims to take `format_words`. */
static void append(int number, uint64_t format_words, bool complete) {
  uint64_t words[] = {0, 2, (uint64_t)number, 0, format_words, 0, 0};
  enum { WORDS = sizeof words / sizeof *words };
  memcpy(&words[5], "%d%s;", sizeof "%d%s;");
  if (complete) words[0] = EK_PRINT_HEADER_ | WORDS;
  for (int k = 0; k < WORDS; k++) ring.words[ring.reserved++ % EK_PRINT_WORDS_] = words[k];
}

static ek_log_reader start_at(uint64_t position) {
  memset(&ring, 0, sizeof ring);
  ring.reserved = ring.consumed = position;
  return (ek_log_reader){&ring, position, record};
}

static void a_record_may_wrap_round(void **state) {
  (void)state;
  for (uint64_t before_end = 0; before_end < 9; before_end++) {
    ek_log_reader reader = start_at(EK_PRINT_WORDS_ - before_end);
    FILE *const out = fmemopen(text, sizeof text, "w");
    append(-4, 1, true), append(17, 1, true);
    assert_false(ek_log_salvage(&reader, out));
    assert_int_equal(fclose(out), 0);
    assert_string_equal(text, "-4(null);17(null);");
    assert_int_equal(ring.consumed, ring.reserved);
  }
}

static void a_fault_loses_only_what_was_incomplete(void **state) {
  (void)state;
  ek_log_reader reader = start_at(0);
  FILE *const out = fmemopen(text, sizeof text, "w");
  append(1, 1, true), append(2, 1, false), append(3, UINT64_MAX, true), append(4, 1, true);
  assert_true(ek_log_print_next(&reader, out));
  assert_false(ek_log_print_next(&reader, out));
  assert_true(ek_log_salvage(&reader, out));
  assert_false(ek_log_salvage(&reader, out));
  assert_int_equal(fclose(out), 0);
  assert_string_equal(text, "1(null);4(null);");
}

static const struct CMUnitTest tests[] = {
    cmocka_unit_test(a_record_may_wrap_round),
    cmocka_unit_test(a_fault_loses_only_what_was_incomplete),
};
EK_TEST_MAIN_PLAIN(tests)
