/* The profile's running totals. Their memory is bounded: past a few thousand rows of one kind, new names share a row.
 * Any thread may call these. */
#ifndef EK_PROFILE_TALLY_H
#define EK_PROFILE_TALLY_H

#include "base/table.h"

#include <stdbool.h>

typedef enum ek_row_kind {
  EK_ROW_KERNEL,
  EK_ROW_TRANSFER,
  EK_ROW_COMPILATION,
  EK_ROW_REGION,
  EK_ROW_MEMORY,
  EK_ROW_KINDS
} ek_row_kind;

typedef struct ek_row {
  ek_link link;
  ek_row_kind kind;
  struct ek_row *parent; /* the region that a region is in */
  struct ek_row *next;   /* of its kind */
  uint64_t calls;
  double seconds, bytes;
  double work; /* of a region: the seconds of all commands queued within it */
  const char *where;
  char name[];
} ek_row;

/* One call, from `begin` to `end` on the clock of ek_seconds. */
typedef struct ek_timing {
  ek_row *row;    /* NULL if memory ran out */
  ek_row *region; /* that a command was queued in, or NULL */
  int track;      /* from ek_trace_track */
  double begin, end, bytes;
} ek_timing;

/* The row with these, made if it is new, or NULL if memory has run out. It lasts until ek_tally_clear. */
ek_row *ek_tally_row(ek_row_kind kind, ek_row *parent, const char *name, const char *where);

/* Counts the call, and writes it to the trace. */
void ek_tally_add(const ek_timing *timing);

/* Makes a row for each label, with its peak as the bytes. */
void ek_tally_peaks(void);

/* Lends the rows of one kind, largest first, and holds off all other calls meanwhile. */
void ek_tally_read(ek_row_kind kind, void (*reader)(const ek_row *const *rows, size_t count, void *context),
                   void *context);

void ek_tally_clear(void);

#endif
