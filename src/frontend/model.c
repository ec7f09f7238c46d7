/* A unit's memory, symbols and failures. Whatever is allocated here is freed with the unit. */
#include "frontend/model.h"

#include "base/arithmetic.h"
#include "base/digest.h"
#include "base/error.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

enum { BLOCK_SIZE = 32 << 10 };

typedef struct ek_arena_block {
  struct ek_arena_block *next;
  size_t used, size;
  _Alignas(max_align_t) char bytes[];
} ek_arena_block;

void ek_unit_out_of_memory(ek_unit *unit) {
  if (!unit->status) unit->status = ek_error_set(EK_ERROR_MEMORY, "there is no host memory to read its regions.");
}

void *ek_unit_allocate(ek_unit *unit, size_t size) {
  size = ek_round_up(size, _Alignof(max_align_t));
  ek_arena_block *block = unit->arena;
  if (!block || block->size - block->used < size) {
    const size_t room = ek_max_size(size, BLOCK_SIZE);
    block = calloc(1, sizeof *block + room);
    if (!block) {
      ek_unit_out_of_memory(unit);
      return NULL;
    }
    block->next = unit->arena;
    block->size = room;
    unit->arena = block;
  }
  block->used += size;
  return block->bytes + block->used - size;
}

const char *ek_unit_copy(ek_unit *unit, const char *text, size_t length) {
  char *copy = ek_unit_allocate(unit, length + 1);
  return copy ? memcpy(copy, text, length) : NULL;
}

bool ek_list_reserve(ek_unit *unit, void *array_address, size_t *capacity, size_t count, size_t size) {
  if (count < *capacity) return true;
  void *array;
  memcpy((void *)&array, array_address, sizeof array);
  const size_t larger = count ? 2 * count : 64;
  array = realloc(array, larger * size);
  if (!array) {
    ek_unit_out_of_memory(unit);
    return false;
  }
  memcpy(array_address, (const void *)&array, sizeof array);
  *capacity = larger;
  return true;
}

static size_t bucket_of(const char *text, size_t length) {
  return (size_t)(ek_digest_bytes(EK_DIGEST_START, text, length) % EK_SYMBOL_BUCKETS);
}

ek_symbol *ek_unit_find(const ek_unit *unit, const char *text, size_t length) {
  ek_symbol *symbol = unit->symbols[bucket_of(text, length)];
  while (symbol && (strncmp(symbol->name, text, length) != 0 || symbol->name[length])) symbol = symbol->next;
  return symbol;
}

ek_symbol *ek_unit_symbol(ek_unit *unit, const char *text, size_t length) {
  ek_symbol *symbol = ek_unit_find(unit, text, length);
  if (symbol) return symbol;
  const char *name = ek_unit_copy(unit, text, length);
  symbol = name ? ek_unit_allocate(unit, sizeof *symbol) : NULL;
  if (!symbol) return NULL;
  ek_symbol **bucket = &unit->symbols[bucket_of(text, length)];
  *symbol = (ek_symbol){.name = name, .next = *bucket};
  return *bucket = symbol;
}

void ek_unit_declare(ek_unit *unit, ek_symbol *symbol, ek_item *item) {
  ek_declarer *declarer = ek_unit_allocate(unit, sizeof *declarer);
  if (!declarer) return;
  *declarer = (ek_declarer){item, symbol->declarers};
  symbol->declarers = declarer;
}

void ek_unit_free(ek_unit *unit) {
  while (unit->arena) {
    ek_arena_block *block = unit->arena;
    unit->arena = block->next;
    free(block);
  }
  free(unit->code.at);
  free((void *)unit->directives.at);
  free((void *)unit->declarations.at);
  free(unit->extents.at);
}

void ek_unit_refuse(ek_unit *unit, const char *file, int line, const char *format, ...) {
  if (unit->status) return;
  char message[1024];
  va_list arguments;
  va_start(arguments, format);
  (void)vsnprintf(message, sizeof message, format, arguments);
  va_end(arguments);
  unit->status = ek_error_set(EK_ERROR_COMPILE, "%s:%d: %s", file, line, message);
}

bool ek_token_among(const ek_token *token, const char *words) {
  if (token->kind == EK_TOKEN_END) return false;
  const size_t length = (size_t)token->length;
  for (const char *word = words; (word = strchr(word, token->text[0])); word++) {
    if (word != words && word[-1] != ' ') continue;
    if (strncmp(word, token->text, length) == 0 && (word[length] == ' ' || word[length] == '\0')) return true;
  }
  return false;
}
