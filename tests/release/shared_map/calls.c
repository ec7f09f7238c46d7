#include "calls.h"

static ek_status alloc(key_set *set, ek_index capacity) { return ek_map_alloc(set, "keys", ek_host_exec(), capacity); }
static ek_insert_status insert(key_set set, uint64_t key) { return ek_set_insert(set, key).status; }
static ek_index find(key_set set, uint64_t key) { return ek_map_find(set, key); }
static bool erase(key_set set, uint64_t key) { return ek_map_erase(set, key); }

#ifdef RELEASED_HEADERS
const set_calls released = {alloc, insert, find, erase};
#else
const set_calls today = {alloc, insert, find, erase};
#endif
