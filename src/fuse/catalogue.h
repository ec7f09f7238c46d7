/* What a queue remembers of the commands that it has held, so that a repeated step is analysed once. Entries are found
 * by their whole key, never by its hash alone. The caller holds the queue's turn. */
#ifndef EK_FUSE_CATALOGUE_H
#define EK_FUSE_CATALOGUE_H

#include "base/table.h"
#include "fuse/effects.h"

/* All zeros is empty. */
typedef struct ek_catalogue {
  ek_table table;
  struct ek_entry_of_catalogue *entries;
  size_t bytes;
} ek_catalogue;

/* A run of commands that have been flushed together. */
typedef struct ek_sequence {
  unsigned flushes; /* before this one */
  void *schedule;   /* the planner's, NULL at first; one block from malloc */
  bool charged;     /* the catalogue's size includes that block */
} ek_sequence;

/* The same pointer for commands that differ only in values that steer no subscript. NULL if memory runs out. */
const ek_effects *ek_catalogue_effects(ek_catalogue *catalogue, const ek_command *command);

/* The same pointer for the same effects in the same order. NULL if memory runs out. */
ek_sequence *ek_catalogue_sequence(ek_catalogue *catalogue, const ek_effects *const *effects, int count);

/* Call it after each flush of the sequence. */
void ek_catalogue_count_flush(ek_catalogue *catalogue, ek_sequence *sequence);

/* Whether it has grown so large that it should be cleared, which ends the life of all that it has returned. */
bool ek_catalogue_is_full(const ek_catalogue *catalogue);
void ek_catalogue_clear(ek_catalogue *catalogue);

#endif
