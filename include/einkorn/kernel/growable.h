/* Device: included for ek_growable* EK_GROWABLE_TYPES */
/* A growable view: an array that any items may append to at once, in no fixed order. Only the host can give it more
 * memory, so an append that finds no room is counted and not stored. growable.h has the way to recover. */
#ifndef EK_KERNEL_GROWABLE_H
#define EK_KERNEL_GROWABLE_H

#include <einkorn/kernel/container.h>

/* Declares ek_growable(T), a small struct passed by value. Once in a translation unit; T is one identifier. */
#define EK_GROWABLE_TYPES(T) EK_GROWABLE_DECLARE_(T)
#define ek_growable(T) EK_GROWABLE_NAMED_(T)

/* The kernel parameter. */
#define ek_growable_inout(T, name) (EK_GROWABLE_, name, EK_READ | EK_WRITE, T, ~)

/* ek_growable_append(g, value) stores the value and gives its index, or -1 if there is no room. */
#define ek_growable_append(g, ...) EK_WITH_NAME_(EK_APPEND_, g, __VA_ARGS__)

/* Takes `count` consecutive elements, for the caller to write through ek_growable_at. Gives the first index, or -1 if
 * there is no room for all of them or `count` is negative. */
#define ek_growable_append_many(g, count) EK_WITH_NAME_(EK_APPEND_MANY_, g, count)

/* An element, as an lvalue. A kernel may use those that it appended itself, and those from before its launch. */
#define ek_growable_at(g, index) (*EK_WITH_NAME_(EK_GROWABLE_AT_, g, index))

/* How many elements there is room for. */
#define ek_growable_capacity(g) ((g).ek_capacity_ + 0)

/* The rest is how that works. The memory begins with two counts, which have 128 bytes to themselves: of the elements
 * asked for, stored or not, and of those committed. */
enum { EK_GROWABLE_ASKED_, EK_GROWABLE_COMMITTED_, EK_GROWABLE_HEAD_ = 16 };

#define EK_GROWABLE_NAMED_(T) struct ek_growable_of_##T
#define EK_GROWABLE_DECLARE_(T)         \
  EK_GROWABLE_NAMED_(T) {               \
    EK_CONTAINER_HEAD_(T *ek_element_;) \
    ek_index ek_capacity_;              \
  };

#define EK_GROWABLE_ELEMENTS_(g) ((EK_TYPEOF_(*(g).ek_element_) *)(void *)((g).words.data + EK_GROWABLE_HEAD_))

EK_INLINE_ ek_index ek_growable_take_(uint64_t *words, ek_index capacity, ek_index count) {
  if (count < 0) return -1;
  const uint64_t first = ek_atomic_fetch_add(words + EK_GROWABLE_ASKED_, (uint64_t)count);
  return first + (uint64_t)count <= (uint64_t)capacity ? (ek_index)first : -1;
}

/* clang-format off */
#define EK_APPEND_(name, g, ...) EK_BLOCK_(                                                                            \
  const EK_AUTO_TYPE_ name = (g);                                                                                      \
  const EK_TYPEOF_(*name.ek_element_) name##_value = __VA_ARGS__;                                                      \
  const ek_index name##_index = ek_growable_take_(EK_WORDS_OF_(name), name.ek_capacity_, 1);                           \
  if (name##_index >= 0) EK_GROWABLE_ELEMENTS_(name)[name##_index] = name##_value;                                     \
  EK_YIELD_ name##_index;)

#define EK_APPEND_MANY_(name, g, count) EK_BLOCK_(                                                                     \
  const EK_AUTO_TYPE_ name = (g);                                                                                      \
  EK_YIELD_ ek_growable_take_(EK_WORDS_OF_(name), name.ek_capacity_, EK_INDEX_OF_(count));)

#define EK_GROWABLE_AT_(name, g, index) EK_BLOCK_(                                                                     \
  const EK_AUTO_TYPE_ name = (g);                                                                                      \
  EK_YIELD_ EK_GROWABLE_ELEMENTS_(name) + EK_INDEX_BELOW_(name.words, index, name.ek_capacity_);)
/* clang-format on */

#define EK_GROWABLE_GIVEN_(T, unused) ek_growable(T)
#define EK_GROWABLE_HELD_(T, unused) ek_growable(T)
#define EK_GROWABLE_NEEDS_ ~, EK_GROWABLE_EXISTS_
#define EK_GROWABLE_EXISTS_(name, T, unused) \
  EK_REQUIRE_(name, EK_HAS_TAG_(growable_of_##T), "write EK_GROWABLE_TYPES(" #T ") before this line")
#define EK_GROWABLE_UNIT_ EK_NOTHING_
#define EK_GROWABLE_ABOUT_ EK_CONTAINER_ABOUT_

#endif
