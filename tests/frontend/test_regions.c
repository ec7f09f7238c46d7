/* The markers as a real compiler leaves them: many files and headers, -D, imports and globals. */
#include "compiling.h"
#include "sample.h"
#include "test_regions/common.h"

#define T int
#include "test_regions/generic.h"
#define T double
#include "test_regions/generic.h"

#define AREA (WIDTH * WIDTH)
#define PRIMES 2, 3, 5
#define GREETING "a, \"b\""

EK_IMPORT(WIDTH, EMPTY, AREA, MISSING, GREETING);
EK_KERNELS_INCLUDE("test_regions/plain.h");
EK_KERNELS_INCLUDE_FROM_PATH("einkorn/api.h")

EK_KERNELS_BEGIN
EK_IMPORT(PRIMES)
EK_GLOBAL(particle, probe);
static const int table[] = {PRIMES};
_Static_assert(AREA == 144 && sizeof table == 3 * sizeof(int) && sizeof GREETING == 7, "imported");
_Static_assert(sizeof half_int(1) == sizeof(int) && sizeof half_double(1) == sizeof(double), "included twice");
_Static_assert(EK_VERSION_MAJOR >= 0 && PLAIN_SCALE == 3, "admitted");
#if defined(MISSING) || !defined(EMPTY) || WIDTH != 12
#error "the imports are wrong"
#endif
static double f(int i) { return EMPTY force(probe) + half_int(table[i]) + half_double(table[i]); }
EK_FOR(k, (i), ek_out(double, 1, v)) { ek_at(v, i) = f((int)i); }
EK_KERNELS_END

#define FIRST_SITE (&(ek_kernel_site){.unit = ek_unit_, .name = "k", .file = __FILE__})

static void a_global_is_one_variable_for_the_program(void **state) {
  (void)state;
  assert_true(signgam == 0);
  signgam = 0.5;
  probe.mass = 4;
  assert_true(f(1) == 6 + 1 + 1.5 && second_f(1) == 12);

  int found = 0;
  for (const ek_mark_ *mark = second_site().unit; mark; mark = mark->next) {
    if (mark->kind != EK_MARK_GLOBAL_) continue;
    assert_string_equal(mark->name, "signgam");
    assert_true(mark->address == &signgam && mark->size == sizeof(double));
    found++;
  }
  assert_int_equal(found, 1);
}

static void each_unit_has_its_own_text(void **state) {
  (void)state;
  const ek_kernel_site other = second_site();
  const ek_translation *first = translation_of(FIRST_SITE), *second = translation_of(&other);
  assert_null(first->refusals);
  assert_null(second->refusals);
  assert_contains(first->code, "{2, 3, 5, }");
  assert_contains(second->code, "{7, 8, }");
  assert_true(!strstr(first->code, "{7, 8, }") && !strstr(second->code, "{2, 3") && !strstr(first->code, "journal"));
  assert_int_equal(first->global_count, 2);
  assert_int_equal(second->global_count, 1);
  assert_ptr_equal(second->globals[0].mark->address, &signgam);
}

static void both_units_compile(void **state) {
  (void)state;
  const ek_nvrtc *nvrtc;
  if (ek_nvrtc_open(&nvrtc) != EK_OK) skip();
  ek_config.cache_dir = "off";
  const ek_kernel_site other = second_site();
  assert_ok(compile_site(FIRST_SITE));
  assert_ok(compile_site(&other));
}

static void what_cannot_be_carried_is_refused(void **state) {
  (void)state;
  static const char *const reasons[] = {"refused.c:7: EK_IMPORT cannot carry 'DOUBLED'",
                                        "refused.c:8: the value of one", "refused.c:9: EK_IMPORT takes 16",
                                        "refused.c:10: \"generic.h\" has regions"};
  const ek_mark_ *mark = refused_marks();
  for (size_t i = 0; i < sizeof reasons / sizeof *reasons; i++, mark = mark->next) {
    ek_mark_ alone = *mark;
    alone.next = NULL;
    const ek_translation *translation =
        translation_of(&(ek_kernel_site){.unit = &alone, .name = "k", .file = __FILE__});
    assert_int_equal(translation->status, EK_ERROR_COMPILE);
    assert_contains(translation->refusals, reasons[i]);
  }
}

static const struct CMUnitTest tests[] = {
    cmocka_unit_test(a_global_is_one_variable_for_the_program),
    cmocka_unit_test(each_unit_has_its_own_text),
    cmocka_unit_test(both_units_compile),
    cmocka_unit_test(what_cannot_be_carried_is_refused),
};
EK_TEST_MAIN_PLAIN(tests)
