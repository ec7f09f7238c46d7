/* The rows live in a hash table, and in a list for each kind. One lock covers them all, and no other lock is taken
 * while it is held. */
#include "profile/totals.h"

#include "memory/block.h"
#include "memory/report.h"
#include "profile/trace.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_ROWS = 4096 };

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static ek_table table;
static struct {
  ek_row *first;
  size_t count;
} kinds[EK_ROW_KINDS];

static ek_row *find(ek_row_kind kind, ek_row *parent, const char *name, const char *where, bool may_add) {
  const size_t name_size = strlen(name) + 1, where_size = strlen(where) + 1;
  const uint64_t hash = ek_table_hash(ek_table_hash((uintptr_t)parent + kind, name, name_size), where, where_size);
  for (ek_link *link = ek_table_chain(&table, hash); link; link = link->next) {
    ek_row *const row = EK_ITEM_OF(link, ek_row, link);
    if (row->kind == kind && row->parent == parent && !strcmp(row->name, name) && !strcmp(row->where, where))
      return row;
  }
  ek_row *const row = may_add ? malloc(sizeof *row + name_size + where_size) : NULL;
  if (!row) return NULL;
  *row = (ek_row){.kind = kind, .parent = parent, .next = kinds[kind].first};
  memcpy(row->name, name, name_size);
  row->where = memcpy(row->name + name_size, where, where_size);
  ek_table_insert(&table, &row->link, hash);
  kinds[kind].first = row;
  kinds[kind].count++;
  return row;
}

ek_row *ek_totals_row(ek_row_kind kind, ek_row *parent, const char *name, const char *where) {
  pthread_mutex_lock(&lock);
  ek_row *row = find(kind, parent, name, where, kinds[kind].count < MAX_ROWS);
  if (!row) row = find(kind, NULL, "(other names)", where, true);
  pthread_mutex_unlock(&lock);
  return row;
}

static void add_evidence(ek_row *row, const ek_findings *findings, double seconds) {
  if (!row->evidence) row->evidence = calloc(EK_FINDING_KINDS, sizeof *row->evidence);
  for (int kind = 0; kind < EK_FINDING_KINDS && row->evidence; kind++) {
    ek_evidence *const evidence = &row->evidence[kind];
    if (!(findings->found >> kind & 1)) continue;
    evidence->calls++;
    evidence->seconds += seconds;
    if (evidence->calls == 1 || seconds > evidence->longest)
      evidence->longest = seconds, evidence->findings = *findings;
  }
}

void ek_totals_count(ek_row *row) {
  if (!row) return;
  pthread_mutex_lock(&lock);
  row->calls++;
  pthread_mutex_unlock(&lock);
}

void ek_totals_add(const ek_timing *timing) {
  ek_row *const row = timing->row;
  if (!row) return;
  const double seconds = timing->end - timing->begin;
  pthread_mutex_lock(&lock);
  row->calls++;
  row->seconds += seconds;
  row->bytes += timing->bytes;
  row->rough |= timing->rough;
  row->peak_bandwidth = timing->peak_bandwidth;
  if (timing->findings && timing->findings->found) add_evidence(row, timing->findings, seconds);
  for (ek_row *range = timing->range; range; range = range->parent) range->work += seconds;
  pthread_mutex_unlock(&lock);
  ek_trace_write(timing);
}

static void note_peak(const char *label, size_t bytes, void *context) {
  (void)context;
  ek_row *const row = ek_totals_row(EK_ROW_MEMORY, NULL, label, "");
  pthread_mutex_lock(&lock);
  if (row && (double)bytes > row->bytes) row->bytes = (double)bytes;
  pthread_mutex_unlock(&lock);
}

void ek_totals_peaks(void) { ek_memory_peaks(note_peak, NULL); }

static int largest_first(const void *left, const void *right) {
  const ek_row *const a = *(const ek_row *const *)left, *const b = *(const ek_row *const *)right;
  if (a->seconds != b->seconds) return a->seconds > b->seconds ? -1 : 1;
  if (a->bytes != b->bytes) return a->bytes > b->bytes ? -1 : 1;
  if (a->calls != b->calls) return a->calls > b->calls ? -1 : 1;
  return strcmp(a->name, b->name);
}

void ek_totals_read(ek_row_kind kind, void (*reader)(const ek_row *const *rows, size_t count, void *context),
                    void *context) {
  pthread_mutex_lock(&lock);
  const ek_row **const rows = kinds[kind].count ? calloc(kinds[kind].count, sizeof(ek_row *)) : NULL;
  if (rows) {
    size_t count = 0;
    for (const ek_row *row = kinds[kind].first; row; row = row->next) rows[count++] = row;
    qsort(rows, count, sizeof(ek_row *), largest_first);
    reader(rows, count, context);
  }
  pthread_mutex_unlock(&lock);
  free(rows);
}

void ek_totals_clear(void) {
  pthread_mutex_lock(&lock);
  for (int kind = 0; kind < EK_ROW_KINDS; kind++)
    for (ek_row *row = kinds[kind].first, *next; row; row = next) {
      next = row->next;
      free(row->evidence);
      free(row);
    }
  memset(kinds, 0, sizeof kinds);
  ek_table_free(&table);
  pthread_mutex_unlock(&lock);
}
