/* Device: included for ek_bitset* ek_const_bitset */
/* A fixed number of bits that any items may set, reset and test at once, in a kernel or wherever the host reaches them.
 * The operations are relaxed atomics. A position outside the set reads as 0 and cannot be changed. */
#ifndef EK_KERNEL_BITSET_H
#define EK_KERNEL_BITSET_H

#include <einkorn/kernel/bits.h>
#include <einkorn/kernel/container.h>

/* Small structs, passed by value. Bit i is bit i % 64 of words[i / 64], and the bits past the last stay 0. */
#define EK_BITSET_FIELDS_(constness, traits, unused) \
  EK_CONTAINER_HEAD_(traits)                         \
  ek_index ek_size_;
EK_CONTAINER_TYPES_(ek_bitset, ek_const_bitset, EK_BITSET_FIELDS_, ~)
typedef struct ek_bitset ek_bitset;
typedef EK_TWIN_ ek_const_bitset ek_const_bitset;

/* Kernel parameters, and the read-only bitset for a member of an EK_STRUCT. */
#define ek_bitset_in(name) (EK_BITSET_, name, EK_READ, ek_const_bitset, ~)
#define ek_bitset_inout(name) (EK_BITSET_, name, EK_READ | EK_WRITE, ek_bitset, ~)
#define ek_bitset_const(bits) EK_WITH_NAME_(EK_READ_ONLY_, bits)

/* The number of bits, set or not. */
#define ek_bitset_size(bits) ((bits).ek_size_ + 0)

/* Whether bit i is set, and the first bit from i on that is, or -1. */
#define ek_bitset_test(bits, i) EK_WITH_NAME_(EK_BITSET_READ_, ek_bitset_test_, bits, i)
#define ek_bitset_next(bits, i) EK_WITH_NAME_(EK_BITSET_READ_, ek_bitset_next_, bits, i)

#define EK_BITSET_READ_(name, function, bits, i)                                                    \
  EK_BLOCK_(const EK_AUTO_TYPE_ name = (bits);                                                      \
            EK_YIELD_ function(name.ek_size_ ? EK_WORDS_OF_(name) : name.words.data, name.ek_size_, \
                               EK_CAN_CHANGE_(name), EK_INDEX_OF_(i));)

EK_INLINE_ uint64_t ek_bitset_word_(const uint64_t *words, bool shared, ek_index i) {
  return shared ? ek_atomic_load(words + (i >> 6)) : words[i >> 6];
}

EK_INLINE_ bool ek_bitset_test_(const uint64_t *words, ek_index size, bool shared, ek_index i) {
  return (uint64_t)i < (uint64_t)size && ek_bitset_word_(words, shared, i) >> (i & 63) & 1;
}

EK_INLINE_ ek_index ek_bitset_next_(const uint64_t *words, ek_index size, bool shared, ek_index i) {
  for (i = i < 0 ? 0 : i; i < size; i = (i | 63) + 1) {
    const uint64_t rest = ek_bitset_word_(words, shared, i) >> (i & 63);
    if (rest) return i + ek_trailing_zeros64(rest);
  }
  return -1;
}

/* A CPU looks first, so that a bit which is already right costs no atomic and its cache line stays shared. */
EK_INLINE_ bool ek_bitset_change_(ek_bitset bits, ek_index i, bool to) {
  if ((uint64_t)i >= (uint64_t)bits.ek_size_) return false;
  uint64_t *const word = EK_WORDS_OF_(bits) + (i >> 6);
  const uint64_t bit = (uint64_t)1 << (i & 63);
  if (!EK_ON_DEVICE && !(ek_atomic_load(word) & bit) != to) return false;
  return to ? !(ek_atomic_fetch_or(word, bit) & bit) : (ek_atomic_fetch_and(word, ~bit) & bit) != 0;
}

/* Each says whether this call was the one that changed the bit. */
EK_INLINE_ bool ek_bitset_set(ek_bitset bits, ek_index i) { return ek_bitset_change_(bits, i, true); }
EK_INLINE_ bool ek_bitset_reset(ek_bitset bits, ek_index i) { return ek_bitset_change_(bits, i, false); }

#define EK_BITSET_GIVEN_(T, unused) T
#define EK_BITSET_HELD_(T, unused) T
#define EK_BITSET_UNIT_ EK_NOTHING_
#define EK_BITSET_ABOUT_ EK_CONTAINER_ABOUT_

#endif
