/* One entry for each label in use, which counts the memory under it. The caller holds the lock of slots.h. */
#ifndef EK_MEMORY_LABELS_H
#define EK_MEMORY_LABELS_H

#include "base/table.h"

typedef struct ek_label_entry {
  ek_link link;
  size_t references;
  size_t blocks, bytes, peak_bytes; /* of live blocks, over all spaces */
  char text[];
} ek_label_entry;

/* A reference to the entry for this text. NULL when memory has run out. */
ek_label_entry *ek_label_acquire(const char *text);

/* An entry outlives its last reference, for the sake of its peak, unless there are thousands. NULL is ignored. */
void ek_label_drop(ek_label_entry *label);

void ek_labels_each(void (*visit)(const ek_label_entry *label, void *context), void *context);
void ek_labels_free(void);

#endif
