/* The input is a source file. Its kernel k is translated, or refused with a reason and no code; and either way the same
 * again from the remembered unit.
 *
 * Einkorn's headers take a hundred times as long to read as an input, so only one that starts with "//" gets them. The
 * others have the macros below. An input that holds "C++" is read as C++. */
#include "../frontend/sample.h"

#include <stdint.h>
#include <stdlib.h>

static const char prelude[] =
    "int printf(const char *, ...); double sqrt(double); void *memcpy(void *, const void *, unsigned long);\n"
    "typedef struct { double *data; long handle, offset, extent[1], stride[1], begin[1]; } view;\n"
    "#define AT(v, i) (v).data[(v).offset + (i) * (v).stride[0]]\n"
    "#define EK_IMPORT(x)\n"
    "#define KERNEL typedef struct { view v; int n; } k_ek_args; typedef char k_ek_acc;"
    " void k_ek_init(void) {} void k_ek_join(void) {} void k_ek_finish(void) {} void k_ek_body(long, view, int);"
    " void k_ek_item(const k_ek_args *a, long i) { k_ek_body(i, a->v, a->n); } void k_ek_body(long i, view v, int n)\n";
static const ek_embedded_file headers[] = {{"ek_prelude.h", prelude, sizeof prelude - 1, ""}, {0}};
static const ek_dialect bare = {"threadIdx float3", headers, 512 << 10};

/* What the host would say of KERNEL. With it, the analyses run too. */
static const ek_kernel_ kernel = {.pattern = EK_FLAT_, .rank = 1, .args_size = 56};
static const ek_param_ fields[] = {
    {"v", 0, 48, EK_READ | EK_WRITE, EK_PARAM_VIEW_, .rank = 1, .element_size = sizeof(double)},
    {"n", 48, sizeof(int), .kind = EK_PARAM_VALUE_}};

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  char *text = strndup((const char *)data, size);
  const ek_dialect *const dialect = sample_starts(text, "//") ? &ek_cuda_dialect : &bare;
  sample s;
  sample_of(&s, text);
  if (strstr(text, "C++")) sample_as_cplusplus(&s);
  if (dialect == &bare) s.site.kernel = &kernel, s.site.fields = fields, s.site.field_count = 2;

  const ek_translation *const first = ek_translate(&s.site, dialect, ""), *const second =
                                                                              ek_translate(&s.site, dialect, "");
  if (first->status ? first->code || !first->refusals : !first->code) abort();
  if (second->status != first->status || (first->code && strcmp(first->code, second->code) != 0)) abort();

  ek_translations_clear();
  free(text);
  return 0;
}
