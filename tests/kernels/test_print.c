/* A kernel's printf, puts and putchar give the host's text, and all of it. Runs on every back end. */
#include "support.h"

#include <assert.h>
#include <einkorn/einkorn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

EK_KERNELS_BEGIN

#define EIGHT(n) (n), (n) + 1, (n) + 2, (n) + 3, (n) + 4, (n) + 5, (n) + 6, (n) + 7
#define EIGHT_FORMATS "%d %d %d %d %d %d %d %d "

static void say_everything(long n, double x) {
  char word[] = {'a', (char)('a' + n % 26), 'c'}, sentence[300]; /* the word is not terminated */
  for (int k = 0; k < 299; k++) sentence[k] = (char)('A' + (k + n) % 26);
  sentence[299] = 0;
  printf("%zu %hhd %hu %td %jd %lld %#lx|%+05d|%%|%c\n", (size_t)n, (signed char)n, (unsigned short)n, (ptrdiff_t)-n,
         (intmax_t)n, (long long)n * 3, (unsigned long)n, (int)n, word[1]);
  printf("%a %A %.17g %e %10.3f %lf|%*d|%*d|%.*f|%.*f\n", x, -x, x, x, (double)(float)x, x, 9, 5, -9, 5, 2, x, -1, x);
  printf("%.3s|%-6.*s|%s|%s|%8s|%p|%ls\n", word, 2, word, sentence, "", "100%d", (void *)0, L"wide");
  printf("%p\n", (void *)n); /* NOLINT(performance-no-int-to-ptr) */
  printf(EIGHT_FORMATS EIGHT_FORMATS EIGHT_FORMATS EIGHT_FORMATS EIGHT_FORMATS "\n", EIGHT(0), EIGHT(10), EIGHT(20),
         EIGHT(30), EIGHT((int)(n % 100)));
  puts(sentence + 290);
  sentence[290] = '!'; /* too late to be printed */
  putchar(putchar('x') + 1);
  printf("\n");
}

EK_FOR(everything, (i), ek_value(long, n), ek_value(double, x)) { say_everything(n + i, x); }
EK_FOR(flood, (i), ek_value(int, z)) { printf("%ld is the number of this line, and %d is not\n", i, z); }
EK_REDUCE(count, (i), (ek_sum(int, total))) { *total += 1, printf("item %ld\n", i); }
EK_FOR(last_words, (i), ek_value(int, z)) {
  printf("about to fail with %d\n", z);
  assert(i == z);
}
EK_FOR(spell, (i), ek_inout(char, 1, text)) { ek_at(text, i) = 'a'; }
EK_FOR(recite, (i), ek_in(char, 1, text)) { printf("%s", &ek_at(text, i)), puts("the end"); }

EK_KERNELS_END

static int real_stdout;
static FILE *captured;

static void begin_capture(void) {
  (void)fflush(stdout);
  captured = tmpfile();
  real_stdout = dup(STDOUT_FILENO);
  assert_true(captured && real_stdout >= 0 && dup2(fileno(captured), STDOUT_FILENO) >= 0);
}

/* The caller frees the text. */
static char *end_capture(void) {
  (void)fflush(stdout);
  assert_true(dup2(real_stdout, STDOUT_FILENO) >= 0 && close(real_stdout) == 0);
  const size_t size = (size_t)lseek(fileno(captured), 0, SEEK_END);
  char *const text = calloc(size + 1, 1);
  assert_true(text && pread(fileno(captured), text, size, 0) == (ssize_t)size);
  (void)fclose(captured);
  return text;
}

static void every_conversion_gives_the_hosts_text(void **state) {
  (void)state;
  begin_capture();
  say_everything(81985529216486895, 0.1);
  char *const want = end_capture();
  begin_capture();
  const ek_status launched = everything(ek_range(ek_default_exec(), 0, 1), 81985529216486895, 0.1);
  const ek_status waited = ek_fence(ek_default_exec());
  char *const got = end_capture();
  assert_ok(launched ? launched : waited);
  assert_string_equal(got, want);
  free(got), free(want);
}

/* These lines would fill a GPU's log three times. */
static void long_output_arrives_whole(void **state) {
  (void)state;
  enum { LINES = 300000 };
  static const char rest[] = " is the number of this line, and 7 is not\n";
  static bool seen[LINES];
  begin_capture();
  const ek_status launched = flood(ek_range(ek_default_exec(), 0, LINES), 7), waited = ek_fence(ek_default_exec());
  char *const text = end_capture();
  assert_ok(launched ? launched : waited);
  int lines = 0;
  for (char *at = text; *at; at += sizeof rest - 1, lines++) {
    const long line = strtol(at, &at, 10);
    assert_true(line >= 0 && line < LINES && !seen[line] && !strncmp(at, rest, sizeof rest - 1));
    seen[line] = true;
  }
  assert_int_equal(lines, LINES);
  free(text);
}

static void output_comes_before_a_result_and_from_each_replay(void **state) {
  (void)state;
  ek_exec *const exec = ek_default_exec();
  ek_graph *graph = NULL;
  int total = 0;
  assert_ok(ek_graph_begin(exec));
  assert_ok(flood(ek_range(exec, 4, 5), 9));
  assert_ok(ek_graph_end(&graph, exec));
  begin_capture();
  ek_status status = ek_graph_launch(graph);
  if (!status) status = ek_graph_launch(graph);
  if (!status) status = count(ek_range(exec, 3, 4), &total);
  puts("host");
  char *const text = end_capture();
  assert_ok(status);
  assert_string_equal(text, "4 is the number of this line, and 9 is not\n4 is the number of this line, and 9 is not\n"
                            "item 3\nhost\n");
  free(text);
  ek_graph_destroy(graph);
}

EK_TEST_CHILD(fails_an_assertion) {
  (void)setvbuf(stdout, NULL, _IONBF, 0);
  ek_init(NULL, NULL);
  last_words(ek_range(ek_default_exec(), 0, 1), 5);
  return ek_finalize();
}

static void output_outlives_a_failed_assertion(void **state) {
  (void)state;
  assert_contains(ek_test_run_child("fails_an_assertion", NULL).out, "about to fail with 5\n");
}

EK_TEST_CHILD(never_finalizes) {
  int total = 0;
  ek_init(NULL, NULL);
  return count(ek_range(ek_default_exec(), 8, 9), &total);
}

static void a_program_that_printed_may_just_exit(void **state) {
  (void)state;
  const ek_test_outcome outcome = ek_test_run_child("never_finalizes", NULL);
  assert_int_equal(outcome.status, 0);
  assert_string_equal(outcome.out, "item 8\n");
}

EK_TEST_CHILD(prints_a_huge_string) {
  enum { LENGTH = 9 << 20 };
  ek_init(NULL, NULL);
  ek_view(char, 1) text;
  ek_alloc(&text, "text", ek_default_exec(), LENGTH + 1);
  spell(ek_range(ek_default_exec(), 0, LENGTH), text);
  recite(ek_range(ek_default_exec(), 0, 1), text);
  ek_release(text);
  return ek_finalize();
}

static void lost_output_gives_a_warning(void **state) {
  (void)state;
  if (!ek_test_on_gpu()) skip();
  const ek_test_outcome outcome = ek_test_run_child("prints_a_huge_string", NULL);
  assert_contains(outcome.err, "was lost, because the strings of one printf took over");
  assert_string_equal(outcome.out, "the end\n");
}

static const struct CMUnitTest tests[] = {
    cmocka_unit_test(every_conversion_gives_the_hosts_text),
    cmocka_unit_test(long_output_arrives_whole),
    cmocka_unit_test(output_comes_before_a_result_and_from_each_replay),
    cmocka_unit_test(output_outlives_a_failed_assertion),
    cmocka_unit_test(lost_output_gives_a_warning),
    cmocka_unit_test(a_program_that_printed_may_just_exit),
};
EK_TEST_MAIN(tests)
