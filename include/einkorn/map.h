/* Making, measuring and moving maps and sets, on the host. kernel/map.h has their types and what works on entries, and
 * ek_release frees them. Except for the _on form, these wait for every queue and are complete on return. */
#ifndef EK_MAP_H
#define EK_MAP_H

#include <einkorn/any_view.h>
#include <einkorn/host/container_calls.h>
#include <einkorn/kernel/map.h>

/* An empty map in the queue's memory, with room for at least `capacity` entries. */
#define ek_map_alloc(pointer, label, exec, capacity) EK_WITH_NAME_(EK_MAP_ALLOC_, pointer, label, exec, capacity)

/* The number of entries, which are counted now; -1 after an error. */
#define ek_map_size(m) EK_WITH_NAME_(EK_MAP_CALL_, m, ek_map_size_)

/* Whether an insert has given EK_FULL since the map was allocated, cleared or rehashed; true after an error. */
#define ek_map_failed(m) EK_WITH_NAME_(EK_MAP_CALL_, m, ek_map_failed_)

/* Erases every entry, and keeps the memory. */
#define ek_map_clear(m) EK_WITH_NAME_(EK_CONTAINER_CHANGE_, m, ek_container_clear_, ~)
#define ek_map_clear_on(exec, m) EK_WITH_NAME_(EK_CONTAINER_CHANGE_, m, ek_container_clear_on_, ~, exec)

/* Moves the entries to new memory with the given capacity, or their number if that is more. Indices change, and other
 * copies of the struct go stale unless they own the old memory. */
#define ek_map_rehash(pointer, capacity) EK_WITH_NAME_(EK_MAP_REHASH_, pointer, capacity)

/* Replaces the entries of `to` with those of `from`, between any spaces. Equal capacities keep the indices. Otherwise
 * the entries must be within the capacity of `to`. */
#define ek_map_copy(to, from) EK_WITH_NAME_(EK_MAP_COPY_, to, from)

/* As for views. The caller owns each, alias or not.
 *
 *   ek_map_mirror(&h, m)            an alias of m if the host reaches it, else an empty map in host memory
 *   ek_map_mirror_copy(&h, m)       the same, holding m's entries on return
 *   ek_map_mirror_to(&d, exec, h)   an alias of h if `exec` reaches it, else a copy in the queue's memory */
#define ek_map_mirror(pointer, m) EK_WITH_NAME_(EK_CONTAINER_MIRROR_, pointer, m, EK_MIRROR_BLANK_, NULL)
#define ek_map_mirror_copy(pointer, m) EK_WITH_NAME_(EK_CONTAINER_MIRROR_, pointer, m, EK_MIRROR_COPY_, NULL)
#define ek_map_mirror_to(pointer, exec, m) EK_WITH_NAME_(EK_CONTAINER_MIRROR_, pointer, m, EK_MIRROR_TO_, exec)

/* The rest is how those reach the library, which takes the address of any map struct and the shape of its slots. */

EK_C_BEGIN_

/* The second is what code built with 1.0 calls. Its maps have no clustered groups: see kernel/map_table.h. */
EK_API ek_status ek_map_create_(void *map, const char *label, ek_exec *exec, ek_index capacity, ek_slot_shape_ shape,
                                ek_key_rules_ rules, bool padded_key);
EK_API ek_status ek_map_alloc_(void *map, const char *label, ek_exec *exec, ek_index capacity, ek_slot_shape_ shape,
                               ek_key_rules_ rules, bool padded_key);
EK_API ek_index ek_map_size_(const void *map, ek_slot_shape_ shape);
EK_API bool ek_map_failed_(const void *map, ek_slot_shape_ shape);
EK_API ek_status ek_map_rehash_(void *map, ek_slot_shape_ shape, ek_index capacity);
EK_API ek_status ek_map_copy_(const void *to, const void *from, ek_slot_shape_ shape);

EK_C_END_

/* Whether a type has bytes that belong to no member, where the compiler can tell. */
#if defined(__has_builtin) && !defined(__clang__)
#if __has_builtin(__builtin_clear_padding)
#define EK_HAS_PADDING_(T)                                                                                   \
  EK_BLOCK_(T ek_cleared_; T ek_ones_; __builtin_memset(&ek_ones_, 0xff, sizeof ek_ones_);                   \
            __builtin_memset(&ek_cleared_, 0xff, sizeof ek_cleared_); __builtin_clear_padding(&ek_cleared_); \
            EK_YIELD_ __builtin_memcmp(&ek_cleared_, &ek_ones_, sizeof ek_ones_) != 0;)
#endif
#endif
#ifndef EK_HAS_PADDING_
#define EK_HAS_PADDING_(T) false
#endif

/* clang-format off */
#define EK_MAP_ALLOC_(name, pointer, label, exec, capacity) EK_BLOCK_(                                                 \
  const EK_AUTO_TYPE_ name = (pointer);                                                                                \
  EK_YIELD_ EK_IF_ALIGNED_WITHIN_(EK_MAP_VALUE_TYPE_(*name), EK_MAX_ALIGNMENT_)                                        \
            ek_map_create_(name, label, exec, EK_INDEX_OF_(capacity), EK_MAP_SHAPE_(*name),                            \
                           EK_MAP_RULES_OF_TYPE_(*name), EK_HAS_PADDING_(EK_MAP_KEY_TYPE_(*name)));)

#define EK_MAP_CALL_(name, m, function) EK_BLOCK_(                                                                     \
  const EK_AUTO_TYPE_ name = (m);                                                                                      \
  EK_YIELD_ function(&name, EK_MAP_SHAPE_(name));)

#define EK_MAP_REHASH_(name, pointer, capacity) EK_BLOCK_(                                                             \
  const EK_AUTO_TYPE_ name = (pointer);                                                                                \
  EK_YIELD_ ek_map_rehash_(name, EK_MAP_SHAPE_(*name), EK_INDEX_OF_(capacity));)

#define EK_MAP_COPY_(name, to, from) EK_BLOCK_(                                                                        \
  const EK_AUTO_TYPE_ name = (to);                                                                                     \
  const EK_AUTO_TYPE_ name##_from = (from);                                                                            \
  EK_CONTAINERS_ALIKE_(name, name##_from)                                                                              \
  EK_STATIC_ASSERT_(EK_CAN_CHANGE_(name), "ek_map_copy cannot change a const map");                                    \
  EK_YIELD_ ek_map_copy_(&name, &name##_from, EK_MAP_SHAPE_(name));)
/* clang-format on */

#endif
