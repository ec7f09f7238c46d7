/* The index of a series, in memory and as text; docs/series.md has the format. Errors are set, not raised, and do not
 * name the file. */
#ifndef EK_IO_SERIES_INDEX_H
#define EK_IO_SERIES_INDEX_H

#include "base/text.h"

#include <einkorn/series.h>

enum { EK_MOST_SNAPSHOTS = 1000000, EK_LONGEST_INDEX = 64 << 20 };

/* What all snapshots have in common. Unused bytes are zero, so two compare as bytes. */
typedef struct ek_snapshot_form {
  char dtype[24]; /* NumPy's, with no byte order: "f8" */
  ek_index rank, extent[EK_MAX_RANK];
} ek_snapshot_form;

typedef struct ek_snapshot {
  ek_interval time;
  ek_index number;
} ek_snapshot;

/* All zeros is the empty index. Its intervals are valid and apart. */
typedef struct ek_series_index {
  ek_snapshot_form form; /* meaningless while there are no snapshots */
  ek_index count, capacity;
  ek_snapshot *snapshots; /* by number */
  void *by_time;          /* a tree for tsearch, of copies of them */
  ek_index latest;        /* the number of the last in time, if there are any */
} ek_series_index;

void ek_series_index_free(ek_series_index *index);

/* Parses a whole file. On failure *index is untouched. */
ek_status ek_series_parse(ek_series_index *index, const char *text, size_t size);

/* Parses the end of a file whose earlier lines gave `index`: any further rows, and the count. */
ek_status ek_series_parse_more(ek_series_index *index, const char *text, size_t size);

/* The whole file, and its parts: the rows from number `first` on, and the line that ends a file of `count` rows. */
void ek_series_format(ek_text *text, const ek_series_index *index);
void ek_series_format_rows(ek_text *text, const ek_series_index *index, ek_index first);
void ek_series_format_count(ek_text *text, ek_index count);

/* Gives the next number to an interval that overlaps no other. */
ek_status ek_series_add(ek_series_index *index, ek_interval time);

/* Drops the snapshots from number `count` on. */
void ek_series_truncate(ek_series_index *index, ek_index count);

/* A snapshot whose interval overlaps or equals this one, or NULL. It takes logarithmic time. */
const ek_snapshot *ek_series_overlap(const ek_series_index *index, ek_interval time);

/* A copy of the snapshots in order of time, for the caller to free. */
ek_status ek_series_sorted(ek_snapshot **sorted, const ek_series_index *index);

/* Negative if `a` is wholly before `b`, positive if wholly after, and 0 if they overlap or are the same. */
int ek_interval_order(ek_interval a, ek_interval b);

bool ek_interval_is_valid(ek_interval time);
static inline bool ek_interval_equals(ek_interval a, ek_interval b) { return a.begin == b.begin && a.end == b.end; }

#endif
