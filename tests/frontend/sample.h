/* A translation unit made from a string, with the marks that a host compiler would have left, so that a test can hold
 * text which no compiler would take. The kernel is named k, and stands on the line with the comment "here". An
 * EK_IMPORT has one name, and finds it absent. */
#ifndef EK_TESTS_FRONTEND_SAMPLE_H
#define EK_TESTS_FRONTEND_SAMPLE_H

#include "backends/cuda/compiler.h"
#include "frontend/frontend.h"

#include <stdio.h>
#include <string.h>

#define REGION(text) "EK_KERNELS_BEGIN\n" text "\nEK_KERNELS_END\n"
#define KERNEL(body) "/* here */ EK_FOR(k, (i), ek_out(double, 1, v)) { " body " }"
#define FUNCTION(body) "static double f(int i) { " body " } " KERNEL("ek_at(v, i) = f((int)i);")

enum { SAMPLE_MARKS = 16, SAMPLE_NAME = 64 };

typedef struct sample {
  ek_kernel_site site;
  ek_mark_ marks[SAMPLE_MARKS];
  char names[SAMPLE_MARKS][SAMPLE_NAME], calls[SAMPLE_MARKS][SAMPLE_NAME + 2];
  int count;
} sample;

static inline bool sample_starts(const char *at, const char *words) { return strncmp(at, words, strlen(words)) == 0; }

static inline void sample_add(sample *s, int kind, int line, const char *text, const char *name) {
  if (s->count == SAMPLE_MARKS) return;
  const int n = s->count++, length = (int)strcspn(name, ")");
  (void)snprintf(s->names[n], sizeof s->names[n], "%.*s", length, name);
  (void)snprintf(s->calls[n], sizeof s->calls[n], "%.*s()", length, name);
  s->marks[n] = (ek_mark_){.kind = kind, .order = n, .line = line, .file = s->site.file, .name = s->names[n]};
  s->marks[n].text = text;
  s->marks[n].size = kind == EK_MARK_GLOBAL_ ? sizeof(double) : 0;
  s->marks[n].values = text ? "__cplusplus, NDEBUG, EK_CHECK" : s->names[n];
  s->marks[n].calls = s->calls[n];
  if (n) s->marks[n - 1].next = &s->marks[n];
  s->site.unit = s->marks;
}

/* `text` must outlast the sample. */
static inline const ek_kernel_site *sample_of(sample *s, const char *text) {
  *s = (sample){.site = {.name = "k", .file = "my dir/user.c"}};
  int line = 1;
  for (const char *at = text; *at; at++) {
    line += *at == '\n' || (*at == '\r' && at[1] != '\n');
    if (sample_starts(at, "/* here */")) s->site.line = line;
    if (sample_starts(at, "EK_KERNELS_BEGIN")) sample_add(s, EK_MARK_BEGIN_, line, text, "");
    if (sample_starts(at, "EK_KERNELS_END")) sample_add(s, EK_MARK_END_, line, NULL, "");
    if (sample_starts(at, "EK_IMPORT(")) sample_add(s, EK_MARK_IMPORT_, line, NULL, strchr(at, '(') + 1);
    if (sample_starts(at, "EK_GLOBAL(double, ")) sample_add(s, EK_MARK_GLOBAL_, line, NULL, strchr(at, ' ') + 1);
  }
  return &s->site;
}

/* Makes it a file that the host compiled as C++. */
static inline const ek_kernel_site *sample_as_cplusplus(sample *s) {
  for (int n = 0; n < s->count; n++)
    if (s->marks[n].text) s->marks[n].values = "201703L, NDEBUG, EK_CHECK";
  return &s->site;
}

static inline const ek_translation *translation_of(const ek_kernel_site *site) {
  return ek_translate(site, &ek_cuda_dialect, "#define __CUDA_ARCH__ 900");
}

#endif
