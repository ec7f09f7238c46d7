/* The hash table behind every map: open addressing in groups of 64 slots, at most two thirds full at its capacity.
 *
 * A key's probe covers the aligned 2, 4, ... 64 slots around its home slot, so that it stays in one cache line while it
 * can. An insert takes the first empty slot in that group, with no lock and no counter. Used slots never become empty,
 * so all who insert one key meet at the same slot.
 *
 * The rest is done under the group's lock: erasing, and inserting once the group has no empty slot. The two kinds of
 * insert cannot race for one key, because the second begins only when the first has become impossible. It probes
 * linearly for an erased or empty slot, and a key that lands outside its group is a stray. The group's word bounds how
 * far its strays lie, so a search ends soon however many slots have been erased.
 *
 * Keys that come in another map's slot order all have their homes in one part of the table, and linear probing would
 * take quadratic time. So a group that overflows heavily in a table with room becomes clustered: its further strays go
 * to pseudo-random slots, the key's far slots.
 *
 * A lock is taken and dropped within one pass of a loop, so the lanes of a warp cannot block each other. Under lockstep
 * the only such loop is EK_RETRY_WHILE_, and an insert that would have to wait starts again from there. */
#ifndef EK_KERNEL_MAP_TABLE_H
#define EK_KERNEL_MAP_TABLE_H

#include <einkorn/kernel/bits.h>
#include <einkorn/kernel/map_slot.h>

/* The key was new, was there already, or found no room. */
typedef enum ek_insert_status { EK_INSERTED, EK_EXISTING, EK_FULL } ek_insert_status;

typedef struct ek_insert_result {
  ek_insert_status status;
  ek_index index; /* of the key's slot, or -1 with EK_FULL */
} ek_insert_result;

enum {
  EK_GROUP_SLOTS_ = 64,  /* so large that one hardly ever fills: a GPU kernel lasts as long as its slowest insert */
  EK_SPECIAL_SLOTS_ = 2, /* for the packed keys of all zeros and all ones; they make one more group */
  EK_FAR_SLOTS_ = 64,    /* of a key; with two thirds of the table in use, all are taken once in 10^11 times */
  EK_MANY_STRAYS_ = 16,  /* a group with this many is clustered, */
  EK_LONG_PROBE_ = 256   /* and so is one with no free slot within this many steps */
};

/* Its memory is the slots, a word for each group, and a word that says whether an insert has failed. One more word,
 * which is never used, allows clustered groups. A map that was allocated by code built with 1.0 lacks it. */
typedef struct ek_table_ {
  char *memory;
  uint32_t groups;
  ek_slot_shape_ shape;
  bool shared;
  ek_index words; /* of the memory; 0 if that is not known */
} ek_table_;

EK_INLINE_ ek_table_ ek_table_in_(void *memory, ek_index words, uint32_t groups, ek_slot_shape_ shape, bool shared) {
  const ek_table_ table = {(char *)memory, groups, shape, shared, words};
  return table;
}

/* The same, for a table in which no group is to become clustered. */
EK_INLINE_ ek_table_ ek_table_at_(void *memory, uint32_t groups, ek_slot_shape_ shape, bool shared) {
  return ek_table_in_(memory, 0, groups, shape, shared);
}

EK_INLINE_ ek_index ek_table_homes_(ek_table_ table) { return (ek_index)table.groups * EK_GROUP_SLOTS_; }
EK_INLINE_ ek_index ek_table_slots_(ek_table_ table) { return ek_table_homes_(table) + EK_SPECIAL_SLOTS_; }
EK_INLINE_ char *ek_table_slot_(ek_table_ table, ek_index at) { return table.memory + (size_t)at * table.shape.size; }

/* Places in the memory, counted in 64-bit words. */
EK_INLINE_ ek_index ek_table_group_word_(ek_table_ table, ek_index group) {
  return ek_table_slots_(table) / 2 * (ek_index)(table.shape.size / 4) + group;
}
EK_INLINE_ ek_index ek_table_failed_word_(ek_table_ table) {
  return ek_table_group_word_(table, (ek_index)table.groups + 1);
}
EK_INLINE_ uint64_t *ek_table_word_(ek_table_ table, ek_index word) { return (uint64_t *)(void *)table.memory + word; }

/* A group's word has the lock in bit 0, and in the upper half its reach: the steps of linear probing that cover all its
 * strays. The bits between count the strays.
 *
 * Code built with 1.0 knows only that much, so a clustered group's reach is the whole table. In place of the count it
 * has a flag, the reach of its linear strays, and a seal. 1.0 takes the seal for the count, and so breaks it by adding
 * or erasing a stray. From then on the group's searches cover the whole table here too. */
#define EK_GROUP_LOCK_ ((uint64_t)1)
#define EK_GROUP_STRAY_ ((uint64_t)2)
#define EK_GROUP_CLUSTERED_ ((uint64_t)0x80000000)
#define EK_GROUP_SEAL_BITS_ ((uint64_t)0x1ffffe)
#define EK_GROUP_SEAL_ ((uint64_t)0x100000)
enum { EK_GROUP_REACH_SHIFT_ = 21, EK_GROUP_MOST_REACH_ = 1023 };

EK_INLINE_ bool ek_group_is_sealed_(uint64_t word) {
  return (word & (EK_GROUP_CLUSTERED_ | EK_GROUP_SEAL_BITS_)) == (EK_GROUP_CLUSTERED_ | EK_GROUP_SEAL_);
}

/* The steps of linear probing that a search must take. */
EK_INLINE_ uint32_t ek_group_reach_(uint64_t word) {
  return ek_group_is_sealed_(word) ? (uint32_t)word >> EK_GROUP_REACH_SHIFT_ & EK_GROUP_MOST_REACH_
                                   : (uint32_t)(word >> 32);
}

/* The word after one more stray, which took `steps` steps of linear probing, or is in a far slot if that is 0. */
EK_INLINE_ uint64_t ek_group_add_stray_(uint64_t word, uint32_t steps, ek_table_ table) {
  const uint64_t reach = steps > ek_group_reach_(word) ? steps : ek_group_reach_(word);
  if (steps && !(word & EK_GROUP_CLUSTERED_)) return (reach << 32 | (uint32_t)word) + EK_GROUP_STRAY_;
  const uint64_t clustered = (uint64_t)ek_table_homes_(table) << 32 | EK_GROUP_CLUSTERED_;
  if (reach > EK_GROUP_MOST_REACH_) return clustered | EK_GROUP_SEAL_ / 2;
  return clustered | reach << EK_GROUP_REACH_SHIFT_ | EK_GROUP_SEAL_;
}

/* Every bit of x reaches every upper bit of the result, so strides and clusters among keys leave no trace there. */
EK_INLINE_ uint64_t ek_hash_upward_(uint64_t x) {
  x = (x ^ x >> 32) * 0x9e3779b97f4a7c15;
  return (x ^ x >> 32) * 0xd6e8feb86659fd93;
}

/* Scrambles a word so that every bit of the result depends on all of it, as for a hash of one's own. */
EK_INLINE_ uint64_t ek_hash_mix(uint64_t x) {
  x = ek_hash_upward_(x);
  return x ^ x >> 32;
}

EK_INLINE_ ek_index ek_table_home_(ek_table_ table, uint64_t hash) {
  return (ek_index)ek_multiply_high64(hash, (uint64_t)ek_table_homes_(table));
}

/* One operation on one key. */
typedef struct ek_probe_ {
  ek_table_ table;
  ek_sought_ sought;
  ek_index home;
  uint32_t group_slots; /* 1 for a special key */
} ek_probe_;

EK_INLINE_ ek_probe_ ek_probe_hashed_(ek_table_ table, const void *key, uint32_t user_hash) {
  const ek_slot_shape_ shape = table.shape;
  uint64_t hash = 0;
  if (shape.user_hash)
    hash = ek_hash_upward_(user_hash);
  else
    for (size_t w = 0; w < ek_key_words_(shape); w += 2) hash = ek_hash_upward_(hash + ek_key_pair_(shape, key, w));

  const uint64_t tag = shape.packed ? ek_key_pair_(shape, key, 0) : (uint32_t)hash >> EK_TAG_HASH_SHIFT_;
  ek_probe_ probe = {
      table, {shape, table.shared, key, 0, 0, user_hash, tag}, ek_table_home_(table, hash), EK_GROUP_SLOTS_};
  if (shape.packed && __builtin_expect(!tag || tag == ek_packed_erased_(shape), 0)) {
    probe.home = ek_table_homes_(table) + (tag != 0);
    probe.sought.tag = 1;
    probe.group_slots = 1;
  }
  return probe;
}

/* `keys` is two of the map's type: the one sought, and a spare. */
EK_INLINE_ ek_probe_ ek_probe_for_(ek_table_ table, ek_key_rules_ rules, void *keys) {
  if (!table.shape.user_hash) return ek_probe_hashed_(table, keys, 0);
  ek_probe_ probe = ek_probe_hashed_(table, keys, (uint32_t)ek_hash_mix(rules.hash(keys)));
  probe.sought.equal = rules.equal;
  probe.sought.spare = (char *)keys + table.shape.key_size;
  return probe;
}

EK_INLINE_ uint64_t *ek_probe_group_(const ek_probe_ *probe) {
  return ek_table_word_(probe->table,
                        ek_table_group_word_(probe->table, (ek_index)((uint64_t)probe->home / EK_GROUP_SLOTS_)));
}

/* The slot at a step of the probe. The first form is for steps within the group. */
EK_INLINE_ ek_index ek_probe_near_(const ek_probe_ *probe, uint32_t step) { return probe->home ^ step; }
EK_INLINE_ ek_index ek_probe_at_(const ek_probe_ *probe, uint32_t step) {
  if (step < EK_GROUP_SLOTS_) return ek_probe_near_(probe, step);
  const ek_index at = (probe->home & -EK_GROUP_SLOTS_) + step, homes = ek_table_homes_(probe->table);
  return at < homes ? at : at - homes;
}

/* The key's far slot number `k`. It is worked out in 32 bits, which costs a GPU kernel fewer registers. */
EK_INLINE_ ek_index ek_probe_far_(const ek_probe_ *probe, uint32_t k) {
  uint32_t x = (uint32_t)(probe->sought.tag ^ probe->sought.tag >> 32) + ((uint32_t)probe->home + k) * 0x9e3779b9;
  x = (x ^ x >> 16) * 0x85ebca6b;
  x = (x ^ x >> 13) * 0xc2b2ae35;
  return (ek_index)((uint64_t)x * (uint32_t)ek_table_homes_(probe->table) >> 32);
}

/* A GPU has other threads to run while it waits. */
EK_INLINE_ void ek_probe_prefetch_(EK_UNUSED_ const ek_probe_ *probe) {
#if !EK_ON_DEVICE
  __builtin_prefetch(ek_table_slot_(probe->table, probe->home));
#endif
}

/* Takes the group's lock if it is free, and gives the word to store back with ek_atomic_store_release. */
EK_INLINE_ bool ek_probe_lock_(uint64_t *word, const ek_probe_ *probe) {
  uint64_t *const group = ek_probe_group_(probe);
  *word = ek_atomic_load(group) & ~EK_GROUP_LOCK_;
  if (ek_atomic_cas(group, *word, *word | EK_GROUP_LOCK_) == *word) {
    (void)ek_atomic_load_acquire(group);
    return true;
  }
  EK_BACK_OFF_();
  return false;
}

EK_INLINE_ uint64_t ek_probe_group_word_(const ek_probe_ *probe) {
  const uint64_t *const group = ek_probe_group_(probe);
  return probe->table.shared ? ek_atomic_load_acquire(group) : *group;
}

/* Looks among the strays of a full group: first the linear ones, then the key's far slots. An insert takes the first
 * free slot on its way, so an empty one ends a sealed group's search. */
EK_INLINE_ ek_index ek_table_find_stray_(const ek_probe_ *probe) {
  const uint64_t word = ek_probe_group_word_(probe);
  const bool sealed = ek_group_is_sealed_(word);
  const uint32_t reach = ek_group_reach_(word) > EK_GROUP_SLOTS_ ? ek_group_reach_(word) : (uint32_t)EK_GROUP_SLOTS_;
  for (uint32_t step = EK_GROUP_SLOTS_; step < reach || (sealed && step - reach < EK_FAR_SLOTS_); step++) {
    const ek_index at = step < reach ? ek_probe_at_(probe, step) : ek_probe_far_(probe, step - reach);
    const ek_slot_state_ state = ek_slot_inspect_(&probe->sought, ek_table_slot_(probe->table, at));
    if (state == EK_SLOT_MATCH_) return at;
    if (state == EK_SLOT_EMPTY_ && sealed) break;
  }
  return -1;
}

#if EK_ON_DEVICE
/* For packed entries that nobody is changing. Each is read whole, and the compiler is told so, which spares the caller
 * a second load for the value. */
EK_INLINE_ ek_index ek_table_find_whole_(const ek_probe_ *probe) {
  typedef struct {
    alignas(8) uint32_t tag;
    uint32_t value;
  } entry;
  ek_index at, next = probe->home;
  uint32_t tag, value, step = 0;
  do {
    at = next & INT64_MAX;
    const entry *const slot = (const entry *)ek_table_slot_(probe->table, at);
    tag = slot->tag, value = slot->value;
  } while (tag | value && tag != probe->sought.tag &&
           (next = ++step < probe->group_slots ? ek_probe_near_(probe, step) : ek_table_find_stray_(probe)) >= 0);
  return tag == probe->sought.tag ? at : -1;
}
#endif

/* It never waits, because a key whose slot is busy is not in the map yet. The home slot is tried apart from the loop,
 * because the fewer instructions an item takes, the more items' cache misses a CPU overlaps. */
EK_INLINE_ ek_index ek_table_find_(const ek_probe_ *probe) {
#if EK_ON_DEVICE
  if (probe->table.shape.packed && probe->table.shape.value_size && !probe->table.shared)
    return ek_table_find_whole_(probe);
#endif
  ek_index at = probe->home;
  ek_slot_state_ state = ek_slot_inspect_(&probe->sought, ek_table_slot_(probe->table, at));
  if (__builtin_expect(state == EK_SLOT_MATCH_, 1)) return at;
  for (uint32_t step = 1; state != EK_SLOT_EMPTY_; step++) {
    if (__builtin_expect(step == probe->group_slots, 0)) return ek_table_find_stray_(probe);
    at = ek_probe_near_(probe, step);
    state = ek_slot_inspect_(&probe->sought, ek_table_slot_(probe->table, at));
    if (state == EK_SLOT_MATCH_) return at;
  }
  return -1;
}

EK_INLINE_ bool ek_probe_has_strayed_(const ek_probe_ *probe, ek_index at) {
  return (at ^ probe->home) >= EK_GROUP_SLOTS_;
}

EK_INLINE_ bool ek_table_is_free_(ek_table_ table, ek_index at) {
  return ek_slot_use_(table.shape, ek_table_slot_(table, at), true) <= EK_SLOT_ERASED_;
}

/* Whether the table holds more than its capacity, judged from slots picked at random. The score is a random walk that
 * climbs if over three quarters are in use. With two thirds or fewer, it reaches 180 less than once in 2^64 tries. */
EK_INLINE_ bool ek_table_is_crowded_(ek_table_ table, uint64_t seed) {
  int score = 0;
  for (uint64_t pick = ek_hash_mix(seed); score > -32 && score < 180; pick += 0x9e3779b97f4a7c15)
    score += ek_table_is_free_(table, ek_table_home_(table, ek_hash_mix(pick))) ? -3 : 1;
  return score > 0;
}

/* The first of the key's far slots that is free, or -1. */
EK_INLINE_ ek_index ek_table_far_room_(const ek_probe_ *probe) {
  for (uint32_t k = 0; k < EK_FAR_SLOTS_; k++)
    if (ek_table_is_free_(probe->table, ek_probe_far_(probe, k))) return ek_probe_far_(probe, k);
  return -1;
}

/* A group's word must be able to hold the whole table as its reach, and to tell that from a linear reach. */
EK_INLINE_ bool ek_table_may_cluster_(ek_table_ table) {
  return table.words > ek_table_failed_word_(table) + 1 && table.groups > EK_GROUP_MOST_REACH_ / EK_GROUP_SLOTS_ &&
         table.groups <= 0xffffffff / EK_GROUP_SLOTS_;
}

/* A free slot for a key whose group has no empty one, and the steps of linear probing that reach it, or 0 for a far
 * slot. Gives -1 if none is near because the table is crowded; a poor hash is no reason to give up. */
EK_INLINE_ ek_index ek_table_room_(uint32_t *steps, const ek_probe_ *probe) {
  const ek_table_ table = probe->table;
  *steps = 0;
  if (probe->group_slots == 1) return probe->home;
  const uint32_t word = (uint32_t)ek_probe_group_word_(probe);
  bool clustered = (word & EK_GROUP_CLUSTERED_) != 0;
  uint32_t step = 0;

  /* A long probe means either that the table is crowded, or that only this part of it is. */
  if (!clustered && ek_table_may_cluster_(table)) {
    while (step < EK_LONG_PROBE_ && !ek_table_is_free_(table, ek_probe_at_(probe, step))) step++;
    if (step == EK_LONG_PROBE_ || (step >= EK_GROUP_SLOTS_ && word / EK_GROUP_STRAY_ >= EK_MANY_STRAYS_))
      clustered = !ek_table_is_crowded_(table, (uint64_t)probe->home + step);
    if (step == EK_LONG_PROBE_ && !clustered) return -1;
  }
  const ek_index far_slot = clustered ? ek_table_far_room_(probe) : -1;
  if (far_slot >= 0) return far_slot;

  for (uint32_t seen = 1; !ek_table_is_free_(table, ek_probe_at_(probe, step)); seen++) {
    if (seen >= EK_LONG_PROBE_ && !(seen & (seen - 1)) && ek_table_is_crowded_(table, (uint64_t)probe->home + seen))
      return -1;
    if (++step == ek_table_homes_(table)) step = 0;
  }
  *steps = step + 1;
  return ek_probe_at_(probe, step);
}

EK_INLINE_ ek_insert_result ek_insert_result_(ek_insert_status status, ek_index index) {
  const ek_insert_result result = {status, index};
  return result;
}

/* In place of an index, for an insert that has changed nothing and must start again. */
enum { EK_START_AGAIN_ = -2 };

/* For a key that the caller has just looked for in its group, which has no empty slot. The search for room is made
 * before the lock is taken, and so the key is looked for once more under it. */
EK_INLINE_ ek_insert_result ek_table_insert_locked_(const ek_probe_ *probe, const void *value) {
  for (;;) {
    ek_index found = ek_table_find_stray_(probe);
    if (found >= 0) return ek_insert_result_(EK_EXISTING, found);
    uint32_t steps;
    const ek_index at = ek_table_room_(&steps, probe);
    if (at < 0) break;

    uint64_t word;
    bool inserted = false;
    if (ek_probe_lock_(&word, probe)) {
      found = ek_table_find_(probe);
      inserted = found < 0 && ek_slot_reuse_(&probe->sought, ek_table_slot_(probe->table, at), value);
      if (inserted && ek_probe_has_strayed_(probe, at)) word = ek_group_add_stray_(word, steps, probe->table);
      ek_atomic_store_release(ek_probe_group_(probe), word);
    }
    if (found >= 0) return ek_insert_result_(EK_EXISTING, found);
    if (inserted) return ek_insert_result_(EK_INSERTED, at);
    if (EK_LOCKSTEP_) return ek_insert_result_(EK_FULL, EK_START_AGAIN_);
  }
  ek_atomic_store(ek_table_word_(probe->table, ek_table_failed_word_(probe->table)), 1);
  return ek_insert_result_(EK_FULL, -1);
}

EK_INLINE_ ek_insert_result ek_table_offer_(const ek_probe_ *probe, const void *value) {
  ek_index at = probe->home;
  ek_slot_state_ state = ek_slot_offer_(&probe->sought, ek_table_slot_(probe->table, at), value);
  for (uint32_t step = 0; __builtin_expect(state < EK_SLOT_MATCH_, 0);) {
    if (state == EK_SLOT_BUSY_) {
      EK_BACK_OFF_();
      if (EK_LOCKSTEP_) return ek_insert_result_(EK_FULL, EK_START_AGAIN_);
    } else if (__builtin_expect(++step == probe->group_slots, 0))
      return ek_table_insert_locked_(probe, value);
    at = ek_probe_near_(probe, step);
    state = ek_slot_offer_(&probe->sought, ek_table_slot_(probe->table, at), value);
  }
  return ek_insert_result_(state == EK_SLOT_CLAIMED_ ? EK_INSERTED : EK_EXISTING, at);
}

EK_INLINE_ ek_insert_result ek_table_insert_(const ek_probe_ *probe, const void *value) {
#if EK_LOCKSTEP_
  ek_insert_result result = ek_insert_result_(EK_FULL, EK_START_AGAIN_);
  EK_RETRY_WHILE_(result.index == EK_START_AGAIN_) result = ek_table_offer_(probe, value);
  return result;
#else
  return ek_table_offer_(probe, value);
#endif
}

EK_INLINE_ bool ek_table_erase_(const ek_probe_ *probe) {
  bool erased = false;
  EK_RETRY_WHILE_(!erased && ek_table_find_(probe) >= 0) {
    uint64_t word;
    if (!ek_probe_lock_(&word, probe)) continue;
    const ek_index at = ek_table_find_(probe);
    erased = at >= 0;
    if (erased) ek_slot_erase_(probe->table.shape, ek_table_slot_(probe->table, at));
    if (erased && ek_probe_has_strayed_(probe, at) && !(word & EK_GROUP_CLUSTERED_)) word -= EK_GROUP_STRAY_;
    ek_atomic_store_release(ek_probe_group_(probe), (uint32_t)word ? word : 0);
  }
  return erased;
}

EK_INLINE_ bool ek_table_valid_(ek_table_ table, ek_index at) {
  if (at < 0 || at >= ek_table_slots_(table)) return false;
  /* The caller may go on to read the value, as after a match. */
  const bool valid = ek_slot_use_(table.shape, ek_table_slot_(table, at), table.shared) == EK_SLOT_TAKEN_;
  if (valid && table.shape.packed) (void)ek_slot_read_(ek_table_slot_(table, at), 0, table.shared);
  return valid;
}

EK_INLINE_ void ek_table_copy_key_(void *key, ek_table_ table, ek_index at) {
  if (table.shape.packed && at >= ek_table_homes_(table)) {
    const uint64_t bits = at == ek_table_homes_(table) ? 0 : ~(uint64_t)0;
    EK_COPY_BYTES_(key, &bits, table.shape.key_size);
  } else
    ek_slot_copy_key_(key, table.shape, ek_table_slot_(table, at), table.shared);
}

#endif
