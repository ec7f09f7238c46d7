/* Indices outside a view's bounds. ek_at finds them, since such an element may well lie within the view's block. */
#include "base/describe.h"
#include "base/text.h"
#include "check/launch.h"
#include "check/strands.h"

#include <string.h>

/* An index just past the end is remembered for this many accesses, and for this many uses of ek_at in the source. */
enum { PATIENCE = 256, SUSPECTS = 4 };

typedef struct bad_index {
  uintptr_t pc, data, element;
  size_t size;
  int rank, line;
  ek_index subscripts[EK_MAX_RANK][3]; /* the index, the lower bound and the extent */
  const char *file;
} bad_index;

/* Not in the quicker model of thread-local storage, of which there is little. */
static _Thread_local struct {
  bad_index at[SUSPECTS];
  unsigned count, patience;
} suspects;

static ek_phrase name_view(uintptr_t data) {
  const ek_shadow *const shadow = data ? ek_launch_shadow_near(data) : NULL;
  ek_any_view view;
  if (shadow == &ek_launch.scratch) return ek_phrase_of("scratch \"%s\"", ek_find_scratch(&view, data)->name);
  if (shadow) return ek_phrase_of("view \"%s\"", shadow->label);
  return ek_phrase_of(data ? "a view of wrapped memory" : "a view that was never allocated");
}

static void report(const bad_index *bad, const char *verb) {
  static const char mistake[] = "out of bounds";
  if (ek_this_thread.in_kernel) ek_launch.has_bad_index = true;
  if (!ek_is_news(mistake, bad->pc)) return;
  ek_index index[EK_MAX_RANK];
  ek_text bounds = {0};
  for (int d = 0; d < bad->rank; d++) {
    const ek_index *const dimension = bad->subscripts[d];
    index[d] = dimension[0];
    ek_text_printf(&bounds, "%s[%ld, %ld)", d ? " x " : "", dimension[1], dimension[1] + dimension[2]);
  }
  const ek_phrase place = ek_phrase_of("%s at %s", name_view(bad->data).text, ek_describe_tuple(index, bad->rank).text);
  const ek_phrase line =
      ek_is_in_library(bad->pc) ? ek_name_line(ek_users_pc(bad->pc)) : ek_name_file(bad->file, bad->line);
  const ek_phrase detail = ek_phrase_of("%s %s it at %s, but its bounds are %s", ek_name_actor().text, verb, line.text,
                                        ek_text_string(&bounds));
  ek_text_free(&bounds);
  ek_report_mistake(mistake, line.text, place.text, detail.text, "Check the index, the range and the view's extents.");
}

void ek_checker_index_(const void *data, const void *element, size_t size, int rank, const int64_t *subscripts,
                       const char *file, int line) {
  bad_index bad = {
      (uintptr_t)__builtin_return_address(0), (uintptr_t)data, (uintptr_t)element, size, rank, line, .file = file};
  memcpy(bad.subscripts, subscripts, (size_t)rank * sizeof *bad.subscripts);
  for (int d = 0; d < rank; d++) {
    if ((uint64_t)bad.subscripts[d][0] - (uint64_t)bad.subscripts[d][1] <= (uint64_t)bad.subscripts[d][2]) continue;
    ek_checker_lock();
    report(&bad, "uses");
    ek_checker_unlock();
    return;
  }

  /* The end of one row is often the start of the next, so a use of ek_at replaces its own earlier suspect. */
  unsigned k = 0;
  while (k < suspects.count && k < SUSPECTS && suspects.at[k].pc != bad.pc) k++;
  if (k == suspects.count || k == SUSPECTS) k = suspects.count++ % SUSPECTS;
  suspects.at[k] = bad;
  suspects.patience = PATIENCE;
  ek_set_doubt(EK_DOUBT_INDEX, true);
}

void ek_index_follow(const ek_memory_access *access) {
  for (unsigned k = 0; k < suspects.count && k < SUSPECTS; k++)
    if (access->address - suspects.at[k].element < suspects.at[k].size)
      report(&suspects.at[k], ek_writes(access->kind) ? "writes" : "reads");
  if (!--suspects.patience) ek_index_end();
}

void ek_index_end(void) {
  suspects.count = 0;
  ek_set_doubt(EK_DOUBT_INDEX, false);
}
