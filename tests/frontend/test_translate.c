/* What the front end keeps of a file, and on which lines. */
#include "accepted.h"
#include "translating.h"

#include <stdlib.h>

/* The line that a compiler would give the first occurrence of `words` in the code. */
static int line_of(const char *code, const char *words) {
  assert_contains(code, words);
  const char *target = strstr(code, words);
  int line = 1;
  for (const char *at = code; at < target; at++) {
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
                                      "     goes on */ + 7001",
                                      "// a spliced comment \\",
                                      "#error hidden",
                                      "static const char *const s = \"/* \\\" //\"; static int spl\\",
                                      "iced(void) { return '\"' + s[0] + 7002; }",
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
    const char *const code = accept_text(text.data)->code;
    assert_int_equal(line_of(code, "7001"), 16);
    assert_int_equal(line_of(code, "7002"), 9);
    assert_contains(code, "\"/* \\042 //\"");
    assert_contains(code, "spliced");
    assert_contains(code, "\"my dir/user.c\"");
    assert_null(strchr(code, '\r'));
    ek_text_free(&text);
  }
}

static void what_only_resembles_a_hazard_is_accepted(void **state) {
  (void)state;
  for (size_t i = 0; i < COUNT(accepted); i++) assert_null(accept_text(accepted[i])->warnings);
}

static void c_beside_device_cplusplus_is_rewritten_as_cplusplus(void **state) {
  (void)state;
  const ek_translation *const translation =
      accept_text(REGION(PAIR "#if EK_ON_DEVICE\ntemplate <class T> T n(T) { return threadIdx.x; }\n#endif\n" FUNCTION(
          "int new = n(1), \xCE\xB1 = (pair){1, 2}.a; return sizeof \"this\";")));
  assert_true(translation->as_cplusplus);
  assert_false(translation->facts.footprint.known);
  static const char *const words[] = {"ek_c_new", "_uCE_uB1", "ek_type_<", "\"this\"", " threadIdx"};
  for (size_t i = 0; i < COUNT(words); i++) assert_contains(translation->code, words[i]);

  ek_text path = {0};
  ek_spell_path(&path, &ek_cuda_dialect, "mesh.class.float3.\xCE\xB1");
  assert_string_equal(path.data, "mesh.ek_c_class.ek_c_float3._uCE_uB1");
  ek_text_free(&path);
}

static void check_condition(const char *condition, bool truth) {
  char text[512];
  (void)snprintf(text, sizeof text,
                 REGION("#define SUM 1 + 2\n#define TWO(x) 2 * x\n" FUNCTION(
                     "\n#if 0\ni = 7000;\n#elif %s\ni = 7001;\n#else\ni = 7002;\n#endif\nreturn i;")),
                 condition);
  const char *const code = accept_text(text)->code;
  assert_contains(code, truth ? "7001" : "7002");
  assert_true(!strstr(code, truth ? "7002" : "7001") && !strstr(code, "7000"));
}

/* The host's compiler judges the rows too. */
static void conditions_are_decided_as_a_compiler_would(void **state) {
  (void)state;
#define SUM 1 + 2 // NOLINT
#define ROW(expression) \
  { #expression, (expression) != 0 }
  static const struct {
    const char *text;
    bool truth;
  } rows[] = {ROW(SUM * 3 == 7),     ROW((SUM)*3 == 7),       ROW(7 / 2 - 7 % 4),    ROW(-7 / 2 == -3),
              ROW(1 << 4 >> 2 == 4), ROW(010 + 0x10 == 24L),  ROW(0 ? 0 : 2 > 1),    ROW(~0 + 1),
              ROW(!5 || (3 & 4)),    ROW((6 ^ 3) == (4 | 1)), ROW(2 >= 2 && 1 <= 0), ROW(10 - 4 - 3 != 3),
              ROW(3U < 4),           ROW('a' == 97)};
#undef ROW
  for (size_t i = 0; i < COUNT(rows); i++) check_condition(rows[i].text, rows[i].truth);
  check_condition("-1 < 0U", false);
  check_condition("TWO(1) == 2 && defined TWO", true);
  check_condition("1 || 1 / 0", true);
}

static const char *const many_kernels = REGION(
    "#define TYPES(X) X(int) X(float)\n"
    "#define HELPER(T) static T pasted_##T(T x) { return x + (T)ek_popcount32(3); }\n"
    "#define GENERIC(T) EK_REDUCE(generic_##T, (i), (ek_sum(T, sum))) { *sum += pasted_##T(shared(1).a); }\n"
    "typedef struct { FILE *file; } unused_type;\n" PAIR "enum colour { RED, GREEN = 7001 };\n"
    "static const char *const names[] = {\"one\", \"two\"};\n"
    "static pair shared(int n) { static const int t[] = {1, 2}; return (pair){({ t[n]; }), *\"two\"}; }\n"
    "static int deep(int);\n"
    "static int shallow(int n) { return deep(n) + names[n][0]; }\n"
    "static int deep(int n) { again: if (n-- > 9) goto again; return n ? shallow(n) : GREEN; }\n"
    "TYPES(HELPER) TYPES(GENERIC)\n"
    "EK_FOR(another, (i, j), ek_out(int, 2, w)) {\n#define INSIDE 7002\n"
    "  struct { int n; } local = {deep(2)}; ek_atomic_add(&ek_at(w, i, j), local.n + (int)shared(0).b); }\n" KERNEL(
        "ek_at(v, i) = shallow(INSIDE) + shared(1).a;"));

static const char *code_of(sample *s, const char *kernel) {
  s->site.name = kernel;
  const ek_translation *const translation = translation_of(&s->site);
  if (translation->status) fail_msg("%s", translation->refusals);
  return translation->code;
}

static void only_what_the_kernel_needs_is_kept(void **state) {
  (void)state;
  sample s;
  sample_of(&s, many_kernels);
  const char *code = code_of(&s, "k");
  assert_true(strstr(code, "shallow") && strstr(code, "7001") && strstr(code, "7002"));
  assert_false(strstr(code, "unused_type") || strstr(code, "another") || strstr(code, "pasted") ||
               strstr(code, "atomic"));
  code = code_of(&s, "generic_int");
  assert_contains(code, "pasted_int");
  assert_false(strstr(code, "pasted_float") || strstr(code, "shallow"));
}

static void facts_are_found_through_functions_and_macros_in_both_languages(void **state) {
  (void)state;
  for (int cplusplus = 0; cplusplus < 2; cplusplus++) {
    sample s;
    sample_of(
        &s, REGION("#define HELPER(T) static void spread_##T(ek_team t) { EK_THREAD_FOR(t, j, 0, 9) printf(\".\"); }\n"
                   "HELPER(int)\n"
                   "static void lanes(ek_team t) { EK_VECTOR_FOR(t, j, 0, 9) ek_report_error(\"no\"); }\n"
                   "EK_TEAM_FOR(k, t) { spread_int(t); }\nEK_TEAM_FOR(second, t) { lanes(t); }"));
    if (cplusplus) sample_as_cplusplus(&s);
    assert_null(strstr(code_of(&s, "k"), "lanes("));
    const ek_facts *facts = &translation_of(&s.site)->facts;
    assert_true(facts->uses_threads && facts->prints && !facts->lane_loops && !facts->reports);
    assert_null(strstr(code_of(&s, "second"), "spread_int"));
    facts = &translation_of(&s.site)->facts;
    assert_true(!facts->uses_threads && !facts->prints && facts->lane_loops && facts->reports);
  }
}

/* The text is the key of the disk cache, and a program may launch its kernels in any order. */
static void the_text_is_the_same_whichever_kernel_came_first(void **state) {
  (void)state;
  static const char *const names[] = {"k", "another", "generic_int", "generic_float"};
  sample s;
  sample_of(&s, many_kernels);
  for (size_t kernel = 0; kernel < COUNT(names); kernel++) {
    ek_translations_clear();
    char *const alone = strdup(code_of(&s, names[kernel]));
    for (size_t first = 0; first < COUNT(names); first++) {
      ek_translations_clear();
      code_of(&s, names[first]);
      assert_string_equal(code_of(&s, names[kernel]), alone);
    }
    free(alone);
  }
}

static void a_topic_header_is_read_when_it_is_asked_for(void **state) {
  (void)state;
  accept_text(REGION(KERNEL("ek_view(double, 1) s; ek_slice(&s, v, EK_ALL); ek_at(s, i) = 1;")));
}

static void a_translation_is_remembered_for_each_target(void **state) {
  (void)state;
  sample s;
  const ek_translation *remembered = NULL;
  sample_of(&s, REGION(FUNCTION("\n#if EK_ON_DEVICE\nreturn __CUDA_ARCH__ + 7000 * i;\n#endif\n")));
  s.site.translations = &remembered;
  const ek_translation *const first = translation_of(&s.site);
  const ek_translation *const second = ek_translate(&s.site, &ek_cuda_dialect, "#define __CUDA_ARCH__ 860");
  assert_contains(first->code, "900");
  assert_contains(second->code, "860");
  assert_ptr_equal(translation_of(&s.site), first);
}

static const struct CMUnitTest tests[] = {
    cmocka_unit_test(lines_survive_every_way_of_saving_a_file),
    cmocka_unit_test(what_only_resembles_a_hazard_is_accepted),
    cmocka_unit_test(c_beside_device_cplusplus_is_rewritten_as_cplusplus),
    cmocka_unit_test(conditions_are_decided_as_a_compiler_would),
    cmocka_unit_test(only_what_the_kernel_needs_is_kept),
    cmocka_unit_test(facts_are_found_through_functions_and_macros_in_both_languages),
    cmocka_unit_test(the_text_is_the_same_whichever_kernel_came_first),
    cmocka_unit_test(a_topic_header_is_read_when_it_is_asked_for),
    cmocka_unit_test(a_translation_is_remembered_for_each_target),
};
EK_TEST_MAIN_PLAIN(tests)
