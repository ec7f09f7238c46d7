/* One hash table holds both kinds of entry. A key is a few dozen words, which every held launch builds and looks up. */
#include "fuse/catalogue.h"

#include <alloca.h>
#include <malloc.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_BYTES = 16 << 20 };

/* The first word of a key that is no launch's, which starts with its plan. */
enum { KEY_OF_MOVE = 1, KEY_OF_SEQUENCE };

typedef struct ek_entry_of_catalogue {
  ek_link link;
  struct ek_entry_of_catalogue *next;
  ek_effects *effects;
  ek_sequence sequence;
  size_t words;
  uint64_t key[];
} entry;

/* The multiplications do not wait for each other. */
static uint64_t hash_of(const uint64_t *key, size_t words) {
  uint64_t hash = 0;
  for (size_t k = 0; k < words; k++) hash = (hash << 7 | hash >> 57) + key[k] * UINT64_C(0x9E3779B97F4A7C15);
  return hash ^ hash >> 32;
}

static entry *find_or_add(ek_catalogue *catalogue, const uint64_t *key, size_t words) {
  const uint64_t hash = hash_of(key, words);
  for (ek_link *link = ek_table_chain(&catalogue->table, hash); link; link = link->next) {
    entry *const found = EK_ITEM_OF(link, entry, link);
    if (link->hash == hash && found->words == words && !memcmp(found->key, key, words * sizeof *key)) return found;
  }
  entry *const made = malloc(sizeof *made + words * sizeof *key);
  if (!made) return NULL;
  *made = (entry){.next = catalogue->entries, .words = words};
  memcpy(made->key, key, words * sizeof *key);
  ek_table_insert(&catalogue->table, &made->link, hash);
  catalogue->entries = made;
  catalogue->bytes += sizeof *made + words * sizeof *key;
  return made;
}

/* The bits of a kernel's arguments that decide its effects: where its views and results lie, and the integers of its
 * footprint. Handles are left out, as a temporary view may get the same memory at each step. */
static const uint64_t *key_mask(ek_plan *plan) {
  uint64_t *known = atomic_load_explicit(&plan->key_mask, memory_order_acquire);
  if (known) return known;
  uint64_t *const mask = calloc(plan->kernel->args_size / sizeof *mask + 1, sizeof *mask);
  if (!mask) return NULL;
  /* A translation that has failed may succeed later, with any of the arguments in its footprint. */
  const ek_translation *const translation = ek_effects_translation(plan);
  for (const ek_field *field = plan->fields; field < plan->fields + plan->field_count; field++) {
    const bool names_memory = ek_field_is_view(field) || ek_field_is_result(field);
    if (names_memory || translation->status) memset(ek_field_in(mask, field), 0xFF, field->size);
    if (names_memory) ((ek_packed_view *)ek_field_in(mask, field))->handle = 0;
  }
  const ek_factor *integer = translation->facts.footprint.arguments;
  for (; integer; integer = integer->next) memset((char *)mask + integer->offset, 0xFF, integer->size);
  if (atomic_compare_exchange_strong(&plan->key_mask, &known, mask)) return mask;
  free(mask);
  return known;
}

static entry *find_launch(ek_catalogue *catalogue, const ek_job *job) {
  enum { MOST_OTHER_WORDS = 5 + 3 * EK_MAX_INDICES };
  const uint64_t *const mask = key_mask(job->plan);
  if (!mask) return NULL;
  const size_t args_size = job->plan->kernel->args_size, args_words = args_size / sizeof *mask + 1;
  uint64_t *const key = alloca((MOST_OTHER_WORDS + args_words) * sizeof *key), *end = key;
  *end++ = (uintptr_t)job->plan;
  *end++ = job->host_results;
  *end++ = (uint64_t)job->hints.schedule << 8 | (uint64_t)job->hints.fast_math << 1 | job->left;
  *end++ = (uint64_t)job->hints.max_threads << 32 | (uint64_t)job->hints.min_blocks;
  *end++ = (uint64_t)job->hints.chunk;
  for (int d = 0; d < job->rank; d++)
    *end++ = (uint64_t)job->lo[d], *end++ = (uint64_t)job->hi[d], *end++ = (uint64_t)job->hints.tile[d];
  end[args_words - 1] = 0;
  memcpy(end, job->args, args_size);
  for (size_t k = 0; k < args_words; k++) *end++ &= mask[k];
  return find_or_add(catalogue, key, (size_t)(end - key));
}

static entry *find_move(ek_catalogue *catalogue, const ek_command *command) {
  const uint64_t key[] = {KEY_OF_MOVE, command->kind, (uintptr_t)command->to.data, (uintptr_t)command->from.data,
                          command->size};
  return find_or_add(catalogue, key, sizeof key / sizeof *key);
}

const ek_effects *ek_catalogue_effects(ek_catalogue *catalogue, const ek_command *command) {
  entry *const found = command->job ? find_launch(catalogue, command->job) : find_move(catalogue, command);
  if (found && !found->effects && (found->effects = ek_effects_of(command)))
    catalogue->bytes += sizeof(ek_effects) + (size_t)found->effects->touch_count * sizeof(ek_touch);
  return found ? found->effects : NULL;
}

ek_sequence *ek_catalogue_sequence(ek_catalogue *catalogue, const ek_effects *const *effects, int count) {
  uint64_t *const key = alloca((size_t)(count + 1) * sizeof *key);
  key[0] = KEY_OF_SEQUENCE;
  for (int k = 0; k < count; k++) key[k + 1] = (uintptr_t)effects[k];
  entry *const found = find_or_add(catalogue, key, (size_t)count + 1);
  return found ? &found->sequence : NULL;
}

void ek_catalogue_count_flush(ek_catalogue *catalogue, ek_sequence *sequence) {
  sequence->flushes++;
  if (sequence->schedule && !sequence->charged) catalogue->bytes += malloc_usable_size(sequence->schedule);
  sequence->charged = sequence->schedule != NULL;
}

bool ek_catalogue_is_full(const ek_catalogue *catalogue) { return catalogue->bytes > MOST_BYTES; }

void ek_catalogue_clear(ek_catalogue *catalogue) {
  for (entry *gone = catalogue->entries, *next = NULL; gone; gone = next) {
    next = gone->next;
    free(gone->effects);
    free(gone->sequence.schedule);
    free(gone);
  }
  ek_table_free(&catalogue->table);
  *catalogue = (ek_catalogue){0};
}
