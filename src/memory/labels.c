/* A program that makes up a new label for every allocation still uses a bounded number of entries. */
#include "memory/labels.h"

#include <stdlib.h>
#include <string.h>

enum { ENTRIES_KEPT = 4096 };

static ek_table labels;

ek_label_entry *ek_label_acquire(const char *text) {
  const size_t size = strlen(text) + 1;
  const uint64_t hash = ek_table_hash(0, text, size);
  ek_link *link = ek_table_chain(&labels, hash);
  while (link && strcmp(EK_ITEM_OF(link, ek_label_entry, link)->text, text) != 0) link = link->next;

  ek_label_entry *const label = link ? EK_ITEM_OF(link, ek_label_entry, link) : calloc(1, sizeof *label + size);
  if (!label) return NULL;
  if (!link) {
    memcpy(label->text, text, size);
    ek_table_insert(&labels, &label->link, hash);
  }
  label->references++;
  return label;
}

void ek_label_drop(ek_label_entry *label) {
  if (!label || --label->references > 0 || labels.count <= ENTRIES_KEPT) return;
  ek_table_remove(&labels, &label->link);
  free(label);
}

void ek_labels_each(void (*visit)(const ek_label_entry *label, void *context), void *context) {
  for (size_t i = 0; i <= labels.mask; i++)
    for (const ek_link *link = ek_table_chain(&labels, i), *next; link; link = next) {
      next = link->next;
      visit(EK_ITEM_OF(link, ek_label_entry, link), context);
    }
}

static void free_entry(const ek_label_entry *label, void *context) {
  (void)context;
  free((void *)label);
}

void ek_labels_free(void) {
  ek_labels_each(free_entry, NULL);
  ek_table_free(&labels);
}
