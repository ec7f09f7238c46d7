/* Formats the profile. Control characters in names are replaced, so each row is one line. The report goes out in a
 * single write, so the reports of several MPI ranks do not interleave. */
#include "profile/summary.h"

#include "profile/advice.h"
#include "profile/totals.h"

#include <inttypes.h>
#include <stdio.h>
#include <unistd.h>

enum { LABELS_SHOWN = 20 };

/* A finding gets advice if its launches take this share of all kernels' time, and the kernel leaves the bus this idle.
 */
static const double NOTICEABLE_SHARE = 0.05, BUSY_BUS = 0.7;

/* Fewer launches than this would gain nothing from fusing. */
enum { MANY_LAUNCHES = 100 };

static void end_with_name(ek_text *text, const ek_row *row) {
  ek_text_append_printable(text, row->name);
  ek_text_append(text, "\n", 1);
}

static double bandwidth_of(const ek_row *row) { return row->seconds > 0 ? row->bytes / row->seconds : 0; }

static void put_share_of_bus(ek_text *text, const ek_row *row) {
  if (row->peak_bandwidth > 0)
    ek_text_printf(text, " %5.0f%%", 100 * bandwidth_of(row) / row->peak_bandwidth);
  else
    ek_text_printf(text, " %6s", "-");
}

static void print_commands(const ek_row *const *rows, size_t count, void *text) {
  const bool kernels = rows[0]->kind == EK_ROW_KERNEL;
  ek_text_printf(text, "\n%10s %12s %12s %12s %9s%s  %-16s %s\n", "calls", "total ms", "mean us", "total MB", "GB/s",
                 kernels ? "    bus  bytes" : "", kernels ? "on" : "from > to", kernels ? "kernel" : "transfer");
  for (size_t k = 0; k < count; k++) {
    const ek_row *const row = rows[k];
    if (!row->calls) continue;
    ek_text_printf(text, "%10" PRIu64 " %12.3f %12.2f %12.3f %9.1f", row->calls, 1e3 * row->seconds,
                   1e6 * row->seconds / (double)row->calls, 1e-6 * row->bytes, 1e-9 * bandwidth_of(row));
    if (kernels) {
      put_share_of_bus(text, row);
      ek_text_printf(text, "  %s", row->rough ? "rough" : "exact");
    }
    ek_text_printf(text, "  %-16s ", row->where);
    end_with_name(text, row);
  }
}

static void print_advice(const ek_row *const *rows, size_t count, void *text) {
  double total = 0;
  int lines = 0;
  for (size_t k = 0; k < count; k++) total += rows[k]->seconds;
  for (size_t k = 0; k < count; k++) {
    const ek_row *const row = rows[k];
    if (!row->rough && row->peak_bandwidth > 0 && bandwidth_of(row) >= BUSY_BUS * row->peak_bandwidth) continue;
    for (ek_finding kind = 0; row->evidence && kind < EK_FINDING_KINDS; kind++) {
      const ek_evidence *const evidence = &row->evidence[kind];
      if (evidence->calls < (kind == EK_FOUND_SHORT_LAUNCH ? MANY_LAUNCHES : 1)) continue;
      if (evidence->seconds < NOTICEABLE_SHARE * total) continue;
      if (!lines++) ek_text_append(text, "\n", 1);
      ek_advice_write(text, &evidence->findings, kind);
    }
  }
}

static void print_compilations(const ek_row *const *rows, size_t count, void *text) {
  ek_text_printf(text, "\n%10s %12s  %-10s %s\n", "variants", "total ms", "source", "compilation");
  for (size_t k = 0; k < count; k++) {
    ek_text_printf(text, "%10" PRIu64 " %12.3f  %-10s ", rows[k]->calls, 1e3 * rows[k]->seconds, rows[k]->where);
    end_with_name(text, rows[k]);
  }
}

static void print_fusions(const ek_row *const *rows, size_t count, void *text) {
  ek_text_printf(text, "\n%10s  %-10s %s\n", "times", "on", "fusion");
  for (size_t k = 0; k < count; k++) {
    if (!rows[k]->calls) continue;
    ek_text_printf(text, "%10" PRIu64 "  %-10s ", rows[k]->calls, rows[k]->where);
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

void ek_summary_write(ek_text *text, double seconds) {
  ek_text_printf(text, "einkorn: profile of process %d, over %.3f s\n", (int)getpid(), seconds);
  ek_totals_read(EK_ROW_KERNEL, print_commands, text);
  ek_totals_read(EK_ROW_TRANSFER, print_commands, text);
  ek_totals_read(EK_ROW_FUSION, print_fusions, text);
  ek_totals_read(EK_ROW_COMPILATION, print_compilations, text);
  ek_totals_read(EK_ROW_RANGE, print_ranges, text);
  ek_totals_read(EK_ROW_MEMORY, print_peaks, text);
  ek_totals_read(EK_ROW_KERNEL, print_advice, text);
}

void ek_summary_print(double seconds) {
  ek_text text = {0};
  ek_summary_write(&text, seconds);
  (void)fflush(stdout);
  (void)fputs(ek_text_string(&text), stderr);
  ek_text_free(&text);
}
