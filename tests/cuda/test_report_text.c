/* The host turns a GPU's report into the text that printf would have written. */
#include "backends/gpu/report.h"
#include "support.h"

#include <stdio.h>
#include <string.h>

static ek_report_box_ box = {.line = 7, .kernel = "step", .file = "heat.c"};

static void add_integer(int64_t value) { box.values[box.count++] = (uint64_t)value; }
static void add_real(double value) { memcpy(&box.values[box.count++], &value, sizeof value); }
static void add_string(const char *value) { (void)snprintf(box.strings[box.count++], EK_REPORT_STRING_, "%s", value); }

static void assert_text(const char *format, const char *want) {
  static const char lead[] = "heat.c:7: kernel 'step' reported an error: ";
  (void)snprintf(box.format, sizeof box.format, "%s", format);
  box.claimed = box.written = 1;
  assert_fails(ek_report_take(&box), EK_ERROR_KERNEL, lead);
  assert_string_equal(ek_last_error() + strlen(lead), want);
  assert_false(box.claimed);
  assert_ok(ek_report_take(&box));
  box.count = 0;
}

static void agrees_with_snprintf(void **state) {
  (void)state;
#define FORMAT "%d %+5ld%%%hhu|%#llx %zu %*.*f %-9.3e %Lg %c '%.4s' %p"
  ek_test_rng rng = {5};
  for (int round = 0; round < 300; round++) {
    const int64_t number = (int64_t)ek_test_bits(&rng) >> round % 64;
    const double real = (ek_test_real(&rng) - 0.5) * (double)number;
    const int width = (int)ek_test_between(&rng, -200, 200), precision = (int)ek_test_between(&rng, -2, 9);
    char want[1024];
    (void)snprintf(want, sizeof want, FORMAT, (int)number, number, (unsigned char)number, (unsigned long long)number,
                   (size_t)number, width, precision, real, real, (long double)real, 'a' + round % 26, "100%s",
                   (void *)&rng);
    want[255] = '\0';
    add_integer((int)number), add_integer(number), add_integer((unsigned char)number), add_integer(number);
    add_integer(number), add_integer(width), add_integer(precision), add_real(real), add_real(real), add_real(real);
    add_integer('a' + round % 26), add_string("100%s"), add_integer((intptr_t)&rng);
    assert_text(FORMAT, want);
  }
}

static void a_bad_format_stays_text(void **state) {
  (void)state;
  assert_text("%s and %*d and %", "%s and %*d and %");
  add_integer(8), add_integer(9);
  assert_text("%n then %d", "%n then 9");
  add_integer(1);
  assert_text("%1$d %5", "1 %5");
}

static const struct CMUnitTest tests[] = {
    cmocka_unit_test(agrees_with_snprintf),
    cmocka_unit_test(a_bad_format_stays_text),
};
EK_TEST_MAIN_PLAIN(tests)
