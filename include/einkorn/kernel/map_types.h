/* The map structs. All have the same bytes, and each pair of key and value names has a type of its own. */
#ifndef EK_KERNEL_MAP_TYPES_H
#define EK_KERNEL_MAP_TYPES_H

#include <einkorn/kernel/map_table.h>

/* Declare a map type, once in a translation unit, inside a region if kernels use it. K and V are each one identifier.
 * Keys are equal when their bytes are. The _WITH forms take `uint64_t hash(const K *)` and
 * `bool equal(const K *, const K *)` instead; equal keys must have equal hashes, which need not be well mixed. */
#define EK_MAP_TYPES(K, V) EK_MAP_DECLARE_(K, V, 0, EK_MAP_BYTE_RULES_, ~, ~)
#define EK_MAP_TYPES_WITH(K, V, hash, equal) EK_MAP_DECLARE_(K, V, __COUNTER__ + 1, EK_MAP_USER_RULES_, hash, equal)
#define EK_SET_TYPES(K) EK_MAP_TYPES(K, ek_no_value_)
#define EK_SET_TYPES_WITH(K, hash, equal) EK_MAP_TYPES_WITH(K, ek_no_value_, hash, equal)

/* Small structs, passed by value. Copies name the same entries. */
#define ek_map(K, V) struct EK_MAP_NAME_(ek_map, K, V)
#define ek_const_map(K, V) EK_TWIN_ EK_MAP_NAME_(ek_const_map, K, V)
#define ek_set(K) ek_map(K, ek_no_value_)
#define ek_const_set(K) ek_const_map(K, ek_no_value_)

typedef struct ek_no_value_ {
  char ek_unused_;
} ek_no_value_;

#define EK_MAP_NAME_(prefix, K, V) prefix##_##K##_to_##V

#define EK_MAP_STATE_               \
  ek_index ek_capacity_, ek_slots_; \
  ek_key_rules_ ek_rules_;          \
  uint32_t ek_groups_;

#if EK_ON_DEVICE && !defined(__cplusplus)
#define EK_MAP_RULES_TAG_(K, V) struct EK_MAP_NAME_(ek_rules, K, V) * ek_rules_tag_;
#else
#define EK_MAP_RULES_TAG_(K, V)
#endif

/* clang-format off */
#define EK_MAP_FIELDS_(constness, traits, K, V, id)                                                                    \
  EK_CONTAINER_HEAD_(traits K *ek_key_; V constness *ek_value_; V *ek_plain_value_; char (*ek_rules_id_)[(id) + 1];    \
                     EK_MAP_RULES_TAG_(K, V))                                                                          \
  EK_MAP_STATE_                                                                                                        \
  EK_MAP_RULES_MEMBER_(EK_MAP_NAME_(ek_rules, K, V))

#define EK_MAP_DECLARE_(K, V, id, RULES, hash, equal)                                                                  \
  RULES(K, EK_MAP_NAME_(ek_rules, K, V), id, hash, equal)                                                              \
  EK_CONTAINER_TYPES_(EK_MAP_NAME_(ek_map, K, V), EK_MAP_NAME_(ek_const_map, K, V), EK_MAP_FIELDS_, K, V, id)

/* Each defines the function `name`, which gives the type's rules. */
#define EK_MAP_BYTE_RULES_(K, name, id, hash, equal)                                                                   \
  EK_INLINE_ ek_key_rules_ name(void) {                                                                                \
    const ek_key_rules_ ek_rules = {0, 0};                                                                             \
    return ek_rules;                                                                                                   \
  }
#define EK_MAP_USER_RULES_(K, name, id, hash, equal)                                                                   \
  static inline uint64_t EK_PASTE_(name, _hash)(const void *ek_key) { return (uint64_t)hash((K const *)ek_key); }      \
  static inline bool EK_PASTE_(name, _equal)(const void *ek_a, const void *ek_b) {                                     \
    return equal((K const *)ek_a, (K const *)ek_b);                                                                    \
  }                                                                                                                    \
  EK_INLINE_ ek_key_rules_ name(void) {                                                                                \
    const ek_key_rules_ ek_rules = {EK_PASTE_(name, _hash), EK_PASTE_(name, _equal)};                                  \
    return ek_rules;                                                                                                   \
  }                                                                                                                    \
  EK_MAP_LIST_RULES_(name, id)
/* clang-format on */

/* EK_MAP_RULES_ gives a map's rules, and EK_MAP_RULES_OF_TYPE_ those of a map that is not allocated yet.
 *
 * C++ finds them through the type. C cannot, so the type carries a number, by which ek_map_alloc finds them in a list
 * private to the translation unit and puts them in the struct. A kernel restates them as constants, so they inline.
 * On a device the type carries a struct tag, and the front end finds the function of that name. */
#ifdef __cplusplus

#define EK_MAP_RULES_MEMBER_(rules) \
  static ek_key_rules_ ek_rules_of_type_() { return rules(); }
#define EK_MAP_LIST_RULES_(name, id)
#define EK_MAP_RULES_OF_TYPE_(m) EK_TYPEOF_(m)::ek_rules_of_type_()
#define EK_MAP_RULES_ EK_MAP_RULES_OF_TYPE_

#elif EK_ON_DEVICE

#define EK_MAP_RULES_MEMBER_(rules)
#define EK_MAP_LIST_RULES_(name, id)
#define EK_MAP_RULES_(m) __builtin_ek_namesake (*(m).ek_rules_tag_)()

#else

typedef struct ek_listed_rules_ {
  const struct ek_listed_rules_ *next;
  size_t id;
  ek_key_rules_ rules;
} ek_listed_rules_;

EK_UNUSED_ static const ek_listed_rules_ *ek_rules_list_;

EK_INLINE_ ek_key_rules_ ek_rules_numbered_(size_t id) {
  for (const ek_listed_rules_ *entry = ek_rules_list_; entry; entry = entry->next)
    if (entry->id == id) return entry->rules;
  const ek_key_rules_ none = {0, 0};
  return none;
}

EK_INLINE_ void ek_list_rules_(ek_listed_rules_ *entry, size_t id, ek_key_rules_ rules) {
  *entry = (ek_listed_rules_){ek_rules_list_, id, rules};
  ek_rules_list_ = entry;
}

#define EK_MAP_RULES_MEMBER_(rules)
#define EK_MAP_LIST_RULES_(name, number)                                           \
  __attribute__((__constructor__(101))) static void EK_PASTE_(name, _list)(void) { \
    static ek_listed_rules_ ek_entry;                                              \
    ek_list_rules_(&ek_entry, number, name());                                     \
  }
#define EK_MAP_RULES_OF_TYPE_(m) ek_rules_numbered_(sizeof *(m).ek_rules_id_ - 1)
#define EK_MAP_RULES_(m) (m).ek_rules_

#endif

/* The parameter forms. */
#define EK_MAP_GIVEN_ ek_map
#define EK_MAP_HELD_ ek_map
#define EK_MAP_NEEDS_ ~, EK_MAP_EXISTS_
#define EK_MAP_EXISTS_(name, K, V)                                           \
  EK_REQUIRE_(name, EK_HAS_TAG_(EK_MAP_NAME_(map, K, V)),                    \
              "write EK_MAP_TYPES(" #K ", ...) or EK_SET_TYPES before this " \
              "line")
#define EK_MAP_UNIT_(x, left, K, V) (x).ek_rules_ = EK_MAP_NAME_(ek_rules, K, V)();
#define EK_MAP_ABOUT_ EK_CONTAINER_ABOUT_

#define EK_CONST_MAP_GIVEN_ ek_const_map
#define EK_CONST_MAP_HELD_ ek_const_map
#define EK_CONST_MAP_NEEDS_ EK_MAP_NEEDS_
#define EK_CONST_MAP_UNIT_ EK_MAP_UNIT_
#define EK_CONST_MAP_ABOUT_ EK_MAP_ABOUT_

#endif
