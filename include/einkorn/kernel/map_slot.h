/* One slot of a map: its layout, and how it is claimed and erased. Zeroed memory is an empty slot, and a slot that has
 * been used is never empty again; erasing leaves a tombstone.
 *
 * A packed slot is one 64-bit word with the key and the value, claimed by one compare-and-swap. The key is its own tag.
 * The two keys that look like "empty" and "erased" have slots of their own after the others.
 *
 * Any other slot is the key in 32-bit words, the hash if it is the user's, a tag, and the value. The tag has a state, a
 * count of reuses and some bits of the hash. It is busy while the rest is written. */
#ifndef EK_KERNEL_MAP_SLOT_H
#define EK_KERNEL_MAP_SLOT_H

#include <einkorn/kernel/container.h>

/* Sizes and offsets in bytes. In a kernel that knows the map's type, all of these are constants. */
typedef struct ek_slot_shape_ {
  size_t size, key_size, value_size, tag_offset, value_offset;
  bool packed, user_hash;
} ek_slot_shape_;

EK_INLINE_ size_t ek_round_up_(size_t size, size_t multiple) { return (size + multiple - 1) / multiple * multiple; }

EK_INLINE_ ek_slot_shape_ ek_slot_shape_for_(size_t key_size, size_t value_size, size_t value_align, bool user_hash) {
  const size_t key_room = ek_round_up_(key_size, 4);
  ek_slot_shape_ shape = {8, key_size, value_size, 0, 4, !user_hash && key_room + value_size <= 8, user_hash};
  if (shape.packed) return shape;
  shape.tag_offset = key_room + (user_hash ? 4 : 0);
  shape.value_offset = ek_round_up_(shape.tag_offset + 4, value_align);
  shape.size = ek_round_up_(shape.value_offset + value_size, value_align > 4 ? value_align : 4);
  return shape;
}

/* The first four are also the low bits of a tag. */
typedef enum ek_slot_state_ {
  EK_SLOT_EMPTY_,
  EK_SLOT_ERASED_,
  EK_SLOT_BUSY_,  /* it may be about to hold the key: look again */
  EK_SLOT_TAKEN_, /* by another key */
  EK_SLOT_MATCH_,
  EK_SLOT_CLAIMED_ /* by the caller, just now */
} ek_slot_state_;

enum { EK_TAG_STATE_ = 0x3, EK_TAG_REUSE_ = 0x4, EK_TAG_REUSES_ = 0x3fc, EK_TAG_HASH_SHIFT_ = 10 };

/* A user's hash and equality, over keys of the map's type. */
typedef struct ek_key_rules_ {
  uint64_t (*hash)(const void *key);
  bool (*equal)(const void *a, const void *b);
} ek_key_rules_;

/* What one operation looks for. */
typedef struct ek_sought_ {
  ek_slot_shape_ shape;
  bool shared; /* others may be changing the map */
  const void *key;
  void *spare;                                 /* room for a key, to pass to `equal` */
  bool (*equal)(const void *a, const void *b); /* NULL if the key is known to be absent */
  uint32_t user_hash;
  uint64_t tag; /* a packed slot's whole tag, or the hash bits of any other's */
} ek_sought_;

EK_INLINE_ size_t ek_key_words_(ek_slot_shape_ shape) { return (shape.key_size + 3) / 4; }
EK_INLINE_ size_t ek_key_word_size_(ek_slot_shape_ shape, size_t w) {
  return shape.key_size % 4 && w == shape.key_size / 4 ? shape.key_size % 4 : 4;
}

/* The last word is padded with zeros. At -O0 GCC overlooks the test, and would warn of a short key's second word. */
#if defined(__GNUC__) && __GNUC__ >= 11 && !defined(__clang__) && !EK_ON_DEVICE
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wstringop-overread"
#endif
EK_INLINE_ uint32_t ek_key_word_(ek_slot_shape_ shape, const void *key, size_t w) {
  uint32_t word = 0;
  if (w < ek_key_words_(shape)) EK_COPY_BYTES_(&word, (const char *)key + 4 * w, ek_key_word_size_(shape, w));
  return word;
}
#if defined(__GNUC__) && __GNUC__ >= 11 && !defined(__clang__) && !EK_ON_DEVICE
#pragma GCC diagnostic pop
#endif

EK_INLINE_ uint64_t ek_key_pair_(ek_slot_shape_ shape, const void *key, size_t w) {
  return ek_key_word_(shape, key, w) | (uint64_t)ek_key_word_(shape, key, w + 1) << 32;
}

EK_INLINE_ uint32_t *ek_slot_word_(char *slot, size_t offset) { return (uint32_t *)(void *)(slot + offset); }
EK_INLINE_ uint32_t ek_slot_read_(char *slot, size_t offset, bool shared) {
  const uint32_t *word = ek_slot_word_(slot, offset);
  return shared ? ek_atomic_load_acquire(word) : *word;
}

EK_INLINE_ void ek_slot_copy_key_(void *key, ek_slot_shape_ shape, char *slot, bool shared) {
  for (size_t w = 0; w < ek_key_words_(shape); w++) {
    const uint32_t word = ek_slot_read_(slot, 4 * w, shared);
    EK_COPY_BYTES_((char *)key + 4 * w, &word, ek_key_word_size_(shape, w));
  }
}

/* Packed slots. Their tag is the first half of the word, or all of it in a set of long keys. */

#if defined(__BYTE_ORDER__) && __BYTE_ORDER__ != __ORDER_LITTLE_ENDIAN__
#error "Einkorn's maps need a little-endian processor"
#endif

EK_INLINE_ uint64_t *ek_packed_word_(char *slot) { return (uint64_t *)(void *)slot; }
EK_INLINE_ uint64_t ek_packed_erased_(ek_slot_shape_ shape) { return shape.key_size > 4 ? ~(uint64_t)0 : 0xffffffff; }

EK_INLINE_ uint64_t ek_packed_tag_(ek_slot_shape_ shape, char *slot, bool shared) {
  if (shape.key_size > 4) return shared ? ek_atomic_load(ek_packed_word_(slot)) : *ek_packed_word_(slot);
  return shared ? ek_atomic_load(ek_slot_word_(slot, 0)) : *ek_slot_word_(slot, 0);
}

EK_INLINE_ ek_slot_state_ ek_packed_state_(const ek_sought_ *sought, char *slot, uint64_t tag) {
  if (tag != sought->tag) return tag ? EK_SLOT_TAKEN_ : EK_SLOT_EMPTY_;
  /* The caller may go on to read the value with a plain load, which must not be served from an older copy. */
  if (sought->shape.value_size) (void)ek_slot_read_(slot, 0, sought->shared);
  return EK_SLOT_MATCH_;
}

/* Two accesses to the whole word, by an item that may have lost the slot to another. ThreadSanitizer would take them
 * for a race with the winner's plain use of its value, so it is shown only an access to the key. */
#if defined(__SANITIZE_THREAD__) && !defined(__clang__)
#define EK_HIDDEN_FROM_TSAN_ no_sanitize_thread
#elif !EK_ON_DEVICE && defined(__has_feature)
#if __has_feature(thread_sanitizer)
#define EK_HIDDEN_FROM_TSAN_ disable_sanitizer_instrumentation
#endif
#endif
#ifdef EK_HIDDEN_FROM_TSAN_
#define EK_WHOLE_WORD_ static __attribute__((noinline, unused, EK_HIDDEN_FROM_TSAN_))
#define EK_SHOW_TSAN_(slot) (void)__atomic_fetch_or(ek_slot_word_(slot, 0), 0, __ATOMIC_ACQ_REL)
#else
#define EK_WHOLE_WORD_ EK_INLINE_
#define EK_SHOW_TSAN_(slot) (void)0
#endif

#if EK_ON_DEVICE
#define ek_whole_load_ ek_atomic_load
#define ek_whole_cas_ ek_atomic_cas
#else
EK_WHOLE_WORD_ uint64_t ek_whole_load_(const uint64_t *word) { return __atomic_load_n(word, __ATOMIC_RELAXED); }
EK_WHOLE_WORD_ uint64_t ek_whole_cas_(uint64_t *word, uint64_t old, uint64_t entry) {
  (void)__atomic_compare_exchange_n(word, &old, entry, false, __ATOMIC_ACQ_REL, __ATOMIC_RELAXED);
  return old;
}
#endif

/* Puts the entry in place of the word `old`, and returns the word that was there. */
EK_INLINE_ uint64_t ek_packed_swap_(const ek_sought_ *sought, char *slot, uint64_t old, const void *value) {
  uint32_t bits = 0;
  if (sought->shape.value_size) EK_COPY_BYTES_(&bits, value, sought->shape.value_size);
  EK_SHOW_TSAN_(slot);
  return ek_whole_cas_(ek_packed_word_(slot), old, sought->tag | (uint64_t)bits << 32);
}

/* Tagged slots. */

EK_INLINE_ ek_slot_state_ ek_tagged_state_(const ek_sought_ *sought, char *slot) {
  const ek_slot_shape_ shape = sought->shape;
  const uint32_t tag = ek_slot_read_(slot, shape.tag_offset, sought->shared);
  if (!tag) return EK_SLOT_EMPTY_;
  if (tag >> EK_TAG_HASH_SHIFT_ != sought->tag || (tag & EK_TAG_STATE_) == EK_SLOT_ERASED_) return EK_SLOT_TAKEN_;
  if ((tag & EK_TAG_STATE_) == EK_SLOT_BUSY_) return EK_SLOT_BUSY_;
  if (shape.user_hash && !sought->equal) return EK_SLOT_TAKEN_;

  uint32_t difference = 0;
  if (shape.user_hash)
    ek_slot_copy_key_(sought->spare, shape, slot, sought->shared);
  else
    for (size_t w = 0; w < ek_key_words_(shape); w++)
      difference |= ek_slot_read_(slot, 4 * w, sought->shared) ^ ek_key_word_(shape, sought->key, w);

  /* If the slot was erased and used again meanwhile, those words were parts of two keys. */
  if (sought->shared && ek_atomic_load(ek_slot_word_(slot, shape.tag_offset)) != tag) return EK_SLOT_BUSY_;
  if (!shape.user_hash) return difference ? EK_SLOT_TAKEN_ : EK_SLOT_MATCH_;
  return sought->equal(sought->key, sought->spare) ? EK_SLOT_MATCH_ : EK_SLOT_TAKEN_;
}

/* Fills the slot if its tag is still `old`. It never waits, so those who wait for it cannot hold it up. */
EK_INLINE_ bool ek_tagged_take_(const ek_sought_ *sought, char *slot, uint32_t old, const void *value) {
  const ek_slot_shape_ shape = sought->shape;
  uint32_t *const tag = ek_slot_word_(slot, shape.tag_offset);
  const uint32_t mine = (uint32_t)sought->tag << EK_TAG_HASH_SHIFT_ | ((old + EK_TAG_REUSE_) & EK_TAG_REUSES_);
  if (ek_atomic_cas(tag, old, mine | EK_SLOT_BUSY_) != old) return false;
  if (old) ek_memory_fence(); /* whoever reads one of the new words must then see that the tag has changed */

  for (size_t w = 0; w < ek_key_words_(shape); w++)
    ek_atomic_store(ek_slot_word_(slot, 4 * w), ek_key_word_(shape, sought->key, w));
  if (shape.user_hash) *ek_slot_word_(slot, shape.tag_offset - 4) = sought->user_hash;
  if (shape.value_size) EK_COPY_BYTES_(slot + shape.value_offset, value, shape.value_size);
  ek_atomic_store_release(tag, mine | EK_SLOT_TAKEN_);
  return true;
}

/* Either kind. */

/* Empty, erased, busy or taken, by whatever key. */
EK_INLINE_ ek_slot_state_ ek_slot_use_(ek_slot_shape_ shape, char *slot, bool shared) {
  if (!shape.packed) return (ek_slot_state_)(ek_slot_read_(slot, shape.tag_offset, shared) & EK_TAG_STATE_);
  const uint64_t tag = ek_packed_tag_(shape, slot, shared);
  return !tag ? EK_SLOT_EMPTY_ : tag == ek_packed_erased_(shape) ? EK_SLOT_ERASED_ : EK_SLOT_TAKEN_;
}

/* Empty, busy, a match, or else taken, which here includes erased. */
EK_INLINE_ ek_slot_state_ ek_slot_inspect_(const ek_sought_ *sought, char *slot) {
  if (!sought->shape.packed) return ek_tagged_state_(sought, slot);
  return ek_packed_state_(sought, slot, ek_packed_tag_(sought->shape, slot, sought->shared));
}

/* The same, but an empty slot is claimed. A CPU looks first, since its loads overlap and its atomics do not. To a GPU
 * the look would cost as much as the atomic. */
EK_INLINE_ ek_slot_state_ ek_slot_offer_(const ek_sought_ *sought, char *slot, const void *value) {
  const ek_slot_state_ state = EK_ON_DEVICE && sought->shape.packed ? EK_SLOT_EMPTY_ : ek_slot_inspect_(sought, slot);
  if (state != EK_SLOT_EMPTY_) return state;
  if (!sought->shape.packed) return ek_tagged_take_(sought, slot, 0, value) ? EK_SLOT_CLAIMED_ : EK_SLOT_BUSY_;
  const uint64_t old = ek_packed_swap_(sought, slot, 0, value);
  return old ? ek_packed_state_(sought, slot, old & ek_packed_erased_(sought->shape)) : EK_SLOT_CLAIMED_;
}

/* Claims a slot that is empty or erased. */
EK_INLINE_ bool ek_slot_reuse_(const ek_sought_ *sought, char *slot, const void *value) {
  if (!sought->shape.packed) {
    const uint32_t old = ek_slot_read_(slot, sought->shape.tag_offset, true);
    return (old & EK_TAG_STATE_) <= EK_SLOT_ERASED_ && ek_tagged_take_(sought, slot, old, value);
  }
  const uint64_t old = ek_whole_load_(ek_packed_word_(slot)), erased = ek_packed_erased_(sought->shape);
  return (!old || (old & erased) == erased) && ek_packed_swap_(sought, slot, old, value) == old;
}

/* The caller alone may erase this slot. */
EK_INLINE_ void ek_slot_erase_(ek_slot_shape_ shape, char *slot) {
  uint32_t *const tag = ek_slot_word_(slot, shape.tag_offset);
  if (!shape.packed)
    ek_atomic_store_release(tag, (ek_atomic_load(tag) & EK_TAG_REUSES_) | EK_SLOT_ERASED_);
  else if (shape.key_size > 4)
    ek_atomic_store_release(ek_packed_word_(slot), ek_packed_erased_(shape));
  else
    ek_atomic_store_release(tag, (uint32_t)ek_packed_erased_(shape));
}

#endif
