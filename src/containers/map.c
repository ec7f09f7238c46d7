/* Maps on the host. The kernels here take the shape of a slot as a value, so one copy serves every type. They
 * need no user's function: a slot keeps a user's hash, and the keys of one map are distinct. */
#include "containers/container.h"

#include <einkorn/einkorn.h>
#include <string.h>

/* The bytes of every map struct. */
typedef struct any_map {
  ek_word_view words;
  EK_MAP_STATE_
} any_map;

/* The groups are counted in 32 bits. */
#define MOST_CAPACITY ((ek_index)1 << 34)

EK_KERNELS_BEGIN

EK_REDUCE(ek_map_count, (at), (ek_sum(ek_index, count)), ek_in(uint64_t, 1, words), ek_value(uint32_t, groups),
          ek_value(ek_slot_shape_, shape)) {
  const ek_table_ table = ek_table_at_((void *)words.data, groups, shape, false);
  *count += ek_table_valid_(table, at);
}

EK_FOR(ek_map_move, (at), ek_inout(uint64_t, 1, to_words), ek_value(uint32_t, to_groups),
       ek_in(uint64_t, 1, from_words), ek_value(uint32_t, from_groups), ek_value(ek_slot_shape_, shape)) {
  const ek_table_ from = ek_table_at_((void *)from_words.data, from_groups, shape, false);
  const ek_table_ to = ek_table_in_(to_words.data, to_words.extent[0], to_groups, shape, true);
  if (!ek_table_valid_(from, at)) return;

  char *const slot = ek_table_slot_(from, at);
  uint64_t packed_key = 0;
  if (shape.packed) ek_table_copy_key_(&packed_key, from, at);
  const uint32_t user_hash = shape.user_hash ? ek_slot_read_(slot, shape.tag_offset - 4, false) : 0;
  const ek_probe_ probe = ek_probe_hashed_(to, shape.packed ? (char *)&packed_key : slot, user_hash);
  ek_table_insert_(&probe, slot + shape.value_offset);
}

EK_KERNELS_END

static any_map load(const void *map) {
  any_map loaded;
  memcpy(&loaded, map, sizeof loaded);
  return loaded;
}

static ek_index failed_word(any_map map, ek_slot_shape_ shape) {
  return ek_table_failed_word_(ek_table_at_(NULL, map.ek_groups_, shape, false));
}

/* The map's memory without the word that allows clustered groups. */
static ek_word_view table_words(any_map map, ek_slot_shape_ shape) {
  map.words.extent[0] = failed_word(map, shape) + 1;
  return map.words;
}

static ek_status create(any_map *map, ek_container_location where, ek_index capacity, ek_slot_shape_ shape,
                        bool may_cluster) {
  /* Packed slots are small enough to be generous with. */
  const uint32_t groups = (uint32_t)((capacity + (shape.packed ? capacity : capacity / 2)) / EK_GROUP_SLOTS_ + 1);
  const ek_table_ table = ek_table_at_(NULL, groups, shape, false);
  if (shape.size > (size_t)(INT64_MAX / 2 / ek_table_slots_(table)))
    return ek_fail(EK_ERROR_ARGUMENT, "a map of %ld entries of %zu bytes is too large to address.", capacity,
                   shape.size);
  map->ek_capacity_ = capacity, map->ek_slots_ = ek_table_slots_(table), map->ek_groups_ = groups;
  return ek_alloc_with(&map->words, where.label, where.options, ek_table_failed_word_(table) + 1 + may_cluster);
}

static ek_status count(ek_index *size, ek_container_location *where, any_map map, ek_slot_shape_ shape,
                       const char *call) {
  const ek_status status = ek_container_wait(where, map.words, call);
  if (status) return status;
  return ek_map_count(ek_range(where->options.exec, 0, map.ek_slots_), size, map.words, map.ek_groups_, shape);
}

/* A new map at `where` with the entries of `from`, which is within reach of it and has no more than `capacity`. */
static ek_status rebuild(any_map *fresh, ek_container_location where, ek_index capacity, any_map from,
                         ek_slot_shape_ shape) {
  *fresh = from;
  ek_status status = create(fresh, where, capacity, shape, from.words.extent[0] > failed_word(from, shape) + 1);
  if (status) return status;
  status = ek_map_move(ek_range(where.options.exec, 0, from.ek_slots_), fresh->words, fresh->ek_groups_, from.words,
                       from.ek_groups_, shape);
  if (!status) status = ek_fence(where.options.exec);
  if (status) ek_release(fresh->words);
  return status;
}

static ek_status allocate(void *map, const char *label, ek_exec *exec, ek_index capacity, ek_slot_shape_ shape,
                          ek_key_rules_ rules, bool padded_key, bool may_cluster) {
  if (padded_key && !shape.user_hash)
    return ek_fail(EK_ERROR_ARGUMENT,
                   "the keys of map \"%s\" have padding among their %zu bytes, so equal keys could differ.\n"
                   "Give the padding a member that is always zero, or declare the type with EK_MAP_TYPES_WITH.",
                   label ? label : "", shape.key_size);
  any_map made = {.ek_rules_ = rules};
  ek_status status = ek_container_check_request(map, "ek_map_alloc", "capacity", capacity, MOST_CAPACITY);
  if (!status) status = create(&made, (ek_container_location){{.exec = exec}, label}, capacity, shape, may_cluster);
  if (!status) memcpy(map, &made, sizeof made);
  return status;
}

ek_status ek_map_create_(void *map, const char *label, ek_exec *exec, ek_index capacity, ek_slot_shape_ shape,
                         ek_key_rules_ rules, bool padded_key) {
  return allocate(map, label, exec, capacity, shape, rules, padded_key, true);
}

ek_status ek_map_alloc_(void *map, const char *label, ek_exec *exec, ek_index capacity, ek_slot_shape_ shape,
                        ek_key_rules_ rules, bool padded_key) {
  return allocate(map, label, exec, capacity, shape, rules, padded_key, false);
}

ek_index ek_map_size_(const void *map, ek_slot_shape_ shape) {
  ek_container_location where;
  ek_index size = 0;
  return count(&size, &where, load(map), shape, "ek_map_size") ? -1 : size;
}

bool ek_map_failed_(const void *map, ek_slot_shape_ shape) {
  const any_map self = load(map);
  ek_container_location where;
  uint64_t failed = 0;
  return ek_container_wait(&where, self.words, "ek_map_failed") ||
         ek_get(&failed, self.words, failed_word(self, shape)) || failed;
}

ek_status ek_map_rehash_(void *map, ek_slot_shape_ shape, ek_index capacity) {
  ek_status status = ek_container_check_request(map, "ek_map_rehash", "capacity", capacity, MOST_CAPACITY);
  if (status) return status;
  const any_map old = load(map);
  ek_container_location where;
  ek_index size = 0;
  any_map fresh;
  status = count(&size, &where, old, shape, "ek_map_rehash");
  if (!status) status = rebuild(&fresh, where, capacity > size ? capacity : size, old, shape);
  if (!status) status = ek_container_replace(old.words, fresh.words);
  if (!status) memcpy(map, &fresh, sizeof fresh);
  return status;
}

ek_status ek_map_copy_(const void *to, const void *from, ek_slot_shape_ shape) {
  const any_map target = load(to), source = load(from);
  ek_container_location where, source_where;
  ek_status status = ek_container_wait(&where, target.words, "ek_map_copy");
  if (!status) status = ek_container_check(source.words, "ek_map_copy");
  if (status) return status;
  if (target.ek_groups_ == source.ek_groups_) return ek_copy(table_words(target, shape), table_words(source, shape));

  ek_index size = 0;
  if ((status = count(&size, &source_where, source, shape, "ek_map_copy"))) return status;
  if (size > target.ek_capacity_)
    return ek_fail(EK_ERROR_ARGUMENT,
                   "ek_map_copy: map \"%s\" has %ld entries, but the capacity of \"%s\" is %ld.\n"
                   "Make room with ek_map_rehash.",
                   source_where.label, size, where.label, target.ek_capacity_);
  any_map staged;
  if ((status = rebuild(&staged, source_where, target.ek_capacity_, source, shape))) return status;
  status = ek_copy(table_words(target, shape), table_words(staged, shape));
  ek_release(staged.words);
  return status;
}
