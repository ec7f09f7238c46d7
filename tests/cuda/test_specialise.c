/* Runs on every back end. What makes a kernel compile again, and what never does. Skips where none compiles. */
#include "base/settings.h"
#include "kernels/data.h"

#include <string.h>

EK_KERNELS_BEGIN
EK_FOR(scale, (i), ek_out(float, 2, to), ek_in(float, 2, from), ek_constant(int, factor), ek_value(int, column)) {
  ek_at(to, i, column) = (float)factor * ek_at(from, i, column);
}

typedef struct padded {
  bool on;
  double weights[9];
  struct {
    char letter;
    float factor;
  } steps[2];
  short last;
} padded;

/* Neither of these can be made from bytes while compiling, so each byte of them has to count. */
typedef struct packed_bits {
  unsigned low : 3, high : 9;
} packed_bits;
typedef union either {
  char small;
  int large;
} either;

EK_REDUCE(weigh, (i), (ek_sum(double, sum)), ek_constant(padded, p), ek_constant(packed_bits, b),
          ek_constant(either, e)) {
  *sum += p.on + p.weights[8] + p.steps[1].letter + p.steps[1].factor + p.last + b.high + e.large;
}
EK_KERNELS_END

static int compiles_after(ek_index rows, ek_index columns, ek_layout layout, int factor, bool in_place) {
  ek_view(float, 2) to, from;
  assert_ok(ek_alloc_with(&from, "from", EK_OPTIONS(.layout = layout), rows, columns));
  assert_ok(ek_alloc_like(&to, "to", NULL, from));
  assert_ok(scale(ek_range(ek_default_exec(), 0, rows), in_place ? from : to, from, factor, (int)columns - 1));
  assert_ok(ek_release(to, from));
  return ek_test_variants("scale");
}

static void only_strides_overlap_and_constants_recompile(void **state) {
  (void)state;
  if (!ek_config.verify && !ek_test_on_gpu()) exit(EK_TEST_SKIP);
  assert_int_equal(compiles_after(10, 3, EK_RIGHT, 2, false), 1);
  assert_int_equal(compiles_after(1, 1, EK_RIGHT, 2, false), 1);
  assert_int_equal(compiles_after(2000003, 2, EK_RIGHT, 2, false), 1);
  assert_int_equal(compiles_after(10, 3, EK_LEFT, 2, false), 2);
  assert_int_equal(compiles_after(10, 3, EK_RIGHT, 2, true), 3);
  assert_int_equal(compiles_after(10, 3, EK_RIGHT, 5, false), 4);
  assert_int_equal(compiles_after(77, 9, EK_RIGHT, 2, false), 4);
}

/* Fills in every member, over bytes that all start as `litter`, and adds 1 to the member numbered `changed`. */
static int compiles_after_weighing(int litter, int changed) {
  padded p;
  memset(&p, litter, sizeof p);
  p.on = changed == 1;
  for (int k = 0; k < 9; k++) p.weights[k] = k + (k == 8 && changed == 2);
  for (int k = 0; k < 2; k++)
    p.steps[k].letter = (char)(10 + (changed == 3)), p.steps[k].factor = changed == 4 ? 21 : 20;
  p.last = changed == 5 ? 301 : 300;
  static const packed_bits bits[] = {{1, 40}, {1, 41}};
  double sum = 0;
  assert_ok(weigh(ek_range(ek_default_exec(), 0, 1), &sum, p, bits[changed == 6],
                  (either){.large = changed == 7 ? 65536 : 0}));
  assert_int_equal((int)sum, 378 + (changed == 7 ? 65536 : changed != 0));
  return ek_test_variants("weigh");
}

static void a_constants_padding_is_no_part_of_its_value(void **state) {
  (void)state;
  for (int litter = 0; litter < 256; litter += 85) assert_int_equal(compiles_after_weighing(litter, 0), 1);
  for (int changed = 1; changed <= 7; changed++)
    assert_int_equal(compiles_after_weighing(changed, changed), 1 + changed);
}

static const struct CMUnitTest tests[] = {
    cmocka_unit_test(only_strides_overlap_and_constants_recompile),
    cmocka_unit_test(a_constants_padding_is_no_part_of_its_value),
};
EK_TEST_MAIN(tests)
