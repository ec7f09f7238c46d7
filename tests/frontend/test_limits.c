/* Each limit of the front end is a refusal that states it, and within the limits the work is linear in the file. */
#include "frontend/unit.h"
#include "translating.h"

/* A file: `head`, `times` of `open`, `middle`, `times` of `close`, and `tail`. In the two that repeat, '@' stands for
 * the number of the repetition and '`' for the next. */
typedef struct pattern {
  const char *head, *open, *middle, *close, *tail;
} pattern;

#define IN_BODY(before, open, middle, close, after) \
  { "EK_KERNELS_BEGIN\nEK_FOR(k, (i), ek_out(double, 1, v)) { " before, open, middle, close, after "}\nEK_KERNELS_END" }
#define AT_FILE_SCOPE(before, open, after, body) \
  { "EK_KERNELS_BEGIN\n" before, open, after KERNEL(body), "", "\nEK_KERNELS_END" }

static void repeat(ek_text *text, const char *part, int times) {
  for (int i = 0; *part && i < times; i++)
    for (const char *at = part; *at;) {
      const size_t length = strcspn(at, "@`");
      ek_text_append(text, at, length);
      at += length;
      if (*at) ek_text_printf(text, "%d", i + (*at++ == '`'));
    }
}

/* With no `reason` it must be accepted. */
static void check(pattern p, int times, const char *reason) {
  ek_text text = {0};
  repeat(&text, p.head, 1);
  repeat(&text, p.open, times);
  for (const char *at = p.middle; *at; at++) ek_text_printf(&text, *at == '@' ? "%d" : "%c", *at == '@' ? times : *at);
  repeat(&text, p.close, times);
  repeat(&text, p.tail, 1);
  if (reason)
    refuse_text(text.data, reason);
  else
    accept_text(text.data);
  ek_translations_clear();
  ek_text_free(&text);
}

static void nesting_is_limited(void **state) {
  (void)state;
  static const pattern patterns[] = {
      IN_BODY("\n", "#if 1\n", "", "#endif\n", ""),
      IN_BODY("\n#define F(x) x\n", "F(", "1", ")", ";"),
      IN_BODY("int ", "(", "x", ")", ";"),
      IN_BODY("int ", "*", "x", "", ";"),
      IN_BODY("", "struct { ", "int n;", " } s;", ""),
  };
  for (size_t i = 0; i < COUNT(patterns); i++) {
    check(patterns[i], EK_NESTING_LIMIT - 2, NULL);
    check(patterns[i], EK_NESTING_LIMIT + 2, "256 deep");
  }
  check((pattern)IN_BODY("\n#if ", "(", "1", ")", "\ni++;\n#endif\n"), 100000, "malformed");
}

static void depth_is_limited(void **state) {
  (void)state;
  static const pattern chains[] = {
      IN_BODY("ek_at(v, i) = i", " + i", "", "", ";"),
      IN_BODY("", "if (i == @) i++; else ", ";", "", ""),
      IN_BODY("i = ", "i == @ ? 1 : ", "0", "", ";"),
      AT_FILE_SCOPE("static int f0(void) { return 1; }\n", "static int f`(void) { return f@(); }\n",
                    "\n#define LAST f@\n", "LAST();"),
  };
  for (size_t i = 0; i < COUNT(chains); i++) {
    check(chains[i], EK_DEPTH_LIMIT - 100, NULL);
    check(chains[i], 5 * EK_DEPTH_LIMIT, "10000 deep");
  }
  static const pattern nests[] = {IN_BODY("i = ", "(", "i", ")", ";"),     IN_BODY("", "{", "", "}", ""),
                                  IN_BODY("i = ", "- ", "i", "", ";"),     IN_BODY("i = ", "({", "1", ";})", ";"),
                                  IN_BODY("int x = ", "{", "1", "}", ";"), IN_BODY("", "typeof(", "int", ")", " x;")};
  for (size_t i = 0; i < COUNT(nests); i++) {
    check(nests[i], EK_NESTING_LIMIT, NULL);
    check(nests[i], 5 * EK_DEPTH_LIMIT, "deep at most");
  }
}

static void size_is_limited(void **state) {
  (void)state;
  char blanks[1025] = {0};
  memset(blanks, ' ', 1024);
  const pattern blank = IN_BODY("", blanks, "", "", "");
  check(blank, (EK_FILE_LIMIT >> 10) - 1, NULL);
  check(blank, EK_FILE_LIMIT >> 10, "16 MiB");
  const pattern members = AT_FILE_SCOPE("struct s {", "int m@;", "};\n", "struct s *p = 0; ek_at(v, i) = p->m7;");
  check(members, EK_MEMBER_LIMIT, NULL);
  check(members, EK_MEMBER_LIMIT + 1, "4096 members");
}

static void expansion_is_limited(void **state) {
  (void)state;
  const pattern doubling = AT_FILE_SCOPE("#define M0 ;\n", "#define M` M@ M@\n", "M@\n", "");
  check(doubling, 16, NULL);
  check(doubling, 64, "4194304 for one use");
  check((pattern)IN_BODY("\n#define TWICE(x) x x\n", "TWICE(", ";", ")", ""), 64, "4194304 for one use");
  accept_text(REGION("#define A A; A;\n#if A\n#endif\nA\n" KERNEL("")));
}

static void tokens_are_limited(void **state) {
  (void)state;
  if (ek_test_is_sanitized()) skip(); /* it takes a gigabyte without */
#define TIMES_16(x) x x x x x x x x x x x x x x x x
  const pattern many = AT_FILE_SCOPE("#define A " TIMES_16(TIMES_16(";;;;")) "\n", "A ", "", "");
  check(many, EK_TOKEN_LIMIT >> 10, "16777216 tokens");
}

static void refusals_are_limited(void **state) {
  (void)state;
  ek_text text = {0};
  ek_text_printf(&text, "EK_KERNELS_BEGIN\nEK_FOR(k, (i)) {\n");
  repeat(&text, "missing@;\n", 1000);
  ek_text_printf(&text, "}\nEK_KERNELS_END");
  int lines = 0;
  for (const char *at = refuse_text(text.data, "\nAnd more."); *at; at++) lines += *at == '\n';
  assert_int_equal(lines, EK_REFUSAL_LIMIT);
  ek_text_free(&text);
}

/* At this size a quadratic step would run 1e10 times. */
static void work_is_linear(void **state) {
  (void)state;
  static const pattern patterns[] = {
      AT_FILE_SCOPE("", "#define M@ @\n", "", "M7;"),
      AT_FILE_SCOPE("", "#define M@ M`\n", "enum { M@ };\n", "M0;"),
      AT_FILE_SCOPE("", "static int f@(void) { return @; }\n", "", "f7();"),
      AT_FILE_SCOPE("", "#ifdef C@\nint n@;\n#endif\n", "", ""),
      AT_FILE_SCOPE("enum {", "E@, ", "};\n", "E7;"),
      AT_FILE_SCOPE("static const int t[] = {", "@, ", "};\n", "ek_at(v, i) = t[i];"),
      AT_FILE_SCOPE("static const char t[] = ", "\"@\" ", ";\n", "ek_at(v, i) = t[i];"),
      {"", "#define M@ @\nint f@(void) { return 0; }\n", REGION(KERNEL("")), "", ""},
      {"EK_KERNELS_BEGIN\ntypedef int fn();\n", "static int f@(fn *g) { return g(); }\n", "static fn *const t[] = {",
       "f@, ", "};\n" KERNEL("t[i](t[0]);") "\nEK_KERNELS_END"},
      IN_BODY("int n = 0;", "int n@ = n++;\n", "", "", ""),
      IN_BODY("", "goto l@; l@:;\n", "", "", ""),
      IN_BODY("switch (i) {", "case @: break;\n", "", "", "}"),
  };
  for (size_t i = 0; i < COUNT(patterns); i++) check(patterns[i], ek_test_is_sanitized() ? 20000 : 100000, NULL);
}

/* Each level uses the one before it twice. */
static void work_is_not_exponential(void **state) {
  (void)state;
  static const pattern patterns[] = {
      AT_FILE_SCOPE("static int f0(int n) { return n; }\n", "static int f`(int n) { return f@(n) + f@(n + 1); }\n", "",
                    "f@(1);"),
      AT_FILE_SCOPE("struct s0 { int n; };\n", "struct s` { struct s@ a, b; };\n", "", "struct s@ *p = 0; *p = p[1];"),
      AT_FILE_SCOPE("typedef int a0, b0;\n", "typedef a@ (*a`)(a@, a@); typedef b@ (*b`)(b@, b@);\n", "",
                    "a@ x = 0; i = _Generic(x, b@: 1);"),
      IN_BODY("i = ", "(", "i", " ?: 1)", ";"),
      IN_BODY("", "while (({", "i;", "})) {} i;", ""),
  };
  for (size_t i = 0; i < COUNT(patterns); i++) check(patterns[i], 48, NULL);
}

static const struct CMUnitTest tests[] = {
    cmocka_unit_test(nesting_is_limited), cmocka_unit_test(depth_is_limited),
    cmocka_unit_test(size_is_limited),    cmocka_unit_test(expansion_is_limited),
    cmocka_unit_test(tokens_are_limited), cmocka_unit_test(refusals_are_limited),
    cmocka_unit_test(work_is_linear),     cmocka_unit_test(work_is_not_exponential),
};
EK_TEST_MAIN_PLAIN(tests)
