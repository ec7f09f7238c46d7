/* Device: included for ek_map* ek_const_map ek_set* ek_const_set EK_MAP_TYPES* EK_SET_TYPES* ek_hash_mix ek_table_ */
/* Concurrent hash maps and sets, in a kernel or wherever the host reaches their memory. Any number of items may insert,
 * find and erase at once. An entry keeps its index until it is erased. Each argument is evaluated once. */
#ifndef EK_KERNEL_MAP_H
#define EK_KERNEL_MAP_H

#include <einkorn/kernel/map_types.h>

/* Kernel parameters. A map that the kernel only reads is searched with plain loads. */
#define ek_map_in(K, V, name) (EK_CONST_MAP_, name, EK_READ, K, V)
#define ek_map_inout(K, V, name) (EK_MAP_, name, EK_READ | EK_WRITE, K, V)
#define ek_set_in(K, name) ek_map_in(K, ek_no_value_, name)
#define ek_set_inout(K, name) ek_map_inout(K, ek_no_value_, name)

/* ek_map_insert(m, key, value) and ek_set_insert(s, key) give an ek_insert_result. Where the key is present,
 * ek_map_insert leaves its value alone, and ek_map_insert_or_add adds to it atomically. */
#define ek_map_insert(m, key, ...) EK_WITH_NAME_(EK_MAP_INSERT_, m, key, EK_NOTHING_, __VA_ARGS__)
#define ek_map_insert_or_add(m, key, ...) EK_WITH_NAME_(EK_MAP_INSERT_, m, key, EK_MAP_ADD_, __VA_ARGS__)
#define ek_set_insert(s, ...) EK_WITH_NAME_(EK_SET_INSERT_, s, __VA_ARGS__)

/* ek_map_find(m, key) gives the key's index, or -1, and ek_map_erase(m, key) whether this call was the one that erased
 * it. These and the rest take sets too. */
#define ek_map_find(m, ...) EK_WITH_NAME_(EK_MAP_FIND_, m, __VA_ARGS__)
#define ek_map_erase(m, ...) EK_WITH_NAME_(EK_MAP_ERASE_, m, __VA_ARGS__)

/* ek_map_prefetch(m, key) hints that the key will be used soon. On a CPU, some 16 items ahead hides the cache miss. */
#define ek_map_prefetch(m, ...) EK_WITH_NAME_(EK_MAP_PREFETCH_, m, __VA_ARGS__)

/* How many entries are sure to fit, and the larger bound on indices. To visit every entry, try each index below
 * ek_map_slots(m). */
#define ek_map_capacity(m) ((m).ek_capacity_ + 0)
#define ek_map_slots(m) ((m).ek_slots_ + 0)

/* Whether an index, which may be any number, holds an entry; if so its key, and its value as an lvalue. */
#define ek_map_valid(m, index) EK_WITH_NAME_(EK_MAP_VALID_, m, index)
#define ek_map_key(m, index) EK_WITH_NAME_(EK_MAP_KEY_AT_, m, index)
#define ek_map_value(m, index) (*EK_WITH_NAME_(EK_MAP_VALUE_AT_, m, index))

/* The read-only map of the same entries, for a member of an EK_STRUCT. An argument converts by itself. */
#define ek_map_const(m) EK_WITH_NAME_(EK_READ_ONLY_, m)

/* The rest is how those reach the table. */

#define EK_MAP_INDEX_(m, index) EK_INDEX_BELOW_((m).words, index, (m).ek_slots_)
#define EK_MAP_IS_SET_(m) EK_SAME_TYPE_(EK_MAP_VALUE_TYPE_(m), ek_no_value_)
#define EK_MAP_KEY_TYPE_(m) EK_TYPEOF_(*(m).ek_key_)
#define EK_MAP_VALUE_TYPE_(m) EK_TYPEOF_(*(m).ek_plain_value_)
#define EK_MAP_SHAPE_(m)                                                                 \
  ek_slot_shape_for_(sizeof *(m).ek_key_, EK_MAP_IS_SET_(m) ? 0 : sizeof *(m).ek_value_, \
                     EK_ALIGNOF_(EK_MAP_VALUE_TYPE_(m)), sizeof *(m).ek_rules_id_ > 1)
#define EK_MAP_TABLE_(m) \
  ek_table_in_(EK_WORDS_OF_(m), (m).words.extent[0], (m).ek_groups_, EK_MAP_SHAPE_(m), EK_CAN_CHANGE_(m))

/* clang-format off */
#define EK_MAP_PROBE_(name, m, ...)                                                                                    \
  const EK_AUTO_TYPE_ name = (m);                                                                                      \
  const EK_MAP_KEY_TYPE_(name) name##_key = __VA_ARGS__;                                                               \
  EK_MAP_KEY_TYPE_(name) name##_keys[2] = {name##_key, name##_key};                                                    \
  const ek_probe_ name##_probe = ek_probe_for_(EK_MAP_TABLE_(name), EK_MAP_RULES_(name), name##_keys);
#define EK_MAP_CHANGES_(m, call)                                                                                       \
  EK_STATIC_ASSERT_(EK_CAN_CHANGE_(m), call " cannot change a const map: use ek_map_inout or ek_set_inout");

#define EK_MAP_INSERT_(name, m, key, then, ...) EK_BLOCK_(                                                             \
  EK_MAP_PROBE_(name, m, key)                                                                                          \
  EK_MAP_CHANGES_(name, "ek_map_insert")                                                                               \
  EK_STATIC_ASSERT_(!EK_MAP_IS_SET_(name), "a set has no values: use ek_set_insert");                                  \
  const EK_MAP_VALUE_TYPE_(name) name##_value = __VA_ARGS__;                                                           \
  const ek_insert_result name##_result = ek_table_insert_(&name##_probe, &name##_value);                               \
  then(name)                                                                                                           \
  EK_YIELD_ name##_result;)
#define EK_MAP_ADD_(name)                                                                                              \
  if (name##_result.status == EK_EXISTING) ek_atomic_add(EK_MAP_VALUE_POINTER_(name, name##_result.index), name##_value);

#define EK_SET_INSERT_(name, s, ...) EK_BLOCK_(                                                                        \
  EK_MAP_PROBE_(name, s, __VA_ARGS__)                                                                                  \
  EK_MAP_CHANGES_(name, "ek_set_insert")                                                                               \
  EK_STATIC_ASSERT_(EK_MAP_IS_SET_(name), "a map needs a value too: use ek_map_insert");                               \
  EK_YIELD_ ek_table_insert_(&name##_probe, name##_keys);)

#define EK_MAP_FIND_(name, m, ...) EK_BLOCK_(                                                                          \
  EK_MAP_PROBE_(name, m, __VA_ARGS__)                                                                                  \
  EK_YIELD_ ek_table_find_(&name##_probe);)

#define EK_MAP_PREFETCH_(name, m, ...) EK_BLOCK_(                                                                      \
  EK_MAP_PROBE_(name, m, __VA_ARGS__)                                                                                  \
  ek_probe_prefetch_(&name##_probe);)

#define EK_MAP_ERASE_(name, m, ...) EK_BLOCK_(                                                                         \
  EK_MAP_PROBE_(name, m, __VA_ARGS__)                                                                                  \
  EK_MAP_CHANGES_(name, "ek_map_erase")                                                                                \
  EK_YIELD_ ek_table_erase_(&name##_probe);)

#define EK_MAP_VALID_(name, m, index) EK_BLOCK_(                                                                       \
  const EK_AUTO_TYPE_ name = (m);                                                                                      \
  EK_YIELD_ ek_table_valid_(EK_MAP_TABLE_(name), EK_INDEX_OF_(index));)

#define EK_MAP_KEY_AT_(name, m, index) EK_BLOCK_(                                                                      \
  const EK_AUTO_TYPE_ name = (m);                                                                                      \
  EK_MAP_KEY_TYPE_(name) name##_key;                                                                                   \
  ek_table_copy_key_(&name##_key, EK_MAP_TABLE_(name), EK_MAP_INDEX_(name, index));                                    \
  EK_YIELD_ name##_key;)

#define EK_MAP_VALUE_AT_(name, m, index) EK_BLOCK_(                                                                    \
  const EK_AUTO_TYPE_ name = (m);                                                                                      \
  EK_STATIC_ASSERT_(!EK_MAP_IS_SET_(name), "a set has no values");                                                     \
  EK_YIELD_ EK_MAP_VALUE_POINTER_(name, EK_MAP_INDEX_(name, index));)
#define EK_MAP_VALUE_POINTER_(m, index)                                                                                \
  (EK_TYPEOF_((m).ek_value_ + 0))(void *)(ek_table_slot_(EK_MAP_TABLE_(m), index) + EK_MAP_SHAPE_(m).value_offset)
/* clang-format on */

#endif
