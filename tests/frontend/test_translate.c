/* The scanner, with no compiler: what it keeps, what it rewrites, and what it refuses. */
#include "sample.h"
#include "support.h"

#include <stdlib.h>

#define KERNEL(body) "/* here */ EK_FOR(k, (i), ek_out(double, 1, v)) { " body " }"
#define COUNT(array) (sizeof(array) / sizeof *(array))

static ek_text output;

static ek_status translate(const char *text) {
  sample s;
  ek_text_free(&output);
  return ek_unit_translate(&output, sample_of(&s, text), &ek_cuda_dialect);
}

static bool holds(const char *words) { return strstr(ek_text_string(&output), words) != NULL; }

/* The line that a compiler would give the first occurrence of `words` in the translation. */
static int line_of(const char *words) {
  assert_contains(output.data, words);
  const char *target = strstr(output.data, words);
  int line = 1;
  for (const char *at = output.data; at < target; at++) {
    if (sample_starts(at, "#line ")) line = (int)strtol(at + strlen("#line "), NULL, 10) - 1;
    line += *at == '\n';
  }
  return line;
}

static void lines_survive_every_way_of_saving_a_file(void **state) {
  (void)state;
  static const char *const lines[] = {"#include <math.h> // it's \"open",
                                      "/* caf\xC3\xA9 */\tEK_KERNELS_BEGIN; // why",
                                      "#define TWICE(x) \\",
                                      "  (2 * (x)) /* a comment that",
                                      "     goes on */ + 0",
                                      "// a spliced comment \\",
                                      "long double hidden;",
                                      "static const char *const s = \"/* \\\" //\"; static int spl\\",
                                      "iced(void) { return '\"' + s[0]; }",
                                      "",
                                      "",
                                      "",
                                      "",
                                      "",
                                      "",
                                      (KERNEL("ek_at(v, i) = TWICE(spliced());")),
                                      "\tEK_KERNELS_END /* done */"};
  static const char *const endings[] = {"\n", "\r\n", "\r"};
  for (size_t way = 0; way < 2 * COUNT(endings); way++) {
    ek_text text = {0};
    ek_text_printf(&text, "%s", way % 2 ? "\xEF\xBB\xBF" : "");
    for (size_t i = 0; i < COUNT(lines); i++) ek_text_printf(&text, "%s%s", i ? endings[way / 2] : "", lines[i]);
    assert_ok(translate(text.data));
    assert_int_equal(line_of("#define TWICE(x) (2 * (x)) + 0\n"), 3);
    assert_int_equal(line_of("\"/* \\\" //\""), 8);
    assert_int_equal(line_of("return '\"'"), 9);
    assert_int_equal(line_of("EK_FOR"), 16);
    assert_true(holds("int spliced") && holds("\"my dir/user.c\"") && holds("#undef TWICE"));
    assert_false(holds("hidden") || holds("\r"));
    ek_text_free(&text);
  }
}

static void c_is_rewritten_as_cplusplus(void **state) {
  (void)state;
  static const char *const rows[][2] = {
      {REGION(KERNEL("int new = 1, class = new;")), "int ek_c_new = 1, ek_c_class = ek_c_new;"},
      {REGION(KERNEL("s.this = \"this\";")), "s.ek_c_this = \"this\";"},
      {REGION(KERNEL("float3 a; int threadIdx;")), "ek_c_float3 a; int ek_c_threadIdx;"},
      {REGION(KERNEL("\n#if EK_ON_DEVICE\nint t = threadIdx.x;\n#endif\n")), "int t = threadIdx.x;"},
      {REGION(KERNEL("int \xCE\xB1;")), "int _uCE_uB1;"},
      {REGION(KERNEL("p = (struct pair){1, 2};")), "ek_type_<struct pair>{1, 2};"},
      {REGION(KERNEL("use((double[2]){1, 2});")), "ek_type_<double[2]>{1, 2}"},
      {REGION(KERNEL("if (a) { b; } while (c) { d; } EK_SINGLE(t) { e; }")),
       "if (a) { b; } while (c) { d; } EK_SINGLE(t) {"},
      {REGION("#define ORIGIN (pair){0, 0}\n" KERNEL("ORIGIN;")), "ek_type_<pair>{0, 0}"},
      {REGION("#define AT(x) (pair){x, 0}\n" KERNEL("AT(1);")), "ek_type_<pair>{x, 0}"},
      {REGION("#define BLOCK(x) { x; }\n" KERNEL("BLOCK(1)")), "#define BLOCK(x) { x; }"},
      {REGION("static pair f(void) { return (pair){1, 2}; }\n" KERNEL("f();")),
       "f(void) { return  ek_type_<pair>{1, 2}"},
      {REGION(KERNEL("register int r = sizeof('a');")), "{  int r = sizeof(+'a');"},
      {REGION("static void f(double a[static 3]) {}\n" KERNEL("f(0);")), "double a[ 3]"},
  };
  for (size_t i = 0; i < COUNT(rows); i++) {
    assert_ok(translate(rows[i][0]));
    assert_contains(output.data, rows[i][1]);
  }
  ek_text_free(&output);
  ek_unit_spell(&output, &ek_cuda_dialect, "mesh.class.float3[2].\xCE\xB1");
  assert_string_equal(output.data, "mesh.ek_c_class.ek_c_float3[2]._uCE_uB1");
}

static void hazards_are_refused_by_line_with_a_remedy(void **state) {
  (void)state;
  static const char *const rows[][3] = {
      {REGION("#ifdef FAST\n#endif\n" KERNEL("")), "user.c:2: this condition tests the macro 'FAST'",
       "EK_IMPORT(FAST)"},
      {REGION("#ifndef N\n#define N 8\n#endif\n" KERNEL("")), "user.c:2:", "EK_IMPORT(N)"},
      {REGION("#if 0\n#elif 1 && LEVEL > 2\n#endif\n" KERNEL("")), "user.c:3:", "EK_IMPORT(LEVEL)"},
      {REGION("#define A (B + 1)\n#if A\n#endif\n" KERNEL("")), "user.c:3:", "EK_IMPORT(B)"},
      {"#define N 8\n" REGION(KERNEL("N;")), "user.c:3: the macro 'N' is set outside any region, at my dir/user.c:1",
       "EK_IMPORT(N)"},
      {"#define min(a, b) a\n" REGION(KERNEL("min(1, 2);")), "user.c:3: the macro 'min'", "Move its #define"},
      {REGION("#define N 8") "#undef N\n#define N 9\n" REGION(KERNEL("N;")), "user.c:7:", "user.c:5"},
      {"EK_IMPORT(N)\n#define N 9\n" REGION("#if N\n#endif\n" KERNEL("")), "user.c:4:", "EK_IMPORT(N)"},
      {"#include <tgmath.h>\n" REGION(KERNEL("")), "user.c:1:", "sqrtf"},
      {REGION("static double dt = 1;\n" KERNEL("dt;")), "user.c:2: 'dt' is a mutable", "EK_GLOBAL(type, dt)"},
      {REGION("int a[3], b;\n" KERNEL("a;")), "user.c:2: 'a'", "EK_GLOBAL"},
      {REGION("extern const double table[];\n" KERNEL("table;")), "user.c:2: 'table'", "const"},
      {REGION("static const char *names[] = {0};\n" KERNEL("names;")), "user.c:2: 'names'", "*const"},
      {REGION("static double (*hook)(double);\n" KERNEL("hook(1);")), "user.c:2: 'hook'", "EK_GLOBAL"},
      {REGION("static struct { int n; } state;\n" KERNEL("state.n;")), "user.c:2: 'state'", "EK_GLOBAL"},
      {REGION("static ek_view(double, 1) field;\n" KERNEL("field;")), "user.c:2: 'field'", "EK_GLOBAL"},
      {REGION("static int next(void) {\nstatic int count;\nreturn count++; }\n" KERNEL("next();")), "user.c:3: 'count'",
       "const"},
      {REGION(KERNEL("extern int verbose;")), "user.c:2: 'verbose'", "EK_GLOBAL"},
      {REGION("#define DECLARE(name) double name\nDECLARE(dt);\n" KERNEL("dt;")), "user.c:2: 'name'", "EK_GLOBAL"},
      {REGION("#define TICK() do { static int n; n++; } while (0)\n" KERNEL("TICK();")), "user.c:2: 'n'", "EK_GLOBAL"},
      {REGION("EK_GLOBAL(double, dt)\n" KERNEL("dt += 1;")), "user.c:3:", "only read the EK_GLOBAL 'dt'"},
      {"EK_GLOBAL(double, dt)\n" REGION(KERNEL("")), "user.c:1:", "outside any region"},
      {REGION(KERNEL("long double x;")), "user.c:2: long double", "Use double"},
      {REGION(KERNEL("1e-3L;")), "user.c:2: long double", "no L"},
      {REGION("#define ABS(x) _Generic(x, int: abs)(x)\n" KERNEL("ABS(1);")), "user.c:2: _Generic", "each type"},
      {REGION(KERNEL("double _Complex z;")), "user.c:2: _Complex", "complex types"},
      {REGION(KERNEL("\n#pragma omp atomic\n*p += 1;")), "user.c:4: the device ignores", "ek_atomic_"},
      {REGION(KERNEL("_Atomic int n;")), "user.c:2: _Atomic", "ek_atomic_"},
      {REGION(KERNEL("int n = ({ 1; });")), "user.c:2: a statement expression", "static inline"},
      {REGION(KERNEL("int a[3] = {[1] = 2};")), "user.c:2: an array designator", "in order"},
      {REGION(KERNEL("box b = {.low.x = 2};")), "user.c:2: a nested designator", ".a = {.b = 1}"},
      {REGION(KERNEL("const int *p = (int[]){1, 2};")), "user.c:2: a pointer to a compound literal", "named variable"},
      {REGION(KERNEL("use(&(pair){1, 2});")), "user.c:2: a pointer to a compound literal", "named variable"},
      {REGION("EK_FOR(inner, (j)) {}\n" KERNEL("inner(all);")), "user.c:3: 'inner'", "cannot launch"},
      {REGION(KERNEL("elsewhere(ek_range(e, 0, 1));")), "user.c:2: 'ek_range'", "EK_TEAM_FOR"},
      {REGION("static const int t[] = {\n#include \"t.inc\"\n};\n" KERNEL("t;")), "user.c:3:", "inside braces"},
      {KERNEL(""), "user.c:1: it is outside any region", "EK_KERNELS_BEGIN"},
      {REGION("") KERNEL(""), "user.c:4: it is outside any region", "EK_KERNELS_BEGIN"},
      {REGION("#if !EK_ON_DEVICE\n" KERNEL("") "\n#endif"), "user.c:3: an #if hides it", "ek_host_exec"},
      {"EK_KERNELS_BEGIN\n" KERNEL(""), "user.c:1:", "has no EK_KERNELS_END"},
      {"EK_KERNELS_END\n" KERNEL(""), "user.c:1:", "ends no region"},
      {REGION("#if 1\n" KERNEL("")) "#endif", "user.c:2:", "does not end in its region"},
      {"#if 1\n" REGION("#endif\n" KERNEL("")), "user.c:3:", "outside the region"},
      {"/* EK_KERNELS_BEGIN */\n" KERNEL("") "\nEK_KERNELS_END", "user.c:1:", "not on this line"},
      {REGION(KERNEL("(]")), "user.c:2:", "no partner"},
  };
  for (size_t i = 0; i < COUNT(rows); i++) {
    assert_fails(translate(rows[i][0]), EK_ERROR_COMPILE, rows[i][1]);
    assert_contains(ek_last_error(), rows[i][2]);
    assert_contains(ek_last_error(), "kernel 'k'");
    assert_int_equal(output.length, 0);
  }
}

static void what_only_resembles_a_hazard_is_accepted(void **state) {
  (void)state;
  static const char *const rows[] = {
      REGION("static const double t[] = {1}, u = 2;\nconst char *const s = \"\";\n" KERNEL("t; u; s;")),
      REGION("double const static c = 1;\nextern double f(double);\n" KERNEL("const static int d = 2; f(c);")),
      REGION("static double (*const table[])(double) = {0};\n" KERNEL("table;")),
      REGION("typedef double (*fn)(double);\nstruct s;\nenum { A, B };\n" KERNEL("fn f; struct s *p; A;")),
      REGION("#define CONST static const\n#define FN static inline real\nCONST int n = 1;\nFN f(void) {}\n" KERNEL(
          "n; f();")),
      REGION("static __attribute__((unused)) ek_view(double, 1) row(void) {}\n" KERNEL("row();")),
      REGION("#if !EK_ON_DEVICE\nstatic long double n;\n#ifdef ANY\n#endif\n#else\nenum { n };\n#endif\n" KERNEL("n;")),
      REGION("#if !EK_ON_DEVICE && defined(ANY)\n#endif\n#ifdef EK_CHECK\n#endif\n#ifndef NDEBUG\n#endif\n" KERNEL("")),
      REGION("#ifndef M_PI\n#define M_PI 3.14\n#endif\n" KERNEL("M_PI;")),
      REGION("#if EK_ON_DEVICE\nstatic __shared__ int tile[8];\n#endif\n" KERNEL("tile;")),
      REGION(
          "#define BOX(n) typedef struct box##n { int i; } box##n; static box##n get##n(void) {}\nBOX(8)\n" KERNEL("")),
      REGION("#if 0\nit's { not C\n#endif\n" KERNEL("")),
      REGION("EK_IMPORT(FAST)\n#if FAST\n#endif\n" KERNEL("")),
      REGION("static long double unused(void) { static int n; }\nint count;\n" KERNEL("0xEL; 10L;")),
      REGION("EK_GLOBAL(double, dt);\n" KERNEL("s.dt = dt; { double dt = 1; dt *= 2; }")),
      "#define min(a, b) a\n#define T int\n#define G 1\n#undef G\n" REGION(
          "#define ID(T) T\n" KERNEL("int min = ID(1), G;")),
      "EK_KERNELS_BEGIN EK_KERNELS_END EK_KERNELS_BEGIN " KERNEL("") " EK_KERNELS_END",
  };
  for (size_t i = 0; i < COUNT(rows); i++) assert_ok(translate(rows[i]));
}

/* Each expression is judged by the host's compiler too. */
static void conditions_are_decided_as_a_compiler_would(void **state) {
  (void)state;
#define SUM 1 + 2 // NOLINT
#define ROW(expression) \
  { #expression, (expression) != 0 }
  static const struct {
    const char *text;
    bool truth;
  } rows[] = {
      ROW(SUM * 3 == 7),      ROW((SUM)*3 == 7),    ROW(7 / 2 - 7 % 4), ROW(-7 / 2 == -3),  ROW(1 << 4 >> 2 == 4),
      ROW(010 + 0x10 == 24L), ROW(0 ? 0 : 2 > 1),   ROW(~0 + 1),        ROW(!5 || (3 & 4)), ROW((6 ^ 3) == (4 | 1)),
      ROW(2 >= 2 && 1 <= 0),  ROW(10 - 4 - 3 != 3), ROW(3U < 4)};
#undef ROW
  for (size_t i = 0; i < COUNT(rows); i++) {
    char text[256];
    (void)snprintf(text, sizeof text, REGION("#define SUM 1 + 2\n" KERNEL("\n#if %s\nyes;\n#else\nnay;\n#endif\n")),
                   rows[i].text);
    assert_ok(translate(text));
    assert_int_equal(holds("yes"), rows[i].truth);
    assert_int_equal(holds("nay"), !rows[i].truth);
  }
}

static void undecided_conditions_are_passed_on(void **state) {
  (void)state;
  assert_ok(translate(REGION("#define TWO(x) 2 * x\n" KERNEL(
      "\n#if 0\nzero;\n#elif -1 < 0U\none;\n#elif TWO(1)\ntwo;\n#elif 1\nthree;\n#else\nfour;\n#endif\n"))));
  assert_true(holds("#if -1 < 0U\none;\n#elif TWO(1)\ntwo;\n#else\nthree;") && holds("#endif") && holds("#define TWO"));
  assert_false(holds("zero") || holds("four"));
}

static const char *const many_kernels = REGION("#define UNUSED_MACRO 1\n"
                                               "#define WAIT(t) ek_barrier(t)\n"
                                               "#define CALL(T) pasted_##T()\n"
                                               "#define GENERIC(T) EK_FOR(generic_##T, (i)) { CALL(T); }\n"
                                               "typedef struct { FILE *file; } unused_type;\n"
                                               "enum colour { RED, GREEN };\n"
                                               "static void unused_helper(void) { ek_atomic_add(0, 0); }\n"
                                               "static void deep(void);\n"
                                               "static void shallow(void) { deep(); }\n"
                                               "static void deep(void) { WAIT(GREEN); }\n"
                                               "static void pasted_int(void) { ek_random_bits(); }\n"
                                               "EK_FOR(other, (i)) {\n#define INSIDE 2\nunused_helper(); }\n"
                                               "GENERIC(int);\n"
                                               "EK_FOR(k,\n(i)) /* here */ { while (INSIDE) shallow(); }");
enum { GENERIC_LINE = 16 };

static void only_what_the_kernel_needs_is_kept(void **state) {
  (void)state;
  assert_ok(translate(many_kernels));
  assert_true(holds("deep(void);") && holds("deep(void) {") && holds("#define WAIT") && holds("enum colour"));
  assert_true(holds("#define INSIDE 2"));
  assert_false(holds("unused") || holds("UNUSED") || holds("other") || holds("GENERIC") || holds("pasted"));

  sample s;
  ek_kernel_site generic = *sample_of(&s, many_kernels);
  generic.line = GENERIC_LINE;
  ek_text_free(&output);
  assert_ok(ek_unit_translate(&output, &generic, &ek_cuda_dialect));
  assert_true(holds("GENERIC(int)") && holds("void pasted_int"));
  assert_false(holds("shallow"));
}

static void what_a_macro_may_declare_is_kept(void **state) {
  (void)state;
  assert_ok(translate(REGION("#define HELPER(T) static T twice_##T(T x) { return 2 * x + base(); }\n"
                             "#define LIST(X) X(A) X(B)\n#define ITEM(n) n,\n#define NAME(n) my_##n\n"
                             "static int base(void) { return 1; }\n"
                             "HELPER(int) enum { LIST(ITEM) };\n"
                             "static int NAME(f)(void) { return 0; }\n"
                             "_Static_assert(1, \"kept\");\n" KERNEL("twice_int(A) + my_f();"))));
  assert_true(holds("HELPER(int)") && holds("int base") && holds("LIST(ITEM)") && holds("NAME(f)") && holds("kept"));
}

static void a_list_of_types_may_define_kernels(void **state) {
  (void)state;
  assert_ok(translate(REGION("#define TYPES(X) X(int) X(float)\n#define PAIRS(X, Y) X(int, Y)\n"
                             "#define FILL(T) EK_FOR(fill_##T, (i)) {}\n#define COPY(T, U) EK_FOR(copy_##T, (i)) {}\n"
                             "TYPES(FILL)\n/* here */ PAIRS(COPY, float)") REGION("static int unused;")));
  assert_true(holds("PAIRS(COPY, float)") && holds("#define COPY"));
  assert_false(holds("FILL") || holds("unused"));
}

static void a_kernel_reaches_words_through_functions_and_macros(void **state) {
  (void)state;
  sample s;
  ek_kernel_site site = *sample_of(&s, many_kernels);
  assert_true(ek_unit_reaches(&site, &ek_cuda_dialect, "ek_barrier") &&
              ek_unit_reaches(&site, &ek_cuda_dialect, "while") && ek_unit_reaches(&site, &ek_cuda_dialect, "ek_b*"));
  assert_false(ek_unit_reaches(&site, &ek_cuda_dialect, "ek_b") ||
               ek_unit_reaches(&site, &ek_cuda_dialect, "ek_atomic_*") ||
               ek_unit_reaches(&site, &ek_cuda_dialect, "ek_random*"));
  site.line = GENERIC_LINE;
  assert_true(ek_unit_reaches(&site, &ek_cuda_dialect, "ek_random*"));
  assert_false(ek_unit_reaches(&site, &ek_cuda_dialect, "ek_barrier"));
  site.unit = NULL;
  assert_false(ek_unit_reaches(&site, &ek_cuda_dialect, "*"));

  const char *generated = REGION("#define H(T) void wait_##T(void) { ek_barrier(0); }\nH(int)\n" KERNEL("wait_int();"));
  assert_true(ek_unit_reaches(sample_of(&s, generated), &ek_cuda_dialect, "ek_barrier"));
}

static ek_status translate_repeated(const char *open, const char *close, int times) {
  ek_text text = {0};
  ek_text_printf(&text, "EK_KERNELS_BEGIN\n/* here */ int f(void) {\n");
  for (int i = 0; i < times; i++) ek_text_printf(&text, "%s", open);
  for (int i = 0; i < times; i++) ek_text_printf(&text, "%s", close);
  ek_text_printf(&text, "}\nEK_KERNELS_END\n");
  const ek_status status = translate(text.data);
  ek_text_free(&text);
  return status;
}

static void limits_are_stated(void **state) {
  (void)state;
  assert_ok(translate_repeated("(", ")", 255));
  assert_fails(translate_repeated("(", ")", 256), EK_ERROR_COMPILE, "256 deep");
  assert_ok(translate_repeated("#if 1\n", "#endif\n", 256));
  assert_fails(translate_repeated("#if 1\n", "#endif\n", 257), EK_ERROR_COMPILE, "256 deep");
  char blanks[1025] = {0};
  memset(blanks, ' ', 1024);
  assert_fails(translate_repeated(blanks, "", 16 << 10), EK_ERROR_COMPILE, "16 MiB");
  assert_ok(translate(REGION("#define A A; A;\n#if A\n#endif\nA\n" KERNEL(""))));
  ek_text_free(&output);
  ek_units_clear();
}

static const struct CMUnitTest tests[] = {
    cmocka_unit_test(lines_survive_every_way_of_saving_a_file),
    cmocka_unit_test(c_is_rewritten_as_cplusplus),
    cmocka_unit_test(hazards_are_refused_by_line_with_a_remedy),
    cmocka_unit_test(what_only_resembles_a_hazard_is_accepted),
    cmocka_unit_test(conditions_are_decided_as_a_compiler_would),
    cmocka_unit_test(undecided_conditions_are_passed_on),
    cmocka_unit_test(only_what_the_kernel_needs_is_kept),
    cmocka_unit_test(what_a_macro_may_declare_is_kept),
    cmocka_unit_test(a_list_of_types_may_define_kernels),
    cmocka_unit_test(a_kernel_reaches_words_through_functions_and_macros),
    cmocka_unit_test(limits_are_stated),
};
EK_TEST_MAIN_PLAIN(tests)
