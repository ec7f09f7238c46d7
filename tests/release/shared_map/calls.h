/* A set's inline calls as functions. calls.c is built twice: with the headers of 1.0.0 as `released`, and as `today`.
 */
#ifndef EK_TESTS_SHARED_MAP_CALLS_H
#define EK_TESTS_SHARED_MAP_CALLS_H

#include <einkorn/einkorn.h>

EK_SET_TYPES(uint64_t)
typedef ek_set(uint64_t) key_set;

typedef struct set_calls {
  ek_status (*alloc)(key_set *set, ek_index capacity);
  ek_insert_status (*insert)(key_set set, uint64_t key);
  ek_index (*find)(key_set set, uint64_t key);
  bool (*erase)(key_set set, uint64_t key);
} set_calls;

extern const set_calls released, today;

#endif
