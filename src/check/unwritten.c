/* The poison is a quiet NaN as a float and as a double, so arithmetic keeps its bits, and it is an unlikely integer. */
#include "check/unwritten.h"

#include "base/arithmetic.h"
#include "check/launch.h"

#include <string.h>

enum { NEIGHBOURHOOD = 16 };
static const uint64_t poison = 0x7FFA5A5A7FFA5A5A;
static const char mistake[] = "read of unwritten memory";

static EK_PER_THREAD struct {
  ek_memory_access access;
  bool followed; /* by a read, which in the copy of a struct comes before the store */
} first_write;

static bool is_set(const uint8_t *bitmap, size_t offset) { return bitmap && bitmap[offset / 8] >> offset % 8 & 1; }

static bool holds_poison(const ek_shadow *shadow, size_t offset) {
  return *(const uint8_t *)(shadow->start + offset) == (uint8_t)(poison >> offset % 8 * 8);
}

static void ensure_bitmap(ek_shadow *shadow) {
  if (!shadow->bitmap) shadow->bitmap = ek_checker_calloc(shadow->size / 8 + 1, 1);
  shadow->unwritten = shadow->bitmap;
  shadow->written_below = 0;
}

void ek_mark_written(uint8_t *unwritten, size_t offset, size_t size) {
  for (size_t step; size; offset += step, size -= step) {
    step = offset % 8 || size < 8 ? ek_min_size(size, 8 - offset % 8) : size / 8 * 8;
    if (step == 8)
      __atomic_store_n(&unwritten[offset / 8], 0, __ATOMIC_RELAXED);
    else if (step > 8)
      memset(&unwritten[offset / 8], 0, step / 8);
    else if (ek_this_thread.in_kernel)
      unwritten[offset / 8] &= (uint8_t)~ek_bits_of(offset, step);
    else
      __atomic_fetch_and(&unwritten[offset / 8], (uint8_t)~ek_bits_of(offset, step), __ATOMIC_RELAXED);
  }
}

void ek_unwritten_poison(ek_shadow *shadow) {
  const size_t words = shadow->size / 8, rest = shadow->size % 8;
  ensure_bitmap(shadow);
  memset(shadow->bitmap, 0xFF, words);
  shadow->bitmap[words] = (uint8_t)((1U << rest) - 1);
  uint64_t *const data = (uint64_t *)shadow->start;
  for (size_t k = 0; k < words; k++) data[k] = poison;
  memcpy(data + words, &poison, rest);
}

void ek_unwritten_settle(ek_shadow *shadow) {
  if (!shadow->unwritten) return;
  while (shadow->written_below < shadow->size && !shadow->unwritten[shadow->written_below / 8])
    shadow->written_below += 8;
  if (shadow->written_below >= shadow->size) shadow->unwritten = NULL;
}

/* Whether nothing has written any byte of the access. One that takes in a struct's padding is no mistake. A written
 * byte may match the poison by chance, so the bytes around it must match too. */
static bool is_unwritten(ek_shadow *shadow, const ek_memory_access *access) {
  const size_t offset = access->address - shadow->start;
  for (size_t k = offset; k < offset + access->size; k++)
    if (!is_set(shadow->unwritten, k)) return false;
  const size_t from = offset / NEIGHBOURHOOD * NEIGHBOURHOOD,
               to = ek_min_size(ek_round_up(offset + access->size, NEIGHBOURHOOD), shadow->size);
  for (size_t k = from; k < to; k++) {
    if (!is_set(shadow->unwritten, k) || holds_poison(shadow, k)) continue;
    ek_mark_written(shadow->unwritten, from, to - from);
    return false;
  }
  return true;
}

/* The bytes of the element that an address is in, if that is a struct; and otherwise none. */
static ek_memory_access struct_around(const ek_shadow *shadow, uintptr_t address) {
  ek_any_view view = shadow->shape;
  if (shadow == &ek_launch.scratch) ek_find_scratch(&view, address);
  if (view.type != EK_TYPE_OTHER || !view.element_size) return (ek_memory_access){0};
  const size_t into = (address - (uintptr_t)view.data) % view.element_size;
  return (ek_memory_access){.address = address - into, .size = view.element_size};
}

/* Whether the read may be that of a copy which moves a struct in pieces, and this piece is only padding. Einkorn's
 * kernels copy by words. Clang gives padding a load of its own, just after a member, in the same 8 bytes. In raw
 * memory, which has no type, such a hole must recur. */
static bool may_be_padding(ek_shadow *shadow, const ek_memory_access *access) {
  enum { LONGEST_STRUCT = 256 };
  const size_t offset = access->address - shadow->start;
  const ek_memory_access element = struct_around(shadow, access->address);
  if (ek_is_in_library(access->pc) && element.size) return !is_unwritten(shadow, &element);
  if (!ek_built_by_clang() || !(offset % 8) || offset % 8 + access->size > 8 || is_set(shadow->unwritten, offset - 1))
    return false;
  if (element.size || shadow->shape.element_size || !shadow->label)
    return element.size && element.address != access->address;
  for (size_t k = offset > LONGEST_STRUCT ? offset - LONGEST_STRUCT : offset % 4 + 4;
       k < shadow->size && k <= offset + LONGEST_STRUCT; k += 4)
    if (k != offset && is_set(shadow->unwritten, k) && !is_set(shadow->unwritten, k - 1)) return true;
  return false;
}

/* The writer may be a strand that sim has yet to run, and then the mistake is a race. */
static void report(const ek_shadow *shadow, const ek_memory_access *access) {
  if (!ek_is_news(mistake, access->pc)) return;
  if (ek_this_thread.in_kernel && shadow->cells) ek_hold_next_report(shadow);
  ek_report_access(mistake, access, ek_name_element(shadow, access).text, ", but nothing has written it",
                   shadow->label ? "Write it first, or allocate a view without no_zero. ek_malloc does not zero."
                                 : "Scratch starts with arbitrary contents in each team. Write it first.");
}

void ek_unwritten_check(ek_shadow *shadow, const ek_memory_access *access) {
  const bool copies = ek_this_thread.in_kernel && ek_launch.copies;
  if (access->kind == EK_PLAIN_WRITE && !copies && ek_built_by_clang() && (access->size == 4 || access->size == 8)) {
    ek_site *const site = ek_site_at(access->pc);
    if (!site->has_written_first && is_unwritten(shadow, access)) {
      site->has_written_first = true;
      first_write.access = *access, first_write.followed = false;
      ek_set_doubt(EK_DOUBT_FIRST_WRITE, true);
    }
  } else if (copies) {
    ek_launch.copied_unwritten |= !ek_writes(access->kind);
  } else if ((!ek_writes(access->kind) || access->updates) && is_unwritten(shadow, access)) {
    if (access->updates || !may_be_padding(shadow, access)) report(shadow, access);
  }
  if (ek_writes(access->kind)) ek_mark_written(shadow->unwritten, access->address - shadow->start, access->size);
}

void ek_first_write_follow(const ek_memory_access *access) {
  if (first_write.followed || ek_writes(access->kind)) ek_first_write_end();
  first_write.followed = true;
}

void ek_first_write_end(void) {
  if (!(ek_this_thread.doubts & EK_DOUBT_FIRST_WRITE)) return;
  ek_set_doubt(EK_DOUBT_FIRST_WRITE, false);
  ek_memory_access access = first_write.access;
  ek_shadow *const shadow = ek_launch_shadow_near(access.address);
  if (!shadow || shadow->released || access.address % 4) return;
  uint64_t value = poison; /* a narrow value leaves the upper half as it is */
  memcpy(&value, (const void *)access.address, access.size);
  const uint64_t near = 1 << 16;
  access.kind = EK_PLAIN_READ;
  if (value - poison + near <= 2 * near && !may_be_padding(shadow, &access)) report(shadow, &access);
}

void ek_unwritten_copy(ek_shadow *to, uintptr_t to_address, ek_shadow *from, const ek_memory_access *read) {
  if (!to) {
    if (from && is_unwritten(from, read)) report(from, read);
    return;
  }
  const size_t target = to_address - to->start, size = read->size;
  if (to->unwritten) ek_mark_written(to->unwritten, target, size);
  if (!from || !from->unwritten) return;
  const size_t source = read->address - from->start;
  for (size_t k = 0; k < size; k++) {
    if (!from->unwritten[(source + k) / 8]) k += 7 - (source + k) % 8;
    if (k >= size || !is_set(from->unwritten, source + k)) continue;
    ensure_bitmap(to);
    const bool whole = (source + k) % 8 == 0 && (target + k) % 8 == 0 && size - k >= 8;
    to->unwritten[(target + k) / 8] |= whole ? from->unwritten[(source + k) / 8] : (uint8_t)(1U << (target + k) % 8);
    if (whole) k += 7;
  }
}

void ek_unwritten_recover(ek_shadow *shadow, ek_span bytes) {
  const size_t offset = (uintptr_t)bytes.start - shadow->start;
  for (size_t k = ek_round_up(offset, 4); k + 4 <= offset + bytes.size; k += 4) {
    if (memcmp((const void *)(shadow->start + k), &poison, 4) != 0) continue;
    ensure_bitmap(shadow);
    shadow->unwritten[k / 8] |= (uint8_t)ek_bits_of(k, 4);
  }
}
