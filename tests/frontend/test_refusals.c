/* What a GPU cannot do is refused after macro expansion, with its file, its line and a remedy. */
#include "translating.h"

typedef const char *const row[3]; /* a file, the start of its refusal, and the remedy */

static void check_rows(const row *rows, size_t count) {
  for (size_t i = 0; i < count; i++) assert_contains(refuse_text(rows[i][0], rows[i][1]), rows[i][2]);
}

static void macros_that_only_the_host_knows(void **state) {
  (void)state;
  static row rows[] = {
      {REGION(KERNEL("\n#ifdef FAST\ni++;\n#endif\n")), "user.c:3: this condition tests the macro 'FAST'",
       "EK_IMPORT(FAST)"},
      {REGION("#ifndef N\n#define N 8\n#endif\n" KERNEL("N;")), "user.c:2:", "EK_IMPORT(N)"},
      {REGION(
           "#if 0\n#elif 1 && LEVEL > 2\ntypedef float real;\n#else\ntypedef double real;\n#endif\n" KERNEL("real x;")),
       "user.c:3:", "EK_IMPORT(LEVEL)"},
      {REGION("#define A (B + 1)\n#if A\nenum { E };\n#endif\n" KERNEL("E;")), "user.c:3:", "EK_IMPORT(B)"},
      {REGION("#define OVER(n) (LEVEL > n)\n#if OVER(1)\nstatic void g(void) {}\n#endif\n" KERNEL("g();")),
       "user.c:3:", "EK_IMPORT(LEVEL)"},
      {REGION("struct s {\n#ifdef WIDE\nint more;\n#endif\nint n; };\n" KERNEL("sizeof(struct s);")),
       "user.c:3:", "EK_IMPORT(WIDE)"},
      {REGION("static const int t[] = {1,\n#ifdef MORE\n2\n#endif\n};\n" KERNEL("sizeof t;")),
       "user.c:3:", "EK_IMPORT(MORE)"},
      {REGION("#ifdef FAST\n#define sqrt(x) x\n#endif\n" KERNEL("sqrt(2);")), "user.c:2:", "EK_IMPORT(FAST)"},
      {REGION("#ifdef FAST\n#define ON\n#endif\n" KERNEL("\n#ifdef ON\ni++;\n#endif\n")),
       "user.c:2:", "EK_IMPORT(FAST)"},
      {"#define N 8\n" REGION(KERNEL("N;")), "user.c:3: the macro 'N' is set outside any region, at my dir/user.c:1",
       "EK_IMPORT(N)"},
      {"#define min(a, b) a\n" REGION(KERNEL("min(1, 2);")), "user.c:3: the macro 'min'", "Move its #define"},
      {REGION("#define N 8") "#undef N\n#define N 9\n" REGION(KERNEL("N;")), "user.c:7:", "user.c:5"},
      {"EK_IMPORT(N)\n#define N 9\n" REGION(KERNEL("\n#if N\ni++;\n#endif\n")), "user.c:5:", "EK_IMPORT(N)"},
      {REGION(KERNEL("SCALE * i;")), "user.c:2: 'SCALE' is not defined in any region", "EK_IMPORT(SCALE)"},
  };
  check_rows(rows, COUNT(rows));
}

static void variables_that_can_change(void **state) {
  (void)state;
  static row rows[] = {
      {REGION("static double dt = 1;\n" KERNEL("dt;")), "user.c:2: 'dt' is a mutable", "EK_GLOBAL"},
      {REGION("int a[3], b;\n" KERNEL("a[0];")), "user.c:2: 'a'", "EK_GLOBAL"},
      {REGION("extern const double table[];\n" KERNEL("table[0];")), "user.c:3: 'table'", "Put its definition"},
      {REGION("static const char *names[] = {0};\n" KERNEL("names[0];")), "user.c:2: 'names'", "*const"},
      {REGION("static double (*hook)(double);\n" KERNEL("hook(1);")), "user.c:2: 'hook'", "EK_GLOBAL"},
      {REGION("static struct { int n; } state;\n" KERNEL("state.n;")), "user.c:2: 'state'", "EK_GLOBAL"},
      {REGION("static ek_view(double, 1) field;\n" KERNEL("field;")), "user.c:2: 'field'", "EK_GLOBAL"},
      {REGION("static int next(void) {\nstatic int count;\nreturn count++; }\n" KERNEL("next();")), "user.c:3: 'count'",
       "const"},
      {REGION(KERNEL("extern int verbose; verbose;")), "user.c:2: 'verbose'", "EK_GLOBAL"},
      {REGION("#define DECLARE(name) double name\nDECLARE(dt);\n" KERNEL("dt;")), "user.c:3: 'dt'", "EK_GLOBAL"},
      {REGION("#define KEEP static\n" KERNEL("KEEP int n; n++;")), "user.c:3: 'n'", "EK_GLOBAL"},
      {REGION("static _Thread_local int n;\n" KERNEL("n;")), "user.c:3: 'n' is thread-local", "local variable"},
      {REGION("EK_GLOBAL(double, dt)\n" KERNEL("dt += 1;")), "user.c:3:", "only read the EK_GLOBAL 'dt'"},
  };
  check_rows(rows, COUNT(rows));
}

static void what_the_device_lacks(void **state) {
  (void)state;
  static row rows[] = {
      {REGION("#define WIDE long\n" KERNEL("WIDE double x = i;")), "user.c:3: the device has no long double",
       "Use double"},
      {REGION(FUNCTION("return 1e-3L * i;")), "user.c:2: the device has no long double", "no L"},
      {REGION(KERNEL("sqrtl(i);")), "user.c:2: 'sqrtl'", "Use double"},
      {REGION(KERNEL("\n#pragma omp atomic\nek_at(v, 0) += 1;")), "user.c:3: the device ignores", "ek_atomic_"},
      {REGION("#define OMP(x) _Pragma(#x)\n" KERNEL("OMP(omp atomic) ek_at(v, 0) += 1;")),
       "user.c:3: the device ignores", "ek_atomic_"},
      {REGION(KERNEL("_Pragma(\"omp critical\") { i++; }")), "user.c:2: the device ignores", "ek_atomic_"},
      {REGION(KERNEL("_Atomic int n = 0; n++;")), "user.c:2: the device has no _Atomic", "ek_atomic_"},
      {REGION(KERNEL("rand();")), "user.c:2: 'rand' is not defined", "ek_random"},
      {REGION(KERNEL("exit(1);")), "user.c:2: 'exit' is not defined", "ek_report_error"},
      {REGION(KERNEL("min(i, 1);")), "user.c:2: 'min' is not defined", "Move its definition"},
      {REGION(KERNEL("float3 x;")), "user.c:2: 'float3' is not defined", "Move its definition"},
      {REGION("double g(int);\n" KERNEL("g(1);")), "user.c:3: 'g' is declared in a region but defined in none",
       "Put its definition"},
      {"static double j1(double x) { return x; }\n" REGION(KERNEL("j1(2);")), "user.c:1: 'j1' is defined here",
       "Move it"},
      {"double erf(double x) { return x; }\n" REGION("double erf(double);\n" KERNEL("erf(2);")), "user.c:1: 'erf'",
       "Move it"},
      {REGION("typedef double (*fn)(double);\nEK_FOR(k, (i), ek_value(fn, g)) {\ng(1); }"),
       "user.c:4:", "Pass a number"},
      {REGION("typedef struct { void (*g[2])(void); } ops; EK_VIEW_TYPES(ops)\nEK_FOR(k, (i), ek_in(ops, 1, o)) "
              "{\nek_at(o, i).g[1](); }"),
       "user.c:4:", "Pass a number"},
      {REGION("static int g(int n) { char a[300000]; return a[n]; }\n" FUNCTION("char b[290000]; return b[g(i)];")),
       "user.c:2: the local arrays", "ek_scratch"},
      {REGION("EK_FOR(inner, (j)) {}\n" KERNEL("inner(0);")), "user.c:3: 'inner'", "cannot launch"},
      {REGION(KERNEL("ek_range(0, 0, 1);")), "user.c:2: 'ek_range'", "EK_TEAM_FOR"},
      {REGION("static const int t[] = {\n#include \"t.inc\"\n};\n" KERNEL("t[0];")), "user.c:3:", "inside braces"},
      {REGION("#error not for a GPU\n" KERNEL("")), "user.c:2:", "not for a GPU"},
  };
  check_rows(rows, COUNT(rows));
}

static void misplaced_markers(void **state) {
  (void)state;
  static row rows[] = {
      {"EK_GLOBAL(double, dt)\n" REGION(KERNEL("")), "user.c:1:", "outside any region"},
      {KERNEL(""), "user.c:1: it is outside any region", "EK_KERNELS_BEGIN"},
      {REGION("") KERNEL(""), "user.c:4: it is outside any region", "EK_KERNELS_BEGIN"},
      {REGION("#if !EK_ON_DEVICE\n" KERNEL("") "\n#endif"), "user.c:3: an #if hides it", "ek_host_exec"},
      {REGION("#ifdef FAST\n" KERNEL("") "\n#endif"), "user.c:2:", "EK_IMPORT(FAST)"},
      {"EK_KERNELS_BEGIN\n" KERNEL(""), "user.c:1:", "has no EK_KERNELS_END"},
      {"EK_KERNELS_END\n" KERNEL(""), "user.c:1:", "ends no region"},
      {REGION("#if 1\n" KERNEL("")) "#endif", "user.c:2:", "does not end in its region"},
      {"#if 1\n" REGION("#endif\n" KERNEL("")), "user.c:3:", "outside the region"},
      {"/* EK_KERNELS_BEGIN */\n" KERNEL("") "\nEK_KERNELS_END", "user.c:1:", "not on this line"},
      {REGION(KERNEL("(]")), "user.c:2:", ""},
  };
  check_rows(rows, COUNT(rows));
}

static void a_file_built_as_cplusplus_is_judged_too(void **state) {
  (void)state;
  sample s;
  sample_of(&s, REGION("#define KEEP static\nint count;\n" KERNEL(
                    "count;\nKEEP int n;\nlong double x;\n_Pragma(\"omp atomic\") n++;\n#ifdef FAST\nn++;\n#endif\n")));
  const ek_translation *const translation = translation_of(sample_as_cplusplus(&s));
  assert_int_equal(translation->status, EK_ERROR_COMPILE);
  static const char *const reasons[] = {":3: 'count'", ":5: 'n'", ":6: the device has no long",
                                        ":7: the device ignores", ":8: this condition"};
  for (size_t i = 0; i < COUNT(reasons); i++) assert_contains(translation->refusals, reasons[i]);
}

static void one_run_lists_them_all_in_order(void **state) {
  (void)state;
  const char *at = refuse_text(REGION("static int count;\n"
                                      "static double g(void) { return rand(); }\n"
                                      "static double h(void) { char a[1 << 20]; return a[count]; }\n" KERNEL(
                                          "\nlong double x = g() + h();\n"
                                          "_Pragma(\"omp atomic\") ek_at(v, 0) += 1;\n"
                                          "exit(1);\n"
                                          "SCALE;\n"
                                          "#ifdef FAST\ni++;\n#endif\n")),
                               "");
  static const char *const reasons[] = {
      ":2: 'count'", ":3: 'rand'",  ":4: the local arrays", ":6: the device has no long", ":7: the device ignores",
      ":8: 'exit'",  ":9: 'SCALE'", ":10: this condition"};
  for (size_t i = 0; i < COUNT(reasons); i++) {
    assert_contains(at, reasons[i]);
    at = strstr(at, reasons[i]);
  }
}

static void operands_whose_order_matters_get_a_warning(void **state) {
  (void)state;
#define WITH_NEXT(body)                                                                             \
  REGION("static int next(int *n) { return ++*n; }\nstatic int peek(const int *n) { return *n; }\n" \
         "static int both(int a, int b) { return a - b; }\n" FUNCTION(body))
  static const char *const open[] = {WITH_NEXT("return both(next(&i), next(&i));"), WITH_NEXT("return both(i++, i);"),
                                     WITH_NEXT("return next(&i) - peek(&i);")};
  static const char *const settled[] = {WITH_NEXT("return both(peek(&i), peek(&i));"),
                                        WITH_NEXT("int j = 0; return both(next(&i), next(&j));"),
                                        WITH_NEXT("return next(&i) && next(&i) ? (i++, i) : 0;")};
  for (size_t i = 0; i < COUNT(open); i++) {
    const char *const warnings = accept_text(open[i])->warnings;
    assert_contains(warnings ? warnings : open[i], "user.c:5: one operand here changes 'i'");
  }
  for (size_t i = 0; i < COUNT(settled); i++) assert_null(accept_text(settled[i])->warnings);
}

static const struct CMUnitTest tests[] = {
    cmocka_unit_test(macros_that_only_the_host_knows),
    cmocka_unit_test(variables_that_can_change),
    cmocka_unit_test(what_the_device_lacks),
    cmocka_unit_test(misplaced_markers),
    cmocka_unit_test(a_file_built_as_cplusplus_is_judged_too),
    cmocka_unit_test(one_run_lists_them_all_in_order),
    cmocka_unit_test(operands_whose_order_matters_get_a_warning),
};
EK_TEST_MAIN_PLAIN(tests)
