/* Formats the profile. Control characters in names are replaced, so each row is one line. The report goes out in a
 * single write, so the reports of several MPI ranks do not interleave. */
#include "profile/summary.h"

#include "base/text.h"
#include "profile/totals.h"

#include <inttypes.h>
#include <stdio.h>
#include <unistd.h>

enum { LABELS_SHOWN = 20 };

static void end_with_name(ek_text *text, const ek_row *row) {
  for (const char *letter = row->name; *letter; letter++)
    ek_text_append(text, (unsigned char)*letter < ' ' || *letter == 0x7f ? "?" : letter, 1);
  ek_text_append(text, "\n", 1);
}

static void print_commands(const ek_row *const *rows, size_t count, void *text) {
  const bool kernels = rows[0]->kind == EK_ROW_KERNEL;
  ek_text_printf(text, "\n%10s %12s %12s %12s %9s  %-16s %s\n", "calls", "total ms", "mean us", "total MB", "GB/s",
                 kernels ? "on" : "from > to", kernels ? "kernel" : "transfer");
  for (size_t k = 0; k < count; k++) {
    const ek_row *const row = rows[k];
    if (!row->calls) continue;
    ek_text_printf(text, "%10" PRIu64 " %12.3f %12.2f %12.3f %9.1f  %-16s ", row->calls, 1e3 * row->seconds,
                   1e6 * row->seconds / (double)row->calls, 1e-6 * row->bytes,
                   row->seconds > 0 ? 1e-9 * row->bytes / row->seconds : 0, row->where);
    end_with_name(text, row);
  }
}

static void print_compilations(const ek_row *const *rows, size_t count, void *text) {
  ek_text_printf(text, "\n%10s %12s  %-10s %s\n", "variants", "total ms", "source", "compilation");
  for (size_t k = 0; k < count; k++) {
    ek_text_printf(text, "%10" PRIu64 " %12.3f  %-10s ", rows[k]->calls, 1e3 * rows[k]->seconds, rows[k]->where);
    end_with_name(text, rows[k]);
  }
}

/* Prints the ranges directly inside `parent`, each followed by its own children, indented. */
static void print_children(ek_text *text, const ek_row *const *rows, size_t count, const ek_row *parent, int depth) {
  for (size_t k = 0; k < count; k++) {
    const ek_row *const row = rows[k];
    if (row->parent != parent) continue;
    ek_text_printf(text, "%10" PRIu64 " %12.3f %12.3f  %*s", row->calls, 1e3 * row->seconds, 1e3 * row->work, 2 * depth,
                   "");
    end_with_name(text, row);
    print_children(text, rows, count, row, depth + 1);
  }
}

static void print_ranges(const ek_row *const *rows, size_t count, void *text) {
  ek_text_printf(text, "\n%10s %12s %12s  %s\n", "calls", "host ms", "work ms", "region");
  print_children(text, rows, count, NULL, 0);
}

static void print_peaks(const ek_row *const *rows, size_t count, void *text) {
  ek_text_printf(text, "\n%10s  %s\n", "peak MB", "label");
  for (size_t k = 0; k < count && k < LABELS_SHOWN; k++) {
    ek_text_printf(text, "%10.3f  ", 1e-6 * rows[k]->bytes);
    end_with_name(text, rows[k]);
  }
  if (count > LABELS_SHOWN) ek_text_printf(text, "%10s  and %zu smaller\n", "", count - LABELS_SHOWN);
}

void ek_summary_print(double seconds) {
  ek_text text = {0};
  ek_text_printf(&text, "einkorn: profile of process %d, over %.3f s\n", (int)getpid(), seconds);
  ek_totals_read(EK_ROW_KERNEL, print_commands, &text);
  ek_totals_read(EK_ROW_TRANSFER, print_commands, &text);
  ek_totals_read(EK_ROW_COMPILATION, print_compilations, &text);
  ek_totals_read(EK_ROW_RANGE, print_ranges, &text);
  ek_totals_read(EK_ROW_MEMORY, print_peaks, &text);
  (void)fflush(stdout);
  (void)fputs(ek_text_string(&text), stderr);
  ek_text_free(&text);
}
