/* The main of every case. It runs the kernel as the host's C compiler built it, runs it a second way, and compares the
 * two bit for bit, except that any NaN matches any other.
 *
 *   case [ITEM...]                  the second way is the default back end
 *   case --emit                     prints the kernel's translation, for the host's C++ compiler
 *   case --load LIBRARY [ITEM...]   the second way is that translation, built as a shared library
 *
 * With no ITEM, every item runs. */
#include "backends/cuda/compiler.h"
#include "case.h"
#include "frontend/frontend.h"
#include "runtime/listing.h"
#include "runtime/plan.h"
#include "support.h"

#include <dlfcn.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef void translated_item(const void *arguments, const void *const *globals, ek_index item);

/* What an item that writes nothing leaves. The two differ, so such an item fails. */
static const double UNWRITTEN_ORIGINAL = -12345.5, UNWRITTEN_OTHER = -54321.5;

static _Noreturn void give_up(const char *why) {
  fprintf(stderr, "%s\n", why);
  exit(EXIT_FAILURE);
}

static const ek_plan *probe_plan(void) {
  ek_listing_ **const listings = ek_listed_kernels();
  ek_plan *plan = NULL;
  for (ek_listing_ **at = listings; at && *at && !plan; at++)
    if (!strcmp((*at)->kernel.name, "probe")) ek_test_require(ek_plan_for(&plan, &(*at)->kernel));
  free((void *)listings);
  if (!plan) give_up("The case has no kernel named probe.");
  return plan;
}

static const ek_translation *translate(const ek_plan *plan) {
  const ek_translation *const translation = ek_translate(&plan->site, &ek_cuda_dialect, "#define __CUDA_ARCH__ 900");
  if (translation->status) give_up(translation->refusals);
  return translation;
}

static void emit(void) {
  const ek_translation *const translation = translate(probe_plan());
  printf("#define EK_ON_DEVICE 1\n%s#line 1 \"entry\"\n", translation->code);
  printf("extern \"C\" void translated_item(const void *arguments, const void *const *globals, long item) {\n");
  for (size_t k = 0; k < translation->global_count; k++)
    printf("  memcpy((void *)&ek_user::%s, globals[%zu], sizeof ek_user::%s);\n", translation->globals[k].name, k,
           translation->globals[k].name);
  printf("  ek_user::probe_ek_acc partial{};\n"
         "#if EK_INTERLEAVE_\n"
         "  if (item %% EK_INTERLEAVE_ == 0) ek_user::probe_ek_items(arguments, &partial, nullptr, item, false, "
         "nullptr);\n"
         "#else\n"
         "  ek_user::probe_ek_item(arguments, &partial, nullptr, item, false, nullptr);\n"
         "#endif\n}\n");
}

static void run_translation(const char *path, const bool *chosen, ek_case_values got) {
  const ek_plan *const plan = probe_plan();
  const ek_translation *const translation = translate(plan);
  void *const library = dlopen(path, RTLD_NOW);
  translated_item *const item = library ? (translated_item *)dlsym(library, "translated_item") : NULL;
  if (!item) give_up(dlerror());

  char *const arguments = calloc(1, plan->kernel->args_size);
  const void **const globals = (const void **)calloc(translation->global_count + 1, sizeof *globals);
  if (!arguments || !globals) give_up("Out of memory.");
  memcpy(arguments + plan->fields[plan->field_count - 1].offset, &got, sizeof got);
  for (size_t k = 0; k < translation->global_count; k++)
    globals[k] = (const void *)translation->globals[k].mark->address;
  for (ek_index i = 0; i < ek_case_count(); i++)
    if (chosen[i]) item(arguments, globals, i);
  free((void *)globals);
  free(arguments);
}

static ek_case_values values_on(ek_exec *exec, double unwritten) {
  ek_case_values values;
  ek_test_require(ek_alloc_with(&values, "got", EK_OPTIONS(.exec = exec), ek_case_count()));
  ek_test_require(ek_fill_on(exec, values, unwritten));
  ek_test_require(ek_fence(exec));
  return values;
}

/* One launch for each run of chosen items. */
static void launch(ek_exec *exec, const bool *chosen, ek_case_values got) {
  for (ek_index begin = 0, end = 0; begin < ek_case_count(); begin = end + 1) {
    for (end = begin; chosen[end];) end++;
    if (end > begin) ek_test_require(ek_case_launch(exec, begin, end, got));
  }
  ek_test_require(ek_fence(exec));
}

static uint64_t bits_of(double value) {
  uint64_t bits;
  memcpy(&bits, &value, sizeof bits);
  return bits;
}

static bool agree(const bool *chosen, ek_case_values original, ek_case_values other) {
  long agreements = 0, differences = 0;
  for (ek_index i = 0; i < ek_case_count(); i++) {
    const double want = ek_at(original, i), got = ek_at(other, i);
    if (!chosen[i]) continue;
    if (bits_of(want) == bits_of(got) || (isnan(want) && isnan(got))) {
      agreements++;
    } else {
      differences++;
      printf("item %ld differs: %.17g in the original, and %.17g\n", (long)i, want, got);
    }
  }
  printf("%ld agree, %ld differ\n", agreements, differences);
  return agreements && !differences;
}

static bool compare(const char *library, char **items) {
  bool *const chosen = calloc((size_t)ek_case_count() + 1, sizeof *chosen);
  if (!chosen) give_up("Out of memory.");
  if (!*items) memset(chosen, true, (size_t)ek_case_count());
  for (; *items; items++) {
    char *end;
    const long item = strtol(*items, &end, 10);
    if (*end || item < 0 || item >= ek_case_count()) give_up("An item is a number from 0 to PROBE_COUNT - 1.");
    chosen[item] = true;
  }

  ek_case_values original = values_on(ek_host_exec(), UNWRITTEN_ORIGINAL), mirror;
  ek_case_values other = values_on(library ? ek_host_exec() : ek_default_exec(), UNWRITTEN_OTHER);
  launch(ek_host_exec(), chosen, original);
  if (library)
    run_translation(library, chosen, other);
  else
    launch(ek_default_exec(), chosen, other);
  ek_test_require(ek_mirror_copy(&mirror, other));
  const bool same = agree(chosen, original, mirror);
  ek_release(original, other, mirror);
  free(chosen);
  return same;
}

int main(int argc, char **argv) {
  ek_set_error_handler(ek_errors_return, NULL);
  ek_test_require(ek_init(NULL, NULL));
  bool passed = true;
  if (argc == 2 && !strcmp(argv[1], "--emit"))
    emit();
  else if (argc > 2 && !strcmp(argv[1], "--load"))
    passed = compare(argv[2], argv + 3);
  else
    passed = compare(NULL, argv + 1);
  return ek_finalize() || !passed ? EXIT_FAILURE : EXIT_SUCCESS;
}
