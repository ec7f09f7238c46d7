/* The running totals behind the profile, with a row for each kernel, transfer, compilation, range and memory label.
 * Memory is bounded: past a few thousand rows of one kind, new names share a row. Any thread may call these. */
#ifndef EK_PROFILE_TOTALS_H
#define EK_PROFILE_TOTALS_H

#include "base/table.h"
#include "profile/findings.h"

#include <stdbool.h>

typedef enum ek_row_kind {
  EK_ROW_KERNEL,
  EK_ROW_TRANSFER,
  EK_ROW_COMPILATION,
  EK_ROW_FUSION,
  EK_ROW_RANGE,
  EK_ROW_MEMORY,
  EK_ROW_KINDS
} ek_row_kind;

/* The launches of one kernel that had one finding. */
typedef struct ek_evidence {
  uint64_t calls;
  double seconds, longest;
  ek_findings findings; /* of the longest */
} ek_evidence;

typedef struct ek_row {
  ek_link link;
  ek_row_kind kind;
  struct ek_row *parent; /* for a range, the range that encloses it */
  struct ek_row *next;   /* the next row of the same kind */
  uint64_t calls;
  double seconds, bytes;
  double work;           /* for a range, the seconds of all commands queued within it */
  bool rough;            /* the bytes of some of a kernel's launches are only an estimate */
  double peak_bandwidth; /* of a kernel's device, or 0 */
  ek_evidence *evidence; /* for a kernel, by ek_finding; NULL until it has a finding */
  const char *where;     /* a kernel's device, a transfer's direction, or the origin of compiled code */
  char name[];
} ek_row;

/* One call, from `begin` to `end` on the clock of ek_seconds. */
typedef struct ek_timing {
  ek_row *row;   /* NULL if memory ran out */
  ek_row *range; /* the range that a command was queued in, or NULL */
  int track;     /* from ek_trace_track */
  double begin, end, bytes;

  /* For a kernel. */
  bool rough;
  double peak_bandwidth;
  const ek_findings *findings;
} ek_timing;

/* Finds or creates a row, or returns NULL if memory has run out. The row lasts until ek_totals_clear. */
ek_row *ek_totals_row(ek_row_kind kind, ek_row *parent, const char *name, const char *where);

/* Adds the call to its row's totals, and writes it to the trace. */
void ek_totals_add(const ek_timing *timing);

/* Adds a call that took no time. NULL is ignored. */
void ek_totals_count(ek_row *row);

/* Makes a row for each memory label, whose `bytes` is the label's peak usage. */
void ek_totals_peaks(void);

/* Calls `reader` with the rows of one kind, largest first. The lock is held, so it must not call the functions
 * above. */
void ek_totals_read(ek_row_kind kind, void (*reader)(const ek_row *const *rows, size_t count, void *context),
                    void *context);

void ek_totals_clear(void);

#endif
